//! Lowers the actions of a state. There is one for each combination of `for` values, tried in the order that ranks
//! them.

use super::choices::ChoiceOptions;
use super::lowerer::{Lowerer, Purpose};
use crate::base::outcome::Outcome;
use crate::base::value::BuiltInFunction;
use crate::engine::ir::{ANY, Word};
use crate::engine::program::memory::{
    COPIES_ARRAYS, HEADER_WORDS, Helper, LOGGED, OUTPUT_WORDS, TAG_CHANGED, TAG_FAMILY, TAG_STOP, WRITTEN,
};
use crate::language::rule::expr::{Expr, Read, Term, Uses};
use crate::language::rule::tiles::ClassId;
use crate::language::rule::{CheckedRule, Op, Step};

/// An action whose first `depth` `for` names have been given values.
#[derive(Clone, Copy)]
pub(super) struct PartialAction {
    pub family: usize,
    /// The action's number within its family, as far as the names so far decide it. Each name is a mixed-radix digit.
    pub member: Word,
    /// The weight of the next name's digit in `member`.
    scale: Word,
    depth: usize,
    /// The first step that has not been lowered yet.
    entry: usize,
}

/// A callback that lowers the code to run once an action has a result. If that code falls through, the action is undone
/// and the next is tried. Under a rule with chance, the word holds the bits of the result's probability.
type OnResult<'b, 'a> = &'b mut dyn FnMut(&mut Lowerer<'a>, PartialAction, Option<Word>);

/// Returns the rule's deadline, and whether it is a whole number. A whole number is not converted to billionths, since
/// `far` would then nearly overflow a word.
pub(in crate::engine::program) fn deadline_of(rule: &CheckedRule) -> Option<(&Expr, bool)> {
    rule.deadline.as_ref().map(|deadline| match &*deadline.term {
        Term::Call(BuiltInFunction::Widen, whole) => (&whole[0], true),
        _ => (deadline, false),
    })
}

impl<'a> Lowerer<'a> {
    /// Lowers every action of the rule in turn, with `on_result` after each one that succeeds.
    pub fn each_action(&mut self, on_result: OnResult<'_, 'a>) {
        let kept_words = self.leading_sets().len() * self.layout.plane_words();
        self.cached_sets =
            (kept_words > 0 && self.purpose != Purpose::Walk).then(|| self.shared.map.allocate(1 + kept_words));
        if let Some(are_known) = self.cached_sets {
            self.ir.store(are_known, 0, 0);
        }
        for (family, action) in self.rule.actions.iter().enumerate() {
            self.locals.clear();
            self.names(
                PartialAction { family, member: 0.into(), scale: 1.into(), depth: 0, entry: action.entry },
                on_result,
            );
        }
    }

    /// Lowers a loop over the values of the next `for` name, with the loops for the later names nested inside it.
    fn names(&mut self, mut partial: PartialAction, on_result: OnResult<'_, 'a>) {
        let (ir, choices) = (self.ir, &self.rule.actions[partial.family].choices[partial.depth..]);
        let Some(choice) = choices.first() else { return self.action(partial, on_result) };
        // A `when` that reads none of the remaining names is tested once for all their values. Those values must be
        // constants, because they are skipped when the test fails, and a fault in them would be missed.
        let skip = ir.label();
        let is_known =
            |expr: &Expr| !expr.has_read(&|read| matches!(*read, Read::Local(local) if local >= partial.depth));
        let is_constant = |expr: &Expr| is_known(expr) && self.fold(expr).as_constant().is_some();
        if let Op::Require(when) = &self.rule.code[partial.entry].op
            && self.purpose != Purpose::Trace
            && is_known(when)
            && choices.iter().flat_map(|choice| choice.expressions()).all(is_constant)
        {
            self.failing_to(skip, |lowerer| lowerer.test(&lowerer.fold(when), lowerer.focus(), false, skip));
            partial.entry += 1;
        }
        let options = ChoiceOptions { local: partial.depth, drops_repeats: true, carried: &[] };
        self.choose(choice, options, &mut |lowerer, place, count| {
            let member =
                ir.checked_add(partial.member, ir.checked_mul(partial.scale, place, lowerer.bailout), lowerer.bailout);
            let scale = if choices.len() > 1 { ir.checked_mul(partial.scale, count, lowerer.bailout) } else { count };
            lowerer.names(PartialAction { member, scale, depth: partial.depth + 1, ..partial }, on_result);
        });
        ir.bind(skip);
    }

    /// Lowers an action whose names all have values. An action with chance is run once for each sequence of draws, and
    /// if any run fails, a final result of probability 0 reports that.
    fn action(&mut self, partial: PartialAction, on_result: OnResult<'_, 'a>) {
        let ir = self.ir;
        if !self.rule.has_chance {
            return self.run_once(partial, on_result);
        }
        self.call(Helper::FirstRun, &[]);
        ir.repeat(&[], |exit| {
            self.run_once(partial, on_result);
            ir.branch(self.call(Helper::NextRun, &[]), false, exit);
        });
        ir.when(self.call(Helper::HasFailed, &[]), || on_result(self, partial, Some(0.into())));
    }

