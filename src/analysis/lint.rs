//! The warnings of `check` that are found by compiling the rule for a sample room.

use std::sync::Arc;

use super::sample::{self, sample};
use super::traps;
use crate::base::budget::Abort;
use crate::base::text::quoted;
use crate::engine::compile::table::{Control, MoveTable};
use crate::engine::kernel::CompiledRule;
use crate::language::rule::diagnostic::{RuleDiagnostic, Span};
use crate::language::rule::expr::{Expr, Uses};
use crate::language::rule::tiles::VISITED;
use crate::language::rule::{CheckedRule, ForValues, Mode, Op};
use crate::language::semantics::{Problem, State};

/// Returns all the rule's warnings, including those that only compiling it reveals.
pub(crate) fn warnings(compiled: &Arc<CompiledRule>) -> Vec<RuleDiagnostic> {
    let rule = &compiled.rule;
    let mut warnings = rule.warnings.clone();
    warnings.extend(visited_in_search(rule).into_iter().chain(traps::of_rule(rule)));
    let (mut engine, room) = sample(compiled);
    if engine.loaded.load_all_but_vars(rule, &room.given(), false).is_err() {
        return warnings;
    }
    for var in &rule.vars {
        match engine.loaded.var_range(rule, var) {
            Ok(range) => engine.loaded.setting.vars.push(range),
            Err(Abort::Fault(cause)) if !var.uses().intersects(Uses::WHOLE_ROOM | Uses::ROOM_SIZE) => {
                warnings.push(RuleDiagnostic::new(var.span, cause.message));
                return warnings;
            }
            Err(_) => return warnings,
        }
    }
    let problem = engine.problem();
    warnings.extend(empty_ranges(&problem).chain(inapplicable_actions(&problem)));
    warnings
}

fn visited_in_search(rule: &CheckedRule) -> Option<RuleDiagnostic> {
    if rule.mode == Mode::Walk || rule.layer(VISITED).is_none() {
        return None;
    }
    let at = rule.source.text.rfind("visited").unwrap_or(0);
    let message =
        format!("in a {}, `visited` makes every route a state of its own, so the states explode", rule.mode.name());
    let warning = RuleDiagnostic::new(Span { start: at, end: at + "visited".len() }, message);
    Some(warning.help("a best path never revisits a state, so most rules can do without it"))
}

fn empty_ranges<'a>(problem: &'a Problem) -> impl Iterator<Item = RuleDiagnostic> + 'a {
    let state = State::start(problem, problem.board.starts[0]);
    let of_actions = problem.rule.actions.iter().flat_map(|action| &action.choices);
    let of_steps = problem.rule.code.iter().flat_map(|step| match &step.op {
        Op::Every { choices, .. } | Op::Chance { choices, .. } => &choices[..],
        _ => &[],
    });
    let of_actions = of_actions.map(|choice| (choice, "this action can never apply"));
    of_actions.chain(of_steps.map(|choice| (choice, "these steps never run"))).filter_map(move |(choice, result)| {
        let ForValues::Range(low, high) = choice else { return None };
        let fixed = |expr: &Expr| match expr.uses.difference(Uses::PARAMS) {
            Uses::NOTHING => state.interpreter(problem).evaluate(expr).ok(),
            _ => None,
        };
        let (from, to) = (fixed(low)?.whole(), fixed(high)?.whole());
        let message = format!("the range {from}..{to} is empty, so {result}");
        (from > to).then(|| RuleDiagnostic::new(low.span.to(high.span), message))
    })
}

fn inapplicable_actions(problem: &Problem) -> Vec<RuleDiagnostic> {
    let rule = problem.rule;
    // The sample's table covers only ASCII tiles and one size of room, without wrapping.
    let sees_all =
        rule.tiles.are_all_ascii() && !rule.wrap && !rule.uses.intersects(Uses::ROOM_SIZE | Uses::WHOLE_ROOM);
    let table = sample::table(problem).ok().filter(|table| sees_all && table.faults.is_empty());
    let with_params = if rule.params.is_empty() { "" } else { ", with the default params" };
    let mut warnings = Vec::new();
    for (family, action) in rule.actions.iter().enumerate() {
        let steps = &rule.code[rule.steps_of(family)];
        let is_never_allowed =
            matches!(&steps[0].op, Op::Require(when) if when.as_constant().is_some_and(|when| !when.holds()));
        // A search's table leaves out the moves that `stop fail`.
        let may_stop = steps.iter().any(|step| matches!(step.op, Op::Stop(_)));
        let has_no_move = table.as_ref().is_some_and(|table| !has_move(rule, table, family));
        if is_never_allowed || has_no_move && !may_stop {
            let message = format!("the action {} can never apply{with_params}", quoted(&action.name));
            warnings.push(RuleDiagnostic::new(action.span, message));
        }
    }
    warnings
}

/// Returns whether any move of this action can ever be taken.
fn has_move(rule: &CheckedRule, table: &MoveTable, family: usize) -> bool {
    // A walk takes the first move that applies, so it never tries those after an unguarded one.
    let takes_the_first = rule.mode == Mode::Walk && !table.has_loops();
    let has_it = |control: &Control| {
        let last_tried = control.moves.iter().position(|step| takes_the_first && step.guard.is_empty());
        let mut tried = control.moves.iter().take(last_tried.map_or(usize::MAX, |last| last + 1));
        tried.any(|step| step.action.family == family)
    };
    table.controls.iter().filter(|control| !control.is_loop()).any(has_it)
}
