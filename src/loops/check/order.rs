//! Follows pairs of instances down a schedule, to see which of the two runs first.
//!
//! A packed read happens when its buffer is filled. A promoted write reaches memory only when its
//! register tile ends.

use std::cell::RefCell;
use std::collections::HashMap;

use super::verdict::require;
use crate::isl::{Map, Set};
use crate::loops::dependences::{Conflict, Conflicts, RelationId};
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::ir::{Body, Leaf, LoopKind, Mapping, Scop, StatementId, Turn, Use, common_depth};
use crate::loops::rejection::Result;

/// A leaf, with its accesses in the source's counters.
pub struct Site<'s> {
    pub leaf: Leaf<'s>,
    pub body: Body,
}

/// What a schedule must do for pairs of instances of two leaves.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ordering {
    /// The depth and the filter of each.
    pub ends: [(usize, Condition); 2],
    pub loops: Vec<SharedLoop>,
    /// Whether either may run first, though not both at once.
    pub commutes: bool,
    /// Whether it is enough that they are in the same iteration of all those loops.
    pub may_tie: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SharedLoop {
    indices: [Expr; 2],
    tile: i64,
    is_serial: bool,
}

/// The pairs of a relation, or of its reverse, that the source runs in this order: by so many
/// common loops, and perhaps within one iteration of those.
type Pairs = (RelationId, bool, usize, bool);

pub struct Checker<'k, 's, 'c> {
    pub scop: &'s Scop<'c>,
    conflicts: &'k Conflicts<'s, 'c>,
    pub sites: Vec<Site<'k>>,
    verdicts: RefCell<HashMap<(Pairs, Ordering), bool>>,
    tests: RefCell<HashMap<(Condition, usize), Set<'c>>>,
}

impl<'s> Site<'s> {
    pub fn of(scop: &Scop, leaf: Leaf<'s>) -> Self {
        let mut body = leaf.slice.body(scop);
        leaf.mappings().for_each(|mapping| mapping.apply(&mut body));
        Self { leaf, body }
    }

    pub fn statement(&self) -> StatementId {
        self.leaf.slice.statement
    }

    /// Where on its path the accumulators are promoted.
    pub fn promotion(&self) -> Option<usize> {
        self.leaf.path.iter().position(|turn| turn.mapping() == Some(&Mapping::Promoted))
    }

    /// Where on its path a read is first packed.
    fn packing(&self, usage: &Use) -> Option<usize> {
        self.leaf.path.iter().position(|turn| {
            let Some(Mapping::Packed(nodes)) = turn.mapping() else { return false };
            self.body
                .reads_of(nodes, &[])
                .into_iter()
                .any(|read| std::ptr::eq(&self.body.reads[read], usage.access))
        })
    }
}

impl<'k, 's, 'c> Checker<'k, 's, 'c> {
    pub fn new(conflicts: &'k Conflicts<'s, 'c>, sites: Vec<Site<'k>>) -> Self {
        Self {
            scop: conflicts.scop,
            conflicts,
            sites,
            verdicts: RefCell::default(),
            tests: RefCell::default(),
        }
    }

    pub fn check_conflicts(&self) -> Result<()> {
        let bodies: Vec<_> = self.sites.iter().map(|site| (site.statement(), &site.body)).collect();
        self.conflicts.visit(&bodies, |Conflict { owners: [a, b], uses, relation }| {
            self.check_order(relation, false, [a, b], uses)?;
            self.check_order(relation, true, [b, a], [uses[1], uses[0]])
        })
    }

