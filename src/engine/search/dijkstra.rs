//! Search and reach for kernels that discover their states as they go, by Dijkstra's algorithm on (cost, steps).

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::best_paths::{Labelled, TightEdge};
use super::state_set::{StateId, StateSet};
use crate::base::budget::{Abort, Budget};
use crate::base::decimal::Decimal;
use crate::base::outcome::{Limit, Outcome};
use crate::base::room_error::RoomErrorKind;
use crate::language::transitions::{AfterVisit, Transition, Transitions};

/// A lower bound on the memory that one state takes here: a word, two hash slots and a distance.
pub(crate) const MIN_BYTES_PER_STATE: usize = 8 + 2 * 4 + size_of::<PathLength>();

/// A path's cost and number of steps, packed so that one comparison orders by cost and then by steps. The low 32 bits
/// hold the steps, and the rest hold the cost in billionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PathLength(u128);

impl PathLength {
    pub const ZERO: Self = Self(0);
    pub const UNSEEN: Self = Self(u128::MAX);

    #[inline]
    pub fn new(cost: Decimal, steps: u32) -> Self {
        Self((cost.0 as u128) << 32 | u128::from(steps))
    }

    /// Returns the distance after one more action of the given cost.
    #[inline]
    pub fn plus(self, cost: Decimal) -> Result<Self, Abort> {
        debug_assert!(cost >= Decimal::ZERO);
        let sum = self.0.checked_add((cost.0 as u128) << 32 | 1);
        sum.map(Self).ok_or_else(|| RoomErrorKind::Overflow.error("the cost of a path overflows").into())
    }

    /// Returns the distance after a transition, or `None` if that misses the transition's deadline.
    #[inline]
    pub fn after(self, transition: &Transition) -> Result<Option<Self>, Abort> {
        Ok(Some(self.plus(transition.cost)?).filter(|after| after.cost() <= transition.deadline))
    }

    pub fn cost(self) -> Decimal {
        Decimal((self.0 >> 32) as i128)
    }

    pub fn steps(self) -> u64 {
        (self.0 as u32).into()
    }
}

/// A priority queue of the states waiting to be expanded, nearest first.
#[derive(Default)]
pub(super) struct Frontier {
    /// Entries that arrive in order wait here, so equal costs never touch the heap.
    in_order: VecDeque<(PathLength, StateId)>,
    heap: BinaryHeap<Reverse<(PathLength, StateId)>>,
}

impl Frontier {
    #[inline]
    pub fn push(&mut self, distance: PathLength, state: StateId) {
        if self.in_order.back().is_none_or(|back| back.0 <= distance) {
            self.in_order.push_back((distance, state));
        } else {
            self.heap.push(Reverse((distance, state)));
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(PathLength, StateId)> {
        match (self.in_order.front(), self.heap.peek()) {
            (front, Some(Reverse(top))) if front.is_none_or(|front| top.0 < front.0) => Some(self.heap.pop()?.0),
            _ => self.in_order.pop_front(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<(PathLength, StateId)>() * (self.in_order.capacity() + self.heap.capacity())
    }
}

/// The states seen so far, each with its least known distance.
struct Visited<'a> {
    budget: &'a Budget<'a>,
    states: StateSet,
    distances: Vec<PathLength>,
    frontier: Frontier,
    saved: Vec<u64>,
}

impl Visited<'_> {
    /// Returns the id of the state that `space` is in, adding it if it is new.
    #[inline]
    fn id(&mut self, space: &impl Transitions) -> Result<StateId, Limit> {
        space.save(&mut self.saved);
        let other_bytes = size_of::<PathLength>() * self.distances.capacity() + self.frontier.bytes();
        let state = self.states.insert(&self.saved, self.budget, other_bytes)?;
        if state.index() == self.distances.len() {
            self.distances.push(PathLength::UNSEEN);
        }
        Ok(state)
    }

    /// Queues the state that `space` is in, if this way to it is the shortest yet.
    #[inline]
    fn offer(&mut self, space: &impl Transitions, distance: PathLength) -> Result<StateId, Limit> {
        let state = self.id(space)?;
        if distance < self.distances[state.index()] {
            self.distances[state.index()] = distance;
            self.frontier.push(distance, state);
        }
        Ok(state)
    }
}

pub(crate) struct Dijkstra<'a, T> {
    pub space: T,
    visited: Visited<'a>,
    pub starts: Vec<StateId>,
    /// The distance of the nearest answer so far.
    best: PathLength,
}

impl<'a, T: Transitions> Dijkstra<'a, T> {
    pub fn new(mut space: T, budget: &'a Budget<'a>) -> Result<Self, Abort> {
        let mut visited = Visited {
            budget,
            states: StateSet::new(space.width()),
            distances: Vec::new(),
            frontier: Frontier::default(),
            saved: vec![0; space.width()],
        };
        let mut starts = Vec::new();
        for start in 0..space.start_count() {
            budget.tick(space.width() as u64)?;
            space.start(start);
            starts.push(visited.offer(&space, PathLength::ZERO)?);
        }
        Ok(Self { space, visited, starts, best: PathLength::UNSEEN })
    }

