//! Runs many rooms: reads in blocks, evaluates on every core, and hands on the results in order, in bounded memory.
//!
//! A [`Job`] owns a run. Every command, and the library, reads its rooms and makes its outputs through one, so none of
//! them can leave out a check.

#[cfg(feature = "cli")]
mod contest;
#[cfg(feature = "cli")]
mod evaluate;
mod files;
#[cfg(feature = "cli")]
mod gallery;
mod job;
mod job_layout;
mod notes;
#[cfg(feature = "cli")]
mod output;
pub(crate) mod pipeline;
mod rooms;
mod settings;
mod staged;
mod sweep;
#[cfg(feature = "cli")]
mod test_folder;
mod worker;

pub(crate) use job::Job;
pub(crate) use notes::RunNotes;
pub(crate) use rooms::{RoomSelection, RoomSource};
pub(crate) use settings::{GivenRule, Settings};
pub(crate) use sweep::MAX_VARIANTS;
pub(crate) use worker::{Worker, catch_panic};
#[cfg(feature = "cli")]
pub(crate) use {
    contest::{Contest, ContestTest, NoTest},
    evaluate::{Chunk, RowProducer, Totals},
    gallery::{Category, ExampleRoom, Gallery, MAX_DRAWN, PairHistogram},
    output::Output,
    staged::{Staged, discard_partial_files},
};
