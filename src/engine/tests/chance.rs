//! Under random rules with chance, the kernels agree on the edges, and the figures agree with a plain solver and with samples.

use std::sync::Arc;

use super::harness::{engine, for_invented_rules, limits};
use super::random::Inventor;
use crate::analysis::episode::{
    ActionNumbering, EpisodeContext, EpisodeState, ObservationShape, SolvedRoom, list_actions,
};
use crate::analysis::list_states;
use crate::base::budget::{Abort, Limits};
use crate::base::column::Wanted;
use crate::base::decimal::Decimal;
use crate::base::kernel_name::Kernel;
use crate::base::outcome::Outcome;
use crate::engine::Engine;
use crate::engine::kernel::{CompiledRule, KernelChoice};
use crate::language::room::GivenRoom;
use crate::language::rule::Mode;
use crate::language::transitions::ActionId;

#[derive(Debug, PartialEq)]
struct Edge {
    state: usize,
    action: ActionId,
    probability: f64,
    next: Option<usize>,
    stop: Option<Outcome>,
    cost: Decimal,
    reward: Decimal,
}

fn small_engine(rule: &Arc<CompiledRule>, choice: KernelChoice, wanted: Wanted) -> Engine {
    engine(rule, choice, wanted, Limits { memory: 1 << 18, ..limits(2000) })
}

fn edges(rule: &Arc<CompiledRule>, choice: KernelChoice, room: &GivenRoom) -> Result<Vec<Edge>, Abort> {
    let (mut engine, mut edges) = (small_engine(rule, choice, Wanted { edges: true, ..Wanted::default() }), Vec::new());
    list_states(&mut engine, room, 0, |listed| {
        let edge = listed.edge.as_ref().unwrap();
        let (state, action, probability, next) = (listed.number, edge.action, edge.probability, edge.next);
        edges.push(Edge {
            state,
            action,
            probability,
            next,
            stop: edge.stop.cloned(),
            cost: edge.cost,
            reward: edge.reward,
        });
    })?;
    Ok(edges)
}

#[test]
fn every_kernel_lists_the_same_edges() {
    let (mut count, mut faults) = (0, 0);
    let rules = for_invented_rules(Inventor::with_chance, 150, |rule, rooms, _| {
        for (place, room) in rooms.iter().enumerate() {
            let expected = edges(rule, KernelChoice::Only(Kernel::Reference), room);
            if matches!(expected, Err(Abort::Limit(_))) {
                continue;
            }
            let choice = if place == 0 { KernelChoice::Only(Kernel::General) } else { KernelChoice::Interpreted };
            assert_eq!(edges(rule, choice, room), expected, "{}{room:?}", rule.rule.source.text);
            faults += u32::from(expected.is_err());
            count += expected.map_or(0, |edges| edges.len());
        }
    });
    assert!(count > 100 * rules as usize && faults > rules / 60, "only {count} edges and {faults} faults");
}

/// Value iteration over a table of edges, with none of the solver's methods.
struct PlainSolver<'a> {
    /// The edges of each choice.
    choices: Vec<&'a [Edge]>,
    is_goal: Vec<bool>,
}

impl PlainSolver<'_> {
    fn ends(&self) -> Vec<bool> {
        (0..self.is_goal.len()).map(|state| self.choices.iter().all(|edges| edges[0].state != state)).collect()
    }

    /// The choices that keep it certain that the run comes to a target, or to a stop that counts as one.
    fn certain(&self, is_target: &[bool], counts: impl Fn(&Edge) -> bool) -> Vec<&[Edge]> {
        let mut kept = self.choices.clone();
        loop {
            let mut reaches = is_target.to_vec();
            let is_good = |edge: &Edge, reaches: &[bool]| edge.next.map_or_else(|| counts(edge), |next| reaches[next]);
            while let Some(edges) =
                kept.iter().find(|edges| !reaches[edges[0].state] && edges.iter().any(|edge| is_good(edge, &reaches)))
            {
                reaches[edges[0].state] = true;
            }
            let before = kept.len();
            kept.retain(|edges| edges.iter().all(|edge| is_good(edge, &reaches)));
            if kept.len() == before {
                return kept;
            }
        }
    }

    /// Iterates upwards from `floor`, so that waiting for ever is never an improvement. Returns `None` if it does not settle.
    fn maximize(
        choices: &[&[Edge]],
        known: Vec<Option<f64>>,
        floor: f64,
        discount: f64,
        reward: impl Fn(&Edge) -> f64,
    ) -> Option<Vec<Option<f64>>> {
        let mut values = known;
        for edges in choices {
            values[edges[0].state] = Some(floor);
        }
        for _ in 0..5000 {
            let mut has_settled = true;
            for edges in choices {
                let onward = |edge: &Edge| edge.next.map_or(0.0, |next| discount * values[next].unwrap());
                let value: f64 = edges.iter().map(|edge| edge.probability * (reward(edge) + onward(edge))).sum();
                let own = values[edges[0].state].as_mut().unwrap();
                if value > *own + 1e-13 * own.abs().max(1.0) {
                    (*own, has_settled) = (value, false);
                }
            }
            if has_settled {
                return Some(values);
            }
        }
        None
    }

    /// Returns the success, the cost and the value of each state.
    fn solve(&self, mode: Mode, discount: f64) -> [Option<Vec<Option<f64>>>; 3] {
        let (ends, succeeds) = (self.ends(), |edge: &Edge| edge.stop == Some(Outcome::Goal));
        let zero_at = |is_known: &[bool]| is_known.iter().map(|&is_known| is_known.then_some(0.0)).collect();
        let at_goals = self.is_goal.iter().map(|&is_goal| Some(f64::from(is_goal))).collect();
        let success = Self::maximize(&self.choices, at_goals, 0.0, 1.0, |edge| succeeds(edge).into());
        let to_end = self.certain(&ends, |_| true);
        let (safe, targets) = if mode == Mode::Walk {
            (to_end.clone(), &ends)
        } else {
            (self.certain(&self.is_goal, succeeds), &self.is_goal)
        };
        let saving = Self::maximize(&safe, zero_at(targets), -1e12, 1.0, |edge| -edge.cost.to_f64());
        let cost = saving.map(|all| all.into_iter().map(|saving| Some(-saving?)).collect());
        let allowed = if discount < 1.0 { &self.choices } else { &to_end };
        [success, cost, Self::maximize(allowed, zero_at(&ends), -1e12, discount, |edge| edge.reward.to_f64())]
    }
}

