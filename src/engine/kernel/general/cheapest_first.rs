//! Dijkstra's method, with all the states of one cost taken together, so that they can be expanded in batches.
//!
//! A state's label is its cost and then its number of steps. Once a cost has been popped, only an action that costs
//! nothing can improve a label with that cost, and the state is then simply queued again.

use super::cursor::General;
use super::registry::{Registry, Scratch};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::ones;
use crate::base::outcome::{Limit, Outcome};
use crate::engine::kernel::modes::{self, KernelResult, ReachCounts};
use crate::engine::program::{BAILOUT, Machine, Successor};
use crate::engine::search::best_paths::{Labelled, TightEdge};
use crate::engine::search::dijkstra::PathLength;
use crate::engine::search::{RadixHeap, StateId};
use crate::language::semantics::Problem;

/// The array of labels grows by this many entries at a time.
const LABEL_GROWTH: usize = 32;

const COST_OVERFLOW: Abort = Abort::Declined("a path costs more than 64 bits hold");

/// Runs search or reach in a room with any costs.
pub(super) fn search(problem: &Problem, machine: &mut Machine, scratch: &mut Scratch) -> Result<KernelResult, Abort> {
    let visited = Visited {
        registry: Registry::new(machine.layout(), true, &problem.budget, scratch),
        labels: Vec::new(),
        waiting: RadixHeap::default(),
        best: PathLength::UNSEEN,
        held: machine.bytes(),
        has_free_actions: false,
    };
    let mut search = DijkstraSearch { problem, machine, visited, words: Vec::new() };
    let starts = search.starts()?;
    let mut tally = ReachCounts::if_reach(problem);
    match (search.run(tally.as_mut()), tally) {
        (Ok(()), Some(tally)) => Ok(tally.answer(problem)),
        (Ok(()), None) if search.visited.best == PathLength::UNSEEN => Ok(Answer::unreachable().into()),
        (Ok(()), None) => {
            let best = search.visited.best;
            let found = modes::best_paths(problem, &mut search, &starts, best)?;
            found.answer(problem, General::new(problem, search.machine))
        }
        // The state that exceeded the work limit may lie beyond the answer, so the room is declined.
        (Err(Abort::Limit(Limit::Work)), _) if search.visited.has_free_actions => Err(BAILOUT),
        (Err(abort), None) if abort == COST_OVERFLOW => modes::search(problem, General::new(problem, search.machine)),
        (Err(abort), _) => Err(abort),
    }
}

/// The states discovered so far, with their labels and the priority queue.
struct Visited<'s> {
    registry: Registry<'s>,
    labels: Vec<PathLength>,
    /// The queue, keyed by cost. Each entry is a state and the number of steps that it had when it was queued.
    waiting: RadixHeap<(StateId, u32)>,
    /// The distance of the nearest goal so far.
    best: PathLength,
    /// The bytes in use outside the registry, as last measured.
    held: usize,
    has_free_actions: bool,
}

impl Visited<'_> {
    #[inline(always)]
    fn number(&mut self, problem: &Problem, state: &[u64]) -> Result<StateId, Limit> {
        let state = self.registry.number(state, &problem.budget, self.held)?;
        if state.index() >= self.labels.len() {
            self.labels.resize(state.index() + LABEL_GROWTH, PathLength::UNSEEN);
        }
        Ok(state)
    }

    /// Queues a state, if this way to it is the shortest yet.
    #[inline(always)]
    fn relax(&mut self, state: StateId, distance: PathLength) -> Result<(), Abort> {
        if distance < self.labels[state.index()] {
            self.labels[state.index()] = distance;
            let cost = distance.cost().0.try_into().map_err(|_| COST_OVERFLOW)?;
            self.waiting.push(cost, (state, distance.steps() as u32));
        }
        Ok(())
    }

    /// Returns the state that an action leads to and its distance, or `None` if the action misses its deadline or stops
    /// without reaching the goal. The state is `None` for a `stop goal`.
    #[inline(always)]
    fn follow(
        &mut self,
        problem: &Problem,
        from: PathLength,
        successor: Successor,
    ) -> Result<Option<(Option<StateId>, PathLength)>, Abort> {
        let distance = from.plus(successor.cost())?;
        Ok(match successor.stop(problem.rule) {
            _ if distance.cost() > successor.deadline() => None,
            None => Some((Some(self.number(problem, successor.state())?), distance)),
            Some(outcome) => (*outcome == Outcome::Goal).then_some((None, distance)),
        })
    }
}

struct DijkstraSearch<'a, 's> {
    problem: &'a Problem<'a>,
    machine: &'a mut Machine,
    visited: Visited<'s>,
    /// Scratch memory, for the words of a batch.
    words: Vec<u64>,
}

