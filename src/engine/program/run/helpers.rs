//! The jobs that compiled code leaves to Rust. `memory.rs` documents the arguments of each.

use super::planes::{Shifter, population};
use super::successors::Successors;
use crate::base::budget::Abort;
use crate::base::cycle::CycleFinder;
use crate::base::grid::{Bits, Distances, Offset, Regions};
use crate::base::outcome::Limit;
use crate::engine::ir::{Host, STOP};
use crate::engine::program::layout::{indexes, restride};
use crate::engine::program::lower::{Program, ROUNDS_BETWEEN_CHECKS};
use crate::engine::program::memory::{EPOCH, HELPERS, Helper, ITEM, LOG, LOG_ENTRIES, LOGGED, WORK_LEFT, WRITTEN};
use crate::language::semantics::Problem;
use crate::language::semantics::draws::Draws;

/// A callback that receives the successors written since the last flush.
pub(super) type SuccessorSink<'s> = &'s mut dyn FnMut(Successors) -> Result<(), Abort>;

/// The cached result of a distance or region query.
#[derive(Default)]
pub(super) enum QueryResult {
    #[default]
    NotComputed,
    /// The distances, with the steps and the two planes that they were measured from. Equal inputs reuse the result.
    Distances(Box<Distances>, Vec<[i64; 2]>, Vec<u64>),
    Regions(Regions),
}

/// The state that the helpers keep between calls in one room.
#[derive(Default)]
pub(super) struct HelperState {
    pub shifter: Shifter,
    pub lists: Vec<Vec<[i64; 2]>>,
    /// The older entries of the undo log, in chunks as they were in memory.
    pub spilled: Vec<u64>,
    pub queries: Vec<QueryResult>,
    pub loops: Vec<CycleFinder<Vec<u64>>>,
    draws: Draws<[i64; 2]>,
    /// The number of runs that the current action with chance has begun and not finished. Any left at its end have
    /// failed.
    unfinished_runs: u64,
    /// The bytes that the machine's memory counts towards the memory limit.
    pub memory_bytes: usize,
}

impl HelperState {
    /// Undoes logged writes, newest first, until the log has `length` entries. Spilled chunks are reloaded as needed.
    pub fn undo(&mut self, memory: &mut [u64], length: usize) {
        for entry in (length..memory[LOGGED] as usize).rev() {
            let slot = entry % LOG_ENTRIES;
            if slot == LOG_ENTRIES - 1 {
                memory[LOG..][..2 * LOG_ENTRIES]
                    .copy_from_slice(&self.spilled[2 * (entry - slot)..][..2 * LOG_ENTRIES]);
            }
            memory[memory[LOG + slot] as usize] = memory[LOG + LOG_ENTRIES + slot];
        }
        memory[LOGGED] = length as u64;
        memory[EPOCH] += 1;
    }
}

/// The host for one call of a function.
pub(super) struct Helpers<'h, 's> {
    pub problem: &'h Problem<'h>,
    pub program: &'h Program,
    pub held: &'h mut HelperState,
    pub sink: Option<SuccessorSink<'s>>,
    /// The reason why a helper stopped the function, if one did.
    pub stopped: Option<Stopped>,
}

pub(super) enum Stopped {
    Abort(Abort),
    /// A helper for tracing was called with these arguments, and the tracer has to answer it.
    Lane(Helper, [i64; 4]),
}

impl Host for Helpers<'_, '_> {
    /// Runs a helper. `Distance` may be called in every state, so it bypasses the general dispatch.
    #[inline]
    fn call(&mut self, helper: usize, arguments: [i64; 4], memory: &mut [u64]) -> i64 {
        if HELPERS[helper] == Helper::Distance
            && let QueryResult::Distances(distances, ..) = &mut self.held.queries[arguments[0] as usize]
        {
            return distances.of(self.program.layout.cell_at(arguments[1] as usize));
        }
        self.help(HELPERS[helper], arguments, memory).unwrap_or_else(|abort| {
            self.stopped = Some(Stopped::Abort(abort));
            STOP
        })
    }
}

