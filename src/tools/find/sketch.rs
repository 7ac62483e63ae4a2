//! Reads the grid of `--sketch`, in which `?` stands for a cell that the search may change.

use std::io::Read;
use std::path::Path;

use crate::base::caller::Caller;
use crate::base::error::Error;
use crate::base::text::to_utf8;
use crate::io::batch::Job;
use crate::language::room::{Alphabet, Drawing, GridOptions, rows};
use crate::language::rule::tiles::Tiles;

pub(super) const OPEN: &str = "?";
/// The limit on a sketch file, which is far more than the largest room that a search accepts.
const MAX_BYTES: u64 = 16 << 20;

/// A rule's tiles, and the symbol of an open cell.
struct WithOpen<'a>(&'a Tiles);

impl Alphabet for WithOpen<'_> {
    fn is_tile(&self, symbol: &str) -> bool {
        symbol == OPEN || self.0.is_tile(symbol)
    }

    fn is_plain_floor(&self, symbol: &str) -> bool {
        self.0.is_plain_floor(symbol)
    }
}

pub(crate) fn read_sketch(job: &Job, path: &Path) -> Result<Drawing, Error> {
    job.also_reads([path]);
    let (limits, reading) = (&job.settings.limits, &job.settings.reading);
    let refuse = |cause: String| Error::Dataset(format!("--sketch {}: {cause}", path.display()));
    let max_bytes = MAX_BYTES.min(limits.memory);
    let mut text = String::new();
    let read = std::fs::File::open(path)
        .and_then(|file| to_utf8(file, reading.encoding).take(max_bytes + 1).read_to_string(&mut text));
    if read.map_err(|error| refuse(error.to_string()))? as u64 > max_bytes {
        return Err(refuse("it is past the limit of 16 MiB, or of --max-memory".to_owned()));
    }
    let options = GridOptions { cells: reading.cells, pad: reading.pad.clone(), ..GridOptions::default() };
    let drawing =
        rows::read(text.trim_matches(['\r', '\n']), &options, &WithOpen(&job.rules()[0].tiles), &limits.begin());
    drawing.map_err(|abort| refuse(limits.error(abort, 0, Caller::CommandLine).to_string()))
}
