//! Datasets: one file for each format, all yielding the same raw record, and the step from a record to a room.

mod bind;
mod bytes;
mod csv;
mod cut;
mod dialect;
mod entry;
mod files;
mod finder;
mod format;
mod grids;
mod input;
mod json;
mod judge;
mod maps;
mod micromouse;
mod record;
mod sample;
mod scen;
mod sheet;
mod unread;
mod yaml;

pub(crate) use bind::{Binder, Overrides};
pub(crate) use bytes::{Stamp, extension, hash_file, is_packed};
pub(crate) use dialect::{Dialect, Labels, ReadOptions};
pub(crate) use entry::{Entry, OwnedEntry};
pub(crate) use files::{Dataset, list_files};
pub(crate) use finder::{Finder, ID, MAP};
pub(crate) use format::Format;
pub(crate) use input::Block;
pub(crate) use json::runs as json_runs;
pub(crate) use judge::{read_judge_text, substance, write_judge_text};
pub(crate) use maps::Maps;
pub(crate) use record::{Field, Record};
pub(crate) use sample::Sample;
pub(crate) use yaml::examples;
