//! Detects fields that nothing reads, although they look as if they were meant to affect the room.
//!
//! A dataset may hold arbitrary extra fields, so a misspelt one cannot be an error in itself. It is an error only where
//! the rule would use a default in its place, since the answer could then be silently wrong. An option that names the
//! field shows that the user has seen it, and turns the check off.

use std::sync::Arc;

use super::dialect::Dialect;
use super::record::Record;
use crate::base::budget::{Abort, Budget};
use crate::base::decimal::Decimal;
use crate::base::grid::Size;
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::text::{nearest, quoted};
use crate::base::value::Value;
use crate::language::room::{CellSpec, Details, FIELDS, GridOptions, field_key, places, rows, spell};
use crate::language::rule::CheckedRule;

/// The unread fields among a record's names, under one rule.
#[derive(Default)]
pub(super) struct UnreadFields {
    suspects: Vec<Suspect>,
    /// The position of every field that is neither read nor named by an option.
    all: Vec<usize>,
    /// Warnings to report if a room with these names is accepted.
    pub warnings: Vec<String>,
}

/// An unread field whose name resembles one that would affect the answer.
struct Suspect {
    position: usize,
    stands_for: SuspectedRole,
    error: Arc<RoomError>,
}

#[derive(Clone, Copy, PartialEq)]
enum SuspectedRole {
    /// A param or a var. Nothing else in the room can give its value.
    Setting,
    /// A field that a mark in the grid, or another field, may give as well.
    Pose(&'static str),
    Cells,
}

impl UnreadFields {
    /// Finds the unread fields of a record. `set` holds the value, if any, that the options give each of the rule's
    /// params.
    pub fn among(record: &Record, rule: &CheckedRule, set: &[Option<Value>], dialect: &Dialect) -> Self {
        let names = &record.names;
        let keys: Vec<_> = names.iter().flat_map(|name| dialect.keys(name)).collect();
        let params = rule.params.iter().zip(set).filter(|(_, set)| set.is_none());
        let mut params: Vec<_> = params.map(|(param, _)| field_key(&param.name)).collect();
        params.retain(|param| !keys.contains(param));
        let fields = FIELDS.into_iter().filter(|field| *field != "id" && !keys.iter().any(|key| key == field));
        let absent: Vec<_> = fields.chain(params.iter().map(String::as_str)).collect();
        // A results file may be read back as a dataset, and its result columns are then not suspicious.
        let are_results = keys.iter().any(|key| key == "outcome");

        let mut unread = Self::default();
        for (position, name) in names.iter().enumerate() {
            let key = field_key(name);
            let is_replaced = dialect.keys(name).is_empty();
            let is_result = are_results && dialect.results.contains(&key);
            if is_replaced || is_result || key.starts_with("expect_") || dialect.is_read(name) || dialect.is_named(name)
            {
                continue;
            }
            unread.all.push(position);
            let (stands_for, advice) = if key == "params" {
                let role = if params.is_empty() { None } else { Some(SuspectedRole::Setting) };
                (role, "give each param as a field of its own".to_owned())
            } else if key == "expected" || key.starts_with("expected_") {
                (None, "an expectation is called `expect_COLUMN`".to_owned())
            } else if rule.vars.iter().any(|var| field_key(&var.name) == key) {
                let advice = "a room can set only params, so give the rule's var of that name a param as its `start`";
                (Some(SuspectedRole::Setting), advice.to_owned())
            } else if let Some(near) = nearest(usual_name(&key), absent.iter().copied()) {
                (meaning(near, rule), renaming(name, near, dialect))
            } else {
                continue;
            };
            // A number under a name such as `walls` is a count or a density, not a list of cells.
            let is_number = filled(record, position).is_some_and(|text| Decimal::parse_rounded(text.trim()).is_some());
            if !(is_number && stands_for == Some(SuspectedRole::Cells) && usual_name(&key) == "obstacles") {
                unread.warnings.push(format!("the field {} is ignored; {advice}", quoted(name)));
            }
            if let Some(stands_for) = stands_for {
                let error = refusal(name, "a default would be used in its place", &advice, dialect);
                unread.suspects.push(Suspect { position, stands_for, error: Arc::new(error) });
            }
        }
        unread
    }

    /// Refuses the record if a suspect field certainly affects the answer, and lists in `details` those that might.
    #[inline]
    pub fn check(&self, record: &Record, details: &mut Details) -> Result<(), Abort> {
        details.misnamed.clear();
        for suspect in self.suspects.iter().filter(|suspect| filled(record, suspect.position).is_some()) {
            match suspect.stands_for {
                SuspectedRole::Setting => return Err(RoomError::clone(&suspect.error).into()),
                SuspectedRole::Pose(field) => details.misnamed.push((field, suspect.error.clone())),
                SuspectedRole::Cells => {}
            }
        }
        Ok(())
    }

