//! A static control part: statements over integer domains, and the arrays that they access.
//!
//! It does not change once the front end has made it.

use std::collections::HashMap;
use std::rc::Rc;

use super::access::{Access, ArrayId, Extent};
use super::body::Body;
use super::expr::{Expr, Interval};
use super::operations::Type;
use super::polyhedra::Polyhedra;
use crate::isl::{Map, Result, Set};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct StatementId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct LoopId(pub usize);

pub struct Scop<'c> {
    pub polyhedra: Polyhedra<'c>,
    pub arrays: Vec<Array>,
    /// In source order.
    pub statements: Vec<Statement<'c>>,
    /// What the program or the user says of the parameters.
    pub facts: Option<Set<'c>>,
    alike: Vec<StatementId>,
    /// For each array, the statements that access it, and whether any writes it.
    users: Vec<(Vec<StatementId>, bool)>,
}

/// A body that runs for each point of a domain.
pub struct Statement<'c> {
    /// The loops around it, from the outermost. Each has a dimension in the domain.
    pub loops: Vec<LoopId>,
    pub domain: Set<'c>,
    pub body: Rc<Body>,
}

pub struct Array {
    pub name: String,
    pub shape: Shape,
    /// Whether anything may read it after the SCoP.
    pub is_live_out: bool,
}

pub enum Shape {
    /// An element is `Σ stride × subscript` bytes from the base. With rows, the first subscript
    /// chooses one, and has no stride.
    Memory { strides: Vec<Expr>, rows: Rows },
    /// An SSA value. It is set anew in each iteration of its `private` outer loops, whose counters
    /// are its subscripts. The schedule decides how many copies it really needs.
    Scalar { ty: Type, private: usize },
    /// Its accesses commute if all are calls that can only set it to one and the same code.
    Errno { commutes: bool },
    /// All that calls reach without an argument, apart from the SCoP's other arrays.
    Elsewhere,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    None,
    /// The base is a table of pointers, and the subscript an offset in it.
    Table,
    /// A loop passes some pointers around. The subscript numbers them.
    Cycle,
}

/// The number of outer loops that two places share.
pub fn common_depth<L: PartialEq>(a: &[L], b: &[L]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl Statement<'_> {
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    /// Whether it only computes a truth value that the other statements take for granted. The program
    /// checks all its instances first, and no schedule of the SCoP has them.
    pub fn is_test(&self) -> bool {
        self.body.stores.iter().all(|store| store.is_spill)
    }
}

impl Array {
    pub fn strides(&self) -> Option<&[Expr]> {
        if let Shape::Memory { strides, .. } = &self.shape { Some(strides) } else { None }
    }

    pub fn rows(&self) -> Rows {
        if let Shape::Memory { rows, .. } = self.shape { rows } else { Rows::None }
    }

    /// For a scalar, the outer loops that it is private to.
    pub fn private(&self) -> Option<usize> {
        if let Shape::Scalar { private, .. } = self.shape { Some(private) } else { None }
    }
}

impl<'c> Scop<'c> {
    pub fn new(
        polyhedra: Polyhedra<'c>,
        arrays: Vec<Array>,
        statements: Vec<Statement<'c>>,
        facts: Option<Set<'c>>,
    ) -> Result<Self> {
        let (mut firsts, mut alike) = (HashMap::new(), Vec::new());
        let mut users = vec![(Vec::new(), false); arrays.len()];
        for (index, statement) in statements.iter().enumerate() {
            let id = StatementId(index);
            alike.push(*firsts.entry(statement.domain.text()?).or_insert(id));
            for access in statement.body.all_accesses() {
                let (all, is_written) = &mut users[access.array.0];
                all.extend(Some(id).filter(|id| all.last() != Some(id)));
                *is_written |= access.writes();
            }
        }
        Ok(Self { polyhedra, arrays, statements, facts, alike, users })
    }

