//! Many short lists in one vector, as in a sparse matrix in compressed row form.

use std::ops::{Index, Range};

/// A list of lists, which must hold fewer than 2^32 items in all.
pub(super) struct Lists<T> {
    /// The index at which each list begins, followed by the index at which the last one ends.
    bounds: Vec<u32>,
    pub items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { bounds: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    /// Returns the number of lists.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Returns the items that have been pushed since the last list was ended.
    #[inline]
    pub fn pending(&mut self) -> &mut [T] {
        let first = self.bounds[self.len()] as usize;
        &mut self.items[first..]
    }

    /// Makes a list of the items that have been pushed since the last one.
    #[inline]
    pub fn end_list(&mut self) {
        self.bounds.push(self.items.len() as u32);
    }

    /// Returns the range of a list's items within `items`.
    #[inline]
    pub fn range(&self, list: usize) -> Range<usize> {
        self.bounds[list] as usize..self.bounds[list + 1] as usize
    }

    pub fn clear(&mut self) {
        self.bounds.truncate(1);
        self.items.clear();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.bounds[..]) + size_of_val(&self.items[..])
    }
}

impl Lists<u32> {
    /// Groups numbers into `count` lists with a stable counting sort. Each pair is a list and a number to put in it.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (usize, usize)> + Clone) -> Self {
        let mut bounds = vec![0; count + 2];
        pairs.clone().for_each(|(list, _)| bounds[list + 2] += 1);
        for list in 2..bounds.len() {
            bounds[list] += bounds[list - 1];
        }
        // Each list's start moves up to its end as it is filled, and is then the start of the next list.
        let mut items = vec![0; bounds[count + 1] as usize];
        pairs.for_each(|(list, number)| {
            items[bounds[list + 1] as usize] = number as u32;
            bounds[list + 1] += 1;
        });
        bounds.pop();
        Self { bounds, items }
    }

    #[inline]
    pub fn indexes(&self, list: usize) -> impl Iterator<Item = usize> + Clone {
        self[list].iter().map(|&number| number as usize)
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }
}
