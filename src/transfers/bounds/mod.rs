//! Computes, ahead of some host work, the values that it will have and the bytes that it will touch.
//!
//! `exact` copies an operand tree. `intervals` bounds an address over all iterations of its loops, by
//! interval arithmetic on ScalarEvolution's formula. Both build a [`Formula`], which only `emit`
//! turns into IR.

mod chunks;
mod exact;
mod intervals;

use std::collections::{HashMap, HashSet};

use super::host::{ContextValue, Host, HostAccess};
use super::limits;
use crate::analysis::hoisting::Hoisted;
use crate::llvm::{Evolution, Instruction, Loop, Value};

/// Where new code can go.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum InsertPoint {
    Before(Instruction),
    /// On the edges into a loop from outside it.
    Entering(Loop),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(pub usize);

/// Either one value of some type, or an interval: bounds on the signed value of an integer or a
/// pointer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum FormulaNode {
    /// One that is available at the point.
    Value(Value),
    /// A copy of a pure instruction.
    Copy(Instruction, Vec<NodeId>),
    /// A copy of a load. It gives garbage, and loads nothing, unless each test has its outcome.
    Load {
        original: Instruction,
        address: NodeId,
        tests: Vec<(NodeId, bool)>,
    },
    /// The interval of just one value.
    Only(NodeId),
    Between(i64, i64),
    /// The number of completed iterations of a loop around the point.
    Iteration(Loop),
    /// The interval of the numbers of some size at an interval of addresses.
    Contents(i64, NodeId),
    /// Arithmetic on intervals, in 64 bits.
    Operation(IntervalOp, [NodeId; 2]),
    /// The interval's low bits, as a signed number.
    Wrap(u32, NodeId),
    /// The same as an unsigned one.
    Unsigned(u32, NodeId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum IntervalOp {
    Add,
    Multiply,
    /// By a positive number, towards zero.
    Divide,
    Min,
    Max,
    /// The hull of both intervals.
    Either,
}

#[derive(Clone, PartialEq)]
pub struct SymbolicRange {
    /// The intervals of where an access starts, and of its length.
    pub start: NodeId,
    pub length: NodeId,
    pub writes: bool,
    pub may_hold_pointer: bool,
    /// Whether this is a premise: the formula loads from here, and is right only if the work does
    /// not write here.
    pub is_premise: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Formula {
    /// Operands come before their users.
    pub nodes: Vec<FormulaNode>,
    pub ranges: Vec<SymbolicRange>,
    /// Whether it scans a table of pointers. Another scan may then span many allocations.
    pub scans_pointers: bool,
}

/// The instruction whose value cannot be computed at the point.
pub type Unavailable = Instruction;

pub struct FormulaBuilder<'b> {
    host: &'b Host,
    point: InsertPoint,
    /// All that may run between the point and the last use of the formula's values.
    work: &'b [&'b HostAccess],
    /// An instruction of the function that is sure to run after the point.
    sure: Instruction,
    formula: Formula,
    ids: HashMap<FormulaNode, NodeId>,
    exact: Hoisted<ContextValue, exact::HoistedValue, Unavailable>,
    intervals: HashMap<(Evolution, Vec<Instruction>), Option<NodeId>>,
    /// The writes that may clobber a premise, and have no range yet.
    clobbers: Vec<&'b HostAccess>,
    depth: usize,
    /// Whether an interval may come from a scan of memory, at run time.
    scans: bool,
    /// Whether the work may leave by a path that its branches do not show.
    pub may_end_early: bool,
}

impl<'b> FormulaBuilder<'b> {
    pub fn new(
        host: &'b Host,
        point: InsertPoint,
        work: &'b [&'b HostAccess],
        sure: Instruction,
    ) -> Self {
        Self {
            host,
            point,
            work,
            sure,
            formula: Formula::default(),
            ids: HashMap::new(),
            exact: HashMap::new(),
            intervals: HashMap::new(),
            clobbers: Vec::new(),
            depth: 0,
            scans: false,
            may_end_early: false,
        }
    }

    fn node(&mut self, node: FormulaNode) -> NodeId {
        let nodes = &mut self.formula.nodes;
        *self.ids.entry(node).or_insert_with_key(|node| {
            nodes.push(node.clone());
            NodeId(nodes.len() - 1)
        })
    }

    /// Runs `work` one level deeper, unless that is too deep or too much.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.depth < limits::OPERAND_DEPTH && self.host.afford(1)).then(|| {
            self.depth += 1;
            let result = work(self);
            self.depth -= 1;
            result
        })
    }

    fn add_range(&mut self, range: SymbolicRange) {
        let place = |range: &SymbolicRange| (range.start, range.length, range.is_premise);
        match self.formula.ranges.iter_mut().find(|known| place(known) == place(&range)) {
            Some(known) => {
                known.writes |= range.writes;
                known.may_hold_pointer |= range.may_hold_pointer;
            }
            None => self.formula.ranges.push(range),
        }
    }

    /// Adds the range of an access. If it has none and `may_widen` is set, adds that of its whole
    /// object. Returns whether it succeeded.
    pub fn cover(&mut self, access: &HostAccess, may_widen: bool) -> bool {
        let extent = self
            .extent(access)
            .or_else(|| may_widen.then(|| self.whole_object(access))?)
            .or_else(|| self.scanned_extent(access));
        let Some((start, length)) = extent else { return false };
        let HostAccess { writes, may_hold_pointer, .. } = *access;
        self.add_range(SymbolicRange {
            start,
            length,
            writes,
            may_hold_pointer,
            is_premise: false,
        });
        self.formula.ranges.len() <= limits::RANGES
    }

    /// Adds bytes that a transfer must not overlap.
    pub fn reserve(&mut self, pointer: NodeId, size: NodeId) {
        let (start, length) =
            (self.node(FormulaNode::Only(pointer)), self.node(FormulaNode::Only(size)));
        self.add_range(SymbolicRange {
            start,
            length,
            writes: true,
            may_hold_pointer: true,
            is_premise: false,
        });
    }

    /// Fails with a write that may clobber a premise and cannot be bounded.
    pub fn finish(mut self) -> Result<Formula, Unavailable> {
        let mut covered = HashSet::new();
        while let Some(clobber) = self.clobbers.pop() {
            if covered.insert(std::ptr::from_ref(clobber)) && !self.cover(clobber, true) {
                return Err(clobber.origin());
            }
        }
        Ok(self.formula)
    }
}

impl InsertPoint {
    /// The first instruction after it.
    pub fn next(self) -> Instruction {
        match self {
            Self::Before(instruction) => instruction,
            Self::Entering(entered) => entered.header().start(),
        }
    }
}
