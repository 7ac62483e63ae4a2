//! Reads datasets. Each format has a reader, all readers yield the same raw `Record`, and a `Binder` turns a record
//! into a room.
//!
//! A file is read in two stages. A format's `Cutter` runs serially and only finds where the records end. Its `Decoder`
//! then parses each record, on any worker.

mod bind;
mod bytes;
mod containers;
mod csv;
mod cut;
mod dialect;
mod entry;
mod file_field;
mod files;
mod finder;
mod foreign;
mod format;
mod grids;
mod input;
mod json;
mod judge;
mod maps;
mod micromouse;
mod numpy;
mod record;
mod sample;
mod scen;
mod sheet;
mod storage;
mod unread;
mod yaml;

pub(crate) use bind::{Binder, Overrides};
pub(crate) use bytes::{FileStamp, extension, hash_file, is_gzipped};
pub(crate) use dialect::{Dialect, ReadOptions, SheetLabels};
pub(crate) use entry::{DatasetEntry, OwnedEntry};
pub(crate) use files::{Dataset, list_files};
pub(crate) use finder::{FieldFinder, ID, MAP};
pub(crate) use format::Format;
pub(crate) use grids::GridFormat;
pub(crate) use input::RecordBlock;
pub(crate) use json::runs as json_runs;
pub(crate) use judge::{read_judge_text, substance, write_judge_text};
pub(crate) use maps::Maps;
pub(crate) use record::{Field, Record};
pub(crate) use sample::Sample;
pub(crate) use storage::FileStorage;
pub(crate) use yaml::examples;
