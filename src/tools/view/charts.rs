//! The report's charts of how a measure is spread over the rooms.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::axes::{LEFT, TOP, Tick, WIDTH, chart, round_numbers, short, spaced, tenths};
use crate::base::decimal::Decimal;
use crate::base::text::{counted, grouped};
use crate::io::batch::PairHistogram;

const BAR_HEIGHT: f64 = 120.0;
/// Charts share their bins, unless one chart's data would then span this many times fewer bins than on its own.
const MAX_SQUEEZE: usize = 3;

/// The number of rooms with each value, sorted by value.
type ValueCounts = Vec<(Decimal, u64)>;

/// Equal bins of a round width.
#[derive(Clone, Copy, PartialEq)]
struct Bins {
    first: i128,
    width: i128,
    count: usize,
    are_whole: bool,
    /// Whether the last bin also holds all greater values, so that a few outliers do not squeeze the rest.
    is_open: bool,
}

impl Bins {
    /// Chooses bins for the values, or returns `None` if there are none. `digits` is the number of significant digits
    /// that the values were rounded to; narrower bins would show false gaps.
    fn over(counted: &ValueCounts, digits: u32, max_bins: i128) -> Option<Self> {
        let (least, greatest) = (counted.first()?.0.0, counted.last()?.0.0);
        let (total, mut passed) = (counted.iter().map(|(_, rooms)| rooms).sum::<u64>(), 0);
        let (Decimal(usual), _) = *counted.iter().find(|(_, rooms)| {
            passed += rooms;
            passed >= total - total / 50
        })?;
        let is_open = usual > least && (greatest - least) / MAX_SQUEEZE as i128 > usual - least;
        let most = if is_open { usual } else { greatest };
        let unit = (0..=9).map(|power| 10i128.pow(power));
        let unit = unit.take_while(|&unit| counted.iter().all(|(value, _)| value.0 % unit == 0)).last()?;
        let finest = unit.max(10i128.pow((most.max(1).ilog10() + 1).saturating_sub(digits)));
        let width = round_numbers().find(|&width| width >= finest && most / width - least / width < max_bins)?;
        // Rounding to significant digits may have hidden the fractions of larger values.
        let are_whole = unit == Decimal::SCALE && finest == unit;
        let count = (most / width - least / width + 1) as usize + usize::from(is_open);
        Some(Self { first: least / width, width, count, are_whole, is_open })
    }

    /// Chooses bins for each series. They are the same for all, unless that would squeeze one series into too few.
    fn for_series(all: &[ValueCounts], digits: u32, max_bins: i128) -> Vec<Option<Self>> {
        let own: Vec<_> = all.iter().map(|counted| Self::over(counted, digits, max_bins)).collect();
        let mut together = all.concat();
        together.sort_unstable();
        let shared = Self::over(&together, digits, max_bins);
        let is_squeezed = |(counted, own): (&ValueCounts, &Option<Self>)| {
            let spread = |bins: Option<Self>| Some(1 + bins?.of(counted.last()?.0) - bins?.of(counted.first()?.0));
            spread(shared).zip(spread(*own)).is_some_and(|(shared, own)| shared * MAX_SQUEEZE < own)
        };
        if all.iter().zip(&own).any(is_squeezed) { own } else { own.iter().map(|own| own.and(shared)).collect() }
    }

    fn of(&self, value: Decimal) -> usize {
        (value.0 / self.width - self.first).min(self.count as i128 - 1) as usize
    }

    fn start(&self, bin: usize) -> Decimal {
        Decimal((self.first + bin as i128) * self.width)
    }

    fn hold_one_value(&self) -> bool {
        self.are_whole && self.width == Decimal::SCALE
    }

    /// Formats a bin's range. The upper end is exclusive unless the values are whole.
    fn name(&self, bin: usize) -> String {
        if self.is_open && bin + 1 == self.count {
            format!("{} or more", self.start(bin))
        } else if self.hold_one_value() {
            self.start(bin).to_string()
        } else if self.are_whole {
            format!("{}–{}", self.start(bin), Decimal(self.start(bin + 1).0 - Decimal::SCALE))
        } else {
            format!("{}–<{}", self.start(bin), self.start(bin + 1))
        }
    }

    fn size(&self) -> f64 {
        WIDTH / self.count as f64
    }

    /// Places ticks at as many round numbers as fit. A tick is centred under a bin that holds one value, and is
    /// otherwise at the bin's edge.
    fn ticks(&self) -> Vec<Tick> {
        let shift = if self.hold_one_value() { 0.5 } else { 0.0 };
        let edges = self.count + usize::from(!self.hold_one_value() && !self.is_open);
        let every = |step: i128| -> Vec<_> {
            let bins = (0..edges).filter(|&bin| (self.first + bin as i128) % step == 0);
            bins.map(|bin| (short(self.start(bin)), (bin as f64 + shift) * self.size())).collect()
        };
        let fitting = |ticks: Vec<Tick>| {
            let kept = spaced(ticks.iter().cloned());
            (kept[..] == ticks[..kept.len()] && kept.len() + 1 >= ticks.len()).then_some(kept)
        };
        [1, 2, 5, 10].map(every).into_iter().find_map(fitting).unwrap_or_else(|| spaced(every(1).into_iter()))
    }

    fn note(&self) -> Markup {
        html! { @if self.is_open { p.muted { "The last bin is " (self.name(self.count - 1)) "." } } }
    }
}

