//! Whole runs of roomwalk beside hand-written solvers, as ratios. `docs/performance.md` has the method.
//!
//! `cargo bench` runs everything, and `cargo bench -- WORD` the rows whose title holds WORD. If
//! `ROOMWALK_BASELINE` names another build of the program, that is the only peer.

mod cases;
mod data;
mod finding;
mod formats;
mod kernels;
mod measure;
mod pairs;
mod peers;
mod puzzles;
mod scaling;
mod studies;

use std::path::Path;

use cases::Case;
use measure::Program;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, rule, peer, dataset] = &arguments[..]
        && flag == "--peer"
    {
        return peers::run(rule, peer, Path::new(dataset));
    }
    // `cargo test --all-targets` starts benchmarks too, without this flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let words: Vec<_> = arguments.iter().filter(|argument| !argument.starts_with("--")).collect();
    let is_wanted = |title: &str| words.is_empty() || words.iter().any(|word| title.contains(*word));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));

    println!("| rule | rooms | µs a room | times as fast as |\n|---|---|--:|---|");
    for case in cases::all().iter().filter(|case| is_wanted(&format!("{} {}", case.rule, case.rooms))) {
        compare(case, folder);
    }
    pairs::report(folder, is_wanted);
    if is_wanted("kernels") {
        kernels::report(folder);
    }
    if is_wanted("find") {
        finding::report();
    }
    if is_wanted("puzzles") {
        puzzles::report(folder);
    }
    if is_wanted("formats") {
        formats::report(folder);
    }
    if is_wanted("studies") {
        studies::report(folder);
    }
    if is_wanted("scaling") {
        scaling::report(folder);
    }
}

fn compare(case: &Case, folder: &Path) {
    let dataset = data::write(folder, case.count, &case.make);
    let ours = Program::roomwalk(case.rule, &dataset, &[&["-j", "1"], case.options].concat()).under(case.command);
    let peers: Vec<_> = match std::env::var_os("ROOMWALK_BASELINE") {
        Some(baseline) => vec![("baseline", ours.by(baseline.into()))],
        None => case.peers.iter().map(|&name| (name, Program::peer(case.rule, name, &dataset))).collect(),
    };
    let (names, peers): (Vec<_>, Vec<_>) = peers.into_iter().unzip();
    let seconds = measure::side_by_side(&[ours].into_iter().chain(peers).collect::<Vec<_>>());
    let ratio = |(name, theirs): (&&str, &f64)| format!("{name} **{:.2}**", theirs / seconds[0]);
    let ratios: Vec<_> = names.iter().zip(&seconds[1..]).map(ratio).collect();
    println!(
        "| `{}` | {} | {:.1} | {} |",
        case.rule,
        case.rooms,
        1e6 * seconds[0] / case.count as f64,
        ratios.join(", ")
    );
}
