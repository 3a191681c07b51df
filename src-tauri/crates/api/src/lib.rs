//! The one list of operations. The window, the command line and HTTP all come in through [`Call`].

mod call;
mod certificates;
mod claim;
mod door;
mod files;
mod insight;
mod notifiers;
mod openapi;
mod operations;
mod picked;
mod schemas;
mod spare;
mod status_diagram;
mod typescript;
mod watches;

pub use call::{Call, Nothing, Operation, Progress, Reach, Stage};
pub use certificates::{DESK_CERTIFICATE_FILE, desk_guide};
pub use door::{Door, Sent};
pub use insight::Report;
pub use notifiers::TestSent;
pub use openapi::openapi;
pub use operations::{OPERATIONS, op};
pub use picked::{Access, Located, PickedFile, PickedFiles, unkept};
pub use spare::SpareStatus;
pub use status_diagram::with_status_diagram;
pub use typescript::typescript;
