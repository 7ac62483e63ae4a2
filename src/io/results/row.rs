//! A room and its answers, from which columns take their values.

use super::datum::Datum;
use crate::analysis::Listed;
use crate::engine::Engine;
use crate::engine::kernel::Answer;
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
    pub origin: i64,
    /// In a table of states, the one that this row is for.
    pub state: Option<&'a Listed<'a>>,
}

impl Row<'_> {
    pub fn id(&self) -> Datum<'_> {
        match self.finder.text(self.record, ID) {
            Some(id) => Datum::Text(id.into()),
            None => Datum::Text(itoa::Buffer::new().format(self.position + 1).to_owned().into()),
        }
    }
}
