//! A program's memory, filled for one room.
//!
//! A machine has a state of its own, which walks change in place. Searches give it a *batch* of states at a time. The
//! states of a batch share the arrays of the machine's own state. So if states have arrays, a batch is either one state
//! or copies of one state that differ only in the agent's pose.

use std::sync::Arc;

use super::helpers::{HelperState, Helpers, QueryResult, Stopped, SuccessorSink};
use super::planes::{Shifter, population};
use super::successors::{Successor, remove_failed};
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Pose, Size, ones};
use crate::base::outcome::Limit;
use crate::base::value::Value;
use crate::engine::ir::{Activation, Backend, Function};
use crate::engine::program::layout::{StateLayout, indexes, restride};
use crate::engine::program::lower::Program;
use crate::engine::program::memory::{
    BATCH, COLS, COPIES_ARRAYS, COUNT, EPOCH, LOGGED, MAX_BATCH, PLANE_WORDS, RESULTS, ROWS, WATCHED, WORK_ALLOWED,
    WRITTEN, decode, encode, words_of,
};
use crate::language::rule::tiles::VISITED;
use crate::language::semantics::{Problem, State, held_number};
use crate::language::transitions::Transition;

/// The error with which compiled code bails out and leaves the room to the reference interpreter.
pub(crate) const BAILOUT: Abort = Abort::Declined("it meets a fault, or a number past 64 bits");

/// Each state counts as this much work towards the next check of the clock, besides any work that its code counts.
const TICKS_PER_STATE: u64 = 64;

/// A program with its memory. It borrows nothing, so it can be kept from one step, or one room, to the next.
pub(crate) struct Machine {
    pub program: Arc<Program>,
    pub backend: Backend,
    pub(super) memory: Vec<u64>,
    pub(super) activation: Activation,
    pub(super) held: HelperState,
    /// The size of the last room that was loaded in full. The next room of that size reuses what depends only on the
    /// size.
    prepared_size: Option<Size>,
    /// The packed state of the room as it was given, with no agent yet.
    given: Vec<u64>,
    /// Scratch space for the cells of one class.
    selected: Bits,
}

impl Machine {
    /// Makes a machine for a room. It reuses the memory of `spare` if that has the same program.
    pub fn new(problem: &Problem, program: Arc<Program>, backend: Backend, spare: Option<Self>) -> Result<Self, Abort> {
        let (map, width) = (&program.map, program.layout.width);
        // The fixed part of the memory is small, and like the program it does not count towards the limit.
        let bytes = size_of::<u64>() * (map.words - map.at.state + 2 * width);
        problem.budget.hold_or_decline(bytes)?;
        let mut machine = spare.filter(|spare| Arc::ptr_eq(&spare.program, &program)).unwrap_or_else(|| Self {
            memory: vec![0; program.functions().map(Function::extent).fold(program.map.words, usize::max)],
            program,
            backend,
            activation: Activation::default(),
            held: HelperState::default(),
            prepared_size: None,
            given: vec![0; width],
            selected: Bits::default(),
        });
        (machine.backend, machine.held.memory_bytes) = (backend, bytes);
        machine.load(problem)?;
        Ok(machine)
    }

    pub fn bytes(&self) -> usize {
        self.held.memory_bytes
    }

    #[inline]
    pub fn layout(&self) -> &StateLayout {
        &self.program.layout
    }

    /// Fills the memory for a room, and runs the preparations.
    fn load(&mut self, problem: &Problem) -> Result<(), Abort> {
        let (program, size) = (self.program.clone(), problem.board.size);
        let (map, has_same_size) = (&program.map, self.prepared_size.take() == Some(size));
        if !has_same_size {
            self.held.shifter = Shifter::new(size, program.layout.stride(), problem.rule.wrap);
            let room = self.held.shifter.room();
            self.memory[map.at.room..][..room.len()].copy_from_slice(room);
            (self.memory[ROWS], self.memory[COLS]) = (size.rows as u64, size.cols as u64);
            self.memory[PLANE_WORDS] = room.len() as u64;
        }
        self.held.lists.clone_from(&map.lists);
        self.held.loops.resize_with(map.loops, Default::default);
        self.held.queries.clear();
        self.held.queries.resize_with(map.queries.len(), QueryResult::default);
        for &is_known in &map.queries {
            self.memory[is_known] = 0;
        }
        self.load_setting(problem)?;
        self.load_fixed_classes(problem)?;
        self.load_layers(problem);
        self.memory[COUNT] = 1;
        for (number, preparation) in map.preparations.iter().enumerate() {
            if has_same_size && preparation.needs_only_size {
                continue;
            }
            preparation.function.expect_rounds(size.area());
            match self.call(problem, |program| &program.map.preparations[number].function, None) {
                // The rule might never evaluate the hoisted expression, so the reference may stay within the limit.
                Err(Abort::Limit(Limit::Work | Limit::Memory)) => return Err(BAILOUT),
                result => result?,
            }
        }
        self.prepared_size = Some(size);
        Ok(())
    }

