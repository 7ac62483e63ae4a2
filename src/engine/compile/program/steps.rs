//! Compiled steps, and the loop that runs them for one state.

use std::cmp::Reverse;
use std::sync::Arc;

use super::compiler::{Code, Compiler, Condition, ListCode, Sieve, Test};
use super::expressions::constant_offset;
use super::machine::Machine;
use super::scans::scan;
use super::word::{Trap, decode_offset, encode};
use crate::base::grid::{Cell, Direction, Offset, ones};
use crate::base::outcome::Outcome;
use crate::language::rule::expr::{Expr, Read, Term, Uses};
use crate::language::rule::tiles::ClassId;
use crate::language::rule::{Mode, Op};

/// Most loops end sooner, so only after so many rounds is an action watched for a repeat.
const ROUNDS_UNWATCHED: u32 = 64;

/// An [`Op`], compiled.
pub(super) enum Step {
    /// A move of one cell, or a jump, by a constant.
    Enter(Offset),
    Move(Operand),
    Jump(Operand),
    Turn(Operand),
    Set(usize, Operand),
    Let(usize, Operand),
    LetList(usize, ListCode),
    Put {
        class: ClassId,
        at: Operand,
        member: bool,
    },
    /// With the slot that keeps its last result, and what that depends on.
    SetClass {
        class: ClassId,
        to: Sieve,
        slot: usize,
        uses: Uses,
    },
    Each {
        classes: Vec<ClassId>,
        offset: Operand,
        only_there: bool,
    },
    NextPiece {
        skip_to: usize,
    },
    Pay(Operand),
    Require(Condition),
    Unless(Condition, usize),
    Loop,
    /// The head of `while: d is free, do: move d`, for a constant step.
    Slide(Offset),
    Goto(usize),
    /// Goes to the steps of `after`.
    After,
    End(Option<Outcome>),
}

pub(super) enum Operand {
    Constant(i64),
    /// With whether it depends on the current cell.
    Code(Code, bool),
    /// An `if` that depends on it.
    Either(Box<(Condition, Operand, Operand)>),
}

impl Operand {
    #[inline(always)]
    pub fn get(&self, machine: &mut Machine, cell: Cell) -> Result<i64, Trap> {
        match self {
            Self::Constant(word) => Ok(*word),
            Self::Code(code, _) => code(machine, cell),
            Self::Either(either) => Self::choose(either, machine, cell),
        }
    }

    fn choose((condition, yes, no): &(Condition, Self, Self), machine: &mut Machine, cell: Cell) -> Result<i64, Trap> {
        if condition.test.holds(machine, cell)? { yes } else { no }.get(machine, cell)
    }
}

impl Compiler {
    pub fn operand(&mut self, expr: &Expr) -> Operand {
        match (&*expr.term, expr.as_constant().map(encode)) {
            (_, Some(Ok(word))) => Operand::Constant(word),
            (Term::If([condition, yes, no]), _) if expr.uses.intersects(Uses::CELL) => {
                Operand::Either(Box::new((self.condition(condition), self.operand(yes), self.operand(no))))
            }
            _ => Operand::Code(self.value(expr), expr.uses.intersects(Uses::CELL)),
        }
    }

