//! The window's side of the list: its TypeScript types, and replies in the form that it reads.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use ts_rs::{Config, TS, TypeVisitor};
use worktray_engine::{Json, Precondition, Stop, SystemColumn};

pub(crate) struct Declarations {
    config: Config,
    types: BTreeMap<String, String>,
    operations: Vec<String>,
}

impl Declarations {
    pub fn operation<Request: TS + 'static, Reply: TS + 'static>(&mut self, name: &str) {
        self.visit::<Request>();
        self.visit::<Reply>();
        let (request, reply) = (Request::name(&self.config), Reply::name(&self.config));
        self.operations.push(format!("  {name}: {{ request: {request}; reply: {reply} }};\n"));
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_none() {
            return;
        }
        let docs = T::docs().unwrap_or_default();
        let declaration = format!("{docs}export {}\n\n", T::decl(&self.config));
        match self.types.insert(T::ident(&self.config), declaration.clone()) {
            None => T::visit_dependencies(self),
            Some(other) => assert_eq!(other, declaration, "two types have one name"),
        }
    }
}

/// The contents of `ui/src/api/generated.ts`.
pub fn typescript() -> String {
    // Ids and counts stay far below 2^53. Item data, which may not, crosses as text.
    let config = Config::new().with_large_int("number");
    let mut declared = Declarations { config, types: BTreeMap::new(), operations: Vec::new() };
    declared.visit::<worktray_engine::Error>();
    declared.visit::<crate::Progress>();
    declared.visit::<crate::PickedFile>();
    declared.visit::<worktray_engine::Credentials>();
    crate::operations::declare(&mut declared);
    let rights =
        crate::OPERATIONS.iter().map(|op| format!("  {}: \"{}\",\n", op.name, op.right.name()));
    let reaches =
        crate::OPERATIONS.iter().map(|op| format!("  {}: \"{}\",\n", op.name, op.reach.name()));
    let stops = [Stop::Withdrawn, Stop::Deleted, Stop::Erased]
        .map(|stop| format!("  {}: {:?},\n", Json::of(&stop).plain(), stop.sentence()));
    let text = format!(
        "// Generated from the list of operations by scripts/generate. Do not edit.\n\n{}\
         export interface Operations {{\n{}}}\n\n\
         /** The role that each operation needs. */\nexport const RIGHTS = {{\n{}}} as const;\n\n\
         /** Where each operation works. A browser has all but the local ones. */\nexport const REACH = {{\n{}}} as const;\n\n\
         /** Why a case was stopped, in words. */\nexport const STOPS: Record<Stop, string> = {{\n{}}};\n\n\
         /** What a whole item and a list's slim row both have. */\nexport type Listed = Omit<Row, \"cells\" | \"is_number\" | \"leading\" | \"leading_is_number\">;\n\n\
         /** Whether the lifecycle lets each command start from a try. */\nexport const ALLOWS = {{\n{}}};\n\n\
         /** Each system column's title, and the key that sorts by it. */\nexport const HEADINGS = {{\n{}}};\n",
        declared.types.into_values().collect::<String>(),
        declared.operations.concat(),
        rights.collect::<String>(),
        reaches.collect::<String>(),
        stops.concat(),
        allowed_commands(),
        SystemColumn::ALL.iter().filter_map(heading).collect::<String>(),
    );
    text.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn heading(column: &SystemColumn) -> Option<String> {
    let (name, spec) = (Json::of(column).plain(), column.spec());
    let sort = if spec.sort.is_empty() { String::new() } else { format!(", sort: {name:?}") };
    (!spec.label.is_empty()).then(|| format!("  {name}: {{ title: {:?}{sort} }},\n", spec.label))
}

fn allowed_commands() -> String {
    let mut tests = BTreeMap::<_, Vec<_>>::new();
    for way in worktray_engine::LIFECYCLE {
        let Some(command) = way.command else { continue };
        let has_status = format!("{}.includes(item.status)", Json::of(way.from).text());
        tests.entry(Json::of(&command).plain()).or_default().push(match way.only_if {
            Some(Precondition::IsRetry) => format!("({has_status} && item.retry_number > 0)"),
            Some(Precondition::DoubleWork) => format!("({has_status} && item.double_work)"),
            None => has_status,
        });
    }
    tests
        .iter()
        .map(|(name, any)| format!("  {name}: (item: Listed) => {},\n", any.join(" || ")))
        .collect()
}

/// JSON in which each [`Json`] is `{"$json": "its text"}`.
pub fn for_javascript(value: &impl Serialize) -> String {
    struct AsText;

    impl serde_json::ser::Formatter for AsText {
        fn write_raw_fragment<W: ?Sized + Write>(
            &mut self,
            out: &mut W,
            json: &str,
        ) -> io::Result<()> {
            Ok(serde_json::to_writer(out, &serde_json::json!({ "$json": json }))?)
        }
    }

    let mut out = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut out, AsText);
    value.serialize(&mut serializer).expect("map keys are strings");
    String::from_utf8(out).expect("JSON is UTF-8")
}
