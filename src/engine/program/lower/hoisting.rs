//! Hoists expressions that no state can change out of the actions, into functions that run once for each room.
//!
//! Only an expression that cannot fault is hoisted, since the rule might never evaluate it in the cell where it would
//! fault. Lowering it shows whether it can, because the builder drops every check that the operands' ranges decide.

use super::filters::{is_word_parallel, needs_only_size};
use super::lowerer::{CellSet, CellWords, Focus, Hoisted, Lowerer, Purpose};
use crate::base::value::Type;
use crate::engine::program::memory::{BATCH, Preparation};
use crate::language::rule::expr::{Expr, Uses};

const MAX_HOISTED: usize = 256;
/// A condition of up to this many terms is as quick to evaluate as to look up.
const MAX_CHEAP_TERMS: usize = 3;

impl Lowerer<'_> {
    /// Hoists an expression and returns the address of its result, or `None` if it cannot be hoisted.
    pub fn hoist(&mut self, expr: &Expr, kind: Hoisted) -> Option<usize> {
        let fixed = Uses::CELL | Uses::WHOLE_ROOM | Uses::ROOM_SIZE | Uses::TILES | Uses::PARAMS;
        let is_one_word = expr.of_type.is_number() || expr.of_type == Type::Condition;
        if expr.uses.difference(fixed) != Uses::NOTHING || !is_one_word || !self.ir.is_reachable() {
            return None;
        }
        let hoisted = &mut self.shared.hoisted;
        if let Some((.., address)) = hoisted.iter().find(|known| known.1 == kind && known.0 == *expr) {
            return *address;
        }
        let place = hoisted.len();
        if place >= MAX_HOISTED {
            return None;
        }
        // The entry has no address while its own function is lowered, which stops that function from hoisting it again.
        hoisted.push((expr.clone(), kind, None));
        let mut address = 0;
        let lowered = Lowerer::function(self.rule, self.shape, self.layout, self.shared, Purpose::Prepare, |lowerer| {
            lowerer.begin_state();
            address = lowerer.prepare(expr, kind);
        });
        let (function, may_fault) = lowered?;
        if !may_fault {
            self.shared.map.preparations.push(Preparation { function, needs_only_size: needs_only_size(expr) });
            self.shared.hoisted[place].2 = Some(address);
        }
        self.shared.hoisted[place].2
    }

    /// Lowers the code that computes and stores a hoisted result, and returns the result's address.
    fn prepare(&mut self, expr: &Expr, kind: Hoisted) -> usize {
        let ir = self.ir;
        let address = self.shared.map.allocate(if kind == Hoisted::Plane { self.layout.plane_words() } else { 2 });
        match kind {
            Hoisted::Number => ir.store(address, 0, self.number(expr, Focus::Cell(0.into()))),
            Hoisted::Plane => {
                let cells = self.new_filter(expr, None);
                self.copy_to(address, &cells);
            }
            Hoisted::FirstTwo => {
                let cells = CellSet::Plane(self.new_filter(expr, None));
                let (found, done) = (ir.variable(0, (0, 1)), ir.label());
                ir.store(address, 0, self.layout.capacity);
                ir.store(address, 1, self.layout.capacity);
                self.for_each_cell(&cells, &[found], |_, cell| {
                    ir.store(address, ir.get(found), cell);
                    ir.branch(ir.get(found), true, done);
                    ir.set(found, 1);
                });
                ir.bind(done);
            }
        }
        address
    }

    pub fn hoisted_plane(&mut self, condition: &Expr) -> Option<CellWords> {
        let address = self.hoist(condition, Hoisted::Plane)?;
        Some(self.plane_at(address, true))
    }

    /// Returns the hoisted plane of a condition that is tested in a single cell. A rule may test only a few cells of a
    /// large room, so this hoists only conditions that can be computed a word at a time.
    pub fn hoisted_for_one_cell(&mut self, condition: &Expr) -> Option<CellWords> {
        let suits = condition.of_type == Type::Condition
            && condition.size > MAX_CHEAP_TERMS
            && condition.uses.intersects(Uses::CELL);
        let is_fixed = !condition.uses.intersects(Uses::LAYERS | Uses::AGENT | Uses::VARS | Uses::LOCALS);
        if suits && is_fixed && is_word_parallel(condition) { self.hoisted_plane(condition) } else { None }
    }

    /// Returns whether a condition is sure to have a value in every cell of every state, as shown by a trial lowering.
    pub fn is_total(&mut self, condition: &Expr) -> bool {
        if self.purpose == Purpose::Trial || condition.uses.intersects(Uses::LOCALS | Uses::JOINED) {
            return false;
        }
        let trial = Lowerer::function(self.rule, self.shape, self.layout, self.shared, Purpose::Trial, |lowerer| {
            lowerer.unpack(BATCH, 0.into());
            let cell = lowerer.as_cell(lowerer.ir.load(BATCH, 0));
            lowerer.number(condition, Focus::Cell(cell));
        });
        trial.is_some_and(|(_, may_fault)| !may_fault)
    }
}
