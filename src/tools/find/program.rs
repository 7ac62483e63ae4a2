//! Runs someone's program on one input, and leaves nothing of it running.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::base::budget::Limits;
use crate::base::error::Error;
use crate::base::text::first_difference;

/// Beyond the length of the right answer.
const MOST_OUTPUT: usize = 1 << 20;
const MOST_COMPLAINT: u64 = 2000;
const LONGEST_NAP: Duration = Duration::from_millis(2);
/// How long a pipe is waited for once the program has ended. Only a process that has left its group could hold it.
const LAST_WORDS: Duration = Duration::from_secs(1);

pub(crate) struct Program<'a> {
    /// The program, then its arguments.
    pub command: &'a [OsString],
    pub time_limit: Duration,
}

pub(crate) struct Failure {
    /// What went wrong, in a few words.
    pub verdict: String,
    pub output: String,
    /// The start of its standard error.
    pub complaint: String,
}

impl Program<'_> {
    /// `None` if it answers as expected, or `limits` are cancelled.
    pub fn check(&self, input: &str, expected: &str, limits: &Limits) -> Result<Option<Failure>, Error> {
        let failed = |source| Error::Io { action: self.cannot_run(), source };
        let mut child = self.start().map_err(failed)?;
        let (mut stdin, input) = (child.stdin.take().expect("it is piped"), input.to_owned());
        // A program may rightly stop reading early.
        std::thread::spawn(move || stdin.write_all(input.as_bytes()).ok());
        let most = MOST_OUTPUT + expected.len();
        // Closing the pipe at the cap ends most programs. The time limit ends the others.
        let output = read_aside(child.stdout.take().expect("it is piped"), most as u64 + 1, false);
        let complaint = read_aside(child.stderr.take().expect("it is piped"), MOST_COMPLAINT, true);

        let status = self.wait(&mut child, limits);
        end(&mut child);
        let [output, complaint] = [output, complaint].map(|bytes| bytes.recv_timeout(LAST_WORDS).unwrap_or_default());
        let is_endless = output.len() > most;
        let [output, complaint] = [output, complaint].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let verdict = match status.map_err(failed)? {
            _ if limits.is_cancelled() => None,
            _ if is_endless => Some("too much output".to_owned()),
            None => Some(format!("no answer in {} s", self.time_limit.as_secs_f64())),
            Some(status) if !status.success() => Some(format!("crash, with {status}")),
            Some(_) => first_difference(expected, &output).map(|difference| format!("wrong answer at {difference}")),
        };
        Ok(verdict.map(|verdict| Failure { verdict, output, complaint }))
    }

    /// With the likely slip, since there is no shell to forgive it.
    fn cannot_run(&self) -> String {
        let name = self.command[0].to_string_lossy();
        let is_file = Path::new(&*name).is_file();
        let hint = match () {
            _ if is_file && !name.contains(std::path::is_separator) => format!(" (a file here is ./{name})"),
            _ if !is_file && name.contains(' ') => " (give a program and its arguments without quotes)".to_owned(),
            _ => String::new(),
        };
        format!("cannot run {name}{hint}")
    }

    fn start(&self) -> io::Result<Child> {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn()
    }

    /// `None` if it is still running.
    fn wait(&self, child: &mut Child, limits: &Limits) -> io::Result<Option<ExitStatus>> {
        let began = Instant::now();
        loop {
            let status = child.try_wait()?;
            if status.is_some() || began.elapsed() > self.time_limit || limits.is_cancelled() {
                return Ok(status);
            }
            std::thread::sleep((began.elapsed() / 8).min(LONGEST_NAP));
        }
    }
}

/// Gives the first `most` bytes. It then closes the pipe, or if it `drains`, throws the rest away.
fn read_aside(mut pipe: impl Read + Send + 'static, most: u64, drains: bool) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.by_ref().take(most).read_to_end(&mut bytes).ok();
        sender.send(bytes).ok();
        if drains {
            io::copy(&mut pipe, &mut io::sink()).ok();
        }
    });
    receiver
}

/// Ends the program, and where there are process groups, all that it has started.
fn end(child: &mut Child) {
    #[cfg(unix)]
    nix::sys::signal::killpg(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGKILL).ok();
    child.kill().ok();
    child.wait().ok();
}
