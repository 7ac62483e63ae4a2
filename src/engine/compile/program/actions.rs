//! A rule's actions, compiled, and trying each in turn.

use std::sync::Arc;

use super::compiler::{Code, Compiler, Condition, ListCode};
use super::machine::Machine;
use super::steps::{Operand, Steps};
use super::word::{Trap, unless_missing};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::outcome::Outcome;
use crate::base::value::Function;
use crate::engine::compile::specialise::{Names, specialise};
use crate::language::rule::expr::{Expr, Term, Uses};
use crate::language::rule::{CheckedRule, Choice, Mode, Op};
use crate::language::semantics::Setting;
use crate::language::transitions::{ActionId, Then, Transition};

pub(crate) struct Program {
    pub(super) steps: Steps,
    actions: Vec<Names<Values>>,
    pub(super) until: Condition,
    /// With what one of its units is in billionths, since `far` in those would not leave room for a sum.
    deadline: Option<(Operand, i128)>,
    locals: usize,
    /// Whether the actions of a state, and what their steps see of the room, are the same wherever the agent is.
    pub(super) can_shift: bool,
    pub has_after: bool,
    /// How many a machine needs.
    pub slots: usize,
    /// In terms, roughly.
    pub size: usize,
}

enum Values {
    Range(Code, Code),
    Items(Vec<Code>),
    List(ListCode),
}

/// Sees the machine's owner in the state after an action that applied.
type Visit<'v, Owner> = dyn FnMut(&Owner, Transition) -> Result<Then, Abort> + 'v;

/// An action whose first few `for` names have values.
#[derive(Clone, Copy)]
struct Partial {
    /// As far as those names decide it.
    action: ActionId,
    depth: usize,
    /// What one step of the next name adds to the member.
    scale: u64,
}

impl Partial {
    /// With the value at `place`, among `count`, for the next name.
    #[inline]
    fn with(self, place: u64, count: u64) -> Result<Self, Trap> {
        let member = self.scale.checked_mul(place).and_then(|more| more.checked_add(self.action.member));
        let action = ActionId { member: member.ok_or(Trap::Unsure)?, ..self.action };
        Ok(Self { action, depth: self.depth + 1, scale: self.scale.saturating_mul(count) })
    }
}

impl Compiler {
    fn names(&mut self, names: &Names<Choice>) -> Names<Values> {
        match names {
            Names::Done(entry) => Names::Done(*entry),
            Names::Fixed(each) => Names::Fixed(each.iter().map(|rest| self.names(rest)).collect()),
            Names::Open(choice, rest) => {
                let values = match choice {
                    Choice::Range(low, high) => Values::Range(self.value(low), self.value(high)),
                    Choice::Items(items) => Values::Items(items.iter().map(|(item, _)| self.value(item)).collect()),
                    Choice::List(list) | Choice::Cells(list) => Values::List(self.list(list)),
                };
                Names::Open(values, Box::new(self.names(rest)))
            }
        }
    }

    fn deadline(&mut self, deadline: &Expr) -> (Operand, i128) {
        match &*deadline.term {
            Term::Call(Function::Widen, whole) => (self.operand(&whole[0]), Decimal::SCALE),
            _ => (self.operand(deadline), 1),
        }
    }
}

impl Program {
    pub fn compile(rule: &CheckedRule, setting: &Setting) -> Self {
        let special = specialise(rule, setting);
        let mut compiler = Compiler::default();
        let blocked = Arc::new(compiler.condition(&special.blocked));
        compiler.blocked = Some(blocked.clone());
        let lets = rule.code.iter().map(|step| if let Op::Let { local, .. } = step.op { local + 1 } else { 0 });
        let mut choices = rule.actions.iter().flat_map(|action| &action.choices).flat_map(Choice::expressions);
        Self {
            steps: Steps { all: (0..special.code.len()).map(|at| compiler.step(at, &special.code)).collect(), blocked },
            actions: special.actions.iter().map(|names| compiler.names(names)).collect(),
            until: compiler.condition(&special.until),
            deadline: special.deadline.map(|deadline| compiler.deadline(&deadline)),
            locals: lets.chain(rule.actions.iter().map(|action| action.choices.len())).max().unwrap_or(0),
            can_shift: !rule.uses.intersects(Uses::AGENT | Uses::VISITED)
                && !choices.any(|values| values.uses.intersects(Uses::CELL)),
            has_after: !matches!(special.code[0], Op::End),
            slots: compiler.slots,
            size: special.code.iter().map(|op| op.expressions().first().map_or(1, |expr| expr.size)).sum(),
        }
    }

