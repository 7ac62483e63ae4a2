mod decimal;
mod grid;
mod outcome;
mod room;
mod rule;
mod text;
mod value;
mod yaml;
