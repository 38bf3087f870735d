//! Inlines the functions that launch kernels. A launch is too much code for LLVM's inliner, so it
//! leaves a helper such as `dot` or `axpy` alone once that has two callers. As a guest, it would not
//! know which of its arrays are private.

use super::twins::{RESIDES, Twins};
use crate::llvm::{Analyses, Function, Instruction};
use crate::panics::Checkpoint;
use crate::transfers::eligibility::is_subject;
use crate::transfers::libomptarget::launches;
use crate::transfers::limits;

/// Returns whether it inlined any.
pub fn inline(analyses: Analyses, twins: &Twins, checkpoint: &Checkpoint) -> bool {
    let (function, mut added) = (analyses.function, 0);
    let calls_helper = |call: &Instruction| {
        call.callee().is_some_and(|callee| twins.launches(callee) && twins.may_start(callee))
    };
    let most_frame = match function.instructions().any(|call| call.callee() == Some(function)) {
        true => limits::RECURSIVE_HELPER_FRAME,
        false => limits::HELPER_FRAME,
    };
    for _ in 0..limits::HELPER_DEPTH {
        let mut calls: Vec<Instruction> = function.instructions().filter(calls_helper).collect();
        let has_several = calls.len() + launches(function).count() > 1;
        calls.retain(|call| has_several || analyses.innermost_loop(call.block()).is_some());
        for call in calls {
            let callee = call.callee().expect("the call is direct");
            let size = callee.instructions().take(limits::HELPER_SIZE + 1).count();
            let is_affordable = size <= limits::HELPER_SIZE
                && added + size <= limits::INLINED_SIZE
                && frame_bytes(callee) <= most_frame;
            if is_affordable
                && is_subject(callee)
                && callee.setting(RESIDES).is_none()
                && analyses.may_inline(call)
            {
                checkpoint.save();
                analyses.inline(call);
                added += size;
            }
        }
    }
    added > 0
}

fn frame_bytes(function: Function) -> i64 {
    function.instructions().filter_map(Instruction::slot_bytes).fold(0, i64::saturating_add)
}
