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

mod choices;
mod fields;
mod intact;
mod opaque;

use std::collections::HashMap;

use super::domains::Guard;
use super::evolution::sole_incoming;
use super::obligation::Given;
use super::pending::{Pending, Phi, Scalar, Source};
use super::scalars::AssignmentBuilder;
use super::{
    Access, AccessKind, Forwarded, Node, NodeId, OperandKind, OperandUse, Purpose, common_depth,
    is_index,
};
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::detect::is_hint;
use crate::loops::ir::expr::Expr;
use crate::loops::limits;
use crate::loops::rejection::{Reason, Result};

pub struct Tree {
    pub nodes: Vec<Node>,
    pub reads: Vec<Access>,
    pub guard: Option<NodeId>,
    pub value: NodeId,
    pub opaque: Vec<Access>,
    pub uses: Vec<OperandUse>,
    pub forwarded: Forwarded,
}

struct Forwarder<'f, 'a, 'c> {
    builder: &'f mut AssignmentBuilder<'a, 'c>,
    user: &'f Pending<'c>,
    tree: Tree,
    copied: HashMap<Value, NodeId>,
    known: HashMap<Node, NodeId>,
    /// Operands from the root to the value at hand.
    depth: usize,
    /// Whether that value is in a tree from another block.
    is_forwarding: bool,
    /// The phi whose padded arm is being copied, and the constraints of that arm.
    arm: Option<(Instruction, Vec<Expr>)>,
}

impl Tree {
    pub fn build<'c>(builder: &mut AssignmentBuilder<'_, 'c>, user: &Pending<'c>) -> Result<Self> {
        let tree = Self {
            nodes: Vec::new(),
            reads: Vec::new(),
            guard: None,
            value: NodeId(0),
            opaque: Vec::new(),
            uses: Vec::new(),
            forwarded: Forwarded::default(),
        };
        let mut forwarder = Forwarder {
            builder,
            user,
            tree,
            copied: HashMap::new(),
            known: HashMap::new(),
            depth: 0,
            is_forwarding: false,
            arm: None,
        };
        let guard = user.place.guard.as_ref().map(|guard| forwarder.guard(guard)).transpose()?;
        let value = match user.source {
            Source::Value(value) => match user.field() {
                Some(index) => forwarder.field(value, index)?,
                None => forwarder.value(value)?,
            },
            Source::Aside(phi, position) => {
                forwarder.scalar(phi.of, Scalar::Next(phi, position))?
            }
            Source::Subregion(index) => forwarder.subregion(index)?,
            Source::Merged(index, phi) => {
                let whole = forwarder.output(index, phi)?;
                user.field().map_or(whole, |index| forwarder.extract(whole, phi.ty(), index))
            }
        };
        Ok(Self { guard, value, ..forwarder.tree })
    }
}

