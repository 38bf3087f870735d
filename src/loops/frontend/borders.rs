//! Splits a statement with padding tests into its interior, which needs none, and its border.
//!
//! ```text
//! for (t...) for (k...)            becomes    for (t...) for (k...)
//!   if (t - k * d >= 0)                         if (t >= q) s += w[k] * x[t - k * d];
//!     s += w[k] * x[t - k * d];                 else if (t - k * d >= 0) s += w[k] * x[t - k * d];
//! ```
//!
//! The two share out the instances, and the tests that are dropped would have passed. The border
//! keeps the whole domain under a guard, since isl takes too long to generate loops over a frame.

use super::evolution::Evolution;
use super::interiors::{Bounds, Interiors};
use super::statements::Built;
use super::{
    Access, AccessKind, ArrayId, Assignment, Extent, Node, NodeId, OperandUse, Storage,
    common_depth,
};
use crate::isl::Result;
use crate::llvm::Module;
use crate::loops::ir::expr::{Condition, Expr, Interval};

/// A statement's padding tests, and what is left of it where they pass and where they fail.
struct Padded<'c> {
    bounds: Bounds,
    inside: Assignment<'c>,
    /// The reads that it makes where they fail.
    outside: Vec<Access>,
}

impl<'c> Built<'c> {
    pub(super) fn split_borders(&mut self, interiors: &Interiors<'_, 'c>) -> Result<()> {
        for index in (0..self.statements.len()).rev() {
            let whole = &self.statements[index];
            let Some(Padded { bounds, mut inside, outside }) = padded(interiors.evolution, whole)
            else {
                continue;
            };
            let Some(holds) = interiors.sufficient(&bounds, &whole.loops, &whole.domain)? else {
                continue;
            };
            for read in inside.reads.iter().filter(|read| !outside.contains(read)) {
                let bytes = self.padded_bytes(interiors, whole, read, &bounds)?;
                self.padded.extend(bytes.map(|bytes| (read.array, bytes)));
            }
            inside.domain = inside.domain.intersect(interiors.polyhedra.set(&holds, whole.depth()));
            let mut border = border(whole, &holds, interiors.evolution.invariants.module());
            // The loops that have nothing else, and whose counters do not decide, run for one or the other.
            let others = self.statements[..index].iter().chain(&self.statements[index + 1..]);
            let shared = others.map(|other| common_depth(&other.loops, &whole.loops));
            let kept =
                shared.chain(holds.operands().into_iter().map(Expr::depth)).fold(1, usize::max);
            for id in border.loops.iter_mut().skip(kept) {
                *id = self.copy_loop(*id);
            }
            self.statements.splice(index..=index, [inside, border]);
        }
        Ok(())
    }

    /// The bytes that an array's only access reaches where some bounds hold. Its padding may well
    /// overlap the next array.
    fn padded_bytes(
        &self,
        interiors: &Interiors<'_, 'c>,
        statement: &Assignment<'c>,
        read: &Access,
        bounds: &Bounds,
    ) -> Result<Option<Interval>> {
        let array = &self.arrays[read.array.0];
        let Storage::Memory { strides, .. } = &array.storage else { return Ok(None) };
        if array.has_rows() || self.count_accesses(read.array) > 1 || read.extent != Extent::one() {
            return Ok(None);
        }
        let mut bytes = Interval { first: 0.into(), last: strides[strides.len() - 1].clone() - 1 };
        for (subscript, stride) in read.subscripts.iter().zip(strides) {
            let whole = interiors.polyhedra.range(subscript, &statement.domain)?;
            let mut range = whole.clone();
            for bound in &bounds.all {
                let (least, most) =
                    (subscript.clone() - bound.clone(), subscript.clone() + bound.clone());
                match (least.depth(), most.depth()) {
                    (0, _) => range.first = range.first.greater(least),
                    (_, 0) => range.last = range.last.lesser(most),
                    _ => {}
                }
            }
            let holds = Condition::all(bounds.provisos.iter().map(|each| each.clone().at_least(0)));
            let ends = [(range.first, whole.first), (range.last, whole.last)];
            let [a, b]: [Expr; 2] =
                ends.map(|(end, otherwise)| holds.clone().select(end, otherwise) * stride.clone());
            bytes = Interval {
                first: bytes.first + a.clone().lesser(b.clone()),
                last: bytes.last + a.greater(b),
            };
        }
        Ok(Some(bytes))
    }

    fn count_accesses(&self, array: ArrayId) -> usize {
        self.statements
            .iter()
            .flat_map(Assignment::all_accesses)
            .filter(|access| access.array == array)
            .count()
    }
}

