//! A schedule tree: when each instance of a SCoP runs, and where its values are kept.
//!
//! It follows Grosser, Verdoolaege and Cohen, "Polyhedral AST generation is more than scanning
//! polyhedra" (2015). Bands have one member each, and filters stand at the leaves.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::access::{Access, ArrayId};
use super::body::{Body, NodeId};
use super::expr::{Atom, Condition, Expr};
use super::scop::{Scop, StatementId, common_depth};

#[derive(Clone, PartialEq, Eq)]
pub enum Schedule {
    Band(Band, Box<Schedule>),
    /// Of two or more children, none of which is a sequence.
    Sequence(Vec<Schedule>),
    Storage(Mapping, Box<Schedule>),
    Leaf(Rc<Slice>),
}

/// A loop over the values of `floor(index / tile)`, in ascending order.
#[derive(Clone, PartialEq, Eq)]
pub struct Band {
    pub index: Index,
    /// One for a *point band*. Any other has the point band of its index inside it.
    pub tile: i64,
    pub kind: LoopKind,
}

/// For each statement, a quasi-affine function of its counters.
#[derive(Clone, PartialEq, Eq)]
pub struct Index(Rc<BTreeMap<StatementId, Expr>>);

/// No kind but the first may carry a dependence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoopKind {
    Serial,
    /// LLVM is told that the iterations are independent.
    Parallel,
    Threads,
    /// The iterations are jammed into the loops inside.
    Unrolled,
    /// So many iterations run in the lanes of a vector.
    Vector(i64),
}

/// Where the statements below keep some values, in place of where the source does.
#[derive(Clone, PartialEq, Eq)]
pub enum Mapping {
    /// The array is private to `depth` outer loops, and has one copy for each point of some tiles.
    Expanded { array: ArrayId, depth: usize, tiles: Vec<Band> },
    /// The array is private to `depth` outer loops. Only `rows` values of subscript `dim` are kept
    /// at a time, and one of each subscript before it.
    Contracted { array: ArrayId, depth: usize, dim: usize, rows: i64 },
    /// A scalar lives in the element where it ends up.
    Element { scalar: ArrayId, element: Access },
    /// These nodes of the one leaf below are computed here, into buffers.
    Packed(Vec<NodeId>),
    /// The elements that the one leaf below accumulates into are in registers.
    Promoted,
}

/// Some stores of a statement, for some of its instances.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Slice {
    pub statement: StatementId,
    /// In ascending order.
    pub stores: Vec<usize>,
    /// The spills whose values it reads, where it would otherwise compute them.
    pub reloads: Vec<usize>,
    pub filter: Condition,
}

/// A slice, with what leads to it from the root.
pub struct Leaf<'s> {
    pub slice: &'s Rc<Slice>,
    pub path: Vec<Turn<'s>>,
}

/// Two are equal if they are the same node of a tree.
#[derive(Clone, Copy)]
pub enum Turn<'s> {
    Band(&'s Band),
    /// To this child of a sequence.
    Child(usize),
    Storage(&'s Mapping),
}

impl PartialEq for Turn<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Band(a), Self::Band(b)) => std::ptr::eq(a, b),
            (Self::Child(a), Self::Child(b)) => a == b,
            (Self::Storage(a), Self::Storage(b)) => std::ptr::eq(a, b),
            _ => false,
        }
    }
}

impl<'s> Turn<'s> {
    pub fn band(&self) -> Option<&'s Band> {
        if let Self::Band(band) = *self { Some(band) } else { None }
    }

    pub fn mapping(&self) -> Option<&'s Mapping> {
        if let Self::Storage(mapping) = *self { Some(mapping) } else { None }
    }
}

impl Index {
    pub fn new(functions: impl IntoIterator<Item = (StatementId, Expr)>) -> Self {
        Self(Rc::new(functions.into_iter().collect()))
    }

    pub fn of(&self, statement: StatementId) -> &Expr {
        &self.0[&statement]
    }

    pub fn functions(&self) -> impl Iterator<Item = (StatementId, Expr)> {
        self.0.iter().map(|(&id, function)| (id, function.clone()))
    }

