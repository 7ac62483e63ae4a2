//! The interpreter that defines what every step means. `pieces.rs` defines movement, and `reads.rs` defines what
//! expressions read. If faster code disagrees with these files, the faster code is wrong.
//!
//! The interpreter runs against a [`World`]. Given a real room, it is the reference interpreter. Given a world that
//! guesses each cell that it is asked about, it is the partial evaluator that builds move tables.

use std::rc::Rc;
use std::slice::Chunks;

use super::choices::{ChoiceValues, LabelStyle};
use super::contents::{Agent, held_number};
use super::draws::Draws;
use super::setting::Setting;
use super::world::{ActionFailure, Halt, RoomSnapshot, World};
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Direction, Offset, Size};
use crate::base::outcome::Outcome;
use crate::base::value::{self, Value};
use crate::language::rule::diagnostic::Span;
use crate::language::rule::expr::Expr;
use crate::language::rule::tiles::ClassId;
use crate::language::rule::{CheckedRule, ForValues, Op, Step};

/// Where [`Interpreter::run`] paused.
pub(crate) enum Pause {
    /// The action is complete, perhaps by a `stop`.
    Ended(Option<Outcome>),
    /// The action is at the head of a `while`, so that the caller can check for an endless loop. It resumes at this
    /// step.
    Looping(usize),
}

/// Where control passes after a step.
enum Flow {
    Next,
    Goto(usize),
    /// An iteration of a `while` begins.
    Round,
    End(Option<Outcome>),
}

/// A cell, and the classes that move with it.
pub(super) type CurrentPiece = (Cell, Vec<ClassId>);

/// The control state of a running action, apart from its step index and its locals.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Registers {
    /// The current cell: the agent's, a piece's, or one that is being asked about.
    pub focus: Cell,
    /// The pieces of an `each` that wait for their turn. The next comes last.
    pub waiting: Vec<CurrentPiece>,
    /// The classes of the piece whose turn it is. The list is empty outside an `each`.
    pub current: Vec<ClassId>,
    pub group: Option<PieceGroup>,
    /// The progress of each open `every`, innermost last.
    combinations: Vec<Combinations>,
}

/// The pieces that an `each` with `with` moves as one body.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PieceGroup {
    pub pieces: Vec<CurrentPiece>,
    /// The set of the pieces' cells, which the word `joined` reads.
    pub joined: Rc<Bits>,
}

/// The values that the names of an `every` take, one combination after another, and how many have been taken.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Combinations {
    values: Rc<Vec<Value>>,
    names: usize,
    first_local: usize,
    taken: usize,
}

/// All that a `try` restores if one of its steps fails.
struct TryCheckpoint {
    /// The serial number of this `try` within the action, counted from 1.
    number: u64,
    otherwise: usize,
    agent: Agent,
    locals: Vec<Value>,
    cost: Decimal,
    earned: Decimal,
    registers: Registers,
    room: RoomSnapshot,
}

pub(crate) struct Interpreter<'a, W> {
    pub rule: &'a CheckedRule,
    pub(super) setting: &'a Setting,
    pub world: W,
    pub agent: Agent,
    pub locals: Vec<Value>,
    pub cost: Decimal,
    pub earned: Decimal,
    pub(super) draws: Draws<Value>,
    pub(super) registers: Registers,
    /// A checkpoint for each open `try`, innermost last.
    checkpoints: Vec<TryCheckpoint>,
    tries_begun: u64,
}

