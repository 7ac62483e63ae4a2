//! Lowers lists. Most are constant, short or a set of cells, and need no memory. Any other is stored by the host.

use super::lowerer::{Displacement, Focus, List, Local, Lowered, Lowerer};
use crate::base::value::Type;
use crate::engine::ir::{Variable, Word};
use crate::engine::program::memory::{Helper, ITEM, encode};
use crate::language::rule::expr::Expr;

/// An item of a list this short is picked without a call.
const MAX_INLINE_ITEMS: usize = 8;
/// No list is as long as this, since making it would be too much work.
const MAX_LENGTH: i64 = 1 << 32;

/// A callback that lowers the code for one item. It receives the item and its position in the list.
pub(super) type ItemBody<'b, 'a> = &'b mut dyn FnMut(&mut Lowerer<'a>, Local, Word);

impl<'a> Lowerer<'a> {
    /// Allocates one of the host's lists, and returns its number.
    pub fn new_list(&mut self) -> usize {
        self.shared.map.lists.push(Vec::new());
        self.shared.map.lists.len() - 1
    }

    pub fn push(&self, list: usize, item: &Lowered) {
        self.call(Helper::ListPush, &[list.into(), item.parts()[0], item.parts()[1]]);
    }

    /// Replaces the items of one of the host's lists. Here and below, `of_type` is the type of the list, not of an
    /// item.
    pub fn fill_list(&mut self, list: usize, items: &List, of_type: Type) {
        self.call(Helper::ListClear, &[list.into()]);
        self.for_each_item(items, of_type, &[], &mut |lowerer, item, _| lowerer.push(list, &lowerer.lowered(&item)));
    }

    /// Returns the number of a host list with the same items, and creates one if necessary.
    pub fn host_list(&mut self, list: &List, of_type: Type) -> usize {
        if let List::Host(number) = *list {
            return number;
        }
        let number = self.new_list();
        match list {
            List::Constant(items) => match items.items().iter().map(encode).collect() {
                Some(items) => self.shared.map.lists[number] = items,
                None => self.ir.jump(self.bailout),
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
            List::Host(number) => self.ir.and(self.call(Helper::ListLength, &[(*number).into()]), MAX_LENGTH - 1),
        }
    }

    /// Returns the item at a position of a list. It bails out if the position is out of range.
    pub fn item(&mut self, list: &List, place: Word, of_type: Type) -> Lowered {
        let (ir, item_type) = (self.ir, of_type.item().expect("it is the type of a list"));
        let place = ir.below(place, self.length(list), self.bailout);
        let items: Vec<_> = match list {
            List::Constant(items) if items.items().len() <= MAX_INLINE_ITEMS => {
                items.items().iter().map(|item| self.constant(item)).collect()
            }
            List::Items(items) => items.clone(),
            _ => {
                let number = self.host_list(list, of_type);
                return self.host_item(number, place, item_type);
            }
        };
        let mut picked = items.first().map_or([0.into(); 2], Lowered::parts);
        for (number, item) in items.iter().enumerate().skip(1) {
            picked = [0, 1].map(|part| ir.select(ir.eq(place, number), item.parts()[part], picked[part]));
        }
        Lowered::from_parts(picked, item_type)
    }

    pub fn host_item(&self, list: usize, place: Word, item_type: Type) -> Lowered {
        self.call(Helper::ListItem, &[list.into(), place]);
        Lowered::from_parts([0, 1].map(|part| self.ir.load(ITEM, part)), item_type)
    }

    /// Calls `body` to lower each of `count` copies, unless that would make the function too large. Returns whether it
    /// did.
    pub fn unroll(&mut self, count: usize, mut body: impl FnMut(&mut Self, usize)) -> bool {
        let copies = self.copies;
        if count <= copies {
            self.copies /= count.max(1);
            for place in 0..count {
                body(self, place);
            }
            self.copies = copies;
        }
        count <= copies
    }

    /// Lowers `body` for each item of a list, unrolled if possible and otherwise as a loop.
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
            List::Host(_) => false,
        };
        if !is_unrolled {
            let (number, item_type) = (self.host_list(list, of_type), of_type.item().unwrap_or(of_type));
            ir.count_up(self.length(list), carried, |place| {
                self.poll_periodically(place);
                body(self, Local::Computed(self.host_item(number, place, item_type)), place);
            });
        }
    }

    /// Lowers a `block` whose corners are not constant, and returns the list of its offsets.
    pub fn block(&mut self, first: &Expr, second: &Expr, at: Focus) -> List {
        let (ir, a, b) = (self.ir, self.offset(first, at), self.offset(second, at));
        let [(top, rows), (left, cols)] = [(a.dy, b.dy), (a.dx, b.dx)].map(|(a, b)| {
            let least = ir.min(a, b);
            (least, ir.checked_add(ir.checked_sub(ir.max(a, b), least, self.bailout), 1, self.bailout))
        });
        self.spend(ir.checked_mul(rows, cols, self.bailout));
        let list = self.new_list();
        self.call(Helper::ListClear, &[list.into()]);
        ir.count_up(rows, &[], |row| {
            ir.count_up(cols, &[], |col| {
                self.push(list, &Lowered::Offset(Displacement::new(ir.add(top, row), ir.add(left, col))));
            });
        });
        List::Host(list)
    }
}
