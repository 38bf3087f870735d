//! Compares a new tree with the source's: what changed, and at which sizes that pays.

use super::kernels::gathers;
use super::profile::Profile;
use super::scope::Scope;
use super::tree::{Kernel, Leaf, Level, Tree, Turn};
use super::tuning::{
    MIN_CHAIN, MIN_EXPANDED_STEPS, MIN_KERNEL_WORK, MIN_TAPS, MIN_TILED_WORK, MIN_TRIPS, MIN_WAVE,
    MIN_WORK, ROW_STRIP,
};
use crate::loops::model::{Risk, Scop, StatementId, common_depth};

/// Least values for products of the lengths of one statement's loops, as the source numbers them.
pub struct Demand {
    pub statement: StatementId,
    pub products: Vec<(Vec<usize>, i128)>,
}

/// What was done, in the words of the remark.
pub fn changes(profile: &Profile, tree: &Tree) -> Vec<String> {
    let leaves = tree.leaves();
    let mut changes = Vec::new();
    let mut note = |change: String| {
        if !changes.contains(&change) {
            changes.push(change);
        }
    };
    if leaves.iter().any(|leaf| !leaf.expansions.is_empty()) {
        note("scalars expanded".into());
    }
    if leaves.iter().any(|leaf| leaves.iter().any(|other| is_split(profile, leaf, other))) {
        note("loops split".into());
    }
    for leaf in &leaves {
        if !counters(leaf).is_sorted() {
            note("loops interchanged".into());
        }
        if is_tiled(leaf) {
            note("loops tiled".into());
        }
        if leaf.levels().iter().any(|level| level.step == ROW_STRIP) {
            note(format!("{ROW_STRIP} iterations at a time"));
        }
    }
    leaves.iter().filter_map(|leaf| leaf.kernel).map(describe).for_each(note);
    changes
}

/// Whether LLVM is likely to leave the original's loops scalar: it must load their bounds or their
/// arrays anew after each store, or test for errors in them.
pub fn is_obstructed(scop: &Scop) -> bool {
    scop.preloads.iter().any(|preload| {
        preload.overwritten_by.iter().any(|&array| scop.array(array).base().is_some())
    }) || scop.assumptions.invalid.iter().any(|(risk, ..)| *risk == Risk::Error)
        || scop.assumptions.polynomial.iter().any(|(each, ..)| each.risk == Risk::Error)
}

fn describe(kernel: &Kernel) -> String {
    let packed = match kernel.axes().map(|axis| axis.packed.len()).sum() {
        0 => String::new(),
        1 => " with 1 packed operand".into(),
        count => format!(" with {count} packed operands"),
    };
    format!("{}x{} register kernel{packed}", kernel.rows(), kernel.lane.width)
}

/// Whether a leaf is tiled for the cache, and not just for its expanded scalars.
fn is_tiled(leaf: &Leaf) -> bool {
    let is_strip =
        |level: &Level| leaf.expansions.iter().any(|expansion| expansion.tiles.contains(level));
    leaf.levels().iter().any(|level| level.step > ROW_STRIP && !is_strip(level))
}

/// The counters of the loops around a leaf, without the loops over tiles.
fn counters(leaf: &Leaf) -> Vec<usize> {
    leaf.levels().iter().filter(|level| level.step == 1).map(|level| level.dim).collect()
}

/// Whether two statements share fewer loops than in the source.
fn is_split(profile: &Profile, a: &Leaf, b: &Leaf) -> bool {
    let shared = a.path.iter().zip(&b.path).take_while(|(a, b)| a == b);
    let loops =
        shared.filter(|(turn, _)| matches!(turn, Turn::Into(Level { step: 1, .. }))).count();
    a.statement != b.statement
        && loops < common_depth(&profile.work(a.statement).loops, &profile.work(b.statement).loops)
}

/// The sizes that the cost model took for granted, for the heaviest statement that it moved.
pub fn demand(profile: &Profile, tree: &Tree) -> Demand {
    let leaves = tree.leaves();
    let is_moved = |leaf: &Leaf| {
        leaf.kernel.is_some()
            || leaf
                .levels()
                .iter()
                .map(|level| level.dim)
                .ne(0..profile.work(leaf.statement).loops.len())
    };
    let weight = |leaf: &Leaf| {
        (
            is_moved(leaf),
            profile.work(leaf.statement).trips.iter().product::<f64>() as u128,
            leaf.kernel.is_some(),
        )
    };
    let leaf = leaves.iter().max_by_key(|leaf| weight(leaf)).expect("a nest has a statement");
    let trips = &profile.work(leaf.statement).trips;
    // The model has seen the true length of a loop that is short by construction.
    let at_least = |dims: Vec<usize>, least: i128| {
        let most: f64 = dims.iter().map(|&dim| trips[dim]).product();
        (dims, least.min((most as i128 + 1) / 2))
    };

    let least_work = if is_tiled(leaf) { MIN_TILED_WORK } else { MIN_WORK };
    let mut products = vec![((0..trips.len()).collect(), least_work)];
    match leaf.kernel {
        Some(kernel) => {
            let dims = kernel.axes().map(|axis| axis.dim).chain(kernel.inner.iter().copied());
            products.push(at_least(dims.collect(), MIN_KERNEL_WORK));
            let work = profile.work(leaf.statement);
            let is_chain = kernel.jam.is_none() && gathers(work, kernel, &Scope::default());
            let is_inner_sum =
                kernel.inner[0].checked_sub(1).is_some_and(|outer| !work.write().varies.has(outer));
            let least_steps = if is_chain || !work.stages.is_empty() {
                MIN_CHAIN
            } else if is_inner_sum {
                MIN_TAPS
            } else if !leaf.expansions.is_empty() {
                MIN_EXPANDED_STEPS
            } else {
                MIN_TRIPS
            };
            products.push(at_least(kernel.inner.clone(), least_steps));
            products.extend(
                kernel.axes().map(|axis| {
                    at_least(vec![axis.dim], MIN_TRIPS.max(i128::from(axis.width) / 2))
                }),
            );
        }
        None => {
            let innermost =
                counters(leaf).last().copied().into_iter().chain(trips.len().checked_sub(1));
            products.extend(innermost.map(|dim| at_least(vec![dim], 2 * MIN_TRIPS)));
            let is_wavefront = profile.work(leaf.statement).is_wavefront;
            products.extend(is_wavefront.then(|| (vec![trips.len() - 1], MIN_WAVE)));
        }
    }
    for &stage in profile.work(leaf.statement).stages.iter().rev() {
        for (dims, _) in &mut products {
            dims.retain(|&dim| dim != stage);
            dims.iter_mut().for_each(|dim| *dim -= usize::from(*dim > stage));
        }
    }
    products.retain(|(dims, _)| !dims.is_empty());
    Demand { statement: leaf.statement, products }
}
