//! Tests of the program and the library as users meet them. One binary, so that it links once.

mod support;

mod check;
mod conformance;
mod datasets;
mod docs;
mod judge;
mod lab;
mod limits;
mod long_runs;
mod real;
mod results;
mod slips;
mod solvers;
