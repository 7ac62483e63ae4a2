//! Each remedy that a message offers makes the file run.

use crate::support::{Scratch, repository};

/// A file and its content, the options that it is first run with, and the steps of its first room under each remedy in
/// turn. A remedy with a placeholder, such as `NAME`, has that filled in as given.
const CASES: [(&str, &str, &str, &[&str]); 22] = [
    ("r.csv", "maze\nS#G/...\n", "NAME=maze", &["4", "-"]),
    ("r.csv", "S,#,G\n.,.,.\n", "", &["-", "4"]),
    ("r.csv", "S#G\n...\n", "", &["4"]),
    ("r.txt", "id,grid\na,S#G/...\n", "", &["4"]),
    ("r.txt", "+--+--+\n|S  G |\n+--+--+\n", "", &["2"]),
    ("r.txt", "S#G\n..\n", "SYMBOL=.", &["4"]),
    ("r.txt", "S?G\n...\n", "", &["2", "2"]),
    ("r.txt", "SXG\n...\n###\n", "", &["4", "2"]),
    ("r.txt", "2 2\n0 0\n0 0\n", "--start top-left --goal bottom-right --tile floor=2", &["2", "3"]),
    ("r.csv", "grid,start,goal\n101/111,0 0,0 2\n", "", &["4"]),
    ("r.csv", "grid,start,goal\n\"[[true,false,true],[true,true,true]]\",0 0,0 2\n", "", &["4"]),
    ("r.csv", "grid,start,goal\n.#./...,0 0,2 0\n", "", &["4"]),
    ("r.csv", "grid,start,goal\n.#./...,1 1,1 3\n", "", &["4"]),
    ("r.csv", "grid,start,goal\n.#./...,1 0,1 1\n", "--xy", &["1"]),
    ("r.csv", "grid,obstacles\nS#G/...,1 0\n", "", &["4"]),
    ("r.csv", "rows,cols,obstacles,start_x,start_y,goal_x,goal_y\n3,3,1 0,0,0,2,0\n", "", &["4", "2"]),
    ("r.csv", "rows,cols,walls,start,goal\n2,3,0 1,0 0,0 2\n", "", &["4", "2"]),
    ("r.json", r#"{"train": [{"grid": "SG"}], "test": [{"grid": "S.G"}]}"#, "", &["1"]),
    ("r.json", r#"{"grid": "S.G", "log": [{"n": 1, "went": "E"}, {"n": 2, "went": "E"}]}"#, "--replay log", &["2"]),
    ("map-own-letter.map", "", "--start top-left --goal top-right", &["4", "8"]),
    ("editor-layers.json", "", "--start top-left --goal top-right", &["4"]),
    ("stack.npz", "", "", &["4"]),
];

#[test]
fn following_a_remedy_makes_the_file_run() {
    for (name, content, options, answers) in CASES {
        let scratch = Scratch::new();
        match content {
            "" => scratch.write(name, std::fs::read(repository(&format!("tests/inputs/{name}"))).unwrap()),
            _ => scratch.write(name, content),
        };
        let (placeholder, value) =
            options.split_once('=').filter(|_| !options.starts_with('-')).unwrap_or(("NAME", ""));
        let options = if value.is_empty() { options } else { "" };
        let run = |options: &str| {
            scratch
                .run(&["run", "four-way", name, "-q"].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>())
        };
        let refused = run(options);
        let message = refused.rows().first().map_or(refused.stderr.clone(), |row| row["error"].clone());
        let remedies: Vec<_> = message.split('`').filter(|part| part.starts_with("--")).collect();
        assert_eq!(remedies.len(), answers.len(), "{content}: {message}");
        // A dash stands for a remedy that is offered for another kind of file.
        for (remedy, steps) in remedies.into_iter().zip(answers).filter(|(_, steps)| **steps != "-") {
            // An option that is already there is replaced, or left out.
            let is_replaced = remedy.starts_with("--replay") || options == remedy;
            let added = if options == remedy { String::new() } else { remedy.replace(placeholder, value) };
            let done = run(&format!("{} {added}", if is_replaced { "" } else { options }));
            assert_eq!(
                (done.code, done.column("steps").first().map(String::as_str)),
                (0, Some(*steps)),
                "{message}: {done:?}"
            );
        }
    }
}