    pub fn map(&self, change: impl Fn(StatementId, Expr) -> Expr) -> Self {
        Self::new(self.functions().map(|(id, function)| (id, change(id, function))))
    }

    /// Whether one is a copy of the other. That tells apart two loops whose functions happen to be
    /// equal.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// For an index that numbers blocks of the values of some function, their size.
    pub fn block_size(&self) -> Option<i64> {
        let atoms = self.0.values().flat_map(Expr::terms).flat_map(|(monomial, _)| monomial);
        atoms.filter(|atom| !atom.is_invariant()).find_map(|atom| match atom {
            Atom::Floor(_, size) => Some(*size),
            _ => None,
        })
    }
}

impl Band {
    pub fn point(index: Index) -> Self {
        Self { index, tile: 1, kind: LoopKind::Serial }
    }

    pub fn tiled(&self, tile: i64) -> Self {
        Self { index: self.index.clone(), tile, kind: LoopKind::Serial }
    }

    pub fn marked(&self, kind: LoopKind) -> Self {
        Self { kind, ..self.clone() }
    }

    /// What the loop counts, for the instances of a statement.
    pub fn value(&self, statement: StatementId) -> Expr {
        self.index.of(statement).clone().floor(self.tile)
    }
}

impl Mapping {
    /// The array that it puts into a buffer, and the loops that this is private to.
    pub fn buffered(&self) -> Option<(ArrayId, usize)> {
        match *self {
            Self::Expanded { array, depth, .. } | Self::Contracted { array, depth, .. } => {
                Some((array, depth))
            }
            _ => None,
        }
    }

    /// Redirects a body's accesses. An array that is private gets its loops' counters as its first
    /// subscripts, as a scalar has. Contraction shares elements, and is left to `Piece`.
    pub fn apply(&self, body: &mut Body) {
        match *self {
            Self::Element { scalar, ref element } => body.redirect(scalar, element),
            Self::Expanded { array, depth, .. } => {
                for access in
                    body.accesses_mut().filter(|each| each.array == array && !each.is_scalar())
                {
                    access.subscripts.splice(..0, Expr::counters(depth));
                }
            }
            _ => {}
        }
    }
}

impl Slice {
    /// All that the source does in a statement.
    pub fn whole(scop: &Scop, statement: StatementId) -> Self {
        let all = &scop.statement(statement).body.stores;
        let stores =
            (0..all.len()).filter(|&index| !all[index].is_spill || all.len() == 1).collect();
        Self { statement, stores, reloads: Vec::new(), filter: true.into() }
    }

    pub fn body(&self, scop: &Scop) -> Body {
        scop.statement(self.statement).body.select(&self.stores, &self.reloads)
    }
}

impl<'s> Leaf<'s> {
    pub fn bands(&self) -> impl DoubleEndedIterator<Item = &'s Band> {
        self.path.iter().filter_map(Turn::band)
    }

    pub fn mappings(&self) -> impl Iterator<Item = &'s Mapping> {
        self.path.iter().filter_map(Turn::mapping)
    }

    /// The turns that it shares with another leaf of its tree.
    pub fn shared(&self, other: &Leaf<'s>) -> &[Turn<'s>] {
        &self.path[..common_depth(&self.path, &other.path)]
    }

    /// Where on its path the threads start.
    pub fn fork(&self) -> Option<usize> {
        self.path
            .iter()
            .position(|turn| turn.band().is_some_and(|band| band.kind == LoopKind::Threads))
    }
}

impl Schedule {
    /// The source's order.
    pub fn of(scop: &Scop) -> Self {
        let statements = scop.statement_ids().filter(|&id| !scop.statement(id).is_test());
        Self::of_statements(scop, &Vec::from_iter(statements), 0)
    }

    /// The source's order of the tests, if there are any.
    pub fn of_tests(scop: &Scop) -> Option<Self> {
        let tests = Vec::from_iter(scop.statement_ids().filter(|&id| scop.statement(id).is_test()));
        (!tests.is_empty()).then(|| Self::of_statements(scop, &tests, 0))
    }

