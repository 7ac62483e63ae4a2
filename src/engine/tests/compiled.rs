//! Machine code and the IR interpreter equal the reference, and keep to the limits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::harness::{
    EVERYTHING, PATH, asked, compile, engine, for_random_rules, is_out_of_memory, limits, with_rooms,
};
use crate::base::answer::Answer;
use crate::base::budget::Limits;
use crate::base::column::Wanted;
use crate::base::kernel_name::Kernel;
use crate::base::outcome::Limit;
use crate::base::room_error::RoomErrorKind;
use crate::engine::kernel::{CompiledRule, KernelChoice};
use crate::language::rule::library;

const MACHINE_CODE: KernelChoice = KernelChoice::Only(Kernel::General);
const REFERENCE: KernelChoice = KernelChoice::Only(Kernel::Reference);

fn has_machine_code(rule: &CompiledRule) -> bool {
    rule.programs().iter().any(|program| program.has_machine_code())
}

fn evaluate(rule: &Arc<CompiledRule>, choice: KernelChoice, limits: Limits, grid: &str) -> Answer {
    let mut answer = None;
    with_rooms(&rule.rule, vec![vec![("grid", grid.to_owned())]], |rooms| {
        let mut engine = engine(rule, choice, Wanted::default(), limits);
        engine.loaded.begin_room();
        answer = Some(engine.evaluate(&rooms[0]));
    });
    answer.unwrap()
}

/// How many rooms each way of running a rule has answered, and how many had a fault in the rule.
#[derive(Debug, Default)]
struct Counts {
    machine_code: u32,
    interpreted: u32,
    left_to_reference: u32,
    faults: u32,
}

#[test]
fn machine_code_and_the_interpreter_equal_the_reference() {
    compare_compiled(300);
}

#[test]
#[ignore = "it is slow, so .ci/run runs it"]
fn machine_code_and_the_interpreter_equal_the_reference_on_many_rules() {
    compare_compiled(1200);
}

fn compare_compiled(rules: u32) {
    let mut counts = Counts::default();
    for_random_rules(rules, |rule, rooms, inventor| {
        let limits = limits([5, 40, 2000][inventor.below(3)]);
        // The reference is slow, so rooms with many states are left out.
        let mut reference = engine(rule, REFERENCE, EVERYTHING, Limits { memory: 1 << 17, ..limits.clone() });
        // Each size of room is compiled anew, which takes far longer than running it.
        let compiled_room = inventor.below(2 * rooms.len());
        for (place, room) in rooms.iter().enumerate() {
            let expected = reference.evaluate(room);
            if is_out_of_memory(&expected) {
                continue;
            }
            counts.faults +=
                u32::from(expected.error.as_ref().is_some_and(|error| matches!(error.kind, RoomErrorKind::Rule(_))));
            for choice in
                [KernelChoice::Interpreted].into_iter().chain((place == compiled_room).then_some(MACHINE_CODE))
            {
                for wanted in [Wanted::default(), PATH, EVERYTHING] {
                    let found = engine(rule, choice, wanted, limits.clone()).evaluate(room);
                    match found.kernel.filter(|_| !wanted.path) {
                        Some(Kernel::Reference) => counts.left_to_reference += 1,
                        Some(_) if choice == MACHINE_CODE && has_machine_code(rule) => counts.machine_code += 1,
                        Some(_) => counts.interpreted += 1,
                        None => {}
                    }
                    let source = &rule.rule.source.text;
                    assert_eq!(
                        asked(found, wanted),
                        asked(expected.clone(), wanted),
                        "{choice:?} on\n{source}{room:?}"
                    );
                }
            }
        }
    });
    let Counts { machine_code, interpreted, left_to_reference, faults } = counts;
    assert!(interpreted > 2 * rules && faults > rules / 20 && left_to_reference < interpreted / 50, "{counts:?}");
    assert!(if cfg!(feature = "jit") { machine_code > rules / 6 } else { machine_code == 0 }, "{counts:?}");
}

#[test]
fn arithmetic_has_the_faults_of_the_reference() {
    for (step, message) in [
        ("require 9223372036854775807 + col > 0", "overflows"),
        ("require 4611686018427387904 * (col + 1) > 0", "overflows"),
        ("require 6 / (col - 1) > 0", "division by zero"),
        ("require 6 % (col - 1) > 0", "division by zero"),
        ("require [1, 2][col + 1] > 0", "index"),
        ("set n = col + 1", "range"),
    ] {
        let rule = compile(&format!("mode: search\nvars: {{n: 0..1}}\nactions: {{go: [move east, '{step}']}}"));
        let [expected, compiled, interpreted] = [REFERENCE, MACHINE_CODE, KernelChoice::Interpreted]
            .map(|choice| evaluate(&rule, choice, Limits::default(), "S.G"));
        assert!(expected.error.as_ref().is_some_and(|error| error.message.contains(message)), "{expected:?}");
        assert_eq!([&compiled, &interpreted], [&expected; 2]);
        assert_eq!(has_machine_code(&rule), cfg!(feature = "jit"));
    }
}

