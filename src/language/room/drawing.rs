//! An owned, editable grid of symbols. It is independent of any rule, so it can be run under several.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::base::budget::{Abort, Budget};
use crate::base::grid::Size;
use crate::base::outcome::Limit;
use crate::base::room_error::{RoomError, RoomErrorKind};
use crate::base::text::counted;

/// The id of a symbol. An ASCII symbol's id is its byte, and a drawing numbers its other symbols from 128.
pub(crate) type SymbolId = u32;

/// The symbols for rooms that are given without any, which are floor and wall under every rule. No text can spell them.
pub(crate) const PLAIN_FLOOR: SymbolId = 1;
pub(crate) const PLAIN_WALL: SymbolId = 2;

/// The estimated memory for each symbol with an id of 128 or more, whose text is stored both here and on the board.
const BYTES_PER_NAME: usize = 400;

#[derive(Clone, Debug)]
pub(crate) struct Drawing {
    size: Size,
    cells: Ids,
    /// The text of each symbol from 128 on.
    names: Vec<String>,
    ids: FxHashMap<String, SymbolId>,
}

/// The cells' symbol ids in reading order. Each takes one byte until some id needs more.
#[derive(Clone, Debug)]
enum Ids {
    Narrow(Vec<u8>),
    Wide(Vec<SymbolId>),
}

impl Drawing {
    /// Creates a drawing filled with `symbol`, which must be ASCII, plain floor or plain wall.
    pub fn filled(size: Size, symbol: SymbolId) -> Self {
        debug_assert!(symbol < 128);
        Self { size, cells: Ids::Narrow(vec![symbol as u8; size.area()]), names: Vec::new(), ids: FxHashMap::default() }
    }

    /// Creates a drawing of plain floor, if the size is within the limits. It counts twice the area, because the board
    /// will need a copy.
    pub fn blank(rows: usize, cols: usize, budget: &Budget) -> Result<Self, Abort> {
        let size = Size::checked(rows, cols).map_err(|cause| RoomErrorKind::Grid.error(cause))?;
        budget.hold(2 * size.area())?;
        Ok(Self::filled(size, PLAIN_FLOOR))
    }

    /// Builds a drawing with one cell for each character. Short rows are filled with `pad`, and are an error without
    /// it.
    pub fn of_rows<'a>(
        rows: impl Iterator<Item = &'a str> + Clone,
        pad: Option<&str>,
        budget: &Budget,
    ) -> Result<Self, Abort> {
        let widths = || rows.clone().map(|row| row.chars().count());
        let (first, cols) = (widths().next().unwrap_or(0), widths().max().unwrap_or(0));
        let mut drawing = Self::blank(widths().count(), cols, budget)?;
        for (row, (text, width)) in rows.clone().zip(widths()).enumerate() {
            drawing.write(row * cols, text);
            match pad {
                Some(pad) => drawing.pad_row(row, width, pad, budget)?,
                None if width != first => return Err(ragged(row, width, first).into()),
                None => {}
            }
        }
        Ok(drawing)
    }

    /// Sets one cell by the text of its symbol.
    #[inline]
    pub fn draw(&mut self, index: usize, symbol: &str, budget: &Budget) -> Result<(), Limit> {
        let symbol = self.symbol(symbol);
        self.set(index, symbol);
        if symbol >= 128 {
            budget.hold(2 * self.size.area() + BYTES_PER_NAME * self.names.len())?;
        }
        budget.tick(1)
    }

    /// Fills a row with `pad` from column `from` on.
    pub fn pad_row(&mut self, row: usize, from: usize, pad: &str, budget: &Budget) -> Result<(), Limit> {
        for col in from..self.size.cols {
            self.draw(row * self.size.cols + col, pad, budget)?;
        }
        Ok(())
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Returns the id of a symbol, and adds the symbol if it is new.
    #[inline]
    pub fn symbol(&mut self, text: &str) -> SymbolId {
        if let [byte] = *text.as_bytes()
            && !matches!(byte.into(), PLAIN_FLOOR | PLAIN_WALL)
        {
            return byte.into();
        }
        if let Some(&id) = self.ids.get(text) {
            return id;
        }
        let id = 128 + self.names.len() as SymbolId;
        self.names.push(text.to_owned());
        self.ids.insert(text.to_owned(), id);
        id
    }

    /// Returns the text of each symbol with an id of 128 or more.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Returns a symbol's text. The text of plain floor is empty, as it is in a sheet or a list of cells.
    pub fn text(&self, symbol: SymbolId) -> &str {
        static ASCII: LazyLock<String> = LazyLock::new(|| ('\0'..='\x7f').collect());
        match symbol {
            PLAIN_FLOOR => "",
            ..128 => &ASCII[symbol as usize..=symbol as usize],
            _ => &self.names[symbol as usize - 128],
        }
    }

    /// Returns the symbol of the cell at `index`, in reading order.
    #[inline]
    pub fn get(&self, index: usize) -> SymbolId {
        match &self.cells {
            Ids::Narrow(cells) => cells[index].into(),
            Ids::Wide(cells) => cells[index],
        }
    }

    /// Returns every cell's id, if the ids are stored as bytes.
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Ids::Narrow(cells) = &self.cells { Some(cells) } else { None }
    }

    /// Returns the same cells in the same reading order, divided into rows of another width.
    pub fn reshaped(self, size: Size) -> Self {
        debug_assert_eq!(size.area(), self.size.area());
        Self { size, ..self }
    }

    /// Sets cells from `index` on, one for each character.
    pub fn write(&mut self, index: usize, text: &str) {
        match &mut self.cells {
            Ids::Narrow(cells) if text.bytes().fold(true, |is_usual, byte| is_usual & (b' '..128).contains(&byte)) => {
                cells[index..][..text.len()].copy_from_slice(text.as_bytes());
            }
            _ => {
                for (index, character) in (index..).zip(text.split_inclusive(|_| true)) {
                    let symbol = self.symbol(character);
                    self.set(index, symbol);
                }
            }
        }
    }

    #[inline]
    pub fn set(&mut self, index: usize, symbol: SymbolId) {
        match (&mut self.cells, u8::try_from(symbol)) {
            (Ids::Wide(cells), _) => cells[index] = symbol,
            (Ids::Narrow(cells), Ok(byte)) => cells[index] = byte,
            (Ids::Narrow(cells), Err(_)) => {
                let mut wide: Vec<_> = cells.iter().map(|&byte| byte.into()).collect();
                wide[index] = symbol;
                self.cells = Ids::Wide(wide);
            }
        }
    }
}

/// Builds the error for a row whose width differs from the first row's. `row` counts from 0.
pub(crate) fn ragged(row: usize, width: usize, first_width: usize) -> RoomError {
    let found = counted(width as u64, "cell");
    RoomErrorKind::RaggedGrid.error(format!("line {} of the grid has {found} but its first has {first_width}", row + 1))
}
