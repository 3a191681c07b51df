use serde_json::json;
use worktray_engine::{Actor, Code, Credentials, Result, Role, parse_request};

use crate::support::*;

async fn add(store: &Store, name: &str, role: &str) -> Result<i64> {
    let person =
        parse_request(&json!({"name": name, "role": role, "password": "long enough"}).to_string())?;
    Ok(store.engine.add_person(&store.actor, person).await?.id)
}

#[tokio::test]
async fn the_window_asks_for_a_sign_in_once_there_are_people_and_keeps_an_administrator() {
    let store = Store::empty().await;
    let window =
        async |signed_in| store.engine.window_actor(signed_in, Actor::named("os user")).await;
    assert_eq!(window(None).await.unwrap().role, Role::Admin);
    assert_eq!(add(&store, "ada", "editor").await.unwrap_err().code, Code::Conflict);
    add(&store, "boss", "admin").await.unwrap();
    let ada = add(&store, "ada", "editor").await.unwrap();
    assert_eq!(window(None).await.unwrap_err().code, Code::Unauthorized);
    assert_eq!(window(Some(ada)).await.unwrap().role, Role::Editor);

    assert_eq!(write_op!(store, person_remove, {"name": "boss"}).unwrap_err().code, Code::Conflict);
    assert_eq!(
        write_op!(store, person_update, {"name": "boss", "role": "viewer"}).unwrap_err().code,
        Code::Conflict
    );
    write_op!(store, person_remove, {"name": "ada"}).unwrap();
    assert_eq!(window(Some(ada)).await.unwrap_err().code, Code::Unauthorized);
}

#[tokio::test]
async fn repeated_wrong_guesses_wait_longer_and_longer() {
    let store = Store::empty().await;
    let boss = add(&store, "boss", "admin").await.unwrap();
    let guess = async |password: &str| {
        store.engine.sign_in(Credentials { name: "Boss".into(), password: password.into() }).await
    };
    for _ in 0..3 {
        assert!(guess("wrong").await.unwrap_err().message.contains("is wrong"));
    }
    assert!(guess("long enough").await.unwrap_err().message.contains("in 4 seconds"));
    store.pass(4);
    guess("wrong").await.unwrap_err();
    assert!(guess("long enough").await.unwrap_err().message.contains("in 8 seconds"));
    store.pass(8);
    assert_eq!(
        [guess("long enough").await.unwrap(), guess("long enough").await.unwrap()],
        [boss; 2]
    );
}
