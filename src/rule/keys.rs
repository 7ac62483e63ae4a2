//! The keys of a rule file.

pub(super) const KEYS: [&str; 19] = [
    "mode",
    "actions",
    "version",
    "name",
    "about",
    "tiles",
    "params",
    "vars",
    "define",
    "blocked",
    "after",
    "until",
    "wrap",
    "headings",
    "defaults",
    "directions",
    "report",
    "judge",
    "examples",
];
