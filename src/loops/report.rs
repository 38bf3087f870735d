//! The loop optimizer's remarks.

use super::detect::{Region, start_of};
use super::rejection::Rejection;
use crate::llvm::{Instruction, Loop, RemarkKind, Remarks};

const REMARKS: Remarks = Remarks(c"ferrite-loops");

pub fn scop(region: &Region) {
    let last = region.last();
    let latch = last
        .source
        .header()
        .predecessors()
        .into_iter()
        .find(|from| last.body.iter().any(|part| part.entry() == *from));
    let end = latch.map(|block| block.terminator()).filter(|branch| branch.line().is_some());
    REMARKS.emit(
        RemarkKind::Analysis,
        "ScopBegins",
        start_of(region.first().source),
        "SCoP begins here",
    );
    REMARKS.emit(
        RemarkKind::Analysis,
        "ScopEnds",
        end.unwrap_or(start_of(last.source)),
        "SCoP ends here",
    );
}

pub fn optimized(at: Instruction, changes: &[String]) {
    let changes = if changes.is_empty() {
        "regenerated in the same order".into()
    } else {
        changes.join(", ")
    };
    REMARKS.emit(RemarkKind::Passed, "Optimized", at, &format!("loop nest optimized: {changes}"));
}

pub fn missed(source: Loop, why: &Rejection) {
    let line = why.at.and_then(Instruction::line).map(|line| format!(" (line {line})"));
    let message = format!("loop nest not optimized: {}{}", why.reason, line.unwrap_or_default());
    REMARKS.emit(RemarkKind::Missed, why.reason.name(), start_of(source), &message);
}

/// `multiply`, or `multiply:12` if the line is known.
pub fn place(source: Loop) -> String {
    let function = source.header().function().name();
    start_of(source).line().map_or(function.clone(), |line| format!("{function}:{line}"))
}
