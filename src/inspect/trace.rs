//! A run recorded step by step, with all that is needed to draw it.

use super::extras::with_extras;
use super::replay::{Spelling, Stepped, follow, graded};
use super::take::why_not;
use crate::board::Symbol;
use crate::budget::Abort;
use crate::decimal::Decimal;
use crate::engine::Engine;
use crate::grid::{Bits, Cell, Pose, Size};
use crate::kernel::{self, Answer};
use crate::outcome::Outcome;
use crate::room::{GivenRoom, PLAIN_FLOOR, SymbolId};
use crate::rule::tiles::{ClassId, FLOOR, GOAL, START, VISITED, WALL};
use crate::rule::{CheckedRule, Mode};
use crate::search::walk::Walk;
use crate::semantics::{Problem, Reference, State};

const MAX_REASONS: usize = 40;

pub(crate) struct Trace {
    pub answer: Answer,
    pub size: Size,
    pub origin: i64,
    pub wraps: bool,
    pub has_agent: bool,
    /// In reading order.
    pub cells: Vec<Appearance>,
    pub symbols: Vec<String>,
    pub starts: Vec<Cell>,
    pub goals: Vec<Cell>,
    /// The name of each class that the rule marks or clears, and its cells at the start.
    pub marked: Vec<(String, Vec<Cell>)>,
    /// The start, then the state after each action. It may end before the run does.
    pub moments: Vec<Moment>,
    /// Where there is no path to draw: the cells that were reached.
    pub reached: Option<Bits>,
    /// Where a walk is stuck: each action's label, and why it does not apply.
    pub dead_end: Vec<(String, String)>,
}

/// How a cell is drawn, apart from what moves over it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Appearance {
    Floor,
    Wall,
    /// In some other class; the index of its symbol.
    Tile(SymbolId),
}

pub(crate) struct Moment {
    pub label: String,
    pub pose: Pose,
    pub vars: Vec<(String, i64)>,
    /// So far.
    pub cost: Decimal,
    pub entered: Vec<Cell>,
    /// Cells that went in or out of a marked class, with its index.
    pub changes: Vec<(usize, Cell, bool)>,
}

/// Runs the room, or follows a plan in it, and records up to `max_steps` of that. The error says why the room cannot
/// even be drawn.
pub(crate) fn trace(
    engine: &mut Engine,
    room: &GivenRoom,
    plan: Option<&str>,
    max_steps: usize,
) -> Result<Trace, String> {
    engine.load(room, plan.is_some()).map_err(|abort| engine.message(abort))?;
    engine.loaded.wanted.path |= engine.rule().mode == Mode::Search;
    let result = match plan {
        Some(plan) => graded(engine, plan),
        None => engine.run().map(|answer| (with_extras(engine, answer), Spelling::Plain)),
    };
    let (answer, spelling) = result.unwrap_or_else(|abort| (engine.aborted(abort), Spelling::Plain));
    let problem = engine.problem();
    let start = problem.board.starts.iter().position(|&start| Some(start) == answer.from).unwrap_or(0);
    let first = State::start(&problem, problem.board.starts[start]);
    let mut recorder =
        Recorder { problem: &problem, trace: empty_trace(&problem, answer, &first), last: first, max_steps };
    // A fault or limit is in the answer already, and the steps up to it are worth seeing.
    recorder.record(engine, start, plan, spelling).ok();
    Ok(recorder.trace)
}

/// Each class that the rule marks or clears, with its place among the layers.
fn marked_layers(rule: &CheckedRule) -> impl Iterator<Item = (usize, ClassId)> {
    rule.layers.iter().copied().enumerate().filter(|&(_, class)| class != VISITED)
}

fn empty_trace(problem: &Problem, answer: Answer, start: &State) -> Trace {
    let Problem { rule, board, .. } = problem;
    let symbols = &board.legend.symbols;
    let appearances: Vec<_> = (0..).zip(symbols).map(|(id, symbol)| appearance(problem, id, symbol)).collect();
    let marked = |(layer, class): (usize, ClassId)| {
        let cells = start.layers[layer].iter().map(|index| board.size.cell(index));
        (rule.tiles.classes[class].name.clone(), cells.collect())
    };
    Trace {
        answer,
        size: board.size,
        origin: board.origin,
        wraps: rule.wrap,
        has_agent: rule.has_agent,
        cells: board.size.cells().map(|cell| appearances[board.symbol(cell) as usize]).collect(),
        symbols: symbols.iter().map(|symbol| symbol.text.clone()).collect(),
        starts: board.start_cells.clone(),
        goals: board.goals.clone(),
        marked: marked_layers(rule).map(marked).collect(),
        moments: Vec::new(),
        reached: None,
        dead_end: Vec::new(),
    }
}

