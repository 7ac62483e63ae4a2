//! The board, and what kernels ask of it.

use std::cell::OnceCell;
use std::sync::Arc;

use super::census::Census;
use super::legend::Legend;
use super::palette::{Kind, KindSet, OUTSIDE, Palette};
use crate::base::grid::{Bits, Cell, Direction, Pose, Size};
use crate::base::simd::AsciiSet;
use crate::language::room::rows::SEPARATORS;
use crate::language::room::{PLAIN_FLOOR, PLAIN_WALL, SharedMap, SymbolId};
use crate::language::rule::tiles::{ClassId, GOAL, START};

/// Even as tiles, these can change how a text divides into rows and cells.
pub(super) const DOUBTFUL: &[u8] = b" ,\\[({\"'";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Storage {
    /// In `bytes`, as ASCII; the text of a clean grid is kept as it is, with zeros for its row ends.
    Bytes,
    /// In `wide`.
    Wide,
    /// Only `obstacles`, so that an open room does not cost its area.
    Sparse,
}

/// Its buffers serve room after room.
pub(crate) struct Board {
    pub legend: Legend,
    /// Tiles that need no second look in a grid's text: no mark, and nothing that could also separate cells.
    pub(super) ordinary: AsciiSet,
    /// The same for a drawing, in which no symbol separates anything and plain floor and wall are symbols too.
    pub(super) unmarked: AsciiSet,
    /// Whether to do without vector instructions.
    pub portable: bool,
    pub size: Size,
    /// From a cell's index to that of the cell below.
    pub stride: usize,
    pub(super) storage: Storage,
    pub(super) bytes: Vec<u8>,
    pub(super) wide: Vec<SymbolId>,
    pub(super) obstacles: Vec<Cell>,
    /// The start and goal marks, in reading order.
    pub(super) marks: Vec<(Cell, SymbolId)>,
    pub(super) shared: Option<Arc<SharedMap>>,
    pub(super) spare_bits: Bits,
    pub(super) present: OnceCell<Bits>,
    /// Changes whenever the cells do, so that kernels can keep what they derive from a shared map.
    pub generation: u64,
    pub census: Census,
    /// Whether a `start` field has won over a mark in another cell.
    pub overrules_mark: bool,
    /// In the order that ranks paths.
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
            let may_part_cells = DOUBTFUL.contains(&byte) || symbol.is_unlisted && SEPARATORS.contains(&byte.into());
            palette.is_tile_byte(byte) && !symbol.marks_start && !symbol.marks_goal && !may_part_cells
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
            storage: Storage::Sparse,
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

    /// Takes `bytes` as the cells, padded so that whole vectors can be read.
    pub(super) fn keep_bytes(&mut self, size: Size, stride: usize) {
        self.size = size;
        self.stride = stride;
        self.storage = Storage::Bytes;
        self.bytes.resize(self.index_count().next_multiple_of(64), 0);
    }

    /// The memory that this room takes.
    #[inline]
    pub fn bytes(&self) -> usize {
        let cells = match self.storage {
            Storage::Bytes => self.bytes.len(),
            Storage::Wide => size_of_val(&self.wide[..]),
            Storage::Sparse => 0,
        };
        let poses = size_of_val(&self.starts[..]) + size_of_val(&self.start_cells[..]) + size_of_val(&self.goals[..]);
        cells + poses + size_of_val(&self.marks[..]) + size_of_val(&self.obstacles[..])
    }

    /// The walls of a room that is held as a list of them.
    pub fn obstacles(&self) -> Option<&[Cell]> {
        (self.storage == Storage::Sparse).then_some(&self.obstacles)
    }

    /// Undoes [`Board::make_dense`], so that the room counts as it was given.
    pub fn make_sparse(&mut self) {
        self.storage = Storage::Sparse;
    }

