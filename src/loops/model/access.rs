//! Arrays, and the accesses of statements to them.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::ArrayId;
use crate::isl::{Dim, Map, Set};
use crate::llvm::{Type, Value};
use crate::loops::expr::{Condition, Expr, Interval, ParameterId};
use crate::loops::polyhedra::Polyhedra;

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub storage: Storage,
}

#[derive(Clone)]
pub enum Storage {
    /// An element is at `base + Σ stride × subscript`, in bytes.
    /// With rows, the first subscript chooses one, and has no stride.
    Memory { base: Value, strides: Vec<Expr>, rows: Rows },
    /// The same in a buffer of the new version's own.
    Temporary { strides: Vec<Expr>, bytes: Expr },
    /// An SSA value. It is set anew in each iteration of its `private` outer loops, whose counters
    /// are its subscripts. The schedule decides how many copies it really needs.
    Scalar { kind: ScalarKind, ty: Type, private: usize },
    /// Its accesses commute if all are calls that can only set it to one and the same code.
    Errno { commutes: bool },
    /// All that calls reach without an argument, apart from the SCoP's other arrays.
    Elsewhere,
}

#[derive(Clone, PartialEq)]
pub enum Rows {
    None,
    /// The base is a table of pointers, and the subscript an offset in it.
    Table,
    /// A loop passes these pointers around, the base first. The subscript numbers them.
    Cycle(Rc<[Value]>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScalarKind {
    Value,
    Phi,
    /// A phi in the block after the SCoP.
    ExitPhi,
    /// A value from before the SCoP.
    ReadOnly(Value),
    /// Written by a statement that has effects and no value. Nothing reads it.
    Dummy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    MustWrite,
    /// A write under a condition on data, or to an element that is not known.
    MayWrite,
}

#[derive(Clone, PartialEq)]
pub enum Extent {
    /// So many elements along the last dimension, from the one that the subscripts name.
    Elements(Expr),
    /// Any element, for dependences. The checks know that it stays within these bytes.
    Bytes { offset: Expr, length: Expr },
    /// Any element.
    Whole,
}

#[derive(Clone, PartialEq)]
pub struct Access {
    pub array: ArrayId,
    pub kind: AccessKind,
    /// Affine, if the SCoP writes the array. Zeros, unless the extent is in elements.
    pub subscripts: Vec<Expr>,
    pub extent: Extent,
    /// For a read in one arm of a choice: it happens only where none of these is negative.
    pub only_if: Vec<Expr>,
    pub ty: Type,
    /// `None` for a scalar.
    pub alignment: Option<u32>,
}

/// Bytes whose ends depend on parameters alone.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Span {
    /// `None` for `errno`.
    pub base: Option<Value>,
    pub bytes: Interval,
}

impl Array {
    pub fn has_rows(&self) -> bool {
        self.has_table() || self.cycle().is_some()
    }

    pub fn has_table(&self) -> bool {
        matches!(self.storage, Storage::Memory { rows: Rows::Table, .. })
    }

    pub fn cycle(&self) -> Option<&[Value]> {
        match &self.storage {
            Storage::Memory { rows: Rows::Cycle(pointers), .. } => Some(pointers),
            _ => None,
        }
    }

    /// The base, if the elements are reached from it without a load.
    pub fn flat_base(&self) -> Option<Value> {
        self.base().filter(|_| !self.has_rows())
    }

    pub fn is_dummy(&self) -> bool {
        matches!(self.storage, Storage::Scalar { kind: ScalarKind::Dummy, .. })
    }

    pub fn base(&self) -> Option<Value> {
        match self.storage {
            Storage::Memory { base, .. } => Some(base),
            _ => None,
        }
    }
}

impl Span {
    pub fn parameters(&self) -> BTreeSet<ParameterId> {
        &self.bytes.first.parameters() | &self.bytes.last.parameters()
    }

    pub fn errno() -> Self {
        Self { base: None, bytes: Interval::from(0.into(), 4) }
    }
}

impl Extent {
    pub fn one() -> Self {
        Self::Elements(1.into())
    }
}

impl Access {
    pub fn writes(&self) -> bool {
        self.kind != AccessKind::Read
    }

    /// The first and the last byte, from the array's base or from its row, where they are known.
    pub fn bytes(&self, array: &Array) -> Option<Interval> {
        let (first, length) = match (&array.storage, &self.extent) {
            (
                Storage::Memory { strides, .. } | Storage::Temporary { strides, .. },
                Extent::Elements(count),
            ) => (
                strides
                    .iter()
                    .rev()
                    .zip(self.subscripts.iter().rev())
                    .map(|(s, i)| s.clone() * i.clone())
                    .sum(),
                count.clone() * strides[strides.len() - 1].clone(),
            ),
            (_, Extent::Bytes { offset, length }) => (offset.clone(), length.clone()),
            _ => return None,
        };
        Some(Interval { last: Expr::clone(&first) + length - 1, first })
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
