//! What the search knows of a base.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::shape::Shape as Sizes;
use super::trips::{Lengths, slanted, tie, window_widths};
use super::tuning::{NARROW_STRIP, NOMINAL_DENSITY, ROW_STRIP, VECTOR_LAG};
use super::work::{self, Dims, Stream, Work};
use crate::isl::Result;
use crate::loops::dependences::{Dependence, PieceId, dataflow};
use crate::loops::ir::expr::{Atom, Expr};
use crate::loops::ir::{
    Access, ArrayId, Band, Leaf, Level, Mapping, Node, Piece, Schedule, Scop, Shape, Slice,
    common_depth,
};
use crate::loops::limits;
use crate::loops::search::setting::Setting;

#[derive(Clone)]
pub struct Profile {
    /// The shape that its trips and distances are for, unless they are nominal.
    pub shape: Option<Sizes>,
    /// Whether it is priced as the original, which gets the benefit of each doubt.
    pub is_original: bool,
    works: Vec<Work>,
    /// A slice is known by its address, which the transformations keep.
    ids: FxHashMap<*const Slice, PieceId>,
    slices: Vec<Rc<Slice>>,
    pub scalars: Vec<ScalarUsers>,
    dependences: Rc<[Dependence]>,
}

#[derive(Clone)]
pub struct ScalarUsers {
    pub id: ArrayId,
    /// The loops that it is private to: in the source, and in the base.
    pub source_private: usize,
    pub private: usize,
    pub bytes: i64,
    pub users: Vec<PieceId>,
    /// Whether other users have their own entry. Then it cannot be expanded.
    pub is_partial: bool,
}

impl ScalarUsers {
    /// One for each loop that a split index set uses it in.
    fn ranges(scop: &Scop, pieces: &[Piece], id: ArrayId, users: &[PieceId]) -> Result<Vec<Self>> {
        let Shape::Scalar { ty, private: source_private } = scop.array(id).shape else {
            return Ok(Vec::new());
        };
        let loops = |users: &[PieceId]| {
            users
                .iter()
                .map(|user| &pieces[user.0].loops[..])
                .reduce(|a, b| &a[..common_depth(a, b)])
                .expect("it has a user")
        };
        let filtered: Vec<_> =
            users.iter().map(|&user| (user, &pieces[user.0].slice.filter)).collect();
        let mut ranges = dataflow::live_ranges(scop, id, &filtered)?;
        if ranges.iter().any(|range| loops(range).len() == loops(users).len()) {
            ranges = vec![users.to_vec()];
        }
        let is_partial = ranges.len() > 1;
        let scalar = |users: Vec<PieceId>| {
            let functions = pieces[users[0].0].functions().into_iter().take(loops(&users).len());
            let private = functions
                .take_while(|each| each.depth() <= source_private && source_private > 0)
                .count();
            Self { id, source_private, private, bytes: ty.bytes, users, is_partial }
        };
        Ok(ranges.into_iter().map(scalar).collect())
    }
}

impl Profile {
    /// With a `grid`, each loop inside the outermost is taken to have at most that length.
    pub fn of(setting: &Setting, base: &Schedule, grid: Option<f64>) -> Result<Self> {
        let pieces = setting.pieces(base);
        let (lengths, mut families) =
            (Lengths::of(&pieces, grid, setting.options.force), IndexSet::new());
        let (mut works, mut users) = (Vec::new(), BTreeMap::<ArrayId, IndexSet<PieceId>>::new());
        for ((index, piece), leaf) in pieces.iter().enumerate().zip(base.leaves()) {
            let (family, _) = families.insert_full((piece.statement(), &piece.slice.filter));
            works.push(measure(setting, piece, &leaf, &lengths, family)?);
            for access in piece.body.accesses().filter(|access| access.is_scalar()) {
                users.entry(access.array).or_default().insert(PieceId(index));
            }
        }
        let mut scalars = Vec::new();
        for (id, users) in users {
            scalars.extend(ScalarUsers::ranges(setting.scop, &pieces, id, &Vec::from_iter(users))?);
        }
        let dependences = setting.dependences.among(&pieces)?;
        tracing::debug!(
            "dependences\n{}",
            dependences.iter().map(|each| each.text(&pieces) + "\n").join("")
        );
        let slices: Vec<Rc<Slice>> = pieces.iter().map(|piece| piece.slice.clone()).collect();
        Ok(Self {
            shape: None,
            is_original: false,
            works,
            ids: slices.iter().map(Rc::as_ptr).zip((0..).map(PieceId)).collect(),
            slices,
            scalars,
            dependences: dependences.into(),
        })
    }

