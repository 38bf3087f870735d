//! Finds out what LLVM's own vectorizers will do, by running them on a copy.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Analyses, Block, Opcode, VECTORIZED, Value};

const TAG: &str = "llvm.loop.ferrite.number.";

/// What LLVM's vector loop is worth, from the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outlook {
    Good,
    /// See [`is_slow`].
    Slow,
    /// See [`fails_its_check`].
    Unused,
}

/// By their headers.
pub fn vectorized_loops(analyses: Analyses) -> FxHashMap<Block, Outlook> {
    let (end, blocks) = (analyses.function.module().end(), analyses.function.blocks());
    let copy = analyses.of(analyses.function.duplicate());
    for (number, header) in copy.function.blocks().into_iter().enumerate() {
        if let Some(own) = copy.innermost_loop(header).filter(|own| own.header() == header) {
            copy.set_loop_property(own, &format!("{TAG}{number}"), 1);
        }
    }
    copy.run_passes_quietly("inject-tli-mappings,loop-vectorize");
    let forest = copy.loops();
    let has_vectors = |block: &Block| {
        block.instructions().any(|each| each.operands().iter().any(|own| own.ty().is_vector()))
    };
    let vectorized = forest.all().filter(|&each| {
        forest.children(Some(each)).is_empty()
            && copy.loop_has_property(each, VECTORIZED.0)
            && forest.blocks(each).iter().any(has_vectors)
    });
    let mut found = FxHashMap::default();
    for own in vectorized {
        let outlook = match forest.blocks(own) {
            all if fails_its_check(all) => Outlook::Unused,
            all if is_slow(copy, all) => Outlook::Slow,
            _ => Outlook::Good,
        };
        let names = copy.loop_properties(own);
        let numbers = names.iter().filter_map(|name| name.strip_prefix(TAG)?.parse::<usize>().ok());
        for number in numbers {
            let worst = found.entry(blocks[number]).or_insert(outlook);
            *worst = outlook.max(*worst);
        }
    }
    copy.erase_function();
    end.erase_since();
    found
}

/// Whether a vector loop runs only if the ranges of two scatters into one array are apart. LLVM tests that for
/// `a[3 * i + n]` and `a[3 * i + n + 1]` if their subscripts may wrap, and such fields always interleave.
fn fails_its_check(blocks: &[Block]) -> bool {
    let base = |pointers: Value| {
        let inner = |own: &Value| {
            let step = own.as_instruction().filter(|it| it.opcode() == Opcode::GetElementPtr);
            step.map(|it| it.operand(0))
        };
        std::iter::successors(Some(pointers), inner).last()
    };
    let all = blocks.iter().flat_map(|block| block.instructions());
    let scatters = all.filter(|each| each.calls_intrinsic("llvm.masked.scatter"));
    let ranges = scatters.filter_map(|each| Some((base(each.operand(1))?, each.alias_scopes()?)));
    !ranges.unique().map(|(array, _)| array).all_unique()
}

/// Whether a vector loop gathers or scatters, or loads what one of its masked stores has just written. That
/// happens where both arms of a branch use an element, and x86-64 then waits for the store to reach the cache.
fn is_slow(analyses: Analyses, blocks: &[Block]) -> bool {
    let (is_x86, mut stored) = (analyses.target().architecture() == "x86_64", FxHashSet::default());
    blocks.iter().flat_map(|block| block.instructions()).any(|each| {
        let is = |name: &str| each.calls_intrinsic(name);
        // Ferrite's version waits too, but once for several registers. It has only one of bytes.
        if is_x86
            && is("llvm.masked.store")
            && each.operand(0).ty().scalar().integer_bits() != Some(8)
        {
            stored.insert(analyses.evolution(each.operand(1)));
        }
        let may_wait =
            !stored.is_empty() && (is("llvm.masked.load") || each.opcode() == Opcode::Load);
        is("llvm.masked.gather")
            || is("llvm.masked.scatter")
            || may_wait && stored.contains(&analyses.evolution(each.operand(0)))
    })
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
