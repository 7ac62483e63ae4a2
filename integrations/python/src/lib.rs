//! `roomwalk._native`: the library's calls, with every field as text. The Python package wraps it.

mod interrupt;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyIterator, PyList};
use roomwalk::{Error, Options, Room, Value, ValueType};

/// Rooms are copied a chunk at a time, so that their text is never held twice over.
const CHUNK_BYTES: usize = 16 << 20;
/// However large the rooms, a chunk has enough of them to keep the threads busy.
const CHUNK_MIN_ROOMS: usize = 256;
/// Roughly what a room and its row take besides their text.
const ROOM_BYTES: usize = 512;

pyo3::create_exception!(roomwalk, RuleError, PyValueError, "A rule cannot be read, or has errors.");

fn exception(error: Error) -> PyErr {
    match error {
        Error::Rule { .. } => RuleError::new_err(error.to_string()),
        Error::Io { .. } => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

#[pyclass(frozen)]
struct Rule(roomwalk::Rule);

#[pymethods]
impl Rule {
    #[staticmethod]
    fn load(name_or_path: &str) -> PyResult<Self> {
        roomwalk::Rule::load(name_or_path).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn from_yaml(text: &str) -> PyResult<Self> {
        roomwalk::Rule::from_yaml(text).map(Self).map_err(exception)
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn yaml(&self) -> &str {
        self.0.yaml()
    }
}

/// A column's name, pandas dtype and values.
type Column<'py> = (String, &'static str, Bound<'py, PyList>);

#[pyfunction]
fn evaluate<'py>(
    rule: &Rule,
    mut rooms: Bound<'py, PyIterator>,
    params: Vec<(String, String)>,
    columns: Vec<String>,
    replay: Option<String>,
    threads: Option<usize>,
) -> PyResult<Vec<Column<'py>>> {
    let py = rooms.py();
    let cancel = Arc::new(AtomicBool::new(false));
    let mut options = Options::default();
    (options.params, options.columns, options.replay, options.threads) = (params, columns, replay, threads);
    options.cancel = Some(cancel.clone());
    let evaluator = roomwalk::Evaluator::new(&rule.0, &options).map_err(exception)?;

    let results: Vec<Column> = (evaluator.columns().iter())
        .map(|column| (column.name.clone(), dtype(column.value_type), PyList::empty(py)))
        .collect();
    let (mut chunk, mut done) = (Vec::new(), 0);
    loop {
        refill(&mut chunk, &mut rooms, done)?;
        if chunk.is_empty() {
            return Ok(results);
        }
        let rows = interrupt::run_detached(py, &cancel, || evaluator.evaluate_all(&chunk))?.map_err(exception)?;
        for row in &rows {
            for ((_, _, values), value) in results.iter().zip(row.values()) {
                append(values, value.as_ref())?;
            }
        }
        done += chunk.len();
    }
}

/// Overwrites the rooms one by one: freed all at once, their memory would go back to the system and fault in again.
fn refill(chunk: &mut Vec<Room>, rooms: &mut Bound<PyIterator>, done: usize) -> PyResult<()> {
    let (mut count, mut bytes) = (0, 0);
    while bytes < CHUNK_BYTES || count < CHUNK_MIN_ROOMS {
        let Some(fields) = rooms.next() else { break };
        let mut room = Room::new();
        for (name, text) in fields?.cast::<PyDict>()? {
            let (name, text): (PyBackedStr, PyBackedStr) = (name.extract()?, text.extract()?);
            bytes += text.len();
            room = room.with(&name, &*text);
        }
        // The library would count from the start of the chunk.
        if room.get("id").is_none_or(|id| id.trim_ascii().is_empty()) {
            room = room.with("id", (done + count + 1).to_string());
        }
        match chunk.get_mut(count) {
            Some(old) => *old = room,
            None => chunk.push(room),
        }
        count += 1;
        bytes += ROOM_BYTES;
    }
    chunk.truncate(count);
    Ok(())
}

fn dtype(value_type: ValueType) -> &'static str {
    match value_type {
        ValueType::Whole => "Int64",
        ValueType::Decimal => "Float64",
        ValueType::Bool => "boolean",
        _ => "string",
    }
}

fn append(values: &Bound<PyList>, value: Option<&Value>) -> PyResult<()> {
    match value {
        None => values.append(values.py().None()),
        Some(Value::Whole(number)) => values.append(number),
        Some(Value::Decimal(number)) => values.append(number.to_f64()),
        Some(Value::Bool(holds)) => values.append(holds),
        Some(Value::Text(text)) => values.append(text),
        Some(other) => values.append(other.to_string()),
    }
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("RuleError", module.py().get_type::<RuleError>())?;
    module.add_class::<Rule>()?;
    module.add_function(wrap_pyfunction!(evaluate, module)?)
}
