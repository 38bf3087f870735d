//! Values of the functions that host work calls, seen from the function with the transfer.

use super::openmp::{self, THREAD_PARAMETERS};
use crate::llvm::{Function, Instruction, Module, Value};
use crate::stand_ins;
use crate::transfers::limits;

/// A value, and the calls that lead to its function. There are none in the function itself.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Framed {
    pub value: Value,
    pub calls: Vec<Instruction>,
}

/// The body that a call runs: its callee's or its stand-in's, or that of a parallel region.
pub fn body_of(call: Instruction) -> Option<Function> {
    let body = openmp::forked(call)
        .or_else(|| stand_ins::of(call.callee()?))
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

impl Framed {
    pub fn top(value: Value) -> Self {
        Self { value, calls: Vec::new() }
    }

    /// Another value of the same run of the same function. A constant belongs to none.
    pub fn beside(&self, value: Value) -> Self {
        Self { value, calls: if value.is_constant() { Vec::new() } else { self.calls.clone() } }
    }

    /// The position of a parameter, in a function that is called.
    fn parameter(&self) -> Option<(Instruction, usize)> {
        let call = *self.calls.last().filter(|_| self.value.as_instruction().is_none())?;
        let index = body_of(call)?.parameters().iter().position(|&known| known == self.value)?;
        Some((call, index))
    }

    /// Whether this is a parameter that points to memory of the call's own.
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
        Some(caller.beside(call.operand(index + usize::from(openmp::forked(call).is_some()))))
    }

    /// One step towards the pointer that this is a constant distance from, with that distance.
    pub fn nearer(&self, module: Module) -> Option<(Self, i64)> {
        match self.value.as_offset(module) {
            Some(gep) => gep.indices.is_empty().then(|| (self.beside(gep.pointer), gep.constant)),
            None => self.argument().map(|argument| (argument, 0)),
        }
    }

    /// All such steps.
    pub fn anchor(&self, module: Module) -> (Self, i64) {
        let (mut anchor, mut offset) = (self.clone(), 0_i64);
        // Unreachable code may define a pointer by itself.
        for _ in 0..limits::ORIGINS {
            let Some((nearer, step)) = anchor.nearer(module) else { break };
            (anchor, offset) = (nearer, offset.wrapping_add(step));
        }
        (anchor, offset)
    }
}
