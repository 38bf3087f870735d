//! Gives the members that are indexed at run time slots of their own.
//!
//! ```text
//! struct { int gain, table[16]; } s;    becomes    struct { int gain, unused[16]; } s; int table[16];
//! s.table[i & 15] = s.gain;                        table[i & 15] = s.gain;
//! ```
//!
//! LLVM then keeps the other fields in registers, and drops those that are no longer read. It is
//! legal because each access is proven to stay within one part.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::addresses::Locator;
use super::slots::{Role, Slot, SlotUse, Slots};
use super::{limits, report};
use crate::llvm::{Analyses, Arithmetic, Builder, Instruction, Opcode, Value};
use crate::panics::Checkpoint;

/// A use, with the bytes of its slot that it can reach.
struct Reach {
    of: SlotUse,
    bytes: Range<i64>,
    is_fixed: bool,
}

struct Partition<'s> {
    slot: &'s Slot,
    /// In order, and apart from each other.
    parts: Vec<Range<i64>>,
    reaches: Vec<Reach>,
}

/// Returns whether it split any.
pub fn split(analyses: Analyses, checkpoint: &Checkpoint, slots: &Slots) -> bool {
    let (locator, mut touched) = (Locator::new(analyses, slots), FxHashSet::default());
    let mut splits: Vec<Partition> =
        slots.all.iter().filter_map(|slot| decide(&locator, slots, slot)).collect();
    // A copy between two slots is replaced. The second slot waits for the next round.
    splits.retain(|split| {
        let users = || split.slot.uses.iter().map(|each| each.user);
        let is_untouched = !users().any(|user| touched.contains(&user));
        touched.extend(users().filter(|_| is_untouched));
        is_untouched
    });
    if !splits.is_empty() {
        checkpoint.save();
        analyses.forget();
    }
    splits.iter().for_each(Partition::apply);
    !splits.is_empty()
}

fn decide<'s>(locator: &Locator, slots: &Slots, slot: &'s Slot) -> Option<Partition<'s>> {
    let module = locator.analyses.function.module();
    let is_plain = |pointer: &Instruction| {
        pointer.opcode() == Opcode::AddrSpaceCast || pointer.value().as_offset(module).is_some()
    };
    let mut users = FxHashSet::default();
    let is_movable =
        |each: &SlotUse| matches!(each.role, Role::Read | Role::Write) && users.insert(each.user);
    (slot.bytes > limits::SPLIT_BYTES
        && slot.uses.iter().all(is_movable)
        && slot.pointers.iter().all(is_plain))
    .then_some(())?;

    let known = |value: Value| value.is_constant().then_some(value);
    let reach = |&of: &SlotUse| {
        let (least, most) = match (of.user.accessed(), of.user.block_length()) {
            (Some((_, ty)), _) if ty.is_plain_data() => {
                (module.store_size_of(ty), module.store_size_of(ty))
            }
            (_, Some(length)) => {
                Some(locator.range(length, of.user, &known)).filter(|&(least, _)| least >= 0)?
            }
            _ => return None,
        };
        let pointer = of.user.operand(of.operand);
        let addresses = locator.addresses(pointer, of.user, &known);
        let bytes = addresses.all.first()?.bytes(most, slots);
        let is_exact =
            addresses.exactly().is_some() && least == most && bytes.end - bytes.start == most;
        Some(Reach {
            of,
            bytes: bytes.start - slot.start..bytes.end - slot.start,
            is_fixed: is_exact && slots.is_fixed_field(pointer),
        })
    };
    let reaches: Vec<Reach> = slot
        .uses
        .iter()
        .filter(|each| !each.user.is_lifetime_marker())
        .map(reach)
        .collect::<Option<_>>()?;

    let mut indexed: Vec<Range<i64>> =
        reaches.iter().filter(|reach| !reach.is_fixed).map(|reach| reach.bytes.clone()).collect();
    indexed.sort_by_key(|bytes| bytes.start);
    let mut parts: Vec<Range<i64>> = Vec::new();
    for bytes in indexed {
        match parts.last_mut().filter(|last| bytes.start < last.end) {
            Some(last) => last.end = last.end.max(bytes.end),
            None => parts.push(bytes),
        }
    }
    let freed = slot.bytes - parts.iter().map(|part| part.end - origin(slot, part)).sum::<i64>();
    let split = Partition { slot, parts, reaches };
    let can_be_cut = |reach: &Reach| reach.of.user.is_call() || split.cuts(&reach.bytes).len() == 1;
    let pays = (1..=limits::PARTS).contains(&split.parts.len()) && freed >= limits::SPLIT_BYTES;
    (pays && split.reaches.iter().all(|reach| !reach.bytes.is_empty() && can_be_cut(reach)))
        .then_some(split)
}

