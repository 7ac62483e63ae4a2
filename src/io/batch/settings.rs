//! Holds the options of a run, and applies them to each rule.

use std::collections::BTreeSet;

use crate::base::budget::Limits;
use crate::base::text::{quoted, suggestion};
use crate::engine::kernel::KernelChoice;
use crate::io::dataset::{Overrides, ReadOptions};
use crate::language::room::{field_key, places, spell};
use crate::language::rule::CheckedRule;
use crate::language::rule::tiles::{FLOOR, GOAL, START, Tiles, WALL};

/// A rule as the user gave it to a run.
pub(crate) struct GivenRule {
    pub rule: CheckedRule,
    /// The name or path that the user typed.
    pub typed: String,
    /// The params given to this rule alone.
    pub params: Vec<(String, String)>,
}

impl GivenRule {
    pub fn new(rule: &CheckedRule, params: &[(String, String)]) -> Self {
        Self { rule: rule.clone(), typed: rule.name.clone(), params: params.to_vec() }
    }

    /// Returns `name` followed by the rule's own params, in the syntax of the command line.
    pub(super) fn spelt(&self, name: &str) -> String {
        let params: Vec<_> = self.params.iter().map(|(name, value)| format!("{name}={value}")).collect();
        if params.is_empty() { name.to_owned() } else { format!("{name}:{}", params.join(",")) }
    }
}

/// The options of a run. The values of params and poses are still the text that the user gave.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub params: Vec<(String, String)>,
    /// The swept params, each with the values that it takes.
    pub sweeps: Vec<(String, Vec<String>)>,
    pub start: Option<String>,
    pub goal: Option<String>,
    pub heading: Option<String>,
    pub tiles: Vec<(String, String)>,
    /// The class of the symbols that a rule does not know.
    pub unknown: Option<String>,
    pub reading: ReadOptions,
    pub limits: Limits,
    /// Whether an action of a plan that does not apply is a step that changes nothing.
    pub stays: bool,
    /// Whether a search may give any path, and not only a best one.
    pub any: bool,
    /// A regular expression that picks the plan out of its field.
    pub extract: Option<String>,
    /// The choice of kernel. Like the number of threads, it changes no answer.
    pub kernel: KernelChoice,
    pub threads: Option<usize>,
}

impl Settings {
    /// Lists the fields that options replace in every room, each with its new text. Empty text means that the field is
    /// ignored.
    pub(super) fn replaced_fields(&self) -> Vec<(String, String)> {
        let mut replaced = self.params.clone();
        let mut replace = |field: &str, text: String| replaced.push((field.to_owned(), text));
        for (field, cells) in [("start", &self.start), ("goal", &self.goal)] {
            if let Some(cells) = cells {
                replace(field, cells.clone());
                for half in ["row", "col", "x", "y"] {
                    replace(&format!("{field}_{half}"), String::new());
                }
            }
        }
        if let Some(heading) = &self.heading {
            replace("heading", heading.clone());
        }
        if let Some(size) = self.reading.size {
            replace("rows", size.rows.to_string());
            replace("cols", size.cols.to_string());
        }
        if let Some(map) = &self.reading.map {
            replace("map", map.display().to_string());
            replace("grid", String::new());
            replace("obstacles", String::new());
        }
        replaced
    }

    /// Applies `--tile` and `--unknown` to each of the rules that has the class.
    pub(super) fn assign_tiles(&self, rules: &mut [GivenRule]) -> Result<(), String> {
        self.refuse_changed_tiles(rules)?;
        let caller = self.reading.caller;
        for (class, symbols) in &self.tiles {
            assign_where_known(rules, class, caller.words("--tile", "tiles"), |tiles| tiles.assign(class, symbols))?;
        }
        if let Some(class) = &self.unknown {
            assign_where_known(rules, class, caller.words("--unknown", "unknown"), |tiles| {
                tiles.assign_unknown(class)
            })?;
        }
        Ok(())
    }