    pub fn step(&mut self, at: usize, code: &[Op]) -> Step {
        let op = &code[at];
        match *op {
            Op::Move(ref by) | Op::Jump(ref by) => match (op, constant_offset(by)) {
                (Op::Jump(_), Some(by)) if by.length() > 0 => Step::Enter(by),
                (_, Some(by)) if by.length() == 1 => Step::Enter(by),
                (Op::Jump(_), _) => Step::Jump(self.operand(by)),
                _ => Step::Move(self.operand(by)),
            },
            Op::Turn(ref to) => Step::Turn(self.operand(to)),
            Op::Set { var, ref to } => Step::Set(var, self.operand(to)),
            Op::Let { local, ref be } if be.of_type.item().is_some() => Step::LetList(local, self.list(be)),
            Op::Let { local, ref be } => Step::Let(local, self.operand(be)),
            Op::Put { class, ref at, member } => Step::Put { class, at: self.operand(at), member },
            Op::SetClass { class, ref to } => {
                Step::SetClass { class, to: self.sieve(to), slot: self.slot(), uses: to.uses }
            }
            Op::Each { ref classes, ref offset, only_there } => {
                Step::Each { classes: classes.clone(), offset: self.operand(offset), only_there }
            }
            Op::NextPiece { skip_to } => Step::NextPiece { skip_to },
            Op::Pay(ref amount) => Step::Pay(self.operand(amount)),
            Op::Require(ref condition) => Step::Require(self.condition(condition)),
            Op::Unless { ref condition, skip_to } => Step::Unless(self.condition(condition), skip_to),
            Op::Loop { .. } => slide(at, code).map_or(Step::Loop, Step::Slide),
            Op::Goto(step) if matches!(code[step], Op::End) => Step::End(None),
            Op::Goto(0) if code[..at].iter().any(|op| matches!(op, Op::End)) => Step::After,
            Op::Goto(step) => Step::Goto(step),
            Op::Stop(ref outcome) => Step::End(Some(outcome.clone())),
            Op::End => Step::End(None),
            Op::Mark { .. }
            | Op::SetValues { .. }
            | Op::Group { .. }
            | Op::Try { .. }
            | Op::EndTry { .. }
            | Op::Every { .. }
            | Op::NextCombination { .. } => {
                unreachable!("such a rule is left to the reference interpreter")
            }
        }
    }
}

/// The step of the loop whose head is at `head`, if that is a slide.
fn slide(head: usize, code: &[Op]) -> Option<Offset> {
    let [Op::Unless { condition, .. }, Op::Move(step), Op::Goto(back), ..] = &code[head + 1..] else { return None };
    let Term::Read(Read::Is { offset, condition }) = &*condition.term else { return None };
    let is_slide = *back == head && matches!(*condition.term, Term::Read(Read::Free(_)));
    constant_offset(step).filter(|&step| is_slide && step.length() == 1 && constant_offset(offset) == Some(step))
}

pub(super) struct Steps {
    pub all: Vec<Step>,
    pub blocked: Arc<Condition>,
}

/// What the steps of an action are moving.
struct Mover<'a> {
    /// The current cell.
    cell: Cell,
    /// Those of the last `each`, with a bit for each that the piece has. No bit is set if it is the agent.
    classes: &'a [ClassId],
    piece: u64,
}

impl Steps {
    /// Runs an action to its end, and gives its `stop`. It fails if `is_repeat` says so, on coming to `after`.
    pub fn run(
        &self,
        machine: &mut Machine,
        mut next: usize,
        is_repeat: &mut dyn FnMut(&Machine) -> bool,
    ) -> Result<Option<&Outcome>, Trap> {
        let mut mover = Mover { cell: machine.cell, classes: &[], piece: 0 };
        let mut rounds = 0;
        loop {
            let (step, cell) = (&self.all[next], mover.cell);
            next += 1;
            match *step {
                Step::End(ref stop) => return if machine.paid < 0 { Err(Trap::Unsure) } else { Ok(stop.as_ref()) },
                Step::Goto(step) => next = step,
                Step::After if is_repeat(machine) => return Err(Trap::Fails),
                Step::After => next = 0,
                Step::Unless(ref condition, skip_to) => {
                    next = if condition.test.holds(machine, cell)? { next } else { skip_to }
                }
                Step::Require(ref condition) => {
                    if !condition.test.holds(machine, cell)? {
                        return Err(Trap::Fails);
                    }
                }
                // The loop's test, its move and its way back.
                Step::Slide(by) if self.slide(machine, &mut mover, by)? => next += 3,
                Step::Loop | Step::Slide(_) => {
                    machine.spend(1)?;
                    rounds += 1;
                    if rounds >= ROUNDS_UNWATCHED {
                        check_round(machine, next, &mover, rounds == ROUNDS_UNWATCHED)?;
                    }
                }
                Step::Enter(by) => self.travel(machine, &mut mover, by, 1)?,
                Step::Move(ref by) => {
                    let by = by.get(machine, cell)?;
                    let (step, count) = line(machine, by)?;
                    self.travel(machine, &mut mover, step, count)?;
                }
                Step::Jump(ref by) => {
                    let by = by.get(machine, cell)?;
                    self.travel(machine, &mut mover, decode_offset(by), (by != 0).into())?;
                }
                Step::Put { class, ref at, member } => {
                    let at = at.get(machine, cell)?;
                    machine.put(class, machine.cell_at(cell, at).ok_or(Trap::Fails)?, member);
                }
                Step::Each { ref classes, ref offset, only_there } => {
                    let offset = decode_offset(offset.get(machine, cell)?);
                    list_pieces(machine, classes, offset, only_there)?;
                    mover.classes = classes;
                }
                Step::NextPiece { skip_to } => {
                    (mover.cell, mover.piece) = next_piece(machine, mover.classes);
                    next = if mover.piece == 0 { skip_to } else { next };
                }
                _ => step.apply(machine, cell)?,
            }
        }
    }

