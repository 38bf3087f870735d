//! Emits a formula's values and ranges.
//!
//! The work that a formula describes may never run, and its values may then be poison. So each is
//! frozen, and nothing here can trap. An interval whose arithmetic overflows covers all memory.

use std::collections::HashMap;
use std::convert::Infallible;

use super::Writer;
use crate::analysis::hoisting::{Derivation, Hoist, Hoisted, speculative_copy};
use crate::llvm::{Arithmetic, Builder, Instruction, Value};
use crate::transfers::bounds::{Formula, FormulaNode, IntervalOp, NodeId};
use crate::transfers::runtime::{ByteRange, words};

#[derive(Clone, Copy)]
struct IntervalValues {
    min: Value,
    max: Value,
    is_unbounded: Value,
}

/// How a formula's loads reach the host's memory.
pub trait LoadGuard {
    /// An address that can always be loaded from.
    fn any_word(&self) -> Value;
    /// Emits what must come before a load of at most a word.
    fn prepare_load(&self, address: Value);
    /// Returns whether it has stored the least and the greatest of the numbers at some addresses.
    fn scan(&self, _addresses: [Value; 2], _size: i64, _extremes: Value) -> Value {
        unreachable!("only residency scans")
    }
}

/// Emitted values are reused, so each use must be dominated by the one before.
pub struct Evaluator<'e> {
    writer: &'e Writer,
    memory: &'e dyn LoadGuard,
    builder: &'e Builder,
    formula: &'e Formula,
    values: Hoisted<NodeId, Value, Infallible>,
    intervals: HashMap<NodeId, IntervalValues>,
}

impl IntervalValues {
    fn is_point(self) -> bool {
        self.min == self.max
    }
}

impl Hoist for Evaluator<'_> {
    type Key = NodeId;
    type Output = Value;
    type Error = Infallible;

    fn hoisted(&mut self) -> &mut Hoisted<NodeId, Value, Infallible> {
        &mut self.values
    }

    fn derive(&mut self, id: &NodeId, _: usize) -> Result<Derivation<NodeId, Value>, Infallible> {
        Ok(match &self.formula.nodes[id.0] {
            FormulaNode::Value(value) => Derivation::Ready(*value),
            FormulaNode::Copy(original, operands) => Derivation::Copy(*original, operands.clone()),
            FormulaNode::Load { original, address, .. } => {
                Derivation::Copy(*original, vec![*address])
            }
            _ => unreachable!("an interval is not one value"),
        })
    }

    fn copy(&mut self, id: &NodeId, original: Instruction, operands: &[Value]) -> Value {
        let FormulaNode::Load { tests, .. } = &self.formula.nodes[id.0] else {
            return speculative_copy(self.builder, original, operands);
        };
        let mut address = operands[0];
        for &test in tests {
            address = self.builder.select(self.outcome(test), address, self.memory.any_word());
        }
        self.memory.prepare_load(address);
        self.builder.load(original.ty(), address, Some(1))
    }
}

impl<'e> Evaluator<'e> {
    pub fn new(writer: &'e Writer, memory: &'e dyn LoadGuard, formula: &'e Formula) -> Self {
        Self {
            writer,
            memory,
            builder: &writer.builder,
            formula,
            values: HashMap::new(),
            intervals: HashMap::new(),
        }
    }

    pub fn frozen(&mut self, id: NodeId) -> Value {
        let Ok(value) = self.hoist(id);
        if value.is_constant() && !value.is_undefined() {
            value
        } else {
            self.builder.freeze(value)
        }
    }

    pub fn outcome(&mut self, (test, expected): (NodeId, bool)) -> Value {
        let holds = self.frozen(test);
        if expected { holds } else { self.builder.not(holds) }
    }

    pub fn ranges(&mut self) -> Vec<ByteRange> {
        let mut ranges = Vec::new();
        for range in &self.formula.ranges {
            let (start, length) = (self.interval(range.start), self.interval(range.length));
            let mut is_unbounded = self.any(&[
                start.is_unbounded,
                length.is_unbounded,
                self.is_negative(start.min),
                self.is_negative(length.max),
            ]);
            let end =
                self.checked("llvm.sadd.with.overflow", start.max, length.max, &mut is_unbounded);
            ranges.push(ByteRange {
                begin: self.builder.select(is_unbounded, self.builder.index(0), start.min),
                end: self.builder.select(is_unbounded, self.builder.index(-1), end),
                writes: range.writes,
                may_hold_pointer: range.may_hold_pointer,
                is_premise: range.is_premise,
            });
        }
        ranges
    }

