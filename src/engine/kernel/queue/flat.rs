//! A room laid out for the queue: a padded flat grid, and the branches' offsets as differences of indexes in it.

use super::branches::{self, Branch, Queue};
use super::heuristic::{Lightest, Prices};
use super::slides::{self, Slides};
use crate::base::grid::{Cell, Offset};
use crate::engine::compile::table::{ControlId, Guard, Table, Test, Wants};
use crate::language::board::{Board, OUTSIDE};
use crate::language::rule::tiles::{GOAL, START};

/// Farther than any distance, and still so when one is added to it. It is the weight of a move that does not apply.
pub(super) const NEVER: u64 = 1 << 63;
/// Weights and bounds stay below this, and distances below `NEVER - 2 * HEAVY`, so that no sum overflows.
pub(super) const HEAVY: u64 = 1 << 59;

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub weight: u64,
    pub next: ControlId,
}

/// A [`Branch`], with its offsets as differences of indexes.
#[derive(Clone, Copy)]
pub(super) struct FlatBranch {
    /// Where the bytes that hold its guard begin, and its bit in each.
    guard_plane: usize,
    guard_bit: u8,
    /// The effect, unless that depends on the kind at `key`.
    pub fixed: Option<Effect>,
    key: isize,
    /// Where its effects begin.
    effects: usize,
    pub by: isize,
    pub then: Then,
}

/// What is left of an action after its first branch.
#[derive(Clone, Copy)]
pub(super) enum Then {
    Nothing,
    Slide(Slide),
    /// Any other loop, or a stop.
    More,
}

#[derive(Clone, Copy)]
pub(super) struct Slide {
    /// Where its lengths begin.
    plane: usize,
    by: isize,
    /// Of a round.
    weight: u64,
    end: Effect,
    end_guard_plane: usize,
    end_guard_bit: u8,
}

/// Where the room lies in the grid. The padding is as wide as any move or test goes, so none needs a bounds test.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Layout {
    stride: usize,
    /// 2^64 over the stride, rounded up, since multiplying is much cheaper than dividing.
    reciprocal: u64,
    first: usize,
    pub len: usize,
    /// The low bits of a distance, which count steps.
    pub step_bits: u32,
}

impl Layout {
    pub fn new(board: &Board, table: &Table, queue: &Queue) -> Self {
        let stride = (board.size.cols + table.radius).max(2);
        let first = table.radius * stride + table.radius;
        let len = board.size.rows * stride + 2 * first;
        let states = (len * table.controls.len()) as u64;
        // A best path has fewer steps than there are states, and in practice fewer than the 2^26 cells of a room.
        // Bits for steps come out of those for the cost, so they take at most half of what the dearest move leaves.
        let step_bits = (64 - states.leading_zeros()).min(queue.dearest.leading_zeros() / 2).min(26);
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
    pub layout: Layout,
    kinds: Vec<u16>,
    /// A byte for each cell and each eight guards.
    guards: Vec<u8>,
    /// For each cell, bit [`START`] and bit [`GOAL`]; and the cells that have either.
    places: Vec<u8>,
    placed: Vec<usize>,
    /// By control state.
    pub branches: Vec<Vec<FlatBranch>>,
    pub is_loop: Vec<bool>,
    effects: Vec<Effect>,
    slides: Slides,
    /// These four count only the moves that this room's kinds allow.
    pub prices: [Prices; 2],
    pub heaviest: u64,
    /// Of those that cost anything.
    pub lightest: u64,
    pub has_free_moves: bool,
    /// The board's generation and the queue's serial, so that the queries on one map share its layout.
    made_for: (u64, u64),
}

impl Flat {
    /// Kinds, places, a spare plane, guards, slides and effects.
    pub fn bytes(layout: &Layout, queue: &Queue) -> usize {
        layout.len * (4 + queue.guards.len().div_ceil(8) + queue.slides) + size_of::<Effect>() * queue.effects
    }