    /// Checks the pairs in which the first access comes first in the source.
    fn check_order(
        &self,
        relation: RelationId,
        is_reversed: bool,
        owners: [usize; 2],
        uses: [&Use; 2],
    ) -> Result<()> {
        let [first, second] = owners.map(|owner| &self.sites[owner]);
        let [a, b] = [first, second].map(Site::statement);
        let shared = common_depth(&self.scop.statement(a).loops, &self.scop.statement(b).loops);
        let stores = [
            first.leaf.slice.stores[uses[0].stores[0]],
            second.leaf.slice.stores[uses[1].stores[1]],
        ];
        // A leaf runs its own stores in their order.
        let is_text_order = owners[0] != owners[1] && (a, stores[0]) < (b, stores[1]);
        if shared == 0 && !is_text_order {
            return Ok(());
        }
        let path = first.leaf.shared(&second.leaf);
        let mut ends = vec![(path.len(), owners[0] < owners[1])];
        if owners[0] == owners[1] {
            let is_hidden = !uses[1].access.writes() && !uses[1].is_accumulator;
            ends.extend(first.promotion().filter(|_| is_hidden).map(|at| (at, false)));
            ends.extend(first.packing(uses[0]).map(|at| (at, true)));
            ends.extend(first.packing(uses[1]).map(|at| (at, false)));
        }
        for (end, may_tie) in ends {
            let commutes = uses[0].commutes_with(uses[1]);
            let ordering = Ordering {
                commutes,
                may_tie: may_tie || commutes,
                ..self.ordering(owners, &path[..end])
            };
            // Leaves that differ only in their filters often pass together.
            let unfiltered = Ordering {
                ends: ordering.ends.clone().map(|(depth, _)| (depth, true.into())),
                ..ordering.clone()
            };
            let pairs = (relation, is_reversed, shared, is_text_order);
            let holds = self.orders(pairs, unfiltered)? || self.orders(pairs, ordering)?;
            require(holds, || {
                format!("{b} overtakes {a} on {}", self.scop.array(uses[0].access.array).name)
            })?;
        }
        Ok(())
    }

    fn orders(&self, pairs: Pairs, ordering: Ordering) -> Result<bool> {
        let key @ ((relation, is_reversed, shared, is_text_order), _) = &(pairs, ordering);
        if let Some(&known) = self.verdicts.borrow().get(key) {
            return Ok(known);
        }
        let (all, mut holds) = (self.conflicts.pairs(*relation), true);
        for part in
            if *is_reversed { all.reverse() } else { all }.in_order(0, *shared, *is_text_order)
        {
            holds = holds && self.keeps(part, &key.1)?;
        }
        self.verdicts.borrow_mut().insert(key.clone(), holds);
        Ok(holds)
    }

    /// That the bands on a path run the instances of one leaf before those of another.
    pub fn ordering(&self, owners: [usize; 2], path: &[Turn]) -> Ordering {
        let slices = owners.map(|owner| self.sites[owner].leaf.slice);
        let loops = path.iter().filter_map(Turn::band).map(|band| SharedLoop {
            indices: slices.map(|slice| band.index.of(slice.statement).clone()),
            tile: band.tile,
            is_serial: band.kind == LoopKind::Serial,
        });
        let ends = slices
            .map(|slice| (self.scop.statement(slice.statement).depth(), slice.filter.clone()));
        Ordering { ends, loops: loops.collect(), commutes: false, may_tie: false }
    }

    pub fn keeps(&self, pairs: Map<'c>, ordering: &Ordering) -> Result<bool> {
        // A pair is one point: the counters of the first instance, and then those of the second.
        let [(before, first), (after, second)] = &ordering.ends;
        let later = |expr: &Expr| expr.substitute(&Expr::counters(before + after)[*before..]);
        let such = |pairs: &Set<'c>, test: Condition| {
            let mut known = self.tests.borrow_mut();
            let set = known
                .entry((test, before + after))
                .or_insert_with_key(|(test, dims)| self.scop.polyhedra.set(test, *dims));
            pairs.clone().intersect(set.clone())
        };
        let mut pairs =
            such(&pairs.wrap().flatten(), Condition::all([first.clone(), second.map(&later)]));
        for SharedLoop { indices: [a, b], tile, is_serial } in &ordering.loops {
            if pairs.is_empty()? {
                return Ok(true);
            }
            let [a, b] = [a.clone(), later(b)];
            let [first, second] = [&a, &b].map(|index| index.clone().floor(*tile));
            let falls = |a: &Expr, b: &Expr| {
                such(&pairs, b.clone().below(a.clone())).is_empty().map(|is_empty| !is_empty)
            };
            // If no index falls, no tile does. That spares isl the divisions in most cases.
            let may_fall = || match (a.as_floor(), b.as_floor()) {
                (Some((a, size)), Some((b, same))) if size == same => falls(a, b),
                _ if *tile > 1 => falls(&a, &b),
                _ => Ok(true),
            };
            if (!is_serial || !ordering.commutes) && may_fall()? && falls(&first, &second)?
                || !is_serial && falls(&second, &first)?
            {
                return Ok(false);
            }
            pairs = such(&pairs, first.equals(second));
        }
        Ok(ordering.may_tie || pairs.is_empty()?)
    }
}
