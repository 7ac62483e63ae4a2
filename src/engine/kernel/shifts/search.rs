//! The main loop, which expands one level after another, and the backward pass that recovers paths.

use super::configurations::{Configurations, Tracing};
use super::moves::{Buffers, StateWord, TracedMoves};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::grid::{Cell, Offset, ones};
use crate::base::outcome::{Limit, Outcome};
use crate::engine::kernel::bitboards::Bitboards;
use crate::engine::kernel::general::General;
use crate::engine::kernel::modes::{self, KernelResult, ReachCounts};
use crate::engine::program::{Machine, Program};
use crate::engine::search::best_paths::{Labelled, PathStep, TightEdge};
use crate::engine::search::dijkstra::PathLength;
use crate::engine::search::{Levels, StateId};
use crate::language::rule::expr::Uses;
use crate::language::semantics::Problem;

/// Tracing a configuration takes about as long as expanding this many states, plus one for every word of a plane.
const STATES_FOR_SHIFTS: usize = 64;
/// The number that is used instead if this kernel was asked for by name, so that small rooms are traced too.
const STATES_FOR_SHIFTS_IF_NAMED: usize = 3;

const FEW_TRACED: Abort = Abort::Declined("too few of its states can be taken together");

pub(in crate::engine::kernel) fn suits(program: &Program) -> Result<(), &'static str> {
    let suits = program.can_trace() || program.layout.has_arrays();
    if suits { Ok(()) } else { Err("its states are small, and cannot be taken together") }
}

pub(in crate::engine::kernel) fn run(
    problem: &Problem,
    machine: &mut Machine,
    is_named: bool,
) -> Result<KernelResult, Abort> {
    let program = machine.program.clone();
    match ShiftSearch::new(problem, &program, machine, is_named).answer() {
        Err(Abort::Limit(Limit::Memory | Limit::Work) | Abort::Fault(_)) => {
            Err(Abort::Declined("the room has a fault, or is past a limit"))
        }
        result => result,
    }
}

struct ShiftSearch<'a> {
    problem: &'a Problem<'a>,
    machine: &'a mut Machine,
    /// Whether this kernel was asked for by name, in which case it traces even where that does not save time.
    is_named: bool,
    /// The configuration that the machine is in.
    loaded: Option<u32>,
    configurations: Configurations<'a>,
    layout: Bitboards,
    levels: Levels<StateWord>,
    /// Scratch memory, for the words that moves lead to and for the actions of one state.
    buffers: Buffers,
    found: Vec<(PathLength, PathStep, Option<StateWord>)>,
    /// The distance of each level so far, with the index of its first word in `history`. It is kept only for paths.
    distances: Vec<(PathLength, usize)>,
    /// The words of all the levels so far. They are kept only for paths.
    history: Vec<StateWord>,
    /// The level of each state that may be on a best path, counted from 1. Other states have 0.
    labels: Vec<u32>,
    shift_bytes: usize,
    /// How many configurations have been traced.
    traced: usize,
    /// The distance of the nearest answer so far.
    best: PathLength,
}

#[inline]
fn word_of(layout: &Bitboards, configuration: StateId, cell: Cell) -> StateWord {
    let (at, bits) = layout.locate(cell);
    StateWord { configuration: configuration.index() as u32, at: at as u32, bits }
}

/// Yields the bit and the cell of each state in a word.
#[inline]
fn cells(layout: &Bitboards, word: &StateWord) -> impl Iterator<Item = (u64, Cell)> + use<> {
    let corner = layout.corner(word.at);
    ones(word.bits).map(move |bit| (1 << bit, corner.plus(Offset { dy: bit as i64 / 8, dx: bit as i64 % 8 })))
}

/// Converts a mask over the machine's batch into a mask over the word's bitboard. Bit `n` of `batch` stands for the
/// `n`th set bit of the word.
#[inline]
fn among(word: &StateWord, batch: u64) -> u64 {
    let bits = ones(word.bits).enumerate().take_while(|&(place, _)| batch >> place != 0);
    bits.fold(0, |all, (place, bit)| all | (batch >> place & 1) << bit)
}

impl<'a> ShiftSearch<'a> {
    fn new(problem: &'a Problem<'a>, program: &'a Program, machine: &'a mut Machine, is_named: bool) -> Self {
        let layout = Bitboards::new(problem.board.size, 0);
        let with_levels = modes::needs_paths(problem);
        Self {
            problem,
            configurations: Configurations::new(&problem.budget, &program.layout, layout.len, with_levels),
            machine,
            is_named,
            loaded: None,
            layout,
            levels: Levels::default(),
            buffers: Buffers::default(),
            found: Vec::new(),
            distances: Vec::new(),
            history: Vec::new(),
            labels: Vec::new(),
            shift_bytes: 0,
            traced: 0,
            best: PathLength::UNSEEN,
        }
    }

