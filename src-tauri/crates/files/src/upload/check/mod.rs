mod lacking;

mod resume;

mod prepared;

pub(crate) use prepared::Prepared;
pub(crate) use resume::each_unreached;
pub(crate) use resume::keep_for_resuming;
