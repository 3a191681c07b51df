//! "A different person": a case's makers cannot work it.

use serde_json::{Value, json};
use worktray_engine::*;

use crate::payments::*;
use crate::support::*;

async fn guarded() -> Store {
    let store = Store::payments(json!({})).await;
    store.change("Approval", json!({"different_person": true})).await.unwrap();
    store
}

async fn agent(store: &Store, name: &str) -> Actor {
    let token = write_op!(store, agent_create, {"name": name, "role": "admin"}).unwrap().token;
    store.engine.identify(&Actor::bearing(&token)).await.unwrap()
}

async fn approve_by_hand(store: &Store, id: i64) -> Result<Changed> {
    long_op!(store, item_done_by_hand, {"ids": [id], "note": "x", "decision": "Approve"})
}

/// Tries every way to work the only item that waits in Approval, and gives the reason for all.
async fn barred(store: &Store) -> String {
    let id = store.only_in("Approval").await.id;
    let why = store.controls(id).await.barred.expect("nothing bars the caller");
    let by_id = store.claim_as_asked(json!({"queue": "Approval", "id": id})).await.unwrap();
    assert_eq!((by_id.item, by_id.why.as_ref()), (None, Some(&why)));
    let next = store.claim_as_asked(json!({"queue": "Approval"})).await.unwrap();
    assert!(next.item.is_none() && next.why.unwrap().contains("needs a different person"));
    assert_eq!(skipped(approve_by_hand(store, id).await), why);

    why
}

#[tokio::test]
async fn whoever_uploaded_edited_or_worked_a_case_is_barred_even_after_its_first_item_is_removed() {
    let mut store = Store::payments(json!({})).await;
    store.act_as("Anna").upload("Q", &["A".into()]).await;
    store.act_as("Ben").edit(1, json!({"priority": "low"})).await.unwrap();
    let (_, lease) = store.act_as("Cem").claim().await.unwrap();
    store.fail(&lease, "business").await;
    store.act_as("Dora");
    long_op!(store, item_done_by_hand, {"ids": [1], "note": "x"}).unwrap();
    store.purge("Q").await;
    store.change("Approval", json!({"different_person": true})).await.unwrap();

    let id = store.only_in("Approval").await.id;
    for (name, did) in
        [("ANNA", "uploaded"), ("Ben", "edited"), ("Cem", "worked on"), ("Dora", "worked on")]
    {
        let why = format!(
            "{name} {did} this case in another queue, and \"Approval\" needs a different person."
        );
        assert_eq!(barred(store.act_as(name)).await, why);
        assert_eq!(store.edit(id, json!({"priority": "high"})).await.unwrap_err().message, why);
    }
    let done = store.act_as("Ann").finish("Approval", json!({"decision": "Approve"})).await;
    assert_eq!(done.status, Status::Successful);
}

#[tokio::test]
async fn changing_its_data_or_adding_it_in_the_queue_itself_bars_too() {
    let mut store = guarded().await;
    let refused = write_op!(store, add_and_start, {"queue": "Approval"}).unwrap_err();
    assert_eq!(refused.code, Code::Forbidden);
    let id = store.add(json!({"queue": "Approval", "data": {"IBAN": 1}})).await;
    assert!(barred(&store).await.starts_with("robot added this case, and"));
    store.act_as("Ben").edit(id, json!({"priority": "high"})).await.unwrap();
    assert_eq!(store.controls(id).await.barred, None);
    for iban in [2, 3] {
        store.edit(id, json!({"data": {"IBAN": iban}})).await.unwrap();
    }
    assert!(barred(&store).await.starts_with("Ben edited this case, and"));
}

#[tokio::test]
async fn it_holds_through_resubmit_clone_move_and_assignment() {
    let mut store = guarded().await;
    let anna = agent(&store, "Anna").await;
    store.act_as("Anna").add(json!({})).await;
    store.act_as("robot").finish("Q", json!({})).await;
    let (id, lease) = store.act_as("Ben").claim_from("Approval").await.unwrap();
    let version = store.fail(&lease, "business").await.version;

    store.actor = anna.clone();
    let corrected =
        long_op!(store, item_resubmit, {"ids": [id], "version": version, "data": {"a": 1}});
    assert!(skipped(corrected).contains("different person"));
    long_op!(store, item_resubmit, {"ids": [id]}).unwrap();
    barred(&store).await;
    let id = store.only_in("Approval").await.id;
    store.act_as("Cem");
    let clone = write_op!(store, item_clone, {"id": id}).unwrap().id;
    long_op!(store, item_remove, {"ids": [id], "reason": "x"}).unwrap();
    for queue in ["Q", "Approval"] {
        assert_eq!(
            long_op!(store, item_move, {"ids": [clone], "queue": queue}).unwrap().changed,
            1
        );
    }
    barred(&store).await;
    let assigned = long_op!(store, item_assign, {"ids": [clone], "to": "Anna"});
    assert!(skipped(assigned).starts_with("Anna added this case"));
    store.actor = anna;
    barred(&store).await;
}

