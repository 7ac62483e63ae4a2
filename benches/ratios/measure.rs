//! Times programs side by side, and checks that they give the same answers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const MIN_ROUNDS: usize = 3;
const MAX_ROUNDS: usize = 15;
const SECONDS_A_ROW: f64 = 5.0;

#[derive(Clone)]
pub struct Program {
    executable: PathBuf,
    arguments: Vec<String>,
    pub dataset: PathBuf,
    /// The columns in which it must agree with the first program, where that is not all that it writes.
    agreed: Option<&'static [&'static str]>,
}

impl Program {
    /// `rule` is in `benches/rules/`, or built in.
    pub fn roomwalk(rule: &str, dataset: &Path, options: &[&str]) -> Self {
        let file = format!("{}/benches/rules/{rule}.yaml", env!("CARGO_MANIFEST_DIR"));
        let rule = if Path::new(&file).exists() { &file } else { rule };
        let arguments = ["run", rule, "-q"].iter().chain(options).map(|&argument| argument.to_owned()).collect();
        Self { executable: env!("CARGO_BIN_EXE_roomwalk").into(), arguments, dataset: dataset.to_owned(), agreed: None }
    }

    /// The same with another command, such as `states`.
    pub fn under(mut self, command: &str) -> Self {
        command.clone_into(&mut self.arguments[0]);
        self
    }

    /// The same run by another build of roomwalk.
    pub fn by(&self, executable: PathBuf) -> Self {
        Self { executable, ..self.clone() }
    }

    pub fn agreeing_in(self, columns: &'static [&'static str]) -> Self {
        Self { agreed: Some(columns), ..self }
    }

    /// A peer is this executable again, so that it too pays for starting a process.
    pub fn peer(rule: &str, peer: &str, dataset: &Path) -> Self {
        let arguments = ["--peer", rule, peer].map(str::to_owned).into();
        Self { executable: std::env::current_exe().unwrap(), arguments, dataset: dataset.to_owned(), agreed: None }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.executable);
        command.args(&self.arguments).arg(&self.dataset).stdout(std::fs::File::create(self.results()).unwrap());
        command
    }

    fn results(&self) -> PathBuf {
        self.dataset.with_file_name("results.csv")
    }

    pub fn seconds(&self) -> f64 {
        let (mut command, began) = (self.command(), Instant::now());
        assert!(command.status().unwrap().success(), "{command:?} failed");
        began.elapsed().as_secs_f64()
    }

    pub fn answers(&self) -> Vec<BTreeMap<String, String>> {
        csv::Reader::from_path(self.results()).unwrap().deserialize().map(Result::unwrap).collect()
    }
}

/// The median seconds of each program. They take turns, so that a slow spell of the machine falls on all.
///
/// Programs on the first one's rooms, in any format, must agree with it.
pub fn side_by_side(programs: &[Program]) -> Vec<f64> {
    let (mut times, mut ours, began) = (vec![Vec::new(); programs.len()], None, Instant::now());
    for round in 0..MAX_ROUNDS {
        if round >= MIN_ROUNDS && began.elapsed().as_secs_f64() > SECONDS_A_ROW {
            break;
        }
        for (program, times) in programs.iter().zip(&mut times) {
            times.push(program.seconds());
            if round == 0 && program.dataset.file_prefix() == programs[0].dataset.file_prefix() {
                let theirs = program.answers();
                let ours = ours.get_or_insert_with(|| theirs.clone());
                let columns =
                    program.agreed.map_or_else(|| theirs[0].keys().map(String::as_str).collect(), <[_]>::to_vec);
                for column in columns {
                    assert_eq!(ours.len(), theirs.len());
                    for (ours, theirs) in ours.iter().zip(&theirs) {
                        assert!(ours[column] == theirs[column], "{ours:?} is not {theirs:?}");
                    }
                }
            }
        }
    }
    times.into_iter().map(median).collect()
}

pub fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

/// The whole process's peak resident memory. Zero where there is no `/proc`.
pub fn peak_bytes(program: &Program) -> f64 {
    let (mut child, mut peak) = (program.command().spawn().unwrap(), 0.0);
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
        peak = kilobytes.map_or(peak, |kilobytes| 1024.0 * kilobytes);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    peak
}
