//! A cache whose entries' sizes add up to no more than a given capacity.
//!
//! `quick_cache` decides what to evict. Its policy keeps some entries useful even when a dataset cycles through more of
//! them than fit, which would defeat a cache that evicts the least recently used.

use std::hash::Hash;

use quick_cache::Weighter;
use quick_cache::unsync::Cache;
use rustc_hash::FxBuildHasher;

/// The values are cloned when they are looked up, so they are usually `Arc`s.
pub(crate) struct BoundedCache<K, V>(Cache<K, (V, u64), StoredSize, FxBuildHasher>);

#[derive(Clone)]
struct StoredSize;

impl<K, V> Weighter<K, (V, u64)> for StoredSize {
    fn weight(&self, _: &K, (_, size): &(V, u64)) -> u64 {
        *size
    }
}

impl<K: Eq + Hash, V: Clone> BoundedCache<K, V> {
    pub fn new(capacity: u64) -> Self {
        Self(Cache::with(capacity.max(100), StoredSize, FxBuildHasher, Default::default()))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.get(key).map(|(value, _)| value.clone())
    }

    /// Adds or replaces an entry. One that is too large for the cache is kept all the same, in place of the others,
    /// because it would be the most costly to make again.
    pub fn insert(&mut self, key: K, value: V, size: usize) {
        // `quick_cache` would turn away an entry of more than 97% of the capacity, and never evict one of size 0.
        let largest = self.0.capacity() - self.0.capacity() / 25;
        self.0.insert(key, (value, (size as u64).clamp(1, largest)));
    }

    #[cfg(test)]
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.iter().map(|(_, (value, _))| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_to_its_capacity_and_admits_an_entry_of_any_size() {
        let mut cache = BoundedCache::new(100);
        for key in 0..50 {
            cache.insert(key, key, 10);
            assert_eq!(cache.get(&key), Some(key));
            assert_eq!(cache.values().count(), 10.min(key + 1));
        }
        cache.insert(50, 50, 1000);
        assert_eq!(cache.values().collect::<Vec<_>>(), [&50]);
    }
}
