//! What an online judge's input holds, and how answers are printed.

use crate::outcome::{Column, Outcome};

/// One part of a room in judge text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Part {
    Rows,
    Cols,
    Size,
    Grid,
    Lines,
    Obstacles,
    /// A room field or param that takes this many tokens.
    Field(String, usize),
    Skip,
}

#[derive(Clone, Debug)]
pub(crate) enum Segment {
    Text(String),
    Column(Column),
}

#[derive(Clone, Debug)]
pub(crate) struct JudgeLayout {
    pub read: Vec<Part>,
    pub origin: i64,
    /// `None` is `else`.
    pub(super) templates: Vec<(Option<Outcome>, Vec<Segment>)>,
}

impl JudgeLayout {
    pub fn template(&self, outcome: &Outcome) -> Option<&[Segment]> {
        let find = |wanted: Option<&Outcome>| self.templates.iter().find(|(key, _)| key.as_ref() == wanted);
        find(Some(outcome)).or_else(|| find(None)).map(|(_, segments)| &segments[..])
    }

    pub fn columns(&self) -> impl Iterator<Item = Column> + '_ {
        let segments = self.templates.iter().flat_map(|(_, segments)| segments);
        segments.filter_map(|segment| if let Segment::Column(column) = segment { Some(*column) } else { None })
    }
}
