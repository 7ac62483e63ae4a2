//! Runs a user's program on one input, and afterwards kills every process that it started.
//!
//! Its three standard streams are temporary files, as they are at most contest judges. With pipes, a child process
//! could keep one open, and nothing would show where the program's own output ends.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use crate::base::budget::Limits;
use crate::base::error::Error;
use crate::base::text::first_difference;

/// The number of bytes that a program may write beyond the length of the right answer.
const MAX_OUTPUT: u64 = 1 << 20;
const MAX_STDERR: u64 = 2000;
/// How often a running program's output is measured, and the run checked for cancellation.
const CHECK_INTERVAL: Duration = Duration::from_millis(2);

pub(crate) struct UserProgram<'a> {
    /// The program, then its arguments.
    pub command: &'a [OsString],
    pub time_limit: Duration,
}

pub(crate) struct ProgramFailure {
    /// A few words that say what went wrong.
    pub verdict: String,
    pub output: String,
    /// The start of its standard error.
    pub complaint: String,
}

impl UserProgram<'_> {
    /// Runs the program on `input`, and describes its failure. Returns `None` if it answers as expected, or the run is
    /// cancelled.
    pub fn check(&self, input: &str, expected: &str, limits: &Limits) -> Result<Option<ProgramFailure>, Error> {
        let no_file = Error::writing("a temporary file");
        let streams = Streams::new(input).map_err(&no_file)?;
        let failed = |source| Error::Io { action: self.cannot_run(), source };
        let mut child = self.start(&streams).map_err(failed)?;
        let max_output = MAX_OUTPUT + expected.len() as u64;
        let status = self.wait(&mut child, &streams, max_output, limits);
        end(&mut child);
        let is_endless = length(&streams.output) > max_output;
        let output = beginning(&streams.output, max_output).map_err(&no_file)?;
        let complaint = beginning(&streams.complaint, MAX_STDERR).map_err(&no_file)?;
        let verdict = match status.map_err(failed)? {
            _ if limits.is_cancelled() => None,
            _ if is_endless => Some("too much output".to_owned()),
            None => Some(format!("no answer in {} s", self.time_limit.as_secs_f64())),
            Some(status) if !status.success() => Some(format!("crash, with {status}")),
            Some(_) => first_difference(expected, &output).map(|difference| format!("wrong answer at {difference}")),
        };
        Ok(verdict.map(|verdict| ProgramFailure { verdict, output, complaint }))
    }

    /// Builds the "cannot run" message, with a hint about a missing `./` or extra quotes.
    fn cannot_run(&self) -> String {
        let name = self.command[0].to_string_lossy();
        let is_file = Path::new(&*name).is_file();
        let hint = if is_file && !name.contains(std::path::is_separator) {
            format!(" (a file here is ./{name})")
        } else if !is_file && name.contains(' ') {
            " (give a program and its arguments without quotes)".to_owned()
        } else {
            String::new()
        };
        format!("cannot run {name}{hint}")
    }

    fn start(&self, streams: &Streams) -> io::Result<Child> {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        command.stdin(streams.input.try_clone()?);
        command.stdout(streams.output.try_clone()?);
        command.stderr(streams.complaint.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn()
    }

    /// Waits until the program exits. Returns `None` if it is still running when it passes a limit or the run is
    /// cancelled.
    fn wait(
        &self,
        child: &mut Child,
        streams: &Streams,
        max_output: u64,
        limits: &Limits,
    ) -> io::Result<Option<ExitStatus>> {
        let began = Instant::now();
        loop {
            let status = child.wait_timeout(CHECK_INTERVAL)?;
            let is_over = began.elapsed() > self.time_limit || length(&streams.output) > max_output;
            if status.is_some() || is_over || limits.is_cancelled() {
                return Ok(status);
            }
            // A program may write any amount to standard error, but only the beginning is kept on the disk.
            if length(&streams.complaint) > MAX_OUTPUT {
                streams.complaint.set_len(MAX_STDERR)?;
            }
        }
    }
}

struct Streams {
    input: File,
    output: File,
    complaint: File,
}

impl Streams {
    fn new(text: &str) -> io::Result<Self> {
        let mut input = tempfile::tempfile()?;
        input.write_all(text.as_bytes())?;
        input.rewind()?;
        Ok(Self { input, output: tempfile::tempfile()?, complaint: tempfile::tempfile()? })
    }
}

fn length(file: &File) -> u64 {
    file.metadata().map_or(0, |about| about.len())
}

fn beginning(mut file: &File, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Kills the program, and on systems with process groups, every process that it started.
fn end(child: &mut Child) {
    #[cfg(unix)]
    nix::sys::signal::killpg(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGKILL).ok();
    child.kill().ok();
    child.wait().ok();
}
