//! Judge text: tokens and paragraphs, in the order that the rule's `judge` key gives.

mod cutter;
mod parts;
mod rooms;

pub(super) use cutter::open;
