//! The playground's way into the roomwalk library. Arguments and results are JSON, whose types are in `src/protocol.ts`.

use std::time::Duration;

use roomwalk::{Editor, Evaluator, Options, Picture, Room, Rule, Source, Stepper, ValueType, View};
use serde_json::{Value as Json, json};
use wasm_bindgen::prelude::*;

const MAX_MEMORY: u64 = 256 << 20;
const TIMEOUT: Duration = Duration::from_secs(10);
/// The page holds each cell as a string, and sends the whole room after every stroke.
const MAX_CELLS: usize = 512 * 512;
/// A longer path is drawn whole, but the page lists only this many of its actions.
const MAX_LABELS: usize = 300;

type Reply = Result<String, JsError>;

fn limited() -> Options {
    let mut options = Options::default();
    options.max_memory = Some(MAX_MEMORY);
    options.timeout = Some(TIMEOUT);
    options
}

/// The options for a dataset, under which its rows are those of the command line.
fn reading(name: &str, bytes: Vec<u8>) -> Options {
    let mut options = limited();
    options.files.push((name.into(), bytes.into()));
    options.command_line_wording = true;
    options
}

fn parts(editor: &Editor, room: &Room) -> Result<Json, JsError> {
    let parts = editor.take_apart(room)?;
    if parts.cells.iter().map(Vec::len).sum::<usize>() > MAX_CELLS {
        return Err(JsError::new("the playground edits rooms of up to 512×512 cells"));
    }
    Ok(json!({ "cells": parts.cells, "fields": parts.fields }))
}

/// A room comes as a list of its fields' names and texts.
fn room(fields: &str) -> Result<Room, JsError> {
    Ok(serde_json::from_str::<Vec<(String, String)>>(fields)?.into_iter().collect())
}

fn drawn(picture: &Picture) -> Json {
    let parts = picture.parts();
    json!({ "svg": parts.room, "key": parts.key, "note": parts.note })
}

fn texts(values: &[Option<roomwalk::Value>]) -> Vec<String> {
    values.iter().map(|value| value.as_ref().map_or_else(String::new, ToString::to_string)).collect()
}

/// Returns all that does not depend on a rule.
#[wasm_bindgen]
pub fn language() -> String {
    let (names, words) = (Vec::from_iter(Rule::built_in_names()), Vec::from_iter(Editor::words()));
    json!({ "builtIn": names, "words": words, "schema": Editor::SCHEMA, "style": Picture::STYLE }).to_string()
}

#[wasm_bindgen(js_name = builtIn)]
pub fn built_in(name: &str) -> Reply {
    Ok(Rule::load(name)?.yaml().to_owned())
}

#[wasm_bindgen]
pub fn check(yaml: &str) -> String {
    // JavaScript counts the positions in a string in UTF-16.
    let position = |byte: usize| yaml[..byte].encode_utf16().count();
    let describe = |found: roomwalk::Diagnostic| {
        let (from, to) = (position(found.range.start), position(found.range.end));
        json!({ "isError": found.is_error, "from": from, "to": to, "message": found.message, "help": found.help })
    };
    Json::from_iter(Editor::check(yaml).into_iter().take(100).map(describe)).to_string()
}

/// A rule that is ready for rooms.
#[wasm_bindgen]
pub struct LoadedRule {
    rule: Rule,
    editor: Editor,
    evaluator: Evaluator,
    /// The room that was solved last, for `step` to draw again.
    solved: Option<Picture>,
}

#[wasm_bindgen]
impl LoadedRule {
    #[wasm_bindgen(constructor)]
    pub fn new(yaml: &str) -> Result<Self, JsError> {
        let rule = Rule::from_yaml(yaml)?;
        let (editor, evaluator) = (Editor::new(&rule, &limited())?, Evaluator::new(&rule, &limited())?);
        Ok(Self { rule, editor, evaluator, solved: None })
    }

