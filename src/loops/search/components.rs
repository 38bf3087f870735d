//! Splits a group of pieces as far as dependences and shared scalars allow.

use std::collections::BTreeSet;

use petgraph::Direction;
use petgraph::algo::condensation;
use petgraph::graph::{DiGraph, NodeIndex};

use super::cost::profile::{Profile, ScalarUsers};
use super::cost::scope::Scope;
use crate::loops::dependences::PieceId;

/// The scalars that have one copy where they need several, if their users were to be split.
pub fn shared_scalars<'p>(
    profile: &'p Profile,
    group: &[PieceId],
    scope: &Scope,
) -> Vec<&'p ScalarUsers> {
    let is_shared = |scalar: &&ScalarUsers| {
        scalar.users.iter().any(|user| group.binary_search(user).is_ok())
            && !scope.free(scalar.private).is_empty()
            && scope.expansion(scalar.id).is_none()
    };
    profile.scalars.iter().filter(is_shared).collect()
}

/// The strongly connected components, in an order that is legal and close to the source's. This is
/// the loop distribution of Allen and Kennedy.
pub fn components(profile: &Profile, group: &[PieceId], scope: &Scope) -> Vec<Vec<PieceId>> {
    let node =
        |id: &PieceId| NodeIndex::new(group.binary_search(id).expect("an edge stays in the group"));
    let live = scope.live(profile, group).into_iter().filter(|each| !each.commutes);
    let users = shared_scalars(profile, group, scope)
        .into_iter()
        .flat_map(|scalar| scalar.users.windows(2));
    let edges = live
        .map(|each| [each.source, each.sink])
        .chain(users.flat_map(|pair| [[pair[0], pair[1]], [pair[1], pair[0]]]));
    let mut graph = DiGraph::<PieceId, ()>::new();
    group.iter().for_each(|&id| _ = graph.add_node(id));
    graph.extend_with_edges(edges.collect::<BTreeSet<_>>().iter().map(|[a, b]| (node(a), node(b))));

    let mut parts = condensation(graph, true);
    parts.node_weights_mut().for_each(|members| members.sort_unstable());
    let mut waiting: Vec<usize> = parts
        .node_indices()
        .map(|part| parts.neighbors_directed(part, Direction::Incoming).count())
        .collect();
    let first = |part: NodeIndex| (parts[part][0], part);
    let mut ready: BTreeSet<_> =
        parts.node_indices().filter(|part| waiting[part.index()] == 0).map(first).collect();
    let mut ordered = Vec::new();
    while let Some((_, part)) = ready.pop_first() {
        ordered.push(parts[part].clone());
        for next in parts.neighbors(part) {
            waiting[next.index()] -= 1;
            ready.extend((waiting[next.index()] == 0).then(|| first(next)));
        }
    }
    ordered
}
