use std::path::{Path, PathBuf};

use crate::io::dataset::{Field, Record};

/// A room as a dataset gives it: named fields of text, such as `grid`, `start`, `heading` or a param.
///
/// Nothing is checked until it is evaluated, and then a fault is its row's `error`.
///
/// ```
/// use roomwalk::Room;
///
/// let drawn = Room::new().with("grid", "S.#/..G");
/// let listed = Room::new().with("rows", "2").with("cols", "3").with("obstacles", "0 2").with("start", "0 0");
/// assert_eq!(drawn.get("Grid"), Some("S.#/..G"));
/// assert_eq!(listed.get("grid"), None);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Room {
    pub(super) record: Record<'static>,
    /// For a room read from a file: its folder, and `FILE:LINE`.
    pub(super) source: Option<(PathBuf, String)>,
}

impl Room {
    /// A room with no fields.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a field, spelt as in a CSV file. A list may be written as JSON.
    #[must_use]
    pub fn with(mut self, name: &str, text: impl Into<String>) -> Self {
        self.record.fields.resize_with(self.record.names.len(), Field::default);
        match self.position(name) {
            Some(at) => {
                self.record.fields[at] = Field::new(text.into());
            }
            None => {
                self.record.push(name, Field::new(text.into()));
            }
        }
        self
    }

    /// A field's text. Names match in any letter case.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(&self.record.fields.get(self.position(name)?)?.text)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let key = |byte: u8| if matches!(byte, b' ' | b'-') { b'_' } else { byte.to_ascii_lowercase() };
        self.record.names.iter().position(|known| known.trim().bytes().map(key).eq(name.trim().bytes().map(key)))
    }

    /// `FILE:LINE`, if it was read from a file.
    pub(super) fn place(&self) -> Option<String> {
        self.source.as_ref().map(|(_, place)| place.clone())
    }

    /// Where its `map` is looked for.
    pub(super) fn folder(&self) -> &Path {
        self.source.as_ref().map_or(Path::new("."), |(folder, _)| folder)
    }
}