/// Where a part's own slot starts. Each access keeps its distance from an aligned address.
fn origin(slot: &Slot, part: &Range<i64>) -> i64 {
    part.start & -i64::from(slot.alloca.slot_alignment())
}

impl Partition<'_> {
    /// Cuts some bytes at the ends of the parts. Each cut comes with its part, if it is in one.
    fn cuts(&self, bytes: &Range<i64>) -> Vec<(Range<i64>, Option<usize>)> {
        let (mut cuts, mut at) = (Vec::new(), bytes.start);
        for (index, part) in self.parts.iter().enumerate() {
            let (start, end) = (part.start.clamp(at, bytes.end), part.end.clamp(at, bytes.end));
            cuts.extend([(at..start, None), (start..end, Some(index))]);
            at = end;
        }
        cuts.push((at..bytes.end, None));
        cuts.retain(|(bytes, _)| !bytes.is_empty());
        cuts
    }

    fn apply(&self) {
        let alloca = self.slot.alloca;
        report::split(self.slot, self.parts.iter().map(|part| part.end - part.start).sum());
        let new_slot = |part: &Range<i64>| {
            let origin = origin(self.slot, part);
            (alloca.sibling_slot(part.end - origin), origin)
        };
        let homes: Vec<(Value, i64)> = self.parts.iter().map(new_slot).collect();
        for marker in
            self.slot.uses.iter().map(|each| each.user).filter(|user| user.is_lifetime_marker())
        {
            for &(home, _) in &homes {
                Builder::before(marker).intrinsic(&marker.mnemonic(), marker.ty(), &[home]);
            }
        }

        for Reach { of: SlotUse { user, operand, .. }, bytes, .. } in &self.reaches {
            let (cuts, pointer) = (self.cuts(bytes), user.operand(*operand));
            if let [(_, part)] = cuts[..] {
                part.into_iter().for_each(|part| {
                    user.set_pointer(*operand, rebased(*user, pointer, homes[part], 0))
                });
                continue;
            }
            for (cut, part) in cuts {
                let (home, skipped) =
                    (part.map_or((alloca.value(), 0), |part| homes[part]), cut.start - bytes.start);
                let piece = user.block_part(skipped, cut.end - cut.start);
                piece.set_pointer(*operand, rebased(piece, pointer, home, skipped));
            }
            user.erase();
        }
        let dead =
            self.slot.pointers.iter().rev().filter(|pointer| pointer.value().users().is_empty());
        dead.for_each(|pointer| pointer.erase());
    }
}

/// Computes, before `user`, the address `extra` bytes past `pointer`, in a slot that starts at
/// `origin`.
fn rebased(
    user: Instruction,
    mut pointer: Value,
    (home, origin): (Value, i64),
    extra: i64,
) -> Value {
    let (builder, ty) = (Builder::before(user), pointer.ty());
    let mut bytes = builder.index(extra - origin);
    while let Some(step) = pointer.as_instruction().filter(|step| step.opcode() != Opcode::Alloca) {
        if let Some(gep) = pointer.as_offset(builder.module) {
            bytes = builder.arithmetic(Arithmetic::Add, bytes, builder.index(gep.constant));
            for (index, scale) in gep.indices {
                let scaled = builder.arithmetic(
                    Arithmetic::Mul,
                    builder.resize(index, bytes.ty()),
                    builder.index(scale),
                );
                bytes = builder.arithmetic(Arithmetic::Add, bytes, scaled);
            }
        }
        pointer = step.operand(0);
    }
    builder.cast_pointer(builder.offset(home, bytes), ty)
}
