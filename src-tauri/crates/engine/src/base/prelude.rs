//! What nearly every file of the engine uses.

pub(crate) use const_format::concatcp;
pub(crate) use schemars::JsonSchema;
pub(crate) use serde::{Deserialize, Serialize};
pub(crate) use ts_rs::TS;

pub(crate) use crate::base::error::{Code, Error, Result};
pub(crate) use crate::base::json::{Json, text_of};
pub(crate) use crate::base::limits;
pub(crate) use crate::base::text::{self, fold};
pub(crate) use crate::base::time::Timestamp;