fn appearance(Problem { rule, board, .. }: &Problem, id: SymbolId, symbol: &Symbol) -> Appearance {
    let classes_of =
        |symbol: &Symbol| -> Vec<_> { rule.tiles.memberships(&symbol.text).iter().map(|(class, _)| *class).collect() };
    let is_fixed = |class: ClassId| rule.layer(class).is_none();
    if board.legend.has(symbol.kind, WALL) && is_fixed(WALL) {
        return Appearance::Wall;
    }
    let classes = classes_of(symbol);
    let telling = classes.iter().copied().rfind(|&class| is_fixed(class) && !matches!(class, FLOOR | START | GOAL));
    let Some(class) = telling.filter(|_| id != PLAIN_FLOOR) else { return Appearance::Floor };
    // A symbol such as Sokoban's "box on a target" is drawn as the fixed class alone.
    let has_moving_part = classes.iter().any(|&class| !is_fixed(class) || class == START);
    if has_moving_part
        && !rule.tiles.classes[class].is_valued
        && let Some(alone) = board.legend.symbols.iter().position(|other| classes_of(other) == [class])
    {
        return Appearance::Tile(alone as SymbolId);
    }
    Appearance::Tile(id)
}

struct Recorder<'a> {
    problem: &'a Problem<'a>,
    trace: Trace,
    last: State,
    max_steps: usize,
}

impl Recorder<'_> {
    fn record(&mut self, engine: &Engine, start: usize, plan: Option<&str>, spelling: Spelling) -> Result<(), Abort> {
        let problem = self.problem;
        let walk = Walk::new(Reference::new(problem), start);
        self.add(&walk, String::new);
        if let Some(plan) = plan.map(str::to_owned).or_else(|| self.trace.answer.path.clone()) {
            follow(engine, problem, start, (&plan, spelling), |Stepped { walk, action, word }| {
                self.add(walk, || action.map_or_else(|| format!("{word} (stays)"), |_| walk.space.last_label()));
                Ok(())
            })?;
        } else if problem.rule.mode == Mode::Walk {
            self.record_walk(walk)?;
        } else if self.trace.answer.outcome.is_answer() {
            self.trace.reached = Some(Bits::empty(problem.board.size.area()));
            self.trace.reached = Some(kernel::cells_reached(&engine.compiled, problem)?);
        }
        Ok(())
    }

    fn record_walk(&mut self, mut walk: Walk<Reference>) -> Result<(), Abort> {
        let problem = self.problem;
        for taken in 0..self.trace.answer.steps.unwrap_or(problem.budget.limits.steps) {
            if self.trace.moments.len() > self.max_steps {
                return Ok(());
            }
            walk.step_by_rule()?;
            if walk.steps == taken {
                break;
            }
            self.add(&walk, || walk.space.last_label());
        }
        if self.trace.answer.outcome == Outcome::Stuck {
            let reasons = &mut self.trace.dead_end;
            walk.space.state.try_actions(problem, |candidate, attempt| {
                reasons.extend(attempt.err().map(|failure| (candidate.label(problem.rule), why_not(problem, failure))));
                Ok((reasons.len() == MAX_REASONS).then_some(()))
            })?;
        }
        Ok(())
    }

    fn add(&mut self, walk: &Walk<Reference>, label: impl FnOnce() -> String) {
        if self.trace.moments.len() > self.max_steps {
            return;
        }
        let (rule, size, state) = (self.problem.rule, self.trace.size, &walk.space.state);
        let mut changes = Vec::new();
        for (index, (layer, _)) in marked_layers(rule).enumerate() {
            let (before, after) = (&self.last.layers[layer], &state.layers[layer]);
            changes.extend(before.difference(after).iter().map(|at| (index, size.cell(at), false)));
            changes.extend(after.difference(before).iter().map(|at| (index, size.cell(at), true)));
        }
        self.trace.moments.push(Moment {
            label: label(),
            pose: state.pose(rule),
            vars: rule.vars.iter().map(|var| var.name.clone()).zip(state.agent.vars.iter().copied()).collect(),
            cost: walk.cost,
            entered: walk.space.entered.clone(),
            changes,
        });
        self.last = state.clone();
    }
}
