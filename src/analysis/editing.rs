//! Support for a room editor: the tiles to paint with, and a room split into its cells and fields.

use crate::base::grid::Size;
use crate::base::value::Value;
use crate::language::room::{CellSpec, Details, Drawing, Heading, PLAIN_FLOOR, PLAIN_WALL, Poses};
use crate::language::rule::diagnostic::Span;
use crate::language::rule::expr::{Expr, Uses};
use crate::language::rule::tiles::{FLOOR, GOAL, START, WALL};
use crate::language::rule::{CheckedRule, Mode, ValueRange};
use crate::language::semantics::Problem;

const MAX_TILES_PER_CLASS: usize = 10;

/// Returns a rule with the same tiles and params, under which a room loads even if it lacks a start or a goal, or has
/// unknown symbols. It must never be run, since its steps are left unchanged.
pub(crate) fn lenient(rule: &CheckedRule) -> CheckedRule {
    // A room's headings and goals are read only for a rule that uses them.
    let heading = if rule.has_heading() { Uses::HEADING } else { Uses::NOTHING };
    let goals = if rule.heeds_goals() { Uses::ARRIVED } else { Uses::NOTHING };
    let mut lenient = CheckedRule {
        mode: Mode::Reach,
        has_agent: false,
        own_until: true,
        uses: Uses::WHOLE_ROOM | heading | goals,
        vars: Vec::new(),
        discount: None,
        ..rule.clone()
    };
    let bound = |number| Expr::constant(Value::Whole(number), Span::default());
    for kept in &mut lenient.values {
        kept.range = ValueRange::Declared(bound(i64::MIN), bound(i64::MAX));
    }
    // A default start or goal may lie outside a room that has been made smaller.
    lenient.defaults = Poses { heading: Some(Heading::Any), ..Poses::default() };
    lenient.tiles.classes[START].is_read |= rule.has_agent;
    lenient.tiles.add_unknown_class();
    lenient
}

/// Returns the tiles to paint with, up to a limit for each class. Each is a group of symbols that have the same
/// meaning, with the plainest first.
pub(crate) fn paints(rule: &CheckedRule) -> Vec<Vec<String>> {
    let (tiles, mut groups) = (&rule.tiles, Vec::<Vec<String>>::new());
    for class in 0..tiles.classes.len() {
        let is_ignored = class == START && !rule.has_agent || class == GOAL && !rule.heeds_goals();
        if is_ignored && !tiles.classes[class].is_read {
            continue;
        }
        let most = groups.len() + MAX_TILES_PER_CLASS;
        let plain = tiles.plain_symbol(class).filter(|_| !tiles.classes[class].is_valued);
        for symbol in plain.into_iter().chain(tiles.some_symbols(class, MAX_TILES_PER_CLASS)) {
            let meaning = tiles.meaning(&symbol);
            match groups.iter().position(|group| tiles.meaning(&group[0]) == meaning) {
                Some(known) if groups[known].contains(&symbol) => {}
                Some(known) => groups[known].push(symbol),
                None if groups.len() < most => groups.push(vec![symbol]),
                None => {}
            }
        }
    }
    groups
}

/// Returns the cells of the loaded room. A room given as a list of obstacles gets the rule's symbols for floor and
/// wall.
pub(crate) fn cells(Problem { rule, board, .. }: &Problem) -> Drawing {
    let mut drawing = Drawing::filled(board.size, PLAIN_FLOOR);
    let plain = |class, usual: &str| rule.tiles.plain_symbol(class).unwrap_or_else(|| usual.to_owned());
    let (floor, wall) = (plain(FLOOR, "."), plain(WALL, "#"));
    for (index, cell) in board.size.cells().enumerate() {
        let symbol = drawing.symbol(match board.symbol(cell) {
            PLAIN_FLOOR => &floor,
            PLAIN_WALL => &wall,
            symbol => &board.legend.symbols[symbol as usize].text,
        });
        drawing.set(index, symbol);
    }
    drawing
}

/// Returns a room's fields other than its cells, under their usual names. A param that has its default is left out.
pub(crate) fn fields(rule: &CheckedRule, size: Size, Details { poses, params, .. }: &Details) -> Vec<(String, String)> {
    let places =
        |places: &[CellSpec]| places.iter().map(|place| place.within(size).shown(0)).collect::<Vec<_>>().join("; ");
    let heading = |heading| match heading {
        Some(Heading::Facing(direction)) => direction.name().to_owned(),
        Some(Heading::Any) => "any".to_owned(),
        None => String::new(),
    };
    let mut fields = vec![
        ("start".to_owned(), places(&poses.starts)),
        ("goal".to_owned(), places(&poses.goals)),
        ("heading".to_owned(), heading(poses.heading)),
        ("goal_heading".to_owned(), heading(poses.goal_heading)),
    ];
    fields.retain(|(_, text)| !text.is_empty());
    for (param, value) in rule.params.iter().zip(params).filter(|(param, value)| param.default != **value) {
        fields.push((param.name.clone(), value.to_string()));
    }
    fields
}
