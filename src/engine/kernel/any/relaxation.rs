//! What can be learnt about a puzzle by trying its rule with most of the pieces taken away.
//!
//! Put one piece alone in each cell of the room. The guide then says in which cells it is *home*, and trying every action from
//! every pose says where it can go next. A search backwards from the homes gives each cell a distance, and a cell with none is
//! *dead*: in Sokoban, a corner that has no target.
//!
//! A state is *frozen* if some piece that is not home can never be moved. To find out, take away every piece that the agent can
//! move to a cell that is not dead, and look again, until none is left that can be moved.
//!
//! Both assume that other pieces only get in the way, which is false if pieces must help each other, as pegs that jump do. A
//! test that the start itself fails is therefore not used, and a state that fails one is put off but never dropped.

use super::mover::{Mover, Moves};
use super::region::Region;
use crate::base::budget::Abort;
use crate::base::outcome::Limit;
use crate::engine::program::{MAX_BATCH, Piece};
use crate::engine::search::StateSet;
use crate::language::rule::tiles::WALL;

const DEAD: u32 = u32::MAX;
/// No more states than this are expanded to measure the distances, which takes under a second.
const MAX_STATES: usize = 1 << 24;
/// A state that takes more rounds than this to clear is taken not to be frozen.
const MAX_ROUNDS: usize = 8;

/// The pieces of one layer that have one value.
struct Kind {
    layer: u32,
    value: i64,
    /// By the index of a cell, how many moves a lone piece needs to get home from there.
    distances: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Relaxation {
    kinds: Vec<Kind>,
}

impl Relaxation {
    /// `start` is a start state, and `pieces` are its pieces.
    pub fn new(mover: &mut Mover, start: &[u64], pieces: &[Piece]) -> Result<Self, Abort> {
        let (rule, board) = (mover.problem.rule, mover.problem.board);
        let class = |piece: &Piece| rule.layers[piece.layer as usize];
        let counted = pieces.iter().filter(|piece| rule.until.reads_class(class(piece)));
        let mut kinds: Vec<_> = counted.map(|piece| (piece.layer, piece.value)).collect();
        kinds.sort_unstable();
        kinds.dedup();
        let is_open = |&cell: &_| rule.layer(WALL).is_some() || !board.has(WALL, cell);
        let cells = board.size.cells().filter(is_open).count();
        let poses = if rule.has_agent { cells * mover.layout.poses_at(Default::default()).count() } else { 1 };
        let mut relaxation = Self::default();
        if rule.estimate.is_some() || kinds.len().saturating_mul(cells).saturating_mul(poses) > MAX_STATES {
            return Ok(relaxation);
        }
        let cells: Vec<_> = board.size.cells().filter(is_open).map(|cell| mover.layout.index(cell) as u32).collect();
        for (layer, value) in kinds {
            let mut emptied = start.to_vec();
            for piece in pieces.iter().filter(|piece| piece.layer == layer || rule.blocked.reads_class(class(piece))) {
                mover.layout.put(rule, &mut emptied, *piece, false);
            }
            let held = relaxation.bytes() + mover.bytes();
            let Some(distances) = unless_unsuited(distances(mover, &emptied, (layer, value), &cells, held))?.flatten()
            else {
                continue;
            };
            let mut own = pieces.iter().filter(|piece| (piece.layer, piece.value) == (layer, value));
            if own.all(|piece| distances[piece.index as usize] != DEAD) {
                relaxation.kinds.push(Kind { layer, value, distances });
            }
        }
        Ok(relaxation)
    }

    pub fn bytes(&self) -> usize {
        self.kinds.iter().map(|kind| size_of_val(&kind.distances[..])).sum()
    }

    /// It is 0 for a piece that `until` does not care about.
    #[inline]
    fn distance_of(&self, piece: &Piece) -> u32 {
        let kind = self.kinds.iter().find(|kind| kind.layer == piece.layer && kind.value == piece.value);
        kind.map_or(0, |kind| kind.distances[piece.index as usize])
    }

