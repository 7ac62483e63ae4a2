//! The context that the rules and options give to the readers, such as which names are fields and which symbols are
//! tiles.

use std::path::PathBuf;

use super::record::Record;
use super::storage::FileStorage;
use crate::base::budget::Limits;
use crate::base::caller::Caller;
use crate::base::column::Column;
use crate::base::grid::Size;
use crate::base::outcome::Limit;
use crate::base::text::{quoted, suggestion};
use crate::language::room::{CellSyntax, FIELDS, Numbering, field_key, write_grid, write_lists};
use crate::language::rule::CheckedRule;
use crate::language::rule::judge_layout::JudgeLayout;
use crate::language::rule::tiles::{FLOOR, GOAL, START, Tiles, WALL};

/// The options that say how a dataset is read.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOptions {
    /// The renames from `--column`. Each pairs a field or param with the dataset's name for it.
    pub columns: Vec<(String, String)>,
    /// Other fields that options ask for by name.
    pub asked: Vec<String>,
    /// The fields that the user has asked to ignore.
    pub ignored: Vec<String>,
    pub origin: Option<i64>,
    /// Whether a bare pair of numbers is x and y. If this is unset, a pair is row and column.
    pub xy: Option<bool>,
    pub labels: Option<SheetLabels>,
    /// A size that applies to every room.
    pub size: Option<Size>,
    pub map: Option<PathBuf>,
    pub cells: Option<CellSyntax>,
    pub pad: Option<String>,
    pub maps: Option<PathBuf>,
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub raw_text: bool,
    pub caller: Caller,
    pub storage: FileStorage,
}

/// Which edges of a sheet are labels, and not cells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum SheetLabels {
    None,
    /// The first row
    Row,
    /// The first column
    Column,
    Both,
}

impl ReadOptions {
    pub fn numbering(&self) -> Numbering {
        Numbering { origin: self.origin.unwrap_or(0), xy: self.xy == Some(true), caller: self.caller }
    }
}

/// Everything that a reader needs to know about the rules and options.
///
/// Names are compared by their *keys*, which are the normalized forms that `field_key` returns.
#[derive(Debug)]
pub(crate) struct Dialect {
    pub options: ReadOptions,
    /// The keys of a room's fields, then of the params.
    known: Vec<String>,
    /// The keys of every result column that these rules can have.
    pub(super) results: Vec<String>,
    /// The limits on reading one room.
    pub(super) limits: Limits,
    /// Whether the results may copy the field `grid`.
    pub(super) keeps_grid: bool,
    /// The renames from `--column`, each as a field's key and the key of the dataset's name for it.
    renames: Vec<(String, String)>,
    /// The requested names that may be paths into a field, such as `metadata.grid`.
    pub(super) nested: Vec<String>,
    /// The tiles of each rule.
    tiles: Vec<Tiles>,
    /// A floor, wall, start and goal symbol, for formats that draw their own grids.
    pub(super) symbols: [char; 4],
    pub(super) judge: Option<JudgeLayout>,
    /// The first symbol of each class, in the rule that has the `judge` key.
    pub(super) first_symbols: Vec<String>,
}

