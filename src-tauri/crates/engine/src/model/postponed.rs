//! The dates that a case was waiting for when it was taken back to a control. The control can decide
//! before them, but the work that they held up must not begin earlier, wherever the case goes for it.

use crate::base::prelude::*;
use crate::model::control::ControlList;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Postponed {
    /// Where it was waiting.
    pub queue_id: i64,
    pub control_id: i64,
    pub until: Timestamp,
}

/// The date that a case waits for in its `next` queue. Each applies in its own queue, and is then used up.
/// It also applies wherever that queue is no longer ahead, unless the case was `turned_down`.
pub(crate) fn take_for(
    dates: &mut Vec<Postponed>,
    next: i64,
    controls: &ControlList,
    turned_down: bool,
) -> Option<Timestamp> {
    let is_ahead = |date: &Postponed| {
        let control = controls.0.iter().find(|it| it.id == date.control_id);
        control.is_some_and(|it| it.is_fed_by(next) || it.leads_on(next, date.queue_id))
    };
    dates.retain(|it| !turned_down || is_ahead(it));
    let applying = dates.iter().filter(|it| it.queue_id == next || !is_ahead(it));
    let until = applying.map(|it| it.until).max();
    dates.retain(|it| it.queue_id != next);
    until
}
