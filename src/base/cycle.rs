//! Cycle detection by Brent's algorithm.
//!
//! The finder saves one value at a time (the 1st, then the 2nd, 4th, 8th and so on), and compares each later value with
//! it. If each value determines the next, a repeat is found within three times the combined length of the tail and the
//! cycle.

#[derive(Debug, Default)]
pub(crate) struct CycleFinder<T> {
    kept: T,
    seen: u64,
}

impl<T> CycleFinder<T> {
    /// Begins another sequence, reusing the memory of the saved value.
    #[inline]
    pub fn restart(&mut self) {
        self.seen = 0;
    }

    /// Returns whether the next value repeats the saved one. `is_same` compares it with the saved value, and `keep`
    /// overwrites the saved value with it.
    #[inline]
    pub fn repeats(&mut self, is_same: impl FnOnce(&T) -> bool, keep: impl FnOnce(&mut T)) -> bool {
        if self.seen > 0 && is_same(&self.kept) {
            return true;
        }
        self.seen += 1;
        if self.seen.is_power_of_two() {
            keep(&mut self.kept);
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cycle_is_found_in_time_and_none_too_soon() {
        for (tail, period) in (0..40u64).flat_map(|tail| (1..40).map(move |period| (tail, period))) {
            let value = |at: u64| if at < tail { at } else { tail + (at - tail) % period };
            let mut finder = CycleFinder::default();
            let found = (0..).find(|&at| finder.repeats(|kept| *kept == value(at), |kept| *kept = value(at))).unwrap();
            assert!((tail + period..=3 * (tail + period)).contains(&found), "{tail} {period} {found}");
        }
    }
}
