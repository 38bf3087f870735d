//! Keeps the dead points of a register tile, those outside the domain, from raising exceptions.
//!
//! A masked read, the padding of a packed operand and a dead accumulator all give a *filler*. With a
//! quiet NaN for that, arithmetic is silent at no cost. An operation is *exposed* if some point that
//! the source does not compute gives it no filler, as above the diagonal of `a[i] * b[j]`. Its operands
//! are then replaced under a mask.

use std::collections::HashMap;

use super::bounds::Domain;
use crate::exceptions::{Raises, is_comparison, is_float, propagates_nan, raises};
use crate::isl::Set;
use crate::llvm::{Instruction, Opcode};
use crate::loops::expr::{Atom, Condition, Expr};
use crate::loops::model::{Node, NodeId, Statement};
use crate::loops::rejection::Result;
use crate::loops::schedule::Kernel;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filler {
    Nan,
    /// For additions and comparisons alone, as in a min-plus product. A NaN would not compare silently.
    Zero,
}

/// A set of counters, as bits.
type Dims = u64;

pub struct DeadPoints<'a, 'c> {
    statement: &'a Statement<'c>,
    kernel: &'a Kernel,
    domain: &'a Domain<'a, 'c>,
    fixed: Dims,
    /// Whether `0 * inf + NaN` raises nothing.
    has_silent_addend: bool,
    /// For each node that a step computes, the counters that it depends on.
    dims: Vec<Option<Dims>>,
    projections: HashMap<Dims, Set<'c>>,
}

fn dims_of(dims: impl IntoIterator<Item = usize>) -> Dims {
    dims.into_iter().fold(0, |all, dim| all | 1 << dim)
}

impl<'a, 'c> DeadPoints<'a, 'c> {
    pub fn new(
        statement: &'a Statement<'c>,
        kernel: &'a Kernel,
        domain: &'a Domain<'a, 'c>,
        fixed: &[usize],
        has_silent_addend: bool,
    ) -> Self {
        let mentioned = |expr: &Expr| {
            dims_of((0..statement.depth()).filter(|&dim| expr.mentions(&Atom::Counter(dim))))
        };
        let mut dims = Vec::<Dims>::new();
        for node in &statement.nodes {
            let parts: Vec<Dims> = match node {
                Node::Index(expr, _) => vec![mentioned(expr)],
                Node::Read(read) if statement.accumulator() == Some(*read) => {
                    vec![dims_of(kernel.dims())]
                }
                Node::Read(read) => {
                    let access = &statement.reads[*read];
                    access.subscripts.iter().chain(&access.only_if).map(mentioned).collect()
                }
                _ => node.fast_operands().iter().map(|operand| dims[operand.0]).collect(),
            };
            dims.push(parts.into_iter().fold(0, |all, part| all | part));
        }
        let mut is_computed = vec![false; dims.len()];
        is_computed[statement.value.0] = true;
        for (index, node) in statement.nodes.iter().enumerate().rev() {
            if is_computed[index] && !kernel.packs(NodeId(index)) {
                node.fast_operands().iter().for_each(|operand| is_computed[operand.0] = true);
            }
        }
        let dims = dims.into_iter().zip(is_computed).map(|(dims, is)| is.then_some(dims)).collect();
        let (fixed, projections) = (dims_of(fixed.iter().copied()), HashMap::new());
        Self { statement, kernel, domain, fixed, has_silent_addend, dims, projections }
    }

    /// The operations of a step that may raise something.
    fn risks(&self) -> impl Iterator<Item = Instruction> {
        let nodes = self.statement.nodes.iter().enumerate();
        nodes.filter_map(|(index, node)| match node {
            Node::Operation(instruction, _) => (self.dims[index].is_some()
                && !self.kernel.packs(NodeId(index))
                && raises(*instruction) != Raises::Never)
                .then_some(*instruction),
            _ => None,
        })
    }

    pub fn filler(&self) -> Filler {
        let suits_zero = |each| is_comparison(each) || is_addition(each);
        let is_tropical = self.risks().any(is_comparison) && self.risks().all(suits_zero);
        if is_tropical { Filler::Zero } else { Filler::Nan }
    }

