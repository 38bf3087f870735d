//! Points reads at a table, through copies of the instructions that compute their addresses. The
//! copies may be of another address space, so the originals cannot just get a new base.

use rustc_hash::FxHashMap;

use crate::analysis::pointer_uses::sources;
use crate::constants::rewrite;
use crate::constants::slots::{Role, Slot, SlotUse};
use crate::llvm::{Arithmetic, Builder, Instruction, Opcode, Value};

/// Deletes the slot too, if nothing else needs it.
pub fn redirect(slot: &Slot, readers: &[SlotUse], table: Value) {
    let (mirrors, copies) = mirrors(slot, table);
    for read @ &SlotUse { user, operand, .. } in readers {
        let mirror = mirrors[&user.operand(operand)];
        let mirror = match read.is_argument() {
            true => Builder::before(user).cast_pointer(mirror, user.operand(operand).ty()),
            false => mirror,
        };
        user.set_pointer(operand, mirror);
    }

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

/// For each pointer into the slot, the one to the same byte of the table. Also gives the copies.
fn mirrors(slot: &Slot, table: Value) -> (FxHashMap<Value, Value>, Vec<Instruction>) {
    let (mut mirrors, mut copies) =
        (FxHashMap::from_iter([(slot.alloca.value(), table)]), Vec::new());
    // A pointer is listed after one of its sources, which is all that a cast has.
    for &pointer in &slot.pointers {
        let mirror = if pointer.opcode() == Opcode::AddrSpaceCast {
            mirrors[&pointer.operand(0)]
        } else {
            let builder = Builder::before(pointer);
            let copy = builder.copy(pointer, table.ty(), &pointer.operands());
            copies.push((pointer, copy.as_instruction().expect("a copy is not folded")));
            wrapped(&builder, pointer, copy, table)
        };
        mirrors.insert(pointer.value(), mirror);
    }
    for &(pointer, copy) in &copies {
        let first = usize::from(pointer.opcode() == Opcode::Select);
        for (source, operand) in sources(pointer).into_iter().zip(first..) {
            copy.set_pointer(operand, mirrors[&source]);
        }
    }
    (mirrors, copies.into_iter().map(|(_, copy)| copy).collect())
}

/// A stack address may be narrower than the table's. An offset that may wrap must then wrap alike.
fn wrapped(builder: &Builder, original: Instruction, copy: Value, table: Value) -> Value {
    let module = builder.module;
    let gep = original.value().as_offset(module);
    let Some(gep) = gep.filter(|gep| !gep.is_in_bounds && gep.bits < 8 * module.pointer_bytes())
    else {
        return copy;
    };
    let bytes =
        builder.arithmetic(Arithmetic::Sub, builder.address_of(copy), builder.address_of(table));
    builder.offset(table, builder.resize(bytes, module.integer_type(gep.bits)))
}
