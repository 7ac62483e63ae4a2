//! Indexes the states of a flat room, and runs an action through its loops.

use super::branches::Queue;
use super::flat::{Flat, FlatEffect, NEVER, WEIGHT_LIMIT};
use crate::base::budget::{Abort, Budget};
use crate::base::cycle::CycleFinder;
use crate::engine::compile::table::{ControlId, MoveTable};
use crate::engine::search::StateId;

pub(super) const DISTANCE_OVERFLOW: Abort = Abort::Declined("a path's cost or length outgrows its 64-bit distances");

impl Flat {
    #[inline(always)]
    pub fn state(&self, control: ControlId, at: usize) -> StateId {
        StateId::new(control.index() * self.layout.len + at)
    }

    pub fn split(&self, state: StateId) -> (ControlId, usize) {
        let (state, len) = (state.index() as u32, self.layout.len as u32);
        (ControlId::new((state / len) as usize), (state % len) as usize)
    }

    #[inline(always)]
    pub fn until(&self, queue: &Queue, table: &MoveTable, control: ControlId, at: usize) -> bool {
        (!queue.ends_on_goal || self.is_goal(at))
            && table.control(control).until.iter().any(|guard| self.holds(table, guard, at))
    }

    /// Continues an action from its first effect through any loops, and returns the total effect and the final cell.
    /// Returns `None` if the action does not apply or loops forever.
    #[inline(never)]
    pub fn finish(
        &self,
        budget: &Budget,
        mut effect: FlatEffect,
        mut at: usize,
    ) -> Result<Option<(FlatEffect, usize)>, Abort> {
        if effect.weight >= NEVER {
            return Ok(None);
        }
        let mut cycle = CycleFinder::default();
        let mut rounds = 0;
        while self.is_loop.get(effect.next.index()) == Some(&true) {
            let now = (effect.next, at);
            if cycle.repeats(|kept| *kept == now, |kept| *kept = now)
                || !self.go_round(&mut effect, &mut at, &mut rounds)
            {
                return Ok(None);
            }
            if rounds >= 64 {
                budget.tick(std::mem::take(&mut rounds))?;
            }
        }
        if effect.weight >= WEIGHT_LIMIT { Err(DISTANCE_OVERFLOW) } else { Ok(Some((effect, at))) }
    }

    /// Takes one or more rounds of the loop whose head is `effect.next`, and adds them to `rounds`. Returns false if no
    /// branch applies.
    #[inline(always)]
    fn go_round(&self, effect: &mut FlatEffect, at: &mut usize, rounds: &mut u64) -> bool {
        let lookup = self.lookup();
        let mut has_moved = false;
        *rounds += 1;
        for branch in &self.branches[effect.next.index()] {
            // A slide needs no cycle check, since it cannot repeat a state and ends at the room's edge at the latest.
            if let Some(round) = branch.fixed.filter(|round| round.next == effect.next && branch.by != 0) {
                let mut length = 0;
                while lookup.allows(branch, *at) {
                    length += 1;
                    *at = at.wrapping_add_signed(branch.by);
                }
                effect.weight = effect.weight.saturating_add(round.weight.saturating_mul(length));
                has_moved |= length > 0;
                *rounds += length;
                continue;
            }
            let round = lookup.effect(branch, *at);
            if round.weight < NEVER {
                *effect = FlatEffect { weight: effect.weight.saturating_add(round.weight), next: round.next };
                *at = at.wrapping_add_signed(branch.by);
                return true;
            }
        }
        has_moved
    }
}
