//! A run recorded step by step, with all that is needed to draw it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::extras::with_trail;
use super::policy::Policy;
use super::replay::{PlanSyntax, TakenStep, follow, graded};
use super::take::why_not;
use crate::base::answer::Answer;
use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Bits, Cell, Direction, Pose, Size};
use crate::base::outcome::Outcome;
use crate::base::value::Type;
use crate::engine::Engine;
use crate::engine::kernel;
use crate::engine::search::walk::Walk;
use crate::language::board::Symbol;
use crate::language::room::{GivenRoom, PLAIN_FLOOR, PLAIN_WALL, SymbolId};
use crate::language::rule::tiles::{ClassId, FLOOR, GOAL, START, VISITED, WALL};
use crate::language::rule::{CheckedRule, Mode};
use crate::language::semantics::{Problem, Reference, State};

const MAX_REASONS: usize = 40;
/// The estimated memory for each part of a trace, including what drawing it will allocate.
const BYTES_PER_CELL: usize = 6;
const BYTES_PER_MOMENT: usize = 512;
const BYTES_PER_LISTED_CELL: usize = 256;

pub(crate) struct Trace {
    pub answer: Answer,
    pub size: Size,
    pub origin: i64,
    pub wraps: bool,
    pub has_agent: bool,
    /// The symbol of each cell, in reading order.
    pub cells: Vec<SymbolId>,
    /// The text of each symbol. This list and the next are indexed by symbol id.
    pub symbols: Vec<String>,
    pub appearances: Vec<Appearance>,
    /// The name of each class and the symbols of it that occur in the room, indexed by class id.
    pub classes: Vec<(String, Vec<String>)>,
    pub vars: Vec<String>,
    pub reports: Vec<String>,
    pub starts: Vec<Cell>,
    /// The goal cells. The list is empty if the rule ignores goals.
    pub goals: Vec<Cell>,
    pub goal_heading: Option<Direction>,
    /// The classes that the rule changes.
    pub layers: Vec<TraceLayer>,
    /// The start, followed by the state after each action. The recording may end before the run does.
    pub moments: Vec<TraceStep>,
    /// The cells that were reached, which are drawn when there is no path.
    pub reached: Option<Bits>,
    /// A rule with chance has these arrows in place of a path.
    pub policy: Policy,
    /// The label of each action and the reason why it does not apply, if a walk is stuck.
    pub dead_end: Vec<(String, String)>,
}

/// The way that a cell is drawn, apart from anything that moves over it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Appearance {
    Floor,
    Wall,
    /// A cell of some other class. It has a value if the rule reads one for the class and that is a number.
    Tile {
        symbol: SymbolId,
        class: ClassId,
        value: Option<Decimal>,
    },
}

/// A class that the rule changes, as a trace draws it.
pub(crate) struct TraceLayer {
    pub class: ClassId,
    /// A symbol that is in this class and no other, if there is one.
    pub symbol: Option<String>,
    /// The layer's cells at the start, each with its value, or with 0 if the class keeps no values.
    pub cells: Vec<(Cell, i64)>,
    /// The text for each value that is not simply written as a number. It is `None` if the class keeps no values.
    pub labels: Option<BTreeMap<i64, String>>,
}

impl TraceLayer {
    /// Returns the text for a cell with this value, if the class keeps values.
    pub fn label(&self, value: i64) -> Option<String> {
        Some(self.labels.as_ref()?.get(&value).cloned().unwrap_or_else(|| value.to_string()))
    }

    /// Returns whether neighbouring cells with this value form one body, like the cells of a car that share a letter.
    pub fn is_body(&self, value: i64) -> bool {
        self.label(value).is_some_and(|label| label.chars().all(char::is_alphabetic))
    }
}

/// One frame of a trace: the state at the start, or after one action.
#[derive(Default)]
pub(crate) struct TraceStep {
    pub label: String,
    pub pose: Pose,
    pub vars: Vec<i64>,
    /// The total cost so far.
    pub cost: Decimal,
    pub entered: Vec<Cell>,
    /// The changed cells, each with its layer's index and its new value. The value is `None` if the cell left the
    /// layer, and 0 if the class keeps no values.
    pub changes: Vec<(usize, Cell, Option<i64>)>,
}

