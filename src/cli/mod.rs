//! The command line: flags in, library calls, exit code out.

mod args;
mod check;
mod console;
mod generate;
mod judge;
mod progress;
mod rules;
mod run;
mod setup;
mod show;
mod values;
mod watch;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use args::Command;
use console::{Finished, complain, is_closed_pipe, print, say};

/// The whole of the `roomwalk` program.
pub fn main() -> ExitCode {
    let command = Command::parse();
    let interrupted = || {
        say(if io::IsTerminal::is_terminal(&io::stderr()) { "\r\x1b[2Kinterrupted" } else { "interrupted" });
        crate::batch::tidy_and_exit(130)
    };
    ctrlc::set_handler(interrupted).ok();
    match execute(command) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            complain(&error);
            ExitCode::from(2)
        }
    }
}

fn execute(command: Command) -> Finished {
    match command {
        Command::Run { rule, datasets, results, batch } => {
            run::run(&[(rule, Vec::new())], &datasets, Some(&results), &batch)
        }
        Command::Compare { rules, on, results, batch } => run::run(
            &rules.iter().map(|rule| setup::with_own_params(rule)).collect::<Vec<_>>(),
            &on,
            Some(&results),
            &batch,
        ),
        Command::States { rule, datasets, batch } => run::run(&[(rule, Vec::new())], &datasets, None, &batch),
        Command::Show(args) => show::show(&args),
        Command::Judge { rule, files, check, evaluation } => judge::judge(&rule, &files, check, &evaluation),
        Command::Check { rules, explain, kernel } => check::check(&rules, explain, kernel.unwrap_or_default()),
        Command::Rules { name } => rules::rules(name.as_deref()),
        Command::Generate(args) => generate::generate(&args),
        Command::Schema => print(crate::rule::SCHEMA),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "roomwalk", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}
