//! The ends of objects' lifetimes. A dead object needs no download.

use std::collections::HashSet;

use super::kept::ResidentSections;
use crate::analysis::allocators;
use crate::analysis::calls::CallKind;
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::transfers::host::{ContextValue, Host, Objects, body_of};

/// The end of the allocation or the variable that starts at `pointer`.
pub struct Free {
    pub pointer: Value,
    /// The objects that it may be, each with the factors of its size. It is the last one whose
    /// address equals `pointer`. If none does, the size is unknown.
    pub candidates: Vec<(Value, Vec<Value>)>,
    /// Whether it is given to `free` or to `delete`.
    pub is_block: bool,
    pub sections: u64,
}

/// The objects that an instruction ends, among those that may be on a device.
pub fn at(host: &Host, kept: &ResidentSections, end: Instruction) -> Option<Vec<Free>> {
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
        let objects = host.objects([ContextValue::top(pointer)]);
        let candidates = match allocators::freed_size(end) {
            Some(size) => vec![(pointer, vec![size])],
            None if let Some(bytes) =
                pointer.is_constant().then(|| host.analyses.object_bytes(pointer)).flatten() =>
            {
                vec![(pointer, vec![host.module().integer_type(64).constant(bytes)])]
            }
            None => candidates(host, &objects, end).unwrap_or_default(),
        };
        Free {
            pointer,
            candidates,
            is_block: allocators::is_free(end) || allocators::is_plain_delete(end),
            sections: kept.mask(host, &objects, true),
        }
    };
    Some(pointers.into_iter().map(free).filter(|free| free.sections != 0).collect())
}

/// The variables that end at a guest's return, or at a `stackrestore`. Fails if one that may be on a
/// device is not at hand there.
pub fn of_frame(host: &Host, kept: &ResidentSections, end: Instruction) -> Option<Vec<Free>> {
    let (function, module, save) = (host.analyses.function, host.module(), host.matching_save(end));
    let (word, around) =
        (module.integer_type(64), |each: Instruction| host.analyses.innermost_loop(each.block()));
    let may_end = |slot: &Instruction| {
        slot.opcode() == Opcode::Alloca
            && save.is_none_or(|save| {
                slot.slot_bytes().is_none() && host.analyses.dominates(save, *slot)
            })
    };
    let slots = function.instructions().filter(may_end).map(Instruction::value);
    let copies = function
        .parameters()
        .into_iter()
        .filter(|&each| save.is_none() && function.is_copied_parameter(each));
    host.afford(function.blocks().len()).then_some(())?;
    let mut frees = Vec::new();
    for pointer in slots.chain(copies) {
        let sections = kept.mask(host, &host.objects([ContextValue::top(pointer)]), true);
        let factors = match pointer.as_instruction() {
            _ if sections == 0 => continue,
            Some(slot) => match slot.slot_bytes() {
                _ if !is_available(host, pointer, end) || around(slot) != around(end) => {
                    return None;
                }
                Some(bytes) => vec![word.constant(bytes)],
                None => vec![
                    Some(slot.operand(0)).filter(|count| count.ty() == word)?,
                    word.constant(module.size_of(slot.slot_type())),
                ],
            },
            None => vec![word.constant(module.readable_bytes(pointer))],
        };
        frees.push(Free {
            pointer,
            candidates: vec![(pointer, factors)],
            is_block: false,
            sections,
        });
    }
    Some(frees)
}

/// The objects that a pointer may be, in the order of their allocation. One that was freed earlier
/// may have had the same address, so all must be known, and so must that order.
fn candidates(
    host: &Host,
    objects: &Objects,
    end: Instruction,
) -> Option<Vec<(Value, Vec<Value>)>> {
    let roots = objects.roots.iter().filter(|root| !root.is_null());
    let definitions =
        roots.map(|&root| root.as_instruction().filter(|_| is_available(host, root, end)));
    let mut definitions: Vec<Instruction> = definitions.collect::<Option<_>>()?;
    let all = definitions.clone();
    definitions.sort_by_cached_key(|&definition| {
        all.iter().filter(|&&other| host.analyses.dominates(other, definition)).count()
    });
    let keep_step = |pair: &[Instruction]| !repeats_without(host, pair[1].block(), pair[0].block());
    (objects.is_listed() && definitions.windows(2).all(keep_step)).then_some(())?;
    definitions
        .into_iter()
        .map(|definition| {
            Some((definition.value(), allocators::size_factors(host.analyses, definition.value())?))
        })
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
    root.as_instruction().is_none_or(|definition| host.analyses.dominates(definition, at))
}

/// Whether it is a variable, or an allocation that nothing frees, or can reach after the return. The
/// address of a freed one may be another's by then.
fn dies_with_function(host: &Host, root: Value) -> bool {
    let is_slot =
        root.as_instruction().is_some_and(|definition| definition.opcode() == Opcode::Alloca);
    is_slot && allocators::size_factors(host.analyses, root).is_some() || host.is_never_freed(root)
}
