//! A room laid out for one rule: a symbol for each cell, the meaning of each symbol under the rule, and the resolved
//! starts and goals.

mod cells;
mod census;
mod legend;
mod load;
mod misplaced;
mod palette;
mod poses;
mod text;

pub(crate) use cells::Board;
pub(crate) use palette::{KindSet, OUTSIDE, Palette, Symbol, TileKind};
