//! Dijkstra's method, with all the states of one cost taken together, so that they can be expanded in batches.
//!
//! A state's label is its cost and then its steps. Only an action that costs nothing can improve a label after its cost
//! has come up, and the state is then simply queued again.

use super::cursor::General;
use super::registry::{Registry, Scratch};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, ones};
use crate::base::outcome::{Limit, Outcome};
use crate::engine::kernel::modes::{self, Finding, Tally};
use crate::engine::program::{Machine, Successor, UNSURE};
use crate::engine::search::best_paths::{Labelled, TightEdge};
use crate::engine::search::dijkstra::Distance;
use crate::engine::search::{RadixHeap, StateId};
use crate::language::semantics::Problem;
use crate::language::transitions::ActionId;

/// Labels are added this many at a time.
const SPARE_LABELS: usize = 32;

const TOO_DEAR: Abort = Abort::Declined("a path costs more than 64 bits hold");

/// With a tally it visits every state, and its answer means nothing.
pub(super) fn search(
    problem: &Problem,
    machine: &mut Machine,
    scratch: &mut Scratch,
    mut tally: Option<&mut Tally>,
) -> Result<Finding, Abort> {
    let met = Met {
        registry: Registry::new(machine.layout(), true, &problem.budget, scratch),
        labels: Vec::new(),
        waiting: RadixHeap::default(),
        best: Distance::UNSEEN,
        held: machine.bytes(),
        has_free_actions: false,
    };
    let mut search = Search { problem, machine, met, words: Vec::new() };
    let starts = search.starts()?;
    match (search.run(tally.as_deref_mut()), tally) {
        (Ok(()), None) if search.met.best != Distance::UNSEEN => {
            let best = search.met.best;
            let found = modes::best_paths(problem, &mut search, &starts, best)?;
            found.answer(problem, General::new(problem, search.machine))
        }
        (Ok(()), _) => Ok(Answer::unreachable().into()),
        // The state that was too much work may lie beyond the answer.
        (Err(Abort::Limit(Limit::Work)), _) if search.met.has_free_actions => Err(UNSURE),
        (Err(abort), None) if abort == TOO_DEAR => modes::search(problem, General::new(problem, search.machine)),
        (Err(abort), _) => Err(abort),
    }
}

struct Met<'s> {
    registry: Registry<'s>,
    labels: Vec<Distance>,
    /// Each state with the steps that it had when it was queued.
    waiting: RadixHeap<(StateId, u32)>,
    /// Of the nearest answer so far.
    best: Distance,
    /// The bytes beside the registry's, as of the present cost.
    held: usize,
    has_free_actions: bool,
}

impl Met<'_> {
    #[inline(always)]
    fn number(&mut self, problem: &Problem, state: &[u64]) -> Result<StateId, Limit> {
        let state = self.registry.number(state, &problem.budget, self.held)?;
        if state.index() >= self.labels.len() {
            self.labels.resize(state.index() + SPARE_LABELS, Distance::UNSEEN);
        }
        Ok(state)
    }

    /// Queues a state, if this way to it is the shortest yet.
    #[inline(always)]
    fn offer(&mut self, state: StateId, distance: Distance) -> Result<(), Abort> {
        if distance < self.labels[state.index()] {
            self.labels[state.index()] = distance;
            self.waiting.push(distance.cost().0.try_into().map_err(|_| TOO_DEAR)?, (state, distance.steps() as u32));
        }
        Ok(())
    }

    /// Where an action leads and at what distance, unless it is late or ends badly. `None` is a `stop goal`.
    #[inline(always)]
    fn follow(
        &mut self,
        problem: &Problem,
        from: Distance,
        successor: Successor,
    ) -> Result<Option<(Option<StateId>, Distance)>, Abort> {
        let distance = from.plus(successor.cost())?;
        Ok(match successor.stop(problem.rule) {
            _ if distance.cost() > successor.deadline() => None,
            None => Some((Some(self.number(problem, successor.state())?), distance)),
            Some(outcome) => (*outcome == Outcome::Goal).then_some((None, distance)),
        })
    }
}

struct Search<'a, 's> {
    problem: &'a Problem<'a>,
    machine: &'a mut Machine,
    met: Met<'s>,
    /// Scratch memory, for the words of a batch.
    words: Vec<u64>,
}