/// Runs the room, or follows a plan in it, and records up to `max_steps` steps, or as many as the limits allow. If
/// `max_steps` is `None`, it records only the start and runs nothing. It fails only if the room cannot be drawn at all.
pub(crate) fn trace(
    engine: &mut Engine,
    room: &GivenRoom,
    plan: Option<&str>,
    max_steps: Option<usize>,
) -> Result<Trace, Abort> {
    engine.load(room, plan.is_some())?;
    engine.loaded.wanted.path |= engine.rule().mode == Mode::Search;
    let result = match plan {
        _ if max_steps.is_none() => Ok((Answer::new(Outcome::Unfinished), PlanSyntax::Plain)),
        Some(plan) => graded(engine, plan),
        None => engine.run().map(|answer| (with_trail(engine, answer), PlanSyntax::Plain)),
    };
    let (answer, syntax) = result.unwrap_or_else(|abort| (engine.aborted(abort), PlanSyntax::Plain));
    let problem = engine.problem();
    let start = problem.board.starts.iter().position(|&start| Some(start) == answer.from).unwrap_or(0);
    let first = State::start(&problem, problem.board.starts[start]);
    let pieces: u64 = marked_layers(problem.rule).map(|(layer, _)| first.contents.layers[layer].count()).sum();
    let bytes = BYTES_PER_CELL * problem.board.size.area() + BYTES_PER_LISTED_CELL * pieces as usize;
    problem.budget.hold(bytes)?;
    let bytes_left = problem.budget.limits.memory.saturating_sub(bytes as u64) as usize;
    let trace = empty_trace(&problem, answer, &first);
    let mut recorder =
        Recorder { problem: &problem, trace, last: first, steps_left: max_steps.unwrap_or(0), bytes_left };
    let walk = Walk::new(Reference::new(&problem), start);
    recorder.add(&walk, String::new);
    if max_steps.is_some() {
        // A fault or limit is in the answer already, and the steps up to it are worth seeing.
        recorder.record(engine, walk, start, plan, syntax).ok();
    }
    Ok(recorder.trace)
}

/// Builds a trace that shows one state of a room, as if a single action had led there from a start.
pub(crate) fn snapshot(problem: &Problem, state: &State) -> Trace {
    let moment = |pose| TraceStep { pose, vars: state.agent.vars.clone(), ..TraceStep::default() };
    let start = Pose { heading: None, ..problem.board.starts[0] };
    let moments = vec![moment(start), moment(state.pose(problem.rule))];
    Trace { moments, ..empty_trace(problem, Answer::new(Outcome::Unfinished), state) }
}

/// Yields each class that the rule marks or clears, with its index among the layers.
fn marked_layers(rule: &CheckedRule) -> impl Iterator<Item = (usize, ClassId)> {
    rule.layers.iter().copied().enumerate().filter(|&(_, class)| class != VISITED)
}

