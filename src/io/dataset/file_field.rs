//! Adds the field `file` to records, in the formats that have it only on request.

use std::borrow::Cow;

use super::record::{Field, Record};

pub(super) const FILE: &str = "file";

pub(super) struct FileField {
    text: String,
    /// The header's names followed by `file`, built once so that records can borrow them.
    names: Option<Vec<String>>,
}

fn has_own(names: &[String]) -> bool {
    names.iter().any(|name| name.trim().eq_ignore_ascii_case(FILE))
}

impl FileField {
    pub fn new(text: &str, header: Option<&[String]>) -> Self {
        let names = header.filter(|names| !has_own(names)).map(|names| [names, &[FILE.to_owned()]].concat());
        Self { text: text.to_owned(), names }
    }

    pub fn fixed_names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// Appends the field, unless the record already has one of that name.
    pub fn add_to<'a>(&'a self, record: &mut Record<'a>) {
        if has_own(&record.names) {
            return;
        }
        record.fields.resize_with(record.names.len(), Field::default);
        record.fields.push(Field::new(&*self.text));
        match self.fixed_names().filter(|names| names[..names.len() - 1] == *record.names) {
            Some(names) => record.names = Cow::Borrowed(names),
            None => record.names.to_mut().push(FILE.to_owned()),
        }
    }
}
