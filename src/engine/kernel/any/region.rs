//! The poses that the agent can take without changing anything else, and the actions that lead out of them.

use super::mover::{Mover, Moves};
use crate::base::budget::Abort;
use crate::engine::program::MAX_BATCH;
use crate::language::rule::expr::Uses;

/// How a path can end within a region.
#[derive(Clone, Copy)]
pub(super) enum End {
    /// `until` holds in this pose.
    Until(u32),
    /// An action of this pose runs `stop goal`.
    Stop(u32),
}

/// Its vectors serve one region after another.
#[derive(Default)]
pub(super) struct Region {
    /// The poses, nearest first.
    pub poses: Vec<u32>,
    /// The pose that each was first reached from. The first has itself.
    parents: Vec<u32>,
    pub moves: Moves,
}

/// Whether a set of poses has one. The set is a bit for each pose.
#[inline]
pub(super) fn contains(poses: &[u64], pose: u32) -> bool {
    poses[pose as usize / 64] >> (pose % 64) & 1 == 1
}

impl Region {
    /// Searches breadth-first from a state, through the poses that are not yet in `seen`, and adds them to that. With
    /// `seeks_end`, it stops at the first end that it meets. `held` is the memory that the caller has in use.
    pub fn explore(
        &mut self,
        mover: &mut Mover,
        state: &[u64],
        seen: &mut [u64],
        seeks_end: bool,
        held: usize,
    ) -> Result<Option<End>, Abort> {
        let Self { poses, parents, moves } = self;
        let first = mover.layout.pose(state);
        mover.enter(state);
        seen[first as usize / 64] |= 1 << (first % 64);
        poses.splice(.., [first]);
        parents.splice(.., [first]);
        moves.exits.clear();
        moves.exit_states.clear();
        moves.stops_at_goal = None;
        let reads_pose =
            mover.problem.rule.until.uses.intersects(Uses::CELL | Uses::AGENT | Uses::HEADING | Uses::ARRIVED);
        let mut done = 0;
        while done < poses.len() {
            let batch = &poses[done..poses.len().min(done + MAX_BATCH)];
            if seeks_end
                && (done == 0 || reads_pose)
                && let Some(pose) = mover.first_goal(batch)?
            {
                return Ok(Some(End::Until(pose)));
            }
            moves.steps.clear();
            mover.expand(batch, moves, held + 4 * size_of_val(&poses[..]))?;
            done += batch.len();
            if let Some(pose) = moves.stops_at_goal.filter(|_| seeks_end) {
                return Ok(Some(End::Stop(pose)));
            }
            for &(from, to) in &moves.steps {
                if !contains(seen, to) {
                    seen[to as usize / 64] |= 1 << (to % 64);
                    poses.push(to);
                    parents.push(from);
                }
            }
        }
        Ok(None)
    }

    /// The states that the actions which change the configuration lead to, each with the pose that it is taken from.
    pub fn exits(&self, width: usize) -> impl Iterator<Item = (u32, &[u64])> {
        self.moves.exits.iter().copied().zip(self.moves.exit_states.chunks_exact(width))
    }

    /// The poses on the way to one of the region's, without the first.
    pub fn way_to(&self, mut pose: u32) -> Vec<u32> {
        let mut way = Vec::new();
        for (&own, &parent) in self.poses.iter().zip(&self.parents).skip(1).rev() {
            if own == pose {
                way.push(own);
                pose = parent;
            }
        }
        way.reverse();
        way
    }
}
