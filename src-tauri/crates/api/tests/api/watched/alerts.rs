//! How each alert starts and ends.

use super::*;

#[tokio::test]
async fn uploading_a_problem_file_from_its_preview_settles_it_even_after_an_edit() {
    let site = Watched::with(json!({})).await;
    site.arrives("unclear.csv", UNCLEAR).await;
    site.file("in/problem/unclear.csv", UNCLEAR.replace("d,", "edited,"));
    site.poll().await;
    let problem = json!({"id": site.state().await["problems"][0]["id"]});
    let file = site.ask("watch_problem_open", problem.clone()).await["id"].clone();
    let options = json!({"date_order": {"*": "day_first"}});
    site.ask("upload", json!({"queue": "Q", "file": file, "options": options})).await;
    assert_eq!(site.alerts().await, NONE);
    assert!(site.try_ask("watch_problem_open", problem).await.is_err());

    site.work("complete", json!({})).await;
    site.poll().await;
    assert_eq!(site.files("problem"), NONE);
    assert_eq!(site.files("done"), ["unclear.csv", "unclear.csv - why.txt"]);
    assert!(site.text("results/unclear results.csv").contains("edited,03/04/2037,Successful"));

    site.ask("upload_withdraw", json!({"id": 1})).await;
    site.poll().await;
    assert_eq!(site.alerts().await, ["file_problem"]);
    assert!(site.why().await.contains("which has been withdrawn"));
}

#[tokio::test]
async fn a_problem_ends_when_it_is_dismissed_or_taken_away_and_a_later_one_is_announced_anew() {
    let site = Watched::with(json!({})).await;
    for (day, name, announced) in [(4, "a.csv", 1), (4, "b.csv", 0), (6, "c.csv", 1)] {
        site.clock.set(day, 8);
        site.arrives(name, UNCLEAR).await;
        assert_eq!(site.alerts().await, ["file_problem"]);
        assert_eq!(site.call.engine.alerts_to_announce().await.unwrap().len(), announced, "{name}");
    }
    for _twice in 0..2 {
        site.ask("watch_problem_dismiss", json!({"id": 1})).await;
    }
    site.rename("in/problem/b.csv", "b.csv");
    site.poll().await;
    assert_eq!(site.state().await["problem_count"], 1);
    site.ask("watch_problem_dismiss", json!({"id": 3})).await;
    assert_eq!(site.alerts().await, NONE);
    assert_eq!(site.text("problem/a.csv"), UNCLEAR);
}

#[tokio::test]
async fn rejected_rows_are_an_alert_until_they_come_back_fixed() {
    let site = Watched::with(json!({})).await;
    site.arrives("day.csv", "Reference,Priority\na,Low\nb,Never\nc,Soon\n").await;
    assert_eq!((site.files("done").len(), site.alerts().await), (1, vec!["rows_rejected".into()]));
    let upload = site.state().await["problems"][0]["upload"].clone();
    let rejects = site.handed_back("upload_rejects", &upload).await;
    let half = site.file("half.csv", rejects.replace("b,Never", "b,High"));
    site.ask("upload", json!({"queue": "Q", "file": half})).await;
    assert_eq!(site.alerts().await, ["rows_rejected"]);
    let rejects = site.handed_back("upload_rejects", &json!(2)).await;
    site.arrives("fixed.csv", rejects.replace("c,Soon", "c,High")).await;
    assert_eq!((site.total().await, site.alerts().await), (json!(3), vec![]));
}

#[tokio::test]
async fn a_rejects_file_that_is_fixed_in_two_goes_leaves_no_alert() {
    let site = Watched::with(json!({})).await;
    site.arrives("day.csv", "Reference,Priority\na,Low\nb,Never\nc,Soon\n").await;
    let half = site.handed_back("upload_rejects", &json!(1)).await.replace("b,Never", "b,High");
    site.arrives("half.csv", half.clone()).await;
    assert_eq!(site.alerts().await, ["rows_rejected"]);
    site.arrives("whole.csv", half.replace("c,Soon", "c,High")).await;
    assert_eq!((site.total().await, site.alerts().await), (json!(3), vec![]));
    assert_eq!(site.state().await["problems"], json!([]));
    for upload in 1..=3 {
        let results = site.handed_back("upload_results", &json!(upload)).await;
        assert!(!results.contains(",Rejected,"), "{results}");
    }
}

/// A folder whose first file had the rows b and c rejected, and its rejects file.
async fn with_rejects() -> (Watched, String) {
    let site = Watched::with(json!({})).await;
    site.arrives("day.csv", "Reference,Priority,Amount\na,Low,1\nb,Never,2\nc,Soon,3\n").await;
    let rejects = site.handed_back("upload_rejects", &json!(1)).await;
    (site, rejects)
}

