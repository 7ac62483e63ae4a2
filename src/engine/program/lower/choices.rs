//! Lowers the loop over the values of one name of a `for`, an `every` or a `chance`.

use super::lowerer::{List, Local, Lowered, Lowerer, Purpose};
use crate::base::value::{Type, Value};
use crate::engine::ir::{ANY, Variable, Word};
use crate::engine::program::memory::Helper;
use crate::language::rule::ForValues;
use crate::language::rule::expr::Expr;

/// A callback that lowers the code for one value, which is bound as the last local. It receives the value's position
/// and the number of values.
type ChoiceBody<'b, 'a> = &'b mut dyn FnMut(&mut Lowerer<'a>, Word, Word);

/// The options of a loop over a choice's values.
#[derive(Clone, Copy)]
pub(super) struct ChoiceOptions<'c> {
    /// The number of the local that the name is bound to.
    pub local: usize,
    /// Whether duplicate values are skipped, as they are by a `for` but not by an `every`.
    pub drops_repeats: bool,
    /// The variables that the body may change from one iteration to the next.
    pub carried: &'c [Variable],
}

/// Returns the type of a choice's values.
pub(super) fn value_type(choice: &ForValues) -> Type {
    match choice {
        ForValues::Range(..) => Type::Whole,
        ForValues::Items(items) => items.first().map_or(Type::Whole, |(item, _)| item.of_type),
        ForValues::List(list) | ForValues::Cells(list) => list.of_type.item().expect("checked to be a list"),
    }
}

impl<'a> Lowerer<'a> {
    /// Lowers `body` for each value of a choice, either unrolled or as a loop. Missing values are skipped.
    pub fn choose(&mut self, choice: &ForValues, options: ChoiceOptions, body: ChoiceBody<'_, 'a>) {
        let (ir, at) = (self.ir, self.focus());
        self.locals.truncate(options.local);
        let outer = self.locals.clone();
        let mut with_value = |lowerer: &mut Self, value: Local, place: Word, count: Word| {
            lowerer.locals.clone_from(&outer);
            lowerer.locals.push(value);
            body(lowerer, place, count);
        };
        let none = ir.label();
        let list = match choice {
            ForValues::Range(low, high) => {
                let [low, high] =
                    [low, high].map(|end| self.failing_to(none, |lowerer| lowerer.number(&lowerer.fold(end), at)));
                self.choose_in_range(low, high, options, &mut with_value);
                None
            }
            ForValues::Items(items) => {
                let items: Vec<_> = items.iter().map(|(item, _)| self.fold(item)).collect();
                match items.iter().map(|item| item.as_constant().cloned()).collect() {
                    Some(values) => Some(List::Constant(Value::List(values))),
                    None => self.choose_among(&items, options, &mut with_value),
                }
            }
            ForValues::List(list) | ForValues::Cells(list) => {
                Some(self.failing_to(none, |lowerer| lowerer.list(&lowerer.fold(list), at)))
            }
        };
        if let Some(list) = list {
            let of_type = value_type(choice).list().unwrap_or(value_type(choice));
            let list = if options.drops_repeats { self.without_repeats(list, of_type) } else { list };
            let count = self.length(&list);
            if count.constant().is_none_or(|count| count as usize > self.copies) {
                self.spend(count);
            }
            self.for_each_item(&list, of_type, options.carried, &mut |lowerer, value, place| {
                with_value(lowerer, value, place, count)
            });
        }
        ir.bind(none);
        self.locals = outer;
    }

    fn without_repeats(&mut self, list: List, of_type: Type) -> List {
        match list {
            List::Constant(values) => {
                let mut seen = rustc_hash::FxHashSet::default();
                List::Constant(Value::List(
                    values.items().iter().filter(|&value| seen.insert(value)).cloned().collect(),
                ))
            }
            List::Cells(..) => list,
            List::Items(_) | List::Host(_) => {
                let (all, once) = (self.host_list(&list, of_type), self.new_list());
                self.call(Helper::ListDistinct, &[once.into(), all.into()]);
                List::Host(once)
            }
        }
    }

