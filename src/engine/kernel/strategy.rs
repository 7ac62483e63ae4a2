//! Chooses the kernel for each room. The choice depends on the structure of the compiled rule, never on its name.
//!
//! Kernels are tried fastest first, and the reference interpreter takes what all others decline.
//!
//! **A room's answer does not depend on the rooms before it.** Earlier rooms do affect which kernel runs, because a
//! table is deferred until enough rooms have asked for it, and kernels differ in the memory that they need. Three rules
//! keep this from changing an answer:
//!
//! - A room ends in `limit` only after every deferred kernel has been tried too.
//! - A kernel counts only the memory that this room needs, whatever its scratch memory happens to hold.
//! - A kernel's `limit` is final, so a kernel with a table reports it only where the general kernel would too, and
//!   otherwise declines.
//!
//! The time limit is the exception, since no run against a clock can be repeated exactly.

use std::collections::VecDeque;
use std::sync::Arc;

use super::bitboard::{self, BitboardBfs};
use super::compiled::{CompiledRule, ForSetting, Prepared};
use super::general::{self, General};
use super::layered::{self, Layered};
use super::modes::{self, KernelResult};
use super::queue::{self, Queue};
use super::rows::{self, RowKernel};
use super::shifts;
use super::vector::{self, VectorBfs};
use super::walker::{self, Walker};
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::grid::{Bits, Size};
use crate::base::kernel_name::Kernel;
use crate::base::outcome::Limit;
use crate::engine::compile::MAX_WORK;
use crate::engine::compile::table::MoveTable;
use crate::engine::ir::Backend;
use crate::engine::program::{Machine, Program};
use crate::language::rule::expr::Uses;
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::{LoadedRoom, Problem, Reference};

/// The work that each cell of a room adds to its table's allowance.
const WORK_PER_CELL: u64 = 4;
/// Scratch memory that this room will not use is freed once it exceeds the memory limit divided by this.
const IDLE_MEMORY_DIVISOR: u64 = 16;
const RECENT_SETTINGS: usize = 8;

/// The kernels that a run may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum KernelChoice {
    #[default]
    Auto,
    /// The same kernels as `Auto`, but without vector instructions.
    Portable,
    /// One named kernel. A room that it declines falls back to the general kernel or the reference interpreter, and the
    /// answer records which ran.
    Only(Kernel),
    /// The general kernel without machine code.
    Interpreted,
}

impl KernelChoice {
    /// Returns the backend for compiled programs. The general kernel, when asked for by name, compiles at once.
    pub(super) fn backend(self) -> Backend {
        match self {
            Self::Only(Kernel::General) => Backend::MachineCode,
            Self::Interpreted => Backend::Interpreter,
            _ => Backend::Tiered,
        }
    }

    /// Returns whether the kernel is chosen automatically, in which case one that is not yet worth trying is deferred.
    pub(super) fn is_automatic(self) -> bool {
        matches!(self, Self::Auto | Self::Portable)
    }

    /// Returns the work that a room adds to its table's allowance. A kernel that is named gets its table at once.
    pub(super) fn table_work(self, size: Size) -> u64 {
        if self.is_automatic() { WORK_PER_CELL * size.area() as u64 } else { MAX_WORK }
    }

    /// Returns the kernels to try, fastest first.
    fn kernels(self, rule: &CheckedRule) -> impl Iterator<Item = Kernel> + use<> {
        let fast: &[Kernel] = match rule.mode {
            _ if rule.has_chance => &[],
            Mode::Walk => &[Kernel::Walker],
            _ if rule.layers.is_empty() => {
                &[Kernel::Vector, Kernel::Rows, Kernel::Bitboard, Kernel::Queue, Kernel::Shifts]
            }
            _ => &[Kernel::Layered, Kernel::Shifts],
        };
        let is_allowed = move |kernel: &Kernel| match self {
            Self::Auto | Self::Portable => true,
            Self::Interpreted => *kernel == Kernel::General,
            Self::Only(Kernel::Reference) => false,
            Self::Only(only) => *kernel == only || *kernel == Kernel::General,
        };
        fast.iter().copied().chain([Kernel::General]).filter(is_allowed).chain([Kernel::Reference])
    }
}

