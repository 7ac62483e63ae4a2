//! Regroups a table's moves as branches. It depends on no room.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::decimal::Decimal;
use crate::base::grid::Offset;
use crate::engine::compile::table::{Control, ControlId, Guard, Move, Table, Test, Wants};
use crate::language::transitions::ActionId;

const MAX_EFFECTS: usize = 1 << 22;
const MAX_UNITS: i128 = 1 << 40;

/// Stands for the next control state of a move that ends with `stop goal`.
pub(super) const STOP: ControlId = ControlId::new(u32::MAX as usize);

/// The moves of one action that go the same way, and differ only in the kind of the cell at `key`.
pub(super) struct Branch {
    pub action: ActionId,
    /// Its tests on other cells than the key, as an index into [`Queue::guards`].
    pub guard: usize,
    /// `None` for a branch of one move, whose guard says all.
    pub key: Option<Offset>,
    pub by: Offset,
    /// For each kind that the key can be, or once: the cost in units and the next control state, if a move applies.
    pub effects: Vec<Option<(u64, ControlId)>>,
    /// Whether it may lead into a loop or to a stop, and so not straight to a state.
    pub is_indirect: bool,
}

/// The kernel, prepared.
pub(in crate::engine::kernel) struct Queue {
    /// Unlike that of any other, so that a room laid out for this one can be known again.
    pub(super) serial: u64,
    /// Every cost is a whole number of these.
    pub(super) unit: Decimal,
    /// The most units that a move costs.
    pub(super) dearest: u64,
    /// For each control state, in the rule's order.
    pub(super) branches: Vec<Vec<Branch>>,
    /// How many they have in all.
    pub(super) effects: usize,
    /// The different rounds of the loops that are nothing but a slide.
    pub(super) slides: usize,
    /// The first has no test.
    pub(super) guards: Vec<Guard>,
    /// Whether every path ends by standing on a goal, so that the distance to one is a lower bound.
    pub(super) ends_on_goal: bool,
    /// Whether every branch leads straight to a state.
    pub(super) is_direct: bool,
}

impl Queue {
    pub fn prepare(table: &Table) -> Result<Self, &'static str> {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let unit = table.moves().fold(0, |unit, step| gcd(unit, step.cost.0)).max(1);
        let dearest = table.moves().map(|step| step.cost.0 / unit).max().unwrap_or(0);
        if dearest > MAX_UNITS {
            return Err("its costs are too far apart");
        }
        let mut builder = Builder { table, unit, guards: Vec::new(), guard_ids: FxHashMap::default(), effects: 0 };
        builder.guard(Guard::new());
        let branches: Vec<_> =
            table.controls.iter().map(|control| builder.branches(control)).collect::<Result<_, _>>()?;
        let slides = table.numbered_controls().filter_map(|(id, _)| slide(table, &branches, id));
        let slides = slides.map(|[round, _]| (round.guard, round.by)).collect::<FxHashSet<_>>().len();
        Ok(Self {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            unit: Decimal(unit),
            dearest: dearest as u64,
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

/// If the control state is the head of such a loop: the branch that goes round, and the one that ends the action there.
pub(super) fn slide<'b>(table: &Table, branches: &'b [Vec<Branch>], head: ControlId) -> Option<[&'b Branch; 2]> {
    let [round, end] = &branches.get(head.index())?[..] else { return None };
    let goes_round = matches!(round.effects[..], [Some((_, next))] if next == head) && round.by != Offset::HERE;
    let ends = end.key.is_none() && end.by == Offset::HERE && !end.is_indirect;
    (table.control(head).is_loop() && round.key.is_none() && goes_round && ends).then_some([round, end])
}

struct Builder<'a> {
    table: &'a Table,
    unit: i128,
    guards: Vec<Guard>,
    guard_ids: FxHashMap<Guard, usize>,
    /// Of all branches so far.
    effects: usize,
}

impl Builder<'_> {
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
            // At most one branch of a loop applies, and most often it is the one that goes on.
            branches.sort_by_key(|branch| branch.by == Offset::HERE);
        }
        Ok(branches)
    }

    /// Adds a move to the branch of its action that it fits, or to a new one.
    fn add(&mut self, step: &Move, key: Option<Offset>, branches: &mut Vec<Branch>) {
        let kinds_at_key = |test: &Test| match test.wants {
            Wants::Kinds(set) if Some(test.at) == key => Some(&self.table.set(set).kinds),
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
            Some(kinds) => kinds.iter().for_each(|kind| branch.effects[kind] = effect),
            None => branch.effects.fill(effect),
        }
        branch.is_indirect |= step.stop.is_some() || self.table.control(step.next).is_loop();
    }
}

/// The cell to look up, if other moves of the action go the same way: one on which they disagree, and best of all
/// the one that they end on.
fn key(step: &Move, action: &[Move]) -> Option<Offset> {
    let alike = || action.iter().filter(|other| other.by == step.by).take(8);
    alike().nth(1)?;
    let tells_apart =
        |test: &&Test| matches!(test.wants, Wants::Kinds(_)) && alike().any(|other| !other.guard.contains(test));
    let mut candidates = step.guard.iter().filter(tells_apart).map(|test| test.at);
    let first = candidates.next().unwrap_or(step.by);
    Some(if candidates.any(|at| at == step.by) { step.by } else { first })
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
