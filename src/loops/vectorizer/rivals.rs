//! The nests that the polyhedral optimizer has captured. Until they are bound, the vectorizer may
//! take one over, if it expects clearly more of it.

use super::source::Source;
use crate::llvm::{Analyses, Block, Instruction, Loop};
use crate::loops::emit::{EXPANDS, FALLBACK, VERSION, is_fallback};

/// The calls of a loop's new version, if that holds no other nest.
pub fn captures(analyses: Analyses, own: Loop) -> Vec<Instruction> {
    let (names, module) = (analyses.loop_properties(own), analyses.function.module());
    let version = names.iter().find_map(|name| module.function(name.strip_prefix(VERSION)?));
    let calls = version.into_iter().flat_map(|callee| callee.value().users());
    calls.filter(|call| call.block().function() == analyses.function).collect()
}

/// The two cost models are not close enough to overrule a better order of the loops. But the lanes keep in
/// registers what the other version expands into buffers.
pub fn may_give_way(capture: Instruction) -> bool {
    capture.callee().is_some_and(|callee| callee.setting(EXPANDS).is_some())
}

/// Tells the copies of a loop's blocks which inner loops have a version.
pub fn mark_copies(source: &Source, iteration: Analyses, copies: &[Block]) {
    for (&block, &copy) in source.blocks.iter().zip(copies).skip(1) {
        let own = source.analyses.innermost_loop(block).filter(|own| own.header() == block);
        if own.is_some_and(|own| is_fallback(source.analyses, own)) {
            iteration
                .innermost_loop(copy)
                .inspect(|&own| iteration.set_loop_property(own, FALLBACK, 1));
        }
    }
}
