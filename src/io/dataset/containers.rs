//! Finds the rooms in a JSON or YAML map that is no room itself.
//!
//! ```text
//!   {version: 2, levels: [ROOM, ROOM]}      a list under any key, at any depth
//!   {first: ROOM, second: ROOM}             a room for each name
//!   {first: GRID, second: GRID}             a grid for each name
//! ```
//!
//! No room may go missing, and no field may be left out. So whatever else could be one is refused, until `--ignore` names it.

use super::dialect::Dialect;
use crate::base::text::{lines, quoted};

/// How many maps may lie round the rooms.
const MAX_DEPTH: usize = 4;

/// A value of either format.
pub(super) trait Tree: Copy {
    /// Each of these three is `None` for a value of another kind. A number is no text.
    fn entries(self) -> Option<Vec<(String, Self)>>;
    fn items(self) -> Option<Vec<Self>>;
    fn text(self) -> Option<String>;
}

/// Rooms or grids, each with its name if it has one.
type Rooms<T> = Vec<(Option<String>, T)>;

/// It gives `None` if the value holds no rooms, or is one. It lies in `depth` maps. An error comes with the
/// value that it is about.
pub(super) fn rooms_in<T: Tree>(value: T, dialect: &Dialect, depth: usize) -> Result<Option<Rooms<T>>, (String, T)> {
    if let Some(items) = value.items() {
        let lists_grids = || !is_grid(value, dialect) && items.iter().any(|&item| is_grid(item, dialect));
        let lists_rooms = items.iter().any(|&item| is_room(item, dialect)) || lists_grids();
        return Ok(lists_rooms.then(|| items.into_iter().map(|item| (None, item)).collect()));
    }
    let Some(mut entries) = value.entries().filter(|_| depth < MAX_DEPTH && !is_room(value, dialect)) else {
        return Ok(None);
    };
    entries.retain(|(name, _)| !dialect.is_ignored(name));
    let (mut named, mut inner, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for (name, value) in entries {
        // A list of cells could pass for a grid.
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
    // Beside anything else, a grid is more likely to be a room's field that has another name.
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

/// Whether it has several rows, and most of its symbols are tiles. One that has a slip in it must still count.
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