    /// Refuses a `--tile` that gives a symbol to the rules that lack it, but would also silently change its meaning in
    /// a rule that has it. That may remove the very difference that was to be compared.
    fn refuse_changed_tiles(&self, rules: &[GivenRule]) -> Result<(), String> {
        let is_given = |class: &str| self.tiles.iter().any(|(given, _)| given == class);
        let symbols = self.tiles.iter().flat_map(|(_, symbols)| symbols.chars().map(String::from));
        for symbol in symbols.filter(|symbol| rules.iter().any(|given| !given.rule.tiles.knows(symbol))) {
            let gets_it = |class: &str| self.tiles.iter().any(|(given, text)| given == class && text.contains(&symbol));
            for GivenRule { rule, .. } in rules {
                let (classes, name) = (&rule.tiles.classes, quoted(&rule.name));
                let known: Vec<_> = rule.tiles.memberships(&symbol).into_iter().map(|(class, _)| class).collect();
                let is_added =
                    |&class: &usize| classes[class].is_read && !known.contains(&class) && gets_it(&classes[class].name);
                let added = [FLOOR, WALL].into_iter().find(is_added).map(|class| &classes[class].name);
                for &class in known.iter().filter(|class| ![FLOOR, WALL, START, GOAL].contains(class)) {
                    let own = &classes[class].name;
                    if let Some(added) = added.filter(|_| gets_it(own) || !is_given(own)) {
                        return Err(format!(
                            "--tile would make {} `{added}` in {name} too, where it is `{own}`; to change only the rules \
                             that lack it, say `--unknown {added}` instead, and to change {name}, edit its `tiles`",
                            quoted(&symbol),
                        ));
                    }
                    if !is_given(own) {
                        return Err(format!(
                            "--tile would take {} out of `{own}` in {name}; to keep it there, add {}, and if it is to go, {}",
                            quoted(&symbol),
                            quoted(&format!("--tile {own}={symbol}")),
                            quoted(&format!("--tile {own}=")),
                        ));
                    }
                }
            }
        }
        Ok(())
    }
}

/// Changes the tiles of each rule that has the class. If none has it, the first rule's error says so.
fn assign_where_known(
    rules: &mut [GivenRule],
    class: &str,
    option: &str,
    assign: impl Fn(&mut Tiles) -> Result<(), String>,
) -> Result<(), String> {
    let has_class = |given: &GivenRule| given.rule.tiles.class_named(class).is_ok();
    let is_unknown = !rules.iter().any(has_class);
    for given in rules.iter_mut().filter(|given| is_unknown || has_class(given)) {
        assign(&mut given.rule.tiles).map_err(|cause| format!("{option}: {cause}"))?;
    }
    Ok(())
}

/// Checks that at least one of the rules has a param of this name.
pub(super) fn check_param_exists(rules: &[GivenRule], name: &str) -> Result<(), String> {
    let names: BTreeSet<_> = rules.iter().flat_map(|given| &given.rule.params).map(|param| &*param.name).collect();
    if names.iter().any(|known| field_key(known) == field_key(name)) {
        return Ok(());
    }
    let lack = if rules.len() > 1 { "no rule has the" } else { "the rule has no" };
    Err(format!("{lack} param {}; {}", quoted(name), suggestion(name, names.iter().copied())))
}

/// Parses the params and poses that options give to every room under this rule. The rule's own params take precedence.
pub(super) fn overrides(given: &GivenRule, settings: &Settings) -> Result<Overrides, String> {
    let (rule, own, option) = (&given.rule, &given.params, settings.reading.caller.words("", "params: "));
    for (name, _) in own {
        check_param_exists(std::slice::from_ref(given), name).map_err(|cause| format!("{option}{cause}"))?;
    }
    let mut overrides = Overrides::default();
    for param in &rule.params {
        let given = settings.params.iter().chain(own).rfind(|(name, _)| field_key(name) == field_key(&param.name));
        let value = given.map(|(_, text)| spell::param(text, param.of_type, &rule.directions)).transpose();
        overrides.params.push(value.map_err(|cause| format!("the param `{}`: {cause}", param.name))?);
    }
    for (option, text, found) in [
        ("--start", &settings.start, &mut overrides.poses.starts),
        ("--goal", &settings.goal, &mut overrides.poses.goals),
    ] {
        if let Some(text) = text {
            places::read(text, settings.reading.numbering(), found).map_err(|cause| format!("{option}: {cause}"))?;
        }
    }
    let heading = settings.heading.as_deref().map(|text| spell::heading(text, &rule.directions)).transpose();
    overrides.poses.heading = heading.map_err(|cause| format!("--heading: {cause}"))?;
    Ok(overrides)
}
