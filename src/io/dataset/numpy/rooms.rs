//! Converts arrays into one line of JSON per room.

use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use super::archive::{self, Bytes};
use super::array::{Elements, NpyArray, string};
use crate::base::budget::Limits;
use crate::base::grid::MAX_CELLS;
use crate::base::text::{listed, quoted};
use crate::io::dataset::bytes::{MAX_RECORD, extension, too_large};
use crate::io::dataset::dialect::Dialect;

/// An array that nothing asks for is a field only if it has at most this many elements for each room.
const MAX_UNASKED: usize = 16;

/// Returns a reader that yields the file's rooms as JSON Lines. `raw` is the file's content, but an archive is reopened
/// from `path`.
pub(in crate::io::dataset) fn open(raw: Bytes, path: &Path, dialect: &Dialect) -> io::Result<Bytes> {
    let members = if extension(path) == "npz" {
        archive::members(path, &dialect.options.storage)?
    } else {
        vec![(String::new(), raw)]
    };
    let mut arrays: Vec<_> = members.into_iter().map(|(name, bytes)| (name, NpyArray::open(bytes))).collect();
    let (name, grid) = arrays.remove(find_grid_array(&arrays, dialect)?);
    let grid = grid.map_err(|error| about(&name, error))?;
    let (count, shape) = count_and_shape(&grid.shape).map_err(|error| about(&name, error))?;
    let elements = grid.elements(&dialect.limits).map_err(|error| about(&name, error))?;
    let mut fields = vec![ArrayField { name: dialect.name_for("grid").to_owned(), shape, elements }];
    for (name, array) in arrays.into_iter().filter(|(name, _)| !dialect.is_ignored(name)) {
        let is_asked = dialect.is_read(&name) || dialect.is_named(&name);
        match array.and_then(|array| ArrayField::new(&name, array, count, &dialect.limits)) {
            Ok(field) if is_asked || field.shape.iter().product::<usize>() <= MAX_UNASKED => fields.push(field),
            Err(error) if is_asked => return Err(about(&name, error)),
            _ => {}
        }
    }
    let limits = dialect.limits.clone();
    Ok(Box::new(JsonLinesReader { fields, left: count.unwrap_or(1), line: Cursor::default(), limits }))
}

fn about(name: &str, error: io::Error) -> io::Error {
    if name.is_empty() { error } else { io::Error::other(format!("the array {}: {error}", quoted(name))) }
}

/// Returns the index of the array that has the grid's name, or else of the only array that could hold grids.
fn find_grid_array(arrays: &[(String, io::Result<NpyArray>)], dialect: &Dialect) -> io::Result<usize> {
    let places = || 0..arrays.len();
    let is_grid =
        |&place: &usize| arrays[place].0.is_empty() || dialect.keys(&arrays[place].0).iter().any(|key| key == "grid");
    let axes = |place: usize| arrays[place].1.as_ref().map_or(0, |array| array.shape.len());
    let deepest = places().map(axes).max().unwrap_or(0);
    let likely: Vec<_> =
        places().filter(|&place| axes(place) == deepest && !dialect.is_read(&arrays[place].0)).collect();
    match (places().find(is_grid), &likely[..]) {
        (Some(place), _) => Ok(place),
        (_, &[only]) if dialect.name_for("grid") == "grid" => Ok(only),
        _ => {
            let example = likely.first().map_or("NAME", |&place| &arrays[place].0);
            let flag = format!("say which has the grids, as in {}", quoted(&format!("--column grid={example}")));
            let advice = dialect.options.caller.words(&*flag, "the one with the grids must be named `grid`");
            let names = listed(arrays.iter().map(|(name, _)| name));
            Err(io::Error::other(format!("it has the arrays {names}; {advice}")))
        }
    }
}

