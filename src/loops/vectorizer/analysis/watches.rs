//! The tests of accesses whose addresses follow from data. If one fails, the group's stores are taken back,
//! and the original goes on from the group's first iteration.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::forms::{Reading, partition};
use super::plan::Plan;
use crate::loops::ir::expr::{Expr, Interval, gcd};

/// Above every address.
const END_OF_MEMORY: i128 = 1 << 60;

pub struct Watch {
    /// The part of the address that is not invariant, without a common factor.
    pub subject: Expr,
    /// The subject must be in the first, and in none of the others.
    pub allowed: Option<Interval>,
    pub forbidden: Vec<Interval>,
}

/// For each load that comes first among those of its block with one subject.
pub fn find(plan: &mut Plan) -> FxHashMap<usize, Watch> {
    let mut watches = IndexMap::<_, (usize, Watch)>::new();
    let mut loads = plan.dependences.watched.clone();
    loads.sort_keys();
    for (load, ranges) in
        loads.into_iter().filter(|(load, _)| plan.is_made(*load)).collect::<Vec<_>>()
    {
        let (access, forms) = (&plan.accesses.all[load], &mut plan.forms);
        let [moving, fixed] = partition(&access.whole, |_| true);
        let factor = moving.terms().fold(0, |all, (_, own)| gcd(all, own)).max(1);
        let subject = moving.divided(factor).expect("it divides all");
        let key = (access.at, plan.phases.of(access.instruction.value()), subject.clone());
        let new = || (load, Watch { subject, allowed: None, forbidden: Vec::new() });
        let (_, watch) = watches.entry(key).or_insert_with(new);
        // The values of the subject for which the load starts in a range.
        let starts = |Interval { first, last }: Interval| Interval {
            first: (first - fixed.clone() + (factor - 1)).floor(factor as i64),
            last: (last - fixed.clone()).floor(factor as i64),
        };
        let (root, slack) = (&plan.accesses.roots[access.root], i128::from(access.bytes - 1));
        if plan.iteration.is_invariant(access.address.base)
            && root.accesses.iter().all(|&each| !plan.accesses.all[each].is_write)
        {
            // An array lies in one gap between those that are written.
            let (base, mut gap) = (
                forms.number(access.address.base, Reading::Signed),
                [0, END_OF_MEMORY].map(Expr::from),
            );
            for Interval { first, last } in ranges {
                let is_below = last.clone().below(base.clone());
                gap[0] =
                    forms.name(is_below.clone().select(last + 1, 0.into()).greater(gap[0].clone()));
                gap[1] = forms
                    .name(is_below.select(END_OF_MEMORY.into(), first - 1).lesser(gap[1].clone()));
            }
            let own = starts(Interval { first: gap[0].clone(), last: gap[1].clone() - slack });
            let Interval { first, last } =
                watch.allowed.take().map_or(own.clone(), |known| known.within(own));
            watch.allowed = Some(Interval { first: forms.name(first), last: forms.name(last) });
            continue;
        }
        for range in ranges {
            let own = starts(Interval { first: range.first - slack, last: range.last });
            match watch.forbidden.iter_mut().find(|known| {
                known.first.is_parallel_to(&own.first) && known.last.is_parallel_to(&own.last)
            }) {
                Some(known) => {
                    *known = Interval {
                        first: known.first.clone().lesser(own.first),
                        last: known.last.clone().greater(own.last),
                    }
                }
                None => watch.forbidden.push(own),
            }
        }
    }
    let confined =
        plan.privates.iter().flat_map(|own| own.confined.iter().map(move |&each| (own, each)));
    let confined = confined.filter(|&(_, each)| plan.is_made(each)).map(|(private, each)| {
        let access = &plan.accesses.all[each];
        let last = private.bytes.clone() - i128::from(access.bytes);
        let subject = access.whole.clone() - private.start.clone();
        (
            each,
            Watch {
                subject,
                allowed: Some(Interval { first: 0.into(), last }),
                forbidden: Vec::new(),
            },
        )
    });
    watches.into_values().chain(confined).collect()
}
