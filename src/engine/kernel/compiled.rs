//! The compiled rule, which all threads share.
//!
//! Whatever depends on the rule alone is built at once. A program also depends on a room's shape, and a move table on
//! its setting (the params and the ranges of the vars), so these are built on demand and cached.
//!
//! Building a table can take a second, and a dataset may have a new setting in every room. So each room that asks for a
//! table adds to a work allowance, and the table is *deferred* until the allowance is enough to build it. This affects
//! only how fast an answer comes, as `strategy.rs` explains.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::bitboard::BitboardBfs;
use super::layered::Layered;
use super::queue::Queue;
use super::rows::RowKernel;
use super::vector::VectorBfs;
use super::walker::Walker;
use crate::base::budget::{Abort, Limits};
use crate::base::cache::BoundedCache;
use crate::engine::compile::table::{MoveTable, NoTable};
use crate::engine::compile::{MAX_WORK, tabulate};
use crate::engine::ir::Backend;
use crate::engine::program::{Machine, Program, Shape, ShapeAnalysis, StateLayout};
use crate::language::board::Palette;
use crate::language::rule::CheckedRule;
use crate::language::semantics::{Problem, Setting};

/// The capacity of the table cache, counted in moves.
const MAX_CACHED_MOVES: u64 = 100_000;
/// Under a sweep, threads hold on to the table of every variant, so evicting one does not free it. New tables
/// are therefore deferred once those already built take more than the memory limit divided by this.
const SWEEP_MEMORY_DIVISOR: u64 = 4;
/// The approximate size of a move, including the data that kernels derive from it.
const BYTES_PER_MOVE: u64 = 1024;
/// The overhead that is charged for each entry of either cache, in that cache's units.
const ENTRY_OVERHEAD: usize = 20;
/// The capacity of the program cache, counted in steps of the IR.
const MAX_CACHED_STEPS: u64 = 200_000;
/// The initial work allowance of a table, which amounts to a few milliseconds.
const INITIAL_ALLOWANCE: u64 = 20_000;

pub(crate) struct CompiledRule {
    pub rule: CheckedRule,
    pub palette: Arc<Palette>,
    /// The number of sets of params that every room is run with.
    pub variants: usize,
    shaper: ShapeAnalysis,
    cache: Mutex<TableCache>,
    /// A shape maps to `None` if its program would be too large.
    programs: Mutex<BoundedCache<Shape, Option<Arc<Program>>>>,
}

struct TableCache {
    entries: BoundedCache<(Setting, Option<usize>), Arc<ForSetting>>,
    /// The number of entries created so far, including evicted ones.
    created: u64,
    /// The total number of moves in all tables built so far, including evicted ones.
    made: u64,
}

/// A kernel that is prepared on first use, or the reason why it declines.
pub(super) type Prepared<K> = OnceLock<Result<K, &'static str>>;

/// The move table and the prepared kernels for one setting.
#[derive(Default)]
pub(super) struct ForSetting {
    pub setting: Setting,
    /// The number of the palette's kinds that the table covers. It is `None` if no table can cover the room's symbols.
    pub kinds: Option<usize>,
    allowance: Mutex<Allowance>,
    table: OnceLock<Result<MoveTable, NoTable>>,
    pub vector: Prepared<VectorBfs>,
    pub rows: Prepared<RowKernel>,
    pub suits_bitboard: Prepared<()>,
    pub bitboard: Prepared<BitboardBfs>,
    pub queue: Prepared<Queue>,
    pub layered: Prepared<Layered>,
    pub walker: Prepared<Walker>,
}

/// The work that may be spent on building one table.
#[derive(Default)]
struct Allowance {
    /// The initial allowance plus what rooms have contributed.
    earned: u64,
    /// The work that the last attempt was allowed.
    tried: u64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl CompiledRule {
    pub fn new(rule: CheckedRule) -> Self {
        let (palette, shaper) = (Arc::new(Palette::new(&rule.tiles)), ShapeAnalysis::new(&rule));
        let cache = Mutex::new(TableCache { entries: BoundedCache::new(MAX_CACHED_MOVES), created: 0, made: 0 });
        Self { rule, palette, variants: 1, shaper, cache, programs: Mutex::new(BoundedCache::new(MAX_CACHED_STEPS)) }
    }

    pub fn with_variants(self, variants: usize) -> Self {
        Self { variants, ..self }
    }

    /// Returns the program for a room's shape, lowering the rule if necessary. If `last`, the caller's previous
    /// program, has the right shape, it is returned without taking a lock.
    pub(super) fn program(&self, problem: &Problem, last: Option<&Arc<Program>>) -> Result<Arc<Program>, &'static str> {
        if self.rule.has_chance && self.rule.chance_in_loop().is_some() {
            return Err("it has a `chance` inside a `while`");
        }
        let shape = self.shaper.shape(problem);
        if let Some(last) = last.filter(|last| last.shape == shape) {
            return Ok(last.clone());
        }
        let mut programs = lock(&self.programs);
        let program = programs.get(&shape).unwrap_or_else(|| {
            let program = Program::lower(&self.rule, shape.clone()).map(Arc::new);
            programs.insert(shape, program.clone(), ENTRY_OVERHEAD + program.as_deref().map_or(0, Program::size));
            program
        });
        program.ok_or("its program would be too large")
    }

