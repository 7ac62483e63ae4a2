//! The reference kernel: the interpreter on a real room, with a fresh copy of the state for every action.
//!
//! It is slow and plainly right. Every other kernel is tested against it, and it words every fault.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Room;
use super::answer::{Answer, push_label};
use super::best_paths::StateId;
use super::budget::Abort;
use super::search::{self, Edge, Space};
use super::walk::{self, Walker};
use crate::compile::candidates::{Candidate, Candidates};
use crate::compile::interpret::{Agent, Failure, Halt, Interpreter, Pause, World};
use crate::decimal::Decimal;
use crate::grid::{Bits, Cell, Offset, Pose, Size};
use crate::outcome::Outcome;
use crate::rule::Mode;
use crate::rule::diagnostic::Span;
use crate::rule::tiles::{ClassId, VISITED};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub agent: Agent,
    /// One for each of the rule's layers, in reading order. Shared until written.
    pub layers: Vec<Rc<Bits>>,
}

/// An action that applied.
pub(crate) struct Applied {
    pub state: State,
    pub cost: Decimal,
    pub stop: Option<Outcome>,
    pub entered: Vec<Cell>,
}

/// What came of trying an action: if it does not apply, why, and at which step.
pub(crate) type Attempt = Result<Applied, (Failure, Span)>;

pub(crate) struct RealWorld<'a> {
    room: &'a Room<'a>,
    layers: Vec<Rc<Bits>>,
    entered: Vec<Cell>,
}

impl World for RealWorld<'_> {
    fn size(&self) -> Result<Size, Halt> {
        Ok(self.room.board.size)
    }

    fn reach(&mut self, from: Cell, by: Offset) -> Result<Option<Cell>, Halt> {
        Ok(self.room.board.size.reach(from, by, self.room.rule.wrap))
    }

    fn has(&mut self, class: ClassId, cell: Cell) -> Result<bool, Halt> {
        Ok(match self.room.rule.layer(class) {
            Some(layer) => self.layers[layer].get(self.room.board.size.index(cell)),
            None => self.room.board.has(class, cell),
        })
    }

    fn value(&mut self, class: ClassId, cell: Cell) -> Result<Option<Value>, Halt> {
        Ok(self.room.board.palette.value(self.room.board.kind(cell), class).cloned())
    }

    fn put(&mut self, class: ClassId, cell: Cell, member: bool) {
        let size = self.room.board.size;
        if let Some(layer) =
            self.room.rule.layer(class).filter(|&layer| self.layers[layer].get(size.index(cell)) != member)
        {
            Rc::make_mut(&mut self.layers[layer]).set(size.index(cell), member);
        }
        if class == VISITED {
            // A long loop may enter the same cells without end.
            if self.entered.len() > 2 * size.area() + 1000 {
                self.entered.sort_unstable();
                self.entered.dedup();
            }
            self.entered.push(cell);
        }
    }

    fn spend(&mut self, work: u64) -> Result<(), Halt> {
        self.room.budget.spend(work).map_err(Halt::Limit)
    }
}

impl State {
    pub fn start(room: &Room, pose: Pose) -> Self {
        let size = room.board.size;
        let as_given = |class, cell| if class == VISITED { cell == pose.cell } else { room.board.has(class, cell) };
        let layer = |&class: &ClassId| Rc::new(Bits::from_fn(size.area(), |index| as_given(class, size.cell(index))));
        let agent =
            Agent { cell: pose.cell, heading: pose.heading.unwrap_or_default(), vars: room.setting.start_vars() };
        Self { agent, layers: room.rule.layers.iter().map(layer).collect() }
    }

    pub fn pose(&self, room: &Room) -> Pose {
        Pose { cell: self.agent.cell, heading: room.rule.has_heading().then_some(self.agent.heading) }
    }

