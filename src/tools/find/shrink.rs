//! Makes a room as small as it can be while something holds of it: fewest cells, then fewest walls.
//!
//! It takes away rows, columns and walls for as long as that works. The room that is left may still be far from the
//! smallest, so it then has each smaller size searched afresh, and last tries changes that take a wall with them.

use super::design::{Axis, Design};
use super::scope::Scope;
use crate::base::grid::Size;
use crate::tools::generate::{Dice, Sizes};

pub(super) trait Property {
    fn holds(&mut self, design: &Design) -> bool;
    /// Searches for a room that has it, of this size and otherwise `like` another. `more` sizes may be asked for next.
    fn find(&mut self, size: Size, like: &Design, more: usize) -> Option<Design>;
}

/// How hard to try.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub sizes: usize,
    pub changes: u64,
}

pub(super) fn shrink(
    scope: &Scope,
    design: Design,
    property: &mut impl Property,
    effort: Effort,
    dice: &mut Dice,
) -> Design {
    let is_square = scope.sizes.is_some_and(|sizes| sizes.is_square);
    let most = scope.sizes.map_or(design.size, |sizes| sizes.most);
    let most = Size { rows: most.rows.max(design.size.rows), cols: most.cols.max(design.size.cols) };
    let mut shrinker = Shrinker { scope, sizes: Sizes { least: scope.least, most, is_square }, design, property };
    shrinker.take_away();
    shrinker.search_smaller(effort.sizes);
    shrinker.rearrange(effort.changes, dice);
    shrinker.design
}

/// The cells that could be plainer.
fn painted(scope: &Scope, design: &Design) -> Vec<usize> {
    (0..design.cells.len()).filter(|&at| design.cells[at] != 0 && scope.is_open(design.cells[at])).collect()
}

struct Shrinker<'a, P> {
    scope: &'a Scope,
    sizes: Sizes,
    design: Design,
    property: &'a mut P,
}

impl<P: Property> Shrinker<'_, P> {
    /// Takes the design if it is less, and has the property.
    fn offer(&mut self, mut design: Design) -> bool {
        design.clear_under_marks(self.scope);
        let is_allowed = design.size == self.design.size || self.sizes.contains(design.size);
        let is_taken =
            is_allowed && design.bulk(self.scope) < self.design.bulk(self.scope) && self.property.holds(&design);
        if is_taken {
            self.design = design;
        }
        is_taken
    }

    fn take_away(&mut self) {
        while self.drop_along(Axis::Rows) | self.drop_along(Axis::Cols) | self.clear_cells() {}
    }

    /// Tries stretches of `length` things, the longest first. `without` is the design less one, given by its first and its count.
    fn by_halves(
        &mut self,
        length: impl Fn(&Design) -> usize,
        without: impl Fn(&Design, usize, usize) -> Option<Design>,
    ) -> bool {
        let (mut has_shrunk, mut count) = (false, length(&self.design).next_power_of_two());
        while count > 0 {
            let mut first = 0;
            while first < length(&self.design) {
                let is_taken = without(&self.design, first, count).is_some_and(|design| self.offer(design));
                has_shrunk |= is_taken;
                first += if is_taken { 0 } else { count };
            }
            count /= 2;
        }
        has_shrunk
    }

    fn drop_along(&mut self, axis: Axis) -> bool {
        let is_square = self.sizes.is_square;
        let scope = self.scope;
        self.by_halves(
            |design| axis.length(design.size),
            |design, first, count| match is_square {
                true => design.without(scope, Axis::Rows, first..first + count)?.without(
                    scope,
                    Axis::Cols,
                    first..first + count,
                ),
                false => design.without(scope, axis, first..first + count),
            },
        )
    }

    fn clear_cells(&mut self) -> bool {
        let scope = self.scope;
        self.by_halves(
            |design| painted(scope, design).len(),
            |design, first, count| {
                let mut cleared = design.clone();
                for at in painted(scope, design).into_iter().skip(first).take(count) {
                    cleared.cells[at] = 0;
                }
                Some(cleared)
            },
        )
    }

    fn search_smaller(&mut self, most: usize) {
        let mut sizes = self.sizes.by_area(self.design.own_cells());
        let can_resize = !self.design.has_fixed_cells(self.scope);
        sizes.retain(|size| can_resize && size.area() < self.design.size.area());
        sizes.truncate(most);
        for (at, &size) in sizes.iter().enumerate() {
            if self.property.find(size, &self.design, sizes.len() - at - 1).is_some_and(|design| self.offer(design)) {
                return self.take_away();
            }
        }
    }

    fn rearrange(&mut self, changes: u64, dice: &mut Dice) {
        for _ in 0..changes {
            let mut design = self.design.clone();
            (0..=dice.below(3)).for_each(|_| design.change(self.scope, dice));
            let painted = painted(self.scope, &design);
            if let Some(&at) = painted.get(dice.below(painted.len())) {
                design.cells[at] = 0;
            }
            if self.offer(design) {
                self.take_away();
            }
        }
    }
}