    /// Checks a room that has a size but no cells. It is an empty board, unless an unread field seems to hold its
    /// cells, which is an error.
    pub fn check_empty_board(
        &self,
        record: &Record,
        size: Size,
        rule: &CheckedRule,
        dialect: &Dialect,
        budget: &Budget,
    ) -> Result<(), Abort> {
        for (position, text) in self.all.iter().filter_map(|&position| Some((position, filled(record, position)?))) {
            budget.hold_items(text, size_of::<CellSpec>(), spell::is_separator)?;
            let has_like_name =
                self.suspects.iter().any(|it| it.position == position && it.stands_for == SuspectedRole::Cells);
            // A number under such a name is a count or a density.
            let is_list = text.contains(char::is_alphanumeric) && spell::decimal(text).is_err();
            let field = if holds_grid(text, size, rule, budget) {
                "grid"
            } else if holds_cells(text, size, dialect) || has_like_name && is_list {
                "obstacles"
            } else {
                continue;
            };
            let name = &record.names[position];
            return Err(refusal(name, "the room would have no walls", &renaming(name, field, dialect), dialect).into());
        }
        Ok(())
    }
}

fn filled<'r>(record: &'r Record, position: usize) -> Option<&'r str> {
    let text = &*record.fields.get(position)?.text;
    Some(text).filter(|text| !text.trim().is_empty() && !spell::is_absent(text))
}

fn refusal(name: &str, harm: &str, advice: &str, dialect: &Dialect) -> RoomError {
    let error =
        RoomErrorKind::UnreadField(name.into()).error(format!("the field {} is not read, so {harm}", quoted(name)));
    error.remedy(format!("{advice}, or pass it over with {}", dialect.ignore_option(name)))
}

fn renaming(name: &str, field: &str, dialect: &Dialect) -> String {
    let flag = format!("say {}", quoted(&format!("--column {field}={name}")));
    format!("if it means `{field}`, {}", dialect.options.caller.words(&*flag, "rename it"))
}

/// Maps a name that other programs use, such as `facing`, to the standard field. Any other key is returned as it is.
pub(super) fn usual_name(key: &str) -> &str {
    match key.replace('_', "").as_str() {
        "direction" | "dir" | "facing" | "startheading" | "startdir" | "startdirection" => "heading",
        "end" | "target" | "finish" | "goalposition" | "goalpos" => "goal",
        "startposition" | "startpos" => "start",
        "walls" => "obstacles",
        _ => key,
    }
}

/// Returns the role of a field, or `None` if it has no default or cannot change this rule's answer.
fn meaning(field: &str, rule: &CheckedRule) -> Option<SuspectedRole> {
    match field {
        "grid" | "map" | "obstacles" => Some(SuspectedRole::Cells),
        "rows" | "cols" => None,
        "heading" => rule.has_heading().then_some(SuspectedRole::Pose("heading")),
        "goal_heading" => rule.has_heading().then_some(SuspectedRole::Pose("goal_heading")),
        _ if !FIELDS.contains(&field) => Some(SuspectedRole::Setting),
        _ if field.starts_with("start") => rule.has_agent.then_some(SuspectedRole::Pose("start")),
        _ => rule.heeds_goals().then_some(SuspectedRole::Pose("goal")),
    }
}

/// Returns whether the text lists cells that could be in the room, whichever way they are numbered.
fn holds_cells(text: &str, size: Size, dialect: &Dialect) -> bool {
    let longest = size.rows.max(size.cols) as i64;
    let could_be_inside = |place: &CellSpec| matches!(place, CellSpec::Cell(cell) if (0..=longest).contains(&cell.row) && (0..=longest).contains(&cell.col));
    let mut found = Vec::new();
    let numbering = places::Numbering { origin: 0, ..dialect.options.numbering() };
    places::read(text, numbering, &mut found).is_ok() && !found.is_empty() && found.iter().all(could_be_inside)
}

/// Returns whether the text is a grid of the room's size, whatever its symbols, or any grid of the rule's tiles.
fn holds_grid(text: &str, size: Size, rule: &CheckedRule, budget: &Budget) -> bool {
    let options = GridOptions { rows: Some(size.rows), cols: Some(size.cols), ..GridOptions::default() };
    let Ok(drawing) = rows::read(text, &options, &rule.tiles, budget) else { return false };
    let found = drawing.size();
    let has_size = found.area() == size.area() && size.area() > 1;
    let has_only_tiles = || (0..found.area()).all(|index| rule.tiles.knows(drawing.text(drawing.get(index))));
    let is_flat = text.chars().count() == found.area();
    has_size && !is_flat || (has_size || found.rows > 1 && found.cols > 1) && has_only_tiles()
}
