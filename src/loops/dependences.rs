//! Exact dependences, summarized as the direction vectors that really occur.
//!
//! Two instances depend on each other if they touch one element and one of them writes it. isl finds
//! every sign vector that such a pair has in their common loops. That loses nothing for a scheduler
//! that permutes, tiles and splits loops, and spares it all further work in isl.

use super::model::{Access, Scop, Statement, StatementId, common_depth};
use super::reductions::Reduction;
use crate::isl::{Dim, Map, Result, Set};

/// The sink's counter minus the source's.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Sign {
    Negative,
    Zero,
    Positive,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// The sink reads what the source wrote, in the element that it goes on to overwrite.
    Accumulation,
    /// The sink reads what the source wrote, in any other way.
    Flow,
    /// The sink overwrites what the source read.
    Anti,
    /// The sink overwrites what the source wrote.
    Output,
}

#[derive(Clone, Debug)]
pub struct Dependence {
    pub source: StatementId,
    pub sink: StatementId,
    pub kind: Kind,
    /// Whether both are steps of one reduction, which may run in either order but not at once.
    pub commutes: bool,
    /// One for each common loop.
    pub signs: Vec<Sign>,
}

/// The dependences within each outermost loop. Those loops keep their order.
pub fn of(scop: &Scop) -> Result<Vec<Dependence>> {
    let relations = |statement| Relations::of(scop, statement);
    let relations: Vec<Relations> = scop.statements.iter().map(relations).collect();
    let mut dependences = Vec::new();
    for source in scop.statement_ids() {
        for sink in scop.statement_ids() {
            let (from, to) = (scop.statement(source), scop.statement(sink));
            let shared = common_depth(&from.loops, &to.loops);
            if shared == 0 {
                continue;
            }
            for ((kind, commutes), conflicts) in relations[source.0].conflicts(&relations[sink.0]) {
                let distances = conflicts
                    .project_out(Dim::In, shared, from.depth() - shared)
                    .project_out(Dim::Out, shared, to.depth() - shared)
                    .deltas();
                let mut vectors = Vec::new();
                directions(scop, distances, shared, &mut Vec::new(), &mut vectors)?;
                // Within one iteration, the order is that of the source text.
                vectors.retain(|signs| source < sink || signs.contains(&Sign::Positive));
                dependences.extend(vectors.into_iter().map(|signs| Dependence {
                    source,
                    sink,
                    kind,
                    commutes,
                    signs,
                }));
            }
        }
    }
    Ok(dependences)
}

/// One statement's accesses to written arrays.
struct Relations<'s, 'c> {
    writes: Vec<(&'s Access, Map<'c>)>,
    reads: Vec<(&'s Access, Map<'c>, Kind)>,
    reduction: Option<Reduction>,
}

impl<'s, 'c> Relations<'s, 'c> {
    fn of(scop: &Scop<'c>, statement: &'s Statement<'c>) -> Self {
        let mut relations =
            Self { writes: Vec::new(), reads: Vec::new(), reduction: Reduction::of(statement) };
        for (index, access) in statement.all_accesses().enumerate() {
            let kind = if statement.accumulator() == Some(index) {
                Kind::Accumulation
            } else {
                Kind::Flow
            };
            match access.writes() {
                _ if !scop.is_ordered(access.array) => {}
                true => relations.writes.push((access, scop.relation(statement, access))),
                false => relations.reads.push((access, scop.relation(statement, access), kind)),
            }
        }
        relations
    }

    /// The pairs of instances that touch the same element, in either order, by their kind and by
    /// whether they commute.
    fn conflicts(&self, sink: &Self) -> Vec<((Kind, bool), Map<'c>)> {
        let both = self.reduction.as_ref().zip(sink.reduction.as_ref());
        let commutes = both.is_some_and(|(a, b)| a.commutes_with(b));
        let mut by_kind: Vec<((Kind, bool), Map<'c>)> = Vec::new();
        let mut add = |kind, (a, from): (&Access, &Map<'c>), (b, to): (&Access, &Map<'c>)| {
            if a.array == b.array {
                let pairs = from.clone().then(to.clone().reverse());
                match by_kind.iter_mut().find(|(known, _)| *known == kind) {
                    Some((_, all)) => *all = all.clone().union(pairs),
                    None => by_kind.push((kind, pairs)),
                }
            }
        };
        for (write, written) in &self.writes {
            for (other, map) in &sink.writes {
                add((Kind::Output, commutes), (write, written), (other, map));
            }
            for (read, map, kind) in &sink.reads {
                add(
                    (*kind, commutes && *kind == Kind::Accumulation),
                    (write, written),
                    (read, map),
                );
            }
        }
        // The output dependence has the same pairs as the accumulator's read would have.
        for (read, map, _) in self.reads.iter().filter(|(.., kind)| *kind == Kind::Flow) {
            for (write, written) in &sink.writes {
                add((Kind::Anti, false), (read, map), (write, written));
            }
        }
        by_kind
    }
}

/// Collects the sign vectors of `distances` that start with `prefix` and do not point backwards.
fn directions<'c>(
    scop: &Scop<'c>,
    distances: Set<'c>,
    dims: usize,
    prefix: &mut Vec<Sign>,
    found: &mut Vec<Vec<Sign>>,
) -> Result<()> {
    if distances.is_empty()? {
        return Ok(());
    }
    let dim = prefix.len();
    if dim == dims {
        found.push(prefix.clone());
        return Ok(());
    }
    let number = |value| scop.polyhedra.number(value);
    for sign in [Sign::Negative, Sign::Zero, Sign::Positive] {
        let part = match sign {
            Sign::Negative if !prefix.contains(&Sign::Positive) => continue,
            Sign::Negative => distances.clone().at_most(Dim::Out, dim, number(-1)),
            Sign::Zero => distances.clone().fix(Dim::Out, dim, number(0)),
            Sign::Positive => distances.clone().at_least(Dim::Out, dim, number(1)),
        };
        prefix.push(sign);
        directions(scop, part, dims, prefix, found)?;
        prefix.pop();
    }
    Ok(())
}
