//! Floating-point sums to which inner loops add, and which must keep their order.
//!
//! ```text
//! for (i...) for (k...) energy += f(i, k);
//! ```
//!
//! Each addition appends its terms to a list, as vectors. After the group, the terms of the first lane
//! are added, then those of the second, and so on.

use rustc_hash::FxHashSet;

use super::forms::{Forms, Variable};
use super::recurrences::dependents;
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::ir::expr::Expr;
use crate::loops::limits;

#[derive(PartialEq)]
pub struct Sum {
    /// In the source's order, each with the operand that is the sum.
    pub additions: Vec<(Instruction, usize)>,
    /// The most additions of one iteration, if that is known.
    pub length: Option<Expr>,
}

impl Sum {
    /// The vectors for each addition. If one is fused, all are a product.
    pub fn factors(&self) -> usize {
        1 + usize::from(self.additions.iter().any(|(each, _)| each.is_call()))
    }

    /// The additions that its list has room for.
    pub fn room(&self) -> Expr {
        self.length.clone().unwrap_or(limits::TERMS.into())
    }
}

/// For a phi that nothing but such additions use.
pub fn find(forms: &mut Forms, phi: Value, number: usize) -> Option<Sum> {
    let members = phi.ty().is_float_or_double().then(|| dependents(forms, phi))?;
    let Trail { additions, .. } =
        follow(forms, number, &members).filter(|own| own.stores.is_empty())?;
    let flow = forms.flow;
    let mut steps = |header: usize| {
        let counter = forms.variable(Variable::Counter(header));
        Some((forms.range(&counter.into())?.last + 1).greater(1.into()))
    };
    let runs = |(each, _): &(Instruction, usize)| {
        flow.around(flow.position(each.block()))
            .try_fold(Expr::from(1), |all, own| Some(all * steps(own)?))
    };
    let length = additions.iter().map(runs).sum::<Option<Expr>>();
    Some(Sum { additions, length: length.map(|own| forms.name(own)) })
}

/// What uses a total in an iteration, in the source's order.
#[derive(Default)]
pub struct Trail {
    pub additions: Vec<(Instruction, usize)>,
    pub stores: Vec<Instruction>,
}

/// For the phi with a number, given all that follows from it. `None` unless an inner loop adds to it, each
/// addition that runs counts, and nothing else uses it but stores of its latest value.
pub fn follow(forms: &Forms, number: usize, members: &FxHashSet<Value>) -> Option<Trail> {
    let (flow, outputs, phi) = (forms.flow, forms.outputs, forms.iteration.phis()[number]);
    let mut trail = Trail::default();
    let (mut before, mut after) = (Vec::new(), Vec::<Value>::new());
    for (at, block) in flow.blocks.iter().enumerate() {
        let mut sum = flow.predecessors[at].first().map_or(phi, |&from| after[from]);
        let mut own =
            block.instructions().filter(|each| members.contains(&each.value())).peekable();
        let join = own.next_if(|each| each.opcode() == Opcode::Phi);
        sum = join.map_or(sum, Instruction::value);
        before.push((join, sum));
        for each in own {
            let operands = each.operands();
            let mut places = (0..operands.len()).filter(|&at| members.contains(&operands[at]));
            let place =
                places.next().filter(|&at| operands[at] == sum && places.next().is_none())?;
            if each.opcode() == Opcode::Store && place == 0 {
                trail.stores.push(each);
                continue;
            }
            trail.additions.push(adds_to(each, place).then_some((each, place))?);
            sum = each.value();
        }
        after.push(sum);
    }
    let is_handed_on = |(from, to): (usize, usize)| match before[to] {
        (Some(join), _) => join.incoming_from(flow.blocks[from]) == Some(after[from]),
        (None, sum) => sum == after[from],
    };
    let total = outputs.next[number];
    let others = outputs.next.iter().enumerate().filter(|(at, _)| *at != number);
    let results = outputs.results.iter().filter(|&&each| each != total);
    let mut outside = others.map(|(_, next)| next).chain(results);
    let is_inner =
        |(each, _): &(Instruction, usize)| flow.loops[flow.position(each.block())].is_some();
    let is_closed = flow.edges(0..flow.blocks.len()).all(is_handed_on)
        && after[flow.position(outputs.call.block())] == total
        && !outside.any(|own| members.contains(own));
    (is_closed && trail.additions.iter().any(is_inner)).then_some(trail)
}

/// Whether an operation adds something to one of its operands.
pub fn adds_to(operation: Instruction, operand: usize) -> bool {
    match (operation.opcode(), operand) {
        (Opcode::FAdd | Opcode::Add, _) | (Opcode::FSub | Opcode::Sub, 0) => true,
        _ => operand == 2 && operation.calls_intrinsic("llvm.fma"),
    }
}

/// What an operand of an addition is if that changes nothing, not even a zero. Of two factors, one has the sign.
pub fn neutral(addition: Instruction, operand: usize) -> Value {
    let is_negative = addition.opcode() == Opcode::FAdd || addition.is_call() && operand == 0;
    if is_negative { addition.ty().float(-0.0) } else { addition.ty().zero() }
}
