//! The site's calendar, in the one row of `store`. Each [`View`] has it at hand.

use std::sync::{Arc, PoisonError};

use crate::base::prelude::*;
use crate::model::calendar::Calendar;
use crate::store::shared::Shared;
use crate::store::tx::View;

pub(crate) async fn of(view: &mut View) -> Result<Calendar> {
    view.value::<Json>("SELECT calendar FROM store", ()).await?.decode()
}

/// Gives a view that has just begun the calendar of this version, which a process reads only once.
pub(in crate::store) async fn hand_to(
    view: &mut View,
    shared: &Shared,
    version: i64,
) -> Result<()> {
    let known = || shared.calendar.lock().unwrap_or_else(PoisonError::into_inner);
    let (known_version, calendar) = known().clone();
    view.calendar = calendar;
    if known_version != version {
        view.calendar = Arc::new(of(view).await?);
        *known() = (version, view.calendar.clone());
    }
    Ok(())
}

impl View {
    pub async fn calendar(&mut self) -> Result<Calendar> {
        of(self).await
    }
}
