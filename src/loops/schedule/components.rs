//! Splits a group of statements as far as dependences and shared scalars allow.

use super::profile::{Profile, Scalar};
use super::scope::Scope;
use crate::loops::model::StatementId;

/// The scalars that have one copy where they need several, if their users were to be split.
pub fn shared_scalars<'p>(
    profile: &'p Profile,
    group: &[StatementId],
    scope: &Scope,
) -> Vec<&'p Scalar> {
    let is_shared = |scalar: &&Scalar| {
        scalar.users.iter().any(|user| group.contains(user))
            && !scope.free(scalar.private).is_empty()
            && scope.expansion(scalar.id).is_none()
    };
    profile.scalars.iter().filter(is_shared).collect()
}

/// The strongly connected components, in an order that is legal and close to the source's.
pub fn components(
    profile: &Profile,
    group: &[StatementId],
    scope: &Scope,
) -> Vec<Vec<StatementId>> {
    let count = group.len();
    let index = |id: StatementId| group.binary_search(&id).expect("an edge stays in the group");
    let mut reaches = vec![vec![false; count]; count];
    for dependence in scope.live(profile, group).into_iter().filter(|each| !each.commutes) {
        reaches[index(dependence.source)][index(dependence.sink)] = true;
    }
    for pair in
        shared_scalars(profile, group, scope).iter().flat_map(|scalar| scalar.users.windows(2))
    {
        reaches[index(pair[0])][index(pair[1])] = true;
        reaches[index(pair[1])][index(pair[0])] = true;
    }
    for via in 0..count {
        let onwards = reaches[via].clone();
        for row in reaches.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&onwards).for_each(|(cell, &further)| *cell |= further);
        }
    }

    let (mut left, mut ordered): (Vec<usize>, _) = ((0..count).collect(), Vec::new());
    while let Some(&first) =
        left.iter().find(|&&a| left.iter().all(|&b| !reaches[b][a] || reaches[a][b]))
    {
        let members = left.extract_if(.., |other| *other == first || reaches[*other][first]);
        ordered.push(members.map(|member| group[member]).collect());
    }
    ordered
}
