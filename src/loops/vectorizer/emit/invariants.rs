//! Computes the values of an iteration's entry block, and the parameters of its forms, in another
//! function.

use std::collections::{BTreeSet, HashMap};
use std::convert::Infallible;

use crate::analysis::hoisting::{Derivation, Hoist, Hoisted, speculative_copy};
use crate::llvm::{Arithmetic, Builder, Instruction, Value};
use crate::loops::emit::{Indices, errno};
use crate::loops::ir::expr::{Expr, ParameterId};
use crate::loops::vectorizer::analysis::Plan;
use crate::loops::vectorizer::analysis::forms::{Parameter, Reading};

pub struct Invariants {
    /// It stays before all that uses them.
    pub builder: Builder,
    values: Hoisted<Value, Value, Infallible>,
}

impl Invariants {
    /// `arguments` stand for the iteration's parameters. Ends the builder's block.
    pub fn new(plan: &Plan, arguments: &[Value], builder: &Builder) -> Self {
        let parameters = plan.iteration.analyses.function.parameters().into_iter();
        let values = parameters.zip(arguments.iter().map(|&each| Ok(each))).collect();
        Self { builder: anchor(builder), values }
    }

    /// The next ones may use what the builder has made so far.
    pub fn catch_up(&mut self, builder: &Builder) {
        self.builder = anchor(builder);
    }

    pub fn define(&mut self, slot: Value, value: Value) {
        self.values.insert(slot, Ok(value));
    }

    pub fn get(&mut self, value: Value) -> Value {
        let Ok(own) = self.hoist(value);
        own
    }

    /// Defines some parameters, and those that they need. With `checks`, it returns whether none of
    /// that overflows.
    pub fn define_parameters(
        &mut self,
        plan: &Plan,
        lanes: u32,
        mut wanted: BTreeSet<ParameterId>,
        known: &mut HashMap<ParameterId, Value>,
    ) -> Value {
        let all = &plan.forms.parameters;
        for id in (0..all.len()).rev().map(ParameterId) {
            if wanted.contains(&id) {
                wanted.extend(all[id.0].parts().into_iter().flat_map(Expr::parameters));
            }
        }
        wanted.retain(|id| !known.contains_key(id));
        let inputs = wanted.iter().filter_map(|id| match all[id.0] {
            Parameter::Value(value, _) => Some((*id, self.get(value))),
            _ => None,
        });
        let (inputs, builder) = (HashMap::<_, _>::from_iter(inputs), &self.builder);
        let (mut indices, mut is_exact) =
            (Indices::new(builder, std::mem::take(known)), builder.boolean(true));
        for id in wanted {
            let [value, own] = indices.with_exactness(|| match &all[id.0] {
                // The original may never look at it, and it can then be poison.
                Parameter::Value(_, reading) => {
                    widen(builder, builder.freeze(inputs[&id]), *reading)
                }
                Parameter::Lanes => builder.index(lanes.into()),
                Parameter::Errno => builder.address_of(errno(builder)),
                Parameter::Named(expr) => indices.value(expr),
                Parameter::Remainder(number, modulus) => {
                    let modulus = indices.value(&modulus.clone().greater(1.into()));
                    let signed =
                        builder.arithmetic(Arithmetic::SignedRem, indices.value(number), modulus);
                    let raised = builder.arithmetic(Arithmetic::Add, signed, modulus);
                    builder.select(builder.at_most(builder.index(0), signed), signed, raised)
                }
            });
            indices.parameters.insert(id, value);
            is_exact = builder.arithmetic(Arithmetic::And, is_exact, own);
        }
        *known = indices.parameters;
        is_exact
    }
}

/// An integer or a pointer, or a vector of them, in 64 bits.
pub fn widen(builder: &Builder, value: Value, reading: Reading) -> Value {
    let word = builder.module.integer_type(64).shaped_like(value.ty());
    match reading {
        _ if value.ty().scalar().address_space().is_some() => builder.address_of(value),
        Reading::Unsigned => builder.zero_extend(value, word),
        _ => builder.resize(value, word),
    }
}

fn anchor(builder: &Builder) -> Builder {
    let next = builder.new_block("ferrite.lanes");
    let jump = builder.jump(next);
    builder.move_to(next);
    Builder::before(jump)
}

impl Hoist for Invariants {
    type Key = Value;
    type Output = Value;
    type Error = Infallible;

    fn hoisted(&mut self) -> &mut Hoisted<Value, Value, Infallible> {
        &mut self.values
    }

    fn derive(&mut self, value: &Value, _: usize) -> Result<Derivation<Value, Value>, Infallible> {
        Ok(value
            .as_instruction()
            .map_or(Derivation::Ready(*value), |each| Derivation::Copy(each, each.operands())))
    }

    fn copy(&mut self, _: &Value, original: Instruction, operands: &[Value]) -> Value {
        speculative_copy(&self.builder, original, operands)
    }
}
