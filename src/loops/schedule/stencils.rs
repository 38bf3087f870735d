//! Tiles a stencil in time, so that each row serves several steps while it is in the cache.
//!
//! ```text
//! for (t...) {                    becomes    for (tiles of t) for (tiles of j + 2t)
//!   for (i...) for (j...) S0;                  for (r...) for (t in its tile) {
//!   for (i...) for (j...) S1;                    for (j...) S0 at i = r - 2t;
//! }                                              for (j...) S1 at i = r - 2t - 1; }
//! ```
//!
//! An instance lies where it writes. Each statement lags behind the earlier ones, and each step behind
//! the last, just so far that no dependence points backwards in space. Any order of the tiles that
//! ascends is then legal.

use super::profile::Profile;
use super::summary::Demand;
use super::tree::{Level, Tree};
use super::tuning::{MIN_STENCIL_BYTES, MIN_STEPS, MIN_TRIPS, STENCIL_LAG, STENCIL_TILES};
use crate::loops::dependences::{Dependence, Sign};
use crate::loops::expr::{Atom, Expr, gcd};
use crate::loops::model::{
    Access, ArrayId, Extent, LoopId, Rows, Scop, Statement, StatementId, Storage,
};

pub struct Tiling<'c> {
    /// The statements over time and skewed space.
    pub statements: Vec<(StatementId, Statement<'c>)>,
    pub tree: Tree,
    pub demand: Demand,
}

/// A statement, and where its instances lie.
struct Sweep<'s, 'c> {
    id: StatementId,
    statement: &'s Statement<'c>,
    position: Vec<Expr>,
    /// For each inner counter, the dimension that it walks.
    walks: Vec<usize>,
    /// For each access to a written array, its distance from the position.
    reaches: Vec<(&'s Access, Vec<i128>)>,
}

/// `sweeps` are the statements of one time loop that touch memory.
pub fn tile<'c>(scop: &Scop<'c>, profile: &Profile, ids: &[StatementId]) -> Option<Tiling<'c>> {
    let sweeps: Vec<Sweep> = ids.iter().map(|&id| Sweep::of(scop, id)).collect::<Option<_>>()?;
    let rank = sweeps.first()?.position.len();
    let main = sweeps.iter().find(|sweep| sweep.walks.len() == rank)?;
    let goes_back = |dependence: &Dependence| {
        ids.contains(&dependence.sink)
            && dependence.signs[0] == Sign::Zero
            && dependence.signs.iter().any(|&sign| sign != Sign::Zero)
    };
    let &(lag_in_tile, bytes_in_tile) = STENCIL_TILES.get(rank.checked_sub(1)?)?;
    if sweeps.iter().any(|sweep| sweep.position.len() != rank)
        || profile.dependences.iter().any(goes_back)
        || !profile.work(main.id).has_vector_form
    {
        return None;
    }

    let skewed = rank.min(2);
    let lags: Vec<(i128, Vec<i128>)> = (0..skewed).map(|dim| lags(&sweeps, dim)).collect();
    let steepest =
        lags.iter().map(|(step, _)| *step).max().filter(|step| (1..=STENCIL_LAG).contains(step))?;
    let element = profile.work(main.id).write().bytes as i64;
    let width = if rank > 2 { bytes_in_tile } else { bytes_in_tile / element };
    let steps = (lag_in_tile / steepest as i64).max(2);

    let tiles = [Level { dim: 0, step: steps }, Level { dim: skewed, step: width }];
    let around = tiles.into_iter().chain((1..skewed).chain([0]).map(Level::point));
    let inner: Vec<Level> = (skewed..=rank).map(Level::point).collect();
    let body = sweeps.iter().map(|sweep| Tree::Statement(sweep.id).inside(&inner)).collect();
    let statements = sweeps.iter().enumerate().map(|(index, sweep)| {
        let lag = |dim: usize| {
            lags.get(dim).map_or(0.into(), |(step, own)| Expr::counter(0) * *step + own[index])
        };
        (sweep.id, sweep.skewed(scop, &(0..rank).map(lag).collect::<Vec<_>>()))
    });

    let points = MIN_STENCIL_BYTES / i128::from(element);
    let products =
        vec![((1..=rank).collect(), points), (vec![rank], 4 * MIN_TRIPS), (vec![0], MIN_STEPS)];
    Some(Tiling {
        statements: statements.collect(),
        tree: Tree::sequence(body).inside(&around.collect::<Vec<_>>()),
        demand: Demand { statement: main.id, products },
    })
}

