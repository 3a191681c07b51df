//! Which fields a queue has: those of its schema, and those that its items show.

use indexmap::IndexMap;
use std::collections::HashMap;

use crate::base::fields::{Field, FieldKind, same_name};
use crate::base::text::ignoring_case;
use crate::model::condition::{self, Condition, Test};
use crate::model::field_types::FieldTypes;
use crate::model::value::{self, Number};
use crate::queries::columns::SystemColumn;
use crate::queries::field_types;
use crate::queries::field_types::ComparedField;

use crate::store::prelude::*;

/// From each end of a queue, for the names of its fields.
const ITEMS_READ: u32 = 50;
/// From each end of each status, for the columns that are in use.
const ROWS_SAMPLED: u32 = 1_000;

/// A field with one of these words in its name is taken for the currency.
const CURRENCY_WORDS: &str = "currency currencycode ccy curr währung waehrung waers devise divisa moneda moeda valuta waluta";
/// So is one of three-letter values that has one of these.
const CURRENCY_CODES: &str = "aed aud brl cad chf cny czk dkk eur gbp hkd huf idr ils inr jpy krw \
                              mxn myr nok nzd pln ron sar sek sgd thb twd usd zar";

pub fn is_currency_code(text: &str) -> bool {
    CURRENCY_CODES.split(' ').any(|code| code.eq_ignore_ascii_case(text))
}

pub fn names_a_currency(name: &str) -> bool {
    let name = fold(name);
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| CURRENCY_WORDS.split(' ').any(|known| known == word))
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct FieldList {
    /// The schema's, and then the other names in the queue's oldest and newest items.
    pub fields: Vec<Field>,
    /// How many of them are the schema's.
    pub declared: u32,
    /// The queue has no schema, so those are the fields of the queues that lead to it.
    pub inherited: bool,
    /// Those of these queues that the caller may see.
    pub inherited_from: Vec<String>,
    /// The queue's amount, or that of the queues that lead to it.
    pub amount: Option<String>,
    /// That amount, and what is compared here or in a later queue.
    pub compared: Vec<ComparedField>,
    /// The fields whose numbers are amounts or quantities, each with its usual decimals.
    pub decimals: HashMap<String, u32>,
    /// The system columns that are not empty, by a sample of the queue's transactions.
    pub used: Vec<SystemColumn>,
    /// The field that sums are kept apart by.
    pub currency: Option<String>,
}

impl View {
    pub async fn field_list(&mut self, QueueName { queue }: QueueName) -> Result<FieldList> {
        let mut compared = self.compared_fields(QueueName { queue: queue.clone() }).await?;
        let queue = queues::named(self, &queue).await?;
        let mut finder = Finder::of(self, Some(&queue)).await?;
        let currency = finder.currency(self).await?;
        finder.seen(self).await?;
        let (mut types, seen) = (finder.fields, finder.seen.unwrap_or_default());
        // Of a hidden queue's fields, the caller learns only those that the cases here show anyway.
        if types.inherited_from.iter().any(|(id, _)| !self.actor.may_see(*id)) {
            types.declared.retain(|field| seen.contains_key(&fold(&field.name)));
        }
        let undeclared = seen.values().filter(|it| types.field(&it.name).is_none()).map(|it| {
            let is_number = it.all_numbers == Some(true) || types.is_amount(&it.name);
            Field::plain(
                it.name.clone(),
                if is_number { FieldKind::Number } else { FieldKind::Text },
            )
        });
        let fields = Vec::from_iter(types.declared.iter().cloned().chain(undeclared));
        // A later queue may be hidden too.
        let is_shown = |name: &str| fields.iter().any(|field| same_name(&field.name, name));
        compared.retain(|field| self.actor.queues.is_none() || is_shown(&field.name));
        let amount = types
            .amount
            .as_ref()
            .filter(|name| !compared.iter().any(|it| same_name(&it.name, name)));
        compared.extend(
            amount.map(|name| {
                ComparedField::new(name, FieldKind::Number, types.field(name).is_some())
            }),
        );
        let decimals = fields.iter().filter_map(|Field { name, .. }| {
            let compared = compared.iter().find(|it| same_name(&it.name, name));
            let kind = types.kind_of(name).or(compared.map(|it| it.kind));
            Some((
                name.clone(),
                usual_decimals(kind, types.is_amount(name), seen.get(&fold(name)))?,
            ))
        });
        let sources = types.inherited_from.iter().filter(|(id, _)| self.actor.may_see(*id));
        Ok(FieldList {
            decimals: decimals.collect(),
            compared,
            fields,
            declared: types.declared.len() as u32,
            inherited: !types.inherited_from.is_empty(),
            inherited_from: sources.map(|(_, name)| name.clone()).collect(),
            amount: types.amount,
            used: used_columns(self, queue.id).await?,
            currency,
        })
    }

