//! What the unit tests of the phases share. None of it needs LLVM.

pub mod brute_force;
pub mod examples;
pub mod random;

use itertools::Itertools;

use super::ir::text::{ScheduleText, parse_scop};
use super::ir::{Schedule, Scop};
use crate::isl::Context;

pub fn with_scop<T>(text: &str, test: impl FnOnce(&Scop) -> T) -> T {
    test(&parse_scop(&Context::with_quota(100_000_000), text))
}

/// Without the empty lines, and the indentation that all others have.
pub fn dedented(text: &str) -> String {
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let indent = lines().map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    lines().map(|line| &line[indent..]).join("\n")
}

#[track_caller]
pub fn assert_schedule(scop: &Scop, schedule: &Schedule, expected: &str) {
    let found = dedented(&ScheduleText(scop, schedule).to_string());
    assert!(found == dedented(expected), "the schedule is\n{found}");
}
