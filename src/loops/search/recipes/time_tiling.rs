//! Tiles a stencil in time, so that each row serves several steps while it is in the cache.
//!
//! ```text
//! for (t...) {                    becomes    for (tiles of t) for (tiles of j + 2t)
//!   for (i...) for (j...) S0;                  for (r...) for (t in its tile) {
//!   for (i...) for (j...) S1;                    for (j...) S0 at i = r - 2t;
//! }                                              for (j...) S1 at i = r - 2t - 1; }
//! ```
//!
//! An instance's position in space is the subscript of its store. Each statement lags behind the
//! earlier ones, and each step behind the last, just so far that no dependence points backwards in
//! space. This is the time skewing of Wonnacott, "Achieving scalable locality with time skewing"
//! (2002).

use std::rc::Rc;

use itertools::Itertools;

use crate::loops::ir::expr::{Atom, Expr, gcd};
use crate::loops::ir::{
    Access, ArrayId, Band, Index, Piece, Rows, Schedule, Scop, Slice, StatementId,
};
use crate::loops::rejection::Result;
use crate::loops::search::cost::tuning::{
    MIN_STENCIL_BYTES, MIN_STEPS, MIN_TRIPS, STENCIL_LAG, STENCIL_TILES,
};
use crate::loops::search::setting::Setting;
use crate::loops::search::summary::Demand;
use crate::loops::transform;
use crate::options::Feature;

pub struct Tiling {
    /// Over time and skewed space.
    pub skewed: Schedule,
    pub tiled: Schedule,
    /// The length of each side of a grid that it is meant for.
    pub grid: f64,
    pub demand: Demand,
}

/// A statement, and where its instances lie.
struct Sweep<'p> {
    statement: StatementId,
    slices: Vec<Rc<Slice>>,
    position: Vec<Expr>,
    /// The dimensions that its loops walk.
    walks: usize,
    /// The array of each of its accesses to a written one, whether it writes, and its distance from
    /// the position.
    reaches: Vec<(ArrayId, bool, Vec<i128>)>,
    write: &'p Access,
}

pub fn tile(setting: &Setting, source: &Schedule) -> Result<Option<Tiling>> {
    let pieces = if setting.allows(Feature::Tiling) { setting.pieces(source) } else { Vec::new() };
    let Some(tiling) = propose(setting.scop, source, &pieces) else { return Ok(None) };
    Ok(setting.if_legal(tiling.tiled.clone())?.map(|_| tiling))
}

fn propose(scop: &Scop, source: &Schedule, pieces: &[Piece]) -> Option<Tiling> {
    // What only passes scalars along, such as swapped pointers, keeps a loop of its own.
    let is_apart =
        |piece: &&Piece| piece.depth() == 1 && piece.body.all_accesses().all(Access::is_scalar);
    let (apart, inside): (Vec<&Piece>, Vec<&Piece>) = pieces.iter().partition(is_apart);
    let statements = inside.chunk_by(|a, b| a.statement() == b.statement());
    let sweeps: Vec<Sweep> =
        statements.map(|own| Sweep::of(scop, &inside, own)).collect::<Option<_>>()?;
    let rank = sweeps.first()?.position.len();
    let main = sweeps.iter().find(|sweep| sweep.walks == rank)?;
    let &(lag_in_tile, bytes_in_tile) = STENCIL_TILES.get(rank.checked_sub(1)?)?;
    if sweeps.iter().any(|sweep| sweep.position.len() != rank) {
        return None;
    }

    let skewed = rank.min(2);
    let lags: Vec<(i128, Vec<i128>)> = (0..skewed).map(|dim| lags(&sweeps, dim)).collect();
    let steepest =
        lags.iter().map(|(step, _)| *step).max().filter(|step| (1..=STENCIL_LAG).contains(step))?;
    let space = (0..rank).map(|dim| {
        Index::new(sweeps.iter().enumerate().map(|(at, sweep)| {
            let lag =
                lags.get(dim).map_or(0.into(), |(step, own)| Expr::counter(0) * *step + own[at]);
            (sweep.statement, sweep.position[dim].clone() + lag)
        }))
    });
    let bands: Vec<Band> =
        [inside[0].indices[0].clone()].into_iter().chain(space).map(Band::point).collect();
    let leaves = sweeps.iter().flat_map(|sweep| &sweep.slices).cloned().map(Schedule::Leaf);
    let fused = Schedule::sequence(leaves).inside(bands);

    let element = main.write.ty.bytes;
    let width = if rank > 2 { bytes_in_tile } else { bytes_in_tile / element };
    let streamed = transform::permute(&fused, &Vec::from_iter(1..skewed));
    let tiles = [(skewed - 1, (lag_in_tile / steepest as i64).max(2)), (skewed, width)];
    let rest = transform::keep(source, |slice| apart.iter().any(|piece| piece.slice == *slice));
    let finish = |schedule: &Schedule, shared: usize| {
        let by_statement = |body: &Schedule| {
            Schedule::sequence(transform::distribute(body, |slice| slice.statement.0))
        };
        Schedule::sequence(rest.clone().into_iter().chain([transform::within(
            schedule,
            shared,
            by_statement,
        )]))
    };
    let points = MIN_STENCIL_BYTES / i128::from(element);
    let products =
        vec![((1..=rank).collect(), points), (vec![rank], 4 * MIN_TRIPS), (vec![0], MIN_STEPS)];
    Some(Tiling {
        skewed: finish(&fused, skewed + 1),
        tiled: finish(&transform::tile(&streamed, 0, &tiles), skewed + 2),
        grid: (4.0 * points as f64).powf(1.0 / rank as f64),
        demand: Demand { statement: main.statement, products },
    })
}

