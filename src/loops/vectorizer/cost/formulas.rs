//! The cycles for one iteration as a formula in the lengths of its inner loops, for the program to evaluate.

use super::Prices;
use crate::loops::ir::expr::Expr;
use crate::loops::vectorizer::tuning::{LANE_ENTRY, LLVM_LOOP_ENTRY, LLVM_SHORTEST, OVERLAPPED};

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
    /// To set up the addresses of an inner loop.
    fn inner_entry(&self, header: usize, lanes: u32) -> f64 {
        let (all, loops) = (&self.plan.accesses.all, &self.plan.flow.loops);
        let apart = self.far_accesses().filter(|&each| loops[all[each].at] == Some(header));
        LANE_ENTRY
            * f64::from(lanes)
            * apart.filter(|each| !self.followers.contains(each)).count() as f64
    }

    /// The processor overlaps the chain of a loop's first steps with its other runs, for some cycles of
    /// work. Returns how many steps those are, and what each of them takes less.
    pub(super) fn overlap(&self, header: usize, cycles: f64) -> (i64, f64) {
        let free = Self { waits: false, ..self.clone() }.times(Some(header), None)[0];
        ((cycles / free.max(1.0)).max(2.0) as i64, self.times(Some(header), None)[0] - free)
    }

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
            if let Some(lanes) = lanes {
                terms.push((shares[inner] * self.inner_entry(inner, lanes), 1.into()));
            } else if speedup == 1.0 && flow.is_leaf(inner) {
                let (steps, less) = self.overlap(inner, OVERLAPPED);
                terms.push((-shares[inner] * less, trips.clone().lesser(i128::from(steps).into())));
            }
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