/// Draws a histogram for each series, and also returns whether they share their axes.
pub(super) fn histograms(all: &[&BTreeMap<Decimal, u64>], measure: &str) -> (Vec<Markup>, bool) {
    let all: Vec<ValueCounts> =
        all.iter().map(|counts| counts.iter().map(|(&value, &rooms)| (value, rooms)).collect()).collect();
    let bins = Bins::for_series(&all, 3, 30);
    let are_shared = bins.iter().flatten().all(|one| Some(one) == bins.iter().flatten().next());
    let binned = |(values, bins): (&ValueCounts, Option<Bins>)| {
        let bins = bins?;
        let mut totals = vec![0; bins.count];
        for &(value, rooms) in values {
            totals[bins.of(value)] += rooms;
        }
        Some((bins, totals))
    };
    let all: Vec<_> = all.iter().zip(bins).map(binned).collect();
    let tallest_of_all = all.iter().flatten().flat_map(|(_, totals)| totals).max();
    let histogram = |binned: &Option<(Bins, Vec<u64>)>| {
        let Some((bins, totals)) = binned else { return html! { p.muted { "No room has one." } } };
        let tallest = if are_shared { tallest_of_all } else { totals.iter().max() }.copied().unwrap_or(1);
        let plot = html! {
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
        let top = if tallest < 100_000 { grouped(tallest) } else { format!("{:.1e}", tallest as f64) };
        let levels = [("0".to_owned(), 0.0), (top, BAR_HEIGHT)];
        html! { (bins.note()) (chart(BAR_HEIGHT, [measure, "rooms"], [&bins.ticks(), &levels], plot)) }
    };
    (all.iter().map(histogram).collect(), are_shared)
}

/// Plots one rule's measure against the first rule's, in stronger colour where there are more rooms.
///
/// Where the two axes are the same, a bin on the diagonal may hold rooms that differ a little. Those are triangles
/// beside the line, and only the rooms on which the two agree exactly are on it.
pub(super) fn heat_map(pairs: &PairHistogram, measure: &str, [first, other]: [String; 2]) -> Markup {
    let points = pairs.iter().flat_map(|(&across, ups)| ups.iter().map(move |(&up, &counts)| ([across, up], counts)));
    let along = |axis: usize| {
        let mut values: ValueCounts =
            points.clone().map(|(point, counts)| (point[axis], counts.iter().sum())).collect();
        values.sort_unstable();
        values
    };
    let [Some(xs), Some(ys)] = Bins::for_series(&[along(0), along(1)], 2, 16)[..] else {
        return html! { p.muted { "No room has an answer under both." } };
    };
    let (mut totals, mut by_side) = (BTreeMap::<_, u64>::new(), [0; 3]);
    for ([across, up], counts) in points {
        let (across, up) = (xs.of(across), ys.of(up));
        for (side, count) in counts.into_iter().enumerate().filter(|(_, count)| *count > 0) {
            *totals.entry((across, up, (xs == ys).then_some(side))).or_default() += count;
            by_side[side] += count;
        }
    }
    let sides = [format!("less under {other}"), "the same under both".to_owned(), format!("more under {other}")];
    let fullest = totals.values().copied().max().unwrap_or(1) as f64;
    let outline = |across: usize, up: usize, side: Option<usize>| {
        let corners: &[[f64; 2]] = match side.filter(|_| across == up) {
            None => &[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]],
            Some(0) => &[[0.3, 0.0], [1.0, 0.0], [1.0, 0.7]],
            Some(1) => &[[0.0, 0.0], [0.2, 0.0], [1.0, 0.8], [1.0, 1.0], [0.8, 1.0], [0.0, 0.2]],
            Some(_) => &[[0.0, 0.3], [0.7, 1.0], [0.0, 1.0]],
        };
        let point = |&[x, y]: &[f64; 2]| {
            let (x, y) = ((across as f64 + x) * xs.size(), (up as f64 + y) * ys.size());
            format!("{} {} ", tenths(LEFT + x), tenths(TOP + WIDTH - y))
        };
        corners.iter().map(point).collect::<String>()
    };
    let plot = html! {
        @if xs == ys { path.equal d={ "M" (LEFT) " " (TOP + WIDTH) "l" (WIDTH) " -" (WIDTH) } {} }
        @for (&(across, up, side), &total) in &totals {
            polygon.counted.agreed[side == Some(1)] points=(outline(across, up, side)) opacity=(format!("{:.2}", 0.25 + 0.75 * (total as f64 / fullest).sqrt())) {
                title {
                    (first) " " (xs.name(across)) ", " (other) " " (ys.name(up))
                    @if let Some(side) = side { ", " (sides[side]) }
                    ": " (counted(total, "room"))
                }
            }
        }
    };
    let places = if xs == ys { [" (below it)", " (grey, on the line)", " (above it)"] } else { [""; 3] };
    html! {
        p.muted {
            (grouped(by_side[1])) " the same" (places[1]) ", " (grouped(by_side[0])) " " (sides[0]) (places[0]) ", "
            (grouped(by_side[2])) " " (sides[2]) (places[2]) ". Stronger colour is more rooms."
            @if xs != ys { " The two axes have different scales." }
            @if xs.is_open || ys.is_open { " The last bin takes all greater values too." }
        }
        (chart(WIDTH, [&format!("{measure} under {first}"), &format!("{measure} under {other}")], [&xs.ticks(), &ys.ticks()], plot))
    }
}
