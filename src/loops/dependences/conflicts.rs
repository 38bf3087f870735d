//! The pairs of instances that touch one element, where one of the two writes it.
//!
//! Accesses whose subscripts differ only by constants have one *pattern*. Most pairs of accesses
//! are told apart by those constants, with the ZIV and GCD tests of Goff, Kennedy and Tseng,
//! "Practical dependence testing" (1991). isl is asked about the others, once for each pair of
//! patterns and each difference. So a sweep over 200 fields costs it no more than a sweep over one.

use std::cell::RefCell;
use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use crate::isl::{Map, Result};
use crate::loops::ir::expr::{Atom, Expr, gcd};
use crate::loops::ir::{
    Access, AccessKind, ArrayId, Body, Extent, Location, Scop, StatementId, Use,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RelationId(usize);

/// Two accesses that meet. The first is a write.
pub struct Conflict<'u> {
    /// The bodies that make them.
    pub owners: [usize; 2],
    pub uses: [&'u Use<'u>; 2],
    pub relation: RelationId,
}

pub struct Conflicts<'s, 'c> {
    pub scop: &'s Scop<'c>,
    table: RefCell<Table<'c>>,
}

/// An access to any array, without its constants, with the first statement that has its domain.
type Pattern = (StatementId, Access<()>);

#[derive(Default)]
struct Table<'c> {
    patterns: IndexSet<Pattern>,
    /// For two patterns: in each dimension, what the difference of the constants must be a multiple
    /// of.
    moduli: FxHashMap<[usize; 2], Vec<i128>>,
    /// For two patterns and such a difference. `None` where they never meet.
    relations: IndexMap<([usize; 2], Vec<i128>), Option<Relation<'c>>>,
}

struct Relation<'c> {
    pairs: Map<'c>,
    distance: Option<Vec<i128>>,
}

struct Reference<'u> {
    owner: usize,
    usage: Use<'u>,
    pattern: usize,
    constants: Vec<i128>,
}

impl<'s, 'c> Conflicts<'s, 'c> {
    pub fn new(scop: &'s Scop<'c>) -> Self {
        Self { scop, table: RefCell::default() }
    }

    /// Visits each conflict among some bodies of statements once. An array that is only read has
    /// none.
    pub fn visit<E: From<crate::isl::Exhausted>>(
        &self,
        bodies: &[(StatementId, &Body)],
        mut visit: impl FnMut(Conflict) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut by_array = BTreeMap::<ArrayId, Vec<Reference>>::new();
        for (owner, &(statement, body)) in bodies.iter().enumerate() {
            for usage in
                body.uses().into_iter().filter(|each| self.scop.is_ordered(each.access.array))
            {
                let (pattern, constants) = self.pattern(statement, usage.access);
                by_array.entry(usage.access.array).or_default().push(Reference {
                    owner,
                    usage,
                    pattern,
                    constants,
                });
            }
        }
        for members in by_array.values() {
            for (at, write) in
                members.iter().enumerate().filter(|(_, each)| each.usage.access.writes())
            {
                let others = members
                    .iter()
                    .enumerate()
                    .filter(|&(other, each)| other >= at || !each.usage.access.writes());
                for (_, other) in others {
                    if let Some(relation) = self.relation(write, other)? {
                        visit(Conflict {
                            owners: [write.owner, other.owner],
                            uses: [&write.usage, &other.usage],
                            relation,
                        })?;
                    }
                }
            }
        }
        Ok(())
    }

