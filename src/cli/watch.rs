//! Implements `--watch`. It polls by path, so an editor that saves by renaming needs no special case.

use std::path::PathBuf;
use std::time::Duration;

use super::console::{Finished, is_closed_pipe, report_error, say};
use super::setup::split_params;
use crate::base::error::Error;
use crate::io::dataset::{FileStamp, Format, list_files};
use crate::language::rule::rule_path;

const POLL_EVERY: Duration = Duration::from_millis(100);

/// Calls `run` now and after every change. It ends only by Ctrl-C or a closed pipe.
pub(super) fn watch(rules: &[String], datasets: &[PathBuf], mut run: impl FnMut() -> Finished) -> Finished {
    if datasets.iter().any(|dataset| dataset.as_os_str() == "-") {
        return Err(Error::Option("--watch needs files: standard input can be read only once".to_owned()));
    }
    let rule_files: Vec<_> =
        rules.iter().filter_map(|rule| rule_path(split_params(rule).0)).map(PathBuf::from).collect();
    let look = || -> Vec<_> {
        let files = list_files(datasets, Some(Format::Csv), &mut Vec::new()).unwrap_or_default();
        files.iter().chain(&rule_files).map(|path| (path.clone(), FileStamp::of(path))).collect()
    };
    let mut seen = look();
    loop {
        match run() {
            Err(error) if is_closed_pipe(&error) => return Err(error),
            Err(error) => report_error(&error),
            Ok(_) => {}
        }
        say("watching for changes; Ctrl-C ends\n");
        // A change counts only once two polls in a row agree, so that a file is not read half saved.
        let mut last = seen.clone();
        seen = loop {
            std::thread::sleep(POLL_EVERY);
            let now = look();
            if now != seen && now == last {
                break now;
            }
            last = now;
        };
    }
}
