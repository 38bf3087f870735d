//! What each handle of a SCoP stands for.

use std::rc::Rc;

use indexmap::IndexSet;

use super::subregions::Enclosed;
use crate::llvm::{Instruction, Type, Value};
use crate::loops::ir::{self, Class, Handle};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Bound {
    Type(Type),
    Value(Value),
    /// The new version has a copy of it.
    Operation(Instruction),
    Subregion(Rc<Enclosed>),
    /// Only its line is used.
    Line(Instruction),
}

#[derive(Default)]
pub struct Bindings(IndexSet<Bound>);

impl Bindings {
    pub(super) fn bind(&mut self, bound: Bound) -> Handle {
        Handle(self.0.insert_full(bound).0)
    }

    pub(super) fn bind_type(&mut self, ty: Type, bytes: i64) -> ir::Type {
        let class = match ty.integer_bits() {
            Some(1) => Class::Bool,
            Some(8 | 16 | 32 | 64) => Class::Integer,
            _ if ty.is_float_or_double() => Class::Float,
            _ => Class::Other,
        };
        ir::Type { class, bytes, handle: self.bind(Bound::Type(ty)) }
    }

    pub fn ty(&self, ty: ir::Type) -> Type {
        if let Bound::Type(ty) = self.0[ty.handle.0] { ty } else { unreachable!("it names a type") }
    }

    pub fn value(&self, handle: Handle) -> Value {
        if let Bound::Value(value) = self.0[handle.0] {
            value
        } else {
            unreachable!("it names a value")
        }
    }

    pub fn instruction(&self, handle: Handle) -> Instruction {
        match self.0[handle.0] {
            Bound::Operation(instruction) | Bound::Line(instruction) => instruction,
            _ => unreachable!("it names an instruction"),
        }
    }

    pub fn subregion(&self, handle: Handle) -> &Enclosed {
        if let Bound::Subregion(enclosed) = &self.0[handle.0] {
            enclosed
        } else {
            unreachable!("it names a subregion")
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.0
            .iter()
            .filter_map(|bound| if let Bound::Value(value) = bound { Some(*value) } else { None })
    }

    /// All instructions that the new version has copies of.
    pub fn copied(&self) -> impl Iterator<Item = Instruction> {
        let copied = self.0.iter().flat_map(|bound| match bound {
            Bound::Operation(instruction) => std::slice::from_ref(instruction),
            Bound::Subregion(enclosed) => &enclosed.copied,
            _ => &[],
        });
        copied.copied()
    }
}
