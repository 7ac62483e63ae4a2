//! A table's guards as operations on whole planes, which the breadth-first kernels share.
//!
//! A *plane* is a set of a room's cells, a bit for each. A *source* plane is read straight from the room: its open
//! cells, its ice, its goals. A *guard* plane is the cells where all the tests of a move hold. Each test is a source,
//! shifted so that every cell sees the cell that it would test, and the guard is their AND:
//!
//! ```text
//!   open                 1 1 1 0 1 1 1
//!   one east is open     1 1 0 1 1 1 0
//!   two east is open     1 0 1 1 1 0 0
//!   guard of `go(2)`     1 0 0 1 1 0 0
//! ```
//!
//! This file says which planes are needed, and depends on no room. Each kernel fills them in its own layout.

use rustc_hash::FxHashMap;

use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Offset};
use crate::base::id::id_type;
use crate::engine::compile::table::{ControlId, Guard, Move, MoveTable, Requirement, Test};
use crate::language::board::KindSet;
use crate::language::rule::tiles::{ClassId, WALL};
use crate::language::rule::{CheckedRule, Mode};

const MAX_MOVES: usize = 20_000;

id_type! {
    /// A guard plane.
    GuardId
}

/// A plane that is read straight from the room. Every source is empty outside the room.
pub(super) enum SourcePlane {
    /// The cells whose kind is in the set.
    Kinds(KindSet),
    /// The start cells or the goal cells.
    Placed(ClassId),
}

/// One test of a guard: the source's bit at the offset `at`, XORed with `invert`.
pub(super) struct Factor {
    pub source: usize,
    pub at: Offset,
    pub invert: u64,
}

/// The states in which `until` holds.
pub(super) enum Ends {
    /// It holds on every goal cell in these control states, so no guard plane is needed.
    OnGoals(Vec<ControlId>),
    /// It holds on the cells of a guard plane, in the control state that is paired with it.
    Guarded(Vec<(ControlId, GuardId)>),
}

/// The direction of a search: forward from the starts, or backward from the ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SearchDirection {
    Forward,
    Backward,
}

/// A move as seen in one direction of search. A backward move leads from the move's end to its beginning.
pub(super) struct Directed<'t> {
    pub step: &'t Move,
    pub from: ControlId,
    pub to: ControlId,
    pub by: Offset,
    /// The cells that it leaves and arrives at, as offsets from where the move begins.
    pub leaves: Offset,
    pub arrives: Offset,
}

/// Lists all moves of the table, oriented for one direction of search.
pub(super) fn directed(table: &MoveTable, way: SearchDirection) -> impl Iterator<Item = Directed<'_>> {
    let moves = table.numbered_controls().flat_map(|(id, control)| control.moves.iter().map(move |step| (id, step)));
    moves.map(move |(control, step)| {
        let (here, there) = (Offset::HERE, step.by);
        match way {
            SearchDirection::Forward => {
                Directed { step, from: control, to: step.next, by: there, leaves: here, arrives: there }
            }
            SearchDirection::Backward => {
                Directed { step, from: step.next, to: control, by: here - there, leaves: there, arrives: here }
            }
        }
    })
}

/// The source and guard planes that a kernel needs, without duplicates.
pub(super) struct Guards {
    /// The cost that every action has.
    pub cost: Decimal,
    /// The greatest distance by which any plane is shifted.
    pub radius: usize,
    /// The source planes. The first holds the *standable* cells, which are those that the agent can ever occupy.
    pub sources: Vec<SourcePlane>,
    /// The tests of each guard, indexed by `GuardId`. The first guard has no tests.
    pub factors: Vec<Vec<Factor>>,
    pub ends: Ends,
    standable: Bits,
    ids: FxHashMap<Guard, GuardId>,
}

