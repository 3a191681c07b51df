//! Handing out the next item.

use std::sync::Arc;

use crate::items::next::{Next, Search};
use crate::items::second_person;
use crate::items::tries::{self, Claimed};
use crate::model::claim_filter::{ClaimFilter, StillWorked, Taker};
use crate::model::condition::{self, Condition};
use crate::model::reference;
use crate::queries::trials;
use crate::store::match_cache::MatchCache;
use crate::store::prelude::*;
use crate::store::steps::Budget;
use crate::store::tables::requests::{self, Repeatable};
use crate::store::tables::runs;
use crate::store::waiters::{WaitKey, Waiting};

#[derive(Debug, Default, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Claim {
    pub queue: String,
    /// Takes only this item.
    pub id: Option<i64>,
    /// Takes only an item with this reference, ignoring case.
    pub reference: Option<String>,
    /// Takes only an item whose reference starts with this, ignoring case.
    pub reference_prefix: Option<String>,
    /// Takes only an item whose specific data meets all of these.
    #[serde(default, rename = "where", skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Vec<Condition>>,
    /// How long to wait for an item.
    pub wait_seconds: Option<u32>,
    pub request_id: Option<String>,
    /// The ids of tries that the caller has not finished. It gets no retry of these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub still_working: Option<Vec<i64>>,
}

impl Claim {
    pub fn conditions(&self) -> &[Condition] {
        self.conditions.as_deref().unwrap_or_default()
    }

    fn filter(&self) -> ClaimFilter {
        let exact = self.reference.as_deref().map(reference::key);
        let prefix = self.reference_prefix.as_deref().map(text::normalised);
        let ranges = exact.map(|text| (text.clone(), text)).into_iter();
        let ranges =
            ranges.chain(prefix.map(|text| (text.clone(), format!("{text}{}", char::MAX))));
        ClaimFilter {
            ids: self.id.map(|id| vec![id]),
            beside: StillWorked(self.still_working.clone().unwrap_or_default()),
            not_made_by: None,
            references: ranges.reduce(|one, other| (one.0.max(other.0), one.1.min(other.1))),
        }
    }
}

/// What one commit made of a claim.
enum Attempt {
    Answered(Box<Claimed>),
    Obstructed(Search),
    /// It has conditions, or too many references match, for the writer to look through the rows.
    Crowded(Box<QueueRow>, Search),
}

impl Engine {
    /// Takes the next item, without waiting for one. It takes none once `has_left` is true.
    pub async fn claim(
        &self,
        actor: &Actor,
        request: &Claim,
        has_left: impl Fn() -> bool + Clone + Send + 'static,
    ) -> Result<Claimed> {
        self.claim_in_line(actor, request, None, has_left).await
    }

    /// The same for a claim that will wait if it gets nothing.
    pub async fn claim_in_line(
        &self,
        actor: &Actor,
        request: &Claim,
        waiting: Option<&Arc<Waiting>>,
        has_left: impl Fn() -> bool + Clone + Send + 'static,
    ) -> Result<Claimed> {
        let (mut search, mut is_obstructed) = (Search::filtered(request.filter()), false);
        let mut is_shortlisted = false;
        loop {
            let (asked, waiting, has_left) = (request.clone(), waiting.cloned(), has_left.clone());
            let job = async move |tx: &mut Tx, budget| {
                if has_left() {
                    return Ok(Attempt::Answered(Box::default()));
                }
                let outcome = attempt(tx, asked, search, budget).await?;
                let has_item = matches!(&outcome, Attempt::Answered(it) if it.item.is_some());
                if let Some(waiting) = waiting.filter(|_| !has_item) {
                    waiting.join_own_line(Taker::of(&tx.actor));
                }
                Ok(outcome)
            };
            let outcome = if is_obstructed {
                self.step(actor, job).await?
            } else {
                let job = async move |tx: &mut Tx| job(tx, Budget::brief()).await;
                match request.filter().is_none() && request.conditions().is_empty() {
                    true => self.write_to_claim(actor, &request.queue, job).await?,
                    false => self.write(actor, job).await?,
                }
            };
            is_obstructed = matches!(outcome, Attempt::Obstructed(_));
            search = match outcome {
                // Others took all that were shortlisted.
                Attempt::Answered(claimed) if claimed.item.is_none() && is_shortlisted => {
                    is_shortlisted = false;
                    Search::filtered(request.filter())
                }
                Attempt::Answered(claimed) => return Ok(*claimed),
                Attempt::Obstructed(search) => search,
                Attempt::Crowded(queue, search) => {
                    let (view, match_cache) =
                        (&mut self.read(actor).await?, &self.shared.match_cache);
                    let found = search.shortlisted(view, match_cache, &queue, request.conditions());
                    let Some(search) = found.await? else {
                        let why = second_person::why_nothing(view, &queue, request.id).await?;
                        return Ok(Claimed { why, ..Claimed::default() });
                    };
                    is_shortlisted = true;
                    search
                }
            };
        }
    }

