//! Makes designs of a dataset's rooms, for a search to begin with.

use super::design::Design;
use super::scope::{MOST_CELLS, Mark, Scope};
use crate::base::error::Error;
use crate::base::text::quoted;
use crate::base::value::Value;
use crate::io::batch::{Job, Worker};
use crate::io::dataset::{Dataset, substance};
use crate::io::results::RowOptions;
use crate::language::room::{PLAIN_FLOOR, PLAIN_WALL, SymbolId};
use crate::language::rule::tiles::{GOAL, START};
use crate::language::semantics::Problem;
use crate::tools::generate::symbols::is_in;
use crate::tools::generate::{Variable, Varies};

/// The scope gains the rooms' symbols and fields. Unless `--marks` was given, each symbol that is no paint is a mark.
pub(crate) fn read_given(job: &Job, scope: &mut Scope, dataset: &mut Dataset) -> Result<Vec<Design>, Error> {
    let (rules, sample) = (job.rules(), job.with_renamed(&dataset.sample));
    let params = rules.iter().flat_map(|rule| &rule.params).map(|param| param.name.as_str());
    for name in params.chain(["goal_heading"]).filter(|name| sample.has(name)) {
        scope.add_variable(Variable { name: name.to_owned(), varies: Varies::Never });
    }
    scope.check_types(&rules).map_err(Error::Option)?;
    let layout = job.layout(&RowOptions::default(), &dataset.sample)?;
    let (mut worker, mut designs) = (Worker::new(job, &layout), Vec::new());
    while let Some(block) = dataset.next_block()? {
        for index in 0..block.len() {
            let record = block.record(index);
            let bad = |cause: &str| Error::Dataset(format!("{}: {cause}", block.place(index, &record)));
            for rule in 0..rules.len() {
                worker.load(rule, &record, block.folder()).map_err(|cause| bad(&cause))?;
            }
            let problems: Vec<_> = worker.engines.iter().map(|engine| engine.problem()).collect();
            if problems[0].board.size.area() > MOST_CELLS {
                return Err(bad("a search takes rooms of up to 2^20 cells"));
            }
            let design = design(&problems, scope);
            check_fit(&design, scope).map_err(|cause| bad(&cause))?;
            designs.push(design);
        }
    }
    let marks: Vec<_> =
        designs.iter().flat_map(|design| &design.marks).map(|&(mark, _)| mark).chain(scope.marks.clone()).collect();
    scope.name_fields(&marks);
    if designs.is_empty() { Err(Error::Dataset("--from: the dataset has no rooms".to_owned())) } else { Ok(designs) }
}

fn check_fit(design: &Design, scope: &Scope) -> Result<(), String> {
    if scope.sizes.is_some_and(|sizes| !sizes.contains(design.size)) {
        return Err(format!("the room is {}, outside --size; give a range that holds it", design.size));
    }
    let is_absent = |&&symbol: &&u32| design.marks.iter().all(|(mark, _)| *mark != Mark::Symbol(symbol));
    match scope.named_marks.iter().flatten().find(is_absent) {
        Some(&symbol) => {
            Err(format!("the room has no {}, which --marks names", quoted(&scope.symbols[symbol as usize])))
        }
        None => Ok(()),
    }
}

/// `problems` are the room under each rule.
fn design(problems: &[Problem], scope: &mut Scope) -> Design {
    let has_marks = scope.named_marks.is_some();
    let board = problems[0].board;
    let (mut design, mut known) = (Design { size: board.size, ..Design::default() }, rustc_hash::FxHashMap::default());
    for (at, cell) in board.size.cells().enumerate() {
        let symbol =
            *known.entry(board.symbol(cell)).or_insert_with_key(|&symbol| own_symbol(&problems[0], scope, symbol));
        let is_mark =
            if has_marks { scope.marks.contains(&Mark::Symbol(symbol)) } else { symbol as usize >= scope.paints };
        design.marks.extend(is_mark.then_some((Mark::Symbol(symbol), at)));
        design.cells.push(symbol);
    }
    for (class, name) in [(START, "start"), (GOAL, "goal")] {
        let cells = board.placed(class).unwrap_or_default();
        let is_marked = |symbol: u32| is_in(problems[0].rule, &scope.symbols[symbol as usize], class);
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

/// The scope's symbol for one of the board's: a paint, if that means the same.
fn own_symbol(problem: &Problem, scope: &mut Scope, symbol: SymbolId) -> u32 {
    let (rule, own) = (problem.rule, &problem.board.legend.symbols[symbol as usize]);
    let is_alike = |paint: &String| match *paint.as_bytes() {
        [byte] if !own.marks_start && !own.marks_goal => {
            let is_mark = is_in(rule, paint, START) || is_in(rule, paint, GOAL);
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
