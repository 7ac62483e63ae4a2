//! A room read in place, with no checks.

pub type Cell = (i32, i32);

/// North, east, south, west.
pub const SIDES: [Cell; 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];

pub struct Room<'a> {
    /// The rows, each but the last followed by one separator.
    pub text: &'a [u8],
    pub rows: i32,
    pub cols: i32,
    pub start: Cell,
    pub goal: Cell,
    pub heading: usize,
    pub goal_heading: usize,
}

pub fn numbers(text: &[u8]) -> impl Iterator<Item = i32> + '_ {
    let mut bytes = text.iter();
    std::iter::from_fn(move || {
        let first = i32::from(bytes.next()? - b'0');
        Some(
            bytes
                .by_ref()
                .take_while(|byte| byte.is_ascii_digit())
                .fold(first, |number, digit| 10 * number + i32::from(digit - b'0')),
        )
    })
}

pub fn cell(text: &[u8]) -> Cell {
    let mut numbers = numbers(text);
    (numbers.next().unwrap(), numbers.next().unwrap())
}

pub fn side(letter: u8) -> usize {
    b"NESW".iter().position(|&known| known == letter).unwrap()
}

impl<'a> Room<'a> {
    /// From the fields grid, start, goal, heading and goal heading.
    pub fn posed(fields: &[&'a [u8]]) -> Self {
        let text = fields[0];
        let cols = memchr::memchr2(b'/', b'\n', text).unwrap_or(text.len());
        let rows = (text.len() + 1) / (cols + 1);
        Self {
            text,
            rows: rows as i32,
            cols: cols as i32,
            start: cell(fields[1]),
            goal: cell(fields[2]),
            heading: side(fields[3][0]),
            goal_heading: side(fields[4][0]),
        }
    }

    pub fn contains(&self, (row, col): Cell) -> bool {
        row >= 0 && row < self.rows && col >= 0 && col < self.cols
    }

    pub fn at(&self, (row, col): Cell) -> u8 {
        self.text[(row * (self.cols + 1) + col) as usize]
    }

    pub fn is_free(&self, cell: Cell) -> bool {
        self.contains(cell) && self.at(cell) != b'#'
    }
}

pub fn plus((row, col): Cell, (dy, dx): Cell) -> Cell {
    (row + dy, col + dx)
}
