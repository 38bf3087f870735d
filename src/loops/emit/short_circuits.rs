//! Finds the `&&` and `||` that LLVM has turned into operations on both sides.
//!
//! In `d == 0 || x / d > 1`, the source divides only if the first test fails, and so will the back end.

use rustc_hash::FxHashMap;

use crate::exceptions::{Raises, raises};
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::frontend::Bindings;
use crate::loops::ir::{Body, Node, NodeId};

/// For each one whose second side may raise an exception: its operands as those of a selection, in which
/// the first side stands for its own outcome.
pub fn find(body: &Body, bindings: &Bindings) -> FxHashMap<NodeId, [NodeId; 3]> {
    let (mut found, mut may_raise) = (FxHashMap::default(), Vec::<bool>::new());
    for (index, node) in body.nodes.iter().enumerate() {
        may_raise.push(node.operands().iter().any(|operand| may_raise[operand.0]));
        let Node::Operation(operation, operands) = node else { continue };
        let own = bindings.instruction(operation.handle);
        may_raise[index] |= raises(own) != Raises::Never && own.opcode() != Opcode::FCmp;
        if matches!(own.opcode(), Opcode::And | Opcode::Or) && own.ty().integer_bits() == Some(1) {
            let later = usize::from(!is_latest(own, own.operand(0)));
            let (first, second) = (operands[1 - later], operands[later]);
            let selection = if own.opcode() == Opcode::And {
                [first, second, first]
            } else {
                [first, first, second]
            };
            found.extend(may_raise[second.0].then_some((NodeId(index), selection)));
        }
    }
    found
}

/// Whether an operand is computed after the other.
fn is_latest(user: Instruction, operand: Value) -> bool {
    let earlier =
        user.block().instructions().take_while(|&each| each != user).map(Instruction::value);
    earlier.filter(|each| user.operands().contains(each)).last() == Some(operand)
}
