use crate::io::dataset::{Field, OwnedEntry};

/// A room as a dataset gives it: named fields of text, such as `grid`, `start`, `heading` or a param.
///
/// Nothing is checked until the room is evaluated. Any fault is then reported in its row's `error` column.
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
pub struct Room(pub(super) OwnedEntry);

/// Builds a room from names and texts, as if they were the columns of a file. Unlike [`Room::with`], it keeps two names
/// that match, so a field that is given twice is reported in the row's `error` column.
impl<N: Into<String>, T: Into<String>> FromIterator<(N, T)> for Room {
    fn from_iter<I: IntoIterator<Item = (N, T)>>(fields: I) -> Self {
        let mut room = Self::new();
        for (name, text) in fields {
            room.0.record.push(name, Field::new(text.into()));
        }
        room
    }
}

impl Room {
    /// Creates a room with no fields.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a field, spelt as in a CSV file. A list may be written as JSON.
    #[must_use]
    pub fn with(mut self, name: &str, text: impl Into<String>) -> Self {
        self.0.record.fields.resize_with(self.0.record.names.len(), Field::default);
        match self.position(name) {
            Some(at) => {
                self.0.record.fields[at] = Field::new(text.into());
            }
            None => {
                self.0.record.push(name, Field::new(text.into()));
            }
        }
        self
    }

    /// Returns a field's text. Names match in any letter case.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(&self.0.record.fields.get(self.position(name)?)?.text)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let key = |byte: u8| if matches!(byte, b' ' | b'-') { b'_' } else { byte.to_ascii_lowercase() };
        self.0.record.names.iter().position(|known| known.trim().bytes().map(key).eq(name.trim().bytes().map(key)))
    }
}
