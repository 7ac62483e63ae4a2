//! Runs many rooms: reads in blocks, evaluates on every core, and hands on the results in order, in bounded memory.

#[cfg(feature = "cli")]
mod contest;
#[cfg(feature = "cli")]
mod evaluate;
#[cfg(feature = "cli")]
mod gallery;
mod job;
#[cfg(feature = "cli")]
mod output;
pub(crate) mod pipeline;
#[cfg(feature = "cli")]
mod staged;

pub(crate) use job::{Job, Settings, Worker, contained};
#[cfg(feature = "cli")]
pub(crate) use {
    contest::{Contest, NoTest, Setter, Test},
    evaluate::{Chunk, Printing, Run, Totals},
    gallery::{Exhibit, Gallery, Pairs, Shelf},
    output::Output,
    staged::{Staged, refuse_overwriting, tidy_and_exit},
};