impl Dialect {
    pub fn new(rules: &[&CheckedRule], options: ReadOptions, limits: Limits) -> Result<Self, String> {
        let params = rules.iter().flat_map(|rule| &rule.params).map(|param| field_key(&param.name));
        let known: Vec<_> = FIELDS.into_iter().map(str::to_owned).chain(params).collect();
        let renames: Vec<_> = options.columns.iter().map(|(field, name)| (field_key(field), field_key(name))).collect();
        if let Some((field, _)) = renames.iter().find(|(field, _)| !known.contains(field)) {
            let choices = suggestion(field, known.iter().map(String::as_str));
            return Err(format!(
                "--column FIELD=NAME: {} is no field of a room and no param; {choices}",
                quoted(field)
            ));
        }
        let first_tiles = rules.first().map(|rule| rule.tiles.clone()).unwrap_or_default();
        let symbol = |(class, usual): (_, char)| {
            let is_in_class = |symbol: &char| {
                first_tiles.memberships(&symbol.to_string()).iter().map(|(class, _)| *class).eq([class])
            };
            [usual].into_iter().chain(' '..='~').find(is_in_class).unwrap_or(usual)
        };
        let judge = rules.iter().find_map(|rule| rule.judge.as_ref());
        let first_symbols = |rule: &&CheckedRule| {
            rule.tiles.classes.iter().map(|class| class.symbols.first().unwrap_or_default()).collect()
        };
        let asked = options.columns.iter().map(|(_, name)| name).chain(&options.asked);
        let standard = Column::ALL.iter().map(|column| column.definition().name);
        let reports = rules.iter().flat_map(|rule| &rule.reports).map(|(name, _)| name.as_str());
        Ok(Self {
            known,
            results: standard.chain(reports).map(field_key).collect(),
            limits,
            keeps_grid: options.asked.iter().any(|name| matches!(field_key(name).as_str(), "all" | "grid")),
            renames,
            nested: asked.filter(|name| name.contains('.')).cloned().collect(),
            tiles: rules.iter().map(|rule| rule.tiles.clone()).collect(),
            symbols: [(FLOOR, '.'), (WALL, '#'), (START, 'S'), (GOAL, 'G')].map(symbol),
            judge: judge.map(|judge| JudgeLayout { origin: options.origin.unwrap_or(judge.origin), ..judge.clone() }),
            first_symbols: rules.iter().find(|rule| rule.judge.is_some()).map(first_symbols).unwrap_or_default(),
            options,
        })
    }

    /// Returns whether some rule has a class for the symbol.
    pub(super) fn knows(&self, symbol: &str) -> bool {
        self.tiles.iter().any(|tiles| tiles.knows(symbol))
    }

    /// Returns the keys of the fields that a name in the dataset stands for. There are none if `--column` takes that
    /// field from another name.
    pub fn keys(&self, name: &str) -> Vec<String> {
        let key = field_key(name);
        let mut keys: Vec<_> =
            self.renames.iter().filter(|(_, theirs)| *theirs == key).map(|(field, _)| field.clone()).collect();
        keys.dedup();
        // A key is in lower case, so `startX` differs from `start_x` only by the underscore.
        let is_joined = |known: &&String| known.bytes().filter(|&byte| byte != b'_').eq(key.bytes());
        let key = self.known.iter().find(is_joined).filter(|_| !self.known.contains(&key)).cloned().unwrap_or(key);
        if keys.is_empty() && self.renames.iter().all(|(field, _)| *field != key) {
            keys.push(key);
        }
        keys
    }

    /// Returns the dataset's name for a field or param.
    pub fn name_for<'a>(&'a self, field: &'a str) -> &'a str {
        let renamed = self.options.columns.iter().find(|(known, _)| field_key(known) == field_key(field));
        renamed.map_or(field, |(_, name)| name)
    }

    /// Returns the keys of the dataset's names that `--column` mentions.
    pub fn renamed(&self) -> impl Iterator<Item = &str> {
        self.renames.iter().map(|(_, theirs)| theirs.as_str())
    }

    /// Returns a header's names, followed by the requested paths that lead into its fields.
    pub(super) fn with_nested(&self, names: &[String]) -> Vec<String> {
        let has = |wanted: &str| names.iter().any(|name| field_key(name) == field_key(wanted));
        let inner = self.nested.iter().filter(|path| !has(path) && path.split('.').next().is_some_and(has));
        names.iter().chain(inner).cloned().collect()
    }

