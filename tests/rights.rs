//! Every operation against every role, at the workstation, with a token and in a browser.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use worktray_api::{Call, Door, OPERATIONS, Reach};
use worktray_engine::{Actor, Code, Engine, Role};

use crate::support::*;

/// The least role that may call each operation. A star means: only at the workstation.
/// A plus means: in a browser too, but not with a token.
const TABLE: [(Role, &str); 5] = [
    (
        Role::Viewer,
        "whoami queue_defaults queue_list queue_get sla_status calendar_get item_get item_list item_history \
         case_history item_controls item_find event_find item_select next_up cause_list reviewer_list attachment_get upload_list upload_get \
         layout_list watch_list row_list item_totals field_list view_list view_get view_save view_remove backlog_list report_detail \
         schema_fields schema_check number_read process_list run_list activity_list audit_list \
         chart monitor forecast report alert_list +chart_save +report_save \
         +export +audit_export +attachment_save +upload_rejects +upload_results *hosting_get \
         +password_change site_get",
    ),
    (
        Role::Worker,
        "add add_bulk add_and_start claim heartbeat complete fail postpone hand_back abandon \
         my_work review_answer lease_get set_log attach detach item_comment +held_list +draft_save",
    ),
    (
        Role::Editor,
        "item_edit item_edit_preview item_edit_many item_clone item_move item_resubmit item_review \
         item_assign item_hand_over load_list load_select load_move \
         item_done_by_hand item_take_back alert_mark_seen layout_remove watch_problem_dismiss +watch_problem_open +upload +upload_preview \
         +fields_make fields_convert",
    ),
    (
        Role::Manager,
        "queue_create queue_update queue_pause queue_resume queue_trial queue_delete queue_restore \
         sample_create item_remove item_restore upload_withdraw schema_build schema_fit \
         +schema_read +schema_draft",
    ),
    (
        Role::Admin,
        "agent_create agent_list agent_update agent_revoke *person_add *person_list \
         *session_list *session_end *person_update *person_remove *person_set_password *process_get *process_create \
         *process_update *process_delete *trigger_set *trigger_remove *watch_set *watch_remove *certificate_export \
         *schedule_set *schedule_remove calendar_set \
         *notifier_add *notifier_list *notifier_update *notifier_remove *notifier_test \
         queue_erase case_erase case_erase_preview *backup *backup_status *restore_dismiss *check *outage_get *outage_dismiss \
         *restore_changes *restore_export *restore_resolve *spare_set *spare_status *spare_sheet *spare_remove \
         *desk_guide_save *certificate_replace *settings_get *settings_update",
    ),
];

/// Each operation's least role and reach.
fn expected() -> BTreeMap<&'static str, (Role, Reach)> {
    let entry = |role, name: &'static str| match name.split_at(1) {
        ("*", name) => (name, (role, Reach::Local)),
        ("+", name) => (name, (role, Reach::Person)),
        _ => (name, (role, Reach::Anywhere)),
    };
    let names =
        |(role, names): (Role, &'static str)| names.split(' ').map(move |name| entry(role, name));
    TABLE.into_iter().flat_map(names).collect()
}

/// A request that no operation takes: being told so means that its rights were enough.
fn unsound() -> Value {
    json!({"no_such_field": 1})
}

fn serving() -> (Home, Server) {
    let home = Home::with(json!({}));
    home.person("boss", "admin");
    home.let_browsers_in(true);
    let server = home.serve();
    (home, server)
}

#[test]
fn every_operation_allows_exactly_the_roles_and_doors_in_the_table() {
    let expected = expected();
    let mut listed: Vec<_> = OPERATIONS.iter().map(|operation| operation.name).collect();
    listed.sort();
    assert_eq!(listed, expected.keys().copied().collect::<Vec<_>>());

    let (home, server) = serving();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let engine = runtime.block_on(Engine::open(&home.path("data"))).unwrap();
    for (role, _) in TABLE {
        let agent = server.agent(&home.token(&format!("{role:?} robot"), role.name(), &[]));
        home.person(role.name(), role.name());
        let browser = server.session(role.name());
        let account = browser.call("whoami", json!({}))["account"].as_i64();
        let is_interactive =
            runtime.block_on(engine.window_actor(account, Actor::worktray())).unwrap();
        let local = [is_interactive, Actor { role, ..Actor::named("command line") }];
        for (name, (least, reach)) in &expected {
            let has_role = role >= *least;
            for actor in &local {
                let (call, request) =
                    (Call::new(engine.clone(), actor.clone()), unsound().to_string());
                let code = runtime.block_on(call.send(name, &request)).unwrap_err().code;
                assert_eq!(
                    code,
                    if has_role { Code::Invalid } else { Code::Forbidden },
                    "{name} as {role:?}"
                );
            }
            let status = |is_in_reach| if has_role && is_in_reach { 400 } else { 403 };
            assert_eq!(
                [agent.refusal(name, unsound()).0, browser.try_call(name, unsound()).0],
                [status(*reach == Reach::Anywhere), status(*reach != Reach::Local)],
                "{name} as {role:?}, with a token and in a browser"
            );
        }
        let file = browser.download_id("Q.csv");
        browser.call("export", json!({"filter": {"queue": "Q"}, "format": "csv", "file": file}));
        assert_eq!(browser.download(&file).status(), 200);
        assert_eq!(server.session("boss").download(&file).status(), 404);
        assert_eq!(browser.get("/app/events").status(), 200);
        let sent = browser.try_send_file("a.csv", "").0;
        assert_eq!(sent, if role >= Role::Editor { 200 } else { 403 }, "{role:?}");
    }
}

