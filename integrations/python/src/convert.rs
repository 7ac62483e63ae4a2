//! Rooms, options and errors, from Python's forms to the library's and back.

use std::sync::Arc;
use std::time::Duration;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use roomwalk::{Error, Illegal, Options, Room};

pyo3::create_exception!(roomwalk, RuleError, PyValueError, "A rule cannot be read, or has errors.");

pub fn exception(error: Error) -> PyErr {
    match error {
        Error::Rule { .. } => RuleError::new_err(error.to_string()),
        Error::Io { .. } => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// `_options.Options`, whose values are checked already.
#[derive(FromPyObject)]
pub struct Given {
    params: Vec<(String, String)>,
    tiles: Vec<(String, String)>,
    unknown: Option<String>,
    columns: Vec<String>,
    keep: Vec<String>,
    ignore: Vec<String>,
    replay: Option<String>,
    extract: Option<String>,
    any: bool,
    stays: bool,
    threads: Option<usize>,
    max_steps: Option<u64>,
    max_memory: Option<u64>,
    timeout: Option<f64>,
}

impl From<Given> for Options {
    fn from(given: Given) -> Self {
        let mut options = Self::default();
        options.params = given.params;
        options.tiles = given.tiles;
        options.unknown = given.unknown;
        options.columns = given.columns;
        options.keep = given.keep;
        options.ignore = given.ignore;
        options.replay = given.replay;
        options.extract = given.extract;
        options.any = given.any;
        options.illegal = if given.stays { Illegal::Stay } else { Illegal::Stop };
        options.threads = given.threads;
        options.max_steps = given.max_steps;
        options.max_memory = given.max_memory;
        // One too long to hold is no limit.
        options.timeout = given.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        options.cancel = Some(Arc::default());
        options
    }
}

/// The room that a dict of texts gives, and the bytes of those.
pub fn room(fields: &Bound<PyAny>) -> PyResult<(Room, usize)> {
    let fields = fields.cast::<PyDict>()?.iter().map(|(name, text)| Ok((name.extract()?, text.extract()?)));
    let fields: Vec<(String, String)> = fields.collect::<PyResult<_>>()?;
    let bytes = fields.iter().map(|(_, text)| text.len()).sum();
    Ok((fields.into_iter().collect(), bytes))
}
