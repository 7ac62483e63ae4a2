//! Notices that a sequence has come back to an earlier value, by Brent's method.
//!
//! It keeps one value, the 1st, then the 2nd, 4th, 8th and so on, and compares each later value with it. A sequence in
//! which each value follows from the one before is caught within three times the length of its way in and its cycle.

#[derive(Debug, Default)]
pub(crate) struct CycleFinder<T> {
    kept: T,
    seen: u64,
}

impl<T> CycleFinder<T> {
    /// Begins another sequence, in the same memory.
    #[inline]
    pub fn restart(&mut self) {
        self.seen = 0;
    }

    /// Whether the next value is a repeat. `is_same` compares it with the kept value, and `keep` overwrites that.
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
        for (way_in, period) in (0..40u64).flat_map(|way_in| (1..40).map(move |period| (way_in, period))) {
            let value = |at: u64| if at < way_in { at } else { way_in + (at - way_in) % period };
            let mut finder = CycleFinder::default();
            let found = (0..).find(|&at| finder.repeats(|kept| *kept == value(at), |kept| *kept = value(at))).unwrap();
            assert!((way_in + period..=3 * (way_in + period)).contains(&found), "{way_in} {period} {found}");
        }
    }
}