/// Borrows one range of the memory for writing and several for reading. No source may overlap the target.
#[inline]
fn split<const N: usize>(memory: &mut [u64], to: usize, from: [usize; N], words: usize) -> (&mut [u64], [&[u64]; N]) {
    let (before, rest) = memory.split_at_mut(to);
    let (target, after) = rest.split_at_mut(words);
    (target, from.map(|from| if from < to { &before[from..][..words] } else { &after[from - to - words..][..words] }))
}

#[inline(always)]
fn combine(memory: &mut [u64], [to, a, b, _]: [usize; 4], words: usize, function: impl Fn(u64, u64) -> u64) {
    let (to, [a, b]) = split(memory, to, [a, b], words);
    for ((to, &a), &b) in to.iter_mut().zip(a).zip(b) {
        *to = function(a, b);
    }
}

fn as_offset(&[dy, dx]: &[i64; 2]) -> Offset {
    Offset { dy, dx }
}

impl Helpers<'_, '_> {
    #[inline(never)]
    fn help(&mut self, helper: Helper, signed: [i64; 4], memory: &mut [u64]) -> Result<i64, Abort> {
        let arguments @ [a, b, c, _] = signed.map(|argument| argument as usize);
        let (words, layout) = (self.held.shifter.words(), &self.program.layout);
        match helper {
            Helper::Poll if (memory[WORK_LEFT] as i64) < 0 => Err(Limit::Work)?,
            Helper::Poll => self.problem.budget.poll()?,
            Helper::Spill => self.spill(memory)?,
            Helper::Undo => self.held.undo(memory, a),
            Helper::Flush => self.flush(memory)?,
            Helper::Round => return Ok(self.has_repeated_state(memory, arguments)?.into()),
            Helper::Copy => memory.copy_within(b..b + c, a),
            Helper::Assign => {
                for word in 0..c {
                    self.write(memory, a + word, memory[b + word])?;
                }
            }
            Helper::And => combine(memory, arguments, words, |a, b| a & b),
            Helper::Or => combine(memory, arguments, words, |a, b| a | b),
            Helper::Xor => combine(memory, arguments, words, |a, b| a ^ b),
            Helper::AndNot => combine(memory, arguments, words, |a, b| a & !b),
            Helper::KeepIf if c == 0 => memory[a..][..words].fill(0),
            Helper::KeepIf => memory.copy_within(b..b + words, a),
            Helper::LeadingTo => {
                let (to, [from]) = split(memory, a, [b], words);
                self.held.shifter.leading_to(from, Offset { dy: signed[2], dx: signed[3] }, to);
            }
            Helper::Count => return Ok(population(&memory[a..][..words]) as i64),
            Helper::NextWord => {
                return Ok((b + memory[a..][b..words].iter().take_while(|&&word| word == 0).count()) as i64);
            }
            Helper::ListClear => self.held.lists[a].clear(),
            Helper::ListPush => {
                self.held.lists[a].push([signed[1], signed[2]]);
                if self.held.lists[a].len().is_multiple_of(1024) {
                    self.hold(2 * size_of_val(&self.held.lists[a][..]))?;
                }
            }
            Helper::ListDistinct => {
                let mut seen = rustc_hash::FxHashSet::default();
                self.held.lists[a] = self.held.lists[b].iter().copied().filter(|&item| seen.insert(item)).collect();
            }
            Helper::ListLength => return Ok(self.held.lists[a].len() as i64),
            Helper::ListItem => memory[ITEM..][..2].copy_from_slice(&self.held.lists[a][b].map(|part| part as u64)),
            Helper::ListPieces => {
                let (plane, first) = (&memory[b..][..words], Offset { dy: signed[2], dx: signed[3] });
                self.hold(2 * size_of::<[i64; 2]>() * population(plane))?;
                let list = &mut self.held.lists[a];
                list.clear();
                list.extend(indexes(plane).map(|index| [index as i64, 0]));
                list.sort_by_key(|&[index, _]| std::cmp::Reverse(layout.cell_at(index as usize).along(first)));
            }
            Helper::Measure | Helper::MeasureTargets => {
                self.measure(memory, arguments, helper == Helper::MeasureTargets)?
            }
            Helper::FindRegions => self.find_regions(memory, arguments)?,
            Helper::Distance | Helper::Nearest | Helper::Region => {
                return Ok(match &mut self.held.queries[a] {
                    QueryResult::Distances(distances, ..) => {
                        distances.nearest(layout.cell_at(b)).map_or(-1, |cell| layout.index(cell) as i64)
                    }
                    QueryResult::Regions(regions) if signed[1] < 0 => regions.count as i64,
                    QueryResult::Regions(regions) => regions.size_at(layout.cell_at(b)) as i64,
                    QueryResult::NotComputed => unreachable!("a query is computed before it is read"),
                });
            }
            Helper::FirstRun => {
                self.held.draws.restart();
                self.held.unfinished_runs = 1;
            }
            Helper::BeginDraw => {
                self.spend(memory, 1)?;
                return Ok(self.held.draws.begin_draw().into());
            }
            Helper::Offer => self.held.draws.current().values.push([signed[0], signed[1]]),
            Helper::Weigh => {
                let weights = &mut self.held.draws.current().weights;
                weights.push(signed[0] as f64);
                if weights.len().is_multiple_of(1024) {
                    self.hold(self.held.draws.bytes())?;
                }
            }
            Helper::Draw => {
                let Some(values) = self.held.draws.draw() else { return Ok(0) };
                for (word, &part) in memory[a..].iter_mut().zip(values.as_flattened()) {
                    *word = part as u64;
                }
                return Ok(1);
            }
            Helper::FinishRun => {
                self.held.unfinished_runs -= 1;
                return Ok(self.held.draws.probability().to_bits() as i64);
            }
            Helper::NextRun => {
                let is_another = self.held.draws.next_run();
                self.held.unfinished_runs += u64::from(is_another);
                return Ok(is_another.into());
            }
            Helper::HasFailed => return Ok((self.held.unfinished_runs > 0).into()),
            Helper::BeginLane
            | Helper::Split
            | Helper::Advance
            | Helper::FinishLane
            | Helper::GiveUpLane
            | Helper::EndLane => {
                self.stopped = Some(Stopped::Lane(helper, signed));
                return Ok(STOP);
            }
        }
        Ok(0)
    }

