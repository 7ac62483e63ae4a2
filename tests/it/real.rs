//! Other people's rooms with published answers. They are not in the repository, so these tests run only on request.

use crate::support::{Done, Row, Scratch, repository, rows};

fn real(path: &str) -> String {
    repository(&format!("../shared/real/{path}"))
}

fn read(path: &str) -> String {
    std::fs::read_to_string(real(path)).unwrap()
}

/// The names in a folder that end in `suffix`, without it.
fn stems(folder: &str, suffix: &str) -> Vec<String> {
    let names = std::fs::read_dir(real(folder)).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter_map(|name| Some(name.strip_suffix(suffix)?.to_owned())).collect()
}

/// `options` has spaces between its arguments.
fn run(rule: &str, dataset: &str, options: &str) -> Done {
    let dataset = real(dataset);
    let arguments: Vec<_> = ["run", rule, &dataset].into_iter().chain(options.split_whitespace()).collect();
    Scratch::new().run(&arguments)
}

fn published(table: &[Row], column: &str) -> Vec<String> {
    table.iter().map(|row| row[column].clone()).collect()
}

#[test]
#[ignore = "needs ../shared/real"]
fn baekjoon_answers() {
    let cases = stems("boj", ".in");
    assert_eq!(cases.len(), 15);
    for case in cases {
        let rule = match case.split('-').next().unwrap() {
            "13901" => "cycle-on-block",
            "1726" => "turn-and-advance",
            _ => "robot-vacuum",
        };
        let done = Scratch::new().run(&["judge", rule, &real(&format!("boj/{case}.in"))]);
        assert_eq!(done.stdout.trim(), read(&format!("boj/{case}.out")).trim(), "{case}");
    }
}

#[test]
#[ignore = "needs ../shared/real"]
fn advent_of_code_examples() {
    let answers = rows(&read("aoc/answers.csv"));
    let mut checked = 0;
    for (day, part, rule, options, column) in [
        ("2021-15", "part1", "terrain", "", "cost"),
        ("2022-12", "part1", "hill-climb", "", "steps"),
        ("2023-16", "part1", "light-beam", "", "cells"),
        ("2023-17", "part1", "crucible", "", "cost"),
        ("2023-17", "part2", "crucible", "--set shortest=4 --set longest=10", "cost"),
        ("2024-06", "part1", "guard-patrol", "", "visited"),
        ("2024-16", "part1", "costly-turns", "--tile goal=E", "cost"),
    ] {
        for answer in answers.iter().filter(|answer| answer["file"].starts_with(day) && !answer[part].is_empty()) {
            let done = run(rule, &format!("aoc/{}", answer["file"]), options);
            assert_eq!(done.column(column), [answer[part].clone()], "{answer:?} {done:?}");
            checked += 1;
        }
    }
    assert_eq!(checked, 13);

    // The second part of the hill starts from every lowest cell.
    let hill = read("aoc/2022-12-0.txt");
    let lowest = hill
        .lines()
        .enumerate()
        .flat_map(|(row, line)| line.match_indices(['a', 'S']).map(move |(col, _)| format!("{row},{col}")));
    let options = format!("--start {}", lowest.collect::<Vec<_>>().join(";"));
    assert_eq!(run("hill-climb", "aoc/2022-12-0.txt", &options).column("steps"), ["29"]);
}

/// Each case of a UVa sample: the numbers of its first line, and its rows with `/` between them.
fn uva_cases(name: &str) -> Vec<(Vec<usize>, String)> {
    let (text, mut cases) = (read(name), Vec::new());
    let mut lines = text.lines();
    while let Some(line) = lines.next().filter(|line| !line.starts_with('0')) {
        let numbers: Vec<usize> = line.split_whitespace().map(|number| number.parse().unwrap()).collect();
        let grid = lines.by_ref().take(numbers[0]).collect::<Vec<_>>().join("/");
        cases.push((numbers, grid));
    }
    cases
}

