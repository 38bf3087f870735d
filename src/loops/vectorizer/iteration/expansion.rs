//! Rewrites what has no vector form in terms of stack slots, and of loads and stores of numbers.

use crate::analysis::allocators;
use crate::analysis::calls::CallKind;
use crate::analysis::pointer_uses::{PointerUses, UseKind};
use crate::llvm::{Analyses, Arithmetic, Builder, Instruction, Opcode, Value};
use crate::loops::vectorizer::obstacle::{Obstacle, Result};

/// The most elements of a `memcpy` or a `memset` that get no loop.
const UNROLLED: i64 = 64;

fn calls(analyses: Analyses) -> Vec<(Instruction, CallKind)> {
    let calls = analyses.function.instructions().filter(|each| each.is_call());
    calls.map(|call| (call, CallKind::of(analyses, call))).collect()
}

/// Memory that the iteration allocates and frees becomes a stack slot. Returns whether any did.
pub fn replace_allocations(analyses: Analyses) -> bool {
    let mut has_changed = false;
    let mut allocations = calls(analyses);
    allocations.retain(|(_, kind)| *kind == CallKind::Allocation);
    for (call, _) in allocations {
        let is_zeroed = call.callee().is_some_and(|callee| callee.name() == "calloc");
        let is_known =
            is_zeroed || allocators::is_malloc(call) || allocators::is_operator_new(call);
        let factors = allocators::size_factors(analyses, call.value()).filter(|_| is_known);
        let (Some(factors), Some(all)) = (factors, PointerUses::of(analyses, call.value())) else {
            continue;
        };
        let frees = all.uses.iter().filter(|each| each.kind == UseKind::Free).map(|each| each.user);
        let frees: Vec<Instruction> = frees.collect();
        // `std::vector` frees either its block or null.
        let is_own = |derived: &Instruction| {
            let sources = crate::analysis::pointer_uses::sources(*derived);
            sources.into_iter().all(|each| {
                each.is_null()
                    || each == call.value()
                    || each.as_instruction().is_some_and(|each| all.derived.contains(&each))
            })
        };
        if frees.is_empty() || !all.derived.iter().all(is_own) {
            continue;
        }
        let builder = Builder::before(call);
        let bytes = factors.into_iter().reduce(|a, b| builder.arithmetic(Arithmetic::Mul, a, b));
        let bytes = bytes.expect("a size has a factor");
        let slot = builder.dynamic_slot(bytes);
        if is_zeroed {
            let arguments =
                [slot, builder.module.integer_type(8).zero(), bytes, builder.boolean(false)];
            builder.intrinsic("llvm.memset", builder.module.void_type(), &arguments);
        }
        frees.into_iter().for_each(Instruction::erase);
        call.replace(slot);
        has_changed = true;
    }
    // Each lane will have one copy of each slot, for all its iterations.
    for kind in [CallKind::StackRestore, CallKind::StackSave] {
        for (call, _) in calls(analyses).into_iter().filter(|(_, own)| *own == kind) {
            if kind == CallKind::StackSave {
                call.value().replace_all_uses_with(call.ty().zero());
            }
            call.erase();
        }
    }
    has_changed
}

