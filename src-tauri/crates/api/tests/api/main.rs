//! The operations, on real files and a real store.

mod cases;
mod causes;
mod daily_file;
mod every_line;
mod fields;
mod handing_back;
mod layouts;
mod limited;
mod money;
mod picked;
mod reading;
mod removal;
mod repeats;
mod reupload;
mod schemas;
mod stages;
mod stopping;
mod support;
mod tables;
mod triage;
mod uploading;
mod value_files;
mod values;
mod views;
mod watched;
mod words;

#[test]
fn the_windows_types_are_current() {
    let checked_in = include_str!("../../../../../ui/src/api/generated.ts").replace('\r', "");
    assert!(checked_in == worktray_api::typescript(), "run scripts/generate");
}

#[test]
fn the_manuals_status_diagram_is_current() {
    let page = include_str!("../../../../../docs/queue-rules.md").replace('\r', "");
    assert!(worktray_api::with_status_diagram(&page) == Some(page), "run scripts/generate");
}
