//! The one place where a kernel is chosen: by the shape of the compiled rule, never by its name.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::answer::Answer;
use super::budget::Abort;
use super::general::{self, Program};
use super::{Room, layered, queue, reference, tile, walker};
use crate::compile::Setting;
use crate::compile::table::{MAX_WORK, TOO_LARGE, Table};
use crate::rule::Mode;

/// Bounds the cache of tables, counted in moves.
const MAX_CACHED: usize = 100_000;
/// The work that making a table may take: a few milliseconds, and more as the rooms that want it add up.
const WORK_UP_FRONT: u64 = 20_000;
const WORK_PER_CELL: u64 = 20;

/// A way to evaluate a room. All give the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub(crate) enum Kernel {
    /// The fastest kernel that takes the rule
    Auto,
    /// The plain interpreter
    Reference,
    #[value(hide = true)]
    General,
    #[value(hide = true)]
    Walker,
    #[value(hide = true)]
    Tile,
    #[value(hide = true)]
    Queue,
    #[value(hide = true)]
    Layered,
    /// As `auto`, without vector instructions.
    #[value(hide = true)]
    Portable,
}

impl Kernel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto | Self::Portable => "automatic choice",
            Self::Reference => "reference interpreter",
            Self::General => "general stepper",
            Self::Walker => "table walker",
            Self::Tile => "tile BFS",
            Self::Queue => "table queue",
            Self::Layered => "layered BFS",
        }
    }

    /// The kernels to try, fastest first. One that was asked for by name goes first, and may still decline.
    fn order(self, room: &Room) -> impl Iterator<Item = Self> {
        let fast: &[Self] = match room.rule.mode {
            Mode::Walk => &[Self::Walker, Self::General],
            _ if room.rule.layers.is_empty() => &[Self::Tile, Self::Queue, Self::General],
            _ => &[Self::Layered, Self::General],
        };
        let is_allowed = move |kernel: &Self| match self {
            Self::Auto | Self::Portable => true,
            Self::Reference => false,
            _ => *kernel == self || *kernel == Self::General,
        };
        fast.iter().copied().filter(is_allowed).chain([Self::Reference])
    }
}

type Planned<T> = OnceCell<Result<T, &'static str>>;

/// What is compiled for one setting, each part when first needed.
#[derive(Default)]
struct Compiled {
    id: u64,
    /// The work that the rooms so far would repay, and what the last try at a table was allowed.
    work_earned: u64,
    work_tried: u64,
    table: Planned<Table>,
    walker: Planned<walker::Plan>,
    tile: Planned<tile::Plan>,
    queue: Planned<queue::Plan>,
}

impl Compiled {
    /// The work allowed for the table. One that was too large gets another try whenever that has grown fourfold.
    fn earn(&mut self, work: u64) -> u64 {
        self.work_earned = (self.work_earned + work).min(MAX_WORK);
        if self.work_earned > self.work_tried && self.work_earned >= (4 * self.work_tried).min(MAX_WORK) {
            self.work_tried = self.work_earned;
            if let Some(Err(TOO_LARGE)) = self.table.get() {
                self.table.take();
            }
        }
        self.work_tried
    }
}

fn planned<T>(cell: &Planned<T>, make: impl FnOnce() -> Result<T, &'static str>) -> Result<&T, Abort> {
    cell.get_or_init(make).as_ref().map_err(|reason| Abort::Declined(reason))
}

/// Compiled forms of one rule, and the kernels' reusable memory.
#[derive(Default)]
pub(super) struct Kernels {
    program: Planned<Program>,
    by_setting: FxHashMap<Setting, usize>,
    compiled: Vec<Compiled>,
    /// The palette that the tables were made for: its generation and its number of kinds.
    palette: (u64, usize),
    cached_moves: usize,
    /// How often the tables were thrown away. The more often, the less a new one is given up front.
    clearings: u32,
    tables_made: u64,
    walker: walker::Scratch,
    tile: tile::Scratch,
    queue: queue::Scratch,
}

impl Kernels {
    /// Runs the first kernel that takes the room.
    pub fn run(&mut self, room: &Room, asked: Kernel) -> Result<Answer, Abort> {
        for kernel in asked.order(room) {
            match self.attempt(room, kernel, kernel == asked, true) {
                Err(Abort::Declined(_)) => {}
                result => return result.map(|answer| Answer { kernel, ..answer }),
            }
        }
        unreachable!("the reference kernel declines nothing")
    }

