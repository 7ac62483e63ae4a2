//! The search and reach modes for kernels that discover their states: Dijkstra's method on (cost, steps).

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::answer::{Answer, Reached};
use super::best_paths::{self, Labelled, StateId, TightEdge};
use super::budget::Abort;
use super::{Room, reference};
use crate::decimal::Decimal;
use crate::grid::{Bits, Cell, Pose};
use crate::outcome::{Limit, Outcome};

/// The states of one room, numbered from 0 as they are met.
pub(super) trait Space {
    fn start(&mut self, pose: Pose) -> Result<StateId, Abort>;
    fn until(&mut self, state: StateId) -> Result<bool, Abort>;
    /// Appends an edge for each action that applies, by rank, but for those that `stop fail`.
    fn expand(&mut self, state: StateId, edges: &mut Vec<Edge>) -> Result<(), Abort>;
    fn cell(&self, state: StateId) -> Cell;
    fn len(&self) -> usize;
    fn bytes(&self) -> usize;
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// `None` is `stop goal`.
    pub to: Option<StateId>,
    pub cost: Decimal,
}

/// Billionths of cost above 32 bits of steps, so that one comparison orders both.
type Distance = u128;
const UNSEEN: Distance = Distance::MAX;

fn extend(distance: Distance, cost: Decimal) -> Result<Distance, Abort> {
    distance
        .checked_add((cost.0 as u128) << 32 | 1)
        .ok_or_else(|| Abort::Fault("the cost of a path overflows".to_owned()))
}

fn cost_of(distance: Distance) -> Decimal {
    Decimal((distance >> 32) as i128)
}

struct Search<'a, S> {
    room: &'a Room<'a>,
    space: S,
    starts: Vec<StateId>,
    distances: Vec<Distance>,
    /// Entries that arrive in order wait here, so equal costs never touch the heap.
    in_order: VecDeque<(Distance, StateId)>,
    heap: BinaryHeap<Reverse<(Distance, StateId)>>,
    edges: Vec<Edge>,
    best: Distance,
}

impl<'a, S: Space> Search<'a, S> {
    fn new(room: &'a Room<'a>, space: S) -> Result<Self, Abort> {
        let (in_order, heap) = Default::default();
        let mut search = Self {
            room,
            space,
            starts: Vec::new(),
            distances: Vec::new(),
            in_order,
            heap,
            edges: Vec::new(),
            best: UNSEEN,
        };
        for &pose in &room.board.starts {
            let start = search.space.start(pose)?;
            search.starts.push(start);
            search.distances.push(0);
            search.in_order.push_back((0, start));
        }
        Ok(search)
    }

    fn pop(&mut self) -> Option<(Distance, StateId)> {
        loop {
            let (distance, state) = match (self.in_order.front(), self.heap.peek()) {
                (front, Some(Reverse(top))) if front.is_none_or(|front| top.0 < front.0) => self.heap.pop()?.0,
                _ => self.in_order.pop_front()?,
            };
            if distance == self.distances[state as usize] {
                return Some((distance, state));
            }
        }
    }

    fn expand(&mut self, state: StateId) -> Result<(), Abort> {
        self.edges.clear();
        self.room.budget.begin_state()?;
        let result = self.space.expand(state, &mut self.edges);
        self.distances.resize(self.space.len(), UNSEEN);
        let queued = self.in_order.capacity() + self.heap.capacity() + self.edges.capacity();
        self.room.budget.hold(self.space.bytes() + 16 * self.distances.capacity() + 32 * queued)?;
        result
    }

    fn relax(&mut self, state: StateId, distance: Distance) -> Result<(), Abort> {
        self.expand(state)?;
        for edge in &self.edges {
            let distance = extend(distance, edge.cost)?;
            match edge.to {
                None => self.best = self.best.min(distance),
                Some(to) if distance < self.distances[to as usize] => {
                    self.distances[to as usize] = distance;
                    if self.in_order.back().is_none_or(|back| back.0 <= distance) {
                        self.in_order.push_back((distance, to));
                    } else {
                        self.heap.push(Reverse((distance, to)));
                    }
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn until(&mut self, state: StateId) -> Result<bool, Abort> {
        self.room.budget.begin_state()?;
        self.space.until(state)
    }
}

pub(super) fn search(room: &Room, space: impl Space) -> Result<Answer, Abort> {
    let mut search = Search::new(room, space)?;
    // An action's fault counts only if it is nearer than the answer, which its own distance may yet turn out to be.
    let mut fault: Option<(Distance, Abort)> = None;
    while let Some((distance, state)) = search.pop() {
        if distance > search.best || fault.as_ref().is_some_and(|(at, _)| distance > *at) {
            break;
        }
        if search.until(state)? {
            search.best = distance;
        } else if distance < search.best && fault.is_none() {
            match search.relax(state, distance) {
                Err(abort @ Abort::Limit(Limit::Memory | Limit::Time | Limit::Cancelled)) => return Err(abort),
                result => fault = result.err().map(|abort| (distance, abort)),
            }
        }
    }
    if let Some((_, abort)) = fault.filter(|(at, _)| *at < search.best) {
        return Err(abort);
    }
    if search.best == UNSEEN {
        return Ok(Answer::unreachable());
    }
    let mut answer = Answer::after(Outcome::Goal, (search.best as u32).into(), cost_of(search.best));
    if room.wanted.path || room.wanted.best_paths {
        let (states, starts) = (search.distances.len(), search.starts.clone());
        let found = best_paths::find(&mut search, states, &starts, room.wanted.best_paths)?;
        let from = room.board.starts[found.start];
        answer.path = room.wanted.path.then(|| reference::label_path(room, from, &found.actions)).transpose()?;
        (answer.from, answer.best_paths) = (Some(from), Some(found.count));
    }
    Ok(answer)
}

impl<S: Space> Labelled for Search<'_, S> {
    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort> {
        Ok(self.distances[state as usize] == self.best && self.until(state)?)
    }

    fn tight_edges(&mut self, state: StateId, tight: &mut Vec<TightEdge>) -> Result<(), Abort> {
        let distance = self.distances[state as usize];
        if distance < self.best {
            self.expand(state)?;
            for (rank, edge) in self.edges.iter().enumerate() {
                if extend(distance, edge.cost)? == edge.to.map_or(self.best, |to| self.distances[to as usize]) {
                    tight.push((rank, edge.to));
                }
            }
        }
        Ok(())
    }
}

/// Visits every state, adding to `stood` the cells where one stands, by their place in reading order.
pub(super) fn reach(room: &Room, space: impl Space, stood: &mut Bits) -> Result<Answer, Abort> {
    let size = room.board.size;
    let mut search = Search::new(room, space)?;
    let (mut goals, mut farthest) = (Bits::empty(size.area()), 0);
    stood.reset(size.area());
    while let Some((distance, state)) = search.pop() {
        let cell = size.index(search.space.cell(state));
        if !stood.get(cell) {
            stood.set(cell, true);
            farthest = distance;
        }
        let is_goal = search.until(state)?;
        if is_goal {
            goals.set(cell, true);
        }
        if !(is_goal && room.rule.own_until) {
            search.relax(state, distance)?;
        }
    }
    Ok(Answer::done(Reached { cells: stood.count(), goals: goals.count(), farthest: cost_of(farthest) }))
}
