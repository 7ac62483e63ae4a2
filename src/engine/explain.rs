//! What `check` says of a rule beyond its errors: warnings that need it compiled, and `--explain`.

use std::fmt::Write;

use super::{Engine, Kernel, Limits, Request, Room, Wanted};
use crate::compile::palette::OUTSIDE;
use crate::compile::table::{Control, Guard, MAX_WORK, Move, Table, Wants};
use crate::grid::{Cell, Direction, Offset};
use crate::room::{Details, GivenRoom, Ground, Heading, Layout, Place, Poses};
use crate::rule::diagnostic::Diagnostic;
use crate::rule::expr::{Expr, Uses};
use crate::rule::tiles::VISITED;
use crate::rule::{CheckedRule, Choice, Mode, Op};
use crate::text::{counted, quoted};

const MOST_CONTROLS_SHOWN: usize = 8;
const MOST_MOVES_SHOWN: usize = 24;

impl<'r> Engine<'r> {
    /// An engine with an open room loaded and the rule's own params, to compile the rule without a dataset.
    fn on_sample(rule: &'r CheckedRule) -> Result<Self, String> {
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
