//! Emits index expressions and conditions, as 64-bit integers.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use itertools::Itertools;

use super::runtime;
use crate::llvm::{Arithmetic, Block, Builder, Value};
use crate::loops::frontend::ByteSpan;
use crate::loops::ir::expr::{Atom, Condition, Expr, Monomial, ParameterId, VariableId};

pub struct Indices<'b> {
    pub builder: &'b Builder,
    pub parameters: HashMap<ParameterId, Value>,
    pub variables: HashMap<VariableId, Value>,
    /// While set, arithmetic is checked, and this says whether any of it has overflowed.
    overflow: Cell<Option<Value>>,
    offsets: RefCell<HashMap<OffsetKey, Value>>,
}

/// An expression in a block, with the values of its variables.
type OffsetKey = (Block, Expr, Vec<(VariableId, Value)>);

impl<'b> Indices<'b> {
    pub fn new(builder: &'b Builder, parameters: HashMap<ParameterId, Value>) -> Self {
        Self {
            builder,
            parameters,
            variables: HashMap::new(),
            overflow: Cell::new(None),
            offsets: RefCell::default(),
        }
    }

    /// Emits a test that is false if any arithmetic in it overflows.
    pub fn checked(&self, test: impl FnOnce() -> Value) -> Value {
        let [holds, is_exact] = self.with_exactness(test);
        self.builder.arithmetic(Arithmetic::And, holds, is_exact)
    }

    /// Emits a test, and whether none of its arithmetic overflows.
    pub fn with_exactness(&self, test: impl FnOnce() -> Value) -> [Value; 2] {
        self.overflow.set(Some(self.builder.boolean(false)));
        let holds = test();
        [holds, self.builder.not(self.overflow.take().expect("checks do not nest"))]
    }

    /// Within a checked test, whether none of its arithmetic has overflowed yet.
    pub fn is_exact_so_far(&self) -> Value {
        self.builder.not(self.overflow.get().expect("the test is checked"))
    }

    /// The addresses of a span's first and last byte, given the pointer that each base stands for.
    pub fn ends(&self, span: &ByteSpan, pointer_of: impl Fn(Value) -> Value) -> [Value; 2] {
        let builder = self.builder;
        let base =
            builder.address_of(span.base.map_or_else(|| runtime::errno(builder), pointer_of));
        [&span.bytes.first, &span.bytes.last].map(|offset| self.add(base, self.value(offset)))
    }

    /// Whether two spans with these ends share no byte.
    pub fn apart(&self, [a, b]: [[Value; 2]; 2]) -> Value {
        let builder = self.builder;
        builder.not(builder.arithmetic(
            Arithmetic::And,
            builder.at_most(a[0], b[1]),
            builder.at_most(b[0], a[1]),
        ))
    }

    fn note_overflow(&self, overflowed: Value) {
        self.overflow.set(
            self.overflow
                .get()
                .map(|so_far| self.builder.arithmetic(Arithmetic::Or, so_far, overflowed)),
        );
    }

    fn operation(&self, wrapping: Arithmetic, checked: &str, a: Value, b: Value) -> Value {
        let builder = self.builder;
        if self.overflow.get().is_none() {
            return builder.arithmetic(wrapping, a, b);
        }
        let pair = builder.intrinsic(
            checked,
            builder.module.struct_type(&[a.ty(), builder.module.integer_type(1)]),
            &[a, b],
        );
        self.note_overflow(builder.field(pair, 1));
        builder.field(pair, 0)
    }

    fn add(&self, a: Value, b: Value) -> Value {
        self.operation(Arithmetic::Add, "llvm.sadd.with.overflow", a, b)
    }

    fn constant(&self, value: i128) -> Value {
        if i64::try_from(value).is_err() {
            self.note_overflow(self.builder.boolean(true));
        }
        self.builder.index(value as i64)
    }

    /// As `value`, but expressions of one block that differ only by constants share the rest.
    pub fn offset(&self, expr: &Expr) -> Value {
        let (constant, block) = (expr.constant_term(), self.builder.block());
        let rest = expr.clone() - constant;
        let used = self.variables.iter().filter(|(id, _)| rest.mentions(&Atom::Variable(**id)));
        let used = used.map(|(&id, &value)| (id, value)).sorted_by_key(|(id, _)| *id).collect();
        let mut known = self.offsets.borrow_mut();
        let rest =
            *known.entry((block, rest, used)).or_insert_with_key(|(_, rest, _)| self.value(rest));
        if constant == 0 { rest } else { self.add(rest, self.constant(constant)) }
    }

