//! What can be set on a queue, and which values are allowed.

use indexmap::IndexSet;

use crate::base::prelude::*;
use crate::base::schema::Schema;
use crate::model::condition::check_field_name;
use crate::model::flow::{self, Decision, Route};
use crate::model::guarded::Names;
use crate::model::routing;
use crate::model::settings::Settings;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Fifo,
    Lifo,
    Random,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QueueSettings {
    pub name: String,
    pub description: String,
    pub mode: Mode,
    /// Whether priority and deadline count in the order. If not, arrival alone decides.
    pub urgent_first: bool,
    pub unique_reference: bool,
    /// 0 turns auto retry off.
    pub max_retries: u32,
    pub retry_delay_seconds: u32,
    pub retry_delay_doubles: bool,
    pub retry_keeps_place: bool,
    pub lease_seconds: u32,
    pub retry_abandoned: bool,
    pub sla_minutes: Option<u32>,
    pub risk_sla_minutes: Option<u32>,
    /// The SLA and the Risk SLA count only the working time of the site's calendar.
    pub sla_working_time: bool,
    /// An overdue item goes to review instead of being handed out.
    pub stop_at_deadline: bool,
    /// The process that handles the queue, if Worktray runs it.
    pub sla_process: Option<String>,
    /// Pauses the queue after this many application exceptions in a row. Null never does.
    pub pause_after_failures: Option<u32>,
    /// While it is paused for that, lets one item through this often, and resumes if it succeeds.
    pub trial_every_minutes: Option<u32>,
    /// A successful item passes on to it.
    pub next_queue: Option<String>,
    /// The first that is met decides where a successful item goes, in place of `next_queue`.
    pub routes: Vec<Route>,
    /// With any, an item succeeds only with one of them, which says where it goes.
    pub decisions: Vec<Decision>,
    /// Makes it a control: nobody who had a hand in a case may work it here, and the case's guarded values are kept.
    pub different_person: bool,
    /// Lets items be added straight to it, although it lies behind a control.
    pub direct_adds: bool,
    /// Fields that change only by an edit with a reason, here and in every later queue.
    pub protected_fields: Vec<String>,
    pub lock_by: Option<LockBy>,
    /// How long a blocked item waits before it fails. Null waits for ever; 0 not at all.
    pub lock_timeout_minutes: Option<u32>,
    /// Removes finished items after this many days, or with 0 successful ones at once. Null never does.
    pub remove_after_days: Option<u32>,
    /// The field whose sums are shown beside the queue's counts.
    pub amount_field: Option<String>,
    /// The field that those sums are split by. Null stands for the one that looks like a currency.
    pub currency_field: Option<String>,
    /// Reasons for a business exception that clerks pick from.
    pub standard_reasons: Vec<String>,
    pub specific_schema: Option<Json>,
    pub output_schema: Option<Json>,
    pub analytics_schema: Option<Json>,
}

impl Default for QueueSettings {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            mode: Mode::Fifo,
            urgent_first: true,
            unique_reference: false,
            max_retries: 0,
            retry_delay_seconds: 0,
            retry_delay_doubles: false,
            retry_keeps_place: false,
            lease_seconds: 3_600,
            retry_abandoned: false,
            sla_minutes: None,
            risk_sla_minutes: None,
            sla_working_time: false,
            stop_at_deadline: false,
            sla_process: None,
            pause_after_failures: Some(10),
            trial_every_minutes: Some(5),
            next_queue: None,
            routes: Vec::new(),
            decisions: Vec::new(),
            different_person: false,
            direct_adds: false,
            protected_fields: Vec::new(),
            lock_by: None,
            lock_timeout_minutes: None,
            remove_after_days: None,
            amount_field: None,
            currency_field: None,
            standard_reasons: Vec::new(),
            specific_schema: None,
            output_schema: None,
            analytics_schema: None,
        }
    }
}