#[tokio::test]
async fn a_fix_that_was_refused_or_withdrawn_settles_nothing() {
    for strategy in ["all_or_nothing", "independent"] {
        let (site, rejects) = with_rejects().await;
        let file = site.file("b.csv", rejects.replace("b,Never", "b,High"));
        site.ask("upload", json!({"queue": "Q", "file": file, "strategy": strategy})).await;
        if strategy == "independent" {
            site.ask("upload_withdraw", json!({"id": 2})).await;
        }
        site.arrives("c.csv", rejects.replace("c,Soon", "c,High")).await;
        assert_eq!(site.state().await["problem_count"], 2, "{strategy}");
        assert_eq!(site.alerts().await, ["rows_rejected"]);
    }
}

#[tokio::test]
async fn an_alert_comes_back_when_any_of_its_fixes_is_withdrawn_unless_it_was_dismissed() {
    for (withdrawn, is_dismissed) in [(2, false), (3, false), (2, true)] {
        let (site, rejects) = with_rejects().await;
        let fixed = rejects.replace("b,Never", "b,High").replace("c,Soon", "c,High");
        let lines = Vec::from_iter(fixed.lines());
        if is_dismissed {
            site.ask("watch_problem_dismiss", json!({"id": 1})).await;
        }
        for line in &lines[1..] {
            site.upload(&format!("{}\n{line}\n", lines[0])).await;
        }
        assert_eq!(site.alerts().await, NONE);
        site.ask("upload_withdraw", json!({"id": withdrawn})).await;
        assert_eq!(site.alerts().await, Vec::from_iter((!is_dismissed).then_some("rows_rejected")));
    }
}

#[tokio::test]
async fn a_daily_list_is_an_alert_only_for_a_row_that_has_changed() {
    let site = Watched::with(json!({"unique_reference": true})).await;
    for text in [TWO, TWO, &format!("{TWO}c,z\n")] {
        site.arrives("open.csv", text).await;
    }
    assert_eq!(
        (site.total().await, site.files("done").len(), site.alerts().await),
        (json!(3), 3, vec![])
    );
    site.arrives("open.csv", TWO.replace(",y", ",changed")).await;
    assert_eq!(site.alerts().await, ["rows_rejected"]);
    assert_eq!(site.state().await["problems"][0]["rejected"], 1);
}

#[tokio::test]
async fn a_row_that_was_copied_or_changed_is_not_settled_by_the_one_that_is_in() {
    for is_copy in [true, false] {
        let (site, rejects) = with_rejects().await;
        let fixed = rejects.replace("b,Never", "b,High").replace("c,Soon", "c,High");
        if is_copy {
            let copy = fixed.lines().last().unwrap().replace("c,High", "d,Urgnt");
            site.arrives("copied.csv", format!("{fixed}{copy}\n")).await;
        } else {
            site.arrives("fixed.csv", fixed.clone()).await;
            site.arrives("changed.csv", fixed.replace("b,High,2", "b,High,2000")).await;
        }
        assert_eq!(
            (site.total().await, site.alerts().await),
            (json!(3), vec!["rows_rejected".into()])
        );
        let upload = site.state().await["problems"][0]["upload"].clone();
        let results = site.handed_back("upload_results", &upload).await;
        assert_eq!(results.matches(",Rejected,").count(), 1, "{results}");
    }
}

#[tokio::test]
async fn a_row_that_is_sent_again_is_settled_only_as_it_first_came_or_as_it_got_in() {
    let (site, rejects) = with_rejects().await;
    site.arrives("b.csv", rejects.replace("b,Never", "b,High")).await;
    site.arrives("c.csv", rejects.replace("c,Soon", "c,High")).await;
    assert_eq!(site.alerts().await, NONE);
    let changed = rejects.replace("b,Never,2", "b,High,2000");
    for (upload, sheet) in [(4, changed.clone()), (5, changed.replace("c,Soon", "c,High"))] {
        site.arrives(&format!("{upload}.csv"), sheet).await;
        let results = site.handed_back("upload_results", &json!(upload)).await;
        assert!(results.contains("b,High,2000,Rejected"), "{results}");
    }
}

#[tokio::test]
async fn a_copied_row_is_not_settled_by_a_later_fix_of_its_original() {
    let (site, rejects) = with_rejects().await;
    let copy = rejects.lines().last().unwrap().replace("c,Soon", "d,Soon");
    site.arrives("copied.csv", format!("{}{copy}\n", rejects.replace("b,Never", "b,High"))).await;
    let rejects = site.handed_back("upload_rejects", &json!(2)).await;
    let file = site.file("c.csv", rejects.replace("c,Soon", "c,High"));
    site.ask("upload", json!({"queue": "Q", "file": file})).await;
    let results = site.handed_back("upload_results", &json!(2)).await;
    assert!(results.contains("c,Soon,3,New") && results.contains("d,Soon,3,Rejected"), "{results}");
    assert_eq!(site.alerts().await, ["rows_rejected"]);
}

