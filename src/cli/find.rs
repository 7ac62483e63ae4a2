//! `find`.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::args::{Find, Reading};
use super::console::{Finished, say, warn};
use super::progress::Progress;
use super::setup::{self, Flags};
use crate::base::error::Error;
use crate::base::text::{counted, grouped, listed, printable};
use crate::base::value::Type;
use crate::io::batch::{Job, Staged, Worker, pipeline};
use crate::io::dataset::{Entry, Record, Sample};
use crate::io::results::{Layout, RowFormat, RowOptions, RowWriter};
use crate::tools::find::{Aim, Criteria, Scope, Search, read_given};

const USUAL_TRIES: u64 = 200_000;

pub(super) fn find(args: &Find) -> Finished {
    let (began, shaping) = (Instant::now(), &args.shaping);
    let format = RowFormat::choose(args.to, args.output.as_deref()).map_err(Error::Option)?;
    let named: Vec<_> = args.rules.iter().map(|rule| setup::with_own_params(rule)).collect();
    let reading = Reading { spelling: args.spelling.clone(), ..Reading::default() };
    let mut job = Flags { reading: Some(&reading), winds_up: true, ..Flags::new(&args.evaluation) }.job(&named)?;
    let mut scope = Scope::new(&job, &shaping.wishes(), None).map_err(Error::Option)?;
    let dataset = (!args.from.is_empty()).then(|| job.open(&args.from, args.spelling.format)).transpose()?;
    let mut output = job.create(args.output.as_deref())?;
    let mut given = Vec::new();
    if let Some(mut dataset) = dataset {
        warn(&dataset.sample.warnings);
        let notes;
        (given, notes) =
            read_given(&job, &mut scope, &mut dataset, args.count, |fields, sample| aim(args, &job, fields, sample))?;
        warn(&notes.warnings);
    } else {
        scope = scope.for_new_rooms(None).map_err(Error::Option)?;
    }
    job = job.for_own_rooms()?;
    let sample = Sample::of(&scope.fields);
    let shown = job.layout(&RowOptions { with: args.with.clone(), ..row_options(args, &scope.fields) }, &sample)?;
    warn(&shown.warnings);

    let aim = aim(args, &job, &scope.fields, &sample)?;
    let (tries, criteria) = (shaping.tries.unwrap_or(USUAL_TRIES), Criteria::new(&job, &aim));
    let bar = Progress::new(!args.evaluation.quiet, 0, Some(tries));
    let progress = &|done, best: Option<f64>| {
        bar.update(done, Some(tries));
        if let Some(best) = best {
            bar.note(format!("best {best}"));
        }
    };
    let (tried, best) = Default::default();
    let search = Search {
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
    let found = pipeline::pool(args.evaluation.threads)?.install(|| search.run(args.count as usize, tries));
    let (tried, is_short) = (search.tried.load(Relaxed), (found.len() as u64) < args.count);
    let (mut notes, unplaced) = (criteria.notes(is_short), scope.unplaced(&job.rules()));
    if is_short && !unplaced.is_empty() {
        notes.push(format!("no room had {}; see --paint and --marks", listed(unplaced)));
    }
    drop(bar);

    job.settings.limits.cancel = None;
    let records = found.iter().map(|design| design.record(&scope, args.evaluation.origin.unwrap_or(0)));
    write_rows(&job, &shown, format, records, &mut output)?;
    output.write(if found.is_empty() { format.no_rows() } else { b"" })?;
    job.commit(output)?;
    if !args.evaluation.quiet {
        let seconds = began.elapsed().as_secs_f64();
        let wrote = args.output.as_ref().map_or_else(String::new, |path| format!("; wrote {}", path.display()));
        let (tries, rate) = (grouped(tried), grouped((tried as f64 / seconds) as u64));
        let rooms = format!("{} of {}", grouped(found.len() as u64), counted(args.count, "room"));
        say(&format!("found {rooms} in {tries} tries and {seconds:.2} s ({rate} a second){wrote}"));
        notes.iter().for_each(|note| say(&format!("  {}", printable(note))));
    }
    Ok(!is_short)
}

fn row_options(args: &Find, fields: &[String]) -> RowOptions {
    let (condition, same_on) = (args.shaping.condition.clone(), args.same_on.clone());
    RowOptions { keep: fields.to_vec(), condition, same_on, ..RowOptions::default() }
}

/// What is asked of rooms with these fields. What only the written rows show is not worked out for every candidate.
fn aim(args: &Find, job: &Job, fields: &[String], sample: &Sample) -> Result<Aim, Error> {
    let mut layout = job.layout(&row_options(args, fields), sample)?;
    let (option, text, sign) = match (&args.maximize, &args.minimize) {
        (Some(text), _) => ("--maximize", text, 1.0),
        (_, Some(text)) => ("--minimize", text, -1.0),
        _ => return Ok(Aim { layout, objective: None }),
    };
    let objective = layout.expression(option, text, Type::Decimal, &job.rules()).map_err(Error::Rule)?;
    Ok(Aim { layout, objective: Some((objective, sign)) })
}

/// The results are those of the text that is written, as `run` would give them.
fn write_rows<'r>(
    job: &Job,
    layout: &Layout,
    format: RowFormat,
    records: impl Iterator<Item = Record<'r>>,
    output: &mut Staged,
) -> Result<(), Error> {
    let writer = || RowWriter::new(format, &layout.names, false);
    let mut worker = Worker::new(job, layout);
    output.write(&writer().header())?;
    for (position, record) in (0..).zip(records) {
        let mut row = writer();
        row.write(layout.data(&worker.evaluate(&Entry::unplaced(record, Path::new("."), position))));
        output.write(&row.finish())?;
    }
    Ok(())
}
