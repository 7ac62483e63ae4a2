//! Shortens the paths of files for display.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Returns each file's name, preceded by just enough of its folders to distinguish it from the others.
pub(crate) fn distinct_names(paths: &[impl AsRef<Path>]) -> Vec<String> {
    let end = |path: &Path, depth: usize| -> PathBuf {
        path.components().skip(path.components().count().saturating_sub(depth)).collect()
    };
    let mut unnamed: BTreeSet<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let (mut names, mut depth) = (BTreeMap::new(), 0);
    while !unnamed.is_empty() {
        depth += 1;
        let mut by_end = BTreeMap::<_, Vec<_>>::new();
        for path in std::mem::take(&mut unnamed) {
            by_end.entry(end(path, depth)).or_default().push(path);
        }
        for (end, alike) in by_end {
            match alike[..] {
                [only] => _ = names.insert(only, end.to_string_lossy().into_owned()),
                _ => unnamed.extend(alike),
            }
        }
    }
    paths.iter().map(|path| names[path.as_ref()].clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_keep_only_the_folders_that_tell_them_apart() {
        let paths = ["/home/a/x.csv", "/home/b/x.csv", "/home/b/y.csv", "/home/b/y.csv", "x.csv"];
        assert_eq!(distinct_names(&paths), ["a/x.csv", "b/x.csv", "y.csv", "y.csv", "x.csv"]);
    }
}
