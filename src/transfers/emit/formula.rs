//! Emits a formula's values and ranges.
//!
//! The work that a formula describes may never run, and its values may then be garbage. So each is
//! frozen, and nothing here can trap. A span whose arithmetic overflows covers all memory.

use std::collections::HashMap;
use std::convert::Infallible;

use super::Writer;
use crate::analysis::hoisting::{Derivation, Hoist, Hoisted, speculative_copy};
use crate::llvm::{Arithmetic, Builder, Instruction, Value};
use crate::transfers::bounds::{Formula, Node, NodeId, Operator};
use crate::transfers::runtime::Range;

#[derive(Clone, Copy)]
struct Span {
    least: Value,
    most: Value,
    is_lost: Value,
}

/// How a formula's loads reach the host's memory.
pub trait Memory {
    /// An address that can always be loaded from.
    fn any_word(&self) -> Value;
    /// Emits what must come before a load of at most a word.
    fn prepare_load(&self, address: Value);
}

/// What has been emitted stays known, so each use must be dominated by the one before.
pub struct Evaluator<'e> {
    writer: &'e Writer,
    memory: &'e dyn Memory,
    builder: &'e Builder,
    formula: &'e Formula,
    values: Hoisted<NodeId, Value, Infallible>,
    spans: HashMap<NodeId, Span>,
}