    fn choose_in_range(
        &mut self,
        low: Word,
        high: Word,
        options: ChoiceOptions,
        body: &mut dyn FnMut(&mut Self, Local, Word, Word),
    ) {
        let (ir, empty) = (self.ir, self.ir.label());
        ir.branch(ir.lt(high, low), true, empty);
        // A difference that overflows is saturated, since either count is far past the limit on work.
        let difference = ir.sub(high, low);
        let count = ir.add(ir.clamp(ir.select(ir.lt(difference, 0), i64::MAX, difference), (0, i64::MAX - 1)), 1);
        let is_unrolled = low.constant().zip(count.constant()).is_some_and(|(low, known)| {
            self.unroll(known as usize, |lowerer, place| {
                body(lowerer, Local::Known(Value::Whole(low.wrapping_add(place as i64))), place.into(), count);
            })
        });
        if !is_unrolled {
            // A walk takes the first action that applies, so it pays only for the values that it tries.
            let is_lazy = self.purpose == Purpose::Walk && options.drops_repeats;
            if !is_lazy {
                self.spend(count);
            }
            ir.count_up(count, options.carried, |place| {
                if is_lazy {
                    self.spend(1);
                }
                self.poll_periodically(place);
                body(self, Local::Computed(Lowered::Number(ir.add(low, place))), place, count);
            });
        }
        ir.bind(empty);
    }

    /// Unrolls `body` over items that are not all constant. If they are too many, it returns their list instead, for
    /// the caller to loop over.
    fn choose_among(
        &mut self,
        items: &[Expr],
        options: ChoiceOptions,
        body: &mut dyn FnMut(&mut Self, Local, Word, Word),
    ) -> Option<List> {
        let ir = self.ir;
        let mut values: Vec<_> = items.iter().map(|item| self.unless_missing(item)).collect();
        if items.len() > self.copies.min(16) {
            let list = self.new_list();
            self.call(Helper::ListClear, &[list.into()]);
            for (value, is_there) in &values {
                ir.when(*is_there, || self.push(list, value));
            }
            return Some(List::Host(list));
        }
        let mut places = vec![Word::from(0)];
        for at in 0..values.len() {
            let compared = if options.drops_repeats { at } else { 0 };
            for earlier in 0..compared {
                let (own, other) = (values[at].0.parts(), values[earlier].0.parts());
                let differs = ir.or(ir.ne(own[0], other[0]), ir.ne(own[1], other[1]));
                values[at].1 = ir.and(values[at].1, ir.or(differs, ir.not(values[earlier].1)));
            }
            places.push(ir.add(places[at], values[at].1));
        }
        self.unroll(values.len(), |lowerer, at| {
            let value = match items[at].as_constant() {
                Some(value) => Local::Known(value.clone()),
                None => Local::Computed(values[at].0.clone()),
            };
            ir.when(values[at].1, || body(lowerer, value, places[at], places[values.len()]));
        });
        None
    }

    /// Returns an item's value, and a flag that is 0 if the value is missing.
    fn unless_missing(&mut self, item: &Expr) -> (Lowered, Word) {
        let ir = self.ir;
        let (variables, missing) = ([(); 3].map(|()| ir.variable(0, ANY)), ir.label());
        let value = self.failing_to(missing, |lowerer| lowerer.value(item, lowerer.focus()));
        let may_be_missing = ir.is_used(missing);
        for (variable, word) in variables.into_iter().zip([value.parts()[0], value.parts()[1], 1.into()]) {
            ir.set(variable, word);
        }
        ir.bind(missing);
        let [is_there, second, first] = [2, 1, 0].map(|at| ir.release(variables[at]));
        (if may_be_missing { Lowered::from_parts([first, second], item.of_type) } else { value }, is_there)
    }
}
