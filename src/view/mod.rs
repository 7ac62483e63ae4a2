//! Pictures of a run: in the terminal, as SVG, and as a report page.

mod charts;
mod report;
mod svg;
mod terminal;
mod trace;
mod window;

pub(crate) use report::report;
pub(crate) use svg::svg;
pub(crate) use terminal::terminal;
pub(crate) use trace::trace;