/// In one dimension, the lag of each step, and that of each statement within a step.
fn lags(sweeps: &[Sweep], dim: usize) -> (i128, Vec<i128>) {
    let behind = |first: &Sweep, then: &Sweep| {
        let pairs = first.reaches.iter().cartesian_product(&then.reaches);
        pairs.filter(|(a, b)| a.0 == b.0 && (a.1 || b.1)).map(|(a, b)| b.2[dim] - a.2[dim]).max()
    };
    let mut own: Vec<i128> = Vec::new();
    for then in sweeps {
        let least =
            sweeps.iter().zip(&own).filter_map(|(first, lag)| Some(lag + behind(first, then)?));
        own.push(least.max().unwrap_or(0));
    }
    let all = || sweeps.iter().zip(&own);
    let needs = all().flat_map(|(first, a)| {
        all().filter_map(move |(then, b)| Some(behind(first, then)? + a - b))
    });
    (needs.fold(0, i128::max), own.clone())
}

/// The subscripts in space. A table's rows count as a dimension, and swapped pointers do not.
fn coordinates(scop: &Scop, access: &Access) -> Option<Vec<Expr>> {
    scop.array(access.array).strides().filter(|_| access.is_one_element())?;
    let mut subscripts = access.subscripts.clone();
    match scop.array(access.array).rows() {
        Rows::None => {}
        Rows::Cycle => drop(subscripts.remove(0)),
        Rows::Table => {
            let entries = scop.accesses_to(access.array).filter_map(|(_, each)| scop.entry(each));
            let step =
                entries.flat_map(|entry| entry.terms().map(|(_, bytes)| bytes).collect::<Vec<_>>());
            subscripts[0] = subscripts[0].divided(step.fold(0, gcd).max(1))?;
        }
    }
    Some(subscripts)
}

/// What the subscripts of a write add to the counters, such as a Fortran array's lower bounds.
fn origin(scop: &Scop, write: &Access) -> Option<Vec<Expr>> {
    let offset = |at: Expr| {
        let terms = at.terms().filter(|(monomial, _)| {
            !monomial.is_empty() && monomial.iter().all(Atom::is_invariant)
        });
        terms.map(|(monomial, factor)| Expr::term(monomial.clone(), factor)).sum()
    };
    Some(coordinates(scop, write)?.into_iter().map(offset).collect())
}

impl<'p> Sweep<'p> {
    /// `own` are the pieces of one statement, among `all` of the time loop.
    fn of(scop: &Scop, all: &[&Piece], own: &[&'p Piece]) -> Option<Self> {
        let (depth, accesses) =
            (own[0].depth(), || own.iter().flat_map(|piece| piece.body.accesses()));
        let writes = |piece: &&'_ Piece| {
            piece.body.writes().map(|write| (piece.depth(), write.clone())).collect::<Vec<_>>()
        };
        let mut widest: Vec<(usize, Access)> =
            all.iter().flat_map(writes).filter(|(_, each)| !each.is_scalar()).collect();
        widest.sort_by_key(|(depth, _)| *depth);
        let writer =
            |array| widest.iter().rfind(|(_, write)| write.array == array).map(|(_, write)| write);
        let spatial = |access: &Access| {
            let (own, origin) = (coordinates(scop, access)?, origin(scop, writer(access.array)?)?);
            Some(own.into_iter().zip(origin).map(|(at, origin)| at - origin).collect::<Vec<Expr>>())
        };
        let write = accesses()
            .find(|access| access.writes() && !access.is_scalar())
            .filter(|_| depth > 0)?;
        let position =
            spatial(write).filter(|_| own.iter().all(|piece| scop.is_transparent(&piece.body)))?;
        let walk = |counter| {
            position.iter().position(|at| (at.clone() - Expr::counter(counter)).depth() == 0)
        };
        let walks: Vec<usize> = (1..depth).map(walk).collect::<Option<_>>()?;
        if !walks.is_sorted()
            || !(0..position.len()).all(|dim| walks.contains(&dim) || position[dim].depth() == 0)
        {
            return None;
        }
        let reach = |access: &Access| {
            let subscripts = spatial(access).filter(|own| own.len() == position.len())?;
            let distances =
                subscripts.into_iter().zip(&position).map(|(a, b)| (a - b.clone()).as_constant());
            Some((access.array, access.writes(), distances.collect::<Option<_>>()?))
        };
        let reaches = accesses()
            .filter(|access| writer(access.array).is_some())
            .map(reach)
            .collect::<Option<_>>()?;
        let slices = own.iter().map(|piece| piece.slice.clone()).collect();
        Some(Self {
            statement: own[0].statement(),
            slices,
            walks: walks.len(),
            position,
            reaches,
            write,
        })
    }
}
