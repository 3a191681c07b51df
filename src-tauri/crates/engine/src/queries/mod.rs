//! What can be asked without changing anything.

pub(crate) mod attached;
pub(crate) mod audit;
pub(crate) mod backlog;
pub(crate) mod case_history;
mod case_search;
pub(crate) mod causes;
pub(crate) mod columns;
pub(crate) mod criteria;
pub(crate) mod fields;
pub(crate) mod figures;
pub(crate) mod filter;
pub(crate) mod fit;
pub(crate) mod forecast_input;
pub(crate) mod history;
pub(crate) mod ledger;
pub(crate) mod loads;
pub(crate) mod matching;
pub(crate) mod monitor;
pub(crate) mod pages;
pub(crate) mod queue_list;
pub(crate) mod report_detail;
pub(crate) mod report_rows;
pub(crate) mod reviewers;
mod risk;
pub(crate) mod rows;
pub(crate) mod runs_as;
mod scan;
mod sorting;

pub(crate) mod field_types;
pub(crate) mod stored_values;
pub(crate) mod totals;
pub(crate) mod trials;
pub(crate) mod triggers;
