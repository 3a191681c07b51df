mod evidence;

mod notation;

mod values;

mod currency;

mod orchestrator;

mod items;

pub(crate) use currency::currency_code;
pub(crate) use evidence::{ColumnStats, is_placeholder};
pub(crate) use items::Converter;
pub(crate) use items::joined_reference;
pub(crate) use notation::resolve_notations;
pub use values::time_cell;
pub(crate) use values::typed_cell;
pub(crate) use values::{Converted, TWO_WAYS, boolean, value, written_number};
