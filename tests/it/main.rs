//! Tests of the program and the library as users meet them. One binary, so that it links once.

mod support;

mod answers;
mod bounds;
mod chance;
mod check;
mod conformance;
mod contests;
mod courses;
mod datasets;
mod docs;
mod finding;
mod guesses;
mod imports;
mod judge;
mod lab;
mod library;
mod limits;
mod long_runs;
mod losses;
mod memory;
mod outputs;
mod pictures;
mod plans;
mod puzzles;
mod real;
mod released;
mod reports;
mod results;
mod slips;
mod solvers;
mod states;
mod studies;
mod values;
mod worlds;
