//! Compares a new schedule with its base: what changed, and at which sizes that pays.

use itertools::Itertools;

use super::changes::Change;
use super::cost::profile::Profile;
use super::cost::registers::gathers;
use super::cost::scope::Scope;
use super::cost::tuning::{
    MIN_CHAIN, MIN_EXPANDED_STEPS, MIN_KERNEL_WORK, MIN_TAPS, MIN_TILED_WORK, MIN_TRIPS, MIN_WAVE,
    MIN_WORK, ROW_STRIP,
};
use super::cost::work::Work;
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::ir::{
    Band, Kernel, Leaf, Level, Mapping, Ranges, Schedule, StatementId, Turn, common_depth,
};
use crate::loops::rejection::Result;

/// Least values for products of the lengths of one statement's loops, as the source numbers them.
#[derive(Clone)]
pub struct Demand {
    pub statement: StatementId,
    pub products: Vec<(Vec<usize>, i128)>,
}

impl Demand {
    pub fn condition(&self, ranges: &mut Ranges) -> Result<Condition> {
        let write = &ranges.scop.statement(self.statement).body.stores[0].write;
        let mut length = |dim| {
            let all = ranges.on_access(&Expr::counter(dim), self.statement, write)?;
            Result::Ok(all.last - all.first + 1)
        };
        let product = |(dims, least): &(Vec<usize>, i128)| {
            let product = dims
                .iter()
                .try_fold(Expr::from(1), |product, &dim| Result::Ok(product * length(dim)?))?;
            Ok(product.at_least(*least))
        };
        self.products.iter().rev().map(product).collect::<Result<Vec<_>>>().map(Condition::all)
    }
}

/// A leaf, in the terms of its base.
struct MovedLeaf<'p> {
    leaf: &'p Leaf<'p>,
    work: &'p Work,
    /// The loops around it, without a kernel's own.
    levels: Vec<Level>,
    kernel: Option<Kernel>,
    scope: Scope,
}

impl<'p> MovedLeaf<'p> {
    fn of(profile: &'p Profile, leaf: &'p Leaf<'p>) -> Self {
        let work = profile.work_of(leaf);
        let (start, kernel) = Kernel::read(&leaf.path, &work.indices).unzip();
        let bands = leaf.path[..start.unwrap_or(leaf.path.len())].iter().filter_map(Turn::band);
        Self {
            leaf,
            work,
            levels: bands.map(|band| work.level(band)).collect(),
            kernel,
            scope: Scope::default().under(leaf.mappings(), work),
        }
    }

    fn expands_scalars(&self, profile: &Profile) -> bool {
        profile.scalars.iter().any(|scalar| self.scope.expansion(scalar.id).is_some())
    }

    /// Whether it is tiled for the cache, and not just for what is expanded.
    fn is_tiled(&self) -> bool {
        let is_strip =
            |level: &Level| self.scope.expansions.iter().any(|(_, tiles)| tiles.contains(level));
        self.levels.iter().any(|level| level.step > ROW_STRIP && !is_strip(level))
    }

    /// The coordinates of its point bands.
    fn points(&self) -> Vec<usize> {
        self.levels.iter().filter(|level| level.step == 1).map(|level| level.dim).collect()
    }

    /// Whether two pieces share fewer loops than in the base.
    fn is_apart_from(&self, other: &Self) -> bool {
        let loops = self
            .leaf
            .shared(other.leaf)
            .iter()
            .filter_map(Turn::band)
            .filter(|band| band.tile == 1)
            .count();
        loops < common_depth(&self.work.loops, &other.work.loops)
    }
}

pub fn changes(profile: &Profile, schedule: &Schedule) -> Vec<Change> {
    let leaves = schedule.leaves();
    let all: Vec<MovedLeaf> = leaves.iter().map(|leaf| MovedLeaf::of(profile, leaf)).collect();
    let mut changes = Vec::from_iter(
        all.iter().any(|each| each.expands_scalars(profile)).then_some(Change::ScalarsExpanded),
    );
    changes.extend(
        all.iter()
            .array_combinations()
            .any(|[a, b]| a.is_apart_from(b))
            .then_some(Change::Distributed),
    );
    for each in &all {
        changes.extend((!each.points().is_sorted()).then_some(Change::Interchanged));
        changes.extend(each.is_tiled().then_some(Change::Tiled));
        let strips = each
            .levels
            .iter()
            .map(|level| level.step)
            .filter(|step| (2..=ROW_STRIP).contains(step));
        changes.extend(strips.map(Change::Jammed));
    }
    changes.extend(all.iter().filter_map(|each| each.kernel.as_ref()).map(|kernel| {
        Change::Kernel {
            rows: kernel.rows(),
            columns: kernel.lane.width,
            packed: kernel.axes().map(|axis| axis.packed.len()).sum(),
        }
    }));
    changes.into_iter().unique().collect()
}

