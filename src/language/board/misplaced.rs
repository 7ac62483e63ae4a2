//! Builds the errors for a cell that is outside the room or on a wall. A remedy is offered only if it would make the
//! room valid.

use super::cells::Board;
use crate::base::budget::Abort;
use crate::base::grid::Cell;
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::language::room::{CellSpec, Details, PLAIN_WALL};
use crate::language::rule::tiles::WALL;

/// Yields the places that are given as coordinates, and skips the named corners.
fn numbered(places: &[CellSpec]) -> impl Iterator<Item = Cell> {
    places.iter().filter_map(|place| if let CellSpec::Cell(cell) = *place { Some(cell) } else { None })
}

impl Board {
    pub(super) fn check_inside(&self, what: &str, cell: Cell, details: &Details) -> Result<(), Abort> {
        if self.size.contains(cell) {
            return Ok(());
        }
        let caller = details.grid.caller;
        let mut remedies = Vec::new();
        if self.size.rows == 1 && cell.row > 0 {
            remedies.push(caller.words(
                "if the grid was flattened, give its size in `rows` and `cols` or `--size`",
                "if the grid was flattened, give its `rows` and `cols`",
            ));
        }
        let minus_one = |Cell { row, col }| Cell { row: row.saturating_sub(1), col: col.saturating_sub(1) };
        if self.origin == 0 && self.fits(details, minus_one) {
            let flag = "if rows and columns count from 1, say `--origin 1`";
            remedies.push(caller.words(flag, "rows and columns count from 0"));
        }
        remedies.extend(self.swapped_order_hint(details));
        let message = format!("the {what} {} is outside the {} room", cell.shown(self.origin), self.size);
        Err(RoomErrorKind::OutsideRoom.error(message).remedy(remedies.join("; ")).into())
    }

    pub(super) fn start_on_wall(&self, cell: Cell, details: &Details) -> RoomError {
        let symbol = &self.legend.symbols[self.symbol(cell) as usize].text;
        // Many datasets have 1, or true, for the cells that are open.
        let opposite = [("1", "0"), ("true", "false"), ("True", "False"), ("TRUE", "FALSE")]
            .into_iter()
            .find(|(one, _)| one == symbol);
        let is_by_default = self.symbol(cell) != PLAIN_WALL && self.legend.palette.tiles.is_by_default(WALL, symbol);
        let swapped = opposite.filter(|_| is_by_default).map(|(one, zero)| {
            let listed = |symbol: &str| if symbol.len() == 1 { symbol.to_owned() } else { format!("[{symbol}]") };
            let flags = format!("say `--tile floor={} --tile wall={}`", listed(one), listed(zero));
            format!(
                "if `{one}` is floor and `{zero}` is wall, {}",
                details.grid.caller.words(&*flags, "say so under `tiles`")
            )
        });
        let remedies: Vec<_> = swapped.as_deref().into_iter().chain(self.swapped_order_hint(details)).collect();
        RoomErrorKind::StartOnWall
            .error(format!("the start {} is on a wall", cell.shown(self.origin)))
            .remedy(remedies.join("; "))
    }

    /// Returns whether applying `change` to every coordinate would put all the cells inside the room, and no start on a
    /// wall.
    fn fits(&self, Details { poses, obstacles, .. }: &Details, change: impl Fn(Cell) -> Cell) -> bool {
        let mut all = numbered(&poses.starts).chain(numbered(&poses.goals)).chain(numbered(obstacles)).peekable();
        // Listed obstacles would move along with the starts, so the board's walls say nothing about them.
        let is_open = |cell| !obstacles.is_empty() || !self.has(WALL, change(cell));
        all.peek().is_some() && all.all(|cell| self.size.contains(change(cell))) && numbered(&poses.starts).all(is_open)
    }

    /// Suggests swapping rows and columns, if that would make the room valid.
    fn swapped_order_hint(&self, details: &Details) -> Option<&'static str> {
        let is_on_obstacle = numbered(&details.poses.starts)
            .next()
            .is_some_and(|start| numbered(&details.obstacles).any(|cell| cell == start));
        if is_on_obstacle || !self.fits(details, |Cell { row, col }| Cell { row: col, col: row }) {
            return None;
        }
        let flag = if details.pairs_are_xy? {
            "if its pairs are row and column, leave out `--xy`"
        } else {
            "if its pairs are x and y, say `--xy`"
        };
        Some(details.grid.caller.words(flag, r#"if its pairs are x and y, name them, as in `{"x": 3, "y": 2}`"#))
    }
}
