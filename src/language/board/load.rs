//! Puts a room on the board, whichever way its cells are given.

use std::sync::Arc;

use super::cells::{Board, CellStorage};
use super::palette::OUTSIDE;
use crate::base::budget::{Abort, Budget};
use crate::base::caller::Caller;
use crate::base::grid::{Bits, Cell, Size, ones};
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::text::{brief, quoted};
use crate::language::room::{
    CellSyntax, Content, Details, Drawing, GivenRoom, GridOptions, PLAIN_FLOOR, PLAIN_WALL, SharedMap, SymbolId, rows,
};
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::WALL;

const BYTES_PER_MARK: usize = size_of::<(Cell, SymbolId)>();

impl Board {
    /// Loads a room and checks it. `one_start` requires a single start pose, as walks and replays do.
    pub fn load(
        &mut self,
        rule: &CheckedRule,
        room: &GivenRoom,
        one_start: bool,
        budget: &Budget,
    ) -> Result<(), Abort> {
        let details = room.details;
        self.origin = details.origin;
        self.obstacles.clear();
        let is_loaded =
            matches!((&room.content, &self.shared), (Content::Shared(new), Some(old)) if Arc::ptr_eq(new, old));
        if !is_loaded {
            self.load_cells(room, budget)?;
        }
        rows::check_declared(self.size, &details.grid)?;
        if self.storage != CellStorage::Sparse && !details.obstacles.is_empty() {
            self.check_obstacles(details)?;
        }
        self.place(rule, details, one_start, budget)?;
        Ok(budget.hold(self.bytes())?)
    }

    fn load_cells(&mut self, GivenRoom { content, details }: &GivenRoom, budget: &Budget) -> Result<(), Abort> {
        self.generation += 1;
        self.shared = None;
        self.present.take();
        self.marks.clear();
        self.legend.reset();
        let caller = details.grid.caller;
        match content {
            Content::Text(text) => self.load_text(text, &details.grid, budget)?,
            Content::Drawing(drawing) => self.load_drawing(drawing, caller, budget)?,
            Content::Obstacles => return self.load_obstacles(details),
            Content::Shared(map) => match &**map {
                SharedMap::Text(text) => self.load_text(text, &details.grid, budget)?,
                SharedMap::Drawing(drawing) => self.load_drawing(drawing, caller, budget)?,
            },
        }
        if self.storage != CellStorage::Bytes || !self.census.is_harmless(&self.bytes, self.portable) {
            self.take_census(caller)?;
        }
        if let Content::Shared(map) = content {
            self.shared = Some(map.clone());
        }
        Ok(())
    }

    #[cold]
    fn take_census(&mut self, caller: Caller) -> Result<(), Abort> {
        let mut shown = Vec::new();
        for ((id, symbol), is_shown) in (0..).zip(&self.legend.symbols).zip(self.symbols_shown()) {
            if is_shown && symbol.kind != OUTSIDE && !matches!(id, PLAIN_FLOOR | PLAIN_WALL) {
                shown.push(symbol.text.as_str());
            }
        }
        Ok(self.census.take(&shown, &self.legend.palette, caller)?)
    }

    fn load_text(&mut self, text: &str, options: &GridOptions, budget: &Budget) -> Result<(), Abort> {
        let memory_left = budget.limits.memory.saturating_sub(text.len() as u64) as usize;
        let may_be_clean = options.cells != Some(CellSyntax::Words) && memory_left > 0;
        if may_be_clean && self.load_clean_text(text, memory_left / BYTES_PER_MARK).is_some() {
            return Ok(());
        }
        self.marks.clear();
        let drawing = rows::read(text, options, &*self.legend.palette, budget)?;
        self.load_drawing(&drawing, options.caller, budget)
    }

