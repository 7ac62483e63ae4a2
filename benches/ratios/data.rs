//! Seeded datasets.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

pub type Grid = Vec<Vec<u8>>;
/// Given the dataset's folder, the header after `id` and a maker of rows to match.
pub type Maker = Box<dyn Fn(&Path) -> (&'static str, RowMaker)>;
type RowMaker = Box<dyn Fn(&mut Dice) -> String>;

const SIDES: [(isize, isize); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];
const COMPASS: [&str; 4] = ["N", "E", "S", "W"];

/// SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % count as u64) as usize
    }

    fn cell(&mut self, grid: &Grid, is_fit: impl Fn(u8) -> bool) -> (usize, usize) {
        loop {
            let (row, col) = (self.below(grid.len()), self.below(grid[0].len()));
            if is_fit(grid[row][col]) {
                return (row, col);
            }
        }
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.below(last + 1)));
    }

    /// A start and a goal.
    fn ends(&mut self, grid: &Grid) -> String {
        let [(row, col), (goal_row, goal_col)] =
            [(); 2].map(|()| self.cell(grid, |symbol| symbol == b'.' || symbol.is_ascii_digit()));
        format!("{row} {col},{goal_row} {goal_col}")
    }
}

pub fn write(folder: &Path, count: usize, make: &Maker) -> PathBuf {
    write_as(folder, &format!("rooms-{count}.csv"), count, make)
}

pub fn write_as(folder: &Path, name: &str, count: usize, make: &Maker) -> PathBuf {
    let path = folder.join(name);
    let (mut file, mut dice) = (BufWriter::new(std::fs::File::create(&path).unwrap()), Dice(1));
    let (header, row) = make(folder);
    writeln!(file, "id,{header}").unwrap();
    (1..=count).for_each(|id| writeln!(file, "{id},{}", row(&mut dice)).unwrap());
    path
}

fn text(grid: &Grid, row_end: u8) -> String {
    String::from_utf8(grid.join(&row_end)).unwrap()
}

pub fn scatter(side: usize, percent: usize, dice: &mut Dice) -> Grid {
    (0..side).map(|_| (0..side).map(|_| if dice.below(100) < percent { b'#' } else { b'.' }).collect()).collect()
}

pub fn digits(side: usize, dice: &mut Dice) -> Grid {
    (0..side).map(|_| (0..side).map(|_| b'1' + dice.below(9) as u8).collect()).collect()
}

/// Digits from 1 to 3 by the column, which are the costs that `1 + col % 3` gives.
pub fn stripes(side: usize) -> Grid {
    vec![(0..side).map(|col| b'1' + (col % 3) as u8).collect(); side]
}

/// Puts each symbol on so many floor cells.
pub fn sprinkle(mut grid: Grid, symbols: &[(&str, usize)], dice: &mut Dice) -> Grid {
    for symbol in symbols.iter().flat_map(|(symbols, times)| symbols.repeat(*times).into_bytes()) {
        let (row, col) = dice.cell(&grid, |symbol| symbol == b'.');
        grid[row][col] = symbol;
    }
    grid
}

fn along((row, col): (usize, usize), (dy, dx): (isize, isize), times: isize) -> (usize, usize) {
    (row.wrapping_add_signed(dy * times), col.wrapping_add_signed(dx * times))
}

pub fn maze(side: usize, dice: &mut Dice) -> Grid {
    let (mut grid, mut trail) = (vec![vec![b'#'; side]; side], vec![(1, 1)]);
    grid[1][1] = b'.';
    while let Some(&cell) = trail.last() {
        let is_closed = |(row, col): (usize, usize)| row < side && col < side && grid[row][col] == b'#';
        let ways: Vec<_> = SIDES.into_iter().filter(|&way| is_closed(along(cell, way, 2))).collect();
        if ways.is_empty() {
            trail.pop();
            continue;
        }
        let way = ways[dice.below(ways.len())];
        [1, 2].map(|times| along(cell, way, times)).into_iter().for_each(|(row, col)| grid[row][col] = b'.');
        trail.push(along(cell, way, 2));
    }
    grid
}

fn maker(header: &'static str, row: impl Fn(&mut Dice) -> String + Clone + 'static) -> Maker {
    Box::new(move |_| (header, Box::new(row.clone())))
}

