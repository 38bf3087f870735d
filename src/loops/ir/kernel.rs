//! A register kernel: the part of a schedule around promoted accumulators, in a form that is easy
//! to read.
//!
//! ```text
//! for tiles of `jam`, for tiles of `inner[0]` (pack along `jam`), for tiles of `lane` (pack along `lane`)
//!   for `jam` by rows, for `lane` by vectors × lanes (promote the accumulators)
//!     for each of `inner`, for `jam` unrolled, for `lane` in vectors
//! ```
//!
//! It is the loop structure of Goto and van de Geijn, "Anatomy of high-performance matrix
//! multiplication".

use super::body::NodeId;
use super::expr::Expr;
use super::schedule::{Band, Index, LoopKind, Mapping, Schedule, Turn};

/// A band, by the number of its index among some others.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Level {
    pub dim: usize,
    /// Tiles start at multiples of this. It is 1 for a point band.
    pub step: i64,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Kernel {
    pub lane: Axis,
    pub jam: Option<Axis>,
    /// The coordinates that the accumulator does not depend on.
    pub inner: Vec<usize>,
    pub inner_tile: Option<i64>,
    /// In one vector. It divides `lane.width`.
    pub lanes: i64,
    /// The axis that threads share, in whole register tiles.
    pub shared: Option<usize>,
}

/// A parallel dimension of a kernel.
#[derive(Clone, PartialEq, Debug)]
pub struct Axis {
    pub dim: usize,
    /// The register tile's extent.
    pub width: i64,
    /// The cache tile's extent, a multiple of `width`.
    pub tile: Option<i64>,
    /// Operands that move with this axis and not with the other. They are copied into buffers.
    pub packed: Vec<NodeId>,
}

impl Level {
    pub fn point(dim: usize) -> Self {
        Self { dim, step: 1 }
    }

    pub fn of(band: &Band, indices: &[Index]) -> Option<Self> {
        indices
            .iter()
            .position(|index| index.is(&band.index))
            .map(|dim| Self { dim, step: band.tile })
    }

    pub fn band(self, indices: &[Index]) -> Band {
        Band::point(indices[self.dim].clone()).tiled(self.step)
    }

    /// The value that the loop counts.
    pub fn index(self) -> Expr {
        Expr::counter(self.dim).floor(self.step)
    }
}

impl Axis {
    fn cache_level(&self) -> Option<Level> {
        self.tile.map(|step| Level { dim: self.dim, step })
    }

    pub fn register_level(&self) -> Level {
        Level { dim: self.dim, step: self.width }
    }
}

/// Reads a path from its end.
struct Reader<'p, 's> {
    path: &'p [Turn<'s>],
    indices: &'p [Index],
}

impl Reader<'_, '_> {
    fn take<T>(&mut self, read: impl FnOnce(&Turn) -> Option<T>) -> Option<T> {
        let (last, rest) = self.path.split_last()?;
        read(last).inspect(|_| self.path = rest)
    }

    fn band(&mut self, accepts: impl Fn(Level, LoopKind) -> bool) -> Option<(Level, LoopKind)> {
        let indices = self.indices;
        let read = |turn: &Turn| Some((Level::of(turn.band()?, indices)?, turn.band()?.kind));
        self.take(|turn| read(turn).filter(|&(level, kind)| accepts(level, kind)))
    }

    /// The size of a serial tile of a coordinate, which must be a multiple of `unit`.
    fn tile(&mut self, dim: usize, unit: i64) -> Option<i64> {
        let accepts = |level: Level, kind| {
            level.dim == dim && level.step > 1 && level.step % unit == 0 && kind == LoopKind::Serial
        };
        self.band(accepts).map(|(level, _)| level.step)
    }

    fn packed(&mut self) -> Vec<NodeId> {
        let read = |turn: &Turn| {
            if let Mapping::Packed(nodes) = turn.mapping()? { Some(nodes.clone()) } else { None }
        };
        self.take(read).unwrap_or_default()
    }
}

