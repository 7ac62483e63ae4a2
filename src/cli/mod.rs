//! Implements the command line, which parses flags, calls the library and chooses the exit code.

mod args;
mod check;
mod console;
mod contest;
mod find;
mod generate;
mod interrupt;
mod judge;
mod progress;
mod rules;
mod run;
mod setup;
mod show;
mod stress;
mod summary_file;
mod values;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use args::{Command, OutputFormat, ResultArgs};
use console::{Finished, is_closed_pipe, print, report_error};

use crate::base::error::Error;
use crate::io::batch::Settings;
use crate::io::results::RowOptions;

/// Runs the `roomwalk` program, and returns its exit code.
pub fn main() -> ExitCode {
    let command = Command::parse();
    interrupt::listen();
    // Once glibc has freed a block of this size, it keeps twice as much free memory for reuse (see `mallopt`).
    // Otherwise a search would give its arrays back to the system after every room, and spend a fifth of its time on
    // page faults.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
    let finished = execute(command);
    interrupt::die_if_interrupted();
    match finished {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            report_error(&error);
            ExitCode::from(2)
        }
    }
}

fn execute(command: Command) -> Finished {
    match command {
        Command::Run { rule, datasets, results, batch } if batch.to == Some(OutputFormat::Judge) => {
            contest::write_tests(rule, &datasets, &results, &batch)
        }
        Command::Run { rule, datasets, results, batch } => {
            run::run(&[rule], &datasets, &results, &batch, setup::row_options(&results, &batch))
        }
        Command::Compare { rules, results, .. } if rules.len() == 1 && !results.studying.is_long() => {
            Err(Error::Option("compare needs two rules or more, or a --sweep; for one rule, use `run`".to_owned()))
        }
        Command::Compare { rules, on, same_on, results, batch } => {
            run::run(&rules, &on, &results, &batch, RowOptions { same_on, ..setup::row_options(&results, &batch) })
        }
        Command::States { rule, datasets, with, edges, batch } => {
            let results = ResultArgs::default();
            let options = RowOptions { with, states: true, edges, ..setup::row_options(&results, &batch) };
            run::run(&[rule], &datasets, &results, &batch, options)
        }
        Command::Find(args) => find::find(&args),
        Command::Stress(args) => stress::stress(&args),
        Command::Show(args) => show::show(&args),
        Command::Judge(args) => judge::judge(&args),
        Command::Check { rules, explain, kernel, limits } => {
            let settings =
                Settings { kernel: kernel.unwrap_or_default(), limits: limits.limits(), ..Settings::default() };
            check::check(&rules, explain, &settings)
        }
        Command::Rules { name } => rules::rules(name.as_deref()),
        Command::Generate(args) => generate::generate(&args),
        Command::Schema => print(crate::language::rule::SCHEMA),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "roomwalk", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}
