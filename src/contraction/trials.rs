//! Whether a change after LLVM's passes leaves each rounding as it was.
//!
//! The back end fuses a product only if it has one use, and it merges loads and drops stores before it
//! counts those. So instructions are selected for a function and for a changed copy, and compared.

use super::outcomes::Outcome;
use crate::llvm::{Analyses, Function, Instruction, Opcode};

/// Of some functions of one module, those that would round otherwise. `change` must leave the arithmetic alone.
pub fn failures(functions: &[Analyses], change: impl Fn(Analyses)) -> Vec<Function> {
    let open = Vec::from_iter(functions.iter().copied().filter(|&each| super::is_open(each)));
    let Some(&any) = open.first() else { return Vec::new() };
    let end = any.function.module().end();
    let copies = Vec::from_iter(open.iter().map(|each| any.of(each.function.duplicate())));
    copies.iter().copied().for_each(change);
    let all = Vec::from_iter(open.iter().chain(&copies).map(|each| operations(each.function)));
    let mut outcomes = Outcome::selected(any, &all.concat()).into_iter();
    let outcomes =
        Vec::from_iter(all.iter().map(|own| Vec::from_iter(outcomes.by_ref().take(own.len()))));
    copies.into_iter().for_each(Analyses::erase_function);
    end.erase_since();
    let (before, after) = outcomes.split_at(open.len());
    (0..open.len()).filter(|&at| before[at] != after[at]).map(|at| open[at].function).collect()
}

fn operations(function: Function) -> Vec<Instruction> {
    let is_rounded = |each: &Instruction| {
        matches!(each.opcode(), Opcode::FAdd | Opcode::FSub | Opcode::FMul)
            || each.is_multiply_add()
    };
    function.instructions().filter(is_rounded).collect()
}
