//! A rule's actions, compiled, and the loop that runs their steps.

use std::sync::Arc;

use super::expressions::{Code, Compiler, ListCode, code, holds_at};
use super::machine::{Machine, Trap, decode_offset, encode_offset};
use crate::budget::Abort;
use crate::grid::Direction;
use crate::outcome::Outcome;
use crate::rule::{CheckedRule, Choice, Mode, Op};
use crate::search::{ActionId, Then, Transition};

/// Holds for any params, so it is compiled once.
pub(crate) struct Program {
    /// Each step of the rule, with its expression compiled.
    steps: Vec<(Op, Code)>,
    actions: Vec<(usize, Vec<Values>)>,
    blocked: Arc<Code>,
    until: Code,
    locals: usize,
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

fn unless_missing<T>(result: Result<T, Trap>) -> Result<Option<T>, Trap> {
    match result {
        Err(Trap::Fails) => Ok(None),
        other => other.map(Some),
    }
}

impl Program {
    /// `None` for a rule that holds a list in a `let`.
    pub fn compile(rule: &CheckedRule) -> Option<Self> {
        let blocked = Arc::new(Compiler::default().value(&rule.blocked)?);
        let compiler = Compiler { blocked: Some(blocked.clone()) };
        let values = |choice: &Choice| match choice {
            Choice::Range(low, high) => Some(Values::Range(compiler.value(low)?, compiler.value(high)?)),
            Choice::Items(items) => {
                items.iter().map(|(item, _)| compiler.value(item)).collect::<Option<_>>().map(Values::Items)
            }
            Choice::List(list) => compiler.list(list).map(Values::List),
        };
        let operand = |op: &Op| op.expression().map_or(code(|_| Ok(0)), |expr| compiler.value(expr));
        let lets = rule.code.iter().map(|step| if let Op::Let { local, .. } = step.op { local + 1 } else { 0 });
        Some(Self {
            steps: rule.code.iter().map(|step| Some((step.op.clone(), operand(&step.op)?))).collect::<Option<_>>()?,
            actions: rule
                .actions
                .iter()
                .map(|action| Some((action.entry, action.choices.iter().map(values).collect::<Option<_>>()?)))
                .collect::<Option<_>>()?,
            until: compiler.value(&rule.until)?,
            blocked,
            locals: lets.chain(rule.actions.iter().map(|action| action.choices.len())).max().unwrap_or(0),
        })
    }

    pub fn until(&self, machine: &mut Machine) -> Result<bool, Abort> {
        machine.problem.budget.begin_state()?;
        Ok((self.until)(machine)? != 0)
    }

    /// Shows `visit` each action that applies, in the rule's order.
    pub fn try_actions<'a, O: AsMut<Machine<'a>>>(&self, owner: &mut O, visit: &mut Visit<O>) -> Result<(), Abort> {
        let machine = owner.as_mut();
        machine.problem.budget.begin_state()?;
        machine.locals.resize(self.locals, 0);
        machine.stack.clear();
        machine.commit();
        for family in 0..self.actions.len() {
            let partial = Partial { action: ActionId { family, member: 0 }, depth: 0, scale: 1 };
            if self.choose(owner, partial, visit)? == Then::Stay {
                break;
            }
        }
        Ok(())
    }

    /// Tries every value of the next `for` name, and under each, of those after it.
    fn choose<'a, O: AsMut<Machine<'a>>>(
        &self,
        owner: &mut O,
        partial: Partial,
        visit: &mut Visit<O>,
    ) -> Result<Then, Abort> {
        let machine = owner.as_mut();
        let Partial { action, depth, scale } = partial;
        let (entry, choices) = &self.actions[action.family];
        let Some(values) = choices.get(depth) else {
            if let Some(stop) = unless_missing(self.run(machine, *entry))? {
                let transition = Transition { action, cost: machine.cost(), stop: stop.cloned() };
                if visit(owner, transition)? == Then::Stay {
                    return Ok(Then::Stay);
                }
            }
            owner.as_mut().roll_back();
            return Ok(Then::TryNext);
        };
        let base = machine.stack.len();
        let range = match values {
            Values::Range(low, high) => match unless_missing(low(machine).and_then(|low| Ok(low..=high(machine)?)))? {
                Some(range) => range,
                None => return Ok(Then::TryNext),
            },
            _ => {
                push_distinct(machine, values)?;
                base as i64..=machine.stack.len() as i64 - 1
            }
        };
        let count = range.size_hint().0 as u64;
        let is_lazy = machine.problem.rule.mode == Mode::Walk;
        machine.spend(if is_lazy { 0 } else { count })?;
        let mut member = Some(action.member);
        for at in range {
            let machine = owner.as_mut();
            machine.spend(is_lazy.into())?;
            machine.locals[depth] = if let Values::Range(..) = values { at } else { machine.stack[at as usize] };
            // The lets of `after` are numbered from 0, so running an action may overwrite its `for` values.
            machine.stack.extend_from_slice(&machine.locals[..depth]);
            let action = ActionId { member: member.ok_or(Trap::Unsure)?, ..action };
            let deeper = Partial { action, depth: depth + 1, scale: scale.saturating_mul(count) };
            if self.choose(owner, deeper, visit)? == Then::Stay {
                return Ok(Then::Stay);
            }
            let machine = owner.as_mut();
            for earlier in (0..depth).rev() {
                machine.locals[earlier] = machine.stack.pop().unwrap_or_default();
            }
            member = action.member.checked_add(scale);
        }
        owner.as_mut().stack.truncate(base);
        Ok(Then::TryNext)
    }

