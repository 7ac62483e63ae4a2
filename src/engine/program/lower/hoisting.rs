//! Moves what no state can change out of the actions, into functions that run once for each room.
//!
//! Only an expression that cannot fault is hoisted, since the rule might never have asked about the cell where it would.
//! Whether it can is seen by lowering it: the builder drops every check that the ranges of the operands decide.

use super::filters::{is_by_words, needs_only_size};
use super::lowerer::{CellSet, Hoisted, Lowerer, Place, Purpose, Words};
use crate::base::value::Type;
use crate::engine::program::memory::{BATCH, Preparation};
use crate::language::rule::expr::{Expr, Uses};

const MAX_HOISTED: usize = 256;
/// A condition of up to this many terms is as quick to evaluate as to look up.
const LIGHT: usize = 3;

impl Lowerer<'_> {
    /// The address of the result, unless the expression cannot be hoisted.
    pub fn hoist(&mut self, expr: &Expr, kind: Hoisted) -> Option<usize> {
        let fixed = Uses::CELL | Uses::WHOLE_ROOM | Uses::ROOM_SIZE | Uses::TILES | Uses::PARAMS;
        let is_one_word = expr.of_type.is_number() || expr.of_type == Type::Condition;
        if expr.uses.without(fixed) != Uses::NOTHING || !is_one_word || !self.ir.is_reachable() {
            return None;
        }
        let hoisted = &mut self.shared.hoisted;
        if let Some((.., address)) = hoisted.iter().find(|known| known.1 == kind && known.0 == *expr) {
            return *address;
        }
        let place = Some(hoisted.len()).filter(|&count| count < MAX_HOISTED)?;
        // While its own function is lowered, it counts as not hoisted.
        hoisted.push((expr.clone(), kind, None));
        let mut address = 0;
        let (function, may_fault) = self.source().function(self.shared, Purpose::Prepare, |lowerer| {
            lowerer.begin_state();
            address = lowerer.prepare(expr, kind);
        })?;
        if !may_fault {
            self.shared.map.preparations.push(Preparation { function, needs_only_size: needs_only_size(expr) });
            self.shared.hoisted[place].2 = Some(address);
        }
        self.shared.hoisted[place].2
    }

    /// Works the result out, and gives the address that it is stored at.
    fn prepare(&mut self, expr: &Expr, kind: Hoisted) -> usize {
        let ir = self.ir;
        let address = self.shared.map.allocate(if kind == Hoisted::Plane { self.layout.plane_words() } else { 2 });
        match kind {
            Hoisted::Number => ir.store(address, 0, self.number(expr, Place::Cell(0.into()))),
            Hoisted::Plane => {
                let cells = self.filter_anew(expr, None);
                self.copy_to(address, &cells);
            }
            Hoisted::FirstTwo => {
                let cells = CellSet::Plane(self.filter_anew(expr, None));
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

    pub fn hoisted_plane(&mut self, condition: &Expr) -> Option<Words> {
        let address = self.hoist(condition, Hoisted::Plane)?;
        Some(self.plane_at(address, true))
    }

    /// A rule may ask about only a few cells of a large room, so only what takes a word at a time is hoisted for one.
    pub fn hoisted_for_one_cell(&mut self, condition: &Expr) -> Option<Words> {
        let suits =
            condition.of_type == Type::Condition && condition.size > LIGHT && condition.uses.intersects(Uses::CELL);
        let is_fixed = !condition.uses.intersects(Uses::LAYERS | Uses::AGENT | Uses::VARS | Uses::LOCALS);
        if suits && is_fixed && is_by_words(condition) { self.hoisted_plane(condition) } else { None }
    }

    /// Whether a condition has a value in every cell of every state.
    pub fn is_total(&mut self, condition: &Expr) -> bool {
        if self.purpose == Purpose::Trial || condition.uses.intersects(Uses::LOCALS | Uses::JOINED) {
            return false;
        }
        let trial = self.source().function(self.shared, Purpose::Trial, |lowerer| {
            lowerer.unpack(BATCH, 0.into());
            let cell = lowerer.as_cell(lowerer.ir.load(BATCH, 0));
            lowerer.number(condition, Place::Cell(cell));
        });
        trial.is_some_and(|(_, may_fault)| !may_fault)
    }
}