    pub fn lay_out(&mut self, board: &Board, table: &Table, queue: &Queue) {
        self.layout = Layout::new(board, table, queue);
        self.fill_places(board);
        let is_new = self.made_for != (board.generation, queue.serial);
        self.made_for = (board.generation, queue.serial);
        if is_new {
            self.kinds.clear();
            self.kinds.resize(self.layout.len, OUTSIDE as u16);
            board.write_kinds(&mut self.kinds[self.layout.first..], self.layout.stride);
            self.flatten_branches(board, table, queue);
        }
        if is_new || queue.guards.iter().flatten().any(|test| matches!(test.wants, Wants::Class(..))) {
            self.fill_guards(table, queue);
            self.fill_slides(table, queue);
        }
    }

    #[inline]
    pub fn is_goal(&self, at: usize) -> bool {
        self.places[at] & 1 << GOAL != 0
    }

    /// For a guard that has no bit.
    pub fn holds(&self, table: &Table, guard: &Guard, at: usize) -> bool {
        guard.iter().all(|test| {
            let at = at.wrapping_add_signed(self.layout.delta(test.at));
            match test.wants {
                Wants::Kinds(set) => table.set(set).kinds.get(self.kinds[at].into()),
                Wants::Class(class, member) => (self.places[at] & 1 << class != 0) == member,
            }
        })
    }

    pub fn lookup(&self) -> Lookup<'_> {
        Lookup { kinds: &self.kinds, guards: &self.guards, effects: &self.effects, lengths: &self.slides.lengths }
    }

    fn fill_places(&mut self, board: &Board) {
        self.placed.drain(..).for_each(|at| self.places[at] = 0);
        self.places.resize(self.layout.len, 0);
        for (class, cells) in [(START, &board.start_cells), (GOAL, &board.goals)] {
            for at in cells.iter().map(|&cell| self.layout.index(cell)) {
                self.places[at] |= 1 << class;
                self.placed.push(at);
            }
        }
    }