    /// Adds the terms of outer loops first, so that LLVM can hoist their sum, and the constant last.
    pub fn value(&self, expr: &Expr) -> Value {
        let mut terms: Vec<_> = expr.terms().collect();
        terms.sort_by_key(|(monomial, _)| (monomial.is_empty(), innermost_variable(monomial)));
        let term = |(monomial, coefficient): (&Monomial, i128)| {
            let number =
                (coefficient != 1 || monomial.is_empty()).then(|| self.constant(coefficient));
            let factors = number.into_iter().chain(monomial.iter().map(|atom| self.atom(atom)));
            factors
                .reduce(|a, b| self.operation(Arithmetic::Mul, "llvm.smul.with.overflow", a, b))
                .expect("a factor")
        };
        terms
            .into_iter()
            .map(term)
            .reduce(|a, b| self.add(a, b))
            .unwrap_or_else(|| self.constant(0))
    }

    fn atom(&self, atom: &Atom) -> Value {
        let builder = self.builder;
        let pick = |name, a, b| {
            builder.intrinsic(
                name,
                builder.module.integer_type(64),
                &[self.value(a), self.value(b)],
            )
        };
        match atom {
            Atom::Parameter(parameter) => self.parameters[parameter],
            Atom::Variable(variable) => self.variables[variable],
            Atom::Counter(_) => unreachable!("lowering replaces every counter"),
            Atom::Floor(dividend, divisor) => self.floor(self.value(dividend), *divisor),
            Atom::Min(a, b) => pick("llvm.smin", a, b),
            Atom::Max(a, b) => pick("llvm.smax", a, b),
            Atom::Select(test, a, b) => {
                builder.select(self.condition(test), self.value(a), self.value(b))
            }
        }
    }

    fn floor(&self, dividend: Value, divisor: i64) -> Value {
        let builder = self.builder;
        let shift = |value, bits: u32| {
            builder.arithmetic(Arithmetic::SignedShiftRight, value, builder.index(bits.into()))
        };
        if divisor.count_ones() == 1 {
            return shift(dividend, divisor.trailing_zeros());
        }
        // For a negative x, floor(x / d) is ~(~x / d).
        let sign = shift(dividend, 63);
        let flip = |value| builder.arithmetic(Arithmetic::Xor, value, sign);
        flip(builder.arithmetic(Arithmetic::SignedDiv, flip(dividend), builder.index(divisor)))
    }

    /// It makes no more comparisons than it needs.
    pub fn branch(&self, condition: &Condition, yes: Block, no: Block) {
        let builder = self.builder;
        let (Condition::All(parts) | Condition::Any(parts)) = condition else {
            builder.branch(self.condition(condition), yes, no);
            return;
        };
        let needs_all = matches!(condition, Condition::All(_));
        for part in parts {
            let next = builder.new_block("ferrite.test");
            if needs_all {
                self.branch(part, next, no)
            } else {
                self.branch(part, yes, next)
            }
            builder.move_to(next);
        }
        builder.jump(if needs_all { yes } else { no });
    }

    pub fn condition(&self, condition: &Condition) -> Value {
        let builder = self.builder;
        let join = |parts: &[Condition], operation, neutral| {
            let parts = parts.iter().map(|part| self.condition(part));
            parts
                .reduce(|a, b| builder.arithmetic(operation, a, b))
                .unwrap_or_else(|| builder.boolean(neutral))
        };
        match condition {
            Condition::NonNegative(value) => {
                // Comparing with the constant spares an addition, which could overflow.
                let constant = value
                    .terms()
                    .find(|(monomial, _)| monomial.is_empty())
                    .map_or(0, |(_, constant)| constant);
                builder.at_most(self.constant(-constant), self.value(&(value.clone() - constant)))
            }
            Condition::Zero(value) => builder.equal(self.value(value), builder.index(0)),
            Condition::All(parts) => join(parts, Arithmetic::And, true),
            Condition::Any(parts) => join(parts, Arithmetic::Or, false),
        }
    }
}

fn innermost_variable(monomial: &Monomial) -> Option<VariableId> {
    let of_atom = |atom: &Atom| match atom {
        Atom::Variable(variable) => Some(*variable),
        _ => atom
            .operands()
            .into_iter()
            .flat_map(Expr::terms)
            .filter_map(|(inner, _)| innermost_variable(inner))
            .max(),
    };
    monomial.iter().filter_map(of_atom).max()
}
