//! Lowers the steps of an action. The rule's code is flat, so its block structure is recovered from its jumps.

use std::ops::Range;

use super::choices::{ChoiceOptions, value_type};
use super::lowerer::{CellSet, CellStore, Focus, List, Local, Lowered, Lowerer, Purpose};
use crate::base::outcome::Outcome;
use crate::engine::ir::{ANY, Variable};
use crate::engine::program::memory::Helper;
use crate::language::rule::expr::Expr;
use crate::language::rule::tiles::ClassId;
use crate::language::rule::{ActionTotal, ForValues, Op};

/// A `while` checks for a repeated state, and counts its work, once in this many rounds.
pub(in crate::engine::program) const ROUNDS_BETWEEN_CHECKS: i64 = 16;

impl Lowerer<'_> {
    pub fn steps(&mut self, Range { start: mut next, end }: Range<usize>) {
        while next < end && self.ir.is_reachable() {
            next = self.step(next);
        }
    }

    /// Returns the step that the one at `at` may jump to.
    fn target_of(&self, at: usize) -> usize {
        *self.rule.code[at].op.clone().target_mut().expect("this step of a block is a jump")
    }

    /// Returns the body of the loop whose head is at `head`, without the jump back.
    fn body_after(&self, head: usize) -> Range<usize> {
        head + 1..self.target_of(head) - 1
    }

    /// Returns the variables that a loop over these steps must carry.
    pub fn carried_over(&self, steps: &Range<usize>) -> Vec<Variable> {
        let (steps, mut carried) = (&self.rule.code[steps.clone()], self.changing_variables());
        for (total, variable) in [(ActionTotal::Cost, self.state.cost), (ActionTotal::Earned, self.state.earned)] {
            if steps.iter().any(|step| step.op.adds_to() == Some(total)) {
                carried.push(variable);
            }
        }
        carried
    }

    /// Lowers a step or a whole block, and returns the number of the step after it.
    fn step(&mut self, number: usize) -> usize {
        let (ir, at) = (self.ir, self.focus());
        let mut op = self.rule.code[number].op.clone();
        // The values of an `every` or a `chance` may read its earlier names, so they are folded as those become known.
        if !matches!(op, Op::Every { .. } | Op::Chance { .. }) {
            for expr in op.expressions_mut() {
                *expr = self.fold(expr);
            }
        }
        match op {
            Op::Unless { condition, skip_to } => {
                let (otherwise, done, end) = (ir.label(), ir.label(), self.target_of(skip_to - 1));
                self.test(&condition, at, false, otherwise);
                self.steps(number + 1..skip_to - 1);
                ir.jump(done);
                ir.bind(otherwise);
                self.steps(skip_to..end);
                ir.bind(done);
                return end;
            }
            Op::Try { otherwise } => return self.attempt(number + 1..otherwise - 1),
            Op::Loop { .. } => self.repeat_while(number + 1),
            Op::Every { ref choices, first_local } => self.every(choices, first_local, self.body_after(number + 1)),
            Op::Chance { ref choices, first_local, ref weight } => self.draw(choices, first_local, weight),
            Op::Each { ref classes, ref offset, only_there: false } => {
                self.each(classes, offset, self.body_after(number + 1))
            }
            Op::Each { ref classes, ref offset, .. } => {
                self.each_at(classes, offset, None, self.body_after(number + 1))
            }
            Op::Group { ref classes, ref at, ref with } => {
                self.each_at(classes, at, Some(with), self.body_after(number + 1))
            }
            Op::Goto(_) | Op::End | Op::EndTry { .. } | Op::NextPiece { .. } | Op::NextCombination { .. } => {
                unreachable!("it is lowered with the block that it belongs to")
            }
            Op::Turn(ref to) => {
                let to = self.offset(to, at);
                let heading = self.direction_of(to);
                ir.branch(ir.and(heading, 8 / i64::from(self.rule.headings) - 1), true, self.bailout);
                ir.set(self.state.heading, heading);
            }
            Op::Move(ref by) => self.move_along(by),
            Op::Jump(ref by) => {
                let by = self.offset(by, at);
                ir.when(ir.or(by.dy, by.dx), || self.travel(by, 1.into()));
            }
            Op::Set { var, ref to } => {
                let number = self.number(to, at);
                ir.set(self.state.vars[var], ir.add(self.field_in_range(number, var), self.shape.vars[var].low));
            }
            Op::Let { local, ref be } => {
                let value = match be.as_constant() {
                    Some(value) => Local::Known(value.clone()),
                    None => Local::Computed(self.value(be, at)),
                };
                self.locals.truncate(local);
                self.locals.push(value);
            }
            Op::Put { class, at: ref offset, member } => {
                let cell = self.target(offset, at, self.failure);
                if member { self.mark(class, cell, None) } else { self.clear(class, cell) }
            }
            Op::Mark { class, at: ref offset, ref value } => {
                let (cell, value) = (self.target(offset, at, self.failure), self.value(value, at));
                self.mark(class, cell, Some(self.field_for(class, &value)));
            }
            Op::SetClass { class, ref to } => self.set_class(class, to),
            Op::SetValues { class, ref to, ref condition } => self.set_values(class, to, condition),
            Op::Pay(ref amount) | Op::Earn(ref amount) => {
                let total = if matches!(op, Op::Pay(_)) { self.state.cost } else { self.state.earned };
                let amount = self.number(amount, at);
                ir.set(total, ir.checked_add(ir.get(total), amount, self.bailout));
            }
            Op::Require(ref condition) => self.test(condition, at, false, self.failure),
            Op::Stop(ref outcome) if self.purpose == Purpose::Trace => {
                ir.branch(ir.lt(ir.get(self.state.cost), 0), true, self.bailout);
                ir.jump(if *outcome == Outcome::Fail { self.failure } else { self.bailout });
            }
            Op::Stop(_) => {
                ir.set(self.state.stop, number + 1);
                ir.jump(self.action_end);
            }
        }
        let has_body = matches!(op, Op::Loop { .. } | Op::Every { .. } | Op::Each { .. } | Op::Group { .. });
        if has_body { self.target_of(number + 1) } else { number + 1 }
    }

    /// Lowers a `try`, and returns the number of the step after its `else`.
    fn attempt(&mut self, body: Range<usize>) -> usize {
        let (ir, end) = (self.ir, self.target_of(body.end));
        // A lane cannot be rolled back.
        self.give_up_lane();
        let (checkpoint, failed, done) = (self.checkpoint(false), ir.label(), ir.label());
        self.failing_to(failed, |lowerer| lowerer.steps(body.clone()));
        ir.jump(done);
        ir.bind(failed);
        self.roll_back(&checkpoint);
        self.steps(body.end + 1..end);
        ir.bind(done);
        end
    }

    /// Lowers a `while` whose test is the step at `test`. The loop fails if it returns to an earlier state.
    fn repeat_while(&mut self, test: usize) {
        let (ir, body) = (self.ir, self.body_after(test));
        let Op::Unless { condition, .. } = &self.rule.code[test].op else {
            unreachable!("a loop begins with its test")
        };
        // The cells of a lane would each take their own number of rounds.
        self.give_up_lane();
        let (number, rounds) = (self.shared.map.loops, ir.variable(0, ANY));
        self.shared.map.loops += 1;
        ir.repeat(&[self.carried_over(&body), vec![rounds]].concat(), |exit| {
            ir.set(rounds, ir.add(ir.get(rounds), 1));
            ir.when_rarely(ir.eq(ir.and(ir.get(rounds), ROUNDS_BETWEEN_CHECKS - 1), 0), || {
                let scalars: Vec<_> = self.changing_variables().into_iter().map(|variable| ir.get(variable)).collect();
                let stored = self.spill(&scalars);
                let arguments = [number.into(), ir.get(rounds), stored.start.into(), scalars.len().into()];
                ir.branch(self.call(Helper::Round, &arguments), true, self.failure);
            });
            // An outer loop counts every round, or nests of short loops could run for any time without reaching a
            // check.
            if self.rule.code[body.clone()].iter().any(|step| matches!(step.op, Op::Loop { .. })) {
                self.spend(1);
            }
            self.test(&self.fold(condition), self.focus(), false, exit);
            self.steps(body);
        });
        ir.release(rounds);
    }

    /// Lowers an `every`, which runs its body for each combination of its names' values.
    fn every(&mut self, choices: &[ForValues], first_local: usize, body: Range<usize>) {
        let (ir, carried) = (self.ir, self.carried_over(&body));
        let is_constant = |choice: &ForValues| choice.expressions().iter().all(|expr| expr.as_constant().is_some());
        if choices[1..].iter().all(is_constant) {
            return self.combinations(choices, first_local, &carried, &mut |lowerer| lowerer.steps(body.clone()));
        }
        // The values of the later names depend on the state before the first round, so all are listed first.
        let list = self.new_list();
        self.call(Helper::ListClear, &[list.into()]);
        self.combinations(choices, first_local, &[], &mut |lowerer| {
            for local in &lowerer.locals[first_local..] {
                lowerer.push(list, &lowerer.lowered(local));
            }
        });
        ir.count_up(ir.div(self.length(&List::Host(list)), choices.len()), &carried, |round| {
            self.poll_periodically(round);
            for (name, choice) in choices.iter().enumerate() {
                let value = self.host_item(list, ir.add(ir.mul(round, choices.len()), name), value_type(choice));
                self.locals.push(Local::Computed(value));
            }
            self.steps(body);
        });
    }

    /// Lowers a `chance` step. The host keeps its combinations, and says which of them the current run draws.
    fn draw(&mut self, choices: &[ForValues], first_local: usize, weight: &Expr) {
        let ir = self.ir;
        ir.when(self.call(Helper::BeginDraw, &[]), || {
            self.combinations(choices, first_local, &[], &mut |lowerer| {
                // A weight that is missing or negative is rare, and is left to the reference interpreter.
                let weight = lowerer.strictly(|lowerer| lowerer.number(&lowerer.fold(weight), lowerer.focus()));
                ir.branch(ir.lt(weight, 0), true, lowerer.bailout);
                for local in &lowerer.locals[first_local..] {
                    lowerer.call(Helper::Offer, &lowerer.lowered(local).parts());
                }
                lowerer.call(Helper::Weigh, &[weight]);
            });
        });
        let drawn = self.buffer(2 * choices.len());
        ir.branch(self.call(Helper::Draw, &[drawn.start.into()]), false, self.failure);
        self.locals.truncate(first_local);
        for (name, choice) in choices.iter().enumerate() {
            let parts = [0, 1].map(|part| ir.load(drawn.start, 2 * name + part));
            self.locals.push(Local::Computed(Lowered::from_parts(parts, value_type(choice))));
        }
    }

    /// Lowers nested loops over the values of `choices`, binding them to the locals from `local` on.
    fn combinations(
        &mut self,
        choices: &[ForValues],
        local: usize,
        carried: &[Variable],
        body: &mut dyn FnMut(&mut Self),
    ) {
        let Some((choice, later)) = choices.split_first() else { return body(self) };
        self.choose(choice, ChoiceOptions { local, drops_repeats: false, carried }, &mut |lowerer, _, _| {
            lowerer.combinations(later, local + 1, carried, body);
        });
    }

    /// Replaces the cells of a class. Those that stay keep their values, and it is a fault to add a cell to a class
    /// that keeps values.
    fn set_class(&mut self, class: ClassId, to: &Expr) {
        let (store, cells) = (self.layer_plane(class), self.cells_where(to));
        let (before, after) = (self.contents(&store), self.as_plane(&cells));
        if self.rule.kept_values(class).is_some() {
            let added = self.combine(Helper::AndNot, &after, &before);
            self.ir.branch(self.is_empty(&added), false, self.bailout);
            let removed = CellSet::Plane(self.combine(Helper::AndNot, &before, &after));
            self.for_each_cell(&removed, &self.changing_variables(), |lowerer, cell| {
                lowerer.set_value_field(class, cell, 0.into());
            });
        }
        self.assign(&store, &after);
    }

    /// Sets a class's value in each cell that meets a condition, and adds those cells to the class. The values are
    /// written to a copy, since every cell must be read before any is changed.
    fn set_values(&mut self, class: ClassId, to: &Expr, condition: &Expr) {
        let kept = self.rule.kept_values(class).expect("a step gives it a value");
        let (members, values, cells) =
            (self.layer_plane(class), self.state.values[kept].clone(), self.cells_where(condition));
        let copies: Vec<_> = values.iter().map(|digit| self.writable(&self.contents(digit))).collect();
        let carried: Vec<_> = copies.iter().filter_map(CellStore::variable).collect();
        self.for_each_cell(&cells, &carried, |lowerer, cell| {
            let value = lowerer.strictly(|lowerer| lowerer.value(to, Focus::Cell(cell)));
            lowerer.set_digits(kept, &copies, cell, lowerer.field_for(class, &value), false);
        });
        for (digit, copy) in values.iter().zip(copies).rev() {
            self.assign(digit, &self.release(copy));
        }
        let cells = self.as_plane(&cells);
        let all = self.combine(Helper::Or, &self.contents(&members), &cells);
        self.assign(&members, &all);
    }
}
