//! Shrinks a room while a property holds of it, first to the fewest cells and then to the fewest walls.
//!
//! It first removes rows, columns and walls for as long as that works, as in delta debugging. The result may still be
//! far from the smallest room, so it then searches each smaller size afresh. Finally it tries random mutations that
//! also clear a cell.

use super::design::{Axis, Design};
use super::scope::SearchScope;
use crate::base::grid::Size;
use crate::tools::generate::{SeededRng, Sizes};

/// A property that shrinking must preserve.
pub(super) trait Property {
    fn holds(&mut self, design: &Design) -> bool;
    /// Searches for a room of `size` that has the property, and otherwise resembles `like`. Up to `more` further sizes
    /// may be asked for, so that a budget can be shared among them.
    fn find(&mut self, size: Size, like: &Design, more: usize) -> Option<Design>;
}

/// The maximum numbers of smaller sizes to search, and of random mutations to try.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub sizes: usize,
    pub mutations: u64,
}

pub(super) fn shrink(
    scope: &SearchScope,
    design: Design,
    property: &mut impl Property,
    effort: Effort,
    rng: &mut SeededRng,
) -> Design {
    let is_square = scope.sizes.is_some_and(|sizes| sizes.is_square);
    let most = scope.sizes.map_or(design.size, |sizes| sizes.most);
    let most = Size { rows: most.rows.max(design.size.rows), cols: most.cols.max(design.size.cols) };
    let mut shrinker = Shrinker { scope, sizes: Sizes { least: scope.least, most, is_square }, design, property };
    shrinker.remove_greedily();
    shrinker.search_smaller(effort.sizes);
    shrinker.rearrange(effort.mutations, rng);
    shrinker.design
}

/// Returns the open cells that have a paint other than the first.
fn painted(scope: &SearchScope, design: &Design) -> Vec<usize> {
    (0..design.cells.len()).filter(|&at| design.cells[at] != 0 && scope.is_open(design.cells[at])).collect()
}

struct Shrinker<'a, P> {
    scope: &'a SearchScope,
    sizes: Sizes,
    design: Design,
    property: &'a mut P,
}

impl<P: Property> Shrinker<'_, P> {
    /// Keeps the candidate if it is smaller and still satisfies the property.
    fn offer(&mut self, mut design: Design) -> bool {
        design.clear_under_marks(self.scope);
        let is_allowed = design.size == self.design.size || self.sizes.contains(design.size);
        let is_taken = is_allowed
            && design.complexity(self.scope) < self.design.complexity(self.scope)
            && self.property.holds(&design);
        if is_taken {
            self.design = design;
        }
        is_taken
    }

    fn remove_greedily(&mut self) {
        while self.drop_along(Axis::Rows) | self.drop_along(Axis::Cols) | self.clear_cells() {}
    }

    /// Tries to remove runs of consecutive items, halving the run's length after each pass, and returns whether any
    /// removal was kept. `length` counts a design's items. `without` removes a run, given its first index and its
    /// length.
    fn remove_runs(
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
        self.remove_runs(
            |design| axis.length(design.size),
            |design, first, count| {
                let strips = first..first + count;
                if is_square {
                    design.without(scope, Axis::Rows, strips.clone())?.without(scope, Axis::Cols, strips)
                } else {
                    design.without(scope, axis, strips)
                }
            },
        )
    }

    fn clear_cells(&mut self) -> bool {
        let scope = self.scope;
        self.remove_runs(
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
        let mut sizes = self.sizes.by_area(self.design.cells_for_marks());
        let can_resize = !self.design.has_fixed_cells(self.scope);
        sizes.retain(|size| can_resize && size.area() < self.design.size.area());
        sizes.truncate(most);
        for (at, &size) in sizes.iter().enumerate() {
            if self.property.find(size, &self.design, sizes.len() - at - 1).is_some_and(|design| self.offer(design)) {
                return self.remove_greedily();
            }
        }
    }

    fn rearrange(&mut self, mutations: u64, rng: &mut SeededRng) {
        for _ in 0..mutations {
            let mut design = self.design.clone();
            for _ in 0..=rng.below(3) {
                design.mutate(self.scope, rng);
            }
            let painted = painted(self.scope, &design);
            if let Some(&at) = painted.get(rng.below(painted.len())) {
                design.cells[at] = 0;
            }
            if self.offer(design) {
                self.remove_greedily();
            }
        }
    }
}
