//! A sample flow, whose history comes from running the real rules on a simulated clock.

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::items::add::Add;
use crate::items::claim::Claim;
use crate::items::edit::Edit;
use crate::items::results::{Complete, Fail};
use crate::items::{done_by_hand, resubmit};
use crate::model::item::{ExceptionKind, Priority};
use crate::queries::queue_list::Queue;
use crate::store::prelude::*;

const INVOICES: &str = "Sample: supplier invoices";
const DAYS: i64 = 30;
const DAY: i64 = 86_400;
const APPROVED_ABOVE: u32 = 6_000;

/// No real IBAN has the check digits 00.
const SUPPLIERS: [(&str, &str); 6] = [
    ("Birch & Co", "GB00 BRCH 2041 5530 1188 42"),
    ("Müller GmbH", "DE00 3704 0044 0532 0130 17"),
    ("Café Noël", "FR00 3000 6000 0112 3456 7890 189"),
    ("Northgate Paper", "GB00 NGTE 6016 1331 9268 19"),
    ("Okafor Logistics", "NL00 OKFR 0417 1643 08"),
    ("Lindqvist AB", "SE00 5000 0000 0583 9825 7466"),
];

const APPLICATION_CAUSES: [&str; 2] =
    ["The accounting system did not answer within 30 seconds", "The session had expired"];
const BUSINESS_CAUSES: [&str; 2] =
    ["The amount differs from the purchase order", "The supplier's account is blocked"];
const APPROVERS: [&str; 2] = ["Sample approver Ana", "Sample approver Ben"];
const REJECTIONS: [&str; 2] = ["The goods never arrived", "Already paid last month"];

impl Tx {
    /// Gives the first queue of the flow. It is one write, so the real clock never finds a
    /// simulated lease overdue.
    pub async fn sample_create(&mut self) -> Result<Queue> {
        if queues::find(self, INVOICES).await?.is_some() {
            let message =
                format!("The sample is there already. For a new one, delete \"{INVOICES}\".");
            return Err(Error::conflict(message));
        }
        let mut sample = Sample {
            approval: free_name(self, "Sample: approval").await?,
            payment: free_name(self, "Sample: payment").await?,
            random: StdRng::seed_from_u64(1),
            last_invoice: 10_000,
        };
        let (today, person) = (self.now, self.actor.clone());
        let outcome = sample.simulate(self, today).await;
        (self.now, self.actor) = (today, person);
        outcome?;
        self.queue_get(QueueName { queue: INVOICES.into() }).await
    }
}

/// The later queues of an earlier sample may still be there.
async fn free_name(tx: &mut Tx, wanted: &str) -> Result<String> {
    let (mut name, mut copy) = (wanted.to_owned(), 1);
    while queues::find(tx, &name).await?.is_some() {
        copy += 1;
        name = format!("{wanted} {copy}");
    }
    Ok(name)
}

struct Sample {
    approval: String,
    payment: String,
    random: StdRng,
    last_invoice: u32,
}

impl Sample {
    async fn simulate(&mut self, tx: &mut Tx, today: Timestamp) -> Result<()> {
        tx.now = today.plus_seconds(-DAYS * DAY - 3_600);
        for settings in self.settings() {
            tx.queue_create(Json::of(&settings).decode()?).await?;
        }
        for days_ago in (0..=DAYS).rev() {
            tx.now = tx.now.max(today.plus_seconds(-days_ago * DAY - 3_600));
            for place in 0..self.random.random_range(12..22) {
                self.receive(tx, place == 0 && days_ago % 7 == 1).await?;
            }
            // Today's work has only begun, and the approvers have fallen behind.
            let by_robots = if days_ago == 0 { 5 } else { 60 };
            let by_approvers = if days_ago > 3 { 60 } else { 1 };
            // The latest failures are left for the user, and there are enough to try things on.
            let is_recent = days_ago <= 1;
            for _ in 0..by_robots {
                let Some(ended) = self.post(tx, if is_recent { 20 } else { 7 }).await? else {
                    break;
                };
                if ended.status == Status::Failed && !is_recent {
                    self.put_right(tx, ended).await?;
                }
            }
            for _ in 0..by_approvers {
                let Some(_) = self.decide(tx).await? else { break };
            }
            for _ in 0..by_robots / 2 {
                let Some(_) = self.pay(tx).await? else { break };
            }
        }
        Ok(())
    }

