//! The loop optimizer's remarks.

use super::culprit;
use super::detect::Region;
use super::model::Scop;
use super::rejection::Rejection;
use crate::llvm::{Analyses, Instruction, Loop, Place, RemarkKind, Remarks};

const REMARKS: Remarks = Remarks(c"ferrite-loops");

pub fn start(analyses: Analyses, source: Loop) -> Place {
    analyses.loop_range(source)[0]
}

/// Marks a SCoP, with what it assumes, and with the reason if it is dismissed.
pub fn scop(analyses: Analyses, region: &Region, scop: &Scop, dismissal: Option<&Rejection>) {
    if !REMARKS.wanted(analyses.function) {
        return;
    }
    let (begin, [_, end]) =
        (start(analyses, region.first().source), analyses.loop_range(region.last().source));
    REMARKS.emit(RemarkKind::Analysis, "ScopBegins", begin, "SCoP begins here");
    for (at, assumption) in scop.listed_assumptions() {
        let place = at.map(Instruction::place).filter(|place| place.line().is_some());
        REMARKS.emit(
            RemarkKind::Analysis,
            "Assumption",
            place.unwrap_or(begin),
            &assumption.describe(scop),
        );
    }
    let dismissed = dismissal.map(|why| format!(" but was dismissed: {}", why.reason));
    REMARKS.emit(
        RemarkKind::Analysis,
        "ScopEnds",
        end,
        &format!("SCoP ends here{}", dismissed.unwrap_or_default()),
    );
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
        let line = why.at.map(|at| at.place().suffix()).unwrap_or_default();
        let variable =
            culprit::variable(why).map(|name| format!("; see '{name}'")).unwrap_or_default();
        let message = format!("loop nest not optimized: {}{line}{variable}", why.reason);
        REMARKS.emit(RemarkKind::Missed, why.reason.name(), start(analyses, source), &message);
    }
}

pub fn place(analyses: Analyses, source: Loop) -> String {
    start(analyses, source).label()
}