/// Returns the number of rooms, if the grids are a stack, and the shape of one room. A fourth axis of length 1, such as
/// an image's single channel, is dropped.
fn count_and_shape(shape: &[usize]) -> io::Result<(Option<usize>, Vec<usize>)> {
    let fits = |rows: usize, cols: usize| (1..=MAX_CELLS).contains(&(rows * cols));
    match *shape {
        [rows, cols] if fits(rows, cols) => Ok((None, vec![rows, cols])),
        [count, rows, cols] | [count, 1, rows, cols] | [count, rows, cols, 1] if fits(rows, cols) => {
            Ok((Some(count), vec![rows, cols]))
        }
        _ => Err(io::Error::other(format!(
            "its shape is {shape:?}, but a room has two axes and 1 to 2^26 cells, and a stack of rooms has three axes"
        ))),
    }
}

struct ArrayField {
    name: String,
    /// The shape of the field's value in one room.
    shape: Vec<usize>,
    elements: Elements,
}

impl ArrayField {
    /// Creates a field from an array. `count` is the number of rooms, if the grids are a stack.
    fn new(name: &str, array: NpyArray, count: Option<usize>, limits: &Limits) -> io::Result<Self> {
        let is_scalar = array.shape.is_empty();
        let shape = match (count, &array.shape[..]) {
            (None, shape) | (_, shape @ []) => shape.to_vec(),
            (Some(count), [first, shape @ ..]) if *first == count => shape.to_vec(),
            (Some(count), shape) => {
                return Err(io::Error::other(format!("its shape is {shape:?}, but there are {count} rooms")));
            }
        };
        let mut elements = array.elements(limits)?;
        // A scalar applies to every room, so its one element is repeated.
        if is_scalar {
            let mut value = Vec::new();
            elements(&mut value)?;
            elements = Box::new(move |json| json.write_all(&value));
        }
        Ok(Self { name: name.to_owned(), shape, elements })
    }
}

/// Writes the next elements as nested lists of the given shape.
fn write_nested(shape: &[usize], elements: &mut Elements, json: &mut Vec<u8>, limits: &Limits) -> io::Result<()> {
    let Some((&length, inner)) = shape.split_first() else { return elements(json) };
    json.push(b'[');
    for place in 0..length {
        if place > 0 {
            json.push(b',');
        }
        write_nested(inner, elements, json, limits)?;
        if json.len() > MAX_RECORD {
            return Err(io::Error::other(too_large()));
        }
        if json.len() as u64 > limits.memory {
            return Err(io::Error::other("one room is past the limit on memory"));
        }
    }
    json.push(b']');
    Ok(())
}

/// Rewrites the grid that begins at `start` with each row as a string, if all its cells are single digits. That form is
/// much quicker to parse.
fn join_digits(json: &mut Vec<u8>, start: usize, [rows, cols]: [usize; 2]) {
    if cols > 2 && rows > 1 && json.len() - start == 1 + rows * (2 * cols + 2) {
        let listed = json.split_off(start + 1);
        for row in listed.chunks(2 * cols + 2) {
            json.push(b'"');
            json.extend(row[1..2 * cols].iter().step_by(2));
            json.extend([b'"', row[2 * cols + 1]]);
        }
    }
}

struct JsonLinesReader {
    /// The fields of each room, beginning with the grid.
    fields: Vec<ArrayField>,
    left: usize,
    line: Cursor<Vec<u8>>,
    limits: Limits,
}

impl JsonLinesReader {
    fn write_line(&mut self) -> io::Result<()> {
        self.line.set_position(0);
        let json = self.line.get_mut();
        json.clear();
        for (place, ArrayField { name, shape, elements }) in self.fields.iter_mut().enumerate() {
            json.push(if place == 0 { b'{' } else { b',' });
            string(name, json);
            json.push(b':');
            let start = json.len();
            write_nested(shape, elements, json, &self.limits)?;
            if place == 0 {
                join_digits(json, start, [shape[0], shape[1]]);
            }
        }
        json.extend(b"}\n");
        Ok(())
    }
}

impl Read for JsonLinesReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 && self.left > 0 {
            self.left -= 1;
            let is_cut_short = |error: &io::Error| error.kind() == io::ErrorKind::UnexpectedEof;
            self.write_line()
                .map_err(|error| if is_cut_short(&error) { io::Error::other("it is cut short") } else { error })?;
        }
        self.line.read(buffer)
    }
}
