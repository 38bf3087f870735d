//! Where memory ends its life. What a device still has of it then needs no download.

use std::collections::HashSet;

use super::escapes;
use super::kept::Kept;
use crate::analysis::allocators;
use crate::analysis::calls::CallKind;
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::transfers::host::{Framed, Host, Objects, body_of};

/// The end of the allocation or the variable that starts at `pointer`.
pub struct Free {
    pub pointer: Value,
    /// What it may be, each with the factors of its size. It is the last one that has its address.
    /// If none has, the size is unknown.
    pub candidates: Vec<(Value, Vec<Value>)>,
    pub sections: u64,
}

/// What ends with an instruction, of the memory that may be kept.
pub fn at(host: &Host, kept: &Kept, end: Instruction) -> Option<Vec<Free>> {
    let pointers = match end.opcode() {
        Opcode::Return => {
            let ends_here =
                |&root: &Value| is_available(host, root, end) && dies_with_function(host, root);
            kept.roots().into_iter().filter(ends_here).collect()
        }
        _ if end.calls_intrinsic("llvm.lifetime.end") => vec![end.marked_slot()],
        Opcode::Call | Opcode::Invoke if body_of(end).is_none() => {
            let CallKind::Free(pointer) = CallKind::of(host.analyses, end) else { return None };
            vec![pointer]
        }
        _ => return None,
    };
    let free = |pointer: Value| {
        let objects = host.objects([Framed::top(pointer)]);
        let candidates = match allocators::freed_size(end) {
            Some(size) => vec![(pointer, vec![size])],
            None => candidates(host, &objects, end).unwrap_or_default(),
        };
        Free { pointer, candidates, sections: kept.mask(host, &objects, true) }
    };
    Some(pointers.into_iter().map(free).filter(|free| free.sections != 0).collect())
}

/// An allocation that was freed earlier may have had the same address. It was then made before the
/// one that ends here, so all must be known, and the order in which they last ran too.
fn candidates(
    host: &Host,
    objects: &Objects,
    end: Instruction,
) -> Option<Vec<(Value, Vec<Value>)>> {
    let roots = objects.roots.iter().filter(|root| !root.is_null());
    let makers = roots.map(|&root| root.as_instruction().filter(|_| is_available(host, root, end)));
    let mut makers: Vec<Instruction> = makers.collect::<Option<_>>()?;
    let all = makers.clone();
    makers.sort_by_cached_key(|&maker| {
        all.iter().filter(|&&other| host.analyses.dominates(other, maker)).count()
    });
    let keep_step = |pair: &[Instruction]| !repeats_without(host, pair[1].block(), pair[0].block());
    (objects.is_listed() && makers.windows(2).all(keep_step)).then_some(())?;
    makers
        .into_iter()
        .map(|maker| Some((maker.value(), allocators::size_factors(host.analyses, maker.value())?)))
        .collect()
}

/// Whether a block may run twice with no run of another between.
fn repeats_without(host: &Host, block: Block, other: Block) -> bool {
    let (mut pending, mut seen) = (block.successors(), HashSet::from([other]));
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            if next == block || !host.afford(1) {
                return true;
            }
            pending.extend(next.successors());
        }
    }
    false
}

fn is_available(host: &Host, root: Value, at: Instruction) -> bool {
    root.as_instruction().is_some_and(|maker| host.analyses.dominates(maker, at))
}

/// Whether it is a variable, or an allocation that nothing frees, or can reach after the return. The
/// address of a freed one may be another's by then.
fn dies_with_function(host: &Host, root: Value) -> bool {
    let is_slot = root.as_instruction().is_some_and(|maker| maker.opcode() == Opcode::Alloca);
    allocators::size_factors(host.analyses, root).is_some()
        && (is_slot || escapes::is_never_freed(host, root))
}
