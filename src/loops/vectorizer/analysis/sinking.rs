//! Takes back LLVM's speculation: each operation goes where its result is wanted.

use rustc_hash::FxHashMap;

use crate::exceptions::is_float;
use crate::llvm::{Instruction, Opcode};
use crate::loops::arms::{self, Tests};
use crate::loops::vectorizer::flow::Flow;

/// Returns the tests under which results are used.
pub fn sink(flow: &Flow) -> FxHashMap<Instruction, Tests> {
    for operation in Vec::from_iter(flow.instructions()) {
        arms::late_user(operation).inspect(|&select| operation.move_before(select));
    }
    sink_into_branches(flow);
    let blocks = flow.blocks.iter().enumerate().skip(1);
    let in_block = |(at, &block)| {
        arms::sink(block, |to| flow.tested(at).and_then(|_| flow.test_for(at, flow.position(to))))
    };
    blocks.flat_map(in_block).collect()
}

/// Moves floating-point operations into the branch that has all their uses, as the back end will.
fn sink_into_branches(flow: &Flow) {
    for (at, block) in flow.blocks.iter().enumerate().skip(1).rev() {
        for operation in Vec::from_iter(block.instructions()).into_iter().rev() {
            let has_floats = operation
                .operands()
                .iter()
                .chain([&operation.value()])
                .any(|each| is_float(each.ty()));
            if !has_floats || !operation.is_pure() || operation.opcode() == Opcode::Phi {
                continue;
            }
            let place = |(user, operand): (Instruction, usize)| match user.opcode() {
                Opcode::Phi => flow.position(user.incoming()[operand].1),
                _ => flow.position(user.block()),
            };
            let places = Vec::from_iter(operation.value().uses().into_iter().map(place));
            let above = std::iter::successors(places.first().copied(), |&own| {
                (own > at).then(|| flow.parents[own])
            });
            let mut common = above.filter(|&own| {
                own > at && flow.loops[own] == flow.loops[at] && !flow.is_certain[own]
            });
            let target =
                common.find(|&own| places.iter().all(|each| flow.subtree(own).contains(each)));
            target.inspect(|&own| operation.move_before(flow.blocks[own].start()));
        }
    }
}