    fn answer(mut self) -> Result<KernelResult, Abort> {
        let starts = self.starts()?;
        self.levels.at(PathLength::ZERO).extend(&starts);
        let mut tally = ReachCounts::if_reach(self.problem);
        while let Some((distance, mut level)) = self.levels.pop() {
            if distance > self.best {
                // These states are farther than the answer, but a fault in evaluating their deadline still counts.
                self.drop_late(&mut level, distance)?;
                continue;
            }
            self.gather(&mut level, distance)?;
            for words in level.chunk_by_mut(|a, b| a.configuration == b.configuration) {
                self.trace_if_due(words)?;
                self.test_until(words, distance, tally.as_mut())?;
            }
            if distance < self.best {
                for words in level.chunk_by(|a, b| a.configuration == b.configuration) {
                    self.expand(words, distance)?;
                }
            }
            self.levels.recycle(level);
        }
        // A fault in the deadline of a start counts too if an action leads back there, so check the starts as well.
        self.drop_late(&mut starts.clone(), PathLength::UNSEEN)?;
        match (tally, self.best) {
            (Some(tally), _) => Ok(tally.answer(self.problem)),
            (_, PathLength::UNSEEN) => Ok(Answer::unreachable().into()),
            (_, best) => {
                self.label_states()?;
                let starts: Vec<_> = starts.iter().map(|start| self.state(start)).collect();
                let found = modes::best_paths(self.problem, &mut self, &starts, best)?;
                found.answer(self.problem, General::new(self.problem, self.machine))
            }
        }
    }

    fn starts(&mut self) -> Result<Vec<StateWord>, Abort> {
        let board = self.problem.board;
        self.problem.budget.hold(3 * size_of::<StateWord>() * board.starts.len())?;
        let mut by_heading = [None; 8];
        let mut starts = Vec::new();
        for &pose in &board.starts {
            let known = &mut by_heading[pose.heading.unwrap_or_default().eighths()];
            let configuration = match *known {
                Some(configuration) => configuration,
                None => {
                    self.machine.start(self.problem, pose);
                    *known.insert(self.configurations.number(self.machine.state())?)
                }
            };
            starts.push(word_of(&self.layout, configuration, pose.cell));
        }
        Ok(starts)
    }

    /// Returns the id of the single state in `word`.
    fn state(&self, word: &StateWord) -> StateId {
        StateId::new(64 * self.configurations.place(word) + word.bits.trailing_zeros() as usize)
    }

    #[inline]
    fn load(&mut self, configuration: u32) {
        if self.loaded.replace(configuration) != Some(configuration) {
            self.machine.set_state(self.configurations.get(configuration));
        }
    }

    /// Makes a word's states the machine's batch.
    #[inline]
    fn select(&mut self, word: &StateWord) {
        self.load(word.configuration);
        self.machine.select_cells(cells(&self.layout, word).map(|(_, cell)| cell));
    }

    /// Reduces a level to the states that are new and within their deadline, merging the entries for the same bitboard.
    fn gather(&mut self, level: &mut Vec<StateWord>, distance: PathLength) -> Result<(), Abort> {
        let Configurations { ref mut seen, ref mut gathered, plane_words, .. } = self.configurations;
        let (seen, gathered, words) = (&mut seen[..], &mut gathered[..], &mut level[..]);
        let place = |word: &StateWord| word.configuration as usize * plane_words + word.at as usize;
        let mut kept = 0;
        for at in 0..words.len() {
            let (word, place) = (words[at], place(&words[at]));
            let new = word.bits & !seen[place];
            // This is branch-free, since a branch here would be unpredictable.
            words[kept] = word;
            kept += usize::from((gathered[place] == 0) & (new != 0));
            seen[place] |= new;
            gathered[place] |= new;
        }
        level.truncate(kept);
        for word in level.iter_mut() {
            word.bits = std::mem::take(&mut gathered[place(word)]);
        }
        // Sorting lets the words of one configuration be expanded together, which pays if each has several.
        if (2..=kept / 4).contains(&self.configurations.tracing.len()) {
            level.sort_unstable_by_key(|word| word.configuration);
        }
        if distance > PathLength::ZERO {
            self.drop_late(level, distance)?;
        }
        if modes::needs_paths(self.problem) {
            self.distances.push((distance, self.history.len()));
            self.history.extend_from_slice(level);
        }
        self.configurations.states += kept;
        self.configurations.other_bytes = self.levels.bytes()
            + self.shift_bytes
            + 2 * (size_of_val(&self.distances[..]) + size_of_val(&self.history[..]));
        self.problem.budget.tick(1 + kept as u64)?;
        self.configurations.check_memory()
    }

