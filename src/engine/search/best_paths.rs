//! Counts the best paths and finds the first, once a search has labelled its states with their distances.
//!
//! An edge is *tight* if its length is exactly the difference between the distances of its ends. The best paths are the
//! paths of tight edges from a start to an answer, so a depth-first search that takes actions in the rule's order finds
//! the first of them first. No parent pointers are stored.

use super::state_set::StateId;
use crate::base::budget::{Abort, Budget};
use crate::base::grid::Cell;
use crate::language::transitions::ActionId;

/// An action, and the cell where it ends.
pub(crate) type PathStep = (ActionId, Cell);

pub(crate) struct TightEdge {
    pub step: PathStep,
    /// The next state, or `None` for a `stop goal` at the answer's distance.
    pub to: Option<StateId>,
}

/// A place on some best path: a start, given by its index among the starts, or the cell where an action ends.
pub(crate) enum OnBestPath {
    Start(usize),
    Cell(Cell),
}

/// The states of a finished search.
pub(crate) trait Labelled {
    /// Returns one more than the greatest state id.
    fn state_count(&self) -> usize;
    /// Returns whether the state is at the answer's distance and `until` holds in it.
    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort>;
    /// Appends the state's tight edges, in the rule's order.
    fn tight_edges(&mut self, state: StateId, edges: &mut Vec<TightEdge>) -> Result<(), Abort>;
}

pub(crate) struct BestPaths {
    /// The number of best paths. It is exact only if counting was asked for.
    pub count: u64,
    /// The position of the first path's start among the starts.
    pub start: usize,
    /// The steps of the first path.
    pub steps: Vec<PathStep>,
    /// The steps that begin a best path from that start. The list is complete only if counting was asked for.
    pub openings: Vec<PathStep>,
}

/// Finds the first best path and, if `count_all` is set, counts them all. `starts` must be in the order that ranks
/// paths. `note` is called with the places on best paths, but sees all of them only with `count_all`.
pub(crate) fn find(
    labelled: &mut impl Labelled,
    starts: &[StateId],
    count_all: bool,
    budget: &Budget,
    note: &mut dyn FnMut(OnBestPath),
) -> Result<BestPaths, Abort> {
    let counts = vec![0; labelled.state_count()];
    let mut pass = DepthFirst {
        budget,
        held: budget.peak_bytes(),
        labelled,
        note,
        count_all,
        counts,
        edges: Vec::new(),
        path: Vec::new(),
        first: None,
        openings: Vec::new(),
    };
    let mut count = 0;
    let mut first_start = None;
    for (position, &start) in starts.iter().enumerate() {
        let paths = pass.paths_from(start)?;
        count = add(count, paths);
        if paths > 0 {
            (pass.note)(OnBestPath::Start(position));
            first_start.get_or_insert((position, std::mem::take(&mut pass.openings)));
            if !count_all {
                break;
            }
        }
    }
    let ((start, openings), steps) =
        first_start.zip(pass.first).expect("the search found an answer, so some path is tight");
    Ok(BestPaths { count, start, steps, openings })
}

/// Adds two path counts, saturating at `i64::MAX`.
fn add(a: u64, b: u64) -> u64 {
    (a + b).min(i64::MAX as u64)
}

/// The depth-first search. It has an explicit stack, since a path may be millions of steps long.
struct DepthFirst<'a, L> {
    budget: &'a Budget<'a>,
    /// The memory that the search held before this pass began.
    held: usize,
    labelled: &'a mut L,
    note: &'a mut dyn FnMut(OnBestPath),
    count_all: bool,
    /// Each state's number of best paths plus one. Zero means "not yet known", so untouched pages cost no memory.
    counts: Vec<u64>,
    /// A stack of the untried edges of every state on the path. Each state's edges are reversed, to pop in order.
    edges: Vec<TightEdge>,
    path: Vec<Frame>,
    first: Option<Vec<PathStep>>,
    openings: Vec<PathStep>,
}

/// A state on the current path of the depth-first search.
struct Frame {
    state: StateId,
    /// The index in `edges` at which its own edges begin.
    edges_from: usize,
    /// The step last tried from it.
    step: Option<PathStep>,
    /// The paths found from it so far.
    count: u64,
}

impl<L: Labelled> DepthFirst<'_, L> {
    /// Returns the number of best paths from `start`.
    fn paths_from(&mut self, start: StateId) -> Result<u64, Abort> {
        let mut found = self.enter(Some(start))?;
        while let [earlier @ .., last] = &mut self.path[..] {
            if found > 0 && !self.count_all {
                break;
            }
            if let Some(step @ (_, cell)) = last.step.filter(|_| found > 0) {
                (self.note)(OnBestPath::Cell(cell));
                if earlier.is_empty() {
                    self.openings.push(step);
                }
            }
            last.count = add(last.count, found);
            if self.edges.len() > last.edges_from {
                let edge = self.edges.remove(self.edges.len() - 1);
                last.step = Some(edge.step);
                found = self.enter(edge.to)?;
            } else {
                found = last.count;
                self.counts[last.state.index()] = found + 1;
                self.path.pop();
            }
        }
        Ok(found)
    }

    /// Follows an edge, and returns the number of best paths from its end if that is known. A new state is pushed on
    /// the path instead, and 0 is returned.
    fn enter(&mut self, to: Option<StateId>) -> Result<u64, Abort> {
        match to {
            Some(state) if self.counts[state.index()] > 0 => Ok(self.counts[state.index()] - 1),
            Some(state) if !self.labelled.is_answer(state)? => {
                let edges_from = self.edges.len();
                self.labelled.tight_edges(state, &mut self.edges)?;
                self.edges[edges_from..].reverse();
                self.path.push(Frame { state, edges_from, step: None, count: 0 });
                self.budget.tick(1)?;
                self.budget.hold(self.held + size_of_val(&self.edges[..]) + size_of_val(&self.path[..]))?;
                Ok(0)
            }
            _ => {
                self.first.get_or_insert_with(|| self.path.iter().filter_map(|frame| frame.step).collect());
                Ok(1)
            }
        }
    }
}
