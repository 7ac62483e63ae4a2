//! The best-first search itself.
//!
//! Two orders take turns at choosing the next node, since each solves puzzles on which the other gets stuck. One is
//! best-first width search: novel states first, then the least distance, then the least guide. The other is A*: the
//! least sum of the distance and the number of configurations passed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::novelty::Novelty;
use super::region::{End, PoseRegion, contains};
use super::relaxation::{FreezeTest, Relaxation};
use super::stepper::PackedStepper;
use crate::base::budget::Abort;
use crate::base::grid::{Bits, Direction, Distances};
use crate::base::outcome::Limit;
use crate::engine::program::Piece;
use crate::engine::search::{StateId, StateSet};
use crate::language::rule::tiles::{GOAL, WALL};
use crate::language::semantics::{Problem, State};

/// A state that seems hopeless is expanded once in this many turns, in case the relaxation is wrong about it.
const HOPELESS_INTERVAL: u64 = 32;
const NONE: u32 = u32::MAX;

/// A priority queue of keys and nodes. It pops the least key first, and the oldest node among equal keys.
type OpenList = BinaryHeap<Reverse<(u64, u32)>>;

/// A configuration and the pose in which a path enters it.
#[derive(Clone, Copy)]
struct SearchNode {
    configuration: StateId,
    pose: u32,
    /// The node whose region this one was reached from, or `NONE` for a start.
    parent: u32,
    /// The number of nodes before this one on its route.
    depth: u32,
}

/// The states at which a path enters each of its configurations.
pub(super) struct Route {
    /// The index of the room's start that it begins at.
    pub start: usize,
    entries: Vec<Vec<u64>>,
}

impl Route {
    /// Calls `step` with the state after each action, or with `None` for a last action that runs `stop goal`.
    pub fn follow(
        &self,
        stepper: &mut PackedStepper,
        mut step: impl FnMut(Option<State>) -> Result<(), Abort>,
    ) -> Result<(), Abort> {
        let (mut region, layout) = (PoseRegion::default(), stepper.layout);
        for (place, entry) in self.entries.iter().enumerate() {
            let next = self.entries.get(place + 1);
            let end =
                region.explore(stepper, entry, &mut vec![0; layout.pose_count().div_ceil(64)], next.is_none(), 0)?;
            let last = match end {
                Some(End::Until(pose) | End::Stop(pose)) => Some(pose),
                None => region
                    .exits(layout.width)
                    .find(|(_, exit)| Some(*exit) == next.map(Vec::as_slice))
                    .map(|(pose, _)| pose),
            };
            for pose in region.path_to(last.expect("the search came this way")) {
                step(Some(stepper.state_at(pose)))?;
            }
            if !matches!(end, Some(End::Until(_))) {
                step(next.map(|next| stepper.unpack(next)))?;
            }
        }
        Ok(())
    }
}

/// Searches for a route to the goal. Returns `None` if every state has been tried without finding one.
pub(super) fn search(stepper: &mut PackedStepper) -> Result<Option<Route>, Abort> {
    let (problem, layout) = (stepper.problem, stepper.layout);
    let (first, mut pieces) = (stepper.pack(&State::start(problem, problem.board.starts[0])), Vec::new());
    layout.list_pieces(problem.rule, &first, &mut pieces);
    let relaxation = Relaxation::new(stepper, &first, &pieces)?;
    let mut search = BestFirstSearch {
        freeze_test: FreezeTest::new(stepper, &relaxation),
        relaxation,
        to_goal: distances_to_goal(problem)?,
        configurations: StateSet::new(layout.width),
        seen_at: Vec::new(),
        seen: Vec::new(),
        nodes: Vec::new(),
        novelty: Novelty::default(),
        by_novelty: OpenList::default(),
        by_length: OpenList::default(),
        hopeless: OpenList::default(),
        turn: 0,
        pieces,
        scratch: first,
    };
    for &pose in &problem.board.starts {
        problem.budget.tick(problem.board.size.area() as u64)?;
        search.add(stepper, &stepper.pack(&State::start(problem, pose)), NONE, false)?;
    }
    let mut region = PoseRegion::default();
    while let Some(node) = search.next_node() {
        if search.expand(stepper, node, &mut region)? {
            return Ok(Some(search.route_to(stepper, node)));
        }
    }
    Ok(None)
}

