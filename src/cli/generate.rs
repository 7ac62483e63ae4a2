//! Implements `generate`, which makes random rooms.

use super::args::{Generate, RoomLimits};
use super::console::Finished;
use super::progress::progress_bar;
use super::setup;
use crate::base::error::Error;
use crate::base::text::quoted;
use crate::io::batch::{Settings, pipeline};
use crate::language::rule::CheckedRule;
use crate::tools::generate::symbols::{check_symbol, floor_and_wall, is_in, needed_marks};
use crate::tools::generate::{Border, Generator, Recipe, RoomFormat, VariedField};

/// The number of rooms in a batch. The pipeline can pause between batches, if the output is consumed slowly.
const BATCH: u64 = 256;

pub(super) fn generate(args: &Generate) -> Finished {
    let format = RoomFormat::choose(args.to, args.output.as_deref()).map_err(Error::Option)?;
    let limits = RoomLimits { max_steps: None, resources: args.resources }.limits();
    let rule = args.rule.as_deref().map(setup::load).transpose()?;
    let job = setup::job(Vec::from_iter(rule), Settings { limits: limits.clone(), ..Settings::default() })?;
    let recipe = recipe(args, job.rules().first().copied()).map_err(Error::Option)?;
    let generator = Generator::new(recipe, format, job.dialect.clone(), limits).map_err(Error::Option)?;
    let mut output = job.create(args.output.as_deref())?;
    output.write(&generator.header(args.count))?;
    let progress = progress_bar(!args.quiet && args.output.is_some(), 0, Some(args.count));
    let mut batches = (0..args.count).step_by(BATCH as usize).map(|first| BATCH.min(args.count - first) as usize);
    let deliver = |rows: Result<Vec<u8>, String>, done| {
        let rows = rows.map_err(Error::Option)?;
        progress.set_position(done);
        output.write(&rows)
    };
    pipeline::run(&generator, args.threads, 0, || Ok(batches.next()), deliver)?;
    job.commit(output).map(|()| true)
}

fn recipe(args: &Generate, rule: Option<&CheckedRule>) -> Result<Recipe, String> {
    let usual = if rule.is_some() { "" } else { "SG" };
    let mut marks: Vec<_> = args.marks.as_deref().unwrap_or(usual).chars().map(String::from).collect();
    if let Some(rule) = rule {
        for mark in &marks {
            check_symbol(&[rule], "--marks", mark)?;
        }
        let lacking: Vec<_> =
            needed_marks(rule).filter(|&class| !marks.iter().any(|mark| is_in(rule, mark, class))).collect();
        marks.extend(lacking.into_iter().filter_map(|class| rule.tiles.plain_symbol(class)));
    }
    let floor_and_wall = rule.map_or_else(|| Ok([".", "#"].map(str::to_owned)), floor_and_wall)?;
    if let Some(long) = floor_and_wall.iter().chain(&marks).find(|symbol| symbol.chars().count() > 1) {
        return Err(format!("generate draws with single characters, unlike the rule's {}", quoted(long)));
    }
    let variables = VariedField::read_all(&args.vary, rule.as_slice(), true)?;
    let tiles = rule.map(|rule| rule.tiles.clone()).unwrap_or_default();
    let border = Border(args.border);
    Ok(Recipe {
        shape: args.shape,
        sizes: border.inside(args.size)?,
        border,
        seed: args.seed,
        walls: args.walls,
        loops: args.loops,
        floor_and_wall,
        marks,
        variables,
        tiles,
        needs_heading: rule.is_none_or(CheckedRule::has_heading),
    })
}
