//! The lanes that touch an element anyway, whether or not they make some access to it.
//!
//! ```text
//! if (a[i] < 0) a[i] = 0;
//! ```
//!
//! No other thread can be writing what a lane reads. So the store may be a whole vector, in which the
//! other lanes keep their old values. That is much faster where masked stores are slow or missing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::Access;
use super::plan::Plan;

/// For each contiguous access under a mask: a block above it with more lanes, which all touch its element.
pub fn find(plan: &Plan) -> FxHashMap<usize, usize> {
    let (flow, all) = (plan.flow, &plan.accesses.all);
    let key = |access: &Access| (access.family, access.offset, access.bytes);
    let is_contiguous = |&each: &usize| {
        all[each].private.is_none() && plan.patterns[each].direction(all[each].bytes).is_some()
    };
    let contiguous = Vec::from_iter((0..all.len()).filter(is_contiguous));
    // What each path from a block touches, before it starts or ends a step of a loop.
    let mut ahead = vec![FxHashSet::default(); flow.blocks.len()];
    for access in contiguous.iter().map(|&each| &all[each]) {
        ahead[access.at].insert(key(access));
    }
    for at in (1..flow.blocks.len()).rev() {
        let is_beside = |to: usize| to > at && flow.loops[to] == flow.loops[at];
        let own = |&to: &usize| if is_beside(to) { ahead[to].clone() } else { Default::default() };
        let later = flow.successors[at].iter().map(own).reduce(|a, b| &a & &b);
        ahead[at].extend(later.unwrap_or_default());
    }
    let cover = |&each: &usize| {
        let at = all[each].at;
        let above = std::iter::successors(Some(at), |&below| {
            (below > 0 && !flow.is_header(below)).then(|| flow.parents[below])
        });
        let above = Vec::from_iter(above);
        let top = above.iter().rposition(|&block| ahead[block].contains(&key(&all[each])))?;
        let has_more = above[..top].iter().any(|&block| plan.divergence.has_own_mask[block]);
        has_more.then_some((each, above[top]))
    };
    contiguous.iter().filter_map(cover).collect()
}