    fn fill_guards(&mut self, table: &Table, queue: &Queue) {
        let Layout { first, len, .. } = self.layout;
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

    /// Makes a look-up of each branch that leads into a slide.
    fn fill_slides(&mut self, table: &Table, queue: &Queue) {
        let Layout { first, len, .. } = self.layout;
        self.slides.clear();
        let controls = table.numbered_controls().filter(|(_, control)| queue.slides > 0 && !control.is_loop());
        for (control, place) in
            controls.flat_map(|(id, _)| (0..queue.branches[id.index()].len()).map(move |place| (id, place)))
        {
            let Some(Effect { next: head, .. }) = self.branches[control.index()][place].fixed else { continue };
            let Some([Branch { guard, .. }, _]) = branches::slide(table, &queue.branches, head) else { continue };
            let [round, end] = [0, 1].map(|place| self.branches[head.index()][place]);
            let [round_effect, end_effect] = [round, end].map(|branch| self.effects[branch.effects]);
            // A heavier one must be watched for overflow.
            if round_effect.weight.saturating_mul(len as u64) < HEAVY / 2 {
                let guards = &self.guards[round.guard_plane..][..len];
                self.branches[control.index()][place].then = Then::Slide(Slide {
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

    /// For each cell, all ones if it is what a test wants.
    fn passing(&self, table: &Table, wants: Wants) -> Vec<u8> {
        let all_if = |passes: bool| if passes { u8::MAX } else { 0 };
        match wants {
            Wants::Kinds(set) => {
                let kinds = &table.set(set).kinds;
                let by_kind: Vec<_> = (0..table.palette.kind_count()).map(|kind| all_if(kinds.get(kind))).collect();
                self.kinds.iter().map(|&kind| by_kind[usize::from(kind)]).collect()
            }
            Wants::Class(class, member) => {
                self.places.iter().map(|place| all_if((place & 1 << class != 0) == member)).collect()
            }
        }
    }

    fn flatten_branches(&mut self, board: &Board, table: &Table, queue: &Queue) {
        self.effects.clear();
        self.is_loop = table.controls.iter().map(|control| control.is_loop()).collect();
        self.branches.resize_with(queue.branches.len(), Vec::new);
        self.heaviest = 1;
        self.lightest = HEAVY;
        self.has_free_moves = false;
        let mut lightest = Lightest::default();
        for (control, branches) in queue.branches.iter().enumerate() {
            self.branches[control].clear();
            for branch in branches {
                let flat = self.flatten(branch, self.is_loop[control]);
                self.branches[control].push(flat);
                let kinds = board.kinds_present().iter().chain([OUTSIDE as usize]);
                let effects = kinds.filter_map(|kind| self.effects[flat.effects..].get(kind));
                for &Effect { weight, .. } in effects.filter(|effect| effect.weight != NEVER) {
                    // A round of a loop is taken many times in one action.
                    let rounds = if self.is_loop[control] { 16 } else { 1 };
                    self.heaviest = self.heaviest.max(weight.saturating_mul(rounds)).min(HEAVY);
                    self.lightest = if weight > 1 { self.lightest.min(weight) } else { self.lightest };
                    // A weight of 1 is one step at no cost.
                    self.has_free_moves |= weight == 1 && !branch.is_indirect;
                    lightest.note(branch.by, weight);
                }
            }
        }
        self.prices = lightest.prices();
    }

    /// Appends the branch's effects. A round of a loop is no step of its own.
    fn flatten(&mut self, branch: &Branch, is_round: bool) -> FlatBranch {
        let first = self.effects.len();
        self.effects.extend(branch.effects.iter().map(|effect| match *effect {
            Some((units, next)) => Effect { weight: units << self.layout.step_bits | u64::from(!is_round), next },
            None => Effect { weight: NEVER, next: ControlId::default() },
        }));
        FlatBranch {
            guard_plane: branch.guard / 8 * self.layout.len,
            guard_bit: 1 << (branch.guard % 8),
            fixed: branch.key.is_none().then(|| self.effects[first]),
            key: self.layout.delta(branch.key.unwrap_or_default()),
            effects: first,
            by: self.layout.delta(branch.by),
            then: if branch.is_indirect { Then::More } else { Then::Nothing },
        }
    }
}

/// The arrays that the hot loops read, by value so that they stay in registers.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    kinds: &'a [u16],
    guards: &'a [u8],
    effects: &'a [Effect],
    lengths: &'a [u8],
}

impl Lookup<'_> {
    /// The branch's effect from a cell, with the weight [`NEVER`] or more if it does not apply.
    #[inline(always)]
    pub fn effect(self, branch: &FlatBranch, at: usize) -> Effect {
        let by_key = || self.effects[branch.effects + usize::from(self.kinds[at.wrapping_add_signed(branch.key)])];
        let effect = branch.fixed.unwrap_or_else(by_key);
        Effect { weight: effect.weight | (u64::from(!self.allows(branch, at)) * NEVER), ..effect }
    }

    /// Takes an action on from its first effect, which has brought it to `at`, to the end of the slide.
    #[inline(always)]
    pub fn slide(self, slide: &Slide, first: Effect, at: usize) -> (Effect, usize) {
        let length = slides::length(&self.lengths[slide.plane..], at, slide.by);
        let end = at.wrapping_add_signed(length as isize * slide.by);
        let may_end = self.guards[slide.end_guard_plane + end] & slide.end_guard_bit != 0;
        let weight = first.weight + slide.weight * length as u64 + slide.end.weight;
        (Effect { weight: weight | (u64::from(!may_end) * NEVER), ..slide.end }, end)
    }

    #[inline(always)]
    pub fn allows(self, branch: &FlatBranch, at: usize) -> bool {
        self.guards[branch.guard_plane + at] & branch.guard_bit != 0
    }
}
