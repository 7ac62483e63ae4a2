//! A room laid out for the queue: a padded flat grid, and the branches' offsets as differences of indexes in it.

use super::branches::{self, Branch, Queue};
use super::heuristic::{MinWeights, Prices};
use super::slides::{self, Slides};
use crate::base::grid::{Cell, Offset};
use crate::engine::compile::table::{ControlId, Guard, MoveTable, Requirement, Test};
use crate::language::board::{Board, OUTSIDE};
use crate::language::rule::tiles::{GOAL, START};

/// An infinite distance, which does not overflow when a real distance is added to it. It is also the weight of a move
/// that does not apply.
pub(super) const NEVER: u64 = 1 << 63;
/// Weights and bounds stay below this, and distances below `NEVER - 2 * WEIGHT_LIMIT`, so that no sum overflows.
pub(super) const WEIGHT_LIMIT: u64 = 1 << 59;

#[derive(Clone, Copy)]
pub(super) struct FlatEffect {
    pub weight: u64,
    pub next: ControlId,
}

/// A [`Branch`], with its offsets as differences of indexes.
#[derive(Clone, Copy)]
pub(super) struct FlatBranch {
    /// The offset of the byte plane that holds the branch's guard. `guard_bit` selects the guard within each byte.
    guard_plane: usize,
    guard_bit: u8,
    /// The effect, unless that depends on the kind at `key`.
    pub fixed: Option<FlatEffect>,
    key: isize,
    /// The index of the branch's first effect.
    effects: usize,
    pub by: isize,
    pub then: Continuation,
}

/// The remainder of an action after its first branch.
#[derive(Clone, Copy)]
pub(super) enum Continuation {
    Nothing,
    Slide(Slide),
    /// A loop that is not a precomputed slide, or a stop.
    More,
}

#[derive(Clone, Copy)]
pub(super) struct Slide {
    /// The offset of the slide's plane of lengths.
    plane: usize,
    by: isize,
    /// The weight of one round.
    weight: u64,
    end: FlatEffect,
    end_guard_plane: usize,
    end_guard_bit: u8,
}

/// The position of the room in the grid. The padding is as wide as any move or test reaches, so none needs a bounds
/// test.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct GridLayout {
    stride: usize,
    /// The value of 2^64 divided by the stride, rounded up. Multiplying by it is much cheaper than dividing.
    reciprocal: u64,
    first: usize,
    pub len: usize,
    /// The number of low bits of a distance that count steps.
    pub step_bits: u32,
}

impl GridLayout {
    pub fn new(board: &Board, table: &MoveTable, queue: &Queue) -> Self {
        let stride = (board.size.cols + table.radius).max(2);
        let first = table.radius * stride + table.radius;
        let len = board.size.rows * stride + 2 * first;
        let states = (len * table.controls.len()) as u64;
        // A best path has fewer steps than there are states, and in practice fewer than the 2^26 cells of a room.
        // Step bits reduce the bits left for the cost, so they take at most half of those that the costliest move
        // leaves.
        let step_bits = (64 - states.leading_zeros()).min(queue.max_cost.leading_zeros() / 2).min(26);
        Self { stride, reciprocal: u64::MAX / stride as u64 + 1, first, len, step_bits }
    }

    pub fn index(&self, cell: Cell) -> usize {
        self.first + cell.row as usize * self.stride + cell.col as usize
    }

    #[inline]
    pub fn cell(&self, at: usize) -> Cell {
        let at = at - self.first;
        let row = ((at as u128 * u128::from(self.reciprocal)) >> 64) as usize;
        Cell { row: row as i64, col: (at - row * self.stride) as i64 }
    }

    fn delta(&self, by: Offset) -> isize {
        by.dy as isize * self.stride as isize + by.dx as isize
    }
}

#[derive(Default)]
pub(super) struct Flat {
    pub layout: GridLayout,
    kinds: Vec<u16>,
    /// The guards' results, as one byte plane for every eight guards.
    guards: Vec<u8>,
    /// A byte for each cell, with bit `START` set on starts and bit `GOAL` set on goals.
    places: Vec<u8>,
    /// The indexes of the cells that have a bit set in `places`.
    placed: Vec<usize>,
    /// The branches of each control state.
    pub branches: Vec<Vec<FlatBranch>>,
    pub is_loop: Vec<bool>,
    effects: Vec<FlatEffect>,
    slides: Slides,
    /// The heuristic's prices. This field and the next three count only the moves that this room's kinds allow.
    pub prices: [Prices; 2],
    pub heaviest: u64,
    /// The least weight of a move whose cost is not zero.
    pub lightest: u64,
    pub has_free_moves: bool,
    /// The board's generation and the queue's serial, so that the queries on one map share its layout.
    made_for: (u64, u64),
}