    pub fn interpreter<'a>(&self, room: &'a Room<'a>) -> Interpreter<'a, RealWorld<'a>> {
        let world = RealWorld { room, layers: self.layers.clone(), entered: Vec::new() };
        Interpreter::new(room.rule, room.setting, world, self.agent.clone())
    }

    /// Words a halt that happened in this state.
    pub fn abort(&self, room: &Room, halt: Halt) -> Abort {
        match halt.strictly() {
            Halt::Fault(cause, span) => {
                let (source, at) = (&room.rule.source, self.agent.cell.shown(room.board.origin));
                let step = crate::text::quoted(&source.excerpt(span));
                Abort::Fault(format!(
                    "{cause}, in {step} on line {} of the rule, with the agent at {at}",
                    source.line(span.start)
                ))
            }
            Halt::Limit(limit) => limit.into(),
            Halt::Fails(..) | Halt::Unknown(_) => unreachable!("a real room has an answer to everything"),
        }
    }

    pub fn until(&self, room: &Room) -> Result<bool, Abort> {
        self.interpreter(room).until().map_err(|halt| self.abort(room, halt))
    }

    pub fn attempt(&self, room: &Room, candidate: &Candidate) -> Result<Attempt, Abort> {
        let action = &room.rule.actions[candidate.action];
        let mut run = self.interpreter(room);
        run.locals = candidate.locals();
        // Brent's method: a loop is endless exactly when it comes back to a round that was saved.
        let (mut next, mut saved) = (action.entry, None);
        for round in 1u64.. {
            match run.run(next, action.span) {
                Ok(Pause::Looping(step)) => next = step,
                Ok(Pause::Ended(stop)) => {
                    let state = Self { agent: run.agent, layers: run.world.layers };
                    return Ok(Ok(Applied { state, cost: run.cost, stop, entered: run.world.entered }));
                }
                Err(Halt::Fails(failure, span)) => return Ok(Err((failure, span))),
                Err(halt) => return Err(self.abort(room, halt)),
            }
            let now = (&next, &run.agent, &run.locals, &run.world.layers);
            if saved.as_ref().is_some_and(|(step, agent, locals, layers)| (step, agent, locals, layers) == now) {
                break;
            }
            if round.is_power_of_two() {
                saved = Some((next, run.agent.clone(), run.locals.clone(), run.world.layers.clone()));
            }
        }
        Ok(Err((Failure::Endless, room.rule.code[next].span)))
    }

    /// Tries each action in rank order, until `visit` returns something.
    pub fn try_actions<T>(
        &self,
        room: &Room,
        mut visit: impl FnMut(&Candidate, Attempt) -> Result<Option<T>, Abort>,
    ) -> Result<Option<T>, Abort> {
        room.budget.begin_state()?;
        let (mut before, mut candidates) = (self.interpreter(room), Candidates::default());
        while let Some(candidate) = candidates.next(&mut before).map_err(|halt| self.abort(room, halt))? {
            if let Some(found) = visit(candidate, self.attempt(room, candidate)?)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The action that a walk takes.
    pub fn first_action(&self, room: &Room) -> Result<Option<(Candidate, Applied)>, Abort> {
        self.try_actions(room, |candidate, attempt| Ok(attempt.ok().map(|applied| (candidate.clone(), applied))))
    }

    pub fn reports(&self, room: &Room) -> Result<Vec<Value>, Abort> {
        room.budget.begin_state()?;
        let mut run = self.interpreter(room);
        room.rule.reports.iter().map(|(_, expr)| run.evaluate(expr).map_err(|halt| self.abort(room, halt))).collect()
    }
}

pub(super) fn run(room: &Room) -> Result<Answer, Abort> {
    match room.rule.mode {
        Mode::Search => search::search(room, States::new(room)),
        Mode::Reach => search::reach(room, States::new(room), &mut Bits::default()),
        Mode::Walk => {
            let (mut lead, mut trail) = (Stroll::new(room), Stroll::new(room));
            let (outcome, period) = walk::walk(&mut lead, &mut trail, room.budget.limits.steps)?;
            let (end, visited) = (Some(lead.state.pose(room)), Some(lead.visited.count()));
            let reports = lead.state.reports(room)?;
            with_walk_path(
                room,
                Answer { end, visited, period, reports, ..Answer::after(outcome, lead.steps, lead.cost) },
            )
        }
    }
}

/// Adds the path, if it is wanted, to a walk that any kernel took.
pub(super) fn with_walk_path(room: &Room, walk: Answer) -> Result<Answer, Abort> {
    let path = || walk::path(&mut Stroll::new(room), &walk, room.budget, |stroll| stroll.last.label(room.rule));
    Ok(Answer { path: room.wanted.path.then(path).transpose()?, ..walk })
}

/// The labels of a path that is given as each action's place among the edges of its state.
pub(super) fn label_path(room: &Room, from: Pose, ranks: &[usize]) -> Result<String, Abort> {
    let (mut state, mut path) = (State::start(room, from), String::new());
    for &rank in ranks {
        let mut edges = 0;
        let taken = state.try_actions(room, |candidate, attempt| {
            let edge = attempt.ok().filter(|applied| applied.stop != Some(Outcome::Fail)).inspect(|_| edges += 1);
            Ok(edge.filter(|_| edges > rank).map(|applied| (candidate.label(room.rule), applied.state)))
        })?;
        let (label, next) = taken.expect("kernels agree on the edges of a state");
        push_label(&mut path, &label);
        state = next;
    }
    Ok(path)
}

struct Stroll<'a> {
    room: &'a Room<'a>,
    state: State,
    visited: Bits,
    steps: u64,
    cost: Decimal,
    last: Candidate,
}