#[tokio::test]
async fn an_approver_may_approve_what_they_sent_back_and_other_branches_do_not_count() {
    let mut store = guarded().await;
    write_op!(store, queue_create, {"name": "Letters"}).unwrap();
    store.add(json!({})).await;
    store.finish("Q", json!({"items": [{"queue": "Letters"}]})).await;
    store.act_as("Ben").finish("Letters", json!({})).await;
    store.finish("Approval", json!({"decision": "Send back", "reason": "x"})).await;
    store.act_as("Anna").finish("Q", json!({})).await;
    let result = json!({"decision": "Approve", "items": [{"queue": "Approval"}]});
    assert_eq!(store.act_as("Ben").finish("Approval", result).await.status, Status::Successful);
    assert!(barred(&store).await.starts_with("Ben added this case"));
}

#[tokio::test]
async fn a_claim_passes_over_its_callers_cases_in_any_order_and_under_any_narrowing() {
    let mut store = guarded().await;
    let own: Vec<_> = (0..100).map(|n| format!("R{n}")).collect();
    let narrowings = [
        json!({}),
        json!({"reference_prefix": "r"}),
        json!({"where": [{"field": "n", "op": "not_equals", "value": 9}]}),
    ];
    for (place, mut claim) in narrowings.into_iter().enumerate() {
        store.act_as("Anna").upload("Approval", &own).await;
        let data = json!({"n": place});
        let id = store
            .act_as("Ben")
            .add(json!({"queue": "Approval", "reference": "R", "data": data}))
            .await;
        claim["queue"] = "Approval".into();
        let taken = store.act_as("Anna").claim_as_asked(claim.clone()).await.unwrap();
        assert_eq!(taken.item.map(|item| item.id), Some(id), "{claim}");
        assert_eq!(store.claim_as_asked(claim).await.unwrap().item, None::<Item>);
    }
}

#[tokio::test]
async fn a_maker_who_took_it_before_the_setting_was_turned_on_cannot_finish_it() {
    let store = Store::payments(json!({})).await;
    store.add(json!({})).await;
    store.finish("Q", json!({})).await;
    let (_, lease) = store.claim_from("Approval").await.unwrap();
    store.change("Approval", json!({"different_person": true})).await.unwrap();
    let ended = report!(store, complete, {"lease": lease, "decision": "Approve"}).unwrap();
    assert!(in_review(&ended).contains("different person"));
}

#[tokio::test]
async fn a_new_account_with_a_removed_ones_name_is_somebody_else() {
    let mut store = guarded().await;
    store.actor = agent(&store, "Anna").await;
    store.add(json!({"queue": "Approval"})).await;
    store.pass(1);
    store.act_as("boss");
    write_op!(store, agent_revoke, {"name": "Anna"}).unwrap();
    store.actor = agent(&store, "Anna").await;
    store.claim_from("Approval").await.unwrap();
    store.add(json!({"queue": "Approval"})).await;
    barred(&store).await;
}

async fn is_raised(store: &Store) -> bool {
    store.engine.review_alerts().await.unwrap();
    let alerts = store.engine.read(&store.actor).await.unwrap().alerts().await.unwrap().alerts;
    alerts.iter().any(|alert| alert.kind == AlertKind::NobodyLeft && alert.cleared.is_none())
}

#[tokio::test]
async fn a_case_that_nobody_is_left_to_take_raises_an_alert_until_somebody_is() {
    let mut store = guarded().await;
    let grant =
        |name, role, queue| -> Value { json!({"name": name, "role": role, "queues": [queue]}) };
    store.actor = agent(&store, "the first").await;
    store.add(json!({})).await;
    store.finish("Q", json!({})).await;
    assert!(!is_raised(&store).await, "the workstation's user is left");
    store.act_as(&user_name()).edit(2, json!({"data": {"a": 1}})).await.unwrap();
    write_op!(store, agent_create, grant("looks", "viewer", "Approval")).unwrap();
    write_op!(store, agent_create, grant("pays", "worker", "Payment")).unwrap();
    assert!(is_raised(&store).await);
    write_op!(store, agent_create, grant("approves", "worker", "Approval")).unwrap();
    assert!(!is_raised(&store).await);
}

