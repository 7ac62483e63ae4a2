//! Generates random rooms. A room depends only on the options, the seed and its position in the output.
//!
//! Datasets made with one release must come out the same in the next, so nothing here may change the order or the
//! number of random draws. ChaCha8 is fixed by its specification, and no draw of a room involves a float.

mod format;
mod rng;
mod shapes;
mod sizes;
pub(crate) mod symbols;
mod variable;

pub(crate) use format::{RoomFormat, can_show_heading, show_heading};
pub(crate) use rng::SeededRng;
pub(crate) use sizes::{Border, Sizes};
pub(crate) use variable::{Domain, VariedField};

use std::sync::Arc;

use crate::base::budget::Limits;
use crate::base::caller::Caller;
use crate::base::datum::Datum;
use crate::base::decimal::Decimal;
use crate::base::grid::{Direction, Size};
use crate::base::outcome::Limit;
use crate::base::text::grouped;
use crate::base::value::Value;
use crate::io::batch::pipeline::Work;
use crate::io::dataset::Dialect;
use crate::io::results::RowWriter;
use crate::language::room::{Drawing, PLAIN_FLOOR, write_grid};
use crate::language::rule::tiles::Tiles;

/// The random stream for a room's size and variables. It is separate from the stream for the cells and the heading, so
/// that varying a field does not change those.
const VARIABLES_STREAM: u64 = 1;
/// The memory needed for each cell: its wall flag, its symbol, its entry in a list of cells, and later its text.
const BYTES_PER_CELL: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum RoomShape {
    /// Each cell is a wall by chance
    Scatter,
    /// Corridors, with one way between any two cells unless there are --loops
    Maze,
    /// Smooth, connected caverns
    Cave,
}

/// The options that describe the rooms to generate.
pub(crate) struct Recipe {
    pub shape: RoomShape,
    /// The sizes that a room may have, not counting its border.
    pub sizes: Sizes,
    pub border: Border,
    pub seed: u64,
    pub walls: Option<Decimal>,
    pub loops: Option<Decimal>,
    pub floor_and_wall: [String; 2],
    pub marks: Vec<String>,
    pub variables: Vec<VariedField>,
    /// The tile classes that the grids will be read with.
    pub tiles: Tiles,
    /// Whether the rule that will read the rooms may need their heading.
    pub needs_heading: bool,
}

pub(crate) struct Generator {
    recipe: Recipe,
    format: RoomFormat,
    dialect: Arc<Dialect>,
    limits: Limits,
    names: Vec<String>,
}

impl Generator {
    pub fn new(mut recipe: Recipe, format: RoomFormat, dialect: Arc<Dialect>, limits: Limits) -> Result<Self, String> {
        let Recipe { shape, walls, loops, ref marks, sizes: Sizes { most: size, .. }, .. } = recipe;
        let varies = |name| recipe.variables.iter().any(|variable| variable.name == name && variable.is_share());
        match shape {
            RoomShape::Maze if walls.is_some() || varies("walls") => {
                return Err("a maze has no --walls; --loops opens it up".to_owned());
            }
            RoomShape::Scatter | RoomShape::Cave if loops.is_some() || varies("loops") => {
                return Err("--loops is for mazes".to_owned());
            }
            _ if walls.or(loops).is_some() && (varies("walls") || varies("loops")) => {
                return Err("the share is given by an option of its own and by --vary; leave one out".to_owned());
            }
            _ if marks.len() > size.area() => {
                return Err(format!("a room of {} has no place for {} marks", recipe.border.around(size), marks.len()));
            }
            _ if (BYTES_PER_CELL * size.area()) as u64 > limits.memory => {
                let bytes = grouped((BYTES_PER_CELL * size.area()) as u64);
                return Err(format!("making a room of {size} takes {bytes} bytes of memory, more than --max-memory"));
            }
            _ if marks.iter().any(|mark| mark.contains(char::is_control)) => {
                return Err("--marks takes printable symbols".to_owned());
            }
            _ => {}
        }
        recipe.variables.retain(|variable| variable.name != "heading");
        let varying = recipe.variables.iter().map(|variable| variable.name.clone());
        format.check(
            recipe.floor_and_wall.iter().chain(&recipe.marks),
            recipe.variables.iter().filter(|variable| !variable.is_share()).map(|variable| &variable.name),
        )?;
        let names = ["id", "grid", "heading"].map(str::to_owned).into_iter().chain(varying).collect();
        Ok(Self { recipe, format, dialect, limits, names })
    }