    /// Gives every cell of a list of obstacles a symbol of its own, which all but the walker need.
    pub fn make_dense(&mut self) {
        if self.storage == Storage::Sparse {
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

    /// One more than the greatest index.
    pub fn index_count(&self) -> usize {
        self.size.rows * self.stride
    }

    #[inline]
    pub fn symbol(&self, cell: Cell) -> SymbolId {
        match self.storage {
            Storage::Bytes => self.bytes[self.index(cell)].into(),
            Storage::Wide => self.wide[self.index(cell)],
            Storage::Sparse if self.obstacles.contains(&cell) => PLAIN_WALL,
            Storage::Sparse => PLAIN_FLOOR,
        }
    }

    #[inline]
    pub fn kind(&self, cell: Cell) -> Kind {
        if self.size.contains(cell) { self.legend.kind_of(self.symbol(cell)) } else { OUTSIDE }
    }

    /// Writes the kind of each cell, with `stride` from one row to the next.
    pub fn write_kinds(&self, kinds: &mut [u16], stride: usize) {
        debug_assert!(self.storage != Storage::Sparse);
        let kind = |symbol: SymbolId| self.legend.kind_of(symbol) as u16;
        let of_byte: [u16; 128] = std::array::from_fn(|byte| kind(byte as SymbolId));
        for (row, kinds) in kinds.chunks_mut(stride).take(self.size.rows).enumerate() {
            let cells = row * self.stride..row * self.stride + self.size.cols;
            if self.storage == Storage::Wide {
                kinds.iter_mut().zip(&self.wide[cells]).for_each(|(out, &symbol)| *out = kind(symbol));
            } else {
                kinds
                    .iter_mut()
                    .zip(&self.bytes[cells])
                    .for_each(|(out, byte)| *out = of_byte[usize::from(byte & 127)]);
            }
        }
    }

    /// The cells of `start` or `goal`, in reading order; `None` for a class that symbols decide.
    pub fn placed(&self, class: ClassId) -> Option<&[Cell]> {
        match class {
            START => Some(&self.start_cells),
            GOAL => Some(&self.goals),
            _ => None,
        }
    }

    /// Whether the cell is in the class, in the room as given.
    pub fn has(&self, class: ClassId, cell: Cell) -> bool {
        match self.placed(class) {
            Some(cells) => cells.binary_search(&cell).is_ok(),
            None => self.legend.has(self.kind(cell), class),
        }
    }

    /// Sets the bit at the index of each cell whose kind is in `set`. A spare word follows them.
    pub fn select(&self, set: &KindSet, bits: &mut Bits) {
        bits.reset(self.index_count() + 128);
        match self.storage {
            Storage::Bytes => set.bytes.classify(&self.bytes, &mut bits.words, self.portable),
            Storage::Wide => {
                for (index, &symbol) in self.wide.iter().enumerate() {
                    let is_member = set.kinds.get(self.legend.kind_of(symbol) as usize);
                    bits.words[index / 64] |= u64::from(is_member) << (index % 64);
                }
            }
            Storage::Sparse => unreachable!("made dense before any kernel but the walker runs"),
        }
    }

    /// The same for the cells of a class, in the room as given.
    pub fn select_class(&self, class: ClassId, bits: &mut Bits) {
        let Some(cells) = self.placed(class) else {
            return self.select(&self.legend.kinds_where(|kind| self.legend.has(kind, class)), bits);
        };
        bits.reset(self.index_count() + 128);
        for &cell in cells {
            bits.set(self.index(cell), true);
        }
    }

    /// The kinds that some cell has.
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

    /// By id.
    pub(super) fn symbols_shown(&self) -> Vec<bool> {
        let mut shown = vec![false; self.legend.symbols.len().max(256)];
        match self.storage {
            Storage::Bytes => {
                let shown = &mut shown[..256];
                self.bytes.iter().for_each(|&byte| shown[usize::from(byte)] = true);
            }
            Storage::Wide => self.wide.iter().for_each(|&symbol| shown[symbol as usize] = true),
            Storage::Sparse => {
                shown[PLAIN_FLOOR as usize] = true;
                shown[PLAIN_WALL as usize] = !self.obstacles.is_empty();
            }
        }
        shown
    }
}