#[test]
#[ignore = "needs ../shared/real"]
fn uva_samples() {
    let answers = |rule, sample| {
        let room = |(numbers, grid): &(Vec<usize>, String)| {
            format!("{grid},{}\n", numbers.get(2).map_or(String::new(), |col| format!("1 {col}")))
        };
        let rooms: String = uva_cases(sample).iter().map(room).collect();
        Scratch::new().pipe(&["run", rule, "-", "--origin", "1"], format!("grid,start\n{rooms}")).rows()
    };
    let time = |row: &Row| match &*row["outcome"] {
        "unreachable" => "destination not reachable".to_owned(),
        _ => format!("minimum time = {} sec", row["steps"]),
    };
    let expected = read("uva/10047-sample.out");
    let expected: Vec<_> = expected.lines().filter(|line| line.starts_with(['d', 'm'])).collect();
    assert_eq!(answers("monocycle", "uva/10047-sample.in").iter().map(time).collect::<Vec<_>>(), expected);

    let walk = |row: &Row| match (row["visited"].parse::<u32>().unwrap(), row["period"].parse::<u32>()) {
        (cells, Ok(period)) => format!("{} step(s) before a loop of {period} step(s)", cells - period),
        (cells, Err(_)) => format!("{cells} step(s) to exit"),
    };
    let walks: Vec<_> = answers("follow-arrows", "uva/10116-sample.in").iter().map(walk).collect();
    assert_eq!(walks, read("uva/10116-sample.out").lines().collect::<Vec<_>>());
}

/// Half of the last published digit of the longest path, and what the nine places of `octile`'s diagonal add.
const TOLERANCES: [(&str, &str); 11] = [
    ("16room_000.map", "0.00051"),
    ("Berlin_0_256.map", "0.0000002"),
    ("arena.map", "0.0000501"),
    ("den312d.map", "0.00051"),
    ("lak303d.map", "0.00051"),
    ("maze-32-32-2-random-1", "0.0000001"),
    ("maze512-1-0.map", "0"),
    ("maze512-32-0.map", "0.005001"),
    ("random-32-32-20-random-1", "0.0000001"),
    ("random512-10-0.map", "0.00051"),
    ("room-32-32-4-random-1", "0.0000001"),
];

#[test]
#[ignore = "needs ../shared/real"]
fn moving_ai_lengths() {
    assert_eq!(stems("movingai", ".scen").len(), TOLERANCES.len() + 1);
    for (name, tolerance) in TOLERANCES {
        let options = format!("--shard 7/53 --expect cost=optimal --tolerance {tolerance}");
        let done = run("octile", &format!("movingai/{name}.scen"), &options);
        let matches = done.column("matches");
        assert!(matches.len() >= 3 && matches.iter().all(|matches| matches == "true"), "{name}: {}", done.stderr);
    }
}

/// This scenario does not quite fit its map: some queries start or end in water, in trees or out of bounds.
#[test]
#[ignore = "needs ../shared/real"]
fn moving_ai_battleground_lengths() {
    let options = "--keep optimal --expect cost=optimal --tolerance 0.005001";
    let all = run("octile", "movingai/battleground.map.scen", options).rows();
    let missed: Vec<_> = all.iter().filter(|row| row["matches"] == "false").collect();
    assert_eq!((all.len(), missed.len()), (1237, 62));
    for row in missed.iter().filter(|row| row["outcome"] == "goal") {
        let excess = row["cost"].parse::<f64>().unwrap() - row["optimal"].parse::<f64>().unwrap();
        assert!((0.5..1.5).contains(&excess), "{row:?}");
    }
}

#[test]
#[ignore = "needs ../shared/real"]
fn sokoban_move_counts() {
    let expected = published(&rows(&read("sokoban-696/optimal.csv")), "optimal_moves");
    assert_eq!(expected.len(), 99);
    assert_eq!(run("sokoban", "sokoban-696/levels.xsb", "").column("steps"), expected);
}

#[test]
#[ignore = "needs ../shared/real"]
fn boxoban_move_counts() {
    let expected = published(&rows(&read("boxoban/unfiltered-test-astar-first100.csv")), "Steps");
    let levels = read("boxoban/unfiltered-test-000.txt");
    let first_hundred = levels.split("; 100\n").next().unwrap();
    assert_eq!(expected.len(), 100);
    assert_eq!(
        Scratch::new().pipe(&["run", "sokoban", "-", "--format", "text"], first_hundred).column("steps"),
        expected
    );
}

