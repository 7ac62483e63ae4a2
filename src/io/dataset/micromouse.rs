//! Micromouse mazes, drawn with posts, `---` and `|`. The walls between cells become cells of their own.

use super::cut::Decoder;
use super::record::Record;
use crate::base::text::quoted;

pub(super) struct Maze {
    pub wall: char,
    pub floor: char,
    pub start: char,
    pub goal: char,
    pub file: String,
}

impl Decoder for Maze {
    fn decode<'a>(&'a self, text: &'a str) -> Record<'a> {
        let record = match self.grid(text) {
            Ok(grid) => {
                Record { cells: Some(crate::language::room::Cells::Chars), ..Record::default() }.with("grid", grid)
            }
            Err((cause, lines_down)) => {
                Record { lines_down: lines_down as u64, ..Record::faulty(cause) }.with("grid", "")
            }
        };
        record.with("file", &*self.file)
    }
}

impl Maze {
    /// The error is a cause and the index of its line.
    fn grid(&self, text: &str) -> Result<String, (String, usize)> {
        let lines: Vec<_> = crate::base::text::lines(text.trim_end())
            .map(str::trim_end)
            .enumerate()
            .skip_while(|(_, line)| line.is_empty())
            .collect();
        let width = lines.first().map_or(0, |(_, line)| line.len());
        if lines.len() < 3 || lines.len() % 2 == 0 || width < 5 || width % 4 != 1 {
            return Err((
                "expected a maze that starts and ends with a line of posts, such as `o---o---o`".to_owned(),
                0,
            ));
        }
        let size = crate::base::grid::Size::checked(lines.len(), width / 2 + 1).map_err(|cause| (cause, 0))?;
        let mut grid = Vec::with_capacity(size.area());
        for (row, &(index, line)) in lines.iter().enumerate() {
            if line.len() > width || !line.is_ascii() {
                return Err(("this line is longer than the maze's first, or is not plain ASCII".to_owned(), index));
            }
            let line = format!("{line}{}", " ".repeat(width - line.len()));
            for col in 0..size.cols {
                let drawn = if col % 2 == 0 { &line[2 * col..=2 * col] } else { &line[2 * col - 1..2 * col + 2] };
                grid.push(match (row % 2, col % 2, drawn.trim()) {
                    (0, 0, "o" | "+" | "." | "") | (0, 1, "---") | (1, 0, "|") => self.wall,
                    (_, _, "") => self.floor,
                    (1, 1, "S" | "s") => self.start,
                    (1, 1, "G" | "g") => self.goal,
                    _ => {
                        return Err((
                            format!("{} is no post, wall or mark of a micromouse maze", quoted(drawn)),
                            index,
                        ));
                    }
                });
            }
        }
        if !grid.contains(&self.start) {
            grid[(size.rows - 2) * size.cols + 1] = self.start;
        }
        if !grid.contains(&self.goal) {
            let middle = |length: usize| [(length / 2 - 1) / 2 * 2 + 1, length / 4 * 2 + 1];
            for at in middle(size.rows).into_iter().flat_map(|row| middle(size.cols).map(|col| row * size.cols + col)) {
                grid[at] = if grid[at] == self.start { self.start } else { self.goal };
            }
        }
        Ok(grid.chunks(size.cols).map(String::from_iter).collect::<Vec<_>>().join("\n"))
    }
}