impl Flat {
    /// Returns the bytes needed for the kinds, places, guards, slides and effects, and for one temporary plane.
    pub fn bytes(layout: &GridLayout, queue: &Queue) -> usize {
        layout.len * (4 + queue.guards.len().div_ceil(8) + queue.slides) + size_of::<FlatEffect>() * queue.effects
    }

    /// Lays out a room, reusing whatever is still valid if the previous room had the same map.
    pub fn lay_out(&mut self, board: &Board, table: &MoveTable, queue: &Queue) {
        self.layout = GridLayout::new(board, table, queue);
        self.fill_places(board);
        let is_new = self.made_for != (board.generation, queue.serial);
        self.made_for = (board.generation, queue.serial);
        if is_new {
            self.kinds.clear();
            self.kinds.resize(self.layout.len, OUTSIDE as u16);
            board.write_kinds(&mut self.kinds[self.layout.first..], self.layout.stride);
            self.flatten_branches(board, table, queue);
        }
        if is_new || queue.guards.iter().flatten().any(|test| matches!(test.wants, Requirement::Class(..))) {
            self.fill_guards(table, queue);
            self.fill_slides(table, queue);
        }
    }

    #[inline]
    pub fn is_goal(&self, at: usize) -> bool {
        self.places[at] & 1 << GOAL != 0
    }

    /// Evaluates a guard test by test. This serves the guards of `until`, which have no precomputed bit.
    pub fn holds(&self, table: &MoveTable, guard: &Guard, at: usize) -> bool {
        guard.iter().all(|test| {
            let at = at.wrapping_add_signed(self.layout.delta(test.at));
            match test.wants {
                Requirement::Kinds(set) => table.set(set).kinds.get(self.kinds[at].into()),
                Requirement::Class(class, member) => (self.places[at] & 1 << class != 0) == member,
            }
        })
    }

    pub fn lookup(&self) -> FlatView<'_> {
        FlatView { kinds: &self.kinds, guards: &self.guards, effects: &self.effects, lengths: &self.slides.lengths }
    }

    fn fill_places(&mut self, board: &Board) {
        for at in self.placed.drain(..) {
            self.places[at] = 0;
        }
        self.places.resize(self.layout.len, 0);
        for (class, cells) in [(START, &board.start_cells), (GOAL, &board.goals)] {
            for at in cells.iter().map(|&cell| self.layout.index(cell)) {
                self.places[at] |= 1 << class;
                self.placed.push(at);
            }
        }
    }

    fn fill_guards(&mut self, table: &MoveTable, queue: &Queue) {
        let GridLayout { first, len, .. } = self.layout;
        self.guards.clear();
        self.guards.resize(queue.guards.len().div_ceil(8) * len, u8::MAX);
        let mut tests: Vec<(usize, &Test)> =
            queue.guards.iter().enumerate().flat_map(|(id, guard)| guard.iter().map(move |test| (id, test))).collect();
        tests.sort_by_key(|(_, test)| test.wants);
        for alike in tests.chunk_by(|a, b| a.1.wants == b.1.wants) {
            let passing = self.passing(table, alike[0].1.wants);
            for &(guard, test) in alike {
                let tested = &passing[first.wrapping_add_signed(self.layout.delta(test.at))..];
                let other_bits = !(1 << (guard % 8));
                let plane = &mut self.guards[guard / 8 * len..][first..len - first];
                plane.iter_mut().zip(tested).for_each(|(bits, passes)| *bits &= passes | other_bits);
            }
        }
    }

    /// Precomputes the lengths of the slides, so that each branch that leads into one needs only a look-up.
    fn fill_slides(&mut self, table: &MoveTable, queue: &Queue) {
        let GridLayout { first, len, .. } = self.layout;
        self.slides.clear();
        if queue.slides == 0 {
            return;
        }
        for (control, _) in table.numbered_controls().filter(|(_, control)| !control.is_loop()) {
            for place in 0..queue.branches[control.index()].len() {
                let Some(FlatEffect { next: head, .. }) = self.branches[control.index()][place].fixed else { continue };
                let Some([Branch { guard, .. }, _]) = branches::slide(table, &queue.branches, head) else { continue };
                let [round, end] = [0, 1].map(|place| self.branches[head.index()][place]);
                let [round_effect, end_effect] = [round, end].map(|branch| self.effects[branch.effects]);
                // A heavier slide could overflow, so it is left to the general loop, which checks for that.
                if round_effect.weight.saturating_mul(len as u64) < WEIGHT_LIMIT / 2 {
                    let guards = &self.guards[round.guard_plane..][..len];
                    self.branches[control.index()][place].then = Continuation::Slide(Slide {
                        plane: self.slides.plane((*guard, round.by), guards, round.guard_bit, first..len - first),
                        by: round.by,
                        weight: round_effect.weight,
                        end: end_effect,
                        end_guard_plane: end.guard_plane,
                        end_guard_bit: end.guard_bit,
                    });
                }
            }
        }
    }

    /// Returns a byte for each cell, which is all ones if the cell satisfies `wants` and zero otherwise.
    fn passing(&self, table: &MoveTable, wants: Requirement) -> Vec<u8> {
        let all_if = |passes: bool| if passes { u8::MAX } else { 0 };
        match wants {
            Requirement::Kinds(set) => {
                let kinds = &table.set(set).kinds;
                let by_kind: Vec<_> = (0..table.palette.kind_count()).map(|kind| all_if(kinds.get(kind))).collect();
                self.kinds.iter().map(|&kind| by_kind[usize::from(kind)]).collect()
            }
            Requirement::Class(class, member) => {
                self.places.iter().map(|place| all_if((place & 1 << class != 0) == member)).collect()
            }
        }
    }

    fn flatten_branches(&mut self, board: &Board, table: &MoveTable, queue: &Queue) {
        self.effects.clear();
        self.is_loop = table.controls.iter().map(|control| control.is_loop()).collect();
        self.branches.resize_with(queue.branches.len(), Vec::new);
        self.heaviest = 1;
        self.lightest = WEIGHT_LIMIT;
        self.has_free_moves = false;
        let mut lightest = MinWeights::default();
        for (control, branches) in queue.branches.iter().enumerate() {
            self.branches[control].clear();
            for branch in branches {
                let flat = self.flatten(branch, self.is_loop[control]);
                self.branches[control].push(flat);
                let kinds = board.kinds_present().iter().chain([OUTSIDE as usize]);
                let effects = kinds.filter_map(|kind| self.effects[flat.effects..].get(kind));
                for &FlatEffect { weight, .. } in effects.filter(|effect| effect.weight != NEVER) {
                    // A round of a loop is taken many times in one action.
                    let rounds = if self.is_loop[control] { 16 } else { 1 };
                    self.heaviest = self.heaviest.max(weight.saturating_mul(rounds)).min(WEIGHT_LIMIT);
                    if weight > 1 {
                        self.lightest = self.lightest.min(weight);
                    }
                    // A weight of 1 is one step at no cost.
                    self.has_free_moves |= weight == 1 && !branch.is_indirect;
                    lightest.note(branch.by, weight);
                }
            }
        }
        self.prices = lightest.prices();
    }

    /// Lays out a branch and appends its effects. A round of a loop does not count as a step.
    fn flatten(&mut self, branch: &Branch, is_round: bool) -> FlatBranch {
        let first = self.effects.len();
        self.effects.extend(branch.effects.iter().map(|effect| match *effect {
            Some((units, next)) => FlatEffect { weight: units << self.layout.step_bits | u64::from(!is_round), next },
            None => FlatEffect { weight: NEVER, next: ControlId::default() },
        }));
        FlatBranch {
            guard_plane: branch.guard / 8 * self.layout.len,
            guard_bit: 1 << (branch.guard % 8),
            fixed: branch.key.is_none().then(|| self.effects[first]),
            key: self.layout.delta(branch.key.unwrap_or_default()),
            effects: first,
            by: self.layout.delta(branch.by),
            then: if branch.is_indirect { Continuation::More } else { Continuation::Nothing },
        }
    }
}

