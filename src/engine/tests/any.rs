//! The search for any path agrees with the search for a best one on whether there is a path, and its own path replays.

use super::harness::{PATH, asked, engine, for_random_rules, is_out_of_memory, limits};
use crate::analysis::replay;
use crate::base::budget::Limits;
use crate::base::column::Wanted;
use crate::base::kernel_name::Kernel;
use crate::base::outcome::Outcome;
use crate::engine::kernel::{KernelChoice, any};
use crate::language::room::{CellSpec, GivenRoom, Heading};
use crate::language::rule::expr::Uses;
use crate::language::rule::tiles::START;

const ANY: Wanted = Wanted { any_path: true, ..PATH };

#[test]
fn any_path_is_found_exactly_where_a_best_one_is() {
    let (mut solved, mut unreachable) = (0, 0);
    let rules = for_random_rules(400, |compiled, rooms, _| {
        let (rule, source) = (&compiled.rule, &compiled.rule.source.text);
        if !any::suits(rule) || rule.uses.intersects(Uses::ON_BEST_PATH) {
            return;
        }
        let (reference, few_states) =
            (KernelChoice::Only(Kernel::Reference), Limits { memory: 1 << 17, ..limits(2000) });
        let mut best = engine(compiled, reference, Wanted::default(), few_states);
        let mut engines = [KernelChoice::Auto, reference].map(|choice| engine(compiled, choice, ANY, limits(2000)));
        for room in rooms {
            let best = best.evaluate(room);
            if !best.outcome.is_answer() {
                continue;
            }
            let [found, plain] = engines.each_mut().map(|engine| engine.evaluate(room));
            if is_out_of_memory(&found) || is_out_of_memory(&plain) {
                continue;
            }
            assert_eq!(asked(found.clone(), ANY), asked(plain, ANY), "{source}{room:?}");
            // Either search may come upon a fault in a state that the other never visits, or in the estimate.
            if found.outcome == Outcome::Error {
                continue;
            }
            assert!(found.outcome == best.outcome && found.cost >= best.cost, "{found:?} {best:?}\n{source}{room:?}");
            unreachable += u32::from(found.outcome == Outcome::Unreachable);
            // A replay has one start, which would change what `start` means to a rule that reads it.
            let keeps_starts = room.details.poses.starts.len() == 1 || !rule.tiles.classes[START].is_read;
            let Some(path) = found.path.as_ref().filter(|_| keeps_starts) else { continue };
            let mut details = room.details.clone();
            if let Some(from) = found.from {
                details.poses.starts = vec![CellSpec::Cell(from.cell)];
                details.poses.heading = from.heading.map(Heading::Facing);
            }
            let again = replay(&mut engines[0], &GivenRoom { details: &details, ..room.clone() }, path);
            assert_eq!(
                (again.outcome, again.steps, again.cost, again.unused),
                (Outcome::Goal, found.steps, found.cost, Some(0)),
                "{source}{room:?}"
            );
            solved += u32::from(found.steps > Some(1));
        }
    });
    assert!(solved > rules / 24 && unreachable > rules / 24, "{solved} solved and {unreachable} unreachable");
}
