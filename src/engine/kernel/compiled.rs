//! The compiled rule, which all threads share.
//!
//! What depends on the rule alone is made at once. A program depends on a room's shape too, and a move table on its
//! setting (its params and the ranges of its vars), so there is one for each, made when rooms first ask for it. A table can
//! take a second, and a dataset may have a new setting in every room. So the work allowed grows with the rooms that have
//! asked, and until it is enough the table is *put off*. That decides only how fast an answer comes: see `strategy.rs`.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::bitboard::BitboardBfs;
use super::layered::Layered;
use super::queue::Queue;
use super::rows::Rows;
use super::vector::VectorBfs;
use super::walker::Walker;
use crate::base::budget::{Abort, Limits};
use crate::engine::compile::table::{NoTable, Table};
use crate::engine::compile::{MAX_WORK, tabulate};
use crate::engine::ir::Backend;
use crate::engine::program::{Machine, Program, Shape, Shaper, StateLayout};
use crate::language::board::Palette;
use crate::language::rule::CheckedRule;
use crate::language::semantics::{Problem, Setting};

/// Bounds the cache of tables, counted in moves. An entry counts as a few, with or without its table.
const MAX_CACHED: usize = 100_000;
/// Under a sweep, threads keep the table of every variant at hand, which the cache cannot free. So new tables are put off
/// once those made come to the memory limit divided by the first, at about so many bytes for a move and its kernels' data.
const SHARE_AT_HAND: u64 = 4;
const BYTES_A_MOVE: u64 = 1024;
const ENTRY_SIZE: usize = 20;
/// Bounds the cache of programs, counted in steps of the IR.
const MAX_CACHED_STEPS: usize = 200_000;
/// The work allowed for a table at first, which takes a few milliseconds.
const WORK_UP_FRONT: u64 = 20_000;

pub(crate) struct CompiledRule {
    pub rule: CheckedRule,
    pub palette: Arc<Palette>,
    /// How many sets of params every room is run with.
    pub variants: usize,
    shaper: Shaper,
    cache: Mutex<Cache>,
    /// With the sum of their sizes. A shape has `None` if its program would be too large.
    programs: Mutex<(Programs, usize)>,
}

type Programs = FxHashMap<Shape, Option<Arc<Program>>>;

#[derive(Default)]
struct Cache {
    entries: FxHashMap<(Setting, Option<usize>), Arc<ForSetting>>,
    size: usize,
    /// How often it was emptied. The more often, the less a new table is given up front.
    clearings: u32,
    /// The moves of all the tables that were ever made.
    made: u64,
}

/// A kernel prepared on first use, or why it declines.
pub(super) type Prepared<K> = OnceLock<Result<K, &'static str>>;

/// What is compiled for one setting.
#[derive(Default)]
pub(super) struct ForSetting {
    pub setting: Setting,
    /// How many of the palette's kinds its table covers. `None` for rooms whose symbols no table covers.
    pub kinds: Option<usize>,
    allowance: Mutex<Allowance>,
    table: OnceLock<Result<Table, NoTable>>,
    pub vector: Prepared<VectorBfs>,
    pub rows: Prepared<Rows>,
    pub suits_bitboard: Prepared<()>,
    pub bitboard: Prepared<BitboardBfs>,
    pub queue: Prepared<Queue>,
    pub layered: Prepared<Layered>,
    pub walker: Prepared<Walker>,
}

