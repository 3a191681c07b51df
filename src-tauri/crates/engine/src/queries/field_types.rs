//! A queue's field types, and what later queues compare, which reaches back to its uploads.

use crate::base::fields::{FieldKind, fields_of, same_name};
use crate::model::field_types::FieldTypes;
use crate::model::queue_graph::{leads, reach};
use crate::store::prelude::*;

/// A field that a threshold tests, or that is an amount, in a queue or in one that it leads to.
#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
pub struct ComparedField {
    pub name: String,
    /// A number or a date.
    pub kind: FieldKind,
    /// One of those queues has it as a text, and would refuse a JSON number.
    pub stays_text: bool,
}

impl ComparedField {
    pub(super) fn new(name: &str, kind: FieldKind, stays_text: bool) -> Self {
        Self { name: name.into(), kind, stays_text }
    }
}

pub(crate) async fn of(view: &mut View, queue: &QueueRow) -> Result<FieldTypes> {
    let actor = view.actor.clone();
    Ok(FieldTypes::among(&queues::all(view).await?, queue, &actor))
}

impl View {
    /// Nearest first.
    pub async fn compared_fields(
        &mut self,
        QueueName { queue }: QueueName,
    ) -> Result<Vec<ComparedField>> {
        let queue = queues::named(self, &queue).await?;
        let all = queues::all(self).await?;
        let ahead = Vec::from_iter(reach(&all, &queue, leads).into_iter().map(|it| &it.settings));
        let declared = ahead.iter().flat_map(|it| fields_of(it.specific_schema.as_ref()));
        let texts = Vec::from_iter(declared.filter(|field| field.kind == FieldKind::Text));
        let compared = ahead.iter().flat_map(|settings| {
            let tests = settings.routes.iter().flat_map(|route| &route.when);
            let tested =
                tests.filter_map(|it| Some((&it.field, it.test(None).ok()?.threshold_kind()?)));
            settings.amount_field.iter().map(|name| (name, FieldKind::Number)).chain(tested)
        });
        let compared = compared.filter_map(|(name, kind)| {
            let mut texts = texts.iter().filter(|field| same_name(&field.name, name)).peekable();
            let field = ComparedField::new(name, kind, texts.peek().is_some());
            // A pattern asks for the text as it is written.
            texts.all(|text| !text.has_pattern).then_some(field)
        });
        Ok(compared.collect())
    }
}
