//! Storing a value as its field's type. It is the same value, so this is no edit: the books
//! restate its amount instead of correcting it. Only choosing between two readings makes a maker.

use std::collections::HashMap;

use crate::base::fields::same_name;
use crate::items::bulk::{self, Changed, Chosen};
use crate::items::data_change;
use crate::items::one_off;
use crate::model::figures::has_two_readings;
use crate::store::prelude::*;

/// What a try's field holds, and what it is to hold. None leaves the field out.
pub struct Conversion {
    pub id: i64,
    pub before: Json,
    pub after: Option<Json>,
}

impl Engine {
    pub async fn convert_values(
        &self,
        actor: &Actor,
        field: String,
        conversions: Vec<Conversion>,
    ) -> Result<Changed> {
        let ids = conversions.iter().map(|it| it.id).collect();
        let by_id: HashMap<_, _> = conversions.into_iter().map(|it| (it.id, it)).collect();
        bulk::each_item(self, actor, Chosen::of(ids, None)?, async move |tx, item| {
            let conversion = &by_id[&item.id];
            convert(tx, item, &field, conversion).await
        })
        .await
    }
}

async fn convert(tx: &mut Tx, item: Item, field: &str, conversion: &Conversion) -> Result<()> {
    if item.status == Status::InProgress {
        return Err(Error::conflict(Conversion::HELD));
    }
    let mut data = item.data.entries();
    let place = data.get_index_of(field).or(data.keys().position(|name| same_name(name, field)));
    // Somebody else is converting too.
    if place.map(|place| &data[place]) == conversion.after.as_ref() {
        return Ok(());
    }
    let Some(place) = place.filter(|place| data[*place] == conversion.before) else {
        return Err(Error::conflict("Its value has been changed meanwhile."));
    };
    match &conversion.after {
        Some(after) => data[place] = after.clone(),
        None => drop(data.shift_remove_index(place)),
    }
    let mut converted = Item { data: Json::of(&data), ..item.clone() };
    one_off::check_process_data(tx, &item, &converted.data).await?;
    let settings = queues::with_id(tx, item.queue_id()).await?.settings;
    converted.relock(&settings);
    let choice = has_two_readings(&conversion.before).then_some("It could be read in two ways.");
    if choice.is_some() {
        data_change::unassign_maker(tx, &settings, &mut converted);
    }
    data_change::save(tx, &item, converted, Action::Converted, choice).await.map(drop)
}

impl Conversion {
    pub const HELD: &str = "It is in progress. Convert again when it has ended.";
}
