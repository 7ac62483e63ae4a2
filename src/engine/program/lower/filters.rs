//! Conditions for many cells at once.
//!
//! A *filter* takes a plane and keeps the cells for which a condition holds. `and` is one filter after another, so each
//! part sees just the cells that the reference would evaluate it for. A class is taken a word at a time, another cell is
//! a shift, and a `count` of neighbours is a column of adders. Anything else is tested cell by cell.

use super::expressions::is_simple;
use super::lowerer::{CellSet, Displacement, Lowerer, Place, Purpose, Words};
use super::neighbours::Neighbours;
use crate::base::grid::Offset;
use crate::base::value::{Operator, Type, Value};
use crate::engine::ir::{ANY, Word};
use crate::engine::program::layout::mask;
use crate::engine::program::memory::Helper;
use crate::language::rule::expr::{Expr, Read, Term, Uses};
use crate::language::rule::tiles::{GOAL, WALL};

/// A condition of up to this many terms may be copied into both branches of an `if`.
const LIGHT: usize = 8;

/// Whether it is filtered a word at a time and cannot fault, so that it may as well be put to every cell.
pub(super) fn is_by_words(condition: &Expr) -> bool {
    match &*condition.term {
        Term::Constant(_) | Term::Read(Read::Class(_) | Read::Agent | Read::Arrived | Read::Joined | Read::Found) => {
            true
        }
        Term::Not(_) | Term::All(_) | Term::Any(_) | Term::If(_) | Term::Read(Read::Free(_)) => {
            condition.term.children().into_iter().all(is_by_words)
        }
        Term::Read(Read::Is { offset, condition }) => offset.as_constant().is_some() && is_by_words(condition),
        Term::Read(Read::Outside(offset)) => offset.as_constant().is_some(),
        _ => Neighbours::of(condition).is_some_and(|neighbours| is_by_words(neighbours.counted)),
    }
}

/// Whether it is the same in every room of one size.
pub(super) fn needs_only_size(expr: &Expr) -> bool {
    expr.uses.without(Uses::CELL | Uses::WHOLE_ROOM | Uses::ROOM_SIZE) == Uses::NOTHING
}

/// The parts of an `and`, or else the condition itself.
pub(super) fn conjuncts(condition: &Expr) -> &[Expr] {
    if let Term::All(parts) = &*condition.term { parts } else { std::slice::from_ref(condition) }
}