/// One thread's memory for running kernels. It holds nothing that could change an answer.
#[derive(Default)]
pub(crate) struct Scratch {
    recent: RecentSettings,
    memory: Memory,
    machine: Option<Machine>,
}

impl Scratch {
    /// Frees what the kernels keep from room to room, if that is more than `bytes`.
    pub fn shrink_to(&mut self, bytes: u64) {
        let Memory { held_by_last, held_by_others, .. } = self.memory;
        if held_by_last.saturating_add(held_by_others) as u64 > bytes {
            (self.memory, self.machine) = Default::default();
        }
    }
}

/// The scratch memory of every kernel, with an estimate of its size.
#[derive(Default)]
struct Memory {
    vector: vector::Scratch,
    rows: rows::Scratch,
    bitboard: bitboard::Scratch,
    queue: queue::Scratch,
    general: general::Scratch,
    walker: walker::Scratch,
    /// The kernel that ran last, and its footprint.
    last: (Kernel, usize),
    /// The most memory held by any of the latest runs with that kernel and footprint.
    held_by_last: usize,
    /// An upper bound on the memory that other, earlier runs have left allocated.
    held_by_others: usize,
}

impl Memory {
    /// Frees all scratch memory before a run if too much of it would lie idle. Only a run with the same kernel and
    /// footprint as the last is assumed to reuse memory.
    fn free_idle_before(&mut self, run: (Kernel, usize), limit: u64) {
        if self.last != run {
            self.held_by_others = self.held_by_others.saturating_add(std::mem::take(&mut self.held_by_last));
            if self.held_by_others as u64 > limit / IDLE_MEMORY_DIVISOR {
                *self = Self::default();
            }
            self.last = run;
        }
    }
}

/// The settings that a thread fetched last, so that most rooms take no lock.
#[derive(Default)]
struct RecentSettings {
    /// The entries, oldest first.
    settings: VecDeque<Arc<ForSetting>>,
    last_used: usize,
}

impl RecentSettings {
    fn for_setting(&mut self, compiled: &CompiledRule, loaded: &LoadedRoom) -> &ForSetting {
        let (kinds, settings) = (loaded.board.legend.table_kinds(), &mut self.settings);
        // A sweep asks for its settings in the same order in every room, so the scan starts at the last hit.
        let mut places = (self.last_used..settings.len()).chain(0..self.last_used);
        let known = places.find(|&at| settings[at].kinds == kinds && settings[at].setting == loaded.setting);
        self.last_used = known.unwrap_or_else(|| {
            if settings.len() >= RECENT_SETTINGS + 2 * (compiled.variants - 1) {
                settings.pop_front();
            }
            settings.push_back(compiled.for_setting(&loaded.setting, kinds));
            settings.len() - 1
        });
        &settings[self.last_used]
    }
}

/// The reason why a kernel is not ready for a room.
enum Unready {
    Declined(&'static str),
    /// The kernel might accept the room, but trying it does not yet look worth the time.
    Deferred,
}

impl From<&'static str> for Unready {
    fn from(reason: &'static str) -> Self {
        Self::Declined(reason)
    }
}

/// A kernel that is ready to run.
enum Ready<'a> {
    Vector(&'a MoveTable, &'a VectorBfs),
    Rows(&'a MoveTable, &'a RowKernel),
    TracedRows,
    Bitboard(&'a MoveTable, &'a BitboardBfs),
    Queue(&'a MoveTable, &'a Queue),
    Layered(&'a MoveTable, &'a Layered),
    Walker(&'a MoveTable, &'a Walker),
    Shifts { is_named: bool },
    General,
    Reference,
}

/// The state shared by successive attempts to evaluate one room with different kernels.
struct Attempts<'a> {
    compiled: &'a CompiledRule,
    for_setting: &'a ForSetting,
    choice: KernelChoice,
    /// The work that this room has yet to contribute to its table's allowance.
    work: u64,
    /// This room's program if `has_program` is set, and otherwise the previous room's, which may be reusable.
    program: Option<Arc<Program>>,
    has_program: bool,
    /// The thread's machine. It holds this room if `has_machine` is set, and otherwise an earlier one.
    machine: &'a mut Option<Machine>,
    has_machine: bool,
}

