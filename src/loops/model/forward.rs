//! Builds a statement's tree by copying the operations that compute its value into it.
//!
//! ```text
//! t = a[i] * 2;                    becomes    for (j...) b[i][j] = a[i] * 2 + j;
//! for (j...) b[i][j] = t + j;
//! ```
//!
//! An operation may be repeated at any use, because its operands dominate it and so cannot have
//! changed without it. A load may be repeated only if no store to its element comes in between.
//! What cannot be copied is read back from where it was stored, or else saved in a scalar.

use std::collections::HashMap;

use super::domains::Guard;
use super::evolution::{Given, sole_incoming};
use super::statements::{Assignment, Builder, Scalar};
use super::{Access, AccessKind, Node, NodeId, common_depth};
use crate::isl::Dim;
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::limits;
use crate::loops::rejection::{Reason, Result};

pub struct Tree {
    pub nodes: Vec<Node>,
    pub reads: Vec<Access>,
    pub guard: Option<NodeId>,
    pub value: NodeId,
}

struct Forwarder<'f, 'a, 'c> {
    builder: &'f mut Builder<'a, 'c>,
    user: &'f Assignment<'c>,
    nodes: Vec<Node>,
    reads: Vec<Access>,
    copied: HashMap<Value, NodeId>,
}

impl Tree {
    pub fn build<'c>(builder: &mut Builder<'_, 'c>, user: &Assignment<'c>) -> Result<Self> {
        Self::with(builder, user, |forwarder| forwarder.value(user.value, 0))
    }

    /// The tree that only reads a scalar.
    pub fn of_scalar<'c>(
        builder: &mut Builder<'_, 'c>,
        user: &Assignment<'c>,
        scalar: Scalar,
    ) -> Result<Self> {
        Self::with(builder, user, |forwarder| forwarder.scalar(scalar))
    }

    fn with<'a, 'c>(
        builder: &mut Builder<'a, 'c>,
        user: &Assignment<'c>,
        value: impl FnOnce(&mut Forwarder<'_, 'a, 'c>) -> Result<NodeId>,
    ) -> Result<Self> {
        let mut forwarder = Forwarder {
            builder,
            user,
            nodes: Vec::new(),
            reads: Vec::new(),
            copied: HashMap::new(),
        };
        let guard = user.place.guard.as_ref().map(|guard| forwarder.guard(guard)).transpose()?;
        let value = value(&mut forwarder)?;
        Ok(Self { nodes: forwarder.nodes, reads: forwarder.reads, guard, value })
    }
}

