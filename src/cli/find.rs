//! Implements `find`, which searches for rooms.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::args::Find;
use super::console::{Finished, say, warn};
use super::progress::progress_bar;
use super::{interrupt, setup};
use crate::base::datum::Datum;
use crate::base::error::Error;
use crate::base::text::{counted, grouped, listed, printable};
use crate::base::value::Type;
use crate::io::batch::{Job, Staged, Worker, pipeline};
use crate::io::dataset::{DatasetEntry, Sample};
use crate::io::results::{ResultLayout, RowOptions, RowWriter};
use crate::tools::find::{
    Criteria, Design, Requirements, RoomOptions, RoomSearch, SearchScope, read_given, read_sketch,
};
use crate::tools::generate::RoomFormat;

const DEFAULT_TRIES: u64 = 200_000;

pub(super) fn find(args: &Find) -> Finished {
    check_reading(args)?;
    let (began, shaping) = (Instant::now(), &args.shaping);
    let format = RoomFormat::choose(args.to, args.output.as_deref()).map_err(Error::Option)?;
    let rules = args.rules.iter().map(|rule| setup::load_with_params(rule)).collect::<Result<_, _>>()?;
    let mut settings = setup::settings(&args.evaluation, setup::read_options(&args.spelling));
    settings.any = args.pathfinding.any;
    settings.threads = args.running.threads;
    settings.limits.cancel = Some(interrupt::flag());
    let mut job = setup::job(rules, settings)?;
    let sketch = args.sketch.as_deref().map(|path| read_sketch(&job, path)).transpose()?;
    let room_options = RoomOptions { sketch: sketch.as_ref(), ..shaping.room_options() };
    let mut scope = SearchScope::new(&job, &room_options, None).map_err(Error::Option)?;
    let dataset = if args.from.is_empty() { None } else { Some(job.open(&args.from, args.spelling.format)?) };
    let mut output = job.create(args.output.as_deref())?;
    let mut given = Vec::new();
    if let Some(mut dataset) = dataset {
        warn(&dataset.sample.warnings);
        let notes;
        (given, notes) = read_given(&job, &mut scope, &mut dataset, args.count, |fields, sample| {
            requirements(args, &job, fields, sample)
        })?;
        warn(&notes.warnings);
    } else {
        scope = scope.for_new_rooms(None).map_err(Error::Option)?;
    }
    format.check(scope.symbols.iter(), scope.fields_beside_grid()).map_err(Error::Option)?;
    job = job.for_own_rooms()?;
    let sample = Sample::of(&scope.fields);
    let shown = job.layout(&RowOptions { with: args.with.clone(), ..row_options(args, &scope.fields) }, &sample)?;
    warn(&shown.warnings);

    let requirements = requirements(args, &job, &scope.fields, &sample)?;
    let (tries, criteria) = (shaping.tries.unwrap_or(DEFAULT_TRIES), Criteria::new(&job, &requirements));
    let bar = progress_bar(!args.running.quiet, 0, Some(tries));
    let progress = &|done, best: Option<f64>| {
        bar.set_position(done);
        if let Some(best) = best {
            bar.set_message(format!("best {best}"));
        }
    };
    let (tried, best) = Default::default();
    let search = RoomSearch {
        criteria: &criteria,
        scope: &scope,
        given,
        seed: shaping.seed,
        shrinks: args.shrink,
        progress,
        tried,
        best,
    };
    search.check_memory(args.count).map_err(Error::Option)?;
    let (found, is_full) = pipeline::pool(args.running.threads)?.install(|| match args.one_per {
        Some(_) => search.fill_niches(tries),
        None => (search.run(args.count as usize, tries), false),
    });
    let (tried, is_short) = (search.tried.load(Relaxed), (found.len() as u64) < args.count);
    let (mut notes, unplaced) = (criteria.notes(is_short), scope.unplaced(&job.rules()));
    if is_short && !unplaced.is_empty() {
        notes.push(format!("no room had {}; see --paint and --marks", listed(unplaced)));
    }
    drop(bar);
    if is_full {
        warn(&["no more rooms fit in --max-memory, so some values of --one-per may be left out".to_owned()]);
    }

    job.settings.limits.cancel = None;
    write_rooms(&job, &shown, format, &scope, &found, &mut output)?;
    job.commit(output)?;
    if !args.running.quiet {
        let seconds = began.elapsed().as_secs_f64();
        let wrote = args.output.as_ref().map_or_else(String::new, |path| format!("; wrote {}", path.display()));
        let (tries, rate) = (grouped(tried), grouped((tried as f64 / seconds) as u64));
        let rooms = match args.one_per {
            Some(_) => counted(found.len() as u64, "room"),
            None => format!("{} of {}", grouped(found.len() as u64), counted(args.count, "room")),
        };
        say(&format!("found {rooms} in {tries} tries and {seconds:.2} s ({rate} a second){wrote}"));
        for note in &notes {
            say(&format!("  {}", printable(note)));
        }
    }
    Ok(!is_short)
}