/// Each action takes many seconds, in loops that make no call of their own.
const ENDLESS: [&str; 3] = [
    "{every: {a: 1..100000}, do: {every: {b: 1..100000}, do: set n = (a + b) % 2}}",
    "{every: {a: 1..260000000}, do: {try: [move east * 60, require n > 0]}}",
    "{while: n < 4000000000, do: set n = n + 1}",
];

fn limit_met(steps: &str, choice: KernelChoice, limits: Limits) -> Option<RoomErrorKind> {
    let rule =
        compile(&format!("mode: search\ntiles: {{paint: p}}\nvars: {{n: 0..4000000000}}\nactions: {{go: [{steps}]}}"));
    evaluate(&rule, choice, limits, &format!("S{}G", ".".repeat(100))).error.map(|error| error.kind)
}

#[test]
fn the_limits_hold_inside_compiled_loops() {
    for choice in [MACHINE_CODE, KernelChoice::Interpreted] {
        for steps in ENDLESS {
            let hurried = Limits { time: Some(Duration::from_millis(50)), ..Limits::default() };
            assert_eq!(limit_met(steps, choice, hurried), Some(RoomErrorKind::Limit(Limit::Time)));

            let cancel = Arc::new(AtomicBool::new(false));
            let limits = Limits { cancel: Some(cancel.clone()), ..Limits::default() };
            let met = std::thread::spawn(move || limit_met(steps, choice, limits));
            std::thread::sleep(Duration::from_millis(30));
            cancel.store(true, Ordering::Relaxed);
            assert_eq!(met.join().unwrap(), Some(RoomErrorKind::Limit(Limit::Cancelled)));
        }
        let marks = "{every: {a: 1..100000, b: 1..n + 100}, do: mark paint}";
        assert_eq!(limit_met(marks, choice, limits(1)), Some(RoomErrorKind::Limit(Limit::Memory)));
    }
    assert_eq!(limit_met(ENDLESS[0], MACHINE_CODE, Limits::default()), Some(RoomErrorKind::Limit(Limit::Work)));
}

#[test]
fn a_rule_near_the_size_limit_is_not_compiled() {
    let action = |n| format!("  a{n}: [require (row * {n} + col) % 7 != {} or east is wall, move east]\n", n % 9);
    let rule = compile(&format!("mode: search\nactions:\n{}", (0..5000).map(action).collect::<String>()));
    assert_eq!(evaluate(&rule, MACHINE_CODE, Limits::default(), "S..G").steps, Some(3));
    assert!(rule.programs().is_empty());
}

#[test]
fn odd_rules_have_the_rows_of_the_reference() {
    let wide = format!("S{}f/{}", ".".repeat(698), vec![".".repeat(700); 599].join("/"));
    for (rule, grid) in [
        ("mode: search\nparams: {ds: [north, east]}\nactions: {go: move east}\nreport: {n: 'count(wall, ds)'}", "S.G"),
        (
            "mode: search\ntiles: {box: $}\nuntil: count(box) == 1\nactions: {go: {each: [box, box], at: east, with: true, do: move east}}",
            "S$$..",
        ),
        (
            "mode: search\nuntil: false\nactions:\n  c: [let x = col + 2, 'require distance(col >= x, true) == 9']\n  \
             d: [let x = (col + 2) * 0.000000001, 'require distance(col >= x, true) == 1', stop goal]",
            "S..",
        ),
        (
            "mode: walk\ntiles: {food: f}\nactions: {go: [{while: 'distance(food, true) > 0', do: move east}, clear food, stop over]}",
            &wide,
        ),
        (
            "mode: walk\nvars: {n: 0..1000000}\nactions: {go: [{while: n < 300000, do: [move east, move west, set n = n + 1]}, stop over]}",
            "S.G",
        ),
    ] {
        let (rule, limits) = (compile(rule), Limits { memory: 1 << 24, ..Limits::default() });
        let [expected, found] =
            [REFERENCE, MACHINE_CODE].map(|choice| asked(evaluate(&rule, choice, limits.clone(), grid), PATH));
        assert_eq!((&found, &expected.error), (&expected, &None));
    }
}

#[test]
fn machine_code_is_freed_with_its_rule() {
    let rule = compile(library::find("minotaur").unwrap());
    assert_eq!(evaluate(&rule, MACHINE_CODE, Limits::default(), "G.S#M").steps, Some(2));
    assert_eq!(has_machine_code(&rule), cfg!(feature = "jit"));
    let program = Arc::downgrade(&rule.programs()[0]);
    drop(rule);
    assert!(program.upgrade().is_none());
}
