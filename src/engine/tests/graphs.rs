//! Tables of states, grades and episodes agree with searches and replays, and among kernels.

use std::collections::HashMap;
use std::sync::Arc;

use super::harness::{PATH, engine, for_random_rules, limits};
use crate::analysis::episode::{
    ActionNumbering, EpisodeContext, EpisodeState, ObservationShape, SolvedRoom, list_actions,
};
use crate::analysis::{self, can_list_states, list_states, replay};
use crate::base::budget::Limits;
use crate::base::column::Wanted;
use crate::base::decimal::Decimal;
use crate::base::kernel_name::Kernel;
use crate::base::outcome::Outcome;
use crate::engine::Engine;
use crate::engine::kernel::{CompiledRule, KernelChoice};
use crate::language::room::GivenRoom;
use crate::language::rule::Mode;
use crate::language::semantics::{Reference, State};
use crate::language::transitions::{AfterVisit, Transitions};

/// A state, its cost, its cost to the goal and its best actions.
type Table = Vec<(State, Decimal, Option<Decimal>, String)>;

fn few_states() -> Limits {
    Limits { memory: 1 << 18, ..limits(2000) }
}

/// Lists the states of a room, or returns `None` if that ends in a limit.
fn table(
    compiled: &Arc<CompiledRule>,
    choice: KernelChoice,
    limits: Limits,
    room: &GivenRoom,
) -> Option<Result<Table, String>> {
    let (mut engine, mut rows) = (engine(compiled, choice, PATH, limits), Vec::new());
    let listed = list_states(&mut engine, room, 0, |row| {
        rows.push((row.state.clone(), row.cost().unwrap(), row.to_goal(), row.labels(&row.best())))
    });
    let listed = listed.map(|()| rows).map_err(|abort| engine.aborted(abort));
    listed
        .as_ref()
        .err()
        .is_none_or(|answer| answer.outcome == Outcome::Error)
        .then(|| listed.map_err(|answer| answer.error.unwrap().message))
}

#[test]
fn every_kernel_lists_the_same_states_in_the_same_order() {
    let mut states = 0;
    let rules = for_random_rules(60, |compiled, rooms, _| {
        for room in rooms.iter().filter(|_| can_list_states(&compiled.rule).is_ok()) {
            let Some(expected) = table(compiled, KernelChoice::Only(Kernel::Reference), few_states(), room) else {
                continue;
            };
            for kernel in [Kernel::Queue, Kernel::General] {
                // A kernel may need more memory than the reference for the same states.
                let found = table(compiled, KernelChoice::Only(kernel), limits(2000), room);
                assert_eq!(found.as_ref(), Some(&expected), "{}{room:?}", compiled.rule.source.text);
            }
            states += expected.map_or(0, |rows| rows.len());
        }
    });
    assert!(states > 20 * rules as usize, "only {states} states");
}

/// Each action of a state that is no dead end: its label, and the cost to the goal by it.
fn onward(engine: &Engine, state: &State, to_goal: &HashMap<&State, Option<Decimal>>) -> Vec<(String, Decimal)> {
    let (problem, mut found) = (engine.problem(), Vec::new());
    let tried = Reference::resume(&problem, state.clone()).try_actions(|after, transition| {
        let rest = transition
            .stop
            .map_or_else(|| to_goal[&after.state], |stop| (stop == Outcome::Goal).then_some(Decimal::ZERO));
        found.extend(rest.map(|rest| (after.last_label(), transition.cost.plus(rest))));
        Ok(AfterVisit::TryNext)
    });
    tried.map(|()| found).unwrap()
}

#[test]
fn the_cost_to_the_goal_is_the_searchs_and_best_actions_keep_to_it() {
    let mut solved = 0;
    let rules = for_random_rules(250, |compiled, rooms, _| {
        let rule = &compiled.rule;
        let mut engine = engine(compiled, KernelChoice::Auto, Wanted { best_first: true, ..PATH }, few_states());
        for room in rooms.iter().filter(|_| rule.mode == Mode::Search && rule.deadline.is_none()) {
            let Some(Ok(rows)) = table(compiled, KernelChoice::Auto, few_states(), room) else { continue };
            let (answer, about) = (analysis::evaluate(&mut engine, room), format!("{}{room:?}", rule.source.text));
            let problem = engine.problem();
            let starts = &rows[..problem.board.starts.len()];
            if answer.outcome.is_answer() {
                assert_eq!(starts.iter().filter_map(|row| row.2).min(), answer.cost, "{about}");
            }
            if let Some(from) = answer.from {
                let first = starts.iter().find(|row| row.0 == State::start(&problem, from)).unwrap();
                assert_eq!(answer.extras.unwrap().best_first.as_ref(), Some(&first.3), "{about}");
                solved += u32::from(answer.steps > Some(2));
            }
            let to_goal = rows.iter().map(|row| (&row.0, row.2)).collect();
            for (state, _, to_goal_here, best) in rows.iter().filter(|row| !row.0.until(&problem).unwrap()) {
                let onward = onward(&engine, state, &to_goal);
                assert_eq!(onward.iter().map(|(_, cost)| *cost).min(), *to_goal_here, "{about}");
                assert_eq!(best.is_empty(), to_goal_here.is_none(), "{about}");
                let keeps_to_it = |label: &str| onward.contains(&(label.to_owned(), to_goal_here.unwrap()));
                assert!(best.split_whitespace().all(keeps_to_it), "{about}");
            }
        }
    });
    assert!(solved > rules * 3 / 14, "only {solved} rooms were solved");
}

