//! Inlines the functions that launch kernels. A launch is too much code for LLVM's inliner, so it
//! leaves a helper such as `dot` or `axpy` alone once that has two callers.

use std::collections::HashSet;

use super::kernels::launches;
use crate::llvm::{Analyses, Function, Instruction, Module};
use crate::panics::Checkpoint;
use crate::transfers::eligibility::{is_subject, manages};
use crate::transfers::{libomptarget, limits};

/// The functions that launch kernels, directly or through others. Callers come first.
pub fn launchers(module: Module) -> Vec<Function> {
    let mut all = libomptarget::callers(module);
    all.retain(|&function| launches(function).next().is_some());
    let mut newest: Vec<Function> = all.iter().copied().collect();
    for _ in 0..limits::HELPER_DEPTH {
        let uses = newest.iter().flat_map(|&callee| {
            callee.value().users().into_iter().filter(move |call| call.callee() == Some(callee))
        });
        newest =
            uses.map(|call| call.block().function()).filter(|&caller| all.insert(caller)).collect();
    }

    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    let mut pending: Vec<_> = module.functions().into_iter().map(|each| (each, false)).collect();
    while let Some((function, is_finished)) = pending.pop() {
        if is_finished {
            order.push(function);
        } else if all.contains(&function) && seen.insert(function) {
            pending.push((function, true));
            pending.extend(
                function
                    .instructions()
                    .filter_map(Instruction::callee)
                    .map(|callee| (callee, false)),
            );
        }
    }
    order.reverse();
    order
}

/// Returns whether it inlined any.
pub fn inline(analyses: Analyses, launchers: &HashSet<Function>, checkpoint: &Checkpoint) -> bool {
    let (function, mut added) = (analyses.function, 0);
    let calls_helper =
        |call: &Instruction| call.callee().is_some_and(|callee| launchers.contains(&callee));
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
                && !launches(callee).any(manages)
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