impl DijkstraSearch<'_, '_> {
    fn starts(&mut self) -> Result<Vec<StateId>, Abort> {
        let start = |&pose| {
            self.problem.budget.tick(self.machine.layout().width as u64)?;
            self.machine.start(self.problem, pose);
            let state = self.visited.number(self.problem, self.machine.state())?;
            self.visited.relax(state, PathLength::ZERO).map(|()| state)
        };
        self.problem.board.starts.iter().map(start).collect()
    }

    /// Loads a batch of states into the machine.
    #[inline]
    fn select(&mut self, states: impl Iterator<Item = StateId>) {
        let (all, width) = (self.visited.registry.words(), self.machine.layout().width);
        self.words.clear();
        for state in states {
            match width {
                1 => self.words.push(all[state.index()]),
                _ => self.words.extend_from_slice(&all[state.index() * width..][..width]),
            }
        }
        self.machine.select(&self.words);
    }

    fn run(&mut self, mut tally: Option<&mut ReachCounts>) -> Result<(), Abort> {
        let (problem, batch_size) = (self.problem, self.machine.batch_size());
        let (mut level, mut open) = (Vec::new(), Vec::new());
        loop {
            let Visited { waiting, labels, best, .. } = &mut self.visited;
            level.clear();
            let take = |cost: u64, (state, steps): (StateId, u32)| {
                let label = labels[state.index()];
                if label == PathLength::new(Decimal(cost.into()), steps) && label <= *best {
                    level.push((state, label));
                }
            };
            if waiting.pop_least(take).is_none_or(|cost| Decimal(cost.into()) > best.cost()) {
                return Ok(());
            }
            open.clear();
            for batch in level.chunks(batch_size) {
                self.select(batch.iter().map(|(state, _)| *state));
                let holds = self.machine.until(problem)?;
                if let Some(tally) = &mut tally {
                    for (place, state) in self.words.chunks(self.machine.layout().width).enumerate() {
                        tally.add(self.machine.layout().cell(state), batch[place].1.cost(), holds >> place & 1 == 1);
                    }
                } else {
                    for place in ones(holds) {
                        self.visited.best = self.visited.best.min(batch[place].1);
                    }
                }
                let is_left =
                    |&(place, _): &(usize, _)| holds >> place & 1 == 0 || tally.is_some() && !problem.rule.own_until;
                open.extend(batch.iter().copied().enumerate().filter(is_left).map(|(_, entry)| entry));
            }
            open.retain(|&(_, label)| label < self.visited.best);
            for batch in open.chunks(batch_size) {
                self.expand(batch, 2 * size_of_val(&level[..]), tally.is_none())?;
            }
        }
    }

    fn expand(&mut self, batch: &[(StateId, PathLength)], level_bytes: usize, seeks_goal: bool) -> Result<(), Abort> {
        self.select(batch.iter().map(|(state, _)| *state));
        let (problem, visited, held) = (self.problem, &mut self.visited, self.machine.bytes() + level_bytes);
        self.machine.expand(problem, true, &mut |successors| {
            visited.held = held + 2 * size_of_val(&visited.labels[..]) + visited.waiting.bytes();
            problem.budget.hold(visited.held + visited.registry.bytes())?;
            for successor in successors.iter() {
                visited.has_free_actions |= successor.cost() == Decimal::ZERO;
                match visited.follow(problem, batch[successor.from()].1, successor)? {
                    Some((Some(state), distance)) => visited.relax(state, distance)?,
                    Some((None, distance)) if seeks_goal => visited.best = visited.best.min(distance),
                    _ => {}
                }
            }
            Ok(())
        })
    }
}

impl Labelled for DijkstraSearch<'_, '_> {
    fn state_count(&self) -> usize {
        self.visited.labels.len()
    }

    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort> {
        if self.visited.labels[state.index()] != self.visited.best {
            return Ok(false);
        }
        self.select([state].into_iter());
        Ok(self.machine.until(self.problem)? != 0)
    }

    fn tight_edges(&mut self, state: StateId, edges: &mut Vec<TightEdge>) -> Result<(), Abort> {
        let from = self.visited.labels[state.index()];
        if from >= self.visited.best {
            return Ok(());
        }
        self.select([state].into_iter());
        let (problem, visited) = (self.problem, &mut self.visited);
        self.machine.expand(problem, true, &mut |successors| {
            for successor in successors.iter() {
                if let Some((to, distance)) = visited.follow(problem, from, successor)?
                    && distance == to.map_or(visited.best, |to| visited.labels[to.index()])
                {
                    let cell = successors.program.layout.cell(successor.state());
                    edges.push(TightEdge { step: (successor.action(), cell), to });
                }
            }
            Ok(())
        })
    }
}
