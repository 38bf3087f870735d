//! The direction vectors that occur in the coordinates of a schedule.
//!
//! They lose nothing for a search that permutes, tiles and distributes those loops, and spare it
//! all further work in isl.

use std::cell::RefCell;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::conflicts::{Conflict, Conflicts, RelationId};
use crate::isl::{Dim, Exhausted, Result, Set};
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::ir::{ArrayId, Level, Piece, Scop, Use, common_depth};

/// A piece's place among those of one schedule.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct PieceId(pub usize);

/// Of the sink's coordinate minus the source's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Sign {
    Negative,
    Zero,
    Positive,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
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

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Dependence {
    pub source: PieceId,
    pub sink: PieceId,
    pub kind: Kind,
    /// Whether both are steps of one reduction, which may run in either order but not at once.
    pub commutes: bool,
    /// One for each common loop.
    pub signs: Vec<Sign>,
}

/// The first coordinates of a piece, with its depth and its filter.
type View = (Vec<Expr>, usize, Condition);

/// A relation, with the view of each end.
type Viewed = (RelationId, [usize; 2]);

pub struct Dependences<'s, 'c> {
    pub scop: &'s Scop<'c>,
    pub conflicts: Conflicts<'s, 'c>,
    views: RefCell<IndexSet<View>>,
    vectors: RefCell<FxHashMap<Viewed, Vec<Vec<Sign>>>>,
}

impl Sign {
    fn of(value: i128) -> Self {
        [Self::Negative, Self::Zero, Self::Positive][(value.signum() + 1) as usize]
    }

    fn opposite(self) -> Self {
        Self::of(1 - self as i128)
    }
}

impl Dependence {
    pub fn text(&self, pieces: &[Piece]) -> String {
        let [source, sink] = [self.source, self.sink].map(|id| pieces[id.0].statement());
        let signs = self.signs.iter().map(|&sign| ["-", "0", "+"][sign as usize]).join(" ");
        format!("{source} -> {sink} {:?} [{signs}]", self.kind)
    }

    /// Follows it through loops: `Positive` if one carries it, `Negative` if one may reverse it, and
    /// `Zero` if it is left to what is inside them.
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

impl<'s, 'c> Dependences<'s, 'c> {
    pub fn new(scop: &'s Scop<'c>) -> Self {
        Self {
            scop,
            conflicts: Conflicts::new(scop),
            views: RefCell::default(),
            vectors: RefCell::default(),
        }
    }

    /// Those between the pieces of a legal schedule that share a loop, sorted by their sources.
    pub fn among(&self, pieces: &[Piece]) -> Result<Vec<Dependence>> {
        let views: Vec<Vec<usize>> = pieces
            .iter()
            .map(|piece| (0..=piece.depth()).map(|dims| self.view(piece, dims)).collect())
            .collect();
        let mut found = BTreeSet::new();
        self.visit(&Vec::from_iter(pieces), |Conflict { owners, uses, relation }| {
            let shared = common_depth(&pieces[owners[0]].loops, &pieces[owners[1]].loops);
            let key = (relation, owners.map(|owner| views[owner][shared]));
            if shared == 0 {
                return Ok(());
            }
            if !self.vectors.borrow().contains_key(&key) {
                let vectors = self.directions(key.0, key.1)?;
                self.vectors.borrow_mut().insert(key, vectors);
            }
            let ends = [0, 1].map(|end| (PieceId(owners[end]), uses[end]));
            for signs in &self.vectors.borrow()[&key] {
                let opposite = signs.iter().map(|sign| sign.opposite()).collect();
                found.extend(forwards(ends[0], ends[1], signs.clone()));
                found.extend(forwards(ends[1], ends[0], opposite));
            }
            Ok(())
        })?;
        Ok(Vec::from_iter(found))
    }

    /// For each conflict between two lists of pieces, or only for those on one array: the second's
    /// first `dims` coordinates minus the first's.
    pub fn distances(
        &self,
        [first, second]: [&[&Piece]; 2],
        dims: usize,
        array: Option<ArrayId>,
    ) -> Result<Vec<Set<'c>>> {
        let (pieces, mut found) = ([first, second].concat(), IndexMap::new());
        let views: Vec<usize> = pieces.iter().map(|piece| self.view(piece, dims)).collect();
        self.visit(&pieces, |Conflict { owners, uses, relation }| {
            let [is_second, is_other_second] = owners.map(|owner| owner >= first.len());
            if is_second != is_other_second
                && array.is_none_or(|array| array == uses[0].access.array)
            {
                let views = owners.map(|owner| views[owner]);
                found
                    .entry((relation, views, is_second))
                    .or_insert_with(|| self.deltas(relation, views, is_second));
            }
            Ok(())
        })?;
        Ok(found.into_values().collect())
    }