#[tokio::test]
async fn an_owner_who_changes_the_data_frees_the_item_for_somebody_else() {
    let mut store = guarded().await;
    let id = store.add(json!({"queue": "Approval"})).await;
    store.actor = agent(&store, "Ben").await;
    assert_eq!(long_op!(store, item_assign, {"ids": [id], "to": "Ben"}).unwrap().changed, 1);
    store.edit(id, json!({"data": {"a": 1}})).await.unwrap();
    store.act_as("Cem").claim_from("Approval").await.unwrap();
}

#[tokio::test]
async fn so_does_an_owner_who_corrects_it_while_resubmitting() {
    let mut store = guarded().await;
    let id = store.add(json!({"queue": "Approval"})).await;
    store.actor = agent(&store, "Ben").await;
    assert_eq!(long_op!(store, item_assign, {"ids": [id], "to": "Ben"}).unwrap().changed, 1);
    let (_, lease) = store.claim_from("Approval").await.unwrap();
    let version = store.fail(&lease, "business").await.version;
    long_op!(store, item_resubmit, {"ids": [id], "version": version, "data": {"a": 1}}).unwrap();
    store.act_as("Cem").claim_from("Approval").await.unwrap();
}

#[tokio::test]
async fn nobody_is_left_for_a_case_that_was_assigned_to_its_maker_before_the_setting() {
    let mut store = Store::payments(json!({})).await;
    agent(&store, "Ben").await;
    store.actor = agent(&store, "Anna").await;
    let id = store.add(json!({"queue": "Approval"})).await;
    assert_eq!(long_op!(store, item_assign, {"ids": [id], "to": "Anna"}).unwrap().changed, 1);
    store.change("Approval", json!({"different_person": true})).await.unwrap();
    assert!(is_raised(&store).await);
    assert_eq!(long_op!(store, item_assign, {"ids": [id], "to": "Ben"}).unwrap().changed, 1);
    assert!(!is_raised(&store).await);
}

#[tokio::test]
async fn nobody_can_move_a_case_past_the_queue_in_any_number_of_moves() {
    let mut store = guarded().await;
    for name in ["Elsewhere", "Archive"] {
        write_op!(store, queue_create, {"name": name}).unwrap();
    }
    store.change("Payment", json!({"next_queue": "Archive"})).await.unwrap();
    store.act_as("Anna").upload("Q", &["A".into()]).await;
    let (_, lease) = store.act_as("Ben").claim().await.unwrap();
    report!(store, hand_back, {"lease": lease}).unwrap();
    for stop in ["Elsewhere", "Q", "Approval", "Elsewhere", "Q"] {
        store.act_as("Anna");
        assert_eq!(long_op!(store, item_move, {"ids": [1], "queue": stop}).unwrap().changed, 1);
        for (maker, past) in
            [("Anna", "Payment"), ("Anna", "Archive"), ("Ben", "Payment"), ("Cem", "Payment")]
        {
            store.act_as(maker);
            let why = skipped(long_op!(store, item_move, {"ids": [1], "queue": past}));
            assert!(why.contains("until a different person has decided"), "{why}");
        }
    }
    store.act_as("Ben").finish("Q", json!({})).await;
    store.act_as("Cem").finish("Approval", json!({"decision": "Approve"})).await;
    let id = store.act_as("Anna").only_in("Payment").await.id;
    assert_eq!(long_op!(store, item_move, {"ids": [id], "queue": "Archive"}).unwrap().changed, 1);
}

#[tokio::test]
async fn somebody_who_was_handed_the_case_is_a_maker_even_after_its_removal() {
    let mut store = guarded().await;
    let [lead, ada, _] = crate::hand_over::team(&store).await;
    let id = store.add(json!({})).await;
    store.actor = ada.clone();
    store.claim().await.unwrap();
    store.actor = lead;
    for to in ["Bo", "Ada"] {
        assert_eq!(long_op!(store, item_hand_over, {"ids": [id], "to": to}).unwrap().changed, 1);
    }
    let held = store.engine.read(&ada).await.unwrap().held().await.unwrap().held;
    store.actor = ada;
    report!(store, complete, {"lease": held[0].lease}).unwrap();
    store.act_as("Cem").purge("Q").await;
    read_op!(store, item_get, {"id": id}).unwrap_err();
    assert!(barred(store.act_as("Bo")).await.starts_with("Bo worked on this case"));
}
