//! The states of a room as a graph, with the distance of each from the starts and to the goal.
//!
//! The forward pass is Dijkstra's algorithm, and records every edge. The backward pass reverses the edges, and runs it
//! again from the states where `until` holds. States are numbered as they are discovered, and discovered in the rule's
//! order of actions, so the graph is the same whichever kernel supplies them. As long as all edges have the same cost,
//! both passes are breadth-first and compare no distances.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::dijkstra::{Frontier, PathLength};
use super::state_set::StateId;
use crate::base::budget::{Abort, Budget};
use crate::base::decimal::Decimal;
use crate::base::id::id_type;
use crate::base::outcome::Limit;
use crate::language::transitions::ActionId;

id_type! {
    /// An interned pair of an action and a cost. There are few such pairs, so an edge stores only this id.
    WayId
}

/// The target of an edge whose action ends with `stop goal`.
pub(crate) const STOP: StateId = StateId::new(u32::MAX as usize);

#[derive(Clone, Copy, Default)]
struct GraphEdge {
    way: WayId,
    to: StateId,
}

#[derive(Default)]
pub(crate) struct Edges {
    all: Vec<GraphEdge>,
    ways: Vec<(ActionId, Decimal)>,
    way_ids: FxHashMap<(ActionId, Decimal), WayId>,
    has_unequal_costs: bool,
}

impl Edges {
    /// Returns the id of an action with a cost, adding the pair if it is new.
    pub fn way(&mut self, action: ActionId, cost: Decimal) -> WayId {
        *self.way_ids.entry((action, cost)).or_insert_with(|| {
            self.ways.push((action, cost));
            self.has_unequal_costs |= cost != self.ways[0].1;
            WayId::new(self.ways.len() - 1)
        })
    }

    /// Adds an edge if `applies` is true. It is branch-free, since whether an action applies is hard to predict.
    #[inline]
    pub fn push_if(&mut self, applies: bool, way: WayId, to: StateId) {
        self.all.push(GraphEdge { way, to });
        self.all.truncate(self.all.len() - usize::from(!applies));
    }

    /// Returns the cost that all edges so far share, if they share one.
    #[inline]
    fn only_cost(&self) -> Option<Decimal> {
        self.ways.first().filter(|_| !self.has_unequal_costs).map(|(_, cost)| *cost)
    }

    #[inline]
    fn cost(&self, edge: GraphEdge) -> Decimal {
        self.ways[edge.way.index()].1
    }
}

/// The states of one room, numbered from 0 in the order of discovery.
pub(crate) trait Space {
    fn len(&self) -> usize;
    fn bytes(&self) -> usize;
    fn until(&mut self, state: StateId) -> Result<bool, Abort>;
    /// Adds the state's edges in the rule's order. `spent` is the cost so far, which a deadline is compared with.
    fn expand(&mut self, state: StateId, spent: Decimal, edges: &mut Edges) -> Result<(), Abort>;
}

/// How much of the graph is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// Every state, without distances to the goal. `leaves_ends` says whether to expand states where `until` holds.
    Reach { leaves_ends: bool },
    /// Every state, with its distance to the goal.
    Whole,
    /// The states that cost no more than the cheapest answer. Only those on a cheapest path are sure to have their true
    /// distance to the goal; another's may be too great.
    Cheapest,
}

/// The memory for each state: two distances, a range of edges, an entry in `order`, and an index of reversed edges.
const BYTES_PER_STATE: usize = 2 * size_of::<PathLength>() + size_of::<Range<u32>>() + 2 * size_of::<u32>();

/// The limits are checked after this many states and edges.
const WORK_BETWEEN_CHECKS: usize = 64;

#[derive(Default)]
pub(crate) struct Graph {
    /// The states in order of their distance from the starts.
    pub order: Vec<StateId>,
    pub starts: Vec<StateId>,
    /// Each state's distance from the nearest start.
    from_start: Vec<PathLength>,
    /// Each state's distance to the goal.
    to_goal: Vec<PathLength>,
    /// Each state's range in the list of edges.
    spans: Vec<Range<u32>>,
    edges: Edges,
}

impl Graph {
    /// Explores `space` from `starts` and builds the graph. `spent` is the cost already paid to reach the starts.
    pub fn new(
        space: &mut dyn Space,
        starts: Vec<StateId>,
        spent: Decimal,
        extent: Extent,
        budget: &Budget,
    ) -> Result<Self, Abort> {
        let mut graph = Self { starts, ..Self::default() };
        let ends = graph.go_forward(space, spent, extent, budget)?;
        graph.to_goal = vec![PathLength::UNSEEN; graph.from_start.len()];
        if !matches!(extent, Extent::Reach { .. }) {
            graph.go_back(&ends, budget)?;
        }
        Ok(graph)
    }

    pub fn bytes(&self) -> usize {
        // A growing vector may have twice the capacity that it needs, and each edge is also stored reversed.
        2 * BYTES_PER_STATE * self.from_start.len() + 3 * size_of_val(&self.edges.all[..]) + 128 * self.edges.ways.len()
    }

