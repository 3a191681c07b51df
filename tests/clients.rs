//! Other people's clients, unmodified, and our own Python package. `scripts/setup-clients` installs them.

use std::process::Command;

use serde_json::json;

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn python(home: &Home, arguments: &[&str]) -> Command {
    let mut command = home.program(&format!("{ROOT}/target/python/bin/python"));
    command.args(arguments).env("no_proxy", "*").env("PYTHONDONTWRITEBYTECODE", "1");
    command
}

fn robocorp(home: &Home, task: &str, input: &str, output: &str) -> Command {
    let tasks = format!("{ROOT}/tests/clients/robocorp_tasks.py");
    let mut command = python(home, &["-m", "robocorp.tasks", "run", &tasks, "-t", task]);
    command.env("RC_WORKITEM_ADAPTER", "worktray.robocorp.WorktrayAdapter");
    command.env("WORKTRAY_QUEUE", input).env("WORKTRAY_OUTPUT_QUEUE", output);
    command
}

pub fn run_against(home: &Home, command: &mut Command) -> Ran {
    try_against(home, command).succeeded()
}

fn try_against(home: &Home, command: &mut Command) -> Ran {
    let server = home.serve();
    let name = format!("robot {}", server.url);
    Ran::from(
        server
            .agent(&home.token(&name, "worker", &[]))
            .lend(command)
            .output()
            .expect("run scripts/setup-clients"),
    )
}

fn assert_orchestrator_client_works(command: impl Fn(&Home) -> Command) {
    let home = Home::with(json!({"unique_reference": true, "max_retries": 1}));
    run_against(&home, &mut command(&home));
    assert_eq!(home.column("/status"), ["successful", "failed", "retried", "failed"]);
    assert_eq!(home.column("/exception/kind")[1..], ["business", "application", "application"]);
    assert_eq!(home.items()[0]["progress"], "half way");
}

#[test]
fn uipaths_python_sdk_works_unchanged() {
    assert_orchestrator_client_works(|home| {
        let mut command = python(home, &[&format!("{ROOT}/tests/clients/uipath_sdk.py")]);
        command.envs([
            ("UIPATH_TELEMETRY_ENABLED", "false"),
            ("UIPATH_TRACING_ENABLED", "false"),
            ("UIPATH_FOLDER_PATH", "Shared"),
            ("UIPATH_ROBOT_KEY", "00000000-0000-4000-8000-000000000001"),
        ]);
        command
    });
}

#[test]
fn npms_uipath_orchestrator_works_unchanged() {
    assert_orchestrator_client_works(|home| {
        let mut command = home.program("node");
        command.arg(format!("{ROOT}/tests/clients/uipath_node.cjs"));
        command
    });
}

#[test]
fn a_robocorp_producer_and_consumer_work_unchanged() {
    let home = Home::with(json!({"lease_seconds": 3}));
    home.api("queue_create", json!({"name": "Next"}));
    for (task, input, output) in [("produce", "", "Q"), ("consume", "Q", "Next")] {
        run_against(&home, &mut robocorp(&home, task, input, output));
    }
    assert_eq!(home.column("/exception/kind")[1..], ["business", "application"]);
    let items = home.items();
    assert_eq!(
        (&items[0]["output"], &items[1]["exception"]["reason"]),
        (&json!({"doubled": 3.0}), &json!("ORDER: No such order"))
    );
    assert!(!home.api("item_history", json!({"id": 1})).to_string().contains("\"abandoned\""));
    let passed_on = home.api("item_list", json!({"queue": "Next"}));
    assert_eq!(
        (&passed_on["total"], &passed_on["items"][0]["data"]),
        (&json!(1), &json!({"after": "good"}))
    );
}