impl<'a, W: World> Interpreter<'a, W> {
    pub fn new(rule: &'a CheckedRule, setting: &'a Setting, world: W, agent: Agent) -> Self {
        let registers = Registers { focus: agent.cell, ..Registers::default() };
        Self {
            rule,
            setting,
            world,
            agent,
            locals: Vec::new(),
            cost: Decimal::ZERO,
            earned: Decimal::ZERO,
            draws: Draws::default(),
            registers,
            checkpoints: Vec::new(),
            tries_begun: 0,
        }
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value, Halt> {
        expr.evaluate(self)
    }

    pub fn until(&mut self) -> Result<bool, Halt> {
        Ok(self.rule.until.evaluate(self).map_err(Halt::strictly)?.holds())
    }

    /// Evaluates `expr` with `cell` as the current cell.
    pub(super) fn evaluate_at(&mut self, cell: Cell, expr: &Expr) -> Result<Value, Halt> {
        let outer = std::mem::replace(&mut self.registers.focus, cell);
        let result = expr.evaluate(self);
        self.registers.focus = outer;
        result
    }

    pub fn deadline(&mut self) -> Result<Decimal, Halt> {
        let Some(deadline) = &self.rule.deadline else { return Ok(Decimal::NEVER) };
        Ok(deadline.evaluate(self).map_err(Halt::strictly)?.decimal())
    }

    pub fn is_blocked(&mut self, cell: Cell) -> Result<bool, Halt> {
        match self.world.known_blocked(cell, &self.agent) {
            Some(known) => Ok(known),
            None => Ok(self.evaluate_at(cell, &self.rule.blocked).map_err(Halt::strictly)?.holds()),
        }
    }

    /// Runs the code from step `next` until the action ends or reaches the head of a `while`. If the total cost is
    /// negative, the fault points at the span `action`.
    pub fn run(&mut self, mut next: usize, action: Span) -> Result<Pause, Halt> {
        let stop = loop {
            match self.step(next) {
                Ok(Flow::Next) => next += 1,
                Ok(Flow::Goto(step)) => next = step,
                Ok(Flow::Round) => return Ok(Pause::Looping(next + 1)),
                Ok(Flow::End(stop)) => break stop,
                Err(failure @ Halt::Fails(..)) => next = self.recover()?.ok_or(failure)?,
                Err(halt) => return Err(halt),
            }
        };
        self.registers.focus = self.agent.cell;
        if self.cost < Decimal::ZERO {
            return Err(Halt::Fault(format!("the action's cost is negative: {}", self.cost), action));
        }
        Ok(Pause::Ended(stop))
    }

    fn step(&mut self, at: usize) -> Result<Flow, Halt> {
        let &Step { ref op, span } = &self.rule.code[at];
        let fault = |message| Halt::Fault(message, span);
        let unless = |goes_on: bool, skip_to: &usize| Ok(if goes_on { Flow::Next } else { Flow::Goto(*skip_to) });
        match op {
            Op::End => return Ok(Flow::End(None)),
            Op::Stop(outcome) => return Ok(Flow::End(Some(outcome.clone()))),
            Op::Goto(step) => return Ok(Flow::Goto(*step)),
            Op::Unless { condition, skip_to } => return unless(self.evaluate(condition)?.holds(), skip_to),
            Op::NextPiece { skip_to } => return unless(self.next_piece()?, skip_to),
            Op::NextCombination { skip_to } => return unless(self.next_combination(), skip_to),
            Op::Loop { locals } => {
                self.world.spend(1)?;
                self.locals.truncate(*locals);
                return Ok(Flow::Round);
            }
            Op::Try { otherwise } => self.begin_try(*otherwise)?,
            Op::EndTry { skip_to } => {
                self.checkpoints.pop();
                return Ok(Flow::Goto(*skip_to));
            }
            Op::Every { choices, first_local } => self.begin_every(choices, *first_local)?,
            Op::Chance { choices, first_local, weight } => self.draw(choices, *first_local, weight, span)?,
            Op::Each { classes, offset, only_there } => {
                let offset = self.evaluate(offset)?.offset();
                self.list_pieces(classes, offset, *only_there, span)?;
            }
            Op::Group { classes, at, with } => {
                let at = self.evaluate(at)?.offset();
                self.list_pieces(classes, at, true, span)?;
                self.form_group(classes, with)?;
            }
            Op::Turn(to) => {
                let to = self.evaluate(to)?;
                let heading = Direction::of(to.offset()).filter(|heading| heading.is_among(self.rule.headings));
                self.agent.heading = heading.ok_or_else(|| fault(format!("{to} is not one of the rule's headings")))?;
            }
            Op::Move(by) => {
                let by = self.evaluate(by)?;
                let line = by.offset().as_line();
                let (step, count) =
                    line.ok_or_else(|| fault(format!("a move by {by} is not along a row, column or diagonal")))?;
                self.travel(step, count, span)?;
            }
            Op::Jump(by) => {
                let by = self.evaluate(by)?.offset();
                if by != Offset::HERE {
                    self.travel(by, 1, span)?;
                }
            }
            Op::Set { var, to } => {
                let (to, name, range) =
                    (self.evaluate(to)?.whole(), &self.rule.vars[*var].name, self.setting.vars[*var]);
                if !range.contains(to) {
                    return Err(fault(format!("{to} is outside the range {}..{} of `{name}`", range.low, range.high)));
                }
                self.agent.vars[*var] = to;
            }
            Op::Let { local, be } => {
                let value = self.evaluate(be)?;
                self.locals.truncate(*local);
                self.locals.push(value);
            }
            Op::Put { class, at, member } => {
                let cell = self.cell_at(at)?.ok_or(Halt::Fails(ActionFailure::Outside, span))?;
                self.world.put(*class, cell, *member);
            }
            Op::Mark { class, at, value } => {
                let cell = self.cell_at(at)?.ok_or(Halt::Fails(ActionFailure::Outside, span))?;
                let value = self.evaluate(value)?;
                let number = self.number_for(*class, &value).map_err(fault)?;
                self.world.whole()?.put_value(*class, cell, number)?;
            }
            Op::SetClass { class, to } => self.set_class(*class, to, span)?,
            Op::SetValues { class, to, condition } => self.set_values(*class, to, condition, span)?,
            Op::Pay(amount) => {
                let amount = self.evaluate(amount)?.decimal();
                self.cost = Decimal::checked(self.cost.plus(amount).0).ok_or_else(|| fault(value::overflow()))?;
            }
            Op::Earn(amount) => {
                let amount = self.evaluate(amount)?.decimal();
                self.earned = self.earned.plus(amount);
            }
            Op::Require(condition) => {
                if !self.evaluate(condition)?.holds() {
                    return Err(Halt::Fails(ActionFailure::NotTrue, span));
                }
            }
        }
        Ok(Flow::Next)
    }

    fn set_class(&mut self, class: ClassId, to: &Expr, span: Span) -> Result<(), Halt> {
        let cells = self.cells_where(to)?;
        let room = self.world.whole()?;
        if self.rule.kept_values(class).is_some()
            && let Some(added) = cells.difference(room.cells_of(class)).iter().next()
        {
            let (cell, name) = (room.size().cell(added).shown(room.origin()), &self.rule.tiles.classes[class].name);
            return Err(Halt::Fault(format!("the cell {cell} would be added to `{name}` with no value"), span));
        }
        room.set_class(class, cells);
        Ok(())
    }

    /// Gives a value to each cell that satisfies `condition`. All the values are computed before any is written.
    fn set_values(&mut self, class: ClassId, to: &Expr, condition: &Expr, span: Span) -> Result<(), Halt> {
        let (cells, size) = (self.cells_where(condition)?, self.size()?);
        self.world.whole()?.hold(cells.count() * size_of::<i64>() as u64)?;
        let mut numbers = Vec::with_capacity(cells.count() as usize);
        for index in cells.iter() {
            let value = self.evaluate_strictly_at(size.cell(index), to)?;
            numbers.push(self.number_for(class, &value).map_err(|cause| Halt::Fault(cause, span))?);
        }
        let room = self.world.whole()?;
        for (index, number) in cells.iter().zip(numbers) {
            room.put_value(class, size.cell(index), number)?;
        }
        Ok(())
    }

    /// Encodes a value for storing in the class. Returns the fault's message if the class cannot hold it.
    fn number_for(&self, class: ClassId, value: &Value) -> Result<i64, String> {
        let name = &self.rule.tiles.classes[class].name;
        let range = self.setting.values[self.rule.kept_values(class).expect("a step gives it a value")];
        let number = held_number(value).ok_or_else(|| format!("`{name}` holds directions, and {value} is none"))?;
        if !range.contains(number) {
            let (low, high) = (range.low, range.high);
            return Err(format!("{value} is outside the range {low}..{high} of `{name}` (see the key `values`)"));
        }
        Ok(number)
    }

    fn begin_try(&mut self, otherwise: usize) -> Result<(), Halt> {
        let area = self.size()?.area();
        let (waiting, joined) =
            (self.registers.waiting.len(), self.registers.group.as_ref().map_or(0, |group| group.pieces.len()));
        self.world.spend((waiting + joined) as u64)?;
        let room = self.world.whole()?;
        // Each open `try` may come to hold a copy of all the cells.
        let bytes = (self.rule.layers.len() * area).div_ceil(8) + self.rule.values.len() * area * size_of::<i64>();
        room.hold(((self.checkpoints.len() + 3) * bytes) as u64)?;
        self.tries_begun += 1;
        self.checkpoints.push(TryCheckpoint {
            number: self.tries_begun,
            otherwise,
            agent: self.agent.clone(),
            locals: self.locals.clone(),
            cost: self.cost,
            earned: self.earned,
            registers: self.registers.clone(),
            room: room.save()?,
        });
        Ok(())
    }

    /// Rolls back the innermost `try` after a failure, and returns the step to resume at. Returns `None` if no `try` is
    /// open.
    pub(super) fn recover(&mut self) -> Result<Option<usize>, Halt> {
        let Some(TryCheckpoint { otherwise, agent, locals, cost, earned, registers, room, .. }) =
            self.checkpoints.pop()
        else {
            return Ok(None);
        };
        (self.agent, self.locals, self.registers) = (agent, locals, registers);
        (self.cost, self.earned) = (cost, earned);
        self.world.whole()?.restore(room);
        Ok(Some(otherwise))
    }

    /// Returns the number of open `try` steps, and the serial number of the innermost, or 0 if there is none.
    pub(super) fn innermost_try(&self) -> (usize, u64) {
        (self.checkpoints.len(), self.checkpoints.last().map_or(0, |checkpoint| checkpoint.number))
    }

    fn begin_every(&mut self, choices: &[ForValues], first_local: usize) -> Result<(), Halt> {
        let mut values = Vec::new();
        self.locals.truncate(first_local);
        self.list_combinations(choices, first_local, &mut values)?;
        let combinations = Combinations { values: values.into(), names: choices.len(), first_local, taken: 0 };
        self.registers.combinations.push(combinations);
        Ok(())
    }

    /// Gives the names of a `chance` step the values that the present run draws.
    fn draw(&mut self, choices: &[ForValues], first_local: usize, weight: &Expr, span: Span) -> Result<(), Halt> {
        self.world.spend(1)?;
        if self.draws.begin_draw() {
            let mut values = Vec::new();
            self.locals.truncate(first_local);
            self.list_combinations(choices, first_local, &mut values)?;
            let weights = self.weights(values.chunks(choices.len()), first_local, weight)?;
            let draw = self.draws.current();
            (draw.values, draw.weights) = (values, weights);
            let bytes = self.draws.bytes();
            self.world.whole()?.hold(bytes as u64)?;
        }
        let values = self.draws.draw().ok_or(Halt::Fails(ActionFailure::NothingToDraw, span))?;
        self.locals.truncate(first_local);
        self.locals.extend_from_slice(values);
        Ok(())
    }

    /// Evaluates the weight of every combination. If any weight is missing, it returns no weights, so the draw fails.
    fn weights(&mut self, combinations: Chunks<Value>, first_local: usize, weight: &Expr) -> Result<Vec<f64>, Halt> {
        let (mut weights, mut is_missing, mut least) = (Vec::new(), false, Decimal::ZERO);
        for values in combinations {
            self.locals.truncate(first_local);
            self.locals.extend_from_slice(values);
            match self.evaluate(weight) {
                Ok(value) => {
                    least = least.min(value.decimal());
                    weights.push(value.decimal().0 as f64);
                }
                Err(Halt::Fails(..)) => is_missing = true,
                Err(halt) => return Err(halt),
            }
        }
        if is_missing {
            return Ok(Vec::new());
        }
        if least < Decimal::ZERO {
            return Err(Halt::Fault(format!("a weight is negative: {least}"), weight.span));
        }
        Ok(weights)
    }

    /// Appends every combination of values to `found`, by recursion over the names. The locals from `first_local` on
    /// hold the values chosen so far, and `choices` describes the names that remain.
    fn list_combinations(
        &mut self,
        choices: &[ForValues],
        first_local: usize,
        found: &mut Vec<Value>,
    ) -> Result<(), Halt> {
        let Some((choice, later)) = choices.split_first() else {
            found.extend_from_slice(&self.locals[first_local..]);
            return Ok(());
        };
        let values = self.values_of(choice)?;
        self.world.spend(values.count())?;
        let open = self.registers.combinations.iter().map(|open| open.values.len()).sum::<usize>() + found.len();
        let names = (self.locals.len() - first_local + 1) as u64;
        let more = if later.is_empty() { values.count().saturating_mul(names) } else { 0 };
        self.world.whole()?.hold(more.saturating_add(open as u64).saturating_mul(size_of::<Value>() as u64))?;
        for place in 0..values.count() {
            self.locals.push(values.get(place).0);
            self.list_combinations(later, first_local, found)?;
            self.locals.pop();
        }
        Ok(())
    }

    /// Binds the names of the innermost `every` to its next combination. Returns false, and closes it, if none is left.
    fn next_combination(&mut self) -> bool {
        let open = self.registers.combinations.last_mut().expect("it follows its `every`");
        let Some(values) = open.values.chunks(open.names).nth(open.taken) else {
            self.registers.combinations.pop();
            return false;
        };
        self.locals.truncate(open.first_local);
        self.locals.extend_from_slice(values);
        open.taken += 1;
        true
    }

    /// Lists the values of one name of a `for`, `every` or `chance`, and skips missing ones. The locals must hold the
    /// values of the earlier names.
    pub(super) fn values_of(&mut self, choice: &ForValues) -> Result<ChoiceValues, Halt> {
        let from = self.registers.focus;
        let mut unless_missing = |expr: &Expr| match self.evaluate(expr) {
            Err(Halt::Fails(..)) => Ok(None),
            other => other.map(Some),
        };
        let mut listed = Vec::new();
        match choice {
            ForValues::Range(low, high) => {
                if let Some(low) = unless_missing(low)?
                    && let Some(high) = unless_missing(high)?
                {
                    return Ok(ChoiceValues::Range(low.whole()..=high.whole()));
                }
            }
            ForValues::Items(items) => {
                for (item, word) in items {
                    if let Some(value) = unless_missing(item)? {
                        listed.push((value, word.map_or(LabelStyle::Plain, LabelStyle::Word)));
                    }
                }
            }
            ForValues::List(list) | ForValues::Cells(list) => {
                let are_cells = matches!(choice, ForValues::Cells(_));
                for item in unless_missing(list)?.iter().flat_map(Value::items) {
                    let shown = if are_cells { LabelStyle::Cell(from.plus(item.offset())) } else { LabelStyle::Plain };
                    listed.push((item.clone(), shown));
                }
            }
        }
        Ok(ChoiceValues::Listed(listed))
    }

    pub(super) fn size(&mut self) -> Result<Size, Halt> {
        Ok(self.world.whole()?.size())
    }

    pub(super) fn cell_at(&mut self, offset: &Expr) -> Result<Option<Cell>, Halt> {
        let by = offset.evaluate(self)?.offset();
        self.world.cell_at(self.registers.focus, by)
    }
}
