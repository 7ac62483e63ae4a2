//! The `Board` type, and the queries that kernels make of it.

use std::cell::OnceCell;
use std::sync::Arc;

use super::census::Census;
use super::legend::Legend;
use super::palette::{KindSet, OUTSIDE, Palette, TileKind};
use crate::base::grid::{Bits, Cell, Direction, Pose, Size};
use crate::base::simd::AsciiSet;
use crate::language::room::rows::SEPARATORS;
use crate::language::room::{PLAIN_FLOOR, PLAIN_WALL, SharedMap, SymbolId};
use crate::language::rule::tiles::{ClassId, GOAL, START};

/// The bytes that can change how a text divides into rows and cells, even when the rule has them as tiles.
pub(super) const SYNTAX_BYTES: &[u8] = b" ,\\[({\"'";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CellStorage {
    /// The cells are ASCII symbols in `bytes`. The text of a clean grid is kept as it is, with its row endings zeroed.
    Bytes,
    /// The cells are symbol ids in `wide`.
    Wide,
    /// Only the walls are stored, in `obstacles`, so that an open room takes no memory in proportion to its area.
    Sparse,
}

/// A room laid out for one rule. Its buffers are reused from room to room.
pub(crate) struct Board {
    pub legend: Legend,
    /// The tiles that the fast path for a grid's text can skip: those that are not marks and cannot separate cells.
    pub(super) ordinary: AsciiSet,
    /// The tiles of a drawing that are not marks. Nothing separates cells there, and plain floor and wall count as
    /// tiles.
    pub(super) unmarked: AsciiSet,
    /// Whether to do without vector instructions.
    pub portable: bool,
    pub size: Size,
    /// The difference between a cell's index and that of the cell below it.
    pub stride: usize,
    pub(super) storage: CellStorage,
    pub(super) bytes: Vec<u8>,
    pub(super) wide: Vec<SymbolId>,
    pub(super) obstacles: Vec<Cell>,
    /// The start and goal marks, in reading order.
    pub(super) marks: Vec<(Cell, SymbolId)>,
    pub(super) shared: Option<Arc<SharedMap>>,
    pub(super) spare_bits: Bits,
    pub(super) present: OnceCell<Bits>,
    /// A counter that changes whenever the cells do, so that kernels can cache what they derive from a shared map.
    pub generation: u64,
    pub census: Census,
    /// Whether a `start` field has overridden a start mark in another cell.
    pub overrules_mark: bool,
    /// The start poses, in the order that breaks ties between paths.
    pub starts: Vec<Pose>,
    pub start_cells: Vec<Cell>,
    pub goals: Vec<Cell>,
    pub goal_heading: Option<Direction>,
    /// The number of the first row and column, for messages.
    pub origin: i64,
}

impl Board {
    pub fn new(palette: Arc<Palette>, portable: bool) -> Self {
        let ordinary = AsciiSet::from_fn(|byte| {
            let symbol = &palette.ascii[usize::from(byte)];
            let may_separate = SYNTAX_BYTES.contains(&byte) || symbol.is_unlisted && SEPARATORS.contains(&byte.into());
            palette.is_tile_byte(byte) && !symbol.marks_start && !symbol.marks_goal && !may_separate
        });
        let unmarked = AsciiSet::from_fn(|byte| {
            let symbol = &palette.ascii[usize::from(byte)];
            symbol.kind != OUTSIDE && !symbol.marks_start && !symbol.marks_goal
        });
        Self {
            legend: Legend::new(palette),
            ordinary,
            unmarked,
            census: Census::default(),
            overrules_mark: false,
            portable,
            size: Size::default(),
            stride: 0,
            storage: CellStorage::Sparse,
            bytes: Vec::new(),
            wide: Vec::new(),
            obstacles: Vec::new(),
            marks: Vec::new(),
            shared: None,
            spare_bits: Bits::default(),
            present: OnceCell::new(),
            generation: 0,
            starts: Vec::new(),
            start_cells: Vec::new(),
            goals: Vec::new(),
            goal_heading: None,
            origin: 0,
        }
    }

    /// Adopts `bytes` as the cells, and pads it so that whole vectors can be read.
    pub(super) fn keep_bytes(&mut self, size: Size, stride: usize) {
        self.size = size;
        self.stride = stride;
        self.storage = CellStorage::Bytes;
        self.bytes.resize(self.index_count().next_multiple_of(64), 0);
    }

    /// Returns the memory that this room takes.
    #[inline]
    pub fn bytes(&self) -> usize {
        let cells = match self.storage {
            CellStorage::Bytes => self.bytes.len(),
            CellStorage::Wide => size_of_val(&self.wide[..]),
            CellStorage::Sparse => 0,
        };
        let poses = size_of_val(&self.starts[..]) + size_of_val(&self.start_cells[..]) + size_of_val(&self.goals[..]);
        cells + poses + size_of_val(&self.marks[..]) + size_of_val(&self.obstacles[..])
    }

    /// Returns the walls, if the room is stored as a list of them.
    pub fn obstacles(&self) -> Option<&[Cell]> {
        (self.storage == CellStorage::Sparse).then_some(&self.obstacles)
    }

    /// Undoes [`Board::make_dense`], so that the room counts as it was given.
    pub fn make_sparse(&mut self) {
        self.storage = CellStorage::Sparse;
    }

