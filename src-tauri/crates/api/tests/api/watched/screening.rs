//! Files that can be read, and still must not be added unseen.

use super::*;

#[tokio::test]
async fn a_file_that_is_sent_again_with_a_correction_adds_no_case_twice() {
    let site = Watched::with(json!({})).await;
    site.arrives("day.csv", format!("{TWO}c,wrong\n")).await;
    site.arrives("day, corrected.csv", format!("{TWO}c,right\n")).await;
    assert!(site.why().await.contains("(upload 1, 3 added)"));
    assert_eq!(site.total().await, 3);
}

#[tokio::test]
async fn a_file_that_lacks_a_column_waits_for_a_person_once() {
    let site = Watched::with(json!({})).await;
    site.arrives("monday.csv", TWO).await;
    site.arrives("tuesday.csv", "Reference,Remark\nc,x\n").await;
    assert!(site.why().await.contains("lacks the column \"Note\""));
    let file = site.ask("watch_problem_open", json!({"id": 2})).await["id"].clone();
    site.ask("upload", json!({"queue": "Q", "file": file})).await;
    site.arrives("wednesday.csv", "Reference,Remark\nd,x\n").await;
    assert_eq!((site.total().await, site.alerts().await), (json!(4), vec![]));
}

#[tokio::test]
async fn a_note_that_is_left_in_the_folder_makes_no_cases() {
    let site = Watched::with(json!({})).await;
    site.arrives("README.txt", "Put your exports here.\nAsk Ann if in doubt.\n").await;
    assert!(site.why().await.contains("not named as a spreadsheet"));
    assert_eq!(site.total().await, 0);
    site.arrives("PLAIN.CSV", "Note\nLindner\n").await;
    site.arrives("export.txt", TWO).await;
    assert_eq!(site.total().await, 3);
}

#[tokio::test]
async fn a_rejects_file_is_no_repeat_even_if_its_references_came_before() {
    let site = Watched::with(json!({})).await;
    let lines: String = ["a", "b", "c"].map(|it| format!("{it},high\n{it},soon\n")).concat();
    site.arrives("day.csv", format!("Reference,Priority\n{lines}")).await;
    site.ask("upload_rejects", json!({"id": 1, "file": site.path("rejects.csv")})).await;
    let rejects = std::fs::read_to_string(site.path("rejects.csv")).unwrap();
    site.arrives("rejects.csv", rejects.replace("soon", "low")).await;
    assert_eq!(site.total().await, 6);
}
