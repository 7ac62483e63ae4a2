//! Variants, and their long rows.

use super::{SWEEPS, study};
use crate::support::Scratch;

#[test]
fn long_rows_equal_separate_runs() {
    let scratch = study();
    let long =
        scratch.sh(&format!("roomwalk compare turns.yaml battery.yaml greedy.yaml --on floors {SWEEPS} --with path"));
    assert!(long.stdout.starts_with("id,rule,turn_cost,charge,outcome,steps,cost,left,end_row,"), "{long:?}");
    let mut variants = Vec::from(["1", "2", "3"].map(|cost| ["turns.yaml", cost, ""]));
    variants.extend(
        ["1", "2", "3"].into_iter().flat_map(|cost| ["4", "8", "30"].map(|charge| ["battery.yaml", cost, charge])),
    );
    variants.push(["greedy.yaml", "", ""]);
    let rows = long.rows();
    assert_eq!(rows.len(), 120 * variants.len());
    for (at, &[rule, cost, charge]) in variants.iter().enumerate() {
        let set = |name, value: &str| if value.is_empty() { String::new() } else { format!("--set {name}={value}") };
        let alone = scratch.sh(&format!(
            "roomwalk run {rule} floors --with path {} {}",
            set("turn_cost", cost),
            set("charge", charge)
        ));
        assert_eq!(alone.rows().len(), 120);
        for (row, alone) in rows.iter().skip(at).step_by(variants.len()).zip(alone.rows()) {
            assert_eq!([&row["rule"], &row["turn_cost"], &row["charge"]], [rule, cost, charge]);
            for (name, value) in
                row.iter().filter(|(name, _)| !["rule", "turn_cost", "charge"].contains(&name.as_str()))
            {
                assert_eq!(value, alone.get(name).map_or("", String::as_str), "{name} of {row:?}");
            }
        }
    }
}

#[test]
fn a_thousand_variants_read_a_pipe_once() {
    let scratch = study();
    let sweeps = "--sweep turn_cost=1..250 --sweep longest=1..4 --summary s.csv --report r.html";
    let done = scratch.sh(&format!("printf 'grid\\n>..G\\nv..G\\n' | roomwalk run turns.yaml - {sweeps}"));
    let costs = done.column("cost");
    assert_eq!((done.code, costs.len(), &*costs[0], &*costs[1996], &*costs[1999]), (0, 2000, "3", "253", "251"));
    assert_eq!(scratch.read("s.csv").lines().count(), 1001);
    assert!(done.stderr.contains("30 of 1,000 rows") && scratch.read("r.html").len() < 500_000, "{}", done.stderr);
}

#[test]
fn a_comparison_has_any_number_of_rules_side_by_side() {
    let done =
        study().sh("roomwalk compare turns.yaml:turn_cost={1..28} --on floors/open.csv --where 'ab_cost > a_cost'");
    assert!(done.code == 0 && done.stdout.contains(",z_cost,aa_outcome,") && !done.rows().is_empty(), "{done:?}");
}

#[test]
fn semicolons_part_values_that_are_lists() {
    let scratch = Scratch::new();
    scratch.write("hop.yaml", "mode: search\nparams: {hops: [1]}\nactions: {hop: {for: {n: hops}, do: jump east * n}}");
    scratch.write("rooms.csv", "grid\nS...G\n");
    let run = |values: &str| scratch.run(&["run", "hop.yaml", "rooms.csv", "--sweep", &format!("hops={values}")]);
    run("1,3; [2]").assert_column("hops", &["1,3", "[2]"]);
    run("1,3;").assert_column("steps", &["2"]);
    run("1,4").assert_column("steps", &["4", "1"]);
    run("[1,3],[2]").assert_refused(&["`;`"]);
}

#[test]
fn a_sweep_that_cannot_be_meant_is_refused() {
    let scratch = study();
    for (options, words) in [
        ("--sweep charg=1,2", "no rule has the param `charg`; did you mean `charge`?"),
        ("--sweep charge=1,2 --set charge=3", "two places"),
        ("--sweep charge=1,2 --sweep Charge=3", "two places"),
        ("--sweep charge=1,2 battery.yaml:charge=3", "two places"),
        ("--sweep charge=1,2,1", "twice"),
        ("--sweep charge=", "no values"),
        ("--sweep charge=1,,2", "missing"),
        ("--sweep charge=4..1", "goes up"),
        ("--sweep turn_cost=0.5,1", "not a plain whole number"),
        ("--sweep charge=0..9223372036854775807", "10,000 variants"),
        ("--sweep charge=1..200 --sweep turn_cost=1..200", "10,000 variants"),
        ("--long --same-on steps", "side by side"),
        ("--summary floors/open.csv", "not overwritten"),
        ("--summary s.csv -o s.csv", "not overwritten"),
        ("--by knd", "no field `knd`"),
    ] {
        let done = scratch.sh(&format!("roomwalk compare turns.yaml battery.yaml {options} --on floors"));
        assert!(done.code == 2 && done.stdout.is_empty() && done.stderr.contains(words), "{options}: {done:?}");
    }
}

#[test]
fn conditions_shards_and_expectations_take_each_row() {
    let scratch = study();
    scratch
        .write("rooms.csv", "id,grid,kind,rule,expect_steps\na,>..G,hall,old,2\nb,>.G,cave,old,1\nc,>#G, cave ,old,\n");
    let run = |options: &str| scratch.sh(&format!("roomwalk run turns.yaml rooms.csv --sweep longest=1,2 {options}"));
    assert_eq!(run("").column("matches"), ["false", "true", "false", "true", "", ""]);
    assert!(run("").stderr.contains("room `a`, under turns, longest=1: steps"));
    assert_eq!(run("--shard 1/2").column("id"), ["b", "b"]);
    assert_eq!(run("--where 'goal and longest == 2'").column("steps"), ["2", "1"]);
    assert_eq!(run(r#"--keep kind --where 'kind == "cave" and longest == 1'"#).column("id"), ["b", "c"]);
    assert_eq!(run(r#"--keep kind --where "'cave' != kind and rule == 'turns.yaml'""#).column("id"), ["a", "a"]);
    assert!(run("--keep rule").stdout.starts_with("id,in_rule,rule,longest,outcome"));
    run(r#"--where 'kind == "cave"'"#).assert_refused(&["must be kept"]);
    run("--keep kind --where 'kind == cave'").assert_refused(&["in quotes"]);
    run(r#"--keep kind --where 'kind < "cave"'"#).assert_refused(&["`==` or `!=`"]);
}
