//! The remarks of `ferrite-transfers`.

use super::host::Work;
use super::offload::Kind;
use super::plan::Split;
use super::rejection::Rejection;
use crate::llvm::{Instruction, RemarkKind, Remarks, counted};

const REMARKS: Remarks = Remarks(c"ferrite-transfers");

pub fn missed(call: Instruction, noun: &str, why: &Rejection) {
    REMARKS.emit(RemarkKind::Missed, why.name(), call.place(), &format!("{noun} not split: {why}"));
}

pub fn split(split: &Split) {
    let Split { offload, attempts, above, window, .. } = split;
    let mut parts = vec![match attempts.last() {
        Some(earliest) => {
            format!("the issue rises over {}, and stops at {above}", listed(&earliest.work))
        }
        None => format!("the issue stops at {above}"),
    }];
    if offload.kind != Kind::Launch {
        let mut stops: Vec<String> = Vec::new();
        for stop in window.waits.iter().map(|(_, stop)| stop.to_string()) {
            stops.extend((!stops.contains(&stop)).then_some(stop));
        }
        let stops =
            if stops.is_empty() { "no end of any path".into() } else { stops.join(", or at ") };
        parts.push(match &window.work[..] {
            [] => format!("the wait meets no work before {stops}"),
            work => format!("the wait sinks over {}, and stops at {stops}", listed(work)),
        });
    }
    let formulas = attempts
        .last()
        .map(|attempt| &attempt.formula)
        .into_iter()
        .chain(window.tests.iter().map(|(_, test)| test));
    match formulas.map(|formula| formula.ranges.len()).sum() {
        0 => {}
        ranges => parts.push(format!("{} tested at run time", counted(ranges, "range"))),
    }
    let message = format!("{} split: {}", offload.noun(), parts.join("; "));
    REMARKS.emit(RemarkKind::Passed, "Split", offload.call.place(), &message);
}

fn listed(work: &[Work]) -> String {
    let kinds =
        [(Work::Loop, "loop"), (Work::Call, "call"), (Work::ParallelRegion, "parallel region")];
    let counts =
        kinds.map(|(kind, noun)| (work.iter().filter(|&&each| each == kind).count(), noun));
    let present = counts.into_iter().filter(|&(count, _)| count > 0);
    present.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(" and ")
}
