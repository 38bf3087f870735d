//! Keeps accesses through different pointers in order, where they may meet.
//!
//! If both have known ranges, the program checks that those are apart. If not, no check can tell,
//! and the access without a range counts as one to the whole of the other's array too.

use super::members::{Member, Target};
use crate::llvm::Analyses;

/// The accesses that members without a range may make to other targets.
pub fn spills(analyses: Analyses, members: &[Member]) -> Vec<Member> {
    let mut spills: Vec<Member> = Vec::new();
    for vague in members.iter().filter(|member| member.range.is_none()) {
        for other in members.iter().filter(|other| vague.writes() || other.writes()) {
            let spill = Member { target: other.target, ..vague.clone() };
            let is_known = |known: &Member| {
                (known.instruction, known.target, known.kind)
                    == (spill.instruction, spill.target, spill.kind)
                    && known.range.is_none()
            };
            if !members.iter().chain(&spills).any(is_known) && may_reach(analyses, vague, other) {
                spills.push(spill);
            }
        }
    }
    spills
}

fn may_reach(analyses: Analyses, vague: &Member, other: &Member) -> bool {
    let is_typed = other.instruction.accessed().is_some();
    match (vague.target, other.target) {
        (Target::Base(a), Target::Base(b)) => {
            a != b
                && !analyses.objects_disjoint(a, b)
                && !analyses.types_disjoint(vague.instruction, other.instruction)
        }
        (a, b) if a.is_memory() && b.is_memory() => {
            !analyses.types_disjoint(vague.instruction, other.instruction)
        }
        (a, Target::Errno) if a.is_memory() => may_be_errno(analyses, vague, other),
        (Target::Elsewhere, b) if b.has_rows() && vague.instruction.is_call() => {
            analyses.call_effects(vague.instruction).others.any()
        }
        (Target::Elsewhere, Target::Base(base)) if vague.instruction.is_call() => {
            let touch = match is_typed {
                true => analyses.touch_of_access(vague.instruction, other.instruction),
                false => analyses.touch_of_object(vague.instruction, base),
            };
            analyses.call_effects(vague.instruction).others.any()
                && if vague.writes() { touch.writes() } else { touch.reads() }
        }
        _ => false,
    }
}

/// Whether an access to memory may meet what a call does to `errno`.
fn may_be_errno(analyses: Analyses, member: &Member, call: &Member) -> bool {
    match (member.target, member.instruction.accessed()) {
        (target, Some(_)) if target.is_memory() => {
            analyses.touch_of_access(call.instruction, member.instruction).any()
        }
        (Target::Base(base), None) => analyses.touch_of_object(call.instruction, base).any(),
        (target, None) => target.has_rows(),
        _ => false,
    }
}

/// Whether a call does to all memory what it does to `errno`.
fn has_spilt(analyses: Analyses, call: &Member) -> bool {
    let others = analyses.call_effects(call.instruction).others;
    if call.writes() { others.writes() } else { others.reads() }
}

/// The pairs of targets whose ranges must be compared at run time.
pub fn overlaps(analyses: Analyses, targets: &[Target], members: &[Member]) -> Vec<[usize; 2]> {
    let bounded = |target: Target| {
        let has_range = move |member: &&Member| member.range.is_some() || target == Target::Errno;
        members.iter().filter(move |member| member.target == target).filter(has_range)
    };
    let may_meet = |a: Target, b: Target| {
        let mut pairs = bounded(a).flat_map(|x| bounded(b).map(move |y| (x, y)));
        let conflicts = |(x, y): &(&Member, &Member)| x.writes() || y.writes();
        match (a, b) {
            (Target::Base(a), Target::Base(b)) => {
                pairs.any(|pair| conflicts(&pair)) && !analyses.objects_disjoint(a, b)
            }
            // One check compares all rows with everything.
            _ if a.has_rows() || b.has_rows() => false,
            // Accesses that spill into `errno` are no calls, and are in order already.
            _ => pairs.filter(conflicts).any(|(x, y)| {
                let (member, call) = if a == Target::Errno { (y, x) } else { (x, y) };
                call.instruction.is_call()
                    && !has_spilt(analyses, call)
                    && may_be_errno(analyses, member, call)
            }),
        }
    };
    let pairs = (0..targets.len()).flat_map(|a| (a + 1..targets.len()).map(move |b| [a, b]));
    pairs.filter(|&[a, b]| may_meet(targets[a], targets[b])).collect()
}