    fn load_drawing(&mut self, drawing: &Drawing, caller: Caller, budget: &Budget) -> Result<(), Abort> {
        let size = drawing.size();
        // An unknown symbol gets the id 0, which no tile has, so the loop below reports it.
        let named: Vec<_> = drawing.names().iter().map(|name| self.legend.add(name).unwrap_or(0)).collect();
        let id = |index| match drawing.get(index) {
            ascii @ ..128 => ascii,
            name => named[name as usize - 128],
        };
        let is_wide = named.iter().any(|&id| id >= 128);
        let cell_bytes = size.area() * if is_wide { size_of::<SymbolId>() } else { 1 };
        budget.hold(cell_bytes)?;
        let mut unmarked = std::mem::take(&mut self.spare_bits);
        unmarked.reset(size.area());
        if is_wide {
            self.wide.clear();
            self.wide.extend((0..size.area()).map(id));
            self.size = size;
            self.stride = size.cols;
            self.storage = CellStorage::Wide;
        } else {
            self.bytes.clear();
            match drawing.bytes().filter(|_| named.is_empty()) {
                Some(bytes) => self.bytes.extend_from_slice(bytes),
                None => self.bytes.extend((0..size.area()).map(|index| id(index) as u8)),
            }
            self.keep_bytes(size, size.cols);
            self.unmarked.classify(&self.bytes, &mut unmarked.words, self.portable);
        }
        // Only marks and unknown symbols remain to be checked. A wide board was not classified, so all its cells are
        // checked.
        let others =
            unmarked.words.iter().enumerate().flat_map(|(word, &bits)| ones(!bits).map(move |bit| 64 * word + bit));
        for index in others.take_while(|&index| index < size.area()) {
            let symbol = &self.legend.symbols[id(index) as usize];
            if symbol.kind == OUTSIDE {
                return Err(self.unknown_symbol(drawing.text(drawing.get(index)), size.cell(index), caller).into());
            }
            if symbol.marks_start || symbol.marks_goal {
                self.marks.push((size.cell(index), id(index)));
                budget.hold(cell_bytes + BYTES_PER_MARK * self.marks.len())?;
            }
            budget.tick(1)?;
        }
        self.spare_bits = unmarked;
        Ok(())
    }

    /// Checks that a room which both lists and draws its walls gives the same cells each way.
    fn check_obstacles(&self, details: &Details) -> Result<(), Abort> {
        let mut listed = Bits::empty(self.size.area());
        for cell in details.obstacles.iter().map(|place| place.within(self.size)) {
            self.check_inside("obstacle", cell, details)?;
            listed.set(self.size.index(cell), true);
        }
        let differs = |cell: &Cell| self.has(WALL, *cell) != listed.get(self.size.index(*cell));
        let Some(cell) = self.size.cells().find(differs) else { return Ok(()) };
        let (has_it, lacks_it) =
            if self.has(WALL, cell) { ("the grid", "`obstacles`") } else { ("`obstacles`", "the grid") };
        let message = format!("{has_it} has a wall at {}, but {lacks_it} does not", cell.shown(self.origin));
        let remedy = details.grid.caller.flag_advice("if its pairs are x and y, say `--xy`");
        Err(RoomErrorKind::Disagreement.error(message).remedy(remedy).into())
    }

    fn unknown_symbol(&self, symbol: &str, cell: Cell, caller: Caller) -> RoomError {
        let listed = if symbol.chars().count() == 1 { symbol.to_owned() } else { format!("[{symbol}]") };
        let flag = format!(
            "give it one, as in {}, or say `--unknown floor` for all such symbols",
            quoted(&format!("--tile floor={listed}"))
        );
        let (quoted_symbol, cell) = (quoted(symbol), cell.shown(self.origin));
        let message = format!("the symbol {quoted_symbol} at {cell} is in no tile class of the rule");
        RoomErrorKind::UnknownSymbol.error(message).about(brief(symbol, 100)).remedy(
            caller.words(&*flag, "give it one under `tiles`, or name a class for all such symbols under `unknown`"),
        )
    }

    fn load_obstacles(&mut self, details: &Details) -> Result<(), Abort> {
        let size = Size::checked(details.grid.rows.unwrap_or(0), details.grid.cols.unwrap_or(0));
        let size = size.map_err(|cause| RoomErrorKind::Grid.error(cause))?;
        self.size = size;
        self.stride = size.cols;
        self.storage = CellStorage::Sparse;
        let mut outside = None;
        self.obstacles.extend(details.obstacles.iter().map(|place| {
            let cell = place.within(size);
            if !size.contains(cell) {
                outside.get_or_insert(cell);
            }
            cell
        }));
        outside.map_or(Ok(()), |cell| self.check_inside("obstacle", cell, details))
    }
}
