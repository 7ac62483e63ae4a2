//! Implements `show`, which draws one room and its path.

use std::slice;

use anstream::{AutoStream, ColorChoice};

use super::args::Show;
use super::console::{Finished, print, report_error, warn};
use super::{setup, watch};
use crate::base::error::Error;
use crate::base::text::{counted, quoted};
use crate::io::batch::{Settings, Worker};
use crate::io::dataset::DatasetEntry;
use crate::io::results::RowOptions;
use crate::tools::view::{PictureOptions, RoomPicture};

pub(super) fn show(args: &Show) -> Finished {
    if args.watch {
        watch::watch(slice::from_ref(&args.rule), slice::from_ref(&args.dataset), || run_once(args))
    } else {
        run_once(args)
    }
}

fn run_once(args: &Show) -> Finished {
    let settings = setup::dataset_settings(&args.evaluation, &args.reading, &args.plans, Vec::new());
    let job =
        setup::job(vec![setup::load_with_params(&args.rule)?], Settings { any: args.pathfinding.any, ..settings })?;
    let mut dataset = job.open(slice::from_ref(&args.dataset), args.reading.spelling.format)?;
    let options = RowOptions { with: args.with.clone(), replay: args.plans.replay.clone(), ..RowOptions::default() };
    let layout = job.layout(&options, &dataset.sample)?;
    warn(&layout.warnings);
    let file = args.output.as_deref().map(|path| job.create(Some(path))).transpose()?;
    let (mut worker, id) = (Worker::new(&job, &layout), args.id.as_deref());
    let is_wanted = |entry: &DatasetEntry| id.is_none_or(|id| worker.peek(entry).id().to_string().trim() == id.trim());
    let (entry, position) = job.first_room(&mut dataset, is_wanted)?;
    let entry = entry.ok_or_else(|| {
        Error::Dataset(match id {
            Some(id) => format!("none of the dataset's {} has the id {}", counted(position, "room"), quoted(id)),
            None => "the dataset has no rooms".to_owned(),
        })
    })?;
    let view = PictureOptions { at: args.at, heat: args.heat, lists_steps: args.trace };
    let picture = match RoomPicture::new(&mut worker, &layout, &entry.at(position), view) {
        Err(error @ Error::Dataset(_)) => {
            report_error(&error);
            return Ok(false);
        }
        picture => picture?,
    };
    warn(&worker.notes.warnings);
    let mut text = format!("{}\n", picture.caption);
    if let Some(mut file) = file {
        file.write(picture.svg().as_bytes())?;
        job.commit(file)?;
    } else {
        let in_colour = AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
        text += &picture.text(in_colour);
    }
    if args.trace {
        text += &picture.steps();
    }
    print(&text).map(|_| picture.is_clean)
}
