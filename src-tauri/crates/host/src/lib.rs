//! What the window and the command line share: the data folder, and all that runs unattended.

mod awake;
mod host;
mod logs;
mod spare;
mod timers;

use std::path::PathBuf;

use worktray_engine::{Actor, Engine, Error, Result};

pub use awake::stay_awake_for_work;
pub use host::Host;
pub use logs::log_to_file;
pub use spare::keeping_spare;
pub use worktray_runner::Stop;
pub use worktray_server::Server;

/// `WORKTRAY_HOME`, or else the platform's per-user data folder.
pub fn data_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("WORKTRAY_HOME").filter(|folder| !folder.is_empty());
    // Windows' installer takes "Worktray" for the program, a folder that people delete freely.
    let name = if cfg!(windows) { "Worktray Data" } else { "worktray" };
    // The local folder, since Windows copies the roaming one between computers.
    let usual = || Some(dirs::data_local_dir()?.join(name));
    let folder = chosen.map(PathBuf::from).or_else(usual);
    let folder =
        folder.ok_or_else(|| Error::storage("there is no home folder. Set WORKTRAY_HOME"))?;
    std::path::absolute(folder).map_err(Error::storage)
}

pub async fn open_store() -> Result<Engine> {
    Engine::open(&data_folder()?).await
}

/// The operating-system user, as administrator.
pub fn local_user() -> Actor {
    Actor::named(worktray_engine::user_name())
}
