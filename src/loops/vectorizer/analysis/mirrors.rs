//! Totals that inner loops add to, and that are kept in memory as well.
//!
//! ```text
//! for (i...) for (k...) if (near(i, k)) *pairs = ++count;
//! ```
//!
//! No lane knows the running total. So those stores get its first value, and the last one is stored after
//! the groups, if it is another.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::distances::may_meet;
use super::forms::Forms;
use super::plan::Plan;
use super::recurrences::dependents;
use super::sums;
use crate::llvm::{Instruction, Opcode};
use crate::loops::vectorizer::obstacle::Result;

pub struct Mirror {
    pub phi: usize,
    /// They have one invariant address.
    pub stores: Vec<Instruction>,
}

/// Changes their stores.
pub fn detach(forms: &Forms) -> Vec<Mirror> {
    let all = Vec::from_iter((0..forms.outputs.next.len()).filter_map(|phi| find(forms, phi)));
    for Mirror { phi, stores } in &all {
        stores.iter().for_each(|store| store.set_operand(0, forms.outputs.initial[*phi]));
    }
    all
}

fn find(forms: &Forms, number: usize) -> Option<Mirror> {
    let (flow, phi) = (forms.flow, forms.iteration.phis()[number]);
    let members = dependents(forms, phi);
    let is_store = |each: &Instruction| each.opcode() == Opcode::Store;
    members.iter().filter_map(|each| each.as_instruction()).find(is_store)?;
    let sums::Trail { additions, stores } = sums::follow(forms, number, &members)?;
    let address = stores.iter().map(|store| store.operand(1)).all_equal_value().ok()?;

    // The blocks after which the iteration may end with no such store.
    let storing = FxHashSet::from_iter(stores.iter().map(|store| flow.position(store.block())));
    let (mut pending, mut open) =
        (vec![flow.position(forms.outputs.call.block())], FxHashSet::default());
    while let Some(at) = pending.pop() {
        if open.insert(at) && !storing.contains(&at) {
            pending.extend(&flow.predecessors[at]);
        }
    }
    let is_stored = |&(addition, _): &(Instruction, usize)| {
        let mut later = std::iter::successors(Some(addition), |each| each.next());
        !open.contains(&flow.position(addition.block())) || later.any(|own| stores.contains(&own))
    };
    (forms.iteration.is_invariant(address) && additions.iter().all(is_stored))
        .then_some(Mirror { phi: number, stores })
}

/// Fails if anything else may touch one.
pub fn check(plan: &Plan) -> Result<()> {
    let (accesses, orders) = (&plan.accesses, &plan.dependences.orders);
    for Mirror { stores, .. } in &plan.mirrors {
        for own in stores.iter().map(|store| accesses.numbers[store]) {
            let meets = |&other: &usize| {
                let [a, b] = [own, other].map(|each| &accesses.all[each]);
                let is_beside = a.private.is_some() && a.private == b.private;
                !stores.contains(&b.instruction)
                    && (is_beside && may_meet(a, b, true)
                        || orders.contains(&[own, other])
                        || orders.contains(&[other, own]))
            };
            if let Some(other) = (0..accesses.all.len()).find(meets) {
                return Err(accesses.dependence(&plan.forms, own, other));
            }
        }
    }
    Ok(())
}