    pub fn until(&self, machine: &mut Machine) -> Result<bool, Abort> {
        machine.problem.budget.begin_state()?;
        Ok(self.until.test.holds(machine, machine.cell)?)
    }

    /// Whether `until` can be evaluated, and is false. Its work counts towards that of the state last begun.
    #[inline(always)]
    pub fn surely_goes_on(&self, machine: &mut Machine) -> bool {
        self.until.test.holds(machine, machine.cell) == Ok(false)
    }

    /// In the machine's state.
    #[inline]
    pub fn deadline(&self, machine: &mut Machine) -> Result<Decimal, Abort> {
        let Some((deadline, unit)) = &self.deadline else { return Ok(Decimal::NEVER) };
        Ok(Decimal(i128::from(deadline.get(machine, machine.cell)?) * unit))
    }

    /// Shows `visit` each action that applies, in the rule's order.
    pub fn try_actions<'a, O: AsMut<Machine<'a>>>(&self, owner: &mut O, visit: &mut Visit<O>) -> Result<(), Abort> {
        self.try_new_actions(owner, |_| false, visit)
    }

    /// The same, less the actions that come to `after` in a state that `is_repeat` has seen.
    #[inline]
    pub fn try_new_actions<'a, O: AsMut<Machine<'a>>>(
        &self,
        owner: &mut O,
        mut is_repeat: impl FnMut(&Machine) -> bool,
        visit: &mut Visit<O>,
    ) -> Result<(), Abort> {
        self.each_action(owner, &mut |owner, action, entry| {
            let machine = owner.as_mut();
            if let Some(transition) = self.attempt(machine, action, entry, &mut is_repeat)?
                && visit(owner, transition)? == Then::Stay
            {
                return Ok(Then::Stay);
            }
            owner.as_mut().roll_back();
            Ok(Then::TryNext)
        })
    }

    /// Takes one action, if it applies, and runs no other. [`Machine::roll_back`] then undoes it.
    pub fn take(&self, machine: &mut Machine, wanted: ActionId) -> Result<Option<Transition>, Abort> {
        let mut taken = None;
        self.each_action(machine, &mut |machine, action, entry| {
            if action != wanted {
                return Ok(Then::TryNext);
            }
            taken = self.attempt(machine, action, entry, &mut |_| false)?;
            Ok(Then::Stay)
        })?;
        Ok(taken)
    }

    #[inline(always)]
    fn attempt(
        &self,
        machine: &mut Machine,
        action: ActionId,
        entry: usize,
        is_repeat: &mut dyn FnMut(&Machine) -> bool,
    ) -> Result<Option<Transition>, Abort> {
        let Some(stop) = unless_missing(self.steps.run(machine, entry, is_repeat))? else { return Ok(None) };
        let deadline = if matches!(stop, Some(Outcome::Fail)) { Decimal::NEVER } else { self.deadline(machine)? };
        Ok(Some(Transition { action, cost: machine.cost(), stop: stop.cloned(), deadline }))
    }

    /// Calls `run` with each action of the machine's state and its first step, once its `for` values are set.
    #[inline]
    pub(super) fn each_action<'a, O: AsMut<Machine<'a>>>(
        &self,
        owner: &mut O,
        run: &mut impl FnMut(&mut O, ActionId, usize) -> Result<Then, Abort>,
    ) -> Result<(), Abort> {
        let machine = owner.as_mut();
        machine.commit();
        machine.problem.budget.begin_state()?;
        machine.locals.resize(self.locals, 0);
        machine.stack.clear();
        for (family, names) in self.actions.iter().enumerate() {
            let partial = Partial { action: ActionId { family, member: 0 }, depth: 0, scale: 1 };
            if choose(owner, names, partial, run)? == Then::Stay {
                break;
            }
        }
        Ok(())
    }
}