    /// Finds the lengths of the loops in terms of the parameters, which `resize` needs.
    pub fn measure(&mut self, setting: &Setting, base: &Schedule) -> Result<()> {
        for (work, piece) in self.works.iter_mut().zip(setting.pieces(base)) {
            let known = |dim: usize| Expr::from(work.trips[dim] as i128);
            let lengths = setting.lengths(&piece)?.into_iter().enumerate();
            work.lengths = lengths.map(|(dim, own)| own.unwrap_or_else(|| known(dim))).collect();
        }
        Ok(())
    }

    pub fn resize(&mut self, shape: &Sizes) {
        self.works.iter_mut().for_each(|work| work.resize(shape));
        self.shape = Some(shape.clone());
    }

    pub fn density(&self) -> f64 {
        self.shape.as_ref().map_or(NOMINAL_DENSITY, |shape| shape.density)
    }

    pub fn works(&self) -> &[Work] {
        &self.works
    }

    /// The effort of one price.
    pub fn size(&self) -> usize {
        self.works.iter().map(|work| 20 + work.steps.len()).sum()
    }

    /// The entries of tables of rows that it uses.
    pub fn rows(&self) -> f64 {
        let counts = self.works.iter().flat_map(|work| {
            work.streams().filter_map(move |stream| {
                let dims = Dims::of(std::slice::from_ref(stream.entry.as_ref()?), work.depth());
                let trips = (0..work.depth()).filter(|&dim| dims.has(dim)).map(|at| work.trips[at]);
                Some((stream.array, trips.product::<f64>()))
            })
        });
        let most = counts.into_grouping_map().max_by(|_, a, b| a.total_cmp(b));
        most.into_iter().sorted_by_key(|(array, _)| *array).map(|(_, rows)| rows).sum()
    }

    pub fn id(&self, slice: &Rc<Slice>) -> PieceId {
        self.ids[&Rc::as_ptr(slice)]
    }

    pub fn slice(&self, id: PieceId) -> &Rc<Slice> {
        &self.slices[id.0]
    }

    pub fn work(&self, id: PieceId) -> &Work {
        &self.works[id.0]
    }

    pub fn work_of(&self, leaf: &Leaf) -> &Work {
        self.work(self.id(leaf.slice))
    }

    /// The pieces in a schedule, in the order of the base.
    pub fn group(&self, schedule: &Schedule) -> Vec<PieceId> {
        let mut group: Vec<PieceId> =
            schedule.slices().into_iter().map(|slice| self.id(slice)).collect();
        group.sort_unstable();
        group
    }

    /// Whether a loop around a group is small enough to be vectorized or unrolled.
    pub fn may_widen(&self, group: &[PieceId]) -> bool {
        group.iter().map(|&id| self.work(id).steps.len()).sum::<usize>() <= limits::WIDENED
    }

    /// The iterations of a group that are jammed into one loop.
    pub fn strip(&self, group: &[PieceId]) -> i64 {
        if self.may_widen(group) { ROW_STRIP } else { NARROW_STRIP }
    }

    /// The levels of bands that are around all of a group.
    pub fn levels(&self, group: &[PieceId], bands: &[&Band]) -> Vec<Level> {
        bands.iter().map(|band| self.work(group[0]).level(band)).collect()
    }

    pub fn dependences_from(&self, source: PieceId) -> &[Dependence] {
        let start = self.dependences.partition_point(|each| each.source < source);
        let count = self.dependences[start..].partition_point(|each| each.source == source);
        &self.dependences[start..start + count]
    }
}

