//! Fields that nothing reads, although they look as if they were meant to count.
//!
//! A dataset may hold any other fields, so a misspelt one cannot be an error in itself. It is one only where the rule
//! would take a default in its place, since then the answer may be wrong and nothing would show it. An option that names
//! the field says that the user has seen it, and settles the matter.

use std::sync::Arc;

use super::dialect::Dialect;
use super::record::Record;
use crate::base::budget::{Abort, Budget};
use crate::base::decimal::Decimal;
use crate::base::grid::Size;
use crate::base::room_error::{Kind, RoomError};
use crate::base::text::{nearest, quoted};
use crate::base::value::Value;
use crate::language::room::{Details, FIELDS, GridOptions, Place, field_key, places, rows, spell};
use crate::language::rule::CheckedRule;

/// What the names of a record's fields suggest, under one rule.
#[derive(Default)]
pub(super) struct Unread {
    suspects: Vec<Suspect>,
    /// The position of every field that nothing reads or names.
    all: Vec<usize>,
    /// For when a room with these names turns out not to be refused.
    pub warnings: Vec<String>,
}

struct Suspect {
    position: usize,
    stands_for: Meaning,
    error: Arc<RoomError>,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// A param or a var. Nothing else in the room can give its value.
    Setting,
    /// A field that a mark in the grid, or another field, may give as well.
    Pose(&'static str),
    Cells,
}

impl Unread {
    /// `set` has what options give each of the rule's params.
    pub fn among(record: &Record, rule: &CheckedRule, set: &[Option<Value>], dialect: &Dialect) -> Self {
        let names = &record.names;
        let keys: Vec<_> = names.iter().flat_map(|name| dialect.keys(name)).collect();
        let params = rule.params.iter().zip(set).filter(|(_, set)| set.is_none());
        let mut params: Vec<_> = params.map(|(param, _)| field_key(&param.name)).collect();
        params.retain(|param| !keys.contains(param));
        let fields = FIELDS.into_iter().filter(|field| *field != "id" && !keys.iter().any(|key| key == field));
        let absent: Vec<_> = fields.chain(params.iter().map(String::as_str)).collect();
        // Results may be read again as rooms.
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
                (
                    Some(Meaning::Setting).filter(|_| !params.is_empty()),
                    "give each param as a field of its own".to_owned(),
                )
            } else if key == "expected" || key.starts_with("expected_") {
                (None, "an expectation is called `expect_COLUMN`".to_owned())
            } else if rule.vars.iter().any(|var| field_key(&var.name) == key) {
                let advice = "a room can set only params, so give the rule's var of that name a param as its `start`";
                (Some(Meaning::Setting), advice.to_owned())
            } else if let Some(near) = nearest(usual_name(&key), absent.iter().copied()) {
                (meaning(near, rule), renaming(name, near, dialect))
            } else {
                continue;
            };
            // A number under a name such as `walls` is a count or a share, and no list of cells.
            let is_number = filled(record, position).is_some_and(|text| Decimal::parse_rounded(text.trim()).is_some());
            if !(is_number && stands_for == Some(Meaning::Cells) && usual_name(&key) == "obstacles") {
                unread.warnings.push(format!("the field {} is ignored; {advice}", quoted(name)));
            }
            if let Some(stands_for) = stands_for {
                let error = refusal(name, "a default would be used in its place", &advice, dialect);
                unread.suspects.push(Suspect { position, stands_for, error: Arc::new(error) });
            }
        }
        unread
    }

    /// Refuses the record if a suspect is sure to matter, and tells `details` of those that may.
    #[inline]
    pub fn check(&self, record: &Record, details: &mut Details) -> Result<(), Abort> {
        details.misnamed.clear();
        for suspect in self.suspects.iter().filter(|suspect| filled(record, suspect.position).is_some()) {
            match suspect.stands_for {
                Meaning::Setting => return Err(RoomError::clone(&suspect.error).into()),
                Meaning::Pose(field) => details.misnamed.push((field, suspect.error.clone())),
                Meaning::Cells => {}
            }
        }
        Ok(())
    }

    /// For a room that has a size and no cells, which is an empty board unless some other field holds them.
    pub fn check_empty_board(
        &self,
        record: &Record,
        size: Size,
        rule: &CheckedRule,
        dialect: &Dialect,
        budget: &Budget,
    ) -> Result<(), Abort> {
        for (position, text) in self.all.iter().filter_map(|&position| Some((position, filled(record, position)?))) {
            budget.hold_items(text, size_of::<Place>(), spell::is_separator)?;
            let has_like_name =
                self.suspects.iter().any(|it| it.position == position && it.stands_for == Meaning::Cells);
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
    let error = Kind::UnreadField(name.into()).error(format!("the field {} is not read, so {harm}", quoted(name)));
    error.remedy(format!("{advice}, or pass it over with {}", dialect.ignore_option(name)))
}

fn renaming(name: &str, field: &str, dialect: &Dialect) -> String {
    let flag = format!("say {}", quoted(&format!("--column {field}={name}")));
    format!("if it means `{field}`, {}", dialect.options.caller.words(&*flag, "rename it"))
}

/// The field that other programs call by this name.
pub(super) fn usual_name(key: &str) -> &str {
    match key.replace('_', "").as_str() {
        "direction" | "dir" | "facing" | "startheading" | "startdir" | "startdirection" => "heading",
        "end" | "target" | "finish" | "goalposition" | "goalpos" => "goal",
        "startposition" | "startpos" => "start",
        "walls" => "obstacles",
        _ => key,
    }
}

/// `None` for a field that cannot change this rule's answer, or that has no default.
fn meaning(field: &str, rule: &CheckedRule) -> Option<Meaning> {
    match field {
        "grid" | "map" | "obstacles" => Some(Meaning::Cells),
        "rows" | "cols" => None,
        "heading" => rule.has_heading().then_some(Meaning::Pose("heading")),
        "goal_heading" => rule.has_heading().then_some(Meaning::Pose("goal_heading")),
        _ if !FIELDS.contains(&field) => Some(Meaning::Setting),
        _ if field.starts_with("start") => rule.has_agent.then_some(Meaning::Pose("start")),
        _ => rule.heeds_goals().then_some(Meaning::Pose("goal")),
    }
}

/// Whether the text lists cells that could be in the room, whichever way they are numbered.
fn holds_cells(text: &str, size: Size, dialect: &Dialect) -> bool {
    let longest = size.rows.max(size.cols) as i64;
    let could_be_inside = |place: &Place| matches!(place, Place::Cell(cell) if (0..=longest).contains(&cell.row) && (0..=longest).contains(&cell.col));
    let mut found = Vec::new();
    let numbering = places::Numbering { origin: 0, ..dialect.options.numbering() };
    places::read(text, numbering, &mut found).is_ok() && !found.is_empty() && found.iter().all(could_be_inside)
}

/// Whether the text is rows of the room's size, whatever their symbols, or is any grid of the rule's tiles.
fn holds_grid(text: &str, size: Size, rule: &CheckedRule, budget: &Budget) -> bool {
    let options = GridOptions { rows: Some(size.rows), cols: Some(size.cols), ..GridOptions::default() };
    let Ok(drawing) = rows::read(text, &options, &rule.tiles, budget) else { return false };
    let found = drawing.size();
    let has_size = found.area() == size.area() && size.area() > 1;
    let has_only_tiles = || (0..found.area()).all(|index| rule.tiles.knows(drawing.text(drawing.get(index))));
    let is_flat = text.chars().count() == found.area();
    has_size && !is_flat || (has_size || found.rows > 1 && found.cols > 1) && has_only_tiles()
}
