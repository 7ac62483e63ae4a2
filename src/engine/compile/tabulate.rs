//! Makes a move table: explores each action from each control state, and adds the control states that it leads to.

use rustc_hash::FxHashMap;

use super::explore::{Explorer, GuessLine, PathCondition, from_agent};
use super::table::{
    Control, ControlId, ControlState, Fact, Guard, LabelId, Move, MoveTable, NoTable, Requirement, SetId, Test,
};
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Direction, Offset};
use crate::base::outcome::Outcome;
use crate::base::value::Value;
use crate::language::board::Palette;
use crate::language::rule::diagnostic::Span;
use crate::language::rule::tiles::VISITED;
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::candidates::{Candidate, Candidates};
use crate::language::semantics::interpret::Pause;
use crate::language::semantics::world::Halt;
use crate::language::semantics::{Agent, Setting};
use crate::language::transitions::ActionId;

const MAX_CANDIDATES: usize = 4096;
const MAX_CONTROLS: u64 = 1 << 14;
/// The most work to spend on one table, which amounts to about a second.
pub(crate) const MAX_WORK: u64 = 4_000_000;

/// Builds the move table of a rule for one setting. `max_work` decides only whether it succeeds, and never what the
/// table contains.
pub(crate) fn tabulate(
    rule: &CheckedRule,
    setting: &Setting,
    palette: &Palette,
    max_work: u64,
) -> Result<MoveTable, NoTable> {
    if let Some(reason) = rule.never_tabulated {
        return Err(NoTable::Impossible(reason));
    }
    if rule.wrap {
        return Err(NoTable::Impossible("the room wraps"));
    }
    if rule.deadline.is_some() || !rule.has_agent {
        return Err(NoTable::Impossible("it has a deadline, or no agent"));
    }
    if control_count_bound(rule, setting) > MAX_CONTROLS {
        return Err(NoTable::Impossible("its vars and headings have more than 16,384 combinations"));
    }
    let table = MoveTable {
        palette: palette.clone(),
        controls: Vec::new(),
        starts: Default::default(),
        sets: Vec::new(),
        labels: Vec::new(),
        faults: Vec::new(),
        until_unknown: None,
        control_ids: FxHashMap::default(),
        radius: 0,
    };
    let mut builder = TableBuilder {
        rule,
        explorer: Explorer::new(rule, setting, palette, max_work),
        table,
        sets: FxHashMap::default(),
        labels: FxHashMap::default(),
    };
    for heading in Direction::all(rule.headings).take(if rule.has_heading() { 8 } else { 1 }) {
        let start = ControlState { heading, vars: setting.start_vars(), resume: None };
        builder.table.starts[heading.eighths()] = builder.control(start);
    }
    let mut done = 0;
    while done < builder.table.controls.len() {
        builder.fill(ControlId::new(done))?;
        done += 1;
    }
    builder.table.faults.sort_unstable();
    builder.table.faults.dedup();
    Ok(builder.table)
}

/// Returns an upper bound on the number of control states outside loops.
fn control_count_bound(rule: &CheckedRule, setting: &Setting) -> u64 {
    let headings = if rule.has_heading() { rule.headings.into() } else { 1u64 };
    setting.vars.iter().fold(headings, |count, var| count.saturating_mul(var.high.abs_diff(var.low).saturating_add(1)))
}

struct TableBuilder<'a> {
    rule: &'a CheckedRule,
    explorer: Explorer<'a>,
    table: MoveTable,
    sets: FxHashMap<Bits, SetId>,
    labels: FxHashMap<String, LabelId>,
}

/// The result of running an action until it ends or reaches the head of a loop.
#[derive(PartialEq)]
struct MoveEffect {
    by: Offset,
    next: ControlState,
    stop: Option<Outcome>,
    cost: Decimal,
    writes: Vec<Fact>,
}

