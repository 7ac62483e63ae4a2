//! The report's two charts.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::decimal::Decimal;
use crate::text::{counted, grouped};

const MOST_BINS: i128 = 40;
const LEFT: f64 = 64.0;
const TOP: f64 = 12.0;
const WIDTH: f64 = 380.0;

/// Equal bins of a round width.
struct Bins {
    first: i128,
    width: i128,
    count: usize,
}

impl Bins {
    /// `digits` is how many the values were kept to; narrower bins would show gaps that are not there.
    fn over(values: impl Iterator<Item = Decimal> + Clone, digits: u32) -> Option<Self> {
        let (least, most) = (values.clone().min()?.0, values.clone().max()?.0);
        let powers = (0..37).map(|power| 10i128.pow(power));
        let finest = powers
            .clone()
            .take_while(|&unit| unit <= Decimal::SCALE && values.clone().all(|value| value.0 % unit == 0))
            .last()?;
        let finest = finest.max(10i128.pow((most.max(1).ilog10() + 1).saturating_sub(digits)));
        let width = powers
            .flat_map(|power| [power, 2 * power, 5 * power])
            .find(|&width| width >= finest && most / width - least / width < MOST_BINS)?;
        Some(Self { first: least / width, width, count: (most / width - least / width + 1) as usize })
    }

    fn of(&self, value: Decimal) -> usize {
        (value.0 / self.width - self.first) as usize
    }

    fn start(&self, bin: usize) -> Decimal {
        Decimal((self.first + bin as i128) * self.width)
    }

    fn name(&self, bin: usize) -> String {
        if self.width == Decimal::SCALE {
            self.start(bin).to_string()
        } else {
            format!("{} up to {}", self.start(bin), self.start(bin + 1))
        }
    }

    fn size(&self) -> f64 {
        WIDTH / self.count as f64
    }

    /// A few bins' starts, with how far along the axis each bin's middle is.
    fn ticks(&self) -> impl Iterator<Item = (Decimal, f64)> + '_ {
        (0..self.count).step_by(self.count.div_ceil(6)).map(|bin| (self.start(bin), (bin as f64 + 0.5) * self.size()))
    }
}

fn moment(bins: &Bins, height: f64, [across, up]: [&str; 2], plot: Markup) -> Markup {
    html! {
        svg.chart viewBox={ "0 0 460 " (TOP + height + 44.0) } role="img" aria-label={ (up) " by " (across) } {
            path.axis d={ "M" (LEFT) " " (TOP) "v" (height) "h" (WIDTH) } {}
            (plot)
            @for (value, along) in bins.ticks() {
                text x=(format!("{:.1}", LEFT + along)) y=(TOP + height + 17.0) text-anchor="middle" { (value) }
            }
            text x=(LEFT + WIDTH / 2.0) y=(TOP + height + 37.0) text-anchor="middle" { (across) }
            text transform={ "translate(12 " (TOP + height / 2.0) ")rotate(-90)" } text-anchor="middle" { (up) }
        }
    }
}

pub(super) fn histogram(counts: &BTreeMap<Decimal, u64>, measure: &str) -> Markup {
    const HEIGHT: f64 = 170.0;
    let Some(bins) = Bins::over(counts.keys().copied(), 3) else { return html! { p.muted { "No room has one." } } };
    let mut totals = vec![0; bins.count];
    counts.iter().for_each(|(&value, count)| totals[bins.of(value)] += count);
    let tallest = totals.iter().copied().max().unwrap_or(1);
    let plot = html! {
        text x=(LEFT - 6.0) y=(TOP + 9.0) text-anchor="end" { (grouped(tallest)) }
        text x=(LEFT - 6.0) y=(TOP + HEIGHT) text-anchor="end" { "0" }
        @for (bin, &total) in totals.iter().enumerate().filter(|(_, total)| **total > 0) {
            @let height = (HEIGHT * total as f64 / tallest as f64).ceil();
            rect.bar x=(format!("{:.1}", LEFT + (bin as f64 + 0.08) * bins.size())) y=(TOP + HEIGHT - height) width=(format!("{:.1}", 0.84 * bins.size())) height=(height) {
                title { (measure) " " (bins.name(bin)) ": " (counted(total, "room")) }
            }
        }
    };
    moment(&bins, HEIGHT, [measure, "rooms"], plot)
}

/// One rule's measure against another's, darker where there are more rooms.
pub(super) fn heat_map(pairs: &BTreeMap<Decimal, BTreeMap<Decimal, u64>>, axes: [&str; 2]) -> Markup {
    let points = pairs.iter().flat_map(|(&across, ups)| ups.iter().map(move |(&up, &count)| (across, up, count)));
    let Some(bins) = Bins::over(points.clone().flat_map(|(across, up, _)| [across, up]), 2) else {
        return html! { p.muted { "No room has an answer under both." } };
    };
    let mut totals = BTreeMap::<_, u64>::new();
    points.for_each(|(across, up, count)| *totals.entry((bins.of(across), bins.of(up))).or_default() += count);
    let fullest = totals.values().copied().max().unwrap_or(1) as f64;
    let scaled = |bins_along: usize, from: f64| format!("{:.1}", from + bins_along as f64 * bins.size());
    let plot = html! {
        path.equal d={ "M" (LEFT) " " (TOP + WIDTH) "l" (WIDTH) " -" (WIDTH) } {}
        @for (value, along) in bins.ticks() {
            text x=(LEFT - 6.0) y=(format!("{:.1}", TOP + WIDTH - along + 4.0)) text-anchor="end" { (value) }
        }
        @for (&(across, up), &total) in &totals {
            rect.bar x=(scaled(across, LEFT)) y=(scaled(bins.count - 1 - up, TOP)) width=(scaled(1, 0.0)) height=(scaled(1, 0.0))
                opacity=(format!("{:.2}", 0.15 + 0.85 * (total as f64 / fullest).sqrt())) {
                title { (bins.name(across)) " against " (bins.name(up)) ": " (counted(total, "room")) }
            }
        }
    };
    moment(&bins, WIDTH, axes, plot)
}
