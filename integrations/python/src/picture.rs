//! One room as SVG.

use pyo3::prelude::*;
use roomwalk::{Evaluator, Options};

use crate::convert::{self, Given, exception};
use crate::interrupt::run_detached;
use crate::rule::Rule;

#[pyfunction]
pub fn picture(rule: &Rule, room: Bound<PyAny>, options: Given, at: Option<u64>, heat: Option<&str>) -> PyResult<String> {
    let (py, options, (room, _)) = (room.py(), Options::from(options), convert::room(&room)?);
    run_detached(py, &options, || Evaluator::new(&rule.0, &options)?.picture(&room, at, heat))?.map_err(exception)
}