#[test]
fn a_robocorp_task_fails_if_its_outputs_are_refused() {
    let home = Home::with(json!({}));
    home.fill(2);
    for (task, input) in [("produce", ""), ("forward", "Q")] {
        let ran = try_against(&home, &mut robocorp(&home, task, input, "Mistyped")).failed();
        assert!(ran.out.contains("FAIL") && ran.out.contains("No output was added"), "{ran:?}");
    }
    assert_eq!(home.column("/status"), ["failed", "new"]);
    assert_eq!(home.column("/work_done"), [true, false]);
}

#[test]
fn a_robocorp_task_may_have_more_outputs_than_one_request_takes() {
    let home = Home::with(json!({}));
    home.api("queue_create", json!({"name": "Next"}));
    home.fill(1);
    run_against(&home, &mut robocorp(&home, "produce_many", "Q", "Next"));
    assert_eq!(home.column("/status"), ["successful"]);
    assert_eq!(home.api("queue_get", json!({"queue": "Next"}))["remaining"], 15_001);
}

#[test]
fn a_robocorp_consumer_ends_normally_on_an_empty_queue() {
    let home = Home::with(json!({}));
    let ran = run_against(&home, &mut robocorp(&home, "forward", "Q", "Q"));
    assert!(ran.out.contains("Forwarded 0"), "{ran:?}");
    run_against(&home, &mut robocorp(&home, "take_one", "Q", "Q"));
    try_against(&home, &mut robocorp(&home, "produce", "Q", "Q")).failed();
    assert_eq!(home.items().len(), 0);
}

#[test]
fn a_python_robot_is_told_of_a_take_back_and_goes_on_to_the_next_item() {
    let home = Home::with(json!({"lease_seconds": 3, "max_retries": 1}));
    home.fill(2);
    let mut robot = python(&home, &[&format!("{ROOT}/tests/clients/python_taken_back.py")]);
    let ran = run_against(&home, robot.env("EDITOR_TOKEN", home.token("Ada", "editor", &[])));
    assert!(
        ran.err.contains("Item 1 is no longer held") && ran.err.contains("Ada took"),
        "{ran:?}"
    );
    assert_eq!(home.column("/status"), ["abandoned", "successful"]);
}

#[test]
fn a_python_robot_is_told_that_its_case_was_stopped() {
    let home = Home::with(json!({}));
    home.fill(1);
    let mut robot = python(&home, &[&format!("{ROOT}/tests/clients/python_stopped.py")]);
    let ran = run_against(&home, robot.env("MANAGER_TOKEN", home.token("Ada", "manager", &[])));
    assert_eq!(ran.out, "None\nwithdrawn\n");
    assert_eq!(ran.err.matches("was stopped").count(), 1, "{ran:?}");
    assert_eq!(home.column("/work_done"), [true]);
}

#[test]
fn the_example_robot_drains_a_queue() {
    let home = Home::with(json!({}));
    home.api(
        "add_bulk",
        json!({"queue": "Q", "items": [{"reference": "A", "data": {"Customer": "Ada"}}, {}]}),
    );
    run_against(
        &home,
        python(&home, &[&format!("{ROOT}/examples/robot.py")]).env("WORKTRAY_QUEUE", "Q"),
    );
    let items = home.items();
    assert_eq!(
        [&items[0]["output"]["Posting"], &items[1]["exception"]["kind"]],
        ["P-A", "business"]
    );
}

#[test]
fn the_python_loop_repeats_lost_calls_safely_and_changes_no_digit() {
    let home = Home::with(json!({}));
    let data = r#"{"sum":100.50,"id":9007199254740993}"#;
    home.run(&["item", "add", "Q", "--data", data]).succeeded();
    run_against(&home, &mut python(&home, &[&format!("{ROOT}/tests/clients/python_loop.py")]));
    assert_eq!(home.column("/status"), ["successful", "failed", "failed"]);
    assert_eq!(home.column("/work_done"), [false, false, true]);
    assert!(
        home.run(&["api", "item_get", r#"{"id": 1}"#]).out.contains(&format!("\"output\":{data}"))
    );
}