impl Search<'_, '_> {
    fn starts(&mut self) -> Result<Vec<StateId>, Abort> {
        let start = |&pose| {
            self.problem.budget.tick(self.machine.layout().width as u64)?;
            self.machine.start(self.problem, pose);
            let state = self.met.number(self.problem, self.machine.state())?;
            self.met.offer(state, Distance::ZERO).map(|()| state)
        };
        self.problem.board.starts.iter().map(start).collect()
    }

    #[inline]
    fn select(&mut self, states: impl Iterator<Item = StateId>) {
        let (all, width) = (self.met.registry.words(), self.machine.layout().width);
        self.words.clear();
        for state in states {
            match width {
                1 => self.words.push(all[state.index()]),
                _ => self.words.extend_from_slice(&all[state.index() * width..][..width]),
            }
        }
        self.machine.select(&self.words);
    }

    fn run(&mut self, mut tally: Option<&mut Tally>) -> Result<(), Abort> {
        let (problem, batch_size) = (self.problem, self.machine.batch_size());
        let (mut level, mut open) = (Vec::new(), Vec::new());
        loop {
            let Met { waiting, labels, best, .. } = &mut self.met;
            level.clear();
            let take = |cost: u64, (state, steps): (StateId, u32)| {
                let label = labels[state.index()];
                level.extend(
                    (label == Distance::new(Decimal(cost.into()), steps) && label <= *best).then_some((state, label)),
                );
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
                    self.met.best = ones(holds).map(|place| batch[place].1).fold(self.met.best, Distance::min);
                }
                let is_left =
                    |&(place, _): &(usize, _)| holds >> place & 1 == 0 || tally.is_some() && !problem.rule.own_until;
                open.extend(batch.iter().copied().enumerate().filter(is_left).map(|(_, entry)| entry));
            }
            open.retain(|&(_, label)| label < self.met.best);
            for batch in open.chunks(batch_size) {
                self.expand(batch, 2 * size_of_val(&level[..]), tally.is_none())?;
            }
        }
    }

    fn expand(&mut self, batch: &[(StateId, Distance)], level_bytes: usize, seeks_goal: bool) -> Result<(), Abort> {
        self.select(batch.iter().map(|(state, _)| *state));
        let (problem, met, held) = (self.problem, &mut self.met, self.machine.bytes() + level_bytes);
        self.machine.expand(problem, true, &mut |successors| {
            met.held = held + 2 * size_of_val(&met.labels[..]) + met.waiting.bytes();
            problem.budget.hold(met.held + met.registry.bytes())?;
            for successor in successors.iter() {
                met.has_free_actions |= successor.cost() == Decimal::ZERO;
                match met.follow(problem, batch[successor.from()].1, successor)? {
                    Some((Some(state), distance)) => met.offer(state, distance)?,
                    Some((None, distance)) if seeks_goal => met.best = met.best.min(distance),
                    _ => {}
                }
            }
            Ok(())
        })
    }
}

impl Labelled for Search<'_, '_> {
    /// With the cell where it ends.
    type Action = (ActionId, Cell);

    fn state_count(&self) -> usize {
        self.met.labels.len()
    }

    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort> {
        if self.met.labels[state.index()] != self.met.best {
            return Ok(false);
        }
        self.select([state].into_iter());
        Ok(self.machine.until(self.problem)? != 0)
    }

    fn tight_edges(&mut self, state: StateId, edges: &mut Vec<TightEdge<Self::Action>>) -> Result<(), Abort> {
        let from = self.met.labels[state.index()];
        if from >= self.met.best {
            return Ok(());
        }
        self.select([state].into_iter());
        let (problem, met) = (self.problem, &mut self.met);
        self.machine.expand(problem, true, &mut |successors| {
            for successor in successors.iter() {
                if let Some((to, distance)) = met.follow(problem, from, successor)?
                    && distance == to.map_or(met.best, |to| met.labels[to.index()])
                {
                    edges.push(TightEdge {
                        action: (successor.action(), successors.program.layout.cell(successor.state())),
                        to,
                    });
                }
            }
            Ok(())
        })
    }
}