    /// Joins the claims that wait for the same. Do so before the first try, or an item may slip by.
    pub fn wait_to_claim(&self, request: &Claim) -> Arc<Waiting> {
        Arc::new(self.join_waiters(WaitKey {
            folded_queue: fold(request.queue.trim()),
            filter: request.filter(),
            conditions: text_of(request.conditions()),
            taker: None,
        }))
    }
}

async fn attempt(
    tx: &mut Tx,
    request: Claim,
    mut search: Search,
    budget: Budget,
) -> Result<Attempt> {
    if request.wait_seconds > Some(limits::WAIT_SECONDS) {
        return Err(Error::invalid("wait_seconds", "A claim can wait at most 3,600 seconds."));
    }
    condition::check_all(request.conditions())?;
    // A repeat may wait for less time, and is still the same request.
    let request = Claim { wait_seconds: None, ..request };
    let repeatable = Repeatable::of(&request.request_id, "claim", &request)?;
    if let Some(claimed) = requests::first_answer(tx, &repeatable).await? {
        return Ok(Attempt::Answered(Box::new(tries::still_held(tx, claimed).await?)));
    }
    let queue = queues::named(tx, &request.queue).await?;
    queue.must_be_ordinary()?;
    if runs::is_winding_down(tx).await? {
        return Ok(Attempt::Answered(Box::new(Claimed { is_last: true, ..Claimed::default() })));
    }
    if trials::is_shut(tx, &queue).await? {
        let why = tx.is_on_hold.then(|| tries::ON_HOLD.into());
        return Ok(Attempt::Answered(Box::new(Claimed { why, ..Claimed::default() })));
    }
    search.filter.beside =
        runs::still_worked_for(tx, request.still_working.as_deref().unwrap_or(&[])).await?;
    search.taker = Taker::of(&tx.actor);
    search.filter.not_made_by = queue.settings.different_person.then(|| (&tx.actor).into());
    if search.needs_shortlist(tx, &queue, request.conditions()).await? {
        search.toss(tx, &queue);
        return Ok(Attempt::Crowded(Box::new(queue), search));
    }
    let item = match search.next(tx, &queue, budget).await? {
        Next::Item(item) => item,
        Next::Nothing => {
            let why = second_person::why_nothing(tx, &queue, request.id).await?;
            return Ok(Attempt::Answered(Box::new(Claimed { why, ..Claimed::default() })));
        }
        Next::Obstructed => return Ok(Attempt::Obstructed(search)),
    };
    let claimed = tries::start(tx, &queue, &item).await?;
    requests::remember(tx, repeatable, &claimed, item.id);
    Ok(Attempt::Answered(Box::new(claimed)))
}

impl Tx {
    /// A claim within a larger job, however long that takes.
    pub async fn claim(&mut self, request: Claim) -> Result<Claimed> {
        let mut search = Search::filtered(request.filter());
        loop {
            search = match attempt(self, request.clone(), search, Budget::brief()).await? {
                Attempt::Answered(claimed) => return Ok(*claimed),
                Attempt::Obstructed(search) => search,
                Attempt::Crowded(queue, search) => {
                    // What this job has changed may yet be undone, so nothing is remembered.
                    let match_cache = MatchCache::default();
                    let found =
                        search.shortlisted(self, &match_cache, &queue, request.conditions());
                    let Some(search) = found.await? else { return Ok(Claimed::default()) };
                    search
                }
            };
        }
    }
}
