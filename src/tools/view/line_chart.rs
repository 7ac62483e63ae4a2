//! A chart of lines against the values of a swept param.

use maud::{Markup, html};

use super::axes::{LEFT, TOP, Tick, WIDTH, chart, round_numbers, short, spaced, tenths};
use crate::base::datum::Datum;
use crate::base::decimal::Decimal;
use crate::base::text::{brief, printable};

const HEIGHT: f64 = 150.0;
/// The first and last points stand this far inside the plot.
const MARGIN: f64 = 10.0;
/// A line with more points than this is thinned out.
const MAX_POINTS: usize = 50;

/// The horizontal axis, which holds the values of the param. Numbers are to scale, and other values are evenly spaced.
pub(super) struct XAxis<'a> {
    name: String,
    /// The values from left to right, each with its distance along the axis.
    places: Vec<(&'a Datum<'static>, f64)>,
}

/// The kind and the name of the vertical axis.
#[derive(Clone, Copy)]
pub(super) enum YAxis<'a> {
    Number(&'a str),
    Percent(&'a str),
}

pub(super) struct Point<'a> {
    /// The param's value. It is empty for a rule that lacks the param, whose line is then horizontal and dashed.
    pub at: &'a Datum<'static>,
    pub value: Option<Decimal>,
    /// The text that is shown when the point is tapped.
    pub title: String,
}

impl<'a> XAxis<'a> {
    pub fn new(name: &str, values: impl Iterator<Item = &'a Datum<'static>>) -> Self {
        let mut distinct: Vec<&Datum> = Vec::new();
        for value in values.filter(|value| **value != Datum::Empty) {
            if !distinct.iter().any(|known| is_same(known, value)) {
                distinct.push(value);
            }
        }
        let are_numbers = distinct.iter().all(|value| value.number().is_some());
        let place = |(at, value): (usize, &'a Datum<'static>)| {
            (value, value.number().filter(|_| are_numbers).map_or(at as f64, Decimal::to_f64))
        };
        let mut places: Vec<_> = distinct.into_iter().enumerate().map(place).collect();
        places.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (low, high) = (places[0].1, places[places.len() - 1].1);
        let margin = if are_numbers { MARGIN } else { WIDTH / places.len() as f64 / 2.0 };
        for (_, along) in &mut places {
            let share = if high > low { (*along - low) / (high - low) } else { 0.5 };
            *along = margin + share * (WIDTH - 2.0 * margin);
        }
        Self { name: brief(name, 30), places }
    }

    fn along(&self, value: &Datum) -> Option<f64> {
        self.places.iter().find(|(known, _)| is_same(known, value)).map(|(_, along)| *along)
    }

    fn ticks(&self) -> Vec<Tick> {
        spaced(self.places.iter().map(|(value, along)| (brief(&printable(&value.to_string()), 12), *along)))
    }
}

/// Compares two values, and numbers by value alone, since a param may be whole in one rule and a decimal in another.
fn is_same(one: &Datum, other: &Datum) -> bool {
    one == other || one.number().is_some() && one.number() == other.number()
}

/// Returns round numbers for the vertical axis, which span all the values.
fn levels(values: impl Iterator<Item = Decimal> + Clone) -> Vec<Decimal> {
    let (Decimal(least), Decimal(most)) = (values.clone().min().unwrap_or_default(), values.max().unwrap_or_default());
    let finest = if least == most { Decimal::SCALE } else { 1000 };
    let ends = |step: i128| (least.div_euclid(step), -(-most).div_euclid(step));
    let step = round_numbers().find(|&step| step >= finest && ends(step).1 - ends(step).0 <= 5).unwrap_or(i128::MAX);
    let (low, high) = ends(step);
    let low = if low == high && low > 0 { low - 1 } else { low };
    (low..=high.max(low + 1)).map(|level| Decimal(level.saturating_mul(step))).collect()
}

