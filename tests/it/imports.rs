//! Imports run one way: no file of `src/` depends on itself, by way of any others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::repository;

/// A module's path from the crate's root.
type Module = Vec<String>;

/// The text of each module, less its tests.
fn read_modules(folder: &Path, module: &Module, found: &mut BTreeMap<Module, String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_string_lossy().into_owned();
        let inner = [&module[..], std::slice::from_ref(&stem)].concat();
        if path.is_dir() {
            read_modules(&path, &inner, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") && stem != "main" {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
            found.insert(if stem == "mod" || stem == "lib" { module.clone() } else { inner }, code);
        }
    }
}

/// The paths of a `use` tree, such as `a::{b, c::d}`.
fn paths(tree: &str) -> Vec<Vec<String>> {
    let (mut found, mut open, mut path) = (Vec::new(), vec![Vec::new()], Vec::new());
    for token in tree
        .replace('{', " { ")
        .replace('}', " , } ")
        .replace(',', " , ")
        .replace("::", " ")
        .split_whitespace()
        .chain([","])
    {
        match token {
            "{" => open.push([open.last().unwrap().clone(), std::mem::take(&mut path)].concat()),
            "}" => _ = open.pop(),
            "," if path.is_empty() => {}
            "," => found.push([open.last().unwrap().clone(), std::mem::take(&mut path)].concat()),
            name => path.push(name.to_owned()),
        }
    }
    found
}

/// The file that a path, as written in `from`, ends in.
fn resolve(modules: &BTreeMap<Module, String>, from: &Module, path: &[String]) -> Option<Module> {
    let mut module = match path[0].as_str() {
        "crate" => Vec::new(),
        "super" => from[..from.len() - 1].to_vec(),
        child => Some([&from[..], &[child.to_owned()]].concat()).filter(|child| modules.contains_key(child))?,
    };
    for name in &path[1..] {
        module.push(name.clone());
        if !modules.contains_key(&module) {
            module.pop();
            break;
        }
    }
    Some(module)
}

/// No module imports one from a later row of the map. A module is in the row that names the longest part of its path.
fn assert_follow_the_code_map(imports: &BTreeMap<Module, BTreeSet<Module>>) {
    let page = std::fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let rows = page.split("## Code map").nth(1).unwrap().split("\n## ").next().unwrap().lines();
    let names: Vec<_> = rows.filter_map(|row| row.split('|').nth(1)).map(|names| names.replace("/`", "`")).collect();
    let row_naming = |path: &[String]| names.iter().position(|names| names.contains(&format!("`{}`", path.join("/"))));
    let row = |module: &Module| (1..=module.len()).rev().find_map(|length| row_naming(&module[..length]));
    for (file, used) in imports.iter().filter(|(file, _)| !file.is_empty() && !file.contains(&"tests".to_owned())) {
        assert!(row(file).is_some(), "{file:?} is not on the code map");
        let later = used.iter().find(|used| !used.is_empty() && row(used) > row(file));
        assert_eq!(later, None, "{file:?} imports a module below it");
    }
}

#[test]
fn imports_run_one_way() {
    let mut modules = BTreeMap::new();
    read_modules(Path::new(&repository("src")), &Vec::new(), &mut modules);
    let imports = |(module, text): (&Module, &String)| {
        let statements = text
            .split("\nuse ")
            .skip(1)
            .chain(text.split("\npub(crate) use ").skip(1))
            .chain(text.split("\npub(super) use ").skip(1));
        let paths = statements.flat_map(|rest| paths(rest.split(';').next().unwrap()));
        let files = paths.filter_map(|path| resolve(&modules, module, &path)).filter(|file| file != module);
        (module.clone(), files.collect::<BTreeSet<_>>())
    };
    let mut left: BTreeMap<_, _> = modules.iter().map(imports).collect();
    let in_engine = |name: &str| vec!["engine".to_owned(), name.to_owned()];
    assert!(left[&in_engine("evaluate")].contains(&in_engine("kernel")), "imports are not being read");
    assert_follow_the_code_map(&left);
    // A file that imports none of those left, or that none of them imports, is on no cycle.
    let is_on_no_cycle = |left: &BTreeMap<Module, BTreeSet<Module>>, file: &Module| {
        left[file].iter().all(|other| !left.contains_key(other)) || left.values().all(|files| !files.contains(file))
    };
    while let Some(file) = left.keys().find(|file| is_on_no_cycle(&left, file)).cloned() {
        left.remove(&file);
    }
    assert!(
        left.is_empty(),
        "these files import each other: {:?}",
        left.keys().map(|module| module.join("::")).collect::<Vec<_>>()
    );
}