impl Forwarder<'_, '_, '_> {
    fn node(&mut self, node: Node) -> NodeId {
        let nodes = &mut self.tree.nodes;
        *self.known.entry(node).or_insert_with_key(|node| {
            nodes.push(node.clone());
            NodeId(nodes.len() - 1)
        })
    }

    /// A node that stands for a value of the source.
    fn used(&mut self, value: impl Into<Value>, kind: OperandKind, node: Node) -> NodeId {
        let node = self.node(node);
        self.tree.uses.push(OperandUse { value: value.into(), kind, node: Some(node) });
        node
    }

    fn read(&mut self, access: Access) -> Node {
        let same = |read: &Access| {
            (read.array, &read.subscripts, &read.only_if, read.ty)
                == (access.array, &access.subscripts, &access.only_if, access.ty)
        };
        let reads = &mut self.tree.reads;
        let index = reads.iter().position(same).unwrap_or(reads.len());
        match reads.get_mut(index) {
            Some(read) => read.location = read.location.min(access.location),
            None => reads.push(Access { kind: AccessKind::Read, ..access }),
        }
        Node::Read(index)
    }

    fn scalar(&mut self, of: Instruction, scalar: Scalar) -> Result<NodeId> {
        let access = self.builder.scalar(scalar)?;
        let read = self.read(access);
        Ok(self.used(of, OperandKind::Between, read))
    }

    fn rely_on<T>(&mut self, given: Given<T>, at: Instruction) -> T {
        self.builder.obligations.rely_on(given, &self.user.place, at)
    }

    fn element(&mut self, of: Instruction, access: Given<Access>) -> NodeId {
        let access = match self
            .arm
            .clone()
            .filter(|(phi, _)| !self.builder.task.analyses.dominates(of, *phi))
        {
            Some((_, only_if)) => Access {
                only_if,
                ..self.builder.obligations.rely_on(access, self.builder.domains.of(of), of)
            },
            None => self.rely_on(access, of),
        };
        let read = self.read(access);
        self.used(of, OperandKind::Within, read)
    }

    fn guard(&mut self, guard: &Guard) -> Result<NodeId> {
        let node = match guard {
            Guard::Test { branch, expected } => {
                let test = self.value(branch.branch_condition().expect("a guard has a test"))?;
                if *expected { return Ok(test) } else { Node::Not(test) }
            }
            Guard::And(a, b) | Guard::Or(a, b) => Node::ShortCircuit {
                is_and: matches!(guard, Guard::And(..)),
                operands: [self.guard(a)?, self.guard(b)?],
            },
        };
        Ok(self.node(node))
    }

    fn value(&mut self, value: Value) -> Result<NodeId> {
        if let Some(&node) = self.copied.get(&value) {
            return Ok(node);
        }
        let node = match self.builder.evolution.invariants.definition(value) {
            None => self.outside(value)?,
            Some(instruction) if self.depth > limits::EXPRESSION_DEPTH => {
                return Err(Reason::TooLarge("operations in one expression").at(instruction));
            }
            Some(instruction) => {
                self.depth += 1;
                let node = self.instruction(instruction);
                self.depth -= 1;
                node?
            }
        };
        self.copied.insert(value, node);
        Ok(node)
    }

    fn outside(&mut self, value: Value) -> Result<NodeId> {
        if value.is_constant() || is_index(value) {
            let kind = if value.is_constant() {
                OperandKind::Constant
            } else {
                OperandKind::Synthesizable
            };
            return Ok(self.used(value, kind, Node::Invariant(value)));
        }
        self.tree.forwarded.read_only += usize::from(self.is_forwarding);
        let mut node = Node::Invariant(value);
        if self.builder.task.options.read_only_scalars {
            let access = self.builder.scalar(Scalar::ReadOnly(value))?;
            node = self.read(access);
        }
        Ok(self.used(value, OperandKind::ReadOnly, node))
    }

    fn instruction(&mut self, instruction: Instruction) -> Result<NodeId> {
        let (value, AssignmentBuilder { domains, evolution, .. }) =
            (instruction.value(), &*self.builder);
        let (domains, invariants) = (*domains, evolution.invariants);
        if is_hint(instruction) {
            return Err(Reason::Call(instruction.callee_description()).at(instruction));
        }
        if invariants.is_preloaded(instruction) {
            return Ok(self.used(value, OperandKind::Hoisted, Node::Invariant(value)));
        }
        if invariants.is_invariant(value) {
            let is_leaf = is_index(value)
                || !instruction.is_speculatable()
                || instruction.opcode() == Opcode::Freeze;
            return match is_leaf {
                true => Ok(self.used(value, OperandKind::Synthesizable, Node::Invariant(value))),
                false => self.copy(instruction),
            };
        }

        let (loops, subregion) =
            (&domains.of(instruction).loops, domains.subregion_of(instruction));
        let ended = loops.get(common_depth(loops, &self.user.place.loops)).copied();
        let is_phi = instruction.opcode() == Opcode::Phi && subregion.is_none();
        if is_phi && let Some(only) = sole_incoming(instruction) {
            return self.value(only);
        }
        if let Some(index) = instruction.extracted_field()
            && subregion.is_none()
            && self.is_assembled(instruction.operand(0))
        {
            return self.field(instruction.operand(0), index);
        }
        let formula = (is_phi || subregion.is_some()).then(|| self.formula(instruction)).flatten();
        if is_phi && formula.is_none() {
            return match self.arms(instruction)?.filter(|_| ended.is_none()) {
                Some(arms) => self.choose(instruction, arms),
                None if ended.is_none()
                    && let Some(padding) = self.padding(instruction)? =>
                {
                    self.pad(instruction, padding)
                }
                None => self.scalar(instruction, Scalar::Phi(Phi::whole(instruction))),
            };
        }
        match (ended, formula, subregion) {
            (Some(ended), ..) => self.scalar(instruction, Scalar::Last(instruction, ended)),
            (_, Some(formula), _) => self.synthesize(instruction, formula),
            (_, _, Some(index)) => self.output(index, instruction),
            _ => self.repeat(instruction),
        }
    }

    /// An integer or a pointer in terms of the counters around it: a base, if any, and an offset.
    fn formula(&self, instruction: Instruction) -> Option<(Option<Value>, Given<Expr>)> {
        let (evolution, value, block) =
            (self.builder.evolution, instruction.value(), instruction.block());
        let (base, offset) = match value.ty().address_space() {
            Some(_) => evolution
                .address(value, block)
                .ok()
                .map(|address| (Some(address.origin()), address.offset))
                .filter(|(base, _)| *base != Some(value))?,
            None => (None, evolution.index(value, block)?),
        };
        let is_usable = offset.is_checkable()
            && offset.depth() <= self.builder.domains.of(instruction).loops.len();
        is_usable.then_some((base, offset))
    }

    fn synthesize(
        &mut self,
        of: Instruction,
        (base, offset): (Option<Value>, Given<Expr>),
    ) -> Result<NodeId> {
        let offset = self.rely_on(offset, of);
        let node = match base {
            None => Node::Index(offset, of.ty()),
            Some(base) => {
                let bytes = Node::Index(
                    offset,
                    self.builder.evolution.invariants.module().integer_type(64),
                );
                Node::Offset([self.value(base)?, self.node(bytes)])
            }
        };
        Ok(self.used(of, OperandKind::Synthesizable, node))
    }

    /// Runs an instruction again if that gives the same value, or else finds where the value is.
    fn repeat(&mut self, instruction: Instruction) -> Result<NodeId> {
        let memory = self.builder.memory;
        let (accesses, element) = (memory.accesses(instruction)?, memory.element(instruction));
        let is_load = instruction.opcode() == Opcode::Load;
        if is_load && accesses.is_empty() {
            let never = Node::Invariant(instruction.ty().poison());
            return Ok(self.used(instruction, OperandKind::Constant, never));
        }
        if let Some(access) = element
            && self.is_intact(instruction, &access.value)?
        {
            self.tree.forwarded.loads += self.count_copy(instruction)?;
            return Ok(self.element(instruction, access));
        }
        if let Some(access) = self.loaded_lane(instruction)? {
            return Ok(self.element(instruction, access));
        }
        if let Some(access) = self.stored_copy(instruction)? {
            self.tree.forwarded.reloads += self.count_copy(instruction)?;
            return Ok(self.element(instruction, access));
        }
        // Two copies of a `freeze` may differ.
        let is_repeatable = match instruction.opcode() {
            Opcode::Load => self.is_lookup(instruction)?,
            opcode => opcode != Opcode::Freeze && instruction.is_pure() && !self.cuts(instruction),
        };
        if !is_repeatable && self.user.scalar != Some(Scalar::Saved(instruction)) {
            return self.scalar(instruction, Scalar::Saved(instruction));
        }
        self.touch(instruction)?;
        self.copy(instruction)
    }

    /// Whether the tree ends here: because it is deep, or because shared values have been copied too often.
    fn cuts(&mut self, instruction: Instruction) -> bool {
        let is_shared = || instruction.value().users().len() > 1;
        if self.depth > limits::EXPRESSION_DEPTH / 2
            || self.builder.copies > limits::FORWARDED && is_shared()
        {
            self.builder.cuts.insert(instruction);
        }
        self.builder.cuts.contains(&instruction)
    }

    fn copy(&mut self, instruction: Instruction) -> Result<NodeId> {
        self.builder.copies += 1;
        let (was_forwarding, count) = (self.is_forwarding, self.count_copy(instruction)?);
        self.tree.forwarded.instructions += count;
        self.is_forwarding = count > 0;
        let operands = instruction.operands().into_iter().map(|operand| self.value(operand));
        let operands = operands.collect::<Result<_>>()?;
        self.is_forwarding = was_forwarding;
        Ok(self.used(instruction, OperandKind::Within, Node::Operation(instruction, operands)))
    }

    /// One for an instruction that comes from another block's statement, and else zero.
    fn count_copy(&mut self, instruction: Instruction) -> Result<usize> {
        let is_foreign = self.builder.domains.of(instruction).block != self.user.place.block;
        if is_foreign && !self.is_forwarding {
            self.tree.forwarded.trees += 1;
            if self.builder.task.purpose == Purpose::ShowForwarding {
                self.builder.scalar(Scalar::Saved(instruction))?;
            }
        }
        Ok(is_foreign.into())
    }
}
