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

use crate::base::decimal::Decimal;
use crate::base::grid::{Direction, Size};
use crate::io::batch::pipeline::Work;
use crate::io::results::{Datum, RowFormat, RowWriter};

/// The stream of draws for a room's size and variables, which leaves those for its cells and heading as they were.
const VARYING: u64 = 1;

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
}

pub(crate) struct Generator {
    recipe: Recipe,
    format: RowFormat,
    names: Vec<String>,
}

impl Generator {
    pub fn new(mut recipe: Recipe, format: RowFormat) -> Result<Self, String> {
        let Recipe { shape, walls, loops, ref marks, sizes: Sizes { most: size, .. }, .. } = recipe;
        match shape {
            Shape::Maze if walls.is_some() => return Err("a maze has no --walls; --loops opens it up".to_owned()),
            Shape::Scatter | Shape::Cave if loops.is_some() => return Err("--loops is for mazes".to_owned()),
            _ if marks.len() > size.area() => {
                return Err(format!("a room of {size} has no place for {} marks", marks.len()));
            }
            _ if marks.iter().any(|mark| mark.contains(char::is_control)) => {
                return Err("--marks takes printable symbols".to_owned());
            }
            _ => {}
        }
        recipe.variables.retain(|variable| variable.name != "heading");
        let varying = recipe.variables.iter().map(|variable| variable.name.clone());
        let names = ["id", "grid", "heading"].map(str::to_owned).into_iter().chain(varying).collect();
        Ok(Self { recipe, format, names })
    }

    pub fn writer(&self) -> RowWriter<'_> {
        RowWriter::new(self.format, &self.names, false)
    }

    /// Its grid and its heading.
    fn room(&self, position: u64, size: Size) -> (String, Direction) {
        let Recipe { shape, seed, walls, loops, floor_and_wall, marks, .. } = &self.recipe;
        let mut dice = Dice::new(*seed, position);
        let share = |percent: i128| walls.unwrap_or(Decimal(Decimal::SCALE * percent / 100));
        let walls = match shape {
            Shape::Scatter => shapes::scatter(size, share(20), &mut dice),
            Shape::Maze => shapes::maze(size, loops.unwrap_or_default(), &mut dice),
            Shape::Cave => shapes::cave(size, share(45), &mut dice),
        };
        let mut cells: Vec<_> = walls.iter().map(|&wall| &*floor_and_wall[usize::from(wall)]).collect();
        let (mut free, mut others): (Vec<_>, Vec<_>) = (0..cells.len()).partition(|&at| !walls[at]);
        for mark in marks {
            // A room too full of walls gives one up.
            let places = if free.is_empty() { &mut others } else { &mut free };
            cells[places.swap_remove(dice.below(places.len()))] = mark;
        }
        let row_end = if marks.iter().chain(floor_and_wall).any(|symbol| symbol == "/") { "\n" } else { "/" };
        let mut grid = cells.chunks(size.cols).map(<[_]>::concat).collect::<Vec<_>>().join(row_end);
        // The reader takes a lone row with a separator or space in it only as a list.
        if size.rows == 1 && grid.contains([' ', '/', '|', ';', ':']) {
            grid = serde_json::Value::from(vec![grid]).to_string();
        }
        (grid, Direction::NORTH.rotated(2 * dice.below(4) as i64))
    }
}

impl Work for Generator {
    type Batch = usize;
    type Chunk = Vec<u8>;

    fn len(count: &usize) -> usize {
        *count
    }

    fn bytes(chunk: &Vec<u8>) -> usize {
        chunk.len()
    }

    fn worker(&self) -> impl FnMut(&usize, &mut dyn Iterator<Item = (usize, u64)>) -> Vec<u8> {
        |_, items| {
            let mut writer = self.writer();
            for (_, position) in items {
                let Recipe { seed, sizes, marks, variables, .. } = &self.recipe;
                let mut dice = Dice::of_stream(*seed, position, VARYING);
                let (grid, heading) = self.room(position, sizes.draw(marks.len(), &mut dice));
                let usual =
                    [Datum::Whole(position as i64 + 1), Datum::Text(grid.into()), Datum::Text(heading.name().into())];
                let varying = variables
                    .iter()
                    .map(|variable| variable.draw(&mut dice).as_ref().map_or(Datum::Empty, Datum::from));
                writer.write(usual.into_iter().chain(varying));
            }
            writer.finish()
        }
    }
}
