//! Remembers which sums are pinned as unfused, for a back end that ignores their flags, as under clang's
//! `-ffp-contract=fast`.
//!
//! Such a sum has `afn` in place of `contract`. The SLP vectorizer drops all flags of an operation for
//! which it makes up a lane, so the function says whether it has any other sums.

use super::is_sum;
use crate::llvm::{Block, Function, Instruction};

const SETTING: &str = "ferrite-unfused-sums";
const ALL: &str = "all";

/// Notes them on a function that has some. The user's own flags may look like the mark, so `is_pinned` has a say.
pub fn note(function: Function, is_pinned: impl Fn(Instruction) -> bool) {
    if sums(function).any(|sum| is_marked(sum) && is_pinned(sum)) {
        function.set_setting(SETTING, if sums(function).all(is_marked) { ALL } else { "some" });
    }
}

/// Whether an operation is such a sum, of a function with the note.
pub fn is_noted(operation: Instruction) -> bool {
    is_sum(operation)
        && is_marked(operation)
        && operation.block().function().setting(SETTING).is_some()
}

/// Takes the note off the function, and returns the sums that it stands for.
pub fn take(function: Function) -> Vec<Instruction> {
    let Some(extent) = function.setting(SETTING) else { return Vec::new() };
    let is_whole = extent == ALL;
    function.remove_setting(SETTING);
    let of_block = |block: Block| {
        let mut own = Vec::from_iter(block.instructions().filter(|&each| is_sum(each)));
        let is_alike = own.iter().any(|&sum| is_marked(sum))
            && own.iter().all(|sum| !sum.allows_contraction());
        own.retain(|&sum| is_marked(sum) || (is_whole || is_alike) && !sum.allows_contraction());
        own
    };
    function.blocks().into_iter().flat_map(of_block).collect()
}

fn sums(function: Function) -> impl Iterator<Item = Instruction> {
    function.instructions().filter(|&each| is_sum(each))
}

fn is_marked(sum: Instruction) -> bool {
    sum.allows_approximation() && !sum.allows_contraction()
}
