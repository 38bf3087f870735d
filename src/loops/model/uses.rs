//! How each statement gets the values that it uses, and a check of that against its accesses.

use std::fmt::{self, Display, Formatter};
use std::ops::Add;

use super::{Access, Node, NodeId, ScalarKind, Scop, Statement, Storage};
use crate::llvm::Value;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UseKind {
    Constant,
    /// The target of a branch in a subregion.
    Block,
    /// Recomputed from the counters, the parameters and the arrays' bases.
    Synthesizable,
    /// Loaded or computed once, before the SCoP.
    Hoisted,
    /// Defined before the SCoP.
    ReadOnly,
    /// Computed or loaded by the statement itself, perhaps after forwarding.
    Within,
    /// Read from a scalar that another statement, or an earlier instance, wrote.
    Between,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub value: Value,
    pub kind: UseKind,
    /// `None` inside a subregion.
    pub node: Option<NodeId>,
}

/// What operand-tree forwarding copied into a statement from other blocks.
#[derive(Clone, Copy, Default)]
pub struct Forwarded {
    pub instructions: usize,
    pub loads: usize,
    /// Values that are read back from where the program stored them.
    pub reloads: usize,
    pub read_only: usize,
    pub trees: usize,
}

impl Add for Forwarded {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            instructions: self.instructions + other.instructions,
            loads: self.loads + other.loads,
            reloads: self.reloads + other.reloads,
            read_only: self.read_only + other.read_only,
            trees: self.trees + other.trees,
        }
    }
}

impl Display for UseKind {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Constant => "constant",
            Self::Block => "block",
            Self::Synthesizable => "synthesizable",
            Self::Hoisted => "hoisted",
            Self::ReadOnly => "read-only",
            Self::Within => "within the statement",
            Self::Between => "between statements",
        })
    }
}

impl Statement<'_> {
    /// Notes that a read of a scalar has become one of an element in memory.
    pub(super) fn reclassify_read(&mut self, element: &Access) {
        for each in &mut self.uses {
            let node = each.node.map(|node| &self.nodes[node.0]);
            if matches!(node, Some(Node::Read(read)) if self.reads[*read] == *element) {
                each.kind = UseKind::Within;
            }
        }
    }
}

impl Scop<'_> {
    /// Checks that each use has the access which its kind calls for, and that each read of a scalar
    /// has a use.
    pub fn verify_uses(&self, read_only_scalars: bool) -> Result<(), String> {
        for id in self.statement_ids() {
            let statement = self.statement(id);
            let is_wrong = |each: &&Use| !self.fits(statement, each, read_only_scalars);
            if let Some(wrong) = statement.uses.iter().find(is_wrong) {
                return Err(format!("a use in {id} is {}, but has other accesses", wrong.kind));
            }
            for node in (0..statement.nodes.len()).map(NodeId) {
                let is_used = statement.uses.iter().any(|each| each.node == Some(node));
                if self.scalar_read(statement, node).is_some() && !is_used {
                    return Err(format!("{id} reads a scalar that it has no use for"));
                }
            }
        }
        Ok(())
    }

    /// The scalar that a node reads, or reads a field of.
    fn scalar_read<'s>(
        &self,
        statement: &'s Statement,
        id: NodeId,
    ) -> Option<(&'s Access, ScalarKind)> {
        let Node::Read(read) = *statement.node(id) else { return None };
        let access = &statement.reads[read];
        let Storage::Scalar { kind, .. } = self.array(access.array).storage else { return None };
        Some((access, kind))
    }

    fn fits(&self, statement: &Statement, each: &Use, read_only_scalars: bool) -> bool {
        let Some(id) = each.node else {
            return match each.kind {
                UseKind::Block => each.value.is_block(),
                UseKind::Constant => each.value.is_constant(),
                kind => kind == UseKind::Within && each.value.as_instruction().is_some(),
            };
        };
        let (node, scalar) = (statement.node(id), self.scalar_read(statement, id));
        let is_itself = *node == Node::Invariant(each.value);
        let is_preloaded = self
            .preloads
            .iter()
            .flat_map(|preload| &preload.members)
            .any(|member| member.value() == each.value);
        match (each.kind, scalar) {
            (UseKind::Constant, None) => {
                matches!(node, Node::Invariant(value) if value.is_constant())
            }
            (UseKind::Synthesizable, None) => {
                !is_preloaded && (is_itself || matches!(node, Node::Index(..) | Node::Offset(_)))
            }
            (UseKind::Hoisted, None) => is_itself && is_preloaded,
            (UseKind::ReadOnly, None) => is_itself && !read_only_scalars,
            (UseKind::ReadOnly, Some((_, kind))) => {
                kind == ScalarKind::ReadOnly(each.value) && read_only_scalars
            }
            (UseKind::Within, None) => {
                matches!(node, Node::Read(_) | Node::Operation(..) | Node::Choice { .. })
            }
            (UseKind::Between, Some((_, kind))) => {
                matches!(kind, ScalarKind::Value | ScalarKind::Phi)
            }
            _ => false,
        }
    }
}
