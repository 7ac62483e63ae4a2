//! The report's two charts. They are drawn for a narrow screen, and a tap on any part says what it counts.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::base::decimal::Decimal;
use crate::base::text::{counted, grouped};
use crate::io::batch::Pairs;

const LEFT: f64 = 58.0;
const TOP: f64 = 10.0;
const WIDTH: f64 = 224.0;
const BAR_HEIGHT: f64 = 120.0;
/// Of a digit in a label.
const LETTER: f64 = 7.2;

/// Equal bins of a round width.
struct Bins {
    first: i128,
    width: i128,
    count: usize,
    are_whole: bool,
}

impl Bins {
    /// `digits` is how many the values were kept to; narrower bins would show gaps that are not there.
    fn over(values: impl Iterator<Item = Decimal> + Clone, digits: u32, most_bins: i128) -> Option<Self> {
        let (least, most) = (values.clone().min()?.0, values.clone().max()?.0);
        let powers = (0..37).map(|power| 10i128.pow(power));
        let unit = powers
            .clone()
            .take_while(|&unit| unit <= Decimal::SCALE && values.clone().all(|value| value.0 % unit == 0))
            .last()?;
        let finest = unit.max(10i128.pow((most.max(1).ilog10() + 1).saturating_sub(digits)));
        let width = powers
            .flat_map(|power| [power, 2 * power, 5 * power])
            .find(|&width| width >= finest && most / width - least / width < most_bins)?;
        // Rounding to so many digits may have hidden the fractions of larger values.
        let are_whole = unit == Decimal::SCALE && finest == unit;
        Some(Self { first: least / width, width, count: (most / width - least / width + 1) as usize, are_whole })
    }

    fn of(&self, value: Decimal) -> usize {
        (value.0 / self.width - self.first) as usize
    }

    fn start(&self, bin: usize) -> Decimal {
        Decimal((self.first + bin as i128) * self.width)
    }

    /// The range that it holds. Unless the values are whole, the upper end is not in it.
    fn name(&self, bin: usize) -> String {
        match self.are_whole {
            true if self.width == Decimal::SCALE => self.start(bin).to_string(),
            true => format!("{}–{}", self.start(bin), Decimal(self.start(bin + 1).0 - Decimal::SCALE)),
            false => format!("{}–<{}", self.start(bin), self.start(bin + 1)),
        }
    }

    fn size(&self) -> f64 {
        WIDTH / self.count as f64
    }

    /// As many bins as there is room to name, with how far along the axis each one's middle is.
    fn ticks(&self) -> impl Iterator<Item = (String, f64)> + '_ {
        let widest = LETTER * self.name(self.count - 1).chars().count() as f64;
        let ticks = (0..self.count).step_by(((widest + 12.0) / self.size()).ceil() as usize);
        let ticks = ticks.map(|bin| (self.name(bin), (bin as f64 + 0.5) * self.size()));
        ticks.filter(move |(_, along)| along + widest / 2.0 <= WIDTH + 8.0)
    }
}

fn tenths(number: f64) -> f64 {
    (10.0 * number).round() / 10.0
}

fn chart(bins: &Bins, height: f64, [across, up]: [&str; 2], plot: Markup) -> Markup {
    html! {
        svg.chart viewBox={ "0 0 290 " (TOP + height + 40.0) } role="img" aria-label={ (up) " by " (across) } {
            path.axis d={ "M" (LEFT) " " (TOP) "v" (height) "h" (WIDTH) } {}
            (plot)
            @for (name, along) in bins.ticks() {
                path.axis d={ "M" (tenths(LEFT + along)) " " (TOP + height) "v4" } {}
                text x=(tenths(LEFT + along)) y=(TOP + height + 17.0) text-anchor="middle" { (name) }
            }
            text x=(LEFT + WIDTH / 2.0) y=(TOP + height + 35.0) text-anchor="middle" { (across) }
            text transform={ "translate(11 " (TOP + height / 2.0) ")rotate(-90)" } text-anchor="middle" { (up) }
        }
        output.tapped { "Tap the chart for a count." }
    }
}

