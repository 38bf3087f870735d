//! How long the cost model takes each loop to be.

use super::tuning::{NOMINAL_SIZE, NOMINAL_TRIPS, WINDOW};
use super::work::Dims;
use crate::loops::ir::Piece;
use crate::loops::ir::expr::{Expr, ParameterId};
use crate::loops::search::setting::{Distance, Geometry};

/// The lengths of the loops of one nest.
pub struct Lengths {
    /// Of one that only parameters bound.
    usual: f64,
    /// A loop that stands alone is as long as a whole array.
    scale: f64,
    grid: Option<f64>,
    /// Whether loops of constant length count as long ones.
    any_size: bool,
}

impl Lengths {
    pub fn of(pieces: &[Piece], grid: Option<f64>, any_size: bool) -> Self {
        let is_long = |piece: &Piece, dim: usize| {
            !slides(piece, dim) && piece.indices[dim].block_size().is_none()
        };
        let depth = pieces
            .iter()
            .map(|piece| (0..piece.depth()).filter(|&dim| is_long(piece, dim)).count())
            .max();
        // The deeper a nest, the shorter its loops must be for it to end.
        let usual =
            NOMINAL_TRIPS[depth.unwrap_or(0).saturating_sub(3).min(NOMINAL_TRIPS.len() - 1)];
        let scale = if pieces.iter().all(|piece| piece.depth() <= 1) { NOMINAL_SIZE } else { 1.0 };
        Self { usual, scale, grid, any_size }
    }

    /// The iterations of a loop, and whether that is a bound for any parameters and not a guess.
    pub fn trips(&self, piece: &Piece, geometry: &Geometry, dim: usize) -> (f64, bool) {
        let is_blocked = piece.indices.iter().any(|index| index.block_size().is_some());
        let grid = self.grid.filter(|_| dim > 0);
        match (&geometry.distances[dim], piece.indices[dim].block_size()) {
            (&Distance::Bounded(most), Some(size)) => {
                ((most as f64 + 1.0).min(NOMINAL_SIZE / size as f64), false)
            }
            (_, Some(size)) => (self.usual / size as f64, false),
            (&Distance::Bounded(most), _) if most == 0 || !self.any_size || is_blocked => {
                ((most as f64 + 1.0).min(grid.unwrap_or(NOMINAL_SIZE * self.scale)), true)
            }
            _ if slides(piece, dim) => (WINDOW, false),
            _ if let Some(length) = grid => (length, false),
            // A loop over the source's own blocks takes large steps towards its bound.
            (&Distance::Parametric(Some(most @ 1..)), _) => {
                ((most as f64 + 1.0).min(self.usual) * self.scale, false)
            }
            _ => (self.usual * self.scale, false),
        }
    }
}

/// An outer coordinate that the innermost one is equal to, but for an invariant.
pub fn tie(Geometry { bounds, .. }: &Geometry, trips: &[f64]) -> Option<usize> {
    let last = trips.len().checked_sub(1).filter(|&last| trips[last] == 1.0)?;
    let equalities = bounds.iter().filter(|&bound| bounds.contains(&-bound.clone()));
    let dims = equalities
        .map(|each| Dims::of(std::slice::from_ref(each), last + 1))
        .find(|dims| dims.has(last))?;
    (0..last).rfind(|&outer| dims.has(outer))
}

/// The loops that have one end at an outer counter, as in a triangle.
pub fn slanted(Geometry { bounds, distances }: &Geometry) -> Dims {
    let is_slanted = |&dim: &usize| {
        let own = bounds.iter().filter(|bound| bound.depth() == dim + 1);
        let follows = |bound: &&Expr| (0..dim).any(|outer| bound.step(outer) != Some(0));
        matches!(distances[dim], Distance::Parametric(_)) && own.filter(follows).count() == 1
    };
    (0..distances.len()).filter(is_slanted).collect()
}

/// The parameters that alone bound a loop over a window.
pub fn window_widths(piece: &Piece, Geometry { bounds, .. }: &Geometry) -> Vec<ParameterId> {
    let windows = (0..piece.depth()).filter(|&dim| slides(piece, dim));
    let ends =
        windows.flat_map(|dim| bounds.iter().map(move |each| each.clone() + Expr::counter(dim)));
    ends.filter(|end| end.depth() == 0 && end.size() == 1)
        .flat_map(|end| end.parameters())
        .collect()
}

/// Whether a loop moves a window, as `k` does in `y[i] += w[k] * x[i + k]`.
fn slides(piece: &Piece, dim: usize) -> bool {
    let moves =
        |dim| piece.body.writes().any(|write| Dims::of(&write.subscripts, piece.depth()).has(dim));
    let is_window = |subscript: &Expr| {
        let dims = Dims::of(std::slice::from_ref(subscript), piece.depth());
        dims.has(dim) && (0..dim).any(|outer| dims.has(outer) && moves(outer))
    };
    // In a skewed loop, all subscripts have the outer counter too.
    let function = piece.indices[dim].of(piece.statement());
    piece.indices[dim].block_size().is_none()
        && Dims::of(std::slice::from_ref(function), function.depth()).count() <= 1
        && !moves(dim)
        && piece.body.reads.iter().flat_map(|read| &read.subscripts).any(is_window)
}