fn prepared<K>(cell: &Prepared<K>, prepare: impl FnOnce() -> Result<K, &'static str>) -> Result<&K, &'static str> {
    cell.get_or_init(prepare).as_ref().map_err(|reason| *reason)
}

impl<'a> Attempts<'a> {
    fn new(
        compiled: &'a CompiledRule,
        for_setting: &'a ForSetting,
        choice: KernelChoice,
        work: u64,
        machine: &'a mut Option<Machine>,
    ) -> Self {
        let program = machine.as_ref().map(|machine| machine.program.clone());
        Self { compiled, for_setting, choice, work, program, has_program: false, machine, has_machine: false }
    }

    /// Prepares a kernel for the room. The checks that need no table come first, so that none is built in vain.
    fn prepare(&mut self, kernel: Kernel, problem: &Problem) -> Result<Ready<'a>, Unready> {
        let (rule, entry) = (problem.rule, self.for_setting);
        let is_named = self.choice == KernelChoice::Only(kernel);
        match kernel {
            Kernel::Reference => return Ok(Ready::Reference),
            Kernel::General => return Ok(self.program(problem).map(|_| Ready::General)?),
            Kernel::Shifts if !rule.has_agent || rule.uses.intersects(Uses::VISITED) => {
                Err("each of its states is a configuration of its own")?
            }
            Kernel::Shifts => return Ok(shifts::suits(self.program(problem)?).map(|()| Ready::Shifts { is_named })?),
            Kernel::Layered if rule.mode == Mode::Reach => Err("it does not reach")?,
            Kernel::Layered => {}
            Kernel::Vector | Kernel::Rows if modes::needs_paths(problem) => Err("it does not find paths")?,
            Kernel::Vector | Kernel::Rows if rule.uses.intersects(Uses::REACHED) => Err("it keeps no set of cells")?,
            Kernel::Vector => VectorBfs::suits(problem)?,
            Kernel::Rows => rows::suits(problem, None, is_named)?,
            Kernel::Bitboard if modes::needs_all_paths(problem) => Err("it does not count paths")?,
            _ => {}
        }
        let table = match self.table(kernel, problem) {
            Err(Unready::Declined(_)) if kernel == Kernel::Rows && self.program(problem)?.can_trace() => {
                return Ok(Ready::TracedRows);
            }
            table => table?,
        };
        Ok(match kernel {
            Kernel::Vector => Ready::Vector(table, prepared(&entry.vector, || VectorBfs::prepare(rule, table))?),
            Kernel::Rows => {
                rows::suits(problem, Some(table), is_named)?;
                Ready::Rows(table, prepared(&entry.rows, || RowKernel::prepare(rule, table))?)
            }
            Kernel::Bitboard => {
                if !is_named {
                    prepared(&entry.suits_bitboard, || BitboardBfs::suits(table))?;
                }
                Ready::Bitboard(table, prepared(&entry.bitboard, || BitboardBfs::prepare(rule, table))?)
            }
            Kernel::Queue => Ready::Queue(table, prepared(&entry.queue, || Queue::prepare(table))?),
            Kernel::Layered => {
                self.program(problem)?;
                Ready::Layered(table, prepared(&entry.layered, || Layered::prepare(table))?)
            }
            _ => Ready::Walker(table, prepared(&entry.walker, || Walker::prepare(rule, table))?),
        })
    }

    fn program(&mut self, problem: &Problem) -> Result<&Arc<Program>, &'static str> {
        let program = match self.program.take() {
            Some(program) if self.has_program => program,
            last => self.compiled.program(problem, last.as_ref())?,
        };
        self.has_program = true;
        Ok(self.program.insert(program))
    }

    fn table(&mut self, kernel: Kernel, problem: &Problem) -> Result<&'a MoveTable, Unready> {
        self.for_setting.kinds.ok_or("the room holds too many different values")?;
        let made = self.compiled.table(self.for_setting, std::mem::take(&mut self.work), problem.budget.limits);
        let table = made.ok_or(Unready::Deferred)?.as_ref().map_err(|no_table| no_table.reason())?;
        match table.until_unknown {
            Some(reason) if kernel != Kernel::Layered => Err(reason.into()),
            _ => Ok(table),
        }
    }

    /// Returns the machine, loading this room into it on first use.
    fn machine(&mut self, problem: &Problem) -> Result<&mut Machine, Abort> {
        let machine = match self.machine.take() {
            Some(machine) if self.has_machine => machine,
            spare => {
                let program = self.program(problem).map_err(Abort::Declined)?.clone();
                Machine::new(problem, program, self.choice.backend(), spare)?
            }
        };
        self.has_machine = true;
        Ok(self.machine.insert(machine))
    }

    /// Runs a kernel and evaluates the rule's reports.
    fn run(
        &mut self,
        kernel: Kernel,
        ready: &Ready,
        loaded: &mut LoadedRoom,
        memory: &mut Memory,
    ) -> Result<Answer, Abort> {
        let rule = &self.compiled.rule;
        if kernel != Kernel::Walker || !rule.reports.is_empty() {
            loaded.make_dense()?;
        }
        let problem = &loaded.problem(rule);
        let mut result = ready.run(kernel, problem, memory, || self.machine(problem))?;
        result.answer.kernel = Some(kernel);
        if rule.reports.is_empty() {
            return Ok(result.answer);
        }
        // Loading a machine is worthwhile only for reports that scan the whole room.
        let scans = rule.reports.iter().any(|(_, report)| report.uses.intersects(Uses::WHOLE_ROOM));
        let machine = if scans && kernel != Kernel::Reference { self.machine(problem).ok() } else { None };
        result.with_reports(problem, machine)
    }
}

