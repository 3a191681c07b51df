//! Each step of a file is cut off in turn, by a write that the store refuses, and then done again.

use super::*;

impl Watched {
    /// `when` is the start of a trigger, as in `UPDATE OF filed ON watched_files`.
    pub(super) async fn look_until(&self, when: &str) {
        let trigger =
            format!("CREATE TRIGGER cut BEFORE {when} BEGIN SELECT RAISE(ABORT, 'cut'); END");
        self.run_sql(trigger.leak()).await;
        let watcher = self.watcher.clone();
        let looked = tokio::task::spawn_blocking(move || watcher.lock().unwrap().poll());
        assert!(looked.await.unwrap().unwrap_err().message.contains("cut"), "{when}");
        self.run_sql("DROP TRIGGER cut").await;
    }

    async fn uploads(&self) -> usize {
        self.ask("upload_list", json!({"queue": "Q"})).await["uploads"].as_array().unwrap().len()
    }
}

const BEFORE_THE_MOVE: &str = "UPDATE OF filed_as ON watched_files";
const AFTER_THE_MOVE: &str = "UPDATE OF filed ON watched_files";

#[tokio::test]
async fn a_file_is_added_once_wherever_its_work_is_cut_off() {
    for when in [
        "INSERT ON watched_files",
        "INSERT ON uploads",
        "INSERT ON upload_rows",
        "UPDATE OF state ON uploads WHEN new.state = 'complete'",
        BEFORE_THE_MOVE,
        AFTER_THE_MOVE,
    ] {
        let site = Watched::with(json!({})).await;
        site.file("in/day.csv", TWO);
        site.look_until(when).await;
        site.poll().await;
        assert_eq!(site.references().await, ["a", "b"], "{when}");
        assert_eq!(["", "done", "problem"].map(|it| site.files(it).len()), [0, 1, 0], "{when}");
        assert_eq!((site.uploads().await, site.alerts().await), (1, vec![]), "{when}");
    }
}

#[tokio::test]
async fn a_problem_file_and_a_result_sheet_appear_once_wherever_their_work_is_cut_off() {
    for (problem, sheet) in [(BEFORE_THE_MOVE, "sheet"), (AFTER_THE_MOVE, "answered")] {
        let site = Watched::with(json!({})).await;
        site.file("in/bad.csv", UNCLEAR);
        site.look_until(problem).await;
        site.arrives("day.csv", "Reference\na\n").await;
        assert_eq!(site.files("problem"), ["bad.csv", "bad.csv - why.txt"]);
        assert_eq!(site.state().await["problems"][0]["can_preview"], true);

        site.work("complete", json!({})).await;
        site.look_until(&format!("UPDATE OF {sheet} ON watched_files")).await;
        // Its reader takes what is there.
        let taken = site.files("results").len();
        site.rename("in/results", "taken");
        site.poll().await;
        assert_eq!((taken + site.files("results").len(), site.files("")), (1, vec![]), "{sheet}");
    }
}

#[tokio::test]
async fn half_an_upload_is_finished_although_the_next_file_has_replaced_it() {
    let site = Watched::with(json!({})).await;
    let rows = (0..6_500).fold("Reference\n".to_owned(), |text, row| text + &format!("R{row}\n"));
    site.file("in/day.csv", rows);
    site.look_until("INSERT ON upload_rows WHEN new.line > 6400").await;
    assert_eq!(site.total().await, 6_000);
    site.arrives("day.csv", TWO).await;
    site.poll().await;
    assert_eq!((site.total().await, site.uploads().await), (json!(6_502), 2));
    assert_eq!(site.text("done/day.csv"), TWO);
}

#[tokio::test]
async fn a_file_that_cannot_be_moved_is_added_once_even_if_its_folder_passes_to_another_queue() {
    let site = Watched::with(json!({})).await;
    site.file("in/day.csv", TWO);
    site.look_until(BEFORE_THE_MOVE).await;
    // Permissions would not stop an administrator's account, but this move fails for anybody.
    site.run_sql("UPDATE watched_files SET tray = 'done', filed_as = 'closed/day.csv'").await;
    site.poll().await;
    site.poll().await;
    let trouble = site.state().await["trouble"].to_string();
    assert!(trouble.contains("day.csv was added, and will not be added again"), "{trouble}");
    assert_eq!(site.alerts().await, ["folder_unreachable"]);

    site.ask("watch_remove", json!({"queue": "Q"})).await;
    site.ask("queue_create", json!({"name": "Other"})).await;
    site.ask("watch_set", json!({"queue": "Other", "folder": site.path("in")})).await;
    site.poll().await;
    std::fs::create_dir(site.path("in/done/closed")).unwrap();
    site.poll().await;
    assert_eq!(site.ask("item_list", json!({})).await["total"], 2);
    assert_eq!((site.files(""), site.alerts().await), (vec![], vec![]));
}

#[tokio::test]
async fn a_file_that_changes_between_its_upload_and_its_move_is_not_filed_as_done() {
    let site = Watched::with(json!({})).await;
    site.file("in/day.csv", TWO);
    site.look_until(BEFORE_THE_MOVE).await;
    site.arrives("day.csv", format!("{TWO}c,z\n")).await;
    site.poll().await;
    assert_eq!((site.total().await, site.files("done")), (json!(2), vec![]));
    assert!(site.why().await.contains("could be worked twice"));
}
