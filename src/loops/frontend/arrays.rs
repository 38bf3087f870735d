//! Arrays, with the values of the IR that they stand for.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::llvm::{Type, Value};
use crate::loops::ir::expr::{Expr, Interval, ParameterId};

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub storage: Storage,
}

/// As `ir::Shape`.
#[derive(Clone)]
pub enum Storage {
    Memory { base: Value, strides: Vec<Expr>, rows: Rows },
    Scalar { kind: ScalarKind, ty: Type, private: usize },
    Errno { commutes: bool },
    Elsewhere,
}

#[derive(Clone, PartialEq)]
pub enum Rows {
    None,
    Table,
    /// A loop passes these pointers around, the base first.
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

/// Bytes whose ends depend on parameters alone.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ByteSpan {
    /// `None` for `errno`.
    pub base: Option<Value>,
    pub bytes: Interval,
}

impl Array {
    pub fn has_rows(&self) -> bool {
        matches!(&self.storage, Storage::Memory { rows, .. } if *rows != Rows::None)
    }

    pub fn cycle(&self) -> Option<&[Value]> {
        match &self.storage {
            Storage::Memory { rows: Rows::Cycle(pointers), .. } => Some(pointers),
            _ => None,
        }
    }

    pub fn is_dummy(&self) -> bool {
        matches!(self.storage, Storage::Scalar { kind: ScalarKind::Dummy, .. })
    }

    pub fn base(&self) -> Option<Value> {
        if let Storage::Memory { base, .. } = self.storage { Some(base) } else { None }
    }

    /// The base, unless the subscripts choose among several pointers.
    pub fn flat_base(&self) -> Option<Value> {
        self.base().filter(|_| !self.has_rows())
    }

    pub fn strides(&self) -> Option<&[Expr]> {
        if let Storage::Memory { strides, .. } = &self.storage { Some(strides) } else { None }
    }
}

impl ByteSpan {
    pub fn parameters(&self) -> BTreeSet<ParameterId> {
        &self.bytes.first.parameters() | &self.bytes.last.parameters()
    }

    pub fn errno() -> Self {
        Self { base: None, bytes: Interval::from(0.into(), 4) }
    }
}