/// Returns the number of steps from each cell to a goal, avoiding walls. Returns `None` unless the rule has an agent
/// and no `estimate`, and its `until` reads the goals.
fn distances_to_goal(Problem { rule, board, budget, .. }: &Problem) -> Result<Option<Distances>, Limit> {
    if rule.estimate.is_some() || !rule.has_agent || !rule.until.reads_class(GOAL) {
        return Ok(None);
    }
    budget.hold(Distances::BYTES_PER_CELL * board.size.area())?;
    let cells =
        |class, is_in| Bits::from_fn(board.size.area(), |index| board.has(class, board.size.cell(index)) == is_in);
    let sides: Vec<_> = Direction::all(4).map(Direction::offset).collect();
    Ok(Some(Distances::new(board.size, rule.wrap, &sides, [cells(GOAL, true), cells(WALL, false)], false)))
}

struct BestFirstSearch {
    relaxation: Relaxation,
    freeze_test: Option<FreezeTest>,
    to_goal: Option<Distances>,
    /// The distinct configurations, each stored as a state whose pose is 0.
    configurations: StateSet,
    /// The index of each configuration's set of poses in `seen`, or `NONE` if it has not been expanded.
    seen_at: Vec<u32>,
    /// The poses explored in each expanded configuration, as concatenated bit sets.
    seen: Vec<u64>,
    nodes: Vec<SearchNode>,
    novelty: Novelty,
    /// The queue for best-first width search. Every node that is not hopeless is in both this and `by_length`.
    by_novelty: OpenList,
    /// The queue for A*.
    by_length: OpenList,
    /// The nodes that are dead or come from a frozen state, ordered by the guide.
    hopeless: OpenList,
    turn: u64,
    pieces: Vec<Piece>,
    scratch: Vec<u64>,
}

impl BestFirstSearch {
    /// Returns the bytes in use, apart from the configurations.
    fn bytes(&self, stepper: &PackedStepper) -> usize {
        let of_vectors = size_of_val(&self.seen_at[..]) + size_of_val(&self.seen[..]) + size_of_val(&self.nodes[..]);
        let queued = self.by_novelty.capacity() + self.by_length.capacity() + self.hopeless.capacity();
        let of_queues = size_of::<(u64, u32)>() * queued;
        let of_goal =
            self.to_goal.as_ref().map_or(0, |_| Distances::BYTES_PER_CELL * stepper.problem.board.size.area());
        let of_tests = self.relaxation.bytes() + self.freeze_test.as_ref().map_or(0, FreezeTest::bytes);
        2 * of_vectors + of_queues + of_goal + of_tests + self.novelty.bytes() + stepper.bytes()
    }

    /// Returns the range of a configuration's poses in `seen`, if it has been expanded.
    fn seen_range(&self, stepper: &PackedStepper, configuration: StateId) -> Option<std::ops::Range<usize>> {
        let (number, words) = (self.seen_at[configuration.index()], stepper.layout.pose_count().div_ceil(64));
        (number != NONE).then(|| number as usize * words..(number as usize + 1) * words)
    }

    fn is_expanded(&self, stepper: &PackedStepper, SearchNode { configuration, pose, .. }: SearchNode) -> bool {
        self.seen_range(stepper, configuration).is_some_and(|range| contains(&self.seen[range], pose))
    }

    fn state(&self, stepper: &PackedStepper, node: u32) -> Vec<u64> {
        let SearchNode { configuration, pose, .. } = self.nodes[node as usize];
        let mut state = self.configurations.get(configuration).to_vec();
        stepper.layout.set_pose(&mut state, pose);
        state
    }

