//! Checks that no two live values share a place: a slot, a cell of a buffer, or a register.

use itertools::Itertools;

use super::elements;
use super::order::{Checker, Ordering, Site};
use super::verdict::require;
use crate::isl::Dim;
use crate::loops::dependences::dataflow;
use crate::loops::ir::expr::Expr;
use crate::loops::ir::{Access, ArrayId, Band, Leaf, LoopKind, Mapping, Turn, invert};
use crate::loops::rejection::Result;

pub fn check(checker: &Checker, elements: &[&Mapping]) -> Result<()> {
    let scop = checker.scop;
    for (index, &mapping) in elements.iter().enumerate() {
        let Mapping::Element { scalar, element } = mapping else { continue };
        let is_outside =
            |site: &Site| site.body.all_accesses().any(|access| access.array == *scalar);
        let holds = !checker.sites.iter().any(is_outside)
            && elements::may_hold(scop, &elements[..index], *scalar, element)?;
        require(holds, || {
            format!("{} does not fit into {}", scop.array(*scalar).name, scop.element_text(element))
        })?;
    }
    let sites = checker.sites.iter().enumerate();
    let users =
        sites.flat_map(|(at, site)| site.body.all_accesses().map(move |access| (access.array, at)));
    for (array, users) in users.sorted().dedup().into_group_map().into_iter().sorted() {
        let holds =
            keeps_values_apart(checker, array, &users)? || is_used_in_turn(checker, array, &users)?;
        require(holds, || format!("two values of {} share its storage", scop.array(array).name))?;
    }
    for (at, site) in checker.sites.iter().enumerate() {
        let holds = has_distinct_accumulators(checker, at)?;
        require(holds, || {
            format!("two accumulators of {} share a register or an element", site.statement())
        })?;
    }
    Ok(())
}

/// Where on a path an array is put into a buffer.
fn buffering(leaf: &Leaf, array: ArrayId) -> Option<usize> {
    leaf.path.iter().position(|turn| {
        turn.mapping().and_then(Mapping::buffered).is_some_and(|(own, _)| own == array)
    })
}

fn common_path<'k, 's>(checker: &'k Checker<'s, '_, '_>, users: &[usize]) -> &'k [Turn<'s>] {
    let first = &checker.sites[users[0]].leaf;
    users
        .iter()
        .map(|&at| first.shared(&checker.sites[at].leaf))
        .min_by_key(|path| path.len())
        .expect("it has a user")
}

/// Whether the parts of a split index set each use a scalar's one slot in a subtree of their own.
fn is_used_in_turn(checker: &Checker, array: ArrayId, users: &[usize]) -> Result<bool> {
    let Some(private) = checker.scop.array(array).private() else { return Ok(false) };
    let leaf = |at: usize| &checker.sites[at].leaf;
    let filtered: Vec<_> = users.iter().map(|&at| (at, &leaf(at).slice.filter)).collect();
    Ok(dataflow::live_ranges(checker.scop, array, &filtered)?.iter().all(|range| {
        let common = common_path(checker, range);
        users.iter().all(|&at| {
            buffering(leaf(at), array).is_none()
                && leaf(at).path.starts_with(common) == range.contains(&at)
        }) && has_copies(checker, array, private, range, common, None)
    }))
}

fn keeps_values_apart(checker: &Checker, array: ArrayId, users: &[usize]) -> Result<bool> {
    let (scop, leaves) =
        (checker.scop, Vec::from_iter(users.iter().map(|&at| &checker.sites[at].leaf)));
    let common = common_path(checker, users);
    let position = buffering(leaves[0], array);
    if leaves.iter().any(|leaf| buffering(leaf, array) != position)
        || position >= Some(common.len())
    {
        return Ok(false);
    }
    let mapping = position.and_then(|at| common[at].mapping());
    if let Some(private) = scop.array(array).private() {
        return Ok(match mapping {
            None => has_copies(checker, array, private, users, common, None),
            Some(Mapping::Expanded { depth, tiles, .. }) => {
                *depth == private
                    && has_copies(
                        checker,
                        array,
                        private,
                        users,
                        common,
                        position.map(|at| (at, &tiles[..])),
                    )
            }
            Some(_) => false,
        });
    }
    let (Some(at), Some((_, depth))) = (position, mapping.and_then(Mapping::buffered)) else {
        return Ok(true);
    };
    // All threads share the buffer of an array, and its last values are copied out once.
    let may_move = common[..at].iter().all(|turn| turn.band().is_none())
        && scop
            .users(array)
            .iter()
            .all(|&user| leaves.iter().any(|leaf| leaf.slice.statement == user))
        && dataflow::invariant_depth(scop, array) >= Some(depth)
        && dataflow::is_private(scop, array, depth)?;
    let is_dead = !scop.array(array).is_live_out;
    Ok(may_move
        && match mapping {
            Some(Mapping::Expanded { tiles, .. }) => {
                has_copies(checker, array, depth, users, common, Some((at, tiles)))
                    && (is_dead || dataflow::last_values(scop, array, depth)?.is_some())
            }
            Some(&Mapping::Contracted { dim, rows, .. }) => {
                is_dead && rows_take_turns(checker, array, users, [depth, dim], rows)?
            }
            _ => false,
        })
}