#[test]
fn nothing_is_allowed_without_a_token_or_a_session() {
    let (home, server) = serving();
    for agent in [server.agent(""), server.agent("wt_unknown")] {
        for name in expected().keys() {
            assert_eq!(agent.refusal(name, json!({})), (401, "unauthorized".into()), "{name}");
        }
    }
    let signed_out = server.session("boss");
    let file = signed_out.download_id("Q.csv");
    signed_out.call("export", json!({"filter": {"queue": "Q"}, "format": "csv", "file": file}));
    signed_out.request(reqwest::Method::DELETE, "/app/session").send().unwrap();
    let token = home.token("robot", "admin", &[]);
    for browser in [Session::at(&server.url), signed_out] {
        for name in expected().keys() {
            assert_eq!(browser.try_call(name, json!({})).0, 401, "{name}");
        }
        assert_eq!(browser.try_send_file("a.csv", "").0, 401);
        for request in [
            browser.request(reqwest::Method::GET, "/app/events"),
            browser.request(reqwest::Method::GET, &format!("/app/files/{file}")),
            browser.json("/app/downloads", &json!({"name": "a.csv"})),
            browser.json("/app/cancel", &json!({"id": "a"})),
        ] {
            assert_eq!(request.bearer_auth(&token).send().unwrap().status(), 401);
        }
    }
}

#[test]
fn a_password_that_must_be_changed_allows_nothing_but_changing_it() {
    let (home, server) = serving();
    let given = json!({"name": "boss", "password": PASSWORD, "must_change": true});
    let account = home.api("person_set_password", given)["id"].as_i64();
    let browser = server.session("boss");
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let engine = runtime.block_on(Engine::open(&home.path("data"))).unwrap();
    let actor = runtime.block_on(engine.window_actor(account, Actor::worktray())).unwrap();
    let window = Call::new(engine, actor);
    for name in expected().into_keys() {
        let is_allowed = ["whoami", "password_change"].contains(&name);
        let code = runtime.block_on(window.send(name, &unsound().to_string())).unwrap_err().code;
        assert_eq!(
            (code, browser.try_call(name, unsound()).0),
            if is_allowed { (Code::Invalid, 400) } else { (Code::Forbidden, 403) },
            "{name}"
        );
    }
    assert_eq!(browser.try_call("add", json!({"queue": "Q"})).0, 403);
    assert_eq!(browser.try_send_file("a.csv", "").0, 403);
    let change = |current, password| {
        browser.try_call("password_change", json!({"current": current, "password": password})).0
    };
    let own = "walnut ferry cactus";
    assert_eq!(
        [change(PASSWORD, PASSWORD), change("wrong", own), change(PASSWORD, own)],
        [400, 400, 200]
    );
    browser.call("add", json!({"queue": "Q"}));
}

/// The names of a schema's properties, at any depth.
fn properties(schema: &Value, names: &mut Vec<String>) {
    let own = schema.get("properties").and_then(Value::as_object);
    names.extend(own.into_iter().flat_map(|own| own.keys().cloned()));
    let parts = schema.as_object().into_iter().flat_map(|it| it.values());
    parts.chain(schema.as_array().into_iter().flatten()).for_each(|part| properties(part, names));
}

/// Only a request's own `file` is turned from an id into a path, and not for the writer's jobs.
#[test]
fn no_request_from_another_computer_has_a_place_for_a_path() {
    let mut with_a_file = 0;
    for operation in OPERATIONS.iter().filter(|it| it.reach != Reach::Local) {
        let mut generator = Default::default();
        let [request, _] = (operation.schemas)(&mut generator);
        let mut all = Value::Object(generator.take_definitions(true));
        let own = request.as_value()["$ref"].as_str().and_then(|it| it.rsplit('/').next());
        let own = own.and_then(|name| all.pointer_mut(&format!("/{name}/properties")));
        if own.and_then(|own| own.as_object_mut()?.remove("file")).is_some() {
            assert!(
                operation.reach == Reach::Person && !operation.is_one_job,
                "{}",
                operation.name
            );
            with_a_file += 1;
        }
        let mut names = Vec::new();
        // The reply's types are among them, and show no path either.
        properties(&all, &mut names);
        names.retain(|name| {
            ["path", "folder", "file"].iter().any(|word| name.rsplit('_').next() == Some(word))
        });
        // Both answer with the list. Its `last_file` is a time, and its `folder` is tried below.
        let lists_watches = ["watch_list", "watch_problem_dismiss"].contains(&operation.name);
        let harmless: &[&str] = if lists_watches { &["folder", "last_file"] } else { &[] };
        assert_eq!(names, harmless, "{}", operation.name);
    }
    assert!(with_a_file > 0);

    let (home, server) = serving();
    std::fs::create_dir(home.path("inbox")).unwrap();
    home.api("watch_set", json!({"queue": "Q", "folder": home.path("inbox")}));
    let listed = server.session("boss").call("watch_list", json!({}));
    assert!(listed["watches"][0]["queue"] == "Q" && listed["watches"][0]["folder"].is_null());
}

#[cfg(unix)]
#[test]
fn the_data_folder_is_private_to_its_user() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::with(json!({}));
    assert_eq!(home.path("data").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}
