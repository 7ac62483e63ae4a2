//! Draws the progress bar, which shows only on a terminal and clears itself.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle};

/// Starts a bar at `done` rooms. Without a total it shows a count and a rate, but not the time left.
pub(super) fn progress_bar(is_wanted: bool, done: u64, total: Option<u64>) -> ProgressBar {
    if !is_wanted || ProgressDrawTarget::stderr().is_hidden() {
        return ProgressBar::hidden();
    }
    let template = match total {
        Some(_) => "{wide_bar} {percent:>3}%  {human_pos} rooms  {rate}  {eta} left  {msg}",
        None => "{spinner} {human_pos} rooms  {rate}",
    };
    let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        _ = write!(out, "{}/s", crate::base::text::grouped(state.per_sec() as u64))
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid").with_key("rate", rate);
    let bar = ProgressBar::new(total.unwrap_or(0))
        .with_style(style)
        .with_position(done)
        .with_finish(ProgressFinish::AndClear);
    bar.reset_eta();
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