/// Whether the source's outermost loop still stands around all, and no loop counts anything new.
pub fn keeps_outermost(source: &Schedule, schedule: &Schedule) -> bool {
    match schedule {
        Schedule::Storage(Mapping::Element { .. }, body) => keeps_outermost(source, body),
        Schedule::Band(band, _) => {
            let (own, all) = (source.leaves(), schedule.leaves());
            let is_own = |band: &Band| {
                own.iter().flat_map(Leaf::bands).any(|each| each.index.is(&band.index))
            };
            band.tile == 1
                && band.index.is(&source.outer_bands().0[0].index)
                && all.iter().flat_map(Leaf::bands).all(is_own)
        }
        _ => false,
    }
}

/// The sizes that the cost model took for granted, for the heaviest piece that it moved.
pub fn demand(profile: &Profile, schedule: &Schedule) -> Demand {
    let weight = |each: &MovedLeaf| {
        let is_moved = each.kernel.is_some()
            || each.levels.iter().map(|level| level.dim).ne(0..each.work.depth());
        (is_moved, each.work.trips.iter().product::<f64>() as u128, each.kernel.is_some())
    };
    let leaves = schedule.leaves();
    let heaviest = leaves
        .iter()
        .map(|leaf| MovedLeaf::of(profile, leaf))
        .max_by_key(weight)
        .expect("a nest has a leaf");
    let (work, trips) = (heaviest.work, &heaviest.work.trips);
    // The model has seen the true length of a loop that is short by construction.
    let at_least = |dims: Vec<usize>, least: i128| {
        let most: f64 = dims.iter().map(|&dim| trips[dim]).product();
        (dims, least.min((most as i128 + 1) / 2))
    };

    let least_work = if heaviest.is_tiled() { MIN_TILED_WORK } else { MIN_WORK };
    let mut products = vec![((0..trips.len()).collect(), least_work)];
    if let Some(kernel) = &heaviest.kernel {
        products.push(at_least(kernel.dims().collect(), MIN_KERNEL_WORK));
        let is_chain = kernel.jam.is_none() && gathers(work, kernel, &Scope::default());
        let is_inner_sum =
            kernel.inner[0].checked_sub(1).is_some_and(|outer| !work.writes_move(outer));
        let expands_rows = heaviest
            .scope
            .expansions
            .iter()
            .any(|(array, _)| profile.scalars.iter().all(|each| each.id != *array));
        let least_steps = if is_chain || !work.blocks.is_empty() || expands_rows {
            MIN_CHAIN
        } else if is_inner_sum {
            MIN_TAPS
        } else if heaviest.expands_scalars(profile) {
            MIN_EXPANDED_STEPS
        } else {
            MIN_TRIPS
        };
        products.push(at_least(kernel.inner.clone(), least_steps));
        products.extend(
            kernel
                .axes()
                .map(|axis| at_least(vec![axis.dim], MIN_TRIPS.max(i128::from(axis.width) / 2))),
        );
    } else {
        let innermost =
            heaviest.points().last().copied().into_iter().chain(trips.len().checked_sub(1));
        products.extend(innermost.map(|dim| at_least(vec![dim], 2 * MIN_TRIPS)));
        products.extend(work.is_wavefront.then(|| (vec![trips.len() - 1], MIN_WAVE)));
    }
    let in_source = |dim: usize| {
        let counter = dim - work.blocks.iter().filter(|&&block| block < dim).count();
        (!work.blocks.contains(&dim) && counter < work.source_depth).then_some(counter)
    };
    products
        .iter_mut()
        .for_each(|(dims, _)| *dims = dims.iter().copied().filter_map(in_source).collect());
    products.retain(|(dims, _)| !dims.is_empty());
    Demand { statement: work.statement, products }
}
