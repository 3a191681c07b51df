//! The things that the rules are about. Nothing here reads or writes the store.

pub(crate) mod account;
pub(crate) mod actor;
pub(crate) mod alert;
pub(crate) mod backlog;
pub(crate) mod calendar;
pub(crate) mod case;
pub(crate) mod cause;
pub(crate) mod claim_filter;
pub(crate) mod condition;
pub(crate) mod differences;
pub(crate) mod event;
pub(crate) mod flow;
pub(crate) mod item;
pub(crate) mod lifecycle;
pub(crate) mod lock_key;
pub(crate) mod notifier;
pub(crate) mod notifier_target;
pub(crate) mod order;
pub(crate) mod outbox;
pub(crate) mod process;
pub(crate) mod protected;
pub(crate) mod queue;
pub(crate) mod queue_settings;
pub(crate) mod reference;
pub(crate) mod routing;
pub(crate) mod settings;
pub(crate) mod sla;

pub(crate) mod echo;
pub(crate) mod timetable;
pub(crate) mod value;