    /// Lowers one run of an action: its steps, the rule's `after`, the code of `on_result`, and then the rollback.
    fn run_once(&mut self, partial: PartialAction, on_result: OnResult<'_, 'a>) {
        let (ir, outer, is_traced) = (self.ir, self.bailout, self.purpose == Purpose::Trace);
        let (checkpoint, done) = (self.checkpoint(true), ir.label());
        if is_traced {
            self.bailout = ir.label();
            self.call(Helper::BeginLane, &[]);
        }
        self.action_end = ir.label();
        self.failing_to(done, |lowerer| {
            // The rule's code has `after` first, and then each action. The last step of each is a jump, which is left
            // out.
            lowerer.steps(partial.entry..lowerer.rule.steps_of(partial.family).end - 1);
            let shared = if lowerer.has_moved_only_agent(&checkpoint) { lowerer.shared_sets() } else { 0 };
            lowerer.steps(shared..lowerer.rule.actions[0].entry - 1);
        });
        ir.bind(self.action_end);
        let cost = ir.get(self.state.cost);
        ir.branch(ir.lt(cost, 0), true, self.bailout);
        if ir.is_reachable() {
            if self.purpose == Purpose::Expand {
                self.shared.costs.push(cost.constant());
            }
            let probability = self.rule.has_chance.then(|| self.call(Helper::FinishRun, &[]));
            on_result(self, partial, probability);
        }
        if is_traced {
            ir.jump(done);
            ir.bind(std::mem::replace(&mut self.bailout, outer));
            self.call(Helper::GiveUpLane, &[]);
        }
        ir.bind(done);
        if is_traced {
            self.call(Helper::EndLane, &[]);
        }
        self.roll_back(&checkpoint);
    }

    /// Returns the classes that the first steps of `after` set without reading the agent's cell.
    fn leading_sets(&self) -> Vec<ClassId> {
        let class = |step: &Step| match step.op {
            Op::SetClass { class, ref to } if !to.uses.intersects(Uses::AGENT) => Some(class),
            _ => None,
        };
        self.rule.code.iter().map_while(class).take_while(|&class| self.rule.kept_values(class).is_none()).collect()
    }

    /// Lowers the steps that `leading_sets` finds, and returns their number. They have the same result after every
    /// action that has changed only the agent's cell. So the first such action of a state caches their planes and the
    /// others copy them, and a world that moves by itself is computed once for each state.
    fn shared_sets(&mut self) -> usize {
        let Some(are_known) = self.cached_sets else { return 0 };
        let (ir, classes, words) = (self.ir, self.leading_sets(), self.layout.plane_words());
        let (known, done, planes) = (ir.label(), ir.label(), classes.iter().zip((are_known + 1..).step_by(words)));
        ir.branch(ir.load(are_known, 0), true, known);
        self.steps(0..classes.len());
        for (&class, kept) in planes.clone() {
            self.copy_to(kept, &self.contents(&self.layer_plane(class)));
        }
        ir.store(are_known, 0, 1);
        ir.jump(done);
        ir.bind(known);
        for (&class, kept) in planes {
            self.assign(&self.layer_plane(class), &self.plane_at(kept, false));
        }
        ir.bind(done);
        classes.len()
    }

    /// Returns the deadline in the current state.
    pub fn deadline(&mut self) -> Word {
        let Some((deadline, _)) = deadline_of(self.rule) else { return 0.into() };
        self.strictly(|lowerer| lowerer.number(&lowerer.fold(deadline), lowerer.focus()))
    }

    /// Returns the deadline after an action, or `i64::MAX` if the action ended with `stop fail`.
    pub fn deadline_after_action(&mut self) -> Word {
        let ir = self.ir;
        let (deadline, done) = (ir.variable(i64::MAX, ANY), ir.label());
        for (number, step) in self.rule.code.iter().enumerate() {
            if matches!(step.op, Op::Stop(Outcome::Fail)) && self.rule.deadline.is_some() {
                ir.branch(ir.eq(ir.get(self.state.stop), number + 1), true, done);
            }
        }
        ir.set(deadline, self.deadline());
        ir.bind(done);
        ir.release(deadline)
    }

    /// Writes the current state as a successor of the one at `from` in the batch, and returns the new length of the
    /// output.
    pub fn write_successor(
        &mut self,
        from: Word,
        PartialAction { family, member, .. }: PartialAction,
        probability: Option<Word>,
    ) -> Word {
        let (ir, layout, output) = (self.ir, self.layout, self.shared.map.at.output);
        let has_deadline = self.rule.deadline.is_some() && self.purpose != Purpose::Trace;
        let deadline = has_deadline.then(|| self.deadline_after_action());
        let written = ir.and(ir.load(WRITTEN, 0), OUTPUT_WORDS - 1);
        let has_changed = if layout.has_arrays() { ir.ne(ir.load(LOGGED, 0), 0) } else { 0.into() };
        let of_action = ir.or((family as i64) << TAG_FAMILY, ir.shl(ir.get(self.state.stop), TAG_STOP as usize));
        let tag = ir.or(ir.or(from, of_action), ir.shl(has_changed, TAG_CHANGED as usize));
        ir.store_all(output, written, &[tag, member, ir.get(self.state.cost)]);
        if let Some(word) = deadline.or(probability) {
            ir.store(output + 3, written, word);
        }
        if self.rule.has_earn {
            ir.store(output + HEADER_WORDS - 1, written, ir.get(self.state.earned));
        }
        ir.store_all(output + HEADER_WORDS, written, &self.pack());
        if layout.has_arrays() {
            let (to, arrays) =
                (output + HEADER_WORDS + layout.scalar_words, self.shared.map.at.state + layout.scalar_words);
            ir.when(ir.or(has_changed, ir.load_fixed(COPIES_ARRAYS, 0)), || {
                self.copy_words((to, written), arrays, layout.width - layout.scalar_words);
            });
        }
        ir.add(written, HEADER_WORDS + layout.width)
    }
}
