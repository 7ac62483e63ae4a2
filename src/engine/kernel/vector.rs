//! The vector BFS: search and reach with equal costs, in a room of up to 256 cells.
//!
//! Such a room fits one vector, a bit for each cell in reading order, so a set of its cells is a single value and a
//! level of the search is a few instructions for each move, with no list and no loop over the room. A move rotates the
//! frontier by the difference between the indexes of its two ends. That would wrap cells round the room's edge, so a
//! mask drops those that wrapped:
//!
//! ```text
//!   frontier          0 1 0 1   0 0 1 0      two rows of four cells
//!   rotated east      0 0 1 0   1 0 0 1
//!   AND its guard     0 1 1 1   0 1 1 1      which has no first column
//!   next frontier     0 0 1 0   0 0 0 1      less the cells visited before
//! ```
//!
//! Rotations and masks depend only on the room's width, so they are built once for each width. This kernel finds no
//! paths.

use std::sync::OnceLock;

use super::guards::{Ends, GuardId, Guards, SearchDirection, SourcePlane, directed};
use crate::base::answer::{Answer, Reached};
use crate::base::grid::{Bits, Cell, Offset};
use crate::base::outcome::Outcome;
use crate::base::simd::{self, Lanes, Quad, SimdTask};
use crate::engine::compile::table::{ControlId, MoveTable};
use crate::language::board::Board;
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::Problem;

const MAX_CELLS: usize = 256;
const MAX_COLS: usize = 64;
const MAX_MOVES: usize = 96;
const MAX_TESTS: usize = 256;

/// The vector BFS, prepared for one move table.
pub(super) struct VectorBfs {
    guards: Guards,
    /// The moves that end in each control state.
    arrivals: Vec<Vec<IncomingMove>>,
    /// The shifts for each room width, indexed by the number of columns minus one.
    widths: Vec<OnceLock<WidthShifts>>,
}

/// A move, as seen from the state that it arrives in.
struct IncomingMove {
    from: ControlId,
    /// The offset from the move's destination back to its origin.
    back: Offset,
    /// The cells that it may arrive at.
    guard: GuardId,
}

/// The shifts for rooms of one width.
struct WidthShifts {
    /// The shift for each test of each guard.
    tests: Vec<Vec<Rotation>>,
    /// The shift for each arrival in each control state.
    arrivals: Vec<Vec<Rotation>>,
}

/// A masked 256-bit rotation that gives every cell the bit at a fixed offset from it.
struct Rotation {
    lanes: [Quad; 2],
    bits: [Quad; 2],
    /// The cells whose source bit does not wrap round an edge.
    mask: Quad,
    is_identity: bool,
}

impl Rotation {
    fn new(by: Offset, cols: usize) -> Self {
        let (cols, cells) = (cols as i64, MAX_CELLS as i64);
        let delta = by.dy * cols + by.dx;
        let is_kept = |index: i64| (0..cols).contains(&(index % cols + by.dx)) && (0..cells).contains(&(index + delta));
        let mask = Bits::from_fn(MAX_CELLS, |index| is_kept(index as i64));
        let (words, bits) = (delta.rem_euclid(cells) as usize / 64, delta.rem_euclid(64) as u64);
        Self {
            lanes: [words + 1, words].map(|skip| Quad::permutation([0, 1, 2, 3].map(|lane| (lane + skip) % 4))),
            bits: [64 - bits, bits].map(|count| Quad([count; 4])),
            mask: Quad(std::array::from_fn(|word| mask.words[word])),
            is_identity: by == Offset::HERE,
        }
    }

    #[inline(always)]
    fn of<L: Lanes>(&self, lanes: L, cells: &Quad) -> L::Vector {
        let cells = lanes.load(cells);
        let (high, low) = (lanes.permute(cells, &self.lanes[0]), lanes.permute(cells, &self.lanes[1]));
        lanes.and(lanes.funnel(high, low, &self.bits[0], &self.bits[1]), lanes.load(&self.mask))
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    spare: Bits,
    sources: Vec<Quad>,
    guards: Vec<Quad>,
    /// This field and the three below hold one set of cells for each control state.
    ends: Vec<Quad>,
    unvisited: Vec<Quad>,
    frontier: Vec<Quad>,
    next: Vec<Quad>,
}

impl VectorBfs {
    pub fn prepare(rule: &CheckedRule, table: &MoveTable) -> Result<Self, &'static str> {
        let mut guards = Guards::new(rule, table, table.breadth_first_cost()?)?;
        if table.moves().count() > MAX_MOVES {
            return Err("it has too many moves");
        }
        let mut arrivals: Vec<_> = table.controls.iter().map(|_| Vec::new()).collect();
        for taken in directed(table, SearchDirection::Forward) {
            let guard = guards.of_move(table, taken.step, taken.arrives);
            arrivals[taken.to.index()].push(IncomingMove { from: taken.from, back: Offset::HERE - taken.by, guard });
        }
        if guards.factors.iter().flatten().count() > MAX_TESTS {
            return Err("it has too many tests");
        }
        Ok(Self { guards, arrivals, widths: std::iter::repeat_with(OnceLock::new).take(MAX_COLS).collect() })
    }