    pub fn statement(&self, id: StatementId) -> &Statement<'c> {
        &self.statements[id.0]
    }

    pub fn statement_ids(&self) -> impl Iterator<Item = StatementId> + use<> {
        (0..self.statements.len()).map(StatementId)
    }

    /// The first statement with the same domain. What isl says of one holds for the other.
    pub fn first_alike(&self, id: StatementId) -> StatementId {
        self.alike[id.0]
    }

    pub fn array(&self, id: ArrayId) -> &Array {
        &self.arrays[id.0]
    }

    /// Those that some statement accesses.
    pub fn array_ids(&self) -> impl Iterator<Item = ArrayId> {
        (0..self.arrays.len()).map(ArrayId).filter(|&array| !self.users(array).is_empty())
    }

    pub fn users(&self, array: ArrayId) -> &[StatementId] {
        &self.users[array.0].0
    }

    pub fn accesses_to(&self, array: ArrayId) -> impl Iterator<Item = (StatementId, &Access)> {
        let accesses =
            |&id: &StatementId| self.statement(id).body.all_accesses().map(move |each| (id, each));
        self.users(array).iter().flat_map(accesses).filter(move |(_, access)| access.array == array)
    }

    pub fn is_written(&self, array: ArrayId) -> bool {
        self.users[array.0].1
    }

    /// Whether the order of the accesses to an array matters.
    pub fn is_ordered(&self, array: ArrayId) -> bool {
        self.is_written(array)
            && !matches!(self.array(array).shape, Shape::Errno { commutes: true })
    }

    /// Whether all that a body does through pointers of its own is to read arrays that nothing
    /// writes.
    pub fn is_transparent(&self, body: &Body) -> bool {
        body.opaque_accesses()
            .all(|each| !self.is_written(each.array) && self.array(each.array).strides().is_some())
    }

    /// Whether an instance of a body would only store the same again, if it ran twice.
    pub fn is_repeatable(&self, body: &Body) -> bool {
        !body.has_opaque_accesses()
            && !body.writes().any(Access::is_scalar)
            && !body.reads.iter().any(|read| self.is_written(read.array))
    }

    pub fn has_guarded_store(&self) -> bool {
        self.statements.iter().flat_map(|each| &each.body.stores).any(|own| own.guard.is_some())
    }

    /// Whether an instruction reaches the array through a pointer of its own.
    pub fn has_opaque_access(&self, array: ArrayId) -> bool {
        let bodies = self.users(array).iter().map(|&id| &self.statement(id).body);
        bodies.flat_map(|body| body.opaque_accesses()).any(|access| access.array == array)
    }

    /// The first and the last byte of an access, where they are known.
    pub fn bytes(&self, access: &Access) -> Option<Interval> {
        access.bytes(self.array(access.array).strides())
    }

    /// The distance in bytes from an array's base, for an access to memory.
    pub fn offset(&self, access: &Access) -> Option<Expr> {
        self.bytes(access).map(|bytes| bytes.first)
    }

    /// Where in its table the row of an access is, if that is known.
    pub fn entry(&self, access: &Access) -> Option<Expr> {
        let has_rows = self.array(access.array).rows() != Rows::None;
        (has_rows && matches!(access.extent, Extent::Elements(_)))
            .then(|| access.subscripts[0].clone())
    }

    pub fn arrays_with_rows(&self) -> Vec<ArrayId> {
        let is_used =
            |&array: &ArrayId| self.accesses_to(array).any(|(_, each)| self.entry(each).is_some());
        self.array_ids().filter(is_used).collect()
    }

    /// The map from a statement's instances to the elements of a written array.
    pub fn relation(&self, id: StatementId, access: &Access) -> Map<'c> {
        let statement = self.statement(id);
        access.relation(&self.polyhedra, &statement.domain, statement.depth())
    }

    pub fn names(&self, arrays: &[ArrayId]) -> String {
        arrays.iter().map(|&array| &self.array(array).name[..]).collect::<Vec<_>>().join(", ")
    }
}