#[test]
#[ignore = "needs ../shared/real"]
fn micromouse_mazes() {
    fn read_all(path: &str) -> Done {
        run("four-way", path, "--format micromouse")
    }
    let all = ["micromouse/classic", "micromouse/halfsize"].map(read_all);
    assert!(all.iter().all(|done| done.code == 0), "{all:?}");
    assert_eq!(all.iter().map(|done| done.rows().len()).sum::<usize>(), 39);
    let lengths = rows(&read("micromouse/published.csv"));
    assert_eq!(lengths.len(), 2);
    for maze in lengths {
        // The wall between two cells is a cell too.
        let steps = 2 * maze["shortest_cell_moves"].parse::<u32>().unwrap();
        assert_eq!(read_all(&format!("micromouse/{}", maze["file"])).column("steps"), [steps.to_string()]);
    }
}

#[test]
#[ignore = "needs ../shared/real"]
fn layouts_are_read_or_refused() {
    let letters = "--format sheet --tile wall=X --tile floor=O --tile start=A --tile goal=B";
    let tiled = "--format sheet --tile floor=-1..-1 --tile wall=0..999 --start top-left";
    let readable = [
        ("cell-per-field-letters.csv", "four-way", letters, "outcome", "goal"),
        ("cell-per-field-keys-doors.csv", "keys-and-doors", "--format sheet --tile goal=E", "steps", "12"),
        ("tiled-layer.csv", "flood", tiled, "cells", "526"),
        ("grid-in-one-cell-colon.csv", "four-way", "--column grid=state", "steps", "40"),
    ];
    for (file, rule, options, column, value) in readable {
        assert_eq!(run(rule, &format!("layouts/{file}"), options).column(column), [value], "{file}");
    }
    let mut others = stems("layouts", "");
    others.retain(|name| readable.iter().all(|(file, ..)| file != name));
    assert_eq!(others.len(), 6);
    for file in others {
        let done = run("four-way", &format!("layouts/{file}"), "");
        let names_cause = ["expected ", "looks like", "does not read as"].iter().any(|text| done.stderr.contains(text));
        assert!(done.code == 2 && done.stdout.is_empty() && names_cause, "{done:?}");
    }
}

#[test]
#[ignore = "needs ../shared/real"]
fn judges_own_files_are_read_as_they_are() {
    let case = |name: &str| repository(&format!("tests/conformance/{name}.yaml"));
    let judged = |rule: &str, file: &str| Scratch::new().run(&["judge", rule, &real(file)]).stdout;
    for (rule, problem) in [("judge/wheel", "10047"), ("judge/arrows", "10116")] {
        assert_eq!(
            judged(&case(rule), &format!("uva/{problem}-sample.in")).trim(),
            read(&format!("uva/{problem}-sample.out")).trim()
        );
    }
    let answers = rows(&read("aoc/answers.csv"));
    for (day, rule, parts) in [
        ("2022-24", "blizzards".to_owned(), 1),
        ("2024-15", case("judge/warehouse"), 1),
        ("2024-16", case("best-seats"), 2),
    ] {
        let of_day: Vec<_> = answers.iter().filter(|answer| answer["file"].starts_with(day)).collect();
        assert!(!of_day.is_empty());
        for answer in of_day {
            let published = [&*answer["part1"], &*answer["part2"]][..parts].join(" ");
            assert_eq!(judged(&rule, &format!("aoc/{}", answer["file"])).trim(), published, "{}", answer["file"]);
        }
    }
}

#[test]
#[ignore = "needs ../shared/real"]
fn microban_levels_get_paths_that_replay() {
    // A limit on memory gives the same outcomes on any machine, which one on time would not.
    let found = run("sokoban", "microban/microban1.xsb", "--any --max-memory 16M --keep grid --with path --where goal");
    let again = Scratch::new().pipe(&["run", "sokoban", "-", "--replay", "path", "--where", "goal"], &found.stdout);
    assert!(found.rows().len() >= 147, "{}", found.stderr);
    assert_eq!(again.column("steps"), found.column("steps"));
}
