//! A fixed-size set of small numbers, such as the cells of a room in reading order.

/// A bit set whose capacity is fixed when it is created or reset.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Bits {
    pub words: Vec<u64>,
}

impl Bits {
    pub fn empty(size: usize) -> Self {
        Self { words: vec![0; size.div_ceil(64)] }
    }

    pub fn from_fn(size: usize, mut member: impl FnMut(usize) -> bool) -> Self {
        let mut bits = Self::empty(size);
        for index in 0..size {
            if member(index) {
                bits.set(index, true);
            }
        }
        bits
    }

    /// Empties the set and gives it a new size, keeping its memory.
    pub fn reset(&mut self, size: usize) {
        self.words.clear();
        self.words.resize(size.div_ceil(64), 0);
    }

    #[inline]
    pub fn get(&self, index: usize) -> bool {
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, index: usize, member: bool) {
        let word = &mut self.words[index / 64];
        *word = *word & !(1 << (index % 64)) | u64::from(member) << (index % 64);
    }

    /// Returns `length` bits, from 1 to 64, starting at `index`. The word after the one that holds `index` must exist.
    #[inline(always)]
    pub fn run(&self, index: usize, length: usize) -> u64 {
        let pair = u128::from(self.words[index / 64]) | u128::from(self.words[index / 64 + 1]) << 64;
        (pair >> (index % 64)) as u64 & u64::MAX >> (64 - length)
    }

    pub fn count(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.iter().enumerate().flat_map(|(at, &word)| ones(word).map(move |bit| at * 64 + bit))
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).any(|(a, b)| a & b != 0)
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).all(|(a, b)| a & !b == 0)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & b)
    }

    pub fn union(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a | b)
    }

    /// Yields the symmetric difference of the two sets in ascending order. It skips equal blocks of words, so it is
    /// fast when the sets are nearly the same.
    pub fn changes_to<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        const BLOCK: usize = 64;
        let blocks = self.words.chunks(BLOCK).zip(other.words.chunks(BLOCK)).enumerate();
        blocks.filter(|(_, (own, others))| own != others).flat_map(|(block, (own, others))| {
            let words = (BLOCK * block..).zip(own.iter().zip(others));
            words.flat_map(|(word, (own, other))| ones(own ^ other).map(move |bit| 64 * word + bit))
        })
    }

    pub fn difference(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & !b)
    }

    fn combined(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self { words: self.words.iter().zip(&other.words).map(|(&a, &b)| combine(a, b)).collect() }
    }
}

/// Yields the positions of a word's set bits, lowest first.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}
