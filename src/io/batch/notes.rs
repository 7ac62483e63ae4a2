//! Collects what a run tells its user apart from the rows: warnings, and the symbols seen in the rooms.
//!
//! Both are bounded sets that keep their least members, so the order in which threads add to them does not matter.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::text::quoted;
use crate::language::rule::tiles::{Tiles, VISITED};

const MAX_WARNINGS: usize = 20;
const MAX_SYMBOLS: usize = 256;
const MAX_SHOWN: usize = 12;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RunNotes {
    pub warnings: BTreeSet<String>,
    symbols: BTreeSet<String>,
}

impl RunNotes {
    pub fn warn(&mut self, warning: &str) {
        if !self.warnings.contains(warning) {
            self.warnings.insert(warning.to_owned());
        }
        if self.warnings.len() > MAX_WARNINGS {
            self.warnings.pop_last();
        }
    }

    /// Records a symbol. Past the limit the longest is dropped, so that a grid of many numbers cannot crowd out the
    /// walls and marks.
    pub(super) fn see(&mut self, symbol: String) {
        if self.symbols.insert(symbol)
            && self.symbols.len() > MAX_SYMBOLS
            && let Some(longest) = self.symbols.iter().max_by_key(|symbol| symbol.len()).cloned()
        {
            self.symbols.remove(&longest);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for warning in &other.warnings {
            self.warn(warning);
        }
        for symbol in other.symbols {
            self.see(symbol);
        }
    }

    /// Returns one line that lists the symbols seen in each tile class, or `None` if there are none.
    pub fn describe_symbols(&self, tiles: &Tiles) -> Option<String> {
        let mut by_class = BTreeMap::<_, Vec<_>>::new();
        for symbol in &self.symbols {
            for (class, _) in tiles.classes_of(symbol).into_iter().filter(|(class, _)| *class != VISITED) {
                by_class.entry(class).or_default().push(quoted(symbol));
            }
        }
        let mut parts = Vec::new();
        for (class, mut symbols) in by_class {
            symbols.dedup();
            if symbols.len() > MAX_SHOWN {
                symbols.splice(MAX_SHOWN.., ["…".to_owned()]);
            }
            parts.push(format!("{} {}", tiles.classes[class].name, symbols.join(" ")));
        }
        Some(parts.join(", ")).filter(|line| !line.is_empty())
    }
}