    pub fn outline(&self) -> String {
        let outline = self.editor.outline();
        let tiles = outline.tiles.iter().map(|(classes, symbols)| {
            let alone = Room::new().with("grid", json!([[symbols[0]]]).to_string());
            let svg = self.editor.draw(&alone).map(|picture| picture.parts().room).unwrap_or_default();
            json!({ "classes": classes, "symbols": symbols, "svg": svg })
        });
        let params = outline.params.iter().map(|(param, default)| {
            let kind = match param.value_type {
                ValueType::Whole => "whole",
                ValueType::Decimal => "decimal",
                ValueType::Bool => "condition",
                _ => "text",
            };
            json!({ "name": param.name, "kind": kind, "default": default })
        });
        let (name, tiles, params) = (self.rule.name(), Json::from_iter(tiles), Json::from_iter(params));
        json!({
            "name": name, "about": outline.about, "tiles": tiles, "params": params,
            "headings": outline.headings, "heats": outline.heats,
        })
        .to_string()
    }

    #[wasm_bindgen(js_name = takeApart)]
    pub fn take_apart(&self, fields: &str) -> Reply {
        Ok(parts(&self.editor, &room(fields)?)?.to_string())
    }

    /// Draws a room without running it, and writes its grid as text.
    pub fn sketch(&self, fields: &str) -> Reply {
        let room = room(fields)?;
        let (picture, grid) = (self.editor.draw(&room)?, self.editor.take_apart(&room)?.grid);
        Ok(json!({ "picture": drawn(&picture), "grid": grid }).to_string())
    }

    pub fn solve(&mut self, fields: &str, heat: Option<String>) -> Reply {
        let mut view = View::default();
        view.heat = heat;
        let picture = self.solved.insert(self.evaluator.draw(&room(fields)?, &view)?);
        let values = picture.row().map(|row| texts(row.values())).unwrap_or_default();
        let columns = Vec::from_iter(self.evaluator.columns().iter().map(|column| &column.name).zip(values));
        let labels = Vec::from_iter(picture.actions().take(MAX_LABELS));
        Ok(json!({ "columns": columns, "steps": picture.actions().len(), "labels": labels }).to_string())
    }

    /// Draws the room that was solved last, at one step or whole.
    pub fn step(&mut self, step: Option<usize>) -> Reply {
        let picture = self.solved.as_mut().ok_or_else(|| JsError::new("no room has been solved"))?;
        picture.go_to(step);
        Ok(drawn(picture).to_string())
    }

    /// Each move is a label, with the random number that decides what comes of it.
    fn after(&self, fields: &str, moves: &str) -> Result<Stepper<'_>, JsError> {
        let mut stepper = self.evaluator.stepper_at_best_start(&room(fields)?)?;
        for (label, luck) in serde_json::from_str::<Vec<(String, f64)>>(moves)? {
            stepper.take_with_luck(&label, luck)?;
        }
        Ok(stepper)
    }

    pub fn play(&self, fields: &str, moves: &str) -> Reply {
        let mut stepper = self.after(fields, moves)?;
        let (actions, picture, cost) = (stepper.actions()?, drawn(&stepper.picture()), stepper.cost().to_string());
        Ok(json!({ "picture": picture, "actions": actions, "cost": cost, "outcome": stepper.outcome() }).to_string())
    }

    pub fn hint(&self, fields: &str, moves: &str) -> Reply {
        let hint = self.after(fields, moves)?.hint()?;
        Ok(json!({ "canReachGoal": hint.can_reach_goal, "action": hint.action }).to_string())
    }

    /// Runs every room of a file.
    pub fn results(&self, name: &str, bytes: Vec<u8>) -> Reply {
        let table = Evaluator::new(&self.rule, &reading(name, bytes))?.results(Source::Path(name.as_ref()))?;
        let columns = Vec::from_iter(table.columns().iter().map(|column| &column.name));
        let (rows, csv) = (Vec::from_iter(table.rows().map(texts)), String::from_utf8(table.to_csv())?);
        Ok(json!({ "columns": columns, "rows": rows, "csv": csv, "warnings": table.warnings() }).to_string())
    }

    /// Takes apart up to `count` rooms of a file, from the one at position `first`.
    pub fn rooms(&self, name: &str, bytes: Vec<u8>, first: usize, count: usize) -> Reply {
        let options = reading(name, bytes);
        let editor = Editor::new(&self.rule, &options)?;
        let rooms = Evaluator::new(&self.rule, &options)?.read(name)?.skip(first).take(count);
        Ok(rooms.map(|room| parts(&editor, &room?)).collect::<Result<Json, _>>()?.to_string())
    }
}
