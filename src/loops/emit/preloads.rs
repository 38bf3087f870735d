//! Computes a region's invariants before it: plain copies, and preloads under their conditions.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::convert::Infallible;

use super::indices::Indices;
use super::scratch::Arena;
use super::speculation::Speculation;
use crate::analysis::hoisting::{Derivation, Hoist, Hoisted, speculative_copy};
use crate::exceptions::{Raises, raises};
use crate::llvm::{Arithmetic, Block, Builder, Instruction, Opcode, Value};
use crate::loops::arms;
use crate::loops::detect::Region;
use crate::loops::frontend::{ByteSpan, Hazard, Model, Parameter, Part, Preload};
use crate::loops::ir::expr::{Expr, ParameterId};

pub struct Hoister<'b> {
    builder: &'b Builder,
    model: &'b Model<'b>,
    region: HashSet<Block>,
    copies: Hoisted<Value, Value, Infallible>,
    /// Two `freeze`s of one value may differ, so there is one for each.
    frozen: HashMap<Value, Value>,
    speculation: Speculation,
    /// Whether each preload so far was made, or is one that the model does not run.
    pub is_complete: Value,
    /// Where the temporaries lie.
    pub arena: Option<Arena>,
}

impl Hoist for Hoister<'_> {
    type Key = Value;
    type Output = Value;
    type Error = Infallible;

    fn hoisted(&mut self) -> &mut Hoisted<Value, Value, Infallible> {
        &mut self.copies
    }

    fn derive(&mut self, &value: &Value, _: usize) -> Result<Derivation<Value, Value>, Infallible> {
        let inside = value.as_instruction().filter(|each| self.region.contains(&each.block()));
        let Some(instruction) = inside else { return Ok(Derivation::Ready(value)) };
        let preloads = &self.model.preloads;
        let Some(preload) = preloads.iter().find(|each| each.members.contains(&instruction)) else {
            return Ok(Derivation::Copy(instruction, instruction.operands()));
        };
        let loaded = self.preload(preload);
        self.copies.extend(preload.members.iter().map(|member| (member.value(), Ok(loaded))));
        Ok(Derivation::Ready(loaded))
    }

    fn copy(&mut self, _: &Value, original: Instruction, operands: &[Value]) -> Value {
        match original.opcode() {
            Opcode::Freeze => self.freeze(operands[0]),
            _ => speculative_copy(self.builder, original, operands),
        }
    }
}

impl<'b> Hoister<'b> {
    pub fn new(builder: &'b Builder, region: &Region, model: &'b Model) -> Self {
        let (region, is_complete) = (region.blocks().into_iter().collect(), builder.boolean(true));
        Self {
            builder,
            model,
            region,
            copies: HashMap::new(),
            frozen: HashMap::new(),
            speculation: Speculation::default(),
            is_complete,
            arena: None,
        }
    }

    pub fn value(&mut self, root: Value) -> Value {
        let Ok(copy) = self.hoist(root);
        copy
    }

    /// Keeps the copies in a finished block silent where a selection does not take them.
    pub fn confine_arms(&self, block: Block) {
        if block.instructions().any(|each| raises(each) != Raises::Never) {
            self.speculation.confine(block, &arms::sink(block, |_| None, |_, _, _| Vec::new()));
        }
    }

    pub fn parameter(&mut self, parameter: &Parameter) -> Value {
        let builder = self.builder;
        let value = match *parameter {
            Parameter::Quotient { ref dividend, ref divisor, .. } => {
                self.quotient(dividend, divisor)
            }
            Parameter::Value(value) => self.value(value),
            Parameter::Distance { to, from, unit, part } => {
                let [to, from] = [to, from].map(|pointer| builder.address_of(self.value(pointer)));
                let operation = if part == Part::Quotient {
                    Arithmetic::SignedDiv
                } else {
                    Arithmetic::SignedRem
                };
                builder.arithmetic(
                    operation,
                    builder.arithmetic(Arithmetic::Sub, to, from),
                    builder.index(unit),
                )
            }
        };
        self.freeze(value)
    }

