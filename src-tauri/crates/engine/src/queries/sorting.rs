//! Putting rows in order in one pass, for lists that read the specific data of them all.

use std::cmp::Ordering;

use crate::base::fields::FieldKind;
use crate::model::condition::check_field_name;
use crate::model::value::SortKey;
use crate::queries::fields::NamedField;
use crate::queries::filter::{self, ItemQuery};
use crate::queries::scan::{self, Lines, Part};
use crate::store::prelude::*;

pub(super) type KeyOf = for<'a> fn(&'a str) -> SortKey<'a>;

pub(super) fn key_of(field: &NamedField) -> KeyOf {
    match field.kind {
        Some(FieldKind::Text | FieldKind::Link) => |json| SortKey::of_text(json),
        _ => |json| SortKey::of(json),
    }
}

/// The value and the id of the row before a page.
pub(super) type Cursor = (String, i64);

struct Entry<'a> {
    key: SortKey<'a>,
    value: &'a str,
    id: i64,
}

#[derive(Clone, Copy)]
struct Order {
    key_of: KeyOf,
    descending: bool,
}

impl Order {
    fn entry(self, value: &str, id: i64) -> Entry<'_> {
        Entry { key: (self.key_of)(value), value, id }
    }

    fn entries(self, lines: &Lines<2>) -> impl Iterator<Item = Entry<'_>> {
        lines.rows().map(move |[id, value]| self.entry(value, scan::integer(id)))
    }

    fn compare(self, one: &Entry, other: &Entry) -> Ordering {
        one.key.rank().cmp(&other.key.rank()).then_with(|| {
            let rising = (&one.key, one.id).cmp(&(&other.key, other.id));
            if self.descending { rising.reverse() } else { rising }
        })
    }
}

async fn in_order<T: Send + 'static>(
    view: &mut View,
    query: &ItemQuery,
    digest: impl FnOnce(Order, &Lines<2>) -> T + Send + 'static,
) -> Result<T> {
    let field = match &query.sort_field {
        Some(name) => {
            check_field_name("sort_field", name)?;
            Some(filter::finder(view, query).await?.known(view, "sort_field", name).await?)
        }
        None => None,
    };
    let (value, key_of): (_, KeyOf) = match &field {
        Some(field) => (Part::Field(Some(field)), key_of(field)),
        None => (Part::Column(query.sort.unwrap_or_default().spec().sort), |json| {
            SortKey::of_column(json)
        }),
    };
    let order = Order { key_of, descending: query.descending == Some(true) };
    scan::scan(view, query, [Part::Plain("i.id"), value], move |lines| digest(order, &lines)).await
}

/// Up to `limit` ids, each with the cursor to what follows it, how many rows match in all, and how
/// many were unread.
pub(super) async fn page(
    view: &mut View,
    query: &ItemQuery,
    cursor: Option<Cursor>,
    limit: usize,
) -> Result<(Vec<(i64, String)>, i64, i64)> {
    let offset = query.offset.unwrap_or(0) as usize;
    in_order(view, query, move |order, lines| {
        let after = cursor.as_ref().map(|(value, id)| order.entry(value, *id));
        let (wanted, mut total, mut kept) = (offset + limit, 0, Vec::new());
        let cut = |kept: &mut Vec<Entry>| {
            if kept.len() > wanted {
                kept.select_nth_unstable_by(wanted, |one, other| order.compare(one, other));
                kept.truncate(wanted);
            }
        };
        for entry in order.entries(lines) {
            total += 1;
            if after.as_ref().is_none_or(|after| order.compare(&entry, after).is_gt()) {
                kept.push(entry);
            }
            if kept.len() > 8 * wanted {
                cut(&mut kept);
            }
        }
        cut(&mut kept);
        kept.sort_unstable_by(|one, other| order.compare(one, other));
        let page = kept.iter().skip(offset).map(|it| (it.id, text_of(&(it.value, it.id))));
        (page.collect(), total, lines.unread())
    })
    .await
}

pub(super) async fn all_ids(view: &mut View, query: &ItemQuery) -> Result<Vec<i64>> {
    in_order(view, query, |order, lines| {
        let mut entries: Vec<Entry> = order.entries(lines).collect();
        entries.sort_unstable_by(|one, other| order.compare(one, other));
        entries.iter().map(|entry| entry.id).collect()
    })
    .await
}
