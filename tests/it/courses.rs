//! Designing sets of levels: `--sketch`, `--border`, `--one-per`, and files of grids.

use std::collections::BTreeSet;

use crate::support::{Done, Scratch};

fn grids(done: &Done) -> Vec<String> {
    let grids: Vec<_> = done.column("grid").iter().map(|grid| grid.trim_start_matches('\'').to_owned()).collect();
    assert!(!grids.is_empty(), "{done:?}");
    grids
}

fn has_border(grid: &str) -> bool {
    let rows: Vec<_> = grid.split('/').collect();
    let are_walls = |row: &str| row.chars().all(|symbol| symbol == '#');
    are_walls(rows[0])
        && are_walls(rows[rows.len() - 1])
        && rows.iter().all(|row| row.starts_with('#') && row.ends_with('#'))
}

#[test]
fn only_the_open_cells_of_a_sketch_change() {
    let (scratch, sketch) = (Scratch::new(), "S.???/#.???/?????");
    scratch.write("sketch.txt", sketch.replace('/', "\r\n"));
    let done =
        scratch.sh("roomwalk find four-way --sketch sketch.txt --maximize steps --count 5 --tries 20000 --shrink");
    for grid in grids(&done) {
        let is_kept = grid.chars().zip(sketch.chars()).all(|(found, fixed)| fixed == '?' || found == fixed);
        assert!(is_kept && grid.len() == sketch.len(), "{grid}");
        assert_eq!([grid.matches('S').count(), grid.matches('G').count()], [1, 1], "{grid}");
    }
    assert_eq!(done.column("steps")[0], "9");
}

#[test]
fn a_bad_sketch_names_the_cause() {
    for (sketch, options, cause) in [
        ("S.G", "", "marked `?`"),
        ("S%?", "", "`%`"),
        ("S??\n???\n???", "--border", "--border needs a wall"),
        ("S??", "-o sketch.txt", "sketch.txt"),
    ] {
        let scratch = Scratch::new();
        scratch
            .write("sketch.txt", sketch)
            .sh(&format!("roomwalk find four-way --sketch sketch.txt {options}"))
            .assert_refused(&[cause]);
        assert_eq!(scratch.read("sketch.txt"), sketch);
    }
}

#[test]
fn a_symbol_that_is_neither_mark_nor_paint_stays_where_it_is() {
    let scratch = Scratch::new();
    scratch.write("rooms.csv", "grid\nS.../.a../..A./...G\n");
    let done =
        scratch.sh("roomwalk find keys-and-doors --from rooms.csv --marks SG --maximize steps --count 4 --tries 8000");
    for grid in grids(&done) {
        assert_eq!([grid.find('a'), grid.find('A')], [Some(6), Some(12)], "{grid}");
    }
}

#[test]
fn a_border_lies_within_the_size() {
    let scratch = Scratch::new();
    for command in [
        "generate scatter --count 30",
        "generate maze --count 5",
        "generate cave --count 5",
        "find four-way --maximize steps --tries 3000",
    ] {
        for grid in grids(&scratch.sh(&format!("roomwalk {command} --size 5x7 --border"))) {
            assert!(has_border(&grid) && grid.len() == 5 * 8 - 1 && grid.contains('G'), "{command}: {grid}");
        }
    }
    let stressed = scratch.sh("roomwalk stress turn-and-advance --border -o bad.in -- echo wrong");
    assert!(stressed.code == 1 && scratch.read("bad.in").starts_with("3 3\n1 1 1\n1 0 1\n1 1 1\n"), "{stressed:?}");
    scratch.sh("roomwalk generate scatter --size 2x9 --border").assert_refused(&["no cell inside"]);
}

#[test]
fn there_is_one_room_for_each_value_in_rising_order() {
    let find = |options: &str| {
        Scratch::new().sh(&format!("roomwalk find four-way --size 4x4 --one-per steps --tries 40000 {options}"))
    };
    let done = find("-j 1");
    done.assert_column("steps", &["1", "2", "3", "4", "5", "6", "7", "8", "9", "10"]);
    assert_eq!(done.stdout, find("-j 3").stdout);
    // The most paths of n steps are those across the squarest rectangle.
    find("--where 'steps <= 6' --maximize best_paths --with best_paths")
        .assert_column("best_paths", &["1", "2", "3", "6", "10", "20"]);
}

#[test]
fn files_of_grids_read_back_as_the_same_rooms() {
    for (rule, command, file) in [
        ("sokoban", "find sokoban --size 6x6 --border --marks '$.' --one-per steps --tries 3000", "levels.xsb"),
        ("sokoban", "generate scatter --rule sokoban --marks '$.' --size 3..5x3..5 --count 200", "levels.xsb"),
        ("sokoban", "generate scatter --rule sokoban --marks '$.' --size 1..5x3..5 --count 200", "levels.txt"),
        ("turn-and-advance", "find turn-and-advance --size 4x4 --one-per steps --tries 3000", "levels.txt"),
        ("turn-and-advance", "generate scatter --size 1..4x2..4 --count 200", "levels.txt"),
    ] {
        let scratch = Scratch::new();
        let read_back = |file: &str| {
            let done = scratch
                .sh(&format!("roomwalk {command} -o {file} && roomwalk run {rule} {file} --with path,from,states"));
            assert_eq!(done.code, 0, "{command}: {done:?}");
            ["id", "outcome", "path", "from", "states"].map(|column| done.column(column))
        };
        let expected = read_back("levels.csv");
        assert!(BTreeSet::from_iter(&expected[2]).len() > 3, "{command}");
        assert_eq!(read_back(file), expected, "{command}");
        assert!(scratch.read(file).starts_with("; "), "{command}");
    }
}

#[test]
fn a_file_of_grids_refuses_what_it_would_lose() {
    let scratch = Scratch::new();
    scratch.sh("roomwalk find four-way -o levels.xsb").assert_refused(&["Sokoban collection has no symbol"]);
    scratch
        .sh("roomwalk find break-walls --vary breaks=1..2 -o levels.txt")
        .assert_refused(&["cannot hold", "`breaks`"]);
    assert!(!scratch.path("levels.xsb").exists() && !scratch.path("levels.txt").exists());
}
