//! Lets phis that pass one value along share one scalar, so that their copies disappear.
//!
//! ```text
//! s = 0;                                       becomes    s = 0;
//! for (k...) { t = s;                                     for (k...)
//!   for (l...) { u = t; if (c) u = t + x; t = u; }          for (l...)
//!   s = t; }                                                  if (c) s = s + x;
//! ```
//!
//! This is the coalescing of a register allocator. Two scalars may share storage if neither is set
//! while the other is live, except to a copy. Liveness is taken after forwarding, which moves reads.

use std::collections::{HashMap, HashSet};

use super::pending::Pending;
use super::{Access, ArrayId, Assignment, Invariants, Node, common_depth};
use crate::isl::Result;
use crate::llvm::Block;

/// Statements in source order, each with where it runs.
pub type Positioned<'c> = Vec<(Pending<'c>, Assignment<'c>)>;

/// Where a scalar is written: on the edges into a block.
pub struct Home {
    pub block: Block,
    /// For the last value of a loop, the blocks that leave it. Empty for a phi.
    pub exiting: Vec<Block>,
}

pub struct Coalescer<'a, 'c> {
    pub invariants: &'a Invariants,
    pub homes: HashMap<ArrayId, Home>,
    pub placed: Positioned<'c>,
}

impl<'c> Coalescer<'_, 'c> {
    /// Returns the statements, and the scalars that are no longer written on all edges into one block.
    pub fn run(mut self) -> Result<(Vec<Assignment<'c>>, Vec<ArrayId>)> {
        let live: HashMap<ArrayId, HashSet<Block>> =
            self.homes.keys().map(|&scalar| (scalar, self.live_in(scalar))).collect();
        let mut leader: HashMap<ArrayId, ArrayId> = self.homes.keys().map(|&id| (id, id)).collect();
        for [a, b] in self.candidates() {
            let (Some(&a), Some(&b)) = (leader.get(&a), leader.get(&b)) else { continue };
            let class: Vec<ArrayId> =
                leader.keys().copied().filter(|id| [a, b].contains(&leader[id])).collect();
            if a != b && !self.ties_iterations(&class) && !self.interferes(&class, &live) {
                leader.extend(class.into_iter().map(|id| (id, a.min(b))));
            }
        }

        let mut statements: Vec<Assignment> = self.placed.drain(..).map(|(_, each)| each).collect();
        for statement in &mut statements {
            for access in statement.reads.iter_mut().chain([&mut statement.write]) {
                access.array = *leader.get(&access.array).unwrap_or(&access.array);
            }
        }
        let is_idle = |each: &Assignment| {
            leader.contains_key(&each.write.array) && copied(each) == Some(each.write.array)
        };
        let mut changed: Vec<ArrayId> =
            statements.extract_if(.., |each| is_idle(each)).map(|idle| idle.write.array).collect();
        changed.extend(leader.iter().filter(|(id, first)| id != first).map(|(_, &first)| first));
        Ok((join_twins(statements)?, changed))
    }

    /// The two ends of each copy, and the targets of twins, as on both edges of a rotated loop's latch.
    fn candidates(&self) -> Vec<[ArrayId; 2]> {
        let mut pairs = Vec::new();
        for (index, (assignment, statement)) in self.placed.iter().enumerate() {
            pairs.extend(copied(statement).map(|source| [source, statement.write.array]));
            let twins = self.placed[..index].iter().filter(|(earlier, twin)| {
                earlier.place.block == assignment.place.block
                    && !statement.reads.is_empty()
                    && computes_the_same(twin, statement)
            });
            pairs.extend(twins.map(|(_, twin)| [twin.write.array, statement.write.array]));
        }
        pairs
    }

    /// The blocks at whose start a scalar's value is yet to be read.
    fn live_in(&self, scalar: ArrayId) -> HashSet<Block> {
        let readers = self.placed.iter().filter(|(_, each)| reads(each, scalar));
        let mut pending: Vec<Block> = readers.flat_map(|(each, _)| each.blocks.clone()).collect();
        let (home, mut live) = (&self.homes[&scalar], HashSet::new());
        // A read on the way out of the loop comes after the write there.
        pending.retain(|block| !home.exiting.contains(block));
        while let Some(block) = pending.pop() {
            if block != home.block && live.insert(block) {
                pending.extend(
                    block.predecessors().into_iter().filter(|&from| self.invariants.contains(from)),
                );
            }
        }
        live
    }

    /// Whether one scalar would join sums that start afresh in each iteration of some loop.
    fn ties_iterations(&self, class: &[ArrayId]) -> bool {
        let all = self.placed.iter().map(|(_, each)| each);
        let users: Vec<&Assignment> = all
            .filter(|each| each.accesses().any(|access| class.contains(&access.array)))
            .collect();
        let private = users.iter().map(|each| common_depth(&each.loops, &users[0].loops)).min();
        let starts_sum = |start: &&Assignment| {
            let is_inside = |each: &&Assignment| {
                each.depth() > start.depth() && each.loops.starts_with(&start.loops)
            };
            Some(start.depth()) > private
                && !class.iter().any(|&scalar| reads(start, scalar))
                && users.iter().any(is_inside)
        };
        users.iter().any(starts_sum)
    }

    fn interferes(&self, class: &[ArrayId], live: &HashMap<ArrayId, HashSet<Block>>) -> bool {
        let is_copy = |each: &Assignment| {
            class.contains(&each.write.array)
                && copied(each).is_some_and(|from| class.contains(&from))
        };
        let homes = || class.iter().map(|id| &self.homes[id]);
        let distinct: HashSet<(Block, &[Block])> =
            homes().map(|home| (home.block, &home.exiting[..])).collect();
        let mut writes = self.placed.iter().enumerate();
        distinct.len() < class.len()
            || writes.any(|(index, (write, statement))| {
                let set = statement.write.array;
                if !class.contains(&set) || is_copy(statement) {
                    return false;
                }
                let is_spoilt = |(later, reader): &(Pending, Assignment)| {
                    // A guard is evaluated anew by each statement, and also off the path that it guards.
                    let mut tested = reader.reads_of(reader.guard.as_slice(), &[]).into_iter();
                    let is_tested = !is_copy(reader)
                        && tested.any(|read| class.contains(&reader.reads[read].array));
                    // Liveness does not see what reads on the same edge, or just after the loop that it leaves.
                    let is_next = later.position == write.position
                        || later.leaves_to == Some(self.homes[&set].block)
                            && later.blocks.contains(&write.place.block);
                    is_tested
                        || is_next
                            && class.iter().any(|&other| other != set && reads(reader, other))
                };
                let is_live = |other: &ArrayId| {
                    let (own, theirs) = (&self.homes[&set], &self.homes[other]);
                    let is_just_set = own.exiting.is_empty()
                        && write.blocks.iter().any(|from| theirs.exiting.contains(from));
                    live[other].contains(&own.block) || own.block == theirs.block && is_just_set
                };
                class.iter().any(|other| *other != set && is_live(other))
                    || self.placed[index + 1..].iter().any(is_spoilt)
            })
    }
}

