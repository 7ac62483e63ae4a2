//! The move table: for each *control state* (heading and vars), the moves that its actions come to.
//!
//! A *move* is what an action does in one case: some tests at fixed offsets from the agent, a displacement, a cost and
//! the next control state. So a kernel that has a table needs no interpreter. For `turn-and-advance`, facing east:
//!
//! ```text
//! left    no test                        stay      then facing north
//! go(1)   0:1 is open                    go 0:1    then facing east
//! go(2)   0:1 is open, and 0:2 is open   go 0:2    then facing east
//! ```
//!
//! The head of a `while` is a control state too, one that an action passes through; that is how slides are held.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Direction, Offset, Pose};
use crate::base::id::id_type;
use crate::base::outcome::Outcome;
use crate::base::value::Value;
use crate::language::board::{KindSet, OUTSIDE, Palette};
use crate::language::rule::tiles::{ClassId, GOAL};
use crate::language::semantics::{Agent, State};
use crate::language::transitions::ActionId;

id_type! {
    /// A control state of a table.
    ControlId
}
id_type! {
    /// A set of kinds that a table tests for.
    SetId
}
id_type! {
    /// A label of a table's actions.
    LabelId
}

#[derive(Debug)]
pub(crate) struct Table {
    /// The kinds that it knows.
    pub palette: Palette,
    pub controls: Vec<Control>,
    pub control_ids: FxHashMap<ControlState, ControlId>,
    /// The control state that a start has, by the eighths of its heading.
    pub(super) starts: [ControlId; 8],
    pub sets: Vec<KindSet>,
    pub(super) labels: Vec<String>,
    /// Where an action or `until` would fault. The table holds only for rooms in which none of these can.
    pub faults: Vec<Guard>,
    /// Why `until` is not in the table, if it is not.
    pub until_unknown: Option<&'static str>,
    /// The farthest that any test or move goes.
    pub radius: usize,
}

/// Why a rule has no table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NoTable {
    /// It would take more work than was allowed.
    TooLarge,
    /// No amount of work would do; the text says why.
    Impossible(&'static str),
}

impl NoTable {
    pub fn reason(self) -> &'static str {
        match self {
            Self::TooLarge => "its table would be too large",
            Self::Impossible(reason) => reason,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ControlState {
    pub heading: Direction,
    pub vars: Vec<i64>,
    /// In the middle of an action: the step to go on from, and the locals.
    pub resume: Option<(usize, Vec<Value>)>,
}

#[derive(Debug)]
pub(crate) struct Control {
    pub state: ControlState,
    /// In the rule's order. Of the moves of one action, at most one applies in a cell.
    pub moves: Vec<Move>,
    /// `until` holds where any of these does.
    pub until: Vec<Guard>,
}

impl Control {
    /// Whether it is the head of a `while`.
    pub fn is_loop(&self) -> bool {
        self.state.resume.is_some()
    }

    /// The moves of each action.
    pub fn actions(&self) -> impl Iterator<Item = &[Move]> {
        self.moves.chunk_by(|a, b| a.action == b.action)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub action: ActionId,
    pub label: LabelId,
    pub guard: Guard,
    pub by: Offset,
    pub next: ControlId,
    pub stop: Option<Outcome>,
    pub cost: Decimal,
    /// In order. Entering a cell puts it in `visited`.
    pub writes: Vec<Write>,
}

/// A cell put in or out of a class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Write {
    pub class: ClassId,
    pub at: Offset,
    pub member: bool,
}

/// Tests that must all hold. A class is only tested in a cell that another test finds inside the room.
pub(crate) type Guard = Vec<Test>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Test {
    pub at: Offset,
    pub wants: Wants,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Wants {
    /// A kind in this set.
    Kinds(SetId),
    /// Being in, or not in, a class that symbols do not decide.
    Class(ClassId, bool),
}

impl Test {
    pub const ON_GOAL: Self = Self { at: Offset::HERE, wants: Wants::Class(GOAL, true) };
}

impl Table {
    /// A state as the reference interpreter has it, for a rule that changes no class.
    pub fn state(&self, control: ControlId, cell: Cell) -> State {
        let ControlState { heading, ref vars, .. } = self.control(control).state;
        State { agent: Agent { cell, heading, vars: vars.clone() }, contents: Default::default() }
    }

    #[inline]
    pub fn control(&self, id: ControlId) -> &Control {
        &self.controls[id.index()]
    }

    /// Each control state with its id.
    pub fn numbered_controls(&self) -> impl Iterator<Item = (ControlId, &Control)> + Clone {
        self.controls.iter().enumerate().map(|(index, control)| (ControlId::new(index), control))
    }

    #[inline]
    pub fn set(&self, id: SetId) -> &KindSet {
        &self.sets[id.index()]
    }

    pub fn label(&self, id: LabelId) -> &str {
        &self.labels[id.index()]
    }

    pub fn start_control(&self, start: Pose) -> ControlId {
        self.starts[start.heading.unwrap_or_default().eighths()]
    }

    pub fn moves(&self) -> impl Iterator<Item = &Move> + Clone {
        self.controls.iter().flat_map(|control| &control.moves)
    }

    /// Every guard of `until`.
    pub fn ends(&self) -> impl Iterator<Item = &Guard> {
        self.controls.iter().flat_map(|control| &control.until)
    }

    pub fn has_loops(&self) -> bool {
        self.controls.iter().any(Control::is_loop)
    }

    /// The different costs of its moves, the least first.
    pub fn costs(&self) -> Vec<Decimal> {
        let costs: BTreeSet<_> = self.moves().map(|step| step.cost).collect();
        costs.into_iter().collect()
    }

    /// The cost of every move, if a breadth-first search can take them all. Otherwise, why not.
    pub fn breadth_first_cost(&self) -> Result<Decimal, &'static str> {
        if self.has_loops() { Err("it has a `while`") } else { self.first_moves_cost() }
    }

    /// The cost of every move that begins an action, if they have one and no move is a stop.
    pub fn first_moves_cost(&self) -> Result<Decimal, &'static str> {
        let firsts = self.controls.iter().filter(|control| !control.is_loop()).flat_map(|control| &control.moves);
        let mut costs = firsts.map(|step| step.cost);
        let cost = costs.next().unwrap_or_default();
        match () {
            _ if self.moves().any(|step| step.stop.is_some()) => Err("it has a `stop goal`"),
            _ if costs.any(|other| other != cost) => Err("its costs differ"),
            _ => Ok(cost),
        }
    }

    /// Whether a room with cells of these kinds might meet a fault.
    pub fn may_fault(&self, present: &Bits) -> bool {
        let possible = |test: &Test| match test.wants {
            Wants::Kinds(set) => self.set(set).kinds.intersects(present) || self.accepts_outside(set),
            Wants::Class(..) => true,
        };
        self.faults.iter().any(|guard| guard.iter().all(possible))
    }

    pub fn accepts_outside(&self, set: SetId) -> bool {
        self.set(set).kinds.get(OUTSIDE as usize)
    }
}
