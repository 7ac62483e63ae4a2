//! Converts the best rooms of a dataset into designs, which a search then starts from.

use std::sync::{Mutex, PoisonError};

use super::annealing::MAX_REPLICAS;
use super::criteria::{Requirements, VALUELESS};
use super::design::Design;
use super::replica::Score;
use super::scope::{Mark, SearchScope, check_area};
use crate::base::error::Error;
use crate::base::grid::Size;
use crate::base::room_error::RoomErrorKind;
use crate::base::text::quoted;
use crate::base::value::Value;
use crate::io::batch::{Job, RoomSelection, RoomSource, RunNotes, Worker};
use crate::io::dataset::{Dataset, DatasetEntry, OwnedEntry, Sample, substance};
use crate::language::room::{PLAIN_FLOOR, PLAIN_WALL, SymbolId};
use crate::language::rule::tiles::{GOAL, START};
use crate::language::semantics::Problem;
use crate::tools::generate::{Domain, VariedField};

/// A room of the dataset that may be among the best.
struct CandidateRoom {
    score: Score,
    cells: usize,
    entry: OwnedEntry,
}

/// The best rooms so far, best first. A tie goes to the earlier room, so the result does not depend on the threads.
struct BestRooms {
    candidates: Vec<CandidateRoom>,
    bytes: usize,
    max_rooms: usize,
    max_bytes: usize,
}

impl BestRooms {
    /// Returns the score that a new room must beat, or `None` while the list is not full.
    fn threshold(&self) -> Option<Score> {
        self.candidates.last().filter(|_| self.candidates.len() == self.max_rooms).map(|last| last.score)
    }

    fn add(&mut self, candidate: CandidateRoom) {
        let bytes = |candidate: &CandidateRoom| Design::bytes(candidate.cells) + candidate.entry.record.bytes();
        self.bytes += bytes(&candidate);
        self.candidates.insert(self.candidates.partition_point(|known| known.score >= candidate.score), candidate);
        while self.candidates.len() > self.max_rooms || self.candidates.len() > 1 && self.bytes > self.max_bytes {
            self.bytes -= self.candidates.pop().as_ref().map_or(0, bytes);
        }
    }
}

/// Returns the dataset's best rooms as designs, best first, and enough of them to start `count` annealing runs.
/// `require` builds the requirements once the rooms' fields are known.
///
/// The rooms' symbols and fields are added to the scope. Unless `--marks` was given, every symbol that is not a paint
/// becomes a mark.
pub(crate) fn read_given(
    job: &Job,
    scope: &mut SearchScope,
    dataset: &mut Dataset,
    count: u64,
    require: impl Fn(&[String], &Sample) -> Result<Requirements, Error>,
) -> Result<(Vec<Design>, RunNotes), Error> {
    let (rules, mut sample) = (job.rules(), dataset.sample.clone());
    let params = rules.iter().flat_map(|rule| &rule.params).map(|param| param.name.as_str());
    for name in params.chain(["goal_heading"]).filter(|name| sample.is_partial || job.finds(name, &sample)) {
        scope.add_variable(VariedField { name: name.to_owned(), varies: Domain::Never });
    }
    scope.check_types(&rules).map_err(Error::Option)?;
    scope.name_fields(&[]);
    sample.add_aliases(scope.fields.iter().map(String::as_str));
    let requirements = require(&scope.fields, &sample)?;
    let (best, notes) = best_rooms(job, scope, dataset, &requirements, count)?;

    let (mut worker, mut designs) = (Worker::new(job, &requirements.layout), Vec::new());
    for CandidateRoom { entry, .. } in best {
        let entry = entry.at(0);
        for rule in 0..rules.len() {
            worker.load(rule, &entry).map_err(|error| Error::Dataset(error.to_string()))?;
        }
        let problems: Vec<_> = worker.engines.iter().map(|engine| engine.problem()).collect();
        let mut design = design(&problems, scope);
        let is_on_border = |&(_, at): &(Mark, usize)| scope.border().contains(design.size, design.size.cell(at));
        if design.marks.iter().any(is_on_border) {
            return Err(unusable_room(&entry, "a mark is on the edge, and --border needs a wall there".to_owned()));
        }
        scope.fix_border(design.size, &mut design.cells, false).map_err(|cause| unusable_room(&entry, cause))?;
        check_marks(&design, scope).map_err(|cause| unusable_room(&entry, cause))?;
        designs.push(design);
    }
    // These designs include the border as fixed cells, so no other is drawn around them.
    scope.border = None;
    let marks: Vec<_> = designs.iter().flat_map(|design| &design.marks).map(|&(mark, _)| mark).collect();
    scope.name_fields(&marks);
    if designs.is_empty() {
        Err(Error::Dataset("--from: the dataset has no rooms".to_owned()))
    } else {
        Ok((designs, notes))
    }
}