impl Ready<'_> {
    fn table(&self) -> Option<&MoveTable> {
        match *self {
            Self::Rows(table, _) | Self::Bitboard(table, _) | Self::Queue(table, _) => Some(table),
            Self::Vector(table, _) | Self::Layered(table, _) | Self::Walker(table, _) => Some(table),
            Self::TracedRows | Self::Shifts { .. } | Self::General | Self::Reference => None,
        }
    }

    /// Returns the bytes that the kernel needs before it has visited any state.
    fn footprint(&self, problem: &Problem) -> usize {
        match *self {
            Self::Vector(_, kernel) => kernel.footprint(),
            Self::Rows(table, kernel) => kernel.footprint(problem, table),
            Self::Bitboard(_, kernel) => kernel.footprint(problem),
            Self::Queue(table, kernel) => kernel.footprint(problem, table),
            Self::Layered(table, _) => layered::footprint(problem, table),
            Self::Walker(table, _) => walker::footprint(problem, table),
            Self::TracedRows | Self::Shifts { .. } | Self::General | Self::Reference => 0,
        }
    }

    fn run<'m>(
        &self,
        kernel: Kernel,
        problem: &Problem,
        memory: &mut Memory,
        machine: impl FnOnce() -> Result<&'m mut Machine, Abort>,
    ) -> Result<KernelResult, Abort> {
        if self.table().is_some_and(|table| !table.faults.is_empty() && table.may_fault(problem.board.kinds_present()))
        {
            return Err(Abort::Declined("an action might fault in this room"));
        }
        let footprint = self.footprint(problem);
        // If the board alone exceeds the memory limit, no kernel can help, so this fails rather than declines.
        problem.budget.hold(0)?;
        problem.budget.hold_or_decline(footprint)?;
        memory.free_idle_before((kernel, footprint), problem.budget.limits.memory);
        let result = match *self {
            Self::Vector(table, kernel) => Ok(kernel.run(problem, table, &mut memory.vector).into()),
            Self::TracedRows => rows::run_traced(problem, machine()?, &mut memory.rows).map(KernelResult::from),
            Self::Rows(table, kernel) => kernel.run(problem, table, &mut memory.rows).map(KernelResult::from),
            Self::Bitboard(table, kernel) => kernel.run(problem, table, &mut memory.bitboard),
            Self::Queue(table, kernel) => kernel.run(problem, table, &mut memory.queue),
            Self::Walker(table, kernel) => kernel.run(problem, table, &mut memory.walker),
            Self::General => general::run(problem, machine()?, &mut memory.general),
            // These kernels keep no scratch memory between rooms.
            Self::Layered(table, kernel) => return kernel.run(problem, table, machine()?),
            Self::Shifts { is_named } => return shifts::run(problem, machine()?, is_named),
            Self::Reference => return modes::run_reference(problem),
        };
        memory.held_by_last = memory.held_by_last.max(problem.budget.peak_bytes());
        result
    }
}

