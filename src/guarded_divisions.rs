//! Keeps LLVM's loop vectorizer from a guarded division in a subscript, which it miscompiles.
//!
//! ```text
//! if (c[i] > 0) y[i] = a[u % m + i];
//! ```
//!
//! LLVM 19 and 22 divide only if the first lane's test holds, and use that address for all lanes. A loop
//! that Ferrite has made, or changed, must not meet that fault where the plain build does not.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::llvm::{Analyses, Instruction, Loop, Opcode};

/// Takes a function that has changed. Any loop around a division may become innermost, by unrolling.
pub fn protect(analyses: Analyses) {
    use Opcode::*;
    let is_division = |each: &Instruction| {
        matches!(each.opcode(), UDiv | SDiv | URem | SRem) && !each.operand(1).is_constant()
    };
    let divisions =
        analyses.function.instructions().filter(is_division).filter(|&own| reaches_address(own));
    let blocks = divisions.map(Instruction::block).dedup().collect_vec();
    if blocks.is_empty() {
        return;
    }
    let forest = analyses.loops();
    for block in blocks {
        let may_skip = |own| {
            let mut latches = Loop::header(own)
                .predecessors()
                .into_iter()
                .filter(|&from| forest.contains(own, from));
            latches.any(|latch| !analyses.block_dominates(block, latch))
        };
        if forest.around(block).any(may_skip) {
            block.keep_behind_branch();
        }
    }
    analyses.forget();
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
