//! Lists. Most are constant, short or a set of cells, and need no memory. Any other is held by the host.

use super::lowerer::{Displacement, List, Local, Lowered, Lowerer, Place};
use crate::base::value::{Type, Value};
use crate::engine::ir::{Variable, Word};
use crate::engine::program::memory::{Helper, ITEM, encode};
use crate::language::rule::expr::Expr;

/// An item of a list this short is picked without a call.
const SHORT: usize = 8;
/// No list is as long as this, since making it would be too much work.
const MAX_LENGTH: i64 = 1 << 32;

/// Lowers the code for one item, which comes with its place in the list.
pub(super) type ItemBody<'b, 'a> = &'b mut dyn FnMut(&mut Lowerer<'a>, Local, Word);

impl<'a> Lowerer<'a> {
    pub fn new_list(&mut self) -> usize {
        self.shared.map.lists.push(Vec::new());
        self.shared.map.lists.len() - 1
    }

    pub fn push(&self, list: usize, item: &Lowered) {
        self.call(Helper::ListPush, &[list.into(), item.parts()[0], item.parts()[1]]);
    }

    /// Replaces what one of the host's lists holds. `of_type` is the list's type, here and below.
    pub fn fill_list(&mut self, list: usize, items: &List, of_type: Type) {
        self.call(Helper::ListClear, &[list.into()]);
        self.for_each_item(items, of_type, &[], &mut |lowerer, item, _| lowerer.push(list, &lowerer.lowered(&item)));
    }

    /// The number of a list of the host's that has the same items.
    pub fn held(&mut self, list: &List, of_type: Type) -> usize {
        if let List::Held(number) = *list {
            return number;
        }
        let number = self.new_list();
        match list {
            List::Constant(items) => match items.items().iter().map(encode).collect() {
                Some(items) => self.shared.map.lists[number] = items,
                None => self.ir.jump(self.unsure),
            },
            _ => self.fill_list(number, list, of_type),
        }
        number
    }

    pub fn length(&self, list: &List) -> Word {
        match list {
            List::Constant(items) => items.items().len().into(),
            List::Items(items) => items.len().into(),
            List::Cells(_, cells) => self.population(cells),
            List::Held(number) => self.ir.and(self.call(Helper::ListLength, &[(*number).into()]), MAX_LENGTH - 1),
        }
    }

    /// It is a fault if the list has no item at that place.
    pub fn item(&mut self, list: &List, place: Word, of_type: Type) -> Lowered {
        let (ir, item_type) = (self.ir, of_type.item().expect("it is the type of a list"));
        let place = ir.below(place, self.length(list), self.unsure);
        let items: Vec<_> = match list {
            List::Constant(items) if items.items().len() <= SHORT => {
                items.items().iter().map(|item| self.constant(item)).collect()
            }
            List::Items(items) => items.clone(),
            _ => {
                let number = self.held(list, of_type);
                return self.held_item(number, place, item_type);
            }
        };
        let mut picked = items.first().map_or([0.into(); 2], Lowered::parts);
        for (number, item) in items.iter().enumerate().skip(1) {
            picked = [0, 1].map(|part| ir.select(ir.eq(place, number), item.parts()[part], picked[part]));
        }
        Lowered::from_parts(picked, item_type)
    }

    pub fn held_item(&self, list: usize, place: Word, item_type: Type) -> Lowered {
        self.call(Helper::ListItem, &[list.into(), place]);
        Lowered::from_parts([0, 1].map(|part| self.ir.load(ITEM, part)), item_type)
    }

    /// Lowers `body` for each of `count` copies, unless that would make the function too large.
    pub fn unroll(&mut self, count: usize, mut body: impl FnMut(&mut Self, usize)) -> bool {
        let copies = self.copies;
        if count <= copies {
            self.copies /= count.max(1);
            (0..count).for_each(|place| body(self, place));
            self.copies = copies;
        }
        count <= copies
    }

    pub fn for_each_item(&mut self, list: &List, of_type: Type, carried: &[Variable], body: ItemBody<'_, 'a>) {
        let ir = self.ir;
        let is_unrolled = match list {
            List::Constant(items) => {
                let items = items.items();
                self.unroll(items.len(), |lowerer, place| {
                    body(lowerer, Local::Known(items[place].clone()), place.into())
                })
            }
            List::Items(items) => self.unroll(items.len(), |lowerer, place| {
                body(lowerer, Local::Computed(items[place].clone()), place.into())
            }),
            List::Cells(from, cells) => {
                let place = ir.variable(0, (0, self.cell_mask()));
                self.for_each_cell(cells, &[carried, &[place]].concat(), |lowerer, cell| {
                    body(lowerer, Local::Computed(Lowered::Offset(lowerer.offset_between(*from, cell))), ir.get(place));
                    ir.set(place, lowerer.as_cell(ir.add(ir.get(place), 1)));
                });
                ir.release(place);
                return;
            }
            List::Held(_) => false,
        };
        if !is_unrolled {
            let (number, item_type) = (self.held(list, of_type), of_type.item().unwrap_or(of_type));
            ir.count_up(self.length(list), carried, |place| {
                self.watch_clock(place);
                body(self, Local::Computed(self.held_item(number, place, item_type)), place);
            });
        }
    }

    /// A `block` whose corners are not constant.
    pub fn block(&mut self, first: &Expr, second: &Expr, at: Place) -> List {
        let (ir, a, b) = (self.ir, self.offset(first, at), self.offset(second, at));
        let [(top, rows), (left, cols)] = [(a.dy, b.dy), (a.dx, b.dx)].map(|(a, b)| {
            let least = ir.min(a, b);
            (least, ir.checked_add(ir.checked_sub(ir.max(a, b), least, self.unsure), 1, self.unsure))
        });
        self.spend(ir.checked_mul(rows, cols, self.unsure));
        let list = self.new_list();
        self.call(Helper::ListClear, &[list.into()]);
        ir.count_up(rows, &[], |row| {
            ir.count_up(cols, &[], |col| {
                self.push(list, &Lowered::Offset(Displacement::new(ir.add(top, row), ir.add(left, col))));
            });
        });
        List::Held(list)
    }
}

/// The same values, each once and in the same order.
pub(super) fn distinct(values: &[Value]) -> Value {
    let mut seen = rustc_hash::FxHashSet::default();
    Value::List(values.iter().filter(|&value| seen.insert(value)).cloned().collect())
}
