//! The best-first search itself.
//!
//! Two orders take turns at choosing the next node, since each solves puzzles on which the other gets stuck. One is best-first
//! width search: novel states first, then the least distance, then the least guide. The other is A*: the least sum of the
//! distance and the number of configurations passed.

use super::mover::Mover;
use super::novelty::Novelty;
use super::open::Queue;
use super::region::{End, Region, contains};
use super::relaxation::{FreezeTest, Relaxation};
use crate::base::budget::Abort;
use crate::base::grid::{Bits, Direction, Distances};
use crate::base::outcome::Limit;
use crate::engine::program::Piece;
use crate::engine::search::{StateId, StateSet};
use crate::language::rule::tiles::{GOAL, WALL};
use crate::language::semantics::{Problem, State};

/// A state that seems hopeless gets one turn in so many, in case the relaxation is wrong about it.
const TURNS_A_HOPELESS: u64 = 32;
const NONE: u32 = u32::MAX;

/// A way into a configuration.
#[derive(Clone, Copy)]
struct Node {
    configuration: StateId,
    pose: u32,
    /// The node whose region it was reached from. A start has none.
    parent: u32,
    /// How many nodes lie before it on its route.
    depth: u32,
}

/// The states at which a path enters each of its configurations.
pub(super) struct Route {
    /// The index of the room's start that it begins at.
    pub start: usize,
    entries: Vec<Vec<u64>>,
}

impl Route {
    /// Shows `step` the state after each action, or `None` for a last action that runs `stop goal`.
    pub fn follow(
        &self,
        mover: &mut Mover,
        mut step: impl FnMut(Option<State>) -> Result<(), Abort>,
    ) -> Result<(), Abort> {
        let (mut region, layout) = (Region::default(), mover.layout);
        for (place, entry) in self.entries.iter().enumerate() {
            let next = self.entries.get(place + 1);
            let end =
                region.explore(mover, entry, &mut vec![0; layout.pose_count().div_ceil(64)], next.is_none(), 0)?;
            let last = match end {
                Some(End::Until(pose) | End::Stop(pose)) => Some(pose),
                None => region
                    .exits(layout.width)
                    .find(|(_, exit)| Some(*exit) == next.map(Vec::as_slice))
                    .map(|(pose, _)| pose),
            };
            for pose in region.way_to(last.expect("the search came this way")) {
                step(Some(mover.state_at(pose)))?;
            }
            if !matches!(end, Some(End::Until(_))) {
                step(next.map(|next| mover.unpack(next)))?;
            }
        }
        Ok(())
    }
}

/// Returns `None` once every state has been tried.
pub(super) fn search(mover: &mut Mover) -> Result<Option<Route>, Abort> {
    let (problem, layout) = (mover.problem, mover.layout);
    let start = |mover: &Mover, pose| mover.pack(&State::start(problem, pose));
    let (first, mut pieces) = (start(mover, problem.board.starts[0]), Vec::new());
    layout.list_pieces(problem.rule, &first, &mut pieces);
    let relaxation = Relaxation::new(mover, &first, &pieces)?;
    let mut search = Search {
        freeze_test: FreezeTest::new(mover, &relaxation),
        relaxation,
        to_goal: distances_to_goal(problem)?,
        configurations: StateSet::new(layout.width),
        seen_at: Vec::new(),
        seen: Vec::new(),
        nodes: Vec::new(),
        novelty: Novelty::default(),
        by_novelty: Queue::default(),
        by_length: Queue::default(),
        hopeless: Queue::default(),
        turn: 0,
        pieces,
        scratch: first,
    };
    for &pose in &problem.board.starts {
        problem.budget.tick(problem.board.size.area() as u64)?;
        search.add(mover, &start(mover, pose), NONE, false)?;
    }
    let mut region = Region::default();
    while let Some(node) = search.next_node() {
        if search.expand(mover, node, &mut region)? {
            return Ok(Some(search.route_to(mover, node)));
        }
    }
    Ok(None)
}

/// The steps from each cell to a goal, round the walls, if `until` is about being at one.
fn distances_to_goal(Problem { rule, board, budget, .. }: &Problem) -> Result<Option<Distances>, Limit> {
    if rule.estimate.is_some() || !rule.has_agent || !rule.until.reads_class(GOAL) {
        return Ok(None);
    }
    budget.hold(Distances::BYTES_A_CELL * board.size.area())?;
    let cells =
        |class, is_in| Bits::from_fn(board.size.area(), |index| board.has(class, board.size.cell(index)) == is_in);
    let sides: Vec<_> = Direction::all(4).map(Direction::offset).collect();
    Ok(Some(Distances::new(board.size, rule.wrap, &sides, [cells(GOAL, true), cells(WALL, false)], false)))
}

struct Search {
    relaxation: Relaxation,
    freeze_test: Option<FreezeTest>,
    to_goal: Option<Distances>,
    /// Each is a state whose pose is 0.
    configurations: StateSet,
    /// For each configuration that has been expanded, the number of its set of poses in `seen`.
    seen_at: Vec<u32>,
    seen: Vec<u64>,
    nodes: Vec<Node>,
    novelty: Novelty,
    /// A hopeful node waits in both of these.
    by_novelty: Queue,
    by_length: Queue,
    hopeless: Queue,
    turn: u64,
    pieces: Vec<Piece>,
    scratch: Vec<u64>,
}