/// Evaluates the loaded room in its rule's mode.
pub(crate) fn run(
    compiled: &CompiledRule,
    loaded: &mut LoadedRoom,
    choice: KernelChoice,
    scratch: &mut Scratch,
) -> Result<Answer, Abort> {
    let rule = &compiled.rule;
    let is_sparse = loaded.board.obstacles().is_some();
    let Scratch { recent, memory, machine } = scratch;
    let for_setting = recent.for_setting(compiled, loaded);
    let mut attempts = Attempts::new(compiled, for_setting, choice, choice.table_work(loaded.board.size), machine);
    attempts.machine.take_if(|machine| machine.bytes() as u64 > loaded.limits.memory / IDLE_MEMORY_DIVISOR);

    let (mut kernels, mut deferred) = (choice.kernels(rule), Vec::new());
    let limit = loop {
        let kernel = kernels.next().expect("the reference interpreter declines nothing");
        match attempts.prepare(kernel, &loaded.problem(rule)) {
            Err(Unready::Declined(_)) => {}
            Err(Unready::Deferred) => deferred.push(kernel),
            Ok(_) if kernel == Kernel::Rows && choice.is_automatic() && memory.rows.should_skip_room() => {
                deferred.push(kernel)
            }
            Ok(ready) => match attempts.run(kernel, &ready, loaded, memory) {
                Err(Abort::Declined(_)) => {}
                Err(Abort::Limit(limit @ (Limit::Memory | Limit::Work))) => break limit,
                result => return result,
            },
        }
    };
    // The room exceeded a limit, so the deferred kernels get their turn, on the board as it was loaded.
    if is_sparse {
        loaded.board.make_sparse();
    }
    attempts.work = MAX_WORK;
    for kernel in deferred {
        if let Ok(ready) = attempts.prepare(kernel, &loaded.problem(rule)) {
            match attempts.run(kernel, &ready, loaded, memory) {
                Err(Abort::Declined(_)) => {}
                result => return result,
            }
        }
    }
    Err(limit.into())
}

/// Returns the kernel that would run this room, and the reason why each faster one declines. Nothing is run.
pub(crate) fn explain_choice(compiled: &CompiledRule, problem: &Problem) -> (Kernel, Vec<(Kernel, &'static str)>) {
    let for_setting = compiled.for_setting(problem.setting, problem.board.legend.table_kinds());
    let mut machine = None;
    let mut attempts = Attempts::new(compiled, &for_setting, KernelChoice::Auto, 0, &mut machine);
    let mut declined = Vec::new();
    for kernel in KernelChoice::Auto.kernels(problem.rule) {
        attempts.work = MAX_WORK;
        match attempts.prepare(kernel, problem) {
            Err(Unready::Declined(reason)) => declined.push((kernel, reason)),
            _ => return (kernel, declined),
        }
    }
    (Kernel::Reference, declined)
}

/// Returns the cells that the agent can reach, indexed in reading order.
pub(crate) fn cells_reached(compiled: &CompiledRule, problem: &Problem) -> Result<Bits, Abort> {
    let machine = compiled.machine(problem, Backend::Tiered);
    let by_general = machine.and_then(|mut machine| modes::reach(problem, General::new(problem, &mut machine)));
    Ok(by_general.or_else(|_| modes::reach(problem, Reference::new(problem)))?.stood)
}
