mod lacking;

mod resume;

mod prepared;

pub(super) use prepared::Prepared;
pub(crate) use resume::each_unreached;
pub(super) use resume::keep_corrections;