    fn of_statements(scop: &Scop, statements: &[StatementId], depth: usize) -> Self {
        let inner = |id: &StatementId| scop.statement(*id).loops.get(depth);
        let child = |group: &[StatementId]| match inner(&group[0]) {
            None => Self::leaf(Slice::whole(scop, group[0])),
            Some(_) => {
                let index = Index::new(group.iter().map(|&id| (id, Expr::counter(depth))));
                Self::of_statements(scop, group, depth + 1).inside([Band::point(index)])
            }
        };
        Self::sequence(
            statements.chunk_by(|a, b| inner(a).is_some() && inner(a) == inner(b)).map(child),
        )
    }

    pub fn leaf(slice: Slice) -> Self {
        Self::Leaf(Rc::new(slice))
    }

    /// There must be a child.
    pub fn sequence(children: impl IntoIterator<Item = Self>) -> Self {
        let flat = children.into_iter().flat_map(|child| match child {
            Self::Sequence(inner) => inner,
            other => vec![other],
        });
        let mut children: Vec<Self> = flat.collect();
        if children.len() == 1 { children.remove(0) } else { Self::Sequence(children) }
    }

    /// Wraps it in bands, given from the outermost.
    pub fn inside(
        self,
        bands: impl IntoIterator<Item = Band, IntoIter: DoubleEndedIterator>,
    ) -> Self {
        bands.into_iter().rev().fold(self, |body, band| Self::Band(band, Box::new(body)))
    }

    /// Wraps it in mappings, given from the outermost.
    pub fn under(
        self,
        mappings: impl IntoIterator<Item = Mapping, IntoIter: DoubleEndedIterator>,
    ) -> Self {
        mappings
            .into_iter()
            .rev()
            .fold(self, |body, mapping| Self::Storage(mapping, Box::new(body)))
    }

    /// The children of a sequence, or else itself.
    pub fn parts(&self) -> &[Self] {
        if let Self::Sequence(children) = self { children } else { std::slice::from_ref(self) }
    }

    /// The bands that stand around all of it with nothing between them, and what is inside those.
    pub fn outer_bands(&self) -> (Vec<&Band>, &Self) {
        let (mut bands, mut rest) = (Vec::new(), self);
        while let Self::Band(band, body) = rest {
            bands.push(band);
            rest = body;
        }
        (bands, rest)
    }

    /// The same node, with other children.
    pub fn map_children(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Band(band, body) => change(body).inside([band.clone()]),
            Self::Sequence(children) => Self::sequence(children.iter().map(change)),
            Self::Storage(mapping, body) => change(body).under([mapping.clone()]),
            Self::Leaf(_) => self.clone(),
        }
    }

    /// In the order in which they stand.
    pub fn leaves(&self) -> Vec<Leaf<'_>> {
        let mut leaves = Vec::new();
        self.collect_leaves(&mut Vec::new(), &mut leaves);
        leaves
    }

    pub fn slices(&self) -> Vec<&Rc<Slice>> {
        match self {
            Self::Band(_, body) | Self::Storage(_, body) => body.slices(),
            Self::Sequence(children) => children.iter().flat_map(Self::slices).collect(),
            Self::Leaf(slice) => vec![slice],
        }
    }

    fn collect_leaves<'s>(&'s self, path: &mut Vec<Turn<'s>>, leaves: &mut Vec<Leaf<'s>>) {
        let mut descend = |turn, child: &'s Self| {
            path.push(turn);
            child.collect_leaves(path, leaves);
            path.pop();
        };
        match self {
            Self::Band(band, body) => descend(Turn::Band(band), body),
            Self::Storage(mapping, body) => descend(Turn::Storage(mapping), body),
            Self::Sequence(all) => {
                all.iter().enumerate().for_each(|(at, each)| descend(Turn::Child(at), each))
            }
            Self::Leaf(slice) => leaves.push(Leaf { slice, path: path.clone() }),
        }
    }
}
