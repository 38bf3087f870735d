//! Heuristics about how sections are used. They affect speed, never correctness.

use super::constructs::{Construct, Section};
use super::flow::{FlowStep, LaunchGraph, StepId};
use super::frees;
use super::kept::ResidentSections;
use crate::llvm::{Evolution, EvolutionKind, Loop, Value};
use crate::transfers::bounds::InsertPoint;
use crate::transfers::host::{AccessSize, ContextValue, Host, HostAccess};
use crate::transfers::limits;
use crate::transfers::offload::Entry;

/// The assumed value of every unknown number. It is large enough to tell a row from a grid.
const TYPICAL: f64 = 1000.0;

/// If the host rewrites this fraction of a section, keeping the section does not pay.
const MOST: f64 = 0.9;

/// Whether each iteration of some loop maps another part of the array.
pub fn moves(host: &Host, entry: &Entry) -> bool {
    let mut pending: Vec<Evolution> =
        entry.pointer.values.iter().map(|&pointer| host.analyses.evolution(pointer)).collect();
    while let Some(parts) =
        pending.pop().filter(|_| host.afford(1)).map(|each| host.analyses.parts(each))
    {
        if parts.kind == EvolutionKind::Recurrence {
            return true;
        }
        pending.extend(parts.operands);
    }
    false
}

/// Whether a section seems to be freed after a launch, with no use of it in between.
pub fn is_dead(
    host: &Host,
    flow: &LaunchGraph,
    id: StepId,
    launch: &Construct,
    section: &Section,
) -> bool {
    let kept = ResidentSections::of([(launch, section)].into_iter(), None);
    let is_in_section = |root: &Value| section.objects.roots.contains(root);
    let frees = |step: &FlowStep| {
        let InsertPoint::Before(end) = step.point else { return false };
        let mut freed = frees::at(host, &kept, end).into_iter().flatten();
        freed.any(|free| {
            host.objects([ContextValue::top(free.pointer)]).roots.iter().any(is_in_section)
        })
    };
    let onwards = |step: &FlowStep| if frees(step) { Vec::new() } else { step.forwards() };
    let later = flow.reach(flow.steps[id].forwards(), onwards, |_| host.afford(1));
    let (ends, others): (Vec<_>, Vec<_>) =
        later.into_iter().map(|id| &flow.steps[id]).partition(|step| frees(step));
    let mut accesses =
        others.into_iter().flat_map(FlowStep::effects).flat_map(|effect| &effect.accesses);
    !ends.is_empty() && !accesses.any(|access| access.objects.roots.iter().any(is_in_section))
}

/// Whether the host rewrites most of a section between launches.
pub fn is_refilled(
    host: &Host,
    flow: &LaunchGraph,
    steps: &[StepId],
    entry: &Entry,
    section: &Section,
) -> bool {
    let size = entry.size.exactly().map_or(0.0, |size| typical(host, size));
    let is_inside = |access: &&HostAccess| {
        access.writes
            && access.objects.roots.iter().any(|root| section.objects.roots.contains(root))
    };
    steps.iter().take_while(|_| host.afford(1)).map(|&id| &flow.steps[id]).any(|step| {
        let mut writes =
            step.effects().iter().flat_map(|effect| &effect.accesses).filter(is_inside);
        writes.any(|write| bytes(host, step.point, write) >= MOST * size)
    })
}

fn bytes(host: &Host, point: InsertPoint, access: &HostAccess) -> f64 {
    let once = match access.extent {
        AccessSize::Bytes(bytes) => bytes as f64,
        AccessSize::Length(length) if access.instruction.calls.is_empty() => typical(host, length),
        _ => return f64::INFINITY,
    };
    let trips = |of: Loop| {
        let backedge_count = host.analyses.of(of.header().function()).max_backedge_taken_count(of);
        backedge_count
            .map_or(TYPICAL, |backedge_count| (1.0 + evaluate(host, backedge_count, 0)).max(1.0))
    };
    let mut loops = Vec::new();
    for at in access.instruction.calls.iter().copied().chain([access.origin()]) {
        let forest = host.forest(at.block().function());
        let is_within = |&around: &Loop| match point {
            _ if at.block().function() != host.analyses.function => true,
            InsertPoint::Entering(entered) => forest.contains(entered, around.header()),
            InsertPoint::Before(_) => false,
        };
        loops.extend(forest.around(at.block()).filter(is_within));
    }
    once * loops.into_iter().map(trips).product::<f64>()
}

/// An estimate of a value of the function that has the launches.
pub fn typical(host: &Host, number: Value) -> f64 {
    evaluate(host, host.analyses.evolution(number), 0)
}

fn evaluate(host: &Host, evolution: Evolution, depth: usize) -> f64 {
    let parts = host.analyses.parts(evolution);
    if depth > limits::ORIGINS || !host.afford(1) {
        return TYPICAL;
    }
    let operands = parts.operands.iter().map(|&operand| evaluate(host, operand, depth + 1));
    let value = match parts.kind {
        EvolutionKind::Leaf => parts.leaf.and_then(Value::as_integer).map(|number| number as f64),
        EvolutionKind::Sum => Some(operands.sum()),
        EvolutionKind::Product => Some(operands.product()),
        EvolutionKind::UnsignedQuotient => operands.reduce(|a, b| a / b),
        EvolutionKind::SignedMin | EvolutionKind::UnsignedMin => operands.reduce(f64::min),
        EvolutionKind::Unknown | EvolutionKind::Recurrence => None,
        _ => operands.reduce(f64::max),
    };
    value.unwrap_or(TYPICAL)
}
