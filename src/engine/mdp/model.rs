//! All the states of a room, with every result of every action.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lists::Lists;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::outcome::{Limit, Outcome};
use crate::engine::search::StateId;
use crate::engine::search::graph::{Graph, Space};
use crate::language::rule::Mode;
use crate::language::semantics::Problem;
use crate::language::transitions::{ActionId, Transition};

/// The approximate bytes that the solver needs for each edge, choice and state, in addition to the process itself.
const SOLVER_BYTES: [usize; 3] = [24, 80, 100];
/// A placeholder for a state with no number yet, and for the target of a stopping edge until all states are counted.
const UNKNOWN: u32 = u32::MAX;

/// A state space that can list every possible result of a state's actions.
pub(crate) trait Branching: Space {
    /// Calls `visit` for each result in the rule's order, with its next state unless it stops. If `first_only` is set,
    /// it visits only the results of the first action that applies.
    fn results(
        &mut self,
        state: StateId,
        first_only: bool,
        visit: &mut dyn FnMut(&Transition, Option<StateId>),
    ) -> Result<(), Abort>;
}

/// One result of a choice.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub probability: f64,
    to: u32,
    effect: u32,
}

impl Edge {
    #[inline]
    pub(super) fn to(&self) -> usize {
        self.to as usize
    }
}

/// What an edge does besides changing the state. There are few distinct effects, so each is stored once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Effect {
    pub stop: Option<Outcome>,
    pub cost: Decimal,
    pub reward: Decimal,
}

/// A Markov decision process. The room's own states are numbered from 0. Two terminal states follow them, one for
/// `stop goal` and one for every other `stop`. A run ends in any state that has no choice.
#[derive(Default)]
pub(crate) struct Mdp {
    pub starts: Vec<usize>,
    /// The id that each of the room's own states has in the space.
    pub ids: Vec<StateId>,
    /// Whether a run that ends in each state has succeeded.
    pub(super) is_goal: Vec<bool>,
    /// The action of each choice of each state.
    pub(super) choices: Lists<ActionId>,
    /// The edges of each choice.
    pub(super) edges: Lists<Edge>,
    pub(super) effects: Vec<Effect>,
    /// The memory of the space and the graph that it was made from.
    pub(super) held: usize,
}

impl Mdp {
    /// Builds the process by following every action from the starts, or in a walk only the first that applies. The
    /// states are numbered in the order of `graph` if there is one, and otherwise breadth-first.
    pub fn explore(
        space: &mut dyn Branching,
        starts: &[StateId],
        graph: Option<&Graph>,
        Problem { rule, budget, .. }: &Problem,
    ) -> Result<Self, Abort> {
        let (mut builder, held) = (MdpBuilder::default(), graph.map_or(0, Graph::bytes));
        for &id in graph.iter().flat_map(|graph| &graph.order) {
            builder.number(id);
        }
        builder.mdp.starts = starts.iter().map(|&start| builder.number(start) as usize).collect();
        while let Some(&id) = builder.mdp.ids.get(builder.mdp.is_goal.len()) {
            let is_goal = space.until(id)?;
            if !is_goal {
                space.results(id, rule.mode == Mode::Walk, &mut |transition, next| {
                    builder.add_result(transition, next)
                })?;
            }
            builder.end_state(is_goal);
            budget.hold(held + space.bytes() + builder.mdp.bytes_to_solve())?;
            if builder.mdp.edges.items.len() >= UNKNOWN as usize / 2 {
                return Err(Limit::Memory.into());
            }
        }
        Ok(Self { held: held + space.bytes(), ..builder.finish() })
    }

    /// Returns the number of states, including the two that stand for stops.
    pub(super) fn len(&self) -> usize {
        self.choices.len()
    }

    pub fn bytes(&self) -> usize {
        let of_states = size_of_val(&self.ids[..]) + self.is_goal.len();
        of_states + self.choices.bytes() + self.edges.bytes() + 4 * size_of_val(&self.effects[..])
    }

    /// Returns all the memory in use while the process is solved, apart from that of Gaussian elimination.
    pub fn bytes_to_solve(&self) -> usize {
        let [per_edge, per_choice, per_state] = SOLVER_BYTES;
        self.held
            + self.bytes()
            + per_edge * self.edge_count()
            + per_choice * self.edges.len()
            + per_state * self.ids.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.items.len()
    }

    #[inline]
    pub fn choices(&self, state: usize) -> Range<usize> {
        self.choices.range(state)
    }

