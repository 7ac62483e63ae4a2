//! A room made ready to run: a symbol for each cell, and the starts and goals that won.

mod poses;
mod text;

use std::cell::OnceCell;
use std::sync::Arc;

use super::simd::{self, Lanes, Task};
use crate::compile::palette::{AsciiSet, Kind, KindSet, OUTSIDE, PLAIN_FLOOR, PLAIN_WALL, Palette, SymbolId};
use crate::grid::{Bits, Cell, Direction, Pose, Size};
use crate::room::{Details, GivenRoom, Ground, SharedMap, rows};
use crate::rule::CheckedRule;
use crate::rule::tiles::{ClassId, GOAL, START};

/// Past this, the palette starts afresh, so that it does not grow with the dataset.
const MAX_SYMBOLS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Storage {
    /// In `bytes`, as ASCII; the text of a clean grid is kept as it is, row ends and all.
    Bytes,
    Wide,
    /// Only `obstacles`, so that an open room does not cost its area.
    Sparse,
}

/// Its buffers serve room after room.
pub(crate) struct Board<'r> {
    rule: &'r CheckedRule,
    pub palette: Palette<'r>,
    /// Tiles that need no second look in a grid's text: no mark, and nothing that could also separate cells.
    ordinary: AsciiSet,
    pub portable: bool,
    pub size: Size,
    /// From a cell's index to that of the cell below.
    pub stride: usize,
    storage: Storage,
    bytes: Vec<u8>,
    wide: Vec<SymbolId>,
    obstacles: Vec<Cell>,
    marks: Vec<(Cell, SymbolId)>,
    shared: Option<Arc<SharedMap>>,
    scratch: Bits,
    present: OnceCell<Bits>,
    /// Changes whenever the cells do, so that kernels can keep what they derive from a shared map.
    pub generation: u64,
    /// Changes whenever the palette starts afresh.
    pub palette_generation: u64,
    /// In the order that ranks paths.
    pub starts: Vec<Pose>,
    pub start_cells: Vec<Cell>,
    pub goals: Vec<Cell>,
    pub goal_heading: Option<Direction>,
    pub origin: i64,
}

impl<'r> Board<'r> {
    pub fn new(rule: &'r CheckedRule, portable: bool) -> Self {
        let palette = Palette::new(&rule.tiles);
        let ordinary = palette.ascii(|byte, symbol| {
            palette.is_tile_byte(byte) && !symbol.marks_start && !symbol.marks_goal && !text::DOUBTFUL.contains(&byte)
        });
        Self {
            rule,
            palette,
            ordinary,
            portable,
            size: Size::default(),
            stride: 0,
            storage: Storage::Sparse,
            bytes: Vec::new(),
            wide: Vec::new(),
            obstacles: Vec::new(),
            marks: Vec::new(),
            shared: None,
            scratch: Bits::default(),
            present: OnceCell::new(),
            generation: 0,
            palette_generation: 0,
            starts: Vec::new(),
            start_cells: Vec::new(),
            goals: Vec::new(),
            goal_heading: None,
            origin: 0,
        }
    }

    /// `one_start` is for walks and replays.
    pub fn load(&mut self, room: &GivenRoom, one_start: bool) -> Result<(), String> {
        self.origin = room.details.origin;
        let is_loaded =
            matches!((&room.ground, &self.shared), (Ground::Shared(new), Some(old)) if Arc::ptr_eq(new, old));
        if !is_loaded {
            self.load_ground(room)?;
        }
        rows::check_declared(self.size, &room.details.layout)?;
        self.place(&room.details.poses, one_start)
    }

    fn load_ground(&mut self, GivenRoom { ground, details }: &GivenRoom) -> Result<(), String> {
        if self.palette.symbols.len() > MAX_SYMBOLS {
            self.palette = Palette::new(&self.rule.tiles);
            self.palette_generation += 1;
        }
        self.generation += 1;
        self.shared = None;
        self.present.take();
        self.marks.clear();
        match ground {
            Ground::Grid(text) => self.read_text(text, &details.layout),
            Ground::Open => self.read_obstacles(details),
            Ground::Shared(map) => {
                match &**map {
                    SharedMap::Text(text) => self.read_text(text, &details.layout)?,
                    SharedMap::Plain { size, walls } => {
                        self.bytes.clear();
                        self.bytes.extend(walls.iter().map(|&wall| if wall { PLAIN_WALL } else { PLAIN_FLOOR }));
                        self.keep_bytes(*size, size.cols);
                    }
                }
                self.shared = Some(map.clone());
                Ok(())
            }
        }
    }

