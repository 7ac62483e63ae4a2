//! Implements `check --explain`, which describes a rule's kernel, state and moves in words.

use std::fmt::Write;
use std::sync::Arc;

use super::sample::{self, sample};
use crate::base::column::Column;
use crate::base::grid::Offset;
use crate::base::text::{counted, quoted};
use crate::engine::compile::table::{Control, Guard, Move, MoveTable, Requirement, SetId};
use crate::engine::kernel::{self, CompiledRule};
use crate::language::board::OUTSIDE;
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::VISITED;
use crate::language::semantics::Problem;

const MAX_CONTROLS_SHOWN: usize = 8;
const MAX_MOVES_SHOWN: usize = 24;

pub(crate) fn explain(compiled: &Arc<CompiledRule>) -> String {
    let (mut engine, room) = sample(compiled);
    if let Err(abort) = engine.load(&room.given(), false) {
        return format!("nothing to explain for an open room: {}\n", engine.error(abort));
    }
    let mut text = String::new();
    let extras = compiled.rule.extra_columns(false);
    let with_paths = extras.into_iter().filter(|column| matches!(column, Column::BestPaths | Column::Path));
    for column in [None].into_iter().chain(with_paths.map(Some)) {
        let (mut problem, mut with) = (engine.problem(), String::new());
        if let Some(column) = column {
            problem.wanted.add(column);
            with = format!(" with {}", compiled.rule.column_name(column));
        }
        let (chosen, declined) = kernel::explain_choice(compiled, &problem);
        writeln!(text, "kernel{with}: {}", chosen.name()).ok();
        text.extend(declined.iter().map(|(kernel, reason)| format!("  not the {}: {reason}\n", kernel.name())));
    }
    text + &state(&engine.problem()) + &moves(&engine.problem())
}

fn state(Problem { rule, setting, board, .. }: &Problem) -> String {
    let mut parts = Vec::new();
    if rule.has_agent {
        parts.push("cell".to_owned());
    }
    if rule.has_heading() {
        parts.push(format!("heading ({})", rule.headings));
    }
    let vars = rule.vars.iter().zip(&setting.vars);
    parts.extend(vars.map(|(var, range)| format!("{} ({}..{})", var.name, range.low, range.high)));
    for &class in &rule.layers {
        let values = if rule.kept_values(class).is_some() { " with their values" } else { "" };
        parts.push(format!("the cells of {}{values}", rule.tiles.classes[class].name));
    }
    format!("with the default params, in an open {} room:\nstate: {}\n", board.size, parts.join(", "))
}

fn moves(problem: &Problem) -> String {
    let rule = problem.rule;
    let table = match sample::table(problem) {
        Ok(table) => table,
        Err(no_table) => return format!("moves: no table, since {}\n", no_table.reason()),
    };
    let moves = counted(table.moves().count() as u64, "move");
    let mut text = format!("moves: {moves} in {}\n", counted(table.controls.len() as u64, "control state"));
    for (id, control) in table.controls.iter().enumerate().take(MAX_CONTROLS_SHOWN) {
        writeln!(text, "  state {id}{}", control_parts(rule, control)).ok();
        text.extend(control.moves.iter().take(MAX_MOVES_SHOWN).map(|step| describe_move(rule, &table, step)));
        if control.moves.len() > MAX_MOVES_SHOWN {
            text.push_str("    …\n");
        }
    }
    if table.controls.len() > MAX_CONTROLS_SHOWN {
        text.push_str("  …\n");
    }
    for guard in table.faults.iter().take(3) {
        let when = describe_guard(rule, &table, guard);
        writeln!(text, "  faults{when}; a room where that can happen takes the general kernel").ok();
    }
    text
}

fn control_parts(rule: &CheckedRule, Control { state, .. }: &Control) -> String {
    let heading = rule.has_heading().then(|| format!(", facing {}", state.heading.name()));
    let vars = rule.vars.iter().zip(&state.vars).map(|(var, value)| format!(", {} = {value}", var.name));
    let line = |step: usize| rule.source.line(rule.code[step].span.start);
    let looping = state.resume.as_ref().map(|(step, _)| format!(", in the `while` of line {}", line(*step)));
    heading.into_iter().chain(vars).chain(looping).collect()
}

fn place(offset: Offset) -> String {
    if offset == Offset::HERE { "here".to_owned() } else { offset.to_string() }
}

fn describe_move(rule: &CheckedRule, table: &MoveTable, step: &Move) -> String {
    let label = Some(table.label(step.label)).filter(|label| !label.is_empty()).unwrap_or("a round");
    let mut effect = if step.by == Offset::HERE { "stay".to_owned() } else { format!("go {}", step.by) };
    for write in step.writes.iter().filter(|write| write.class != VISITED) {
        let verb = if write.member { "mark" } else { "clear" };
        write!(effect, ", {verb} {} at {}", rule.tiles.classes[write.class].name, place(write.at)).ok();
    }
    let then = match &step.stop {
        Some(stop) => format!("stop {}", stop.name()),
        None => format!("state {}", step.next.index()),
    };
    format!("    {label}: {effect}, cost {}, then {then}{}\n", step.cost, describe_guard(rule, table, &step.guard))
}

fn describe_guard(rule: &CheckedRule, table: &MoveTable, guard: &Guard) -> String {
    let tests = guard.iter().map(|test| {
        let what = match test.wants {
            Requirement::Class(class, true) => rule.tiles.classes[class].name.clone(),
            Requirement::Class(class, false) => format!("not {}", rule.tiles.classes[class].name),
            Requirement::Kinds(set) => describe_kinds(table, set),
        };
        format!("{} is {what}", place(test.at))
    });
    let tests: Vec<_> = tests.collect();
    if tests.is_empty() { String::new() } else { format!(", if {}", tests.join(" and ")) }
}

fn describe_kinds(table: &MoveTable, id: SetId) -> String {
    let set = table.set(id);
    let tiles = (0..128).filter(|&byte| table.palette.is_tile_byte(byte)).map(char::from);
    let (these, others): (String, String) = tiles.partition(|&symbol| set.bytes.contains(symbol as u8));
    let what = if others.is_empty() {
        "in the room".to_owned()
    } else if set.kinds.iter().eq([OUTSIDE as usize]) {
        return "outside".to_owned();
    } else if others.len() < these.len() {
        format!("none of {}", quoted(&others))
    } else {
        format!("one of {}", quoted(&these))
    };
    format!("{what}{}", if table.accepts_outside(id) { " or outside" } else { "" })
}