#[test]
fn a_plain_solver_over_the_edges_agrees_with_every_figure() {
    let mut fractions = [0; 3];
    for_invented_rules(Inventor::with_chance, 400, |rule, rooms, _| {
        for room in rooms.iter().filter(|_| rule.rule.has_chance) {
            let mut engine = small_engine(rule, KernelChoice::Auto, Wanted { value: true, ..Wanted::default() });
            let mut rows = Vec::new();
            let listed = list_states(&mut engine, room, 0, |row| {
                rows.push((row.state.clone(), [row.success(), row.to_goal(), row.value()]))
            });
            let Ok(edges) = listed.and_then(|()| edges(rule, KernelChoice::Auto, room)) else { continue };
            let (answer, about) = (engine.evaluate(room), format!("{}{room:?}", rule.rule.source.text));
            let problem = engine.problem();
            let plain = PlainSolver {
                choices: edges.chunk_by(|one, other| (one.state, one.action) == (other.state, other.action)).collect(),
                is_goal: rows.iter().map(|(state, _)| state.until(&problem).unwrap()).collect(),
            };
            let of_room = [answer.success(), answer.cost, answer.extras.and_then(|extras| extras.value)];
            for (column, expected) in plain.solve(rule.rule.mode, problem.discount.to_f64()).into_iter().enumerate() {
                let Some(expected) = expected else { continue };
                let at_starts = expected[..problem.board.starts.len()].iter().flatten().copied();
                let best = at_starts.reduce(if column == 1 { f64::min } else { f64::max });
                let found = rows.iter().map(|(_, figures)| figures[column]).chain([of_room[column]]);
                for (found, expected) in found.zip(expected.iter().copied().chain([best])) {
                    let error =
                        found.zip(expected).map(|(found, exact)| (found.to_f64() - exact).abs() / exact.abs().max(1.0));
                    let is_right = error.map_or(found.is_none() && expected.is_none(), |error| error <= 1e-6);
                    assert!(is_right, "column {column} is {found:?}, not {expected:?}, in\n{about}");
                    fractions[column] += u32::from(found.is_some_and(|found| found.to_whole().is_none()));
                }
            }
        }
    });
    assert!(fractions.iter().all(|&count| count > 300), "too few figures had fractions: {fractions:?}");
}

#[test]
fn episodes_that_take_best_actions_succeed_as_often_as_is_said() {
    const EPISODES: u32 = 300;
    let mut sampled = 0;
    let rules = for_invented_rules(Inventor::with_chance, 200, |rule, rooms, inventor| {
        for room in rooms {
            let mut engine = small_engine(rule, KernelChoice::Auto, Wanted::default());
            let success = engine.evaluate(room).success().map_or(0.0, Decimal::to_f64);
            if !(0.02..0.98).contains(&success) || engine.load(room, true).is_err() {
                continue;
            }
            let ids: Vec<_> = list_actions(&engine).unwrap().into_iter().map(|(id, _)| id).collect();
            let (action_count, shape) =
                (ids.len(), Arc::new(ObservationShape::new(&rule.rule, engine.loaded.board.size, 1)));
            let actions = Arc::new(ActionNumbering { numbers: (0..action_count).collect(), ids });
            let Ok(solved) = SolvedRoom::new(&engine, false).map(Arc::new) else { continue };
            let (mut succeeded, mut unfinished) = (0.0, 0.0);
            for _ in 0..EPISODES {
                let stage = EpisodeContext {
                    shape: shape.clone(),
                    actions: actions.clone(),
                    action_count,
                    solved: Some(solved.clone()),
                };
                let mut episode = EpisodeState::new(&engine, stage, 0).unwrap();
                for _ in 0..100 {
                    let only =
                        episode.mask.iter().position(|&applies| applies).filter(|_| rule.rule.mode == Mode::Walk);
                    let Some(action) = only.or(episode.best().last()) else { break };
                    episode.step(&engine, action, inventor.below(1 << 30) as f64 / f64::from(1 << 30)).unwrap();
                }
                succeeded += f64::from(episode.outcome == Some(Outcome::Goal));
                let is_hopeless = rule.rule.mode == Mode::Search && episode.best().next().is_none();
                unfinished += f64::from(episode.outcome.is_none() && !is_hopeless);
            }
            let expected = success * f64::from(EPISODES);
            let slack = 5.0 * (expected * (1.0 - success)).sqrt();
            let is_likely = succeeded <= expected + slack && succeeded + unfinished >= expected - slack;
            assert!(is_likely, "{succeeded} succeeded, not {expected}, in\n{}{room:?}", rule.rule.source.text);
            sampled += u32::from(unfinished == 0.0);
        }
    });
    assert!(sampled > rules * 2 / 25, "only {sampled} rooms were sampled");
}