/// The arrays that the hot loops read. It is passed by value so that the slices stay in registers.
#[derive(Clone, Copy)]
pub(super) struct FlatView<'a> {
    kinds: &'a [u16],
    guards: &'a [u8],
    effects: &'a [FlatEffect],
    lengths: &'a [u8],
}

impl FlatView<'_> {
    /// Returns the branch's effect from a cell. Its weight is at least `NEVER` if the branch does not apply.
    #[inline(always)]
    pub fn effect(self, branch: &FlatBranch, at: usize) -> FlatEffect {
        let by_key = || self.effects[branch.effects + usize::from(self.kinds[at.wrapping_add_signed(branch.key)])];
        let effect = branch.fixed.unwrap_or_else(by_key);
        FlatEffect { weight: effect.weight | (u64::from(!self.allows(branch, at)) * NEVER), ..effect }
    }

    /// Continues an action from `at`, where its first effect ended, to the end of the slide. Returns the total effect
    /// and the final cell.
    #[inline(always)]
    pub fn slide(self, slide: &Slide, first: FlatEffect, at: usize) -> (FlatEffect, usize) {
        let length = slides::length(&self.lengths[slide.plane..], at, slide.by);
        let end = at.wrapping_add_signed(length as isize * slide.by);
        let may_end = self.guards[slide.end_guard_plane + end] & slide.end_guard_bit != 0;
        let weight = first.weight + slide.weight * length as u64 + slide.end.weight;
        (FlatEffect { weight: weight | (u64::from(!may_end) * NEVER), ..slide.end }, end)
    }

    #[inline(always)]
    pub fn allows(self, branch: &FlatBranch, at: usize) -> bool {
        self.guards[branch.guard_plane + at] & branch.guard_bit != 0
    }
}
