//! The operations, on real files and a real store.

mod handing_back;
mod limited;
mod reading;
mod removal;
mod schemas;
mod support;
mod triage;
mod uploading;

#[test]
fn the_windows_types_are_current() {
    let checked_in = include_str!("../../../../../ui/src/api/generated.ts").replace('\r', "");
    assert!(checked_in == worktray_api::typescript(), "run scripts/generate");
}
