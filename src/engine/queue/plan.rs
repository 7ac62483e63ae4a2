//! Regroups a move table for the queue kernel. It depends on no room.
//!
//! The moves of one action that differ only in the kind of one cell become one *arm*, which looks that cell up. So a
//! cost read from a cell, or a door that depends on a key, is a load and not a chain of tests.

use rustc_hash::FxHashMap;

use crate::compile::table::{Guard, Move, Table, Test, Wants};
use crate::decimal::Decimal;
use crate::grid::Offset;

const MAX_EFFECTS: usize = 1 << 22;
const MAX_UNITS: i128 = 1 << 40;

/// The `next` of a move that ends with `stop goal`.
pub(super) const STOP: u32 = u32::MAX;

pub(super) struct Arm {
    pub label: usize,
    /// Its tests on other cells than the probe, as an index into the plan's guards.
    pub guard: usize,
    /// `None` for an arm of one move, whose guard says all.
    pub probe: Option<Offset>,
    pub by: Offset,
    /// For each kind that the probe can be, or once: the cost in units and the next control state, if a move applies.
    pub effects: Vec<Option<(u64, u32)>>,
    /// Whether it may lead into a loop or to a stop.
    pub is_special: bool,
}

pub(in crate::engine) struct Plan {
    /// Every cost is a whole number of these.
    pub(super) unit: Decimal,
    /// The most units that a move costs.
    pub(super) dearest: u64,
    /// For each control state, by rank.
    pub(super) arms: Vec<Vec<Arm>>,
    /// The first has no test.
    pub(super) guards: Vec<Guard>,
    /// Whether every path ends by standing on a goal, so that the distance to one is a lower bound.
    pub(super) ends_on_goal: bool,
}

impl Plan {
    pub fn new(table: &Table, kinds: usize) -> Result<Self, &'static str> {
        let unit = table.moves().fold(0, |unit, step| gcd(unit, step.cost.0)).max(1);
        let dearest = table.moves().map(|step| step.cost.0 / unit).max().unwrap_or(0);
        if dearest > MAX_UNITS {
            return Err("its costs are too far apart");
        }
        let ends_on_goal =
            table.controls.iter().flat_map(|control| &control.until).all(|guard| guard.contains(&Test::ON_GOAL));
        let ends_on_goal = ends_on_goal && table.moves().all(|step| step.stop.is_none());
        let mut plan = Self {
            unit: Decimal(unit),
            dearest: dearest as u64,
            arms: Vec::new(),
            guards: vec![Guard::new()],
            ends_on_goal,
        };
        let (mut guards, mut size) = (FxHashMap::from_iter([(Guard::new(), 0)]), 0);
        for control in &table.controls {
            let mut arms: Vec<Arm> = Vec::new();
            for action in control.moves.chunk_by(|a, b| a.label == b.label) {
                let first_arm = arms.len();
                for step in action {
                    let probe = (action.iter().filter(|other| other.by == step.by).take(2).count() > 1)
                        .then(|| probe(step, action));
                    let is_probe = |test: &&Test| Some(test.at) == probe && matches!(test.wants, Wants::Kinds(_));
                    let rest: Guard = step.guard.iter().filter(|test| !is_probe(test)).copied().collect();
                    let guard = *guards.entry(rest).or_insert_with_key(|rest| {
                        plan.guards.push(rest.clone());
                        plan.guards.len() - 1
                    });
                    let kinds = if probe.is_some() { kinds } else { 1 };
                    let same = arms[first_arm..]
                        .iter()
                        .position(|arm| (arm.guard, arm.probe, arm.by) == (guard, probe, step.by));
                    let at = same.map_or(arms.len(), |at| first_arm + at);
                    if at == arms.len() {
                        size += kinds;
                        arms.push(Arm {
                            label: step.label,
                            guard,
                            probe,
                            by: step.by,
                            effects: vec![None; kinds],
                            is_special: false,
                        });
                    }
                    let effect =
                        Some(((step.cost.0 / unit) as u64, if step.stop.is_some() { STOP } else { step.next as u32 }));
                    match step.guard.iter().find(is_probe).map(|test| test.wants) {
                        Some(Wants::Kinds(set)) => {
                            table.sets[set].kinds.iter().for_each(|kind| arms[at].effects[kind] = effect)
                        }
                        _ => arms[at].effects.fill(effect),
                    }
                    arms[at].is_special |= step.stop.is_some() || table.controls[step.next].state.resume.is_some();
                    if size > MAX_EFFECTS {
                        return Err("it has too many moves");
                    }
                }
            }
            if control.state.resume.is_some() {
                // At most one arm of a loop applies, and most often it is the one that goes on.
                arms.sort_by_key(|arm| arm.by == Offset::HERE);
            }
            plan.arms.push(arms);
        }
        Ok(plan)
    }
}

/// The cell to look up: one on which the action's moves disagree, or else the one that this move ends on.
fn probe(step: &Move, action: &[Move]) -> Offset {
    let alike = || action.iter().filter(|other| other.by == step.by).take(8);
    let tells_apart =
        |test: &&Test| matches!(test.wants, Wants::Kinds(_)) && alike().any(|other| !other.guard.contains(test));
    let mut candidates = step.guard.iter().filter(tells_apart).map(|test| test.at);
    let first = candidates.next().unwrap_or(step.by);
    if candidates.any(|at| at == step.by) { step.by } else { first }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
