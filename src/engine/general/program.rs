//! A rule's actions, compiled, and the loop that runs their steps.

use std::rc::Rc;

use super::expressions::{Code, Compiler, ListCode, code, holds_at};
use super::machine::{Machine, Trap, decode_offset, encode_offset};
use crate::engine::budget::Abort;
use crate::grid::Direction;
use crate::outcome::Outcome;
use crate::rule::{CheckedRule, Choice, Mode, Op};

/// Holds for any params, so it is compiled once.
pub(in crate::engine) struct Program {
    /// Each step of the rule, with its expression compiled.
    steps: Vec<(Op, Code)>,
    actions: Vec<(usize, Vec<Values>)>,
    blocked: Rc<Code>,
    until: Code,
    locals: usize,
}

enum Values {
    Range(Code, Code),
    Items(Vec<Code>),
    List(ListCode),
}

/// Sees the state after an action that applied, and its `stop`. True keeps that state and tries no more.
type Visit<'v> = dyn FnMut(&mut Machine, Option<&Outcome>) -> Result<bool, Trap> + 'v;

fn unless_missing<T>(result: Result<T, Trap>) -> Result<Option<T>, Trap> {
    match result {
        Err(Trap::Fails) => Ok(None),
        other => other.map(Some),
    }
}

impl Program {
    /// `None` for a rule that holds a list in a `let`.
    pub fn compile(rule: &CheckedRule) -> Option<Self> {
        let blocked = Rc::new(Compiler::default().value(&rule.blocked)?);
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
        Ok((self.until)(machine)? != 0)
    }

    /// Shows `visit` each action that applies, by rank.
    pub(super) fn try_actions(&self, machine: &mut Machine, visit: &mut Visit) -> Result<(), Abort> {
        machine.locals.resize(self.locals, 0);
        machine.stack.clear();
        machine.commit();
        for (entry, choices) in &self.actions {
            if self.choose(machine, *entry, choices, 0, visit)? {
                break;
            }
        }
        Ok(())
    }

    /// Tries every value of the `for` name at `depth`, and under each, of those after it.
    fn choose(
        &self,
        machine: &mut Machine,
        entry: usize,
        choices: &[Values],
        depth: usize,
        visit: &mut Visit,
    ) -> Result<bool, Trap> {
        let Some(values) = choices.get(depth) else {
            if let Some(stop) = unless_missing(self.run(machine, entry))?
                && visit(machine, stop)?
            {
                return Ok(true);
            }
            machine.roll_back();
            return Ok(false);
        };
        let base = machine.stack.len();
        let range = match values {
            Values::Range(low, high) => match unless_missing(low(machine).and_then(|low| Ok(low..=high(machine)?)))? {
                Some(range) => range,
                None => return Ok(false),
            },
            _ => {
                push_distinct(machine, values)?;
                base as i64..=machine.stack.len() as i64 - 1
            }
        };
        let is_lazy = machine.room.rule.mode == Mode::Walk;
        machine.spend(if is_lazy { 0 } else { range.size_hint().0 as u64 })?;
        for at in range {
            machine.spend(is_lazy.into())?;
            machine.locals[depth] = if let Values::Range(..) = values { at } else { machine.stack[at as usize] };
            // The lets of `after` are numbered from 0, so running an action may overwrite its `for` values.
            machine.stack.extend_from_slice(&machine.locals[..depth]);
            if self.choose(machine, entry, choices, depth + 1, visit)? {
                return Ok(true);
            }
            for earlier in (0..depth).rev() {
                machine.locals[earlier] = machine.stack.pop().unwrap_or_default();
            }
        }
        machine.stack.truncate(base);
        Ok(false)
    }

    /// Runs an action to its end, and gives its `stop`.
    fn run(&self, machine: &mut Machine, mut next: usize) -> Result<Option<&Outcome>, Trap> {
        let mut rounds = 0u64;
        let stop = loop {
            let (op, operand) = &self.steps[next];
            next += 1;
            match *op {
                Op::End => break None,
                Op::Stop(ref outcome) => break Some(outcome),
                Op::Goto(step) => next = step,
                Op::Unless { skip_to, .. } => next = if operand(machine)? == 0 { skip_to } else { next },
                Op::Loop { locals } => {
                    rounds += 1;
                    check_round(machine, next, locals, rounds)?;
                }
                Op::Turn(_) => {
                    let heading = Direction::of(decode_offset(operand(machine)?));
                    machine.heading =
                        heading.filter(|heading| heading.is_among(machine.room.rule.headings)).ok_or(Trap::Unsure)?;
                }
                Op::Move(_) => {
                    let (step, count) = decode_offset(operand(machine)?).as_line().ok_or(Trap::Unsure)?;
                    // The reference kernel skips whole laps of a wrapping room.
                    if machine.room.rule.wrap && count > (1 << 16).max(2 * machine.room.board.size.area() as u64) {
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
                        .filter(|&value| machine.room.setting.vars[var].contains(value))
                        .ok_or(Trap::Unsure)?;
                }
                Op::Let { local, .. } => machine.locals[local] = operand(machine)?,
                Op::Put { class, member, .. } => {
                    let at = operand(machine)?;
                    machine.put(class, machine.reach(at).ok_or(Trap::Fails)?, member);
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
        let cell = machine.reach(by).ok_or(Trap::Fails)?;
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

/// Brent's method at the head of a `while`: fails if this round is one that was saved.
#[inline]
fn check_round(machine: &mut Machine, step: usize, locals: usize, rounds: u64) -> Result<(), Trap> {
    machine.spend(1)?;
    let place = [machine.cell.row, machine.cell.col, machine.heading.eighths() as i64, step as i64];
    let differs_early = || place.iter().chain(&machine.vars).zip(&machine.saved_round).any(|(now, saved)| now != saved);
    if !rounds.is_power_of_two() && differs_early() {
        return Ok(());
    }
    let mut saved = std::mem::take(&mut machine.saved_round);
    let numbers = place.iter().chain(&machine.vars).chain(&machine.locals[..locals]).copied();
    let now = numbers.chain(machine.layers().iter().map(|&word| word as i64));
    let is_repeat = rounds > 1 && now.clone().eq(saved.iter().copied());
    if rounds.is_power_of_two() {
        saved.clear();
        saved.extend(now);
    }
    machine.saved_round = saved;
    if is_repeat { Err(Trap::Fails) } else { Ok(()) }
}