#[derive(Default)]
struct Allowance {
    earned: u64,
    /// What the last try was allowed.
    tried: u64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl CompiledRule {
    pub fn new(rule: CheckedRule) -> Self {
        let (palette, shaper) = (Arc::new(Palette::new(&rule.tiles)), Shaper::new(&rule));
        Self { rule, palette, variants: 1, shaper, cache: Mutex::default(), programs: Mutex::default() }
    }

    pub fn with_variants(self, variants: usize) -> Self {
        Self { variants, ..self }
    }

    /// The program for a room's shape. A caller that has the one that it used last need not take a lock.
    pub(super) fn program(&self, problem: &Problem, last: Option<&Arc<Program>>) -> Result<Arc<Program>, &'static str> {
        if self.rule.has_chance && self.rule.chance_in_loop().is_some() {
            return Err("it has a `chance` inside a `while`");
        }
        let shape = self.shaper.shape(problem);
        if let Some(last) = last.filter(|last| last.shape == shape) {
            return Ok(last.clone());
        }
        let (programs, size) = &mut *lock(&self.programs);
        if *size > MAX_CACHED_STEPS && !programs.contains_key(&shape) {
            (*programs, *size) = Default::default();
        }
        let program = programs.entry(shape).or_insert_with_key(|shape| {
            let program = Program::lower(&self.rule, shape.clone());
            *size += ENTRY_SIZE + program.as_ref().map_or(0, Program::size);
            program.map(Arc::new)
        });
        program.clone().ok_or("its program would be too large")
    }

    #[cfg(test)]
    pub fn programs(&self) -> Vec<Arc<Program>> {
        lock(&self.programs).0.values().flatten().cloned().collect()
    }

    /// How a room's states are packed, which does not need a program.
    pub(super) fn layout(&self, problem: &Problem) -> StateLayout {
        StateLayout::new(&self.rule, &self.shaper.shape(problem))
    }

    /// A new machine for a room.
    pub(super) fn machine(&self, problem: &Problem, backend: Backend) -> Result<Machine, Abort> {
        Machine::new(problem, self.program(problem, None).map_err(Abort::Declined)?, backend, None)
    }

    pub(super) fn for_setting(&self, setting: &Setting, kinds: Option<usize>) -> Arc<ForSetting> {
        let cache = &mut *lock(&self.cache);
        let key = (setting.clone(), kinds);
        if cache.size > MAX_CACHED && !cache.entries.contains_key(&key) {
            *cache = Cache { clearings: cache.clearings.saturating_add(1), made: cache.made, ..Cache::default() };
        }
        let entry = cache.entries.entry(key).or_insert_with(|| {
            cache.size += ENTRY_SIZE;
            let allowance = Mutex::new(Allowance { earned: WORK_UP_FRONT >> cache.clearings.min(10), tried: 0 });
            Arc::new(ForSetting { setting: setting.clone(), kinds, allowance, ..ForSetting::default() })
        });
        entry.clone()
    }

    /// The table, or why there is none; `None` while it is put off. `work` is what the room that asks would repay.
    pub(super) fn table<'e>(
        &self,
        entry: &'e ForSetting,
        work: u64,
        limits: &Limits,
    ) -> Option<&'e Result<Table, NoTable>> {
        if let Some(settled) = entry.table.get() {
            return Some(settled);
        }
        let mut allowance = lock(&entry.allowance);
        // The greatest table takes about a second, and none may take longer than a room is allowed.
        let most = limits.time.map_or(MAX_WORK, |time| MAX_WORK.min((time.as_secs_f64() * MAX_WORK as f64) as u64));
        allowance.earned = allowance.earned.saturating_add(work).min(most);
        // Each try is allowed four times the last, so the failed ones add up to little.
        let is_due = allowance.earned > allowance.tried && allowance.earned >= (4 * allowance.tried).min(most);
        let has_space = || self.variants == 1 || lock(&self.cache).made * BYTES_A_MOVE <= limits.memory / SHARE_AT_HAND;
        if is_due && entry.table.get().is_none() && (work == MAX_WORK || has_space()) {
            allowance.tried = allowance.earned;
            let made = tabulate(&self.rule, &entry.setting, &self.palette.narrowed(entry.kinds?), allowance.earned);
            if allowance.earned == MAX_WORK || !matches!(made, Err(NoTable::TooLarge)) {
                let (cache, moves) = (&mut *lock(&self.cache), made.as_ref().map_or(0, |table| table.moves().count()));
                cache.size += moves;
                cache.made += moves as u64;
                entry.table.set(made).ok();
            }
        }
        entry.table.get()
    }
}
