//! "Will we make it?": the backlog played forward in the real order of claims.
//!
//! Every try takes the recent mean time, and the recent share of them fails. Locks and items that
//! have not arrived yet are left out. A queue that is worked only in certain hours stands still outside them.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};
use std::ops::Range;

use chrono::Local;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use worktray_engine::{BacklogItem, Calendar, ForecastInput, Mode, RecentTry, Timestamp};

const LEAST_TRIES: usize = 10;
/// An agent is active for this long after it was last seen, or for three tries' time if that is more.
const ACTIVE_MILLIS: i64 = 120_000;
/// After hours, those are expected back who were active in this much of the last working time.
const LAST_SHIFT_MILLIS: i64 = 4 * 3_600_000;
const MOST_AGENTS: usize = 1_024;

#[derive(Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Forecast {
    NothingWaiting,
    Paused,
    TooLittleHistory { tries: usize, needed: usize },
    NoActiveAgent,
    Estimate(Estimate),
}

#[derive(Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Estimate {
    pub done_at: Timestamp,
    /// How many items are being worked at once.
    pub agents: usize,
    pub seconds_per_try: f64,
    /// The share of tries that end in an application exception.
    pub failure_rate: f64,
    pub will_miss: usize,
    /// Those of them that no number of agents would save, such as the ones already late.
    pub beyond_saving: usize,
    /// The fewest agents with which no other item misses its deadline.
    pub agents_needed: usize,
    /// Nothing is expected to be done outside working hours, or those of its trigger.
    pub skips_closed_hours: bool,
}

pub fn forecast(input: &ForecastInput) -> Forecast {
    let recent = &input.recent;
    if input.backlog.is_empty() {
        return Forecast::NothingWaiting;
    }
    if input.paused {
        return Forecast::Paused;
    }
    if recent.len() < LEAST_TRIES {
        return Forecast::TooLittleHistory { tries: recent.len(), needed: LEAST_TRIES };
    }
    let handling = mean_handling(input);
    let active_millis = ACTIVE_MILLIS.max(3 * handling as i64);
    let active_since = match &input.hours {
        Some(hours) if hours.next_open(input.now, &Local) > input.now => {
            hours.before(input.now, LAST_SHIFT_MILLIS.max(active_millis), &Local)
        }
        _ => Timestamp(input.now.0 - active_millis),
    };
    let agents = active_agents(input, active_since);
    if agents == 0 {
        return Forecast::NoActiveAgent;
    }
    let failures = recent.iter().filter(|attempt| attempt.application_exception).count();
    let simulation = Simulation {
        input,
        millis_per_try: handling + mean_gap(recent, active_millis),
        failure_rate: failures as f64 / recent.len() as f64,
    };

    let (done_at, will_miss) = simulation.run(agents);
    let has_deadlines = input.backlog.iter().any(|item| item.deadline.is_some());
    let beyond_saving =
        if will_miss == 0 { 0 } else { simulation.run(MOST_AGENTS).1.min(will_miss) };
    let (mut too_few, mut enough) = if will_miss > beyond_saving {
        (agents, MOST_AGENTS)
    } else {
        (0, if has_deadlines { agents } else { 1 })
    };
    while enough > too_few + 1 {
        let between = usize::midpoint(too_few, enough);
        *(if simulation.run(between).1 > beyond_saving { &mut too_few } else { &mut enough }) =
            between;
    }
    let (seconds_per_try, failure_rate) =
        (simulation.millis_per_try / 1e3, simulation.failure_rate);
    Forecast::Estimate(Estimate {
        done_at,
        agents,
        seconds_per_try,
        failure_rate,
        will_miss,
        beyond_saving,
        agents_needed: enough,
        skips_closed_hours: input.hours.is_some(),
    })
}

/// Long tries are the likeliest to be still running, so leaving those out would make the mean too
/// short. Each counts as half a try, and one that seems stuck for no more than three tries' time.
fn mean_handling(ForecastInput { now, recent, backlog, .. }: &ForecastInput) -> f64 {
    let finished: f64 =
        recent.iter().map(|attempt| (attempt.ended.0 - attempt.started.0) as f64).sum();
    let stuck = 3.0 * finished / recent.len() as f64;
    let running = backlog.iter().filter_map(|item| item.started).filter(|started| started < now);
    let (elapsed, halves) = running.fold((0.0, 0.0), |(sum, halves), started| {
        (sum + stuck.min((now.0 - started.0) as f64), halves + 0.5)
    });
    (finished + elapsed) / (recent.len() as f64 + halves)
}

/// One name may stand for several workers, so each counts for the most tries that it had at once.
fn active_agents(input: &ForecastInput, since: Timestamp) -> usize {
    let mut edges: HashMap<&str, Vec<(i64, i32)>> = HashMap::new();
    for attempt in &input.recent {
        if attempt.ended >= since {
            let ended = attempt.ended.0.max(attempt.started.0 + 1);
            edges.entry(&attempt.agent).or_default().extend([(attempt.started.0, 1), (ended, -1)]);
        } else if attempt.agent_seen >= Some(since) {
            edges.entry(&attempt.agent).or_default();
        }
    }
    for item in &input.backlog {
        if let Some((agent, started)) = item.agent.as_deref().zip(item.started) {
            edges.entry(agent).or_default().push((started.0, 1));
        }
    }
    let at_once = |mut edges: Vec<(i64, i32)>| {
        edges.sort_unstable();
        let mut open = 0;
        edges.iter().fold(1, |most, (_, step)| {
            open += step;
            most.max(open)
        })
    };
    (edges.into_values().map(at_once).sum::<i32>() as usize).max(input.runs_at_once as usize)
}