#[tokio::test]
async fn a_folder_that_has_gone_or_left_an_empty_mount_point_is_an_alert_until_it_is_back() {
    let site = Watched::with(json!({})).await;
    site.arrives("day.csv", "Reference\na\n").await;
    site.arrives("bad.csv", UNCLEAR).await;
    site.rename("in", "away");
    site.work("complete", json!({})).await;
    site.poll().await;
    assert!(site.alerts().await.contains(&"folder_unreachable".into()));
    std::fs::create_dir(site.path("in")).unwrap();
    let folder = site.state().await["folder"].clone();
    site.ask("watch_set", json!({"queue": "Q", "folder": folder, "expected_by": "23:00"})).await;
    site.poll().await;
    assert!(site.state().await["trouble"].as_str().unwrap().contains("may not be connected"));

    // Which fails unless it is still empty.
    std::fs::remove_dir(site.path("in")).unwrap();
    site.rename("away", "in");
    site.arrives("next.csv", "Reference\nb\n").await;
    assert_eq!((site.total().await, site.files("results").len()), (json!(2), 1));
    assert_eq!(site.alerts().await, ["file_problem"]);
}

#[tokio::test]
async fn a_file_is_overdue_from_its_time_on_a_working_day_until_one_comes() {
    let site = Watched::with(json!({})).await;
    site.ask("watch_set", json!({"queue": "Q", "folder": site.path("in"), "expected_by": "09:00"}))
        .await;
    let is_overdue = async |day, hour| {
        site.clock.set(day, hour);
        site.poll().await;
        site.alerts().await == ["file_overdue"]
    };
    assert!(!is_overdue(4, 8).await);
    assert!(is_overdue(4, 9).await && is_overdue(5, 8).await);
    site.arrives("tuesday.csv", TWO).await;
    assert!(!is_overdue(5, 10).await && !is_overdue(6, 8).await);
    assert!(is_overdue(8, 10).await);
    site.upload("Reference\nby hand\n").await;
    // The weekend.
    assert!(!is_overdue(8, 11).await && !is_overdue(9, 10).await && !is_overdue(11, 8).await);
    assert!(is_overdue(11, 9).await);
}

#[tokio::test]
async fn a_problem_stays_and_says_so_when_a_later_file_of_its_name_is_added() {
    let site = Watched::with(json!({})).await;
    site.arrives("day.csv", UNCLEAR).await;
    site.arrives("other.csv", TWO).await;
    assert!(!site.why().await.contains("later file"));
    site.arrives("day.csv", "Reference,Deadline,Note\nd,2037-04-03,x\n").await;
    site.arrives("day.csv", "Reference,Note\ne,x\n").await;
    assert_eq!(site.why().await.matches("A later file of this name").count(), 1);
}

#[tokio::test]
async fn a_folder_is_an_alert_while_worktray_itself_fails_and_what_was_held_still_is() {
    let site = Watched::with(json!({})).await;
    site.arrives("empty.csv", "").await;
    site.rename("in", "away");
    site.poll().await;
    assert_eq!(site.state().await["held"], json!(["empty.csv is empty."]));
    site.rename("away", "in");
    site.poll().await;
    assert_eq!(site.alerts().await, ["file_problem"]);

    site.file("in/day.csv", TWO);
    site.look_until("INSERT ON watched_files").await;
    assert_eq!(site.alerts().await, ["folder_unreachable", "file_problem"]);
    site.poll().await;
    assert_eq!((site.total().await, site.alerts().await), (json!(2), vec!["file_problem".into()]));
}

#[tokio::test]
async fn a_summary_of_a_day_on_which_no_file_could_come_says_so() {
    let site = Watched::with(json!({})).await;
    let target = json!({"kind": "webhook", "url": "https://hooks.example/x"});
    let notifier = json!({"name": "N", "target": target, "kinds": [], "summary": {"at": "17:00"}});
    let id = site.ask("notifier_add", notifier).await["id"].as_i64().unwrap();
    site.rename("in", "away");
    site.poll().await;
    site.alerts().await;
    site.clock.set(4, 17);
    let lines = site.call.engine.next_notification(id).await.unwrap().unwrap().lines;
    let ongoing = "Ongoing: Q cannot reach or use its watched folder (since 4 Jan 07:00).";
    let calm = "No item arrived or ended, and none is late or needs attention.";
    assert_eq!(lines[1..], [ongoing, calm]);
}
