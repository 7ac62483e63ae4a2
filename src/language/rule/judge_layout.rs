//! What an online judge's input holds, and how answers are printed.

use super::formula::Formula;
use super::tiles::ClassId;
use crate::base::column::Column;
use crate::base::outcome::Outcome;
use crate::base::value::Type;
use crate::language::room::CellSpec;

/// The field that the part `plan` fills.
pub(crate) const PLAN: &str = "plan";

/// One part of a room in judge text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum JudgePart {
    /// The number of rooms.
    Cases,
    Rows,
    Cols,
    Size,
    Grid,
    Lines,
    Paragraph,
    Plan,
    Obstacles,
    Cells(ClassId),
    /// A room field or param that takes this many tokens.
    Field(String, usize),
    /// A count, followed by that many entries. Each entry has one item for each of these list params.
    Lists(Vec<String>),
    Skip,
}

impl JudgePart {
    pub fn fields(&self) -> &[String] {
        match self {
            Self::Field(name, _) => std::slice::from_ref(name),
            Self::Lists(names) => names,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Segment {
    Text(String),
    Column(Column),
    /// A formula over the layout's `names`.
    Formula(Formula),
}

/// What a name in a template stands for.
#[derive(Clone, Debug)]
pub(crate) enum TemplateName {
    Column(Column, Type),
    Outcome(Outcome),
    Param(usize),
    /// The room's number in its input.
    Case,
}

#[derive(Clone, Debug)]
pub(crate) struct JudgeLayout {
    pub head: Vec<JudgePart>,
    pub read: Vec<JudgePart>,
    /// Each field such as `start_row` that is not read although its other half is, and the place to take it from.
    pub halves: Vec<(&'static str, CellSpec)>,
    pub origin: i64,
    pub between: Option<String>,
    pub names: Vec<TemplateName>,
    /// The output template of each outcome. The key `None` stands for `else`.
    pub templates: Vec<(Option<Outcome>, Vec<Segment>)>,
}

impl JudgeLayout {
    pub fn has(&self, part: &JudgePart) -> bool {
        self.head.contains(part) || self.read.contains(part)
    }

    /// Returns the names of the room fields and params that the layout reads.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.head.iter().chain(&self.read).flat_map(JudgePart::fields).map(String::as_str)
    }

    pub fn template(&self, outcome: &Outcome) -> Option<&[Segment]> {
        let find = |wanted: Option<&Outcome>| self.templates.iter().find(|(key, _)| key.as_ref() == wanted);
        find(Some(outcome)).or_else(|| find(None)).map(|(_, segments)| &segments[..])
    }

    /// Returns the result columns that the templates need.
    pub fn columns(&self) -> Vec<Column> {
        let of_segment = |segment: &Segment| match segment {
            Segment::Text(_) => Vec::new(),
            Segment::Column(column) => vec![*column],
            Segment::Formula(formula) => {
                let read = self.names.iter().enumerate().filter(|(index, _)| formula.reads(*index));
                read.filter_map(
                    |(_, named)| if let TemplateName::Column(column, _) = named { Some(*column) } else { None },
                )
                .collect()
            }
        };
        self.templates.iter().flat_map(|(_, segments)| segments).flat_map(of_segment).collect()
    }
}
