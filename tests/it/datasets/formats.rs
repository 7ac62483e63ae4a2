//! Each format, and each place that rooms may come from.

use std::io::Write;

use super::{answers, assert_fails, run, run_rule};
use crate::support::Scratch;

const MAP: &str = "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.T.\r\nG.S";

#[test]
fn every_format_of_many_rooms_gives_the_same_answers() {
    let [a, b] = [r#"{"id": "a", "grid": ["S#G", "..."]}"#, r#"{"id": "b", "grid": [["S", "G"]]}"#];
    for (name, content) in [
        ("r.csv", "id,grid\na,S#G/...\nb,SG\n"),
        ("R.TSV", "id\tgrid\na\tS#G/...\nb\tSG"),
        ("r.yaml", "- id: a\n  grid: |\n    S#G\n    ...\n- {id: b, grid: SG}\n"),
        ("r.yml", "name: two\nrooms:\n- {id: a, grid: 'S#G/...'}\n- {id: b, grid: SG}\n"),
        ("r.yaml", "id: a\ngrid: S#G/...\n---\nid: b\ngrid: SG\n"),
        ("r.json", &format!("[{a},\n{b}]")),
        ("r.json", &format!(r#"{{"tags": ["]"], "rooms": [{a}, {b}], "about": {{"rooms": 2}}}}"#)),
        ("r.json", &format!("{a} {b}")),
        ("r.jsonl", &format!("{a}\n\n{b}\n")),
        ("r.ndjson", &format!("{a}\r\n{b}")),
        ("r.txt", "; two rooms\n; a\nS#G\n...\n\n\n; b\nSG"),
    ] {
        assert_eq!(answers(&run(name, content, &[])), "a=4 b=1", "{content}");
    }
}

#[test]
fn sokoban_rows_are_padded_and_titles_are_not_rows() {
    let level = "Title: One\n ####\n# @###\n# $ .#\n#  ###\n####\nAuthor: none\n";
    assert_eq!(answers(&run_rule("sokoban", "l.xsb", level, &[])), "1=4");
}

#[test]
fn a_sheet_is_one_room_whose_empty_fields_are_floor() {
    for sheet in ["S,#,G\n,,\n", "S;#;G\r\n.;.;.\r\n;;\r\n"] {
        let done = run("s.csv", sheet, &["--format", "sheet", "--keep", "file"]);
        assert_eq!((answers(&done), done.column("file")), ("1=4".to_owned(), vec!["s.csv".to_owned()]));
    }
}

#[test]
fn a_scenario_has_x_first_and_its_map_beside_it_whatever_the_origin() {
    let scratch = Scratch::new();
    scratch.write("d/m.map", MAP).write("d/m.scen", "version 1\n0\tfar/away/m.map\t3\t2\t0\t0\t2\t0\t4\n");
    let done = scratch.run(&["run", "octile", "d", "--origin", "1", "--expect", "cost=optimal"]);
    assert_eq!((answers(&done), done.column("matches")), ("1=4".to_owned(), vec!["true".to_owned()]));
}

#[test]
fn a_micromouse_maze_gets_cells_for_its_walls() {
    let marked = "o---o---o\n|       |\no   o   o\n| S | G |\no---o---o\n";
    let done = run("m.maze", marked, &["--keep", "grid"]);
    assert_eq!(answers(&done), "1=6");
    assert_eq!(done.column("grid"), ["#####\n#...#\n#.#.#\n#S#G#\n#####"]);
    assert_fails(&run("m.txt", marked, &[]), 1, "--format micromouse");
}

#[test]
fn judge_text_may_hold_several_rooms() {
    let text = "1 3\n0 0 0\n1 1 1\n1 3 1\n1 2\n0 0\n1 1 2\n1 2 1\n0 0\n";
    assert_eq!(answers(&run_rule("turn-and-advance", "j.in", text, &[])), "1=1 2=3");
    assert_fails(&run("j.in", text, &[]), 2, "no `judge` key");
}

#[test]
fn folders_packed_files_and_standard_input_are_read_in_order() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(b"grid\nS..G\n").unwrap();
    let packed = packer.finish().unwrap();
    let scratch = Scratch::new();
    scratch.write("d/c.csv.gz", &packed).write("d/b.txt", "S.G").write("d/a.yaml", "grid: SG");
    scratch.write("d/notes.md", "").write("d/.hidden.csv", "").write("cut.csv.gz", &packed[..packed.len() - 9]);
    let done = scratch.pipe(&["run", "four-way", "d", "-"], "grid\nS...G\n");
    assert_eq!(answers(&done), "1=1 2=2 3=3 4=4");
    assert!(done.stderr.contains("notes.md"), "{done:?}");
    assert_eq!(answers(&scratch.pipe(&["run", "four-way", "-", "--format", "json"], r#"{"grid":"SG"}"#)), "1=1");
    assert_fails(&scratch.run(&["run", "four-way", "cut.csv.gz"]), 2, "cannot read cut.csv.gz");
}

#[test]
fn a_map_may_not_lead_out_of_the_folder_unless_maps_names_the_place() {
    let scratch = Scratch::new();
    let rooms = |map: &str| format!("map,start,goal\n{map},0 0,0 2\n{map},0 0,1 0\n");
    scratch.write("maps/m.map", MAP).write("d/sub/g.txt", ".#.\n...\n");
    let run = |map: &str, options: &[&str]| {
        scratch.write("d/r.csv", rooms(map)).run(&[&["run", "four-way", "d/r.csv"], options].concat())
    };
    assert_eq!(answers(&run("sub/g.txt", &[])), "1=4 2=1");
    assert_eq!(answers(&run("m.map", &["--maps", "maps"])), "1=4 2=1");
    assert_fails(&run("m.map", &[]), 1, "--maps DIR");
    assert_fails(&run("../maps/m.map", &[]), 1, "not a file inside");
    assert_fails(&run(scratch.path("maps/m.map").to_str().unwrap(), &[]), 1, "not a file inside");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../maps/m.map", scratch.path("d/link.map")).unwrap();
        assert_fails(&run("link.map", &[]), 1, "not a file inside");
    }
}

#[test]
fn a_bad_room_spoils_only_its_own_row() {
    let objects = [r#"{"grid":"SG"}"#, r#"{"grid" "S"}"#, r#"{"grid":"S#G"}"#, r#"{"grid":"S.G"}"#];
    for (name, content, line) in [
        ("r.csv", "grid\nSG\nS./G\nS#G\nS.G\n", 3),
        ("r.yaml", "- grid: SG\n- grid: a: b\n- grid: S#G\n- grid: S.G\n", 2),
        ("r.yaml", "rooms: [{grid: SG},\n {grid: [a, {}]},\n {grid: S#G}, {grid: S.G}]\n", 2),
        ("r.json", &format!("[{}]", objects.join(",\n").replace(r#"" "S""#, r#"": "S?""#)), 2),
        ("r.jsonl", &objects.join("\n"), 2),
        ("r.txt", "SG\n\nS?G\n\nS#G\n\nS.G\n", 3),
    ] {
        let done = run(name, content, &[]);
        assert_eq!(done.column("outcome"), ["goal", "error", "unreachable", "goal"], "{content}");
        assert_eq!(done.column("id"), ["1", "2", "3", "4"]);
        assert_fails(&done, 1, &format!("{name}:{line}: "));
    }
}

#[test]
fn a_fault_of_a_whole_file_is_found_before_any_row() {
    for (name, content, message) in [
        ("r.csv", "id,maze\n1,SG\n", "--column grid=NAME"),
        ("r.csv", "S,.\n.,G\n", "--format sheet"),
        ("r.csv", "grid,Grid\nSG,SG\n", "given twice"),
        ("r.csv", "grid\nSG\n\"S.G\nSG\n", "r.csv:3: a quote is never closed"),
        ("r.csv", "", "is empty"),
        ("r.json", r#"[{"grid": "SG"}, {"grid": "S"#, "never closed"),
        ("r.json", r#"{"grid": "SG", "id":"#, "never closed"),
        (
            "r.json",
            "[{\"grid\": \"SG\", \"x\": NaN},\n{\"x\": NaN, \"grid\" \"S\"}]",
            "r.json:2: not valid JSON: expected `:`",
        ),
        ("r.json", r#"{"rooms": [{"grid": "SG"}], "goal": "0 0"}"#, "beside the rooms"),
        ("r.yaml", "[{grid: SG},\n {grid: a: b}]\n", "r.yaml:2: not valid YAML"),
        ("r.yaml", "maze: SG\n", "--column grid=NAME"),
        ("r.json", r#"{"id": {"0": 1, "1": 2}, "grid": {"0": "SG", "1": "S.G"}}"#, "column by column"),
        ("r.yaml", "map: {dimensions: [5, 2]}\nagents: [{start: [0, 0]}]\n", "expected rooms"),
        ("r.scen", "0 m.map\n", "version 1"),
        ("r.xlsx", "PK", "save it as CSV"),
    ] {
        let scratch = Scratch::new();
        let done =
            scratch.write("good.csv", "grid\nSG\n").write(name, content).run(&["run", "four-way", "good.csv", name]);
        assert_fails(&done, 2, message);
        assert_eq!(done.stdout, "");
    }
}