/// The model gives a private array one copy for each iteration of `depth` loops. Two of those may
/// share storage only in different runs of the subtree that holds all its accesses.
fn has_copies(
    checker: &Checker,
    array: ArrayId,
    depth: usize,
    users: &[usize],
    common: &[Turn],
    expansion: Option<(usize, &[Band])>,
) -> bool {
    let sites = || users.iter().map(|&at| &checker.sites[at]);
    let any = checker.sites[users[0]].statement();
    let is_settled = |band: &Band| {
        band.index.of(any).depth() <= depth
            && sites().all(|site| band.index.of(site.statement()) == band.index.of(any))
    };
    // Each copy is used within one iteration of these bands.
    let around = common.iter().take_while(|turn| turn.band().is_none_or(is_settled)).count();
    let (position, tiles) = expansion.unwrap_or((0, &[]));
    let is_tile_before = |tile: &Band, end: usize| {
        common[..end]
            .iter()
            .filter_map(Turn::band)
            .any(|band| band.index.is(&tile.index) && band.tile == tile.tile)
    };
    let points = common[..around].iter().filter_map(Turn::band).filter(|band| band.tile == 1);
    let known = points.chain(tiles.iter().filter(|tile| is_tile_before(tile, around)));
    let functions: Vec<Expr> = known.map(|band| band.index.of(any).clone()).collect();

    // A thread has its own slots, and its own buffers for what is expanded inside its loop.
    let suits_threads = |site: &Site| {
        let Some(fork) =
            site.leaf.fork().filter(|_| site.body.writes().any(|write| write.array == array))
        else {
            return true;
        };
        let shared = site.leaf.path[fork].band().expect("threads share a band");
        match expansion {
            Some(_) if position < fork => tiles
                .iter()
                .any(|tile| tile.index.is(&shared.index) && is_tile_before(tile, fork.min(around))),
            _ => fork < around && depth > 0,
        }
    };
    let is_written = checker.scop.is_written(array);
    !is_written
        || position <= around && invert(&functions, depth).is_some() && sites().all(suits_threads)
}

/// Whether all accesses to a row of a contracted array come before those to any later row in its
/// place.
fn rows_take_turns(
    checker: &Checker,
    array: ArrayId,
    users: &[usize],
    [depth, dim]: [usize; 2],
    rows: i64,
) -> Result<bool> {
    let (scop, polyhedra) = (checker.scop, &checker.scop.polyhedra);
    let accesses = |&at: &usize| {
        checker.sites[at]
            .body
            .accesses()
            .filter(|each| each.array == array)
            .map(move |each| (at, each))
    };
    let all: Vec<(usize, &Access)> = users.iter().flat_map(accesses).collect();
    // An element is named by its private loops and its row, and then by its place.
    let names = |at: usize, access: &Access| {
        let (outer, inner) = access.subscripts.split_at(dim + 1);
        let subscripts =
            [&Expr::counters(depth), outer, &[outer[dim].clone().modulo(rows)], inner].concat();
        scop.relation(checker.sites[at].statement(), &Access { subscripts, ..access.clone() })
    };
    let (named, rank) = (depth + dim + 1, depth + all[0].1.subscripts.len() + 1);
    let anywhere = polyhedra.space(rank).universe();
    let sharing = (named..rank).fold(anywhere.clone().pair_with(anywhere), |pairs, at| {
        pairs.equate(Dim::In, at, Dim::Out, at)
    });
    // Each read follows a write of its element, so it is enough that no write comes too early.
    for (&(a, earlier), &(b, later)) in
        all.iter().cartesian_product(&all).filter(|(_, (_, later))| later.writes())
    {
        let path = checker.sites[a].leaf.shared(&checker.sites[b].leaf);
        let is_buffered = |at: usize| checker.sites[at].promotion().is_some();
        let ordering = Ordering { may_tie: a < b, ..checker.ordering([a, b], path) };
        for order in sharing.in_order(0, named, false) {
            let pairs = names(a, earlier).then(order).then(names(b, later).reverse());
            if a == b && is_buffered(a) || !checker.keeps(pairs, &ordering)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// A register tile has one register for each of its points, from its first step to its last.
fn has_distinct_accumulators(checker: &Checker, at: usize) -> Result<bool> {
    let site = &checker.sites[at];
    let Some(promotion) = site.promotion() else { return Ok(true) };
    let [store] = &site.body.stores[..] else { return Ok(false) };
    let is_step = |turn: &Turn| turn.band().is_some_and(|band| band.kind == LoopKind::Serial);
    let (steps, points): (Vec<Turn>, Vec<Turn>) =
        site.leaf.path[promotion..].iter().partition(|turn| is_step(turn));
    let bands: Vec<&Band> = site.leaf.bands().filter(|band| band.tile == 1).collect();
    let functions: Vec<Expr> = bands.iter().map(|band| band.value(site.statement())).collect();
    let (counters, _) = invert(&functions, checker.scop.statement(site.statement()).depth())
        .expect("the bands were checked");
    let moves = |(dim, band): (usize, &&Band)| {
        steps.contains(&Turn::Band(band))
            && store
                .write
                .subscripts
                .iter()
                .any(|each| each.substitute(&counters).step(dim) != Some(0))
    };
    let elements = checker.scop.relation(site.statement(), &store.write);
    let path = [&site.leaf.path[..promotion], &points].concat();
    let ordering = Ordering { commutes: true, may_tie: true, ..checker.ordering([at; 2], &path) };
    Ok(!bands.iter().enumerate().any(moves)
        && checker.keeps(elements.clone().then(elements.reverse()), &ordering)?)
}