    #[cfg(test)]
    pub fn programs(&self) -> Vec<Arc<Program>> {
        lock(&self.programs).values().flatten().cloned().collect()
    }

    /// Returns the layout of a room's packed states, without lowering a program.
    pub(super) fn layout(&self, problem: &Problem) -> StateLayout {
        StateLayout::new(&self.rule, &self.shaper.shape(problem))
    }

    /// Creates a machine for a room.
    pub(super) fn machine(&self, problem: &Problem, backend: Backend) -> Result<Machine, Abort> {
        Machine::new(problem, self.program(problem, None).map_err(Abort::Declined)?, backend, None)
    }

    /// Returns the cache entry for a setting, creating it if necessary.
    pub(super) fn for_setting(&self, setting: &Setting, kinds: Option<usize>) -> Arc<ForSetting> {
        let cache = &mut *lock(&self.cache);
        let key = (setting.clone(), kinds);
        if let Some(entry) = cache.entries.get(&key) {
            return entry;
        }
        // Each time that the cache has been filled, tables have proved less likely to be reused, so the initial
        // allowance is halved.
        let fillings = (cache.made + cache.created * ENTRY_OVERHEAD as u64) / MAX_CACHED_MOVES;
        let allowance = Mutex::new(Allowance { earned: INITIAL_ALLOWANCE >> fillings.min(10), tried: 0 });
        let entry = Arc::new(ForSetting { setting: setting.clone(), kinds, allowance, ..ForSetting::default() });
        cache.entries.insert(key, entry.clone(), ENTRY_OVERHEAD);
        cache.created += 1;
        entry
    }

    /// Returns the move table, or the reason why the rule has none. Returns `None` until enough rooms have asked for
    /// the table to justify building it. `work` estimates how much the table would save this room.
    pub(super) fn table<'e>(
        &self,
        entry: &'e ForSetting,
        work: u64,
        limits: &Limits,
    ) -> Option<&'e Result<MoveTable, NoTable>> {
        if let Some(settled) = entry.table.get() {
            return Some(settled);
        }
        let mut allowance = lock(&entry.allowance);
        // The largest table takes about a second, and none may take longer than the time limit for a room.
        let most = limits.time.map_or(MAX_WORK, |time| MAX_WORK.min((time.as_secs_f64() * MAX_WORK as f64) as u64));
        allowance.earned = allowance.earned.saturating_add(work).min(most);
        // Each attempt is allowed four times the work of the last, so the failed ones add up to little.
        let is_due = allowance.earned > allowance.tried && allowance.earned >= (4 * allowance.tried).min(most);
        let has_space =
            || self.variants == 1 || lock(&self.cache).made * BYTES_PER_MOVE <= limits.memory / SWEEP_MEMORY_DIVISOR;
        if is_due && entry.table.get().is_none() && (work == MAX_WORK || has_space()) {
            allowance.tried = allowance.earned;
            let made = tabulate(&self.rule, &entry.setting, &self.palette.narrowed(entry.kinds?), allowance.earned);
            if allowance.earned == MAX_WORK || !matches!(made, Err(NoTable::TooLarge)) {
                let (cache, moves) = (&mut *lock(&self.cache), made.as_ref().map_or(0, |table| table.moves().count()));
                // The entry is inserted again, because it has grown.
                let key = (entry.setting.clone(), entry.kinds);
                if let Some(cached) = cache.entries.get(&key) {
                    cache.entries.insert(key, cached, ENTRY_OVERHEAD + moves);
                }
                cache.made += moves as u64;
                entry.table.set(made).ok();
            }
        }
        entry.table.get()
    }
}
