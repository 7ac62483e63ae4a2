//! Moving AI's `.map` files.

use std::sync::Arc;

use super::map::Map;
use crate::base::grid::Size;
use crate::language::room::{Drawing, PLAIN_FLOOR, PLAIN_WALL, SharedMap};

const LAND: &[u8] = b".GS";
const WATER: &[u8] = b"W";
/// The format does not define `#`, but nobody means anything else by it.
const CLOSED: &[u8] = b"@OT#";

pub(super) fn has_header(text: &str) -> bool {
    ["type ", "height ", "width "].iter().any(|key| text.trim_start().starts_with(key))
}

/// Parses a map into one grid for land and, if it has water, another for water. Neither terrain can be entered from the
/// other.
pub(super) fn read(text: &str) -> Result<Map, String> {
    let mut lines = crate::base::text::lines(text.trim()).map(str::trim_end);
    let header: Vec<_> =
        lines.by_ref().take_while(|line| *line != "map").take(8).filter_map(|line| line.split_once(' ')).collect();
    let number = |key| header.iter().find(|(name, _)| *name == key).and_then(|(_, value)| value.trim().parse().ok());
    let (rows, cols) =
        number("height").zip(number("width")).ok_or("a Moving AI map has `height`, `width` and `map` lines")?;
    let size = Size::checked(rows, cols)?;
    if let Some((odd, line)) = lines.clone().enumerate().find(|(_, line)| line.len() != cols) {
        return Err(format!("its row {odd} has {} cells, not {cols}", line.len()));
    }
    if lines.clone().count() != rows {
        return Err(format!("it has {} rows, not {rows}", lines.count()));
    }
    if let Some(odd) = lines.clone().flat_map(str::chars).find(|letter| !matches!(letter, ' '..='~')) {
        return Err(format!("it has the character {odd:?}, but a cell is one letter of ASCII"));
    }
    let (mut land, mut water, mut own) = (Drawing::filled(size, PLAIN_WALL), None, [false; 128]);
    for (index, cell) in lines.flat_map(str::bytes).enumerate() {
        if LAND.contains(&cell) {
            land.set(index, PLAIN_FLOOR);
        } else if WATER.contains(&cell) {
            water.get_or_insert_with(|| Drawing::filled(size, PLAIN_WALL)).set(index, PLAIN_FLOOR);
        } else if !CLOSED.contains(&cell) {
            land.set(index, cell.into());
            own[usize::from(cell)] = true;
        }
    }
    let own_letters = (' '..='~').filter(|&letter| own[letter as usize]).map(String::from).collect();
    let water = water.map(|water| Arc::new(SharedMap::Drawing(water)));
    Ok(Map { water, own_letters, ..Map::of(SharedMap::Drawing(land)) })
}
