//! Finds out what LLVM's own vectorizers will do, by running them on a copy.

use std::ffi::CString;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Analyses, Block, Opcode};

const TAG: &str = "llvm.loop.ferrite.number.";

/// Their headers.
pub fn vectorized_loops(analyses: Analyses) -> FxHashSet<Block> {
    let (end, blocks) = (analyses.function.module().end(), analyses.function.blocks());
    let copy = analyses.of(analyses.function.duplicate());
    for (number, header) in copy.function.blocks().into_iter().enumerate() {
        if let Some(own) = copy.innermost_loop(header).filter(|own| own.header() == header) {
            copy.set_loop_property(
                own,
                &CString::new(format!("{TAG}{number}")).expect("it is text"),
                1,
            );
        }
    }
    copy.run_passes_quietly("inject-tli-mappings,loop-vectorize");
    let forest = copy.loops();
    let has_vectors = |block: &Block| {
        block.instructions().any(|each| each.operands().iter().any(|own| own.ty().is_vector()))
    };
    let vectorized = forest.all().filter(|&each| {
        forest.children(Some(each)).is_empty()
            && copy.loop_has_property(each, c"llvm.loop.isvectorized")
            && forest.blocks(each).iter().any(has_vectors)
    });
    let names = vectorized.flat_map(|each| copy.loop_properties(each));
    let found = names
        .filter_map(|name| Some(blocks[name.strip_prefix(TAG)?.parse::<usize>().ok()?]))
        .collect();
    copy.erase_function();
    end.erase_since();
    found
}

/// For each block, the share of its operations that the SLP vectorizer leaves.
pub fn packed_shares(analyses: Analyses) -> FxHashMap<Block, f64> {
    let (end, copy) =
        (analyses.function.module().end(), analyses.of(analyses.function.duplicate()));
    copy.run_passes_quietly("slp-vectorizer,dce");
    let size = |block: Block| {
        let is_free = |opcode| matches!(opcode, Opcode::GetElementPtr | Opcode::Phi);
        block.instructions().filter(|each| !is_free(each.opcode())).count() as f64
    };
    let pairs = analyses.function.blocks().into_iter().zip(copy.function.blocks());
    let shares = pairs.map(|(own, packed)| (own, (size(packed) / size(own)).min(1.0))).collect();
    copy.erase_function();
    end.erase_since();
    shares
}