fn empty_trace(problem: &Problem, answer: Answer, start: &State) -> Trace {
    let Problem { rule, board, .. } = problem;
    let (symbols, cells) =
        (&board.legend.symbols, board.size.cells().map(|cell| board.symbol(cell)).collect::<Vec<_>>());
    let mut is_shown = vec![false; symbols.len()];
    for &symbol in &cells {
        is_shown[symbol as usize] = !matches!(symbol, PLAIN_FLOOR | PLAIN_WALL);
    }
    let mut classes: Vec<_> = rule.tiles.classes.iter().map(|class| (class.name.clone(), Vec::new())).collect();
    for (symbol, _) in symbols.iter().zip(is_shown).filter(|(_, is_shown)| *is_shown) {
        for (class, _) in rule.tiles.classes_of(&symbol.text) {
            classes[class].1.push(symbol.text.clone());
        }
    }
    let layer = |(layer, class): (usize, ClassId)| TraceLayer {
        class,
        symbol: plain_symbol(problem, class).map(|symbol| symbols[symbol as usize].text.clone()),
        cells: (start.contents.layers[layer].iter())
            .map(|index| (board.size.cell(index), value_at(rule, start, class, index)))
            .collect(),
        labels: rule.kept_values(class).map(|_| labels(rule, class)),
    };
    Trace {
        answer,
        size: board.size,
        origin: board.origin,
        wraps: rule.wrap,
        has_agent: rule.has_agent,
        cells,
        symbols: symbols.iter().map(|symbol| symbol.text.clone()).collect(),
        appearances: (0..).zip(symbols).map(|(id, symbol)| appearance(problem, id, symbol)).collect(),
        classes,
        vars: rule.vars.iter().map(|var| var.name.clone()).collect(),
        reports: rule.reports.iter().map(|(name, _)| name.clone()).collect(),
        starts: if rule.has_agent || rule.tiles.classes[START].is_read {
            board.start_cells.clone()
        } else {
            Vec::new()
        },
        goals: if rule.heeds_goals() { board.goals.clone() } else { Vec::new() },
        goal_heading: board.goal_heading,
        layers: marked_layers(rule).map(layer).collect(),
        moments: Vec::new(),
        reached: None,
        policy: Policy::default(),
        dead_end: Vec::new(),
    }
}

fn value_at(rule: &CheckedRule, state: &State, class: ClassId, index: usize) -> i64 {
    rule.kept_values(class).map_or(0, |kept| state.contents.values[kept][index])
}

/// Returns the text for each value of a class: an arrow for a direction, and otherwise the first symbol that has the
/// value.
fn labels(rule: &CheckedRule, class: ClassId) -> BTreeMap<i64, String> {
    if rule.tiles.classes[class].value_type == Type::Offset {
        return (0..).zip("⇑⇗⇒⇘⇓⇙⇐⇖".chars().map(String::from)).collect();
    }
    rule.tiles
        .listed_values(class)
        .into_iter()
        .rev()
        .map(|(symbol, value)| (value.whole(), symbol.to_owned()))
        .collect()
}

/// Finds a symbol that is in this class and no other.
fn plain_symbol(Problem { rule, board, .. }: &Problem, class: ClassId) -> Option<SymbolId> {
    let found = board.legend.symbols.iter().position(|symbol| rule.tiles.is_only_in(&symbol.text, class));
    found.map(|symbol| symbol as SymbolId)
}

fn appearance(problem @ Problem { rule, board, .. }: &Problem, id: SymbolId, symbol: &Symbol) -> Appearance {
    let is_fixed = |class: ClassId| rule.layer(class).is_none();
    let classes = rule.tiles.classes_of(&symbol.text);
    let own_class =
        classes.iter().rfind(|&&(class, _)| is_fixed(class) && !matches!(class, FLOOR | WALL | START | GOAL));
    let Some(&(class, ref value)) = own_class.filter(|_| !matches!(id, PLAIN_FLOOR | PLAIN_WALL)) else {
        return if board.legend.has(symbol.kind, WALL) && is_fixed(WALL) {
            Appearance::Wall
        } else {
            Appearance::Floor
        };
    };
    // A symbol such as Sokoban's "box on a target" is drawn as the fixed class alone.
    let is_valued = rule.tiles.classes[class].is_valued;
    let has_moving_part = classes.iter().any(|&(class, _)| !is_fixed(class) || class == START);
    let symbol = if has_moving_part && !is_valued { plain_symbol(problem, class).unwrap_or(id) } else { id };
    Appearance::Tile { symbol, class, value: (is_valued && value.of_type().is_number()).then(|| value.decimal()) }
}

impl Trace {
    pub fn appearance(&self, cell: Cell) -> Appearance {
        self.appearances[self.cells[self.size.index(cell)] as usize]
    }
}

struct Recorder<'a> {
    problem: &'a Problem<'a>,
    trace: Trace,
    last: State,
    steps_left: usize,
    bytes_left: usize,
}

