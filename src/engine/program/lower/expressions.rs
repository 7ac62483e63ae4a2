//! Lowers constant-folded expressions at one cell, as values or as branches.

use super::lowerer::{Displacement, Focus, Hoisted, List, Local, Lowered, Lowerer};
use crate::base::grid::Direction;
use crate::base::value::{Operator, Type, Value};
use crate::engine::ir::{ANY, Label, Word};
use crate::engine::program::memory::{Helper, encode};
use crate::language::rule::expr::{Expr, Read, Term, Uses};
use crate::language::rule::tiles::GOAL;

/// Returns whether an expression is cheap and always has a value, so that evaluating it beats branching round it.
pub(super) fn is_simple(expr: &Expr) -> bool {
    let has_simple_parts = || expr.size <= 12 && expr.term.children().into_iter().all(is_simple);
    match &*expr.term {
        Term::Constant(value) => encode(value).is_some(),
        Term::Read(Read::Class(_) | Read::Agent | Read::Arrived | Read::Joined | Read::Row | Read::Col) => true,
        Term::Read(Read::Var(_) | Read::Local(_) | Read::Param(_) | Read::Facing(_) | Read::Rows | Read::Cols) => true,
        Term::Not(_) | Term::All(_) | Term::Any(_) | Term::Read(Read::Free(_)) => has_simple_parts(),
        Term::Chain(first, rest) => {
            matches!(&rest[..], [(operator, second)] if operator.compares() && first.of_type == second.of_type)
                && has_simple_parts()
        }
        _ => false,
    }
}

