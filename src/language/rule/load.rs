//! Reads a whole rule file, key by key.

use std::path::Path;

use super::checked::{CheckedRule, Mode};
use super::code::{ActionTotal, Op, Step};
use super::diagnostic::{RuleDiagnostic, RuleText, Span};
use super::emitter::Emitter;
use super::expr::{Expr, Read, Term, Uses};
use super::judge::read_judge;
use super::keys::KEYS;
use super::names::Meaning;
use super::placement;
use super::reader::{Checked, Keys, Reader, Reported, all};
use super::tiles::{self, Tiles};
use super::typing::{Checker, Lazy};
use crate::base::text::quoted;
use crate::base::value::{Type, Value};
use crate::base::yaml::{self, Node, Yaml};

pub(crate) const MAX_BYTES: usize = 1 << 20;
const MAX_TERMS: usize = 100_000;
const VERSION: &str = "1";
const SMALLEST_RULE: &str =
    "a rule needs `mode` (walk, search or reach) and `actions`; `roomwalk rules four-way` prints a small one";

impl CheckedRule {
    /// Parses and checks the text of `file`. The error is the rendered text of all the diagnostics.
    pub fn from_yaml(file: &str, text: &str) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("error: {} is past the limit of 1 MiB for a rule file", quoted(file)));
        }
        let source = RuleText::new(file, text);
        Self::from_source(&source).map_err(|errors| source.errors(&errors))
    }

    pub fn from_source(source: &RuleText) -> Result<Self, Vec<RuleDiagnostic>> {
        let documents = yaml::documents(&source.text)
            .map_err(|error| vec![RuleDiagnostic::new(Span { start: error.at, end: error.at + 1 }, error.message)])?;
        let mut checker = Checker::new(Reader::new(&source.text), Tiles::default());
        match checker.rule(&documents, source) {
            Ok(rule) if checker.reader.errors.is_empty() => {
                Ok(CheckedRule { warnings: checker.reader.warnings, ..rule })
            }
            _ => Err(checker.reader.errors),
        }
    }
}

