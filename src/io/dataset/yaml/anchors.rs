//! The anchors that later rooms may still name, in bounded memory.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::yaml::part::{Anchored, Anchors};

/// The anchors last defined or used are kept, up to at least this much and at most twice it.
const KEPT_BYTES: usize = 16 << 20;
/// For its name and its place in a map.
const BYTES_AN_ANCHOR: usize = 200;

#[derive(Default)]
pub(super) struct KeptAnchors {
    recent: FxHashMap<String, Arc<Anchored>>,
    recent_bytes: usize,
    /// What `recent` was when it last filled up.
    older: FxHashMap<String, Arc<Anchored>>,
}

impl KeptAnchors {
    pub fn keep(&mut self, name: String, anchored: Arc<Anchored>) {
        if self.recent_bytes > KEPT_BYTES {
            self.older = std::mem::take(&mut self.recent);
            self.recent_bytes = 0;
        }
        self.recent_bytes += BYTES_AN_ANCHOR + anchored.bytes;
        self.recent.insert(name, anchored);
    }

    /// Those that `text` may name. A `*` in a grid can add one that is not needed, which does no harm.
    pub fn named_in(&mut self, text: &[u8]) -> Anchors {
        let mut named = FxHashMap::default();
        if self.recent.is_empty() {
            return Anchors::new();
        }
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

/// The names that follow `sign`, where a value could start with it.
pub(super) fn names_after(sign: u8, text: &[u8]) -> impl Iterator<Item = &str> {
    let starts_value = |&at: &usize| at == 0 || b" \t\r\n[{,:".contains(&text[at - 1]);
    memchr::memchr_iter(sign, text).filter(starts_value).filter_map(|at| {
        let name = text[at + 1..].split(|byte| b" \t\r\n[]{},".contains(byte)).next()?;
        std::str::from_utf8(name).ok().filter(|name| !name.is_empty())
    })
}