fn best_rooms(
    job: &Job,
    scope: &SearchScope,
    dataset: &mut Dataset,
    requirements: &Requirements,
    count: u64,
) -> Result<(Vec<CandidateRoom>, RunNotes), Error> {
    let (max_rooms, max_bytes) = (count.saturating_mul(MAX_REPLICAS) as usize, job.settings.limits.memory as usize / 2);
    let best = Mutex::new(BestRooms { candidates: Vec::new(), bytes: 0, max_rooms, max_bytes });
    let lock = || best.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |worker: &mut Worker, entries: &mut dyn Iterator<Item = DatasetEntry>| {
        let (threshold, mut found) = (lock().threshold(), Vec::new());
        for entry in entries {
            let row = worker.evaluate(&entry);
            let mut unread = row.answers.iter().zip(row.engines).filter(|(_, engine)| !engine.loaded.has_room);
            if let Some(error) = unread.find_map(|(answer, _)| answer.failure()) {
                return Err(Error::Dataset(error.to_string()));
            }
            let size = row.engines[0].loaded.board.size;
            check_size(size, scope).map_err(|cause| unusable_room(&entry, cause))?;
            let is_answered = row.answers.iter().all(|answer| answer.outcome.is_answer());
            let score = if is_answered { requirements.score(&row).unwrap_or(VALUELESS) } else { Score::PassedOver };
            if threshold.is_none_or(|threshold| score > threshold) {
                found.push(CandidateRoom { score, cells: size.area(), entry: entry.to_owned() });
            }
        }
        Ok(found)
    };
    let bytes = |found: &Result<Vec<CandidateRoom>, _>| found.iter().flatten().map(|it| it.entry.record.bytes()).sum();
    let rooms = (RoomSource::Dataset(dataset), RoomSelection::default());
    let (notes, _) = job.each_room(&requirements.layout, rooms, (work, bytes), |found, _, _| {
        for candidate in found? {
            lock().add(candidate);
        }
        Ok(())
    })?;
    Ok((std::mem::take(&mut lock().candidates), notes))
}

fn unusable_room(entry: &DatasetEntry, cause: String) -> Error {
    Error::Dataset(entry.placed(RoomErrorKind::Grid.error(cause)).to_string())
}

fn check_size(size: Size, scope: &SearchScope) -> Result<(), String> {
    check_area(size)?;
    if scope.sizes.is_some_and(|sizes| !sizes.contains(size)) {
        return Err(format!("the room is {size}, outside --size; give a range that holds it"));
    }
    Ok(())
}

fn check_marks(design: &Design, scope: &SearchScope) -> Result<(), String> {
    let is_absent = |&&symbol: &&u32| design.marks.iter().all(|(mark, _)| *mark != Mark::Symbol(symbol));
    match scope.named_marks.iter().flatten().find(is_absent) {
        Some(&symbol) => {
            Err(format!("the room has no {}, which --marks names", quoted(&scope.symbols[symbol as usize])))
        }
        None => Ok(()),
    }
}

/// Converts a loaded room into a design. `problems` holds the room as each rule sees it.
fn design(problems: &[Problem], scope: &mut SearchScope) -> Design {
    let board = problems[0].board;
    let (mut design, mut known) = (Design { size: board.size, ..Design::default() }, rustc_hash::FxHashMap::default());
    for (at, cell) in board.size.cells().enumerate() {
        let symbol =
            *known.entry(board.symbol(cell)).or_insert_with_key(|&symbol| scope_symbol(&problems[0], scope, symbol));
        let is_mark = if scope.named_marks.is_some() {
            scope.marks.contains(&Mark::Symbol(symbol))
        } else {
            !scope.is_open(symbol)
        };
        if is_mark {
            design.marks.push((Mark::Symbol(symbol), at));
        }
        design.cells.push(symbol);
    }
    for (class, name) in [(START, "start"), (GOAL, "goal")] {
        let cells = board.placed(class).unwrap_or_default();
        let is_marked = |symbol: u32| problems[0].rule.tiles.is_in(&scope.symbols[symbol as usize], class);
        let marked = (0..design.cells.len()).filter(|&at| is_marked(design.cells[at]));
        if !scope.is_fixed(name) && !marked.eq(cells.iter().map(|&cell| board.size.index(cell))) {
            design.marks.extend(cells.iter().map(|&cell| (Mark::Field(class), board.size.index(cell))));
        }
    }
    design.values = scope
        .variables
        .iter()
        .map(|variable| problems.iter().find_map(|problem| value(problem, &variable.name)))
        .collect();
    design.clear_under_marks(scope);
    design
}

/// Returns the scope's index for one of the board's symbols. It prefers a paint that has the same meaning.
fn scope_symbol(problem: &Problem, scope: &mut SearchScope, symbol: SymbolId) -> u32 {
    let (rule, own) = (problem.rule, &problem.board.legend.symbols[symbol as usize]);
    let is_alike = |paint: &String| match *paint.as_bytes() {
        [byte] if !own.marks_start && !own.marks_goal => {
            let is_mark = rule.tiles.is_in(paint, START) || rule.tiles.is_in(paint, GOAL);
            !is_mark && substance(problem, byte.into()) == substance(problem, symbol)
        }
        _ => false,
    };
    let paints = &scope.symbols[..scope.paints];
    let paint = paints.iter().position(|paint| *paint == own.text).or_else(|| paints.iter().position(is_alike));
    let text = match symbol {
        PLAIN_FLOOR => ".",
        PLAIN_WALL => "#",
        _ => &own.text,
    };
    paint.map_or_else(|| scope.symbol(rule, text), |paint| paint as u32)
}

fn value(Problem { rule, board, setting, .. }: &Problem, name: &str) -> Option<Value> {
    let heading = match name {
        "heading" => board.starts[0].heading,
        "goal_heading" => board.goal_heading,
        _ => return rule.params.iter().position(|param| param.name == name).map(|param| setting.params[param].clone()),
    };
    heading.map(|heading| Value::Offset(heading.offset()))
}
