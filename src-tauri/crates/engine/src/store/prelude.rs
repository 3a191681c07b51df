//! What nearly every file above the store uses.

pub(crate) use crate::base::prelude::*;
pub(crate) use crate::model::actor::Actor;
pub(crate) use crate::model::event::{Action, Change, Subject};
pub(crate) use crate::model::item::{Item, Status};
pub(crate) use crate::model::queue::QueueRow;
pub(crate) use crate::store::connection::Sql;
pub(crate) use crate::store::handle::Engine;
pub(crate) use crate::store::tx::{Tx, View};