    /// The fields of the queue's oldest and newest items, after "Reference" if the newest have one.
    pub async fn columns_held(&mut self, queue: &str) -> Result<Vec<String>> {
        let queue = queues::named(self, queue).await?;
        let sql = "SELECT 1 FROM (SELECT reference_folded FROM tries WHERE queue_id = ? ORDER BY arrival DESC LIMIT ?)
                   WHERE reference_folded IS NOT NULL";
        let reference = self.exists(sql, (queue.id, ITEMS_READ)).await?.then(|| "Reference".into());
        let fields = seen(self, Some(queue.id)).await?.into_values();
        let filled = fields.filter(|field| field.all_numbers.is_some()).map(|field| field.name);
        Ok(reference.into_iter().chain(filled).collect())
    }

    /// Whether any item of the queue has the field.
    pub async fn holds_field(&mut self, queue: &str, name: &str) -> Result<bool> {
        let queue = queues::named(self, queue).await?;
        is_held(self, Some(queue.id), name).await
    }
}

/// Enough for three values in four. None for a field whose numbers may be codes.
fn usual_decimals(kind: Option<FieldKind>, is_amount: bool, seen: Option<&Seen>) -> Option<u32> {
    let mut decimals = seen.map(|it| it.decimals.clone()).unwrap_or_default();
    decimals.sort_unstable();
    let has_fraction = decimals.last() > Some(&0);
    let usual = decimals.get(decimals.len().saturating_sub(1) * 3 / 4).copied().unwrap_or(0);
    let is_quantity = is_amount
        || kind == Some(FieldKind::Number)
        || kind.is_none() && has_fraction && seen?.has_only_json_numbers;
    // A spreadsheet drops the last zeros of 262.50 and 48000.00.
    is_quantity.then_some(if has_fraction { usual.max(2) } else { 0 })
}

async fn is_held(view: &mut View, queue_id: Option<i64>, name: &str) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM tries WHERE queue_id = ? AND data REGEXP ?
               AND EXISTS (SELECT 1 FROM json_each(data) f WHERE f.key REGEXP ?))";
    view.value(
        sql,
        (queue_id, ignoring_case(Json::of(name).text()), format!("^{}$", ignoring_case(name))),
    )
    .await
}

/// Refuses a misspelt amount or currency, unless the queue had that name `before`.
pub(crate) async fn check_money_fields(
    view: &mut View,
    queue: &QueueRow,
    before: &QueueSettings,
) -> Result<()> {
    for (at, name, old) in [
        ("amount_field", &queue.settings.amount_field, &before.amount_field),
        ("currency_field", &queue.settings.currency_field, &before.currency_field),
    ] {
        if let Some(name) = name.as_ref().filter(|_| name != old) {
            Finder::of(view, Some(queue)).await?.known(view, at, name).await?;
        }
    }
    Ok(())
}

/// A field that a request names.
#[derive(Debug, Clone)]
pub(crate) struct NamedField {
    /// As the items most likely spell it, which is the quickest to find.
    pub name: String,
    pub kind: Option<FieldKind>,
}

/// Finds the fields that one request names.
pub(super) struct Finder {
    queue_id: Option<i64>,
    pub fields: FieldTypes,
    /// Read only if a name is not the schema's.
    seen: Option<IndexMap<String, Seen>>,
}

