//! Counts the best paths and finds the first, once a search has labelled its states with their distances.
//!
//! An edge is *tight* if it adds exactly the difference of its ends' labels. Best paths are the runs of tight edges
//! from a start to an answer, so a depth-first pass in rank order meets the first of them first. No parents are stored.

use super::budget::Abort;

pub(super) type StateId = u32;

/// A tight edge: how the kernel names its action, and where it leads. `None` is a `stop goal` at the answer's distance.
pub(super) type TightEdge = (usize, Option<StateId>);

pub(super) trait Labelled {
    /// Whether `until` holds there, at the answer's distance.
    fn is_answer(&mut self, state: StateId) -> Result<bool, Abort>;
    /// Appends the state's tight edges, by rank.
    fn tight_edges(&mut self, state: StateId, edges: &mut Vec<TightEdge>) -> Result<(), Abort>;
}

#[derive(Default)]
pub(super) struct BestPaths {
    /// Exact only if counting was asked for.
    pub count: u64,
    /// The position of the first path's start among the starts.
    pub start: usize,
    pub actions: Vec<usize>,
}

struct Frame {
    state: StateId,
    /// Its edges begin here in the shared stack, the best ranked last.
    edges_from: usize,
    /// The action last tried from it.
    action: usize,
    count: u64,
}

fn add(a: u64, b: u64) -> u64 {
    (a + b).min(i64::MAX as u64)
}

pub(super) fn find(
    space: &mut impl Labelled,
    states: usize,
    starts: &[StateId],
    count_all: bool,
) -> Result<BestPaths, Abort> {
    // One more than the count, so that zero is "not yet known" and untouched pages cost nothing.
    let mut counts = vec![0u64; states];
    let mut edges: Vec<TightEdge> = starts.iter().enumerate().rev().map(|(at, &start)| (at, Some(start))).collect();
    let mut frames = vec![Frame { state: 0, edges_from: 0, action: 0, count: 0 }];
    let mut first: Option<Vec<usize>> = None;
    loop {
        let depth = frames.len() - 1;
        let paths = if edges.len() == frames[depth].edges_from {
            if depth == 0 {
                break;
            }
            let Frame { state, count, .. } = frames.remove(depth);
            counts[state as usize] = count + 1;
            count
        } else {
            let (action, to) = edges.remove(edges.len() - 1);
            frames[depth].action = action;
            match to {
                Some(state) if counts[state as usize] > 0 => counts[state as usize] - 1,
                Some(state) if !space.is_answer(state)? => {
                    let edges_from = edges.len();
                    space.tight_edges(state, &mut edges)?;
                    edges[edges_from..].reverse();
                    frames.push(Frame { state, edges_from, action: 0, count: 0 });
                    continue;
                }
                _ => {
                    first.get_or_insert_with(|| frames.iter().map(|frame| frame.action).collect());
                    if !count_all {
                        break;
                    }
                    1
                }
            }
        };
        if let Some(frame) = frames.last_mut() {
            frame.count = add(frame.count, paths);
        }
    }
    let mut actions = first.expect("the search found an answer, so some path is tight");
    Ok(BestPaths { count: frames[0].count, start: actions.remove(0), actions })
}
