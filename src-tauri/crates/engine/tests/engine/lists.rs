use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_cursor_visits_every_item_once_under_every_sort() {
    let store = Store::with(json!({})).await;
    for number in 0..9 {
        let reference = (number % 3 > 0).then(|| format!("R{}", number % 4));
        let deadline = (number % 2 > 0).then(|| store.after(number % 3));
        store.add(json!({"reference": reference, "deadline": deadline})).await;
    }
    store.fail(&store.claim().await.unwrap().1, "business").await;
    for sort in "arrival id status reference revision priority deadline postpone progress created started ended agent exception".split(' ') {
        for descending in [false, true] {
            let whole = read_op!(store, item_list, {"queue": "Q", "sort": sort, "descending": descending}).unwrap();
            let (mut paged, mut cursor) = (Vec::new(), None);
            for _ in 0..5 {
                let query = json!({"queue": "Q", "sort": sort, "descending": descending, "limit": 2, "cursor": cursor});
                let page = read_op!(store, item_list, query).unwrap();
                paged.extend(page.items);
                cursor = page.next_cursor;
            }
            assert_eq!((paged, cursor, whole.total), (whole.items, None, 9), "{sort}");
        }
    }
}

#[tokio::test]
async fn filters_and_search_find_exactly_their_items() {
    let store = Store::with(json!({})).await;
    let (_, lease) =
        store.started(json!({"reference": "INV-100%", "data": {"name": "MÜLLER"}})).await;
    report!(store, fail, {"lease": lease, "exception": "business", "reason": "No \"order\""})
        .unwrap();
    let (_, lease) = store.started(json!({"reference": "INV-1000", "priority": "low"})).await;
    report!(store, complete, {"lease": lease, "output": {"a.b": [{"posting": 4711}]}}).unwrap();
    store.add(json!({"data": {"müller": "a \"b\" c\\d"}})).await;

    let cases: [(Value, &[i64]); 14] = [
        (json!({"status": ["new", "failed"]}), &[1, 3]),
        (json!({"priority": ["low"]}), &[2]),
        (json!({"exception": ["business"]}), &[1]),
        (json!({"needs_attention": true}), &[1]),
        (json!({"reference": "inv-"}), &[1, 2]),
        (json!({"search": "0%"}), &[1]),
        (json!({"search": "müller"}), &[1]),
        (json!({"search": "mu\u{308}ller"}), &[1]),
        (json!({"search": "muller"}), &[1]),
        (json!({"search": "\"ORDER"}), &[1]),
        (json!({"search": "471"}), &[2]),
        (json!({"search": "\"b\" c\\"}), &[3]),
        (json!({"search": "posting"}), &[]),
        (json!({"search": ".*"}), &[]),
    ];
    for (query, expected) in cases {
        let page = read_op!(store, item_list, query).unwrap();
        let ids: Vec<_> = page.items.iter().map(|item| item.id).collect();
        assert_eq!((&ids[..], page.total), (expected, expected.len() as i64), "{query}");
    }
}

#[tokio::test]
async fn every_offset_gives_its_page_when_items_span_many_blocks() {
    let store = Store::with(json!({"remove_after_days": 0})).await;
    write_op!(store, queue_create, {"name": "R"}).unwrap();
    for number in 0..24 {
        let id = store.add(json!({"queue": if number % 5 == 4 { "R" } else { "Q" }})).await;
        store.sql("UPDATE store SET next_number = next_number + 5000 RETURNING 0").await;
        let lease =
            async || write_op!(store, claim, {"queue": "Q", "id": id}).unwrap().lease.unwrap();
        match number % 5 {
            0 if number > 8 => drop(store.fail(&lease().await, "business").await),
            1 => drop(report!(store, complete, {"lease": lease().await}).unwrap()),
            4 if number < 10 => {
                drop(long_op!(store, item_move, {"ids": [id], "queue": "Q"}).unwrap())
            }
            _ => {}
        }
        if number == 12 {
            store.pass(100);
            assert!(store.engine.purge_step().await.unwrap());
        }
    }
    assert_eq!(store.faults().await, [""; 0]);
    let filters = [
        (json!({}), 21),
        (json!({"queue": "Q"}), 19),
        (json!({"status": ["failed", "successful"]}), 5),
    ];
    for (mut query, total) in filters {
        for descending in [false, true] {
            query["descending"] = json!(descending);
            // The tallies know nothing of priorities, so this list is read row by row.
            let mut whole = query.clone();
            whole["priority"] = json!(["normal"]);
            let whole = read_op!(store, item_list, whole).unwrap().items;
            assert_eq!(whole.len(), total, "{query}");
            for offset in 0..=total + 1 {
                let mut paged = query.clone();
                (paged["offset"], paged["limit"]) = (json!(offset), json!(4));
                let page = read_op!(store, item_list, paged).unwrap();
                assert!(page.items.iter().eq(whole.iter().skip(offset).take(4)), "{paged}");
                assert_eq!(
                    (page.total, page.next_cursor.is_some()),
                    (total as i64, offset + 4 < total)
                );
            }
        }
    }
}
