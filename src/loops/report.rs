//! The loop optimizer's remarks.

use super::detect::Region;
use super::rejection::Rejection;
use crate::llvm::{Analyses, Loop, Place, RemarkKind, Remarks};

const REMARKS: Remarks = Remarks(c"ferrite-loops");

pub fn start(analyses: Analyses, source: Loop) -> Place {
    analyses.loop_range(source)[0]
}

pub fn scop(analyses: Analyses, region: &Region) {
    let [_, end] = analyses.loop_range(region.last().source);
    REMARKS.emit(
        RemarkKind::Analysis,
        "ScopBegins",
        start(analyses, region.first().source),
        "SCoP begins here",
    );
    REMARKS.emit(RemarkKind::Analysis, "ScopEnds", end, "SCoP ends here");
}

pub fn optimized(analyses: Analyses, source: Loop, changes: &[String]) {
    let changes = if changes.is_empty() {
        "regenerated in the same order".into()
    } else {
        changes.join(", ")
    };
    REMARKS.emit(
        RemarkKind::Passed,
        "Optimized",
        start(analyses, source),
        &format!("loop nest optimized: {changes}"),
    );
}

pub fn missed(analyses: Analyses, source: Loop, why: &Rejection) {
    if REMARKS.wanted(analyses.function) {
        let line = why.at.map(|culprit| culprit.place().suffix()).unwrap_or_default();
        let message = format!("loop nest not optimized: {}{line}", why.reason);
        REMARKS.emit(RemarkKind::Missed, why.reason.name(), start(analyses, source), &message);
    }
}

pub fn place(analyses: Analyses, source: Loop) -> String {
    start(analyses, source).label()
}
