//! A schedule is legal if it runs each store of each instance once, keeps the order of any two
//! accesses to one element of which one is a write, and never puts two live values into one place.

use super::order::{Checker, Site};
use super::storage;
use super::verdict::require;
use crate::loops::dependences::Conflicts;
use crate::loops::ir::expr::Condition;
use crate::loops::ir::{Band, Leaf, Mapping, Schedule, Scop, StatementId, invert};
use crate::loops::rejection::{Reason, Result};

/// Fails with `IllegalSchedule`, or when the quota is spent.
pub fn schedule(conflicts: &Conflicts, schedule: &Schedule) -> Result<()> {
    part(conflicts, schedule, conflicts.scop.statement_ids().collect())
}

/// The same for a schedule of only some statements, which is taken to stand in their place.
pub fn is_legal(conflicts: &Conflicts, schedule: &Schedule) -> Result<bool> {
    let mut statements: Vec<StatementId> =
        schedule.slices().iter().map(|slice| slice.statement).collect();
    statements.sort();
    statements.dedup();
    match part(conflicts, schedule, statements) {
        Err(why) if matches!(why.reason, Reason::IllegalSchedule(_)) => {
            tracing::trace!(reason = %why.reason, "refused");
            Ok(false)
        }
        verdict => verdict.map(|()| true),
    }
}

fn part(conflicts: &Conflicts, schedule: &Schedule, statements: Vec<StatementId>) -> Result<()> {
    let (scop, leaves) = (conflicts.scop, schedule.leaves());
    let mut elements = Vec::<&Mapping>::new();
    for mapping in leaves.iter().flat_map(Leaf::mappings) {
        if matches!(mapping, Mapping::Element { .. }) && !elements.contains(&mapping) {
            elements.push(mapping);
        }
    }
    leaves.iter().try_for_each(|leaf| check_bands(scop, leaf))?;
    statements.into_iter().try_for_each(|id| check_coverage(scop, id, &leaves, &elements))?;
    let checker =
        Checker::new(conflicts, leaves.into_iter().map(|leaf| Site::of(scop, leaf)).collect());
    storage::check(&checker, &elements)?;
    checker.check_conflicts()
}

/// Each instance must have a time of its own.
fn check_bands(scop: &Scop, leaf: &Leaf) -> Result<()> {
    let id = leaf.slice.statement;
    let points: Vec<&Band> = leaf.bands().filter(|band| band.tile == 1).collect();
    let functions: Vec<_> = points.iter().map(|band| band.value(id)).collect();
    let holds = invert(&functions, scop.statement(id).depth()).is_some()
        && leaf.bands().all(|tile| points.iter().any(|point| point.index.is(&tile.index)));
    require(holds, || format!("{id} does not have one loop for each counter"))
}

fn check_coverage(
    scop: &Scop,
    id: StatementId,
    leaves: &[Leaf],
    elements: &[&Mapping],
) -> Result<()> {
    let statement = scop.statement(id);
    let slices: Vec<_> =
        leaves.iter().map(|leaf| leaf.slice).filter(|slice| slice.statement == id).collect();
    for (index, store) in statement.body.stores.iter().enumerate() {
        let own = slices.iter().filter(|slice| slice.stores.binary_search(&index).is_ok());
        let filters: Vec<&Condition> = own.map(|slice| &slice.filter).collect();
        let is_needless = || {
            let mut body = statement.body.select(&[index], &[]);
            elements.iter().for_each(|mapping| mapping.apply(&mut body));
            let is_reloaded = slices.iter().any(|slice| slice.reloads.contains(&index));
            body.is_idle(&body.stores[0]) || store.is_spill && !is_reloaded
        };
        if filters == [&true.into()] || filters.is_empty() && is_needless() {
            continue;
        }
        let mut rest = statement.domain.clone();
        for filter in filters {
            let part =
                scop.polyhedra.set(filter, statement.depth()).intersect(statement.domain.clone());
            require(part.is_subset(&rest)?, || format!("a store of {id} is repeated"))?;
            rest = rest.subtract(part);
        }
        require(rest.is_empty()?, || format!("a store of {id} is missing"))?;
    }
    Ok(())
}
