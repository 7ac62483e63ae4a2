//! Pictures of a run: in the terminal, as SVG, and as a report page.

use crate::engine::Film;

pub(crate) fn terminal(_: &Film, _: bool) -> String {
    String::new()
}
pub(crate) fn trace(_: &Film) -> String {
    String::new()
}
pub(crate) fn svg(_: &Film, _: &str) -> String {
    String::new()
}
pub(crate) fn report(
    _: &crate::batch::Job,
    _: &crate::results::Layout,
    _: &crate::batch::Totals,
    _: &[std::path::PathBuf],
) -> String {
    String::new()
}