    #[inline(always)]
    fn travel(&self, machine: &mut Machine, mover: &mut Mover, step: Offset, count: u64) -> Result<(), Trap> {
        let start = mover.cell;
        for _ in 0..count {
            machine.spend(1)?;
            mover.cell = machine.cell_by(mover.cell, step).ok_or(Trap::Fails)?;
            if self.blocked.test.holds(machine, mover.cell).map_err(Trap::strictly)? {
                return Err(Trap::Fails);
            }
            if mover.piece == 0 {
                machine.arrive(mover.cell);
            }
        }
        mover.carry(machine, start);
        Ok(())
    }

    /// Takes a whole slide, if nothing that it does on the way could change where it ends.
    #[inline]
    fn slide(&self, machine: &mut Machine, mover: &mut Mover, step: Offset) -> Result<bool, Trap> {
        let Test::Classes(blocked) = &self.blocked.test else { return Ok(false) };
        // A piece would wipe out the others of its class that it passed through.
        let is_solid = |bit: usize| !blocked.is_negated && blocked.any_of.contains(&mover.classes[bit]);
        if machine.wrap || !ones(mover.piece).all(is_solid) {
            return Ok(false);
        }
        let (start, mut work) = (mover.cell, 1);
        while let Some(ahead) = machine.cell_by(mover.cell, step).filter(|&ahead| !blocked.hold(machine, ahead)) {
            mover.cell = ahead;
            work += 2;
            if mover.piece == 0 {
                machine.arrive(ahead);
            }
        }
        mover.carry(machine, start);
        machine.spend(work).map(|()| true)
    }
}

impl Mover<'_> {
    /// Brings the piece from `start` to the current cell.
    #[inline(always)]
    fn carry(&self, machine: &mut Machine, start: Cell) {
        for class in ones(self.piece).map(|bit| self.classes[bit]) {
            if machine.has(class, start) {
                machine.put(class, start, false);
                machine.put(class, self.cell, true);
            }
        }
    }
}

impl Step {
    /// For the steps that neither branch nor move, and whose effect is not at the current cell.
    #[inline(always)]
    pub fn apply(&self, machine: &mut Machine, cell: Cell) -> Result<(), Trap> {
        match *self {
            Self::Pay(ref operand)
            | Self::Turn(ref operand)
            | Self::Set(_, ref operand)
            | Self::Let(_, ref operand) => {
                let word = operand.get(machine, cell)?;
                self.apply_word(machine, word)
            }
            Self::LetList(local, ref be) => let_list(machine, cell, local, be),
            Self::SetClass { class, ref to, slot, uses } => set_class(machine, class, to, slot, uses),
            _ => unreachable!("the caller has these"),
        }
    }

    /// The same, given the value of the step's operand.
    #[inline(always)]
    pub fn apply_word(&self, machine: &mut Machine, word: i64) -> Result<(), Trap> {
        match *self {
            Self::Pay(_) => machine.paid = word.checked_add(machine.paid).ok_or(Trap::Unsure)?,
            Self::Turn(_) => {
                let heading = Direction::of(decode_offset(word));
                machine.heading =
                    heading.filter(|heading| heading.is_among(machine.problem.rule.headings)).ok_or(Trap::Unsure)?;
            }
            Self::Set(var, _) if machine.problem.setting.vars[var].contains(word) => machine.vars[var] = word,
            Self::Let(local, _) => machine.locals[local] = word,
            _ => return Err(Trap::Unsure),
        }
        Ok(())
    }
}

/// One step of a move, and how many.
#[inline]
pub(super) fn line(machine: &Machine, by: i64) -> Result<(Offset, u64), Trap> {
    let (step, count) = decode_offset(by).as_line().ok_or(Trap::Unsure)?;
    // The reference interpreter skips whole laps of a wrapping room.
    if machine.wrap && count > (1 << 16).max(2 * machine.size.area() as u64) {
        Err(Trap::Unsure)
    } else {
        Ok((step, count))
    }
}

