//! Checks a schedule against the SCoP, with exact sets and none of the scheduler's reasoning.
//!
//! Each access gets its time in the source and its time in the schedule. Any two accesses to one
//! element, one of them a write, must keep their order, unless both are steps of one reduction. A packed read happens when its buffer is
//! filled. An accumulator's write reaches memory only when its register tile ends.

#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::expr::{Atom, Expr};
use super::model::{Access, ArrayId, Scop, Statement, StatementId, Storage, common_depth};
use super::reductions::Reduction;
use super::rejection::{Reason, Result};
use super::schedule::{Kernel, Leaf, Level, Tree, Turn};
use crate::isl::{Dim, Map};

/// An access of a leaf to a written array.
struct Event<'a> {
    leaf: &'a Leaf<'a>,
    access: &'a Access,
    /// The read of a kernel's accumulator, which sees the registers and not memory.
    is_in_register: bool,
    /// Whether it is the write or the accumulator's read.
    is_step: bool,
    /// The number of the kernel's loops around it, if not all are.
    packed_at: Option<usize>,
}

struct Verifier<'a, 'c> {
    scop: &'a Scop<'c>,
    carried: RefCell<Carried>,
}

/// The pairs of statements with a dependence in the loop that is the innermost of both.
pub type Carried = BTreeSet<[StatementId; 2]>;

pub fn verify(scop: &Scop, tree: &Tree) -> Result<Carried> {
    let (verifier, leaves) = (Verifier { scop, carried: RefCell::default() }, tree.leaves());
    let mut scheduled: Vec<_> = leaves.iter().map(|leaf| leaf.statement).collect();
    scheduled.sort();
    require(scheduled.into_iter().eq(scop.statement_ids()), || {
        "a statement is missing or repeated".into()
    })?;

    let mut events = Vec::new();
    for leaf in &leaves {
        let counters =
            leaf.levels().into_iter().filter(|level| level.step == 1).map(|level| level.dim);
        let in_kernel = leaf
            .kernel
            .iter()
            .flat_map(|kernel| kernel.axes().map(|axis| axis.dim).chain(kernel.inner.clone()));
        let mut dims: Vec<usize> = counters.chain(in_kernel).collect();
        dims.sort_unstable();
        let is_complete = dims.into_iter().eq(0..scop.statement(leaf.statement).depth());
        require(is_complete, || {
            format!("{} does not have one loop for each counter", leaf.statement)
        })?;
        events.extend(verifier.events(leaf));
    }
    for a in &events {
        for b in
            events.iter().filter(|b| b.access.array == a.access.array && (a.writes() || b.writes()))
        {
            verifier.check_order(a, b)?;
        }
    }
    scop.array_ids().try_for_each(|array| verifier.check_storage(array, &events))?;
    Ok(verifier.carried.take())
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Reason::IllegalSchedule(problem()).into()) }
}

impl Event<'_> {
    fn writes(&self) -> bool {
        self.access.writes()
    }
}

impl<'a, 'c> Verifier<'a, 'c> {
    fn statement(&self, event: &Event) -> &'a Statement<'c> {
        self.scop.statement(event.leaf.statement)
    }