/// Rooms with a random start, goal and heading at each.
pub fn posed(grid: impl Fn(&mut Dice) -> Grid + Clone + 'static) -> Maker {
    maker("grid,start,goal,heading,goal_heading", move |dice| {
        let grid = grid(dice);
        format!("{},{},{},{}", text(&grid, b'/'), dice.ends(&grid), COMPASS[dice.below(4)], COMPASS[dice.below(4)])
    })
}

/// Rooms whose maker says where the start and the goal are.
pub fn placed(room: impl Fn(&mut Dice) -> (Grid, [(usize, usize); 2]) + Clone + 'static) -> Maker {
    maker("grid,start,goal,heading,goal_heading", move |dice| {
        let (grid, [start, goal]) = room(dice);
        format!("{},{} {},{} {},N,N", text(&grid, b'/'), start.0, start.1, goal.0, goal.1)
    })
}

/// So few walls that a wide robot gets about, between two places where it fits.
pub fn yard(dice: &mut Dice) -> (Grid, [(usize, usize); 2]) {
    let (mut grid, body) = (sprinkle(scatter(500, 0, dice), &[("#", 800)], dice), crate::peers::BODY as usize);
    let ends = [(); 2].map(|()| (dice.below(500 - body), dice.below(500 - body)));
    for (row, col) in ends {
        grid[row..row + body].iter_mut().for_each(|cells| cells[col..col + body].fill(b'.'));
    }
    (grid, ends)
}

/// The agent is in the middle.
pub fn burning(dice: &mut Dice) -> (Grid, [(usize, usize); 2]) {
    let mut grid = sprinkle(scatter(500, 20, dice), &[("*", 3)], dice);
    grid[250][250] = b'.';
    (grid, [(250, 250); 2])
}

/// As in the puzzle, nine cells in ten have a storm, and none blows out through a gate.
pub fn valley(dice: &mut Dice) -> (Grid, [(usize, usize); 2]) {
    let mut grid = vec![vec![b'#'; 122]; 27];
    for (row, col) in (1..26).flat_map(|row| (1..121).map(move |col| (row, col))) {
        let ways = if col == 1 || col == 120 { 2 } else { 4 };
        grid[row][col] = if dice.below(10) == 0 { b'.' } else { b"<>^v"[dice.below(ways)] };
    }
    let ends = [(0, 1), (26, 120)];
    ends.into_iter().for_each(|(row, col)| grid[row][col] = b'.');
    (grid, ends)
}

pub fn obstacles(count: usize) -> Maker {
    maker("rows,cols,obstacles,start,order", move |dice| {
        let start = (dice.below(1000), dice.below(1000));
        let cells = std::iter::repeat_with(|| (dice.below(1000), dice.below(1000))).filter(|&cell| cell != start);
        let cells: Vec<_> = cells.take(count).map(|(row, col)| format!("{row} {col}")).collect();
        let mut order = COMPASS;
        dice.shuffle(&mut order);
        format!("1000,1000,{},{} {},{}", cells.join(";"), start.0, start.1, order.concat())
    })
}

/// Starts and goals on one shared map.
pub fn queries(map: fn(&mut Dice) -> Grid) -> Maker {
    Box::new(move |folder| {
        let grid = map(&mut Dice(2));
        std::fs::write(folder.join("map.txt"), text(&grid, b'\n')).unwrap();
        ("map,start,goal", Box::new(move |dice| format!("map.txt,{}", dice.ends(&grid))))
    })
}

/// Levels made by pulling four boxes off their targets, so that each can be solved, and kept if they are hard enough.
pub fn sokoban(inner_walls: usize, least_states: usize) -> Maker {
    maker("grid", move |dice| {
        let is_hard =
            |level: &String| least_states == 0 || crate::peers::sokoban_states(level.as_bytes()) >= least_states;
        std::iter::repeat_with(|| level(inner_walls, dice)).find(is_hard).unwrap()
    })
}