    /// Queues a state, unless it has been expanded.
    fn add(&mut self, stepper: &mut PackedStepper, state: &[u64], parent: u32, is_hopeless: bool) -> Result<(), Abort> {
        let (problem, layout) = (stepper.problem, stepper.layout);
        self.scratch.copy_from_slice(state);
        layout.set_pose(&mut self.scratch, 0);
        let configuration = self.configurations.insert(&self.scratch, &problem.budget, 0)?;
        self.seen_at.resize(self.configurations.len(), NONE);
        let depth = self.nodes.get(parent as usize).map_or(0, |parent| parent.depth + 1);
        let node = SearchNode { configuration, pose: layout.pose(state), parent, depth };
        if self.is_expanded(stepper, node) {
            return Ok(());
        }
        let number = u32::try_from(self.nodes.len()).ok().filter(|&number| number != NONE).ok_or(Limit::Memory)?;
        self.nodes.push(node);
        // The guide is clamped to 24 bits and the distance to 20, so that a key fits in one word.
        let guide = (stepper.guide(state)?.unwrap_or(i64::MAX).clamp(-(1 << 23), (1 << 23) - 1) + (1 << 23)) as u64;
        layout.list_pieces(problem.rule, state, &mut self.pieces);
        let Some(distance) = self.relaxation.distance(&self.pieces).filter(|_| !is_hopeless) else {
            self.hopeless.push(Reverse((guide, number)));
            return Ok(());
        };
        let walk = self.to_goal.as_mut().map_or(0, |to_goal| to_goal.of(layout.cell(state)) as u64);
        let distance = (distance + walk).min((1 << 20) - 1);
        let estimates = distance << 24 | guide;
        let is_novel = self.novelty.see(estimates, layout, state, &self.pieces);
        self.by_novelty.push(Reverse((u64::from(!is_novel) << 44 | estimates, number)));
        self.by_length.push(Reverse(((distance + u64::from(depth)) << 24 | distance, number)));
        Ok(())
    }

    fn next_node(&mut self) -> Option<u32> {
        self.turn += 1;
        if self.turn.is_multiple_of(HOPELESS_INTERVAL)
            && let Some(Reverse((_, node))) = self.hopeless.pop()
        {
            return Some(node);
        }
        let queue = if self.turn.is_multiple_of(2) { &mut self.by_novelty } else { &mut self.by_length };
        // Once either queue is empty, all that is left in the other has been expanded.
        queue.pop().or_else(|| self.hopeless.pop()).map(|Reverse((_, node))| node)
    }

    /// Explores a node's region and queues its exits. Returns whether a path ends in the region.
    fn expand(&mut self, stepper: &mut PackedStepper, number: u32, region: &mut PoseRegion) -> Result<bool, Abort> {
        let (node, layout) = (self.nodes[number as usize], stepper.layout);
        if self.is_expanded(stepper, node) {
            return Ok(false);
        }
        let words = layout.pose_count().div_ceil(64);
        if self.seen_at[node.configuration.index()] == NONE {
            self.seen_at[node.configuration.index()] = (self.seen.len() / words) as u32;
            self.seen.resize(self.seen.len() + words, 0);
        }
        let (state, held) = (self.state(stepper, number), self.bytes(stepper) + self.configurations.bytes());
        stepper.problem.budget.hold(held)?;
        let range = self.seen_range(stepper, node.configuration).expect("it has just been given one");
        if region.explore(stepper, &state, &mut self.seen[range], true, held)?.is_some() {
            return Ok(true);
        }
        let mut is_frozen = false;
        if let Some(test) = &mut self.freeze_test {
            is_frozen = test.is_frozen(stepper, &self.relaxation, &state, region, held)?;
        }
        if is_frozen && node.parent == NONE {
            (self.freeze_test, is_frozen) = (None, false);
        }
        for (_, exit) in region.exits(layout.width) {
            self.add(stepper, exit, number, is_frozen)?;
        }
        Ok(false)
    }

    fn route_to(&self, stepper: &PackedStepper, last: u32) -> Route {
        let parent = |&node: &u32| Some(self.nodes[node as usize].parent).filter(|&parent| parent != NONE);
        let mut nodes: Vec<_> = std::iter::successors(Some(last), parent).collect();
        nodes.reverse();
        // The starts are the first nodes, in their own order.
        Route { start: nodes[0] as usize, entries: nodes.into_iter().map(|node| self.state(stepper, node)).collect() }
    }
}
