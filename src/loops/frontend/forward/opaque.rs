//! Copies instructions and subregions that reach memory through their own pointers.

use super::Forwarder;
use crate::llvm::{Instruction, Value};
use crate::loops::frontend::pending::Scalar;
use crate::loops::frontend::subregions::always_runs;
use crate::loops::frontend::{Access, AccessKind, Node, NodeId, OperandKind, OperandUse};
use crate::loops::rejection::Result;

impl Forwarder<'_, '_, '_> {
    /// Notes the accesses of an instruction that is copied.
    pub(super) fn touch(&mut self, instruction: Instruction) -> Result<()> {
        let (builder, memory) = (&*self.builder, self.builder.memory);
        let is_sure = self.user.place.guard.is_none()
            && builder.domains.subregion_of(instruction).is_none_or(|index| {
                let subregion = &builder.enclosed[index].subregion;
                always_runs(builder.task.analyses, subregion, instruction.block())
            });
        for access in memory.accesses(instruction)? {
            let mut access: Access = self.rely_on(access.clone(), instruction);
            if access.writes() && !is_sure {
                access.kind = AccessKind::MayWrite;
            }
            let is_same = |known: &Access| {
                *known == Access { ty: known.ty, location: known.location, ..access.clone() }
            };
            if !self.tree.opaque.iter().any(is_same) {
                self.tree.opaque.push(access);
            }
        }
        Ok(())
    }

    pub(super) fn subregion(&mut self, index: usize) -> Result<NodeId> {
        let enclosed = self.builder.enclosed[index].clone();
        let inputs =
            enclosed.inputs.iter().map(|&input| self.value(input)).collect::<Result<_>>()?;
        for &instruction in &enclosed.copied {
            self.touch(instruction)?;
            for value in instruction.operands() {
                let is_known = |known: &OperandUse| known.value == value;
                if !enclosed.inputs.contains(&value) && !self.tree.uses.iter().any(is_known) {
                    self.tree.uses.push(OperandUse { value, kind: kind_inside(value), node: None });
                }
            }
        }
        Ok(self.node(Node::Subregion(enclosed, inputs)))
    }

    /// One of the values that a subregion leaves behind.
    pub(super) fn output(&mut self, index: usize, of: Instruction) -> Result<NodeId> {
        let field = self.builder.enclosed[index].outputs.iter().position(|&output| output == of);
        let all = self.scalar(of, Scalar::Outputs(index))?;
        Ok(self.node(Node::Field(all, field.expect("it is used outside"), of.ty())))
    }
}

fn kind_inside(value: Value) -> OperandKind {
    match (value.is_block(), value.is_constant()) {
        (true, _) => OperandKind::Block,
        (_, true) => OperandKind::Constant,
        _ => OperandKind::Within,
    }
}