    pub fn flush(&mut self, memory: &mut [u64]) -> Result<(), Abort> {
        let written = std::mem::take(&mut memory[WRITTEN]) as usize;
        let successors = Successors { words: &memory[self.program.map.at.output..][..written], program: self.program };
        self.sink.as_mut().map_or(Ok(()), |sink| sink(successors))
    }

    /// Checks that `bytes` more fit in the memory limit, besides the machine's memory and the queries' results.
    fn hold(&self, bytes: usize) -> Result<(), Limit> {
        let asked = self.held.queries.iter().filter(|query| !matches!(query, QueryResult::NotComputed)).count();
        let of_queries = asked * Distances::BYTES_PER_CELL * self.program.layout.capacity;
        self.problem.budget.hold(bytes.saturating_add(self.held.memory_bytes + of_queries))
    }

    fn spend(&self, memory: &mut [u64], work: u64) -> Result<(), Limit> {
        let left = (memory[WORK_LEFT] as i64).saturating_sub_unsigned(work);
        memory[WORK_LEFT] = left as u64;
        if left < 0 { Err(Limit::Work) } else { self.problem.budget.tick(work) }
    }

    /// Writes a word as compiled code would, so that it can be undone.
    #[inline]
    fn write(&mut self, memory: &mut [u64], address: usize, word: u64) -> Result<(), Abort> {
        let (old, slot) = (std::mem::replace(&mut memory[address], word), memory[LOGGED] as usize % LOG_ENTRIES);
        (memory[LOG + slot], memory[LOG + LOG_ENTRIES + slot]) = (address as u64, old);
        memory[LOGGED] += u64::from(old != word);
        if old != word && slot == LOG_ENTRIES - 1 { self.spill(memory) } else { Ok(()) }
    }

