//! The A* search, and the answers that are read from its distances.

use super::branches::{Queue, STOP};
use super::buckets::{Buckets, QueuedState};
use super::flat::{Continuation, Flat, FlatEffect, GridLayout, NEVER, WEIGHT_LIMIT};
use super::heuristic::Heuristic;
use super::slides;
use super::stepping::DISTANCE_OVERFLOW;
use crate::base::answer::{Answer, Reached};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Size};
use crate::base::outcome::Limit;
use crate::engine::compile::table::{ControlId, MoveTable};
use crate::engine::kernel::modes::{self, KernelResult};
use crate::engine::search::StateId;
use crate::engine::search::best_paths::{Labelled, TightEdge};
use crate::engine::search::dijkstra::PathLength;
use crate::language::rule::Mode;
use crate::language::semantics::{Problem, Reference};

const EXPANSIONS_BETWEEN_CHECKS: usize = 256;
/// The most branches in a batch. The states of a bucket are expanded in batches, whose size grows by one with each
/// bucket up to this limit. An exact heuristic needs only one bucket, so the search then takes one state at a time and
/// heads straight for the goal.
const MAX_BRANCHES_PER_BATCH: usize = 256;

#[derive(Default)]
pub(in crate::engine::kernel) struct Scratch {
    flat: Flat,
    buckets: Buckets,
    /// The distance of each state. It is `NEVER` for every state not in `touched`, so only those need to be reset.
    distances: Vec<u64>,
    touched: Vec<StateId>,
    /// The states whose distances the last batch improved.
    improved: Vec<QueuedState>,
}

impl Queue {
    /// Returns the bytes needed for the flat room and for each state's distance, plus its path count if paths are
    /// wanted.
    pub fn footprint(&self, problem: &Problem, table: &MoveTable) -> usize {
        let layout = GridLayout::new(problem.board, table, self);
        let per_state = size_of::<u64>() * if modes::needs_paths(problem) { 2 } else { 1 };
        match layout.len * table.controls.len() {
            states if states >= STOP.index() => usize::MAX,
            states => per_state * states + Flat::bytes(&layout, self),
        }
    }

    pub fn run(&self, problem: &Problem, table: &MoveTable, scratch: &mut Scratch) -> Result<KernelResult, Abort> {
        let Scratch { flat, buckets, distances, touched, improved } = scratch;
        flat.lay_out(problem.board, table, self);
        let states = flat.layout.len * table.controls.len();
        for state in touched.drain(..) {
            distances[state.index()] = NEVER;
        }
        distances.resize(distances.len().max(states), NEVER);

        let distances = &mut distances[..states];
        let skip_ties = u64::from(!modes::needs_paths(problem));
        let mut search = AStar { queue: self, problem, table, flat, distances, touched, best: NEVER, skip_ties };
        let starts = problem.board.starts.iter();
        let starts: Vec<_> =
            starts.map(|start| flat.state(table.start_control(*start), flat.layout.index(start.cell))).collect();
        problem.budget.hold_or_decline(self.footprint(problem, table) + Buckets::BYTES_PER_ENTRY * starts.len())?;
        search.label_states(&starts, buckets, improved)?;
        match problem.rule.mode {
            Mode::Reach => Ok(search.reached()),
            _ if search.best == NEVER => Ok(Answer::unreachable().into()),
            _ => search.answer(&starts),
        }
    }
}

struct AStar<'a> {
    queue: &'a Queue,
    problem: &'a Problem<'a>,
    table: &'a MoveTable,
    flat: &'a Flat,
    distances: &'a mut [u64],
    touched: &'a mut Vec<StateId>,
    /// The distance of the nearest answer so far.
    best: u64,
    /// A margin of 1 if states that tie with the answer may be skipped, and otherwise 0. They matter only for paths.
    skip_ties: u64,
}

