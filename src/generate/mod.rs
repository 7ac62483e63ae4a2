//! Makes rooms. A room depends on its options, its seed and its position alone.
//!
//! Datasets made with one release must come out the same in the next, so nothing here may change the order or the
//! number of random draws. ChaCha8 is fixed by its specification, and no draw involves a float.

mod dice;
mod shapes;

use crate::batch::pipeline::Work;
use crate::decimal::Decimal;
use crate::grid::{Direction, Size};
use crate::results::{Datum, RowFormat, RowWriter};
use dice::Dice;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Shape {
    /// Each cell is a wall by chance
    Scatter,
    /// Corridors, with one way between any two cells unless there are --loops
    Maze,
    /// Smooth, connected caverns
    Cave,
}

pub(crate) struct Generator {
    shape: Shape,
    size: Size,
    seed: u64,
    walls: Decimal,
    loops: Decimal,
    marks: Vec<char>,
    format: RowFormat,
    names: [String; 3],
}

impl Generator {
    pub fn new(
        shape: Shape,
        size: Size,
        seed: u64,
        [walls, loops]: [Option<Decimal>; 2],
        marks: &str,
        format: RowFormat,
    ) -> Result<Self, String> {
        let marks: Vec<_> = marks.chars().collect();
        match shape {
            Shape::Maze if walls.is_some() => return Err("a maze has no --walls; --loops opens it up".to_owned()),
            Shape::Scatter | Shape::Cave if loops.is_some() => return Err("--loops is for mazes".to_owned()),
            _ if marks.len() > size.area() => {
                return Err(format!("a room of {size} has no place for {} marks", marks.len()));
            }
            _ if marks.iter().any(|mark| mark.is_control()) => return Err("--marks takes printable symbols".to_owned()),
            _ => {}
        }
        let walls = walls.unwrap_or(Decimal(Decimal::SCALE * if shape == Shape::Cave { 45 } else { 20 } / 100));
        Ok(Self {
            shape,
            size,
            seed,
            walls,
            loops: loops.unwrap_or_default(),
            marks,
            format,
            names: ["id", "grid", "heading"].map(str::to_owned),
        })
    }

    pub fn writer(&self) -> RowWriter<'_> {
        RowWriter::new(self.format, &self.names, false)
    }

    fn room(&self, position: u64) -> (String, Direction) {
        let mut dice = Dice::new(self.seed, position);
        let walls = match self.shape {
            Shape::Scatter => shapes::scatter(self.size, self.walls, &mut dice),
            Shape::Maze => shapes::maze(self.size, self.loops, &mut dice),
            Shape::Cave => shapes::cave(self.size, self.walls, &mut dice),
        };
        let mut cells: Vec<_> = walls.iter().map(|&wall| if wall { '#' } else { '.' }).collect();
        let (mut free, mut others): (Vec<_>, Vec<_>) = (0..cells.len()).partition(|&at| !walls[at]);
        for &mark in &self.marks {
            // A room too full of walls gives one up.
            let places = if free.is_empty() { &mut others } else { &mut free };
            cells[places.swap_remove(dice.below(places.len()))] = mark;
        }
        let row_end = if self.marks.contains(&'/') { "\n" } else { "/" };
        let mut grid = cells.chunks(self.size.cols).map(String::from_iter).collect::<Vec<_>>().join(row_end);
        // The reader takes a lone row with a separator or space in it only as a list.
        if self.size.rows == 1 && grid.contains([' ', '/', '|', ';', ':']) {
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
                let (grid, heading) = self.room(position);
                writer.write(
                    [Datum::Whole(position as i64 + 1), Datum::Text(grid.into()), Datum::Text(heading.name().into())]
                        .into_iter(),
                );
            }
            writer.finish()
        }
    }
}
