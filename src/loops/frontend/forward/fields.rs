//! Takes a struct apart, so that each field that a loop carries is a scalar of its own.
//!
//! ```text
//! s = {0, 0};                                   becomes    re = 0; im = 0;
//! for (k...) s = {s.re + a[k], s.im + b[k]};               for (k...) { re += a[k]; im += b[k]; }
//! ```
//!
//! A field that is put into a struct comes out as it was, and a phi chooses each field alike.

use super::Forwarder;
use crate::llvm::{Instruction, Opcode, Type, Value};
use crate::loops::frontend::evolution::sole_incoming;
use crate::loops::frontend::pending::{Phi, Scalar};
use crate::loops::frontend::{Node, NodeId};
use crate::loops::limits;
use crate::loops::rejection::Result;

impl Forwarder<'_, '_, '_> {
    /// Whether the region builds a struct from its fields, or passes it through a phi.
    pub(super) fn is_assembled(&self, whole: Value) -> bool {
        self.assembly(whole).is_some()
    }

    fn assembly(&self, whole: Value) -> Option<Instruction> {
        self.builder.evolution.invariants.definition(whole).filter(|&step| {
            (step.opcode() == Opcode::Phi || step.inserted_field().is_some())
                && self.builder.domains.subregion_of(step).is_none()
        })
    }

    pub(super) fn field(&mut self, mut whole: Value, index: u32) -> Result<NodeId> {
        for _ in 0..limits::EXPRESSION_DEPTH {
            if let Some(constant) = whole.constant_field(index) {
                return self.value(constant);
            }
            let Some(step) = self.assembly(whole) else { break };
            whole = match step.inserted_field() {
                Some(inserted) if inserted == index => return self.value(step.operand(1)),
                Some(_) => step.operand(0),
                None if let Some(only) = sole_incoming(step) => only,
                None => {
                    return self.scalar(step, Scalar::Phi(Phi { of: step, field: Some(index) }));
                }
            };
        }
        let node = self.value(whole)?;
        Ok(self.extract(node, whole.ty(), index))
    }

    pub(super) fn extract(&mut self, whole: NodeId, ty: Type, index: u32) -> NodeId {
        self.node(Node::Field(whole, index as usize, ty.field(index)))
    }
}
