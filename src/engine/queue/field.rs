//! A room laid out for the queue kernel: a padded flat grid, and the plan's arms as distances in it.

use super::plan::{Arm, Plan};
use crate::compile::table::{Guard, Table, Test, Wants};
use crate::engine::board::Board;
use crate::grid::{Cell, Offset};
use crate::rule::tiles::{GOAL, START};

/// Farther than any distance, and still so when one is added to it. It is the weight of a move that does not apply.
pub(super) const NEVER: u64 = 1 << 63;
/// Weights and bounds stay below this, and distances twice this short of [`NEVER`], so that no sum overflows.
pub(super) const HEAVY: u64 = 1 << 59;

#[derive(Clone, Copy)]
pub(super) struct Effect {
    /// Units of cost above the bits that count steps, so one addition keeps both and one comparison orders both.
    pub weight: u64,
    pub next: u32,
}

#[derive(Clone, Copy)]
pub(super) struct PlacedArm {
    pub guard_plane: usize,
    pub guard_bit: u8,
    /// The effect, unless that depends on the kind of the probe.
    pub fixed: Option<Effect>,
    pub probe: isize,
    pub by: isize,
    pub offset: Offset,
    /// Where its effects begin.
    pub effects: usize,
    pub is_special: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Frame {
    pub stride: usize,
    pub first: usize,
    pub len: usize,
    pub step_bits: u32,
}

#[derive(Default)]
pub(super) struct Field {
    pub frame: Frame,
    kinds: Vec<u16>,
    /// A byte for each cell and each eight guards.
    guards: Vec<u8>,
    /// Bit [`START`] and bit [`GOAL`].
    places: Vec<u8>,
    placed: Vec<usize>,
    pub arms: Vec<Vec<PlacedArm>>,
    /// For each control state, whether it is the head of a `while`.
    pub is_loop: Vec<bool>,
    effects: Vec<Effect>,
    /// Two pairs of weights for a row and a column, neither more than any move pays to cover them.
    pub slopes: [(u64, u64); 2],
    pub heaviest: u64,
    pub has_free_moves: bool,
    /// What the cells and arms were last laid out for.
    made_for: (u64, u64),
}

impl Frame {
    pub fn new(board: &Board, table: &Table, plan: &Plan) -> Self {
        let stride = board.size.cols + table.reach;
        let first = table.reach * stride + table.reach;
        let len = board.size.rows * stride + 2 * first;
        let states = (len * table.controls.len()) as u64;
        // Each bit for steps doubles a path's cost too, so the two share what the dearest move leaves.
        let step_bits = (64 - states.leading_zeros()).min(plan.dearest.leading_zeros() / 2).min(26);
        Self { stride, first, len, step_bits }
    }

    pub fn index(&self, cell: Cell) -> usize {
        self.first + cell.row as usize * self.stride + cell.col as usize
    }

    #[inline]
    pub fn cell(&self, at: usize) -> Cell {
        let (at, stride) = ((at - self.first) as u32, self.stride as u32);
        Cell { row: (at / stride).into(), col: (at % stride).into() }
    }

    fn distance(&self, by: Offset) -> isize {
        by.dy as isize * self.stride as isize + by.dx as isize
    }
}

impl Field {
    /// `table_id` tells tables apart, so that the queries on one map share its layout.
    pub fn lay_out(&mut self, board: &Board, table: &Table, table_id: u64, plan: &Plan, frame: Frame) {
        self.frame = frame;
        self.placed.drain(..).for_each(|at| self.places[at] = 0);
        self.places.resize(frame.len, 0);
        for (class, cells) in [(START, &board.start_cells), (GOAL, &board.goals)] {
            for at in cells.iter().map(|&cell| frame.index(cell)) {
                self.places[at] |= 1 << class;
                self.placed.push(at);
            }
        }
        let is_new =
            std::mem::replace(&mut self.made_for, (board.generation, table_id)) != (board.generation, table_id);
        if is_new {
            self.kinds.clear();
            self.kinds.resize(frame.len, 0);
            board.write_kinds(&mut self.kinds[frame.first..], frame.stride);
            self.place_arms(board, table, plan);
        }
        if is_new || plan.guards.iter().flatten().any(|test| matches!(test.wants, Wants::Class(..))) {
            self.fill_guards(table, plan);
        }
    }

    #[inline]
    pub fn is_goal(&self, at: usize) -> bool {
        self.places[at] & 1 << GOAL != 0
    }

    #[inline]
    fn passes(&self, table: &Table, wants: Wants, at: usize) -> bool {
        match wants {
            Wants::Kinds(set) => table.sets[set].kinds.get(self.kinds[at].into()),
            Wants::Class(class, member) => (self.places[at] & 1 << class != 0) == member,
        }
    }

    pub fn holds(&self, table: &Table, guard: &Guard, at: usize) -> bool {
        guard.iter().all(|test| self.passes(table, test.wants, at.wrapping_add_signed(self.frame.distance(test.at))))
    }

