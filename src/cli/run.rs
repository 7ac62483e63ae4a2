//! Implements `run`, `compare` and `states`. `compare` is `run` with several rules, and `states` is `run` with a row
//! for each state.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Instant;

use super::args::{BatchArgs, OutputFormat, ResultArgs};
use super::console::{Finished, is_closed_pipe, say, warn};
use super::progress::progress_bar;
use super::summary_file::SummaryFile;
use super::{setup, watch};
use crate::base::error::Error;
use crate::base::text::{counted, grouped, quoted};
use crate::io::batch::{self, Chunk, Output, RoomSelection, RoomSource, RunNotes};
use crate::io::results::{RowFormat, RowOptions, RowWriter, SummaryTable};
use crate::tools::view::{self, FinishedRun};

pub(super) fn run(
    rules: &[String],
    datasets: &[PathBuf],
    results: &ResultArgs,
    args: &BatchArgs,
    options: RowOptions,
) -> Finished {
    if !args.watch {
        return run_once(rules, datasets, results, args, &options, &mut Vec::new());
    }
    let mut before: Option<Vec<u64>> = None;
    watch::watch(rules, datasets, || {
        let mut now = Vec::new();
        run_once(rules, datasets, results, args, &options, &mut now)?;
        if let Some(before) = &before {
            let changed = before.iter().zip(&now).filter(|(before, now)| before != now).count()
                + before.len().abs_diff(now.len());
            say(&format!("{} changed", counted(changed as u64, "room")));
        }
        before = Some(now);
        Ok(true)
    })
}

