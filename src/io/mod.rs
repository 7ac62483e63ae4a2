//! Reads datasets, writes results, and schedules the batch run between the two.

pub(crate) mod batch;
pub(crate) mod dataset;
pub(crate) mod results;