impl Forwarder<'_, '_, '_> {
    fn node(&mut self, node: Node) -> NodeId {
        NodeId(position_or_push(&mut self.nodes, node))
    }

    fn read(&mut self, access: Access) -> NodeId {
        let same = |read: &Access| {
            (read.array, &read.subscripts, read.ty) == (access.array, &access.subscripts, access.ty)
        };
        let index = self.reads.iter().position(same).unwrap_or(self.reads.len());
        match self.reads.get_mut(index) {
            Some(read) => read.alignment = read.alignment.min(access.alignment),
            None => self.reads.push(Access { kind: AccessKind::Read, ..access }),
        }
        self.node(Node::Read(index))
    }

    fn scalar(&mut self, scalar: Scalar) -> Result<NodeId> {
        let access = self.builder.scalar(scalar)?;
        Ok(self.read(access))
    }

    fn element(&mut self, access: Given<Access>) -> NodeId {
        let access = self.builder.obligations.rely_on(access, &self.user.place);
        self.read(access)
    }

    fn guard(&mut self, guard: &Guard) -> Result<NodeId> {
        let node = match guard {
            Guard::Test { value, expected: true } => return self.value(*value, 0),
            Guard::Test { value, expected: false } => Node::Not(self.value(*value, 0)?),
            Guard::And(a, b) | Guard::Or(a, b) => Node::ShortCircuit {
                is_and: matches!(guard, Guard::And(..)),
                operands: [self.guard(a)?, self.guard(b)?],
            },
        };
        Ok(self.node(node))
    }

    fn value(&mut self, value: Value, depth: usize) -> Result<NodeId> {
        if let Some(&node) = self.copied.get(&value) {
            return Ok(node);
        }
        let node = match value.as_instruction() {
            Some(instruction) if !self.builder.evolution.invariants.is_invariant(value) => {
                if depth > limits::EXPRESSION_DEPTH {
                    return Err(Reason::TooLarge("operations in one expression").at(instruction));
                }
                self.instruction(instruction, depth + 1)?
            }
            _ => self.node(Node::Invariant(value)),
        };
        self.copied.insert(value, node);
        Ok(node)
    }

    fn instruction(&mut self, instruction: Instruction, depth: usize) -> Result<NodeId> {
        let loops = &self.builder.places.of(instruction).loops;
        let ended = loops.get(common_depth(loops, &self.user.place.loops)).copied();
        let is_phi = instruction.opcode() == Opcode::Phi;
        if is_phi && let Some(only) = sole_incoming(instruction) {
            return self.value(only, depth);
        }
        let index = if is_phi { self.builder.evolution.index(instruction) } else { None };
        if is_phi && index.is_none() {
            return self.scalar(Scalar::Phi(instruction));
        }
        if let Some(ended) = ended {
            return self.scalar(Scalar::Last(instruction, ended));
        }
        if let Some(index) = index {
            let index = self.builder.obligations.rely_on(index, &self.user.place);
            return Ok(self.node(Node::Index(index, instruction.ty())));
        }

        let is_definition = self.user.scalar == Some(Scalar::Saved(instruction));
        if instruction.opcode() == Opcode::Load {
            match self.builder.memory.access(instruction)? {
                None => return Ok(self.node(Node::Invariant(instruction.ty().poison()))),
                Some(access) if self.is_intact(instruction, &access.value)? => {
                    return Ok(self.element(access));
                }
                Some(_) => {}
            }
        }
        if let Some(access) = self.stored_copy(instruction)? {
            return Ok(self.element(access));
        }
        // Two copies of a `freeze` may differ.
        if matches!(instruction.opcode(), Opcode::Load | Opcode::Freeze) && !is_definition {
            return self.scalar(Scalar::Saved(instruction));
        }
        let operands = instruction.operands().into_iter().map(|operand| self.value(operand, depth));
        let operands = operands.collect::<Result<_>>()?;
        Ok(self.node(Node::Operation(instruction, operands)))
    }

    /// An element that is sure to hold the instruction's value, since the program stored it there.
    fn stored_copy(&self, instruction: Instruction) -> Result<Option<Given<Access>>> {
        let (places, user) = (self.builder.places, &self.user.place);
        for &store in self
            .builder
            .memory
            .stores
            .iter()
            .filter(|store| store.operand(0) == instruction.value())
        {
            let place = places.of(store);
            if place.guard.is_some()
                || !user.loops.starts_with(&place.loops)
                || places.positions[&store] >= self.user.position
            {
                continue;
            }
            let access = self.builder.memory.access(store)?.expect("the store runs");
            let stored =
                place.domain.clone().add_dims(Dim::Out, user.loops.len() - place.loops.len());
            if user.domain.is_subset(&stored)? && self.is_intact(store, &access.value)? {
                return Ok(Some(access));
            }
        }
        Ok(None)
    }

    /// Whether no store writes the element between `source` and the user, whose loops include those
    /// of `source`.
    fn is_intact(&self, source: Instruction, access: &Access) -> Result<bool> {
        let Builder { places, polyhedra, memory, .. } = &*self.builder;
        let (from, user) = (places.of(source), &self.user.place);
        let shared = from.loops.len();
        for &store in &memory.stores {
            let (place, position) = (places.of(store), places.positions[&store]);
            let around_both = common_depth(&place.loops, &user.loops);
            let comes_first = position < self.user.position;
            if position <= places.positions[&source] || !(comes_first || around_both > shared) {
                continue;
            }
            let write = memory.access(store)?.expect("the store runs").value;
            if write.array != access.array {
                continue;
            }
            let elements = polyhedra.map(&from.domain, shared, &access.subscripts);
            let writes = polyhedra.map(&place.domain, place.loops.len(), &write.subscripts);
            let harmful = elements.then(writes.reverse()).with_equal_prefix(shared).range();
            let pairs = harmful.pair_with(user.domain.clone());
            for level in shared..around_both + usize::from(comes_first) {
                let mut before = pairs.clone().with_equal_prefix(level);
                if level < around_both {
                    before = before.order_less(Dim::In, level, Dim::Out, level);
                }
                if !before.is_empty()? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

fn position_or_push<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
