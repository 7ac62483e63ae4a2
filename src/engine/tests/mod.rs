//! Every kernel equals the reference, in every column, on random rules and rooms.
//!
//! `ROOMWALK_RULES=100000 cargo test --release kernels` tries more rules.

mod random;

use std::collections::HashMap;
use std::path::Path;

use super::{Answer, Engine, Kernel, Limits, Request, Wanted};
use crate::dataset::{Binder, Dialect, Maps, Overrides, Record};
use crate::outcome::{Column, Outcome};
use crate::room::{Details, GivenRoom, Ground, Heading, Place};
use crate::rule::tiles::START;
use crate::rule::{CheckedRule, Mode};
use random::Inventor;

const FAST: [Kernel; 5] = [Kernel::General, Kernel::Walker, Kernel::Tile, Kernel::Queue, Kernel::Layered];
const ROOMS_A_RULE: usize = 6;

fn engine(rule: &CheckedRule, kernel: Kernel, wanted: Wanted, steps: u64) -> Engine<'_> {
    Engine::new(rule, Request { wanted, kernel, limits: Limits { steps, memory: 1 << 21, ..Limits::default() } })
}

/// Calls `check` with each valid random rule, and its rooms.
fn for_random_rules(usual: u64, mut check: impl FnMut(&CheckedRule, &[GivenRoom], &mut Inventor)) {
    let rules = std::env::var("ROOMWALK_RULES").map_or(usual, |count| count.parse().unwrap());
    for mut inventor in (0..rules).map(Inventor::new) {
        let Ok(rule) = CheckedRule::from_yaml("random.yaml", &inventor.rule()) else { continue };
        let (overrides, maps) = (Overrides { params: vec![None], ..Overrides::default() }, Maps::default());
        let dialect = Dialect::new(&[&rule], &[], None, false).unwrap();
        let record =
            |_| inventor.room().into_iter().fold(Record::default(), |record, (name, text)| record.with(name, text));
        let records: Vec<_> = (0..ROOMS_A_RULE).map(record).collect();
        let mut binders: Vec<_> = records.iter().map(|_| Binder::new(&rule, &overrides, &dialect, &maps)).collect();
        let rooms: Vec<_> = binders
            .iter_mut()
            .zip(&records)
            .map(|(binder, record)| binder.bind(record, Path::new(".")).unwrap())
            .collect();
        check(&rule, &rooms, &mut inventor);
    }
}

/// Only what was asked for must agree.
fn asked(answer: Answer, wanted: Wanted) -> Answer {
    let (path, from) = if wanted.path { (answer.path.clone(), answer.from) } else { (None, None) };
    Answer { path, from, best_paths: answer.best_paths.filter(|_| wanted.best_paths), kernel: Kernel::Auto, ..answer }
}

#[test]
fn kernels_equal_the_reference() {
    let mut answered = HashMap::new();
    for_random_rules(1200, |rule, rooms, inventor| {
        let max_steps = [5, 40, 2000][inventor.below(3)];
        let everything = Wanted { path: true, best_paths: true };
        let mut reference = engine(rule, Kernel::Reference, everything, max_steps);
        let expected: Vec<_> = rooms.iter().map(|room| reference.evaluate(room, None)).collect();
        for wanted in [Wanted::default(), Wanted { path: true, best_paths: false }, everything] {
            for kernel in FAST.into_iter().chain([Kernel::Portable]) {
                let mut engine = engine(rule, kernel, wanted, max_steps);
                let is_out_of_memory =
                    |answer: &Answer| answer.error.as_ref().is_some_and(|error| error.contains("--max-memory"));
                for (room, expected) in rooms.iter().zip(&expected).filter(|(_, expected)| !is_out_of_memory(expected))
                {
                    let found = engine.evaluate(room, None);
                    *answered.entry(found.kernel).or_insert(0) +=
                        u32::from(found.steps > Some(2) || found.reached.is_some_and(|reached| reached.cells > 2));
                    assert_eq!(
                        asked(found, wanted),
                        asked(expected.clone(), wanted),
                        "{kernel:?} on\n{}{room:?}",
                        rule.source.text
                    );
                }
            }
        }
    });
    for kernel in FAST {
        assert!(answered[&kernel] >= 100, "too few rooms of any length reached each kernel: {answered:?}");
    }
}

