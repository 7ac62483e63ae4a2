//! The move table: for each *control state* (heading and vars), the moves that its actions come to.
//!
//! Every test in a move is at a fixed offset, so kernels need no interpreter. The head of a `while` is a control
//! state too, one that an action passes through; that is how slides are held.

use rustc_hash::FxHashMap;

use super::Setting;
use super::candidates::Candidates;
pub(crate) use super::explore::TOO_LARGE;
use super::explore::{Assumed, Explorer};
use super::interpret::{Agent, Halt, Pause};
use super::palette::{KindSet, OUTSIDE, Palette};
use crate::decimal::Decimal;
use crate::grid::{Bits, Cell, Direction, Offset, Pose};
use crate::outcome::Outcome;
use crate::rule::diagnostic::Span;
use crate::rule::tiles::{ClassId, GOAL, VISITED};
use crate::rule::{CheckedRule, Mode};
use crate::value::Value;

const MAX_KINDS: usize = 2048;
const MAX_CANDIDATES: usize = 4096;
const MAX_CONTROLS: u64 = 1 << 14;
/// The most work that a table is worth, which takes about a second.
pub(crate) const MAX_WORK: u64 = 4_000_000;

#[derive(Debug)]
pub(crate) struct Table {
    pub controls: Vec<Control>,
    /// The control state that a start has, by the eighths of its heading.
    starts: [usize; 8],
    pub sets: Vec<KindSet>,
    pub labels: Vec<String>,
    /// Where an action or `until` would fault. The table holds only for rooms in which none of these can.
    pub faults: Vec<Guard>,
    /// Why `until` is not in the table, if it is not.
    pub until_unknown: Option<&'static str>,
    /// The farthest that any test or move goes.
    pub reach: usize,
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
    /// By rank. Of the moves with one label, at most one applies in a cell.
    pub moves: Vec<Move>,
    /// `until` holds where any of these does.
    pub until: Vec<Guard>,
}

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub label: usize,
    pub guard: Guard,
    pub by: Offset,
    pub next: usize,
    pub stop: Option<Outcome>,
    pub cost: Decimal,
    /// Cells put in or out of a class, in order. Entering a cell puts it in `visited`.
    pub writes: Vec<(ClassId, Offset, bool)>,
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
    /// A kind in the table's set with this index.
    Kinds(usize),
    /// Being in, or not in, a class that symbols do not decide.
    Class(ClassId, bool),
}

impl Test {
    pub const ON_GOAL: Self = Self { at: Offset::HERE, wants: Wants::Class(GOAL, true) };
}

impl Table {
    /// The error says what keeps the rule from having a table.
    pub fn compile(
        rule: &CheckedRule,
        setting: &Setting,
        palette: &Palette,
        most_work: u64,
    ) -> Result<Self, &'static str> {
        if rule.wrap {
            return Err("the room wraps");
        }
        if palette.kind_count() > MAX_KINDS {
            return Err("the rooms hold too many different values");
        }
        if most_controls(rule, setting) > MAX_CONTROLS {
            return Err("its vars and headings have more than 16,384 combinations");
        }
        let table = Self {
            controls: Vec::new(),
            starts: [0; 8],
            sets: Vec::new(),
            labels: Vec::new(),
            faults: Vec::new(),
            until_unknown: None,
            reach: 0,
        };
        let explorer = Explorer::new(rule, setting, palette, most_work);
        let mut builder = Builder {
            rule,
            palette,
            explorer,
            table,
            controls: FxHashMap::default(),
            sets: FxHashMap::default(),
            labels: FxHashMap::default(),
        };
        for heading in Direction::all(rule.headings).take(if rule.has_heading() { 8 } else { 1 }) {
            builder.table.starts[heading.eighths()] =
                builder.control(ControlState { heading, vars: setting.start_vars(), resume: None });
        }
        let mut done = 0;
        while done < builder.table.controls.len() {
            builder.fill(done)?;
            done += 1;
        }
        builder.table.faults.sort_unstable();
        builder.table.faults.dedup();
        Ok(builder.table)
    }

    pub fn start_control(&self, start: Pose) -> usize {
        self.starts[start.heading.unwrap_or_default().eighths()]
    }

    pub fn moves(&self) -> impl Iterator<Item = &Move> + Clone {
        self.controls.iter().flat_map(|control| &control.moves)
    }

    pub fn has_loops(&self) -> bool {
        self.controls.iter().any(|control| control.state.resume.is_some())
    }

    /// The cost of every move, if they all have the same.
    pub fn equal_cost(&self) -> Option<Decimal> {
        let first = self.moves().next().map_or(Decimal::ZERO, |first| first.cost);
        self.moves().all(|other| other.cost == first).then_some(first)
    }

    /// Whether a room with cells of these kinds might meet a fault.
    pub fn may_fault(&self, present: &Bits) -> bool {
        let possible = |test: &Test| match test.wants {
            Wants::Kinds(set) => self.sets[set].kinds.intersects(present) || self.accepts_outside(set),
            Wants::Class(..) => true,
        };
        self.faults.iter().any(|guard| guard.iter().all(possible))
    }

    pub fn accepts_outside(&self, set: usize) -> bool {
        self.sets[set].kinds.get(OUTSIDE as usize)
    }
}

/// An upper bound on the number of control states outside loops.
fn most_controls(rule: &CheckedRule, setting: &Setting) -> u64 {
    let headings = if rule.has_heading() { rule.headings.into() } else { 1u64 };
    setting.vars.iter().fold(headings, |count, var| count.saturating_mul(var.high.abs_diff(var.low).saturating_add(1)))
}

