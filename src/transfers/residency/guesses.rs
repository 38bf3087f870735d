//! Guesses at how sections are used. Only profit depends on them.

use super::flow::{Flow, StepId};
use super::kernels::Section;
use crate::llvm::{Evolution, EvolutionKind as Kind, Loop, Value};
use crate::transfers::bounds::Point;
use crate::transfers::host::{Access, Extent, Host};
use crate::transfers::limits;
use crate::transfers::offload::Entry;

/// What every unknown number is taken to be. It tells a row from a grid.
const TYPICAL: f64 = 1000.0;

/// The share of a section that leaves too little to keep.
const MOST: f64 = 0.9;

/// Whether each iteration of some loop maps another part of the array.
pub fn moves(host: &Host, entry: &Entry) -> bool {
    let mut pending: Vec<Evolution> =
        entry.pointer.values.iter().map(|&pointer| host.analyses.evolution(pointer)).collect();
    while let Some(parts) =
        pending.pop().filter(|_| host.afford(1)).map(|each| host.analyses.parts(each))
    {
        if parts.kind == Kind::Recurrence {
            return true;
        }
        pending.extend(parts.operands);
    }
    false
}

/// Whether the host rewrites most of a section between launches.
pub fn is_refilled(
    host: &Host,
    flow: &Flow,
    steps: &[StepId],
    entry: &Entry,
    section: &Section,
) -> bool {
    let size = entry.size.exactly().map_or(0.0, |size| typical(host, size));
    let is_inside = |access: &&Access| {
        access.writes
            && access.objects.roots.iter().any(|root| section.objects.roots.contains(root))
    };
    steps.iter().take_while(|_| host.afford(1)).map(|&id| &flow.steps[id]).any(|step| {
        let mut writes =
            step.effects().iter().flat_map(|effect| &effect.accesses).filter(is_inside);
        writes.any(|write| bytes(host, step.point, write) >= MOST * size)
    })
}

fn bytes(host: &Host, point: Point, access: &Access) -> f64 {
    let once = match access.extent {
        Extent::Bytes(bytes) => bytes as f64,
        Extent::Length(length) if access.instruction.calls.is_empty() => typical(host, length),
        _ => return f64::INFINITY,
    };
    let trips = |of: Loop| {
        let repeats = host.analyses.of(of.header().function()).most_repeats(of);
        repeats.map_or(TYPICAL, |repeats| (1.0 + evaluate(host, repeats, 0)).max(1.0))
    };
    let mut loops = Vec::new();
    for at in access.instruction.calls.iter().copied().chain([access.origin()]) {
        let forest = host.forest(at.block().function());
        let is_within = |&around: &Loop| match point {
            _ if at.block().function() != host.analyses.function => true,
            Point::Entering(entered) => forest.contains(entered, around.header()),
            Point::Before(_) => false,
        };
        loops.extend(forest.around(at.block()).filter(is_within));
    }
    once * loops.into_iter().map(trips).product::<f64>()
}

/// A value of the function itself.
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
        Kind::Leaf => parts.leaf.and_then(Value::as_integer).map(|number| number as f64),
        Kind::Sum => Some(operands.sum()),
        Kind::Product => Some(operands.product()),
        Kind::UnsignedQuotient => operands.reduce(|a, b| a / b),
        Kind::SignedMin | Kind::UnsignedMin => operands.reduce(f64::min),
        Kind::Unknown | Kind::Recurrence => None,
        _ => operands.reduce(f64::max),
    };
    value.unwrap_or(TYPICAL)
}
