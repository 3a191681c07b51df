//! What nearly every file above the store uses.

pub(crate) use crate::base::prelude::*;
pub(crate) use crate::model::actor::{Actor, Role};
pub(crate) use crate::model::event::{Action, Change, Subject};
pub(crate) use crate::model::item::{Item, Status};
pub(crate) use crate::model::queue::{QueueName, QueueRow};
pub(crate) use crate::model::queue_settings::QueueSettings;
pub(crate) use crate::store::connection::Sql;
pub(crate) use crate::store::handle::Engine;
pub(crate) use crate::store::tables::{events, item_writes, items, queues};
pub(crate) use crate::store::tx::{Tx, View};
