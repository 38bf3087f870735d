//! Forwards a phi that joins branches on data, as a choice among its values.

use std::rc::Rc;

use super::Forwarder;
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::model::domains::Guard;
use crate::loops::model::{Node, NodeId, UseKind};
use crate::loops::rejection::Result;

/// Each value of a phi, with the guards of the edges that bring it.
pub type Arms = Vec<(Value, Vec<Rc<Guard>>)>;

impl Forwarder<'_, '_, '_> {
    /// The arms of a phi whose edges differ in their guards alone. The last has the most edges.
    pub(super) fn arms(&self, phi: Instruction) -> Result<Option<Arms>> {
        let (places, mut arms) = (self.builder.places, Arms::new());
        let here = places.of(phi);
        for (value, from) in phi.incoming() {
            let edge =
                places.edges.get(&(from, phi.block())).filter(|edge| edge.position < here.position);
            let Some((edge, Some(guard))) = edge.map(|edge| (edge, edge.guard.clone())) else {
                return Ok(None);
            };
            if edge.loops != here.loops || !here.domain.is_subset(&edge.domain)? {
                return Ok(None);
            }
            match arms.iter_mut().find(|(known, _)| *known == value) {
                Some((_, guards)) => guards.push(guard),
                None => arms.push((value, vec![guard])),
            }
        }
        arms.sort_by_key(|(_, guards)| guards.len());
        Ok(Some(arms))
    }

    pub(super) fn choose(&mut self, phi: Instruction, mut arms: Arms) -> Result<NodeId> {
        let (usual, _) = arms.pop().expect("a phi has a value");
        let mut chosen = self.value(usual)?;
        for (value, guards) in arms {
            let guard =
                guards.into_iter().reduce(|a, b| Rc::new(Guard::Or(a, b))).expect("an edge");
            let repairs_nan = value_is_nan(&guard, usual)
                && !matches!(self.tree.nodes[chosen.0], Node::Choice { .. });
            let operands = [self.guard(&guard)?, self.value(value)?, chosen];
            chosen = self.used(phi, UseKind::Within, Node::Choice { operands, repairs_nan });
        }
        Ok(chosen)
    }
}

/// Whether a guard can hold only if a value is a NaN, as on the slow path of a complex product.
fn value_is_nan(guard: &Guard, value: Value) -> bool {
    match guard {
        Guard::Test { branch, expected } => {
            let test = branch.branch_condition().and_then(Value::as_instruction);
            let is_nan_test = |test: Instruction| {
                test.opcode() == Opcode::FCmp && test.nan_tested() == Some(value)
            };
            *expected && test.is_some_and(is_nan_test)
        }
        Guard::And(a, b) => value_is_nan(a, value) || value_is_nan(b, value),
        Guard::Or(..) => false,
    }
}
