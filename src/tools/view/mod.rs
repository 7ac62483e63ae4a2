//! Pictures of a run: in the terminal, as SVG, and as a report page.
//!
//! A *scene* is what a picture shows of a trace, and its key. The terminal and the SVG are two ways to draw one.

#[cfg(feature = "cli")]
mod axes;
#[cfg(feature = "cli")]
mod charts;
#[cfg(feature = "cli")]
mod frames;
#[cfg(feature = "cli")]
mod gallery;
mod ground;
mod heat;
#[cfg(feature = "cli")]
mod lead;
#[cfg(feature = "cli")]
mod line_chart;
mod looks;
mod picture;
#[cfg(feature = "cli")]
mod report;
mod scene;
mod sheet;
#[cfg(feature = "cli")]
mod standings;
#[cfg(feature = "cli")]
mod steps;
mod svg;
#[cfg(feature = "cli")]
mod terminal;
mod trail;
#[cfg(feature = "cli")]
mod window;

pub(crate) use heat::Measure;
pub(crate) use picture::{Picture, View};
#[cfg(feature = "cli")]
pub(crate) use {
    report::{Ran, report},
    standings::standings,
};