    /// Removes the states that are past their deadline. This can wait until a level is gathered, because a deadline
    /// depends only on the state where an action ends, and a state that is late now is late at any greater distance.
    fn drop_late(&mut self, level: &mut [StateWord], distance: PathLength) -> Result<(), Abort> {
        if self.problem.rule.deadline.is_none() {
            return Ok(());
        }
        for word in level {
            self.select(word);
            word.bits ^= among(word, self.machine.late(self.problem, distance.cost())?);
        }
        Ok(())
    }

    /// Traces the configuration of `words` once it has had enough states to justify the work.
    fn trace_if_due(&mut self, words: &[StateWord]) -> Result<(), Abort> {
        let configuration = words[0].configuration;
        let Tracing::NotYet(states) = &mut self.configurations.tracing[configuration as usize] else { return Ok(()) };
        *states += words.iter().map(|word| word.bits.count_ones() as usize).sum::<usize>();
        let (layout, area) = (self.machine.layout(), self.problem.board.size.area());
        // States without arrays are traced at once, to find out early whether to leave the room to the general kernel.
        let least = if self.is_named { STATES_FOR_SHIFTS_IF_NAMED } else { STATES_FOR_SHIFTS };
        let (is_small, due) = (!layout.has_arrays(), least + layout.plane_words());
        if !is_small && *states * layout.width < due {
            return Ok(());
        }
        self.traced += 1;
        if is_small && self.traced > 8 + self.configurations.states / 8 {
            return Err(FEW_TRACED);
        }
        self.load(configuration);
        let shifts =
            self.machine.trace(self.problem, &mut |successor| self.configurations.after(configuration, successor))?;
        let untraced =
            shifts.as_ref().map_or(area, |shifts| shifts.expanded.iter().map(|word| word.count_ones() as usize).sum());
        if is_small && untraced > area / 4 && !self.is_named {
            return Err(FEW_TRACED);
        }
        let moves = shifts.map(|shifts| Box::new(TracedMoves::new(shifts, self.problem.board, &self.layout)));
        self.shift_bytes += moves.as_ref().map_or(0, |moves| moves.bytes());
        self.configurations.tracing[configuration as usize] = moves.map_or(Tracing::Failed, Tracing::Done);
        Ok(())
    }

    /// Returns the bits of the word's states in which `until` holds.
    #[inline(always)]
    fn until(&mut self, word: &StateWord) -> Result<u64, Abort> {
        match &self.configurations.tracing[word.configuration as usize] {
            Tracing::Done(moves) => Ok(moves.until(word)),
            _ => self.test_each(word),
        }
    }

    /// Evaluates `until` with the machine, for a configuration that has not been traced.
    fn test_each(&mut self, word: &StateWord) -> Result<u64, Abort> {
        if !self.problem.rule.until.uses.intersects(Uses::CELL | Uses::AGENT) {
            let holds = match self.configurations.until[word.configuration as usize] {
                Some(holds) => holds,
                None => {
                    self.load(word.configuration);
                    self.machine.select_own();
                    *self.configurations.until[word.configuration as usize]
                        .insert(self.machine.until(self.problem)? != 0)
                }
            };
            return Ok(if holds { word.bits } else { 0 });
        }
        self.select(word);
        Ok(among(word, self.machine.until(self.problem)?))
    }

    /// Tests `until` in each state. A search records the distance if it holds. A reach tallies the states, and drops
    /// those in which the rule's own `until` ends a run.
    fn test_until(
        &mut self,
        words: &mut [StateWord],
        distance: PathLength,
        mut tally: Option<&mut ReachCounts>,
    ) -> Result<(), Abort> {
        for word in words {
            let ended = self.until(word)?;
            match &mut tally {
                None if ended != 0 => self.best = distance,
                None => {}
                Some(tally) => {
                    for (bit, cell) in cells(&self.layout, word) {
                        tally.add(cell, distance.cost(), ended & bit != 0);
                    }
                    word.bits &= if self.problem.rule.own_until { !ended } else { u64::MAX };
                }
            }
        }
        Ok(())
    }

    /// Queues the successors of `words`, which must all be in one configuration.
    fn expand(&mut self, words: &[StateWord], distance: PathLength) -> Result<(), Abort> {
        if let Tracing::Done(moves) = &self.configurations.tracing[words[0].configuration as usize] {
            for (number, cost) in moves.costs() {
                let found = moves.take(number, words, &self.configurations.seen, &mut self.buffers);
                self.levels.at(distance.plus(cost)?).extend_from_slice(found);
            }
            if words.iter().all(|word| moves.expanded(word) == 0) {
                return Ok(());
            }
        }
        for word in words {
            let bits = match &self.configurations.tracing[word.configuration as usize] {
                Tracing::Done(moves) => moves.expanded(word),
                _ => word.bits,
            };
            if bits != 0 {
                self.expand_each(&StateWord { bits, ..*word }, distance, |search, after, _, to| match to {
                    None => *search.best = after.min(*search.best),
                    Some(to) if search.is_seen(&to) => {}
                    Some(to) => search.levels.at(after).push(to),
                })?;
            }
        }
        Ok(())
    }

