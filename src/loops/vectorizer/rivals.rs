//! The nests that the polyhedral optimizer has captured. Until they are bound, the vectorizer may
//! take one over, if it expects clearly more of it.

use crate::llvm::{Analyses, Instruction, Loop};
use crate::loops::emit::{EXPANDS, GAIN, VERSION};

/// Over the original, for the call of a new version.
pub fn gain_of(capture: Instruction) -> f64 {
    let gain = capture.callee().and_then(|callee| callee.setting(GAIN)?.parse().ok());
    gain.unwrap_or(f64::INFINITY)
}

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