    fn read_obstacles(&mut self, details: &Details) -> Result<(), String> {
        let size = Size::checked(details.layout.rows.unwrap_or(0), details.layout.cols.unwrap_or(0))?;
        (self.size, self.stride, self.storage) = (size, size.cols, Storage::Sparse);
        self.obstacles.clear();
        let mut outside = None;
        self.obstacles.extend(details.obstacles.iter().map(|place| {
            let cell = place.within(size);
            if !size.contains(cell) {
                outside.get_or_insert(cell);
            }
            cell
        }));
        outside.map_or(Ok(()), |cell| self.check_inside("obstacle", cell))
    }

    /// Takes `bytes` as the cells, padded so that whole vectors can be read.
    fn keep_bytes(&mut self, size: Size, stride: usize) {
        (self.size, self.stride, self.storage) = (size, stride, Storage::Bytes);
        self.bytes.resize(self.index_count().next_multiple_of(64), 0);
    }

    /// The walls of a room that is held as a list of them.
    pub fn obstacles(&self) -> Option<&[Cell]> {
        (self.storage == Storage::Sparse).then_some(&self.obstacles)
    }

    /// Gives every cell a symbol of its own, which all but the table walker need.
    pub fn spell_out(&mut self) {
        if self.storage == Storage::Sparse {
            self.bytes.clear();
            self.bytes.resize(self.size.area(), PLAIN_FLOOR);
            self.obstacles.iter().for_each(|&cell| self.bytes[self.size.index(cell)] = PLAIN_WALL);
            self.keep_bytes(self.size, self.size.cols);
        }
    }

    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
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
            Storage::Sparse => if self.obstacles.contains(&cell) { PLAIN_WALL } else { PLAIN_FLOOR }.into(),
        }
    }

    #[inline]
    pub fn kind(&self, cell: Cell) -> Kind {
        if self.size.contains(cell) { self.palette.kind_of(self.symbol(cell)) } else { OUTSIDE }
    }

    /// Writes the kind of each cell, with `stride` from one row to the next.
    pub fn write_kinds(&self, kinds: &mut [u16], stride: usize) {
        let kind = |symbol: SymbolId| self.palette.kind_of(symbol) as u16;
        let of_byte: [u16; 128] = std::array::from_fn(|byte| kind(byte as SymbolId));
        for (row, kinds) in kinds.chunks_mut(stride).take(self.size.rows).enumerate() {
            let cells = row * self.stride..row * self.stride + self.size.cols;
            match self.storage {
                Storage::Wide => kinds.iter_mut().zip(&self.wide[cells]).for_each(|(out, &symbol)| *out = kind(symbol)),
                _ => kinds
                    .iter_mut()
                    .zip(&self.bytes[cells])
                    .for_each(|(out, &byte)| *out = of_byte[usize::from(byte & 127)]),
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
        self.placed(class)
            .map_or_else(|| self.palette.has(self.kind(cell), class), |cells| cells.binary_search(&cell).is_ok())
    }

    /// Sets the bit at the index of each cell whose kind is in `set`. A spare word follows them.
    pub fn select(&self, set: &KindSet, bits: &mut Bits) {
        bits.reset(self.index_count() + 128);
        match self.storage {
            Storage::Bytes => {
                simd::run(self.portable, Classify { bytes: &self.bytes, set: &set.bytes, bits: &mut bits.words })
            }
            Storage::Wide => {
                for (index, &symbol) in self.wide.iter().enumerate() {
                    bits.words[index / 64] |=
                        u64::from(set.kinds.get(self.palette.kind_of(symbol) as usize)) << (index % 64);
                }
            }
            Storage::Sparse => unreachable!("spelt out before any kernel but the walker runs"),
        }
    }

    /// The kinds that some cell has.
    pub fn kinds_present(&self) -> &Bits {
        self.present.get_or_init(|| self.find_kinds())
    }

    fn find_kinds(&self) -> Bits {
        let mut seen = vec![false; self.palette.symbols.len().max(256)];
        match self.storage {
            Storage::Bytes => {
                let seen = &mut seen[..256];
                self.bytes.iter().for_each(|&byte| seen[usize::from(byte)] = true);
            }
            Storage::Wide => self.wide.iter().for_each(|&symbol| seen[symbol as usize] = true),
            Storage::Sparse => seen[usize::from(PLAIN_FLOOR)..=usize::from(PLAIN_WALL)].fill(true),
        }
        let mut present = Bits::empty(self.palette.kind_count());
        self.palette
            .symbols
            .iter()
            .zip(seen)
            .filter(|(_, seen)| *seen)
            .for_each(|(symbol, _)| present.set(symbol.kind as usize, true));
        present
    }
}

struct Classify<'a> {
    bytes: &'a [u8],
    set: &'a AsciiSet,
    bits: &'a mut [u64],
}

impl Task for Classify<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        for (bytes, bits) in self.bytes.as_chunks().0.iter().zip(self.bits) {
            *bits = lanes.classify(bytes, self.set);
        }
    }
}
