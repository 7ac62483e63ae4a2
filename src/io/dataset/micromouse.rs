//! Micromouse mazes, drawn with posts, `---` and `|`. The walls between cells become cells of their own.

use std::sync::Arc;

use super::cut::Decoder;
use super::dialect::Dialect;
use super::record::Record;
use crate::base::budget::Abort;
use crate::base::room_error::RoomErrorKind;
use crate::base::text::{lines, quoted};
use crate::language::room::{Drawing, SymbolId};

pub(super) struct Maze {
    pub dialect: Arc<Dialect>,
    pub file: String,
}

impl Decoder for Maze {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let record = match self.draw(text) {
            Ok(drawing) => Record::default().with_cells(Ok(drawing)),
            Err((abort, index)) => Record { lines_down: index as u64, ..Record::default() }.with_cells(Err(abort)),
        };
        record.with("file", &*self.file)
    }
}

/// Returns the distance between posts, if the line could be the top of a maze: evenly spaced posts with walls or gaps
/// between them.
pub(super) fn pitch(line: &str) -> Option<usize> {
    let pitch = 1 + line.get(1..)?.find(['o', '+', '.']).filter(|&gap| gap > 0)?;
    let fits = |(at, byte): (usize, u8)| if at % pitch == 0 { b"o+. ".contains(&byte) } else { b"- ".contains(&byte) };
    (line.len() % pitch == 1 && line.bytes().enumerate().all(fits)).then_some(pitch)
}

impl Maze {
    /// Converts the maze to a grid. An error is paired with the index of its line.
    fn draw(&self, text: &str) -> Result<Drawing, (Abort, usize)> {
        let refuse = |cause: &str, index| Err((RoomErrorKind::Record.error(cause).into(), index));
        let lines = lines(text.trim_end()).map(str::trim_end).enumerate().skip_while(|(_, line)| line.is_empty());
        let (height, top) = (lines.clone().count(), lines.clone().next().map_or("", |(_, line)| line));
        let (width, pitch) = (top.len(), pitch(top).unwrap_or(0));
        if height < 3 || height % 2 == 0 || pitch == 0 {
            return refuse("expected a maze that starts and ends with a line of posts, such as `o---o---o`", 0);
        }
        let budget = self.dialect.limits.begin();
        let mut drawing = Drawing::blank(height, width / pitch * 2 + 1, &budget).map_err(|abort| (abort, 0))?;
        let (size, [floor, wall, start, goal]) = (drawing.size(), self.dialect.symbols.map(SymbolId::from));
        for (row, (index, line)) in lines.enumerate() {
            if line.len() > width || !line.is_ascii() {
                return refuse("this line is longer than the maze's first, or is not plain ASCII", index);
            }
            budget.tick(size.cols as u64).map_err(|limit| (limit.into(), 0))?;
            let line = format!("{line}{}", " ".repeat(width - line.len()));
            for col in 0..size.cols {
                let post = col / 2 * pitch;
                let drawn = if col % 2 == 0 { &line[post..=post] } else { &line[post + 1..post + pitch] };
                let symbol = match (row % 2, col % 2, drawn.trim()) {
                    (0, 0, "o" | "+" | "." | "") | (1, 0, "|") => wall,
                    (0, 1, _) if drawn.bytes().all(|byte| byte == b'-') => wall,
                    (_, _, "") => floor,
                    (1, 1, "S" | "s") => start,
                    (1, 1, "G" | "g") => goal,
                    _ => {
                        let cause = format!("{} is no post, wall or mark of a micromouse maze", quoted(drawn));
                        return refuse(&cause, index);
                    }
                };
                drawing.set(row * size.cols + col, symbol);
            }
        }
        // An unmarked maze starts at the bottom left and has its goal in the centre, as is the micromouse convention.
        let lacks = |drawing: &Drawing, symbol| (0..size.area()).all(|index| drawing.get(index) != symbol);
        if lacks(&drawing, start) {
            drawing.set((size.rows - 2) * size.cols + 1, start);
        }
        if lacks(&drawing, goal) {
            let middle = |length: usize| [(length / 2 - 1) / 2 * 2 + 1, length / 4 * 2 + 1];
            for at in middle(size.rows).into_iter().flat_map(|row| middle(size.cols).map(|col| row * size.cols + col)) {
                if drawing.get(at) != start {
                    drawing.set(at, goal);
                }
            }
        }
        Ok(drawing)
    }
}