struct Builder<'a> {
    rule: &'a CheckedRule,
    palette: &'a Palette<'a>,
    explorer: Explorer<'a>,
    table: Table,
    controls: FxHashMap<ControlState, usize>,
    sets: FxHashMap<Bits, usize>,
    labels: FxHashMap<String, usize>,
}

/// What running an action, or one round of its loop, came to.
#[derive(PartialEq)]
struct Effect {
    end: Cell,
    next: ControlState,
    stop: Option<Outcome>,
    cost: Decimal,
    writes: Vec<(ClassId, Cell, bool)>,
}

impl Builder<'_> {
    fn control(&mut self, state: ControlState) -> usize {
        *self.controls.entry(state).or_insert_with_key(|state| {
            self.table.controls.push(Control { state: state.clone(), moves: Vec::new(), until: Vec::new() });
            self.table.controls.len() - 1
        })
    }

    fn fill(&mut self, control: usize) -> Result<(), &'static str> {
        let ControlState { heading, vars, resume } = self.table.controls[control].state.clone();
        let agent = Agent { cell: Cell::default(), heading, vars };
        if let Some((step, locals)) = resume {
            return self.add_moves(control, &agent, String::new(), step, &locals);
        }
        match self.explorer.explore(&agent, |run| Ok(run.until()?.then_some(()))) {
            Ok(lines) => {
                self.table.controls[control].until = self.guarded(lines).into_iter().map(|(guard, ())| guard).collect()
            }
            Err(TOO_LARGE) => return Err(TOO_LARGE),
            Err(reason) => self.table.until_unknown = Some(reason),
        }
        let ends_there = self.rule.mode != Mode::Reach || self.rule.own_until;
        if ends_there && self.table.controls[control].until.iter().any(Vec::is_empty) {
            return Ok(());
        }
        let mut found = Vec::new();
        let lines = self.explorer.explore(&agent, |run| {
            let mut candidates = Candidates::default();
            while let Some(candidate) = candidates.next(run)? {
                found.push(candidate.clone());
                if found.len() > MAX_CANDIDATES {
                    return Err(Halt::Unknown("a state has more than 4,096 actions"));
                }
            }
            if run.world.has_guessed() {
                Err(Halt::Unknown("its `for` values depend on the room"))
            } else {
                Ok(None::<()>)
            }
        })?;
        self.guarded(lines);
        for candidate in found {
            let entry = self.rule.actions[candidate.action].entry;
            self.add_moves(control, &agent, candidate.label(self.rule), entry, &candidate.locals())?;
        }
        Ok(())
    }

    fn add_moves(
        &mut self,
        control: usize,
        agent: &Agent,
        label: String,
        step: usize,
        locals: &[Value],
    ) -> Result<(), &'static str> {
        let is_walk = self.rule.mode == Mode::Walk;
        let tracks_visits = is_walk || self.rule.layer(VISITED).is_some();
        let lines = self.explorer.explore(agent, |run| {
            run.locals = locals.to_vec();
            let pause = run.run(step, Span::default())?;
            // Then a path's total could overflow, which only the slower kernels notice.
            if run.cost > Decimal::from(1 << 32) && !is_walk {
                return Err(Halt::Unknown("a cost is above 2^32"));
            }
            let (stop, resume) = match pause {
                Pause::Ended(Some(Outcome::Fail)) if !is_walk => return Ok(None),
                Pause::Ended(stop) => (stop, None),
                Pause::Looping(_) if run.cost < Decimal::ZERO => {
                    return Err(Halt::Unknown("a loop has negative costs"));
                }
                Pause::Looping(step) => (None, Some((step, run.locals.clone()))),
            };
            let next = ControlState { heading: run.agent.heading, vars: run.agent.vars.clone(), resume };
            let writes = run.world.writes.iter().filter(|write| tracks_visits || write.0 != VISITED).copied().collect();
            Ok(Some(Effect { end: run.agent.cell, next, stop, cost: run.cost, writes }))
        })?;
        let label = *self.labels.entry(label).or_insert_with_key(|label| {
            self.table.labels.push(label.clone());
            self.table.labels.len() - 1
        });
        for (guard, Effect { end, next, stop, cost, writes }) in self.guarded(lines) {
            let writes = writes.into_iter().map(|(class, cell, member)| (class, from_start(cell), member)).collect();
            let next = self.control(next);
            self.table.controls[control].moves.push(Move {
                label,
                guard,
                by: from_start(end),
                next,
                stop,
                cost,
                writes,
            });
        }
        Ok(())
    }

    /// Turns assumptions into guards, and sets aside the lines that fault.
    fn guarded<T>(&mut self, lines: Vec<(Assumed, Option<T>)>) -> Vec<(Guard, T)> {
        let mut guarded = Vec::new();
        for (Assumed { cells, facts }, result) in lines {
            let mut guard = Guard::new();
            for (cell, kinds) in cells {
                let at = from_start(cell);
                self.table.reach = self.table.reach.max(at.reach() as usize);
                if kinds != *if at == Offset::HERE { &self.explorer.inside } else { &self.explorer.everything } {
                    let set = *self.sets.entry(kinds).or_insert_with_key(|kinds| {
                        self.table.sets.push(self.palette.set(kinds.clone()));
                        self.table.sets.len() - 1
                    });
                    guard.push(Test { at, wants: Wants::Kinds(set) });
                }
            }
            guard.extend(
                facts
                    .into_iter()
                    .map(|(class, cell, member)| Test { at: from_start(cell), wants: Wants::Class(class, member) }),
            );
            guard.sort_unstable();
            match result {
                Some(result) => guarded.push((guard, result)),
                None => self.table.faults.push(guard),
            }
        }
        guarded
    }
}

fn from_start(cell: Cell) -> Offset {
    Cell::default().offset_to(cell)
}
