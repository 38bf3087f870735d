//! Draws the shapes on which the versions of a SCoP are priced. The seed is fixed.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;

use crate::loops::ir::expr::{Atom, Expr, ParameterId};
use crate::loops::search::cost::profile::Profile;
use crate::loops::search::cost::shape::Shape;
use crate::loops::search::cost::tuning::*;
use crate::loops::search::cost::work::Work;

pub struct Sampler<'p> {
    works: Vec<&'p Work>,
    /// The parameters that make some loop longer, and those that only make loops shorter.
    pub ends: Vec<ParameterId>,
    starts: Vec<ParameterId>,
    /// The ends that do so by falling below zero, as the distance from a vector's end to its start.
    negated: Vec<ParameterId>,
    layouts: Vec<Layout<'p>>,
}

/// How an access steps through its array.
struct Layout<'p> {
    work: &'p Work,
    bytes: i128,
    parameters: Vec<ParameterId>,
    /// Each coordinate with its stride, from the shortest.
    slopes: Vec<(usize, Expr)>,
}

#[derive(Clone, Copy)]
enum Padding {
    None,
    ToPowerOfTwo,
    Wide,
}

impl<'p> Sampler<'p> {
    pub fn new(sources: impl Iterator<Item = &'p Profile>) -> Self {
        let works: Vec<&Work> = sources.flat_map(Profile::works).collect();
        let lengths = || works.iter().flat_map(|work| &work.lengths).unique();
        let all: BTreeSet<ParameterId> = lengths().flat_map(Expr::parameters).collect();
        let with = |id, value| Shape { values: [(id, value)].into_iter().collect(), density: 1.0 };
        let lengthens = |&id: &ParameterId| {
            lengths().any(|each| with(id, 4000).value(each) > with(id, 250).value(each))
        };
        let (mut ends, mut starts): (Vec<_>, Vec<_>) = all.into_iter().partition(lengthens);
        let mut negated = Vec::new();
        for length in lengths() {
            let own = length.parameters();
            let falls = |id: &&ParameterId| {
                with(**id, -4000).value(length) > with(**id, 0).value(length).max(0) * 2
            };
            let zeros = Shape { values: own.iter().map(|&id| (id, 0)).collect(), density: 1.0 };
            if own.iter().all(|id| starts.contains(id)) && zeros.value(length) <= 1 {
                negated.extend(own.iter().find(falls));
                starts.retain(|id| !negated.contains(id));
            }
        }
        ends.extend(&negated);
        let layouts = works.iter().flat_map(|work| Layout::of(work)).collect();
        Self { works, ends, starts, negated, layouts }
    }

    /// Fewer, if few values of the parameters let all loops run.
    pub fn draw(&self, count: usize) -> Vec<Shape> {
        let mut random = Rng::with_seed(0);
        let shapes = std::iter::repeat_with(|| {
            let common = (random.f64() < SQUARE_SHARE).then(|| extent(&mut random));
            let padding = [Padding::None, Padding::None, Padding::ToPowerOfTwo, Padding::Wide];
            let padding = padding[random.usize(..padding.len())];
            self.shape(|_| common.unwrap_or_else(|| extent(&mut random)), padding)
        });
        let has_guard = self.works.iter().any(|work| work.guard.is_some());
        let densities = if has_guard { &DENSITIES[..] } else { &DENSITIES[1..2] };
        let all = shapes.take(8 * count).flatten().flat_map(|shape| {
            densities.iter().map(move |&density| Shape { density, ..shape.clone() })
        });
        all.take(count).collect()
    }

    /// With dense arrays.
    pub fn probe(&self, end: impl FnMut(ParameterId) -> i128) -> Option<Shape> {
        self.shape(end, Padding::None)
    }

    fn shape(&self, mut end: impl FnMut(ParameterId) -> i128, padding: Padding) -> Option<Shape> {
        let sign = |id| if self.negated.contains(&id) { -1 } else { 1 };
        let ends = self.ends.iter().map(|&id| (id, sign(id) * end(id)));
        let values = ends.chain(self.starts.iter().map(|&id| (id, 0))).collect();
        let mut shape = Shape { values, ..Shape::default() };
        let instances = |work: &&Work| -> f64 {
            work.lengths.iter().map(|each| shape.value(each).max(0) as f64).product()
        };
        let deepest = self.works.iter().copied().max_set_by_key(|work| work.depth());
        let most = deepest.iter().map(instances).fold(0.0, f64::max);
        (1.0..=MOST_INSTANCES).contains(&most).then(|| {
            self.layouts.iter().for_each(|layout| layout.fill(&mut shape, padding));
            shape
        })
    }
}

/// Evenly on a logarithmic scale, but more often short, and more often a power of two.
fn extent(random: &mut Rng) -> i128 {
    let exponent = random.f64() * LONGEST[random.usize(..LONGEST.len())].log2();
    (if random.f64() < ROUND_SHARE { exponent.round() } else { exponent }).exp2().round() as i128
}

impl<'p> Layout<'p> {
    fn of(work: &'p Work) -> impl Iterator<Item = Self> {
        work.streams().filter_map(move |stream| {
            let offset = stream.offset.as_ref()?;
            let parameters = Vec::from_iter(offset.parameters());
            let slope = |dim| Some((dim, offset.slope(&Atom::Counter(dim))?));
            let slopes = (0..work.depth()).filter_map(slope);
            (!parameters.is_empty()).then(|| {
                let slopes = slopes.sorted_by_key(|own| Shape::default().value(&own.1).abs());
                Self { work, bytes: stream.bytes as i128, parameters, slopes: slopes.collect() }
            })
        })
    }

    /// Gives a value to the parameters that are only strides: each steps over the dimensions inside it.
    fn fill(&self, shape: &mut Shape, padding: Padding) {
        if self.parameters.iter().all(|id| shape.values.contains_key(id)) {
            return;
        }
        let mut covered = self.bytes;
        for (dim, slope) in &self.slopes {
            let mut open = slope.parameters();
            open.retain(|id| !shape.values.contains_key(id));
            shape.values.extend(open.iter().map(|&id| (id, 1)));
            if let Some(&id) = open.first() {
                let dense = (covered / shape.value(slope).abs().max(1)).clamp(1, 1 << 30);
                let padded = match padding {
                    Padding::None => dense,
                    Padding::ToPowerOfTwo => (dense as u128).next_power_of_two().max(256) as i128,
                    Padding::Wide => dense + NOMINAL_SIZE as i128,
                };
                shape.values.insert(id, padded);
            }
            let more = (shape.value(&self.work.lengths[*dim]) - 1).max(0);
            covered = covered.saturating_add(shape.value(slope).abs().saturating_mul(more));
        }
    }
}
