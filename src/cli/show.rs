//! `show`.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::PathBuf;

use super::args::Show;
use super::console::{Finished, complain, print, warn};
use super::setup::{self, NamedRule};
use super::watch;
use crate::base::error::Error;
use crate::base::text::{counted, quoted};
use crate::io::batch::{Staged, Worker, refuse_overwriting};
use crate::io::dataset::{Block, Dataset};
use crate::io::results::RowOptions;
use crate::tools::view::{Picture, View};

pub(super) fn show(args: &Show) -> Finished {
    if args
        .output
        .as_ref()
        .is_some_and(|path| !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")))
    {
        return Err(Error::Option("`show -o` draws a picture, so the name must end in .svg".to_owned()));
    }
    let (rules, datasets) = ([setup::with_own_params(&args.rule)], [args.dataset.clone()]);
    if args.watch {
        watch::watch(&rules, &datasets, || once(&rules, &datasets, args))
    } else {
        once(&rules, &datasets, args)
    }
}

fn once(rules: &[NamedRule], datasets: &[PathBuf], args: &Show) -> Finished {
    let (job, mut dataset) = setup::open(rules, datasets, &args.evaluation, &args.reading, &args.plans, &[])?;
    let layout = job.layout(
        &RowOptions { with: args.with.clone(), replay: args.plans.replay.clone(), ..RowOptions::default() },
        &dataset.sample,
    )?;
    let mut worker = Worker::new(&job, &layout);
    let (block, index, position) = find(&mut dataset, &mut worker, args.id.as_deref())?;
    let record = block.record(index);
    warn(&job.dialect.doubts(&record.names));
    let view = View { at: args.at, heat: args.heat };
    let picture = match Picture::new(&mut worker, &layout, (&record, block.folder(), position), view) {
        Err(Error::Dataset(cause)) => {
            complain(&Error::Dataset(format!("{}: {cause}", block.place(index, &record))));
            return Ok(false);
        }
        picture => picture?,
    };
    warn(&worker.take_census(&record, &mut BTreeSet::new()));
    let mut text = format!("{}\n", picture.caption);
    match &args.output {
        Some(path) => {
            refuse_overwriting(path, dataset.files.iter().map(PathBuf::as_path))?;
            let mut file = Staged::create(Some(path))?;
            file.write(picture.svg().as_bytes())?;
            file.commit()?;
        }
        None => {
            let in_colour =
                std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
            text += &picture.text(in_colour);
        }
    }
    text.extend(args.trace.then(|| picture.steps()));
    print(&text).map(|_| picture.is_clean)
}

/// The block with the room, its index there, and its position in the dataset.
fn find(dataset: &mut Dataset, worker: &mut Worker, id: Option<&str>) -> Result<(Block, usize, u64), Error> {
    let mut first = 0;
    while let Some(block) = dataset.next_block()? {
        let is_wanted = |&index: &usize| {
            id.is_none_or(|id| {
                worker.peek(&block.record(index), first + index as u64).id().to_string().trim() == id.trim()
            })
        };
        if let Some(index) = (0..block.len()).find(is_wanted) {
            return Ok((block, index, first + index as u64));
        }
        first += block.len() as u64;
    }
    Err(Error::Dataset(match id {
        Some(id) => format!("none of the dataset's {} has the id {}", counted(first, "room"), quoted(id)),
        None => "the dataset has no rooms".to_owned(),
    }))
}
