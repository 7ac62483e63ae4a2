//! Lowers the entry points of a program, which are the functions that a machine calls.

use super::actions::deadline_of;
use super::lowerer::{Lowerer, ProgramContext, Purpose};
use crate::base::decimal::Decimal;
use crate::engine::ir::{ANY, Function, Variable, Word};
use crate::engine::program::layout::StateLayout;
use crate::engine::program::memory::{
    BATCH, COUNT, EPOCH, Helper, LOGGED, MAX_BATCH, MemoryMap, OUTPUT_WORDS, RESULTS, TAG_FAMILY, TAG_STOP, WATCHED,
    WRITTEN,
};
use crate::engine::program::shape::Shape;
use crate::language::rule::expr::Uses;
use crate::language::rule::{CheckedRule, ForValues, Mode, Op};

/// A rule, lowered for one shape of room. All threads share it.
pub(crate) struct Program {
    pub shape: Shape,
    pub layout: StateLayout,
    /// The cost of every action in billionths, if they all have the same.
    pub uniform_cost: Option<i64>,
    pub has_stop_or_deadline: bool,
    /// The size of one unit of the deadline in billionths, if the rule has a deadline.
    pub(in crate::engine::program) deadline_unit: Option<i128>,
    pub(in crate::engine::program) map: MemoryMap,
    /// The function that tests `until` in each state of the batch, and returns a bit for each.
    pub(in crate::engine::program) until: Function,
    /// The function that computes the deadline of each state of the batch.
    pub(in crate::engine::program) deadline: Function,
    /// The function that writes the successors of each state of the batch.
    pub(in crate::engine::program) expand: Function,
    /// The function that evaluates the guide. It and the next three work on the machine's own state, not on the batch.
    pub(in crate::engine::program) guide: Option<Function>,
    pub(in crate::engine::program) reports: Option<Function>,
    pub(in crate::engine::program) walk: Option<Function>,
    pub(in crate::engine::program) trace: Option<Function>,
}

impl Program {
    /// Lowers a rule for one shape. Returns `None` if a required function would be too large.
    pub fn lower(rule: &CheckedRule, shape: Shape) -> Option<Self> {
        let layout = StateLayout::new(rule, &shape);
        let mut shared = ProgramContext { map: MemoryMap::new(&layout, rule), ..Default::default() };
        let mut lower = |purpose, body: fn(&mut Lowerer)| {
            Some(Lowerer::function(rule, &shape, &layout, &mut shared, purpose, body)?.0)
        };
        let until = lower(Purpose::Expand, |lowerer| lowerer.test_batch())?;
        let deadline = lower(Purpose::Expand, |lowerer| lowerer.find_deadlines())?;
        let expand = lower(Purpose::Expand, |lowerer| lowerer.expand_batch())?;
        let walk = if rule.mode == Mode::Walk && !rule.has_chance {
            Some(lower(Purpose::Walk, |lowerer| lowerer.walk())?)
        } else {
            None
        };
        let trace = if is_traceable(rule) { lower(Purpose::Trace, |lowerer| lowerer.trace()) } else { None };
        let has_lists = rule.reports.iter().any(|(_, report)| report.of_type.item().is_some());
        let reports = if has_lists { None } else { lower(Purpose::Expand, |lowerer| lowerer.report()) };
        let guide = if shape.has_guide { lower(Purpose::Expand, |lowerer| lowerer.guide()) } else { None };
        let first_cost = shared.costs.first().copied().unwrap_or(Some(0));
        Some(Self {
            uniform_cost: if shared.costs.iter().all(|&cost| cost == first_cost) { first_cost } else { None },
            has_stop_or_deadline: rule.deadline.is_some()
                || rule.code.iter().any(|step| matches!(step.op, Op::Stop(_))),
            deadline_unit: deadline_of(rule).map(|(_, is_whole)| if is_whole { Decimal::SCALE } else { 1 }),
            map: shared.map,
            shape,
            layout,
            until,
            deadline,
            expand,
            guide,
            reports,
            walk,
            trace,
        })
    }

    pub(in crate::engine::program) fn functions(&self) -> impl Iterator<Item = &Function> {
        let preparations = self.map.preparations.iter().map(|preparation| &preparation.function);
        let optional = [&self.guide, &self.reports, &self.walk, &self.trace].into_iter().flatten();
        [&self.until, &self.deadline, &self.expand].into_iter().chain(optional).chain(preparations)
    }

    /// Returns the number of bytecode steps in all the program's functions.
    pub fn size(&self) -> usize {
        self.functions().map(Function::size).sum()
    }

    #[cfg(test)]
    pub fn has_machine_code(&self) -> bool {
        self.functions().any(Function::has_machine_code)
    }

    /// Returns whether the program's actions can be run for all the agent's cells at once.
    pub fn can_trace(&self) -> bool {
        self.trace.is_some()
    }
}

/// Returns whether a rule suits tracing: it is a search without chance, and it has the same actions and sees the same
/// room wherever the agent is.
fn is_traceable(rule: &CheckedRule) -> bool {
    let mut choices = rule.actions.iter().flat_map(|action| &action.choices).flat_map(ForValues::expressions);
    rule.has_agent
        && !rule.has_chance
        && rule.mode != Mode::Walk
        && !rule.uses.intersects(Uses::AGENT | Uses::VISITED)
        && !choices.any(|values| values.uses.intersects(Uses::CELL))
}

