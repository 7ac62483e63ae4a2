//! Takes level after level, and goes back over them for paths.

use super::configurations::{Compiled, Configurations};
use super::moves::{Buffers, Moves, Word};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::grid::{Cell, Offset, ones};
use crate::base::outcome::Limit;
use crate::base::outcome::Outcome;
use crate::engine::kernel::bitboards::Bitboards;
use crate::engine::kernel::general::General;
use crate::engine::kernel::modes::{self, Finding, Tally};
use crate::engine::program::{Machine, Program};
use crate::engine::search::best_paths::{Labelled, TightEdge};
use crate::engine::search::dijkstra::Distance;
use crate::engine::search::{Levels, StateId};
use crate::language::rule::Mode;
use crate::language::rule::expr::Uses;
use crate::language::semantics::Problem;
use crate::language::transitions::ActionId;

/// Tracing a configuration takes about as long as expanding this many states, and one more for every word of a plane.
/// The tests' rooms are small, and must get shifts too.
const STATES_FOR_SHIFTS: usize = if cfg!(test) { 3 } else { 64 };

const FEW_TRACED: Abort = Abort::Declined("too few of its states can be taken together");

pub(in crate::engine::kernel) fn suits(program: &Program) -> Result<(), &'static str> {
    let suits = program.can_trace() || program.layout.has_arrays();
    if suits { Ok(()) } else { Err("its states are small, and cannot be taken together") }
}

pub(in crate::engine::kernel) fn run(problem: &Problem, machine: &mut Machine) -> Result<Finding, Abort> {
    let program = machine.program.clone();
    match Search::new(problem, &program, machine).answer() {
        Err(Abort::Limit(Limit::Memory | Limit::Work) | Abort::Fault(_)) => {
            Err(Abort::Declined("the room has a fault, or is past a limit"))
        }
        result => result,
    }
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    machine: &'a mut Machine,
    /// The configuration that the machine is in.
    loaded: Option<u32>,
    configurations: Configurations<'a>,
    layout: Bitboards,
    levels: Levels<Word>,
    /// Scratch memory, for the words that moves lead to and for the actions of one state.
    buffers: Buffers,
    found: Vec<(Distance, (ActionId, Cell), Option<Word>)>,
    /// If paths are wanted: the distance of each level so far with the place of its first word, and all their words.
    distances: Vec<(Distance, usize)>,
    history: Vec<Word>,
    /// For each state that may be on a best path, the number from 1 of its level.
    labels: Vec<u32>,
    shift_bytes: usize,
    /// How many configurations have been traced.
    traced: usize,
    /// Of the nearest answer so far.
    best: Distance,
}

#[inline]
fn word_of(layout: &Bitboards, configuration: StateId, cell: Cell) -> Word {
    let (at, bits) = layout.locate(cell);
    Word { configuration: configuration.index() as u32, at: at as u32, bits }
}

/// Each of a word's states: its bit, and its cell.
#[inline]
fn cells(layout: &Bitboards, word: &Word) -> impl Iterator<Item = (u64, Cell)> + use<> {
    let corner = layout.corner(word.at);
    ones(word.bits).map(move |bit| (1 << bit, corner.plus(Offset { dy: bit as i64 / 8, dx: bit as i64 % 8 })))
}

