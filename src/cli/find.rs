//! `find`.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::args::{Find, Plans, Reading};
use super::console::{Finished, say, warn};
use super::progress::Progress;
use super::{interrupt, setup};
use crate::base::error::Error;
use crate::base::text::{counted, grouped, listed, printable};
use crate::base::value::Type;
use crate::io::batch::{Job, Staged, Worker, pipeline, refuse_overwriting};
use crate::io::dataset::{Dataset, Record, Sample};
use crate::io::results::{Layout, RowFormat, RowOptions, RowWriter};
use crate::tools::find::{Criteria, Scope, Search, read_given};

const USUAL_TRIES: u64 = 200_000;

pub(super) fn find(args: &Find) -> Finished {
    let (began, shaping) = (Instant::now(), &args.shaping);
    let format = RowFormat::choose(args.to, args.output.as_deref()).map_err(Error::Option)?;
    let named: Vec<_> = args.rules.iter().map(|rule| setup::with_own_params(rule)).collect();
    let reading = Reading { spelling: args.spelling.clone(), ..Reading::default() };
    let mut job = setup::job(&named, &args.evaluation, &reading, &Plans::default(), &[])?;
    let mut scope = Scope::new(&job, &shaping.wishes(), None).map_err(Error::Option)?;
    let (mut given, mut inputs) = (Vec::new(), Vec::new());
    if args.from.is_empty() {
        scope = scope.for_new_rooms(None).map_err(Error::Option)?;
    } else {
        let mut dataset = Dataset::open(&args.from, args.spelling.format, &job.dialect)?;
        warn(&dataset.warnings);
        given = read_given(&job, &mut scope, &mut dataset)?;
        inputs = dataset.files;
    }
    job = job.for_own_rooms()?;
    let options = RowOptions {
        with: args.with.clone(),
        keep: scope.fields.clone(),
        condition: shaping.condition.clone(),
        same_on: args.same_on.clone(),
        ..RowOptions::default()
    };
    let sample = Sample::of(&scope.fields);
    // What only the written rows show is not worked out for every candidate.
    let mut asked = job.layout(&RowOptions { with: Vec::new(), ..options.clone() }, &sample)?;
    let shown = job.layout(&options, &sample)?;
    warn(&shown.warnings);
    let mut objective =
        |option, text: &str| asked.expression(option, text, Type::Decimal, &job.rules()).map_err(Error::Rule);
    let objective = match (&args.maximize, &args.minimize) {
        (Some(text), _) => Some((objective("--maximize", text)?, 1.0)),
        (_, Some(text)) => Some((objective("--minimize", text)?, -1.0)),
        _ => None,
    };
    let inputs = inputs.iter().map(PathBuf::as_path).chain(setup::rule_files(&named));
    refuse_overwriting(args.output.as_deref().unwrap_or(Path::new("-")), inputs)?;
    let mut output = Staged::create(args.output.as_deref())?;

    job.settings.limits.cancel = Some(interrupt::flag());
    let (tries, criteria) = (shaping.tries.unwrap_or(USUAL_TRIES), Criteria::new(&job, &asked, objective));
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
    let found = pipeline::pool(args.evaluation.threads)?.install(|| search.run(args.count as usize, tries));
    let (tried, is_short) = (search.tried.load(Relaxed), (found.len() as u64) < args.count);
    let (mut notes, unplaced) = (criteria.notes(is_short), scope.unplaced(&job.rules()));
    if is_short && !unplaced.is_empty() {
        notes.push(format!("no room had {}; see --paint and --marks", listed(unplaced)));
    }
    drop(bar);

    job.settings.limits.cancel = None;
    let records = found.iter().map(|design| design.record(&scope, args.evaluation.origin.unwrap_or(0)));
    output.write(&rows(&job, &shown, format, records))?;
    output.write(if found.is_empty() { format.no_rows() } else { b"" })?;
    output.commit()?;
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

/// The results are those of the text that is written, as `run` would give them.
fn rows<'r>(job: &Job, layout: &Layout, format: RowFormat, records: impl Iterator<Item = Record<'r>>) -> Vec<u8> {
    let writer = || RowWriter::new(format, &layout.names, false);
    let (mut worker, mut rows) = (Worker::new(job, layout), writer());
    for (position, record) in (0..).zip(records) {
        rows.write(layout.data(&worker.evaluate(&record, Path::new("."), position, || None)));
    }
    [writer().header(), rows.finish()].concat()
}
