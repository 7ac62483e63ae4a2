//! The scope of a search, which says what may change in a room.
//!
//! A *paint* is a symbol that the search may put in any open cell. A *mark* is something that a room has a fixed number
//! of, such as the start, and that the search only moves. A *variable* is a field besides the cells, such as a param.
//! `options.rs` builds a scope from the command line's options.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::grid::Size;
use crate::base::text::quoted;
use crate::base::value::{Type, Value};
use crate::language::room::{Drawing, PLAIN_FLOOR, SymbolId, field_key};
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::{ClassId, FLOOR, GOAL, START, Tiles, WALL};
use crate::tools::generate::{Border, Domain, Sizes, VariedField, can_show_heading};

/// The largest room that a search accepts. It makes no progress in larger ones, and holds many rooms at once.
pub(super) const MAX_CELLS: usize = 1 << 20;

/// Something that occupies one cell, and that the search moves but never adds or removes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Mark {
    /// A symbol in the grid, given by its index among the scope's symbols. No two of these share a cell.
    Symbol(u32),
    /// The start or the goal, given as a field.
    Field(ClassId),
}

#[derive(Clone, Default)]
pub(crate) struct SearchScope {
    /// The sizes that a room may have, or `None` if each room keeps the size that it came with.
    pub(super) sizes: Option<Sizes>,
    /// The smallest size that shrinking may reach.
    pub(super) least: Size,
    /// Whether the search may create random rooms, and not only mutate those that it was given.
    pub(super) makes_rooms: bool,
    /// The index of the wall symbol that is drawn around a design, if there is a border. Sizes do not count the border.
    pub(super) border: Option<u32>,
    /// The cells of `--sketch`, in which an open one has the first paint.
    pub(super) sketch: Option<Arc<[u32]>>,
    /// The paints, with the plainest first, followed by all other symbols. A cell that holds one of the others is
    /// *fixed*: nothing changes it or moves onto it. A paint appears a second time if some fixed cell has its symbol.
    pub symbols: Vec<String>,
    /// The number of paints at the start of `symbols`.
    pub(super) paints: usize,
    pub(super) is_wall: Vec<bool>,
    /// The marks that a new room has.
    pub(super) marks: Vec<Mark>,
    /// The symbols of `--marks`, if that was given.
    pub(super) named_marks: Option<Vec<u32>>,
    pub(super) variables: Vec<VariedField>,
    /// The values that a new room has for the variables that never vary.
    pub(super) values: Vec<Option<Value>>,
    /// The fields that options give to every room.
    pub(super) fixed: Vec<(String, String)>,
    /// The names of all the fields of its rooms, `grid` first.
    pub fields: Vec<String>,
    /// The tile classes of each rule. A written grid must parse back correctly under all of them.
    pub tiles: Arc<[Tiles]>,
}

impl SearchScope {
    /// Returns a drawing that has only the border, for designs of this size, and the drawing's id for each symbol.
    pub(super) fn blank(&self, size: Size) -> (Drawing, Vec<SymbolId>) {
        let mut drawing = Drawing::filled(self.border().around(size), PLAIN_FLOOR);
        let ids: Vec<_> = self.symbols.iter().map(|symbol| drawing.symbol(symbol)).collect();
        if let Some(wall) = self.border {
            self.border().draw(&mut drawing, ids[wall as usize]);
        }
        (drawing, ids)
    }

    /// Returns the fields of a room that a grid alone cannot show.
    pub fn fields_beside_grid(&self) -> impl Iterator<Item = &String> {
        let is_drawn = |symbol: &String| self.tiles.iter().all(|tiles| can_show_heading(tiles, symbol));
        let has_four =
            self.variables.iter().any(|variable| variable.name == "heading" && variable.varies == Domain::Direction(4));
        let shows_heading = has_four && self.symbols.iter().any(is_drawn);
        self.fields.iter().filter(move |field| *field != "grid" && !(*field == "heading" && shows_heading))
    }

    pub(super) fn border(&self) -> Border {
        Border(self.border.is_some())
    }

    /// Returns whether the search may change a cell that has this symbol.
    #[inline]
    pub(super) fn is_open(&self, symbol: u32) -> bool {
        (symbol as usize) < self.paints
    }

