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
mod reupload;
mod schemas;
mod stopping;
mod support;
mod triage;
mod uploading;
mod views;
mod watched;
mod words;

#[test]
fn the_windows_types_are_current() {
    let checked_in = include_str!("../../../../../ui/src/api/generated.ts").replace('\r', "");
    assert!(checked_in == worktray_api::typescript(), "run scripts/generate");
}