    /// Expands a list of obstacles into a symbol for every cell, which every kernel but the walker needs.
    pub fn make_dense(&mut self) {
        if self.storage == CellStorage::Sparse {
            self.bytes.clear();
            self.bytes.resize(self.size.area(), PLAIN_FLOOR as u8);
            for &cell in &self.obstacles {
                self.bytes[self.size.index(cell)] = PLAIN_WALL as u8;
            }
            self.keep_bytes(self.size, self.size.cols);
        }
    }

    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
        debug_assert!(self.size.contains(cell));
        cell.row as usize * self.stride + cell.col as usize
    }

    #[inline]
    pub fn cell(&self, index: usize) -> Cell {
        Cell { row: (index as u32 / self.stride as u32).into(), col: (index as u32 % self.stride as u32).into() }
    }

    /// Returns one more than the greatest index of a cell.
    pub fn index_count(&self) -> usize {
        self.size.rows * self.stride
    }

    #[inline]
    pub fn symbol(&self, cell: Cell) -> SymbolId {
        match self.storage {
            CellStorage::Bytes => self.bytes[self.index(cell)].into(),
            CellStorage::Wide => self.wide[self.index(cell)],
            CellStorage::Sparse if self.obstacles.contains(&cell) => PLAIN_WALL,
            CellStorage::Sparse => PLAIN_FLOOR,
        }
    }

    #[inline]
    pub fn kind(&self, cell: Cell) -> TileKind {
        if self.size.contains(cell) { self.legend.kind_of(self.symbol(cell)) } else { OUTSIDE }
    }

    /// Writes the kind of each cell, with `stride` from one row to the next.
    pub fn write_kinds(&self, kinds: &mut [u16], stride: usize) {
        debug_assert!(self.storage != CellStorage::Sparse);
        let kind = |symbol: SymbolId| self.legend.kind_of(symbol) as u16;
        let of_byte: [u16; 128] = std::array::from_fn(|byte| kind(byte as SymbolId));
        for (row, kinds) in kinds.chunks_mut(stride).take(self.size.rows).enumerate() {
            let cells = row * self.stride..row * self.stride + self.size.cols;
            if self.storage == CellStorage::Wide {
                for (out, &symbol) in kinds.iter_mut().zip(&self.wide[cells]) {
                    *out = kind(symbol);
                }
            } else {
                for (out, byte) in kinds.iter_mut().zip(&self.bytes[cells]) {
                    *out = of_byte[usize::from(byte & 127)];
                }
            }
        }
    }

    /// Returns the cells of `start` or `goal` in reading order. Returns `None` for any other class, since symbols
    /// decide its cells.
    pub fn placed(&self, class: ClassId) -> Option<&[Cell]> {
        match class {
            START => Some(&self.start_cells),
            GOAL => Some(&self.goals),
            _ => None,
        }
    }

    /// Returns whether the cell is in the class initially, before any action changes the room.
    pub fn has(&self, class: ClassId, cell: Cell) -> bool {
        match self.placed(class) {
            Some(cells) => cells.binary_search(&cell).is_ok(),
            None => self.legend.has(self.kind(cell), class),
        }
    }

    /// Fills `bits` with the indexes of the cells whose kind is in `set`. Spare words follow them, so that a caller can
    /// read past the end.
    pub fn select(&self, set: &KindSet, bits: &mut Bits) {
        bits.reset(self.index_count() + 128);
        match self.storage {
            CellStorage::Bytes => set.bytes.classify(&self.bytes, &mut bits.words, self.portable),
            CellStorage::Wide => {
                for (index, &symbol) in self.wide.iter().enumerate() {
                    let is_member = set.kinds.get(self.legend.kind_of(symbol) as usize);
                    bits.words[index / 64] |= u64::from(is_member) << (index % 64);
                }
            }
            CellStorage::Sparse => unreachable!("made dense before any kernel but the walker runs"),
        }
    }

    /// Fills `bits` like `select`, with the cells that are initially in a class.
    pub fn select_class(&self, class: ClassId, bits: &mut Bits) {
        let Some(cells) = self.placed(class) else {
            return self.select(&self.legend.kinds_where(|kind| self.legend.has(kind, class)), bits);
        };
        bits.reset(self.index_count() + 128);
        for &cell in cells {
            bits.set(self.index(cell), true);
        }
    }

    /// Returns the set of kinds that occur in the room.
    pub fn kinds_present(&self) -> &Bits {
        self.present.get_or_init(|| {
            let mut present = Bits::empty(self.legend.kind_count());
            for (symbol, is_shown) in self.legend.symbols.iter().zip(self.symbols_shown()) {
                if is_shown {
                    present.set(symbol.kind as usize, true);
                }
            }
            present
        })
    }

    /// Returns whether each symbol occurs in the room, indexed by symbol id.
    pub(super) fn symbols_shown(&self) -> Vec<bool> {
        let mut shown = vec![false; self.legend.symbols.len().max(256)];
        match self.storage {
            CellStorage::Bytes => {
                let shown = &mut shown[..256];
                for &byte in &self.bytes {
                    shown[usize::from(byte)] = true;
                }
            }
            CellStorage::Wide => {
                for &symbol in &self.wide {
                    shown[symbol as usize] = true;
                }
            }
            CellStorage::Sparse => {
                shown[PLAIN_FLOOR as usize] = true;
                shown[PLAIN_WALL as usize] = !self.obstacles.is_empty();
            }
        }
        shown
    }
}