    fn quotient(&mut self, dividend: &Expr, divisor: &Expr) -> Value {
        let (builder, indices) =
            (self.builder, self.indices(&dividend.parameters() | &divisor.parameters()));
        let is_valid = indices.checked(|| {
            indices.value(dividend);
            indices.condition(&divisor.clone().at_least(1))
        });
        let (dividend, zero) = (indices.value(dividend), builder.index(0));
        let divisor = builder.select(is_valid, indices.value(divisor), builder.index(1));
        let [quotient, remainder] = [Arithmetic::SignedDiv, Arithmetic::SignedRem]
            .map(|operation| builder.arithmetic(operation, dividend, divisor));
        let excess = builder.select(builder.at_most(zero, remainder), zero, builder.index(1));
        builder.select(
            is_valid,
            builder.arithmetic(Arithmetic::Sub, quotient, excess),
            builder.index(i64::MIN / 2),
        )
    }

    fn freeze(&mut self, value: Value) -> Value {
        *self.frozen.entry(value).or_insert_with(|| self.builder.freeze(value))
    }

    fn indices(&mut self, used: BTreeSet<ParameterId>) -> Indices<'b> {
        let builder = self.builder;
        let widened = used.into_iter().map(|id| {
            let value = self.parameter(&self.model.parameters[id.0]);
            (id, builder.resize(value, builder.module.integer_type(64)))
        });
        Indices::new(builder, widened.collect())
    }

    fn preload(&mut self, preload: &Preload) -> Value {
        let (builder, first) = (self.builder, preload.members[0]);
        let address = preload.span.as_ref().map(|span| {
            let base = self.value(span.base.expect("a load has a base"));
            builder.offset(base, self.indices(span.parameters()).value(&span.bytes.first))
        });
        let operands: Vec<Value> = match address {
            Some(_) => Vec::new(),
            None => first.operands().into_iter().map(|operand| self.value(operand)).collect(),
        };
        let alignment = || preload.members.iter().map(|member| member.alignment()).min();
        let load = || match address {
            Some(address) => builder.load(first.ty(), address, alignment()),
            None => speculative_copy(builder, first, &operands),
        };
        if preload.always_loads() {
            return load();
        }

        let may_load = self.may_load(preload);
        if preload.allocates() {
            return self.allocate(operands[0], may_load);
        }
        if preload.is_masked() {
            let copy = |operands: &[Value]| speculative_copy(builder, first, operands);
            let shield = self.speculation.hidden_shield(builder, may_load);
            return self.speculation.silence(builder, shield, first, operands, copy);
        }
        let (before, loading, join) =
            (builder.block(), builder.new_block("preload"), builder.new_block("preloaded"));
        builder.branch(may_load, loading, join);
        builder.move_to(loading);
        let loaded = load();
        builder.jump(join);
        builder.move_to(join);
        builder.phi(first.ty(), &[(first.ty().zero(), before), (loaded, loading)]).value()
    }

    /// Stands for the source's `malloc` of a temporary. One that is not needed is null.
    fn allocate(&mut self, bytes: Value, is_needed: Value) -> Value {
        let builder = self.builder;
        let arena = self.arena.as_mut().expect("no size depends on a temporary");
        let block = arena.take(builder, bytes, is_needed);
        let and = |a, b| builder.arithmetic(Arithmetic::And, a, b);
        self.is_complete =
            and(self.is_complete, builder.not(and(is_needed, builder.is_null(block))));
        block
    }

    fn may_load(&mut self, preload: &Preload) -> Value {
        let builder = self.builder;
        let [and, or] =
            [Arithmetic::And, Arithmetic::Or].map(|op| move |a, b| builder.arithmetic(op, a, b));
        let indices = self.indices(&preload.runs.parameters() | &preload.is_safe.parameters());
        let [runs, is_exact] = indices.with_exactness(|| indices.condition(&preload.runs));
        let mut is_safe = indices.checked(|| indices.condition(&preload.is_safe));
        for Hazard { runs: writes, is_exact, spans } in &preload.hazards {
            let used = spans
                .iter()
                .flat_map(ByteSpan::parameters)
                .chain(&writes.parameters() | &is_exact.parameters());
            let indices = self.indices(used.collect());
            let bases = spans.iter().filter_map(|span| span.base);
            let pointers: HashMap<Value, Value> =
                bases.map(|base| (base, builder.freeze(self.value(base)))).collect();
            let ends = || spans.each_ref().map(|span| indices.ends(span, |base| pointers[&base]));
            let is_apart = || and(indices.condition(is_exact), indices.apart(ends()));
            let misses = || or(indices.condition(&writes.negated()), is_apart());
            is_safe = and(is_safe, indices.checked(misses));
        }
        self.is_complete = and(self.is_complete, and(is_exact, or(builder.not(runs), is_safe)));
        and(and(runs, is_exact), is_safe)
    }
}
