//! Orchestrator's queue API: its endpoints, its clients' quirks, and `$filter`.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::support::*;

impl Agent {
    fn odata(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let request = self.client.request(
            method.parse().unwrap(),
            format!("{}/org//tenant/orchestrator_/odata/{path}", self.url),
        );
        let response = request
            .header("Authorization", format!("bearer {}", self.token))
            .body(body.to_string())
            .send()
            .unwrap();
        (
            response.status().as_u16(),
            serde_json::from_str(&response.text().unwrap()).unwrap_or_default(),
        )
    }

    #[track_caller]
    fn get(&self, path: &str) -> Value {
        let (status, reply) = self.odata("GET", path, json!("a body on GET is ignored"));
        assert_eq!(status, 200, "{path}: {reply}");
        reply
    }

    fn filtered(&self, filter: &str) -> (u16, Value) {
        let escaped: String = filter.bytes().map(|byte| format!("%{byte:02X}")).collect();
        self.odata("GET", &format!("QueueItems?$select=Id&$filter={escaped}"), json!({}))
    }
}

fn column(list: &Value, name: &str) -> Vec<Value> {
    list["value"].as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

fn served(settings: Value) -> (Home, Server, Agent) {
    let home = Home::with(settings);
    let server = home.serve();
    let manager = server.agent(&home.token("manager", "manager", &[]));
    (home, server, manager)
}

#[test]
fn both_sign_ins_take_the_agents_token() {
    let (_home, server, agent) = served(json!({}));
    let post = |path: &str, body: String| {
        agent.client.post(format!("{}{path}", server.url)).body(body).send().unwrap()
    };
    let form = |secret: &str| {
        format!("grant_type=client_credentials&client_id=x&client_secret={secret}&scope=OR.Queues")
    };
    let reply = |response: reqwest::blocking::Response| {
        serde_json::from_str::<Value>(&response.text().unwrap()).unwrap()
    };
    assert_eq!(
        reply(post("/org/identity_/connect/token", form(&agent.token)))["access_token"],
        agent.token
    );
    assert_eq!(
        reply(post("/api/Account/Authenticate", json!({"Password": agent.token}).to_string()))["result"],
        agent.token
    );
    assert_eq!(post("/identity/connect/token", form("wrong")).status(), 401);
    for (secret, status) in [(agent.token.as_str(), 200), ("wrong", 401)] {
        let request = agent.client.post(format!("{}/identity_/connect/token", server.url));
        let request =
            request.basic_auth("an id", Some(secret)).body("grant_type=client_credentials");
        assert_eq!(request.send().unwrap().status(), status);
    }
    assert_eq!(server.agent("wrong").odata("GET", "Folders", json!({})).0, 401);
    assert_eq!(
        column(&agent.get("Folders?%24filter=FullyQualifiedName+eq+'Shared'&$count=True"), "Id"),
        [1]
    );
}

#[test]
fn the_newer_calls_on_queues_and_reviewers_work_and_an_item_expands_its_queue() {
    let (home, _server, agent) = served(json!({}));
    let newer = |set: &str, name: &str| format!("{set}/UiPath.Server.Configuration.OData.{name}");
    let definition =
        json!({"Name": "R", "RetentionAction": "Delete", "RetentionPeriod": 30, "Tags": []});
    let (status, created) =
        agent.odata("POST", &newer("QueueDefinitions", "CreateQueue"), definition);
    assert_eq!((status, &created["Id"]), (201, &json!(2)));
    let mut queue = agent.get(&newer("QueueDefinitions", "GetQueue(id=2)"));
    (queue["Name"], queue["SlaInMinutes"]) = (json!("S"), json!(90));
    assert_eq!(agent.odata("POST", &newer("QueueDefinitions", "EditQueue"), queue).0, 200);
    assert_eq!(
        agent.odata("POST", &newer("QueueDefinitions", "EditQueue"), json!({"Name": "S"})).0,
        400
    );

    home.api("add_and_start", json!({"queue": "S"}));
    let item = &agent
        .get("QueueItems?$select=Id&$expand=QueueDefinition($select=Name,SlaInMinutes),Robot")["value"]
        [0];
    assert_eq!(item["QueueDefinition"], json!({"Name": "S", "SlaInMinutes": 90}));
    assert!(item["Robot"]["Name"].is_string());
    assert_eq!(agent.get("QueueItems(1)?$expand=QueueDefinition")["QueueDefinition"]["Id"], 2);
    assert!(agent.get("QueueItems(1)").get("QueueDefinition").is_none());

    let reviewers = newer(
        "QueueItems",
        "GetReviewers()?$top=1000&$skip=0&$filter=(Type%20eq%20%27DirectoryUser%27)",
    );
    assert_eq!(column(&agent.get(&reviewers), "UserName"), ["manager"]);
}

#[test]
fn queue_definitions_are_created_listed_changed_and_deleted() {
    let (_home, _server, agent) = served(json!({}));
    let definition = json!({"name": "R", "AcceptAutomaticallyRetry": true, "MaxNumberOfRetries": 2, "EnforceUniqueReference": true, "Unknown": 1});
    let (status, created) = agent.odata("POST", "QueueDefinitions", definition.clone());
    assert_eq!((status, &created["MaxNumberOfRetries"]), (201, &json!(2)));
    for (path, body, expected) in [
        ("QueueDefinitions", definition, (409, 1001)),
        ("Queues/UiPathODataSvc.AddQueueItem", json!({"itemData": {"Name": "R"}}), (400, 1850)),
        (
            "Queues/UiPathODataSvc.AddQueueItem",
            json!({"itemData": {"Name": "Nowhere"}}),
            (404, 1002),
        ),
        (
            "Queues/UiPathODataSvc.AddQueueItem",
            json!({"itemData": {"Name": "Q", "Priority": "Soon"}}),
            (400, 1000),
        ),
    ] {
        let (status, refusal) = agent.odata("POST", path, body);
        assert_eq!((status, refusal["errorCode"].as_i64().unwrap()), expected, "{refusal}");
    }
    agent.odata(
        "PUT",
        "QueueDefinitions(2)",
        json!({"Name": "R", "SpecificDataJsonSchema": "{\"type\": \"object\"}"}),
    );
    assert_eq!(
        agent.get("QueueDefinitions('2')")["SpecificDataJsonSchema"],
        r#"{"type":"object"}"#
    );
    let across = "QueueDefinitions/UiPath.Server.Configuration.OData.GetQueuesAcrossFolders()";
    assert_eq!(
        column(&agent.get(&format!("{across}?$orderby=name desc&$select=Id, Name")), "Name"),
        ["R", "Q"]
    );
    assert_eq!(
        column(&agent.get("QueueDefinitions?$filter=not EnforceUniqueReference"), "Name"),
        ["Q"]
    );
    assert_eq!(agent.odata("DELETE", "QueueDefinitions(2)", json!({})).0, 204);
    assert_eq!(
        column(
            &agent.get("QueueProcessingRecords/UiPathODataSvc.RetrieveQueuesProcessingStatus"),
            "QueueDefinitionName"
        ),
        ["Q"]
    );
}

#[test]
fn an_item_is_started_postponed_failed_reviewed_and_deleted_only_by_those_who_may() {
    let (home, server, agent) = served(json!({"lease_seconds": 1}));
    let other = server.agent(&home.token("other", "worker", &[]));
    let start = |data| {
        agent.odata(
            "POST",
            "Queues/UiPathODataSvc.StartTransaction",
            json!({"transactionData": data}),
        )
    };
    let end = |agent: &Agent, result| {
        agent.odata(
            "POST",
            "Queues(1)/UiPathODataSvc.SetTransactionResult",
            json!({"transactionResult": result}),
        )
    };
    let content = json!({"n": "1", "n@odata.type": "#String"});
    let (_, started) = start(
        json!({"Name": "Q", "Reference": "AB", "SpecificContent": content, "DueDate": "2027-03-25T10:00:00.1234567"}),
    );
    assert_eq!(
        [&started["SpecificData"], &started["DueDate"]],
        [r#"{"DynamicProperties":{"n":"1"}}"#, "2027-03-25T10:00:00.123Z"]
    );
    agent.odata(
        "POST",
        "QueueItems(1)/UiPathODataSvc.SetTransactionProgress",
        json!({"Progress": "x"}),
    );
    let held = home.api("item_get", json!({"id": 1}));
    assert!(
        held["lease_expires"].as_str().unwrap()[..10] > held["started"].as_str().unwrap()[..10],
        "a day, not a second"
    );

    assert_eq!(end(&other, json!({"IsSuccessful": true})).0, 409);
    assert_eq!(
        end(&agent, json!({"IsSuccessful": false, "DeferDate": "2020-01-01T00:00:00+01:00"})),
        (200, json!({}))
    );
    assert_eq!(start(json!({"Name": "Q", "Reference": "A"})).0, 204);
    assert_eq!(start(json!({"Name": "Q", "Reference": "A", "ReferenceFilterOption": "StartsWith", "SpecificContent": {}})).0, 200);
    let failure = json!({"IsSuccessful": false, "Progress": "y", "Output": {"so_far": 1}, "ProcessingException": {"Type": "BusinessException", "Reason": "no"}});
    assert_eq!(
        [
            end(&agent, failure.clone()).0,
            end(&agent, failure).0,
            end(&agent, json!({"IsSuccessful": true})).0
        ],
        [200, 200, 409]
    );

    let bulk = |action: &str, mut body: Value, version: &Value| {
        body["queueItems"] = json!([{"Id": 1, "RowVersion": version}]);
        agent.odata("POST", &format!("QueueItems/UiPathODataSvc.{action}"), body).1["FailedItems"]
            .clone()
    };
    assert_eq!(bulk("SetItemReviewer", json!({"userId": 1}), &started["RowVersion"]), json!([1]));
    assert_eq!(
        bulk("SetItemReviewer", json!({"userId": 1}), &agent.get("QueueItems(1)")["RowVersion"]),
        json!([])
    );
    let reviewed = &agent.get("QueueItems?$filter=ReviewerUserId eq 1 and Robot/Name eq 'manager'&$expand=Robot, ReviewerUser")["value"][0];
    assert_eq!(
        [&reviewed["ReviewerUser"]["UserName"], &reviewed["Output"]["so_far"]],
        [&json!("manager"), &json!(1)]
    );
    bulk("SetItemReviewStatus", json!({"status": "Retried"}), &Value::Null);
    agent.odata(
        "PUT",
        "QueueItems(2)",
        json!({"Name": "Q", "Priority": "Low", "SpecificContent": {"n": "2"}}),
    );
    assert_eq!(
        agent.get("QueueItems(1)/UiPath.Server.Configuration.OData.GetItemLastRetry")["Priority"],
        "Low"
    );
    assert_eq!(
        column(&agent.get("QueueItems(2)/UiPathODataSvc.GetItemProcessingHistory()"), "Status"),
        ["Retried", "New"]
    );

    assert_eq!(
        agent.odata("POST", "QueueItemComments", json!({"QueueItemId": 1, "Text": "Phoned"})).0,
        201
    );
    assert_eq!(
        column(
            &agent
                .get("QueueItemComments/UiPathODataSvc.GetQueueItemCommentsHistory(queueItemId=2)"),
            "Text"
        ),
        ["Phoned"]
    );
    assert_eq!(
        [
            other.odata("DELETE", "QueueItems(2)", json!({})).0,
            agent.odata("DELETE", "QueueItems(2)", json!({})).0
        ],
        [403, 204]
    );
    assert_eq!(
        column(&agent.get("QueueItemEvents?$filter=QueueItemId eq 2"), "Action"),
        ["Retry", "Edit", "Delete"]
    );
    assert_eq!(
        home.api("audit_list", json!({"limit": 1, "action": ["removed"]}))["events"][0]["reason"],
        "Deleted through the Orchestrator API."
    );
}

#[test]
fn an_item_whose_case_is_unfinished_further_on_is_not_deleted() {
    let (home, _server, agent) = served(json!({}));
    home.api("queue_create", json!({"name": "Pay"}));
    home.api("queue_update", json!({"queue": "Q", "changes": {"next_queue": "Pay"}}));
    home.fill(1);
    home.run(&["item", "done", "1", "--note", "Posted"]).succeeded();
    let (status, refusal) = agent.odata("DELETE", "QueueItems(1)", json!({}));
    assert_eq!(status, 409, "{refusal}");
    let bulk = |ids: &[i64]| {
        let items = Vec::from_iter(ids.iter().map(|id| json!({"Id": id})));
        agent.odata("POST", "QueueItems/UiPathODataSvc.DeleteBulk", json!({"queueItems": items})).1
    };
    let skipped = bulk(&[1]);
    assert_eq!((&skipped["Success"], &skipped["FailedItems"]), (&json!(false), &json!([1])));
    for said in [refusal.to_string(), skipped.to_string()] {
        assert!(said.contains("New in Pay") && said.contains("later items first"), "{said}");
    }
    assert_eq!(bulk(&[1, 2])["Success"], true);
}

#[test]
fn what_is_not_supported_is_named_and_never_ignored() {
    let (_home, _server, agent) = served(json!({}));
    let deep = format!("QueueItems?$filter={}Id eq 1{}", "(".repeat(40), ")".repeat(40));
    for (path, named) in [
        ("QueueItems?$apply=groupby((Status))", "$apply"),
        ("QueueItems?$filter=Colour eq 'red'", "Colour"),
        ("QueueItems?$filter=length(Reference) gt 3", "length"),
        ("QueueItems?$filter=Id add 1 eq 2", "add"),
        ("QueueItems?$filter=Status eq 'Lost'", "Status"),
        ("QueueItems?$orderby=Colour", "Colour"),
        ("QueueItems?$select=Colour", "Colour"),
        ("QueueItems?$expand=OrganizationUnit", "OrganizationUnit"),
        ("QueueDefinitions?$filter=Colour eq 1", "Colour"),
        ("QueueDefinitions(1)?$top=1", "$top"),
        (&deep, "deep"),
        (&format!("QueueItems?$filter=Reference eq '{}'", "x".repeat(9_000)), "longer"),
    ] {
        let (status, refusal) = agent.odata("GET", path, json!({}));
        assert!(
            status == 400
                && refusal["errorCode"] == 1000
                && refusal["message"].as_str().unwrap().contains(named),
            "{path}: {refusal}"
        );
    }
}

type Meets = Box<dyn Fn(&Value) -> bool>;

const TEXTS: [&str; 8] = ["A", "ab", "AB", "O'Neil", "Müller", "müller", "50%", "a.*"];
const STATUSES: [&str; 4] = ["New", "InProgress", "Failed", "Successful"];

/// A random filter, with its meaning as plain code.
fn random_filter(random: &mut StdRng, depth: u32) -> (String, Meets) {
    let (word, orders) = *[
        ("eq", [0, 0]),
        ("ne", [-1, 1]),
        ("gt", [1, 1]),
        ("ge", [0, 1]),
        ("lt", [-1, -1]),
        ("le", [-1, 0]),
    ]
    .choose(random)
    .unwrap();
    let holds = move |order: Option<std::cmp::Ordering>| {
        order.map_or(word == "ne", |order| orders.contains(&(order as i32)))
    };
    let text = *TEXTS.choose(random).unwrap();
    let quoted = text.replace('\'', "''");
    match random.random_range(0..if depth == 0 { 8 } else { 14 }) {
        0 => {
            let id = random.random_range(0..42);
            (
                format!("id {word} {id}"),
                Box::new(move |row| holds(Some(row["Id"].as_i64().unwrap().cmp(&id)))),
            )
        }
        1 => (
            format!("Reference {word} '{quoted}'"),
            Box::new(move |row| holds(row["Reference"].as_str().map(|it| it.cmp(text)))),
        ),
        2 => {
            let number = random.random_range(0..4);
            let literal =
                if random.random() { STATUSES[number].into() } else { number.to_string() };
            let rank =
                |row: &Value| STATUSES.iter().position(|status| row["Status"] == *status).unwrap();
            (
                format!("Status {word} '{literal}'"),
                Box::new(move |row| holds(Some(rank(row).cmp(&number)))),
            )
        }
        3 => {
            let time = format!("2027-03-0{}T00:00:00Z", random.random_range(1..5));
            (
                format!("DueDate {word} {time}"),
                Box::new(move |row| holds(row["DueDate"].as_str().map(|it| it.cmp(&time)))),
            )
        }
        4 => ("DueDate eq null".into(), Box::new(|row| row["DueDate"].is_null())),
        5 => ("Priority in ('High', '2')".into(), Box::new(|row| row["Priority"] != "Normal")),
        6 => {
            type Test = fn(&str, &str) -> bool;
            let tests: [(&str, Test); 3] = [
                ("contains", |a, b| a.contains(b)),
                ("startswith", |a, b| a.starts_with(b)),
                ("endswith", |a, b| a.ends_with(b)),
            ];
            let (name, test) = *tests.choose(random).unwrap();
            (
                format!("{name}(Reference, '{quoted}')"),
                Box::new(move |row| row["Reference"].as_str().is_some_and(|it| test(it, text))),
            )
        }
        7 => (
            format!("tolower(Reference) eq '{quoted}'"),
            Box::new(move |row| {
                row["Reference"].as_str().is_some_and(|it| it.to_lowercase() == text)
            }),
        ),
        8 | 9 => {
            let (inner, meets) = random_filter(random, depth - 1);
            (format!("not ({inner})"), Box::new(move |row| !meets(row)))
        }
        _ => {
            let [(a, meets_a), (b, meets_b), (c, meets_c)] =
                [(); 3].map(|()| random_filter(random, depth - 1));
            (
                format!("({a}) or ({b}) and ({c})"),
                Box::new(move |row| meets_a(row) || meets_b(row) && meets_c(row)),
            )
        }
    }
}

#[test]
fn random_filters_select_what_plain_code_does_and_malformed_ones_are_only_refused() {
    let (_home, _server, agent) = served(json!({}));
    let mut random = StdRng::seed_from_u64(7);
    for _ in 0..40 {
        let reference = random.random_bool(0.8).then(|| {
            [(); 2].map(|()| *TEXTS.choose(&mut random).unwrap())[..random.random_range(1..3)]
                .concat()
        });
        let deadline = random
            .random_bool(0.7)
            .then(|| format!("2027-03-0{}T00:00:00Z", random.random_range(1..5)));
        let item = json!({"queue": "Q", "reference": reference, "deadline": deadline, "priority": (["high", "normal", "low"].choose(&mut random))});
        match random.random_range(0..4) {
            0 => agent.post("add", item),
            1 => agent.post("add_and_start", item),
            2 => agent.post("fail", json!({"lease": agent.post("add_and_start", item)["lease"], "exception": "business", "reason": "no"})),
            _ => agent.post("complete", json!({"lease": agent.post("add_and_start", item)["lease"]})),
        };
    }
    let all = agent.get("QueueItems")["value"].as_array().unwrap().clone();
    let (mut selective, mut refused) = (0, 0);
    for _ in 0..400 {
        let (filter, meets) = random_filter(&mut random, 3);
        let expected: Vec<_> =
            all.iter().filter(|row| meets(row)).map(|row| row["Id"].clone()).collect();
        let (status, found) = agent.filtered(&filter);
        assert_eq!(status, 200, "{filter}: {found}");
        assert_eq!(
            (column(&found, "Id"), &found["@odata.count"]),
            (expected.clone(), &json!(expected.len())),
            "{filter}"
        );
        selective += usize::from((1..40).contains(&expected.len()));

        let mut mangled: Vec<char> = filter.chars().collect();
        for _ in 0..random.random_range(1..4) {
            let at = random.random_range(0..mangled.len());
            let junk = [
                "(",
                ")",
                "'",
                ",",
                " not ",
                "ü",
                "\0",
                "99999999999999999999",
                ";--",
                " in ",
                "/",
            ]
            .choose(&mut random)
            .unwrap();
            mangled.splice(at..at + random.random_range(0..2), junk.chars());
        }
        let mangled = String::from_iter(mangled);
        let (status, reply) = agent.filtered(&mangled);
        assert!(
            status == 200 || status == 400 && reply["errorCode"] == 1000,
            "{mangled}: {status} {reply}"
        );
        refused += usize::from(status == 400);
    }
    assert!(selective > 250 && refused > 250, "{selective} {refused}");
}

#[test]
fn a_result_is_recorded_whatever_comes_with_it() {
    let (home, _server, agent) = served(json!({}));
    let too_large = json!({"scan": "x".repeat(2 << 20)});
    for (result, answer) in [
        (json!({"IsSuccessful": true, "Progress": "é".repeat(5_000), "DueDate": "soon"}), 200),
        (json!({"IsSuccessful": true, "Output": too_large}), 400),
        (json!({"IsSuccessful": true, "Analytics": [1]}), 400),
        (
            json!({"IsSuccessful": false, "Output": too_large, "ProcessingException": {"Reason": "no"}}),
            200,
        ),
    ] {
        let start = json!({"transactionData": {"Name": "Q", "SpecificContent": {"n": 1}}});
        let id =
            agent.odata("POST", "Queues/UiPathODataSvc.StartTransaction", start).1["Id"].clone();
        let path = format!("Queues({id})/UiPathODataSvc.SetTransactionResult");
        assert_eq!(agent.odata("POST", &path, json!({"transactionResult": result})).0, answer);
    }
    assert_eq!(home.column("/status"), ["successful", "failed", "failed", "failed"]);
    assert_eq!(home.column("/work_done"), [false, true, true, false]);
}

#[test]
fn a_short_page_of_large_items_links_to_its_rest() {
    let (_home, _server, agent) = served(json!({}));
    for _ in 0..12 {
        agent.post("add", json!({"queue": "Q", "data": {"scan": "x".repeat(1_000_000)}}));
    }
    let first = agent.get("QueueItems?$select=Id&$top=11");
    let link = first["@odata.nextLink"].as_str().unwrap();
    let rest = agent.get(link.strip_prefix("/org//tenant/orchestrator_/odata/").unwrap());
    assert_eq!([column(&first, "Id"), column(&rest, "Id")].concat(), (1..=11).collect::<Vec<_>>());
    assert_eq!(rest["@odata.nextLink"], Value::Null);
}
