//! Defines `ResultRow`, a room and its answers, from which columns take their values.

use crate::analysis::ListedState;
use crate::base::answer::Answer;
use crate::base::datum::Datum;
use crate::base::grid::Notation;
use crate::engine::Engine;
use crate::io::dataset::{Field, FieldFinder, ID, Record};

/// One room with its answers: one for each variant, or only that of `variant`.
#[derive(Clone, Copy)]
pub(crate) struct ResultRow<'a> {
    /// The room's position in the input, counted from 0.
    pub position: u64,
    pub record: &'a Record<'a>,
    pub finder: &'a FieldFinder<'a>,
    pub answers: &'a [Answer],
    /// The engines that gave the answers, one for each rule.
    pub engines: &'a [Engine],
    pub variant: usize,
    pub notation: Notation,
    /// The state that this row describes, if it belongs to a table of states.
    pub state: Option<&'a ListedState<'a>>,
}

impl ResultRow<'_> {
    /// Returns the record's field at this position, as it was given.
    #[inline]
    pub fn kept(&self, position: usize) -> Datum<'_> {
        self.record.fields.get(position).map_or(Datum::Empty, Field::datum)
    }

    pub fn id(&self) -> Datum<'_> {
        match self.finder.text(self.record, ID) {
            Some(id) => Datum::Text(id.into()),
            None => Datum::Text(itoa::Buffer::new().format(self.position + 1).to_owned().into()),
        }
    }
}