    /// Runs the forward pass, and returns the states where `until` holds.
    fn go_forward(
        &mut self,
        space: &mut dyn Space,
        spent: Decimal,
        extent: Extent,
        budget: &Budget,
    ) -> Result<Vec<StateId>, Abort> {
        let (mut frontier, mut ends, mut next_check) = (Frontier::default(), Vec::new(), 0);
        self.from_start.resize(space.len(), PathLength::UNSEEN);
        for &start in &self.starts {
            if std::mem::replace(&mut self.from_start[start.index()], PathLength::ZERO) == PathLength::UNSEEN {
                frontier.push(PathLength::ZERO, start);
            }
        }
        // The distance of the nearest answer so far. It is tracked only for `Extent::Cheapest`.
        let mut best = PathLength::UNSEEN;
        // As in a search, a fault counts only if it is strictly nearer than the answer, so it is held back until all
        // the states at its distance have been tested.
        let mut fault: Option<(PathLength, Abort)> = None;
        while let Some((distance, state)) = frontier.pop() {
            if distance.cost() > best.cost() || fault.as_ref().is_some_and(|(at, _)| *at < distance.min(best)) {
                break;
            }
            if distance != self.from_start[state.index()] {
                continue;
            }
            self.order.push(state);
            let first = self.edges.all.len();
            let is_end = space.until(state).and_then(|is_end| {
                if !is_end || extent == (Extent::Reach { leaves_ends: true }) {
                    space.expand(state, spent.plus(distance.cost()), &mut self.edges)?;
                }
                Ok(is_end)
            });
            match is_end {
                Ok(true) => ends.push(state),
                Ok(false) => {}
                Err(abort @ Abort::Fault(_)) => fault = fault.or(Some((distance, abort))),
                Err(abort) => return Err(abort),
            }
            let stop = self.relax(state, first, space.len(), &mut frontier)?;
            if extent == Extent::Cheapest {
                best = best.min(if ends.last() == Some(&state) { distance } else { stop });
            }
            if self.edges.all.len() + self.order.len() >= next_check {
                next_check = self.edges.all.len() + self.order.len() + WORK_BETWEEN_CHECKS;
                budget.tick(WORK_BETWEEN_CHECKS as u64)?;
                budget.hold(space.bytes() + self.bytes() + frontier.bytes())?;
            }
        }
        budget.hold(space.bytes() + self.bytes() + frontier.bytes())?;
        self.spans.resize(self.from_start.len(), 0..0);
        match fault {
            Some((at, abort)) if at < best => Err(abort),
            _ => Ok(ends),
        }
    }

    /// Relaxes a state's edges, which begin at index `first`. Returns the distance of the nearest `stop goal` among
    /// them, or `UNSEEN` if there is none.
    #[inline]
    fn relax(
        &mut self,
        state: StateId,
        first: usize,
        states: usize,
        frontier: &mut Frontier,
    ) -> Result<PathLength, Abort> {
        if self.spans.len() <= state.index() {
            self.spans.resize(states, 0..0);
        }
        self.spans[state.index()] = first as u32..u32::try_from(self.edges.all.len()).map_err(|_| Limit::Memory)?;
        let (distance, mut stop) = (self.from_start[state.index()], PathLength::UNSEEN);
        if let Some(cost) = self.edges.only_cost().filter(|_| first < self.edges.all.len()) {
            let after = distance.plus(cost)?;
            for new in self.from_start.len()..states {
                self.from_start.push(after);
                frontier.push(after, StateId::new(new));
            }
            return Ok(if self.edges.all[first..].iter().any(|edge| edge.to == STOP) { after } else { stop });
        }
        self.from_start.resize(states, PathLength::UNSEEN);
        for &edge in &self.edges.all[first..] {
            let after = distance.plus(self.edges.cost(edge))?;
            match self.from_start.get_mut(edge.to.index()) {
                None => stop = stop.min(after),
                Some(known) if after < *known => {
                    *known = after;
                    frontier.push(after, edge.to);
                }
                Some(_) => {}
            }
        }
        Ok(stop)
    }

    /// Runs the backward pass, which computes each state's distance to the goal.
    fn go_back(&mut self, ends: &[StateId], budget: &Budget) -> Result<(), Abort> {
        let (firsts, reversed) = self.reversed_edges();
        if let Some(cost) = self.edges.only_cost() {
            return self.go_back_by_levels(ends, cost, (&firsts, &reversed), budget);
        }
        let mut frontier = Frontier::default();
        for &end in ends {
            self.to_goal[end.index()] = PathLength::ZERO;
            frontier.push(PathLength::ZERO, end);
        }
        // `STOP` acts as one more state, numbered after the real ones, and is expanded first.
        let mut next = Some((PathLength::ZERO, self.to_goal.len()));
        while let Some((distance, state)) = next {
            if self.to_goal.get(state).is_none_or(|&known| known == distance) {
                for &edge in &reversed[firsts[state] as usize..firsts[state + 1] as usize] {
                    let before = distance.plus(self.edges.cost(edge))?;
                    if before < self.to_goal[edge.to.index()] {
                        self.to_goal[edge.to.index()] = before;
                        frontier.push(before, edge.to);
                    }
                }
            }
            budget.tick(1)?;
            next = frontier.pop().map(|(distance, state)| (distance, state.index()));
        }
        Ok(())
    }