    fn load_setting(&mut self, Problem { setting, budget, .. }: &Problem) -> Result<(), Abort> {
        let Program { map, shape, .. } = &*self.program;
        self.memory[WORK_ALLOWED] = budget.work_per_state().saturating_sub(1);
        let ranges = setting.vars.iter().chain(&setting.values).zip(shape.vars.iter().chain(&shape.values));
        for (place, (range, span)) in ranges.enumerate() {
            self.memory[map.at.spans + place] = range.high.abs_diff(span.low);
        }
        for (place, value) in setting.params.iter().enumerate().filter(|(_, value)| value.of_type().item().is_none()) {
            let parts = encode(value).ok_or(BAILOUT)?;
            self.memory[map.at.params + 2 * place..][..2].copy_from_slice(&parts.map(|part| part as u64));
        }
        Ok(())
    }

    fn load_fixed_classes(&mut self, Problem { board, rule, .. }: &Problem) -> Result<(), Abort> {
        let Program { map, layout, .. } = &*self.program;
        for &(class, address) in &map.planes {
            let plane = &mut self.memory[address..][..layout.plane_words()];
            board.select_class(class, &mut self.selected);
            restride(board.size, (&self.selected.words, board.stride), (plane, layout.stride()));
            let Some(&(_, values)) = map.values.iter().find(|(valued, _)| *valued == class) else { continue };
            let words = words_of(rule.tiles.classes[class].value_type);
            for index in indexes(&Vec::from(plane)) {
                let value =
                    board.legend.value(board.kind(layout.cell_at(index)), class).and_then(encode).ok_or(BAILOUT)?;
                for (part, &word) in value[..words].iter().enumerate() {
                    self.memory[values + words * index + part] = word as u64;
                }
            }
        }
        Ok(())
    }

    fn load_layers(&mut self, Problem { board, rule, .. }: &Problem) {
        let layout = &self.program.layout;
        self.given.fill(0);
        for (layer, &class) in rule.layers.iter().enumerate() {
            board.select_class(class, &mut self.selected);
            layout.set_layer(&mut self.given, layer, &self.selected.words, board.size, board.stride);
        }
        for (kept, values) in rule.values.iter().enumerate() {
            let members = self.given.clone();
            layout.for_each_cell(&members, rule.layer_of_values(kept), |cell| {
                let value = board.legend.value(board.kind(cell), values.class).and_then(held_number);
                layout.set_value(&mut self.given, kept, cell, value.unwrap_or(0));
            });
        }
    }

    /// Resets the machine's own state to the start state with the given pose.
    pub fn start(&mut self, problem: &Problem, pose: Pose) {
        let Program { map, layout, .. } = &*self.program;
        self.memory[EPOCH] += 1;
        let (state, marked) = self.memory[map.at.state..].split_at_mut(map.at.marked - map.at.state);
        let (state, marked, index) =
            (&mut state[..layout.width], &mut marked[..layout.plane_words()], layout.index(pose.cell));
        state.copy_from_slice(&self.given);
        let vars = problem.setting.vars.iter().map(|var| var.start);
        layout.set_agent(state, pose.cell, pose.heading.unwrap_or_default(), vars);
        marked.fill(0);
        marked[index / 64] = 1 << (index % 64);
        if let Some(layer) = problem.rule.layer(VISITED) {
            layout.set_layer(state, layer, marked, problem.board.size, layout.stride());
        }
    }

    #[inline]
    pub fn state(&self) -> &[u64] {
        &self.memory[self.program.map.at.state..][..self.program.layout.width]
    }

    /// Returns the machine's own state for changing, together with its layout. This invalidates cached queries that
    /// read its arrays.
    #[inline]
    pub fn state_mut(&mut self) -> (&mut [u64], &StateLayout) {
        self.memory[EPOCH] += 1;
        (&mut self.memory[self.program.map.at.state..][..self.program.layout.width], &self.program.layout)
    }

    #[inline]
    pub fn set_state(&mut self, state: &[u64]) {
        self.state_mut().0.copy_from_slice(state);
    }

    /// Returns the machine's own state in the reference interpreter's form.
    pub fn reference_state(&self, problem: &Problem) -> State {
        self.layout().unpack(problem.rule, problem.board.size, self.state())
    }