fn measure<'c>(
    setting: &Setting<'_, 'c>,
    piece: &Piece<'c>,
    leaf: &Leaf,
    lengths: &Lengths,
    family: usize,
) -> Result<Work> {
    let (scop, body, depth, geometry) =
        (setting.scop, &piece.body, piece.depth(), setting.geometry(piece)?);
    let widths = window_widths(piece, &geometry);
    let stream = |access: &Access| {
        let mut access = access.clone();
        // The few rows of a contracted array come round again.
        for mapping in leaf.mappings() {
            if let Mapping::Contracted { array, dim, .. } = *mapping
                && array == access.array
            {
                access.subscripts[dim] = 0.into();
            }
        }
        Stream::of(scop, &access, depth, &widths)
    };
    let mut reads: Vec<Stream> = body.reads.iter().map(stream).collect();
    let steps = work::steps(body, depth, &reads);
    for (step, chosen) in steps.iter().zip(work::chosen(body, &steps)) {
        if let Some(read) = step.read {
            (reads[read].is_guarded, reads[read].chosen) = (step.is_guarded, chosen);
        }
    }
    let guard = work::data_guard(body).map(|guard| steps[guard.0].varies);
    let (trips, is_known): (Vec<f64>, Vec<bool>) =
        (0..depth).map(|dim| lengths.trips(piece, &geometry, dim)).unzip();
    let is_errno = |access: &&Access| matches!(scop.array(access.array).shape, Shape::Errno { .. });
    let is_bound = |node: &Node| match node {
        Node::Operation(each, _) | Node::Subregion(each, _) => each.is_bound_to_thread,
        _ => false,
    };
    let writes_scalars = body.writes().all(Access::is_scalar);
    let skewed = |row| Expr::counter(row + 1) + Expr::counter(row) * VECTOR_LAG;
    Ok(Work {
        statement: piece.statement(),
        source_depth: scop.statement(piece.statement()).depth(),
        family,
        indices: piece.indices.clone(),
        loops: piece.loops.clone(),
        unknown: (0..depth).filter(|&dim| !is_known[dim]).collect(),
        tie: tie(&geometry, &trips),
        trips,
        lengths: Vec::new(),
        slanted: slanted(&geometry),
        ragged: (0..depth).filter(|&dim| geometry.is_ragged(dim)).collect(),
        guard,
        is_delay: writes_scalars
            && body.stores.iter().all(|store| store.guard.is_none())
            && !body.has_opaque_accesses()
            && body.reads.iter().all(|read| !scop.is_written(read.array)),
        values: body.stores.iter().map(|store| store.value).collect(),
        latency: body
            .stores
            .iter()
            .filter_map(|store| steps[store.value.0].chain)
            .fold(0.0, f64::max),
        is_reduction: body.stores.iter().all(|store| store.reduction.is_some()),
        blocks: (0..depth).filter(|&dim| piece.indices[dim].block_size().is_some()).collect(),
        strips: (0..depth).filter(|&dim| is_strip(piece, &geometry.bounds, dim)).collect(),
        suits_lanes: body.suits_lanes(),
        is_wavefront: depth
            .checked_sub(2)
            .is_some_and(|row| piece.functions()[row + 1] == skewed(row)),
        has_vector_form: body.suits_vectorizer(),
        kernel_dims: if body.suits_kernels() {
            simple_dims(piece, &geometry.bounds)
        } else {
            Dims::default()
        },
        suits_overlaps: body.suits_overlaps()
            && slanted(&geometry) == Dims::default()
            && reads.iter().all(|read| read.bends == Dims::default()),
        is_repeatable: scop.is_repeatable(body) && slanted(&geometry) == Dims::default(),
        has_opaque_accesses: !scop.is_transparent(body),
        opaque_streams: body
            .opaque_accesses()
            .filter(|access| !is_errno(access))
            .count()
            .saturating_sub(work::lookups(body)),
        is_bound_to_thread: body.nodes.iter().any(is_bound),
        is_ignored: body.stores.iter().any(|store| store.border.is_some())
            || setting.options.unprofitable_scalars && writes_scalars,
        writes: Vec::from_iter(
            body.writes().map(|write| Stream { is_guarded: guard.is_some(), ..stream(write) }),
        ),
        reads,
        steps,
    })
}

/// Whether a coordinate only numbers the source's own strips of an inner one.
fn is_strip(piece: &Piece, bounds: &[Expr], dim: usize) -> bool {
    let follows = |inner: usize, sign: i128| {
        let is_end = |own: &Expr| own.step(inner) == Some(sign) && own.depth() == inner + 1;
        bounds.iter().any(|own| is_end(own) && own.step(dim).is_some_and(|by| by * sign < -1))
    };
    let mut subscripts = piece.body.accesses().flat_map(|access| &access.subscripts);
    (dim + 1..piece.depth()).any(|inner| follows(inner, 1) && follows(inner, -1))
        && !subscripts.any(|own| own.mentions(&Atom::Counter(dim)))
}

/// The coordinates with unit coefficients, which keep the domain's projections free of strides.
fn simple_dims(piece: &Piece, bounds: &[Expr]) -> Dims {
    let all = || bounds.iter().chain(piece.body.reads.iter().flat_map(|read| &read.only_if));
    let is_simple =
        |&dim: &usize| all().filter_map(|bound| bound.step(dim)).all(|step| step.abs() <= 1);
    (0..piece.depth()).filter(|dim| !bounds.is_empty() && is_simple(dim)).collect()
}
