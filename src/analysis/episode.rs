//! A room that a learner steps through by numbered actions, and what it sees of it.

use std::sync::Arc;

use crate::base::budget::Abort;
use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Direction, Size};
use crate::base::outcome::Outcome;
use crate::base::text::{grouped, quoted};
use crate::base::value::{Type, Value};
use crate::engine::Engine;
use crate::engine::kernel::Pawn;
use crate::engine::search::StateId;
use crate::engine::search::graph::{Graph, STOP};
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::{ClassId, VISITED};
use crate::language::semantics::candidates::Candidates;
use crate::language::semantics::{Problem, State, held_number};
use crate::language::transitions::ActionId;

const MAX_ACTIONS: usize = 1 << 16;

/// A room's actions in the rule's order, each with its label. The error says why they cannot be listed.
pub(crate) fn list_actions(engine: &Engine) -> Result<Vec<(ActionId, String)>, String> {
    let problem = &engine.problem();
    if let Some(action) = problem.rule.actions.iter().find(|action| !action.has_fixed_labels()) {
        let name = quoted(&action.name);
        return Err(format!(
            "the actions cannot be listed beforehand, since the `for` values of {name} depend on the state"
        ));
    }
    let state = State::start(problem, problem.board.starts[0]);
    let (mut before, mut candidates, mut actions) = (state.interpreter(problem), Candidates::default(), Vec::new());
    while let Some(candidate) =
        candidates.next(&mut before).map_err(|halt| engine.error(state.abort(problem, halt)).to_string())?
    {
        let id = candidate.id().ok().filter(|_| actions.len() < MAX_ACTIONS);
        let id = id.ok_or_else(|| format!("the rule has more than {} actions", grouped(MAX_ACTIONS as u64)))?;
        actions.push((id, candidate.label(problem.rule)));
    }
    Ok(actions)
}

/// A room's actions, and the number that the learner knows each by.
#[derive(Default, PartialEq)]
pub(crate) struct Numbered {
    pub ids: Vec<ActionId>,
    pub numbers: Vec<usize>,
}

/// What all the episodes of an environment share.
pub(crate) struct Shape {
    /// Every room fits in it.
    pub size: Size,
    pub actions: usize,
    /// Each has a plane, and the agent's follows them.
    pub classes: Vec<ClassId>,
    /// Those whose values the rule reads.
    pub valued: Vec<ClassId>,
    /// What those are multiplied by, so that all are whole numbers.
    pub value_scale: i64,
}

impl Shape {
    pub fn new(rule: &CheckedRule, size: Size, actions: usize, value_scale: i64) -> Self {
        let all = 0..rule.tiles.classes.len();
        let classes = all.clone().filter(|&class| class != VISITED || rule.layer(VISITED).is_some()).collect();
        Self {
            size,
            actions,
            classes,
            value_scale,
            valued: all.filter(|&class| rule.tiles.classes[class].is_valued).collect(),
        }
    }
}

pub(crate) struct Episode {
    pawn: Pawn,
    actions: Arc<Numbered>,
    /// The room's graph, and the state there. It is `None` after a `stop` that is no goal.
    expert: Option<(Arc<Graph>, Option<StateId>)>,
    spent: Decimal,
    pub outcome: Option<Outcome>,
    /// By number, whether each action applies.
    pub mask: Vec<bool>,
    /// The planes with nothing in them that moves, and the place of each layer's.
    still: Vec<u8>,
    layer_planes: Vec<usize>,
    pub values: Vec<i64>,
    /// Where the plane of each class that keeps values begins among those.
    kept_planes: Vec<usize>,
    room: Size,
    plane: Size,
    value_scale: i64,
}

impl Episode {
    /// In the room that the engine has loaded, from the start with this place.
    pub fn new(
        engine: &Engine,
        shape: &Shape,
        actions: Arc<Numbered>,
        graph: Option<Arc<Graph>>,
        start: usize,
    ) -> Result<Self, Abort> {
        let problem = &engine.problem();
        let rule = problem.rule;
        let mut episode = Self {
            pawn: Pawn::new(&engine.compiled, problem, problem.board.starts[start]),
            actions,
            expert: graph.map(|graph| (graph.clone(), Some(graph.starts[start]))),
            spent: Decimal::ZERO,
            outcome: None,
            mask: vec![false; shape.actions],
            still: still_planes(problem, shape),
            layer_planes: rule
                .layers
                .iter()
                .filter_map(|layer| shape.classes.iter().position(|class| class == layer))
                .collect(),
            values: values(problem, shape),
            kept_planes: (rule.values.iter())
                .filter_map(|kept| {
                    Some(shape.size.area() * shape.valued.iter().position(|&class| class == kept.class)?)
                })
                .collect(),
            room: problem.board.size,
            plane: shape.size,
            value_scale: shape.value_scale,
        };
        episode.advance(engine, None)?;
        Ok(episode)
    }