/// In one dimension, the lag of each step, and that of each statement within a step.
fn lags(sweeps: &[Sweep], dim: usize) -> (i128, Vec<i128>) {
    let behind = |first: &Sweep, then: &Sweep| {
        let pairs = first.reaches.iter().flat_map(|a| then.reaches.iter().map(move |b| (a, b)));
        let conflicts =
            pairs.filter(|((a, _), (b, _))| a.array == b.array && (a.writes() || b.writes()));
        conflicts.map(|((_, a), (_, b))| b[dim] - a[dim]).max()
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

fn writers<'s, 'c>(
    scop: &'s Scop<'c>,
    time: LoopId,
    array: ArrayId,
) -> impl Iterator<Item = &'s Statement<'c>> {
    scop.statements
        .iter()
        .filter(move |each| each.loops.first() == Some(&time) && each.writes(array))
}

/// The subscripts in space. A table's rows count as a dimension, and swapped pointers do not.
fn coordinates(scop: &Scop, access: &Access) -> Option<Vec<Expr>> {
    let mut subscripts = (access.extent == Extent::one()).then(|| access.subscripts.clone())?;
    match &scop.array(access.array).storage {
        Storage::Memory { rows: Rows::None, .. } => {}
        Storage::Memory { rows: Rows::Cycle(_), .. } => drop(subscripts.remove(0)),
        Storage::Memory { rows: Rows::Table, .. } => {
            let entries = scop.accesses_to(access.array).filter_map(|(_, each)| scop.entry(each));
            let step =
                entries.flat_map(|entry| entry.terms().map(|(_, bytes)| bytes).collect::<Vec<_>>());
            subscripts[0] = subscripts[0].divided(step.fold(0, gcd).max(1))?;
        }
        _ => return None,
    }
    Some(subscripts)
}

/// What an array's subscripts add to the counters, such as a Fortran array's lower bounds.
fn origin(scop: &Scop, time: LoopId, array: ArrayId) -> Option<Vec<Expr>> {
    let widest = writers(scop, time, array).max_by_key(|each| each.depth())?;
    let offset = |at: Expr| {
        at.terms()
            .filter(|(monomial, _)| !monomial.is_empty() && monomial.iter().all(Atom::is_invariant))
            .map(|(monomial, factor)| Expr::term(monomial.clone(), factor))
            .sum()
    };
    Some(coordinates(scop, &widest.write)?.into_iter().map(offset).collect())
}

impl<'s, 'c> Sweep<'s, 'c> {
    fn of(scop: &'s Scop<'c>, id: StatementId) -> Option<Self> {
        let (statement, time) = (scop.statement(id), scop.statement(id).loops[0]);
        let spatial = |access: &Access| {
            let (own, origin) = (coordinates(scop, access)?, origin(scop, time, access.array)?);
            Some(own.into_iter().zip(origin).map(|(at, origin)| at - origin).collect::<Vec<Expr>>())
        };
        let position = spatial(&statement.write).filter(|_| statement.touches.is_empty())?;
        let walk = |counter| {
            position.iter().position(|at| (at.clone() - Expr::counter(counter)).depth() == 0)
        };
        let walks: Vec<usize> = (1..statement.depth()).map(walk).collect::<Option<_>>()?;
        let is_fixed = |dim| walks.contains(&dim) || position[dim].depth() == 0;
        if !walks.is_sorted() || !(0..position.len()).all(is_fixed) {
            return None;
        }
        let reach = |access: &'s Access| {
            let subscripts = spatial(access).filter(|own| own.len() == position.len())?;
            let distances = subscripts
                .iter()
                .zip(&position)
                .map(|(a, b)| (a.clone() - b.clone()).as_constant());
            Some((access, distances.collect::<Option<_>>()?))
        };
        let written = statement
            .accesses()
            .filter(|access| writers(scop, time, access.array).next().is_some());
        let reaches = written.map(reach).collect::<Option<_>>()?;
        Some(Self { id, statement, position, walks, reaches })
    }

    /// The same statement, with counters for the time and for its position plus some lags.
    fn skewed(&self, scop: &Scop<'c>, lags: &[Expr]) -> Statement<'c> {
        let time = Expr::counter(0);
        let places = self.position.iter().zip(lags).map(|(at, lag)| at.clone() + lag.clone());
        let new: Vec<Expr> = [time.clone()].into_iter().chain(places).collect();
        let undo = |(counter, &dim): (usize, &usize)| {
            let start = self.position[dim]
                .replace(&|atom| (*atom == Atom::Counter(counter)).then(|| 0.into()));
            Expr::counter(dim + 1) - lags[dim].clone() - start
        };
        let old = [time].into_iter().chain((1..).zip(&self.walks).map(undo)).collect();
        let loops: Vec<LoopId> = vec![self.statement.loops[0]; new.len()];
        self.statement.reindexed(&scop.polyhedra, loops, &new, old)
    }
}
