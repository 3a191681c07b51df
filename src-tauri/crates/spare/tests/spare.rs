//! A real database, written by connections that know nothing of the spare.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rusqlite::Connection;
use worktray_spare::{Error, Extras, Folder, Key, Mirror, Position, Source, Status, rebuild};

const PATIENCE: Duration = Duration::from_secs(90);

struct Local(PathBuf);

impl Source for Local {
    fn database(&self) -> PathBuf {
        self.0.join("live.db")
    }
    fn workshop(&self) -> PathBuf {
        self.0.clone()
    }
    fn files_query(&self) -> &'static str {
        "SELECT id, name FROM files WHERE id > ?"
    }
    fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }
    fn position(&self, database: &Connection) -> rusqlite::Result<Position> {
        database
            .query_row("SELECT coalesce(max(id), 0) FROM rows", (), |row| Ok([row.get(0)?, 0, 0]))
    }
    fn has_passed(&self, database: &Connection, spare: Position) -> rusqlite::Result<bool> {
        Ok(self.position(database)? >= spare)
    }
    fn extras(&self) -> std::io::Result<Extras> {
        Ok([("note".into(), b"kept".to_vec())].into())
    }
    fn pause_writes(&self) -> Box<dyn Any> {
        Box::new(())
    }
}

struct Site {
    home: tempfile::TempDir,
    db: Connection,
    folder: Folder,
}

type Rows = Vec<(i64, Vec<u8>)>;

fn rows_of(db: &Connection) -> Rows {
    let mut select = db.prepare("SELECT id, body FROM rows ORDER BY id").unwrap();
    select
        .query_map((), |row| Ok((row.get(0)?, row.get(1)?)))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[track_caller]
fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files =
        Vec::from_iter(paths.flat_map(|it| if it.is_dir() { files_in(&it) } else { vec![it] }));
    files.sort();
    files
}

impl Site {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let db = Connection::open(home.path().join("live.db")).unwrap();
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
             CREATE TABLE rows (id INTEGER PRIMARY KEY, body BLOB);
             CREATE TABLE files (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT)",
        )
        .unwrap();
        let folder = Folder::within(&home.path().join("share"), Key::generate());
        folder.create().unwrap();
        folder.begin_term(1, "first").unwrap();
        Self { home, db, folder }
    }

    fn start(&self) -> Mirror {
        let source = Arc::new(Local(self.home.path().into()));
        Mirror::start(self.folder.clone(), 1, source, Status::default())
    }

    /// Rows of a page each, which do not compress.
    fn write(&self, ids: std::ops::Range<i64>) {
        let sql = "WITH RECURSIVE ids (id) AS (SELECT ?1 UNION ALL SELECT id + 1 FROM ids WHERE id + 1 < ?2)
                   REPLACE INTO rows SELECT id, randomblob(3500) FROM ids";
        self.db.execute(sql, (ids.start, ids.end)).unwrap();
    }

    fn ship(&self) {
        let status = self.start().stop(PATIENCE);
        assert_eq!((status.problem, status.complete_until.is_some()), (None, true));
    }

    fn part(&self, name: &str) -> Vec<PathBuf> {
        files_in(&self.home.path().join("share/worktray-spare").join(name))
    }

    fn bytes(&self) -> u64 {
        self.part("segments").iter().flat_map(|file| file.metadata()).map(|it| it.len()).sum()
    }

    /// Its rows, and whether it had to fall back.
    fn recovered(&self) -> Result<(Rows, bool), Error> {
        let scratch = tempfile::tempdir().unwrap();
        let rebuilt = rebuild(&self.folder, &scratch.path().join("db"))?;
        assert_eq!(rebuilt.extras["note"], b"kept");
        Ok((
            rows_of(&Connection::open(scratch.path().join("db")).unwrap()),
            rebuilt.has_fallen_back,
        ))
    }

    #[track_caller]
    fn assert_whole(&self) {
        assert!(self.recovered().unwrap() == (rows_of(&self.db), false));
    }
}

#[test]
fn no_change_is_missed_however_the_log_is_checkpointed_or_rolled_back() {
    let (site, mut chance) = (Site::new(), StdRng::seed_from_u64(25));
    site.db.execute_batch("PRAGMA wal_autocheckpoint = 50; PRAGMA cache_size = 10").unwrap();
    let mirror = site.start();
    for _ in 0..400 {
        let first = chance.random_range(0..3_000);
        let is_undone = chance.random_ratio(1, 5);
        site.db.execute_batch("BEGIN IMMEDIATE").unwrap();
        site.write(first..first + chance.random_range(1..80));
        site.db.execute_batch(if is_undone { "ROLLBACK" } else { "COMMIT" }).unwrap();
        match chance.random_range(0..40) {
            0 => site.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap(),
            1 => site.db.execute_batch("PRAGMA wal_checkpoint(RESTART)").unwrap(),
            _ => std::thread::sleep(Duration::from_millis(chance.random_range(0..8))),
        }
    }
    mirror.stop(PATIENCE);
    site.assert_whole();
}

#[test]
fn a_restart_copies_only_what_changed_meanwhile_with_or_without_its_cache() {
    let site = Site::new();
    site.write(0..10_000);
    site.ship();
    for has_cache in [true, false] {
        let before = site.bytes();
        site.write(500..510);
        if !has_cache {
            std::fs::remove_file(site.home.path().join("pages.cache")).unwrap();
        }
        site.ship();
        assert!(
            before > 35_000_000 && site.bytes() - before < 100_000,
            "{}",
            site.bytes() - before
        );
        site.assert_whole();
    }
}

