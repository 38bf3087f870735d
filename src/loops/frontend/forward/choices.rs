//! Forwards a phi as a choice among its values: where it joins branches on data, and where it pads
//! an array, as in `inside ? a[i] : 0`.

use std::rc::Rc;

use super::Forwarder;
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::frontend::domains::Guard;
use crate::loops::frontend::evolution::agreed;
use crate::loops::frontend::scalars::AssignmentBuilder;
use crate::loops::frontend::{Node, NodeId, OperandKind};
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::rejection::Result;

/// Each value of a phi, with the guards of the edges that bring it.
pub type Arms = Vec<(Value, Vec<Rc<Guard>>)>;

/// A value within some affine bounds, and an invariant outside of them.
pub struct Padding {
    inside: Value,
    bounds: Vec<Expr>,
    outside: Value,
}

impl Forwarder<'_, '_, '_> {
    pub(super) fn padding(&self, phi: Instruction) -> Result<Option<Padding>> {
        let AssignmentBuilder { domains, polyhedra, evolution, .. } = &*self.builder;
        let (here, is_fixed) =
            (domains.of(phi), |(value, _): &(Value, _)| evolution.invariants.is_invariant(*value));
        let (fixed, loaded): (Vec<_>, Vec<_>) = phi.incoming().into_iter().partition(is_fixed);
        let (Some(outside), &[(inside, from)], None) =
            (agreed(fixed.iter().map(|(value, _)| *value)), &loaded[..], &self.arm)
        else {
            return Ok(None);
        };
        let is_forward = |from| {
            domains.edges.get(&(from, phi.block())).filter(|edge| {
                edge.position < here.position && edge.loops == here.loops && edge.guard.is_none()
            })
        };
        let is_join = fixed.iter().all(|&(_, from)| is_forward(from).is_some())
            && here.loops == self.user.place.loops;
        let is_read = inside
            .as_instruction()
            .is_some_and(|each| each.opcode() != Opcode::Phi && each.block() == from);
        let Some(edge) = is_forward(from).filter(|_| is_join && is_read) else { return Ok(None) };
        let bounds = polyhedra.inequalities(&edge.domain.clone().gist(here.domain.clone()))?;
        Ok(bounds.filter(|all| all.iter().any(|bound| bound.depth() > 0)).map(|bounds| Padding {
            inside,
            bounds,
            outside,
        }))
    }

    pub(super) fn pad(
        &mut self,
        phi: Instruction,
        Padding { inside, bounds, outside }: Padding,
    ) -> Result<NodeId> {
        let holds = Condition::all(bounds.iter().map(|bound| bound.clone().at_least(0)))
            .select(1.into(), 0.into());
        let test = self
            .node(Node::Index(holds, self.builder.evolution.invariants.module().integer_type(1)));
        self.arm = Some((phi, bounds));
        let inside = self.value(inside)?;
        self.arm = None;
        let operands = [test, inside, self.value(outside)?];
        Ok(self.used(phi, OperandKind::Within, Node::Choice { operands, repairs_nan: false }))
    }
    /// The arms of a phi whose edges differ in their guards alone. The last has the most edges.
    pub(super) fn arms(&self, phi: Instruction) -> Result<Option<Arms>> {
        let (domains, mut arms) = (self.builder.domains, Arms::new());
        let here = domains.of(phi);
        for (value, from) in phi.incoming() {
            let edge = domains
                .edges
                .get(&(from, phi.block()))
                .filter(|edge| edge.position < here.position);
            let Some((edge, Some(guard))) = edge.map(|edge| (edge, edge.guard.clone())) else {
                return Ok(None);
            };
            // An accumulator that passes through a guarded loop stays one scalar.
            let source = self.builder.evolution.invariants.definition(value);
            let has_ended =
                source.is_some_and(|source| !here.loops.starts_with(&domains.of(source).loops));
            let is_skipped =
                has_ended && source.is_some_and(|source| domains.of(source).guard.is_some());
            if is_skipped || edge.loops != here.loops || !here.domain.is_subset(&edge.domain)? {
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
            chosen = self.used(phi, OperandKind::Within, Node::Choice { operands, repairs_nan });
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
