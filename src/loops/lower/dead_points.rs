//! Keeps the dead points of a register tile, those outside the domain, from raising exceptions.
//!
//! A masked read, the padding of a packed operand and a dead accumulator all give a *filler*. With a
//! quiet NaN for that, arithmetic is silent at no cost. An operation is *exposed* if some point that
//! the source does not compute gives it no filler, as above the diagonal of `a[i] * b[j]`. Its operands
//! are then replaced under a mask.

use std::collections::HashMap;

use super::bounds::Domain;
use crate::exceptions::Raises;
use crate::isl::Set;
use crate::loops::ir::code::Filler;
use crate::loops::ir::expr::{Atom, Condition, Expr};
use crate::loops::ir::{Body, Kernel, Node, NodeId, Operation, OperationKind};
use crate::loops::rejection::Result;

/// A set of counters, as bits.
type CounterBits = u64;

pub struct DeadPoints<'a, 'c> {
    body: &'a Body,
    kernel: &'a Kernel,
    domain: &'a Domain<'a, 'c>,
    fixed: CounterBits,
    /// Whether `0 * inf + NaN` raises nothing.
    has_silent_addend: bool,
    /// For each node that a step computes, the counters that it depends on.
    dims: Vec<Option<CounterBits>>,
    projections: HashMap<CounterBits, Set<'c>>,
}

fn dims_of(dims: impl IntoIterator<Item = usize>) -> CounterBits {
    dims.into_iter().fold(0, |all, dim| all | 1 << dim)
}

impl<'a, 'c> DeadPoints<'a, 'c> {
    pub fn new(
        body: &'a Body,
        kernel: &'a Kernel,
        domain: &'a Domain<'a, 'c>,
        fixed: &[usize],
        has_silent_addend: bool,
    ) -> Self {
        let mentioned = |expr: &Expr| {
            dims_of((0..domain.depth).filter(|&dim| expr.mentions(&Atom::Counter(dim))))
        };
        let mut dims = Vec::<CounterBits>::new();
        for node in &body.nodes {
            let parts: Vec<CounterBits> = match node {
                Node::Index(expr, _) => vec![mentioned(expr)],
                Node::Read(read) if body.accumulator(&body.stores[0]) == Some(*read) => {
                    vec![dims_of(kernel.dims())]
                }
                Node::Read(read) => {
                    let access = &body.reads[*read];
                    access.subscripts.iter().chain(&access.only_if).map(mentioned).collect()
                }
                _ => node.fast_operands().iter().map(|operand| dims[operand.0]).collect(),
            };
            dims.push(parts.into_iter().fold(0, |all, part| all | part));
        }
        let mut is_computed = vec![false; dims.len()];
        is_computed[body.stores[0].value.0] = true;
        for (index, node) in body.nodes.iter().enumerate().rev() {
            if is_computed[index] && !kernel.packs(NodeId(index)) {
                node.fast_operands().iter().for_each(|operand| is_computed[operand.0] = true);
            }
        }
        let dims = dims.into_iter().zip(is_computed).map(|(dims, is)| is.then_some(dims)).collect();
        let (fixed, projections) = (dims_of(fixed.iter().copied()), HashMap::new());
        Self { body, kernel, domain, fixed, has_silent_addend, dims, projections }
    }

    /// The operations of a step that may raise something.
    fn risks(&self) -> impl Iterator<Item = &Operation> {
        let nodes = self.body.nodes.iter().enumerate();
        nodes.filter_map(|(index, node)| match node {
            Node::Operation(operation, _) => (self.dims[index].is_some()
                && !self.kernel.packs(NodeId(index))
                && operation.raises != Raises::Never)
                .then_some(&**operation),
            _ => None,
        })
    }

    pub fn filler(&self) -> Filler {
        let suits_zero =
            |each: &Operation| is_comparison(each) || matches!(each.kind, OperationKind::Sum);
        let is_tropical = self.risks().any(is_comparison) && self.risks().all(suits_zero);
        if is_tropical { Filler::Zero } else { Filler::Nan }
    }

