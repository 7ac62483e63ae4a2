//! Engines and rooms for the tests.

use std::path::Path;
use std::sync::Arc;

use super::random::Inventor;
use crate::base::answer::Answer;
use crate::base::budget::{Budget, Limits};
use crate::base::column::Wanted;
use crate::base::outcome::Limit;
use crate::base::room_error::RoomErrorKind;
use crate::engine::kernel::{CompiledRule, KernelChoice};
use crate::engine::{Engine, Request};
use crate::io::dataset::{Binder, DatasetEntry, Dialect, Maps, Overrides, ReadOptions, Record};
use crate::language::room::GivenRoom;
use crate::language::rule::CheckedRule;

const ROOMS_PER_RULE: usize = 6;
pub(super) const EVERYTHING: Wanted = Wanted { best_paths: true, best_first: true, reports: true, ..PATH };
pub(super) const PATH: Wanted = Wanted {
    path: true,
    best_paths: false,
    reports: false,
    trail: false,
    best_first: false,
    grade: false,
    remaining: false,
    value: false,
    edges: false,
    state_counts: false,
    any_path: false,
};

pub(super) fn compile(yaml: &str) -> Arc<CompiledRule> {
    Arc::new(CompiledRule::new(CheckedRule::from_yaml("rule.yaml", yaml).unwrap()))
}

pub(super) fn limits(steps: u64) -> Limits {
    Limits { steps, memory: 1 << 22, ..Limits::default() }
}

pub(super) fn engine(rule: &Arc<CompiledRule>, kernel: KernelChoice, wanted: Wanted, limits: Limits) -> Engine {
    Engine::new(rule.clone(), Request { wanted, kernel, limits, ..Request::default() })
}

/// Calls `check` with the rooms that these fields give.
pub(super) fn with_rooms(rule: &CheckedRule, rooms: Vec<Vec<(&str, String)>>, check: impl FnOnce(&[GivenRoom])) {
    let overrides = Overrides { params: vec![None; rule.params.len()], ..Overrides::default() };
    let maps = Maps::new(&ReadOptions::default(), &Limits::default()).unwrap();
    let dialect = Dialect::new(&[rule], ReadOptions::default(), Limits::default()).unwrap();
    let record =
        |fields: Vec<_>| fields.into_iter().fold(Record::default(), |record, (name, text)| record.with(name, text));
    let records: Vec<_> =
        rooms.into_iter().map(|room| DatasetEntry::unplaced(record(room), Path::new("."), 0)).collect();
    let mut binders: Vec<_> = records.iter().map(|_| Binder::new(rule, &dialect, &maps)).collect();
    let limits = Limits::default();
    let budget = Budget::new(&limits, 0, None);
    let bound =
        binders.iter_mut().zip(&records).map(|(binder, record)| binder.bind(record, &overrides, &budget).unwrap());
    check(&bound.collect::<Vec<_>>());
}

/// Calls `check` with each valid random rule, and its rooms. Returns how many rules were invented, so that a test can
/// require more cases of a longer run.
pub(super) fn for_random_rules(usual: u32, check: impl FnMut(&Arc<CompiledRule>, &[GivenRoom], &mut Inventor)) -> u32 {
    for_invented_rules(Inventor::new, usual, check)
}

/// The same, for inventors of some other kind.
pub(super) fn for_invented_rules(
    inventor: fn(u64) -> Inventor,
    usual: u32,
    mut check: impl FnMut(&Arc<CompiledRule>, &[GivenRoom], &mut Inventor),
) -> u32 {
    let rules = std::env::var("ROOMWALK_RULES").map_or(usual, |count| count.parse().unwrap());
    for mut inventor in (0..rules.into()).map(inventor) {
        let Ok(rule) = CheckedRule::from_yaml("random.yaml", &inventor.rule()) else { continue };
        let compiled = Arc::new(CompiledRule::new(rule));
        let rooms = (0..ROOMS_PER_RULE).map(|_| inventor.room()).collect();
        with_rooms(&compiled.rule, rooms, |rooms| check(&compiled, rooms, &mut inventor));
    }
    rules
}

/// The part of an answer that kernels must agree on.
pub(super) fn asked(answer: Answer, wanted: Wanted) -> Answer {
    Answer {
        path: answer.path.clone().filter(|_| wanted.path),
        from: answer.from.filter(|_| wanted.path),
        best_paths: answer.best_paths.filter(|_| wanted.best_paths),
        extras: answer.extras.clone().filter(|_| wanted.best_first),
        kernel: None,
        ..answer
    }
}

pub(super) fn is_out_of_memory(answer: &Answer) -> bool {
    answer.error.as_ref().is_some_and(|error| error.kind == RoomErrorKind::Limit(Limit::Memory))
}
