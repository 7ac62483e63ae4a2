//! `check --explain`: a rule's state, moves and kernel, in words.

use std::fmt::Write;

use super::{Engine, Kernel, Limits, Request, Room, Wanted};
use crate::compile::palette::OUTSIDE;
use crate::compile::table::{Control, Guard, MAX_WORK, Move, Table, Wants};
use crate::grid::{Cell, Direction, Offset};
use crate::room::{Details, GivenRoom, Ground, Heading, Layout, Place, Poses};
use crate::rule::CheckedRule;
use crate::rule::tiles::VISITED;
use crate::text::{counted, quoted};

const MOST_CONTROLS_SHOWN: usize = 8;
const MOST_MOVES_SHOWN: usize = 24;

impl<'r> Engine<'r> {
    /// An engine with an open room loaded and the rule's own params, to compile the rule without a dataset.
    pub(super) fn on_sample(rule: &'r CheckedRule) -> Result<Self, String> {
        let limits =
            Limits { steps: 1000, memory: 1 << 24, time: Some(std::time::Duration::from_millis(200)), cancel: None };
        let mut engine = Self::new(rule, Request { wanted: Wanted::default(), kernel: Kernel::Auto, limits });
        let (starts, goals) = (vec![Place::Cell(Cell::default())], vec![Place::Cell(Cell::default())]);
        let details = Details {
            layout: Layout { rows: Some(50), cols: Some(50), ..Layout::default() },
            poses: Poses { starts, goals, heading: Some(Heading::Facing(Direction::NORTH)), goal_heading: None },
            params: rule.params.iter().map(|param| param.default.clone()).collect(),
            ..Details::default()
        };
        let loaded = engine.load(&GivenRoom { ground: Ground::Open, details: &details }, false);
        loaded.map_err(|abort| engine.aborted(abort).error.unwrap_or_default())?;
        engine.board.spell_out();
        Ok(engine)
    }

    /// The state's parts, the compiled moves, and the kernel chosen.
    pub fn explain(rule: &'r CheckedRule) -> String {
        let mut engine = match Self::on_sample(rule) {
            Ok(engine) => engine,
            Err(cause) => return format!("nothing to explain for an open room: {cause}\n"),
        };
        let mut text = engine.in_room(|room, _| describe(room));
        for column in [None]
            .into_iter()
            .chain(rule.extra_columns().iter().map(Some))
            .filter(|column| column.is_none_or(|column| rule.column_name(*column) != "from"))
        {
            engine.request.wanted = Wanted::default();
            column.into_iter().for_each(|&column| engine.request.wanted.add(column));
            let mut declined = Vec::new();
            let chosen = engine.in_room(|room, kernels| {
                kernels.choose(room, |kernel, reason| declined.push(format!("  not the {}: {reason}\n", kernel.name())))
            });
            let with = column.map_or(String::new(), |&column| format!(" with {}", rule.column_name(column)));
            write!(text, "kernel{with}: {}\n{}", chosen.name(), declined.concat()).ok();
        }
        text
    }
}

