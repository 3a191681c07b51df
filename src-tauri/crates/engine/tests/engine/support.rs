use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};

use serde_json::{Value, json};
use worktray_engine::*;

/// 2027-01-15T08:00:00Z.
pub const START: i64 = 1_800_000_000_000;

#[derive(Default)]
pub struct World {
    elapsed_millis: AtomicI64,
    /// How far the clock has moved without Worktray running for that time.
    jumped_millis: AtomicI64,
    pub from_newest: AtomicBool,
}

impl Clock for World {
    fn now(&self) -> Timestamp {
        Timestamp(START + self.steady_millis() + self.jumped_millis.load(SeqCst))
    }

    fn steady_millis(&self) -> i64 {
        self.elapsed_millis.load(SeqCst)
    }
}

impl Chance for World {
    fn flip(&self) -> bool {
        self.from_newest.load(SeqCst)
    }
}

/// Set in the environment, it makes these tests run with batching off.
pub const UNBATCHED: &str = "WORKTRAY_TEST_UNBATCHED";

pub fn is_batching() -> bool {
    std::env::var_os(UNBATCHED).is_none()
}

pub async fn open(folder: &std::path::Path, world: &Arc<World>) -> Engine {
    match is_batching() {
        true => Engine::open_with(folder, world.clone(), world.clone()).await.unwrap(),
        false => Engine::open_unbatched(folder, world.clone(), world.clone()).await.unwrap(),
    }
}

pub struct Store {
    pub engine: Engine,
    pub world: Arc<World>,
    pub actor: Actor,
    _folder: tempfile::TempDir,
}

/// Runs a writing operation on a request written as JSON.
macro_rules! write_op {
    ($store:expr, $operation:ident, $($request:tt)+) => {{
        let request = worktray_engine::parse_request(&serde_json::json!($($request)+).to_string()).unwrap();
        $store.engine.write(&$store.actor, async |tx| tx.$operation(request).await).await
    }};
}

/// The same for an operation that may take several commits.
macro_rules! long_op {
    ($store:expr, $operation:ident, $($request:tt)+) => {{
        let request = worktray_engine::parse_request(&serde_json::json!($($request)+).to_string()).unwrap();
        $store.engine.$operation(&$store.actor, request).await
    }};
}

macro_rules! report {
    ($($arguments:tt)+) => { $crate::support::write_op!($($arguments)+).and_then(|answer| answer) };
}

macro_rules! read_op {
    ($store:expr, $operation:ident, $($request:tt)+) => {{
        let request = worktray_engine::parse_request(&serde_json::json!($($request)+).to_string()).unwrap();
        $store.engine.read(&$store.actor).await.unwrap().$operation(request).await
    }};
}

pub(crate) use {long_op, read_op, report, write_op};

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

impl Store {
    pub async fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let world = Arc::new(World::default());
        let engine = open(folder.path(), &world).await;
        Self { engine, world, actor: Actor::named("robot"), _folder: folder }
    }

    /// With one queue, named Q.
    pub async fn with(settings: Value) -> Self {
        let store = Self::empty().await;
        write_op!(store, queue_create, merged(json!({"name": "Q"}), settings)).unwrap();
        store
    }

    pub fn pass(&self, seconds: i64) {
        self.world.elapsed_millis.fetch_add(seconds * 1_000, SeqCst);
    }

    pub fn jump(&self, seconds: i64) {
        self.world.jumped_millis.fetch_add(seconds * 1_000, SeqCst);
    }

    /// For what no operation can do or show.
    pub async fn sql(&self, sql: &'static str) -> i64 {
        let options = sqlx::sqlite::SqliteConnectOptions::new()
            .filename(self.engine.folder().join(STORE_FILE));
        let mut connection = sqlx::ConnectOptions::connect(&options).await.unwrap();
        sqlx::query_scalar(sql).fetch_all(&mut connection).await.unwrap()[0]
    }

    pub async fn faults(&self) -> Vec<String> {
        self.engine.read(&self.actor).await.unwrap().check().await.unwrap().faults
    }

    pub fn after(&self, seconds: i64) -> Timestamp {
        self.world.now().plus_seconds(seconds)
    }

    pub async fn try_add(&self, fields: Value) -> Result<Item> {
        write_op!(self, add, merged(json!({"queue": "Q"}), fields))
    }

    pub async fn add(&self, fields: Value) -> i64 {
        self.try_add(fields).await.unwrap().id
    }

    /// Uploads a row for each reference, and gives the upload's id.
    pub async fn upload(&self, queue: &str, references: &[String]) -> i64 {
        let new = NewUpload {
            queue: queue.into(),
            file_name: "cases.csv".into(),
            content: FileContent { fingerprint: references.join(","), ..FileContent::default() },
            strategy: Strategy::Independent,
            rows: references.len() as u32,
            reading: Json::default(),
            save_layout: None,
            on_clash: OnClash { again: true, resubmit_failed: false },
        };
        let settings = read_op!(self, queue_get, {"queue": queue}).unwrap().settings;
        let mut checker = RowChecker::new(settings, None);
        let rows = (2..).zip(references).map(|(line, reference)| {
            let item = NewItem { reference: Some(reference.clone()), ..NewItem::default() };
            checker.check(FileRow {
                line,
                cells: text_of(&[reference]),
                verdict: Verdict::New(item),
                corrected: None,
                fixes: None,
            })
        });
        let mut running = self.engine.begin_upload(&self.actor, new).await.unwrap();
        running.push(rows.collect()).await.unwrap();
        running.flush().await.unwrap();
        running.end(true).await.unwrap().id
    }

    pub async fn claim_as_asked(&self, request: Value) -> Result<Claimed> {
        self.engine
            .claim(&self.actor, &parse_request(&request.to_string()).unwrap(), || false)
            .await
    }

    pub async fn claim_from(&self, queue: &str) -> Option<(i64, String)> {
        let claimed = self.claim_as_asked(json!({"queue": queue})).await.unwrap();
        claimed.item.map(|item| item.id).zip(claimed.lease)
    }

    pub async fn claim(&self) -> Option<(i64, String)> {
        self.claim_from("Q").await
    }

    /// Adds an item and claims it.
    pub async fn started(&self, fields: Value) -> (i64, String) {
        self.add(fields).await;
        self.claim().await.unwrap()
    }

    pub async fn fail(&self, lease: &str, kind: &str) -> Item {
        report!(self, fail, {"lease": lease, "exception": kind, "reason": "because"}).unwrap()
    }

    pub async fn item(&self, id: i64) -> Item {
        read_op!(self, item_get, {"id": id}).unwrap()
    }

    pub async fn items(&self) -> Vec<Item> {
        read_op!(self, item_list, {"queue": "Q", "sort": "id", "limit": 1000}).unwrap().items
    }

    pub async fn statuses(&self) -> Vec<Status> {
        self.items().await.iter().map(|item| item.status).collect()
    }

    pub async fn figures(&self) -> Figures {
        read_op!(self, queue_get, {"queue": "Q"}).unwrap().figures
    }

    pub async fn events(&self, id: i64) -> Vec<Event> {
        read_op!(self, item_history, {"id": id}).unwrap().events
    }
}
