//! The observation that a learner receives: a plane for each tile class, the values of cells, and the facts that no
//! plane shows.

use crate::base::decimal::Decimal;
use crate::base::grid::{Cell, Size};
use crate::base::value::{Type, Value};
use crate::engine::Engine;
use crate::engine::kernel::RoomCursor;
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::{ClassId, VISITED};
use crate::language::semantics::{Problem, held_number};

/// The shape of the observations, which is the same in all the rooms of an environment.
pub(crate) struct ObservationShape {
    /// A size that every room fits in. Smaller rooms are padded to it.
    pub size: Size,
    /// The classes that have a plane. The agent's plane follows theirs.
    pub classes: Vec<ClassId>,
    /// The classes whose values the rule reads.
    pub valued: Vec<ClassId>,
    /// The factor by which values are multiplied, so that all are whole numbers.
    pub value_scale: i64,
}

impl ObservationShape {
    pub fn new(rule: &CheckedRule, size: Size, value_scale: i64) -> Self {
        let all = 0..rule.tiles.classes.len();
        let classes = all.clone().filter(|&class| class != VISITED || rule.layer(VISITED).is_some()).collect();
        let valued = all.filter(|&class| rule.tiles.classes[class].is_valued).collect();
        Self { size, classes, value_scale, valued }
    }
}

/// The parts of an observation that are kept from step to step.
pub(super) struct Observation {
    /// The planes of the classes that never change. Those of the layers and the agent are left empty.
    pub fixed_planes: Vec<u8>,
    /// The index of the plane for each of the rule's layers.
    layer_planes: Vec<usize>,
    pub values: Vec<i64>,
    /// The offset in `values` of the plane of each class whose values change.
    changing_values: Vec<usize>,
    room: Size,
}

impl Observation {
    pub fn new(problem: &Problem, shape: &ObservationShape) -> Self {
        let place = |classes: &[ClassId], class| classes.iter().position(|&known| known == class);
        let changing = problem.rule.values.iter().filter_map(|kept| place(&shape.valued, kept.class));
        Self {
            fixed_planes: fixed_planes(problem, shape),
            layer_planes: problem.rule.layers.iter().filter_map(|&layer| place(&shape.classes, layer)).collect(),
            values: values(problem, shape),
            changing_values: changing.map(|plane| plane * shape.size.area()).collect(),
            room: problem.board.size,
        }
    }

    #[inline]
    pub fn update_values(&mut self, rule: &CheckedRule, shape: &ObservationShape, room_cursor: &RoomCursor) {
        for (kept, &first) in self.changing_values.iter().enumerate() {
            let values = &mut self.values[first..][..shape.size.area()];
            values.fill(0);
            room_cursor.for_each_value(rule, kept, self.room, |cell, value| {
                values[shape.size.index(cell)] = value.saturating_mul(shape.value_scale);
            });
        }
    }

    pub fn write_planes(
        &self,
        rule: &CheckedRule,
        shape: &ObservationShape,
        room_cursor: &RoomCursor,
        planes: &mut [u8],
    ) {
        let area = shape.size.area();
        planes.copy_from_slice(&self.fixed_planes);
        for (layer, plane) in self.layer_planes.iter().enumerate() {
            room_cursor.for_each_cell(layer, self.room, |cell| planes[plane * area + shape.size.index(cell)] = 1);
        }
        planes[shape.classes.len() * area + shape.size.index(room_cursor.agent().cell)] = rule.has_agent.into();
    }
}

fn fixed_planes(Problem { rule, board, .. }: &Problem, shape: &ObservationShape) -> Vec<u8> {
    let mut planes = vec![0; (shape.classes.len() + 1) * shape.size.area()];
    for (plane, &class) in planes.chunks_mut(shape.size.area()).zip(&shape.classes) {
        if rule.layer(class).is_none() {
            for cell in board.size.cells() {
                plane[shape.size.index(cell)] = board.has(class, cell).into();
            }
        }
    }
    planes
}

/// Builds the initial planes of values. A direction is encoded as eighths of a turn from north.
fn values(Problem { board, .. }: &Problem, shape: &ObservationShape) -> Vec<i64> {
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

/// Returns whether any cell of the loaded room has a value that is not a whole number.
pub(crate) fn has_fractions(engine: &Engine) -> bool {
    let (board, classes) = (&engine.loaded.board, &engine.rule().tiles.classes);
    let is_fraction = |kind, class| matches!(board.legend.value(kind, class), Some(Value::Decimal(number)) if number.to_whole().is_none());
    let mut decimal_classes = (0..classes.len()).filter(|&class| classes[class].value_type == Type::Decimal);
    decimal_classes.any(|class| board.kinds_present().iter().any(|kind| is_fraction(kind as u32, class)))
}

/// The name of the fact that gives the goal's heading. It is -1 where any heading will do.
pub(crate) const GOAL_HEADING: &str = "goal_heading";

/// Returns the facts about the loaded room that its planes do not show, as named numbers.
pub(crate) fn room_facts(Problem { rule, board, setting, .. }: &Problem) -> Vec<(String, f64)> {
    let mut facts = Vec::new();
    if rule.has_heading() {
        let place = board.goal_heading.map(|heading| heading.eighths() * usize::from(rule.headings) / 8);
        facts.push((GOAL_HEADING.to_owned(), place.map_or(-1.0, |place| place as f64)));
    }
    // A cell that a piece has left may be in no class, and then looks like the padding round a small room.
    if !rule.layers.is_empty() {
        facts.extend([("rows".to_owned(), board.size.rows as f64), ("cols".to_owned(), board.size.cols as f64)]);
    }
    for (param, value) in rule.params.iter().zip(&setting.params) {
        add_numbers(format!("params.{}", param.name), value, &mut facts);
    }
    facts
}

fn add_numbers(name: String, value: &Value, facts: &mut Vec<(String, f64)>) {
    match value {
        Value::Whole(_) | Value::Decimal(_) => facts.push((name, value.decimal().to_f64())),
        Value::Condition(holds) => facts.push((name, f64::from(*holds))),
        Value::Offset(offset) => {
            facts.extend([(format!("{name}.dy"), offset.dy as f64), (format!("{name}.dx"), offset.dx as f64)]);
        }
        Value::List(items) => {
            facts.push((format!("{name}.len"), items.len() as f64));
            for (place, item) in items.iter().enumerate() {
                add_numbers(format!("{name}[{place}]"), item, facts);
            }
        }
    }
}
