//! Pictures of a run: in the terminal, as SVG, and as a report page.
//!
//! A *scene* is what a picture shows of a trace, and its key. It can be drawn as text, as SVG or as pixels.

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
mod raster;
#[cfg(feature = "cli")]
mod report;
mod scene;
mod sheet;
#[cfg(feature = "cli")]
mod standings;
#[cfg(feature = "cli")]
mod steps;
mod svg;
mod terminal;
mod trail;
mod window;

pub(crate) use heat::HeatMeasure;
pub(crate) use picture::{PictureOptions, RoomPicture, state_as_pixels, state_as_text};
pub(crate) use raster::image_size;
pub(crate) use svg::STYLE;
#[cfg(feature = "cli")]
pub(crate) use {
    report::{FinishedRun, report},
    standings::standings,
};
