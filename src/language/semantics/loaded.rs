//! A room made ready for a rule: its board, its setting and its clock.

use std::sync::Arc;
use std::time::Instant;

use super::problem::Problem;
use super::setting::{Setting, VarRange};
use super::state::State;
use super::world::Agent;
use crate::base::budget::{Abort, Budget, Limits};
use crate::base::column::Wanted;
use crate::base::room_error::Kind;
use crate::language::board::{Board, Palette};
use crate::language::room::GivenRoom;
use crate::language::rule::expr::Uses;
use crate::language::rule::{CheckedRule, Var};

/// Its buffers serve room after room.
pub(crate) struct Loaded {
    pub board: Board,
    pub setting: Setting,
    pub limits: Limits,
    pub wanted: Wanted,
    /// Whether the board is that of the room last begun.
    pub has_room: bool,
    /// When the room's time is up.
    pub time_up: Option<Instant>,
}

impl Loaded {
    pub fn new(palette: Arc<Palette>, portable: bool, limits: Limits, wanted: Wanted) -> Self {
        Self {
            board: Board::new(palette, portable),
            setting: Setting::default(),
            limits,
            wanted,
            has_room: false,
            time_up: None,
        }
    }

    /// Starts the clock for the next room, and gives a budget for reading it.
    pub fn begin_room(&mut self) -> Budget<'_> {
        self.has_room = false;
        self.time_up = self.limits.time_up();
        Budget::new(&self.limits, 0, self.time_up)
    }

    /// With a fresh budget, on the same clock.
    #[inline]
    pub fn problem<'a>(&'a self, rule: &'a CheckedRule) -> Problem<'a> {
        let budget = Budget::new(&self.limits, rule.terms, self.time_up).holding(self.board.bytes());
        Problem {
            rule,
            board: &self.board,
            setting: &self.setting,
            budget,
            wanted: self.wanted,
            distances: Default::default(),
        }
    }

    /// `one_start` is for walks and replays.
    pub fn load(&mut self, rule: &CheckedRule, room: &GivenRoom, one_start: bool) -> Result<(), Abort> {
        self.load_all_but_vars(rule, room, one_start)?;
        for var in &rule.vars {
            let range = self.var_range(rule, var)?;
            self.setting.vars.push(range);
        }
        Ok(())
    }

    pub fn load_all_but_vars(&mut self, rule: &CheckedRule, room: &GivenRoom, one_start: bool) -> Result<(), Abort> {
        self.board.load(rule, room, one_start, &Budget::new(&self.limits, rule.terms, self.time_up))?;
        self.has_room = true;
        if rule.uses.intersects(Uses::WHOLE_ROOM) {
            self.make_dense()?;
        }
        self.setting.params.clone_from(&room.details.params);
        self.setting.goal_heading = self.board.goal_heading;
        if rule.uses.intersects(Uses::ROOM_SIZE) {
            self.setting.size = self.board.size;
        }
        self.setting.vars.clear();
        Ok(())
    }

    pub fn make_dense(&mut self) -> Result<(), Abort> {
        if self.board.obstacles().is_some() {
            Budget::new(&self.limits, 0, None).hold(self.board.bytes() + self.board.size.area())?;
            self.board.make_dense();
        }
        Ok(())
    }

    pub fn var_range(&self, rule: &CheckedRule, var: &Var) -> Result<VarRange, Abort> {
        let problem = self.problem(rule);
        let start = self.board.starts[0];
        let state = match var.uses().intersects(Uses::WHOLE_ROOM) {
            true => State::start(&problem, start),
            false => State { agent: Agent { cell: start.cell, ..Agent::default() }, layers: Vec::new() },
        };
        let mut run = state.interpreter(&problem);
        let mut number =
            |expr| run.evaluate(expr).map(|value| value.whole()).map_err(|halt| state.abort(&problem, halt));
        let (low, high) = (number(&var.low)?, number(&var.high)?);
        let range = VarRange { low, high, start: var.start.as_ref().map_or(Ok(low), number)? };
        let name = &var.name;
        if range.contains(range.start) {
            return Ok(range);
        }
        let message = if low > high {
            format!("the var `{name}` has the empty range {low}..{high}")
        } else {
            format!("the var `{name}` starts at {}, outside its range {low}..{high}", range.start)
        };
        Err(Kind::Rule(var.span.start).error(message).into())
    }
}