/// Runs the command once. Under `--watch`, a hash of each room's results is appended to `fingerprints`.
fn run_once(
    rules: &[String],
    datasets: &[PathBuf],
    results: &ResultArgs,
    args: &BatchArgs,
    options: &RowOptions,
    fingerprints: &mut Vec<u64>,
) -> Finished {
    let (began, studying) = (Instant::now(), &results.studying);
    let asked_format = args.to.map(OutputFormat::rows).transpose().map_err(Error::Option)?;
    let format = RowFormat::choose(asked_format, args.output.as_deref()).map_err(Error::Option)?;
    let job = setup::batch_job(rules, results, args)?;
    let mut dataset = job.open(datasets, args.reading.spelling.format)?;
    let options = RowOptions { has_free_rows: !format.is_table(), ..options.clone() };
    let mut layout = job.layout(&options, &dataset.sample)?;
    let study_options = (studying.is_asked() || results.report.is_some()).then(|| studying.options());
    let study = study_options.as_ref().map(|options| job.study(&mut layout, options)).transpose()?;
    warn(&layout.warnings);
    let summary_file = studying.summary.as_deref().map(|path| SummaryFile::create(&job, path, args)).transpose()?;
    let report = results.report.as_deref().map(|path| job.create(Some(path))).transpose()?;

    // Under `--watch`, rows are not written to a terminal, where they would scroll the summary away.
    let rows_to_terminal = args.output.is_none() && io::stdout().is_terminal();
    let writes_rows = !(args.watch && rows_to_terminal);
    let header = RowWriter::new(format, &layout.names, args.reading.raw_text).header();
    // This text decides whether a run can be resumed. It includes the datasets' names, which appear in errors.
    let identity = format!(
        "{:?}",
        (&options, &study_options, format, report.is_some(), datasets, args.reading.spelling.format, args.shard)
    );
    let mut output = Output::open(
        &job,
        args.output.as_deref(),
        args.resume,
        &identity,
        &dataset,
        if writes_rows { &header } else { &[] },
    )?;
    let ((done, notes), counted_before) = (output.resumed(), output.totals().summary.rooms);

    let (meter, has_report) = (dataset.meter.clone(), report.is_some());
    let progress =
        progress_bar(!args.running.quiet && (args.watch || !rows_to_terminal), done, meter.estimated_rooms());
    let producer = batch::RowProducer {
        layout: &layout,
        study: study.as_ref(),
        format,
        with_gallery: has_report,
        with_fingerprints: args.watch,
    };
    // Whoever reads the rows may close the pipe early, but the report and the summary must cover all the rooms.
    let has_more = has_report || summary_file.is_some();
    let despite_closed_pipe = |result| match result {
        Err(error) if has_more && is_closed_pipe(&error) => Ok(()),
        result => result,
    };
    let mut has_missed = false;
    let deliver = |chunk: Chunk, done, notes: &RunNotes| {
        has_missed |= chunk.totals.summary.missed > 0;
        despite_closed_pipe(output.write(if writes_rows { &chunk.text } else { &[] }))?;
        fingerprints.extend(chunk.fingerprints);
        progress.set_length(meter.estimated_rooms().unwrap_or(0));
        progress.set_position(done);
        despite_closed_pipe(output.advance(chunk.totals, done, notes))
    };
    let rooms = (RoomSource::Dataset(&mut dataset), RoomSelection { shard: args.shard, done, notes });
    let ran = job.each_room(&layout, rooms, (|worker, entries| producer.chunk(worker, entries), Chunk::bytes), deliver);
    drop(progress);
    let totals = output.totals().clone();
    let no_rows = if totals.summary.written == 0 { format.no_rows() } else { b"" };
    let (notes, serial) = match ran.and_then(|ran| despite_closed_pipe(output.finish(no_rows)).map(|()| ran)) {
        Err(error) if has_missed && !args.watch && is_closed_pipe(&error) => return Ok(false),
        ran => ran?,
    };
    let seconds = began.elapsed().as_secs_f64();
    let table = study.as_ref().map(|study| SummaryTable::new(study, &totals.tally));
    if let Some((file, table)) = summary_file.zip(table.as_ref()) {
        file.write(&job, table)?;
    }
    if let Some((mut report, table)) = report.zip(table.as_ref()) {
        let ran = FinishedRun {
            job: &job,
            layout: &layout,
            options: &options,
            sample: &dataset.sample,
            shard: args.shard,
            datasets,
        };
        report.write(view::report(&ran, &totals, table).as_bytes())?;
        job.commit(report)?;
    }

    let summary = &totals.summary;
    warn(&notes.warnings);
    if !args.running.quiet {
        let written: Vec<_> = args.output.iter().chain(&studying.summary).chain(&results.report).collect();
        say(&headline(summary.rooms, counted_before, seconds, &written));
        for line in summary.details(&layout, &job.labels(), notes.describe_symbols(&job.rules()[0].tiles)) {
            say(&format!("  {line}"));
        }
        if let Some(table) = table.filter(|_| studying.is_asked() && summary.rooms > 0) {
            say(&format!("\n{}", view::standings(&job, &table)));
        }
    }
    if args.timings {
        let (reading, writing) = (serial.reading.as_secs_f64(), serial.writing.as_secs_f64());
        say(&format!("serial seconds: reading {reading} writing {writing}"));
    }
    let blank = summary.blank_expectations(&layout);
    for field in &blank {
        say(&format!("error: --expect: the field {} is blank in every room, so nothing was checked", quoted(field)));
    }
    Ok(summary.is_clean() && blank.is_empty())
}

/// Formats the summary's first line. `resumed` is how many of the rooms an earlier run finished.
fn headline(rooms: u64, resumed: u64, seconds: f64, written: &[&PathBuf]) -> String {
    let rate = grouped(((rooms - resumed) as f64 / seconds) as u64);
    let resumed = if resumed > 0 { format!(", resumed after {}", grouped(resumed)) } else { String::new() };
    let written: Vec<_> = written.iter().map(|path| path.display().to_string()).collect();
    let written = match &written[..] {
        [] => String::new(),
        [only] => format!("; wrote {only}"),
        [others @ .., last] => format!("; wrote {} and {last}", others.join(", ")),
    };
    format!("{} in {seconds:.2} s ({rate} a second{resumed}){written}", counted(rooms, "room"))
}