    fn known_keys<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = String> + 'a {
        names.iter().flat_map(|name| self.keys(name)).filter(|key| self.known.contains(key))
    }

    pub(super) fn known_fields(&self, names: &[String]) -> usize {
        self.known_keys(names).count()
    }

    /// Returns whether fields with these names, together with the options, are enough to give a room's cells.
    pub(super) fn names_content(&self, names: &[String]) -> bool {
        let keys: Vec<_> = self.known_keys(names).collect();
        let has = |field: &str| keys.iter().any(|key| key == field);
        let is_given = self.options.map.is_some() || self.options.size.is_some();
        has("grid") || has("map") || has("rows") && has("cols") || is_given && !keys.is_empty()
    }

    pub(super) fn check_names(&self, names: &[String]) -> Result<(), String> {
        let mut seen = rustc_hash::FxHashSet::default();
        match self.known_keys(names).find(|key| !seen.insert(key.clone())) {
            Some(key) => Err(format!("the field {} is given twice", quoted(&key))),
            None => Ok(()),
        }
    }

    /// Refuses a room's field that appears next to the list of rooms. It looks like a default for all of them, so
    /// ignoring it would misread the file.
    pub(super) fn check_beside_rooms(&self, name: &str) -> Result<(), String> {
        if self.keys(name).iter().any(|key| key != "id" && self.known.contains(key)) {
            return Err(format!(
                "{} stands beside the rooms, where it applies to none; put it in each room",
                quoted(name)
            ));
        }
        Ok(())
    }

    pub(super) fn is_ignored(&self, name: &str) -> bool {
        self.options.ignored.iter().any(|ignored| field_key(ignored) == field_key(name))
    }

    /// Builds the error for a second list of rooms. Only one list is read, so the other would be lost.
    pub(super) fn second_list(&self, name: &str, first: &str) -> String {
        let (list, first, option) = (quoted(name), quoted(first), self.ignore_option(name));
        format!("{list} has more rooms beside those of {first}; move them there, or pass them over with {option}")
    }

    pub(super) fn check_second_list(&self, name: &str) -> Result<(), String> {
        if self.is_ignored(name) { Ok(()) } else { Err(self.second_list(name, "rooms")) }
    }

    /// Builds a file-level error for a limit that is reached outside any one room.
    pub(super) fn past(&self, limit: Limit) -> (String, usize) {
        (self.limits.error(limit.into(), 0, self.options.caller).to_string(), 0)
    }

    pub fn ignore_option(&self, name: &str) -> String {
        self.options.caller.words(quoted(&format!("--ignore {name}")), "`ignore`".to_owned())
    }

    /// Returns whether a key of this name shows that its map is a room, given the options.
    pub(super) fn marks_room(&self, name: &str) -> bool {
        let holds_field =
            |path: &String| path.split('.').next().is_some_and(|outer| field_key(outer) == field_key(name));
        let is_given = self.options.map.is_some() || self.options.size.is_some();
        self.gives_cells(name)
            || self.options.columns.iter().map(|(_, path)| path).any(holds_field)
            || is_given && self.is_read(name) && field_key(name) != "id"
    }

    /// Returns whether a field of this name gives a room's cells.
    pub(super) fn gives_cells(&self, name: &str) -> bool {
        self.keys(name).iter().any(|key| matches!(key.as_str(), "grid" | "map" | "rows" | "obstacles"))
    }

    /// Returns whether a name in the dataset stands for a room's field or a param.
    pub fn is_read(&self, name: &str) -> bool {
        self.keys(name).iter().any(|key| self.known.contains(key))
    }

    /// Returns whether an option names the field, or a field nested in it.
    pub fn is_named(&self, name: &str) -> bool {
        let ReadOptions { columns, asked, ignored, .. } = &self.options;
        let (key, mut named) = (field_key(name), columns.iter().map(|(_, name)| name).chain(asked).chain(ignored));
        named.any(|named| {
            field_key(named) == key || named.split_once('.').is_some_and(|(outer, _)| field_key(outer) == key)
        })
    }

    /// Fills in the text of `grid` from the record's drawing, if it has one. The text is a list of lists if the field
    /// is JSON, and lines otherwise.
    pub(super) fn write_cells(&self, record: &mut Record) {
        let Some(drawing) = &record.drawing else { return };
        let grid = record.names.iter().position(|name| name == "grid").map(|at| &mut record.fields[at]);
        if let Some(grid) = grid.filter(|grid| grid.text.is_empty()) {
            grid.text = if grid.is_json { write_lists(drawing) } else { write_grid(drawing, '\n', &self.tiles) }.into();
        }
    }
}
