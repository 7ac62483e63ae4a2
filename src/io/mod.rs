//! Datasets in, results out, and the batch run between them.

pub(crate) mod batch;
pub(crate) mod dataset;
pub(crate) mod results;