impl Lowerer<'_> {
    /// Lowers a loop over the states of the batch. `body` receives the position of each.
    fn for_each_state(&mut self, carried: &[Variable], body: impl FnOnce(&mut Self, Word)) {
        let ir = self.ir;
        let variables = ir.snapshot();
        ir.count_up(ir.clamp(ir.load_fixed(COUNT, 0), (0, MAX_BATCH as i64)), carried, |place| {
            self.begin_state();
            self.unpack(BATCH, ir.mul(place, self.layout.scalar_words));
            body(self, place);
            ir.restore(&variables[..variables.len() - carried.len()]);
        });
    }

    fn until(&mut self) -> Word {
        self.strictly(|lowerer| lowerer.number(&lowerer.fold(&lowerer.rule.until), lowerer.focus()))
    }

    fn test_batch(&mut self) {
        let (ir, holding) = (self.ir, self.ir.variable(0, ANY));
        self.for_each_state(&[holding], |lowerer, place| {
            let holds = lowerer.until();
            ir.set(holding, ir.or(ir.get(holding), ir.shl(holds, place)));
        });
        ir.store(RESULTS, 0, ir.release(holding));
    }

    fn find_deadlines(&mut self) {
        self.for_each_state(&[], |lowerer, place| lowerer.ir.store(RESULTS, place, lowerer.deadline()));
    }

    fn expand_batch(&mut self) {
        let ir = self.ir;
        self.for_each_state(&[], |lowerer, from| {
            lowerer.each_action(&mut |lowerer, action, probability| {
                let written = lowerer.write_successor(from, action, probability);
                ir.store(WRITTEN, 0, written);
                ir.when_rarely(ir.lt(OUTPUT_WORDS - 1, written), || _ = lowerer.call(Helper::Flush, &[]));
            });
        });
    }

    fn guide(&mut self) {
        self.begin_state();
        self.unpack(self.shared.map.at.state, 0.into());
        let number = self.strictly(|lowerer| lowerer.number(&lowerer.fold(&lowerer.rule.guide()), lowerer.focus()));
        self.ir.store(RESULTS, 0, number);
    }

    fn report(&mut self) {
        self.begin_state();
        self.unpack(self.shared.map.at.state, 0.into());
        for (place, (_, report)) in self.rule.reports.iter().enumerate() {
            let value = self.value(&self.fold(report), self.focus());
            self.ir.store_all(self.shared.map.at.reports, 2 * place, &value.parts());
        }
    }

    /// Lowers a walk, which repeatedly takes the first action that applies and changes the state in place. It pauses
    /// before a step that would end the walk.
    ///
    /// The function's results are the number of steps and their total cost. If it was asked for a single step, the
    /// header of that successor follows them.
    fn walk(&mut self) {
        let (ir, state) = (self.ir, self.shared.map.at.state);
        self.unpack(state, 0.into());
        // The loop changes the state, so the words that it was unpacked from cannot be reused.
        self.state.words.clear();
        let (most, watched) = (ir.load_fixed(COUNT, 0), ir.load_fixed(WATCHED, 0));
        let is_single = ir.lt(watched, 0);
        let (steps, total) = (ir.variable(0, ANY), ir.variable(0, ANY));
        ir.repeat(&[self.changing_variables(), vec![steps, total]].concat(), |pause| {
            self.begin_state();
            ir.when(ir.not(is_single), || {
                ir.branch(ir.or(ir.eq(ir.get(steps), most), ir.eq(ir.get(self.state.cell), watched)), true, pause);
                ir.branch(self.until(), true, pause);
            });
            let (before, taken, refused) = (self.checkpoint(true), ir.label(), ir.label());
            self.each_action(&mut |lowerer, action, _| {
                lowerer.deadline_after_action();
                let (cost, stop) = (ir.get(lowerer.state.cost), ir.get(lowerer.state.stop));
                ir.when_rarely(is_single, || {
                    let tag = ir.or((action.family as i64) << TAG_FAMILY, ir.shl(stop, TAG_STOP as usize));
                    let earned = ir.get(lowerer.state.earned);
                    ir.store_all(RESULTS + 2, 0, &[tag, action.member, cost, 0.into(), earned]);
                    ir.set(steps, 1);
                    ir.jump(pause);
                });
                ir.branch(stop, true, refused);
                ir.set(total, ir.checked_add(ir.get(total), cost, lowerer.bailout));
                ir.jump(taken);
            });
            ir.bind(refused);
            self.roll_back(&before);
            ir.jump(pause);
            ir.bind(taken);
            ir.set(steps, ir.add(ir.get(steps), 1));
            ir.set(self.state.cost, 0);
            ir.set(self.state.earned, 0);
            ir.set(self.state.stop, 0);
            ir.store(LOGGED, 0, 0);
            if !self.shared.map.queries.is_empty() {
                ir.store(EPOCH, 0, ir.add(ir.load(EPOCH, 0), 1));
            }
        });
        ir.store(RESULTS, 1, ir.release(total));
        ir.store(RESULTS, 0, ir.release(steps));
        ir.store_all(state, 0, &self.pack());
    }

    /// Lowers the trace, which stores the cells in which `until` holds and then runs each action on a lane of all
    /// cells.
    fn trace(&mut self) {
        self.begin_state();
        self.unpack(self.shared.map.at.state, 0.into());
        let ends = self.new_filter(&self.fold(&self.rule.until), None);
        self.copy_to(self.shared.map.at.marked, &ends);
        self.each_action(&mut |lowerer, action, _| {
            lowerer.write_successor(0.into(), action, None);
            lowerer.call(Helper::FinishLane, &[]);
        });
    }
}
