//! How each statement gets the values that it uses.

use std::fmt::{self, Display, Formatter};
use std::ops::Add;

use crate::llvm::Value;
use crate::loops::ir::NodeId;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OperandKind {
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
pub struct OperandUse {
    pub value: Value,
    pub kind: OperandKind,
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

impl Display for OperandKind {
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