#[test]
fn an_episode_agrees_with_the_replay_of_its_actions_and_with_their_grades() {
    let (mut steps, mut mistakes) = (0, 0);
    for_random_rules(250, |compiled, rooms, inventor| {
        let rule = &compiled.rule;
        let is_graded = rule.mode == Mode::Search;
        let mut engine = engine(
            compiled,
            KernelChoice::Auto,
            Wanted { grade: is_graded, remaining: is_graded, ..Wanted::default() },
            few_states(),
        );
        engine.plans.stays = inventor.below(4) > 0;
        for room in rooms {
            let Ok(Ok(actions)) = engine.load(room, true).map(|()| list_actions(&engine)) else { continue };
            let (ids, labels): (Vec<_>, Vec<_>) = actions.into_iter().unzip();
            let numbered = Arc::new(ActionNumbering { numbers: (0..ids.len()).collect(), ids });
            let solved = (is_graded && rule.deadline.is_none()).then(|| SolvedRoom::new(&engine, false).ok()).flatten();
            let (is_solved, shape) =
                (solved.is_some(), Arc::new(ObservationShape::new(rule, engine.loaded.board.size, 1)));
            let stage = EpisodeContext {
                shape: shape.clone(),
                actions: numbered,
                action_count: labels.len(),
                solved: solved.map(Arc::new),
            };
            let Ok(mut episode) = EpisodeState::new(&engine, stage, 0) else { continue };
            let mut has_fault = false;
            let (best_cost, mut plan, mut cost, mut mistake) = (episode.to_goal(), Vec::new(), Decimal::ZERO, None);
            while episode.outcome.is_none() && plan.len() < 12 && !labels.is_empty() {
                let action = episode
                    .best()
                    .last()
                    .filter(|_| inventor.below(4) > 0)
                    .unwrap_or_else(|| inventor.below(labels.len()));
                let applies = episode.mask[action];
                plan.push(&*labels[action]);
                let Ok(taken) = episode.step(&engine, action, 0.0) else {
                    has_fault = true;
                    break;
                };
                cost = cost.plus(taken.cost);
                if !applies || best_cost.is_some() && episode.to_goal().map(|rest| cost.plus(rest)) != best_cost {
                    mistake.get_or_insert(plan.len() as u64);
                }
            }
            let mut planes = vec![0; (shape.classes.len() + 1) * shape.size.area()];
            episode.write_planes(&engine, &mut planes);
            let agent = planes[shape.classes.len() * shape.size.area()..].iter().position(|&here| here == 1);
            let replayed = replay(&mut engine, room, &plan.join(" "));
            if has_fault || !replayed.outcome.is_answer() {
                continue;
            }
            let about = format!("{plan:?} in\n{}{room:?}", rule.source.text);
            // A plan that ends where no action applies is only unfinished.
            assert_eq!(
                episode.outcome.clone().filter(|outcome| *outcome != Outcome::Stuck).unwrap_or(Outcome::Unfinished),
                replayed.outcome,
                "{about}"
            );
            assert_eq!(
                (Some(cost), agent),
                (replayed.cost, replayed.end.map(|end| shape.size.index(end.cell))),
                "{about}"
            );
            if let Some(grades) = replayed.extras.filter(|_| is_solved) {
                assert_eq!(
                    (grades.best_cost, grades.remaining, grades.first_mistake),
                    (best_cost, episode.to_goal(), mistake),
                    "{about}"
                );
                mistakes += u32::from(mistake > Some(1));
            }
            steps += plan.len();
        }
    });
    assert!(steps > 5000 && mistakes > 100, "only {steps} steps and {mistakes} late mistakes");
}
