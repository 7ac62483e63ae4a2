//! Learns distances and dead ends by running the rule with most of the pieces removed.
//!
//! A single piece is placed in each cell of the room in turn. The cells where the guide is least are its *homes*, and
//! trying every action from every pose shows where it can go next. A backward search from the homes gives each cell a
//! distance. A cell with no distance is *dead*, such as a corner without a target in Sokoban.
//!
//! A state is *frozen* if some piece that is not home can never be moved. The test for this repeatedly removes every
//! piece that the agent can move to a cell that is not dead, until no movable piece is left.
//!
//! Both tests assume that other pieces only get in the way, which is false if pieces must help each other, as in peg
//! solitaire. So a test that the start itself fails is not used, and a state that fails one is deferred but never
//! dropped.

use super::region::PoseRegion;
use super::stepper::{PackedStepper, PoseSuccessors};
use crate::base::budget::Abort;
use crate::base::outcome::Limit;
use crate::engine::program::{MAX_BATCH, Piece};
use crate::engine::search::StateSet;
use crate::language::rule::tiles::WALL;

const DEAD: u32 = u32::MAX;
/// The most states that may be expanded to measure the distances. This many take under a second.
const MAX_STATES: usize = 1 << 24;
/// A state that takes more rounds than this to clear is assumed not to be frozen.
const MAX_ROUNDS: usize = 8;

/// The distance table shared by the pieces of one layer that have the same value.
struct PieceKind {
    layer: u32,
    value: i64,
    /// The number of moves that a lone piece needs to get home, indexed by cell.
    distances: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Relaxation {
    kinds: Vec<PieceKind>,
}

impl Relaxation {
    /// Measures the distances for each kind of piece that `until` reads, given a start state and its pieces. The result
    /// is empty if the rule has its own `estimate` or the room is too large.
    pub fn new(stepper: &mut PackedStepper, start: &[u64], pieces: &[Piece]) -> Result<Self, Abort> {
        let (rule, board) = (stepper.problem.rule, stepper.problem.board);
        let class = |piece: &Piece| rule.layers[piece.layer as usize];
        let counted = pieces.iter().filter(|piece| rule.until.reads_class(class(piece)));
        let mut kinds: Vec<_> = counted.map(|piece| (piece.layer, piece.value)).collect();
        kinds.sort_unstable();
        kinds.dedup();
        let is_open = |&cell: &_| rule.layer(WALL).is_some() || !board.has(WALL, cell);
        let cells = board.size.cells().filter(is_open).count();
        let poses = if rule.has_agent { cells * stepper.layout.poses_at(Default::default()).count() } else { 1 };
        let mut relaxation = Self::default();
        if rule.estimate.is_some() || kinds.len().saturating_mul(cells).saturating_mul(poses) > MAX_STATES {
            return Ok(relaxation);
        }
        let cells: Vec<_> = board.size.cells().filter(is_open).map(|cell| stepper.layout.index(cell) as u32).collect();
        for (layer, value) in kinds {
            let mut emptied = start.to_vec();
            for piece in pieces.iter().filter(|piece| piece.layer == layer || rule.blocked.reads_class(class(piece))) {
                stepper.layout.put(rule, &mut emptied, *piece, false);
            }
            let held = relaxation.bytes() + stepper.bytes();
            let Some(distances) = ignore_failure(distances(stepper, &emptied, (layer, value), &cells, held))?.flatten()
            else {
                continue;
            };
            let mut own = pieces.iter().filter(|piece| (piece.layer, piece.value) == (layer, value));
            if own.all(|piece| distances[piece.index as usize] != DEAD) {
                relaxation.kinds.push(PieceKind { layer, value, distances });
            }
        }
        Ok(relaxation)
    }

    pub fn bytes(&self) -> usize {
        self.kinds.iter().map(|kind| size_of_val(&kind.distances[..])).sum()
    }

    /// Returns a piece's distance from home, or 0 if its kind has no distance table.
    #[inline]
    fn distance_of(&self, piece: &Piece) -> u32 {
        let kind = self.kinds.iter().find(|kind| kind.layer == piece.layer && kind.value == piece.value);
        kind.map_or(0, |kind| kind.distances[piece.index as usize])
    }

