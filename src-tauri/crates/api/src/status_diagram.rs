//! The lifecycle as a picture, for the manual.

use indexmap::IndexMap;

use worktray_engine::{LIFECYCLE, Status};

const START: &str = "```mermaid\nstateDiagram-v2\n";

/// A page of the manual, with its status diagram as the lifecycle is now. None if it has none.
pub fn with_status_diagram(page: &str) -> Option<String> {
    let (before, rest) = page.split_once(START)?;
    let (_, after) = rest.split_once("```")?;
    let mut arrows = IndexMap::<(Option<Status>, Status), Vec<&str>>::new();
    for way in LIFECYCLE {
        let starts = way.from.iter().copied().map(Some).chain(way.from.is_empty().then_some(None));
        for arrow in starts.flat_map(|from| way.to.iter().map(move |to| (from, *to))) {
            arrows.entry(arrow).or_default().push(way.cause);
        }
    }
    let mut diagram = String::from("    state \"In Progress\" as InProgress\n");
    for ((from, to), causes) in arrows {
        let from = from.map_or("[*]".into(), |from| format!("{from:?}"));
        diagram += &format!("    {from} --> {to:?}: {}\n", causes.join(" / "));
    }
    Some(format!("{before}{START}{diagram}```{after}"))
}
