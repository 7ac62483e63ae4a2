//! A room and its answers, from which columns take their values.

use crate::analysis::Listed;
use crate::base::answer::Answer;
use crate::base::datum::Datum;
use crate::base::grid::Notation;
use crate::engine::Engine;
use crate::io::dataset::{Finder, ID, Record};

/// One room with its answers: one for each rule.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    /// From 0.
    pub position: u64,
    pub record: &'a Record<'a>,
    pub finder: &'a Finder<'a>,
    pub answers: &'a [Answer],
    /// Those that gave them.
    pub engines: &'a [Engine],
    pub notation: Notation,
    /// In a table of states, the one that this row is for.
    pub state: Option<&'a Listed<'a>>,
}

impl Row<'_> {
    /// The record's field at this position, as it was given.
    #[inline]
    pub fn kept(&self, position: usize) -> Datum<'_> {
        match self.record.fields.get(position) {
            Some(field) if field.is_json => Datum::Json(&field.text),
            Some(field) if !field.text.is_empty() => Datum::Text((&*field.text).into()),
            _ => Datum::Empty,
        }
    }

    pub fn id(&self) -> Datum<'_> {
        match self.finder.text(self.record, ID) {
            Some(id) => Datum::Text(id.into()),
            None => Datum::Text(itoa::Buffer::new().format(self.position + 1).to_owned().into()),
        }
    }
}