    pub fn set_reference_state(&mut self, problem: &Problem, state: &State) {
        let (words, layout) = self.state_mut();
        layout.pack(problem.rule, problem.board.size, state, words);
    }

    /// Returns the number of cells that a walk has entered.
    pub fn visited(&self, problem: &Problem) -> u64 {
        let Some(layer) = problem.rule.layer(VISITED) else {
            return population(&self.memory[self.program.map.at.marked..][..self.layout().plane_words()]) as u64;
        };
        let mut count = 0;
        self.layout().for_each_cell(self.state(), layer, |_| count += 1);
        count
    }

    /// Returns the greatest number of unrelated states that a batch can hold.
    #[inline]
    pub fn batch_size(&self) -> usize {
        if self.layout().has_arrays() { 1 } else { MAX_BATCH }
    }

    /// Sets the batch to these states, of which there may be at most [`Machine::batch_size`].
    #[inline]
    pub fn select(&mut self, states: &[u64]) {
        if self.layout().has_arrays() {
            self.set_state(states);
            return self.select_own();
        }
        self.memory[BATCH..][..states.len()].copy_from_slice(states);
        self.memory[COUNT] = (states.len() / self.program.layout.width) as u64;
    }

    /// Sets the batch to the machine's own state.
    #[inline]
    pub fn select_own(&mut self) {
        let Program { map, layout, .. } = &*self.program;
        for word in 0..layout.scalar_words {
            self.memory[BATCH + word] = self.memory[map.at.state + word];
        }
        self.memory[COUNT] = 1;
    }

    /// Sets the batch to copies of the machine's own state, with the agent in each of up to 64 cells.
    #[inline]
    pub fn select_cells(&mut self, cells: impl Iterator<Item = Cell>) {
        self.select_copies(cells, StateLayout::set_cell);
    }

    /// Sets the batch to copies of the machine's own state, with the agent in each of up to 64 poses.
    #[inline]
    pub fn select_poses(&mut self, poses: &[u32]) {
        self.select_copies(poses.iter().copied(), StateLayout::set_pose);
    }

    #[inline]
    fn select_copies<T>(&mut self, places: impl Iterator<Item = T>, put_agent: impl Fn(&StateLayout, &mut [u64], T)) {
        let Program { map, layout, .. } = &*self.program;
        let (batch, state) = self.memory[BATCH..].split_at_mut(map.at.state - BATCH);
        let mut count = 0;
        for (place, scalars) in places.zip(batch.chunks_exact_mut(layout.scalar_words).take(MAX_BATCH)) {
            for (scalar, &word) in scalars.iter_mut().zip(&*state) {
                *scalar = word;
            }
            put_agent(layout, scalars, place);
            count += 1;
        }
        self.memory[COUNT] = count;
    }

    /// Keeps the states of the batch whose bits are set in `kept`, and moves them to the front in the same order.
    pub fn keep_selected(&mut self, kept: u64) {
        let (words, count) = (self.layout().scalar_words, self.memory[COUNT] as usize);
        self.memory[COUNT] = 0;
        for (to, from) in ones(kept).take_while(|&from| from < count).enumerate() {
            self.memory.copy_within(BATCH + from * words..BATCH + (from + 1) * words, BATCH + to * words);
            self.memory[COUNT] += 1;
        }
    }

    /// Calls one of the program's functions, and flushes its successors to `sink`. On an error, it undoes the action.
    #[inline]
    fn call(
        &mut self,
        problem: &Problem,
        function: impl FnOnce(&Program) -> &Function,
        sink: Option<SuccessorSink>,
    ) -> Result<(), Abort> {
        problem.budget.tick(TICKS_PER_STATE * self.memory[COUNT] + self.program.layout.width as u64)?;
        let mut helpers = Helpers { problem, program: &self.program, held: &mut self.held, sink, stopped: None };
        let status = function(&self.program).call(self.backend, &mut self.activation, &mut self.memory, &mut helpers);
        let error = match helpers.stopped.take() {
            None if status == 0 => return helpers.flush(&mut self.memory),
            // Compiled code may recompute a distance or a region that the reference caches, so only the reference can
            // tell whether the work limit is really exceeded.
            Some(Stopped::Abort(Abort::Limit(Limit::Work))) if !self.program.map.queries.is_empty() => BAILOUT,
            Some(Stopped::Abort(abort)) => abort,
            _ => BAILOUT,
        };
        self.abandon_action();
        Err(error)
    }

    /// Restores the arrays of the machine's own state after a function has ended in the middle of an action.
    pub(super) fn abandon_action(&mut self) {
        self.held.undo(&mut self.memory, 0);
        self.memory[WRITTEN] = 0;
    }

