//! Puts a room on the board, whichever way its cells are given.

use std::sync::Arc;

use super::cells::{Board, Storage};
use super::palette::OUTSIDE;
use crate::caller::Caller;
use crate::grid::{Cell, Size};
use crate::room::{Cells, Content, Details, Drawing, GivenRoom, GridOptions, SharedMap, SymbolId, rows};
use crate::rule::CheckedRule;
use crate::text::quoted;

impl Board {
    /// `one_start` is for walks and replays.
    pub fn load(&mut self, rule: &CheckedRule, room: &GivenRoom, one_start: bool) -> Result<(), String> {
        self.origin = room.details.origin;
        let is_loaded =
            matches!((&room.content, &self.shared), (Content::Shared(new), Some(old)) if Arc::ptr_eq(new, old));
        if !is_loaded {
            self.load_cells(room)?;
        }
        rows::check_declared(self.size, &room.details.grid)?;
        self.place(rule, room.details, one_start)
    }

    fn load_cells(&mut self, GivenRoom { content, details }: &GivenRoom) -> Result<(), String> {
        self.generation += 1;
        self.shared = None;
        self.present.take();
        self.marks.clear();
        self.legend.reset();
        match content {
            Content::Text(text) => self.load_text(text, &details.grid),
            Content::Drawing(drawing) => self.load_drawing(drawing, details.grid.caller),
            Content::Obstacles => self.load_obstacles(details),
            Content::Shared(map) => {
                match &**map {
                    SharedMap::Text(text) => self.load_text(text, &details.grid)?,
                    SharedMap::Drawing(drawing) => self.load_drawing(drawing, details.grid.caller)?,
                }
                self.shared = Some(map.clone());
                Ok(())
            }
        }
    }

    fn load_text(&mut self, text: &str, options: &GridOptions) -> Result<(), String> {
        if options.cells != Some(Cells::Words) && self.load_clean_text(text).is_some() {
            return Ok(());
        }
        self.marks.clear();
        let drawing = rows::read(text, options, &*self.legend.palette)?;
        self.load_drawing(&drawing, options.caller)
    }

    fn load_drawing(&mut self, drawing: &Drawing, caller: Caller) -> Result<(), String> {
        let size = drawing.size();
        // The id 0 is a byte that no tile has.
        let named: Vec<_> = drawing.names().iter().map(|name| self.legend.add(name).unwrap_or(0)).collect();
        let is_wide = named.iter().any(|&id| id >= 128);
        self.wide.clear();
        self.bytes.clear();
        for index in 0..size.area() {
            let drawn = drawing.get(index);
            let id = if drawn < 128 { drawn } else { named[drawn as usize - 128] };
            let symbol = &self.legend.symbols[id as usize];
            if symbol.kind == OUTSIDE {
                return Err(self.unknown_symbol(drawing, drawn, size.cell(index), caller));
            }
            if symbol.marks_start || symbol.marks_goal {
                self.marks.push((size.cell(index), id));
            }
            if is_wide { self.wide.push(id) } else { self.bytes.push(id as u8) }
        }
        if is_wide {
            self.size = size;
            self.stride = size.cols;
            self.storage = Storage::Wide;
        } else {
            self.keep_bytes(size, size.cols);
        }
        Ok(())
    }

    fn unknown_symbol(&self, drawing: &Drawing, symbol: SymbolId, cell: Cell, caller: Caller) -> String {
        let symbol = drawing.text(symbol);
        let listed = if symbol.chars().count() == 1 { symbol.clone() } else { format!("[{symbol}]") };
        let flag = format!(", as in {}", quoted(&format!("--tile floor={listed}")));
        format!(
            "the symbol {} at {} is in no tile class of the rule; give it one{}",
            quoted(&symbol),
            cell.shown(self.origin),
            caller.words(&*flag, " under `tiles`")
        )
    }

    fn load_obstacles(&mut self, details: &Details) -> Result<(), String> {
        let size = Size::checked(details.grid.rows.unwrap_or(0), details.grid.cols.unwrap_or(0))?;
        self.size = size;
        self.stride = size.cols;
        self.storage = Storage::Sparse;
        self.obstacles.clear();
        let mut outside = None;
        self.obstacles.extend(details.obstacles.iter().map(|place| {
            let cell = place.within(size);
            if !size.contains(cell) {
                outside.get_or_insert(cell);
            }
            cell
        }));
        outside.map_or(Ok(()), |cell| self.check_inside("obstacle", cell, details.grid.caller))
    }
}
