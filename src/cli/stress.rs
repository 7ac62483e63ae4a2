//! Implements `stress`, which looks for an input on which a contest program disagrees with the rule.

use std::path::Path;

use super::args::StressArgs;
use super::console::{Finished, print_verdict, say};
use super::progress::progress_bar;
use super::{interrupt, setup};
use crate::base::error::Error;
use crate::base::text::{brief, counted, printable_lines};
use crate::io::batch::{Contest, pipeline};
use crate::io::dataset::{ReadOptions, Sample};
use crate::io::results::RowOptions;
use crate::tools::find::{SearchScope, Stress, UserProgram};

const DEFAULT_TRIES: u64 = 2000;
/// The limit on how much of each answer, and of the program's standard error, is shown.
const MAX_SHOWN: usize = 2000;

pub(super) fn stress(args: &StressArgs) -> Finished {
    let (rule, shaping, running) = (setup::load_with_params(&args.rule)?, &args.shaping, &args.running);
    let mut settings = setup::settings(&args.evaluation, ReadOptions::default());
    settings.threads = running.threads;
    settings.limits.cancel = Some(interrupt::flag());
    let job = setup::job(vec![rule], settings)?;
    let judge = Contest::layout_of(&job)?;
    let scope =
        SearchScope::new(&job, &shaping.room_options(), Some(judge)).and_then(|scope| scope.for_new_rooms(Some(judge)));
    let scope = scope.map_err(Error::Option)?;
    let options =
        RowOptions { keep: scope.fields.clone(), condition: shaping.condition.clone(), ..RowOptions::default() };
    let contest = Contest::new(&job, &options, &Sample::of(&scope.fields))?;
    job.also_reads(args.program.iter().map(Path::new).filter(|path| path.is_file()));
    let output = args.output.as_deref().map(|path| job.create(Some(path))).transpose()?;

    let program = UserProgram { command: &args.program, time_limit: args.time_limit };
    let (tries, stress) =
        (shaping.tries.unwrap_or(DEFAULT_TRIES), Stress::new(&job, &contest, &scope, &program, shaping.seed));
    let bar = progress_bar(!running.quiet, 0, Some(tries));
    let broken = pipeline::pool(running.threads)?.install(|| stress.run(tries, |done| bar.set_position(done)))?;
    drop(bar);

    let Some(broken) = broken else { return passed(&stress, running.quiet || job.settings.limits.is_cancelled()) };
    if let Some(mut output) = output {
        output.write(broken.test.input.as_bytes())?;
        job.commit(output)?;
    }
    let section =
        |title: &str, text: &str| format!("--- {title}\n{}\n", printable_lines(&brief(text.trim_end(), MAX_SHOWN)));
    let (test, failure) = (&broken.test, &broken.failure);
    let mut text =
        format!("{}\n--- input\n{}\n", printable_lines(&failure.verdict), printable_lines(test.input.trim_end()));
    text += &(section("the rule's answer", &test.output) + &section("the program's answer", &failure.output));
    if !failure.complaint.is_empty() {
        text += &section("its standard error", &failure.complaint);
    }
    print_verdict(&text)?;
    Ok(false)
}

/// Reports that no failing input was found. It is an error if the program was never run, since nothing was tested.
fn passed(stress: &Stress, is_quiet: bool) -> Finished {
    let passed_over = stress.passed_over.note("did not meet --where or made no test");
    if stress.passed() == 0 {
        let why = passed_over.as_deref().unwrap_or("no room was tried");
        return Err(Error::Option(format!("the program was never run: {why}")));
    }
    if !is_quiet {
        say(&format!("the program answers all of {} as the rule does", counted(stress.passed(), "different input")));
        if let Some(note) = &passed_over {
            say(&format!("  {}", printable_lines(note)));
        }
    }
    Ok(true)
}
