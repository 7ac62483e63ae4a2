//! Finds the rooms in a JSON or YAML map that is not itself a room.
//!
//! ```text
//!   {version: 2, levels: [ROOM, ROOM]}      a list under any key, at any depth
//!   {first: ROOM, second: ROOM}             a room for each name
//!   {first: GRID, second: GRID}             a grid for each name
//! ```
//!
//! No room or field may be dropped silently. So any other entry that could be one is an error, unless `--ignore` names
//! it.

use super::dialect::Dialect;
use crate::base::text::{lines, quoted};

/// The greatest number of nested maps that may enclose the rooms.
const MAX_DEPTH: usize = 4;

/// A JSON or YAML value. Each method returns `None` for a value of another kind, and a JSON number is not text.
pub(super) trait Tree: Copy {
    fn entries(self) -> Option<Vec<(String, Self)>>;
    fn items(self) -> Option<Vec<Self>>;
    fn text(self) -> Option<String>;
}

/// Rooms or grids, each with its name if it has one.
type NamedRooms<T> = Vec<(Option<String>, T)>;

/// Returns the rooms that `value` contains, or `None` if it contains none or is itself a room. `depth` is the number of
/// maps that enclose it. An error is paired with the value that caused it.
pub(super) fn rooms_in<T: Tree>(
    value: T,
    dialect: &Dialect,
    depth: usize,
) -> Result<Option<NamedRooms<T>>, (String, T)> {
    if let Some(items) = value.items() {
        let lists_grids = || !is_grid(value, dialect) && items.iter().any(|&item| is_grid(item, dialect));
        let lists_rooms = items.iter().any(|&item| is_room(item, dialect)) || lists_grids();
        return Ok(lists_rooms.then(|| items.into_iter().map(|item| (None, item)).collect()));
    }
    let Some(mut entries) = value.entries().filter(|_| depth < MAX_DEPTH && !is_room(value, dialect)) else {
        return Ok(None);
    };
    entries.retain(|(name, _)| !dialect.is_ignored(name));
    // The entries are sorted into rooms or grids (`named`), containers of rooms (`inner`), and everything else.
    let (mut named, mut inner, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for (name, value) in entries {
        // A room's field is set aside first, because a list of cells could be mistaken for a grid.
        if dialect.check_beside_rooms(&name).is_err() {
            others.push((name, value));
            continue;
        }
        match rooms_in(value, dialect, depth + 1)? {
            Some(rooms) => inner.push((name, value, rooms)),
            None if is_room(value, dialect) || is_grid(value, dialect) => named.push((name, value)),
            None => others.push((name, value)),
        }
    }
    let has_rooms = named.iter().any(|&(_, value)| is_room(value, dialect));
    // If the map has other entries too, a grid is more likely to be one room's field under an unknown name.
    let has_only_grids = named.len() > 1 && others.is_empty();
    if inner.is_empty() && !has_rooms && !has_only_grids && (depth == 0 || named.len() <= others.len()) {
        return Ok(None);
    }
    for (name, value) in &others {
        dialect.check_beside_rooms(name).map_err(|cause| (cause, *value))?;
    }
    let mut inner = inner.into_iter();
    if let Some((first, _, rooms)) = inner.next() {
        let second = inner.map(|(name, value, _)| (name, value)).chain(named).next();
        return second.map_or(Ok(Some(rooms)), |(name, value)| Err((dialect.second_list(&name, &first), value)));
    }
    let could_be_room = |(_, value): &&(String, T)| !has_rooms || value.entries().is_some();
    if let Some((name, value)) = others.iter().find(could_be_room) {
        let advice = format!("mend it, or pass it over with {}", dialect.ignore_option(name));
        return Err((format!("{} stands among rooms, but does not read as one; {advice}", quoted(name)), *value));
    }
    Ok(Some(named.into_iter().map(|(name, value)| (Some(name), value)).collect()))
}

fn is_room(value: impl Tree, dialect: &Dialect) -> bool {
    value.entries().is_some_and(|entries| entries.iter().any(|(name, _)| dialect.marks_room(name)))
}

/// Returns whether the value has several rows and consists mostly of tiles. The test is lenient, so that a grid with a
/// typo is still recognized.
fn is_grid<T: Tree>(value: T, dialect: &Dialect) -> bool {
    let is_drawn = |text: &str| {
        let symbols = || text.split_inclusive(|_| true).filter(|symbol| !" ,/\r\n".contains(symbol)).take(200);
        2 * symbols().filter(|symbol| dialect.knows(symbol)).count() > symbols().count()
    };
    let is_cell = |cell: T| {
        cell.items().is_none()
            && cell.entries().is_none()
            && cell.text().is_none_or(|text| text.chars().count() < 2 || dialect.knows(&text))
    };
    let is_row = |row: T| match (row.text(), row.items()) {
        (Some(text), _) => text.len() > 1 && is_drawn(&text) && !text.contains(['\n', '/']),
        (_, Some(cells)) => cells.into_iter().all(is_cell),
        _ => false,
    };
    match value.text() {
        Some(text) => is_drawn(&text) && (lines(text.trim()).count() > 1 || text.contains('/')),
        None => value.items().is_some_and(|rows| rows.len() > 1 && is_row(rows[0])),
    }
}
