//! What the program can cheaply tell of a shape: its work, its extents, and whether a stride is a
//! large power of two.

use itertools::Itertools;

use crate::loops::ir::expr::{Atom, Expr};
use crate::loops::search::cost::profile::Profile;
use crate::loops::search::cost::tuning::CONFLICTING_STRIDE;
use crate::loops::search::cost::work::Work;

/// Atoms in an extent or a stride, for the program to evaluate it.
const SIZE: usize = 8;

/// Extents, sizes of arrays and strides: of each, only so many.
const COUNTS: [usize; 3] = [8, 3, 3];

/// The first is the work. The misalignment of the strides is among them, and is also returned apart.
pub fn of<'p>(sources: impl Iterator<Item = &'p Profile>) -> (Vec<Expr>, Option<Expr>) {
    let instances = |work: &Work| work.trips.iter().product::<f64>();
    let works = sources.flat_map(Profile::works).filter(|work| !work.is_ignored);
    let works: Vec<&Work> = works.sorted_by(|a, b| instances(b).total_cmp(&instances(a))).collect();
    let Some(heaviest) = works.first() else { return (vec![1.into()], None) };
    let is_cheap = |each: &Expr| each.as_constant().is_none() && each.size() <= SIZE;

    let lengths = works.iter().flat_map(|work| &work.lengths);
    let extents = lengths.map(|each| each.clone() - each.constant_term()).filter(is_cheap);
    let sizes = heaviest.streams().map(|stream| product(heaviest, |dim| stream.varies.has(dim)));
    let slopes = heaviest.streams().flat_map(|stream| {
        (0..heaviest.depth()).filter_map(|dim| stream.offset.as_ref()?.slope(&Atom::Counter(dim)))
    });
    let strides = slopes.filter(|each| each.depth() == 0 && each.degree() == 1).filter(is_cheap);
    let remainders = strides.unique().take(COUNTS[2]).map(|each| each.modulo(CONFLICTING_STRIDE));
    let all = [product(heaviest, |_| true)].into_iter().chain(extents.unique().take(COUNTS[0]));
    let all = all.chain(sizes.filter(|each| each.degree() > 1).unique().take(COUNTS[1]));
    let misalignment = remainders.reduce(Expr::lesser);
    (all.chain(misalignment.clone()).unique().collect(), misalignment)
}

fn product(work: &Work, counts: impl Fn(usize) -> bool) -> Expr {
    let factor = |dim: usize| {
        let length = &work.lengths[dim];
        let variable = length.clone() - length.constant_term();
        match variable.terms().count() {
            _ if length.size() > SIZE => Expr::from(work.trips[dim] as i128),
            0 => length.clone(),
            1 if (0..=2).contains(&length.constant_term()) => variable,
            // As one atom, it is not multiplied out.
            _ => length.clone().greater(0.into()),
        }
    };
    (0..work.depth()).filter(|&dim| counts(dim)).map(factor).fold(1.into(), |all, each| all * each)
}
