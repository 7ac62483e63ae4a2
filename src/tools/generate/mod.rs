//! Makes rooms. A room depends on its options, its seed and its position alone.
//!
//! Datasets made with one release must come out the same in the next, so nothing here may change the order or the
//! number of random draws. ChaCha8 is fixed by its specification, and no draw of a room involves a float.

mod dice;
mod shapes;
mod sizes;
pub(crate) mod symbols;
mod variable;

pub(crate) use dice::Dice;
pub(crate) use sizes::Sizes;
pub(crate) use variable::{Variable, Varies};

use crate::base::budget::Limits;
use crate::base::datum::Datum;
use crate::base::decimal::Decimal;
use crate::base::grid::{Direction, Size};
use crate::base::outcome::Limit;
use crate::base::text::grouped;
use crate::base::value::Value;
use crate::io::batch::pipeline::Work;
use crate::io::results::{RowFormat, RowWriter};
use crate::language::room::{Drawing, PLAIN_FLOOR, write_grid};
use crate::language::rule::tiles::Tiles;

/// The stream of draws for a room's size and variables, which leaves those for its cells and heading as they were.
const VARYING: u64 = 1;
/// Its walls, its drawing, and its place in a list of cells, and later its text.
const BYTES_A_CELL: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Shape {
    /// Each cell is a wall by chance
    Scatter,
    /// Corridors, with one way between any two cells unless there are --loops
    Maze,
    /// Smooth, connected caverns
    Cave,
}

/// What rooms to make.
pub(crate) struct Recipe {
    pub shape: Shape,
    pub sizes: Sizes,
    pub seed: u64,
    pub walls: Option<Decimal>,
    pub loops: Option<Decimal>,
    pub floor_and_wall: [String; 2],
    pub marks: Vec<String>,
    pub variables: Vec<Variable>,
    /// Those that the grids will be read with.
    pub tiles: Tiles,
}

pub(crate) struct Generator {
    recipe: Recipe,
    format: RowFormat,
    limits: Limits,
    names: Vec<String>,
}

impl Generator {
    pub fn new(mut recipe: Recipe, format: RowFormat, limits: Limits) -> Result<Self, String> {
        let Recipe { shape, walls, loops, ref marks, sizes: Sizes { most: size, .. }, .. } = recipe;
        let varies = |name| recipe.variables.iter().any(|variable| variable.name == name && variable.is_share());
        match shape {
            Shape::Maze if walls.is_some() || varies("walls") => {
                return Err("a maze has no --walls; --loops opens it up".to_owned());
            }
            Shape::Scatter | Shape::Cave if loops.is_some() || varies("loops") => {
                return Err("--loops is for mazes".to_owned());
            }
            _ if walls.or(loops).is_some() && (varies("walls") || varies("loops")) => {
                return Err("the share is given by an option of its own and by --vary; leave one out".to_owned());
            }
            _ if marks.len() > size.area() => {
                return Err(format!("a room of {size} has no place for {} marks", marks.len()));
            }
            _ if (BYTES_A_CELL * size.area()) as u64 > limits.memory => {
                let bytes = grouped((BYTES_A_CELL * size.area()) as u64);
                return Err(format!("making a room of {size} takes {bytes} bytes of memory, more than --max-memory"));
            }
            _ if marks.iter().any(|mark| mark.contains(char::is_control)) => {
                return Err("--marks takes printable symbols".to_owned());
            }
            _ => {}
        }
        recipe.variables.retain(|variable| variable.name != "heading");
        let varying = recipe.variables.iter().map(|variable| variable.name.clone());
        let names = ["id", "grid", "heading"].map(str::to_owned).into_iter().chain(varying).collect();
        Ok(Self { recipe, format, limits, names })
    }

    pub fn writer(&self) -> RowWriter<'_> {
        RowWriter::new(self.format, &self.names, false)
    }

    /// Its grid and its heading. `drawn` is its share of walls or loops, if that varies.
    fn room(&self, position: u64, size: Size, drawn: Option<Decimal>) -> Result<(String, Direction), Limit> {
        let Recipe { shape, seed, walls, loops, floor_and_wall, marks, tiles, .. } = &self.recipe;
        let (mut dice, budget) = (Dice::new(*seed, position), &self.limits.begin());
        let share = |percent: i128| drawn.or(*walls).or(*loops).unwrap_or(Decimal(Decimal::SCALE * percent / 100));
        let walls = match shape {
            Shape::Scatter => shapes::scatter(size, share(20), &mut dice, budget),
            Shape::Maze => shapes::maze(size, share(0), &mut dice, budget),
            Shape::Cave => shapes::cave(size, share(45), &mut dice, budget),
        }?;
        let mut drawing = Drawing::filled(size, PLAIN_FLOOR);
        let symbols = floor_and_wall.each_ref().map(|symbol| drawing.symbol(symbol));
        for (at, &is_wall) in walls.iter().enumerate() {
            drawing.set(at, symbols[usize::from(is_wall)]);
        }
        let (mut free, mut others): (Vec<_>, Vec<_>) = (0..size.area() as u32).partition(|&at| !walls[at as usize]);
        for mark in marks {
            // A room too full of walls gives one up.
            let places = if free.is_empty() { &mut others } else { &mut free };
            drawing.draw(places.swap_remove(dice.below(places.len())) as usize, mark, budget)?;
        }
        drop((walls, free, others));
        let grid = write_grid(&drawing, '/', std::slice::from_ref(tiles));
        Ok((grid, Direction::NORTH.rotated(2 * dice.below(4) as i64)))
    }
}

impl Work for Generator {
    type Batch = usize;
    type Chunk = Result<Vec<u8>, Limit>;

    fn len(count: &usize) -> usize {
        *count
    }

    fn bytes(&self, chunk: &Self::Chunk) -> usize {
        chunk.as_ref().map_or(0, Vec::len)
    }

    fn worker(&self) -> impl FnMut(&usize, &mut dyn Iterator<Item = (usize, u64)>) -> Self::Chunk {
        |_, items| {
            let mut writer = self.writer();
            let Recipe { seed, sizes, marks, variables, .. } = &self.recipe;
            let mut write = |position: u64| {
                let mut dice = Dice::of_stream(*seed, position, VARYING);
                let size = sizes.draw(marks.len(), &mut dice);
                let values: Vec<_> = variables.iter().map(|variable| variable.draw(&mut dice)).collect();
                let share = variables.iter().position(Variable::is_share).and_then(|at| values[at].as_ref());
                let (grid, heading) = self.room(position, size, share.map(Value::decimal))?;
                let usual =
                    [Datum::Whole(position as i64 + 1), Datum::Text(grid.into()), Datum::Text(heading.name().into())];
                let varying = values.iter().map(|value| value.as_ref().map_or(Datum::Empty, Datum::from));
                writer.write(usual.into_iter().chain(varying));
                Ok::<_, Limit>(())
            };
            for (_, position) in items {
                write(position)?;
            }
            Ok(writer.finish())
        }
    }
}
