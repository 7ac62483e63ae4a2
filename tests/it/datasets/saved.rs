//! The same two rooms, as spreadsheets, pandas and people save them.

use super::{answers, run_rule};

#[track_caller]
fn assert_clean_answers(name: &str, content: impl AsRef<[u8]>) {
    assert_eq!(answers(&run_rule("turn-and-advance", name, content, &[])), "007=4 b=3");
}

#[test]
fn clean() {
    assert_clean_answers("r.csv", "id,grid,heading,longest\n007,S.../###G,east,2\nb,S.../###G,east,\n");
}

#[test]
fn from_a_spreadsheet() {
    let rows = "007;\"S...\r\n###G\";East;2\r\n;;;\r\nb;\"S...\r\n###G\";E;\r\n;;;\r\n\r\n";
    let plain = format!("\u{feff}\"ID\";\"Grid\";\" Heading \";\"Longest\"\r\n{rows}");
    let titled = format!("Grid rooms, second map;;;\r\n;;;\r\nid;grid;heading;longest\r\n{rows}");
    assert_clean_answers("r.csv", &plain);
    assert_clean_answers("r.csv", &titled);
    assert_clean_answers("r.csv", format!("sep=;\r\n{titled}"));
    assert_clean_answers("r.csv", titled.replace("\r\n", "\r"));
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_clean_answers("r.csv", plain.replace(';', "\t").encode_utf16().flat_map(to_bytes).collect::<Vec<_>>());
    }
}

#[test]
fn from_pandas() {
    let room = "\"['S...', '###G']\",east,\"(0, 0)\"";
    assert_clean_answers("r.csv", format!(",id,grid,heading,start,longest\n0,007,{room},2.0\n1,b,{room},\n"));
    let room = r#""grid":"S...\/###G","heading":"east""#;
    assert_clean_answers(
        "r.json",
        format!(r#"[{{"id":"007",{room},"longest":2.0}},{{"id":"b",{room},"longest":null}}]"#),
    );
}

#[test]
fn typed_by_hand() {
    assert_clean_answers("r.csv", "id, grid, heading, longest\n007, \"S.../###G\", east, 2\nb, S.../###G, right\n");
    let yaml = "# Two corridors\nusual: &usual\n  heading: east  # towards the goal\n  grid: |\n    S...\n    ###G\n\nrooms:\n  \
                - <<: *usual\n    id: 007\n    longest: 2\n\n  - id: b\n    Heading: E\n    start: [0, 0]\n    \
                goal: bottom-right\n    grid:\n      - 0000\n      - 1110\n";
    assert_clean_answers("r.yaml", yaml);
    assert_clean_answers("r.yaml", yaml.replace('\n', "\r\n"));
}

#[test]
fn a_byte_order_mark_takes_precedence_over_the_named_encoding() {
    let done = run_rule("four-way", "r.csv", "\u{feff}id,grid\ncafé,SG\n", &["--encoding", "windows-1252"]);
    assert_eq!(answers(&done), "café=1");
}
