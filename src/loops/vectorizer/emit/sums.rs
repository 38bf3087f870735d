//! Lists the terms of a sum that inner loops add to, and adds them up in the source's order.

use itertools::Itertools;

use super::function::{count_to, variable, when};
use super::group::Group;
use super::masks::Mask;
use crate::llvm::{Arithmetic, Builder, Instruction, Opcode, Type, Value};
use crate::loops::vectorizer::analysis::Sum;

/// One sum's terms: for each addition, a vector for each of its factors.
pub struct List<'l> {
    sum: &'l Sum,
    /// The number of its phi.
    phi: usize,
    start: Value,
    /// A slot with the additions so far.
    length: Value,
}

impl<'l> List<'l> {
    pub fn new(builder: &Builder, phi: usize, sum: &'l Sum, start: Value) -> Self {
        Self { sum, phi, start, length: variable(builder, builder.index(0)) }
    }

    fn ty(&self) -> Type {
        self.sum.additions[0].0.ty()
    }

    /// Their product changes no number, not even a zero.
    fn neutral(&self) -> [Value; 2] {
        [-0.0, 1.0].map(|each| self.ty().float(each))
    }
}

impl Group<'_> {
    /// Of the first lane's factors, or some later one's.
    fn entry(&self, list: &List, addition: Value, lane: Value) -> Vec<Value> {
        let (builder, factors) = (self.builder, list.sum.factors() as i64);
        let times = |count, bytes| builder.arithmetic(Arithmetic::Mul, count, builder.index(bytes));
        let bytes = builder.module.size_of(list.ty());
        let vector = bytes * i64::from(self.lanes);
        let first = builder.offset(list.start, times(lane, bytes));
        let first = builder.offset(first, times(addition, factors * vector));
        (0..factors).map(|at| builder.offset(first, builder.index(at * vector))).collect()
    }

    fn set_entry(&self, list: &List, addition: Value, factors: [Value; 2]) {
        let entry = self.entry(list, addition, self.builder.index(0));
        entry.into_iter().zip(factors).for_each(|(to, own)| self.builder.store(own, to, Some(4)));
    }

    /// Returns whether it is an addition of such a sum.
    pub(super) fn list_term(&self, addition: Instruction, mask: Mask) -> bool {
        let (builder, frame) = (self.builder, self.frame);
        let is_own = |list: &&List| list.sum.additions.iter().any(|&(own, _)| own == addition);
        let Some(list) = frame.lists.iter().find(is_own) else { return false };
        let mut factors = list.neutral().map(|each| self.splat(each));
        for (factor, term) in factors.iter_mut().zip(self.plan.inputs(addition)) {
            let term = self.wide(term);
            let term = if addition.opcode() == Opcode::FSub { builder.negate(term) } else { term };
            *factor = self.blend(mask, term, *factor);
        }
        let length = builder.load(frame.word(), list.length, None);
        if list.sum.length.is_none() {
            frame.require(builder.below(length, frame.index(&list.sum.room())), 2);
        }
        self.set_entry(list, length, factors);
        builder.store(builder.add_exact(length, builder.index(1)), list.length, None);
        true
    }

    /// Empties the lists. Those with the same room are added side by side, so that their chains overlap.
    pub(super) fn add_terms(&self, count: Value) {
        let (builder, frame) = (self.builder, self.frame);
        let length = |list: &List| builder.load(frame.word(), list.length, None);
        for (_, lists) in &frame.lists.iter().chunk_by(|list| list.sum.room()) {
            let lists = Vec::from_iter(lists);
            let longer = |a, b| builder.intrinsic("llvm.umax", frame.word(), &[a, b]);
            let most = lists.iter().map(|list| length(list)).fold(builder.index(0), longer);
            for list in &lists {
                let own = length(list);
                when(builder, builder.below(own, most), || {
                    count_to(builder, builder.arithmetic(Arithmetic::Sub, most, own), |more| {
                        let neutral = list.neutral().map(|each| self.splat(each));
                        self.set_entry(list, builder.add_exact(own, more), neutral);
                    });
                });
                builder.store(builder.index(0), list.length, None);
            }
            when(builder, builder.not(builder.is_null(most)), || {
                count_to(builder, count, |lane| {
                    count_to(builder, most, |addition| {
                        lists.iter().for_each(|list| self.add_term(list, addition, lane));
                    });
                });
            });
        }
    }

    fn add_term(&self, list: &List, addition: Value, lane: Value) {
        let (builder, slot, ty) = (self.builder, self.frame.phis[list.phi], list.ty());
        let places = self.entry(list, addition, lane).into_iter().chain([slot]);
        let operands = Vec::from_iter(places.map(|from| builder.load(ty, from, None)));
        let sum = match operands[..] {
            [term, sum] => builder.arithmetic(Arithmetic::FloatAdd, sum, term),
            _ => builder.intrinsic("llvm.fma", ty, &operands),
        };
        builder.store(sum, slot, None);
    }
}
