//! A queue of states grouped by distance, for searches that expand all the states at one distance together.

use std::collections::BTreeMap;

use super::dijkstra::PathLength;

#[derive(Default)]
pub(crate) struct Levels<T> {
    waiting: BTreeMap<PathLength, Vec<T>>,
    /// The level that was last added to. It is kept out of the map, since it is likely to be added to again.
    open: Option<(PathLength, Vec<T>)>,
    spare: Vec<Vec<T>>,
    /// How many states the map holds.
    in_map: usize,
}

impl<T> Levels<T> {
    /// Returns the level at `distance`, for adding states. A state may be added more than once and at several
    /// distances.
    #[inline]
    pub fn at(&mut self, distance: PathLength) -> &mut Vec<T> {
        if self.open.as_ref().is_none_or(|(open, _)| *open != distance) {
            self.close();
            let states = self.waiting.remove(&distance).or_else(|| self.spare.pop()).unwrap_or_default();
            self.in_map -= states.len();
            self.open = Some((distance, states));
        }
        &mut self.open.as_mut().expect("it was just opened").1
    }

    /// Moves all of `states` into the level at `distance`.
    pub fn add(&mut self, distance: PathLength, states: &mut Vec<T>) {
        let level = self.at(distance);
        if level.is_empty() { std::mem::swap(level, states) } else { level.append(states) }
    }

    fn close(&mut self) {
        if let Some((distance, states)) = self.open.take() {
            self.in_map += states.len();
            self.waiting.insert(distance, states);
        }
    }

    /// Removes and returns the nearest level.
    pub fn pop(&mut self) -> Option<(PathLength, Vec<T>)> {
        if self.waiting.is_empty() {
            return self.open.take();
        }
        self.close();
        self.waiting.pop_first().inspect(|(_, states)| self.in_map -= states.len())
    }

    /// Keeps the allocation of a finished level for reuse.
    pub fn recycle(&mut self, mut states: Vec<T>) {
        states.clear();
        if self.spare.len() < 8 {
            self.spare.push(states);
        }
    }

    pub fn bytes(&self) -> usize {
        let states = self.in_map + self.open.as_ref().map_or(0, |(_, states)| states.len());
        2 * size_of::<T>() * states + 128 * self.waiting.len()
    }
}