    fn fill_guards(&mut self, table: &Table, plan: &Plan) {
        let Frame { first, len, .. } = self.frame;
        self.guards.clear();
        self.guards.resize(plan.guards.len().div_ceil(8) * len, u8::MAX);
        let mut tests: Vec<(usize, &Test)> =
            plan.guards.iter().enumerate().flat_map(|(id, guard)| guard.iter().map(move |test| (id, test))).collect();
        tests.sort_by_key(|(_, test)| test.wants);
        for alike in tests.chunk_by(|a, b| a.1.wants == b.1.wants) {
            let all_if = |passes: bool| if passes { u8::MAX } else { 0 };
            let passing: Vec<u8> = match alike[0].1.wants {
                Wants::Kinds(set) => {
                    let kinds = &table.sets[set].kinds;
                    let by_kind: Vec<_> = (0..64 * kinds.words.len()).map(|kind| all_if(kinds.get(kind))).collect();
                    self.kinds.iter().map(|&kind| by_kind[usize::from(kind)]).collect()
                }
                Wants::Class(class, member) => {
                    self.places.iter().map(|place| all_if((place & 1 << class != 0) == member)).collect()
                }
            };
            for &(guard, test) in alike {
                let tested = &passing[first.wrapping_add_signed(self.frame.distance(test.at))..];
                let other_bits = !(1 << (guard % 8));
                self.guards[guard / 8 * len..][first..len - first]
                    .iter_mut()
                    .zip(tested)
                    .for_each(|(bits, passes)| *bits &= passes | other_bits);
            }
        }
    }

    fn place_arms(&mut self, board: &Board, table: &Table, plan: &Plan) {
        let (frame, present) = (self.frame, board.kinds_present());
        self.effects.clear();
        self.is_loop = table.controls.iter().map(|control| control.state.resume.is_some()).collect();
        self.arms.resize_with(plan.arms.len(), Vec::new);
        (self.heaviest, self.has_free_moves) = (1, false);
        let mut cheapest = Vec::new();
        for ((arms, placed), control) in plan.arms.iter().zip(&mut self.arms).zip(&table.controls) {
            placed.clear();
            for &Arm { guard, probe, by, ref effects, is_special, .. } in arms {
                let first = self.effects.len();
                let step = u64::from(control.state.resume.is_none());
                self.effects.extend(effects.iter().map(|effect| match *effect {
                    Some((units, next)) => Effect { weight: units << frame.step_bits | step, next },
                    None => Effect { weight: NEVER, next: 0 },
                }));
                let usable = present
                    .iter()
                    .chain([0])
                    .filter(|&kind| kind < effects.len())
                    .map(|kind| self.effects[first + kind])
                    .filter(|effect| effect.weight != NEVER);
                for Effect { weight, .. } in usable {
                    // A round of a loop is taken many times in one action.
                    self.heaviest = self.heaviest.max(weight << if step == 0 { 4 } else { 0 }).min(HEAVY);
                    self.has_free_moves |= weight == 1 && !is_special;
                    note_cheapest(&mut cheapest, (by.dy.unsigned_abs(), by.dx.unsigned_abs()), weight);
                }
                let (guard_plane, guard_bit) = (guard / 8 * frame.len, 1 << (guard % 8));
                placed.push(PlacedArm {
                    guard_plane,
                    guard_bit,
                    fixed: probe.is_none().then(|| self.effects[first]),
                    probe: frame.distance(probe.unwrap_or_default()),
                    by: frame.distance(by),
                    offset: by,
                    effects: first,
                    is_special,
                });
            }
        }
        let swap = |(a, b): (u64, u64)| (b, a);
        self.slopes =
            [slope(cheapest.iter().copied()), swap(slope(cheapest.iter().map(|&(span, weight)| (swap(span), weight))))];
    }

    pub fn lookup(&self) -> Lookup<'_> {
        Lookup { kinds: &self.kinds, guards: &self.guards, effects: &self.effects }
    }
}

/// The arrays that the hot loops read, by value so that they stay in registers.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    kinds: &'a [u16],
    guards: &'a [u8],
    effects: &'a [Effect],
}

impl Lookup<'_> {
    /// The arm's effect from a cell, with the weight [`NEVER`] or more if it does not apply.
    #[inline(always)]
    pub fn effect(self, arm: &PlacedArm, at: usize) -> Effect {
        let effect = arm
            .fixed
            .unwrap_or_else(|| self.effects[arm.effects + usize::from(self.kinds[at.wrapping_add_signed(arm.probe)])]);
        Effect { weight: effect.weight | (u64::from(!self.allows(arm, at)) * NEVER), ..effect }
    }

    #[inline(always)]
    pub fn allows(self, arm: &PlacedArm, at: usize) -> bool {
        self.guards[arm.guard_plane + at] & arm.guard_bit != 0
    }
}

fn note_cheapest(cheapest: &mut Vec<((u64, u64), u64)>, span: (u64, u64), weight: u64) {
    match cheapest.iter_mut().find(|(known, _)| *known == span) {
        Some((_, least)) => *least = weight.min(*least),
        None => cheapest.push((span, weight)),
    }
}

/// The most that a row can be charged, and then a column, with no move charged more than it weighs.
fn slope(moves: impl Iterator<Item = ((u64, u64), u64)> + Clone) -> (u64, u64) {
    let per_row = moves.clone().filter_map(|((rows, _), weight)| weight.checked_div(rows)).min().unwrap_or(0);
    let per_col =
        moves.filter_map(|((rows, cols), weight)| (weight - per_row * rows).checked_div(cols)).min().unwrap_or(0);
    (per_row, per_col)
}
