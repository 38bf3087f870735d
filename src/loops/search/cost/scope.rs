//! What the loops around a subtree have already settled.

use super::profile::Profile;
use super::tuning::{CACHE_WAY, NOMINAL_SIZE};
use super::work::{Dims, Stream, Work};
use crate::loops::dependences::{Dependence, PieceId, Sign};
use crate::loops::ir::{ArrayId, Level, Mapping};

#[derive(Clone, Default)]
pub struct Scope {
    /// The coordinates that have a loop outside.
    pub fixed: Dims,
    /// The loops over tiles, from the outermost.
    pub tiles: Vec<Level>,
    /// Each expanded array, with its tiles from the slowest in memory.
    pub expansions: Vec<(ArrayId, Vec<Level>)>,
}

impl Scope {
    pub fn inside(&self, levels: &[Level]) -> Self {
        let mut scope = self.clone();
        for &level in levels {
            match level.step {
                1 => scope.fixed = scope.fixed.with(level.dim),
                _ => scope.tiles.push(level),
            }
        }
        scope
    }

    /// `work` is any piece below the mappings.
    pub fn under<'m>(&self, mappings: impl IntoIterator<Item = &'m Mapping>, work: &Work) -> Self {
        let mut scope = self.clone();
        for mapping in mappings {
            if let Mapping::Expanded { array, tiles, .. } = mapping {
                scope
                    .expansions
                    .push((*array, tiles.iter().map(|tile| work.level(tile)).collect()));
            }
        }
        scope
    }

    /// The coordinates, below some depth, that still need a loop.
    pub fn free(&self, depth: usize) -> Vec<usize> {
        (0..depth).filter(|&dim| !self.fixed.has(dim)).collect()
    }

    /// The size of the innermost tile of a coordinate.
    pub fn tile(&self, dim: usize) -> Option<i64> {
        self.tiles.iter().rfind(|tile| tile.dim == dim).map(|tile| tile.step)
    }

    /// The values that a coordinate takes inside, given how many it has in all.
    pub fn extent(&self, dim: usize, trips: f64) -> f64 {
        match self.tile(dim) {
            _ if self.fixed.has(dim) => 1.0,
            Some(size) => trips.min(size as f64),
            None => trips,
        }
    }

    pub fn expansion(&self, array: ArrayId) -> Option<&[Level]> {
        self.expansions.iter().find(|(own, _)| *own == array).map(|(_, tiles)| &tiles[..])
    }

    /// An access's stride for each coordinate, or `None` for a scalar that stays in a register.
    pub fn strides(&self, stream: &Stream, depth: usize) -> Option<Vec<f64>> {
        self.expanded(stream, &stream.strides, depth)
    }

    /// The same for the shape at hand.
    pub fn distances(&self, stream: &Stream, depth: usize) -> Option<Vec<f64>> {
        self.expanded(stream, &stream.distances, depth)
    }

    /// Whether the lines that an access reaches along a coordinate share a few sets of the cache.
    pub fn evicts(&self, work: &Work, stream: &Stream, dim: usize) -> bool {
        let apart = self.distances(stream, work.depth()).map_or(0, |all| all[dim] as i64);
        apart != 0 && apart % (CACHE_WAY / 4) == 0
    }

    fn expanded(&self, stream: &Stream, own: &Option<Vec<f64>>, depth: usize) -> Option<Vec<f64>> {
        let Some(tiles) = self.expansion(stream.array) else { return own.clone() };
        let (mut strides, mut stride) = match own {
            Some(own) => (own.clone(), stream.bytes * NOMINAL_SIZE),
            None => (vec![0.0; depth], stream.bytes),
        };
        for tile in tiles.iter().rev() {
            strides[tile.dim] = stride;
            stride *= tile.step as f64;
        }
        Some(strides)
    }

    /// The dependences within a sorted group that no loop outside carries.
    pub fn live<'p>(&self, profile: &'p Profile, group: &[PieceId]) -> Vec<&'p Dependence> {
        let is_live = |dependence: &&Dependence| {
            let is_open = |(dim, sign): (usize, &Sign)| *sign == Sign::Zero || !self.fixed.has(dim);
            dependence.signs.iter().enumerate().all(is_open)
                && group.binary_search(&dependence.sink).is_ok()
        };
        group.iter().flat_map(|&id| profile.dependences_from(id)).filter(is_live).collect()
    }
}

/// Whether these loops, in this order, reverse none of the dependences.
pub fn is_legal(dependences: &[&Dependence], levels: &[Level]) -> bool {
    dependences
        .iter()
        .all(|dependence| dependence.commutes || dependence.through(levels) != Sign::Negative)
}

/// Whether the iterations of a loop are independent.
pub fn is_parallel(dependences: &[&Dependence], dim: usize) -> bool {
    dependences.iter().all(|dependence| dependence.signs[dim] == Sign::Zero)
}
