//! The warnings of `check` that only compiling a rule shows.

use super::{Engine, Room};
use crate::compile::table::{Control, MAX_WORK, Table};
use crate::rule::diagnostic::Diagnostic;
use crate::rule::expr::{Expr, Uses};
use crate::rule::tiles::VISITED;
use crate::rule::{CheckedRule, Choice, Mode, Op};
use crate::text::quoted;

impl<'r> Engine<'r> {
    /// The rule's warnings, with those that only compiling it shows.
    pub fn warnings(rule: &'r CheckedRule) -> Vec<Diagnostic> {
        let mut warnings = rule.warnings.clone();
        if rule.mode != Mode::Walk && rule.layer(VISITED).is_some() {
            let at = rule.source.text.rfind("visited").unwrap_or(0);
            let span = crate::rule::diagnostic::Span { start: at, end: at + "visited".len() };
            let message = format!(
                "in a {}, `visited` makes every route a state of its own, so the states explode",
                rule.mode.name()
            );
            warnings.push(
                Diagnostic::new(span, message)
                    .help("a best path never revisits a state, so most rules can do without it"),
            );
        }
        match Self::on_sample(rule) {
            Ok(mut engine) => engine.in_room(|room, _| warnings.extend(empty_ranges(room).chain(idle_actions(room)))),
            Err(cause) => {
                let var = rule.vars.iter().find(|var| cause.contains(&format!("`{}`", var.name)));
                let depends_on_room = |expr: &Expr| expr.uses.contains(Uses::WHOLE_ROOM | Uses::ROOM_SIZE);
                let var = var.filter(|var| ![&var.low, &var.high].into_iter().chain(&var.start).any(depends_on_room));
                warnings.extend(var.map(|var| Diagnostic::new(var.span, cause)));
            }
        }
        warnings
    }
}

fn empty_ranges<'a>(room: &'a Room) -> impl Iterator<Item = Diagnostic> + 'a {
    let state = super::State::start(room, room.board.starts[0]);
    room.rule.actions.iter().flat_map(|action| &action.choices).filter_map(move |choice| {
        let Choice::Range(low, high) = choice else { return None };
        let fixed = |expr: &Expr| {
            (expr.uses.without(Uses::PARAMS) == Uses::NOTHING).then(|| state.interpreter(room).evaluate(expr).ok())?
        };
        let (from, to) = (fixed(low)?.whole(), fixed(high)?.whole());
        (from > to).then(|| {
            Diagnostic::new(
                low.span.to(high.span),
                format!("the range {from}..{to} is empty, so this action can never apply"),
            )
        })
    })
}

fn idle_actions(room: &Room) -> Vec<Diagnostic> {
    let rule = room.rule;
    // The palette knows only ASCII so far, and the sample room has only one size.
    let sees_all = rule.tiles.are_all_ascii() && !rule.uses.contains(Uses::ROOM_SIZE | Uses::WHOLE_ROOM);
    let table = Table::compile(rule, room.setting, &room.board.palette, MAX_WORK)
        .ok()
        .filter(|table| sees_all && table.faults.is_empty());
    let ends = rule.actions.iter().skip(1).map(|action| action.entry).chain([rule.code.len()]);
    let idle = rule.actions.iter().zip(ends).filter(|&(action, end)| {
        let steps = &rule.code[action.entry..end];
        let is_false =
            matches!(&steps[0].op, Op::Require(when) if when.as_constant().is_some_and(|when| !when.holds()));
        let is_ours = |label: &str| label.split('(').next() == Some(&action.name);
        let has_move = |table: &Table, control: &Control| {
            // A walk never gets past a move that needs nothing.
            let reachable = control
                .moves
                .iter()
                .position(|step| step.guard.is_empty() && rule.mode == Mode::Walk && !table.has_loops());
            control
                .moves
                .iter()
                .take(reachable.map_or(usize::MAX, |last| last + 1))
                .any(|step| is_ours(&table.labels[step.label]))
        };
        // A search's table leaves out the moves that `stop fail`.
        let may_fail = steps.iter().any(|step| matches!(step.op, Op::Stop(_)));
        is_false
            || !may_fail
                && table.as_ref().is_some_and(|table| !table.controls.iter().any(|control| has_move(table, control)))
    });
    let with_params = if rule.params.is_empty() { "" } else { ", with the default params" };
    idle.map(|(action, _)| {
        Diagnostic::new(action.span, format!("the action {} can never apply{with_params}", quoted(&action.name)))
    })
    .collect()
}
