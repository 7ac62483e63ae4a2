//! Regroups a table's moves as branches. It depends on no room.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::decimal::Decimal;
use crate::base::grid::Offset;
use crate::engine::compile::table::{Control, ControlId, Guard, Move, MoveTable, Requirement, Test};
use crate::language::transitions::ActionId;

const MAX_EFFECTS: usize = 1 << 22;
const MAX_UNITS: i128 = 1 << 40;

/// A sentinel that stands for the next control state of a move that ends with `stop goal`.
pub(super) const STOP: ControlId = ControlId::new(u32::MAX as usize);

/// The moves of one action that have the same displacement and differ only in the kind of the cell at `key`.
pub(super) struct Branch {
    pub action: ActionId,
    /// The tests on cells other than the key, as an index into `Queue::guards`.
    pub guard: usize,
    /// The offset of the cell whose kind selects the effect. It is `None` if the branch has only one move.
    pub key: Option<Offset>,
    pub by: Offset,
    /// The cost in units and the next control state, for each kind of key cell, or `None` where no move applies. A
    /// branch without a key has one entry.
    pub effects: Vec<Option<(u64, ControlId)>>,
    /// Whether the branch may lead into a loop or to a stop, rather than straight to a state.
    pub is_indirect: bool,
}

/// The bucket queue kernel, prepared for one move table.
pub(in crate::engine::kernel) struct Queue {
    /// A unique id, which lets a cached room layout tell whether it was built for this kernel.
    pub(super) serial: u64,
    /// The unit of cost. Every cost is a whole multiple of it.
    pub(super) unit: Decimal,
    /// The greatest cost of a move, in units.
    pub(super) max_cost: u64,
    /// The branches of each control state, in the rule's order.
    pub(super) branches: Vec<Vec<Branch>>,
    /// The total number of effects in all branches.
    pub(super) effects: usize,
    /// The number of distinct rounds among the loops that consist only of a slide.
    pub(super) slides: usize,
    /// The distinct guards. The first has no tests.
    pub(super) guards: Vec<Guard>,
    /// Whether every path ends by standing on a goal, so that the distance to one is a lower bound.
    pub(super) ends_on_goal: bool,
    /// Whether every branch leads straight to a state.
    pub(super) is_direct: bool,
}

impl Queue {
    pub fn prepare(table: &MoveTable) -> Result<Self, &'static str> {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let unit = table.moves().fold(0, |unit, step| gcd(unit, step.cost.0)).max(1);
        let max_cost = table.moves().map(|step| step.cost.0 / unit).max().unwrap_or(0);
        if max_cost > MAX_UNITS {
            return Err("its costs are too far apart");
        }
        let mut builder =
            BranchBuilder { table, unit, guards: Vec::new(), guard_ids: FxHashMap::default(), effects: 0 };
        builder.guard(Guard::new());
        let branches: Vec<_> =
            table.controls.iter().map(|control| builder.branches(control)).collect::<Result<_, _>>()?;
        let slides = table.numbered_controls().filter_map(|(id, _)| slide(table, &branches, id));
        let slides = slides.map(|[round, _]| (round.guard, round.by)).collect::<FxHashSet<_>>().len();
        Ok(Self {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            unit: Decimal(unit),
            max_cost: max_cost as u64,
            is_direct: branches.iter().flatten().all(|branch| !branch.is_indirect),
            branches,
            slides,
            effects: builder.effects,
            guards: builder.guards,
            ends_on_goal: table.ends().all(|guard| guard.contains(&Test::ON_GOAL))
                && table.moves().all(|step| step.stop.is_none()),
        })
    }
}

/// Recognizes a loop that consists only of a slide. If `head` is the head of one, returns the branch that repeats and
/// the branch that ends the action.
pub(super) fn slide<'b>(table: &MoveTable, branches: &'b [Vec<Branch>], head: ControlId) -> Option<[&'b Branch; 2]> {
    let [round, end] = &branches.get(head.index())?[..] else { return None };
    let goes_round = matches!(round.effects[..], [Some((_, next))] if next == head) && round.by != Offset::HERE;
    let ends = end.key.is_none() && end.by == Offset::HERE && !end.is_indirect;
    (table.control(head).is_loop() && round.key.is_none() && goes_round && ends).then_some([round, end])
}

struct BranchBuilder<'a> {
    table: &'a MoveTable,
    unit: i128,
    guards: Vec<Guard>,
    guard_ids: FxHashMap<Guard, usize>,
    /// The total number of effects in the branches built so far.
    effects: usize,
}

impl BranchBuilder<'_> {
    fn guard(&mut self, guard: Guard) -> usize {
        *self.guard_ids.entry(guard).or_insert_with_key(|guard| {
            self.guards.push(guard.clone());
            self.guards.len() - 1
        })
    }

    fn branches(&mut self, control: &Control) -> Result<Vec<Branch>, &'static str> {
        let mut branches = Vec::new();
        for action in control.actions() {
            let mut of_action = Vec::new();
            for step in action {
                self.add(step, key(step, action), &mut of_action);
                if self.effects > MAX_EFFECTS {
                    return Err("it has too many moves");
                }
            }
            branches.append(&mut of_action);
        }
        if control.is_loop() {
            // At most one branch of a loop applies. It is usually the one that moves on, so that is tried first.
            branches.sort_by_key(|branch| branch.by == Offset::HERE);
        }
        Ok(branches)
    }

    /// Adds a move to the branch of its action that it fits, or to a new one.
    fn add(&mut self, step: &Move, key: Option<Offset>, branches: &mut Vec<Branch>) {
        let kinds_at_key = |test: &Test| match test.wants {
            Requirement::Kinds(set) if Some(test.at) == key => Some(&self.table.set(set).kinds),
            _ => None,
        };
        let kinds = step.guard.iter().find_map(kinds_at_key);
        let others = step.guard.iter().filter(|test| kinds_at_key(test).is_none()).copied().collect();
        let guard = self.guard(others);
        let fits = |branch: &Branch| branch.guard == guard && branch.key == key && branch.by == step.by;
        let at = branches.iter().position(fits).unwrap_or_else(|| {
            let effects = vec![None; if key.is_some() { self.table.palette.kind_count() } else { 1 }];
            self.effects += effects.len();
            branches.push(Branch { action: step.action, guard, key, by: step.by, effects, is_indirect: false });
            branches.len() - 1
        });
        let branch = &mut branches[at];
        let effect = Some(((step.cost.0 / self.unit) as u64, if step.stop.is_some() { STOP } else { step.next }));
        match kinds {
            Some(kinds) => {
                for kind in kinds.iter() {
                    branch.effects[kind] = effect;
                }
            }
            None => branch.effects.fill(effect),
        }
        branch.is_indirect |= step.stop.is_some() || self.table.control(step.next).is_loop();
    }
}

/// Chooses the key cell for a move, or returns `None` if no other move of the action has the same displacement. The key
/// is a cell on which those moves disagree, preferably their destination.
fn key(step: &Move, action: &[Move]) -> Option<Offset> {
    let alike = || action.iter().filter(|other| other.by == step.by).take(8);
    alike().nth(1)?;
    let tells_apart =
        |test: &&Test| matches!(test.wants, Requirement::Kinds(_)) && alike().any(|other| !other.guard.contains(test));
    let mut candidates = step.guard.iter().filter(tells_apart).map(|test| test.at);
    let first = candidates.next().unwrap_or(step.by);
    Some(if candidates.any(|at| at == step.by) { step.by } else { first })
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