impl Search {
    /// The memory that is in use, apart from that of the configurations.
    fn bytes(&self, mover: &Mover) -> usize {
        let of_vectors = size_of_val(&self.seen_at[..]) + size_of_val(&self.seen[..]) + size_of_val(&self.nodes[..]);
        let of_queues = self.by_novelty.bytes() + self.by_length.bytes() + self.hopeless.bytes();
        let of_goal = self.to_goal.as_ref().map_or(0, |_| Distances::BYTES_A_CELL * mover.problem.board.size.area());
        let of_tests = self.relaxation.bytes() + self.freeze_test.as_ref().map_or(0, FreezeTest::bytes);
        2 * of_vectors + of_queues + of_goal + of_tests + self.novelty.bytes() + mover.bytes()
    }

    /// Where a configuration's poses lie in `seen`, if it has been expanded.
    fn seen_range(&self, mover: &Mover, configuration: StateId) -> Option<std::ops::Range<usize>> {
        let (number, words) = (self.seen_at[configuration.index()], mover.layout.pose_count().div_ceil(64));
        (number != NONE).then(|| number as usize * words..(number as usize + 1) * words)
    }

    fn is_expanded(&self, mover: &Mover, Node { configuration, pose, .. }: Node) -> bool {
        self.seen_range(mover, configuration).is_some_and(|range| contains(&self.seen[range], pose))
    }

    fn state(&self, mover: &Mover, node: u32) -> Vec<u64> {
        let Node { configuration, pose, .. } = self.nodes[node as usize];
        let mut state = self.configurations.get(configuration).to_vec();
        mover.layout.set_pose(&mut state, pose);
        state
    }

    /// Queues a state, unless it has been expanded.
    fn add(&mut self, mover: &mut Mover, state: &[u64], parent: u32, is_hopeless: bool) -> Result<(), Abort> {
        let (problem, layout) = (mover.problem, mover.layout);
        self.scratch.copy_from_slice(state);
        layout.set_pose(&mut self.scratch, 0);
        let configuration = self.configurations.insert(&self.scratch, &problem.budget, 0)?;
        self.seen_at.resize(self.configurations.len(), NONE);
        let depth = self.nodes.get(parent as usize).map_or(0, |parent| parent.depth + 1);
        let node = Node { configuration, pose: layout.pose(state), parent, depth };
        if self.is_expanded(mover, node) {
            return Ok(());
        }
        let number = u32::try_from(self.nodes.len()).ok().filter(|&number| number != NONE).ok_or(Limit::Memory)?;
        self.nodes.push(node);
        // The parts of a key are clamped to 24 bits for the guide and 20 for the distance, so that they fit in one word.
        let guide = (mover.guide(state)?.unwrap_or(i64::MAX).clamp(-(1 << 23), (1 << 23) - 1) + (1 << 23)) as u64;
        layout.list_pieces(problem.rule, state, &mut self.pieces);
        let Some(distance) = self.relaxation.distance(&self.pieces).filter(|_| !is_hopeless) else {
            self.hopeless.push(guide, number);
            return Ok(());
        };
        let walk = self.to_goal.as_mut().map_or(0, |to_goal| to_goal.of(layout.cell(state)) as u64);
        let distance = (distance + walk).min((1 << 20) - 1);
        let estimates = distance << 24 | guide;
        let is_novel = self.novelty.see(estimates, layout, state, &self.pieces);
        self.by_novelty.push(u64::from(!is_novel) << 44 | estimates, number);
        self.by_length.push((distance + u64::from(depth)) << 24 | distance, number);
        Ok(())
    }

    fn next_node(&mut self) -> Option<u32> {
        self.turn += 1;
        if self.turn.is_multiple_of(TURNS_A_HOPELESS)
            && let Some(node) = self.hopeless.pop()
        {
            return Some(node);
        }
        let queue = if self.turn.is_multiple_of(2) { &mut self.by_novelty } else { &mut self.by_length };
        // Once either queue is empty, all that is left in the other has been expanded.
        queue.pop().or_else(|| self.hopeless.pop())
    }

    /// Returns whether a path ends in the node's region.
    fn expand(&mut self, mover: &mut Mover, number: u32, region: &mut Region) -> Result<bool, Abort> {
        let (node, layout) = (self.nodes[number as usize], mover.layout);
        if self.is_expanded(mover, node) {
            return Ok(false);
        }
        let words = layout.pose_count().div_ceil(64);
        if self.seen_at[node.configuration.index()] == NONE {
            self.seen_at[node.configuration.index()] = (self.seen.len() / words) as u32;
            self.seen.resize(self.seen.len() + words, 0);
        }
        let (state, held) = (self.state(mover, number), self.bytes(mover) + self.configurations.bytes());
        mover.problem.budget.hold(held)?;
        let range = self.seen_range(mover, node.configuration).expect("it has just been given one");
        if region.explore(mover, &state, &mut self.seen[range], true, held)?.is_some() {
            return Ok(true);
        }
        let mut is_frozen = false;
        if let Some(test) = &mut self.freeze_test {
            is_frozen = test.is_frozen(mover, &self.relaxation, &state, region, held)?;
        }
        if is_frozen && node.parent == NONE {
            (self.freeze_test, is_frozen) = (None, false);
        }
        for (_, exit) in region.exits(layout.width) {
            self.add(mover, exit, number, is_frozen)?;
        }
        Ok(false)
    }

    fn route_to(&self, mover: &Mover, last: u32) -> Route {
        let parent = |&node: &u32| Some(self.nodes[node as usize].parent).filter(|&parent| parent != NONE);
        let mut nodes: Vec<_> = std::iter::successors(Some(last), parent).collect();
        nodes.reverse();
        // The starts are the first nodes, in their own order.
        Route { start: nodes[0] as usize, entries: nodes.into_iter().map(|node| self.state(mover, node)).collect() }
    }
}