fn describe(room: &Room) -> String {
    let rule = room.rule;
    let mut parts = vec!["cell".to_owned()];
    parts.extend(rule.has_heading().then(|| format!("heading ({})", rule.headings)));
    parts.extend(
        rule.vars
            .iter()
            .zip(&room.setting.vars)
            .map(|(var, range)| format!("{} ({}..{})", var.name, range.low, range.high)),
    );
    parts.extend(rule.layers.iter().map(|&class| format!("the cells of {}", rule.tiles.classes[class].name)));
    let mut text =
        format!("with the default params, in an open {} room:\nstate: {}\n", room.board.size, parts.join(", "));
    let table = match Table::compile(rule, room.setting, &room.board.palette, MAX_WORK) {
        Ok(table) => table,
        Err(reason) => return format!("{text}moves: no table, since {reason}\n"),
    };
    let (moves, controls) =
        (counted(table.moves().count() as u64, "move"), counted(table.controls.len() as u64, "control state"));
    writeln!(text, "moves: {moves} in {controls}").ok();
    for (id, control) in table.controls.iter().enumerate().take(MOST_CONTROLS_SHOWN) {
        writeln!(text, "  state {id}{}", control_parts(rule, control)).ok();
        text.extend(control.moves.iter().take(MOST_MOVES_SHOWN).map(|step| describe_move(room, &table, step)));
        text.extend((control.moves.len() > MOST_MOVES_SHOWN).then_some("    …\n"));
    }
    text.extend((table.controls.len() > MOST_CONTROLS_SHOWN).then_some("  …\n"));
    text.extend(table.faults.iter().take(3).map(|guard| {
        format!(
            "  faults{}; a room where that can happen takes the general stepper\n",
            describe_guard(room, &table, guard)
        )
    }));
    text
}

fn control_parts(rule: &CheckedRule, Control { state, .. }: &Control) -> String {
    let heading = rule.has_heading().then(|| format!(", facing {}", state.heading.name()));
    let vars = rule.vars.iter().zip(&state.vars).map(|(var, value)| format!(", {} = {value}", var.name));
    let looping = state
        .resume
        .as_ref()
        .map(|(step, _)| format!(", in the `while` of line {}", rule.source.line(rule.code[*step].span.start)));
    heading.into_iter().chain(vars).chain(looping).collect()
}

fn place(offset: Offset) -> String {
    if offset == Offset::HERE { "here".to_owned() } else { offset.to_string() }
}

fn describe_move(room: &Room, table: &Table, step: &Move) -> String {
    let label = Some(table.labels[step.label].as_str()).filter(|label| !label.is_empty()).unwrap_or("a round");
    let go = if step.by == Offset::HERE { "stay".to_owned() } else { format!("go {}", step.by) };
    let writes = step.writes.iter().filter(|write| write.0 != VISITED);
    let writes: String = writes
        .map(|&(class, at, member)| {
            format!(
                ", {} {} at {}",
                if member { "mark" } else { "clear" },
                room.rule.tiles.classes[class].name,
                place(at)
            )
        })
        .collect();
    let then =
        step.stop.as_ref().map_or_else(|| format!("state {}", step.next), |stop| format!("stop {}", stop.name()));
    format!("    {label}: {go}{writes}, cost {}, then {then}{}\n", step.cost, describe_guard(room, table, &step.guard))
}

fn describe_guard(room: &Room, table: &Table, guard: &Guard) -> String {
    let palette = &room.board.palette;
    let tests = guard.iter().map(|test| match test.wants {
        Wants::Class(class, member) => {
            format!("{} is {}{}", place(test.at), if member { "" } else { "not " }, room.rule.tiles.classes[class].name)
        }
        Wants::Kinds(set) => {
            let kinds = &table.sets[set].kinds;
            let symbols = |wanted: bool| -> String {
                let tiles = (0..128).filter(|&byte| palette.is_tile_byte(byte));
                tiles.filter(|&byte| table.sets[set].bytes.contains(byte) == wanted).map(char::from).collect()
            };
            let what = match (symbols(true), symbols(false)) {
                (_, others) if others.is_empty() => "in the room".to_owned(),
                (_, _) if kinds.count() == 1 && kinds.get(OUTSIDE as usize) => {
                    return format!("{} is outside", place(test.at));
                }
                (these, others) if others.len() < these.len() => format!("none of {}", quoted(&others)),
                (these, _) => format!("one of {}", quoted(&these)),
            };
            format!("{} is {what}{}", place(test.at), if table.accepts_outside(set) { " or outside" } else { "" })
        }
    });
    let tests: Vec<_> = tests.collect();
    if tests.is_empty() { String::new() } else { format!(", if {}", tests.join(" and ")) }
}
