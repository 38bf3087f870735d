//! What the optimizer knows of a type, an input and an operation.

use std::hash::{Hash, Hasher};

use crate::exceptions::Raises;

/// The front end's number for something of LLVM's.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub struct Handle(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type {
    pub class: Class,
    pub bytes: i64,
    pub handle: Handle,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Class {
    Bool,
    /// Of 8, 16, 32 or 64 bits.
    Integer,
    /// `float` or `double`.
    Float,
    /// Any type that no vector is made of.
    Other,
}

/// A constant, or a value that is available before the SCoP.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Input {
    pub name: String,
    pub ty: Type,
    pub handle: Handle,
}

/// An instruction of the source, or a subregion.
pub struct Operation {
    pub name: String,
    /// How C writes it, if it has an operator there.
    pub symbol: Option<&'static str>,
    pub kind: OperationKind,
    pub ty: Type,
    pub raises: Raises,
    /// Whether its result is a NaN if any operand is.
    pub propagates_nan: bool,
    pub is_speculatable: bool,
    /// Whether it can run in the lanes of a vector, and then traps on no operand.
    pub has_vector_form: bool,
    /// Whether it is a call that could tell one thread from another.
    pub is_bound_to_thread: bool,
    /// For each operand, the reduction that this is a step of if that operand is the result so far.
    pub reduces: Vec<Option<Operator>>,
    pub handle: Handle,
}

pub enum OperationKind {
    /// Any other that takes a cycle or two.
    Simple,
    Select,
    IntegerProduct,
    /// A load from an address that it is given.
    Lookup,
    /// The floating-point kinds from here on.
    Sum,
    Product,
    MultiplyAdd,
    Negation,
    /// Or an extremum. It raises nothing unless an operand is a NaN.
    Comparison,
    FromInteger,
    Conversion,
    /// Of integers too.
    Division,
    Root,
    Library,
    Subregion {
        operations: Vec<Operation>,
        loops: usize,
    },
}

/// An associative and commutative operator.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operator {
    /// Subtraction from the accumulator counts as addition.
    Add,
    Multiply,
    And,
    Or,
    Xor,
    /// The name of an intrinsic.
    Extremum(&'static str),
}

impl Type {
    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    /// Whether a vector of them can be stored as an array of them.
    pub fn is_number(self) -> bool {
        matches!(self.class, Class::Integer | Class::Float)
    }
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        self.handle == other.handle
    }
}

impl Eq for Operation {}

impl Hash for Operation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.handle.hash(state);
    }
}