    /// Returns a mask of the states of the batch in which `until` holds.
    #[inline]
    pub fn until(&mut self, problem: &Problem) -> Result<u64, Abort> {
        self.call(problem, |program| &program.until, None)?;
        Ok(self.memory[RESULTS])
    }

    /// Returns a mask of the states of the batch whose deadline is before `cost`.
    pub fn late(&mut self, problem: &Problem, cost: Decimal) -> Result<u64, Abort> {
        let Some(unit) = self.program.deadline_unit else { return Ok(0) };
        self.call(problem, |program| &program.deadline, None)?;
        let least = i64::try_from((cost.0 + unit - 1) / unit).unwrap_or(i64::MAX);
        let deadlines = self.memory[RESULTS..][..self.memory[COUNT] as usize].iter().enumerate();
        Ok(deadlines.fold(0, |late, (place, &deadline)| late | u64::from((deadline as i64) < least) << place))
    }

    /// Passes the successors of the batch to `sink`. Unless `copies_arrays` is set, a successor's arrays are written
    /// only if they have changed.
    #[inline]
    pub fn expand(&mut self, problem: &Problem, copies_arrays: bool, sink: SuccessorSink) -> Result<(), Abort> {
        self.memory[COPIES_ARRAYS] = copies_arrays.into();
        self.call(problem, |program| &program.expand, Some(sink))
    }

    /// Replaces `words` with the successors of the machine's own state.
    pub fn list_successors(&mut self, problem: &Problem, words: &mut Vec<u64>) -> Result<(), Abort> {
        let held = self.bytes();
        words.clear();
        self.select_own();
        self.expand(problem, true, &mut |successors| {
            words.extend_from_slice(successors.words);
            Ok(problem.budget.hold(held + size_of_val(&words[..]))?)
        })?;
        if problem.rule.has_chance {
            remove_failed(words, &self.program);
        }
        Ok(())
    }

    /// Evaluates the rule's guide in the machine's own state.
    #[inline]
    pub fn guide(&mut self, problem: &Problem) -> Result<i64, Abort> {
        self.program.guide.as_ref().ok_or(BAILOUT)?;
        self.memory[COUNT] = 1;
        self.call(problem, |program| program.guide.as_ref().expect("the guide is compiled"), None)?;
        Ok(self.memory[RESULTS] as i64)
    }

    /// Evaluates the rule's reports in a state. Returns `None` if they are not compiled, or if the code bails out or
    /// meets a limit. `found` holds the cells that the search found, indexed in reading order.
    pub fn reports(&mut self, problem: &Problem, state: &State, found: Option<&Bits>) -> Option<Vec<Value>> {
        let (program, size) = (self.program.clone(), problem.board.size);
        let (at, layout) = (program.map.at, &program.layout);
        program.reports.as_ref()?.expect_rounds(size.area());
        self.set_reference_state(problem, state);
        if let Some(found) = found {
            let marked = &mut self.memory[at.marked..][..layout.plane_words()];
            restride(size, (&found.words, size.cols), (marked, layout.stride()));
        }
        self.memory[COUNT] = 1;
        self.call(problem, |program| program.reports.as_ref().expect("the reports are compiled"), None).ok()?;
        let words = self.memory[at.reports..].as_chunks().0.iter().map(|words| words.map(|word| word as i64));
        Some(words.zip(&problem.rule.reports).map(|(words, (_, report))| decode(words, report.of_type)).collect())
    }

    fn walk(&mut self, problem: &Problem, most: u64, watched: i64) -> Result<u64, Abort> {
        (self.memory[COUNT], self.memory[WATCHED]) = (most, watched as u64);
        self.call(problem, |program| program.walk.as_ref().expect("the rule is a walk"), None)?;
        self.memory[LOGGED] = 0;
        self.memory[EPOCH] += 1;
        Ok(self.memory[RESULTS])
    }

    /// Takes one step of a walk: the first action that applies to the machine's own state.
    pub fn take_first(&mut self, problem: &Problem) -> Result<Option<Transition>, Abort> {
        if self.walk(problem, 1, -1)? != 1 {
            return Ok(None);
        }
        Ok(Some(Successor { words: &self.memory[RESULTS + 2..], deadline_unit: None }.transition(problem.rule)))
    }

    /// Takes up to `most` steps of a walk, and returns their number and total cost. It pauses at the cell `watched`,
    /// and before any step that could end the walk.
    pub fn skip_ahead(&mut self, problem: &Problem, most: u64, watched: Cell) -> Result<(u64, Decimal), Abort> {
        let steps = self.walk(problem, most, self.layout().index(watched) as i64)?;
        Ok((steps, Decimal(self.memory[RESULTS + 1].into())))
    }
}
