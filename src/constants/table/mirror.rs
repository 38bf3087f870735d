//! Points reads at a table, through copies of the instructions that compute their addresses. The
//! copies may be of another address space, so the originals cannot just get a new base.

use rustc_hash::FxHashMap;

use crate::constants::rewrite;
use crate::constants::slots::{Role, Slot, Use, sources};
use crate::llvm::{Builder, Instruction, Opcode, Value};

/// Deletes the slot too, if nothing else needs it.
pub fn redirect(slot: &Slot, readers: &[Use], table: Value) {
    let mirrors = mirrors(slot, table);
    for &Use { user, operand, .. } in readers {
        let mirror = mirrors[&user.operand(operand)];
        match user.opcode() {
            Opcode::Load => user.set_pointer(operand, mirror),
            _ if user.block_length().is_some() => user.set_pointer(operand, mirror),
            _ => user.set_pointer(
                operand,
                Builder::before(user).cast_pointer(mirror, user.operand(operand).ty()),
            ),
        }
    }

    let copies: Vec<Instruction> = slot
        .pointers
        .iter()
        .filter(|pointer| pointer.opcode() != Opcode::AddrSpaceCast)
        .filter_map(|pointer| mirrors[&pointer.value()].as_instruction())
        .collect();
    let compares: Vec<Instruction> = slot.with_role(Role::Compare).map(|each| each.user).collect();
    let is_within =
        |compare: &Instruction| compare.operands().iter().all(|side| mirrors.contains_key(side));
    if readers.len() == slot.with_role(Role::Read).count() && compares.iter().all(is_within) {
        for each in slot.with_role(Role::Compare) {
            each.user.set_pointer(each.operand, mirrors[&each.user.operand(each.operand)]);
        }
        rewrite::delete(slot);
    }
    copies
        .into_iter()
        .rev()
        .filter(|copy| copy.value().users().is_empty())
        .for_each(Instruction::erase);
}

/// For each pointer into the slot, the one to the same byte of the table.
fn mirrors(slot: &Slot, table: Value) -> FxHashMap<Value, Value> {
    let mut mirrors = FxHashMap::from_iter([(slot.alloca.value(), table)]);
    // A pointer is listed after one of its sources, which is all that a cast has.
    for &pointer in &slot.pointers {
        let mirror = match pointer.opcode() {
            Opcode::AddrSpaceCast => mirrors[&pointer.operand(0)],
            _ => Builder::before(pointer).copy(pointer, table.ty(), &pointer.operands()),
        };
        mirrors.insert(pointer.value(), mirror);
    }
    for &pointer in slot.pointers.iter().filter(|pointer| pointer.opcode() != Opcode::AddrSpaceCast)
    {
        let mirror = mirrors[&pointer.value()].as_instruction().expect("a copy is not folded");
        for (source, operand) in
            sources(pointer).into_iter().zip(usize::from(pointer.opcode() == Opcode::Select)..)
        {
            mirror.set_pointer(operand, mirrors[&source]);
        }
    }
    mirrors
}