impl Lowerer<'_> {
    pub fn number(&mut self, expr: &Expr, at: Focus) -> Word {
        self.value(expr, at).parts()[0]
    }

    pub fn offset(&mut self, expr: &Expr, at: Focus) -> Displacement {
        match self.value(expr, at) {
            Lowered::Offset(offset) => offset,
            _ => unreachable!("checked to be an offset"),
        }
    }

    pub fn list(&mut self, expr: &Expr, at: Focus) -> List {
        match self.value(expr, at) {
            Lowered::List(list) => list,
            _ => unreachable!("checked to be a list"),
        }
    }

    pub fn constant(&self, value: &Value) -> Lowered {
        match *value {
            Value::List(_) => Lowered::List(List::Constant(value.clone())),
            Value::Offset(offset) => {
                let direction = Direction::of(offset).map(|direction| direction.eighths().into());
                Lowered::Offset(Displacement { direction, ..Displacement::new(offset.dy, offset.dx) })
            }
            _ => {
                let parts = encode(value);
                self.ir.branch(i64::from(parts.is_none()).into(), true, self.bailout);
                Lowered::Number(parts.unwrap_or_default()[0].into())
            }
        }
    }

    pub fn lowered(&self, local: &Local) -> Lowered {
        match local {
            Local::Known(value) => self.constant(value),
            Local::Computed(value) => value.clone(),
        }
    }

    /// Lowers an expression at a cell. A missing value jumps to the `failure` label, and a fault bails out.
    pub fn value(&mut self, expr: &Expr, at: Focus) -> Lowered {
        let ir = self.ir;
        if !ir.is_reachable() {
            return match expr.of_type.item() {
                Some(_) => Lowered::List(List::Items(Vec::new())),
                None => Lowered::from_parts([0.into(); 2], expr.of_type),
            };
        }
        if expr.of_type == Type::Condition && matches!(at, Focus::Lane) && expr.uses.intersects(Uses::CELL) {
            return self.truth(expr, at);
        }
        if let Some(word) = self.hoisted_value(expr, at) {
            return Lowered::Number(word);
        }
        match &*expr.term {
            Term::Constant(value) => self.constant(value),
            Term::List(items) => Lowered::List(List::Items(items.iter().map(|item| self.value(item, at)).collect())),
            Term::Not(inner) => Lowered::Number(ir.not(self.number(inner, at))),
            Term::All(parts) if is_simple(expr) => {
                Lowered::Number(parts.iter().fold(1.into(), |all, part| ir.and(self.number(part, at), all)))
            }
            Term::Any(parts) if is_simple(expr) => {
                Lowered::Number(parts.iter().fold(0.into(), |any, part| ir.or(any, self.number(part, at))))
            }
            Term::All(_) | Term::Any(_) => self.truth(expr, at),
            Term::Chain(first, rest) => self.is_any_counted(first, rest).unwrap_or_else(|| self.chain(first, rest, at)),
            Term::If([condition, yes, no]) => self.either(condition, yes, no, at),
            Term::Call(function, arguments) => {
                let first = (self.value(&arguments[0], at), arguments[0].of_type);
                let second = arguments.get(1).map_or(first.clone(), |second| (self.value(second, at), second.of_type));
                self.apply(*function, first, second)
            }
            Term::Read(read) => self.read(expr, read, at),
        }
    }

    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)], at: Focus) -> Lowered {
        let mut left = (self.value(first, at), first.of_type);
        for (operator, operand) in rest {
            let of_type = operator.result(left.1, operand.of_type).expect("the operands' types are checked");
            let right = (self.value(operand, at), operand.of_type);
            left = (self.operate(*operator, left, right), of_type);
        }
        left.0
    }

    /// Lowers a condition as branches, and returns its value as 0 or 1.
    fn truth(&mut self, condition: &Expr, at: Focus) -> Lowered {
        let ir = self.ir;
        let (holds, done) = (ir.variable(0, (0, 1)), ir.label());
        self.test(condition, at, false, done);
        ir.set(holds, 1);
        ir.bind(done);
        Lowered::Number(ir.release(holds))
    }

    /// Lowers an `if` expression, as a select if both arms are simple and as branches otherwise.
    fn either(&mut self, condition: &Expr, yes: &Expr, no: &Expr, at: Focus) -> Lowered {
        let ir = self.ir;
        let list = yes.of_type.item().map(|_| self.new_list());
        if list.is_none() && is_simple(yes) && is_simple(no) && matches!(at, Focus::Cell(_)) {
            let (holds, first, second) = (self.number(condition, at), self.value(yes, at), self.value(no, at));
            let parts = [0, 1].map(|part| ir.select(holds, first.parts()[part], second.parts()[part]));
            return Lowered::from_parts(parts, yes.of_type);
        }
        let parts = [(); 2].map(|()| ir.variable(0, ANY));
        let (otherwise, done) = (ir.label(), ir.label());
        self.test(condition, at, false, otherwise);
        for (branch, next) in [(yes, otherwise), (no, done)] {
            match (self.value(branch, at), list) {
                (Lowered::List(items), Some(list)) => self.fill_list(list, &items, yes.of_type),
                (value, _) => {
                    for (part, word) in parts.into_iter().zip(value.parts()) {
                        ir.set(part, word);
                    }
                }
            }
            ir.jump(done);
            ir.bind(next);
        }
        let (second, first) = (ir.release(parts[1]), ir.release(parts[0]));
        list.map_or(Lowered::from_parts([first, second], yes.of_type), |list| Lowered::List(List::Host(list)))
    }

    /// Returns the cell that an offset leads to from the current one, or jumps to `outside` if there is none.
    pub fn target(&mut self, offset: &Expr, at: Focus, outside: Label) -> Word {
        let by = self.offset(offset, at);
        self.cell_at(self.cell(at), by, outside)
    }

    fn read(&mut self, expr: &Expr, read: &Read, at: Focus) -> Lowered {
        let ir = self.ir;
        Lowered::Number(match read {
            Read::Param(param) => {
                let parts = [0, 1].map(|part| ir.load_fixed(self.shared.map.at.params, 2 * param + part));
                let is_condition = expr.of_type == Type::Condition;
                return Lowered::from_parts(
                    parts.map(|part| if is_condition { ir.and(part, 1) } else { part }),
                    expr.of_type,
                );
            }
            Read::Var(var) => ir.get(self.state.vars[*var]),
            Read::Local(local) => return self.lowered(&self.locals[*local]),
            Read::Facing(eighths) => return Lowered::Offset(self.facing(ir.add(ir.get(self.state.heading), *eighths))),
            Read::Row => self.row(self.cell(at)),
            Read::Col => self.col(self.cell(at)),
            Read::Rows => self.rows(),
            Read::Cols => self.cols(),
            Read::Class(class) => self.has(*class, self.cell(at)),
            Read::Free(blocked) => ir.not(self.strictly(|lowerer| lowerer.number(blocked, at))),
            Read::Arrived => ir.and(self.has(GOAL, self.cell(at)), self.faces_goal()),
            Read::Agent => ir.eq(self.cell(at), ir.get(self.state.cell)),
            Read::Joined => {
                let joined = self.joined();
                self.bit(&joined, self.cell(at))
            }
            Read::Found => self.bit(&self.found(), self.cell(at)),
            Read::Is { .. } | Read::Outside(_) => return self.truth(expr, at),
            Read::ValueOf { class, offset } => {
                let cell = self.target(offset, at, self.failure);
                return self.value_of(*class, cell);
            }
            Read::At { offset, value } => {
                let cell = self.target(offset, at, self.failure);
                return self.value(value, Focus::Cell(cell));
            }
            Read::Count(condition) => {
                let cells = self.cells_where(condition);
                self.population(&cells)
            }
            Read::Sum { number, condition } => self.sum(number, condition),
            Read::CountAmong { condition, offsets } => self.count_among(condition, offsets, at),
            Read::Find { condition, skip_here } => {
                return Lowered::Offset(self.find(condition, *skip_here, self.cell(at)));
            }
            Read::Every(condition) => {
                let (from, cells) = (self.cell(at), self.cells_where(condition));
                return Lowered::List(List::Cells(from, self.copy_of_set(cells)));
            }
            Read::Block(first, second) => return Lowered::List(self.block(first, second, at)),
            Read::Distance(query) => return self.distance(expr, query, at),
            Read::Region(query) => self.region(expr, query, at),
        })
    }

    /// Returns whether the agent has the heading that the goal requires, which is true if it requires none.
    pub fn faces_goal(&self) -> Word {
        self.shape.goal_heading.map_or(1.into(), |wanted| self.ir.eq(self.ir.get(self.state.heading), wanted.eighths()))
    }

    /// Jumps to `to` if the truth of the condition equals `when`.
    pub fn test(&mut self, condition: &Expr, at: Focus, when: bool, to: Label) {
        let ir = self.ir;
        if !ir.is_reachable() {
            return;
        }
        if matches!(at, Focus::Lane) && condition.uses.intersects(Uses::CELL) {
            let lane = self.plane_at(self.shared.map.at.lane, false);
            let passing = self.new_filter(condition, Some(&lane));
            let passing = self.in_memory(&passing);
            let fails = i64::from(to == self.failure);
            let holds = self.call(Helper::Split, &[passing.start.into(), i64::from(when).into(), fails.into()]);
            return ir.branch(holds, when, to);
        }
        if let Some(holds) = self.hoisted_value(condition, at) {
            return ir.branch(holds, when, to);
        }
        let skip = ir.label();
        match &*condition.term {
            Term::Not(inner) => self.test(inner, at, !when, to),
            Term::Read(Read::Free(blocked)) => self.strictly(|lowerer| lowerer.test(blocked, at, !when, to)),
            Term::All(parts) | Term::Any(parts) if !is_simple(condition) => {
                let decisive = matches!(*condition.term, Term::Any(_));
                for part in parts {
                    self.test(part, at, decisive, if when == decisive { to } else { skip });
                }
                if when != decisive {
                    ir.jump(to);
                }
            }
            Term::Read(Read::Is { offset, condition }) => {
                let cell = self.target(offset, at, if when { skip } else { to });
                self.test(condition, Focus::Cell(cell), when, to);
            }
            Term::Read(Read::Outside(offset)) => {
                self.target(offset, at, if when { to } else { skip });
                if !when {
                    ir.jump(to);
                }
            }
            _ => ir.branch(self.number(condition, at), when, to),
        }
        ir.bind(skip);
    }

    /// Returns the precomputed value of an expression, if it can be hoisted and is costly enough to be worth it.
    fn hoisted_value(&mut self, expr: &Expr, at: Focus) -> Option<Word> {
        if expr.uses.intersects(Uses::WHOLE_ROOM) && !expr.uses.intersects(Uses::CELL) {
            let address = self.hoist(expr, Hoisted::Number)?;
            let number = self.ir.load_fixed(address, 0);
            return Some(if expr.of_type == Type::Condition { self.ir.and(number, 1) } else { number });
        }
        let plane = self.hoisted_for_one_cell(expr)?;
        Some(self.bit(&plane, self.cell(at)))
    }
}