    /// Checks that the room fits in a vector, which needs no table.
    pub fn suits(problem: &Problem) -> Result<(), &'static str> {
        let size = problem.board.size;
        if size.area() > MAX_CELLS || size.cols > MAX_COLS {
            return Err("the room does not fit a vector");
        }
        Ok(())
    }

    pub fn footprint(&self) -> usize {
        size_of::<Quad>() * (self.guards.sources.len() + self.guards.factors.len() + 4 * self.arrivals.len())
    }

    pub fn run(&self, problem: &Problem, table: &MoveTable, scratch: &mut Scratch) -> Answer {
        let cols = problem.board.size.cols;
        let width = self.widths[cols - 1].get_or_init(|| {
            let tests =
                self.guards.factors.iter().map(|all| all.iter().map(|test| Rotation::new(test.at, cols)).collect());
            let arrivals =
                self.arrivals.iter().map(|all| all.iter().map(|one| Rotation::new(one.back, cols)).collect());
            WidthShifts { tests: tests.collect(), arrivals: arrivals.collect() }
        });
        simd::run(problem.board.portable, VectorSearch { kernel: self, width, problem, table, scratch })
    }
}

struct VectorSearch<'a> {
    kernel: &'a VectorBfs,
    width: &'a WidthShifts,
    problem: &'a Problem<'a>,
    table: &'a MoveTable,
    scratch: &'a mut Scratch,
}

impl SimdTask for VectorSearch<'_> {
    type Output = Answer;

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) -> Answer {
        self.fill_guards(lanes);
        self.seed();
        if self.problem.rule.mode == Mode::Reach { self.reach(lanes) } else { self.search(lanes) }
    }
}

#[inline(always)]
fn add(cells: &mut Quad, board: &Board, cell: Cell) {
    let index = board.size.index(cell);
    cells.0[index / 64] |= 1 << (index % 64);
}

/// Reads a source plane from the board.
#[inline(always)]
fn read(source: &SourcePlane, board: &Board, spare: &mut Bits) -> Quad {
    match source {
        SourcePlane::Placed(class) => {
            let mut cells = Quad::default();
            for &cell in board.placed(*class).unwrap_or_default() {
                add(&mut cells, board, cell);
            }
            cells
        }
        SourcePlane::Kinds(set) => {
            board.select(set, spare);
            let (cols, mut words) = (board.size.cols, [0; 5]);
            for row in 0..board.size.rows {
                let (word, bit) = (row * cols / 64 % 4, row * cols % 64);
                let shifted = u128::from(spare.run(row * board.stride, cols)) << bit;
                words[word] |= shifted as u64;
                words[word + 1] |= (shifted >> 64) as u64;
            }
            Quad([words[0], words[1], words[2], words[3]])
        }
    }
}

