//! Moving AI's `.map` files.

use crate::base::grid::Size;
use crate::language::room::{Drawing, PLAIN_FLOOR, PLAIN_WALL};

const LAND: &[u8] = b".GS";
const WATER: &[u8] = b"W";

/// The map for a query on land, and if it has water, for one on that. Neither can be entered from the other.
pub(super) fn read(text: &str) -> Result<(Drawing, Option<Drawing>), String> {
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
    let open_where = |terrain: &[u8]| {
        let mut drawing = Drawing::filled(size, PLAIN_WALL);
        for (index, _) in lines.clone().flat_map(str::bytes).enumerate().filter(|(_, cell)| terrain.contains(cell)) {
            drawing.set(index, PLAIN_FLOOR);
        }
        drawing
    };
    let has_water = lines.clone().any(|line| line.as_bytes().contains(&WATER[0]));
    Ok((open_where(LAND), has_water.then(|| open_where(WATER))))
}
