//! Datasets: one file for each format, all yielding the same raw record, and the step from a record to a room.

mod bind;
mod csv;
mod cut;
mod dialect;
mod files;
mod format;
mod input;
mod json;
mod judge;
mod maps;
mod micromouse;
mod record;
mod scen;
mod sheet;
mod text;
mod yaml;

pub(crate) use bind::{Binder, Finder, ID, Overrides};
pub(crate) use dialect::Dialect;
pub(crate) use files::{Dataset, Opening, Sample, list_files};
pub(crate) use format::Format;
pub(crate) use input::{Block, hash_file};
pub(crate) use maps::Maps;
pub(crate) use record::{Field, Record};
pub(crate) use yaml::rooms_to_records;
