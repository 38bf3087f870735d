//! Context-sensitive values: a value in a callee, with the call stack that leads there.

use super::openmp::{self, THREAD_PARAMETERS};
use crate::access_summaries;
use crate::llvm::{Function, Instruction, Module, Value};
use crate::transfers::limits;

/// A value, and the calls that lead to its function. There are none in the function itself.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ContextValue {
    pub value: Value,
    pub calls: Vec<Instruction>,
}

/// The body that describes a call: that of a parallel region, the callee's access summary, or the
/// callee.
pub fn body_of(call: Instruction) -> Option<Function> {
    let body = openmp::forked(call)
        .or_else(|| access_summaries::of(call.callee()?))
        .or(call.callee())
        .filter(|body| body.has_final_body())?;
    let given = match openmp::forked(call) {
        Some(_) => call.operands().split_off(1),
        None => call.operands(),
    };
    let parameters = body.parameters();
    let skipped = if openmp::forked(call).is_some() { THREAD_PARAMETERS } else { 0 };
    let fits = given.len() == parameters.len()
        && given.iter().zip(&parameters).skip(skipped).all(|(a, b)| a.ty() == b.ty());
    fits.then_some(body)
}

impl ContextValue {
    pub fn top(value: Value) -> Self {
        Self { value, calls: Vec::new() }
    }

    /// Another value in the same calling context. A constant has no context.
    pub fn sibling(&self, value: Value) -> Self {
        Self { value, calls: if value.is_constant() { Vec::new() } else { self.calls.clone() } }
    }

    /// The position of a parameter, in a function that is called.
    fn parameter(&self) -> Option<(Instruction, usize)> {
        let call = *self.calls.last().filter(|_| self.value.as_instruction().is_none())?;
        let index = body_of(call)?.parameters().iter().position(|&known| known == self.value)?;
        Some((call, index))
    }

    /// Whether this parameter points to memory that is private to the call, such as a `byval` copy.
    pub fn is_private_parameter(&self) -> bool {
        self.parameter().is_some_and(|(call, index)| match openmp::forked(call) {
            Some(_) => index < THREAD_PARAMETERS,
            None => call.copies_argument(index),
        })
    }

    /// The argument that a parameter stands for.
    pub fn argument(&self) -> Option<Self> {
        let (call, index) = self.parameter().filter(|_| !self.is_private_parameter())?;
        let caller =
            Self { value: call.value(), calls: self.calls[..self.calls.len() - 1].to_vec() };
        Some(caller.sibling(call.operand(index + usize::from(openmp::forked(call).is_some()))))
    }

    /// Strips one constant GEP, or goes from a parameter to its argument. Also returns the offset.
    pub fn strip_offset(&self, module: Module) -> Option<(Self, i64)> {
        match self.value.as_offset(module) {
            Some(gep) => gep.indices.is_empty().then(|| (self.sibling(gep.pointer), gep.constant)),
            None => self.argument().map(|argument| (argument, 0)),
        }
    }

    /// Repeats `strip_offset`, and sums the offsets.
    pub fn base_and_offset(&self, module: Module) -> (Self, i64) {
        let (mut anchor, mut offset) = (self.clone(), 0_i64);
        // Unreachable code may define a pointer by itself.
        for _ in 0..limits::ORIGINS {
            let Some((nearer, step)) = anchor.strip_offset(module) else { break };
            (anchor, offset) = (nearer, offset.wrapping_add(step));
        }
        (anchor, offset)
    }
}