    /// Gives the cost. After the end, nothing happens.
    pub fn step(&mut self, engine: &Engine, number: usize) -> Result<Decimal, Abort> {
        if self.outcome.is_some() {
            return Ok(Decimal::ZERO);
        }
        let action =
            self.actions.numbers.iter().position(|&known| known == number).map(|place| self.actions.ids[place]);
        if let Some(cost) = action.map(|action| self.advance(engine, Some(action))).transpose()?.flatten() {
            return Ok(cost);
        }
        if !engine.plans.stays {
            self.outcome = Some(Outcome::Illegal);
            self.mask.fill(false);
            return Ok(Decimal::ZERO);
        }
        self.spent = self.spent.plus(1.into());
        // Only time has passed.
        if engine.rule().deadline.is_some() {
            self.advance(engine, None)?;
        }
        Ok(1.into())
    }

    /// Takes the action, if there is one, and looks at the state after it. Gives its cost if it applied.
    #[inline]
    fn advance(&mut self, engine: &Engine, action: Option<ActionId>) -> Result<Option<Decimal>, Abort> {
        let (problem, mut cost) = (&engine.problem(), None);
        if let Some(action) = action {
            let Some(transition) = self.pawn.take(problem, action, self.spent)? else { return Ok(None) };
            cost = Some(transition.cost);
            self.spent = self.spent.plus(transition.cost);
            self.outcome = transition.stop;
            if let Some((graph, state)) = &mut self.expert {
                *state = state.and_then(|state| graph.after(state, action));
            }
        }
        for (kept, &first) in self.kept_planes.iter().enumerate() {
            let values = &mut self.values[first..][..self.plane.area()];
            values.fill(0);
            self.pawn.for_each_value(problem.rule, kept, self.room, |cell, value| {
                values[self.plane.index(cell)] = value.saturating_mul(self.value_scale);
            });
        }
        self.mask.fill(false);
        if self.outcome.is_none() && self.pawn.until(problem)? {
            self.outcome = Some(Outcome::Goal);
        } else if self.outcome.is_none() {
            self.pawn
                .survey(problem, &self.actions.ids, self.spent, |place| self.mask[self.actions.numbers[place]] = true);
        }
        Ok(cost)
    }

    pub fn write_planes(&self, shape: &Shape, has_agent: bool, planes: &mut [u8]) {
        let area = shape.size.area();
        planes.copy_from_slice(&self.still);
        for (layer, plane) in self.layer_planes.iter().enumerate() {
            self.pawn.for_each_cell(layer, self.room, |cell| planes[plane * area + shape.size.index(cell)] = 1);
        }
        planes[shape.classes.len() * area + shape.size.index(self.pawn.agent().cell)] = has_agent.into();
    }

    pub fn heading(&self) -> Direction {
        self.pawn.agent().heading
    }

    pub fn vars(&self) -> &[i64] {
        &self.pawn.agent().vars
    }

    pub fn to_goal(&self) -> Option<Decimal> {
        let (graph, state) = self.expert.as_ref()?;
        graph.to_goal((*state)?)
    }

    /// The numbers of the actions that begin a best path.
    pub fn best(&self) -> impl Iterator<Item = usize> {
        let at = self.expert.iter().filter_map(|(graph, state)| Some((graph, state.filter(|&state| state != STOP)?)));
        let place = |action| self.actions.ids.iter().position(|&known| known == action);
        at.flat_map(|(graph, state)| graph.best(state)).filter_map(place).map(|place| self.actions.numbers[place])
    }
}

fn still_planes(Problem { rule, board, .. }: &Problem, shape: &Shape) -> Vec<u8> {
    let mut planes = vec![0; (shape.classes.len() + 1) * shape.size.area()];
    for (plane, &class) in planes.chunks_mut(shape.size.area()).zip(&shape.classes) {
        if rule.layer(class).is_none() {
            board.size.cells().for_each(|cell| plane[shape.size.index(cell)] = board.has(class, cell).into());
        }
    }
    planes
}

/// A direction is its eighths of a turn from north.
fn values(Problem { board, .. }: &Problem, shape: &Shape) -> Vec<i64> {
    let value = |class, cell: Cell| match board.legend.value(board.kind(cell), class) {
        Some(Value::Decimal(number)) => {
            let scaled = number.0 * i128::from(shape.value_scale) / Decimal::SCALE;
            scaled.clamp(i64::MIN.into(), i64::MAX.into()) as i64
        }
        Some(value) => held_number(value).unwrap_or(0).saturating_mul(shape.value_scale),
        None => 0,
    };
    shape.valued.iter().flat_map(|&class| shape.size.cells().map(move |cell| value(class, cell))).collect()
}

/// Whether the loaded room shows a value that is no whole number.
pub(crate) fn has_fractions(engine: &Engine) -> bool {
    let (board, classes) = (&engine.loaded.board, &engine.rule().tiles.classes);
    let is_fraction = |kind, class| matches!(board.legend.value(kind, class), Some(Value::Decimal(number)) if number.to_whole().is_none());
    let mut decimal_classes = (0..classes.len()).filter(|&class| classes[class].value_type == Type::Decimal);
    decimal_classes.any(|class| board.kinds_present().iter().any(|kind| is_fraction(kind as u32, class)))
}
