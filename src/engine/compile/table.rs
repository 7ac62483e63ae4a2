//! The move table, which lists the moves of each *control state* (heading and vars).
//! The head of a `while` is a control state too, which an action passes through. Slides are represented in this way.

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
pub(crate) struct MoveTable {
    /// The kinds that the table was built for.
    pub palette: Palette,
    pub controls: Vec<Control>,
    pub control_ids: FxHashMap<ControlState, ControlId>,
    /// The initial control state for each start heading, indexed by the heading in eighths of a turn.
    pub(super) starts: [ControlId; 8],
    pub sets: Vec<KindSet>,
    pub(super) labels: Vec<String>,
    /// The guards under which an action or `until` would fault. The table is valid only for rooms in which none of them
    /// can hold.
    pub faults: Vec<Guard>,
    /// Why `until` is not in the table, if it is not.
    pub until_unknown: Option<&'static str>,
    /// The greatest distance from the agent that any test or move reaches.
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
    /// The step to resume at and the values of the locals, if this state is in the middle of an action.
    pub resume: Option<(usize, Vec<Value>)>,
}

/// A control state with its moves.
#[derive(Debug)]
pub(crate) struct Control {
    pub state: ControlState,
    /// The moves in the rule's order. At most one move of each action applies in any cell.
    pub moves: Vec<Move>,
    /// `until` holds wherever any of these guards holds.
    pub until: Vec<Guard>,
}

impl Control {
    /// Returns whether this is the head of a `while`.
    pub fn is_loop(&self) -> bool {
        self.state.resume.is_some()
    }

    /// Returns the moves grouped by action.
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
    /// The changes to classes, in order. Entering a cell counts as putting it in `visited`.
    pub writes: Vec<Fact>,
}

/// A statement that the cell at an offset from the agent is, or is not, in a class. A write makes it true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fact {
    pub class: ClassId,
    pub at: Offset,
    pub member: bool,
}

/// Tests that must all hold. A class is only tested in a cell that another test finds inside the room.
pub(crate) type Guard = Vec<Test>;

/// A condition on the cell at a fixed offset from the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Test {
    pub at: Offset,
    pub wants: Requirement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Requirement {
    /// The cell's kind must be in this set.
    Kinds(SetId),
    /// The cell must be in (`true`) or out of (`false`) a class that its symbol does not decide.
    Class(ClassId, bool),
}

impl Test {
    pub const ON_GOAL: Self = Self { at: Offset::HERE, wants: Requirement::Class(GOAL, true) };
}

impl MoveTable {
    /// Builds the reference interpreter's form of a state. It has no layers.
    pub fn state(&self, control: ControlId, cell: Cell) -> State {
        let ControlState { heading, ref vars, .. } = self.control(control).state;
        State { agent: Agent { cell, heading, vars: vars.clone() }, contents: Default::default() }
    }

    #[inline]
    pub fn control(&self, id: ControlId) -> &Control {
        &self.controls[id.index()]
    }

    /// Returns each control state with its id.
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

    /// Returns the `until` guards of all control states.
    pub fn ends(&self) -> impl Iterator<Item = &Guard> {
        self.controls.iter().flat_map(|control| &control.until)
    }

    pub fn has_loops(&self) -> bool {
        self.controls.iter().any(Control::is_loop)
    }

    /// Returns the distinct costs of the moves in ascending order.
    pub fn costs(&self) -> Vec<Decimal> {
        let costs: BTreeSet<_> = self.moves().map(|step| step.cost).collect();
        costs.into_iter().collect()
    }

    /// Returns the cost that all moves share, or the reason why a breadth-first search cannot take them.
    pub fn breadth_first_cost(&self) -> Result<Decimal, &'static str> {
        if self.has_loops() { Err("it has a `while`") } else { self.first_moves_cost() }
    }

    /// Returns the cost that all moves that begin an action share. It fails if their costs differ or any move is a
    /// stop.
    pub fn first_moves_cost(&self) -> Result<Decimal, &'static str> {
        let firsts = self.controls.iter().filter(|control| !control.is_loop()).flat_map(|control| &control.moves);
        let mut costs = firsts.map(|step| step.cost);
        let cost = costs.next().unwrap_or_default();
        if self.moves().any(|step| step.stop.is_some()) {
            return Err("it has a `stop goal`");
        }
        if costs.all(|other| other == cost) { Ok(cost) } else { Err("its costs differ") }
    }

    /// Returns whether a room whose cells have the kinds in `present` might cause a fault.
    pub fn may_fault(&self, present: &Bits) -> bool {
        let possible = |test: &Test| match test.wants {
            Requirement::Kinds(set) => self.set(set).kinds.intersects(present) || self.accepts_outside(set),
            Requirement::Class(..) => true,
        };
        self.faults.iter().any(|guard| guard.iter().all(possible))
    }

    pub fn accepts_outside(&self, set: SetId) -> bool {
        self.set(set).kinds.get(OUTSIDE as usize)
    }
}
