//! Decides by enumeration what the checker and the dependences decide with isl, in a SCoP without
//! parameters.

use std::collections::HashMap;

use itertools::Itertools;

use crate::loops::ir::expr::{Atom, Expr};
use crate::loops::ir::{ArrayId, Leaf, LoopKind, Schedule, Scop, StatementId, Turn};

/// One store of one instance.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Event {
    pub statement: StatementId,
    pub store: usize,
    pub point: Vec<i128>,
}

impl Event {
    fn counter(&self, atom: &Atom) -> i128 {
        if let Atom::Counter(dim) = atom {
            self.point[*dim]
        } else {
            unreachable!("it has no parameters")
        }
    }

    pub fn value(&self, expr: &Expr) -> i128 {
        expr.evaluate(&|atom| self.counter(atom))
    }

    /// The number of the one leaf that runs it.
    pub fn leaf(&self, leaves: &[Leaf]) -> Option<usize> {
        let runs = |Leaf { slice, .. }: &Leaf| {
            slice.statement == self.statement
                && slice.stores.contains(&self.store)
                && slice.filter.holds(&|atom| self.counter(atom))
        };
        leaves.iter().positions(runs).exactly_one().ok()
    }

    fn precedes(&self, other: &Self, leaves: &[Leaf]) -> bool {
        let (Some(a), Some(b)) = (self.leaf(leaves), other.leaf(leaves)) else { return false };
        for band in leaves[a].shared(&leaves[b]).iter().filter_map(Turn::band) {
            let [first, second] = [self, other].map(|each| each.value(&band.value(each.statement)));
            if first != second {
                return first < second && band.kind == LoopKind::Serial;
            }
        }
        (a, self.store) < (b, other.store)
    }
}

/// The pairs that touch one element, where one of the two writes it, each in the source's order.
pub fn conflicts(scop: &Scop) -> Vec<[Event; 2]> {
    let mut users = HashMap::<(ArrayId, Vec<i128>), Vec<(Event, bool)>>::new();
    for (statement, own) in scop.statement_ids().zip(&scop.statements) {
        let points = scop.polyhedra.points(&own.domain, &[]).expect("the quota suffices");
        for (point, (store, each)) in
            points.into_iter().cartesian_product(own.body.stores.iter().enumerate())
        {
            let event = Event { statement, store, point };
            for access in each.reads.iter().map(|&read| &own.body.reads[read]).chain([&each.write])
            {
                let element = access.subscripts.iter().map(|at| event.value(at)).collect();
                users
                    .entry((access.array, element))
                    .or_default()
                    .push((event.clone(), access.writes()));
            }
        }
    }
    let source = Schedule::of(scop);
    let (leaves, pairs) =
        (source.leaves(), users.values().flat_map(|all| all.iter().cartesian_product(all)));
    let ordered = pairs.filter(|(a, b)| (a.1 || b.1) && a.0.precedes(&b.0, &leaves));
    ordered.map(|(a, b)| [a.0.clone(), b.0.clone()]).unique().collect()
}

pub fn is_legal(conflicts: &[[Event; 2]], schedule: &Schedule) -> bool {
    let leaves = schedule.leaves();
    conflicts.iter().all(|[a, b]| a.precedes(b, &leaves))
}