impl<'a> Stroll<'a> {
    fn new(room: &'a Room<'a>) -> Self {
        let (state, size) = (State::start(room, room.board.starts[0]), room.board.size);
        let mut visited = Bits::empty(size.area());
        visited.set(size.index(state.agent.cell), true);
        Self { room, state, visited, steps: 0, cost: Decimal::ZERO, last: Candidate::default() }
    }
}

impl Walker for Stroll<'_> {
    fn restart(&mut self) {
        *self = Self::new(self.room);
    }

    fn advance(&mut self, _: u64) -> Result<Option<Outcome>, Abort> {
        if self.state.until(self.room)? {
            return Ok(Some(Outcome::Goal));
        }
        let Some((candidate, applied)) = self.state.first_action(self.room)? else { return Ok(Some(Outcome::Stuck)) };
        applied.entered.iter().for_each(|&cell| self.visited.set(self.room.board.size.index(cell), true));
        (self.state, self.last, self.steps, self.cost) =
            (applied.state, candidate, self.steps + 1, self.cost.plus(applied.cost));
        Ok(applied.stop)
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn remember(&mut self, other: &Self) {
        self.state = other.state.clone();
    }

    fn same_state(&self, other: &Self) -> bool {
        self.state == other.state
    }
}

pub(super) struct States<'a> {
    room: &'a Room<'a>,
    states: Vec<Rc<State>>,
    ids: FxHashMap<Rc<State>, StateId>,
}

impl<'a> States<'a> {
    pub fn new(room: &'a Room<'a>) -> Self {
        Self { room, states: Vec::new(), ids: FxHashMap::default() }
    }

    fn id(&mut self, state: State) -> Result<StateId, Abort> {
        self.room.budget.hold(self.bytes())?;
        Ok(*self.ids.entry(Rc::new(state)).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() as StateId - 1
        }))
    }
}

impl Space for States<'_> {
    fn start(&mut self, pose: Pose) -> Result<StateId, Abort> {
        self.id(State::start(self.room, pose))
    }

    fn until(&mut self, state: StateId) -> Result<bool, Abort> {
        self.states[state as usize].until(self.room)
    }

    fn expand(&mut self, state: StateId, edges: &mut Vec<Edge>) -> Result<(), Abort> {
        let (room, state) = (self.room, self.states[state as usize].clone());
        let add_edge = |_: &Candidate, attempt: Attempt| {
            room.budget.hold(size_of_val(&edges[..]))?;
            match attempt {
                Ok(Applied { stop: None, state, cost, .. }) => edges.push(Edge { to: Some(self.id(state)?), cost }),
                Ok(Applied { stop: Some(Outcome::Goal), cost, .. }) => edges.push(Edge { to: None, cost }),
                _ => {}
            }
            Ok(None::<()>)
        };
        state.try_actions(room, add_edge).map(drop)
    }

    fn cell(&self, state: StateId) -> Cell {
        self.states[state as usize].agent.cell
    }

    fn len(&self) -> usize {
        self.states.len()
    }

    fn bytes(&self) -> usize {
        let rule = self.room.rule;
        self.len() * (192 + 8 * rule.vars.len() + rule.layers.len() * (80 + self.room.board.size.area() / 8))
    }
}