    /// Returns the sum of the pieces' distances from home, or `None` if one is in a dead cell.
    #[inline]
    pub fn distance(&self, pieces: &[Piece]) -> Option<u64> {
        let mut distances = pieces.iter().map(|piece| self.distance_of(piece));
        distances.try_fold(0, |sum, distance| (distance != DEAD).then_some(sum + u64::from(distance)))
    }
}

/// Turns a fault or an exceeded work or memory limit into `None`. A rule need not make sense in a state that it can
/// never reach, so such a failure only means that nothing can be learnt.
fn ignore_failure<T>(result: Result<T, Abort>) -> Result<Option<T>, Abort> {
    match result {
        Err(Abort::Fault(_) | Abort::Limit(Limit::Work | Limit::Memory)) => Ok(None),
        result => result.map(Some),
    }
}

/// Measures a lone piece's distance from home for each cell. The last entry is for a piece that has left the board.
/// Returns `None` if the guide is the same wherever the piece is.
fn distances(
    stepper: &mut PackedStepper,
    emptied: &[u64],
    (layer, value): (u32, i64),
    cells: &[u32],
    held: usize,
) -> Result<Option<Vec<u32>>, Abort> {
    let (rule, layout) = (stepper.problem.rule, stepper.layout);
    let gone = layout.capacity as u32;
    let mut guides = vec![(stepper.guide(emptied)?.unwrap_or(i64::MAX), gone)];
    // Each edge is a pair of the piece's destination and its origin, for the backward search.
    let (mut edges, mut poses, mut moves, mut pieces) = (Vec::new(), Vec::new(), PoseSuccessors::default(), Vec::new());
    for &index in cells {
        let mut state = emptied.to_vec();
        layout.put(rule, &mut state, Piece { layer, index, value }, true);
        guides.push((stepper.guide(&state)?.unwrap_or(i64::MAX), index));
        poses.clear();
        if rule.has_agent {
            let others =
                cells.iter().filter(|&&other| other != index || !rule.blocked.reads_class(rule.layers[layer as usize]));
            poses.extend(others.flat_map(|&other| layout.poses_at(layout.cell_at(other as usize))));
        } else {
            poses.push(0);
        }
        let mut ends = Vec::new();
        for batch in poses.chunks(MAX_BATCH) {
            moves.steps.clear();
            moves.exits.clear();
            moves.exit_states.clear();
            let held = held + 2 * size_of_val(&edges[..]) + size_of::<u32>() * layout.capacity;
            stepper.expand(batch, &mut moves, held)?;
            for after in moves.exit_states.chunks_exact(layout.width) {
                layout.list_pieces(rule, after, &mut pieces);
                let same = pieces.iter().find(|piece| (piece.layer, piece.value) == (layer, value));
                ends.push(same.map_or(gone, |piece| piece.index));
            }
        }
        ends.sort_unstable();
        ends.dedup();
        edges.extend(ends.into_iter().map(|end| (end, index)));
    }
    let least = guides.iter().map(|&(guide, _)| guide).min();
    let mut queue: Vec<_> =
        guides.iter().filter(|&&(guide, _)| Some(guide) == least).map(|&(_, index)| index).collect();
    if queue.len() == guides.len() {
        return Ok(None);
    }
    let mut distances = vec![DEAD; layout.capacity + 1];
    for &home in &queue {
        distances[home as usize] = 0;
    }
    edges.sort_unstable();
    let mut done = 0;
    while let Some(&end) = queue.get(done) {
        done += 1;
        for &(_, from) in edges[edges.partition_point(|edge| edge.0 < end)..].iter().take_while(|edge| edge.0 == end) {
            if distances[from as usize] == DEAD {
                distances[from as usize] = distances[end as usize] + 1;
                queue.push(from);
            }
        }
    }
    Ok(Some(distances))
}

/// The test for frozen states. Many states reduce to the same few pieces, so it caches its verdicts on the reduced
/// states.
pub(super) struct FreezeTest {
    tried: StateSet,
    is_frozen: Vec<bool>,
    region: PoseRegion,
    seen: Vec<u64>,
    /// The pieces that have not been removed yet.
    left: Vec<Piece>,
    /// The state that has only those pieces.
    state: Vec<u64>,
    after: Vec<Piece>,
}

impl FreezeTest {
    /// Creates the test, or returns `None` if no piece that must get home can block another.
    pub fn new(stepper: &PackedStepper, relaxation: &Relaxation) -> Option<Self> {
        let (rule, layout) = (stepper.problem.rule, stepper.layout);
        relaxation.kinds.iter().any(|kind| rule.blocked.reads_class(rule.layers[kind.layer as usize])).then(|| Self {
            tried: StateSet::new(layout.width),
            is_frozen: Vec::new(),
            region: PoseRegion::default(),
            seen: vec![0; layout.pose_count().div_ceil(64)],
            left: Vec::new(),
            state: Vec::new(),
            after: Vec::new(),
        })
    }

    pub fn bytes(&self) -> usize {
        self.tried.bytes() + 2 * self.is_frozen.len() + size_of_val(&self.seen[..])
    }

    /// Returns whether a state is frozen. `region` must be the state's own region, freshly explored. `held` is the
    /// memory that the caller has in use.
    pub fn is_frozen(
        &mut self,
        stepper: &mut PackedStepper,
        relaxation: &Relaxation,
        state: &[u64],
        region: &PoseRegion,
        held: usize,
    ) -> Result<bool, Abort> {
        let (problem, layout, first_new) = (stepper.problem, stepper.layout, self.is_frozen.len());
        layout.list_pieces(problem.rule, state, &mut self.left);
        state.clone_into(&mut self.state);
        let mut is_frozen = false;
        for round in 0..MAX_ROUNDS {
            let (region, before) = (if round == 0 { region } else { &self.region }, self.left.len());
            for (_, exit) in region.exits(layout.width) {
                layout.list_pieces(problem.rule, exit, &mut self.after);
                if relaxation.distance(&self.after).is_some() {
                    for piece in self.left.extract_if(.., |piece| !self.after.contains(piece)) {
                        layout.put(problem.rule, &mut self.state, piece, false);
                    }
                }
            }
            let are_home = relaxation.distance(&self.left) == Some(0);
            if are_home || self.left.len() == before {
                is_frozen = !are_home;
                break;
            }
            layout.set_pose(&mut self.state, region.poses.iter().copied().min().unwrap_or_default());
            let tried = self.tried.insert(&self.state, &problem.budget, held)?.index();
            if let Some(&known) = self.is_frozen.get(tried) {
                is_frozen = known;
                break;
            }
            self.is_frozen.push(false);
            self.seen.fill(0);
            if ignore_failure(self.region.explore(stepper, &self.state, &mut self.seen, false, held))?.is_none() {
                break;
            }
        }
        self.is_frozen[first_new..].fill(is_frozen);
        Ok(is_frozen)
    }
}