impl AStar<'_> {
    fn cost(&self, distance: u64) -> Decimal {
        self.queue.unit.times(distance >> self.flat.layout.step_bits)
    }

    fn max_steps(&self) -> u64 {
        (1 << self.flat.layout.step_bits) - 1
    }

    #[inline(always)]
    fn until(&self, control: ControlId, at: usize) -> bool {
        self.flat.until(self.queue, self.table, control, at)
    }

    /// Queues the starts, and returns the heuristic for this search.
    fn begin(&mut self, starts: &[StateId], buckets: &mut Buckets) -> Heuristic {
        let (board, flat) = (self.problem.board, self.flat);
        let heuristic = Heuristic::new(&board.goals, board.size, flat.prices, WEIGHT_LIMIT)
            .filter(|_| self.problem.rule.mode == Mode::Search && self.queue.ends_on_goal);
        // Popping the newest of equal entries heads straight for the goal, but with zero-cost moves it would find the
        // path with the fewest steps last.
        let newest_first = heuristic.is_some() && !flat.has_free_moves;
        let heuristic = heuristic.unwrap_or_default();
        let least = board.start_cells.iter().map(|&cell| heuristic.at(cell)).min().unwrap_or(0);
        buckets.reset(least, flat.lightest..=2 * flat.heaviest, flat.layout.step_bits, newest_first);
        for &start in starts {
            let (control, at) = self.flat.split(start);
            self.distances[start.index()] = 0;
            self.touched.push(start);
            buckets.push(heuristic.at(flat.layout.cell(at)), QueuedState { distance: 0, at: at as u32, control });
        }
        heuristic
    }

    /// Computes the distance of every state that can lie on a best path, or of every reachable state in a reach.
    #[inline(never)]
    fn label_states(
        &mut self,
        starts: &[StateId],
        buckets: &mut Buckets,
        improved: &mut Vec<QueuedState>,
    ) -> Result<(), Abort> {
        let heuristic = self.begin(starts, buckets);
        let branches = self.flat.branches.iter().map(Vec::len).max().unwrap_or(0);
        let max_batch = (MAX_BRANCHES_PER_BATCH / branches.max(1)).max(1);
        improved.resize(max_batch * branches, QueuedState::default());
        let (mut batch, mut expansions, mut checks, mut turns) = (Vec::new(), 0, 0, 0);
        loop {
            self.fill_batch(&mut batch, max_batch.min(1 + turns), buckets)?;
            if batch.is_empty() {
                turns += 1;
                let Some(()) = buckets.turn(self.best) else { return Ok(()) };
                continue;
            }
            let count = if self.queue.is_direct && batch.len() > 1 {
                self.expand::<true>(&batch, improved)?
            } else {
                self.expand::<false>(&batch, improved)?
            };
            let (flat, improved) = (self.flat, &improved[..count]);
            self.touched.extend(improved.iter().map(|entry| flat.state(entry.control, entry.at as usize)));
            for &entry in improved {
                buckets.push(entry.distance + heuristic.at(flat.layout.cell(entry.at as usize)), entry);
            }
            expansions += batch.len();
            if expansions / EXPANSIONS_BETWEEN_CHECKS > checks {
                checks += 1;
                self.check_limits(expansions, buckets)?;
            }
        }
    }

    /// Pops up to `size` states to expand from the current bucket. It skips stale entries, and records any goal that it
    /// pops.
    #[inline(always)]
    fn fill_batch(&mut self, batch: &mut Vec<QueuedState>, size: usize, buckets: &mut Buckets) -> Result<(), Abort> {
        let is_search = self.problem.rule.mode == Mode::Search;
        let (ends_at_until, max_steps) = (is_search || self.problem.rule.own_until, self.max_steps());
        batch.clear();
        while batch.len() < size
            && let Some((priority, entry @ QueuedState { distance, control, .. })) = buckets.pop()
        {
            let at = entry.at as usize;
            if distance != self.distances[self.flat.state(control, at).index()] || priority + self.skip_ties > self.best
            {
                continue;
            }
            if ends_at_until && self.until(control, at) {
                self.best = if is_search { distance } else { NEVER };
            } else if distance >= NEVER - 2 * WEIGHT_LIMIT || distance & max_steps == max_steps {
                return Err(DISTANCE_OVERFLOW);
            } else {
                batch.push(entry);
            }
        }
        Ok(())
    }

    #[cold]
    fn check_limits(&self, expansions: usize, buckets: &Buckets) -> Result<(), Abort> {
        let budget = &self.problem.budget;
        // A long slide takes several look-ups, so in a very long room one expansion counts as more work.
        let Size { rows, cols } = self.problem.board.size;
        budget.tick((EXPANSIONS_BETWEEN_CHECKS * (1 + rows.max(cols) / usize::from(slides::LONGEST))) as u64)?;
        let lists = size_of_val(&self.touched[..]) + buckets.bytes();
        budget.hold_or_decline(self.queue.footprint(self.problem, self.table) + lists)?;
        // Wide buckets can make states improve again and again.
        if expansions > 4 * self.distances.len() { Err(Abort::Declined("its costs are too far apart")) } else { Ok(()) }
    }

    /// Relaxes every branch from the states of a batch. Writes the states whose distance improved to `improved`, and
    /// returns their number.
    ///
    /// In a wide frontier, whether a distance improves is unpredictable, so `IS_BRANCHLESS` avoids a conditional jump
    /// on it. That requires every branch to lead straight to a state. When the search heads straight for the goal, the
    /// jump is well predicted and lets the processor run ahead.
    #[inline]
    fn expand<const IS_BRANCHLESS: bool>(
        &mut self,
        batch: &[QueuedState],
        improved: &mut [QueuedState],
    ) -> Result<usize, Abort> {
        let (flat, distances, mut count) = (self.flat, &mut *self.distances, 0);
        let (lookup, len) = (flat.lookup(), flat.layout.len);
        for &from in batch {
            let at = from.at as usize;
            for branch in &flat.branches[from.control.index()] {
                let first = (lookup.effect(branch, at), at.wrapping_add_signed(branch.by));
                let (effect, to) = match if IS_BRANCHLESS { &Continuation::Nothing } else { &branch.then } {
                    Continuation::Nothing => first,
                    Continuation::Slide(slide) => lookup.slide(slide, first.0, first.1),
                    Continuation::More if flat.is_loop.get(first.0.next.index()) == Some(&false) => first,
                    Continuation::More => match flat.finish(&self.problem.budget, first.0, first.1)? {
                        Some((FlatEffect { weight, next: STOP }, _)) => {
                            self.best = self.best.min(from.distance + weight);
                            continue;
                        }
                        Some(end) => end,
                        None => continue,
                    },
                };
                let (distance, known) = (from.distance + effect.weight, &mut distances[effect.next.index() * len + to]);
                if !IS_BRANCHLESS && distance >= *known {
                    continue;
                }
                improved[count] = QueuedState { distance, at: to as u32, control: effect.next };
                count += usize::from(distance < *known);
                *known = std::hint::select_unpredictable(distance < *known, distance, *known);
            }
        }
        Ok(count)
    }

    fn answer(&mut self, starts: &[StateId]) -> Result<KernelResult, Abort> {
        let problem = self.problem;
        let best = PathLength::new(self.cost(self.best), (self.best & self.max_steps()) as u32);
        match modes::best_paths(problem, self, starts, best) {
            Err(Abort::Limit(Limit::Memory)) => Err(Abort::Declined("its paths for this room would not fit in memory")),
            found => found?.answer(problem, Reference::new(problem)),
        }
    }

    fn reached(&self) -> KernelResult {
        let mut nearest = vec![NEVER; self.flat.layout.len];
        let mut is_goal = vec![false; self.flat.layout.len];
        for &state in self.touched.iter() {
            let (control, at) = self.flat.split(state);
            nearest[at] = nearest[at].min(self.distances[state.index()]);
            is_goal[at] |= self.until(control, at);
        }
        let stood = || (0..nearest.len()).filter(|&at| nearest[at] != NEVER);
        let reached = Reached {
            cells: stood().count() as u64,
            goals: is_goal.iter().filter(|&&is_goal| is_goal).count() as u64,
            farthest: self.cost(stood().map(|at| nearest[at]).max().unwrap_or(0)),
        };
        KernelResult::reached(self.problem, reached, || {
            let size = self.problem.board.size;
            let mut cells = Bits::empty(size.area());
            for at in stood() {
                cells.set(size.index(self.flat.layout.cell(at)), true);
            }
            cells
        })
    }
}

impl Labelled for AStar<'_> {
    fn state_count(&self) -> usize {
        self.distances.len()
    }

    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort> {
        let (control, at) = self.flat.split(state);
        Ok(self.distances[state.index()] == self.best && self.until(control, at))
    }

    fn tight_edges(&mut self, state: StateId, edges: &mut Vec<TightEdge>) -> Result<(), Abort> {
        let distance = self.distances[state.index()];
        if distance >= self.best {
            return Ok(());
        }
        let (control, at) = self.flat.split(state);
        for (flat, branch) in self.flat.branches[control.index()].iter().zip(&self.queue.branches[control.index()]) {
            let first = self.flat.lookup().effect(flat, at);
            let Some((effect, end)) = self.flat.finish(&self.problem.budget, first, at.wrapping_add_signed(flat.by))?
            else {
                continue;
            };
            let to = (effect.next != STOP).then(|| self.flat.state(effect.next, end));
            if distance + effect.weight == to.map_or(self.best, |to| self.distances[to.index()]) {
                edges.push(TightEdge { step: (branch.action, self.flat.layout.cell(end)), to });
            }
        }
        Ok(())
    }
}
