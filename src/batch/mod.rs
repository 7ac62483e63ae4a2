//! Runs many rooms: reads in blocks, evaluates on every core, and hands on the results in order, in bounded memory.

mod evaluate;
mod gallery;
mod job;
mod output;
pub(crate) mod pipeline;

pub(crate) use evaluate::{Piece, Printing, Run, Totals};
pub(crate) use gallery::{Exhibit, Gallery};
pub(crate) use job::{Job, Settings, Worker};
pub(crate) use output::{Output, Staged, refuse_overwriting};