impl QueueSettings {
    /// The settings as they will be stored. Schemas already in `current` are not judged again.
    pub(crate) fn checked(mut self, current: &Self, installation: &Settings) -> Result<Self> {
        self.name = text::required("name", &self.name, limits::NAME_CHARS)?;
        self.description = self.description.trim().to_owned();
        text::at_most("description", &self.description, limits::DESCRIPTION_CHARS)?;
        let require = |holds: bool, field: &str, message: &str| {
            if holds { Ok(()) } else { Err(Error::invalid(field, message)) }
        };
        require(
            self.max_retries <= limits::RETRIES,
            "max_retries",
            "Max retries must be from 1 to 50, or 0 for no auto retry.",
        )?;
        require(
            self.retry_delay_seconds <= limits::RETRY_DELAY_SECONDS,
            "retry_delay_seconds",
            "The retry delay can be at most 7 days.",
        )?;
        require(
            (1..=limits::LEASE_SECONDS).contains(&self.lease_seconds),
            "lease_seconds",
            "The lease must be from 1 second to 30 days.",
        )?;
        require(
            self.sla_minutes.is_none_or(|sla| (1..=limits::SLA_MINUTES).contains(&sla)),
            "sla_minutes",
            "The SLA must be from 1 minute to 90 days.",
        )?;
        require(
            self.risk_sla_minutes
                .is_none_or(|risk| (1..self.sla_minutes.unwrap_or(0)).contains(&risk)),
            "risk_sla_minutes",
            "The Risk SLA needs an SLA, and must be smaller than it.",
        )?;
        require(
            self.pause_after_failures != Some(0),
            "pause_after_failures",
            "This must be at least 1.",
        )?;
        require(
            self.trial_every_minutes.is_none_or(|minutes| (1..=7 * 1_440).contains(&minutes)),
            "trial_every_minutes",
            "The time between trials must be from 1 minute to 7 days.",
        )?;
        require(
            self.lock_timeout_minutes <= Some(limits::LOCK_TIMEOUT_MINUTES),
            "lock_timeout_minutes",
            "The lock timeout can be at most 7 days.",
        )?;
        require(
            self.lock_by != Some(LockBy::Field(String::new())),
            "lock_by",
            "Name the field to lock by.",
        )?;
        for (at, name) in
            [("amount_field", &mut self.amount_field), ("currency_field", &mut self.currency_field)]
        {
            name.take_if(|name| name.trim().is_empty());
            name.as_ref().map_or(Ok(()), |name| check_field_name(at, name))?;
        }
        let reasons = self.standard_reasons.iter().map(|reason| reason.trim().to_owned());
        let reasons: IndexSet<String> = reasons.filter(|reason| !reason.is_empty()).collect();
        require(
            reasons.len() <= limits::STANDARD_REASONS
                && reasons.iter().all(|it| it.chars().count() <= limits::STANDARD_REASON_CHARS),
            "standard_reasons",
            "A queue can have at most 50 standard reasons, of up to 200 characters each.",
        )?;
        self.standard_reasons = reasons.into_iter().collect();
        routing::check(&mut self.routes)?;
        flow::check_decisions(&mut self.decisions)?;
        // An earlier version saved such routes, which must not hold up other changes.
        let were_unused = !current.goes_by_routes()
            && self.routes.iter().map(|it| &it.when).eq(current.routes.iter().map(|it| &it.when));
        require(
            self.routes.is_empty() || self.goes_by_routes() || were_unused,
            "routes",
            "No decision goes by the routes, so they would never be used. Let one go by them, or remove them.",
        )?;
        self.protected_fields = Names::checked(&self.protected_fields)?;
        for (field, schema, stored) in [
            ("specific_schema", &self.specific_schema, &current.specific_schema),
            ("output_schema", &self.output_schema, &current.output_schema),
            ("analytics_schema", &self.analytics_schema, &current.analytics_schema),
        ] {
            if let Some(schema) = schema.as_ref().filter(|_| schema != stored) {
                let accepted =
                    installation.check_schema(schema).and(Schema::must_have_rules(schema));
                accepted.map_err(|error| error.at(field))?;
            }
        }
        Ok(self)
    }

    /// Whether any success goes by the routes and Next queue.
    pub(crate) fn goes_by_routes(&self) -> bool {
        self.decisions.is_empty() || self.decisions.iter().any(|decision| decision.routed)
    }

    /// The queue that each route names, and then each decision.
    pub(crate) fn destinations(&mut self) -> impl Iterator<Item = &mut Option<String>> {
        let routes = self.routes.iter_mut().map(|route| &mut route.to);
        routes.chain(self.decisions.iter_mut().map(|decision| &mut decision.to))
    }

    /// The seconds before the retry of a try that had this retry number.
    pub fn retry_delay(&self, retry_number: u32) -> u32 {
        let factor = if self.retry_delay_doubles { 2_u32.saturating_pow(retry_number) } else { 1 };
        self.retry_delay_seconds.saturating_mul(factor).min(limits::RETRY_DELAY_SECONDS)
    }

    /// The key that "Lock by" gives an item. A blank value locks nothing.
    pub(crate) fn lock_key(&self, reference: Option<&str>, data: &Json) -> Option<String> {
        let key = match self.lock_by.as_ref()? {
            LockBy::Reference => reference?.to_owned(),
            LockBy::Field(name) => data.entries().get(name)?.plain(),
        };
        Some(text::shortened(key.trim(), limits::REFERENCE_CHARS)).filter(|key| !key.is_empty())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LockBy {
    Reference,
    /// A field of the specific data.
    Field(String),
}
