//! Exact sums of a field.

use std::collections::{BTreeMap, HashMap, HashSet};

use bigdecimal::{BigDecimal, Zero};
use serde::{Deserializer, de};

use crate::base::json::parse_request;
use crate::model::condition::check_field_name;
use crate::model::field_types::USUAL_CURRENCY;
use crate::model::value::{self, Number, SortKey};
use crate::queries::fields::Finder;
use crate::queries::fields::NamedField;
use crate::queries::filter::{self, ItemQuery};
use crate::queries::scan::{self, Part};
use crate::queries::sorting::{self, KeyOf};
use crate::store::prelude::*;

/// A list's filter, whose sorting and paging are ignored.
#[derive(Debug, Serialize, TS, JsonSchema)]
#[ts(optional_fields = nullable)]
pub struct TotalsQuery {
    #[serde(flatten)]
    pub filter: ItemQuery,
    /// The field to add up.
    pub sum: String,
    /// The field to split the sum by. Left out, it is split by currency, if the items have one.
    pub by: Option<String>,
}

/// serde's `flatten` would round the numbers of the conditions, and let unknown names pass.
impl<'de> Deserialize<'de> for TotalsQuery {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut entries = Json::deserialize(deserializer)?.entries();
        let mut take = |name: &str| {
            let text = entries.shift_remove(name).map_or(Ok(None), |value| value.decode());
            text.map_err(|_| de::Error::custom(format!("`{name}` must be a field's name")))
        };
        let (sum, by): (Option<String>, _) = (take("sum")?, take("by")?);
        let filter = parse_request(Json::of(&entries).text());
        let filter =
            filter.map_err(|error| de::Error::custom(error.message.trim_end_matches('.')))?;
        Ok(Self { filter, sum: sum.ok_or_else(|| de::Error::missing_field("sum"))?, by })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Total {
    /// The value that these items share, in any case. Null for a blank.
    pub by: Option<String>,
    pub items: i64,
    /// An exact decimal.
    pub sum: String,
    /// How many of the items have a value that is no number, and so is not in the sum. The condition
    /// `not_a_number` lists them.
    pub unread: i64,
}

#[derive(Debug, Serialize, Deserialize, TS, JsonSchema)]
pub struct Totals {
    pub totals: Vec<Total>,
    /// The items are in several currencies, which `by` does not keep apart.
    pub mixes_currencies: bool,
    /// How many rows are in no total, since the filter could not read them.
    pub unread: i64,
}

/// A queue's amount, and its currency.
pub(crate) struct Money {
    pub amount: NamedField,
    pub currency: NamedField,
}

impl Money {
    pub async fn of(view: &mut View, queue: &QueueRow) -> Result<Option<Self>> {
        let mut finder = Finder::of(view, Some(queue)).await?;
        let Some(amount) = finder.fields.amount.clone() else { return Ok(None) };
        let currency = finder.currency(view).await?;
        Ok(Some(Self {
            amount: finder.find(view, &amount).await?,
            currency: finder.find(view, currency.as_deref().unwrap_or(USUAL_CURRENCY)).await?,
        }))
    }

    /// For a scan: the amount, and the currency.
    pub(super) fn parts(money: Option<&Self>) -> [Part<'_>; 2] {
        [Part::Field(money.map(|it| &it.amount)), Part::Field(money.map(|it| &it.currency))]
    }
}

#[derive(Default)]
struct Sum {
    items: i64,
    sum: BigDecimal,
    unread: i64,
}

/// Sums in the making, by the JSON text of what they are split by.
#[derive(Default)]
pub(super) struct Sums<'a>(HashMap<&'a str, Sum>);

impl<'a> Sums<'a> {
    pub fn add(&mut self, value: &str, by: &'a str) {
        self.add_times(value, by, 1);
    }

    /// A negative count takes the value out.
    pub fn add_times(&mut self, value: &str, by: &'a str, count: i64) {
        let sum = self.0.entry(by).or_default();
        sum.items += count;
        match Number::of(value) {
            Some(number) => sum.sum += number.exact() * count,
            None => sum.unread += count * i64::from(value::plain(value).is_some()),
        }
    }

    pub fn items(&self) -> i64 {
        self.0.values().map(|sum| sum.items).sum()
    }

    /// In capitals, so that a currency has one spelling in every figure.
    pub fn by_currency(self) -> Vec<Total> {
        let totals = self.totals(|json| SortKey::of_text(json)).into_iter();
        totals.map(|it| Total { by: it.by.map(|by| by.to_uppercase()), ..it }).collect()
    }

