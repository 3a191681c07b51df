//! The flags that say which transactions a command is about, and in which order.

use clap::Args;
use worktray_api::op;
use worktray_engine::{
    Condition, Error, ExceptionKind, ItemQuery, Json, ListColumn, Op, Priority, Result, SavedView,
    SavedViews, Status, SystemColumn, fold,
};

use crate::shell::{Shell, named, request};

/// The longer of two that start alike comes first.
const OPERATORS: [(&str, Op); 7] = [
    ("!=", Op::NotEquals),
    ("<=", Op::AtMost),
    (">=", Op::AtLeast),
    ("=", Op::Equals),
    ("<", Op::Less),
    (">", Op::More),
    ("~", Op::Contains),
];

#[derive(Args)]
pub struct Filter {
    /// Start from this saved view. The other flags replace its parts, and --where adds to it
    #[arg(long, value_name = "NAME")]
    view: Option<String>,
    /// A condition on a field, such as "Amount>10000", with = != < <= > >= or ~ for contains.
    /// "Note=" finds blanks. Repeat it for more
    #[arg(long = "where", value_name = "CONDITION", value_parser = condition)]
    conditions: Vec<Condition>,
    /// In place of the items that meet --where, those whose values it cannot read
    #[arg(long)]
    unread: bool,
    /// Only the items that a sum of this field leaves out
    #[arg(long, value_name = "FIELD")]
    not_a_number: Option<String>,
    /// new, in-progress, successful, failed, abandoned, retried or deleted; several with commas
    #[arg(long, value_delimiter = ',', value_parser = named::<Status>)]
    status: Vec<Status>,
    /// low, normal or high; several with commas
    #[arg(long, value_delimiter = ',', value_parser = named::<Priority>)]
    priority: Vec<Priority>,
    /// application or business
    #[arg(long, value_delimiter = ',', value_parser = named::<ExceptionKind>)]
    exception: Vec<ExceptionKind>,
    /// Part of the reference
    #[arg(long)]
    reference: Option<String>,
    /// Part of the reference, a value or the exception reason
    #[arg(long)]
    search: Option<String>,
    /// Only the items that are assigned to this person or agent
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// Only the items of this upload
    #[arg(long, value_name = "ID")]
    upload: Option<i64>,
}

#[derive(Args, Default)]
pub struct Layout {
    /// Sort by a column such as reference, priority, deadline or ended
    #[arg(long, value_name = "COLUMN", value_parser = named::<SystemColumn>)]
    sort: Option<SystemColumn>,
    /// Sort by a field, with blanks last
    #[arg(long, value_name = "FIELD", conflicts_with = "sort")]
    sort_field: Option<String>,
    /// Largest or latest first
    #[arg(long)]
    descending: bool,
    /// Show the reference, the status and this field. Repeat it for more
    #[arg(long, value_name = "FIELD")]
    field: Vec<String>,
}

/// What a view keeps.
#[derive(Default)]
pub struct List {
    pub filter: ItemQuery,
    /// None for the usual ones.
    pub columns: Vec<ListColumn>,
    pub split_by: Option<String>,
}

impl Filter {
    pub async fn list(self, shell: &Shell, queue: Option<String>, layout: Layout) -> Result<List> {
        let List { filter: base, mut columns, split_by } = match &self.view {
            Some(name) => {
                let SavedView { filter, columns, split_by, .. } =
                    view(shell, &queue, name, None).await?;
                List { filter, columns, split_by }
            }
            None => List::default(),
        };
        let no_number =
            self.not_a_number.map(|field| Condition { field, op: Op::NotANumber, value: None });
        let conditions =
            [base.conditions.unwrap_or_default(), self.conditions, Vec::from_iter(no_number)];
        let mut filter = ItemQuery {
            queue,
            conditions: given(conditions.concat()),
            unread: self.unread.then_some(true).or(base.unread),
            status: given(self.status).or(base.status),
            priority: given(self.priority).or(base.priority),
            exception: given(self.exception).or(base.exception),
            reference: self.reference.or(base.reference),
            search: self.search.or(base.search),
            owner: self.owner.or(base.owner),
            upload: self.upload.or(base.upload),
            ..base
        };
        if layout.sort.is_some() || layout.sort_field.is_some() {
            (filter.sort, filter.sort_field, filter.descending) =
                (layout.sort, layout.sort_field, None);
        }
        filter.descending = layout.descending.then_some(true).or(filter.descending);
        if !layout.field.is_empty() {
            let system = [SystemColumn::Reference, SystemColumn::Status]
                .map(|column| ListColumn { system: Some(column), ..ListColumn::default() });
            let fields = layout
                .field
                .into_iter()
                .map(|name| ListColumn { field: Some(name), ..ListColumn::default() });
            columns = system.into_iter().chain(fields).collect();
        }
        Ok(List { filter, columns, split_by })
    }
}

fn given<T>(values: Vec<T>) -> Option<Vec<T>> {
    (!values.is_empty()).then_some(values)
}

/// Unless `shared` says which, one's own comes before the team's of the same name.
pub async fn view(
    shell: &Shell,
    queue: &Option<String>,
    name: &str,
    shared: Option<bool>,
) -> Result<SavedView> {
    let SavedViews { views } =
        shell.send(op::view_list, request! { queue: queue }).await?.decode()?;
    let fitting = views.into_iter().filter(|view| {
        fold(&view.name) == fold(name.trim())
            && view.queue.is_some() == queue.is_some()
            && shared.is_none_or(|shared| shared == view.shared)
    });
    let missing =
        format!("This list has no view named \"{name}\". `worktray view list` shows them all.");
    fitting.min_by_key(|view| view.shared).ok_or(Error::not_found(missing))
}

pub fn condition(text: &str) -> Result<Condition, String> {
    let split = text.char_indices().find_map(|(place, _)| {
        let (field, rest) = text.split_at(place);
        OPERATORS
            .iter()
            .find_map(|(symbol, op)| Some((field.trim(), *op, rest.strip_prefix(symbol)?)))
    });
    match split {
        // "==" and "=>" would otherwise look for a value that starts so, and quietly find nothing.
        Some((field, op, value)) if !field.is_empty() && !value.starts_with(['=', '<', '>']) => {
            Ok(Condition { field: field.into(), op, value: Some(Json::of(value.trim())) })
        }
        _ => {
            Err("write a field, one of = != < <= > >= ~, and a value, such as \"Amount>10000\""
                .into())
        }
    }
}