impl Lowerer<'_> {
    /// The cells of the room that meet a condition, in reading order.
    pub fn cells_where(&mut self, condition: &Expr) -> CellSet {
        let ir = self.ir;
        self.spend(self.area());
        let Some(few) = conjuncts(condition).first().and_then(|first| self.few(first)) else {
            return CellSet::Plane(self.filter_anew(condition, None));
        };
        let keep = |cell: Word| {
            let (kept, skip) = (ir.variable(self.layout.capacity, ANY), ir.label());
            let at = Place::Cell(ir.below(cell, self.layout.capacity, skip));
            for part in &conjuncts(condition)[1..] {
                self.strictly(|lowerer| lowerer.test(part, at, false, skip));
            }
            ir.set(kept, cell);
            ir.bind(skip);
            ir.release(kept)
        };
        CellSet::Few(few.into_iter().map(keep).collect())
    }

    /// The cells of a condition that is the agent or a short list of pieces.
    pub fn few(&mut self, condition: &Expr) -> Option<Vec<Word>> {
        match *condition.term {
            Term::Read(Read::Agent) => Some(vec![self.ir.get(self.state.cell)]),
            Term::Read(Read::Class(class)) => {
                if let CellSet::Few(cells) = self.class(class) {
                    Some(cells)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// The cells of `within`, or of the room, that meet a condition. A missing value is a fault.
    pub fn filter_anew(&mut self, condition: &Expr, within: Option<&Words>) -> Words {
        let outer = std::mem::take(&mut self.sums);
        let cells = self.strictly(|lowerer| lowerer.filter(condition, within));
        self.sums = outer;
        cells
    }

    /// The same, as a part of another filter. The code of one filter has no branch round a plane.
    pub fn filter(&mut self, condition: &Expr, within: Option<&Words>) -> Words {
        let all = within.cloned().unwrap_or_else(|| self.room());
        if !self.ir.is_reachable() {
            return all;
        }
        if !condition.uses.intersects(Uses::CELL) {
            let [holds, _] = self.if_any(condition, &all);
            return self.keep_if(&all, holds);
        }
        let Some(cells) = self.whole_plane(condition) else { return self.filter_by_parts(condition, within, &all) };
        within.map_or(cells.clone(), |within| self.combine(Helper::And, within, &cells))
    }

    /// The value of an expression that is the same in every cell. It is not evaluated if there are no cells.
    fn if_any(&mut self, expr: &Expr, cells: &Words) -> [Word; 2] {
        let ir = self.ir;
        let parts = [(); 2].map(|()| ir.variable(0, ANY));
        let is_asked = if is_simple(expr) { 1.into() } else { ir.not(self.is_empty(cells)) };
        ir.when(is_asked, || {
            let value = self.value(expr, Place::Cell(0.into()));
            parts.into_iter().zip(value.parts()).for_each(|(part, word)| ir.set(part, word));
        });
        let second = ir.release(parts[1]);
        [ir.release(parts[0]), second]
    }

    /// All the cells that meet a condition, if they are at hand or can be found without regard to which are asked about.
    fn whole_plane(&mut self, condition: &Expr) -> Option<Words> {
        let cells = match *condition.term {
            Term::Read(Read::Class(class)) => self.class(class),
            Term::Read(Read::Agent) => CellSet::Few(self.few(condition)?),
            Term::Read(Read::Joined) => return Some(self.joined()),
            Term::Read(Read::Found) => return Some(self.found()),
            Term::Read(Read::Arrived) => {
                let goals = self.class(GOAL);
                let goals = self.as_plane(&goals);
                return Some(self.keep_if(&goals, self.faces_goal()));
            }
            _ => {
                // What is hoisted is worked out in one piece, except for the parts that can serve the next room too.
                let is_worth_it = self.purpose != Purpose::Prepare || needs_only_size(condition);
                let hoisted = if is_worth_it { self.hoisted_plane(condition) } else { None };
                let neighbours = || Neighbours::of(condition).filter(|neighbours| is_by_words(neighbours.counted));
                return hoisted.or_else(|| Some(self.compare_neighbours(&neighbours()?)));
            }
        };
        Some(self.as_plane(&cells))
    }

    /// `all` is `within`, or the room if that is `None`.
    fn filter_by_parts(&mut self, condition: &Expr, within: Option<&Words>, all: &Words) -> Words {
        match &*condition.term {
            Term::Not(inner) | Term::Read(Read::Free(inner)) => {
                let failing = self.filter_where_safe(inner, within);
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
                    let rest = if is_by_words(part) {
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
                let targets = (!is_by_words(there)).then(|| self.moved(all, by));
                let passing = self.filter(there, targets.as_ref());
                let cells = self.leading_to(&passing, by);
                within.map_or(cells.clone(), |within| self.combine(Helper::And, within, &cells))
            }
            Term::Read(Read::Outside(offset)) if !offset.uses.intersects(Uses::CELL) => {
                let [dy, dx] = self.if_any(offset, all);
                let inside = self.leading_to(&self.room(), Displacement::new(dy, dx));
                self.combine(Helper::AndNot, all, &inside)
            }
            Term::Read(Read::Is { offset, condition: there }) if there.size <= LIGHT => match &*offset.term {
                Term::If([choice, yes, no]) => {
                    let [yes, no] = [yes, no].map(|offset| {
                        let read = Read::Is { offset: offset.clone(), condition: there.clone() };
                        Expr::new(Term::Read(read), Type::Condition, offset.span, Uses::CELL)
                    });
                    self.filter_either(choice, [&yes, &no], within, all)
                }
                _ => self.filter_cell_by_cell(condition, all),
            },
            _ => self.filter_by_value(condition, all).unwrap_or_else(|| self.filter_cell_by_cell(condition, all)),
        }
    }

    /// A test that a cell's value equals one number takes a pass for each bit, where the values are held as planes.
    fn filter_by_value(&mut self, condition: &Expr, all: &Words) -> Option<Words> {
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
        let [members, walls] = [*class, WALL].map(|class| {
            let cells = self.class(class);
            self.as_plane(&cells)
        });
        let valued = self.combine(Helper::AndNot, &members, &walls);
        let lacking = self.combine(Helper::AndNot, all, &valued);
        ir.branch(self.is_empty(&lacking), false, self.unsure);
        let field = ir.sub(self.if_any(wanted, all)[0], span.low);
        let mut cells = self.keep_if(all, ir.not(ir.lt_unsigned(mask(span.bits) as i64, field)));
        for (at, digit) in self.state.values[kept].clone().iter().enumerate() {
            let expected = self.keep_if(all, ir.and(ir.shr(field, at), 1));
            let differing = self.combine(Helper::Xor, &self.contents(digit), &expected);
            cells = self.combine(Helper::AndNot, &cells, &differing);
        }
        Some(cells)
    }

    /// It may give cells outside `within` too, where that saves a pass.
    fn filter_where_safe(&mut self, condition: &Expr, within: Option<&Words>) -> Words {
        self.filter(condition, within.filter(|_| !is_by_words(condition)))
    }

    fn filter_either(&mut self, choice: &Expr, [yes, no]: [&Expr; 2], within: Option<&Words>, all: &Words) -> Words {
        let chosen = self.filter(choice, within);
        let others = self.combine(Helper::AndNot, all, &chosen);
        let (first, second) = (self.filter(yes, Some(&chosen)), self.filter(no, Some(&others)));
        self.combine(Helper::Or, &first, &second)
    }

    fn filter_cell_by_cell(&mut self, condition: &Expr, cells: &Words) -> Words {
        let kept = self.writable(cells);
        self.for_each_cell(&CellSet::Plane(cells.clone()), kept.variable().as_slice(), |lowerer, cell| {
            let holds = lowerer.number(condition, Place::Cell(cell));
            lowerer.set_entry(&kept, cell, 1, holds, false);
        });
        self.release(kept)
    }
}
