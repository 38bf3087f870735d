//! What each phi of the loop carries from one iteration to the next.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::accesses::Accesses;
use super::dependences::Dependences;
use super::distances::{Shape, may_meet};
use super::extrema::{self, Extremum};
use super::forms::Forms;
use super::sums::{self, Sum};
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::ir::expr::Expr;
use crate::loops::vectorizer::flow::Flow;

#[derive(PartialEq)]
pub enum Recurrence {
    /// With its step.
    Induction(Expr),
    /// Its terms may come in any order, so each lane has a total of its own.
    Reduction(Reduction),
    Extremum(Extremum),
    Sum(Sum),
    /// Any other value, which each iteration needs from the one before it.
    Carried,
}

#[derive(PartialEq)]
pub struct Reduction {
    /// As in `llvm.vector.reduce.add`.
    pub operator: &'static str,
    pub members: FxHashSet<Value>,
}

impl Reduction {
    /// Whether a term may be counted twice.
    pub fn is_idempotent(&self) -> bool {
        !["add", "fadd", "xor"].contains(&self.operator)
    }
}

pub fn classify(forms: &mut Forms) -> Vec<Recurrence> {
    let phis = forms.iteration.phis();
    let classify = |(number, phi): (usize, Value)| match forms.step_of(phi) {
        Some(step) => Recurrence::Induction(step),
        None => reduction(forms, phi, number)
            .map(Recurrence::Reduction)
            .or_else(|| sums::find(forms, phi, number).map(Recurrence::Sum))
            .unwrap_or(Recurrence::Carried),
    };
    let mut all = Vec::from_iter(phis.into_iter().enumerate().map(classify));
    for key in 0..all.len() {
        let carried = Vec::from_iter(all.iter().positions(|kind| *kind == Recurrence::Carried));
        if let Some(found) =
            carried.contains(&key).then(|| extrema::find(forms, key, &carried)).flatten()
        {
            found.phis.iter().for_each(|&each| all[each] = Recurrence::Extremum(found.clone()));
        }
    }
    all
}

/// A phi, and all that follows from it within an iteration.
pub fn dependents(forms: &Forms, phi: Value) -> FxHashSet<Value> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![phi]);
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            let users = value.users().into_iter().filter(|&user| user != forms.outputs.call);
            pending.extend(users.map(Instruction::value));
        }
    }
    found
}

/// Finds the loads such as `d[i - 1]` beside a store to `d[i]`, and takes them out of the dependences.
/// Only a group's first lane then reads memory.
pub fn forward(
    flow: &Flow,
    accesses: &Accesses,
    dependences: &mut Dependences,
) -> IndexMap<Value, Value> {
    let (all, mut forwarded) = (&accesses.all, IndexMap::new());
    let counts = dependences.orders.iter().flatten().copied().counts();
    dependences.orders.retain(|&[from, to]| {
        let (store, load, shape) = (&all[from], &all[to], Shape::of(&all[to]));
        let overwrites = |&other: &usize| {
            all[other].is_write && may_meet(&all[other], load, flow.loops[all[other].at].is_some())
        };
        let is_forwarded = store.is_write
            && !load.is_write
            && counts[&to] == 1
            && store.ty == load.ty
            && shape.others.is_empty()
            && !shape.stride.is_zero()
            && store.whole == load.whole.clone() + shape.stride
            && [store.at, load.at].into_iter().all(|at| at > 0 && flow.is_always_run(at))
            && !accesses.roots[load.root].accesses.iter().any(overwrites);
        forwarded
            .extend(is_forwarded.then(|| (load.instruction.value(), store.instruction.operand(0))));
        !is_forwarded
    });
    forwarded
}

fn reduction(forms: &Forms, phi: Value, number: usize) -> Option<Reduction> {
    let (outputs, members) = (forms.outputs, dependents(forms, phi));
    // A flag seldom changes, which suits a speculative phase.
    phi.ty().integer_bits().is_none_or(|bits| bits > 1).then_some(())?;
    let mut operators = FxHashSet::default();
    for member in members.iter().filter_map(|each| each.as_instruction()) {
        let operands = member.operands();
        let own = Vec::from_iter((0..operands.len()).filter(|&at| members.contains(&operands[at])));
        match (member.opcode(), &own[..]) {
            (Opcode::Phi, _) if own.len() == operands.len() => {}
            (Opcode::Select, [1, 2]) => {}
            (_, &[at]) => drop(operators.insert(operator(member, at)?)),
            _ => return None,
        }
    }
    let total = outputs.next[number];
    let others =
        outputs.next.iter().enumerate().filter(|(at, _)| *at != number).map(|(_, next)| next);
    let mut others =
        others.chain(outputs.results.iter().filter(|&&each| each != total)).chain([&outputs.test]);
    let operator = operators.into_iter().exactly_one().ok()?;
    (members.contains(&total) && !others.any(|each| members.contains(each)))
        .then_some(Reduction { operator, members })
}

/// If the operand `at` is a running total of an operation that may be regrouped.
fn operator(operation: Instruction, at: usize) -> Option<&'static str> {
    let may_regroup = operation.allows_reassociation();
    let intrinsics = [
        ("llvm.smin", "smin", true),
        ("llvm.smax", "smax", true),
        ("llvm.umin", "umin", true),
        ("llvm.umax", "umax", true),
        ("llvm.minnum", "fmin", may_regroup),
        ("llvm.maxnum", "fmax", may_regroup),
    ];
    match (operation.opcode(), at) {
        (Opcode::Add, _) | (Opcode::Sub, 0) => Some("add"),
        (Opcode::And, _) => Some("and"),
        (Opcode::Or, _) => Some("or"),
        (Opcode::Xor, _) => Some("xor"),
        (Opcode::FAdd, _) | (Opcode::FSub, 0) if may_regroup => Some("fadd"),
        (Opcode::Call, 2) if may_regroup && operation.is_multiply_add() => Some("fadd"),
        _ => intrinsics
            .iter()
            .find(|each| each.2 && operation.calls_intrinsic(each.0))
            .map(|each| each.1),
    }
}
