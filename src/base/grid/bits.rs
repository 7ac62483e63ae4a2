//! A fixed-size set of small numbers, such as the cells of a room in reading order.

/// One bit for each number below the size that it was made with.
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
        (0..size).filter(|&index| member(index)).for_each(|index| bits.set(index, true));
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

    /// The 1 to 64 bits from `index` on. The word after the first must exist.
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

    /// The members of one set that the other lacks, in order. It is quick where there are few.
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

/// The positions of a word's set bits, lowest first.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}
