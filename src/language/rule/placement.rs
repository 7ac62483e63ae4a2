//! Refuses words and keys where the mode, or the lack of an agent, leaves them no meaning.

use rustc_hash::FxHashSet;

use super::checked::{CheckedRule, Mode};
use super::code::Op;
use super::expr::{Expr, Uses};
use super::reader::{Keys, Reader};

pub(super) fn check(reader: &mut Reader, keys: &Keys, rule: &CheckedRule) {
    if let Some(node) = keys.get("deadline").filter(|_| rule.mode == Mode::Walk) {
        let help = "count the steps in a var, and `require` what must hold";
        reader.error_with_help(reader.span(node), "a walk has no `deadline`; only search and reach do", help);
    }
    if let Some(node) = keys.get("estimate").filter(|_| rule.mode != Mode::Search) {
        reader.error_with_help(
            reader.span(node),
            format!("a {} has no `estimate`", rule.mode.name()),
            "it guides only a search",
        );
    }
    if rule.has_chance {
        check_chance(reader, keys, rule);
    }
    for part in outside_groups(rule).into_iter().filter_map(|expr| expr.part_using(Uses::JOINED)) {
        let help =
            "read it in the `with` or the `do` of such an `each`, directly or through a define; `blocked` cannot";
        reader.error_with_help(part.span, "`joined` is known only inside an `each` that has `with`", help);
    }
    let mut refuse = |exprs: &[&Expr], uses: Uses, message: &str| {
        if let Some(part) = exprs.iter().find_map(|expr| expr.part_using(uses)) {
            reader.error(part.span, message);
        }
    };
    let all = rule.expressions();
    let outside_reports = &all[..all.len() - rule.reports.len()];
    for (word, uses, mode) in
        [("reached", Uses::REACHED, Mode::Reach), ("on_best_path", Uses::ON_BEST_PATH, Mode::Search)]
    {
        let message = format!("`{word}` is known only in the `report` of a {} rule", mode.name());
        refuse(if rule.mode == mode { outside_reports } else { &all }, uses, &message);
    }
    if rule.has_agent {
        return;
    }
    refuse(&all, Uses::HEADING, "with `agent: false` there is no heading");
    refuse(
        &all,
        Uses::AGENT | Uses::VISITED | Uses::ARRIVED | Uses::ON_BEST_PATH,
        "with `agent: false` there is no agent to ask about",
    );
    if let Some(node) = keys.get("defaults").filter(|_| rule.defaults.heading.is_some()) {
        reader.error(reader.span(node), "with `agent: false` there is no heading");
    }
    if let Some(node) = keys.get("agent").filter(|_| rule.mode == Mode::Reach) {
        reader.error(
            reader.span(node),
            "reach counts the cells that the agent stands in, so it cannot have `agent: false`",
        );
    }
}

/// Refuses the keys that assume a single path, which a rule with chance does not have.
fn check_chance(reader: &mut Reader, keys: &Keys, rule: &CheckedRule) {
    if let Some(node) = keys.get("mode").filter(|_| rule.mode == Mode::Reach) {
        let help = "a search gives the best chance of success, and a walk that of a fixed policy";
        reader.error_with_help(reader.span(node), "a rule with `chance` cannot be a reach", help);
    }
    if let Some(node) = keys.get("deadline") {
        let help = "count the steps in a var, and `stop fail` when they run out";
        reader.error_with_help(reader.span(node), "a rule with `chance` cannot have a `deadline`", help);
    }
    if let Some(node) = keys.get("report").filter(|_| !rule.reports.is_empty()) {
        let help = "it has no one last state; to measure something, `earn` it and ask for the column `value`";
        reader.error_with_help(reader.span(node), "a rule with `chance` cannot have a `report`", help);
    }
}

/// Returns the expressions that are evaluated outside every `each` that forms a group.
fn outside_groups(rule: &CheckedRule) -> Vec<&Expr> {
    let mut inside = FxHashSet::default();
    for (at, step) in rule.code.iter().enumerate() {
        if let (Op::Group { with, .. }, Some(Op::NextPiece { skip_to })) =
            (&step.op, rule.code.get(at + 1).map(|next| &next.op))
        {
            let steps = rule.code[at + 1..*skip_to].iter().flat_map(|step| step.op.expressions());
            inside.extend(steps.chain([with]).map(std::ptr::from_ref));
        }
    }
    rule.expressions().into_iter().filter(|&expr| !inside.contains(&std::ptr::from_ref(expr))).collect()
}