    /// Moves the cursor to the nearest unexpanded state, and returns its distance.
    fn next_state(&mut self) -> Option<PathLength> {
        loop {
            let (distance, state) = self.visited.frontier.pop()?;
            if distance == self.visited.distances[state.index()] {
                self.space.restore(self.visited.states.get(state));
                return Some(distance);
            }
        }
    }

    fn expand(&mut self, from: PathLength) -> Result<(), Abort> {
        self.space.try_actions(|after, transition| {
            match (&transition.stop, from.after(&transition)?) {
                (None, Some(distance)) => _ = self.visited.offer(after, distance)?,
                (Some(Outcome::Goal), Some(distance)) => self.best = self.best.min(distance),
                _ => {}
            }
            Ok(AfterVisit::TryNext)
        })
    }

    /// Returns the distance of the nearest answer, if there is one.
    pub fn search(&mut self) -> Result<Option<PathLength>, Abort> {
        // A fault in an action counts only if its state is strictly nearer than the answer. It is held back until all
        // the states at its distance have been tested, since one of them may be an answer.
        let mut fault: Option<(PathLength, Abort)> = None;
        while let Some(distance) = self.next_state() {
            if distance > self.best || fault.as_ref().is_some_and(|(at, _)| distance > *at) {
                break;
            }
            if self.space.until()? {
                self.best = distance;
            } else if distance < self.best && fault.is_none() {
                match self.expand(distance) {
                    Err(abort @ Abort::Limit(Limit::Memory | Limit::Time | Limit::Cancelled)) => return Err(abort),
                    result => fault = result.err().map(|abort| (distance, abort)),
                }
            }
        }
        match fault {
            Some((at, abort)) if at < self.best => Err(abort),
            _ => Ok(Some(self.best).filter(|&best| best != PathLength::UNSEEN)),
        }
    }

    /// Calls `visit` for every reachable state, nearest first, with whether `until` holds there. If `ends_at_until` is
    /// set, the states in which it holds are not expanded.
    pub fn reach(&mut self, ends_at_until: bool, mut visit: impl FnMut(&T, PathLength, bool)) -> Result<(), Abort> {
        while let Some(distance) = self.next_state() {
            let until = self.space.until()?;
            visit(&self.space, distance, until);
            if !(until && ends_at_until) {
                self.expand(distance)?;
            }
        }
        Ok(())
    }
}

impl<T: Transitions> Labelled for Dijkstra<'_, T> {
    fn state_count(&self) -> usize {
        self.visited.distances.len()
    }

    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort> {
        if self.visited.distances[state.index()] != self.best {
            return Ok(false);
        }
        self.space.restore(self.visited.states.get(state));
        self.space.until()
    }

    fn tight_edges(&mut self, state: StateId, edges: &mut Vec<TightEdge>) -> Result<(), Abort> {
        let from = self.visited.distances[state.index()];
        if from >= self.best {
            return Ok(());
        }
        self.space.restore(self.visited.states.get(state));
        self.space.try_actions(|after, transition| {
            let Some(distance) = from.after(&transition)? else { return Ok(AfterVisit::TryNext) };
            let to = match transition.stop {
                None => Some(self.visited.id(after)?),
                Some(Outcome::Goal) => None,
                Some(_) => return Ok(AfterVisit::TryNext),
            };
            if distance == to.map_or(self.best, |to| self.visited.distances[to.index()]) {
                edges.push(TightEdge { step: (transition.action, after.cell()), to });
            }
            Ok(AfterVisit::TryNext)
        })
    }
}
