//! Lowers conditions for many cells at once.
//!
//! A *filter* takes a plane and keeps the cells for which a condition holds. `and` is one filter after another, so each
//! part sees just the cells that the reference would evaluate it for. A class is tested a word at a time, a test of
//! another cell becomes a shift, and a `count` of neighbours becomes a bit-sliced adder. Anything else is tested cell
//! by cell.

use super::expressions::is_simple;
use super::lowerer::{CellSet, CellWords, Displacement, Focus, Lowerer, Purpose};
use super::neighbours::Neighbours;
use crate::base::grid::Offset;
use crate::base::value::{Operator, Type, Value};
use crate::engine::ir::{ANY, Word};
use crate::engine::program::layout::mask;
use crate::engine::program::memory::Helper;
use crate::language::rule::expr::{Expr, Read, Term, Uses};
use crate::language::rule::tiles::{GOAL, WALL};

/// A condition of up to this many terms may be copied into both branches of an `if`.
const MAX_DUPLICATED_TERMS: usize = 8;

/// Returns whether a condition is filtered a word at a time and cannot fault, so that it may be tested in every cell.
pub(super) fn is_word_parallel(condition: &Expr) -> bool {
    match &*condition.term {
        Term::Constant(_) | Term::Read(Read::Class(_) | Read::Agent | Read::Arrived | Read::Joined | Read::Found) => {
            true
        }
        Term::Not(_) | Term::All(_) | Term::Any(_) | Term::If(_) | Term::Read(Read::Free(_)) => {
            condition.term.children().into_iter().all(is_word_parallel)
        }
        Term::Read(Read::Is { offset, condition }) => offset.as_constant().is_some() && is_word_parallel(condition),
        Term::Read(Read::Outside(offset)) => offset.as_constant().is_some(),
        _ => Neighbours::of(condition).is_some_and(|neighbours| is_word_parallel(neighbours.counted)),
    }
}

/// Returns whether an expression is the same in every room of one size.
pub(super) fn needs_only_size(expr: &Expr) -> bool {
    expr.uses.difference(Uses::CELL | Uses::WHOLE_ROOM | Uses::ROOM_SIZE) == Uses::NOTHING
}

/// Returns the parts of an `and`, or else the condition itself.
pub(super) fn conjuncts(condition: &Expr) -> &[Expr] {
    if let Term::All(parts) = &*condition.term { parts } else { std::slice::from_ref(condition) }
}