    /// Expands a word's states one at a time, and calls `visit` for each action that meets its deadline. `visit` gets
    /// the distance after the action, the action with the cell where it ends, and the next state, which is `None` for a
    /// `stop goal`.
    #[inline]
    fn expand_each(
        &mut self,
        word: &StateWord,
        distance: PathLength,
        mut visit: impl FnMut(SearchParts, PathLength, PathStep, Option<StateWord>),
    ) -> Result<(), Abort> {
        self.select(word);
        let Self { machine, configurations, levels, best, layout, problem, .. } = self;
        machine.expand(problem, false, &mut |successors| {
            for successor in successors.iter() {
                let after = distance.plus(successor.cost())?;
                let cell = successors.program.layout.cell(successor.state());
                let to = match successor.stop(problem.rule) {
                    _ if after.cost() > successor.deadline() => continue,
                    None => Some(word_of(layout, configurations.after(word.configuration, successor)?, cell)),
                    Some(Outcome::Goal) => None,
                    Some(_) => continue,
                };
                visit(SearchParts { configurations, levels, best }, after, (successor.action(), cell), to);
            }
            Ok(())
        })
    }

    /// Passes backwards over the levels, and labels the states that may lead to an answer. Most states lead to none,
    /// and this rules them out a word at a time.
    fn label_states(&mut self) -> Result<(), Abort> {
        self.labels = vec![0; if self.history.is_empty() { 0 } else { self.state_count() }];
        for level in (0..self.distances.len()).rev() {
            let (distance, first) = self.distances[level];
            let mut words = self.history.split_off(first);
            self.problem.budget.tick(words.len() as u64)?;
            for word in &mut words {
                if let Tracing::Done(moves) = &self.configurations.tracing[word.configuration as usize] {
                    let onward = moves.expanded(word) | moves.leading_into(word, &self.configurations.gathered);
                    word.bits = if distance == self.best { moves.until(word) } else { onward };
                }
            }
            for word in &words {
                let place = self.configurations.place(word);
                self.configurations.gathered[place] |= word.bits;
                for bit in ones(word.bits) {
                    self.labels[64 * place + bit] = level as u32 + 1;
                }
            }
        }
        Ok(())
    }

    /// Returns the word that holds just this state, and the state's distance, which is `UNSEEN` if it has no label.
    fn look_up(&self, state: StateId) -> (StateWord, PathLength) {
        let (place, plane_words) = ((state.index() / 64) as u32, self.configurations.plane_words as u32);
        let word =
            StateWord { configuration: place / plane_words, at: place % plane_words, bits: 1 << (state.index() % 64) };
        let distance = match self.labels[state.index()] {
            0 => PathLength::UNSEEN,
            label => self.distances[label as usize - 1].0,
        };
        (word, distance)
    }
}

/// The parts of a search that the visitor of `expand_each` may use while the machine is borrowed.
struct SearchParts<'p, 'a> {
    configurations: &'p Configurations<'a>,
    levels: &'p mut Levels<StateWord>,
    best: &'p mut PathLength,
}

impl SearchParts<'_, '_> {
    #[inline]
    fn is_seen(&self, word: &StateWord) -> bool {
        self.configurations.seen[self.configurations.place(word)] & word.bits != 0
    }
}

impl Labelled for ShiftSearch<'_> {
    fn state_count(&self) -> usize {
        64 * self.configurations.seen.len()
    }

    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort> {
        let (word, distance) = self.look_up(state);
        Ok(distance == self.best && self.until(&word)? != 0)
    }

    fn tight_edges(&mut self, state: StateId, edges: &mut Vec<TightEdge>) -> Result<(), Abort> {
        let (word, distance) = self.look_up(state);
        if distance >= self.best {
            return Ok(());
        }
        let mut found = std::mem::take(&mut self.found);
        match &self.configurations.tracing[word.configuration as usize] {
            Tracing::Done(moves) if moves.expanded(&word) == 0 => {
                let (_, cell) = cells(&self.layout, &word).next().expect("the word holds one state");
                for step in moves.applying(word) {
                    let end = cell.plus(step.by);
                    let to = word_of(&self.layout, step.to, end);
                    found.push((distance.plus(step.cost)?, (step.action, end), Some(to)));
                }
            }
            _ => self.expand_each(&word, distance, |_, after, step, to| found.push((after, step, to)))?,
        }
        for (after, step, to) in found.drain(..) {
            let to = to.map(|to| self.state(&to));
            if after == to.map_or(self.best, |to| self.look_up(to).1) {
                edges.push(TightEdge { step, to });
            }
        }
        self.found = found;
        Ok(())
    }
}
