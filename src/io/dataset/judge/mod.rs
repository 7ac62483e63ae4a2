//! Reads and writes judge text, the input format of a programming contest. It consists of tokens and paragraphs, in the
//! order that the rule's `judge` key gives.

mod cutter;
mod parts;
mod rooms;
mod write;

pub(super) use cutter::open;
pub(crate) use rooms::read_one as read_judge_text;
pub(crate) use write::{substance, write as write_judge_text};
