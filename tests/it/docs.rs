//! Runs the examples of `README.md` and `docs/*.md`.
//!
//! Each page gets one scratch folder with a copy of `datasets/` and `rules/`, and its fenced blocks are taken in order:
//!
//! - `LANG file=NAME` is written to that file.
//! - `console` holds `$ command` lines, each followed by what it prints. There a line `...` stands for any lines and
//!   `[..]` for any text within a line. A command must exit with 0, unless it ends with `# exit N`.
//! - Any other `yaml` block with a top-level `mode:` must pass `roomwalk check`.

use crate::support::{Done, Scratch, repository};

/// The names of the files in a folder of this repository, in order.
pub fn file_names(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(repository(folder)).unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    let mut names: Vec<_> = files.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Runs a script with the built program on `PATH`. All that it prints is in `stdout`.
pub fn bash(scratch: &Scratch, script: &str) -> Done {
    scratch.sh(&format!("exec 2>&1\n{script}"))
}

struct Block<'a> {
    line: usize,
    info: &'a str,
    body: Vec<&'a str>,
}

fn fenced_blocks(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines().enumerate());
    while let Some((at, line)) = lines.next() {
        let Some((indent, info)) = line.split_once("```").filter(|(indent, _)| indent.trim().is_empty()) else {
            continue;
        };
        let inside = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        let body = inside.map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
        blocks.push(Block { line: at + 1, info: info.trim(), body });
    }
    blocks
}

fn line_matches(pattern: &str, line: &str) -> bool {
    let Some((head, tail)) = pattern.split_once("[..]") else { return pattern == line };
    line.strip_prefix(head)
        .is_some_and(|rest| (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|rest| line_matches(tail, rest)))
}

fn lines_match(patterns: &[&str], lines: &[&str]) -> bool {
    match (patterns, lines) {
        (["...", rest @ ..], _) => (0..=lines.len()).any(|skipped| lines_match(rest, &lines[skipped..])),
        ([pattern, rest @ ..], [line, later @ ..]) => line_matches(pattern, line) && lines_match(rest, later),
        _ => patterns.is_empty() && lines.is_empty(),
    }
}

/// Without spaces at the ends of lines, or blank lines at the end.
fn trimmed<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut lines: Vec<_> = lines.map(str::trim_end).collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    lines
}

fn run_console(scratch: &Scratch, body: &[&str]) -> Result<(), String> {
    for exchange in body.chunk_by(|_, next| !next.starts_with("$ ")) {
        let continued = exchange.iter().take_while(|line| line.ends_with('\\')).count();
        let (command, expected) = exchange.split_at_checked(continued + 1).ok_or("the command is cut short")?;
        let command = command.join("\n");
        let script = command.strip_prefix("$ ").ok_or("a console block starts with `$ `")?;
        let code = script.rsplit_once("# exit ").map_or(0, |(_, code)| code.trim().parse().unwrap());
        let done = bash(scratch, script);
        if done.code != code || !lines_match(&trimmed(expected.iter().copied()), &trimmed(done.stdout.lines())) {
            let (expected, Done { code: found, stdout, .. }) = (expected.join("\n"), done);
            return Err(format!("{command}\n-- expected, exit {code}:\n{expected}\n-- found, exit {found}:\n{stdout}"));
        }
    }
    Ok(())
}

fn run_block(scratch: &Scratch, Block { info, body, .. }: &Block) -> Result<(), String> {
    let text = body.join("\n") + "\n";
    if let Some((_, name)) = info.split_once(" file=") {
        scratch.write(name, text);
    } else if *info == "console" {
        run_console(scratch, body)?;
    } else if *info == "yaml" && body.iter().any(|line| line.starts_with("mode:")) {
        let done = scratch.write(".block.yaml", text).run(&["check", ".block.yaml"]);
        if done.code != 0 {
            return Err(done.stdout + &done.stderr);
        }
    }
    Ok(())
}

/// A scratch folder with a copy of `datasets/` and `rules/`.
pub fn with_samples() -> Scratch {
    let scratch = Scratch::new();
    for folder in ["datasets", "rules"] {
        for path in file_names(folder).iter().map(|file| format!("{folder}/{file}")) {
            scratch.write(&path, std::fs::read(repository(&path)).unwrap());
        }
    }
    scratch
}

/// What is wrong with each block that fails.
fn faults(name: &str, page: &str) -> Vec<String> {
    let scratch = with_samples();
    let fault = |block: &Block| run_block(&scratch, block).err().map(|why| format!("{name}:{}: {why}", block.line));
    fenced_blocks(page).iter().filter_map(fault).collect()
}

#[test]
fn every_page_shows_what_the_program_does() {
    let manual = file_names("docs").into_iter().filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}"));
    let pages = std::iter::once("README.md".to_owned()).chain(manual);
    let found: Vec<_> =
        pages.flat_map(|name| faults(&name, &std::fs::read_to_string(repository(&name)).unwrap())).collect();
    assert!(found.is_empty(), "{}", found.join("\n\n"));
}

#[test]
fn a_true_page_passes() {
    let page = "```text file=a.txt\none\ntwo\nthree 3 \n```\n\
        ```console\n$ cat \\\n  a.txt\n...\nth[..]3\n\n$ echo no >&2; false # exit 1\nno\n```\n```sh\nfalse\n```\n";
    assert_eq!(faults("page", page), [""; 0]);
}

#[test]
fn a_false_page_fails() {
    for block in ["console\n$ echo a\nb", "console\n$ echo a", "console\n$ false", "yaml\nmode: fly"] {
        assert_eq!(faults("page", &format!("```{block}\n```\n")).len(), 1, "{block}");
    }
}
