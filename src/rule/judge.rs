//! Reads the `judge` key.

use super::checked::CheckedRule;
use super::judge_layout::{JudgeLayout, Part, Segment};
use super::lex::locate;
use super::reader::{Checked, Reader, all};
use crate::outcome::Outcome;
use crate::text::{quoted, suggestion};
use crate::value::Value;
use crate::yaml::{Node, Yaml};

pub(super) fn read_judge<'a>(reader: &mut Reader<'a>, node: &'a Node, rule: &CheckedRule) -> Checked<JudgeLayout> {
    let keys = reader.keys(node, "`judge`", &["read", "origin", "print"]);
    let (Some(read), Some(print)) = (keys.get("read"), keys.get("print")) else {
        return Err(reader.error(reader.span(node), "`judge` needs `read` and `print`"));
    };
    let origin = keys.get("origin").map_or(Ok(0), |node| reader.one_of(node, "an origin", &[("0", 0), ("1", 1)]));
    let (read, templates) = (parts(reader, read, rule), templates(reader, print, rule));
    Ok(JudgeLayout { read: read?, origin: origin?, templates: templates? })
}

fn parts<'a>(reader: &mut Reader<'a>, node: &'a Node, rule: &CheckedRule) -> Checked<Vec<Part>> {
    let field = |name: &'static str, tokens| (name, Part::Field(name.to_owned(), tokens));
    let mut known = vec![("rows", Part::Rows), ("cols", Part::Cols), ("size", Part::Size), ("grid", Part::Grid)];
    known.extend([("lines", Part::Lines), ("obstacles", Part::Obstacles), ("_", Part::Skip)]);
    known.extend([field("start", 2), field("goal", 2), field("heading", 1), field("goal_heading", 1)]);
    let tokens = |default: &Value| if let Value::List(items) = default { items.len() } else { 1 };
    known.splice(
        ..0,
        rule.params.iter().map(|param| (&*param.name, Part::Field(param.name.clone(), tokens(&param.default)))),
    );

    let mut parts = Vec::new();
    let is_sized =
        |parts: &[Part]| parts.contains(&Part::Size) || parts.contains(&Part::Rows) && parts.contains(&Part::Cols);
    for item in node.one_or_many() {
        let mut at = item.at;
        for word in reader.text(item, "the parts of a room, as in `rows cols grid`")?.split_whitespace() {
            let span = locate(reader.source, at, word);
            at = span.end;
            let Some((_, part)) = known.iter().find(|(name, _)| *name == word) else {
                let help = suggestion(word, known.iter().map(|(name, _)| *name));
                return Err(reader.helped(span, format!("judge text has no part {}", quoted(word)), help));
            };
            if *part == Part::Grid && !is_sized(&parts)
                || *part == Part::Lines && !parts.iter().any(|part| matches!(part, Part::Rows | Part::Size))
            {
                return Err(reader.error(span, format!("the room's size must be read before `{word}`")));
            }
            if *part != Part::Skip && parts.contains(part) {
                return Err(reader.error(span, format!("{} is read twice", quoted(word))));
            }
            parts.push(part.clone());
        }
    }
    if !is_sized(&parts) && !parts.contains(&Part::Lines) {
        return Err(reader.error(reader.span(node), "`read` needs `rows` and `cols`, or `size`"));
    }
    Ok(parts)
}

fn templates<'a>(
    reader: &mut Reader<'a>,
    node: &'a Node,
    rule: &CheckedRule,
) -> Checked<Vec<(Option<Outcome>, Vec<Segment>)>> {
    if !matches!(node.value, Yaml::Map(_)) {
        return Ok(vec![(None, template(reader, node, rule)?)]);
    }
    let outcomes: Vec<_> = rule.outcomes().into_iter().filter(Outcome::is_answer).collect();
    all(reader.entries(Some(node), "outcomes and their templates").into_iter().map(|entry| {
        let outcome = outcomes.iter().find(|outcome| outcome.name() == entry.name).cloned();
        if outcome.is_none() && entry.name != "else" {
            let help = match entry.value.value {
                Yaml::Null => "quote a template that starts with a brace: \"{steps}\"".to_owned(),
                _ => suggestion(entry.name, outcomes.iter().map(Outcome::name).chain(["else"])),
            };
            return Err(reader.helped(
                entry.span,
                format!("{} is not an outcome that can be printed", quoted(entry.name)),
                help,
            ));
        }
        Ok((outcome, template(reader, entry.value, rule)?))
    }))
}

fn template<'a>(reader: &mut Reader<'a>, node: &'a Node, rule: &CheckedRule) -> Checked<Vec<Segment>> {
    let mut rest = reader.text(node, "a quoted template, such as \"{steps}\"")?;
    let mut segments = Vec::new();
    while let Some(at) = rest.find(['{', '}']) {
        let (text, from_brace) = rest.split_at(at);
        if from_brace.starts_with("{{") || from_brace.starts_with("}}") {
            segments.push(Segment::Text(rest[..=at].to_owned()));
            rest = &from_brace[2..];
            continue;
        }
        let Some((name, after)) = from_brace.strip_prefix('{').and_then(|inside| inside.split_once('}')) else {
            return Err(reader.helped(reader.span(node), "a brace has no partner", "write `{{` or `}}` to print one"));
        };
        let Some(column) = rule.column_named(name.trim()) else {
            let help = suggestion(name, rule.all_columns().map(|column| rule.column_name(column)));
            return Err(reader.helped(
                locate(reader.source, node.at, name),
                format!("there is no column {}", quoted(name)),
                help,
            ));
        };
        segments.extend([Segment::Text(text.to_owned()), Segment::Column(column)]);
        rest = after;
    }
    segments.push(Segment::Text(rest.to_owned()));
    Ok(segments)
}