    /// Runs an action to its end, and gives its `stop`.
    fn run(&self, machine: &mut Machine, mut next: usize) -> Result<Option<&Outcome>, Trap> {
        machine.rounds.restart();
        let stop = loop {
            let (op, operand) = &self.steps[next];
            next += 1;
            match *op {
                Op::End => break None,
                Op::Stop(ref outcome) => break Some(outcome),
                Op::Goto(step) => next = step,
                Op::Unless { skip_to, .. } => next = if operand(machine)? == 0 { skip_to } else { next },
                Op::Loop { locals } => check_round(machine, next, locals)?,
                Op::Turn(_) => {
                    let heading = Direction::of(decode_offset(operand(machine)?));
                    machine.heading = heading
                        .filter(|heading| heading.is_among(machine.problem.rule.headings))
                        .ok_or(Trap::Unsure)?;
                }
                Op::Move(_) => {
                    let (step, count) = decode_offset(operand(machine)?).as_line().ok_or(Trap::Unsure)?;
                    // The reference kernel skips whole laps of a wrapping room.
                    if machine.problem.rule.wrap && count > (1 << 16).max(2 * machine.problem.board.size.area() as u64)
                    {
                        return Err(Trap::Unsure);
                    }
                    let step = encode_offset(Some(step))?;
                    (0..count).try_for_each(|_| self.enter(machine, step))?;
                }
                Op::Jump(_) => match operand(machine)? {
                    0 => {}
                    by => self.enter(machine, by)?,
                },
                Op::Set { var, .. } => {
                    let value = operand(machine)?;
                    machine.vars[var] = Some(value)
                        .filter(|&value| machine.problem.setting.vars[var].contains(value))
                        .ok_or(Trap::Unsure)?;
                }
                Op::Let { local, .. } => machine.locals[local] = operand(machine)?,
                Op::Put { class, member, .. } => {
                    let at = operand(machine)?;
                    machine.put(class, machine.cell_at(at).ok_or(Trap::Fails)?, member);
                }
                Op::Pay(_) => machine.paid = operand(machine)?.checked_add(machine.paid).ok_or(Trap::Unsure)?,
                Op::Require(_) => {
                    if operand(machine)? == 0 {
                        return Err(Trap::Fails);
                    }
                }
            }
        };
        if machine.paid < 0 { Err(Trap::Unsure) } else { Ok(stop) }
    }

    #[inline]
    fn enter(&self, machine: &mut Machine, by: i64) -> Result<(), Trap> {
        machine.spend(1)?;
        let cell = machine.cell_at(by).ok_or(Trap::Fails)?;
        if holds_at(machine, cell, &self.blocked).map_err(Trap::strictly)? {
            return Err(Trap::Fails);
        }
        machine.arrive(cell);
        Ok(())
    }
}

/// Pushes the listed values that are not missing, each once.
fn push_distinct(machine: &mut Machine, values: &Values) -> Result<(), Trap> {
    let base = machine.stack.len();
    match values {
        Values::Items(items) => {
            for item in items {
                let value = unless_missing(item(machine))?;
                machine.stack.extend(value);
            }
        }
        Values::List(list) if unless_missing(list(machine))?.is_none() => machine.stack.truncate(base),
        _ => {}
    }
    let mut kept = base;
    for at in base..machine.stack.len() {
        if !machine.stack[base..kept].contains(&machine.stack[at]) {
            machine.stack.swap(kept, at);
            kept += 1;
        }
    }
    machine.stack.truncate(kept);
    Ok(())
}

/// At the head of a `while`: fails if this round is one that came before.
#[inline]
fn check_round(machine: &mut Machine, step: usize, locals: usize) -> Result<(), Trap> {
    machine.spend(1)?;
    let mut rounds = std::mem::take(&mut machine.rounds);
    let place = [machine.cell.row, machine.cell.col, machine.heading.eighths() as i64, step as i64];
    let now = || {
        let numbers = place.iter().chain(&machine.vars).chain(&machine.locals[..locals]).copied();
        numbers.chain(machine.layers().iter().map(|&word| word as i64))
    };
    let keep = |kept: &mut Vec<i64>| {
        kept.clear();
        kept.extend(now());
    };
    let is_repeat = rounds.repeats(|kept| kept.starts_with(&place) && now().eq(kept.iter().copied()), keep);
    machine.rounds = rounds;
    if is_repeat { Err(Trap::Fails) } else { Ok(()) }
}
