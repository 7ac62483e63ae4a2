//! Warnings about rules that load and run, but that often do not mean what their author thinks.

use crate::base::text::quoted;
use crate::language::rule::diagnostic::RuleDiagnostic;
use crate::language::rule::expr::{Expr, Read, Term};
use crate::language::rule::tiles::{ClassId, FLOOR, WALL};
use crate::language::rule::{CheckedRule, Op};

pub(super) fn of_rule(rule: &CheckedRule) -> Vec<RuleDiagnostic> {
    let mut warnings = Vec::from_iter(forgotten_wall(rule));
    if let Some(step) = rule.chance_in_loop() {
        let message = "this `chance` is inside a `while`, which fails if any run of draws brings a state back";
        let help = "to draw until something happens, write an action that repeats";
        warnings.push(RuleDiagnostic::new(step.span, message).help(help));
    }
    let expressions = rule.expressions();
    for (at, step) in rule.code.iter().enumerate() {
        let (Op::Each { classes, offset, only_there }, Some(Op::NextPiece { skip_to })) =
            (&step.op, rule.code.get(at + 1).map(|next| &next.op))
        else {
            continue;
        };
        if !rule.code[at..*skip_to].iter().any(|step| matches!(step.op, Op::Move(_) | Op::Jump(_))) {
            continue;
        }
        let is_ordered = *only_there || offset.as_constant().is_none_or(|first| first.offset().length() > 0);
        if !is_ordered && let Some(&class) = classes.iter().find(|&&class| !rule.blocked.reads_class(class)) {
            let name = quoted(&rule.tiles.classes[class].name);
            let message = format!("pieces of {name} move one after another, and two that meet become one");
            let help =
                "name the class in `blocked`, or say which go `first`; for things that move all at once, use `set`";
            warnings.push(RuleDiagnostic::new(step.span, message).help(help));
        }
        warnings.extend(classes.iter().find_map(|&class| floor_left_behind(rule, class, &expressions)));
    }
    warnings.extend(expressions.iter().filter_map(|expr| find_part(expr, &walls_counted)));
    warnings.dedup();
    warnings
}

fn find_part(expr: &Expr, check: &impl Fn(&Expr) -> Option<RuleDiagnostic>) -> Option<RuleDiagnostic> {
    check(expr).or_else(|| expr.term.children().into_iter().find_map(|child| find_part(child, check)))
}

/// Warns about a `blocked` condition that lists classes in a rule that never mentions `wall`.
fn forgotten_wall(rule: &CheckedRule) -> Option<RuleDiagnostic> {
    fn lists_classes(expr: &Expr) -> bool {
        match &*expr.term {
            Term::Read(Read::Class(_) | Read::Agent) => true,
            Term::Any(parts) => parts.iter().all(lists_classes),
            Term::All(parts) => parts.iter().any(lists_classes),
            _ => false,
        }
    }
    let is_forgotten = lists_classes(&rule.blocked)
        && !rule.expressions().iter().any(|expr| expr.has_read(&|read| matches!(read, Read::Class(WALL))));
    let warning = RuleDiagnostic::new(rule.blocked.span, "`blocked` does not mention `wall`, so walls block nothing");
    is_forgotten.then(|| warning.help("it replaces the default: write `wall or ...`"))
}

/// Warns if the rule reads `floor` although the cells where pieces of `class` start are never floor.
fn floor_left_behind(rule: &CheckedRule, class: ClassId, expressions: &[&Expr]) -> Option<RuleDiagnostic> {
    let symbol = rule.tiles.classes[class].symbols.first()?;
    if rule.layer(FLOOR).is_some() || rule.tiles.is_in(&symbol, FLOOR) {
        return None;
    }
    let message = format!(
        "the cell where a piece of {} began is not `floor`, even once it has left",
        quoted(&rule.tiles.classes[class].name)
    );
    let reads_floor = |expr: &Expr| {
        matches!(*expr.term, Term::Read(Read::Class(FLOOR)))
            .then(|| RuleDiagnostic::new(expr.span, message.clone()).help("`not wall` is usually what is meant"))
    };
    expressions.iter().find_map(|expr| find_part(expr, &reads_floor))
}

/// Warns about a count that selects cells by their distance alone, which includes the walls around the region.
fn walls_counted(expr: &Expr) -> Option<RuleDiagnostic> {
    let Term::Read(Read::Count(condition)) = &*expr.term else { return None };
    let Term::Chain(first, _) = &*condition.term else { return None };
    let Term::Read(Read::Distance(distance)) = &*first.term else { return None };
    let warning = RuleDiagnostic::new(
        condition.span,
        "this counts the walls round the region too, since neither end of a distance needs its second condition",
    );
    distance.through.as_constant().is_none().then(|| warning.help("begin with `not wall and`"))
}
