//! Keeps the names of a table's columns apart.

use rustc_hash::FxHashSet;

use crate::language::room::field_key;

/// The name with `prefix` before it as often as it takes to be new among the keys in `taken`, which it then joins.
pub(super) fn unique(name: &str, prefix: &str, taken: &mut FxHashSet<String>) -> String {
    let mut name = name.trim().to_owned();
    while !taken.insert(field_key(&name)) {
        name.insert_str(0, prefix);
    }
    name
}
