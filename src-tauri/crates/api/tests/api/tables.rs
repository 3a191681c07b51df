//! Random tables. A plain one raises no question, and no other line becomes an item unasked.

use rand::prelude::*;
use serde_json::json;

use crate::support::*;

const NAMES: [&str; 5] = ["Alder", "Birch Ltd", "Cedar and Sons", "Elm", "12 High St"];

/// The header and the rows. The first column names each, and the second is of amounts.
fn table(random: &mut StdRng) -> Vec<Vec<String>> {
    let mut kinds = vec![random.random_range(0..3), 4];
    kinds.extend(
        (0..random.random_range(2..5)).map(|_| random.random_range(2..7)).collect::<Vec<_>>(),
    );
    let mut lines = vec![Vec::from_iter(
        ["One", "Two", "Three", "Four", "Five", "Six"][..kinds.len()]
            .iter()
            .map(|it| it.to_string()),
    )];
    for row in 1..=*[3, 4, 9, 30].choose(random).unwrap() {
        let mut cells = Vec::from_iter(kinds.iter().map(|kind| match kind {
            0 => format!("INV-{}", 100 + row),
            1 => row.to_string(),
            2 => NAMES.choose(random).unwrap().to_string(),
            3 => format!("2027-03-{}", random.random_range(10..29)),
            4 => format!("{}.{}", random.random_range(100..999), random.random_range(11..99)),
            5 => random.random_range(1..6).to_string(),
            _ => "EUR".into(),
        }));
        if random.random_bool(0.25) {
            cells[random.random_range(2..kinds.len())].clear();
        }
        lines.push(cells);
    }
    lines
}

#[tokio::test]
async fn every_line_of_a_random_table_is_added_left_out_or_asked_about_as_it_should_be() {
    let desk = Desk::with(json!({})).await;
    for seed in 0..280 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut lines = table(&mut random);
        let (cases, width, at) =
            (lines.len() - 1, lines[0].len(), random.random_range(2..lines.len()));
        let cents: u32 =
            lines[1..].iter().map(|cells| cells[1].replace('.', "").parse::<u32>().unwrap()).sum();
        let line_of = |start: &[&str]| {
            Vec::from_iter((0..width).map(|place| start.get(place).unwrap_or(&"").to_string()))
        };
        let sum = format!("{}.{:02}", cents / 100, cents % 100);
        match seed % 7 {
            0 => {}
            1 => lines.push(line_of(&["Total", &sum])),
            2 => lines.push(line_of(&["To pay", &sum])),
            3 => lines.insert(at, line_of(&["Northern region"])),
            4 => lines.insert(at, lines[0].iter().rev().cloned().collect()),
            5 => lines[at][2] = "Mill Lane\nUnit 3".into(),
            _ => lines[at - 1..=at].iter_mut().for_each(|cells| cells[2] = "\"".into()),
        }
        let text: String = lines.iter().map(|cells| cells.join(",") + "\n").collect();
        let preview = desk.preview("a.csv", &text, json!({})).await;
        let found = json!([preview["questions"] != json!([]), preview["new"]]);
        let expected = if seed % 7 < 2 { json!([false, cases]) } else { json!([true, 0]) };
        assert_eq!(found, expected, "seed {seed}:\n{text}");
    }
}