    fn interval(&mut self, id: NodeId) -> IntervalValues {
        if let Some(&known) = self.intervals.get(&id) {
            return known;
        }
        let (builder, word) = (self.builder, self.builder.module.integer_type(64));
        let point =
            |value| IntervalValues { min: value, max: value, is_unbounded: builder.boolean(false) };
        let interval = match self.formula.nodes[id.0] {
            FormulaNode::Only(value) => {
                let value = self.frozen(value);
                point(if value.ty().integer_bits().is_some() {
                    builder.resize(value, word)
                } else {
                    builder.address_of(value)
                })
            }
            FormulaNode::Between(min, max) => {
                IntervalValues { max: builder.index(max), ..point(builder.index(min)) }
            }
            FormulaNode::Iteration(of) => point(self.writer.iterations[&of]),
            FormulaNode::Contents(size, addresses) => {
                let addresses = self.interval(addresses);
                let last = builder.select(addresses.is_unbounded, builder.index(0), addresses.max);
                let first = builder.select(addresses.is_unbounded, builder.index(1), addresses.min);
                let extremes = words(builder, &[builder.index(0); 2]);
                let is_unbounded = builder.not(self.memory.scan([first, last], size, extremes));
                let [min, max] = [0, 8].map(|at| {
                    builder.load(word, builder.offset(extremes, builder.index(at)), None)
                });
                IntervalValues { min, max, is_unbounded }
            }
            FormulaNode::Operation(operator, [a, b]) => {
                let (a, b) = (self.interval(a), self.interval(b));
                self.operation(operator, a, b)
            }
            FormulaNode::Wrap(bits, interval) => {
                let interval = self.interval(interval);
                let wrap = |value| {
                    builder.resize(builder.resize(value, builder.module.integer_type(bits)), word)
                };
                if interval.is_point() {
                    IntervalValues {
                        is_unbounded: interval.is_unbounded,
                        ..point(wrap(interval.min))
                    }
                } else {
                    let [below, above] = [interval.min, interval.max]
                        .map(|end| builder.not(builder.equal(end, wrap(end))));
                    IntervalValues {
                        is_unbounded: self.any(&[interval.is_unbounded, below, above]),
                        ..interval
                    }
                }
            }
            FormulaNode::Unsigned(bits, interval) => {
                let interval = self.interval(interval);
                if interval.is_point() && bits < 64 {
                    let low = builder.resize(interval.min, builder.module.integer_type(bits));
                    IntervalValues {
                        is_unbounded: interval.is_unbounded,
                        ..point(builder.zero_extend(low, word))
                    }
                } else {
                    IntervalValues {
                        is_unbounded: self
                            .any(&[interval.is_unbounded, self.is_negative(interval.min)]),
                        ..interval
                    }
                }
            }
            _ => unreachable!("one value is not an interval"),
        };
        *self.intervals.entry(id).or_insert(interval)
    }

    fn operation(
        &self,
        operator: IntervalOp,
        a: IntervalValues,
        b: IntervalValues,
    ) -> IntervalValues {
        let builder = self.builder;
        let (mut is_unbounded, is_point) =
            (self.any(&[a.is_unbounded, b.is_unbounded]), a.is_point() && b.is_point());
        let ends = |interval: IntervalValues| {
            if interval.is_point() { vec![interval.min] } else { vec![interval.min, interval.max] }
        };
        let corners = ends(a).into_iter().flat_map(|x| ends(b).into_iter().map(move |y| (x, y)));
        let alike =
            if is_point { vec![(a.min, b.min)] } else { vec![(a.min, b.min), (a.max, b.max)] };
        // One value may wrap, as the program's own does.
        let candidates: Vec<Value> = match operator {
            IntervalOp::Add if is_point => {
                vec![builder.arithmetic(Arithmetic::Add, a.min, b.min)]
            }
            IntervalOp::Multiply if is_point => {
                vec![builder.arithmetic(Arithmetic::Mul, a.min, b.min)]
            }
            IntervalOp::Add => alike
                .into_iter()
                .map(|(x, y)| self.checked("llvm.sadd.with.overflow", x, y, &mut is_unbounded))
                .collect(),
            IntervalOp::Multiply => corners
                .map(|(x, y)| self.checked("llvm.smul.with.overflow", x, y, &mut is_unbounded))
                .collect(),
            IntervalOp::Divide => {
                is_unbounded = self.any(&[is_unbounded, builder.at_most(b.min, builder.index(0))]);
                let positive = |y| self.pick("llvm.smax", y, builder.index(1));
                corners
                    .map(|(x, y)| builder.arithmetic(Arithmetic::SignedDiv, x, positive(y)))
                    .collect()
            }
            IntervalOp::Min => {
                alike.into_iter().map(|(x, y)| self.pick("llvm.smin", x, y)).collect()
            }
            IntervalOp::Max => {
                alike.into_iter().map(|(x, y)| self.pick("llvm.smax", x, y)).collect()
            }
            IntervalOp::Either => {
                let (min, max) =
                    (self.pick("llvm.smin", a.min, b.min), self.pick("llvm.smax", a.max, b.max));
                return IntervalValues { min, max, is_unbounded };
            }
        };
        let reduce = |name| {
            candidates
                .iter()
                .copied()
                .reduce(|x, y| self.pick(name, x, y))
                .expect("there is a candidate")
        };
        match operator {
            IntervalOp::Multiply | IntervalOp::Divide => {
                IntervalValues { min: reduce("llvm.smin"), max: reduce("llvm.smax"), is_unbounded }
            }
            _ => IntervalValues {
                min: candidates[0],
                max: candidates[candidates.len() - 1],
                is_unbounded,
            },
        }
    }

    fn pick(&self, intrinsic: &str, a: Value, b: Value) -> Value {
        self.builder.intrinsic(intrinsic, a.ty(), &[a, b])
    }

    fn checked(&self, intrinsic: &str, a: Value, b: Value, is_unbounded: &mut Value) -> Value {
        let (builder, module) = (self.builder, self.builder.module);
        let pair = builder.intrinsic(
            intrinsic,
            module.struct_type(&[a.ty(), module.integer_type(1)]),
            &[a, b],
        );
        *is_unbounded = self.any(&[*is_unbounded, builder.field(pair, 1)]);
        builder.field(pair, 0)
    }

    fn is_negative(&self, value: Value) -> Value {
        self.builder.at_most(value, self.builder.index(-1))
    }

    fn any(&self, conditions: &[Value]) -> Value {
        let never = self.builder.boolean(false);
        let possible = conditions.iter().copied().filter(|&condition| condition != never);
        possible.reduce(|a, b| self.builder.arithmetic(Arithmetic::Or, a, b)).unwrap_or(never)
    }
}
