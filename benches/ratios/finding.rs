//! How good the rooms are that `find` gives, beside the best of as many random ones, and how fast it tries them.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::time::Instant;

const PROGRAM: &str = env!("CARGO_BIN_EXE_roomwalk");
const SEEDS: u64 = 5;

struct Quest {
    rules: &'static [&'static str],
    size: &'static str,
    marks: &'static str,
    condition: &'static str,
    /// A column.
    objective: &'static str,
    tries: u64,
}

fn quests() -> Vec<Quest> {
    let longest =
        |rules, size| Quest { rules, size, marks: "SG", condition: "true", objective: "steps", tries: 5_000_000 };
    let needs_mechanic = "a_goal and b_unreachable and a_best_paths == 1";
    let narrow =
        |rules| Quest { condition: needs_mechanic, objective: "a_steps", tries: 200_000, ..longest(rules, "8x8") };
    vec![
        longest(&["four-way"], "8x8"),
        longest(&["four-way"], "10x10"),
        longest(&["four-way"], "12x12"),
        longest(&["turn-and-advance"], "8x8"),
        narrow(&["break-walls", "four-way"]),
        narrow(&["knight", "four-way"]),
        Quest { marks: "SGaAbB", tries: 200_000, ..longest(&["keys-and-doors"], "8x8") },
        Quest { marks: "SGM", tries: 200_000, ..longest(&["minotaur"], "6x6") },
        Quest { marks: "@$$..", tries: 200_000, ..longest(&["sokoban"], "6x6") },
    ]
}

impl Quest {
    /// The greatest objective among the rows that a command writes.
    fn best(&self, command: &mut Command) -> u64 {
        let written = command.args(["--where", self.condition, "-q"]).output().unwrap().stdout;
        let rows = csv::Reader::from_reader(&written[..]).into_deserialize::<BTreeMap<String, String>>();
        rows.filter_map(|row| row.unwrap()[self.objective].parse().ok()).max().unwrap_or(0)
    }

    /// The objective is that of the written room, evaluated afresh.
    fn found(&self, seed: u64, options: &[&str]) -> u64 {
        let (tries, seed) = (self.tries.to_string(), seed.to_string());
        let shaping = [
            "--size",
            self.size,
            "--marks",
            self.marks,
            "--maximize",
            self.objective,
            "--tries",
            &tries,
            "--seed",
            &seed,
        ];
        self.best(Command::new(PROGRAM).arg("find").args(self.rules).args(shaping).args(options))
    }

    fn by_chance(&self) -> u64 {
        let shaping = ["--size", self.size, "--marks", self.marks, "--rule", self.rules[0], "--walls", "0.3"];
        let mut generate = Command::new(PROGRAM);
        generate.args(["generate", "scatter", "--count", &self.tries.to_string()]).args(shaping);
        let mut rooms = generate.stdout(Stdio::piped()).spawn().unwrap();
        let command = if self.rules.len() > 1 {
            [&["compare"], self.rules, &["--on", "-"]]
        } else {
            [&["run"], self.rules, &["-"]]
        };
        let best = self.best(Command::new(PROGRAM).args(command.concat()).stdin(rooms.stdout.take().unwrap()));
        rooms.wait().unwrap();
        best
    }
}

pub fn report() {
    println!("\n| rules | rooms | tries | found, with five seeds | best random room |\n|---|---|--:|---|--:|");
    let quests = quests();
    for quest in &quests {
        let found: Vec<_> = (0..SEEDS).map(|seed| quest.found(seed, &[]).to_string()).collect();
        let Quest { rules, size, marks, tries, .. } = quest;
        println!(
            "| `{}` | {size}, `{marks}` | {tries} | {} | {} |",
            rules.join("`, `"),
            found.join(", "),
            quest.by_chance()
        );
    }
    let began = Instant::now();
    quests[0].found(0, &["-j", "1"]);
    println!(
        "\n{:.0} tries a second on one thread, in the first row",
        quests[0].tries as f64 / began.elapsed().as_secs_f64()
    );
}
