//! What the loops around a subtree have already settled.

use super::profile::{Dims, Profile, Stream};
use super::tree::{Expansion, Level};
use crate::loops::dependences::{Dependence, Sign};
use crate::loops::model::{ArrayId, StatementId};

#[derive(Clone, Default)]
pub struct Scope {
    /// The counters that have a loop outside.
    pub fixed: Dims,
    /// The loops over tiles, from the outermost.
    pub tiles: Vec<Level>,
    pub expansions: Vec<Expansion>,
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

    /// The counters, below some depth, that still need a loop.
    pub fn free(&self, depth: usize) -> Vec<usize> {
        (0..depth).filter(|&dim| !self.fixed.has(dim)).collect()
    }

    /// The size of the innermost tile of a counter.
    pub fn tile(&self, dim: usize) -> Option<i64> {
        self.tiles.iter().rfind(|tile| tile.dim == dim).map(|tile| tile.step)
    }

    /// The values that a counter takes inside, given how many it has in all.
    pub fn extent(&self, dim: usize, trips: f64) -> f64 {
        match self.tile(dim) {
            _ if self.fixed.has(dim) => 1.0,
            Some(size) => trips.min(size as f64),
            None => trips,
        }
    }

    pub fn expansion(&self, scalar: ArrayId) -> Option<&Expansion> {
        self.expansions.iter().find(|expansion| expansion.scalar == scalar)
    }

    /// An access's stride for each counter, or `None` for a scalar that stays in a register.
    pub fn strides(&self, stream: &Stream, depth: usize) -> Option<Vec<f64>> {
        stream.strides.clone().or_else(|| {
            let (mut strides, mut stride) = (vec![0.0; depth], stream.bytes);
            for tile in self.expansion(stream.array)?.tiles.iter().rev() {
                strides[tile.dim] = stride;
                stride *= tile.step as f64;
            }
            Some(strides)
        })
    }

    /// The dependences within a group that no loop outside carries.
    pub fn live<'p>(&self, profile: &'p Profile, group: &[StatementId]) -> Vec<&'p Dependence> {
        let is_live = |dependence: &&Dependence| {
            let is_open = |(dim, sign): (usize, &Sign)| *sign == Sign::Zero || !self.fixed.has(dim);
            group.contains(&dependence.source)
                && group.contains(&dependence.sink)
                && dependence.signs.iter().enumerate().all(is_open)
        };
        profile.dependences.iter().filter(is_live).collect()
    }
}

impl Dependence {
    /// Follows the dependence through loops: `Positive` if one carries it, `Negative` if one may
    /// reverse it, and `Zero` if it is left to what is inside them.
    pub fn through(&self, levels: &[Level]) -> Sign {
        for level in levels {
            match self.signs[level.dim] {
                Sign::Negative => return Sign::Negative,
                Sign::Positive if level.step == 1 => return Sign::Positive,
                _ => {}
            }
        }
        Sign::Zero
    }
}

/// Whether these loops, in this order, reverse none of the dependences.
pub fn is_legal(dependences: &[&Dependence], levels: &[Level]) -> bool {
    dependences
        .iter()
        .all(|dependence| dependence.commutes || dependence.through(levels) != Sign::Negative)
}