impl<'a> Checker<'a> {
    fn rule(&mut self, documents: &'a [Node], source: &RuleText) -> Checked<CheckedRule> {
        let keys = self.top_level(documents)?;
        let reader = &mut self.reader;
        let modes = [Mode::Walk, Mode::Search, Mode::Reach].map(|mode| (mode.name(), mode));
        let mode = keys.get("mode").ok_or(Reported).and_then(|node| reader.one_of(node, "a mode", &modes));
        let mut flag = |key| {
            keys.get(key).map(|node| reader.one_of(node, "`true` or `false`", &[("true", true), ("false", false)]))
        };
        let (wrap, has_agent) = (flag("wrap"), flag("agent").unwrap_or(Ok(true)).unwrap_or(true));
        let headings = keys
            .get("headings")
            .map_or(Ok(4), |node| reader.one_of(node, "4 or 8", &[("4", 4), ("8", 8)]))
            .unwrap_or(8);
        let mut words =
            |key| keys.get(key).and_then(|node| reader.text(node, "text").ok()).map(|text| text.trim().to_owned());
        let stem = || Path::new(&source.file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (name, about) = (words("name").unwrap_or_else(stem), words("about").unwrap_or_default());

        self.classes(keys.get("tiles"));
        let listed_values = self.list_values(keys.get("values"));
        let params = self.params(keys.get("params"));
        let var_entries = self.reader.entries(keys.get("vars"), "vars, as in `fuel: 0..9`");
        for (index, entry) in var_entries.iter().enumerate() {
            self.declare(entry.name, entry.span, Meaning::Var(index));
        }
        let defines = self.reader.entries(keys.get("define"), "names and their expressions");
        self.declare_defines(&defines);
        if let Some(node) = keys.get("blocked") {
            self.blocked = Lazy::Waiting(node);
        }

        let vars = all(var_entries.iter().map(|entry| self.var(entry)));
        let values = all(listed_values.iter().map(|(class, entry)| self.declared_values(*class, entry)));
        let blocked = self.blocked(Span::default());
        let arrived = Expr::new(Term::Read(Read::Arrived), Type::Condition, Span::default(), Uses::CELL);
        let usual = if has_agent { arrived } else { Expr::constant(Value::Condition(false), Span::default()) };
        let until = keys.get("until").map_or(Ok(usual), |node| self.expression_of(node, Type::Condition));
        let deadline = keys.get("deadline").map(|node| self.expression_of(node, Type::Decimal)).transpose();
        let estimate = keys.get("estimate").map(|node| self.expression_of(node, Type::Whole)).transpose();
        let discount = keys.get("discount").map(|node| self.discount(node)).transpose();
        let reports = self.reports(keys.get("report"));
        let entries = self.action_entries(keys.get("actions"));
        let mut emitter = Emitter::new(self, mode.unwrap_or(Mode::Walk), headings, has_agent);
        emitter.after(keys.get("after"));
        let actions = emitter.actions(&entries);
        let (code, layers) = (emitter.code, emitter.changed_classes);
        self.note_reads();
        for (index, entry) in defines.iter().enumerate() {
            // An unused define has no effect, but its errors are still errors.
            self.define(index, entry.name, entry.span).ok();
        }

        self.check_examples(keys.get("examples"));

        let mut rule = CheckedRule {
            source: source.clone(),
            defaults: keys.get("defaults").map(|node| self.defaults(node, headings)).unwrap_or_default(),
            directions: self.directions(keys.get("directions")),
            tiles: self.tiles.clone(),
            mode: mode?,
            wrap: wrap.unwrap_or(Ok(false))?,
            vars: vars?,
            blocked: blocked?,
            until: until?,
            deadline: deadline?,
            estimate: estimate?,
            discount: discount?,
            has_chance: code.iter().any(|step| matches!(step.op, Op::Chance { .. })),
            has_earn: code.iter().any(|step| step.op.adds_to() == Some(ActionTotal::Earned)),
            values: values?,
            never_tabulated: None,
            has_agent,
            own_until: keys.get("until").is_some(),
            judge: None,
            uses: Uses::NOTHING,
            terms: 0,
            warnings: Vec::new(),
            name,
            about,
            headings,
            params,
            actions,
            code,
            reports,
            layers,
        };
        self.summarize(&mut rule);
        placement::check(&mut self.reader, &keys, &rule);
        rule.judge = keys.get("judge").map(|node| read_judge(&mut self.reader, node, &rule)).transpose()?;
        Ok(rule)
    }

    /// Checks that the file is a single map in a known version of the language, and returns its keys.
    fn top_level(&mut self, documents: &'a [Node]) -> Checked<Keys<'a>> {
        let reader = &mut self.reader;
        let mut documents = documents.iter().filter(|node| !matches!(node.value, Yaml::Null));
        let root = documents
            .next()
            .ok_or_else(|| reader.error_with_help(Span::default(), "the rule is empty", SMALLEST_RULE))?;
        let Yaml::Map(pairs) = &root.value else {
            let message = format!("this is {}, not a rule; is it a dataset?", root.describe());
            let help = "a rule is a map with `mode` and `actions`, and comes first: `roomwalk run RULE DATASET`";
            return Err(reader.error_with_help(reader.span(root), message, help));
        };
        if let Some(second) = documents.next() {
            reader.error(reader.span(second), "a file holds one rule, but a second document starts here");
        }
        let value_of = |name| pairs.iter().find(|(key, _)| key.text() == Some(name)).map(|(_, value)| value);
        if let Some(version) = value_of("version").filter(|version| version.text() != Some(VERSION)) {
            let message =
                format!("this roomwalk reads version {VERSION} of the rule language, not {}", version.describe());
            let help = format!("update roomwalk, or write `version: {VERSION}` if the rule needs nothing newer");
            return Err(reader.error_with_help(reader.span(version), message, help));
        }
        let is_misspelt = |name| {
            pairs.iter().filter_map(|(key, _)| key.text()).any(|key| crate::base::text::nearest(key, [name]).is_some())
        };
        for required in ["mode", "actions"].into_iter().filter(|name| !is_misspelt(name)) {
            reader.error_with_help(reader.span(root), format!("the rule has no `{required}`"), SMALLEST_RULE);
        }
        let keys = reader.keys(root, "a rule", &KEYS);
        if reader.errors.is_empty() && (keys.get("mode").is_none() || keys.get("actions").is_none()) {
            reader.error_with_help(reader.span(root), "the rule is incomplete", SMALLEST_RULE);
        }
        Ok(keys)
    }

    fn classes(&mut self, node: Option<&'a Node>) {
        let entries = self.reader.entries(node, "classes and their symbols, as in `box: \"$\"`");
        let (tiles, ids) = Tiles::read(&mut self.reader, &entries);
        self.tiles = tiles;
        for (id, name) in ["floor", "wall", "start", "goal"].into_iter().enumerate() {
            self.names.insert(name, Span::default(), Meaning::Class(id));
        }
        for (entry, id) in entries.iter().zip(ids).filter(|&(_, id)| id > tiles::VISITED) {
            self.declare(entry.name, entry.span, Meaning::Class(id));
        }
    }

    fn action_entries(&mut self, node: Option<&'a Node>) -> Vec<super::reader::Entry<'a>> {
        let what = "actions by name, as in `go: move east`";
        if let Some(node) = node
            && (matches!(node.value, Yaml::Null) || matches!(&node.value, Yaml::Map(pairs) if pairs.is_empty()))
        {
            self.reader.error(self.reader.span(node), format!("expected one or more {what}"));
        }
        self.reader.entries(node, what)
    }

    fn check_examples(&mut self, node: Option<&'a Node>) {
        let examples = node.filter(|node| !matches!(node.value, Yaml::Null)).map_or(&[][..], Node::one_or_many);
        for example in examples.iter().filter(|example| !matches!(example.value, Yaml::Map(_))) {
            self.reader.expected("a room, as in `{grid: S.G, expect: {steps: 2}}`", example);
        }
    }

    /// Records which classes the rule reads, and warns of the names that it does not.
    fn note_reads(&mut self) {
        let declared = std::mem::take(&mut self.names.declared);
        for name in &declared {
            if let Meaning::Class(id) = name.meaning {
                self.tiles.classes[id].is_read = name.used || id == tiles::WALL;
            }
        }
        self.warn_unused(&declared);
        self.names.declared = declared;
        for &(class, _) in &self.value_uses {
            self.tiles.classes[class].is_valued = true;
        }
    }

    /// Computes the properties of the whole rule, such as its layers and what it reads, and checks its size.
    fn summarize(&mut self, rule: &mut CheckedRule) {
        rule.layers.sort_unstable();
        rule.layers.dedup();
        self.settle_values(rule);
        let all = rule.expressions();
        let scans = |step: &Step| matches!(step.op, Op::SetClass { .. } | Op::Each { .. } | Op::Group { .. });
        let needs_cells = rule.code.iter().any(scans) || !rule.values.is_empty();
        let uses =
            all.iter().fold(if needs_cells { Uses::WHOLE_ROOM } else { Uses::NOTHING }, |uses, expr| uses | expr.uses);
        // No move table has to hold the estimate or the reports.
        let stepping = &all[..all.len() - rule.reports.len() - usize::from(rule.estimate.is_some())];
        let never_tabulated = (rule.code.iter().find_map(|step| step.op.never_tabulated()))
            .or((!rule.values.is_empty()).then_some("its classes keep values"))
            .or(stepping.iter().any(|expr| expr.uses.intersects(Uses::REGION)).then_some("it looks for regions"));
        let terms = all.iter().fold(0usize, |terms, expr| terms.saturating_add(expr.size));
        if let Some(largest) = all.iter().max_by_key(|expr| expr.size).filter(|_| terms > MAX_TERMS) {
            let help = "a define counts in full each time that it is used; `let` works a value out once";
            self.reader.error_with_help(
                largest.span,
                "with its defines written out, the rule is past the limit of 100,000 terms",
                help,
            );
        }
        rule.uses = uses;
        rule.terms = terms;
        if rule.uses.intersects(Uses::VISITED) {
            rule.layers.push(tiles::VISITED);
        }
        rule.layers.sort_unstable();
        rule.never_tabulated = never_tabulated;
    }
}
