//! Results and states, as lists by column.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList};
use roomwalk::{Error, Evaluator, Options, Room, Source, Table, Value, ValueType};

use crate::convert::{self, Given, exception};
use crate::interrupt::run_detached;
use crate::rule::Rule;

/// Rooms are copied a chunk at a time, so that their text is never held twice over.
const CHUNK_BYTES: usize = 16 << 20;
/// However large the rooms, a chunk has enough of them to keep the threads busy.
const CHUNK_MIN_ROOMS: usize = 256;
/// Roughly what a room and its row take besides their text.
const ROOM_BYTES: usize = 512;

/// A column's name, pandas dtype and values.
pub type Column<'py> = (String, &'static str, Bound<'py, PyList>);
/// With the warnings.
pub type Columns<'py> = (Vec<Column<'py>>, Vec<String>);

/// `rooms` is a path, or an iterator of dicts. So many rooms come `before` them, which counts for the default ids. `kind` is
/// `results`, `states` or `edges`.
#[pyfunction]
pub fn table<'py>(
    rule: &Rule,
    rooms: Bound<'py, PyAny>,
    before: usize,
    options: Given,
    kind: &str,
) -> PyResult<Columns<'py>> {
    let mut options = Options::from(options);
    let of_states = if kind == "results" { Vec::new() } else { std::mem::take(&mut options.columns) };
    let of_states: Vec<_> = of_states.iter().map(String::as_str).collect();
    let evaluator = Evaluator::new(&rule.0, &options).map_err(exception)?;
    gather(rooms, before, &options, |source| match kind {
        "states" => evaluator.states_with(&of_states, source),
        "edges" => evaluator.edges(source),
        _ => evaluator.results(source),
    })
}

/// Adds a table's rows. The first table makes the columns.
pub fn extend<'py>(py: Python<'py>, columns: &mut Vec<Column<'py>>, table: &Table) -> PyResult<()> {
    if columns.is_empty() {
        columns.extend(
            table.columns().iter().map(|column| (column.name.clone(), dtype(column.value_type), PyList::empty(py))),
        );
    }
    let add_row =
        |row: &[Option<Value>]| columns.iter().zip(row).try_for_each(|((_, _, values), value)| append(values, value));
    table.rows().try_for_each(add_row)
}

/// Joins the tables that `fill` makes of the rooms, a chunk at a time.
pub fn gather<'py>(
    rooms: Bound<'py, PyAny>,
    before: usize,
    options: &Options,
    mut fill: impl FnMut(Source) -> Result<Table, Error> + Send,
) -> PyResult<Columns<'py>> {
    let (py, mut columns, mut warnings) = (rooms.py(), Vec::new(), Vec::new());
    let mut add = |source: Source| {
        let table = run_detached(py, options, || fill(source))?.map_err(exception)?;
        warnings.extend_from_slice(table.warnings());
        extend(py, &mut columns, &table)
    };
    if let Ok(path) = rooms.extract::<PathBuf>() {
        add(Source::Path(&path))?;
    } else {
        let (mut rooms, mut chunk, mut done) = (rooms.try_iter()?, Vec::new(), before);
        // There is always one chunk, so even no rooms have columns.
        loop {
            refill(&mut chunk, &mut rooms, done)?;
            add(Source::Rooms(&chunk))?;
            done += chunk.len();
            if chunk.len() < CHUNK_MIN_ROOMS {
                break;
            }
        }
    }
    Ok((columns, warnings))
}

/// Overwrites the rooms one by one: freed all at once, their memory would go back to the system and fault in again.
fn refill(chunk: &mut Vec<Room>, rooms: &mut Bound<PyIterator>, done: usize) -> PyResult<()> {
    let (mut count, mut bytes) = (0, 0);
    while bytes < CHUNK_BYTES || count < CHUNK_MIN_ROOMS {
        let Some(fields) = rooms.next() else { break };
        let (mut room, text_bytes) = convert::room(&fields?)?;
        // The library would count from the start of the chunk.
        if room.get("id").is_none_or(|id| id.trim_ascii().is_empty()) {
            room = room.with("id", (done + count + 1).to_string());
        }
        match chunk.get_mut(count) {
            Some(old) => *old = room,
            None => chunk.push(room),
        }
        count += 1;
        bytes += text_bytes + ROOM_BYTES;
    }
    chunk.truncate(count);
    Ok(())
}

fn dtype(value_type: ValueType) -> &'static str {
    match value_type {
        ValueType::Whole => "Int64",
        ValueType::Decimal | ValueType::Float => "Float64",
        ValueType::Bool => "boolean",
        _ => "string",
    }
}

fn append(values: &Bound<PyList>, value: &Option<Value>) -> PyResult<()> {
    match value {
        None => values.append(values.py().None()),
        Some(Value::Whole(number)) => values.append(number),
        Some(Value::Decimal(number)) => values.append(number.to_f64()),
        Some(Value::Float(number)) => values.append(number),
        Some(Value::Bool(holds)) => values.append(holds),
        Some(Value::Text(text)) => values.append(text),
        Some(other) => values.append(other.to_string()),
    }
}
