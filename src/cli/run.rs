//! `run`; `compare`, which is `run` with several rules; and `states`, which is `run` with a row for each state.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::args::{Batch, Results, Target};
use super::console::{Finished, say, warn};
use super::progress::Progress;
use super::setup::{self, NamedRule};
use super::watch;
use crate::base::error::Error;
use crate::base::text::{counted, grouped};
use crate::io::batch::{Chunk, Job, Output, Printing, Run, Settings, Staged, pipeline, refuse_overwriting};
use crate::io::results::{RowFormat, RowOptions, RowWriter};
use crate::tools::view::{self, Ran};

/// What a run has a row for.
#[derive(Clone, Copy)]
pub(super) enum Rows<'a> {
    Rooms { results: &'a Results, same_on: &'a [String] },
    States,
}

pub(super) fn run(rules: &[String], datasets: &[PathBuf], rows: Rows, args: &Batch) -> Finished {
    let rules = &rules.iter().map(|rule| setup::with_own_params(rule)).collect::<Vec<_>>();
    if !args.watch {
        return once(rules, datasets, rows, args, &mut Vec::new());
    }
    let mut before: Option<Vec<u64>> = None;
    watch::watch(rules, datasets, || {
        let mut now = Vec::new();
        once(rules, datasets, rows, args, &mut now)?;
        if let Some(before) = &before {
            let changed = before.iter().zip(&now).filter(|(before, now)| before != now).count()
                + before.len().abs_diff(now.len());
            say(&format!("{} changed", counted(changed as u64, "room")));
        }
        before = Some(now);
        Ok(true)
    })
}

/// Under `--watch`, `fingerprints` gets one for each room.
fn once(rules: &[NamedRule], datasets: &[PathBuf], rows: Rows, args: &Batch, fingerprints: &mut Vec<u64>) -> Finished {
    let began = Instant::now();
    let (results, same_on) = match rows {
        Rows::Rooms { results, same_on } => (results, same_on),
        Rows::States => (&Results::default(), &[][..]),
    };
    let asked_format = args.to.map(Target::rows).transpose().map_err(Error::Option)?;
    let format = RowFormat::choose(asked_format, args.output.as_deref()).map_err(Error::Option)?;
    let asked: Vec<_> = args.keep.iter().chain(results.expect.iter().map(|(_, field)| field)).cloned().collect();
    let (job, mut dataset) = setup::open(rules, datasets, &args.evaluation, &args.reading, &results.plans, &asked)?;
    let row_options = RowOptions {
        with: results.with.clone(),
        keep: args.keep.clone(),
        expect: results.expect.clone(),
        tolerance: results.tolerance,
        condition: args.condition.clone(),
        replay: results.plans.replay.clone(),
        states: matches!(rows, Rows::States),
        same_on: same_on.to_vec(),
        ..RowOptions::default()
    };
    let sample = std::mem::take(&mut dataset.sample);
    let layout = job.layout(&row_options, &sample)?;
    warn(dataset.warnings.iter().chain(&layout.warnings));

    let inputs = || dataset.files.iter().chain(&args.reading.map).map(PathBuf::as_path).chain(setup::rule_files(rules));
    refuse_overwriting(args.output.as_deref().unwrap_or(Path::new("-")), inputs())?;
    results.report.iter().try_for_each(|report| refuse_overwriting(report, inputs().chain(args.output.as_deref())))?;
    let report = results.report.as_deref().map(|path| Staged::create(Some(path))).transpose()?;

    // Watching on a terminal, rows would scroll the summary away.
    let rows_to_terminal = args.output.is_none() && io::stdout().is_terminal();
    let writes_rows = !(args.watch && rows_to_terminal);
    let shows_progress = !args.evaluation.quiet && (args.watch || !rows_to_terminal);
    let header = if writes_rows {
        RowWriter::new(format, &layout.names, job.settings.reading.raw_text).header()
    } else {
        Vec::new()
    };
    let [rule_texts, options] = identity(&job, datasets, args, &row_options, (format, report.is_some()));
    let mut output = Output::open(args.output.as_deref(), args.resume, [&rule_texts, &options], &dataset, &header)?;
    let (skipped, counted_before) = (output.rooms_done(), output.totals().summary.rooms);

    let (shard, meter) = (args.shard.unwrap_or((0, 1)), dataset.meter.clone());
    let work = Run {
        job: &job,
        layout: &layout,
        sample: &sample,
        printing: Printing::Rows(format),
        shard,
        with_gallery: report.is_some(),
        with_fingerprints: args.watch,
    };
    let progress = Progress::new(shows_progress, skipped, meter.estimated_rooms());
    let deliver = |chunk: Chunk, done| {
        output.write(if writes_rows { &chunk.text } else { &[] })?;
        fingerprints.extend(chunk.fingerprints);
        progress.update(done, meter.estimated_rooms());
        output.advance(chunk.totals, done, &job.maps)
    };
    let serial = pipeline::run(&work, args.evaluation.threads, skipped, || dataset.next_block(), deliver)?;
    drop(progress);
    dataset.check_all_unchanged()?;
    if output.totals().summary.written == 0 {
        output.write(format.no_rows())?;
    }
    args.output
        .iter()
        .chain(&results.report)
        .try_for_each(|path| refuse_overwriting(path, job.maps.read_so_far().keys().map(PathBuf::as_path)))?;
    let totals = output.finish()?;
    let seconds = began.elapsed().as_secs_f64();
    if let Some(mut report) = report {
        let (options, files) = (&row_options, &dataset.files);
        let ran = Ran { job: &job, layout: &layout, options, sample: &sample, shard: args.shard, datasets, files };
        report.write(view::report(&ran, &totals).as_bytes())?;
        report.commit()?;
    }

    let summary = &totals.summary;
    warn(&summary.warnings);
    if !args.evaluation.quiet {
        let rate = grouped(((summary.rooms - counted_before) as f64 / seconds) as u64);
        let resumed = if skipped > 0 { format!(", resumed after {}", grouped(counted_before)) } else { String::new() };
        let written: Vec<_> =
            args.output.iter().chain(&results.report).map(|path| path.display().to_string()).collect();
        let written = if written.is_empty() { String::new() } else { format!("; wrote {}", written.join(" and ")) };
        say(&format!("{} in {seconds:.2} s ({rate} a second{resumed}){written}", counted(summary.rooms, "room")));
        summary.details(&job.labels(), &job.rules()[0].tiles).iter().for_each(|line| say(&format!("  {line}")));
    }
    if args.timings {
        say(&format!(
            "serial seconds: reading {} writing {}",
            serial.reading.as_secs_f64(),
            serial.writing.as_secs_f64()
        ));
    }
    Ok(summary.is_clean())
}

/// Texts that change when the rules do, and when an option that changes results does. `kind` is the rows' format,
/// and whether there is a report.
fn identity(
    job: &Job,
    datasets: &[PathBuf],
    args: &Batch,
    row_options: &RowOptions,
    kind: (RowFormat, bool),
) -> [String; 2] {
    let rules = job.rules().iter().map(|rule| format!("{:?}", rule.source.text)).collect();
    let settings = Settings { kernel: Default::default(), ..job.settings.clone() };
    // The datasets' names are in the messages of bad rooms.
    let names: Vec<_> = datasets.iter().map(|path| Path::display(path).to_string()).collect();
    let format = args.reading.spelling.format;
    [rules, format!("{:?}", (settings, job.labels(), row_options, kind, names, format, args.shard))]
}
