//! Checks how each assignment gets its values against its accesses.

use super::uses::{OperandKind, OperandUse};
use super::{Access, Array, Assignment, Node, NodeId, Preload, ScalarKind, Storage};

struct Verifier<'v> {
    arrays: &'v [Array],
    preloads: &'v [Preload],
    read_only_scalars: bool,
}

/// Checks that each use has the access which its kind calls for, and that each read of a scalar has
/// a use.
pub fn verify_uses(
    all: &[Assignment],
    arrays: &[Array],
    preloads: &[Preload],
    read_only_scalars: bool,
) -> Result<(), String> {
    let verifier = Verifier { arrays, preloads, read_only_scalars };
    for (index, assignment) in all.iter().enumerate() {
        if let Some(wrong) = assignment.uses.iter().find(|each| !verifier.fits(assignment, each)) {
            return Err(format!(
                "a use in store {index} is {}, but has other accesses",
                wrong.kind
            ));
        }
        let mut scalars = (0..assignment.nodes.len())
            .map(NodeId)
            .filter(|&node| verifier.scalar_read(assignment, node).is_some());
        if scalars.any(|node| assignment.uses.iter().all(|each| each.node != Some(node))) {
            return Err(format!("store {index} reads a scalar that it has no use for"));
        }
    }
    Ok(())
}

impl Verifier<'_> {
    /// The scalar that a node reads, or reads a field of.
    fn scalar_read<'s>(
        &self,
        assignment: &'s Assignment,
        id: NodeId,
    ) -> Option<(&'s Access, ScalarKind)> {
        let Node::Read(read) = *assignment.node(id) else { return None };
        let access = &assignment.reads[read];
        let Storage::Scalar { kind, .. } = self.arrays[access.array.0].storage else { return None };
        Some((access, kind))
    }

    fn fits(&self, assignment: &Assignment, each: &OperandUse) -> bool {
        let Some(id) = each.node else {
            return match each.kind {
                OperandKind::Block => each.value.is_block(),
                OperandKind::Constant => each.value.is_constant(),
                kind => kind == OperandKind::Within && each.value.as_instruction().is_some(),
            };
        };
        let (node, scalar) = (assignment.node(id), self.scalar_read(assignment, id));
        let is_itself = *node == Node::Invariant(each.value);
        let preload = self
            .preloads
            .iter()
            .find(|own| own.members.iter().any(|member| member.value() == each.value));
        match (each.kind, scalar) {
            (OperandKind::Constant, None) => {
                matches!(node, Node::Invariant(value) if value.is_constant())
            }
            (OperandKind::Synthesizable, None) => {
                preload.is_none_or(Preload::is_masked)
                    && (is_itself || matches!(node, Node::Index(..) | Node::Offset(_)))
            }
            (OperandKind::Hoisted, None) => is_itself && preload.is_some(),
            (OperandKind::ReadOnly, None) => is_itself && !self.read_only_scalars,
            (OperandKind::ReadOnly, Some((_, kind))) => {
                kind == ScalarKind::ReadOnly(each.value) && self.read_only_scalars
            }
            (OperandKind::Within, None) => {
                matches!(node, Node::Read(_) | Node::Operation(..) | Node::Choice { .. })
            }
            (OperandKind::Between, Some((_, kind))) => {
                matches!(kind, ScalarKind::Value | ScalarKind::Phi)
            }
            _ => false,
        }
    }
}