    pub fn action(&self, choice: usize) -> ActionId {
        self.choices.items[choice]
    }

    #[inline]
    pub fn edges(&self, choice: usize) -> &[Edge] {
        &self.edges[choice]
    }

    #[inline]
    pub fn effect(&self, edge: &Edge) -> &Effect {
        &self.effects[edge.effect as usize]
    }

    /// Returns the state that an edge leads to, or `None` if the edge stops.
    pub fn next(&self, edge: &Edge) -> Option<usize> {
        (edge.to() < self.ids.len()).then_some(edge.to())
    }

    /// Returns the expectation of `amount` for each choice. It is exactly 0 where gains and losses cancel to within
    /// rounding error.
    pub(super) fn expectations(&self, amount: impl Fn(&Effect) -> f64) -> Vec<f64> {
        let amounts: Vec<_> = self.effects.iter().map(amount).collect();
        let expectation = |choice| {
            let (edges, mut sum, mut size) = (self.edges(choice), 0.0, 0.0);
            for edge in edges {
                let term = edge.probability * amounts[edge.effect as usize];
                sum += term;
                size += term.abs();
            }
            if sum.abs() <= size * f64::EPSILON * (8 + edges.len()) as f64 { 0.0 } else { sum }
        };
        (0..self.edges.len()).map(expectation).collect()
    }
}

#[derive(Default)]
struct MdpBuilder {
    mdp: Mdp,
    /// The number of each state, by its id in the space.
    numbers: Vec<u32>,
    effect_numbers: FxHashMap<Effect, u32>,
    last_effect: u32,
    /// The action whose results are being gathered.
    action: ActionId,
    /// The results gathered so far, each with its original position.
    results: Vec<(Edge, usize)>,
}

impl MdpBuilder {
    #[inline]
    fn number(&mut self, id: StateId) -> u32 {
        if self.numbers.len() <= id.index() {
            self.numbers.resize(id.index() + 1, UNKNOWN);
        }
        if self.numbers[id.index()] == UNKNOWN {
            self.numbers[id.index()] = self.mdp.ids.len() as u32;
            self.mdp.ids.push(id);
        }
        self.numbers[id.index()]
    }

    fn add_result(&mut self, transition: &Transition, next: Option<StateId>) {
        if transition.action != self.action {
            self.end_choice();
            self.action = transition.action;
        }
        let effect = Effect { stop: transition.stop.clone(), cost: transition.cost, reward: transition.reward() };
        if self.mdp.effects.get(self.last_effect as usize) != Some(&effect) {
            self.last_effect = *self.effect_numbers.entry(effect).or_insert_with_key(|effect| {
                self.mdp.effects.push(effect.clone());
                self.mdp.effects.len() as u32 - 1
            });
        }
        let to = next.map_or(UNKNOWN, |id| self.number(id));
        let edge = Edge { probability: transition.probability, to, effect: self.last_effect };
        self.results.push((edge, self.results.len()));
    }

    /// Turns the gathered results into a choice. Identical results merge into one edge, at the position of the first.
    fn end_choice(&mut self) {
        if self.results.is_empty() {
            return;
        }
        self.results.sort_unstable_by_key(|(edge, place)| (edge.to, edge.effect, *place));
        self.results.dedup_by(|(later, _), (first, _)| {
            let is_same = (later.to, later.effect) == (first.to, first.effect);
            if is_same {
                first.probability = (first.probability + later.probability).min(1.0);
            }
            is_same
        });
        self.results.sort_unstable_by_key(|(_, place)| *place);
        self.mdp.edges.items.extend(self.results.drain(..).map(|(edge, _)| edge));
        self.mdp.edges.end_list();
        self.mdp.choices.items.push(self.action);
    }

    fn end_state(&mut self, is_goal: bool) {
        self.end_choice();
        self.mdp.choices.end_list();
        self.mdp.is_goal.push(is_goal);
    }

    /// Adds the two terminal states, and points the stopping edges at them.
    fn finish(mut self) -> Mdp {
        self.end_state(true);
        self.end_state(false);
        let Mdp { edges, effects, ids, .. } = &mut self.mdp;
        for edge in edges.items.iter_mut().filter(|edge| edge.to == UNKNOWN) {
            edge.to = ids.len() as u32 + u32::from(effects[edge.effect as usize].stop != Some(Outcome::Goal));
        }
        self.mdp
    }
}