impl Lowerer<'_> {
    /// Returns the cells of the room that meet a condition, in reading order.
    pub fn cells_where(&mut self, condition: &Expr) -> CellSet {
        let ir = self.ir;
        self.spend(self.area());
        let Some(few) = conjuncts(condition).first().and_then(|first| self.few(first)) else {
            return CellSet::Plane(self.new_filter(condition, None));
        };
        let keep = |cell: Word| {
            let (kept, skip) = (ir.variable(self.layout.capacity, ANY), ir.label());
            let at = Focus::Cell(ir.below(cell, self.layout.capacity, skip));
            for part in &conjuncts(condition)[1..] {
                self.strictly(|lowerer| lowerer.test(part, at, false, skip));
            }
            ir.set(kept, cell);
            ir.bind(skip);
            ir.release(kept)
        };
        CellSet::Few(few.into_iter().map(keep).collect())
    }

    /// Returns the cells of a condition as a short list, if it names the agent or a class that is stored as pieces.
    pub fn few(&mut self, condition: &Expr) -> Option<Vec<Word>> {
        match *condition.term {
            Term::Read(Read::Agent) => Some(vec![self.ir.get(self.state.cell)]),
            Term::Read(Read::Class(class)) if let CellSet::Few(cells) = self.class(class) => Some(cells),
            _ => None,
        }
    }

    /// Starts a new filter, and returns the cells of `within`, or of the room, that meet a condition. A missing value
    /// is a fault.
    pub fn new_filter(&mut self, condition: &Expr, within: Option<&CellWords>) -> CellWords {
        let outer = std::mem::take(&mut self.sums);
        let cells = self.strictly(|lowerer| lowerer.filter(condition, within));
        self.sums = outer;
        cells
    }

    /// Filters as part of an enclosing filter, and shares its cached neighbour counts. That is sound because no branch
    /// within one filter skips the computing of a plane.
    pub fn filter(&mut self, condition: &Expr, within: Option<&CellWords>) -> CellWords {
        let all = within.cloned().unwrap_or_else(|| self.room());
        if !self.ir.is_reachable() {
            return all;
        }
        if !condition.uses.intersects(Uses::CELL) {
            let [holds, _] = self.if_any(condition, &all);
            return self.keep_if(&all, holds);
        }
        let Some(cells) = self.whole_plane(condition) else { return self.filter_by_parts(condition, within, &all) };
        self.join(Helper::And, within.cloned(), cells)
    }

    /// Returns the value of an expression that is the same in every cell. Unless it is simple, it is not evaluated when
    /// `cells` is empty, because it might fault.
    fn if_any(&mut self, expr: &Expr, cells: &CellWords) -> [Word; 2] {
        let ir = self.ir;
        let parts = [(); 2].map(|()| ir.variable(0, ANY));
        let is_asked = if is_simple(expr) { 1.into() } else { ir.not(self.is_empty(cells)) };
        ir.when(is_asked, || {
            let value = self.value(expr, Focus::Cell(0.into()));
            for (part, word) in parts.into_iter().zip(value.parts()) {
                ir.set(part, word);
            }
        });
        let second = ir.release(parts[1]);
        [ir.release(parts[0]), second]
    }

    /// Returns all the room's cells that meet a condition, if they are already stored or can be computed without
    /// knowing which cells are asked about.
    fn whole_plane(&mut self, condition: &Expr) -> Option<CellWords> {
        match *condition.term {
            Term::Read(Read::Class(class)) => Some(self.class_plane(class)),
            Term::Read(Read::Agent) => Some(self.as_plane(&CellSet::Few(vec![self.ir.get(self.state.cell)]))),
            Term::Read(Read::Joined) => Some(self.joined()),
            Term::Read(Read::Found) => Some(self.found()),
            Term::Read(Read::Arrived) => {
                let goals = self.class_plane(GOAL);
                Some(self.keep_if(&goals, self.faces_goal()))
            }
            _ => {
                // A hoisted expression is computed whole. Its parts are hoisted separately only if they depend on
                // nothing but the room's size, so that the next room can reuse them.
                let is_worth_it = self.purpose != Purpose::Prepare || needs_only_size(condition);
                if is_worth_it && let Some(hoisted) = self.hoisted_plane(condition) {
                    return Some(hoisted);
                }
                let neighbours = Neighbours::of(condition).filter(|neighbours| is_word_parallel(neighbours.counted))?;
                Some(self.compare_neighbours(&neighbours))
            }
        }
    }

    /// Filters by recursing on the structure of the condition. `all` is `within`, or the room if that is `None`.
    fn filter_by_parts(&mut self, condition: &Expr, within: Option<&CellWords>, all: &CellWords) -> CellWords {
        match &*condition.term {
            Term::Not(inner) | Term::Read(Read::Free(inner)) => {
                // Testing every cell saves a pass, and is safe if the condition cannot fault.
                let failing = self.filter(inner, if is_word_parallel(inner) { None } else { within });
                self.combine(Helper::AndNot, all, &failing)
            }
            Term::All(parts) => {
                let mut cells = within.cloned();
                for part in parts {
                    cells = Some(self.filter(part, cells.as_ref()));
                }
                cells.unwrap_or_else(|| all.clone())
            }
            Term::Any(parts) => {
                let mut passing = self.filter(&parts[0], within);
                for part in &parts[1..] {
                    let rest = if is_word_parallel(part) {
                        within.cloned()
                    } else {
                        Some(self.combine(Helper::AndNot, all, &passing))
                    };
                    let more = self.filter(part, rest.as_ref());
                    passing = self.combine(Helper::Or, &passing, &more);
                }
                passing
            }
            Term::If([condition, yes, no]) => self.filter_either(condition, [yes, no], within, all),
            Term::Read(Read::Is { offset, condition: there }) if !offset.uses.intersects(Uses::CELL) => {
                let [dy, dx] = self.if_any(offset, all);
                let by = Displacement::new(dy, dx);
                let targets = (!is_word_parallel(there)).then(|| self.moved(all, by));
                let passing = self.filter(there, targets.as_ref());
                let cells = self.leading_to(&passing, by);
                self.join(Helper::And, within.cloned(), cells)
            }
            Term::Read(Read::Outside(offset)) if !offset.uses.intersects(Uses::CELL) => {
                let [dy, dx] = self.if_any(offset, all);
                let inside = self.leading_to(&self.room(), Displacement::new(dy, dx));
                self.combine(Helper::AndNot, all, &inside)
            }
            Term::Read(Read::Is { offset, condition: there }) if there.size <= MAX_DUPLICATED_TERMS => {
                match &*offset.term {
                    Term::If([choice, yes, no]) => {
                        let [yes, no] = [yes, no].map(|offset| {
                            let read = Read::Is { offset: offset.clone(), condition: there.clone() };
                            Expr::new(Term::Read(read), Type::Condition, offset.span, Uses::CELL)
                        });
                        self.filter_either(choice, [&yes, &no], within, all)
                    }
                    _ => self.filter_cell_by_cell(condition, all),
                }
            }
            _ => self.filter_by_value(condition, all).unwrap_or_else(|| self.filter_cell_by_cell(condition, all)),
        }
    }

    /// Filters by a test that a cell's value equals a number, with one pass for each bit. Returns `None` unless the
    /// condition has that form and the values are stored as planes.
    fn filter_by_value(&mut self, condition: &Expr, all: &CellWords) -> Option<CellWords> {
        let Term::Chain(first, rest) = &*condition.term else { return None };
        let (Term::Read(Read::ValueOf { class, offset }), [(Operator::Equal, wanted)]) = (&*first.term, &rest[..])
        else {
            return None;
        };
        let kept = self.rule.kept_values(*class).filter(|&kept| self.layout.values[kept].digit_bits == 1)?;
        let are_whole = first.of_type == Type::Whole && wanted.of_type == Type::Whole;
        if !are_whole
            || offset.as_constant() != Some(&Value::Offset(Offset::HERE))
            || wanted.uses.intersects(Uses::CELL)
        {
            return None;
        }
        let (ir, span) = (self.ir, self.shape.values[kept]);
        let (members, walls) = (self.class_plane(*class), self.class_plane(WALL));
        let valued = self.combine(Helper::AndNot, &members, &walls);
        let lacking = self.combine(Helper::AndNot, all, &valued);
        ir.branch(self.is_empty(&lacking), false, self.bailout);
        let field = ir.sub(self.if_any(wanted, all)[0], span.low);
        let mut cells = self.keep_if(all, ir.not(ir.lt_unsigned(mask(span.bits) as i64, field)));
        for (at, digit) in self.state.values[kept].clone().iter().enumerate() {
            let expected = self.keep_if(all, ir.and(ir.shr(field, at), 1));
            let differing = self.combine(Helper::Xor, &self.contents(digit), &expected);
            cells = self.combine(Helper::AndNot, &cells, &differing);
        }
        Some(cells)
    }

    fn filter_either(
        &mut self,
        choice: &Expr,
        [yes, no]: [&Expr; 2],
        within: Option<&CellWords>,
        all: &CellWords,
    ) -> CellWords {
        let chosen = self.filter(choice, within);
        let others = self.combine(Helper::AndNot, all, &chosen);
        let (first, second) = (self.filter(yes, Some(&chosen)), self.filter(no, Some(&others)));
        self.combine(Helper::Or, &first, &second)
    }

    fn filter_cell_by_cell(&mut self, condition: &Expr, cells: &CellWords) -> CellWords {
        let kept = self.writable(cells);
        self.for_each_cell(&CellSet::Plane(cells.clone()), kept.variable().as_slice(), |lowerer, cell| {
            let holds = lowerer.number(condition, Focus::Cell(cell));
            lowerer.set_entry(&kept, cell, 1, holds, false);
        });
        self.release(kept)
    }
}