#[test]
fn every_path_replays_to_the_same_result() {
    let mut replayed = 0;
    for_random_rules(1200, |rule, rooms, _| {
        let mut wanted = Wanted::default();
        wanted.add(Column::Path);
        let mut engine = engine(rule, Kernel::Auto, wanted, 2000);
        // A replay has one start, which would change what `start` means to a rule that reads it.
        let keeps_starts =
            |room: &&GivenRoom| room.details.poses.starts.len() == 1 || !rule.tiles.classes[START].is_read;
        for room in rooms.iter().filter(keeps_starts).filter(|_| rule.mode != Mode::Reach) {
            let found = engine.evaluate(room, None);
            let Some(path) = &found.path else { continue };
            let mut details = room.details.clone();
            if let Some(from) = found.from {
                (details.poses.starts, details.poses.heading) =
                    (vec![Place::Cell(from.cell)], from.heading.map(Heading::Facing));
            }
            let replay = engine.evaluate(&GivenRoom { details: &details, ..room.clone() }, Some(&path.to_uppercase()));
            let outcome = if matches!(found.outcome, Outcome::Stuck | Outcome::Loop) {
                Outcome::Unfinished
            } else {
                found.outcome
            };
            assert_eq!(
                (replay.outcome, replay.steps, replay.cost, replay.unused),
                (outcome, found.steps, found.cost, Some(0)),
                "{}{room:?}",
                rule.source.text
            );
            replayed += u32::from(found.steps > Some(2));
        }
    });
    assert!(replayed > 500, "only {replayed} paths of any length");
}

#[test]
fn the_queue_keeps_a_long_path_with_fine_costs() {
    let rule = crate::rule::load_rule("octile").unwrap();
    let corners = |right| vec![Place::Corner { bottom: false, right }];
    let mut details = Details::default();
    (details.layout.rows, details.layout.cols) = (Some(4), Some(60_001));
    (details.poses.starts, details.poses.goals) = (corners(false), corners(true));
    let mut engine =
        Engine::new(&rule, Request { wanted: Wanted::default(), kernel: Kernel::Auto, limits: Limits::default() });
    let answer = engine.evaluate(&GivenRoom { ground: Ground::Open, details: &details }, None);
    assert_eq!((answer.kernel, answer.steps, answer.cost), (Kernel::Queue, Some(60_000), Some(60_000.into())));
}

/// The kernels share one loop finder, so it is checked against remembering every state.
#[test]
fn a_loop_is_found_at_its_first_repeat() {
    let mut loops = 0;
    for_random_rules(1200, |rule, rooms, inventor| {
        let max_steps = 1 + inventor.below(30) as u64;
        let mut engine = engine(rule, Kernel::Reference, Wanted::default(), max_steps);
        for room in rooms.iter().filter(|_| rule.mode == Mode::Walk) {
            let found = engine.evaluate(room, None);
            if !matches!(found.outcome, Outcome::Loop | Outcome::Limit) {
                continue;
            }
            let first_repeat = engine.in_room(|room, _| {
                let (mut state, mut seen) = (super::State::start(room, room.board.starts[0]), HashMap::new());
                for steps in 0..=max_steps {
                    if let Some(earlier) = seen.insert(state.clone(), steps) {
                        return Some((steps, steps - earlier));
                    }
                    state = state.first_action(room).ok()??.1.state;
                }
                None
            });
            assert_eq!(found.steps.zip(found.period), first_repeat, "{}{room:?}", rule.source.text);
            loops += u32::from(first_repeat.is_some());
        }
    });
    assert!(loops > 100, "only {loops} loops");
}
