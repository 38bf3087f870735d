//! Computes values as the next iteration of a divided loop would.

use std::convert::Infallible;

use super::analysis::Divided;
use crate::analysis::hoisting::{Derivation, Hoist, Hoisted, speculative_copy};
use crate::llvm::{Builder, Instruction, Opcode, Value};

pub struct Ahead<'a> {
    divided: &'a Divided,
    builder: &'a Builder,
    values: Hoisted<Value, Value, Infallible>,
}

impl<'a> Ahead<'a> {
    pub fn new(divided: &'a Divided, builder: &'a Builder) -> Self {
        Self { divided, builder, values: Hoisted::default() }
    }

    pub fn get(&mut self, value: Value) -> Value {
        let Ok(own) = self.hoist(value);
        self.builder.freeze(own)
    }
}

impl Hoist for Ahead<'_> {
    type Key = Value;
    type Output = Value;
    type Error = Infallible;

    fn hoisted(&mut self) -> &mut Hoisted<Value, Value, Infallible> {
        &mut self.values
    }

    fn derive(&mut self, &value: &Value, _: usize) -> Result<Derivation<Value, Value>, Infallible> {
        let later =
            self.divided.inside(value).filter(|own| own.block() != self.divided.own.header());
        assert!(later.is_none_or(|own| own.opcode() != Opcode::Phi), "operands form no cycle");
        Ok(later.map_or(Derivation::Ready(value), |own| Derivation::Copy(own, own.operands())))
    }

    fn copy(&mut self, _: &Value, original: Instruction, operands: &[Value]) -> Value {
        speculative_copy(self.builder, original, operands)
    }
}