/// The statement, under a guard that keeps it out of its interior.
fn border<'c>(whole: &Assignment<'c>, interior: &Condition, module: Module) -> Assignment<'c> {
    let mut nodes = whole.nodes.clone();
    let is_outside = NodeId(nodes.len());
    nodes.push(Node::Index(interior.negated().select(1.into(), 0.into()), module.integer_type(1)));
    nodes.extend(
        whole.guard.map(|own| Node::ShortCircuit { is_and: true, operands: [is_outside, own] }),
    );
    let (guard, write) = (
        Some(NodeId(nodes.len() - 1)),
        Access { kind: AccessKind::MayWrite, ..whole.write.clone() },
    );
    Assignment { nodes, guard, write, border: Some(is_outside), ..whole.clone() }
}

/// The tests may be in a guard, and in choices under that.
fn padded<'c>(evolution: &Evolution, whole: &Assignment<'c>) -> Option<Padded<'c>> {
    let mut all = outermost_test(evolution, whole)?;
    while let Some(Padded { bounds, inside, outside }) = outermost_test(evolution, &all.inside) {
        all = Padded {
            bounds: all.bounds.and(bounds),
            inside,
            outside: [all.outside, outside].concat(),
        };
    }
    Some(all)
}

fn outermost_test<'c>(evolution: &Evolution, whole: &Assignment<'c>) -> Option<Padded<'c>> {
    if !whole.opaque.is_empty() {
        return None;
    }
    if let Some(guard) = whole.guard {
        let bounds = bounds(evolution, whole, guard, true)?;
        let write = Access { kind: AccessKind::MustWrite, ..whole.write.clone() };
        let inside = pruned(&Assignment { guard: None, write, ..whole.clone() }, None);
        let outside =
            whole.reads_of(&[guard], &[]).into_iter().map(|read| whole.reads[read].clone());
        return Some(Padded { bounds, inside, outside: outside.collect() });
    }
    let loads = |arm| {
        whole
            .reads_of(&[arm], &[])
            .into_iter()
            .filter(|&read| !whole.reads[read].is_scalar())
            .count()
    };
    whole.nodes.iter().enumerate().rev().find_map(|(index, node)| {
        let &Node::Choice { operands: [test, yes, no], .. } = node else { return None };
        let expected = (loads(yes) != loads(no)).then(|| loads(yes) > loads(no))?;
        let bounds = bounds(evolution, whole, test, expected)?;
        let [inside, outside] = [expected, !expected]
            .map(|passes| pruned(whole, Some((NodeId(index), if passes { yes } else { no }))));
        let tested = whole.reads_of(&[test], &[]).into_iter().map(|read| whole.reads[read].clone());
        Some(Padded { bounds, inside, outside: outside.reads.into_iter().chain(tested).collect() })
    })
}

fn bounds(
    evolution: &Evolution,
    statement: &Assignment,
    test: NodeId,
    expected: bool,
) -> Option<Bounds> {
    let of = |operand, expected| bounds(evolution, statement, operand, expected);
    match *statement.node(test) {
        Node::Operation(instruction, _) => Bounds::of_test(evolution, instruction, expected),
        Node::Not(operand) => of(operand, !expected),
        Node::ShortCircuit { is_and, operands: [a, b] } if is_and == expected => {
            Some(of(a, expected)?.and(of(b, expected)?))
        }
        _ => None,
    }
}

/// An unguarded statement with only the nodes that its value needs, once a choice is replaced by an arm.
fn pruned<'c>(whole: &Assignment<'c>, choice: Option<(NodeId, NodeId)>) -> Assignment<'c> {
    let chosen = |id: NodeId| choice.filter(|&(of, _)| of == id).map_or(id, |(_, arm)| arm);
    let mut is_needed = vec![false; whole.nodes.len()];
    is_needed[chosen(whole.value).0] = true;
    for (index, node) in whole.nodes.iter().enumerate().rev() {
        if is_needed[index] {
            node.operands().iter().for_each(|&operand| is_needed[chosen(operand).0] = true);
        }
    }
    let moved = |id: NodeId| NodeId(is_needed[..chosen(id).0].iter().filter(|&&kept| kept).count());
    let (mut nodes, mut reads) = (Vec::new(), Vec::new());
    for (node, _) in whole.nodes.iter().zip(&is_needed).filter(|(_, kept)| **kept) {
        let mut node = node.clone();
        node.operands_mut().iter_mut().for_each(|operand| *operand = moved(*operand));
        if let Node::Read(read) = &mut node {
            reads.push(whole.reads[*read].clone());
            *read = reads.len() - 1;
        }
        nodes.push(node);
    }
    let uses = whole.uses.iter().filter(|each| each.node.is_some_and(|id| is_needed[id.0]));
    let uses = uses.map(|each| OperandUse { node: each.node.map(moved), ..*each }).collect();
    Assignment { nodes, reads, value: moved(whole.value), uses, ..whole.clone() }
}