    fn any<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.random_range(0..choices.len())]
    }

    async fn receive(&mut self, tx: &mut Tx, bank_changes: bool) -> Result<()> {
        self.last_invoice += 1;
        let (supplier, iban) = self.any(&SUPPLIERS);
        let least_cents = if bank_changes { APPROVED_ABOVE * 100 + 1 } else { 2_000 };
        let mut data = json!({
            "Supplier": supplier,
            "Amount": f64::from(self.random.random_range(least_cents..900_000)) / 100.0,
            "Account": format!("{:05}", self.random.random_range(20..12_000)),
            "IBAN": iban,
        });
        tx.actor = Actor::named("Sample mailbox");
        let invoice = Add {
            queue: Some(INVOICES.into()),
            reference: Some(format!("INV-{}", self.last_invoice)),
            data: Some(Json::of(&data)),
            priority: match self.random.random_range(0..10) {
                0 => Some(Priority::High),
                1 => Some(Priority::Low),
                _ => None,
            },
            ..Add::default()
        };
        let Item { id, version, .. } = tx.add(invoice).await?;
        if bank_changes {
            tx.actor = Actor::named("Sample clerk");
            data["IBAN"] = format!("{} 07", iban[..iban.len() - 3].trim_end()).into();
            let reason = Some("The supplier has a new account. Confirmed by phone.".into());
            let data = Some(Json::of(&data));
            tx.item_edit(Edit { id, version, data, reason, ..Edit::default() }).await?;
        }
        Ok(())
    }

    /// Takes the next item, and lets the time of its work pass.
    async fn take(&mut self, tx: &mut Tx, queue: String, agent: &str) -> Result<Option<String>> {
        // Reports count as people those who take items at the window.
        tx.actor = Actor { is_interactive: APPROVERS.contains(&agent), ..Actor::named(agent) };
        let lease = tx.claim(Claim { queue, ..Claim::default() }).await?.lease;
        tx.now = Timestamp(tx.now.0 + self.random.random_range(20_000..110_000));
        Ok(lease)
    }

    async fn post(&mut self, tx: &mut Tx, percent_wrong: u32) -> Result<Option<Item>> {
        let robot = self.any(&["Robot 1", "Robot 2"]);
        let Some(lease) = self.take(tx, INVOICES.into(), robot).await? else { return Ok(None) };
        let (exception, causes) = match self.random.random_range(0..100) {
            0..10 => (ExceptionKind::Application, APPLICATION_CAUSES),
            roll if roll < 10 + percent_wrong => (ExceptionKind::Business, BUSINESS_CAUSES),
            _ => {
                let saved = json!({ "Minutes saved": self.random.random_range(3..9) });
                let (output, analytics) = (Some(self.posting()), Some(Json::of(&saved)));
                let result = Complete { lease, output, analytics, ..Complete::default() };
                return tx.complete(result).await?.map(Some);
            }
        };
        tx.fail(Fail::new(lease, exception, self.any(&causes).to_owned())).await?.map(Some)
    }

    fn posting(&mut self) -> Json {
        Json::of(&json!({ "Posting": format!("P-{}", self.random.random_range(100_000..999_999)) }))
    }

    async fn put_right(&mut self, tx: &mut Tx, item: Item) -> Result<()> {
        tx.actor = Actor::named("Sample clerk");
        if self.random.random_bool(0.5) {
            return resubmit::again(tx, item, None).await.map(drop);
        }
        let note = "Posted after a call to the supplier.";
        done_by_hand::mark(tx, item, note, Some(self.posting()), None).await
    }

    async fn decide(&mut self, tx: &mut Tx) -> Result<Option<Item>> {
        let (queue, approver) = (self.approval.clone(), self.any(&APPROVERS));
        let Some(lease) = self.take(tx, queue, approver).await? else { return Ok(None) };
        let reason = self.random.random_bool(0.1).then(|| self.any(&REJECTIONS).to_owned());
        let decision = Some(if reason.is_some() { "Reject" } else { "Approve" }.into());
        tx.complete(Complete { lease, decision, reason, ..Complete::default() }).await?.map(Some)
    }

    async fn pay(&mut self, tx: &mut Tx) -> Result<Option<Item>> {
        let queue = self.payment.clone();
        let Some(lease) = self.take(tx, queue, "Bank robot").await? else { return Ok(None) };
        let receipt = format!("B-{}", self.random.random_range(100_000..999_999));
        let output = Some(Json::of(&json!({ "Bank receipt": receipt })));
        tx.complete(Complete { lease, output, ..Complete::default() }).await?.map(Some)
    }

    /// The last queue first, since a link needs its queue. None leads back, so all can be deleted.
    fn settings(&self) -> [Value; 3] {
        let Self { approval, payment, .. } = self;
        [
            json!({ "name": payment, "description": "Made-up data. A robot pays each invoice." }),
            json!({
                "name": approval,
                "description": "Made-up data. A second person decides on large invoices.",
                "different_person": true,
                "decisions": [
                    { "name": "Approve", "to": payment },
                    { "name": "Reject", "to": null, "needs_reason": true },
                ],
            }),
            json!({
                "name": INVOICES,
                "description": "Made-up data to explore with. Delete it whenever you like.",
                "unique_reference": true,
                "max_retries": 2,
                "sla_minutes": 2 * 1_440,
                "risk_sla_minutes": 480,
                "routes": [
                    { "when": [{ "field": "Amount", "op": "more", "value": APPROVED_ABOVE }], "to": approval },
                ],
                "next_queue": payment,
                "protected_fields": ["IBAN"],
                "specific_schema": {
                    "type": "object",
                    "required": ["Supplier", "Amount", "Account"],
                    "properties": {
                        "Supplier": { "type": "string", "minLength": 1 },
                        "Amount": { "type": "number", "minimum": 0 },
                        "Account": { "type": "string", "pattern": "^[0-9]{5}$", "description": "Five digits" },
                        "IBAN": { "type": "string" },
                    },
                },
                "output_schema": {
                    "type": "object",
                    "required": ["Posting"],
                    "properties": {
                        "Posting": {
                            "type": "string",
                            "minLength": 1,
                            "description": "The number that the accounting system gave the invoice",
                        },
                        "Paid early": { "type": "boolean" },
                    },
                },
            }),
        ]
    }
}

/// Whether any queue but a sample's has had an item.
pub(super) async fn has_other_items(view: &mut View) -> Result<bool> {
    let sql = "SELECT 1 FROM queues q WHERE name NOT LIKE 'Sample: %' AND deleted IS NULL
               AND EXISTS (SELECT 1 FROM tallies WHERE queue_id = q.id)";
    view.exists(sql, ()).await
}