    /// The sum of the pieces' distances from home, or `None` if one is in a dead cell.
    #[inline]
    pub fn distance(&self, pieces: &[Piece]) -> Option<u64> {
        let mut distances = pieces.iter().map(|piece| self.distance_of(piece));
        distances.try_fold(0, |sum, distance| (distance != DEAD).then_some(sum + u64::from(distance)))
    }
}

/// A rule need not make sense in a state that it can never reach, so a fault there only means that nothing can be learnt.
fn unless_unsuited<T>(result: Result<T, Abort>) -> Result<Option<T>, Abort> {
    match result {
        Err(Abort::Fault(_) | Abort::Limit(Limit::Work | Limit::Memory)) => Ok(None),
        result => result.map(Some),
    }
}

/// Measures the distances of a lone piece. The last entry is for a piece that is gone. Returns `None` if the guide is the same
/// wherever the piece is.
fn distances(
    mover: &mut Mover,
    emptied: &[u64],
    (layer, value): (u32, i64),
    cells: &[u32],
    held: usize,
) -> Result<Option<Vec<u32>>, Abort> {
    let (rule, layout) = (mover.problem.rule, mover.layout);
    let gone = layout.capacity as u32;
    let mut guides = vec![(mover.guide(emptied)?.unwrap_or(i64::MAX), gone)];
    // Each is where a piece ends, and then where it began.
    let (mut edges, mut poses, mut moves, mut pieces) = (Vec::new(), Vec::new(), Moves::default(), Vec::new());
    for &index in cells {
        let mut state = emptied.to_vec();
        layout.put(rule, &mut state, Piece { layer, index, value }, true);
        guides.push((mover.guide(&state)?.unwrap_or(i64::MAX), index));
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
            mover.expand(batch, &mut moves, held + 2 * size_of_val(&edges[..]) + size_of::<u32>() * layout.capacity)?;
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

/// Tests whether states are frozen. Many states come down to the same few pieces, so it remembers its verdicts on those.
pub(super) struct FreezeTest {
    tried: StateSet,
    is_frozen: Vec<bool>,
    region: Region,
    seen: Vec<u64>,
    /// The pieces that have not been moved so far, and their state.
    left: Vec<Piece>,
    state: Vec<u64>,
    after: Vec<Piece>,
}

impl FreezeTest {
    /// Returns `None` unless some pieces that must get home can block each other.
    pub fn new(mover: &Mover, relaxation: &Relaxation) -> Option<Self> {
        let (rule, layout) = (mover.problem.rule, mover.layout);
        relaxation.kinds.iter().any(|kind| rule.blocked.reads_class(rule.layers[kind.layer as usize])).then(|| Self {
            tried: StateSet::new(layout.width),
            is_frozen: Vec::new(),
            region: Region::default(),
            seen: vec![0; layout.pose_count().div_ceil(64)],
            left: Vec::new(),
            state: Vec::new(),
            after: Vec::new(),
        })
    }

    pub fn bytes(&self) -> usize {
        self.tried.bytes() + 2 * self.is_frozen.len() + size_of_val(&self.seen[..])
    }

    /// `region` is the state's own, which has just been explored. `held` is the memory that the caller has in use.
    pub fn is_frozen(
        &mut self,
        mover: &mut Mover,
        relaxation: &Relaxation,
        state: &[u64],
        region: &Region,
        held: usize,
    ) -> Result<bool, Abort> {
        let (problem, layout, first_new) = (mover.problem, mover.layout, self.is_frozen.len());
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
            if unless_unsuited(self.region.explore(mover, &self.state, &mut self.seen, false, held))?.is_none() {
                break;
            }
        }
        self.is_frozen[first_new..].fill(is_frozen);
        Ok(is_frozen)
    }
}
