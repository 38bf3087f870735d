//! What must be taken back if a group gives up, so that the original can do its iterations.

use rustc_hash::FxHashSet;

use super::phases::{Mode, mode};
use super::plan::Plan;
use crate::llvm::Instruction;

impl Plan<'_> {
    /// Whether the first group shows for all that some scratch is written before it is read.
    pub fn verifies_first(&self) -> bool {
        (0..self.privates.len())
            .any(|each| self.privates[each].scratch.is_some() && self.is_steady(each))
    }

    /// Whether a store may stay, since nothing reads it and the original will make it again.
    pub fn is_repeatable(&self, store: usize) -> bool {
        let (all, root) = (&self.accesses.all, self.accesses.all[store].root);
        self.watches.is_empty()
            && !self.dependences.orders.iter().flatten().any(|&each| each == store)
            && self.accesses.roots[root].accesses.iter().all(|&each| all[each].is_write)
    }

    /// Whether a group can give up before an inner loop with nothing to take back.
    pub fn may_leave_before(&self, header: usize) -> bool {
        let is_earlier = |number: usize| {
            let access = &self.accesses.all[number];
            self.is_made(number)
                && access.is_write
                && access.private.is_none()
                && access.at < header
        };
        self.banded.is_none()
            && self.phases.of_entry(header) == 0
            && self.flow.around(header).count() == 1
            && !(0..self.accesses.all.len()).any(is_earlier)
    }

    /// The shared stores that may come before a place at which a group gives up.
    pub fn logged_stores(&self, is_first: bool) -> FxHashSet<usize> {
        let (all, is_first) = (&self.accesses.all, is_first || !self.verifies_first());
        let made = || (0..all.len()).filter(|&number| self.is_made(number));
        let may_give_up = |&number: &usize| {
            let is_tracked = all[number].is_tracked && !all[number].is_write;
            self.watches.contains_key(&number) && (is_first || !self.is_repeated(number))
                || is_tracked
                    && all[number].private.is_some_and(|array| is_first || !self.is_steady(array))
        };
        let place = |each: Instruction| (self.phases.of(each.value()), self.forms.order[&each]);
        let unbounded = self.sums().filter(|(_, own)| own.length.is_none());
        let exits = unbounded.flat_map(|(_, own)| &own.additions).map(|&(each, _)| each);
        let exits = exits.chain(made().filter(may_give_up).map(|number| all[number].instruction));
        let Some(last) = exits.max_by_key(|&each| place(each)) else { return FxHashSet::default() };
        let outermost =
            |each: Instruction| self.flow.around(self.flow.position(each.block())).last();
        let precedes = |&store: &usize| {
            let (store, phase) = (all[store].instruction, place(last).0);
            let repeats = mode(phase) != Mode::Vector
                || outermost(last).is_some() && outermost(last) == outermost(store);
            place(store) < place(last) || place(store).0 == phase && repeats
        };
        made()
            .filter(|&number| all[number].is_write && all[number].private.is_none())
            .filter(|store| precedes(store) && !self.is_repeatable(*store))
            .collect()
    }
}
