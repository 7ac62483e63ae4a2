//! A room laid out for one rule: a symbol for each cell, what the rule makes of each symbol, and the poses that won.

mod cells;
mod census;
mod legend;
mod load;
mod misplaced;
mod palette;
mod poses;
mod text;

pub(crate) use cells::Board;
pub(crate) use palette::{Kind, KindSet, OUTSIDE, Palette, Symbol};