impl VectorSearch<'_> {
    #[inline(always)]
    fn fill_guards<L: Lanes>(&mut self, lanes: L) {
        let Scratch { spare, sources, guards, .. } = self.scratch;
        sources.clear();
        for source in &self.kernel.guards.sources {
            sources.push(read(source, self.problem.board, spare));
        }
        guards.clear();
        for (tests, shifts) in self.kernel.guards.factors.iter().zip(&self.width.tests) {
            let mut passing = lanes.load(&Quad([u64::MAX; 4]));
            for (test, shift) in tests.iter().zip(shifts) {
                let tested = shift.of(lanes, &sources[test.source]);
                passing = if test.invert == 0 { lanes.and(passing, tested) } else { lanes.and_not(passing, tested) };
            }
            guards.push(lanes.store(passing));
        }
    }

    /// Makes the starts the frontier, and finds where `until` holds.
    #[inline(always)]
    fn seed(&mut self) {
        let Scratch { sources, guards, ends, unvisited, frontier, next, .. } = self.scratch;
        let (board, controls) = (self.problem.board, self.kernel.arrivals.len());
        for sets in [&mut *ends, frontier, next] {
            sets.clear();
            sets.resize(controls, Quad::default());
        }
        // Only standable cells start as unvisited, so a move needs no separate test of its destination.
        unvisited.clear();
        unvisited.resize(controls, sources[0]);
        for &start in &board.starts {
            let (control, index) = (self.table.start_control(start).index(), board.size.index(start.cell));
            add(&mut frontier[control], board, start.cell);
            unvisited[control].0[index / 64] &= !(1 << (index % 64));
        }
        match &self.kernel.guards.ends {
            Ends::OnGoals(controls) => {
                for control in controls {
                    for &goal in &board.goals {
                        add(&mut ends[control.index()], board, goal);
                    }
                }
            }
            Ends::Guarded(guarded) => {
                for (control, guard) in guarded {
                    let words = ends[control.index()].0.iter_mut();
                    for (ends, more) in words.zip(guards[guard.index()].0) {
                        *ends |= more;
                    }
                }
            }
        }
    }

    /// Returns the frontier's cells over all control states, and the subset of them where `until` holds.
    #[inline(always)]
    fn frontier_cells<L: Lanes>(&self, lanes: L) -> [L::Vector; 2] {
        let [mut all, mut ended] = [lanes.load(&Quad::default()); 2];
        for (cells, ends) in self.scratch.frontier.iter().zip(&self.scratch.ends) {
            all = lanes.or(all, lanes.load(cells));
            ended = lanes.or(ended, lanes.and(lanes.load(cells), lanes.load(ends)));
        }
        [all, ended]
    }

    /// Takes every move from every state of the frontier.
    #[inline(always)]
    fn advance<L: Lanes>(&mut self, lanes: L) {
        let Scratch { guards, unvisited, frontier, next, .. } = self.scratch;
        let controls = self.kernel.arrivals.iter().zip(&self.width.arrivals);
        for ((arrivals, shifts), (unvisited, next)) in controls.zip(unvisited.iter_mut().zip(next.iter_mut())) {
            let mut arrived = lanes.load(&Quad::default());
            for (arrival, shift) in arrivals.iter().zip(shifts) {
                let leaving = &frontier[arrival.from.index()];
                let moved = if shift.is_identity { lanes.load(leaving) } else { shift.of(lanes, leaving) };
                arrived = lanes.or(arrived, lanes.and(moved, lanes.load(&guards[arrival.guard.index()])));
            }
            *next = lanes.store(lanes.and(arrived, lanes.load(unvisited)));
            *unvisited = lanes.store(lanes.and_not(lanes.load(unvisited), arrived));
        }
        std::mem::swap(frontier, next);
    }

    #[inline(always)]
    fn search<L: Lanes>(&mut self, lanes: L) -> Answer {
        let mut steps = 0;
        loop {
            let [all, ended] = self.frontier_cells(lanes);
            if lanes.occupied(ended) != 0 {
                return Answer::after(Outcome::Goal, steps, self.kernel.guards.cost.times(steps));
            }
            if lanes.occupied(all) == 0 {
                return Answer::unreachable();
            }
            self.advance(lanes);
            steps += 1;
        }
    }

    #[inline(always)]
    fn reach<L: Lanes>(&mut self, lanes: L) -> Answer {
        let [mut stood, mut goals] = [lanes.load(&Quad::default()); 2];
        let mut farthest = 0;
        for level in 0.. {
            let [all, ended] = self.frontier_cells(lanes);
            if lanes.occupied(all) == 0 {
                break;
            }
            if lanes.occupied(lanes.and_not(all, stood)) != 0 {
                farthest = level;
            }
            stood = lanes.or(stood, all);
            goals = lanes.or(goals, ended);
            if self.problem.rule.own_until {
                for (cells, ends) in self.scratch.frontier.iter_mut().zip(&self.scratch.ends) {
                    *cells = lanes.store(lanes.and_not(lanes.load(cells), lanes.load(ends)));
                }
            }
            self.advance(lanes);
        }
        let [cells, goals] = [lanes.store(stood), lanes.store(goals)].map(|Quad(words)| words.map(u64::count_ones));
        let sum = |counts: [u32; 4]| counts.into_iter().map(u64::from).sum();
        Answer::done(Reached {
            cells: sum(cells),
            goals: sum(goals),
            farthest: self.kernel.guards.cost.times(farthest),
        })
    }
}
