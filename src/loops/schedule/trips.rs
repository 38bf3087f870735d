//! How long the cost model takes each loop to be.

use super::profile::Dims;
use super::tuning::{self, NOMINAL_SIZE};
use crate::isl::{Dim, Result, Set};
use crate::loops::expr::{Expr, ParameterId};
use crate::loops::model::{Scop, Statement};

pub struct Trips {
    pub count: f64,
    /// Whether that is a bound for any parameters, and not a guess.
    pub is_known: bool,
}

/// The greatest distance between two instances that differ in this counter and in no outer one.
/// With `any_size`, loops of constant length count as long ones.
pub fn trips<'c>(
    scop: &Scop<'c>,
    statement: &Statement<'c>,
    dim: usize,
    any_size: bool,
) -> Result<Trips> {
    if let Some(stage) = statement.stages().iter().find(|stage| stage.dim == dim) {
        let most = distances(scop, statement, dim).greatest(dim).finite()?;
        let usual = usual_size(scop, statement) / stage.size as f64;
        let count =
            most.map_or(usual, |most| (most as f64 + 1.0).min(NOMINAL_SIZE / stage.size as f64));
        return Ok(Trips { count, is_known: false });
    }
    let mut distances = distances(scop, statement, dim);
    let most = distances.clone().greatest(dim).finite()?;
    // A loop that stands alone is as long as a whole array.
    let scale =
        if scop.statements.iter().all(|each| each.depth() <= 1) { NOMINAL_SIZE } else { 1.0 };
    if let Some(distance) =
        most.filter(|&distance| distance == 0 || !any_size || !statement.stages().is_empty())
    {
        return Ok(Trips {
            count: (distance as f64 + 1.0).min(NOMINAL_SIZE * scale),
            is_known: true,
        });
    }
    if slides(statement, dim) {
        return Ok(Trips { count: tuning::WINDOW, is_known: false });
    }
    // A loop over blocks takes large steps towards its bound.
    for parameter in 0..distances.count(Dim::Parameter)? {
        distances = distances.at_most(
            Dim::Parameter,
            parameter,
            scop.polyhedra.number(NOMINAL_SIZE as i128),
        );
    }
    let nominal =
        distances.greatest(dim).finite()?.filter(|&distance| most.is_none() && distance > 0);
    let usual = usual_size(scop, statement);
    let count = nominal.map_or(usual, |distance| (distance as f64 + 1.0).min(usual));
    Ok(Trips { count: count * scale, is_known: false })
}

fn distances<'c>(scop: &Scop<'c>, statement: &Statement<'c>, dim: usize) -> Set<'c> {
    let facts = scop.assumptions.facts.iter().cloned();
    let domain = facts.fold(statement.domain.clone(), Set::intersect_parameters);
    let outer = domain.project_out(Dim::Out, dim + 1, statement.depth() - dim - 1);
    outer.clone().pair_with(outer).with_equal_prefix(dim).deltas()
}

/// An outer counter that the innermost one is equal to, but for an invariant.
pub fn tie<'c>(
    scop: &Scop<'c>,
    statement: &Statement<'c>,
    trips: &[Trips],
) -> Result<Option<usize>> {
    let Some(last) = trips.len().checked_sub(1).filter(|&last| trips[last].count == 1.0) else {
        return Ok(None);
    };
    let bounds = scop.polyhedra.inequalities(&statement.domain)?.unwrap_or_default();
    let equalities = bounds.iter().filter(|&bound| bounds.contains(&-bound.clone()));
    let dims = equalities
        .map(|each| Dims::of(std::slice::from_ref(each), last + 1))
        .find(|dims| dims.has(last));
    Ok(dims.and_then(|dims| (0..last).rfind(|&outer| dims.has(outer))))
}

/// The deeper a nest, the shorter its loops must be for it to end.
fn usual_size(scop: &Scop, statement: &Statement) -> f64 {
    let nest =
        scop.statements.iter().filter(|other| other.loops.first() == statement.loops.first());
    let depth = |other: &Statement| {
        let long = (0..other.depth()).filter(|&dim| !slides(other, dim)).count();
        long.saturating_sub(other.stages().len())
    };
    let depth = nest.map(depth).max();
    tuning::NOMINAL_TRIPS[depth.unwrap_or(0).saturating_sub(3).min(tuning::NOMINAL_TRIPS.len() - 1)]
}

/// The parameters that alone bound a loop over a window.
pub fn window_widths<'c>(scop: &Scop<'c>, statement: &Statement<'c>) -> Result<Vec<ParameterId>> {
    let windows: Vec<usize> =
        (0..statement.depth()).filter(|&dim| slides(statement, dim)).collect();
    if windows.is_empty() {
        return Ok(Vec::new());
    }
    let bounds = scop.polyhedra.inequalities(&statement.domain)?.unwrap_or_default();
    let ends = windows
        .iter()
        .flat_map(|&dim| bounds.iter().map(move |each| each.clone() + Expr::counter(dim)));
    Ok(ends
        .filter(|end| end.depth() == 0 && end.size() == 1)
        .flat_map(|end| end.parameters())
        .collect())
}

/// Whether a loop moves a window, as `k` does in `y[i] += w[k] * x[i + k]`.
fn slides(statement: &Statement, dim: usize) -> bool {
    let written = Dims::of(&statement.write.subscripts, statement.depth());
    let is_window = |subscript: &Expr| {
        let dims = Dims::of(std::slice::from_ref(subscript), statement.depth());
        dims.has(dim) && (0..dim).any(|outer| dims.has(outer) && written.has(outer))
    };
    let is_stage = statement.stages().iter().any(|stage| stage.dim == dim);
    !is_stage
        && !written.has(dim)
        && statement.reads.iter().flat_map(|read| &read.subscripts).any(is_window)
}
