//! Which writes the reads of an array get their values from, and which are the last.

use itertools::Itertools;

use crate::isl::{Dim, Result};
use crate::loops::ir::expr::{Condition, Expr, Interval};
use crate::loops::ir::{AccessKind, ArrayId, Rows, Scop, StatementId, Use, common_depth};

/// What an array that is private to some loops holds after them.
pub struct LastValues {
    /// Whether it is written at all.
    pub runs: Condition,
    pub writer: StatementId,
    /// The last iteration of those loops. It sets all elements that any iteration does.
    pub iteration: Vec<Expr>,
    /// The range of each subscript of those elements.
    pub elements: Vec<Interval>,
}

fn uses<'s>(scop: &'s Scop, array: ArrayId) -> Vec<(StatementId, Use<'s>)> {
    let of =
        |&id: &StatementId| scop.statement(id).body.uses().into_iter().map(move |each| (id, each));
    scop.users(array).iter().flat_map(of).filter(|(_, each)| each.access.array == array).collect()
}

/// The outer loops that all accesses to an array share, as far as no subscript mentions them. Only
/// an array of numbers that are loaded and stored one by one has any.
pub fn invariant_depth(scop: &Scop, array: ArrayId) -> Option<usize> {
    let (first, model) = scop.accesses_to(array).next()?;
    let size = Expr::from(i128::from(model.ty.bytes));
    let is_plain = scop.array(array).strides()?.last() == Some(&size)
        && scop.array(array).rows() == Rows::None
        && scop.is_written(array)
        && !scop.has_opaque_access(array)
        && scop.accesses_to(array).all(|(_, each)| each.is_one_element() && each.ty == model.ty);
    let depths = scop.accesses_to(array).map(|(id, access)| {
        let shared = common_depth(&scop.statement(id).loops, &scop.statement(first).loops);
        (0..shared)
            .take_while(|&dim| access.subscripts.iter().all(|at| at.step(dim) == Some(0)))
            .count()
    });
    depths.min().filter(|_| is_plain && model.ty.is_number())
}

/// Whether each read has its last writer in the same iteration of `depth` outer loops. With none,
/// that means that no value from before the SCoP is used.
pub fn is_private(scop: &Scop, array: ArrayId, depth: usize) -> Result<bool> {
    let all = uses(scop, array);
    for (reader, read) in all.iter().filter(|(_, each)| !each.access.writes()) {
        let (statement, elements) = (scop.statement(*reader), scop.relation(*reader, read.access));
        let exposed = read.access.within(&scop.polyhedra, &statement.domain, statement.depth());
        let mut exposed =
            scop.facts.iter().cloned().fold(exposed, |set, facts| set.intersect_parameters(facts));
        for (writer, write) in
            all.iter().filter(|(_, each)| each.access.kind == AccessKind::MustWrite)
        {
            let shared = common_depth(&scop.statement(*writer).loops, &statement.loops);
            let comes_first = (writer, write.stores[0]) < (reader, read.stores[0]);
            let pairs = scop.relation(*writer, write.access).then(elements.clone().reverse());
            for served in pairs.in_order(depth, shared, comes_first) {
                exposed = exposed.subtract(served.range()).coalesce();
            }
        }
        if !exposed.is_empty()? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Groups the users of a scalar by their filters, if each copy of it passes only one of those. Or
/// else all are one group.
pub fn live_ranges<U: Copy>(
    scop: &Scop,
    scalar: ArrayId,
    users: &[(U, &Condition)],
) -> Result<Vec<Vec<U>>> {
    let private = scop.array(scalar).private().unwrap_or(0);
    let filters: Vec<&Condition> = users.iter().map(|(_, filter)| *filter).unique().collect();
    let mut are_apart =
        filters.iter().flat_map(|each| each.operands()).all(|each| each.depth() <= private);
    for [a, b] in filters.iter().array_combinations() {
        are_apart = are_apart
            && scop
                .polyhedra
                .set(&Condition::all([(*a).clone(), (*b).clone()]), private)
                .is_empty()?;
    }
    let with = |filter: &&Condition| {
        users.iter().filter(|(_, own)| !are_apart || own == filter).map(|(user, _)| *user).collect()
    };
    Ok(filters.iter().take(if are_apart { filters.len() } else { 1 }).map(with).collect())
}

/// `None` unless one store fills a box in the last iteration of `depth` loops, and no other leaves
/// that.
pub fn last_values(scop: &Scop, array: ArrayId, depth: usize) -> Result<Option<LastValues>> {
    let (polyhedra, all) = (&scop.polyhedra, uses(scop, array));
    let Some((writer, fill)) =
        all.iter().find(|(_, each)| each.access.kind == AccessKind::MustWrite)
    else {
        return Ok(None);
    };
    let (domain, loops) = (&scop.statement(*writer).domain, scop.statement(*writer).depth());
    let ranges = |exprs: &[Expr]| {
        exprs.iter().map(|each| polyhedra.range(each, domain)).collect::<Result<Vec<_>>>()
    };
    let iteration: Vec<Expr> =
        ranges(&Expr::counters(depth))?.into_iter().map(|range| range.last).collect();
    let elements = ranges(&fill.access.subscripts)?;

    let within = |(dim, range): (usize, &Interval)| {
        [
            Expr::counter(dim).at_least(range.first.clone()),
            Expr::counter(dim).at_most(range.last.clone()),
        ]
    };
    let whole = polyhedra
        .set(&Condition::all(elements.iter().enumerate().flat_map(within)), elements.len());
    let whole = whole.intersect_parameters(domain.clone().parameters());
    let is_last =
        iteration.iter().enumerate().map(|(dim, last)| Expr::counter(dim).equals(last.clone()));
    let last = scop
        .relation(*writer, fill.access)
        .intersect_domain(polyhedra.set(&Condition::all(is_last), loops));
    let iterations = |id: StatementId| {
        scop.statement(id).domain.clone().project_out(
            Dim::Out,
            depth,
            scop.statement(id).depth() - depth,
        )
    };
    for (other, write) in all.iter().filter(|(_, each)| each.access.writes()) {
        let stays_inside = scop.relation(*other, write.access).range().is_subset(&whole)?;
        if !stays_inside || !iterations(*other).is_subset(&iterations(*writer))? {
            return Ok(None);
        }
    }
    let values =
        LastValues { runs: polyhedra.is_inhabited(domain)?, writer: *writer, iteration, elements };
    Ok(whole.is_subset(&last.range())?.then_some(values))
}