/// Tries every value of the next `for` name, and under each, of those after it.
#[inline(always)]
fn choose<'a, O: AsMut<Machine<'a>>>(
    owner: &mut O,
    names: &Names<Values>,
    partial: Partial,
    run: &mut impl FnMut(&mut O, ActionId, usize) -> Result<Then, Abort>,
) -> Result<Then, Abort> {
    match names {
        Names::Done(entry) => run(owner, partial.action, *entry),
        Names::Fixed(each) => choose_fixed(owner, each, partial, run),
        Names::Open(values, rest) => choose_open(owner, values, rest, partial, run),
    }
}

fn choose_fixed<'a, O: AsMut<Machine<'a>>>(
    owner: &mut O,
    each: &[Names<Values>],
    partial: Partial,
    run: &mut impl FnMut(&mut O, ActionId, usize) -> Result<Then, Abort>,
) -> Result<Then, Abort> {
    let base = save_locals(owner.as_mut(), partial.depth);
    for (place, rest) in (0..).zip(each) {
        restore_locals(owner.as_mut(), base, partial.depth);
        if choose(owner, rest, partial.with(place, each.len() as u64)?, run)? == Then::Stay {
            return Ok(Then::Stay);
        }
    }
    owner.as_mut().stack.truncate(base);
    Ok(Then::TryNext)
}

fn choose_open<'a, O: AsMut<Machine<'a>>>(
    owner: &mut O,
    values: &Values,
    rest: &Names<Values>,
    partial: Partial,
    run: &mut impl FnMut(&mut O, ActionId, usize) -> Result<Then, Abort>,
) -> Result<Then, Abort> {
    let (machine, depth) = (owner.as_mut(), partial.depth);
    let (base, cell) = (save_locals(machine, depth), machine.cell);
    let range = match values {
        Values::Range(low, high) => unless_missing(low(machine, cell).and_then(|low| Ok(low..=high(machine, cell)?)))?,
        _ => {
            push_distinct(machine, values)?;
            Some((base + depth) as i64..=machine.stack.len() as i64 - 1)
        }
    };
    let count = range.as_ref().map_or(0, |range| range.size_hint().0 as u64);
    let is_lazy = machine.problem.rule.mode == Mode::Walk;
    machine.spend(if is_lazy { 0 } else { count })?;
    for (place, at) in (0..).zip(range.into_iter().flatten()) {
        let machine = owner.as_mut();
        machine.spend(is_lazy.into())?;
        restore_locals(machine, base, depth);
        machine.locals[depth] = if let Values::Range(..) = values { at } else { machine.stack[at as usize] };
        if choose(owner, rest, partial.with(place, count)?, run)? == Then::Stay {
            return Ok(Then::Stay);
        }
    }
    owner.as_mut().stack.truncate(base);
    Ok(Then::TryNext)
}

/// The lets of `after` are numbered from 0, so running an action may overwrite its `for` values.
#[inline]
fn save_locals(machine: &mut Machine, count: usize) -> usize {
    let base = machine.stack.len();
    (0..count).for_each(|local| machine.stack.push(machine.locals[local]));
    base
}

#[inline]
fn restore_locals(machine: &mut Machine, base: usize, count: usize) {
    (0..count).for_each(|local| machine.locals[local] = machine.stack[base + local]);
}

/// Pushes the listed values that are not missing, each once.
fn push_distinct(machine: &mut Machine, values: &Values) -> Result<(), Trap> {
    const FEW: usize = 32;
    let (base, cell) = (machine.stack.len(), machine.cell);
    match values {
        Values::Items(items) => {
            for item in items {
                let value = unless_missing(item(machine, cell))?;
                machine.stack.extend(value);
            }
        }
        Values::List(list) if unless_missing(list(machine, cell))?.is_none() => machine.stack.truncate(base),
        _ => {}
    }
    let (mut kept, mut seen) = (base, rustc_hash::FxHashSet::default());
    let is_few = machine.stack.len() - base <= FEW;
    for at in base..machine.stack.len() {
        let value = machine.stack[at];
        if if is_few { !machine.stack[base..kept].contains(&value) } else { seen.insert(value) } {
            machine.stack[kept] = value;
            kept += 1;
        }
    }
    machine.stack.truncate(kept);
    Ok(())
}
