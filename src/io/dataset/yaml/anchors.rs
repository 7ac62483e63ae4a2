//! Keeps the anchors that later rooms may refer to, in bounded memory.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::yaml::part::{Anchored, Anchors};

/// The size of one generation of anchors. Two generations are kept, so the most recently defined or used anchors
/// survive, up to between this size and twice it.
const KEPT_BYTES: usize = 16 << 20;
/// The overhead charged for an anchor's name and its hash table entry.
const BYTES_PER_ANCHOR: usize = 200;

#[derive(Default)]
pub(super) struct KeptAnchors {
    recent: FxHashMap<String, Arc<Anchored>>,
    recent_bytes: usize,
    /// The previous generation, which is what `recent` held when it last filled up.
    older: FxHashMap<String, Arc<Anchored>>,
}

impl KeptAnchors {
    pub fn keep(&mut self, name: String, anchored: Arc<Anchored>) {
        if self.recent_bytes > KEPT_BYTES {
            self.older = std::mem::take(&mut self.recent);
            self.recent_bytes = 0;
        }
        self.recent_bytes += BYTES_PER_ANCHOR + anchored.bytes;
        self.recent.insert(name, anchored);
    }

    /// Returns the anchors that `text` may refer to. A `*` in a grid can add one that is not needed, which is harmless.
    pub fn named_in(&mut self, text: &[u8]) -> Anchors {
        if self.recent.is_empty() {
            return Anchors::new();
        }
        let mut named = FxHashMap::default();
        for name in names_after(b'*', text) {
            if let Some(anchored) = self.recent.get(name) {
                named.insert(name, anchored.clone());
            } else if let Some(anchored) = self.older.remove(name) {
                named.insert(name, anchored.clone());
                self.keep(name.to_owned(), anchored);
            }
        }
        named.into_iter().map(|(name, anchored)| (name.to_owned(), anchored)).collect()
    }
}

/// Returns the names that follow `sign`, wherever it could be the start of a value.
pub(super) fn names_after(sign: u8, text: &[u8]) -> impl Iterator<Item = &str> {
    let starts_value = |&at: &usize| at == 0 || b" \t\r\n[{,:".contains(&text[at - 1]);
    memchr::memchr_iter(sign, text).filter(starts_value).filter_map(|at| {
        let name = text[at + 1..].split(|byte| b" \t\r\n[]{},".contains(byte)).next()?;
        std::str::from_utf8(name).ok().filter(|name| !name.is_empty())
    })
}
