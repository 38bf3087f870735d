//! Shares the outermost loops that carry no dependence among threads.
//!
//! Each element still sees the same operations in the same order, so the bits do not change.

use super::profile::Profile;
use super::scope::Scope;
use super::tree::{Leaf, Level, Share, Tree};
use super::tuning::{MIN_SHARED_TRIPS, MIN_SHARED_WORK};
use crate::loops::dependences::Sign;
use crate::loops::model::{Node, Scop, Statement, StatementId};

pub struct Sharer<'a, 'c> {
    pub scop: &'a Scop<'c>,
    pub profile: &'a Profile,
    pub any_size: bool,
}

impl Sharer<'_, '_> {
    pub fn tree(&self, tree: &Tree, scope: &Scope) -> Tree {
        let shared = |share| Tree::Threads(share, Box::new(tree.clone()));
        match tree {
            Tree::Sequence(children) => {
                Tree::Sequence(children.iter().map(|child| self.tree(child, scope)).collect())
            }
            Tree::Expand(expansions, body) => {
                let mut inside = scope.clone();
                inside.expansions.extend(expansions.iter().cloned());
                Tree::Expand(expansions.clone(), Box::new(self.tree(body, &inside)))
            }
            Tree::Loop(level, body) => self.share(tree, *level, scope).map_or_else(
                || self.tree(body, &scope.inside(&[*level])).inside(&[*level]),
                shared,
            ),
            Tree::Kernel(kernel) => {
                let work = self.profile.work(kernel.statement);
                let length = |share: &Share| scope.extent(share.dim, work.trips[share.dim]);
                let axes = kernel.axes().map(|axis| Level { dim: axis.dim, step: axis.width });
                let shares = axes.filter_map(|level| self.share(tree, level, scope));
                let longest = shares.reduce(|a, b| if length(&b) > length(&a) { b } else { a });
                longest.map_or_else(|| tree.clone(), shared)
            }
            Tree::Statement(_) | Tree::Threads(..) => tree.clone(),
        }
    }

    fn share(&self, tree: &Tree, Level { dim, step }: Level, scope: &Scope) -> Option<Share> {
        let leaves = tree.leaves();
        let group: Vec<StatementId> = leaves.iter().map(|leaf| leaf.statement).collect();
        let extents = |leaf: &Leaf| {
            let trips = self.profile.work(leaf.statement).trips.iter().enumerate();
            trips.map(|(dim, &trips)| scope.extent(dim, trips)).collect::<Vec<f64>>()
        };
        let instances = |leaf: &Leaf| extents(leaf).iter().product::<f64>();
        let heaviest = leaves.iter().max_by(|a, b| instances(a).total_cmp(&instances(b)))?;
        let trips = extents(heaviest)[dim] / step as f64;
        let is_large = trips >= MIN_SHARED_TRIPS && instances(heaviest) >= MIN_SHARED_WORK as f64;
        let is_legal =
            scope.live(self.profile, &group).iter().all(|each| each.signs[dim] == Sign::Zero)
                && group.iter().all(|&id| runs_anywhere(self.scop.statement(id)))
                && group.iter().all(|&id| self.has_own_storage(id, &group, dim, scope));
        if !is_legal || !(is_large || self.any_size && trips > 1.0) {
            return None;
        }
        let work = self.profile.work(heaviest.statement);
        let cap = |dim: usize| {
            let known = (!work.unknown.has(dim)).then_some(work.trips[dim] as i64);
            (dim, known.into_iter().chain(scope.tile(dim)).min())
        };
        let lengths = scope.free(work.loops.len()).into_iter().map(cap).collect();
        let least = if self.any_size { 0 } else { MIN_SHARED_WORK };
        Some(Share { dim, heaviest: heaviest.statement, lengths, least })
    }

    /// Whether a scalar that a statement writes has a copy for each thread.
    fn has_own_storage(
        &self,
        id: StatementId,
        group: &[StatementId],
        dim: usize,
        scope: &Scope,
    ) -> bool {
        let written = self.scop.statement(id).write.array;
        self.profile.scalars.iter().filter(|scalar| scalar.id == written).all(|scalar| {
            let is_inside = scalar.users.iter().all(|user| group.contains(user));
            scalar.private > dim && (is_inside || scope.expansion(written).is_some())
        })
    }
}

/// Whether a statement has no call that could tell one thread from another.
fn runs_anywhere(statement: &Statement) -> bool {
    statement.touches.is_empty()
        && statement.nodes.iter().all(|node| match node {
            Node::Operation(call, _) if call.is_call() => call.is_lanewise_intrinsic(),
            Node::Subregion(..) => false,
            _ => true,
        })
}
