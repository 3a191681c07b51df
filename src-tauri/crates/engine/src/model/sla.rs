//! Deadlines: the one that an SLA gives, and which items one stops.

use crate::base::time::Timestamp;
use crate::model::calendar::{Calendar, SlaDuration};
use crate::model::item::Item;
use crate::model::queue_settings::QueueSettings;

impl QueueSettings {
    /// An item's own deadline, or else the one that the SLA gives it.
    pub(crate) fn deadline(
        &self,
        own: Option<Timestamp>,
        arrival: Timestamp,
        calendar: &Calendar,
    ) -> Option<Timestamp> {
        let sla = SlaDuration::of(self.sla_minutes, self.sla_working_time);
        own.or_else(|| Some(sla?.after(arrival, calendar)))
    }

    pub(crate) fn risk(&self) -> Option<SlaDuration> {
        SlaDuration::of(self.risk_sla_minutes, self.sla_working_time)
    }

    /// Whether the item's deadline keeps it from being started, or tried again, without a person's say.
    pub(crate) fn stops(&self, item: &Item, now: Timestamp) -> bool {
        self.stop_at_deadline
            && item.deadline.is_some_and(|deadline| deadline < now)
            && item.deadline != item.internal.waived_deadline
    }
}
