//! Proposes storage mappings: a scalar in the element where it ends up, copies of a scratch row,
//! and a few rows in place of a whole temporary.

use itertools::Itertools;

use super::base::below_mappings;
use crate::isl::{self, Dim};
use crate::loops::dependences::dataflow;
use crate::loops::ir::{AccessKind, ArrayId, Leaf, Mapping, Piece, Schedule, common_depth};
use crate::loops::rejection::Result;
use crate::loops::search::cost::tuning::{CONTRACTED_ROWS, TEMPORARY_STRIP};
use crate::loops::search::setting::Setting;
use crate::loops::{check, limits, transform};

#[derive(Clone, Copy, PartialEq)]
pub enum Scalars {
    All,
    /// Those whose element gets their very value.
    Copied,
}

/// Drops the copies that this leaves idle.
pub fn scalars_to_elements(
    setting: &Setting,
    schedule: &Schedule,
    which: Scalars,
) -> Result<Option<Schedule>> {
    let (scop, pieces) = (setting.scop, setting.pieces(schedule));
    let mut mappings: Vec<Mapping> = schedule.leaves()[0].mappings().cloned().collect();
    let known = mappings.len();
    let stores = pieces.iter().filter(|_| pieces.len() <= limits::SPLIT_STORES);
    for (body, store) in stores
        .filter_map(|piece| Some((&piece.source, piece.source.stores.iter().exactly_one().ok()?)))
    {
        let is_wanted =
            !store.write.is_scalar() && (which == Scalars::All || body.copied(store).is_some());
        for read in body.reads.iter().filter(|read| is_wanted && read.is_scalar()) {
            let (scalar, element) = (read.array, store.write.clone());
            let is_mapped = |each: &Mapping| match each {
                Mapping::Element { scalar: own, .. } => *own == scalar,
                _ => false,
            };
            if !mappings.iter().any(is_mapped)
                && check::may_hold(scop, &Vec::from_iter(&mappings), scalar, &element)?
            {
                mappings.push(Mapping::Element { scalar, element });
            }
        }
    }
    if mappings.len() == known {
        return Ok(None);
    }
    let mapped = below_mappings(schedule, |loops| loops.clone().under(mappings.split_off(known)));
    let is_idle =
        |piece: &&Piece| piece.source.stores.iter().all(|store| piece.source.is_idle(store));
    let idle: Vec<_> =
        setting.pieces(&mapped).iter().filter(is_idle).map(|piece| piece.slice.clone()).collect();
    Ok(transform::keep(&mapped, |slice| !idle.contains(slice)))
}

/// The arrays in memory that only the statements of a schedule access, each with the loops that it
/// could be private to.
fn local_arrays(setting: &Setting, pieces: &[Piece]) -> Vec<(ArrayId, usize)> {
    let is_inside = |user: &_| pieces.iter().any(|piece| piece.statement() == *user);
    let written =
        pieces.iter().flat_map(|piece| piece.source.writes()).map(|write| write.array).unique();
    let local = written.filter(|&array| setting.scop.users(array).iter().all(is_inside));
    local
        .filter_map(|array| Some((array, dataflow::invariant_depth(setting.scop, array)?)))
        .collect()
}

/// Array privatization.
///
/// ```text
/// for (i...) {                       becomes    for (strips of 96) for (i in the strip) {
///   for (j...) t[j] = ...;                        for (j...) copy[i % 96][j] = ...;
///   for (j...) a[i][j] = t[j];                    for (j...) a[i][j] = copy[i % 96][j]; }
/// }                                             for (j...) t[j] = copy[last % 96][j];
/// ```
///
/// The order stays the same, but the iterations of a strip no longer depend on each other through
/// the row.
pub fn expand_rows(setting: &Setting, schedule: &Schedule) -> Result<Option<Schedule>> {
    let (scop, pieces, mut rows) = (setting.scop, setting.pieces(schedule), Vec::new());
    for (array, depth) in local_arrays(setting, &pieces) {
        let (first, access) = scop.accesses_to(array).next().expect("it is written");
        let is_filled = scop
            .statement(first)
            .body
            .writes()
            .any(|write| write.array == array && write.kind == AccessKind::MustWrite);
        let is_row =
            depth > 0 && access.subscripts.len() == 1 && access.subscripts[0].depth() > depth;
        if is_row && is_filled && dataflow::is_private(scop, array, depth)? {
            rows.push((array, depth));
        }
    }
    let Some(depth) = rows.iter().map(|&(_, depth)| depth).max() else { return Ok(None) };
    if pieces.iter().any(|piece| common_depth(&piece.loops, &pieces[0].loops) < depth) {
        return Ok(None);
    }
    setting.if_legal(below_mappings(schedule, |loops| {
        let tiled = transform::tile(loops, depth - 1, &[(depth - 1, TEMPORARY_STRIP)]);
        let tiles = vec![tiled.outer_bands().0[depth - 1].clone()];
        let deepest = rows.iter().filter(|row| row.1 == depth);
        tiled.under(deepest.map(|&(array, _)| Mapping::Expanded {
            array,
            depth,
            tiles: tiles.clone(),
        }))
    }))
}

/// Array contraction: a temporary that nothing reads afterwards keeps only the rows that are yet to
/// be read.
pub fn contract(setting: &Setting, schedule: &Schedule) -> Result<Option<Schedule>> {
    let (pieces, mut contracted) = (setting.pieces(schedule), None);
    let is_mapped =
        |array| {
            schedule.leaves().iter().flat_map(Leaf::mappings).any(
                |each| matches!(each, Mapping::Element { element, .. } if element.array == array),
            )
        };
    for (array, depth) in local_arrays(setting, &pieces) {
        if !setting.scop.array(array).is_live_out
            && !is_mapped(array)
            && let Some(mapping) = contraction(setting, &pieces, array, depth)?
        {
            let more = contracted.as_ref().unwrap_or(schedule).clone().under([mapping]);
            contracted = setting.if_legal(more)?.or(contracted);
        }
    }
    Ok(contracted)
}

/// Along the innermost loop that all its users share, but for that along their rows.
fn contraction(
    setting: &Setting,
    pieces: &[Piece],
    array: ArrayId,
    depth: usize,
) -> isl::Result<Option<Mapping>> {
    let users: Vec<&Piece> = pieces
        .iter()
        .filter(|piece| piece.body.accesses().any(|each| each.array == array))
        .collect();
    let subscripts = &users[0]
        .body
        .accesses()
        .find(|each| each.array == array)
        .expect("it is a user")
        .subscripts;
    let shared =
        users.iter().map(|user| common_depth(&user.loops, &users[0].loops)).min().unwrap_or(0);
    let chooses =
        |level| subscripts[..subscripts.len() - 1].iter().position(|at| at.step(level) != Some(0));
    let Some((level, dim)) = (depth..shared).rev().find_map(|level| Some((level, chooses(level)?)))
    else {
        return Ok(None);
    };
    let mut rows = 1;
    for distances in setting.dependences.distances([&users, &users], level + 1, Some(array))? {
        let within = (0..level)
            .fold(distances, |set, dim| set.fix(Dim::Out, dim, setting.scop.polyhedra.number(0)));
        if !within.is_empty()? {
            rows = rows.max(within.greatest(level).finite()?.map_or(i64::MAX, |most| most + 1));
        }
    }
    Ok((rows <= CONTRACTED_ROWS).then_some(Mapping::Contracted { array, depth, dim, rows }))
}
