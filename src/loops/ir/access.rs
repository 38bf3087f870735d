//! The accesses of statements to arrays.

use super::expr::{Condition, Expr, Interval};
use super::operations::Type;
use super::polyhedra::Polyhedra;
use crate::isl::{Dim, Map, Set};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct ArrayId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Read,
    MustWrite,
    /// A write under a condition on data, or to an element that is not known.
    MayWrite,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Extent {
    /// So many elements along the last dimension, from the one that the subscripts name.
    Elements(Expr),
    /// Any element, for dependences. The checks know that it stays within these bytes.
    Bytes { offset: Expr, length: Expr },
    /// Any element.
    Whole,
}

/// Of two in memory, the lesser is the less aligned.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    Scalar,
    Memory { alignment: u32 },
}

/// The front end has LLVM's types for `T`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Access<T = Type> {
    pub array: ArrayId,
    pub kind: AccessKind,
    /// Affine, if the SCoP writes the array. Zeros, unless the extent is in elements.
    pub subscripts: Vec<Expr>,
    pub extent: Extent,
    /// For a read in one arm of a choice: it happens only where none of these is negative.
    pub only_if: Vec<Expr>,
    pub ty: T,
    pub location: Location,
}

impl Location {
    pub fn alignment(self) -> Option<u32> {
        if let Self::Memory { alignment } = self { Some(alignment) } else { None }
    }
}

impl Extent {
    pub fn one() -> Self {
        Self::Elements(1.into())
    }
}

impl<T: PartialEq> Access<T> {
    pub fn writes(&self) -> bool {
        self.kind != AccessKind::Read
    }

    pub fn is_scalar(&self) -> bool {
        self.location == Location::Scalar
    }

    pub fn is_one_element(&self) -> bool {
        matches!(&self.extent, Extent::Elements(count) if count.as_constant() == Some(1))
    }

    pub fn is_same_element(&self, other: &Self) -> bool {
        (self.array, &self.subscripts, &self.ty) == (other.array, &other.subscripts, &other.ty)
    }

    /// Whether a subscript differs by a constant, so that the two never meet in the same iteration.
    pub fn is_always_apart_from(&self, other: &Self) -> bool {
        let differs =
            |(a, b): (&Expr, &Expr)| a.constant_term() != b.constant_term() && a.is_parallel_to(b);
        self.is_one_element()
            && other.is_one_element()
            && self.subscripts.iter().zip(&other.subscripts).any(differs)
    }

    /// All that may mention a counter.
    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let extent = match &mut self.extent {
            Extent::Elements(count) => vec![count],
            Extent::Bytes { offset, length } => vec![offset, length],
            Extent::Whole => Vec::new(),
        };
        self.subscripts.iter_mut().chain(&mut self.only_if).chain(extent)
    }

    /// The first and the last byte, from the array's base or from its row, where they are known.
    pub fn bytes(&self, strides: Option<&[Expr]>) -> Option<Interval> {
        let (first, length) = match (strides, &self.extent) {
            (Some(strides), Extent::Elements(count)) => {
                let pairs = strides.iter().rev().zip(self.subscripts.iter().rev());
                let first: Expr = pairs.map(|(stride, at)| stride.clone() * at.clone()).sum();
                (first, count.clone() * strides[strides.len() - 1].clone())
            }
            (_, Extent::Bytes { offset, length }) => (offset.clone(), length.clone()),
            _ => return None,
        };
        Some(Interval { last: first.clone() + length - 1, first })
    }

    /// The points of its statement's domain at which it happens.
    pub fn within<'c>(&self, polyhedra: &Polyhedra<'c>, domain: &Set<'c>, depth: usize) -> Set<'c> {
        let sets = self.only_if.iter().map(|each| polyhedra.set(&each.clone().at_least(0), depth));
        sets.fold(domain.clone(), Set::intersect)
    }

    /// The map from the points of a domain with `depth` counters to the elements.
    pub fn relation<'c>(
        &self,
        polyhedra: &Polyhedra<'c>,
        domain: &Set<'c>,
        depth: usize,
    ) -> Map<'c> {
        let domain = &self.within(polyhedra, domain, depth);
        let count = match &self.extent {
            Extent::Elements(count) => count,
            _ => return domain.clone().into_map().add_dims(Dim::Out, self.subscripts.len()),
        };
        if count.as_constant() == Some(1) {
            return polyhedra.map(domain, depth, &self.subscripts);
        }
        let (step, mut subscripts) = (Expr::counter(depth), self.subscripts.clone());
        let run = Condition::all([step.clone().at_least(0), step.clone().below(count.clone())]);
        let last = subscripts.pop().expect("an array in memory has a dimension");
        subscripts.push(last + step);
        let points = domain.clone().add_dims(Dim::Out, 1).intersect(polyhedra.set(&run, depth + 1));
        polyhedra.map(&points, depth + 1, &subscripts).project_out(Dim::In, depth, 1)
    }
}
