//! The cycles for one iteration as a formula in the lengths of its inner loops, for the program to evaluate.

use super::Prices;
use crate::loops::ir::expr::Expr;
use crate::loops::vectorizer::tuning::{LLVM_LOOP_ENTRY, LLVM_SHORTEST};

/// A sum of products.
#[derive(Clone)]
pub struct Formula(Vec<(f64, Expr)>);

impl Formula {
    /// Times a factor, with coefficients that are rounded to integers.
    pub fn scaled(&self, factor: f64) -> Expr {
        self.0.iter().map(|(own, lengths)| lengths.clone() * (own * factor).round() as i128).sum()
    }
}

impl Prices<'_> {
    /// Of the original, or of a whole group.
    pub fn formula(&self, header: Option<usize>, lanes: Option<u32>) -> Formula {
        let flow = self.plan.flow;
        let shares =
            if lanes.is_some() { &self.frequencies.group } else { &self.frequencies.scalar };
        let mut terms = vec![(self.times(header, lanes)[0], Expr::from(1))];
        for inner in flow.headers().filter(|&each| flow.loops[flow.parents[each]] == header) {
            let Some(trips) = self.plan.forms.known_trips(inner) else {
                terms.push((shares[inner] * self.loop_time(inner, lanes), 1.into()));
                continue;
            };
            let speedup = if lanes.is_none() { self.speedup(inner) } else { 1.0 };
            let mut lengths = vec![(1.0 / speedup, trips.clone())];
            if speedup > 1.0 {
                lengths.push((1.0 - 1.0 / speedup, trips.lesser(LLVM_SHORTEST.into())));
                terms.push((shares[inner] * LLVM_LOOP_ENTRY, 1.into()));
            }
            for (time, inside) in self.formula(Some(inner), lanes).0 {
                terms.extend(lengths.iter().map(|(share, length)| {
                    (shares[inner] * share * time, inside.clone() * length.clone())
                }));
            }
        }
        Formula(terms)
    }
}