/// The bits of those of a word's states that have their bit set in a batch of them.
#[inline]
fn among(word: &Word, batch: u64) -> u64 {
    let bits = ones(word.bits).enumerate().take_while(|&(place, _)| batch >> place != 0);
    bits.fold(0, |all, (place, bit)| all | (batch >> place & 1) << bit)
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem<'a>, program: &'a Program, machine: &'a mut Machine) -> Self {
        let layout = Bitboards::new(problem.board.size, 0);
        Self {
            problem,
            configurations: Configurations::new(
                &problem.budget,
                &program.layout,
                layout.len,
                modes::needs_paths(problem),
            ),
            machine,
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
            best: Distance::UNSEEN,
        }
    }

    fn answer(mut self) -> Result<Finding, Abort> {
        let Problem { rule, board, .. } = self.problem;
        let starts = self.starts()?;
        self.levels.at(Distance::ZERO).extend(&starts);
        let mut tally = (rule.mode == Mode::Reach).then(|| Tally::new(board.size));
        while let Some((distance, mut level)) = self.levels.pop() {
            if distance > self.best {
                // These come after the answer, but a fault in their deadlines counts all the same.
                self.drop_late(&mut level, distance)?;
                continue;
            }
            self.gather(&mut level, distance)?;
            for words in level.chunk_by_mut(|a, b| a.configuration == b.configuration) {
                self.compile_if_due(words)?;
                self.test_until(words, distance, tally.as_mut())?;
            }
            if distance < self.best {
                level
                    .chunk_by(|a, b| a.configuration == b.configuration)
                    .try_for_each(|words| self.expand(words, distance))?;
            }
            self.levels.recycle(level);
        }
        // So does one in a start's, if an action leads back there.
        self.drop_late(&mut starts.clone(), Distance::UNSEEN)?;
        match (tally, self.best) {
            (Some(tally), _) => Ok(tally.answer(self.problem)),
            (_, Distance::UNSEEN) => Ok(Answer::unreachable().into()),
            (_, best) => {
                self.label_states()?;
                let starts: Vec<_> = starts.iter().map(|start| self.state(start)).collect();
                let found = modes::best_paths(self.problem, &mut self, &starts, best)?;
                found.answer(self.problem, General::new(self.problem, self.machine))
            }
        }
    }

    fn starts(&mut self) -> Result<Vec<Word>, Abort> {
        let board = self.problem.board;
        self.problem.budget.hold(3 * size_of::<Word>() * board.starts.len())?;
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

    /// For a word of one state.
    fn state(&self, word: &Word) -> StateId {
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
    fn select(&mut self, word: &Word) {
        self.load(word.configuration);
        self.machine.select_cells(cells(&self.layout, word).map(|(_, cell)| cell));
    }

    /// Leaves only the states that are new and in time, each once, with those of one word together.
    fn gather(&mut self, level: &mut Vec<Word>, distance: Distance) -> Result<(), Abort> {
        let Configurations { ref mut seen, ref mut gathered, plane_words, .. } = self.configurations;
        let (seen, gathered, words) = (&mut seen[..], &mut gathered[..], &mut level[..]);
        let place = |word: &Word| word.configuration as usize * plane_words + word.at as usize;
        let mut kept = 0;
        for at in 0..words.len() {
            let (word, place) = (words[at], place(&words[at]));
            let new = word.bits & !seen[place];
            // No branch, since none could be predicted.
            words[kept] = word;
            kept += usize::from((gathered[place] == 0) & (new != 0));
            seen[place] |= new;
            gathered[place] |= new;
        }
        level.truncate(kept);
        level.iter_mut().for_each(|word| word.bits = std::mem::take(&mut gathered[place(word)]));
        // Words of one configuration take its moves together, which pays if it has several.
        if (2..=kept / 4).contains(&self.configurations.compiled.len()) {
            level.sort_unstable_by_key(|word| word.configuration);
        }
        if distance > Distance::ZERO {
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

    /// A deadline depends only on the state where an action ends, and a state that is late once is late ever after.
    fn drop_late(&mut self, level: &mut [Word], distance: Distance) -> Result<(), Abort> {
        if self.problem.rule.deadline.is_none() {
            return Ok(());
        }
        for word in level {
            self.select(word);
            word.bits ^= among(word, self.machine.late(self.problem, distance.cost())?);
        }
        Ok(())
    }

    fn compile_if_due(&mut self, words: &[Word]) -> Result<(), Abort> {
        let configuration = words[0].configuration;
        let Compiled::NotYet(states) = &mut self.configurations.compiled[configuration as usize] else { return Ok(()) };
        *states += words.iter().map(|word| word.bits.count_ones() as usize).sum::<usize>();
        let (layout, area) = (self.machine.layout(), self.problem.board.size.area());
        // Small states are traced at once, to see soon whether that is worth it.
        let (is_small, due) = (!layout.has_arrays(), STATES_FOR_SHIFTS + layout.plane_words());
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
        if is_small && untraced > area / 4 && !cfg!(test) {
            return Err(FEW_TRACED);
        }
        let moves = shifts.map(|shifts| Box::new(Moves::new(shifts, self.problem.board, &self.layout)));
        self.shift_bytes += moves.as_ref().map_or(0, |moves| moves.bytes());
        self.configurations.compiled[configuration as usize] = moves.map_or(Compiled::Never, Compiled::Moves);
        Ok(())
    }

    /// Those of a word's states in which `until` holds.
    #[inline(always)]
    fn until(&mut self, word: &Word) -> Result<u64, Abort> {
        match &self.configurations.compiled[word.configuration as usize] {
            Compiled::Moves(moves) => Ok(moves.until(word)),
            _ => self.test_each(word),
        }
    }

    fn test_each(&mut self, word: &Word) -> Result<u64, Abort> {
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

    /// In reach, it counts the states, and drops those that are not to be left.
    fn test_until(
        &mut self,
        words: &mut [Word],
        distance: Distance,
        mut tally: Option<&mut Tally>,
    ) -> Result<(), Abort> {
        for word in words {
            let ended = self.until(word)?;
            match &mut tally {
                None if ended != 0 => self.best = distance,
                None => {}
                Some(tally) => {
                    cells(&self.layout, word)
                        .for_each(|(bit, cell)| tally.add(cell, distance.cost(), ended & bit != 0));
                    word.bits &= if self.problem.rule.own_until { !ended } else { u64::MAX };
                }
            }
        }
        Ok(())
    }

    /// For states of one configuration.
    fn expand(&mut self, words: &[Word], distance: Distance) -> Result<(), Abort> {
        if let Compiled::Moves(moves) = &self.configurations.compiled[words[0].configuration as usize] {
            for (number, cost) in moves.costs() {
                let found = moves.take(number, words, &self.configurations.seen, &mut self.buffers);
                self.levels.at(distance.plus(cost)?).extend_from_slice(found);
            }
            if words.iter().all(|word| moves.expanded(word) == 0) {
                return Ok(());
            }
        }
        for word in words {
            let bits = match &self.configurations.compiled[word.configuration as usize] {
                Compiled::Moves(moves) => moves.expanded(word),
                _ => word.bits,
            };
            if bits != 0 {
                self.expand_each(&Word { bits, ..*word }, distance, |search, after, _, to| match to {
                    None => *search.best = after.min(*search.best),
                    Some(to) if search.is_seen(&to) => {}
                    Some(to) => search.levels.at(after).push(to),
                })?;
            }
        }
        Ok(())
    }

    /// Shows `visit` each action of a word's states that is in time: the distance after it, the action with the cell where
    /// it ends, and the state there, or `None` for a `stop goal`.
    #[inline]
    fn expand_each(
        &mut self,
        word: &Word,
        distance: Distance,
        mut visit: impl FnMut(Parts, Distance, (ActionId, Cell), Option<Word>),
    ) -> Result<(), Abort> {
        self.select(word);
        let Self { machine, configurations, levels, best, layout, problem, .. } = self;
        machine.expand(problem, false, &mut |successors| {
            for successor in successors.iter() {
                let (after, cell) =
                    (distance.plus(successor.cost())?, successors.program.layout.cell(successor.state()));
                let to = match successor.stop(problem.rule) {
                    _ if after.cost() > successor.deadline() => continue,
                    None => Some(word_of(layout, configurations.after(word.configuration, successor)?, cell)),
                    Some(Outcome::Goal) => None,
                    Some(_) => continue,
                };
                visit(Parts { configurations, levels, best }, after, (successor.action(), cell), to);
            }
            Ok(())
        })
    }

    /// Goes back over the levels, and labels the states that may lead to an answer. Most states lead to none, and ruling
    /// them out here takes a word at a time.
    fn label_states(&mut self) -> Result<(), Abort> {
        self.labels = vec![0; if self.history.is_empty() { 0 } else { self.state_count() }];
        for level in (0..self.distances.len()).rev() {
            let (distance, first) = self.distances[level];
            let mut words = self.history.split_off(first);
            self.problem.budget.tick(words.len() as u64)?;
            for word in &mut words {
                if let Compiled::Moves(moves) = &self.configurations.compiled[word.configuration as usize] {
                    let onward = moves.expanded(word) | moves.leading_into(word, &self.configurations.gathered);
                    word.bits = if distance == self.best { moves.until(word) } else { onward };
                }
            }
            for word in &words {
                let place = self.configurations.place(word);
                self.configurations.gathered[place] |= word.bits;
                ones(word.bits).for_each(|bit| self.labels[64 * place + bit] = level as u32 + 1);
            }
        }
        Ok(())
    }

    /// The word of one state, and its distance.
    fn look_up(&self, state: StateId) -> (Word, Distance) {
        let (place, plane_words) = ((state.index() / 64) as u32, self.configurations.plane_words as u32);
        let word =
            Word { configuration: place / plane_words, at: place % plane_words, bits: 1 << (state.index() % 64) };
        (
            word,
            self.labels[state.index()]
                .checked_sub(1)
                .map_or(Distance::UNSEEN, |level| self.distances[level as usize].0),
        )
    }
}

/// What an action's visitor may use of a search while its machine is busy.
struct Parts<'p, 'a> {
    configurations: &'p Configurations<'a>,
    levels: &'p mut Levels<Word>,
    best: &'p mut Distance,
}

impl Parts<'_, '_> {
    #[inline]
    fn is_seen(&self, word: &Word) -> bool {
        self.configurations.seen[self.configurations.place(word)] & word.bits != 0
    }
}

impl Labelled for Search<'_> {
    type Action = (ActionId, Cell);

    fn state_count(&self) -> usize {
        64 * self.configurations.seen.len()
    }

    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort> {
        let (word, distance) = self.look_up(state);
        Ok(distance == self.best && self.until(&word)? != 0)
    }

    fn tight_edges(&mut self, state: StateId, edges: &mut Vec<TightEdge<Self::Action>>) -> Result<(), Abort> {
        let (word, distance) = self.look_up(state);
        if distance >= self.best {
            return Ok(());
        }
        let mut found = std::mem::take(&mut self.found);
        for (_, cell) in cells(&self.layout, &word) {
            match &self.configurations.compiled[word.configuration as usize] {
                Compiled::Moves(moves) if moves.expanded(&word) == 0 => {
                    for step in moves.applying(word) {
                        let end = cell.plus(step.by);
                        found.push((
                            distance.plus(step.cost)?,
                            (step.action, end),
                            Some(word_of(&self.layout, step.to, end)),
                        ));
                    }
                }
                _ => self.expand_each(&word, distance, |_, after, action, to| found.push((after, action, to)))?,
            }
        }
        for (after, action, to) in found.drain(..) {
            let to = to.map(|to| self.state(&to));
            edges.extend((after == to.map_or(self.best, |to| self.look_up(to).1)).then_some(TightEdge { action, to }));
        }
        self.found = found;
        Ok(())
    }
}
