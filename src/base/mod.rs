//! The types that every other folder uses: cells and offsets, bit sets, exact numbers, limits and errors.

pub(crate) mod answer;
pub(crate) mod budget;
pub(crate) mod cache;
pub(crate) mod caller;
pub(crate) mod column;
pub(crate) mod cycle;
pub(crate) mod datum;
pub(crate) mod decimal;
pub(crate) mod error;
pub(crate) mod grid;
pub(crate) mod id;
pub(crate) mod kernel_name;
pub(crate) mod outcome;
pub(crate) mod room_error;
pub(crate) mod simd;
pub(crate) mod spreadsheet;
pub(crate) mod text;
pub(crate) mod value;
pub(crate) mod yaml;
