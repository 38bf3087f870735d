//! Recomputes a value at an earlier point, by copying the tree of its operands.
//!
//! [`Hoist::hoist`] walks the tree, operands first, and copies each shared operand once. It does not
//! recurse, so a long chain cannot overflow the stack. A client says which values are available,
//! what to do about loads and phis, and whether a copy is IR or only a plan for it.

use std::collections::HashMap;
use std::hash::Hash;

use crate::llvm::{Builder, Instruction, Opcode, Value};

/// How to get one value at the earlier point.
pub enum Derivation<K, T> {
    /// It is available there, or the client has computed it by other means.
    Ready(T),
    /// It equals another value, as a phi equals the operand from the edge that is taken.
    SameAs(K),
    /// By a copy of the instruction, with these as its operands.
    Copy(Instruction, Vec<K>),
}

/// The result for each value that has been asked for.
pub type Hoisted<K, T, E> = HashMap<K, Result<T, E>>;

/// A value that waits for its operands.
struct Pending<K, T> {
    key: K,
    /// `None` if the value is the same as its one operand.
    original: Option<Instruction>,
    operands: Vec<K>,
    copies: Vec<T>,
}

pub trait Hoist {
    /// A value, with whatever context tells its instances apart.
    type Key: Clone + Eq + Hash;
    type Output: Copy;
    type Error: Copy;

    fn hoisted(&mut self) -> &mut Hoisted<Self::Key, Self::Output, Self::Error>;

    /// Called once for each value, `depth` operands below the root. It may call [`Self::hoist`].
    /// If operands can form a cycle, it must first enter an error for `key` in [`Self::hoisted`].
    fn derive(
        &mut self,
        key: &Self::Key,
        depth: usize,
    ) -> Result<Derivation<Self::Key, Self::Output>, Self::Error>;

    /// Carries out a [`Derivation::Copy`].
    fn copy(
        &mut self,
        key: &Self::Key,
        original: Instruction,
        operands: &[Self::Output],
    ) -> Self::Output;

    /// Fails with the error of the first operand that fails.
    fn hoist(&mut self, root: Self::Key) -> Result<Self::Output, Self::Error> {
        let mut stack = Vec::new();
        let mut finished = start(self, root, &mut stack);
        while let Some(top) = stack.last_mut() {
            let operands = finished.transpose().map(|copy| top.copies.extend(copy));
            if let (Ok(()), Some(next)) = (operands, top.operands.get(top.copies.len())) {
                finished = start(self, next.clone(), &mut stack);
                continue;
            }
            let Pending { key, original, copies, .. } = stack.pop().expect("there is a top");
            let result = operands.map(|()| match original {
                Some(original) => self.copy(&key, original, &copies),
                None => copies[0],
            });
            self.hoisted().insert(key, result);
            finished = Some(result);
        }
        finished.expect("the root is finished last")
    }
}

/// Returns the result for a value that needs no operands, and pushes any other.
fn start<H: Hoist + ?Sized>(
    client: &mut H,
    key: H::Key,
    stack: &mut Vec<Pending<H::Key, H::Output>>,
) -> Option<Result<H::Output, H::Error>> {
    if let Some(&known) = client.hoisted().get(&key) {
        return Some(known);
    }
    let finish = |client: &mut H, result| {
        client.hoisted().insert(key.clone(), result);
        Some(result)
    };
    let (original, operands) = match client.derive(&key, stack.len()) {
        Ok(Derivation::SameAs(other)) => (None, vec![other]),
        Ok(Derivation::Copy(original, operands)) => (Some(original), operands),
        Ok(Derivation::Ready(output)) => return finish(client, Ok(output)),
        Err(error) => return finish(client, Err(error)),
    };
    stack.push(Pending { key, original, operands, copies: Vec::new() });
    None
}

/// Whether a copy gives the same value, and does no harm, wherever its operands are available.
pub fn is_copyable_anywhere(instruction: Instruction) -> bool {
    // Other calls, such as one for a thread-local address, may depend on where they are made.
    instruction.is_pure()
        && instruction.is_speculatable()
        && !matches!(instruction.opcode(), Opcode::Phi | Opcode::Alloca)
        && (!instruction.is_call() || instruction.is_lanewise_intrinsic())
}

/// Whether LLVM may call an instruction speculatable only because of what it knows about an operand.
/// A copy is then unsafe with any other value for that operand.
pub fn relies_on_operands(instruction: Instruction) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        UDiv | SDiv | URem | SRem => instruction.operand(1).as_integer().is_none_or(|by| by <= 0),
        Call => !instruction.is_lanewise_intrinsic(),
        opcode => opcode == Load,
    }
}

/// Emits a copy without the attributes and metadata that hold only where the original runs.
pub fn speculative_copy(builder: &Builder, original: Instruction, operands: &[Value]) -> Value {
    let copy = builder.copy(original, original.ty(), operands);
    copy.as_instruction().expect("a copy is not folded").drop_undefined_behaviour();
    copy
}
