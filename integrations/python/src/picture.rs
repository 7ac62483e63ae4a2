//! One room as SVG.

use pyo3::prelude::*;
use roomwalk::{Evaluator, Options, View};

use crate::convert::{self, Given, exception};
use crate::interrupt::run_detached;
use crate::rule::Rule;

#[pyfunction]
pub fn picture(
    rule: &Rule,
    room: Bound<PyAny>,
    options: Given,
    at: Option<u64>,
    heat: Option<String>,
) -> PyResult<String> {
    let (py, options, (room, _)) = (room.py(), Options::from(options), convert::room(&room)?);
    let mut view = View::default();
    (view.at, view.heat) = (at, heat);
    run_detached(py, &options, || Evaluator::new(&rule.0, &options)?.picture(&room, &view))?.map_err(exception)
}
