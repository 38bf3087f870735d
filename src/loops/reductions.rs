//! Recognizes the accumulations whose steps may run in any order.
//!
//! Integer arithmetic that wraps is associative and commutative, and so are minima and maxima.
//! Floating-point arithmetic counts only where each operation has the `reassoc` flag. The steps of
//! several statements may mix if they have one operator.

use super::model::{Extent, Node, NodeId, Statement};
use crate::llvm::{Instruction, Opcode, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    /// Subtraction from the accumulator counts as addition.
    Plain(Opcode),
    /// The name of an intrinsic.
    Extremum(&'static str),
}

pub struct Reduction {
    pub operator: Operator,
    ty: Type,
    /// The operations from the value down to the accumulator. In a new order they may overflow.
    pub chain: Vec<NodeId>,
}

impl Reduction {
    pub fn of(statement: &Statement) -> Option<Self> {
        let accumulator = statement.accumulator().filter(|_| statement.touches.is_empty())?;
        // Words that overlap in part do not commute.
        if [&statement.write, &statement.reads[accumulator]]
            .iter()
            .any(|each| each.extent != Extent::one())
        {
            return None;
        }
        let mut is_partial = Vec::<bool>::new();
        for node in &statement.nodes {
            is_partial.push(
                *node == Node::Read(accumulator)
                    || node.operands().iter().any(|operand| is_partial[operand.0]),
            );
        }
        if statement.guard.is_some_and(|guard| is_partial[guard.0]) {
            return None;
        }
        let (mut at, mut chain, mut operator) = (statement.value, Vec::new(), None);
        while let Node::Operation(instruction, operands) = statement.node(at) {
            let mut partial = (0..operands.len()).filter(|&index| is_partial[operands[index].0]);
            let (Some(index), None) = (partial.next(), partial.next()) else { return None };
            let own = operator_of(*instruction, index)?;
            if *operator.get_or_insert(own) != own {
                return None;
            }
            chain.push(at);
            at = operands[index];
        }
        let operator = operator.filter(|_| *statement.node(at) == Node::Read(accumulator))?;
        Some(Self { operator, ty: statement.write.ty, chain })
    }

    pub fn commutes_with(&self, other: &Self) -> bool {
        (self.operator, self.ty) == (other.operator, other.ty)
    }
}

/// `partial` is the operand that holds the result so far.
fn operator_of(instruction: Instruction, partial: usize) -> Option<Operator> {
    use Opcode::*;
    let is_integer = instruction.ty().integer_bits().is_some();
    if !(is_integer || instruction.ty().is_float_or_double() && instruction.allows_reassociation())
    {
        return None;
    }
    match (instruction.opcode(), partial) {
        (opcode @ (Add | Mul | And | Or | Xor | FAdd | FMul), _) => Some(Operator::Plain(opcode)),
        (Sub, 0) => Some(Operator::Plain(Add)),
        (FSub, 0) => Some(Operator::Plain(FAdd)),
        (Call, 2) if instruction.calls_intrinsic("llvm.fmuladd") => Some(Operator::Plain(FAdd)),
        _ => ["llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"]
            .into_iter()
            .find(|name| instruction.calls_intrinsic(name))
            .map(Operator::Extremum),
    }
}