    /// The operations that are exposed among the points that satisfy some constraints, each with the
    /// counters that it depends on.
    pub fn exposed(&mut self, given: &[Expr]) -> Result<Vec<(NodeId, Vec<usize>)>> {
        if self.risks().next().is_none() {
            return Ok(Vec::new());
        }
        let (depth, filler) = (self.domain.depth, self.filler());
        let given = Condition::all(given.iter().map(|each| each.clone().at_least(0)));
        let given = self.domain.polyhedra.set(&given, depth).intersect(self.project(0));
        // For each node, the projections outside any of which it is the filler.
        let (mut filled, mut exposed) = (Vec::<Vec<CounterBits>>::new(), Vec::new());
        for (index, node) in self.body.nodes.iter().enumerate() {
            let (id, dims) = (NodeId(index), self.dims[index].unwrap_or(0));
            let is_number = self.body.type_of(id).is_float() || filler == Filler::Zero;
            let own = match node {
                _ if self.dims[index].is_none() => Vec::new(),
                _ if self.kernel.packs(id) => Vec::from_iter(is_number.then_some(dims)),
                Node::Read(read) if self.body.accumulator(&self.body.stores[0]) == Some(*read) => {
                    let axes = dims_of(self.kernel.axes().map(|axis| axis.dim));
                    Vec::from_iter((filler == Filler::Nan && self.keeps_nan(id)).then_some(axes))
                }
                Node::Read(_) => Vec::from_iter(is_number.then_some(dims)),
                Node::Choice { operands: [.., fast], repairs_nan: true } => filled[fast.0].clone(),
                Node::Choice { operands: [_, yes, no], .. } => {
                    let is_in_both = |each: &CounterBits| filled[no.0].contains(each);
                    filled[yes.0].iter().copied().filter(is_in_both).collect()
                }
                Node::Operation(operation, operands) => {
                    let of = |operands: &[NodeId]| -> Vec<CounterBits> {
                        operands.iter().flat_map(|each| filled[each.0].clone()).collect()
                    };
                    let silencers = match (operation.raises, filler) {
                        (Raises::Never, _) => None,
                        (_, Filler::Zero) if is_comparison(operation) => None,
                        (Raises::UnlessOne, _) if self.is_exact_conversion(node) => None,
                        (Raises::UnlessOne, _) => Some(Vec::new()),
                        _ if matches!(operation.kind, OperationKind::MultiplyAdd)
                            && !self.has_silent_addend =>
                        {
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
                    own.retain(|_| filler == Filler::Nan && operation.propagates_nan);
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
        let is_leaf =
            |&id: &NodeId| self.kernel.packs(id) || matches!(self.body.node(id), Node::Read(_));
        matches!(node, Node::Operation(cast, operands)
            if matches!(cast.kind, OperationKind::FromInteger) && operands.iter().all(is_leaf))
    }

    /// Whether an accumulator that is a NaN stays one.
    fn keeps_nan(&self, accumulator: NodeId) -> bool {
        let mut is_nan = Vec::<bool>::new();
        for (index, node) in self.body.nodes.iter().enumerate() {
            let has_nan = |operand: &NodeId| is_nan[operand.0];
            is_nan.push(match node {
                Node::Operation(each, operands) => {
                    each.propagates_nan && operands.iter().any(has_nan)
                }
                Node::Choice { operands: [.., fast], repairs_nan: true } => has_nan(fast),
                Node::Choice { operands, .. } => operands[1..].iter().all(has_nan),
                _ => index == accumulator.0,
            });
        }
        is_nan[self.body.stores[0].value.0] && self.body.stores[0].write.ty.is_float()
    }

    /// Where the domain has a point, for some counters and those that are fixed.
    fn project(&mut self, dims: CounterBits) -> Set<'c> {
        let (kept, domain) = (dims | self.fixed, self.domain);
        let projection = || domain.project(|dim| kept & 1 << dim != 0);
        self.projections.entry(kept).or_insert_with(projection).clone()
    }
}

fn is_comparison(operation: &Operation) -> bool {
    matches!(operation.kind, OperationKind::Comparison)
}
