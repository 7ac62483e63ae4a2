//! The connected regions of a set of cells, found by union-find.

use super::cell::{Cell, Size};
use super::direction::Offset;

pub(crate) struct Regions {
    size: Size,
    /// The size of each cell's region, or 0 for a cell that is in none.
    sizes: Vec<u32>,
    pub count: usize,
}

impl Regions {
    /// The memory that a cell takes while the regions are being found: a colour, a parent and a size.
    pub const BYTES_PER_CELL: usize = size_of::<Option<i64>>() + 2 * size_of::<u32>();

    /// Finds the regions. `colours` lists the cells in reading order, with `None` for one that is in no region. Two
    /// cells connect if they have the same colour and one of `offsets` leads from either to the other. `spend` is
    /// charged with the work for each offset.
    pub fn new<E>(
        size: Size,
        wrap: bool,
        colours: &[Option<i64>],
        offsets: impl Iterator<Item = Offset>,
        mut spend: impl FnMut(u64) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut parents: Vec<_> = (0..size.area() as u32).collect();
        for offset in offsets {
            spend(size.area() as u64)?;
            for (index, cell) in size.cells().enumerate().filter(|&(index, _)| colours[index].is_some()) {
                let other = size.cell_at(cell, offset, wrap).map(|other| size.index(other));
                if let Some(other) = other.filter(|&other| colours[other] == colours[index]) {
                    let (own, other) = (root(&mut parents, index), root(&mut parents, other));
                    parents[own.max(other)] = own.min(other) as u32;
                }
            }
        }
        let members = || (0..size.area()).filter(|&index| colours[index].is_some());
        let mut sizes = vec![0; size.area()];
        for index in members() {
            sizes[root(&mut parents, index)] += 1;
        }
        let count = sizes.iter().filter(|&&cells| cells > 0).count();
        for index in members() {
            sizes[index] = sizes[root(&mut parents, index)];
        }
        Ok(Self { size, sizes, count })
    }

    pub fn size_at(&self, cell: Cell) -> usize {
        self.sizes[self.size.index(cell)] as usize
    }
}

/// Returns the root of the set that holds `index`, with path halving so that later searches are short.
fn root(parents: &mut [u32], mut index: usize) -> usize {
    while parents[index] as usize != index {
        parents[index] = parents[parents[index] as usize];
        index = parents[index] as usize;
    }
    index
}
