//! Long rows and their summary. A tally travels as JSON, so that it can go from one process to another.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use roomwalk::{Options, Study, Tally};

use crate::convert::{Given, exception};
use crate::rule::Rule;
use crate::tables::{Column, Columns, extend, gather};

/// `_options.Study`.
#[derive(FromPyObject)]
pub struct GivenStudy {
    sweep: Vec<(String, Vec<String>)>,
    by: Vec<String>,
    measure: Option<String>,
    maximize: bool,
}

#[pyclass(frozen)]
pub struct Comparison(roomwalk::Comparison, Options);

fn bad_tally(error: serde_json::Error) -> PyErr {
    PyValueError::new_err(format!("a worker's counts cannot be read; see that all run the same release: {error}"))
}

#[pymethods]
impl Comparison {
    #[new]
    fn new(rules: Vec<(String, PyRef<Rule>)>, given: GivenStudy, options: Given) -> PyResult<Self> {
        let (mut study, options) = (Study::default(), Options::from(options));
        (study.sweep, study.by, study.measure, study.maximize) = (given.sweep, given.by, given.measure, given.maximize);
        let rules: Vec<_> = rules.into_iter().map(|(name, rule)| (name, rule.0.clone())).collect();
        Ok(Self(roomwalk::Comparison::new(&rules, &study, &options).map_err(exception)?, options))
    }

    /// The rooms are as for `table`. The tally is empty unless they are `counted`.
    fn rows<'py>(&self, rooms: Bound<'py, PyAny>, before: usize, counted: bool) -> PyResult<(Columns<'py>, String)> {
        let mut tally = Tally::default();
        let columns = gather(rooms, before, &self.1, |source| self.0.results(source, counted.then_some(&mut tally)))?;
        Ok((columns, serde_json::to_string(&tally).map_err(bad_tally)?))
    }

    fn summary<'py>(&self, py: Python<'py>, tallies: Vec<String>) -> PyResult<Vec<Column<'py>>> {
        let (mut all, mut columns) = (Tally::default(), Vec::new());
        for tally in tallies {
            all.merge(serde_json::from_str(&tally).map_err(bad_tally)?);
        }
        extend(py, &mut columns, &self.0.summary(&all).map_err(exception)?)?;
        Ok(columns)
    }
}
