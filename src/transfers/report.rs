//! The remarks of `ferrite-transfers`.

use std::collections::HashSet;

use super::host::Work;
use super::libomptarget::OffloadKind;
use super::rejection::{Stop, TransferRejection};
use super::split::Split;
use crate::llvm::{Instruction, Message, RemarkKind, Remarks};

pub const PASS_NAME: &str = "ferrite-transfers";

pub const REMARKS: Remarks = Remarks(c"ferrite-transfers");

pub fn missed(call: Instruction, noun: &str, why: &TransferRejection) {
    let subject = Message::default().value("Transfer", noun);
    let message = subject.words(" not split: ").value("Reason", why);
    REMARKS.emit(RemarkKind::Missed, why.name(), call.place(), message);
}

pub fn split(split: &Split) {
    let Split { offload, attempts, above, window, .. } = split;
    let issue = match attempts.last() {
        Some(earliest) => passing("the issue rises over ", &earliest.work),
        None => Message::new("the issue stops at "),
    };
    let mut parts = vec![issue.then(stop("IssueStop", above))];
    if offload.kind != OffloadKind::Launch {
        let mut texts = HashSet::new();
        let stops = window.waits.iter().map(|(_, stop)| stop);
        let stops: Vec<&Stop> = stops.filter(|stop| texts.insert(stop.to_string())).collect();
        let wait = match &window.work[..] {
            [] => Message::new("the wait meets no work before "),
            work => passing("the wait sinks over ", work),
        };
        parts.push(match stops.is_empty() {
            true => wait.words("no end of any path"),
            false => wait.list(stops.into_iter().map(|each| stop("WaitStop", each)), ", or at "),
        });
    }
    let formulas = attempts
        .last()
        .map(|attempt| &attempt.formula)
        .into_iter()
        .chain(window.tests.iter().map(|(_, test)| test));
    let ranges = formulas.map(|formula| formula.ranges.len()).sum();
    if ranges > 0 {
        parts
            .push(Message::default().count("Ranges", ranges, "range").words(" tested at run time"));
    }
    let subject = Message::default().value("Transfer", offload.noun());
    let message = subject.words(" split: ").list(parts, "; ");
    REMARKS.emit(RemarkKind::Passed, "Split", offload.call.place(), message);
}

fn stop(key: &'static str, stop: &Stop) -> Message {
    Message::default().value_at(key, stop, stop.at.place())
}

fn passing(start: &str, work: &[Work]) -> Message {
    let kinds = [
        (Work::Loop, "Loops", "loop"),
        (Work::Call, "Calls", "call"),
        (Work::ParallelRegion, "ParallelRegions", "parallel region"),
    ];
    let counts = kinds.into_iter().filter_map(|(kind, key, noun)| {
        let count = work.iter().filter(|&&each| each == kind).count();
        (count > 0).then(|| Message::default().count(key, count, noun))
    });
    Message::new(start).list(counts, " and ").words(", and stops at ")
}