    /// Returns the bytes that precede the first room in a file of `count` rooms.
    pub fn header(&self, count: u64) -> Vec<u8> {
        let RoomFormat::Rows(format) = self.format else { return Vec::new() };
        let mut header = RowWriter::new(format, &self.names, false).header();
        if count == 0 {
            header.extend(format.no_rows());
        }
        header
    }

    /// Returns the room's cells and its heading. `drawn` is its share of walls or loops, if that varies.
    fn room(&self, position: u64, size: Size, drawn: Option<Decimal>) -> Result<(Drawing, Direction), Limit> {
        let Recipe { shape, seed, walls, loops, floor_and_wall, marks, border, .. } = &self.recipe;
        let (mut rng, budget) = (SeededRng::new(*seed, position), &self.limits.begin());
        let share = |percent: i128| drawn.or(*walls).or(*loops).unwrap_or(Decimal(Decimal::SCALE * percent / 100));
        let walls = match shape {
            RoomShape::Scatter => shapes::scatter(size, share(20), &mut rng, budget),
            RoomShape::Maze => shapes::maze(size, share(0), &mut rng, budget),
            RoomShape::Cave => shapes::cave(size, share(45), &mut rng, budget),
        }?;
        let mut drawing = Drawing::filled(border.around(size), PLAIN_FLOOR);
        let symbols = floor_and_wall.each_ref().map(|symbol| drawing.symbol(symbol));
        border.draw(&mut drawing, symbols[1]);
        for (at, &is_wall) in walls.iter().enumerate() {
            drawing.set(border.index(size, at), symbols[usize::from(is_wall)]);
        }
        let (mut free, mut others): (Vec<_>, Vec<_>) = (0..size.area() as u32).partition(|&at| !walls[at as usize]);
        for mark in marks {
            // If no free cell is left, the mark replaces a wall.
            let places = if free.is_empty() { &mut others } else { &mut free };
            let at = places.swap_remove(rng.below(places.len())) as usize;
            drawing.draw(border.index(size, at), mark, budget)?;
        }
        Ok((drawing, Direction::NORTH.rotated(2 * rng.below(4) as i64)))
    }

    /// Makes the rooms at these positions, and returns their text.
    fn rooms(&self, positions: impl Iterator<Item = u64>) -> Result<Vec<u8>, String> {
        let Recipe { seed, sizes, marks, variables, tiles, needs_heading, .. } = &self.recipe;
        let (mut levels, mut rows, all_tiles) = (Vec::new(), None, std::slice::from_ref(tiles));
        for position in positions {
            let mut rng = SeededRng::with_stream(*seed, position, VARIABLES_STREAM);
            let size = sizes.draw(marks.len(), &mut rng);
            let values: Vec<_> = variables.iter().map(|variable| variable.draw(&mut rng)).collect();
            let share = variables.iter().position(VariedField::is_share).and_then(|at| values[at].as_ref());
            let room = self.room(position, size, share.map(Value::decimal));
            let (mut drawing, heading) =
                room.map_err(|limit| self.limits.error(limit.into(), 0, Caller::CommandLine).to_string())?;
            match self.format {
                RoomFormat::Rows(format) => {
                    let grid = write_grid(&drawing, '/', all_tiles);
                    let usual = [
                        Datum::Whole(position as i64 + 1),
                        Datum::Text(grid.into()),
                        Datum::Text(heading.name().into()),
                    ];
                    let varying = values.iter().map(|value| value.as_ref().map_or(Datum::Empty, Datum::from));
                    let rows = rows.get_or_insert_with(|| RowWriter::new(format, &self.names, false));
                    rows.write(usual.into_iter().chain(varying));
                }
                RoomFormat::Grids(format) => {
                    if *needs_heading {
                        show_heading(&mut drawing, tiles, heading);
                    }
                    let level = format.level(&[(position + 1).to_string()], &drawing, &self.dialect, all_tiles)?;
                    levels.extend(level.into_bytes());
                }
            }
        }
        Ok(rows.map_or(levels, RowWriter::finish))
    }
}

impl Work for Generator {
    type Batch = usize;
    type Chunk = Result<Vec<u8>, String>;

    fn len(count: &usize) -> usize {
        *count
    }

    fn bytes(&self, chunk: &Self::Chunk) -> usize {
        chunk.as_ref().map_or(0, Vec::len)
    }

    fn worker(&self) -> impl FnMut(&usize, &mut dyn Iterator<Item = (usize, u64)>) -> Self::Chunk {
        |_, items| self.rooms(items.map(|(_, position)| position))
    }
}