impl Recorder<'_> {
    fn record(
        &mut self,
        engine: &Engine,
        walk: Walk<Reference>,
        start: usize,
        plan: Option<&str>,
        syntax: PlanSyntax,
    ) -> Result<(), Abort> {
        let problem = self.problem;
        if let Some(plan) = plan.map(str::to_owned).or_else(|| self.trace.answer.path.clone()) {
            follow(engine, problem, start, (&plan, syntax), |TakenStep { walk, action, word }| {
                self.add(walk, || action.map_or_else(|| format!("{word} (stays)"), |_| walk.space.last_label()));
                self.tick()
            })?;
        } else if problem.rule.has_chance {
            if self.trace.answer.outcome.is_answer() {
                self.trace.policy = Policy::new(engine)?;
            }
        } else if problem.rule.mode == Mode::Walk {
            self.record_walk(walk)?;
        } else if self.trace.answer.outcome.is_answer() && problem.rule.has_agent {
            // If the search hits a limit, the empty set remains, and still says that there is no path to draw.
            self.trace.reached = Some(Bits::empty(problem.board.size.area()));
            self.trace.reached = Some(kernel::cells_reached(&engine.compiled, problem)?);
        }
        Ok(())
    }

    fn record_walk(&mut self, mut walk: Walk<Reference>) -> Result<(), Abort> {
        let problem = self.problem;
        for taken in 0..self.trace.answer.steps.unwrap_or(problem.budget.limits.steps) {
            if self.is_full() {
                return Ok(());
            }
            walk.step_by_rule()?;
            if walk.steps == taken {
                break;
            }
            self.add(&walk, || walk.space.last_label());
            self.tick()?;
        }
        if self.trace.answer.outcome == Outcome::Stuck {
            let reasons = &mut self.trace.dead_end;
            walk.space.state.each_candidate(problem, |candidate| {
                let attempt = walk.space.state.attempt(problem, candidate, 0.0)?;
                if let Err(failure) = attempt {
                    reasons.push((candidate.label(problem.rule), why_not(problem, failure)));
                }
                Ok((reasons.len() == MAX_REASONS).then_some(()))
            })?;
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        !self.trace.moments.is_empty() && (self.steps_left == 0 || self.bytes_left == 0)
    }

    /// Charges a step to the clock. A step copies and compares each layer, which takes significant time in a large
    /// room.
    fn tick(&self) -> Result<(), Abort> {
        let bits_per_cell = self.last.contents.layers.len() + 64 * self.last.contents.values.len();
        Ok(self.problem.budget.tick((bits_per_cell * self.trace.size.area() / 1024) as u64)?)
    }

    fn add(&mut self, walk: &Walk<Reference>, label: impl FnOnce() -> String) {
        if self.is_full() {
            return;
        }
        let (rule, size, state) = (self.problem.rule, self.trace.size, &walk.space.state);
        let mut changes = Vec::new();
        for (index, (layer, class)) in marked_layers(rule).enumerate() {
            let (before, after) = (&self.last.contents.layers[layer], &state.contents.layers[layer]);
            let mut changed = if Arc::ptr_eq(before, after) { Vec::new() } else { before.changes_to(after).collect() };
            let value = |state, at| value_at(rule, state, class, at);
            if rule.kept_values(class).is_some() {
                changed.extend(after.iter().filter(|&at| before.get(at) && value(&self.last, at) != value(state, at)));
            }
            changed.sort_by_key(|&at| (after.get(at), at));
            changes
                .extend(changed.into_iter().map(|at| (index, size.cell(at), after.get(at).then(|| value(state, at)))));
        }
        let bytes = BYTES_PER_MOMENT + BYTES_PER_LISTED_CELL * (changes.len() + walk.space.entered.len());
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        self.steps_left -= usize::from(!self.trace.moments.is_empty());
        self.trace.moments.push(TraceStep {
            label: label(),
            pose: state.pose(rule),
            vars: state.agent.vars.clone(),
            cost: walk.cost,
            entered: walk.space.entered.clone(),
            changes,
        });
        self.last = state.clone();
    }
}
