//! Keeps LLVM's loop vectorizer from a guarded division in a subscript, which it miscompiles.
//!
//! ```text
//! if (c[i] > 0) y[i] = a[u % m + i];
//! ```
//!
//! LLVM 19 and 22 divide only if the first lane's test holds, and use that address for all lanes. A loop
//! that Ferrite has made, or changed, must not meet that fault where the plain build does not.

use rustc_hash::FxHashSet;

use super::emit::is_fallback;
use super::segments;
use crate::analysis::hoisting::may_divide_by_zero;
use crate::generated::is_generated;
use crate::llvm::{Analyses, Instruction, Opcode};

/// Returns whether the function changed.
pub fn protect(analyses: Analyses) -> bool {
    let function = analyses.function;
    let divisions = Vec::from_iter(function.instructions().filter(|&own| may_divide_by_zero(own)));
    if divisions.is_empty() {
        return false;
    }
    let forest = analyses.loops();
    let is_touched = |own| is_fallback(analyses, own) || segments::is_wrapper(analyses, own);
    if !is_generated(function) && !forest.all().any(is_touched) {
        return false;
    }
    let endangered = |division: Instruction| {
        let own = forest.innermost(division.block())?;
        let mut latches =
            own.header().predecessors().into_iter().filter(|&from| forest.contains(own, from));
        let is_guarded = latches.any(|latch| !analyses.block_dominates(division.block(), latch));
        (is_guarded && reaches_address(division)).then_some(own)
    };
    let loops = Vec::from_iter(divisions.into_iter().filter_map(endangered));
    loops.iter().for_each(|&own| analyses.set_loop_property(own, c"llvm.loop.isvectorized", 1));
    !loops.is_empty()
}

fn reaches_address(division: Instruction) -> bool {
    let (mut pending, mut seen) = (vec![division], FxHashSet::default());
    while let Some(each) = pending.pop() {
        if matches!(each.opcode(), Opcode::GetElementPtr | Opcode::IntToPtr) {
            return true;
        }
        pending.extend(
            each.value().users().into_iter().filter(|&own| own.is_pure() && seen.insert(own)),
        );
    }
    false
}