/// Returns whether there was a `memset`, a `memcpy` or a `memmove`.
pub fn expand_block_operations(analyses: Analyses) -> Result<bool> {
    let (module, mut has_changed) = (analyses.function.module(), false);
    for (call, kind) in calls(analyses) {
        let CallKind::MemIntrinsic { target, source, length } = kind else { continue };
        let alignments =
            (0..1 + usize::from(source.is_some())).map(|at| call.argument_alignment(at));
        let alignments = Vec::from_iter(alignments.map(i64::from));
        let bytes = 1 << module.trailing_zeros(length).min(3);
        // Elements that are less aligned than the length are likely to be smaller too.
        let bytes = alignments.iter().copied().filter(|&each| each > 1).fold(bytes, i64::min);
        let (builder, ty) = (Builder::before(call), module.integer_type(8 * bytes as u32));
        let alignment = |at: usize| Some(alignments[at].min(bytes) as u32);
        let read = |at| match source {
            Some(source) => builder.load(ty, builder.offset(source, at), alignment(1)),
            None => {
                let byte = builder.zero_extend(call.operand(1), ty);
                builder.arithmetic(Arithmetic::Mul, byte, ty.constant(0x0101_0101_0101_0101))
            }
        };
        let write = |value, at| builder.store(value, builder.offset(target, at), alignment(0));
        if let Some(length) = length.as_integer().filter(|all| (0..=UNROLLED * bytes).contains(all))
        {
            let places = Vec::from_iter((0..length / bytes).map(|at| builder.index(at * bytes)));
            let values = Vec::from_iter(places.iter().map(|&at| read(at)));
            values.into_iter().zip(places).for_each(|(value, at)| write(value, at));
        } else if call.calls_intrinsic("llvm.memmove") {
            return Err(Obstacle::unsupported(call));
        } else {
            let (before, body) = (call.cut_before(), analyses.function.append_block("copy"));
            builder.move_to(before);
            let length = builder.zero_extend(length, module.integer_type(64));
            builder.branch(builder.is_null(length), call.block(), body);
            builder.move_to(body);
            let at = builder.phi(length.ty(), &[(builder.index(0), before)]);
            write(read(at.value()), at.value());
            let next = builder.add_exact(at.value(), builder.index(bytes));
            at.add_incoming(next, body);
            builder.branch(builder.equal(next, length), call.block(), body);
        }
        call.erase();
        has_changed = true;
    }
    Ok(has_changed)
}

/// An integer of 3, 5, 6 or 7 bytes, as for a pixel or a packed field, is accessed byte by byte. In a vector,
/// it would lie elsewhere than in an array.
pub fn split_odd_integers(analyses: Analyses) {
    use Arithmetic::*;
    let module = analyses.function.module();
    for access in Vec::from_iter(analyses.function.instructions()) {
        let Some((pointer, ty)) = access.accessed() else { continue };
        let Some(bits @ (24 | 40 | 48 | 56)) = ty.integer_bits() else { continue };
        let (builder, byte) = (Builder::before(access), module.integer_type(8));
        let parts = (0..i64::from(bits / 8))
            .map(|at| (builder.offset(pointer, builder.index(at)), ty.constant(8 * at)));
        if access.opcode() == Opcode::Load {
            let read = |(from, shift)| {
                builder.arithmetic(
                    ShiftLeft,
                    builder.zero_extend(builder.load(byte, from, None), ty),
                    shift,
                )
            };
            let whole = parts.map(read).reduce(|a, b| builder.arithmetic(Or, a, b));
            access.replace(whole.expect("it has bytes"));
        } else {
            for (to, shift) in parts {
                builder.store(
                    builder.resize(builder.arithmetic(ShiftRight, access.operand(0), shift), byte),
                    to,
                    None,
                );
            }
            access.erase();
        }
        analyses.forget();
    }
}

/// A pair of floats is passed and returned as a vector.
pub fn split_vectors(analyses: Analyses) {
    let (module, all) =
        (analyses.function.module(), Vec::from_iter(analyses.function.instructions()));
    let is_vector = |value: &Value| value.ty().lanes().is_some();
    if !all.iter().any(|each| each.operands().iter().chain([&each.value()]).any(is_vector)) {
        return;
    }
    for access in all {
        let Some((pointer, ty)) = access.accessed() else { continue };
        let Some(lanes) = ty.lanes().filter(|_| module.fills_its_bytes(ty.scalar())) else {
            continue;
        };
        let (builder, bytes) = (Builder::before(access), module.size_of(ty.scalar()));
        let alignment = Some(access.alignment().min(bytes as u32));
        let place = |lane: u32| builder.offset(pointer, builder.index(i64::from(lane) * bytes));
        if access.opcode() == Opcode::Load {
            let parts = (0..lanes).map(|lane| builder.load(ty.scalar(), place(lane), alignment));
            access.replace(builder.vector(&Vec::from_iter(parts)));
        } else {
            for lane in 0..lanes {
                builder.store(builder.lane(access.operand(0), lane), place(lane), alignment);
            }
            access.erase();
        }
    }
    analyses.forget();
    analyses.run_passes_quietly("scalarizer,instsimplify");
}
