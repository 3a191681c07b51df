//! The types of a queue's fields, which follow its cases from earlier queues.

use chrono::{Local, NaiveDate, NaiveDateTime, TimeZone};

use crate::base::fields::{Field, FieldKind, fields_of, same_name};
use crate::base::json::Json;
use crate::model::actor::Actor;
use crate::model::queue::QueueRow;
use crate::model::queue_graph::{leads, reach};
use crate::model::queue_settings::QueueSettings;
use crate::model::value::{Moment, Number};

/// The currency field, unless a queue names another or shows one.
pub const USUAL_CURRENCY: &str = "Currency";

/// A queue's own fields or, if it has none, those of the nearest queues that lead to it.
#[derive(Debug, Default)]
pub struct FieldTypes {
    pub(crate) declared: Vec<Field>,
    /// The queues that `declared` comes from, by id and name, unless it is the queue's own.
    pub(crate) inherited_from: Vec<(i64, String)>,
    pub(crate) amount: Option<String>,
    pub(crate) currency: Option<String>,
}

/// A value that a spreadsheet has a kind of cell for.
pub enum TypedValue<'a> {
    Number(&'a str),
    Day(NaiveDate),
    /// In the workstation's zone.
    Time(NaiveDateTime),
}

impl FieldTypes {
    pub(crate) fn among(all: &[&QueueRow], queue: &QueueRow, actor: &Actor) -> Self {
        let QueueSettings { specific_schema, amount_field, currency_field, .. } = &queue.settings;
        let (amount, currency) = (amount_field.clone(), currency_field.clone());
        let declared = fields_of(specific_schema.as_ref());
        let mut types = Self { declared, amount, currency, ..Self::default() };
        if specific_schema.is_none() {
            types.inherit(all, queue, actor);
        }
        types
    }

    fn inherit(&mut self, all: &[&QueueRow], queue: &QueueRow, actor: &Actor) {
        let earlier = |passes_on: fn(&QueueSettings) -> bool| {
            let mut found = reach(all, queue, |later, earlier| {
                (later.id == queue.id || passes_on(&later.settings)) && leads(earlier, later)
            });
            found.split_off(1)
        };
        for source in earlier(|it| it.specific_schema.is_none()) {
            let Some(schema) = &source.settings.specific_schema else { continue };
            self.inherited_from.push((source.id, source.settings.name.clone()));
            for mut field in fields_of(Some(schema)) {
                field.required = false;
                if !actor.may_see(source.id) {
                    (field.options, field.description) = Default::default();
                }
                match self.declared.iter_mut().find(|it| same_name(&it.name, &field.name)) {
                    Some(first) if family(first.kind) != family(field.kind) => {
                        *first = Field::plain(field.name, FieldKind::Text);
                    }
                    Some(_) => {}
                    None => self.declared.push(field),
                }
            }
        }
        // Where they disagree, a sum of either field would miss the other's cases.
        let agreed = |sources: Vec<&QueueRow>, setting: fn(&QueueSettings) -> &Option<String>| {
            let mut names = sources.into_iter().filter_map(|it| setting(&it.settings).clone());
            names.next().filter(|first| names.all(|other| same_name(first, &other)))
        };
        let sources = earlier(|it| it.specific_schema.is_none() && it.amount_field.is_none());
        self.amount = self.amount.take().or_else(|| agreed(sources, |it| &it.amount_field));
        let sources = earlier(|it| it.specific_schema.is_none() && it.currency_field.is_none());
        self.currency = self.currency.take().or_else(|| agreed(sources, |it| &it.currency_field));
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        let exact = self.declared.iter().find(|field| field.name == name);
        exact.or_else(|| self.declared.iter().find(|field| same_name(&field.name, name)))
    }

    pub fn is_amount(&self, name: &str) -> bool {
        self.amount.as_ref().is_some_and(|amount| same_name(amount, name))
    }

    /// None if its values are taken as what they look like, as those of an amount that is a text are.
    pub fn kind_of(&self, name: &str) -> Option<FieldKind> {
        let kind = self.field(name).filter(|field| field.is_typed)?.kind;
        (kind != FieldKind::Text || !self.is_amount(name)).then_some(kind)
    }

    /// What a file's cells for it are.
    pub fn cell_kind(&self, name: &str) -> Option<FieldKind> {
        self.kind_of(name).or(self.is_amount(name).then_some(FieldKind::Number)).map(family)
    }

    /// Other text stays text: as a number cell, the account 4711.10 would come back as 4711.1.
    pub fn read<'a>(&self, name: &str, value: &'a Json) -> Option<TypedValue<'a>> {
        let (json, kind) = (value.text(), self.cell_kind(name));
        if !json.starts_with('"') || kind == Some(FieldKind::Number) {
            return Number::of(json).map(|number| TypedValue::Number(number.digits()));
        }
        // Untyped, only what an upload makes of a date cell, which has no zone.
        let is_bare =
            [r#""2027-03-25""#.len(), r#""2027-03-25T14:30:00""#.len()].contains(&json.len());
        let is_date = kind.map_or(is_bare && !json.contains(' '), |kind| kind == FieldKind::Date);
        match Moment::of(json).filter(|_| is_date)? {
            Moment { day, millis: None } => Some(TypedValue::Day(day)),
            Moment { millis: Some(millis), .. } => {
                Some(TypedValue::Time(Local.timestamp_millis_opt(millis).single()?.naive_local()))
            }
        }
    }
}

/// Types that compare alike.
fn family(kind: FieldKind) -> FieldKind {
    match kind {
        FieldKind::Integer => FieldKind::Number,
        FieldKind::DateTime => FieldKind::Date,
        kind => kind,
    }
}
