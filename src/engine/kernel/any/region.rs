//! The poses that the agent can take without changing anything else, and the actions that lead out of them.

use super::stepper::{PackedStepper, PoseSuccessors};
use crate::base::budget::Abort;
use crate::engine::program::MAX_BATCH;
use crate::language::rule::expr::Uses;

/// A way in which a path can end within a region.
#[derive(Clone, Copy)]
pub(super) enum End {
    /// `until` holds in this pose.
    Until(u32),
    /// An action of this pose runs `stop goal`.
    Stop(u32),
}

/// The poses reachable within one configuration, and their exits. Its buffers are reused from region to region.
#[derive(Default)]
pub(super) struct PoseRegion {
    /// The poses, nearest first.
    pub poses: Vec<u32>,
    /// The pose that each pose was first reached from. The first pose is its own parent.
    parents: Vec<u32>,
    pub moves: PoseSuccessors,
}

/// Returns whether `pose` is in the bit set `poses`.
#[inline]
pub(super) fn contains(poses: &[u64], pose: u32) -> bool {
    poses[pose as usize / 64] >> (pose % 64) & 1 == 1
}

impl PoseRegion {
    /// Searches breadth-first from a state through the poses that are not yet in `seen`, and adds them to `seen`. If
    /// `seeks_end` is set, it returns the first end that it finds. `held` is the memory that the caller has in use.
    pub fn explore(
        &mut self,
        stepper: &mut PackedStepper,
        state: &[u64],
        seen: &mut [u64],
        seeks_end: bool,
        held: usize,
    ) -> Result<Option<End>, Abort> {
        let Self { poses, parents, moves } = self;
        let first = stepper.layout.pose(state);
        stepper.enter(state);
        seen[first as usize / 64] |= 1 << (first % 64);
        poses.splice(.., [first]);
        parents.splice(.., [first]);
        moves.exits.clear();
        moves.exit_states.clear();
        moves.stops_at_goal = None;
        let reads_pose =
            stepper.problem.rule.until.uses.intersects(Uses::CELL | Uses::AGENT | Uses::HEADING | Uses::ARRIVED);
        let mut done = 0;
        while done < poses.len() {
            let batch = &poses[done..poses.len().min(done + MAX_BATCH)];
            if seeks_end
                && (done == 0 || reads_pose)
                && let Some(pose) = stepper.first_goal(batch)?
            {
                return Ok(Some(End::Until(pose)));
            }
            moves.steps.clear();
            stepper.expand(batch, moves, held + 4 * size_of_val(&poses[..]))?;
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

    /// Returns the source pose and the resulting state of each action that changes the configuration.
    pub fn exits(&self, width: usize) -> impl Iterator<Item = (u32, &[u64])> {
        self.moves.exits.iter().copied().zip(self.moves.exit_states.chunks_exact(width))
    }

    /// Returns the poses on the path from the region's first pose to `pose`, excluding the first.
    pub fn path_to(&self, mut pose: u32) -> Vec<u32> {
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