    /// From the instances of a conflict's write to those of its other access, whichever comes first.
    pub fn pairs(&self, id: RelationId) -> Map<'c> {
        self.read(id, |relation| relation.pairs.clone())
    }

    /// The difference of their counters, if all pairs have the same.
    pub fn distance(&self, id: RelationId) -> Option<Vec<i128>> {
        self.read(id, |relation| relation.distance.clone())
    }

    fn read<T>(&self, id: RelationId, read: impl FnOnce(&Relation<'c>) -> T) -> T {
        read(self.table.borrow().relations[id.0].as_ref().expect("the accesses meet"))
    }

    fn pattern(&self, statement: StatementId, access: &Access) -> (usize, Vec<i128>) {
        let pattern = Access {
            array: ArrayId(0),
            kind: AccessKind::Read,
            subscripts: access
                .subscripts
                .iter()
                .map(|each| each.clone() - each.constant_term())
                .collect(),
            extent: access.extent.clone(),
            only_if: access.only_if.clone(),
            ty: (),
            location: Location::Scalar,
        };
        let (index, _) = self
            .table
            .borrow_mut()
            .patterns
            .insert_full((self.scop.first_alike(statement), pattern));
        (index, access.subscripts.iter().map(Expr::constant_term).collect())
    }

    fn relation(&self, a: &Reference, b: &Reference) -> Result<Option<RelationId>> {
        let Table { patterns, moduli, relations } = &mut *self.table.borrow_mut();
        let pair = [a.pattern, b.pattern];
        let [(from, first), (to, second)] = pair.map(|index| &patterns[index]);
        let difference = || a.constants.iter().zip(&b.constants).map(|(a, b)| a - b);
        let moduli = moduli.entry(pair).or_insert_with(|| self::moduli(first, second));
        let is_apart = |(by, &modulus): (i128, &i128)| by.checked_rem(modulus).unwrap_or(by) != 0;
        if difference().zip(moduli.iter()).any(is_apart) {
            return Ok(None);
        }
        let key = (pair, Vec::from_iter(difference()));
        if !relations.contains_key(&key) {
            let mut moved = first.clone();
            moved
                .subscripts
                .iter_mut()
                .zip(difference())
                .for_each(|(at, by)| *at = at.clone() + by);
            let elements = |id: StatementId, access: &Access<()>| {
                let statement = self.scop.statement(id);
                access.relation(&self.scop.polyhedra, &statement.domain, statement.depth())
            };
            let pairs = elements(*from, &moved).then(elements(*to, second).reverse());
            let depth = self.scop.statement(*from).depth();
            let distance =
                (a.pattern == b.pattern).then(|| distance(first, depth, &key.1)).flatten();
            relations
                .insert(key.clone(), (!pairs.is_empty()?).then_some(Relation { pairs, distance }));
        }
        let (index, _, relation) = relations.get_full(&key).expect("it was just made");
        Ok(relation.as_ref().map(|_| RelationId(index)))
    }
}

fn moduli(a: &Access<()>, b: &Access<()>) -> Vec<i128> {
    let modulus = |dim: usize| {
        let is_exact = |access: &Access<()>| match access.extent {
            Extent::Elements(_) => dim + 1 < access.subscripts.len() || access.is_one_element(),
            _ => false,
        };
        let [(first, in_first), (second, in_second)] =
            [a, b].map(|access| access.subscripts[dim].split());
        let parts = in_first.into_values().chain(in_second.into_values()).chain([first - second]);
        let factors = parts.flat_map(|part| Vec::from_iter(part.terms().map(|(_, factor)| factor)));
        if is_exact(a) && is_exact(b) { factors.fold(0, gcd) } else { 1 }
    };
    (0..a.subscripts.len()).map(modulus).collect()
}

/// The strong SIV test: each counter is alone in some subscript.
fn distance(access: &Access<()>, depth: usize, difference: &[i128]) -> Option<Vec<i128>> {
    let along = |dim: usize| {
        access.subscripts.iter().zip(difference).find_map(|(subscript, by)| {
            let step = subscript.step(dim).filter(|&step| step != 0)?;
            let rest = subscript.clone() - Expr::counter(dim) * step;
            (!rest.any(&|atom| matches!(atom, Atom::Counter(_)))).then(|| by / step)
        })
    };
    (0..depth).map(along).collect::<Option<_>>().filter(|_| access.is_one_element())
}