impl Guards {
    /// Creates a set that has only the guards of `until`. Fails, with the reason, if the table is too large.
    pub fn new(rule: &CheckedRule, table: &MoveTable, cost: Decimal) -> Result<Self, &'static str> {
        if table.moves().count() > MAX_MOVES {
            return Err("it has too many moves");
        }
        // A backward move tests cells as seen from its end.
        let from_ends =
            table.moves().flat_map(|step| step.guard.iter().map(|test| (test.at - step.by).length() as usize));
        let standable = standable(table);
        let mut guards = Self {
            cost,
            radius: from_ends.fold(table.radius, usize::max),
            sources: vec![SourcePlane::Kinds(table.palette.set(standable.clone()))],
            factors: Vec::new(),
            ends: Ends::Guarded(Vec::new()),
            standable,
            ids: FxHashMap::default(),
        };
        guards.add(table, &[], Offset::HERE, Offset::HERE);
        let ends =
            table.numbered_controls().flat_map(|(id, control)| control.until.iter().map(move |guard| (id, guard)));
        guards.ends = if rule.mode == Mode::Search && table.ends().all(|guard| *guard == [Test::ON_GOAL]) {
            Ends::OnGoals(ends.map(|(id, _)| id).collect())
        } else {
            Ends::Guarded(ends.map(|(id, guard)| (id, guards.add(table, guard, Offset::HERE, Offset::HERE))).collect())
        };
        Ok(guards)
    }

    /// Returns the guard plane of a move, adding it if it is new. The plane is the cells from which the move applies,
    /// shifted by `seen_from`.
    pub fn of_move(&mut self, table: &MoveTable, step: &Move, seen_from: Offset) -> GuardId {
        self.add(table, &step.guard, seen_from, step.by)
    }

    /// Interns a guard. A search only visits standable cells, so a test at either end of the move is dropped if every
    /// standable cell passes it.
    fn add(&mut self, table: &MoveTable, tests: &[Test], seen_from: Offset, end: Offset) -> GuardId {
        let is_needless = |test: &Test| {
            (test.at == Offset::HERE || test.at == end)
                && matches!(test.wants, Requirement::Kinds(set) if self.standable.is_subset(&table.set(set).kinds))
        };
        let needed = tests.iter().filter(|test| !is_needless(test));
        let mut tests: Guard = needed.map(|test| Test { at: test.at - seen_from, ..*test }).collect();
        tests.sort_unstable();
        if let Some(&known) = self.ids.get(&tests) {
            return known;
        }
        let id = GuardId::new(self.factors.len());
        let factors = tests.iter().map(|test| self.factor(table, test)).collect();
        self.factors.push(factors);
        self.ids.insert(tests, id);
        id
    }

    /// Converts a test to a factor, adding its source plane if that is new.
    fn factor(&mut self, table: &MoveTable, test: &Test) -> Factor {
        let (wanted, is_inverted) = match test.wants {
            Requirement::Class(class, member) => (SourcePlane::Placed(class), !member),
            // Sources are empty outside the room, so a test that holds there is stored as an inverted complement.
            Requirement::Kinds(set) if table.accepts_outside(set) => {
                (SourcePlane::Kinds(table.palette.set(table.palette.inside().difference(&table.set(set).kinds))), true)
            }
            Requirement::Kinds(set) => (SourcePlane::Kinds(table.set(set).clone()), false),
        };
        let is_same = |source: &SourcePlane| match (source, &wanted) {
            (SourcePlane::Kinds(a), SourcePlane::Kinds(b)) => a.kinds == b.kinds,
            (SourcePlane::Placed(a), SourcePlane::Placed(b)) => a == b,
            _ => false,
        };
        let source = self.sources.iter().position(is_same).unwrap_or_else(|| {
            self.sources.push(wanted);
            self.sources.len() - 1
        });
        Factor { source, at: test.at, invert: if is_inverted { u64::MAX } else { 0 } }
    }
}

/// Returns the kinds that the agent can occupy: those that a start can be on, and those that some move ends on.
fn standable(table: &MoveTable) -> Bits {
    let mut kinds = table.palette.inside().difference(&table.palette.members(WALL));
    for step in table.moves().filter(|step| step.by != Offset::HERE) {
        for test in step.guard.iter().filter(|test| test.at == step.by) {
            if let Requirement::Kinds(set) = test.wants {
                kinds = kinds.union(&table.set(set).kinds);
            }
        }
    }
    kinds
}