fn let_list(machine: &mut Machine, cell: Cell, local: usize, list: &ListCode) -> Result<(), Trap> {
    let base = machine.stack.len();
    let listed = list(machine, cell);
    machine.lists.resize(machine.lists.len().max(local + 1), Vec::new());
    machine.lists[local].clear();
    machine.lists[local].extend(machine.stack.drain(base..));
    machine.locals[local] = machine.lists[local].len() as i64;
    listed
}

/// In a search, each action of a state often sets the class to the same cells.
fn set_class(machine: &mut Machine, class: ClassId, to: &Sieve, slot: usize, uses: Uses) -> Result<(), Trap> {
    let mut cells = std::mem::take(&mut machine.slots[slot].holds);
    if machine.problem.rule.mode != Mode::Walk && machine.is_unchanged(slot, uses) && !cells.is_empty() {
        machine.spend(machine.size.area() as u64)?;
    } else {
        machine.scratch.recycle(cells);
        cells = scan(machine, to)?;
    }
    machine.set_plane(class, &cells);
    machine.slots[slot].holds = cells;
    Ok(())
}

/// A bit for each of `classes` that the cell has.
#[inline]
fn membership(machine: &Machine, classes: &[ClassId], cell: Cell) -> u64 {
    classes.iter().rev().fold(0, |bits, &class| bits << 1 | u64::from(machine.has(class, cell)))
}

fn list_pieces(machine: &mut Machine, classes: &[ClassId], offset: Offset, only_there: bool) -> Result<(), Trap> {
    if classes.len() > 64 {
        return Err(Trap::Unsure);
    }
    machine.pieces.clear();
    if only_there {
        let cell = machine.cell_by(machine.cell, offset).ok_or(Trap::Fails)?;
        machine.pieces.push((cell, membership(machine, classes, cell)));
        return if machine.pieces[0].1 == 0 { Err(Trap::Fails) } else { machine.spend(1) };
    }
    machine.spend(machine.size.area() as u64)?;
    for at in 0..machine.plane_words {
        let cells = classes.iter().fold(0, |cells, &class| cells | machine.plane(class)[at]);
        for cell in ones(cells).map(|bit| machine.problem.board.cell(64 * at + bit)) {
            machine.pieces.push((cell, membership(machine, classes, cell)));
        }
    }
    machine.pieces.sort_unstable_by_key(|&(cell, _)| (cell.along(offset), Reverse(cell)));
    Ok(())
}

/// After the last, the agent's cell and no class.
fn next_piece(machine: &mut Machine, classes: &[ClassId]) -> (Cell, u64) {
    while let Some((cell, at_first)) = machine.pieces.pop() {
        let still = at_first & membership(machine, classes, cell);
        if still != 0 {
            return (cell, still);
        }
    }
    (machine.cell, 0)
}

/// At the head of a `while`: fails if this round is one that came before.
fn check_round(machine: &mut Machine, step: usize, mover: &Mover, is_first: bool) -> Result<(), Trap> {
    let mut rounds = std::mem::take(&mut machine.rounds);
    if is_first {
        rounds.restart();
    }
    let (agent, heading, waiting) = (machine.cell, machine.heading.eighths(), machine.pieces.len());
    let place = [
        mover.cell.row,
        mover.cell.col,
        agent.row,
        agent.col,
        heading as i64,
        step as i64,
        mover.piece as i64,
        waiting as i64,
    ];
    let now = || {
        let numbers =
            place.iter().chain(&machine.vars).chain(&machine.locals).chain(machine.lists.iter().flatten()).copied();
        let pieces = machine.pieces.iter().flat_map(|&(cell, classes)| [cell.row, cell.col, classes as i64]);
        numbers.chain(pieces).chain(machine.layers().iter().map(|&word| word as i64))
    };
    let keep = |kept: &mut Vec<i64>| {
        kept.clear();
        kept.extend(now());
    };
    let is_repeat = rounds.repeats(|kept| kept.starts_with(&place) && now().eq(kept.iter().copied()), keep);
    machine.rounds = rounds;
    if is_repeat { Err(Trap::Fails) } else { Ok(()) }
}
