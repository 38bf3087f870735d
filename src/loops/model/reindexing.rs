//! Gives a statement other counters than its loops have in the source.

use super::{Extent, LoopId, Node, Scop, Statement, Storage};
use crate::isl::Dim;
use crate::loops::expr::{Atom, Condition, Expr};
use crate::loops::polyhedra::Polyhedra;

/// Where the instances of such a statement come in the source's order.
#[derive(Clone)]
pub struct Origin {
    pub loops: Vec<LoopId>,
    /// The source's counters, in terms of the statement's own.
    pub counters: Vec<Expr>,
    pub stages: Vec<Stage>,
}

/// A counter that the source has not. It numbers runs of `size` values of some expression.
#[derive(Clone, Copy)]
pub struct Stage {
    pub dim: usize,
    pub size: i64,
}

impl Scop<'_> {
    /// Gives each statement a new loop at `dim`, with `size` values of its place in each iteration. The
    /// scalars that were private to the loop at `dim` are then private to that one too. Stages are added
    /// from the outermost.
    pub fn add_stages(&mut self, dim: usize, places: &[Expr], size: i64) {
        let staged = self.statements.iter().zip(places);
        self.statements = staged.map(|(each, place)| each.staged(self, dim, place, size)).collect();
        for id in self.array_ids() {
            let is_used = self.accesses_to(id).next().is_some();
            if let Storage::Scalar { private, .. } = &mut self.arrays[id.0].storage {
                *private += usize::from(is_used && *private > dim);
            }
        }
    }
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
        let domain = polyhedra.map(&self.domain, self.depth(), new).range().coalesce();
        Self { domain, loops, ..self.rewritten(&old) }
    }

    fn staged(&self, scop: &Scop<'c>, dim: usize, place: &Expr, size: i64) -> Self {
        let old = (0..self.depth()).map(|each| Expr::counter(each).deeper(dim));
        let mut staged = self.rewritten(&old.collect::<Vec<_>>());
        for access in staged.reads.iter_mut().chain([&mut staged.write]) {
            if let Storage::Scalar { private, .. } = scop.array(access.array).storage
                && private > dim
            {
                access.subscripts = (0..=private).map(Expr::counter).collect();
            }
        }
        let within = place.deeper(dim) - Expr::counter(dim) * i128::from(size);
        let bounds = Condition::all([within.clone().at_least(0), within.below(i128::from(size))]);
        let points = self.domain.clone().insert_dims(Dim::Out, dim, 1);
        staged.domain = points.intersect(scop.polyhedra.set(&bounds, self.depth() + 1));
        staged.loops.insert(dim, self.loops[dim]);
        staged.origin.iter_mut().for_each(|origin| origin.stages.push(Stage { dim, size }));
        staged
    }

    /// With each counter replaced, but the domain and the loops as they were.
    fn rewritten(&self, old: &[Expr]) -> Self {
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
        let mut origin = self.origin();
        origin.counters.iter_mut().for_each(rewrite);
        Self { origin: Some(origin), ..moved }
    }

    pub fn stages(&self) -> &[Stage] {
        self.origin.as_ref().map_or(&[], |origin| &origin.stages)
    }

    /// Its loops and its counters in the source.
    pub fn origin(&self) -> Origin {
        let counters = (0..self.depth()).map(Expr::counter).collect();
        self.origin.clone().unwrap_or(Origin {
            loops: self.loops.clone(),
            counters,
            stages: Vec::new(),
        })
    }
}
