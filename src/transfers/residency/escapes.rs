//! Where the address of a variable or of an allocation goes.

use std::collections::HashSet;

use super::frees;
use crate::llvm::{Instruction, Opcode, Value};
use crate::transfers::host::{Host, body_of, forked};
use crate::transfers::limits;

/// Whether only this run of the function can reach some memory. Then no other thread can map it.
pub fn is_private(host: &Host, root: Value) -> bool {
    let is_harmless = |call: Instruction, index: usize| {
        !call.may_capture_argument(index)
            || call.ty().is_void()
                && host.around(call).freed_pointer(call) == Some(call.operand(index))
    };
    root.is_null()
        || frees::size(host, root).is_some() && stays_inside(host, root, is_harmless).is_some()
}

/// Whether nothing frees an allocation, or can reach it after the return.
pub fn is_never_freed(host: &Host, root: Value) -> bool {
    let is_harmless = |call: Instruction, index: usize| {
        let may_free = call.writes_through(index) && call.block_length().is_none();
        !may_free && !call.may_capture_argument(index)
    };
    stays_inside(host, root, is_harmless).is_some()
}

/// `is_harmless` judges an argument of a call that has no body.
fn stays_inside(
    host: &Host,
    root: Value,
    is_harmless: impl Fn(Instruction, usize) -> bool,
) -> Option<()> {
    let (mut pending, mut seen) = (vec![root], HashSet::new());
    while let Some(pointer) = pending.pop() {
        (seen.len() <= limits::ACCESSES).then_some(())?;
        for (user, index) in pointer.uses().into_iter().filter(|&each| seen.insert(each)) {
            host.afford(1).then_some(())?;
            match user.opcode() {
                Opcode::Load | Opcode::ICmp => {}
                Opcode::GetElementPtr | Opcode::Phi | Opcode::Select => pending.push(user.value()),
                Opcode::Store if index == 1 || host.is_offload_store(user) => {}
                Opcode::Store => pending.extend(loads_of_variable(host, user.operand(1))?),
                Opcode::Call | Opcode::Invoke if index < user.operands().len() => {
                    match body_of(user) {
                        Some(body) if forked(user).is_some() => {
                            pending.push(*body.parameters().get(index.checked_sub(1)?)?)
                        }
                        Some(body) => pending.push(body.parameters()[index]),
                        None => is_harmless(user, index).then_some(())?,
                    }
                }
                _ => return None,
            }
        }
    }
    Some(())
}

/// All that can read a pointer's own variable.
fn loads_of_variable(host: &Host, slot: Value) -> Option<Vec<Value>> {
    slot.as_instruction().filter(|slot| slot.opcode() == Opcode::Alloca)?;
    let (mut loads, mut pending) = (Vec::new(), vec![slot]);
    for _ in 0..limits::ORIGINS {
        let Some(address) = pending.pop() else { return Some(loads) };
        for (user, index) in address.uses() {
            match user.opcode() {
                Opcode::Load if user.ty().address_space().is_some() => loads.push(user.value()),
                Opcode::Store
                    if index == 1 || host.is_offload_store(user) && host.is_never_mapped(slot) => {}
                _ if user.is_lifetime_marker() => {}
                // A parallel region takes its shared variables by their addresses.
                _ => pending.push(
                    *body_of(user)
                        .filter(|_| forked(user).is_some())?
                        .parameters()
                        .get(index.checked_sub(1)?)?,
                ),
            }
        }
    }
    None
}
