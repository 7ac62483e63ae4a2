//! Counts the best paths and finds the first, once a search has labelled its states with their distances.
//!
//! An edge is *tight* if it adds exactly the difference of its ends' labels. Best paths are the runs of tight edges
//! from a start to an answer, so a depth-first pass in the rule's order meets the first of them first. No parents are
//! stored.

use super::state_set::StateId;
use crate::base::budget::{Abort, Budget};

pub(crate) struct TightEdge<A> {
    pub action: A,
    /// `None` is a `stop goal` at the answer's distance.
    pub to: Option<StateId>,
}

/// A start, by its position, or an action, that is on a best path.
pub(crate) enum Best<A> {
    Start(usize),
    Action(A),
}

/// The states of a finished search.
pub(crate) trait Labelled {
    /// How the kernel names an action.
    type Action: Copy;

    /// One more than the greatest id.
    fn state_count(&self) -> usize;
    /// Whether `until` holds there, at the answer's distance.
    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort>;
    /// Appends the state's tight edges, in the rule's order.
    fn tight_edges(&mut self, state: StateId, edges: &mut Vec<TightEdge<Self::Action>>) -> Result<(), Abort>;
}

pub(crate) struct BestPaths<A> {
    /// Exact only if counting was asked for.
    pub count: u64,
    /// The position of the first path's start among the starts.
    pub start: usize,
    pub actions: Vec<A>,
    /// The actions that begin a best path from that start. They are all there only if counting was asked for.
    pub openings: Vec<A>,
}

/// `starts` are in the order that ranks paths. Without `count_all`, it ends at the first path, and
/// `note` is not told of all.
pub(crate) fn find<L: Labelled>(
    labelled: &mut L,
    starts: &[StateId],
    count_all: bool,
    budget: &Budget,
    note: &mut dyn FnMut(Best<L::Action>),
) -> Result<BestPaths<L::Action>, Abort> {
    let counts = vec![0; labelled.state_count()];
    let mut descent = Descent {
        budget,
        held: budget.most_held(),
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
        let paths = descent.paths_from(start)?;
        count = add(count, paths);
        if paths > 0 {
            (descent.note)(Best::Start(position));
            first_start.get_or_insert((position, std::mem::take(&mut descent.openings)));
            if !count_all {
                break;
            }
        }
    }
    let ((start, openings), actions) =
        first_start.zip(descent.first).expect("the search found an answer, so some path is tight");
    Ok(BestPaths { count, start, actions, openings })
}

fn add(a: u64, b: u64) -> u64 {
    (a + b).min(i64::MAX as u64)
}

/// The depth-first pass. It has a stack of its own, since a path may be millions of steps long.
struct Descent<'a, L: Labelled> {
    budget: &'a Budget<'a>,
    /// By the search, before this pass began.
    held: usize,
    labelled: &'a mut L,
    note: &'a mut dyn FnMut(Best<L::Action>),
    count_all: bool,
    /// For each state, one more than its paths, so that zero is "not yet known" and untouched pages cost nothing.
    counts: Vec<u64>,
    /// The edges still to try, of every state on the path. Each state's first comes last.
    edges: Vec<TightEdge<L::Action>>,
    path: Vec<OnPath<L::Action>>,
    first: Option<Vec<L::Action>>,
    openings: Vec<L::Action>,
}

struct OnPath<A> {
    state: StateId,
    /// Where its edges begin in the shared stack.
    edges_from: usize,
    /// The action last tried from it.
    action: Option<A>,
    /// The paths found from it so far.
    count: u64,
}

impl<L: Labelled> Descent<'_, L> {
    fn paths_from(&mut self, start: StateId) -> Result<u64, Abort> {
        let mut found = self.enter(Some(start))?;
        while let [earlier @ .., last] = &mut self.path[..] {
            if found > 0 && !self.count_all {
                break;
            }
            if let Some(action) = last.action.filter(|_| found > 0) {
                (self.note)(Best::Action(action));
                self.openings.extend(earlier.is_empty().then_some(action));
            }
            last.count = add(last.count, found);
            if self.edges.len() > last.edges_from {
                let edge = self.edges.remove(self.edges.len() - 1);
                last.action = Some(edge.action);
                found = self.enter(edge.to)?;
            } else {
                found = last.count;
                self.counts[last.state.index()] = found + 1;
                self.path.pop();
            }
        }
        Ok(found)
    }

    /// Follows an edge. Returns the paths that are known to go on from its end; for a new state, none yet.
    fn enter(&mut self, to: Option<StateId>) -> Result<u64, Abort> {
        match to {
            Some(state) if self.counts[state.index()] > 0 => Ok(self.counts[state.index()] - 1),
            Some(state) if !self.labelled.is_answer(state)? => {
                let edges_from = self.edges.len();
                self.labelled.tight_edges(state, &mut self.edges)?;
                self.edges[edges_from..].reverse();
                self.path.push(OnPath { state, edges_from, action: None, count: 0 });
                self.budget.tick(1)?;
                self.budget.hold(self.held + size_of_val(&self.edges[..]) + size_of_val(&self.path[..]))?;
                Ok(0)
            }
            _ => {
                self.first.get_or_insert_with(|| self.path.iter().filter_map(|on_path| on_path.action).collect());
                Ok(1)
            }
        }
    }
}