fn level(inner_walls: usize, dice: &mut Dice) -> String {
    let is_inner = |at: usize| (1..9).contains(&at);
    let open = (0..10)
        .map(|row| (0..10).map(|col| if is_inner(row) && is_inner(col) { b'.' } else { b'#' }).collect())
        .collect();
    let mut grid = sprinkle(open, &[("#", inner_walls), ("t", 4)], dice);
    let mut boxes: Vec<_> =
        (0..100).map(|at| (at / 10, at % 10)).filter(|&(row, col)| grid[row][col] == b't').collect();
    let mut agent = dice.cell(&grid, |symbol| symbol == b'.');
    for _ in 0..3000 {
        let way = SIDES[dice.below(4)];
        let next = along(agent, way, 1);
        if grid[next.0][next.1] != b'#' && !boxes.contains(&next) {
            boxes.iter_mut().filter(|cell| **cell == along(agent, way, -1)).for_each(|cell| *cell = agent);
            agent = next;
        }
    }
    for cell @ (row, col) in (0..100).map(|at| (at / 10, at % 10)).filter(|&(row, col)| is_inner(row) && is_inner(col))
    {
        let symbols = if cell == agent {
            b"@+"
        } else if boxes.contains(&cell) {
            b"$*"
        } else {
            b"-."
        };
        grid[row][col] = if grid[row][col] == b'#' { b'#' } else { symbols[usize::from(grid[row][col] == b't')] };
    }
    text(&grid, b'/')
}

/// Every order of the tiles is as likely as any other, so half of the puzzles have no answer.
pub fn eight_puzzles() -> Maker {
    maker("grid", |dice| {
        let mut tiles = *b"012345678";
        dice.shuffle(&mut tiles);
        text(&tiles.chunks(3).map(<[u8]>::to_vec).collect(), b'/')
    })
}

/// Random 15-puzzles that can be solved: with the gap last, those are the even permutations.
pub fn fifteen_puzzles() -> Maker {
    maker("grid", |dice| {
        let mut tiles: Vec<_> = (1..16).collect();
        dice.shuffle(&mut tiles);
        let inversions: usize = (0..15).map(|at| tiles[..at].iter().filter(|&&tile| tile > tiles[at]).count()).sum();
        if inversions % 2 == 1 {
            tiles.swap(0, 1);
        }
        let words: Vec<_> = tiles.iter().chain(&[0]).map(u8::to_string).collect();
        words.chunks(4).map(|row| row.join(" ")).collect::<Vec<_>>().join("/")
    })
}

pub fn english_board() -> Maker {
    maker("grid", |_| "##ooo##/##ooo##/ooooooo/ooo.ooo/ooooooo/##ooo##/##ooo##".to_owned())
}

/// Levels with eight cars of two cells and three of three, kept if their search expands enough states.
pub fn rush_hour(least_states: usize) -> Maker {
    maker("grid", move |dice| {
        let is_hard = |level: &String| crate::peers::rush_hour_states(level.as_bytes()) >= least_states;
        std::iter::repeat_with(|| traffic(dice)).flatten().find(is_hard).unwrap()
    })
}

/// Gives `None` if a car finds no place.
fn traffic(dice: &mut Dice) -> Option<String> {
    let mut grid = vec![vec![b'.'; 6]; 6];
    grid[2][dice.below(3)..][..2].fill(b'A');
    for (letter, length) in (b'B'..).zip([3, 3, 3, 2, 2, 2, 2, 2, 2, 2]) {
        let car = |_| {
            let (first, way) = ((dice.below(6), dice.below(6)), SIDES[1 + dice.below(2)]);
            (0..length).map(|times| along(first, way, times)).collect::<Vec<_>>()
        };
        let fits = |cells: &Vec<(usize, usize)>| cells.iter().all(|&(r, c)| r < 6 && c < 6 && grid[r][c] == b'.');
        (0..100).map(car).find(fits)?.into_iter().for_each(|(row, col)| grid[row][col] = letter);
    }
    Some(text(&grid, b'/'))
}

/// Small rooms with a minotaur, and a value of the param `toll` for each.
pub fn tolls(toll: fn(usize) -> usize) -> Maker {
    Box::new(move |_| {
        let rooms = std::cell::Cell::new(0);
        let row = move |dice: &mut Dice| {
            let grid = sprinkle(scatter(12, 20, dice), &[("M", 1)], dice);
            format!("{},{},{}", text(&grid, b'/'), dice.ends(&grid), toll(rooms.replace(rooms.get() + 1)))
        };
        ("grid,start,goal,toll", Box::new(row))
    })
}