impl Finder {
    /// Over all queues, no field has a type.
    pub async fn of(view: &mut View, queue: Option<&QueueRow>) -> Result<Self> {
        let fields = match queue {
            Some(queue) => field_types::of(view, queue).await?,
            None => FieldTypes::default(),
        };
        Ok(Self { queue_id: queue.map(|queue| queue.id), fields, seen: None })
    }

    /// Inherited fields refuse nothing.
    fn has_own_fields(&self) -> bool {
        !self.fields.declared.is_empty() && self.fields.inherited_from.is_empty()
    }

    pub async fn tests(&mut self, view: &mut View, conditions: &[Condition]) -> Result<Vec<Test>> {
        condition::check_all(conditions)?;
        let mut tests = Vec::new();
        for (place, condition) in conditions.iter().enumerate() {
            let NamedField { name, kind } =
                self.known(view, &format!("where[{place}].field"), &condition.field).await?;
            let condition = Condition { field: name, ..condition.clone() };
            let test = if self.has_own_fields() {
                condition.test(kind)
            } else {
                condition.lenient_test(kind)
            };
            tests.push(test.map_err(|error| error.at(&format!("where[{place}].value")))?);
        }
        Ok(tests)
    }

    async fn seen(&mut self, view: &mut View) -> Result<&IndexMap<String, Seen>> {
        if self.seen.is_none() {
            self.seen = Some(seen(view, self.queue_id).await?);
        }
        Ok(self.seen.get_or_insert_default())
    }

    /// Whether the schema has the name, or the sampled items do.
    pub async fn shows(&mut self, view: &mut View, name: &str) -> Result<bool> {
        Ok(self.fields.field(name).is_some() || self.seen(view).await?.contains_key(&fold(name)))
    }

    /// As `find`, but a queue that has fields refuses a name that neither they nor any item has.
    pub async fn known(&mut self, view: &mut View, at: &str, name: &str) -> Result<NamedField> {
        if !self.has_own_fields()
            || self.shows(view, name).await?
            || is_held(view, self.queue_id, name).await?
        {
            return self.find(view, name).await;
        }
        let labelled = |field: &&Field| field.title.as_deref().map(fold) == Some(fold(name));
        let message = match self.fields.declared.iter().find(labelled) {
            Some(field) => format!("\"{name}\" is a label. Use the name \"{}\".", field.name),
            None => format!("The queue has no field named \"{name}\"."),
        };
        Err(Error::invalid(at, message))
    }

    /// The field that the queue names as its currency, or else the one that looks most like it.
    pub async fn currency(&mut self, view: &mut View) -> Result<Option<String>> {
        if self.fields.currency.is_some() {
            return Ok(self.fields.currency.clone());
        }
        self.seen(view).await?;
        let seen = || self.seen.iter().flat_map(IndexMap::values);
        let declared = self.fields.declared.iter().map(|it| (&it.name, it.kind == FieldKind::Text));
        let all = declared.chain(seen().map(|it| (&it.name, it.all_numbers != Some(true))));
        let all: Vec<_> = all.collect();
        let by_name = all.iter().find(|(name, _)| fold(name) == "currency");
        let by_name =
            by_name.or(all.iter().find(|(name, is_text)| *is_text && names_a_currency(name)));
        let by_values = seen().find(|it| it.has_currency_code && it.all_three_letters);
        Ok(by_name.map(|(name, _)| *name).or(by_values.map(|it| &it.name)).cloned())
    }

    pub async fn find(&mut self, view: &mut View, name: &str) -> Result<NamedField> {
        if let Some(field) = self.fields.field(name) {
            return Ok(NamedField { name: field.name.clone(), kind: self.fields.kind_of(name) });
        }
        let seen = self.seen(view).await?.get(&fold(name));
        // A name that is seen in two spellings may be two fields.
        let spelled =
            seen.filter(|field| !field.has_other_spellings).map_or(name, |field| &field.name);
        Ok(NamedField { name: spelled.to_owned(), kind: None })
    }
}

