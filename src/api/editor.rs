use std::ops::Range;
use std::sync::Arc;

use super::evaluator::{Evaluator, Options, View};
use super::picture::Picture;
use super::room::Room;
use super::row::Column;
use super::rule::Rule;
use crate::analysis::{self, editing};
use crate::base::error::Error;
use crate::base::grid::Direction;
use crate::engine::kernel::CompiledRule;
use crate::io::batch::Worker;
use crate::language::room::write_grid;
use crate::language::rule::diagnostic::{self, RuleText};
use crate::language::rule::{self, CheckedRule};
use crate::tools::view::HeatMeasure;

/// Supports a program that edits a rule and its rooms. Unlike an [`Evaluator`], it accepts unfinished rooms.
///
/// ```
/// use roomwalk::{Editor, Options, Room, Rule};
///
/// let mistake = &Editor::check("mode: search\nactions: {go: move eats}")[0];
/// assert_eq!((mistake.range.clone(), mistake.help.as_deref()), (32..36, Some("did you mean `east`?")));
///
/// let editor = Editor::new(&Rule::load("four-way")?, &Options::default())?;
/// let parts = editor.take_apart(&Room::new().with("rows", "1").with("cols", "3").with("obstacles", "0 2"))?;
/// assert_eq!(parts.cells, [[".", ".", "#"]]);
/// # Ok::<(), roomwalk::Error>(())
/// ```
#[derive(Debug)]
pub struct Editor {
    rule: Rule,
    lenient: Evaluator,
}

/// An error or a warning about a rule, worded as on the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it keeps the rule from loading.
    pub is_error: bool,
    /// The range of bytes in the rule's text that it refers to.
    pub range: Range<usize>,
    /// A description of the problem.
    pub message: String,
    /// A suggestion for fixing the problem.
    pub help: Option<String>,
}

/// A description of a rule's params, tiles and other choices, for building a user interface.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outline {
    /// The rule's own description.
    pub about: String,
    /// The name and type of each param, with its default as a dataset would spell it. A direction or a list is text.
    pub params: Vec<(Column, String)>,
    /// The distinct tiles that a cell can hold, up to ten for each class. Each is a pair of its classes and the symbols
    /// that spell it.
    pub tiles: Vec<(Vec<String>, Vec<String>)>,
    /// The directions that the agent can face. The list is empty if the rule has no heading.
    pub headings: Vec<&'static str>,
    /// The values of [`View::heat`] that the rule supports.
    pub heats: Vec<&'static str>,
}

/// A room in a form that is easy to change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RoomParts {
    /// The symbol of each cell, row by row.
    pub cells: Vec<Vec<String>>,
    /// The same cells as the plainest grid text that parses back to them.
    pub grid: String,
    /// The other fields that affect the answer, under their standard names, with cells counted from 0.
    pub fields: Vec<(String, String)>,
}

impl Editor {
    /// The JSON Schema of a rule file, which describes every key and step.
    pub const SCHEMA: &str = rule::SCHEMA;

    /// Returns the words that an expression may use without declaring them.
    pub fn words() -> impl Iterator<Item = &'static str> {
        rule::all_words()
    }

    /// Returns the errors in the text of a rule, or if it has none, its warnings.
    pub fn check(yaml: &str) -> Vec<Diagnostic> {
        let source = RuleText::new("rule.yaml", yaml);
        let checked = match yaml.len() {
            ..=rule::MAX_BYTES => CheckedRule::from_source(&source),
            _ => Err(vec![diagnostic::RuleDiagnostic::new(Default::default(), "a rule may have up to 1 MiB of text")]),
        };
        let (is_error, mut found) = match checked {
            Ok(rule) => (false, analysis::warnings(&Arc::new(CompiledRule::new(rule)))),
            Err(errors) => (true, errors),
        };
        found.sort_by_key(|diagnostic| diagnostic.span.start);
        found.dedup();
        // Spans do not count a byte order mark, so they are shifted by its length.
        let skipped = yaml.len() - source.text.len();
        let public = |diagnostic::RuleDiagnostic { span, message, help }| {
            let start = yaml.floor_char_boundary(skipped + span.start);
            Diagnostic { is_error, range: start..yaml.ceil_char_boundary(skipped + span.end).max(start), message, help }
        };
        found.into_iter().map(public).collect()
    }

    /// Creates an editor for the rooms of a rule.
    ///
    /// # Errors
    /// Fails as [`Evaluator::new`] does.
    pub fn new(rule: &Rule, options: &Options) -> Result<Self, Error> {
        let options = Options { columns: Vec::new(), any: false, ..options.clone() };
        Ok(Self { rule: rule.clone(), lenient: Evaluator::new(&Rule(Arc::new(editing::lenient(&rule.0))), &options)? })
    }

    /// Describes the rule.
    pub fn outline(&self) -> Outline {
        let rule = &*self.rule.0;
        let tile = |symbols: Vec<String>| {
            let classes = rule.tiles.memberships(&symbols[0]).into_iter();
            (classes.map(|(class, _)| rule.tiles.classes[class].name.clone()).collect(), symbols)
        };
        let params = rule.params.iter();
        Outline {
            about: rule.about.clone(),
            params: params
                .map(|param| (Column::new((param.name.clone(), Some(param.of_type))), param.default.to_string()))
                .collect(),
            tiles: editing::paints(rule).into_iter().map(tile).collect(),
            headings: Direction::all(rule.headings).filter(|_| rule.has_heading()).map(Direction::name).collect(),
            heats: HeatMeasure::ALL
                .into_iter()
                .filter(|heat| heat.suits(rule).is_ok())
                .map(HeatMeasure::name)
                .collect(),
        }
    }

    /// Returns the cells and fields of a room, however it was spelt.
    ///
    /// # Errors
    /// Returns [`Error::Dataset`] if its cells or fields cannot be read.
    pub fn take_apart(&self, room: &Room) -> Result<RoomParts, Error> {
        let parts = Worker::new(&self.lenient.job, &self.lenient.layout).take_apart(&room.0.at(0));
        let (drawing, fields) = parts.map_err(|error| Error::Dataset(error.to_string()))?;
        let size = drawing.size();
        let row = |row| (0..size.cols).map(|col| drawing.text(drawing.get(row * size.cols + col)).to_owned()).collect();
        let grid = write_grid(&drawing, '\n', std::slice::from_ref(&self.rule.0.tiles));
        Ok(RoomParts { cells: (0..size.rows).map(row).collect(), grid, fields })
    }

    /// Draws a room without running it, even if it lacks a start or a goal, or has symbols that the rule does not know.
    ///
    /// # Errors
    /// Fails as [`Editor::take_apart`] does.
    pub fn draw(&self, room: &Room) -> Result<Picture, Error> {
        self.lenient.draw(room, &View { at: Some(0), heat: None })
    }
}
