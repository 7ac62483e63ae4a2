//! The axes that the report's charts share. They are sized for a narrow screen, and tapping part of a chart shows its
//! value.

use maud::{Markup, html};

use crate::base::decimal::Decimal;

pub(super) const LEFT: f64 = 58.0;
pub(super) const TOP: f64 = 10.0;
pub(super) const WIDTH: f64 = 216.0;
/// The width of a digit in a label, and the least gap between two labels.
const LETTER: f64 = 7.2;
const GAP: f64 = 10.0;

/// A label, and its distance along its axis.
pub(super) type Tick = (String, f64);

pub(super) fn tenths(number: f64) -> f64 {
    (10.0 * number).round() / 10.0
}

/// Returns the sequence 1, 2, 5, 10, 20 and so on.
pub(super) fn round_numbers() -> impl Iterator<Item = i128> + Clone {
    (0..38).map(|power| 10i128.pow(power)).flat_map(|power| [power, 2 * power, 5 * power])
}

/// Formats a number for an axis, in scientific notation if it is long and that is no longer.
pub(super) fn short(number: Decimal) -> String {
    let (plain, scientific) = (number.to_string(), format!("{:e}", number.to_f64()));
    if plain.len() > 6 && scientific.len() <= plain.len() { scientific } else { plain }
}

/// Keeps the ticks, from left to right, whose labels neither overlap the previous label nor overrun the chart.
pub(super) fn spaced(ticks: impl Iterator<Item = Tick>) -> Vec<Tick> {
    let mut end = f64::MIN;
    let fits = |(label, along): &Tick| {
        let half = LETTER * label.chars().count() as f64 / 2.0;
        let fits = along - half >= end + GAP && along + half <= WIDTH + 16.0;
        end = if fits { along + half } else { end };
        fits
    };
    ticks.filter(fits).collect()
}

/// Draws axes around a plot. `ticks` holds those of the horizontal axis, and then those of the vertical axis, measured
/// from the bottom.
pub(super) fn chart(height: f64, [across, up]: [&str; 2], ticks: [&[Tick]; 2], plot: Markup) -> Markup {
    html! {
        svg.chart viewBox={ "0 0 290 " (TOP + height + 40.0) } role="img" aria-label={ (up) " by " (across) } {
            @for (name, along) in ticks[1] {
                @let y = tenths(TOP + height - along);
                path.grid d={ "M" (LEFT) " " (y) "h" (WIDTH) } {}
                text.level x=(LEFT - 5.0) y=(y + 4.0) text-anchor="end" { (name) }
            }
            path.axis d={ "M" (LEFT) " " (TOP) "v" (height) "h" (WIDTH) } {}
            (plot)
            @for (name, along) in ticks[0] {
                path.axis d={ "M" (tenths(LEFT + along)) " " (TOP + height) "v4" } {}
                text.tick x=(tenths(LEFT + along)) y=(TOP + height + 17.0) text-anchor="middle" { (name) }
            }
            text x=(LEFT + WIDTH / 2.0) y=(TOP + height + 35.0) text-anchor="middle" { (across) }
            text transform={ "translate(11 " (TOP + height / 2.0) ")rotate(-90)" } text-anchor="middle" { (up) }
        }
        output.tapped { "Tap the chart for a figure." }
    }
}
