//! Makes an assignment of each store, and of each write to a scalar that another one needs.

use std::collections::HashMap;

use super::coalescing::{Coalescer, Home, Positioned};
use super::demotion::demote;
use super::domains::BlockDomain;
use super::forward::Tree;
use super::interiors::Interiors;
use super::invariants::Hoisting;
use super::obligation::Given;
use super::pending::{Pending, Phi, Scalar, Source};
use super::scalars::AssignmentBuilder;
use super::{
    Access, AccessKind, Array, ArrayId, Assignment, LiveOut, LoopId, Node, NodeId, ScalarKind,
    Storage, common_depth, results, windows,
};
use crate::llvm::Loop;
use crate::loops::ir::expr::{Expr, Interval};
use crate::loops::limits;
use crate::loops::rejection::{Reason, Result};

pub struct Built<'c> {
    /// A loop that the source does not have is listed as the one around it.
    pub loops: Vec<Loop>,
    pub arrays: Vec<Array>,
    pub statements: Vec<Assignment<'c>>,
    pub results: Vec<LiveOut>,
    pub padded: Vec<(ArrayId, Interval)>,
}

impl<'c> AssignmentBuilder<'_, 'c> {
    pub fn build(mut self) -> Result<Built<'c>> {
        for &writer in &self.memory.writers {
            match (self.domains.subregion_of(writer), self.memory.element(writer)) {
                (Some(index), _) => drop(self.scalar(Scalar::Outputs(index))?),
                (None, None) => drop(self.scalar(Scalar::Saved(writer))?),
                (None, Some(_)) => self.pending.push_back(Pending::at(
                    self.domains,
                    writer,
                    Source::Value(writer.operand(0)),
                    None,
                )),
            }
        }
        for presumption in &self.region.presumptions {
            // Another branch may have taken it into a subregion.
            if self.domains.subregion_of(presumption.branch).is_none() {
                self.scalar(Scalar::Test(presumption.branch, presumption.outcome))?;
            }
        }
        let results = self.results()?;

        let mut placed = Positioned::new();
        while let Some(assignment) = self.pending.pop_front() {
            if placed.len() == limits::STORES {
                return Err(Reason::TooLarge("statements").into());
            }
            if !assignment.place.domain.is_empty()? {
                placed.push((assignment.clone(), self.statement(assignment)?));
            }
        }
        placed.sort_by_key(|(assignment, _)| (assignment.position, assignment.rank));
        let (mut statements, coalesced) =
            Coalescer { invariants: self.evolution.invariants, homes: self.homes(), placed }
                .run()?;
        for (index, array) in self.arrays.iter().enumerate() {
            if matches!(array.storage, Storage::Scalar { kind: ScalarKind::Phi, .. })
                && !coalesced.contains(&ArrayId(index))
            {
                demote(ArrayId(index), &mut statements);
            }
        }
        self.order_around_stalls(&mut statements);
        let mut built = Built {
            loops: self.domains.loops.clone(),
            arrays: self.arrays,
            statements,
            results,
            padded: Vec::new(),
        };
        built.expand_blocks(self.polyhedra, self.evolution, self.domains, self.obligations);
        let Self { polyhedra, evolution, domains, memory, .. } = self;
        built.split_borders(&Interiors { polyhedra, evolution, domains, memory })?;
        windows::centre(self.polyhedra, &mut built.statements)?;
        built.split_swapped_tables(self.polyhedra, &self.memory.swapped_tables)?;
        built.separate_swaps(&self.memory.cells);
        built.privatize_scalars();
        Ok(built)
    }

    fn homes(&self) -> HashMap<ArrayId, Home> {
        let home = |(scalar, &array): (&Scalar, _)| {
            let (block, exiting) = match *scalar {
                Scalar::Phi(phi) if self.evolution.invariants.contains(phi.of.block()) => {
                    (phi.of.block(), Vec::new())
                }
                Scalar::Last(_, LoopId(ended)) => {
                    (self.domains.ends[ended].exit, self.domains.ends[ended].exiting.clone())
                }
                _ => return None,
            };
            Some((array, Home { block, exiting }))
        };
        self.scalars.iter().filter_map(home).collect()
    }

    /// A stall writes other memory. If every statement reads that, none can overtake it.
    fn order_around_stalls(&mut self, statements: &mut [Assignment]) {
        for &stall in &self.evolution.invariants.stalls {
            let place = BlockDomain {
                position: self.domains.positions[&stall],
                ..self.domains.of(stall).clone()
            };
            self.obligations.stall(place, stall);
            let mut accesses = self.memory.accesses(stall).unwrap_or_default().iter();
            let is_elsewhere = |access: &&Given<Access>| {
                matches!(self.arrays[access.value.array.0].storage, Storage::Elsewhere)
            };
            let Some(write) = accesses.find(is_elsewhere) else { continue };
            let read = Access { kind: AccessKind::Read, ..write.value.clone() };
            for statement in statements.iter_mut().filter(|each| !each.opaque.contains(&read)) {
                statement.opaque.push(read.clone());
            }
        }
    }

    fn results(&mut self) -> Result<Vec<LiveOut>> {
        let (invariants, mut results) = (self.evolution.invariants, Vec::new());
        for phi in results::exit_phis(self.region) {
            results.push(LiveOut::Phi(phi, self.scalar(Scalar::Phi(Phi::whole(phi)))?.array));
        }
        for instruction in results::escaping(self.task.analyses, invariants, self.region) {
            results.push(match invariants.hoisting(instruction.value()) {
                Some(Hoisting::Settled) => LiveOut::Hoisted(instruction),
                _ => LiveOut::Value(instruction, self.scalar(Scalar::Result(instruction))?.array),
            });
        }
        Ok(results)
    }

    fn statement(&mut self, assignment: Pending<'c>) -> Result<Assignment<'c>> {
        let mut tree = Tree::build(self, &assignment)?;
        if let Some(Scalar::Phi(phi)) = assignment.scalar
            && self.reads_earlier_phi(&tree, phi)
        {
            let (scalar, source) = (
                Some(Scalar::Next(phi, assignment.position)),
                Source::Aside(phi, assignment.position),
            );
            self.pending.push_back(Pending { rank: None, scalar, ..assignment.clone() });
            tree = Tree::build(self, &Pending { source, ..assignment.clone() })?;
        }
        let Pending { place, origin, scalar, .. } = assignment;
        let mut write = match scalar {
            Some(scalar) => self.scalar(scalar)?,
            None => self.obligations.rely_on(
                self.memory.element(origin).expect("the store runs"),
                &place,
                origin,
            ),
        };
        // Whichever way the tests go, one of a phi's writes runs.
        let is_sure = tree.guard.is_none() || matches!(scalar, Some(Scalar::Phi(_)));
        write.kind = if is_sure { AccessKind::MustWrite } else { AccessKind::MayWrite };
        let Tree { mut nodes, reads, guard, mut value, opaque, uses, forwarded } = tree;
        if let Some(Scalar::Test(_, false)) = scalar {
            nodes.push(Node::Not(value));
            value = NodeId(nodes.len() - 1);
        }
        let BlockDomain { loops, domain, .. } = place;
        Ok(Assignment {
            loops,
            domain,
            nodes,
            reads,
            guard,
            value,
            write,
            opaque,
            uses,
            forwarded,
            border: None,
            is_test: matches!(scalar, Some(Scalar::Test(..))),
            source: origin,
        })
    }

    /// The phis of a block change all at once, but their statements run one after another.
    fn reads_earlier_phi(&self, tree: &Tree, phi: Phi) -> bool {
        let is_earlier =
            |other: &Phi| other.of.block() == phi.of.block() && other.rank() < phi.rank();
        self.scalars.iter().any(|(scalar, &array)| {
            tree.reads.iter().any(|read| read.array == array)
                && matches!(scalar, Scalar::Phi(other) if is_earlier(other))
        })
    }
}

impl Built<'_> {
    /// A new loop, which is known to the user as another.
    pub(super) fn copy_loop(&mut self, of: LoopId) -> LoopId {
        self.loops.push(self.loops[of.0]);
        LoopId(self.loops.len() - 1)
    }

    /// A definition dominates its uses. So in each iteration of a loop that contains all accesses
    /// to a scalar, the scalar is written before it is read.
    fn privatize_scalars(&mut self) {
        let mut shared = HashMap::<ArrayId, &[LoopId]>::new();
        for statement in &self.statements {
            for access in statement.accesses() {
                let loops = shared.entry(access.array).or_insert(&statement.loops);
                *loops = &loops[..common_depth(loops, &statement.loops)];
            }
        }
        for (id, loops) in shared {
            if let Storage::Scalar { private, kind, .. } = &mut self.arrays[id.0].storage
                && !matches!(kind, ScalarKind::ExitPhi | ScalarKind::ReadOnly(_))
            {
                *private = loops.len();
            }
        }
        for statement in &mut self.statements {
            for access in statement.reads.iter_mut().chain([&mut statement.write]) {
                if let Storage::Scalar { private, .. } = self.arrays[access.array.0].storage {
                    access.subscripts = Expr::counters(private);
                }
            }
        }
    }
}
