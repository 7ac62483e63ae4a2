//! A room made ready for a rule: its board, its setting and its clock.

use std::sync::Arc;

use web_time::Instant;

use super::contents::{Agent, Contents, held_number};
use super::problem::Problem;
use super::setting::{Setting, VarRange};
use super::state::State;
use crate::base::budget::{Abort, Budget, Limits};
use crate::base::column::Wanted;
use crate::base::decimal::Decimal;
use crate::base::room_error::RoomErrorKind;
use crate::base::value::Value;
use crate::language::board::{Board, Palette};
use crate::language::room::GivenRoom;
use crate::language::rule::expr::{Expr, Uses};
use crate::language::rule::{CheckedRule, KeptValues, Op, ValueRange, Var, check_discount};

/// The number of copies of the value arrays that can exist at once. They are the state before an action, the previous
/// result, the result being built, the numbers that a `set` is about to write, and two states that a driver saves.
const WORKING_COPIES: usize = 6;

/// The room that is currently loaded. The buffers are reused from one room to the next.
pub(crate) struct LoadedRoom {
    pub board: Board,
    pub setting: Setting,
    discount: Decimal,
    pub limits: Limits,
    pub wanted: Wanted,
    /// Whether the board holds the room that was last begun, and not an earlier one.
    pub has_room: bool,
    /// The moment at which the room reaches its time limit.
    pub time_up: Option<Instant>,
}

impl LoadedRoom {
    pub fn new(palette: Arc<Palette>, portable: bool, limits: Limits, wanted: Wanted) -> Self {
        Self {
            board: Board::new(palette, portable),
            setting: Setting::default(),
            discount: 1.into(),
            limits,
            wanted,
            has_room: false,
            time_up: None,
        }
    }

    /// Starts the clock for the next room, and returns a budget for reading it.
    pub fn begin_room(&mut self) -> Budget<'_> {
        self.has_room = false;
        self.time_up = self.limits.time_up();
        Budget::new(&self.limits, 0, self.time_up)
    }

    /// Builds a `Problem` for the loaded room. Its budget is fresh, but the room's clock keeps running.
    #[inline]
    pub fn problem<'a>(&'a self, rule: &'a CheckedRule) -> Problem<'a> {
        let budget =
            Budget::new(&self.limits, rule.terms, self.time_up).holding(self.board.bytes() + self.value_bytes(rule));
        Problem {
            rule,
            board: &self.board,
            setting: &self.setting,
            discount: self.discount,
            budget,
            wanted: self.wanted,
            caches: Default::default(),
        }
    }

    /// Lays out the room and evaluates the rule's ranges and discount in it. Walks and replays set `one_start`, because
    /// they need a single start.
    pub fn load(&mut self, rule: &CheckedRule, room: &GivenRoom, one_start: bool) -> Result<(), Abort> {
        self.load_all_but_vars(rule, room, one_start)?;
        for var in &rule.vars {
            let range = self.var_range(rule, var)?;
            self.setting.vars.push(range);
        }
        for kept in &rule.values {
            let range = self.value_range(rule, kept)?;
            self.setting.values.push(range);
        }
        if let Some(discount) = &rule.discount {
            self.discount = self.fixed_value(rule, discount)?.decimal();
            check_discount(self.discount).map_err(|cause| RoomErrorKind::Rule(discount.span.start).error(cause))?;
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
        self.setting.values.clear();
        if !rule.values.is_empty() {
            self.problem(rule).budget.hold(0)?;
        }
        Ok(())
    }

    /// Returns the most memory that the interpreter's copies of the value arrays can take. Each `try` or loop may keep
    /// one extra copy.
    #[inline]
    fn value_bytes(&self, rule: &CheckedRule) -> usize {
        if rule.values.is_empty() {
            return 0;
        }
        let keepers = rule.code.iter().filter(|step| matches!(step.op, Op::Try { .. } | Op::Loop { .. })).count();
        (WORKING_COPIES + keepers) * rule.values.len() * self.board.size.area() * size_of::<i64>()
    }

    pub fn make_dense(&mut self) -> Result<(), Abort> {
        if self.board.obstacles().is_some() {
            Budget::new(&self.limits, 0, None).hold(self.board.bytes() + self.board.size.area())?;
            self.board.make_dense();
        }
        Ok(())
    }

    fn bound(&self, rule: &CheckedRule, bound: &Expr) -> Result<i64, Abort> {
        Ok(self.fixed_value(rule, bound)?.whole())
    }

    /// Evaluates an expression that does not depend on the state, in the room as it was given.
    fn fixed_value(&self, rule: &CheckedRule, expr: &Expr) -> Result<Value, Abort> {
        let problem = self.problem(rule);
        let start = self.board.starts[0];
        let state = if expr.uses.intersects(Uses::WHOLE_ROOM) {
            State::start(&problem, start)
        } else {
            State { agent: Agent { cell: start.cell, ..Agent::default() }, contents: Contents::default() }
        };
        state.interpreter(&problem).evaluate(expr).map_err(|halt| state.abort(&problem, halt))
    }

    /// Evaluates the range of a class's values. Fails if the range is empty or a cell's value lies outside it.
    fn value_range(&self, rule: &CheckedRule, kept: &KeptValues) -> Result<VarRange, Abort> {
        let (low, high) = match &kept.range {
            ValueRange::Directions => (0, 7),
            ValueRange::OfSymbols => {
                rule.tiles.value_range(kept.class).expect("a class without symbols declares its range")
            }
            ValueRange::Declared(low, high) => (self.bound(rule, low)?, self.bound(rule, high)?),
        };
        let (range, board, name) =
            (VarRange { low, high, start: low }, &self.board, &rule.tiles.classes[kept.class].name);
        let shown = |cell| Some((cell, held_number(board.legend.value(board.kind(cell), kept.class)?)?));
        let message = match board.size.cells().filter_map(shown).find(|(_, value)| !range.contains(*value)) {
            _ if low > high => format!("the values of `{name}` have the empty range {low}..{high}"),
            Some((cell, value)) => {
                let cell = cell.shown(board.origin);
                format!("the cell {cell} has the value {value}, outside the range {low}..{high} of `{name}`")
            }
            None => return Ok(range),
        };
        Err(RoomErrorKind::Rule(kept.span.start).error(message).into())
    }

    pub fn var_range(&self, rule: &CheckedRule, var: &Var) -> Result<VarRange, Abort> {
        let (low, high) = (self.bound(rule, &var.low)?, self.bound(rule, &var.high)?);
        let range = VarRange { low, high, start: var.start.as_ref().map_or(Ok(low), |start| self.bound(rule, start))? };
        let name = &var.name;
        if range.contains(range.start) {
            return Ok(range);
        }
        let message = if low > high {
            format!("the var `{name}` has the empty range {low}..{high}")
        } else {
            format!("the var `{name}` starts at {}, outside its range {low}..{high}", range.start)
        };
        Err(RoomErrorKind::Rule(var.span.start).error(message).into())
    }
}
