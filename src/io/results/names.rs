//! Gives the columns of a table distinct names.

use rustc_hash::FxHashSet;

use crate::language::room::field_key;

/// Prepends `prefix` to the name until its key is not in `taken`, adds the key there, and returns the name.
pub(super) fn unique(name: &str, prefix: &str, taken: &mut FxHashSet<String>) -> String {
    let mut name = name.trim().to_owned();
    while !taken.insert(field_key(&name)) {
        name.insert_str(0, prefix);
    }
    name
}