/// One for each, all on the same axes.
pub(super) fn histograms(all: &[&BTreeMap<Decimal, u64>], measure: &str) -> Vec<Markup> {
    let none = || html! { p.muted { "No room has one." } };
    let Some(bins) = Bins::over(all.iter().flat_map(|counts| counts.keys().copied()), 3, 30) else {
        return all.iter().map(|_| none()).collect();
    };
    let binned = |counts: &&BTreeMap<Decimal, u64>| {
        let mut totals = vec![0; bins.count];
        counts.iter().for_each(|(&value, count)| totals[bins.of(value)] += count);
        totals
    };
    let all: Vec<_> = all.iter().map(binned).collect();
    let tallest = all.iter().flatten().copied().max().unwrap_or(1);
    let histogram = |totals: &Vec<u64>| {
        let plot = html! {
            text.top x=(LEFT - 5.0) y=(TOP + 8.0) text-anchor="end" { (short(tallest)) }
            text x=(LEFT - 5.0) y=(TOP + BAR_HEIGHT) text-anchor="end" { "0" }
            @for (bin, &total) in totals.iter().enumerate() {
                @let (x, height) = (LEFT + bin as f64 * bins.size(), (BAR_HEIGHT * total as f64 / tallest as f64).ceil());
                // The whole column takes the tap, since a bar may be a pixel high.
                g.counted {
                    title { (measure) " " (bins.name(bin)) ": " (counted(total, "room")) }
                    rect.column x=(tenths(x)) y=(TOP) width=(tenths(bins.size())) height=(BAR_HEIGHT) {}
                    @if total > 0 { rect.bar x=(tenths(x + 0.08 * bins.size())) y=(TOP + BAR_HEIGHT - height) width=(tenths(0.84 * bins.size())) height=(height) {} }
                }
            }
        };
        if totals.iter().all(|&total| total == 0) { none() } else { chart(&bins, BAR_HEIGHT, [measure, "rooms"], plot) }
    };
    all.iter().map(histogram).collect()
}

/// In a few letters.
fn short(count: u64) -> String {
    if count < 1_000_000 { grouped(count) } else { format!("{:.1}M", count as f64 / 1e6) }
}

/// One rule's measure against the first's, stronger where there are more rooms.
///
/// A bin on the diagonal may hold rooms that differ a little. Those are triangles beside the line, and only the rooms on
/// which the two agree exactly are on it.
pub(super) fn heat_map(pairs: &Pairs, measure: &str, [first, other]: [char; 2]) -> Markup {
    let points = pairs.iter().flat_map(|(&across, ups)| ups.iter().map(move |(&up, &counts)| (across, up, counts)));
    let Some(bins) = Bins::over(points.clone().flat_map(|(across, up, _)| [across, up]), 2, 16) else {
        return html! { p.muted { "No room has an answer under both." } };
    };
    let (mut totals, mut by_side) = (BTreeMap::<_, u64>::new(), [0; 3]);
    for (across, up, counts) in points {
        for (side, count) in counts.into_iter().enumerate().filter(|(_, count)| *count > 0) {
            *totals.entry((bins.of(across), bins.of(up), side)).or_default() += count;
            by_side[side] += count;
        }
    }
    let sides = [format!("less under {other}"), "the same under both".to_owned(), format!("more under {other}")];
    let (fullest, size) = (totals.values().copied().max().unwrap_or(1) as f64, bins.size());
    let outline = |across: usize, up: usize, side: usize| {
        let corners: &[[f64; 2]] = match side {
            _ if across != up => &[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]],
            0 => &[[0.3, 0.0], [1.0, 0.0], [1.0, 0.7]],
            1 => &[[0.0, 0.0], [0.2, 0.0], [1.0, 0.8], [1.0, 1.0], [0.8, 1.0], [0.0, 0.2]],
            _ => &[[0.0, 0.3], [0.7, 1.0], [0.0, 1.0]],
        };
        let point = |&[x, y]: &[f64; 2]| {
            format!("{} {} ", tenths(LEFT + (across as f64 + x) * size), tenths(TOP + WIDTH - (up as f64 + y) * size))
        };
        corners.iter().map(point).collect::<String>()
    };
    let plot = html! {
        path.equal d={ "M" (LEFT) " " (TOP + WIDTH) "l" (WIDTH) " -" (WIDTH) } {}
        @for (bin, along) in (0..bins.count).step_by(bins.count.div_ceil(6)).map(|bin| (bin, bin as f64 * size)) {
            text x=(LEFT - 5.0) y=(tenths(TOP + WIDTH - along - if bins.width == Decimal::SCALE { size / 2.0 - 4.0 } else { -2.0 })) text-anchor="end" { (bins.start(bin)) }
        }
        @for (&(across, up, side), &total) in &totals {
            polygon.counted.agreed[side == 1] points=(outline(across, up, side)) opacity=(format!("{:.2}", 0.25 + 0.75 * (total as f64 / fullest).sqrt())) {
                title { (first) " " (bins.name(across)) ", " (other) " " (bins.name(up)) ", " (sides[side]) ": " (counted(total, "room")) }
            }
        }
    };
    html! {
        p.muted {
            (grouped(by_side[1])) " the same (grey, on the line), " (grouped(by_side[0])) " " (sides[0]) " (below it), "
            (grouped(by_side[2])) " " (sides[2]) " (above it). Stronger colour is more rooms."
        }
        (chart(&bins, WIDTH, [&format!("{measure} under {first}"), &format!("{measure} under {other}")], plot))
    }
}