impl TableBuilder<'_> {
    /// Returns the id of a control state, adding it if it is new.
    fn control(&mut self, state: ControlState) -> ControlId {
        *self.table.control_ids.entry(state).or_insert_with_key(|state| {
            self.table.controls.push(Control { state: state.clone(), moves: Vec::new(), until: Vec::new() });
            ControlId::new(self.table.controls.len() - 1)
        })
    }

    /// Computes the moves and the `until` guards of a control state.
    fn fill(&mut self, control: ControlId) -> Result<(), NoTable> {
        let ControlState { heading, vars, resume } = self.table.control(control).state.clone();
        let agent = Agent { cell: Cell::default(), heading, vars };
        if let Some((step, locals)) = resume {
            let lines = self.effects(&agent, step, &locals)?;
            self.add_moves(control, ActionId::default(), String::new(), lines);
            return Ok(());
        }
        self.add_until(control, &agent)?;
        let ends_at_until = self.rule.mode != Mode::Reach || self.rule.own_until;
        if ends_at_until && self.table.control(control).until.iter().any(Vec::is_empty) {
            return Ok(());
        }
        for candidate in self.candidates(&agent)? {
            let action = candidate.id().map_err(|_| NoTable::TooLarge)?;
            let lines = self.effects(&agent, self.rule.actions[candidate.family].entry, &candidate.locals())?;
            self.add_moves(control, action, candidate.label(self.rule), lines);
        }
        Ok(())
    }

    fn add_until(&mut self, control: ControlId, agent: &Agent) -> Result<(), NoTable> {
        match self.explorer.explore(agent, |run| Ok(run.until()?.then_some(()))) {
            Ok(lines) => {
                let guards = self.guarded(lines).into_iter().map(|(guard, ())| guard);
                self.table.controls[control.index()].until = guards.collect();
            }
            Err(NoTable::TooLarge) => return Err(NoTable::TooLarge),
            Err(NoTable::Impossible(reason)) => self.table.until_unknown = Some(reason),
        }
        Ok(())
    }

    /// Lists the agent's actions, with each `for` expanded. The list must not depend on the room.
    fn candidates(&mut self, agent: &Agent) -> Result<Vec<Candidate>, NoTable> {
        let mut found = Vec::new();
        let faults = self.explorer.explore(agent, |run| {
            let mut candidates = Candidates::default();
            while let Some(candidate) = candidates.next(run)? {
                found.push(candidate.clone());
                if found.len() > MAX_CANDIDATES {
                    return Err(Halt::Unknown("a state has more than 4,096 actions"));
                }
            }
            if run.world.has_guessed() {
                return Err(Halt::Unknown("its `for` values depend on the room"));
            }
            Ok(None::<()>)
        })?;
        self.guarded(faults);
        Ok(found)
    }

    /// Adds a move for each line of one action.
    fn add_moves(&mut self, control: ControlId, action: ActionId, label: String, lines: Vec<GuessLine<MoveEffect>>) {
        let label = *self.labels.entry(label).or_insert_with_key(|label| {
            self.table.labels.push(label.clone());
            LabelId::new(self.table.labels.len() - 1)
        });
        for (guard, MoveEffect { by, next, stop, cost, writes }) in self.guarded(lines) {
            let step = Move { action, label, guard, by, next: self.control(next), stop, cost, writes };
            self.table.controls[control.index()].moves.push(step);
        }
    }

    /// Explores an action from `step`, which is its first step or the head of one of its loops.
    fn effects(&mut self, agent: &Agent, step: usize, locals: &[Value]) -> Result<Vec<GuessLine<MoveEffect>>, NoTable> {
        let is_walk = self.rule.mode == Mode::Walk;
        let tracks_visits = is_walk || self.rule.layer(VISITED).is_some();
        self.explorer.explore(agent, |run| {
            locals.clone_into(&mut run.locals);
            let pause = run.run(step, Span::default())?;
            // With such a cost a path's total could overflow, which only the slower kernels detect.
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
            let writes = run.world.writes.iter().filter(|write| tracks_visits || write.class != VISITED);
            Ok(Some(MoveEffect {
                by: from_agent(run.agent.cell),
                next: ControlState { heading: run.agent.heading, vars: run.agent.vars.clone(), resume },
                stop,
                cost: run.cost,
                writes: writes.copied().collect(),
            }))
        })
    }

    /// Converts each line's assumptions to a guard. The guards of lines that fault go to the table's `faults`.
    fn guarded<T>(&mut self, lines: Vec<GuessLine<T>>) -> Vec<(Guard, T)> {
        let mut guarded = Vec::new();
        for GuessLine { assumed, result } in lines {
            let guard = self.guard(assumed);
            match result {
                Some(result) => guarded.push((guard, result)),
                None => self.table.faults.push(guard),
            }
        }
        guarded
    }

    /// Converts assumptions to tests, leaving out those that always hold.
    fn guard(&mut self, PathCondition { cells, facts }: PathCondition) -> Guard {
        let mut guard = Guard::new();
        for (cell, kinds) in cells {
            let at = from_agent(cell);
            self.table.radius = self.table.radius.max(at.length() as usize);
            let possible = if at == Offset::HERE { &self.explorer.inside } else { &self.explorer.everything };
            if kinds != *possible {
                guard.push(Test { at, wants: Requirement::Kinds(self.set(kinds)) });
            }
        }
        for Fact { class, at, member } in facts {
            guard.push(Test { at, wants: Requirement::Class(class, member) });
        }
        guard.sort_unstable();
        guard
    }

    fn set(&mut self, kinds: Bits) -> SetId {
        *self.sets.entry(kinds).or_insert_with_key(|kinds| {
            self.table.sets.push(self.table.palette.set(kinds.clone()));
            SetId::new(self.table.sets.len() - 1)
        })
    }
}
