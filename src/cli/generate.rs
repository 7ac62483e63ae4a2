//! `generate`.

use super::args::Generate;
use super::console::Finished;
use super::progress::Progress;
use crate::batch::{Staged, pipeline};
use crate::error::Error;
use crate::generate::Generator;
use crate::results::RowFormat;

/// Rooms come in batches so that making them pauses behind a slow reader.
const BATCH: u64 = 256;

pub(super) fn generate(args: &Generate) -> Finished {
    let format = RowFormat::choose(args.to, args.output.as_deref()).map_err(Error::Option)?;
    let generator = Generator::new(args.shape, args.size, args.seed, [args.walls, args.loops], &args.marks, format)
        .map_err(Error::Option)?;
    let mut output = Staged::create(args.output.as_deref())?;
    output.write(&generator.writer().header())?;
    output.write(if args.count == 0 { format.no_rows() } else { b"" })?;
    let progress = Progress::new(!args.quiet && args.output.is_some(), 0, Some(args.count));
    let mut batches = (0..args.count).step_by(BATCH as usize).map(|first| BATCH.min(args.count - first) as usize);
    let deliver = |rows: Vec<u8>, done| {
        progress.update(done, Some(args.count));
        output.write(&rows)
    };
    pipeline::run(&generator, args.threads, 0, || Ok(batches.next()), deliver)?;
    output.commit().map(|()| true)
}