    /// Moves the log's entries from memory to the host. If the log outgrows the memory limit, the room is declined
    /// rather than ended, because the reference interpreter keeps no log and may still fit.
    fn spill(&mut self, memory: &[u64]) -> Result<(), Abort> {
        self.held.spilled.truncate(2 * (memory[LOGGED] as usize - LOG_ENTRIES));
        self.held.spilled.extend_from_slice(&memory[LOG..][..2 * LOG_ENTRIES]);
        self.hold(2 * size_of_val(&self.held.spilled[..])).map_err(|_| Abort::Declined("one action writes too often"))
    }

    /// Returns whether a `while` has returned to an earlier state. The loop's `count` variables are stored at `first`.
    fn has_repeated_state(
        &mut self,
        memory: &mut [u64],
        [number, rounds, first, count]: [usize; 4],
    ) -> Result<bool, Limit> {
        self.spend(memory, ROUNDS_BETWEEN_CHECKS as u64)?;
        let (finder, layout) = (&mut self.held.loops[number], &self.program.layout);
        let (scalars, arrays) =
            (&memory[first..][..count], &memory[self.program.map.at.state..][layout.scalar_words..layout.width]);
        if rounds as i64 == ROUNDS_BETWEEN_CHECKS {
            // Most loops end before the next check, so nothing is copied yet.
            finder.restart();
            return Ok(false);
        }
        let is_same = |kept: &Vec<u64>| kept[..count] == *scalars && kept[count..] == *arrays;
        Ok(finder.repeats(is_same, |kept| *kept = [scalars, arrays].concat()))
    }

    /// Sets up a distance query, unless its last result came from the same planes and steps.
    fn measure(
        &mut self,
        memory: &mut [u64],
        [query, to, through, list]: [usize; 4],
        with_targets: bool,
    ) -> Result<(), Limit> {
        let (words, size) = (self.held.shifter.words(), self.problem.board.size);
        let (planes, steps) =
            ([&memory[to..][..words], &memory[through..][..words]].concat(), self.held.lists[list].clone());
        if let QueryResult::Distances(_, old_steps, old) = &self.held.queries[query]
            && *old_steps == steps
            && *old == planes
        {
            return Ok(());
        }
        self.held.queries[query] = QueryResult::NotComputed;
        self.spend(memory, Distances::work(size, steps.len()))?;
        self.hold(Distances::BYTES_PER_CELL * self.program.layout.capacity)?;
        // The planes are repacked without padding, because with a stride that is a power of two, the cells of a column
        // would compete for the same cache lines.
        let cells = [&planes[..words], &planes[words..]].map(|plane| {
            let mut cells = Bits::empty(size.area());
            restride(size, (plane, self.program.layout.stride()), (&mut cells.words, size.cols));
            cells
        });
        let offsets: Vec<_> = steps.iter().map(as_offset).collect();
        let distances = Distances::new(size, self.problem.rule.wrap, &offsets, cells, with_targets);
        self.held.queries[query] = QueryResult::Distances(Box::new(distances), steps, planes);
        Ok(())
    }

    fn find_regions(&mut self, memory: &mut [u64], [query, members, colours, list]: [usize; 4]) -> Result<(), Limit> {
        let (size, layout) = (self.problem.board.size, &self.program.layout);
        self.held.queries[query] = QueryResult::NotComputed;
        self.hold(Regions::BYTES_PER_CELL * size.area())?;
        let mut by_cell = vec![None; size.area()];
        for index in indexes(&memory[members..][..self.held.shifter.words()]) {
            by_cell[size.index(layout.cell_at(index))] = Some(memory[colours + index] as i64);
        }
        let offsets = self.held.lists[list].iter().map(as_offset);
        let regions = Regions::new(size, self.problem.rule.wrap, &by_cell, offsets, |work| self.spend(memory, work))?;
        self.held.queries[query] = QueryResult::Regions(regions);
        Ok(())
    }
}
