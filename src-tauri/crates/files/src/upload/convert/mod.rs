mod evidence;

mod notation;

mod values;

mod currency;

mod orchestrator;

mod items;

pub(super) use currency::currency_code;
pub(super) use evidence::{ColumnStats, is_placeholder};
pub(super) use items::Converter;
pub(crate) use items::joined_reference;
pub(super) use notation::resolve_notations;
pub use values::time_cell;
pub(crate) use values::typed_cell;
pub(super) use values::{Converted, TWO_WAYS, boolean, value, written_number};
