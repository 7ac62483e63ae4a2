//! Evaluates one room. Nothing here does I/O or starts a thread.

mod answer;
mod best_paths;
mod board;
mod budget;
mod choose;
mod explain;
mod film;
mod general;
mod layered;
mod lint;
mod queue;
mod reference;
mod replay;
mod search;
mod simd;
mod stepper;
#[cfg(test)]
mod tests;
mod tile;
mod tiling;
mod walk;
mod walker;

use std::time::Instant;

use crate::compile::interpret::Agent;
use crate::compile::{Setting, VarRange};
use crate::outcome::{Column, Outcome};
use crate::room::GivenRoom;
use crate::rule::expr::Uses;
use crate::rule::{CheckedRule, Mode};
pub(crate) use answer::Answer;
use board::Board;
pub(crate) use budget::Limits;
use budget::{Abort, Budget};
pub(crate) use choose::Kernel;
use choose::Kernels;
pub(crate) use film::{Film, Frame, Look};
use reference::State;
pub(crate) use stepper::Stepper;

/// What is asked of every room of a run.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub wanted: Wanted,
    pub kernel: Kernel,
    pub limits: Limits,
}

/// The results that cost extra work.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wanted {
    /// `path` or `from`.
    pub path: bool,
    pub best_paths: bool,
}

impl Wanted {
    pub fn add(&mut self, column: Column) {
        self.path |= matches!(column, Column::Path | Column::From);
        self.best_paths |= column == Column::BestPaths;
    }
}

/// All that a kernel sees of one room.
pub(crate) struct Room<'a> {
    rule: &'a CheckedRule,
    board: &'a Board<'a>,
    setting: &'a Setting,
    budget: &'a Budget<'a>,
    wanted: Wanted,
}

/// One thread's means to evaluate rooms under one rule. It keeps its tables and memory from room to room.
pub(crate) struct Engine<'r> {
    rule: &'r CheckedRule,
    pub request: Request,
    board: Board<'r>,
    setting: Setting,
    kernels: Kernels,
    /// Of the loaded room.
    deadline: Option<Instant>,
}

impl<'r> Engine<'r> {
    pub fn new(rule: &'r CheckedRule, request: Request) -> Self {
        let board = Board::new(rule, request.kernel == Kernel::Portable);
        Self { rule, request, board, setting: Setting::default(), kernels: Kernels::default(), deadline: None }
    }

    /// Runs the room in the rule's mode, or replays a plan in it.
    pub fn evaluate(&mut self, given: &GivenRoom, plan: Option<&str>) -> Answer {
        let result = self.load(given, plan.is_some()).and_then(|()| self.run(plan));
        result.unwrap_or_else(|abort| self.aborted(abort))
    }

    fn run(&mut self, plan: Option<&str>) -> Result<Answer, Abort> {
        let kernel = self.request.kernel;
        let attempt = |room: &Room, kernels: &mut Kernels| match plan {
            Some(plan) => replay::replay(room, room.board.starts[0], plan, |_, _| ()),
            None => kernels.run(room, kernel),
        };
        if self.rule.mode != Mode::Walk || plan.is_some() || !self.rule.reports.is_empty() {
            self.board.spell_out();
        }
        match self.in_room(attempt) {
            Err(Abort::NeedsCells) => {
                self.board.spell_out();
                self.in_room(attempt)
            }
            result => result,
        }
    }

    /// Lends out the loaded room.
    fn in_room<T>(&mut self, work: impl FnOnce(&Room, &mut Kernels) -> T) -> T {
        let budget = Budget::new(&self.request.limits, self.rule, self.deadline);
        work(
            &Room {
                rule: self.rule,
                board: &self.board,
                setting: &self.setting,
                budget: &budget,
                wanted: self.request.wanted,
            },
            &mut self.kernels,
        )
    }

    fn aborted(&self, abort: Abort) -> Answer {
        match abort {
            Abort::Fault(message) => Answer::error(message),
            Abort::Limit(limit) => {
                Answer { outcome: Outcome::Limit, ..Answer::error(self.request.limits.describe(limit, self.rule)) }
            }
            Abort::Declined(_) | Abort::NeedsCells => unreachable!("another kernel takes the room"),
        }
    }

    fn load(&mut self, given: &GivenRoom, is_replay: bool) -> Result<(), Abort> {
        self.deadline = self.request.limits.time.and_then(|time| Instant::now().checked_add(time));
        self.board.load(given, is_replay || self.rule.mode == Mode::Walk).map_err(Abort::Fault)?;
        self.setting.params.clone_from(&given.details.params);
        self.setting.goal_heading = self.board.goal_heading;
        if self.rule.uses.contains(Uses::ROOM_SIZE) {
            self.setting.size = self.board.size;
        }
        self.setting.vars.clear();
        if self.rule.uses.contains(Uses::WHOLE_ROOM) {
            self.board.spell_out();
        }
        for var in &self.rule.vars {
            let range = self.in_room(|room, _| var_range(room, var))?;
            self.setting.vars.push(range);
        }
        Ok(())
    }
}

fn var_range(room: &Room, var: &crate::rule::Var) -> Result<VarRange, Abort> {
    let start = room.board.starts[0];
    let counts = [&var.low, &var.high].into_iter().chain(&var.start).any(|part| part.uses.contains(Uses::WHOLE_ROOM));
    let without_layers = || State {
        agent: Agent { cell: start.cell, heading: Default::default(), vars: Vec::new() },
        layers: Vec::new(),
    };
    let state = if counts { State::start(room, start) } else { without_layers() };
    let mut run = state.interpreter(room);
    let mut number = |expr| run.evaluate(expr).map(|value| value.whole()).map_err(|halt| state.abort(room, halt));
    let (low, high) = (number(&var.low)?, number(&var.high)?);
    let range = VarRange { low, high, start: var.start.as_ref().map_or(Ok(low), number)? };
    match range.contains(range.start) {
        true => Ok(range),
        false if low > high => Err(Abort::Fault(format!("the var `{}` has the empty range {low}..{high}", var.name))),
        false => Err(Abort::Fault(format!(
            "the var `{}` starts at {}, outside its range {low}..{high}",
            var.name, range.start
        ))),
    }
}