impl Kernel {
    /// The kernel at the end of a leaf's path, and the number of turns before it.
    pub fn read(path: &[Turn], indices: &[Index]) -> Option<(usize, Self)> {
        let mut reader = Reader { path, indices };
        let (Level { dim: lane, .. }, LoopKind::Vector(lanes)) = reader.band(|_, _| true)? else {
            return None;
        };
        let jam = reader.band(|_, kind| kind == LoopKind::Unrolled).map(|(level, _)| level.dim);
        let serial = || reader.band(|level, kind| level.step == 1 && kind == LoopKind::Serial);
        let mut inner: Vec<usize> =
            std::iter::from_fn(serial).map(|(level, _)| level.dim).collect();
        inner.reverse();
        reader.take(|turn| turn.mapping().filter(|each| **each == Mapping::Promoted).map(drop))?;

        let axis = |dim, width| Axis { dim, width, tile: None, packed: Vec::new() };
        let mut lane = axis(lane, reader.tile(lane, lanes)?);
        let mut jam = match jam {
            Some(dim) => Some(axis(dim, reader.tile(dim, 1)?)),
            None => None,
        };
        // Packing of the lanes' operands comes after a tile of those, and that of the rows' before
        // it.
        let mut packed = reader.packed();
        lane.tile = reader.tile(lane.dim, lane.width);
        if lane.tile.is_some() {
            lane.packed = std::mem::replace(&mut packed, reader.packed());
        }
        let inner_tile = reader.tile(*inner.first()?, 1);
        if let Some(jam) = &mut jam {
            (jam.tile, jam.packed) = (reader.tile(jam.dim, jam.width), packed);
        }
        let mut kernel = Self { lane, jam, inner, inner_tile, lanes, shared: None };
        let is_shared =
            |level, kind| kind == LoopKind::Threads && kernel.register_levels().contains(&level);
        kernel.shared = reader.band(is_shared).map(|(level, _)| level.dim);
        Some((reader.path.len(), kernel))
    }

    /// The schedule that `read` reads.
    pub fn around(&self, leaf: Schedule, indices: &[Index]) -> Schedule {
        let band = |level: Level| level.band(indices);
        let packing =
            |axis: &Axis| (!axis.packed.is_empty()).then(|| Mapping::Packed(axis.packed.clone()));
        let rows =
            self.jam.as_ref().map(|jam| band(Level::point(jam.dim)).marked(LoopKind::Unrolled));
        let shared = self.axes().find(|axis| Some(axis.dim) == self.shared);
        leaf.inside([band(Level::point(self.lane.dim)).marked(LoopKind::Vector(self.lanes))])
            .inside(rows)
            .inside(self.inner.iter().map(|&dim| band(Level::point(dim))))
            .under([Mapping::Promoted])
            .inside(self.register_levels().into_iter().map(band))
            .under(packing(&self.lane))
            .inside(self.lane.cache_level().map(band))
            .under(self.jam.as_ref().and_then(packing))
            .inside(self.inner_level().map(band))
            .inside(self.jam.as_ref().and_then(Axis::cache_level).map(band))
            .inside(shared.map(|axis| band(axis.register_level()).marked(LoopKind::Threads)))
    }

    pub fn axes(&self) -> impl Iterator<Item = &Axis> {
        self.jam.iter().chain([&self.lane])
    }

    /// The coordinates whose loops it has.
    pub fn dims(&self) -> impl Iterator<Item = usize> {
        self.axes().map(|axis| axis.dim).chain(self.inner.iter().copied())
    }

    pub fn packs(&self, node: NodeId) -> bool {
        self.axes().any(|axis| axis.packed.contains(&node))
    }

    /// Whether the vectors of a tile at an edge can overlap, and so need no masks.
    pub fn may_overlap(&self) -> bool {
        self.lane.width >= 2 * self.lanes && self.axes().all(|axis| axis.packed.is_empty())
    }

    pub fn rows(&self) -> i64 {
        self.jam.as_ref().map_or(1, |jam| jam.width)
    }

    fn inner_level(&self) -> Option<Level> {
        self.inner_tile.map(|step| Level { dim: self.inner[0], step })
    }

    /// The loops over cache tiles, from the outermost.
    pub fn cache_levels(&self) -> Vec<Level> {
        let levels = [
            self.jam.as_ref().and_then(Axis::cache_level),
            self.inner_level(),
            self.lane.cache_level(),
        ];
        levels.into_iter().flatten().collect()
    }

    /// The loops over register tiles.
    pub fn register_levels(&self) -> Vec<Level> {
        self.axes().map(Axis::register_level).collect()
    }
}
