//! The states that wait, by distance.

use std::collections::BTreeMap;

use crate::search::dijkstra::Distance;

/// Some states of one configuration, whose cells are in one bitboard.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    pub configuration: u32,
    pub at: u32,
    pub bits: u64,
}

#[derive(Default)]
pub(super) struct Levels {
    waiting: BTreeMap<Distance, Vec<Word>>,
    /// The one last added to, which is kept out of the map since it is likely to be added to again.
    open: Option<(Distance, Vec<Word>)>,
    spare: Vec<Vec<Word>>,
    /// How many words the map holds.
    in_map: usize,
}

impl Levels {
    /// A state may be added more than once, and at several distances.
    #[inline]
    pub fn at(&mut self, distance: Distance) -> &mut Vec<Word> {
        if self.open.as_ref().is_none_or(|(open, _)| *open != distance) {
            self.close();
            let words = self.waiting.remove(&distance).or_else(|| self.spare.pop()).unwrap_or_default();
            self.in_map -= words.len();
            self.open = Some((distance, words));
        }
        &mut self.open.as_mut().expect("it was just opened").1
    }

    fn close(&mut self) {
        if let Some((distance, words)) = self.open.take() {
            self.in_map += words.len();
            self.waiting.insert(distance, words);
        }
    }

    /// The nearest.
    pub fn pop(&mut self) -> Option<(Distance, Vec<Word>)> {
        if self.waiting.is_empty() {
            return self.open.take();
        }
        self.close();
        self.waiting.pop_first().inspect(|(_, words)| self.in_map -= words.len())
    }

    pub fn recycle(&mut self, mut words: Vec<Word>) {
        words.clear();
        if self.spare.len() < 8 {
            self.spare.push(words);
        }
    }

    pub fn bytes(&self) -> usize {
        let words = self.in_map + self.open.as_ref().map_or(0, |(_, words)| words.len());
        2 * size_of::<Word>() * words + 128 * self.waiting.len()
    }
}