/// Refuses the options that describe a dataset, if there is none. The other reading options also apply to a sketch.
fn check_reading(args: &Find) -> Result<(), Error> {
    let spelling = &args.spelling;
    if spelling.xy && (args.evaluation.start.is_some() || args.evaluation.goal.is_some()) {
        let why = "find writes cells as row and column, so --start and --goal cannot be given with --xy";
        return Err(Error::Option(why.to_owned()));
    }
    let of_dataset = [
        ("--format", spelling.format.is_some()),
        ("--column", !spelling.column.is_empty()),
        ("--labels", spelling.labels.is_some()),
        ("--ignore", !spelling.ignore.is_empty()),
        ("--xy", spelling.xy),
        ("--yx", spelling.yx),
    ];
    match of_dataset.iter().find(|(_, is_given)| *is_given) {
        Some((option, _)) if args.from.is_empty() => Err(Error::Option(format!("{option} is for the rooms of --from"))),
        _ => Ok(()),
    }
}

fn row_options(args: &Find, fields: &[String]) -> RowOptions {
    let (condition, same_on) = (args.shaping.condition.clone(), args.same_on.clone());
    RowOptions { keep: fields.to_vec(), condition, same_on, ..RowOptions::default() }
}

/// Builds the search's condition and objective, for rooms with these fields. The columns of `--with` are left out, so
/// that they are not computed for every candidate.
fn requirements(args: &Find, job: &Job, fields: &[String], sample: &Sample) -> Result<Requirements, Error> {
    let mut layout = job.layout(&row_options(args, fields), sample)?;
    let mut number = |option, text: &Option<String>| {
        text.as_ref()
            .map(|text| layout.expression(option, text, Type::Decimal, &job.rules()))
            .transpose()
            .map_err(Error::Rule)
    };
    let greatest = number("--maximize", &args.maximize)?.map(|objective| (objective, 1.0));
    let least = number("--minimize", &args.minimize)?.map(|objective| (objective, -1.0));
    Ok(Requirements { niche: number("--one-per", &args.one_per)?, objective: greatest.or(least), layout })
}

/// Writes the rooms that were found. Each is evaluated again from the text that is written, so its results are those
/// that `run` would give. In a file of grids, the results become a comment.
fn write_rooms(
    job: &Job,
    layout: &ResultLayout,
    format: RoomFormat,
    scope: &SearchScope,
    found: &[Design],
    output: &mut Staged,
) -> Result<(), Error> {
    let mut worker = Worker::new(job, layout);
    if let RoomFormat::Rows(format) = format {
        output.write(&RowWriter::new(format, &layout.names, false).header())?;
        output.write(if found.is_empty() { format.no_rows() } else { b"" })?;
    }
    for (position, design) in (0..).zip(found) {
        let record = design.record(scope, job.settings.reading.origin.unwrap_or(0));
        let entry = DatasetEntry::unplaced(record, Path::new("."), position);
        let row = worker.evaluate(&entry);
        match format {
            RoomFormat::Rows(format) => {
                let mut writer = RowWriter::new(format, &layout.names, false);
                writer.write(layout.data(&row));
                output.write(&writer.finish())?;
            }
            RoomFormat::Grids(format) => {
                let results = layout.names.iter().zip(layout.data(&row)).skip(1 + scope.fields.len());
                let results: Vec<_> = results
                    .filter(|(_, datum)| *datum != Datum::Empty)
                    .map(|(name, datum)| format!("{name} {datum}"))
                    .collect();
                let notes = [results.join(", "), row.id().to_string()];
                let level = format.level(&notes, &design.drawing_with_heading(scope), &job.dialect, &scope.tiles);
                output.write(level.map_err(Error::Option)?.as_bytes())?;
            }
        }
    }
    Ok(())
}
