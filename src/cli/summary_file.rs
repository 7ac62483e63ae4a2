//! Writes the file of `--summary`.

use std::path::Path;

use super::args::BatchArgs;
use crate::base::error::Error;
use crate::io::batch::{Job, Staged};
use crate::io::results::{RowFormat, RowWriter, SummaryTable};

pub(super) struct SummaryFile {
    staged: Staged,
    format: RowFormat,
}

impl SummaryFile {
    /// Creates the file. This is done before the run, so that an unusable name is refused before any work is done.
    pub fn create(job: &Job, path: &Path, args: &BatchArgs) -> Result<Self, Error> {
        if path == "-" && args.output.as_deref().is_none_or(|rows| rows == "-") {
            return Err(Error::Option("the rows go to standard output, so `--summary -` needs `-o FILE`".to_owned()));
        }
        let asked = args.to.and_then(|to| to.rows().ok());
        // The extension decides if it names a format, since `--to` is mainly for the rows.
        let by_name = RowFormat::choose(None, Some(path));
        let format = match asked {
            Some(format) if by_name.is_err() || path.extension().is_none() => format,
            _ => by_name.map_err(Error::Option)?,
        };
        Ok(Self { staged: job.create(Some(path))?, format })
    }

    pub fn write(mut self, job: &Job, table: &SummaryTable) -> Result<(), Error> {
        let names: Vec<_> = table.columns().into_iter().map(|(name, _)| name).collect();
        let writer = || RowWriter::new(self.format, &names, job.settings.reading.raw_text);
        self.staged.write(&writer().header())?;
        if table.lines.is_empty() {
            self.staged.write(self.format.no_rows())?;
        }
        for lines in table.by_group() {
            let mut rows = writer();
            for line in lines {
                rows.write(table.data(line));
            }
            self.staged.write(&rows.finish())?;
        }
        job.commit(self.staged)
    }
}