/// The time that agents lose between tries while work is ready. A longer gap is a break.
fn mean_gap(recent: &[RecentTry], longest: i64) -> f64 {
    let mut by_start: Vec<_> = recent.iter().collect();
    by_start.sort_by_key(|attempt| attempt.started);
    let mut busy_until: HashMap<&str, BinaryHeap<Reverse<Timestamp>>> = HashMap::new();
    let mut gaps = Vec::new();
    for attempt in by_start {
        let ends = busy_until.entry(&attempt.agent).or_default();
        if let Some(&Reverse(freed)) = ends.peek().filter(|freed| freed.0 <= attempt.started) {
            ends.pop();
            gaps.extend(
                Some(attempt.started.0 - freed.0)
                    .filter(|gap| *gap < longest && attempt.ready <= freed),
            );
        }
        ends.push(Reverse(attempt.ended));
    }
    gaps.iter().sum::<i64>() as f64 / gaps.len().max(1) as f64
}

/// Lets time pass only while the queue is worked.
struct WorkClock<'a> {
    hours: Option<&'a Calendar>,
    /// The stretch of them that was last looked up, in which most tries fall.
    open: Range<Timestamp>,
}

impl WorkClock<'_> {
    fn next_open(&mut self, moment: Timestamp) -> Timestamp {
        let Some(hours) = self.hours.filter(|_| !self.open.contains(&moment)) else {
            return moment;
        };
        self.open = hours.open_from(moment, &Local).next().unwrap_or(moment..moment);
        self.open.start
    }

    fn after(&self, start: Timestamp, millis: i64) -> Timestamp {
        let end = Timestamp(start.0 + millis);
        let closes_between = !(self.open.contains(&start) && end <= self.open.end);
        self.hours
            .filter(|_| closes_between)
            .map_or(end, |hours| hours.after(start, millis, &Local))
    }
}

struct Simulation<'a> {
    input: &'a ForecastInput,
    millis_per_try: f64,
    failure_rate: f64,
}

impl Simulation<'_> {
    /// When the last item ends, and how many miss their deadline.
    fn run(&self, agents: usize) -> (Timestamp, usize) {
        let ForecastInput { now, settings, backlog, .. } = self.input;
        let per_try = (self.millis_per_try.round() as i64).max(1);
        let mut items: Vec<BacklogItem> = backlog.clone();
        let mut arrivals = items.iter().map(|item| item.arrival).max().unwrap_or(0)..;
        let mut held: BinaryHeap<_> =
            (items.iter().enumerate().filter(|(_, item)| item.started.is_none()))
                .map(|(index, item)| Reverse((item.postpone.unwrap_or(*now), index)))
                .collect();
        let mut running: Vec<_> =
            (0..items.len()).filter(|index| items[*index].started.is_some()).collect();
        let mut free: BinaryHeap<_> =
            (0..agents.max(running.len())).map(|_| Reverse(*now)).collect();
        // The ready items under each side of the coin. Only Random mode has a second.
        let sides = if settings.mode == Mode::Random { 2 } else { 1 };
        let mut ready = [BTreeSet::new(), BTreeSet::new()];
        let (mut done_at, mut missed, mut failing, mut side) = (*now, 0, 0.5, 0);

        let mut time = WorkClock { hours: self.input.hours.as_ref(), open: *now..*now };

        while let Some(Reverse(mut clock)) = free.pop() {
            let index = running.pop().or_else(|| {
                if ready[0].is_empty() {
                    clock = clock.max(held.peek()?.0.0);
                }
                clock = time.next_open(clock);
                while let Some(&Reverse((_, index))) = held.peek().filter(|next| next.0.0 <= clock)
                {
                    held.pop();
                    for (side, ready) in ready.iter_mut().enumerate().take(sides) {
                        ready.insert((self.input.rank(&items[index], side == 1), index));
                    }
                }
                side = (side + 1) % sides;
                let (_, index) = ready[side].pop_first()?;
                ready[1 - side].remove(&(self.input.rank(&items[index], side == 0), index));
                Some(index)
            });
            let Some(index) = index else { break };
            let item = &mut items[index];
            let start = clock.max(item.postpone.unwrap_or(clock));
            let is_overdue = item.deadline.is_some_and(|deadline| deadline < start);
            if settings.stop_at_deadline && is_overdue && !item.is_waived && item.started.is_none()
            {
                missed += 1;
                done_at = done_at.max(item.deadline.unwrap_or(done_at));
                free.push(Reverse(clock));
                continue;
            }
            let spent =
                item.started.take().map_or(0, |started| (now.0 - started.0).clamp(0, per_try / 2));
            let end = time.after(start, per_try - spent);
            free.push(Reverse(end));
            failing += self.failure_rate;
            let fails = failing >= 1.0;
            failing -= f64::from(fails);
            if fails && item.retry_number < settings.max_retries {
                let until = end.plus_seconds(settings.retry_delay(item.retry_number));
                (item.postpone, item.retry_number) = (Some(until), item.retry_number + 1);
                item.arrival =
                    arrivals.nth(1).filter(|_| !settings.retry_keeps_place).unwrap_or(item.arrival);
                held.push(Reverse((until, index)));
            } else {
                done_at = done_at.max(end);
                missed += usize::from(item.deadline.is_some_and(|deadline| end > deadline));
            }
        }
        (done_at, missed)
    }
}
