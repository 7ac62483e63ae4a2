//! What YAML drops unseen, and files too large to parse whole.

use super::{answers, assert_fails, run};

#[test]
fn cells_that_yaml_drops_are_an_error() {
    for (content, message) in [
        ("grid:\n  - S.G\n  - #..\n", "as a comment"),
        ("grid: #S.G\n", "as a comment"),
        ("grid:\n  - S G # .\n  - . . # .\n", "as a comment"),
        ("grid:\n  - S.G #.\n  - ... #.\n", "as a comment"),
        ("grid: [S.G, #..,\n  ...]\n", "as a comment"),
        ("grid:\n  S.G\n  ##.\n", "as a comment"),
        ("grid: |\n    S.G\n  ###\n", "as a comment"),
        ("grid: |\n    S.G\n  ##  ###\n", "as a comment"),
        ("grid: |\n    S.G\n  #..\n  # a remark\n", "as a comment"),
        ("grid: |\n   ......\n  # SG #\n", "as a comment"),
        ("grid: |\n   S...G\n  #---#\n", "as a comment"),
        ("grid: !S.G\n", "as a tag"),
        ("grid:\n  - ! S.G\n  - S.G\n", "as a tag"),
        ("grid:\n  S.G\n  ...\n", "grid: |"),
    ] {
        assert_fails(&run("r.yaml", content, &[]), 1, message);
    }
}

#[test]
fn comments_next_to_a_grid_are_not() {
    let block = "grid: |\n  S#G\n  ...\n";
    let under = ["# a remark\n", "#old\n", "# 22\n", "#\n# Hard\n#\n", "\n#####\n# Hard\n#####\n", "#-----\n"];
    let commented_out = ["# grid: |\n#   S.G\n#   .#.\n", "#grid: |\n#  S.G\n"];
    let beside = [
        "grid: | #easy\n  S#G\n  ...\n",
        "grid: S#G/... # 3x2\n",
        "grid: \"S#G/...\" #1\n",
        "grid:\n  - 'S#G' # 0\n  # - '###'\n  - '...' # 1\n",
        "grid:\n  - S#G # 0\n  - ... # 1\n",
        "grid: [[S, '#', G], # 0\n  [., ., .]] # 1\n",
    ];
    for content in under.iter().chain(&commented_out).map(|more| format!("{block}{more}")).chain(beside.map(Into::into))
    {
        assert_eq!(answers(&run("r.yaml", &content, &[])), "1=4", "{content}");
    }
}

#[test]
fn bad_indentation_never_loses_rooms_silently() {
    assert_fails(&run("r.yaml", "rooms:\n\t- grid: SG\n", &[]), 2, "r.yaml:2: this line is indented with a tab");
    assert_fails(
        &run("r.yaml", "rooms:\n  - grid: |\n      S.G\n.#.\n  - grid: SG\n", &[]),
        2,
        "r.yaml:5: not valid YAML",
    );
    assert_fails(&run("r.yaml", "rooms:\n  - grid: SG\nnote: x\n  - grid: SG\n", &[]), 2, "not valid YAML");
    assert_fails(&run("r.yaml", "goal: 0 0\nrooms:\n  - grid: SG\n", &[]), 2, "beside the rooms");
}

const ROOMS: usize = 600;

/// Over 1 MiB of rooms, with their number for `ID`.
fn large(template: &str) -> String {
    let template = template.replace("NOTE", &"x".repeat(1800));
    (0..ROOMS).map(|id| template.replace("ID", &id.to_string())).collect()
}

#[test]
fn a_large_file_may_have_any_shape() {
    let list = large("- id: ID\n  note: NOTE\n  grid: |\n    S#G\n    ...\n");
    let indented = large("  - id: ID\n    note: NOTE\n    grid:\n    - S#G\n    - ...\n");
    let flow = large("  {id: ID, # it's ] here\n   note: 'a ''}'' NOTE', grid: [S#G, ...]}, # {\n");
    let one_line = large("{id: ID, note: NOTE, grid: S#G/...}, ");
    let expected = (0..ROOMS).map(|id| format!("{id}=4")).collect::<Vec<_>>().join(" ");
    for content in [
        list.replace('\n', "\r\n"),
        format!("tags:\n- a\nrooms:\n{list}more:\n- b\n"),
        format!("\"rooms\": &all # every one\n{indented}again: *all\n"),
        format!("  name: x\n  rooms:\n{indented}"),
        format!("%YAML 1.2\n---\n[\n{flow}]\n"),
        format!("name: x\nrooms: [\n{flow}]\nmore: 1\n"),
        format!("name: x\nrooms: [{one_line}]"),
        format!("{{ # all\n rooms: [{one_line}], more: 1}}"),
        large("---\nid: ID\nnote: NOTE\ngrid: S#G/...\n"),
        large("--- {id: ID, note: NOTE, grid: S#G/...}\n...\n"),
    ] {
        assert_eq!(answers(&run("r.yaml", &content, &[])), expected, "{}", &content[..60]);
    }
}

#[test]
fn in_a_large_file_an_alias_reaches_back_to_the_first_room() {
    let content = format!("- &first {{grid: SG}}\n{}- *first\n", large("- {note: NOTE, grid: SG}\n"));
    let done = run("r.yaml", content, &[]);
    assert_eq!(done.code, 0);
    assert_eq!(done.rows().len(), ROOMS + 2);
}
