//! The drivers, which kernels share and so cannot check for each other.

use std::collections::HashMap;

use super::harness::{PATH, engine, for_random_rules, limits};
use crate::analysis::replay;
use crate::base::column::Wanted;
use crate::base::kernel_name::Kernel;
use crate::base::outcome::Outcome;
use crate::engine::kernel::KernelChoice;
use crate::language::room::{CellSpec, GivenRoom, Heading};
use crate::language::rule::Mode;
use crate::language::rule::tiles::START;
use crate::language::semantics::{Problem, Reference};
use crate::language::transitions::Transitions;

#[test]
fn every_path_replays_to_the_same_result() {
    let mut replayed = 0;
    let rules = for_random_rules(400, |compiled, rooms, _| {
        let rule = &compiled.rule;
        let mut engine = engine(compiled, KernelChoice::Auto, PATH, limits(2000));
        // A replay has one start, which would change what `start` means to a rule that reads it.
        let keeps_starts =
            |room: &&GivenRoom| room.details.poses.starts.len() == 1 || !rule.tiles.classes[START].is_read;
        for room in rooms.iter().filter(keeps_starts).filter(|_| rule.mode != Mode::Reach) {
            let found = engine.evaluate(room);
            let Some(path) = &found.path else { continue };
            let mut details = room.details.clone();
            if let Some(from) = found.from {
                details.poses.starts = vec![CellSpec::Cell(from.cell)];
                details.poses.heading = from.heading.map(Heading::Facing);
            }
            let again = replay(&mut engine, &GivenRoom { details: &details, ..room.clone() }, &path.to_uppercase());
            let outcome = match found.outcome {
                Outcome::Stuck | Outcome::Loop => Outcome::Unfinished,
                outcome => outcome,
            };
            assert_eq!(
                (again.outcome, again.steps, again.cost, again.unused),
                (outcome, found.steps, found.cost, Some(0)),
                "{}{room:?}",
                rule.source.text
            );
            replayed += u32::from(found.steps > Some(2));
        }
    });
    assert!(replayed > rules * 5 / 12, "only {replayed} paths of any length");
}

/// The steps to the first repeat and the period, by remembering every state.
fn first_repeat(problem: &Problem, max_steps: u64) -> Option<(u64, u64)> {
    let mut space = Reference::new(problem);
    space.start(0);
    let mut seen = HashMap::new();
    for steps in 0..=max_steps {
        if let Some(earlier) = seen.insert(space.state.clone(), steps) {
            return Some((steps, steps - earlier));
        }
        space.take_first().ok()??;
    }
    None
}

#[test]
fn a_loop_is_found_at_its_first_repeat() {
    let mut loops = 0;
    let rules = for_random_rules(400, |compiled, rooms, inventor| {
        let max_steps = 1 + inventor.below(30) as u64;
        let mut engine = engine(compiled, KernelChoice::Only(Kernel::Reference), Wanted::default(), limits(max_steps));
        for room in rooms.iter().filter(|_| compiled.rule.mode == Mode::Walk) {
            let found = engine.evaluate(room);
            if matches!(found.outcome, Outcome::Loop | Outcome::Limit) {
                let expected = first_repeat(&engine.problem(), max_steps);
                assert_eq!(found.steps.zip(found.period), expected, "{}{room:?}", compiled.rule.source.text);
                loops += u32::from(expected.is_some());
            }
        }
    });
    assert!(loops > rules / 12, "only {loops} loops");
}