    /// Values that compare as equal share a total, under the most frequent of their spellings.
    fn totals(self, key_of: KeyOf) -> Vec<Total> {
        let mut sums: Vec<_> = self.0.into_iter().collect();
        sums.sort_unstable_by_key(|(by, sum)| (-sum.items, *by));
        let mut merged = BTreeMap::new();
        for (by, Sum { items, sum, unread }) in sums {
            let (_, all) = merged.entry(key_of(by)).or_insert_with(|| (by, Sum::default()));
            all.items += items;
            all.sum += sum;
            all.unread += unread;
        }
        merged.retain(|_, (_, all)| all.items != 0 || !all.sum.is_zero());
        let totals = merged.into_values().map(|(by, Sum { items, sum, unread })| Total {
            by: value::plain(by).map(String::from),
            items,
            sum: sum.to_plain_string(),
            unread,
        });
        totals.collect()
    }
}

/// The names that the currency has in the queues that have the field `sum`.
async fn currencies_of_all_queues(view: &mut View, sum: &str) -> Result<Vec<String>> {
    let sql = "SELECT id, name FROM queues WHERE deleted IS NULL";
    let queues: Vec<(i64, String)> = view.rows(sql, ()).await?;
    let mut names = BTreeMap::new();
    for (id, queue) in queues {
        if view.actor.may_see(id) {
            let queue = queues::named(view, &queue).await?;
            let mut finder = Finder::of(view, Some(&queue)).await?;
            if finder.shows(view, sum).await? {
                names.extend(finder.currency(view).await?.map(|name| (fold(&name), name)));
            }
        }
    }
    Ok(names.into_values().collect())
}

/// SQL for how a row counts: as an item (empty), not at all (`-`), or as one of an item's tries.
fn counting(filter: &ItemQuery) -> &'static str {
    if filter.figure.is_some() {
        "''"
    } else if filter.status.as_ref().is_none_or(Vec::is_empty) {
        "iif(status NOT IN ('deleted', 'retried'), '', '-')"
    } else {
        "iif(item_id = i.id AND coalesce(status_before_removal, status) <> 'retried', '', item_id || ' ' || i.id)"
    }
}

impl View {
    /// An item counts once: a retry is no second invoice. Deleted items and earlier tries count only
    /// if the filter asks for their status. A report's figure counts its rows, as the report does.
    pub async fn item_totals(
        &mut self,
        TotalsQuery { filter, sum, by }: TotalsQuery,
    ) -> Result<Totals> {
        check_field_name("sum", &sum)?;
        let queue = filter::queue_of(self, &filter).await?;
        let mut finder = Finder::of(self, queue.as_ref()).await?;
        let summed = finder.known(self, "sum", &sum).await?;
        let currencies = match queue {
            Some(_) => Vec::from_iter(finder.currency(self).await?),
            None => currencies_of_all_queues(self, &sum).await?,
        };
        if currencies.len() > 1 {
            let message = format!(
                "The queues keep their currency in different fields ({}). Add up one queue at a time.",
                currencies.join(", ")
            );
            return Err(Error::invalid("queue", message));
        }
        let currency = currencies.first().map_or(USUAL_CURRENCY, String::as_str);
        let currency = finder.find(self, currency).await?;
        let split_by = match &by {
            Some(by) => {
                check_field_name("by", by)?;
                finder.known(self, "by", by).await?
            }
            None => currency.clone(),
        };
        let key_of = sorting::key_of(&split_by);
        let parts = [
            Part::Plain(counting(&filter)),
            Part::Field(Some(&summed)),
            Part::Field(Some(&split_by)),
            Part::Field((fold(&currency.name) != fold(&split_by.name)).then_some(&currency)),
        ];
        let totals = scan::scan(self, &filter, parts, move |lines| {
            let (mut sums, mut latest) = (Sums::default(), HashMap::new());
            let mut currencies = HashSet::new();
            for [tried, value, by, currency] in lines.rows().filter(|[tried, ..]| *tried != "-") {
                currencies.insert(currency);
                match tried.split_once(' ') {
                    None => sums.add(value, by),
                    Some((item_id, id)) => {
                        let row = (scan::integer(id), value, by);
                        let kept = latest.entry(item_id).or_insert(row);
                        *kept = row.max(*kept);
                    }
                }
                if sums.0.len() > limits::TOTALS {
                    return None;
                }
            }
            latest.into_values().for_each(|(_, value, by)| sums.add(value, by));
            let currencies = currencies.into_iter().filter_map(value::plain);
            let currencies: HashSet<_> = currencies.map(|name| fold(&name)).collect();
            (sums.0.len() <= limits::TOTALS).then(|| Totals {
                totals: sums.totals(key_of),
                mixes_currencies: currencies.len() > 1,
                unread: lines.unread(),
            })
        });
        let too_many = || {
            let message = "That field has over 10,000 different values. Narrow the filter, or split by another.";
            Error::new(Code::TooLarge, message).at("by")
        };
        let mut found = totals.await?.ok_or_else(too_many)?;
        if found.totals.is_empty() && by.is_none() {
            found.totals.push(Total { by: None, items: 0, sum: "0".into(), unread: 0 });
        }
        Ok(found)
    }
}
