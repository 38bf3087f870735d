//! The loop optimizer's remarks.

use itertools::Itertools;

use super::culprit;
use super::detect::{Region, is_own_call};
use super::frontend::Model;
use super::ledger::{self, Subject, Weight};
use super::rejection::{Reason, Rejection};
use super::search::Change;
use super::segments;
use crate::llvm::{Analyses, Instruction, Loop, Message, Place, RemarkKind, Remarks};

pub const REMARKS: Remarks = Remarks(c"ferrite-loops");

pub fn start(analyses: Analyses, source: Loop) -> Place {
    analyses.loop_range(source)[0]
}

/// Marks a SCoP, with what it assumes, and with the reason if it is dismissed.
pub fn scop(analyses: Analyses, region: &Region, model: &Model, dismissal: Option<&Reason>) {
    if !REMARKS.wanted(analyses.function) {
        return;
    }
    let (begin, [_, end]) =
        (start(analyses, region.first().source), analyses.loop_range(region.last().source));
    REMARKS.emit(RemarkKind::Analysis, "ScopBegins", begin, Message::new("SCoP begins here"));
    for (at, assumption) in model.listed_assumptions() {
        let place = at.map(Instruction::place).filter(|place| place.line().is_some());
        REMARKS.emit(
            RemarkKind::Analysis,
            "Assumption",
            place.unwrap_or(begin),
            Message::default().value("Assumption", assumption.describe(model)),
        );
    }
    let mut message = Message::new("SCoP ends here");
    if let Some(why) = dismissal {
        message = message.words(" but was dismissed: ").value("Reason", why);
    }
    REMARKS.emit(RemarkKind::Analysis, "ScopEnds", end, message);
}

/// `sizes` are those that the new code runs for, unless it does for all.
pub fn optimized(subject: Subject, changes: &[Change], sizes: Option<&str>) {
    let unchanged = changes.is_empty().then(|| "regenerated in the same order".into());
    let changes = changes.iter().map(Change::to_string).chain(unchanged);
    let mut message = Message::new("loop nest optimized: ")
        .list(changes.map(|change| Message::default().value("Change", change)), ", ");
    if let Some(sizes) = sizes {
        message = message.words("; runs if ").value("Sizes", sizes);
    }
    ledger::record(subject, Weight::Optimized, "Optimized", message);
}

pub fn recovered(start: Place) {
    let message = Message::new("loop cut into rows, without the divisions of its counter");
    REMARKS.emit(RemarkKind::Passed, "CutIntoRows", start, message);
}

pub fn scalarized(start: Place) {
    let message = Message::new("gathers and scatters of LLVM's vector loop scalarized");
    REMARKS.emit(RemarkKind::Passed, "Scalarized", start.outside_libraries(), message);
}

pub fn gathers_stay(at: Place, why: &Reason) {
    let message = Message::new("gathers and scatters not scalarized: ").value("Reason", why);
    REMARKS.emit(RemarkKind::Missed, why.name(), at.outside_libraries(), message);
}

/// One of a SCoP's versions, with the sizes that it is for unless it is for all.
pub fn version(
    analyses: Analyses,
    source: Loop,
    name: &str,
    sizes: Option<String>,
    changes: &[Change],
) {
    let mut message = Message::default().value("Version", name);
    if let Some(sizes) = sizes {
        message = message.words(", if ").value("Sizes", sizes);
    }
    let changes = changes.iter().map(|change| Message::default().value("Change", change));
    REMARKS.emit(
        RemarkKind::Analysis,
        "Version",
        start(analyses, source),
        message.words(": ").list(changes, ", "),
    );
}

/// Says that `-ferrite-threads` cannot work here.
pub fn no_threads(analyses: Analyses, source: Loop) {
    let message = Message::new(
        "loop nest stays on one thread: the host is freestanding, or not the system that the \
         plugin was built for",
    );
    REMARKS.emit(RemarkKind::Missed, "NoThreads", start(analyses, source), message);
}

pub fn missed(analyses: Analyses, source: Loop, why: &Rejection) {
    // A nest with new code inside has the verdict of that.
    if !ledger::is_wanted(analyses) || why.at.is_some_and(is_own_call) {
        return;
    }
    // So has one with a loop that is cut into rows, whose bounds are not the user's.
    let is_in_rows = |at: Instruction| {
        let forest = analyses.loops();
        let mut inside = forest.around(at.block()).take_while(|&own| own != source);
        inside.any(|own| segments::is_wrapper(analyses, own))
    };
    if why.reason == Reason::NonAffineBound && why.at.is_some_and(is_in_rows) {
        return;
    }
    let has_early_exit = |at: Instruction| {
        let forest = analyses.loops();
        let own = forest.innermost(at.block());
        own.is_some_and(|own| !forest.exits(own).map(|(from, _)| from).all_equal())
    };
    let reason = match why.reason {
        Reason::NonAffineBound if why.at.is_some_and(has_early_exit) => {
            "a break, a return or a second test may end a loop at a point that is not affine".into()
        }
        _ => why.reason.to_string(),
    };
    let mut message = Message::new("loop nest not optimized: ").value("Reason", reason);
    if let Some(at) = why.at {
        message = message.line(at.place());
    }
    if let Some(name) = culprit::variable(why) {
        message = message.words("; see '").value("Variable", name).words("'");
    }
    let weight = match why.reason {
        Reason::SingleLoop => Weight::SingleLoop,
        Reason::AlreadyGood => Weight::InGoodOrder,
        Reason::Blocked(_) | Reason::TooSmall => Weight::Dismissed,
        _ => Weight::Rejected,
    };
    ledger::refuse(analyses, source, weight, why.reason.name(), message);
}

pub fn place(analyses: Analyses, source: Loop) -> String {
    start(analyses, source).label()
}