/// A field that items have.
struct Seen {
    name: String,
    has_other_spellings: bool,
    /// None while all its values are blank.
    all_numbers: Option<bool>,
    has_only_json_numbers: bool,
    /// Of each of its numbers.
    decimals: Vec<u32>,
    all_three_letters: bool,
    has_currency_code: bool,
}

/// By their folded names.
async fn seen(view: &mut View, queue_id: Option<i64>) -> Result<IndexMap<String, Seen>> {
    let sql = "SELECT data FROM tries WHERE id IN (
                   SELECT * FROM (SELECT id FROM tries WHERE queue_id = ?1 ORDER BY arrival LIMIT ?2)
                   UNION ALL SELECT * FROM (SELECT id FROM tries WHERE queue_id = ?1 ORDER BY arrival DESC LIMIT ?2)
                   UNION ALL SELECT * FROM ( -- What was moved out of an empty queue is still in its reports.
                       SELECT try_id FROM backlog_spans WHERE queue_id = ?1
                         AND NOT EXISTS (SELECT 1 FROM tries WHERE queue_id = ?1) ORDER BY left_at DESC LIMIT ?2)
                   UNION ALL SELECT * FROM (SELECT id FROM tries WHERE ?1 IS NULL ORDER BY id DESC LIMIT ?2))
               ORDER BY id DESC";
    let sample: Vec<Json> = view.values(sql, (queue_id, ITEMS_READ)).await?;
    let mut fields = IndexMap::new();
    for (name, value) in sample.iter().flat_map(Json::entries) {
        if fields.len() == limits::COLUMNS {
            break;
        }
        let field = fields.entry(fold(&name)).or_insert_with(|| Seen {
            name: name.clone(),
            has_other_spellings: false,
            all_numbers: None,
            has_only_json_numbers: true,
            decimals: Vec::new(),
            all_three_letters: true,
            has_currency_code: false,
        });
        field.has_other_spellings |= field.name != name;
        if let Some(text) = value::plain(value.text()) {
            field.all_three_letters &= text.len() == 3;
            field.has_currency_code |= field.all_three_letters && is_currency_code(&text);
            let number = Number::of(value.text());
            field.all_numbers = Some(field.all_numbers != Some(false) && number.is_some());
            field.has_only_json_numbers &= number.is_some() && !value.text().starts_with('"');
            field.decimals.extend(number.map(Number::decimals));
        }
    }
    Ok(fields)
}

async fn used_columns(view: &mut View, queue_id: i64) -> Result<Vec<SystemColumn>> {
    let tests = SystemColumn::ALL.iter().map(|column| column.spec().in_use);
    let tests = tests.map(|test| format!("coalesce(max({test}), {})", u8::from(test == "1")));
    let mut sql = Sql::new(format!(
        "SELECT json_array({}) FROM tries i WHERE id IN (SELECT NULL",
        Vec::from_iter(tests).join(", ")
    ));
    let mut sample = |rows: &str, limit: u32| {
        sql.push(format_args!(" UNION ALL SELECT * FROM (SELECT id FROM tries WHERE queue_id = {queue_id} AND {rows} LIMIT {limit})"));
    };
    for status in ["new", "in_progress", "successful", "failed", "abandoned", "retried", "deleted"]
    {
        sample(&format!("status = '{status}' ORDER BY arrival"), ROWS_SAMPLED);
        sample(&format!("status = '{status}' ORDER BY arrival DESC"), ROWS_SAMPLED);
    }
    // An index finds these among any number of waiting rows.
    for rare in [
        "ready_state = 'postponed'",
        "owner_id IN (SELECT id FROM accounts)",
        "ready_state = 'ready' AND priority = 0",
        "ready_state = 'ready' AND priority = 2",
        "ready_state = 'ready' AND deadline IS NOT NULL",
    ] {
        sample(&format!("status = 'new' AND {rare}"), 1);
    }
    let found: Json = sql.push(")").build_query_scalar().fetch_one(view.db().await?).await?;
    let found = SystemColumn::ALL.iter().zip(found.decode::<Vec<u8>>()?);
    Ok(found.filter(|(_, is_used)| *is_used == 1).map(|(column, _)| *column).collect())
}
