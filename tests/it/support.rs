//! Runs the program in a scratch folder and reads what it wrote.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_roomwalk");

pub type Row = BTreeMap<String, String>;

/// The absolute path of a file of this repository.
pub fn repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).display().to_string()
}

/// Settings for a property test that gives the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// A temporary folder that commands run in.
pub struct Scratch(tempfile::TempDir);

#[derive(Debug)]
pub struct Done {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Done {
        self.pipe(arguments, "")
    }

    /// Runs a line of bash, in which `roomwalk` is the program.
    pub fn sh(&self, script: &str) -> Done {
        let path = format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command.args(["-c", script]).env("PATH", path).current_dir(self.0.path()).stdin(Stdio::null());
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Done { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    /// Runs with `input` on standard input.
    pub fn pipe(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Done {
        let mut command = self.command(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        // The program may rightly stop reading early.
        std::thread::spawn(move || stdin.write_all(&input).ok());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Done { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Done {
    /// Standard output as CSV.
    pub fn rows(&self) -> Vec<Row> {
        rows(&self.stdout)
    }

    /// Asserts that a room or the run was refused, in words that hold each of these.
    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(self.code > 0 && words.iter().all(|word| said.contains(word)), "{words:?} in {self:#?}");
    }

    /// Asserts that the run succeeded, with these values in a column.
    #[track_caller]
    pub fn assert_column(&self, name: &str, values: &[&str]) {
        assert_eq!(self.code, 0, "{self:#?}");
        assert_eq!(self.column(name), values, "{self:#?}");
    }

    pub fn column(&self, name: &str) -> Vec<String> {
        self.rows().iter().map(|row| row[name].clone()).collect()
    }
}

pub fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}
