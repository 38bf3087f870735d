//! Temporaries: blocks that a nest gets from `malloc` and only loads from and stores to, as flang
//! makes them for `where` and for an assignment whose sides overlap.
//!
//! ```text
//! for (i...) {                       becomes    t = scratch(n);
//!   t = malloc(n); ...; free(t);                for (i...) ...;
//! }
//! ```
//!
//! The address goes through no phi and into no memory, so no iteration reaches the block of an
//! earlier one, and nothing can tell that they are the same. A new block may hold anything.

use crate::llvm::{Analyses, Instruction, Opcode, Value};
use crate::loops::limits;

fn calls(instruction: Instruction, name: &str) -> bool {
    instruction.opcode() == Opcode::Call
        && instruction
            .callee()
            .is_some_and(|callee| callee.is_declaration() && callee.name() == name)
        && instruction.operands().len() == 1
}

/// In a region, which has passed the screen, each such call makes a temporary.
pub fn is_allocation(instruction: Instruction) -> bool {
    calls(instruction, "malloc")
}

/// The allocation whose block a call frees.
pub fn released(instruction: Instruction) -> Option<Instruction> {
    let pointer = calls(instruction, "free").then(|| instruction.operand(0))?;
    pointer.as_instruction().filter(|&source| is_allocation(source))
}

/// Whether a call makes or frees a temporary.
pub fn is_about_temporary(analyses: Analyses, call: Instruction) -> bool {
    let allocation = released(call).unwrap_or(call);
    let is_library =
        |user: &Instruction| released(*user).is_none() || analyses.freed_pointer(*user).is_some();
    is_allocation(allocation)
        && analyses.allocates(allocation)
        && users(allocation).is_some_and(|users| users.iter().all(is_library))
}

/// All that uses an allocation's block, unless something may keep or inspect its address.
pub fn users(allocation: Instruction) -> Option<Vec<Instruction>> {
    let (mut pointers, mut users): (Vec<Value>, _) = (vec![allocation.value()], Vec::new());
    while let Some(pointer) = pointers.pop() {
        for (user, operand) in pointer.uses() {
            match user.opcode() {
                _ if users.len() == limits::INSTRUCTIONS => return None,
                Opcode::GetElementPtr => pointers.push(user.value()),
                Opcode::Load => {}
                Opcode::Store if operand == 1 => {}
                Opcode::Call if user.block_length().is_some() || released(user).is_some() => {}
                _ => return None,
            }
            users.push(user);
        }
    }
    Some(users)
}