fn reads(statement: &Assignment, scalar: ArrayId) -> bool {
    statement.reads.iter().any(|read| read.array == scalar)
}

/// The array that a statement's value is read from as it is.
fn copied(statement: &Assignment) -> Option<ArrayId> {
    let Node::Read(read) = *statement.node(statement.value) else { return None };
    Some(statement.reads[read].array)
}

fn computes_the_same(a: &Assignment, b: &Assignment) -> bool {
    (&a.loops, &a.nodes, &a.reads, a.guard, a.value)
        == (&b.loops, &b.nodes, &b.reads, b.guard, b.value)
        && a.opaque.is_empty()
        && b.opaque.is_empty()
}

/// Makes one statement of two that do the same to one scalar in different iterations.
fn join_twins(mut statements: Vec<Assignment>) -> Result<Vec<Assignment>> {
    let conflicts = |a: &Assignment, b: &Assignment| {
        let meets =
            |x: &Access| b.all_accesses().any(|y| x.array == y.array && (x.writes() || y.writes()));
        a.all_accesses().any(meets)
    };
    let mut index = 0;
    while index < statements.len() {
        let later = &statements[index];
        let nearest = statements[..index].iter().rposition(|earlier| conflicts(earlier, later));
        if let Some(at) = nearest
            && later.write.is_scalar()
            && statements[at].write == later.write
            && computes_the_same(&statements[at], later)
            && statements[at].domain.clone().intersect(later.domain.clone()).is_empty()?
        {
            let domain = statements.remove(index).domain;
            statements[at].domain = domain.union(statements[at].domain.clone()).simplify()?;
        } else {
            index += 1;
        }
    }
    Ok(statements)
}
