//! Whether a statement's tree has a vector form.

use crate::exceptions::propagates_nan;
use crate::llvm::{Instruction, Opcode, Type};
use crate::loops::model::{Node, NodeId, Statement};

pub fn is_lane_type(ty: Type) -> bool {
    ty.is_float_or_double() || matches!(ty.integer_bits(), Some(1 | 8 | 16 | 32 | 64))
}

/// Whether LLVM can vectorize it, with masks for what it evaluates under a test.
pub fn suits_vectorizer(statement: &Statement) -> bool {
    statement.touches.is_empty() && varying(statement).all(|id| has_vector_form(statement, id))
}

/// Whether a kernel can evaluate all of it in all lanes.
pub fn suits_kernels(statement: &Statement) -> bool {
    let needed = below(statement, statement.value, Node::fast_operands);
    let always_read = always_evaluated(statement, statement.value);
    // A mask keeps such a read within its bounds, which are the whole test of its choice.
    let under_bounds = below(statement, statement.value, |node| match node {
        Node::Choice { operands, repairs_nan: false }
            if matches!(statement.node(operands[0]), Node::Index(..)) =>
        {
            &operands[..2]
        }
        Node::Choice { operands, repairs_nan: false } => &operands[..1],
        _ => node.fast_operands(),
    });
    let is_padded = |id: NodeId| {
        under_bounds[id.0]
            && matches!(statement.node(id), Node::Read(read) if !statement.reads[*read].only_if.is_empty())
    };
    let passes_nan = below(statement, statement.value, |node| match node {
        Node::Operation(instruction, operands) if propagates_nan(*instruction) => operands,
        Node::Choice { repairs_nan: true, .. } => node.fast_operands(),
        _ => &[],
    });
    let repairs = statement.nodes.iter().any(|node| node.fast_operands() != node.operands());
    // A tile that ends with a NaN is done again, so every NaN must reach the accumulator and stay.
    let is_safe = |id: NodeId| match *statement.node(id) {
        Node::Choice { repairs_nan: true, .. } => passes_nan[id.0],
        Node::Read(read) if statement.accumulator() == Some(read) => {
            let is_touched = always_read[id.0] || statement.write.alignment.is_none();
            is_touched && (!repairs || passes_nan[id.0])
        }
        Node::Read(read) => {
            let access = &statement.reads[read];
            (always_read[id.0] || access.alignment.is_none() || is_padded(id))
                && !(repairs && access.array == statement.write.array)
        }
        Node::ShortCircuit { .. } => false,
        _ => true,
    };
    statement.touches.is_empty()
        && statement.guard.is_none()
        && (!repairs || statement.write.ty.is_float_or_double())
        && varying(statement)
            .filter(|id| needed[id.0])
            .all(|id| is_safe(id) && has_vector_form(statement, id))
}

/// Whether all of it can be evaluated in lanes that are all inside its domain.
pub fn suits_lanes(statement: &Statement) -> bool {
    let always_read = always_evaluated(statement, statement.guard.unwrap_or(statement.value));
    let is_safe = |id: NodeId| match *statement.node(id) {
        Node::Read(read) => always_read[id.0] || statement.reads[read].alignment.is_none(),
        Node::Choice { repairs_nan: true, .. } | Node::ShortCircuit { .. } => false,
        _ => true,
    };
    let is_storable =
        is_lane_type(statement.write.ty) && statement.write.ty.integer_bits() != Some(1);
    is_storable && suits_vectorizer(statement) && varying(statement).all(is_safe)
}

fn always_evaluated(statement: &Statement, root: NodeId) -> Vec<bool> {
    below(statement, root, |node| match node {
        Node::Choice { operands, repairs_nan: false } => &operands[..1],
        _ => node.fast_operands(),
    })
}

/// Marks a node, and all that some of its operands lead to.
fn below(statement: &Statement, root: NodeId, operands: impl Fn(&Node) -> &[NodeId]) -> Vec<bool> {
    let mut marked = vec![false; statement.nodes.len()];
    marked[root.0] = true;
    for (index, node) in statement.nodes.iter().enumerate().rev() {
        if marked[index] {
            operands(node).iter().for_each(|operand| marked[operand.0] = true);
        }
    }
    marked
}

/// The nodes that a vector form would widen. The others are invariant, and stay as they are.
fn varying(statement: &Statement) -> impl Iterator<Item = NodeId> {
    let mut is_fixed = Vec::<bool>::new();
    for node in &statement.nodes {
        is_fixed.push(match node {
            Node::Operation(instruction, operands) => {
                instruction.is_speculatable() && operands.iter().all(|operand| is_fixed[operand.0])
            }
            _ => matches!(node, Node::Invariant(_)),
        });
    }
    (0..is_fixed.len()).filter(move |&index| !is_fixed[index]).map(NodeId)
}

/// Lanes outside the domain compute on fillers, so no integer operation may trap.
fn has_vector_form(statement: &Statement, id: NodeId) -> bool {
    use Opcode::*;
    let is_widenable = |instruction: Instruction, operands: &[NodeId]| match instruction.opcode() {
        Call => {
            let is_fixed =
                |operand: &NodeId| matches!(statement.node(*operand), Node::Invariant(_));
            instruction.is_lanewise_intrinsic()
                && instruction.is_speculatable()
                && operands.iter().enumerate().all(|(index, operand)| {
                    !instruction.operand_stays_scalar(index) || is_fixed(operand)
                })
        }
        UDiv | SDiv | URem | SRem => {
            instruction.operand(1).as_integer().is_some_and(|divisor| divisor > 0)
        }
        Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor | FNeg | FAdd | FSub | FMul | FDiv
        | Trunc | ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp | BitCast
        | ICmp | FCmp | Select => true,
        _ => false,
    };
    let operands = statement.node(id).fast_operands().iter().copied();
    operands.chain([id]).all(|each| is_lane_type(statement.type_of(each)))
        && match statement.node(id) {
            Node::Operation(instruction, operands) => is_widenable(*instruction, operands),
            Node::Subregion(..) | Node::Field(..) => false,
            _ => true,
        }
}
