//! The values that counters have after their loops, as in a pointer that runs on through a nest.

use super::{Evolution, Given, is_manageable};
use crate::llvm::{Block, Loop, Value};
use crate::loops::frontend::Obligation;
use crate::loops::ir::expr::{Atom, Condition, Expr};

impl Evolution<'_> {
    /// A value's description at a use: each loop that has ended by then has its last counter.
    pub(super) fn seen_from(
        &self,
        value: Value,
        mut described: Given<Expr>,
        user: Block,
    ) -> Option<Given<Expr>> {
        let Some(definition) = self.invariants.definition(value) else { return Some(described) };
        let visible = self.common_depth(definition.block(), user);
        for ended in self.forest.around(definition.block()) {
            let depth = self.common_depth(ended.header(), ended.header());
            if described.depth() <= visible {
                break;
            }
            if described.depth() == depth {
                let last = self.last_counter(ended)?;
                let close = |expr: &Expr| {
                    expr.replace(&|atom| (*atom == Atom::Counter(depth - 1)).then(|| last.clone()))
                };
                let obligations = described.obligations.into_iter();
                described = Given {
                    value: Some(close(&described.value)).filter(is_manageable)?,
                    obligations: obligations
                        .map(|each| Obligation { expr: close(&each.expr), ..each })
                        .collect(),
                };
            }
        }
        Some(described)
    }

    /// The counter in the iteration that leaves the loop. The loop's own test has the obligations.
    pub(super) fn last_counter(&self, of: Loop) -> Option<Expr> {
        if let Some(known) = self.last_counters.borrow().get(&of) {
            return known.clone();
        }
        self.last_counters.borrow_mut().insert(of, None);
        let &(exiting, exit) = self.exits.get(&of)?;
        let latches =
            of.header().predecessors().into_iter().filter(|&from| self.forest.contains(of, from));
        if exiting != of.header() && !latches.eq([exiting]) {
            return None;
        }
        let (_, leaves) = self.branches(exiting)?.value.into_iter().find(|(to, _)| *to == exit)?;
        let counter = Atom::Counter(self.common_depth(exiting, exiting) - 1);
        let last = only_test(&leaves, &counter)
            .or_else(|| first_to_hold(&leaves, &counter, &self.first_counter(of))?);
        self.last_counters.borrow_mut().insert(of, last.clone());
        last
    }
}

/// The first value from `first` on for which a condition holds. The inner `None` means never.
fn first_to_hold(condition: &Condition, counter: &Atom, first: &Expr) -> Option<Option<Expr>> {
    let at =
        |expr: &Expr, value: &Expr| expr.replace(&|atom| (atom == counter).then(|| value.clone()));
    let (Condition::NonNegative(expr) | Condition::Zero(expr)) = condition else {
        let Condition::Any(parts) = condition else { return None };
        let firsts = parts.iter().map(|part| first_to_hold(part, counter, first));
        return Some(
            firsts.collect::<Option<Vec<_>>>()?.into_iter().flatten().reduce(Expr::lesser),
        );
    };
    let (slope, rest) = (expr.slope(counter)?.as_constant()?, at(expr, &0.into()));
    match condition {
        Condition::NonNegative(_) if slope > 0 => {
            Some(Some(first.clone().greater(-rest.floor(i64::try_from(slope).ok()?))))
        }
        Condition::NonNegative(_) => {
            at(expr, first).as_constant().filter(|&value| value < 0).map(|_| None)
        }
        _ => None,
    }
}

/// The same for the only test of a loop, which is assumed to end.
fn only_test(condition: &Condition, counter: &Atom) -> Option<Expr> {
    let Condition::Zero(expr) = condition else { return None };
    let slope = expr.slope(counter)?.as_constant().filter(|&slope| slope != 0)?;
    expr.replace(&|atom| (atom == counter).then(|| 0.into())).divided(-slope)
}