    fn visit(&self, pieces: &[&Piece], visit: impl FnMut(Conflict) -> Result<()>) -> Result<()> {
        let bodies: Vec<_> =
            pieces.iter().map(|piece| (piece.statement(), &*piece.source)).collect();
        self.conflicts.visit::<Exhausted>(&bodies, visit)
    }

    fn view(&self, piece: &Piece, dims: usize) -> usize {
        let depth = self.scop.statement(piece.statement()).depth();
        self.views
            .borrow_mut()
            .insert_full((piece.functions()[..dims].to_vec(), depth, piece.slice.filter.clone()))
            .0
    }

    fn deltas(&self, relation: RelationId, views: [usize; 2], is_reversed: bool) -> Set<'c> {
        let (polyhedra, all) = (&self.scop.polyhedra, self.views.borrow());
        let [from, to] = views.map(|view| {
            let (functions, depth, filter) = &all[view];
            polyhedra.map(&polyhedra.set(filter, *depth), *depth, functions)
        });
        let pairs = from.reverse().then(self.conflicts.pairs(relation)).then(to);
        if is_reversed { pairs.reverse() } else { pairs }.deltas()
    }

    fn directions(&self, relation: RelationId, views: [usize; 2]) -> Result<Vec<Vec<Sign>>> {
        let (functions, _, filter) = self.views.borrow()[views[0]].clone();
        let moved = |distance: Vec<i128>| {
            let sign = |function: &Expr| {
                let terms =
                    distance.iter().enumerate().map(|(dim, by)| Some(function.step(dim)? * by));
                terms.sum::<Option<i128>>().map(Sign::of)
            };
            functions.iter().map(sign).collect::<Option<Vec<Sign>>>()
        };
        let is_uniform = views[0] == views[1] && filter == true.into();
        if let Some(signs) =
            self.conflicts.distance(relation).filter(|_| is_uniform).and_then(moved)
        {
            return Ok(vec![signs]);
        }
        let mut vectors = Vec::new();
        self.refine(
            self.deltas(relation, views, false),
            functions.len(),
            &mut Vec::new(),
            &mut vectors,
        )?;
        Ok(vectors)
    }

    /// Collects the sign vectors of `distances` that start with `prefix`.
    fn refine(
        &self,
        distances: Set<'c>,
        dims: usize,
        prefix: &mut Vec<Sign>,
        found: &mut Vec<Vec<Sign>>,
    ) -> Result<()> {
        if distances.is_empty()? {
            return Ok(());
        }
        let (dim, number) = (prefix.len(), |value| self.scop.polyhedra.number(value));
        if dim == dims {
            found.push(prefix.clone());
            return Ok(());
        }
        for sign in [Sign::Negative, Sign::Zero, Sign::Positive] {
            let part = match sign {
                Sign::Negative => distances.clone().at_most(Dim::Out, dim, number(-1)),
                Sign::Zero => distances.clone().fix(Dim::Out, dim, number(0)),
                Sign::Positive => distances.clone().at_least(Dim::Out, dim, number(1)),
            };
            prefix.push(sign);
            self.refine(part, dims, prefix, found)?;
            prefix.pop();
        }
        Ok(())
    }
}

/// The dependence of one access on another, if that comes first.
fn forwards(
    (source, a): (PieceId, &Use),
    (sink, b): (PieceId, &Use),
    signs: Vec<Sign>,
) -> Option<Dependence> {
    let leading = signs.iter().find(|&&sign| sign != Sign::Zero);
    let kind = match (a.access.writes(), b.access.writes()) {
        (true, true) => Kind::Output,
        (true, false) if b.is_accumulator => Kind::Accumulation,
        (true, false) => Kind::Flow,
        // The output dependence has the same pairs.
        (false, _) if a.is_accumulator => return None,
        (false, _) => Kind::Anti,
    };
    // Within one iteration, the order is that of the leaves.
    let comes_first = leading.map_or(source < sink, |&sign| sign == Sign::Positive);
    comes_first.then(|| Dependence { source, sink, kind, commutes: a.commutes_with(b), signs })
}