    fn events(&self, leaf: &'a Leaf<'a>) -> Vec<Event<'a>> {
        let statement = self.scop.statement(leaf.statement);
        let accumulator = statement.accumulator().map(|read| &statement.reads[read]);
        let event = |access: &'a Access, is_in_register, packed_at| {
            let mut own = accumulator.into_iter().chain([&statement.write]);
            let is_step = own.any(|each| std::ptr::eq(each, access));
            Event { leaf, access, is_in_register, is_step, packed_at }
        };
        let mut events = vec![event(&statement.write, false, None)];
        let touches = statement.touches.iter().filter(|touch| self.scop.is_ordered(touch.array));
        events.extend(touches.map(|touch| event(touch, false, None)));
        for (index, read) in
            statement.reads.iter().enumerate().filter(|(_, read)| self.scop.is_written(read.array))
        {
            events.push(event(
                read,
                leaf.kernel.is_some() && statement.accumulator() == Some(index),
                None,
            ));
            // The same read may also serve outside the packed operand, so both times count.
            let packed_at = leaf.kernel.and_then(|kernel| packing_depth(statement, kernel, index));
            events.extend(packed_at.map(|depth| event(read, false, Some(depth))));
        }
        events
    }

    /// Keeps the pairs of instances that agree in these expressions.
    fn agreeing(&self, pairs: Map<'c>, a: &Event, b: &Event, values: &[Expr]) -> Map<'c> {
        let [a, b] = [a, b].map(|event| self.image(event, values));
        pairs.intersect(a.then(b.reverse()))
    }

    fn image(&self, event: &Event, values: &[Expr]) -> Map<'c> {
        let depth = self.statement(event).depth();
        self.scop.polyhedra.map(&self.scop.polyhedra.space(depth).universe(), depth, values)
    }

    /// Checks the pairs in which `a` comes first in the source.
    fn check_order(&self, a: &Event, b: &Event) -> Result<()> {
        let (first, second) = (self.statement(a), self.statement(b));
        let reductions = Reduction::of(first).zip(Reduction::of(second));
        let commutes =
            a.is_step && b.is_step && reductions.is_some_and(|(a, b)| a.commutes_with(&b));
        let (before, after) = (first.origin(), second.origin());
        let shared = common_depth(&before.loops, &after.loops);
        let is_text_order = a.leaf.statement < b.leaf.statement;
        if shared == 0 && !is_text_order {
            return Ok(());
        }
        let conflicts = self
            .scop
            .relation(first, a.access)
            .then(self.scop.relation(second, b.access).reverse());
        let [from, to] = [(a, &before), (b, &after)]
            .map(|(event, origin)| self.image(event, &origin.counters[..shared]));
        let instants = self.scop.polyhedra.space(shared).universe();
        for order in instants.clone().pair_with(instants).in_order(0, shared, is_text_order) {
            let pairs =
                conflicts.clone().intersect(from.clone().then(order).then(to.clone().reverse()));
            let name = &self.scop.array(a.access.array).name;
            let problem =
                || format!("{} overtakes {} on {name}", b.leaf.statement, a.leaf.statement);
            require(self.keeps_order(pairs, a, b, commutes)?, problem)?;
        }
        Ok(())
    }

    /// Walks down the tree with the pairs that are still undecided. Those that commute may change
    /// their order, but must still have one.
    fn keeps_order(
        &self,
        mut pairs: Map<'c>,
        a: &Event,
        b: &Event,
        commutes: bool,
    ) -> Result<bool> {
        let mut turns: Vec<(Turn, Turn)> =
            a.leaf.path.iter().copied().zip(b.leaf.path.iter().copied()).collect();
        let kernel = a.leaf.kernel.filter(|_| a.leaf.statement == b.leaf.statement);
        let mut kernel_levels = kernel.map_or(Vec::new(), Kernel::levels);
        if let Some(kernel) = kernel {
            // A write is late, and hidden from all but the accumulator, until its register tile ends.
            let is_hidden = a.writes() && !b.writes() && !b.is_in_register;
            let visible = if is_hidden {
                kernel_levels.len() - kernel.inner.len()
            } else {
                kernel_levels.len()
            };
            kernel_levels.truncate(a.packed_at.or(b.packed_at).unwrap_or(visible));
        }
        turns.extend(kernel_levels.into_iter().map(|level| (Turn::Into(level), Turn::Into(level))));

        let innermost =
            |event: &Event| event.leaf.path.iter().rposition(|turn| matches!(turn, Turn::Into(_)));
        for (index, turn) in turns.into_iter().enumerate() {
            if pairs.is_empty()? {
                return Ok(true);
            }
            let is_shared = [a, b].map(|event| event.leaf.before_threads().map(<[Turn]>::len))
                == [Some(index); 2];
            if is_shared
                && a.leaf.before_threads() == b.leaf.before_threads()
                && !self.stays_in_thread(&pairs, a, b)?
            {
                return Ok(false);
            }
            match turn {
                (Turn::Child(x), Turn::Child(y)) if x != y => return Ok(x < y || commutes),
                (Turn::Into(level), _) => {
                    if !commutes && !self.goes_forwards(&pairs, a, b, level)? {
                        return Ok(false);
                    }
                    let left = self.agreeing(pairs.clone(), a, b, &[level.index()]);
                    if [a, b].map(innermost) == [Some(index); 2] && !pairs.is_subset(&left)? {
                        self.carried.borrow_mut().insert([a.leaf.statement, b.leaf.statement]);
                    }
                    pairs = left;
                }
                _ => {}
            }
        }
        // Within one tile, packing comes before every write.
        Ok(kernel.is_some() && a.packed_at.is_some() || pairs.is_empty()?)
    }

    /// Whether no pair is in two iterations of the loop that threads share.
    fn stays_in_thread(&self, pairs: &Map<'c>, a: &Event, b: &Event) -> Result<bool> {
        let counter = a.leaf.team.map(|fork| Expr::counter(fork.share.dim));
        Ok(pairs.is_subset(&self.agreeing(pairs.clone(), a, b, counter.as_slice()))?)
    }

    fn goes_forwards(&self, pairs: &Map<'c>, a: &Event, b: &Event, level: Level) -> Result<bool> {
        // If no counter falls, no tile does. That spares isl the divisions in most cases.
        let falling = pairs.clone().order_less(Dim::Out, level.dim, Dim::In, level.dim);
        if falling.is_empty()? {
            return Ok(true);
        }
        Ok(falling.is_subset(&self.agreeing(falling.clone(), a, b, &[level.index()]))?)
    }

    /// The model gives a scalar one copy for each iteration of its private loops. Two of those may
    /// share storage only in different runs of the subtree that holds all the scalar's accesses.
    /// Likewise, a register tile has one register for each point, so no two may share an element.
    fn check_storage(&self, array: ArrayId, events: &[Event]) -> Result<()> {
        let events: Vec<&Event> =
            events.iter().filter(|event| event.access.array == array).collect();
        let name = &self.scop.array(array).name;
        let mut writes = events.iter().filter(|event| event.writes());
        writes.try_for_each(|write| {
            require(self.has_distinct_accumulators(write)?, || {
                format!("two lanes share an element of {name}")
            })
        })?;

        let (&Storage::Scalar { private, .. }, Some(first)) =
            (&self.scop.array(array).storage, events.first())
        else {
            return Ok(());
        };
        let shared = |event: &&Event| {
            event.leaf.path.iter().zip(&first.leaf.path).take_while(|(a, b)| a == b).count()
        };
        let around = &first.leaf.path[..events.iter().map(shared).min().unwrap_or(0)];
        let copy_of = |event: &Event| {
            event
                .leaf
                .expansions
                .iter()
                .find(|expansion| expansion.scalar == array)
                .map(|e| e.tiles.clone())
        };
        let tiles = copy_of(first).unwrap_or_default();
        let is_told_apart = |dim| {
            let is_around = |level: &Level| around.contains(&Turn::Into(*level));
            is_around(&Level::point(dim))
                || tiles.iter().any(|tile| tile.dim == dim && is_around(tile))
        };
        // What a thread writes into its own copy stays with that thread.
        let has_copies = |write: &&Event| {
            let Some(fork) = write.leaf.team.filter(|_| write.writes()) else { return true };
            let outside = &write.leaf.expansions[..write.leaf.expansions.len() - fork.expansions];
            let is_inside =
                |event: &&Event| event.leaf.before_threads() == write.leaf.before_threads();
            private > fork.share.dim
                && (outside.iter().any(|each| each.scalar == array) || events.iter().all(is_inside))
        };
        let holds = (0..private).all(is_told_apart)
            && events.iter().all(has_copies)
            && events.iter().all(|event| copy_of(event) == copy_of(first));
        require(holds, || format!("two values of {name} share its storage"))
    }

    fn has_distinct_accumulators(&self, write: &Event) -> Result<bool> {
        let Some(kernel) = write.leaf.kernel else { return Ok(true) };
        let elements = self.scop.relation(self.statement(write), write.access);
        let outer: Vec<Expr> = write.leaf.levels().into_iter().map(Level::index).collect();
        let pairs = self.agreeing(elements.clone().then(elements.reverse()), write, write, &outer);
        for axis in kernel.axes() {
            if !pairs.clone().order_less(Dim::In, axis.dim, Dim::Out, axis.dim).is_empty()? {
                return Ok(false);
            }
        }
        let moves =
            |dim: &usize| write.access.subscripts.iter().any(|s| s.mentions(&Atom::Counter(*dim)));
        Ok(!kernel.inner.iter().any(moves))
    }
}

/// The number of a kernel's loops around the earliest packing of a read.
fn packing_depth(statement: &Statement, kernel: &Kernel, read: usize) -> Option<usize> {
    let is_packed = |operands| statement.reads_of(operands, &[]).contains(&read);
    let tiles = kernel.cache_levels().len();
    let along_rows = kernel.jam.as_ref().is_some_and(|jam| is_packed(&jam.packed));
    let before_lanes = tiles - usize::from(kernel.lane.tile.is_some());
    along_rows.then_some(before_lanes).or(is_packed(&kernel.lane.packed).then_some(tiles))
}
