//! Gives a statement other counters than its loops have in the source.

use super::{Extent, LoopId, Node, Statement};
use crate::loops::expr::{Atom, Expr};
use crate::loops::polyhedra::Polyhedra;

/// Where the instances of such a statement come in the source's order.
#[derive(Clone)]
pub struct Origin {
    pub loops: Vec<LoopId>,
    /// The source's counters, in terms of the statement's own.
    pub counters: Vec<Expr>,
}

impl<'c> Statement<'c> {
    /// `new` has each new counter in terms of the old ones, and `old` is its inverse. The private loops
    /// of each scalar must stay among themselves.
    pub fn reindexed(
        &self,
        polyhedra: &Polyhedra<'c>,
        loops: Vec<LoopId>,
        new: &[Expr],
        old: Vec<Expr>,
    ) -> Self {
        let rewrite = |expr: &mut Expr| {
            *expr = expr.replace(&|atom| {
                if let Atom::Counter(dim) = atom { Some(old[*dim].clone()) } else { None }
            });
        };
        let mut moved = self.clone();
        let accesses = moved.reads.iter_mut().chain([&mut moved.write]).chain(&mut moved.touches);
        for access in accesses.filter(|access| access.alignment.is_some()) {
            access.subscripts.iter_mut().chain(&mut access.only_if).for_each(rewrite);
            match &mut access.extent {
                Extent::Elements(count) => rewrite(count),
                Extent::Bytes { offset, length } => [offset, length].into_iter().for_each(rewrite),
                Extent::Whole => {}
            }
        }
        for node in &mut moved.nodes {
            if let Node::Index(expr, _) = node {
                rewrite(expr);
            }
        }
        let domain = polyhedra.map(&self.domain, self.depth(), new).range().coalesce();
        Self {
            domain,
            loops,
            origin: Some(Origin { loops: self.loops.clone(), counters: old }),
            ..moved
        }
    }

    /// Its loops and its counters in the source.
    pub fn origin(&self) -> Origin {
        let counters = (0..self.depth()).map(Expr::counter).collect();
        self.origin.clone().unwrap_or(Origin { loops: self.loops.clone(), counters })
    }
}