    /// Runs the backward pass breadth-first, for a graph whose edges all have the same cost.
    fn go_back_by_levels(
        &mut self,
        ends: &[StateId],
        cost: Decimal,
        (firsts, reversed): (&[u32], &[GraphEdge]),
        budget: &Budget,
    ) -> Result<(), Abort> {
        let states = self.to_goal.len();
        let (mut is_seen, mut queue) = (vec![false; states], vec![StateId::new(states); states + 2]);
        // The first level is the ends, followed by one more state that stands for `STOP`.
        queue[..ends.len()].copy_from_slice(ends);
        for end in ends {
            is_seen[end.index()] = true;
        }
        let (mut level, mut distance) = (0..ends.len() + 1, PathLength::ZERO);
        while !level.is_empty() {
            let mut length = level.end;
            for place in level.clone() {
                let state = queue[place].index();
                if let Some(known) = self.to_goal.get_mut(state) {
                    *known = distance;
                }
                for edge in &reversed[firsts[state] as usize..firsts[state + 1] as usize] {
                    // This is branch-free, since a branch here would be unpredictable.
                    queue[length] = edge.to;
                    length += usize::from(!std::mem::replace(&mut is_seen[edge.to.index()], true));
                }
            }
            budget.tick(level.len() as u64)?;
            level = level.end..length;
            distance = if level.is_empty() { distance } else { distance.plus(cost)? };
        }
        Ok(())
    }

    /// Returns the index of each state's first reversed edge, and the reversed edges grouped by state with a counting
    /// sort. `STOP` counts as one more state.
    fn reversed_edges(&self) -> (Vec<u32>, Vec<GraphEdge>) {
        let states = self.spans.len();
        let mut firsts = vec![0u32; states + 2];
        for edge in &self.edges.all {
            firsts[edge.to.index().min(states)] += 1;
        }
        for state in 1..firsts.len() {
            firsts[state] += firsts[state - 1];
        }
        let mut reversed = vec![GraphEdge::default(); self.edges.all.len()];
        for from in (0..states).map(StateId::new) {
            for edge in self.edges_of(from) {
                let first = &mut firsts[edge.to.index().min(states)];
                *first -= 1;
                reversed[*first as usize] = GraphEdge { way: edge.way, to: from };
            }
        }
        (firsts, reversed)
    }

    #[inline]
    fn edges_of(&self, state: StateId) -> &[GraphEdge] {
        let span = &self.spans[state.index()];
        &self.edges.all[span.start as usize..span.end as usize]
    }

    fn distance_to_goal(&self, state: StateId) -> Option<PathLength> {
        let distance = *self.to_goal.get(state.index()).unwrap_or(&PathLength::ZERO);
        (distance != PathLength::UNSEEN).then_some(distance)
    }

    /// Returns the cost of the cheapest path from a start to the state.
    pub fn cost(&self, state: StateId) -> Decimal {
        self.from_start[state.index()].cost()
    }

    /// Returns the cost of the cheapest path from the state to the goal, if there is one. The state may be `STOP`.
    pub fn to_goal(&self, state: StateId) -> Option<Decimal> {
        self.distance_to_goal(state).map(PathLength::cost)
    }

    /// Returns the greatest cost to the goal of any state, or 0 if no state can reach the goal.
    pub fn greatest_to_goal(&self) -> Decimal {
        self.order.iter().filter_map(|&state| self.to_goal(state)).max().unwrap_or_default()
    }

    /// Returns the greatest cost of any edge.
    pub fn greatest_cost(&self) -> Decimal {
        self.edges.ways.iter().map(|(_, cost)| *cost).max().unwrap_or_default()
    }

    /// Returns the actions that begin a best path from the state, in the rule's order.
    pub fn best(&self, state: StateId) -> impl Iterator<Item = ActionId> {
        let is_best = move |edge: &&GraphEdge| {
            let by_edge = self.distance_to_goal(edge.to).and_then(|rest| rest.plus(self.edges.cost(**edge)).ok());
            by_edge == Some(self.to_goal[state.index()])
        };
        self.edges_of(state).iter().filter(is_best).map(|edge| self.edges.ways[edge.way.index()].0)
    }

    /// Returns the state that an action leads to, if the graph has that edge.
    pub fn after(&self, state: StateId, action: ActionId) -> Option<StateId> {
        let edges = if state == STOP { &[] } else { self.edges_of(state) };
        edges.iter().find(|edge| self.edges.ways[edge.way.index()].0 == action).map(|edge| edge.to)
    }
}