    /// Turns the edge of a complete room into fixed walls, if there is a border. Each edge cell must already be a wall,
    /// or be open if `may_paint` is set.
    pub(super) fn fix_border(&self, size: Size, cells: &mut [u32], may_paint: bool) -> Result<(), String> {
        let Some(wall) = self.border else { return Ok(()) };
        for cell in size.cells().filter(|&cell| self.border().contains(size, cell)) {
            let symbol = &mut cells[size.index(cell)];
            if self.is_open(*symbol) && (may_paint || self.is_wall[*symbol as usize]) {
                *symbol = wall;
            } else if !self.is_wall[*symbol as usize] {
                return Err(format!("the cell {} is on the edge, and --border needs a wall there", cell.shown(0)));
            }
        }
        Ok(())
    }

    /// Returns the number of cells that the marks of a new room need.
    pub(super) fn cells_for_marks(&self) -> usize {
        cells_for_marks(self.marks.iter().copied())
    }

    pub(super) fn is_fixed(&self, field: &str) -> bool {
        self.fixed.iter().any(|(name, _)| field_key(name) == field_key(field))
    }

    /// Returns the index of a symbol, and adds the symbol if it is new.
    pub(super) fn symbol(&mut self, rule: &CheckedRule, text: &str) -> u32 {
        self.symbol_from(0, rule, text)
    }

    /// Returns the index of a symbol for a fixed cell. That is never the index of a paint, even if the text is the
    /// same.
    pub(super) fn fixed_symbol(&mut self, rule: &CheckedRule, text: &str) -> u32 {
        self.symbol_from(self.paints, rule, text)
    }

    fn symbol_from(&mut self, first: usize, rule: &CheckedRule, text: &str) -> u32 {
        (first..self.symbols.len()).find(|&place| self.symbols[place] == text).unwrap_or_else(|| {
            self.symbols.push(text.to_owned());
            self.is_wall.push(rule.tiles.is_in(text, WALL));
            self.symbols.len() - 1
        }) as u32
    }

    /// Adds a variable, unless its field is fixed or already varies.
    pub(super) fn add_variable(&mut self, variable: VariedField) {
        if !self.is_fixed(&variable.name) && self.variables.iter().all(|known| known.name != variable.name) {
            self.variables.push(variable);
        }
    }

    /// Checks that the rules agree on the type of each variable's param, since one value must serve them all.
    pub(super) fn check_types(&self, rules: &[&CheckedRule]) -> Result<(), String> {
        for VariedField { name, .. } in &self.variables {
            let params =
                rules.iter().flat_map(|rule| &rule.params).filter(|param| field_key(&param.name) == field_key(name));
            let types: Vec<_> = params.map(|param| param.of_type).collect();
            let differ = |pair: &&[Type]| pair[0] != pair[1] && !(pair[0].is_number() && pair[1].is_number());
            if let Some([one, other]) = types.windows(2).find(differ) {
                return Err(format!("the param {} is {one} in one rule and {other} in another", quoted(name)));
            }
        }
        Ok(())
    }

    /// Returns the names of the rules' custom tile classes that no room of the search can contain.
    pub fn unplaced<'r>(&self, rules: &[&'r CheckedRule]) -> BTreeSet<&'r str> {
        let of_rule = |&rule: &&'r CheckedRule| {
            let is_unplaced = move |&class: &ClassId| {
                ![FLOOR, WALL, START, GOAL].contains(&class)
                    && rule.tiles.plain_symbol(class).is_some()
                    && !self.symbols.iter().any(|symbol| rule.tiles.is_in(symbol, class))
            };
            (0..rule.tiles.classes.len()).filter(is_unplaced).map(|class| rule.tiles.classes[class].name.as_str())
        };
        rules.iter().flat_map(of_rule).collect()
    }

    /// Recomputes `fields`. `given_marks` are the marks of the rooms that the search starts from.
    pub(super) fn name_fields(&mut self, given_marks: &[Mark]) {
        self.fields = vec!["grid".to_owned()];
        for (class, name) in [(START, "start"), (GOAL, "goal")] {
            if self.marks.contains(&Mark::Field(class)) || given_marks.contains(&Mark::Field(class)) {
                self.fields.push(name.to_owned());
            }
        }
        self.fields.extend(self.variables.iter().map(|variable| variable.name.clone()));
        self.fields.extend(self.fixed.iter().map(|(name, _)| name.clone()));
    }
}

/// Checks that a search accepts rooms of this size.
pub(super) fn check_area(size: Size) -> Result<(), String> {
    if size.area() > MAX_CELLS { Err("a search takes rooms of up to 2^20 cells".to_owned()) } else { Ok(()) }
}

/// Returns the number of cells that these marks need. Only symbol marks need a cell to themselves.
pub(super) fn cells_for_marks(marks: impl Iterator<Item = Mark>) -> usize {
    marks.filter(|mark| matches!(mark, Mark::Symbol(_))).count()
}