    /// The operations that are exposed among the points that satisfy some constraints, each with the
    /// counters that it depends on.
    pub fn exposed(&mut self, given: &[Expr]) -> Result<Vec<(NodeId, Vec<usize>)>> {
        if self.risks().next().is_none() {
            return Ok(Vec::new());
        }
        let (depth, filler) = (self.statement.depth(), self.filler());
        let given = Condition::all(given.iter().map(|each| each.clone().at_least(0)));
        let given = self.domain.polyhedra.set(&given, depth).intersect(self.project(0));
        // For each node, the projections outside any of which it is the filler.
        let (mut filled, mut exposed) = (Vec::<Vec<Dims>>::new(), Vec::new());
        for (index, node) in self.statement.nodes.iter().enumerate() {
            let (id, dims) = (NodeId(index), self.dims[index].unwrap_or(0));
            let is_number = is_float(self.statement.type_of(id)) || filler == Filler::Zero;
            let own = match node {
                _ if self.dims[index].is_none() => Vec::new(),
                _ if self.kernel.packs(id) => Vec::from_iter(is_number.then_some(dims)),
                Node::Read(read) if self.statement.accumulator() == Some(*read) => {
                    let axes = dims_of(self.kernel.axes().map(|axis| axis.dim));
                    Vec::from_iter((filler == Filler::Nan && self.keeps_nan(id)).then_some(axes))
                }
                Node::Read(_) => Vec::from_iter(is_number.then_some(dims)),
                Node::Choice { operands: [.., fast], repairs_nan: true } => filled[fast.0].clone(),
                Node::Choice { operands: [_, yes, no], .. } => {
                    let is_in_both = |each: &Dims| filled[no.0].contains(each);
                    filled[yes.0].iter().copied().filter(is_in_both).collect()
                }
                Node::Operation(instruction, operands) => {
                    let of = |operands: &[NodeId]| -> Vec<Dims> {
                        operands.iter().flat_map(|each| filled[each.0].clone()).collect()
                    };
                    let silencers = match (raises(*instruction), filler) {
                        (Raises::Never, _) => None,
                        (_, Filler::Zero) if is_comparison(*instruction) => None,
                        (Raises::UnlessOne, _) if self.is_exact_conversion(node) => None,
                        (Raises::UnlessOne, _) => Some(Vec::new()),
                        _ if instruction.is_multiply_add() && !self.has_silent_addend => {
                            Some(of(&operands[..2]))
                        }
                        _ => Some(of(operands)),
                    };
                    let mut own = of(operands);
                    if let Some(silencers) = silencers {
                        let unfilled = silencers
                            .into_iter()
                            .fold(given.clone(), |set, each| set.intersect(self.project(each)));
                        if !unfilled.is_subset(&self.project(dims))? {
                            let counters = (0..depth).filter(|dim| dims & 1 << dim != 0);
                            exposed.push((id, counters.collect()));
                            own.push(dims);
                        }
                    }
                    own.sort_unstable();
                    own.dedup();
                    own.retain(|_| filler == Filler::Nan && propagates_nan(*instruction));
                    own
                }
                _ => Vec::new(),
            };
            filled.push(own);
        }
        Ok(exposed)
    }

    /// A dead point converts a live element, or zero.
    fn is_exact_conversion(&self, node: &Node) -> bool {
        let is_leaf = |&id: &NodeId| {
            self.kernel.packs(id) || matches!(self.statement.node(id), Node::Read(_))
        };
        matches!(node, Node::Operation(cast, operands)
            if matches!(cast.opcode(), Opcode::SiToFp | Opcode::UiToFp) && operands.iter().all(is_leaf))
    }

    /// Whether an accumulator that is a NaN stays one.
    fn keeps_nan(&self, accumulator: NodeId) -> bool {
        let mut is_nan = Vec::<bool>::new();
        for (index, node) in self.statement.nodes.iter().enumerate() {
            let has_nan = |operand: &NodeId| is_nan[operand.0];
            is_nan.push(match node {
                Node::Operation(each, operands) => {
                    propagates_nan(*each) && operands.iter().any(has_nan)
                }
                Node::Choice { operands: [.., fast], repairs_nan: true } => has_nan(fast),
                Node::Choice { operands, .. } => operands[1..].iter().all(has_nan),
                _ => index == accumulator.0,
            });
        }
        is_nan[self.statement.value.0] && is_float(self.statement.write.ty)
    }

    /// Where the domain has a point, for some counters and those that are fixed.
    fn project(&mut self, dims: Dims) -> Set<'c> {
        let (kept, domain) = (dims | self.fixed, self.domain);
        let projection = || domain.project(|dim| kept & 1 << dim != 0);
        self.projections.entry(kept).or_insert_with(projection).clone()
    }
}

fn is_addition(instruction: Instruction) -> bool {
    matches!(instruction.opcode(), Opcode::FAdd | Opcode::FSub)
}