    /// The kernel that the rule's shape gets. `declined` hears why each faster one is passed over.
    pub fn choose(&mut self, room: &Room, mut declined: impl FnMut(Kernel, &'static str)) -> Kernel {
        let takes_it = |&kernel: &Kernel| match self.attempt(room, kernel, false, false) {
            Err(Abort::Declined(reason)) => {
                declined(kernel, reason);
                false
            }
            _ => true,
        };
        Kernel::Auto.order(room).find(takes_it).unwrap_or(Kernel::Reference)
    }

    pub fn program(&self, room: &Room) -> Result<&Program, Abort> {
        planned(&self.program, || Program::compile(room.rule).ok_or("a `let` holds a list"))
    }

    fn compiled_for(&mut self, room: &Room) -> usize {
        let palette = (room.board.palette_generation, room.board.palette.kind_count());
        if std::mem::replace(&mut self.palette, palette) != palette || self.cached_moves > MAX_CACHED {
            self.clearings += u32::from(!self.compiled.is_empty() && self.clearings < u32::MAX);
            self.by_setting.clear();
            self.compiled.clear();
            self.cached_moves = 0;
        }
        self.by_setting.get(room.setting).copied().unwrap_or_else(|| {
            self.tables_made += 1;
            self.cached_moves += 20;
            self.compiled.push(Compiled {
                id: self.tables_made,
                work_earned: WORK_UP_FRONT >> self.clearings.min(10),
                ..Compiled::default()
            });
            self.by_setting.insert(room.setting.clone(), self.compiled.len() - 1);
            self.compiled.len() - 1
        })
    }

    /// Without `is_real`, the room is only a sample: the kernel is prepared and not run.
    fn attempt(&mut self, room: &Room, kernel: Kernel, is_forced: bool, is_real: bool) -> Result<Answer, Abort> {
        let (rule, palette) = (room.rule, &room.board.palette);
        let decline_if = |condition: bool, reason| if condition { Err(Abort::Declined(reason)) } else { Ok(()) };
        let ready = || if is_real { Ok(()) } else { Err(Abort::NeedsCells) };
        if kernel != Kernel::Walker && room.board.obstacles().is_some() {
            return Err(Abort::NeedsCells);
        }
        match kernel {
            Kernel::Reference => return ready().and_then(|()| reference::run(room)),
            Kernel::General => {
                return self.program(room).and_then(|program| ready().and_then(|()| general::run(room, program)));
            }
            Kernel::Tile | Kernel::Layered => decline_if(room.wanted.best_paths, "it does not count paths")?,
            _ => {}
        }
        let at = self.compiled_for(room);
        let work =
            self.compiled[at].earn(if is_real { WORK_PER_CELL * room.board.size.area() as u64 } else { MAX_WORK });
        let compiled = &self.compiled[at];
        let table = planned(&compiled.table, || {
            Table::compile(rule, room.setting, palette, work)
                .inspect(|table| self.cached_moves += table.moves().count())
        })?;
        decline_if(
            is_real && !table.faults.is_empty() && table.may_fault(room.board.kinds_present()),
            "an action might fault in this room",
        )?;
        if kernel == Kernel::Layered {
            layered::accepts(rule, table).map_err(Abort::Declined)?;
            return self.program(room).and_then(|program| ready().and_then(|()| layered::run(room, table, program)));
        }
        table.until_unknown.map_or(Ok(()), |reason| Err(Abort::Declined(reason)))?;
        match kernel {
            Kernel::Walker => {
                let plan = planned(&compiled.walker, || walker::Plan::new(rule, table))?;
                ready().and_then(|()| walker::run(room, table, plan, &mut self.walker))
            }
            Kernel::Tile => {
                let plan = planned(&compiled.tile, || match is_forced || suits_tiles(table) {
                    true => tile::Plan::new(rule, table, palette),
                    false => Err("its actions fork on many kinds of cell"),
                })?;
                ready().and_then(|()| tile::run(room, table, plan, &mut self.tile))
            }
            _ => {
                let plan = planned(&compiled.queue, || queue::Plan::new(table, palette.kind_count()))?;
                ready().and_then(|()| queue::run(room, table, compiled.id, plan, &mut self.queue))
            }
        }
    }
}

/// Tiles pay for every move of an action, and the queue only for the action.
fn suits_tiles(table: &Table) -> bool {
    let actions: usize =
        table.controls.iter().map(|control| control.moves.chunk_by(|a, b| a.label == b.label).count()).sum();
    table.equal_cost().is_none() || table.moves().count() <= 3 * actions
}