#[test]
fn old_segments_go_once_their_pages_are_renewed_and_proved() {
    let site = Site::new();
    for _ in 0..12 {
        site.write(0..1_000);
        site.ship();
    }
    let _mirror = site.start();
    until("the folder has shrunk", || site.bytes() < 5 * 3_600_000);
    site.assert_whole();
}

#[test]
fn a_torn_missing_or_damaged_segment_gives_the_last_whole_state_and_is_written_again() {
    let harms: [fn(&Path, Vec<u8>); 3] = [
        |file, bytes| std::fs::write(file, &bytes[..bytes.len() / 2]).unwrap(),
        |file, _| std::fs::remove_file(file).unwrap(),
        |file, mut bytes| {
            *bytes.iter_mut().nth_back(1_000).unwrap() ^= 1;
            std::fs::write(file, bytes).unwrap()
        },
    ];
    for (harm, harmed) in harms.into_iter().flat_map(|harm| [0, 2].map(|place| (harm, place))) {
        let (site, mut states) = (Site::new(), Vec::new());
        for step in 0..4 {
            site.write(step * 100..step * 100 + 100);
            site.ship();
            states.push(rows_of(&site.db));
        }
        let file = &site.part("segments")[harmed];
        harm(file, std::fs::read(file).unwrap());
        match harmed {
            0 => assert!(matches!(site.recovered(), Err(Error::Damaged(_)))),
            _ => assert!(site.recovered().unwrap() == (states[1].clone(), true)),
        }
        let mirror = site.start();
        until("it is proved", || mirror.status().proved.is_some());
        site.assert_whole();
    }
}

#[test]
fn a_file_is_copied_once_mended_and_deleted_with_its_last_row() {
    let site = Site::new();
    std::fs::write(site.home.path().join("scan"), "an invoice").unwrap();
    site.db.execute_batch("INSERT INTO files (name) VALUES ('scan'), ('scan'), ('lost')").unwrap();
    site.ship();
    let [copy] = &site.part("files")[..] else { panic!("{:?}", site.part("files")) };
    std::fs::write(copy, "spoilt").unwrap();
    let mirror = site.start();
    until("it is proved", || mirror.status().proved.is_some());
    assert_eq!(site.folder.file("scan").unwrap().unwrap(), b"an invoice");
    site.db.execute_batch("DELETE FROM files").unwrap();
    until("the copy has gone", || site.part("files").is_empty());
}

#[test]
fn an_absent_share_is_not_made_again_and_is_caught_up_with_until_another_takes_over() {
    let site = Site::new();
    let mirror = site.start();
    until("it is proved", || mirror.status().proved.is_some());
    let [share, away] = ["share", "away"].map(|name| site.home.path().join(name));
    std::fs::rename(&share, &away).unwrap();
    site.write(0..100);
    until("it says so", || mirror.status().problem.is_some());
    assert!(!share.exists() && mirror.status().behind_since.is_some());
    std::fs::rename(&away, &share).unwrap();
    until("it has caught up", || mirror.status().behind_since.is_none());
    site.assert_whole();

    site.folder.begin_term(2, "second").unwrap();
    assert!(matches!(site.folder.begin_term(2, "third"), Err(Error::TakenOver(_))));
    assert!(matches!(refusal_of(&mirror), Error::TakenOver(Some(it)) if it.computer == "second"));
}

fn refusal_of(mirror: &Mirror) -> Error {
    let mut refusal = None;
    until("it notices", || {
        refusal = mirror.take_refusal();
        refusal.is_some()
    });
    refusal.unwrap()
}

#[test]
fn a_database_that_has_gone_back_is_not_written_over_its_spare() {
    let site = Site::new();
    site.write(0..10);
    site.ship();
    site.db.execute_batch("DELETE FROM rows WHERE id > 4").unwrap();
    assert!(matches!(refusal_of(&site.start()), Error::Ahead));
    assert_eq!(site.recovered().unwrap().0.len(), 10);
}

#[test]
fn damage_on_the_live_disk_fails_the_proof_and_gives_the_last_sound_state() {
    let site = Site::new();
    for step in 0..3 {
        site.write(step * 100..step * 100 + 100);
        site.ship();
    }
    let sound = rows_of(&site.db);
    site.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let mut file =
        std::fs::File::options().write(true).open(site.home.path().join("live.db")).unwrap();
    std::io::Seek::seek(&mut file, std::io::SeekFrom::Start(50 * 4_096)).unwrap();
    std::io::Write::write_all(&mut file, &[0; 4_096]).unwrap();
    for step in 3..6 {
        site.write(step * 100..step * 100 + 100);
        site.ship();
    }
    let mirror = site.start();
    until("the proof fails", || mirror.status().proof_problem.is_some());
    assert!(site.recovered().unwrap() == (sound, true));
}

#[test]
fn a_lost_owner_file_neither_hides_a_spare_nor_gives_it_to_another_key() {
    let site = Site::new();
    site.write(0..10);
    site.ship();
    let anothers = Folder::within(&site.home.path().join("share"), Key::generate());
    let owner = &site.part("owners")[0];
    std::fs::write(owner, "").unwrap();
    assert!(matches!(anothers.term(), Err(Error::WrongKey)));
    std::fs::remove_file(owner).unwrap();
    assert!(matches!(anothers.term(), Err(Error::WrongKey)));
    site.write(10..20);
    site.ship();
    site.assert_whole();
}