/// Draws the chart, colouring each line by its index. Points can be tapped only if `with_dots` is set.
pub(super) fn line_chart(across: &XAxis, up: YAxis, lines: &[Vec<Point>], with_dots: bool) -> Markup {
    let values = lines.iter().flatten().filter_map(|point| point.value);
    if values.clone().next().is_none() {
        return html! { p.muted { "No room has a value." } };
    }
    let (up, unit, levels) = match up {
        YAxis::Number(name) => (name, "", levels(values)),
        YAxis::Percent(name) => (name, "%", [0, 25, 50, 75, 100].map(Decimal::from).into()),
    };
    let (low, high) = (levels[0].to_f64(), levels[levels.len() - 1].to_f64());
    let height = |value: Decimal| HEIGHT * (value.to_f64() - low) / (high - low).max(f64::MIN_POSITIVE);
    let y = |point: &Point| Some(tenths(TOP + HEIGHT - height(point.value?)));
    // Horizontal lines at the same height interleave their dashes, so that none hides another.
    let dashes = |line: usize| {
        let is_alike = |other: &&Vec<Point>| *other[0].at == Datum::Empty && y(&other[0]) == y(&lines[line][0]);
        let (before, all) = (lines[..line].iter().filter(is_alike).count(), lines.iter().filter(is_alike).count());
        format!(
            "stroke-dasharray:7 {};stroke-dashoffset:-{};stroke-linecap:butt;stroke-width:2.5",
            10 * all - 7,
            10 * before
        )
    };
    let plot = html! {
        @for (colour, points) in lines.iter().enumerate() {
            @let points = in_order(across, points);
            // An earlier line is wider, so that it still shows where a later one runs along it.
            g class={ "line s" (colour) } stroke-width=(tenths(1.6 + 0.5 * (lines.len() - 1 - colour) as f64)) {
                @if let [(None, point)] = points[..] {
                    @if let Some(y) = y(point) { path.counted style=(dashes(colour)) d={ "M" (LEFT) " " (y) "h" (WIDTH) } { title { (point.title) } } }
                } @else {
                    @let placed: Vec<_> = points.iter().map(|(x, point)| x.zip(y(point))).collect();
                    path d=(path(&placed)) {}
                    @for ((_, point), (x, y)) in points.iter().zip(&placed).filter_map(|(point, place)| Some((point, (*place)?))) {
                        @if with_dots { circle.counted cx=(x) cy=(y) r="2.8" { title { (point.title) } } }
                    }
                }
            }
        }
    };
    let ticks: Vec<_> = levels.iter().map(|&level| (short(level) + unit, height(level))).collect();
    chart(HEIGHT, [&across.name, up], [&across.ticks(), &ticks], plot)
}

/// Thins a line to about `MAX_POINTS` points, and returns them from left to right with their x coordinates.
fn in_order<'p>(across: &XAxis, points: &'p [Point<'p>]) -> Vec<(Option<f64>, &'p Point<'p>)> {
    let step = points.len().div_ceil(MAX_POINTS).max(1);
    let kept = points.iter().enumerate().filter(|(at, _)| at % step == 0 || at + 1 == points.len());
    let mut kept: Vec<_> = kept.map(|(_, point)| (across.along(point.at).map(|x| tenths(LEFT + x)), point)).collect();
    kept.sort_by(|a, b| a.0.unwrap_or_default().total_cmp(&b.0.unwrap_or_default()));
    kept
}

/// Returns SVG path data for a line. A point that has no value leaves a gap.
fn path(points: &[Option<(f64, f64)>]) -> String {
    let run = |run: &[Option<(f64, f64)>]| {
        let places: Vec<_> = run.iter().flatten().map(|(x, y)| format!("{x} {y}")).collect();
        format!("M{}h0", places.join(" "))
    };
    points.split(Option::is_none).filter(|run| !run.is_empty()).map(run).collect()
}