impl Span {
    fn is_point(self) -> bool {
        self.least == self.most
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
            Node::Value(value) => Derivation::Ready(*value),
            Node::Copy(original, operands) => Derivation::Copy(*original, operands.clone()),
            Node::Load { original, address, .. } => Derivation::Copy(*original, vec![*address]),
            _ => unreachable!("a span is not one value"),
        })
    }

    fn copy(&mut self, id: &NodeId, original: Instruction, operands: &[Value]) -> Value {
        let Node::Load { tests, .. } = &self.formula.nodes[id.0] else {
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
    pub fn new(writer: &'e Writer, memory: &'e dyn Memory, formula: &'e Formula) -> Self {
        Self {
            writer,
            memory,
            builder: &writer.builder,
            formula,
            values: HashMap::new(),
            spans: HashMap::new(),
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

    pub fn ranges(&mut self) -> Vec<Range> {
        let mut ranges = Vec::new();
        for range in &self.formula.ranges {
            let (start, length) = (self.span(range.start), self.span(range.length));
            let mut is_lost = self.any(&[
                start.is_lost,
                length.is_lost,
                self.is_negative(start.least),
                self.is_negative(length.most),
            ]);
            let end =
                self.checked("llvm.sadd.with.overflow", start.most, length.most, &mut is_lost);
            ranges.push(Range {
                begin: self.builder.select(is_lost, self.builder.index(0), start.least),
                end: self.builder.select(is_lost, self.builder.index(-1), end),
                writes: range.writes,
                may_hold_pointer: range.may_hold_pointer,
                is_premise: range.is_premise,
            });
        }
        ranges
    }

    fn span(&mut self, id: NodeId) -> Span {
        if let Some(&known) = self.spans.get(&id) {
            return known;
        }
        let (builder, word) = (self.builder, self.builder.module.integer_type(64));
        let point = |value| Span { least: value, most: value, is_lost: builder.boolean(false) };
        let span = match self.formula.nodes[id.0] {
            Node::Only(value) => {
                let value = self.frozen(value);
                point(if value.ty().integer_bits().is_some() {
                    builder.resize(value, word)
                } else {
                    builder.address_of(value)
                })
            }
            Node::Between(least, most) => {
                Span { most: builder.index(most), ..point(builder.index(least)) }
            }
            Node::Iteration(of) => point(self.writer.iterations[&of]),
            Node::Operation(operator, [a, b]) => {
                let (a, b) = (self.span(a), self.span(b));
                self.operation(operator, a, b)
            }
            Node::Wrap(bits, span) => {
                let span = self.span(span);
                let wrap = |value| {
                    builder.resize(builder.resize(value, builder.module.integer_type(bits)), word)
                };
                if span.is_point() {
                    Span { is_lost: span.is_lost, ..point(wrap(span.least)) }
                } else {
                    let [below, above] = [span.least, span.most]
                        .map(|end| builder.not(builder.equal(end, wrap(end))));
                    Span { is_lost: self.any(&[span.is_lost, below, above]), ..span }
                }
            }
            Node::Unsigned(bits, span) => {
                let span = self.span(span);
                if span.is_point() && bits < 64 {
                    let low = builder.resize(span.least, builder.module.integer_type(bits));
                    Span { is_lost: span.is_lost, ..point(builder.zero_extend(low, word)) }
                } else {
                    Span {
                        is_lost: self.any(&[span.is_lost, self.is_negative(span.least)]),
                        ..span
                    }
                }
            }
            _ => unreachable!("one value is not a span"),
        };
        *self.spans.entry(id).or_insert(span)
    }

    fn operation(&self, operator: Operator, a: Span, b: Span) -> Span {
        let builder = self.builder;
        let (mut is_lost, is_point) =
            (self.any(&[a.is_lost, b.is_lost]), a.is_point() && b.is_point());
        let ends = |span: Span| {
            if span.is_point() { vec![span.least] } else { vec![span.least, span.most] }
        };
        let corners = ends(a).into_iter().flat_map(|x| ends(b).into_iter().map(move |y| (x, y)));
        let alike = if is_point {
            vec![(a.least, b.least)]
        } else {
            vec![(a.least, b.least), (a.most, b.most)]
        };
        // One value may wrap, as the program's own does.
        let candidates: Vec<Value> = match operator {
            Operator::Add if is_point => {
                vec![builder.arithmetic(Arithmetic::Add, a.least, b.least)]
            }
            Operator::Multiply if is_point => {
                vec![builder.arithmetic(Arithmetic::Mul, a.least, b.least)]
            }
            Operator::Add => alike
                .into_iter()
                .map(|(x, y)| self.checked("llvm.sadd.with.overflow", x, y, &mut is_lost))
                .collect(),
            Operator::Multiply => corners
                .map(|(x, y)| self.checked("llvm.smul.with.overflow", x, y, &mut is_lost))
                .collect(),
            Operator::Divide => {
                is_lost = self.any(&[is_lost, builder.at_most(b.least, builder.index(0))]);
                let positive = |y| self.pick("llvm.smax", y, builder.index(1));
                corners
                    .map(|(x, y)| builder.arithmetic(Arithmetic::SignedDiv, x, positive(y)))
                    .collect()
            }
            Operator::Min => alike.into_iter().map(|(x, y)| self.pick("llvm.smin", x, y)).collect(),
            Operator::Max => alike.into_iter().map(|(x, y)| self.pick("llvm.smax", x, y)).collect(),
            Operator::Either => {
                let (least, most) = (
                    self.pick("llvm.smin", a.least, b.least),
                    self.pick("llvm.smax", a.most, b.most),
                );
                return Span { least, most, is_lost };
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
            Operator::Multiply | Operator::Divide => {
                Span { least: reduce("llvm.smin"), most: reduce("llvm.smax"), is_lost }
            }
            _ => Span { least: candidates[0], most: candidates[candidates.len() - 1], is_lost },
        }
    }

    fn pick(&self, intrinsic: &str, a: Value, b: Value) -> Value {
        self.builder.intrinsic(intrinsic, a.ty(), &[a, b])
    }

    fn checked(&self, intrinsic: &str, a: Value, b: Value, is_lost: &mut Value) -> Value {
        let (builder, module) = (self.builder, self.builder.module);
        let pair = builder.intrinsic(
            intrinsic,
            module.struct_type(&[a.ty(), module.integer_type(1)]),
            &[a, b],
        );
        *is_lost = self.any(&[*is_lost, builder.field(pair, 1)]);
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
