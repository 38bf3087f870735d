//! Bounds the addresses of an access, over all iterations of the loops between it and the point.

use super::{Builder, Node, NodeId, Operator, Point};
use crate::llvm::{Evolution, EvolutionKind as Kind, Instruction, Loop, Opcode, Value};
use crate::transfers::host::{Access, Extent, Framed};
use crate::transfers::limits;

/// Allocators whose first argument is the size.
const ALLOCATORS: [&str; 3] = ["malloc", "_Znwm", "_Znam"];

impl Builder<'_> {
    /// The spans of an access's address and of its length.
    pub(super) fn extent(&mut self, access: &Access) -> Option<(NodeId, NodeId)> {
        let length = match access.extent {
            Extent::Bytes(bytes) => Some(self.number(bytes)),
            Extent::Length(length) => self.span(&access.instruction.beside(length)).map(|span| {
                self.node(Node::Unsigned(length.ty().integer_bits().unwrap_or(64), span))
            }),
            Extent::Unbounded => None,
        };
        length
            .and_then(|length| Some((self.span(&access.pointer)?, length)))
            .or_else(|| self.whole_object(access))
    }

    fn whole_object(&mut self, access: &Access) -> Option<(NodeId, NodeId)> {
        let (&[object], true) = (&access.objects.roots[..], access.objects.is_listed()) else {
            return None;
        };
        let length = match self.host.analyses.object_bytes(object) {
            Some(bytes) => self.number(bytes),
            None => {
                let call =
                    object.as_instruction().filter(|&call| self.host.analyses.allocates(call))?;
                call.callee().filter(|callee| ALLOCATORS.contains(&&*callee.name()))?;
                self.only(&Framed::top(call.operand(0)))?
            }
        };
        Some((self.only(&Framed::top(object))?, length))
    }

    fn number(&mut self, number: i64) -> NodeId {
        self.node(Node::Between(number, number))
    }

    fn only(&mut self, value: &Framed) -> Option<NodeId> {
        let exact = self.exact(value).ok()?;
        Some(self.node(Node::Only(exact.id)))
    }

    fn operation(&mut self, operator: Operator, a: NodeId, b: NodeId) -> NodeId {
        self.node(Node::Operation(operator, [a, b]))
    }

    fn span(&mut self, value: &Framed) -> Option<NodeId> {
        let ty = value.value.ty();
        (ty.address_space() == Some(0) || ty.integer_bits().is_some_and(|bits| bits <= 64))
            .then_some(())?;
        match value.value.as_instruction() {
            Some(instruction) => {
                self.evolution(self.host.around(instruction).evolution(value.value), &value.calls)
            }
            None => self.leaf(value),
        }
    }

    /// `calls` lead to the formula's function.
    fn evolution(&mut self, evolution: Evolution, calls: &[Instruction]) -> Option<NodeId> {
        let key = (evolution, calls.to_vec());
        if let Some(&known) = self.spans.get(&key) {
            return known;
        }
        // A cycle through phis finds this entry, and ends there.
        self.spans.insert(key.clone(), None);
        let span = self.deeper(|builder| builder.combine(evolution, calls)).flatten();
        self.spans.insert(key, span);
        span
    }

    fn combine(&mut self, evolution: Evolution, calls: &[Instruction]) -> Option<NodeId> {
        let analyses = self.host.analyses;
        let parts = Some(analyses.parts(evolution)).filter(|parts| parts.bits <= 64)?;
        let is_unsigned = matches!(
            parts.kind,
            Kind::ZeroExtend | Kind::UnsignedQuotient | Kind::UnsignedMin | Kind::UnsignedMax
        );
        let mut operands = Vec::new();
        for &operand in &parts.operands {
            let span = self.evolution(operand, calls)?;
            operands.push(if is_unsigned {
                self.node(Node::Unsigned(analyses.parts(operand).bits, span))
            } else {
                span
            });
        }
        let mut fold =
            |operator| operands.iter().copied().reduce(|a, b| self.operation(operator, a, b));
        let span = match parts.kind {
            Kind::Unknown => return None,
            Kind::Leaf => {
                let value = parts.leaf?;
                return self.leaf(&Framed { value, calls: calls.to_vec() }.beside(value));
            }
            Kind::SameValue | Kind::SignExtend | Kind::ZeroExtend => return Some(operands[0]),
            Kind::Truncate => operands[0],
            Kind::Sum => fold(Operator::Add)?,
            Kind::Product => fold(Operator::Multiply)?,
            Kind::UnsignedQuotient => fold(Operator::Divide)?,
            Kind::SignedMin | Kind::UnsignedMin => fold(Operator::Min)?,
            Kind::SignedMax | Kind::UnsignedMax => fold(Operator::Max)?,
            Kind::Recurrence => {
                let [start, step] = operands[..] else { return None };
                let iterations = self.iterations(parts.recurs_in?, calls)?;
                let moved = self.operation(Operator::Multiply, step, iterations);
                self.operation(Operator::Add, start, moved)
            }
        };
        Some(if parts.bits < 64 { self.node(Node::Wrap(parts.bits, span)) } else { span })
    }

    /// The span of how often a loop has repeated, for any use inside it or after it.
    fn iterations(&mut self, of: Loop, calls: &[Instruction]) -> Option<NodeId> {
        let analyses = self.host.analyses.of(of.header().function());
        let is_around = calls.is_empty()
            && self.point != Point::Entering(of)
            && self.host.forest(analyses.function).contains(of, self.point.next().block());
        if is_around {
            return Some(self.node(Node::Iteration(of)));
        }
        let ever = analyses.most_repeats_ever(of);
        let formula = analyses
            .most_repeats(of)
            .and_then(|repeats| Some((repeats, self.evolution(repeats, calls)?)));
        let Some((repeats, span)) = formula else {
            return ever
                .filter(|&most| most <= limits::INDEX_SPAN)
                .map(|most| self.node(Node::Between(0, most)));
        };
        // With a known top bit, a negative count belongs to a loop that is not entered.
        let span = if ever.is_some() {
            span
        } else {
            self.node(Node::Unsigned(analyses.parts(repeats).bits, span))
        };
        let zero = self.number(0);
        let most = self.operation(Operator::Max, zero, span);
        Some(self.operation(Operator::Either, zero, most))
    }

    /// A value that ScalarEvolution does not look into.
    fn leaf(&mut self, value: &Framed) -> Option<NodeId> {
        if let Some(number) = value.value.as_integer() {
            return Some(self.number(number));
        }
        value.value.ty().address_space().is_none_or(|space| space == 0).then_some(())?;
        self.only(value).or_else(|| self.varying(value)).or_else(|| {
            let instruction =
                value.value.as_instruction().filter(|it| it.ty().integer_bits().is_some())?;
            let (min, max) = self.host.around(instruction).signed_range(value.value);
            (max.checked_sub(min)? <= limits::INDEX_SPAN)
                .then(|| self.node(Node::Between(min, max)))
        })
    }

    fn varying(&mut self, value: &Framed) -> Option<NodeId> {
        if let Some(same) = self.same_as(value) {
            return self.span(&same);
        }
        let instruction = value.value.as_instruction()?;
        let (operator, operands): (_, &[Value]) = match instruction.opcode() {
            Opcode::Phi => (Operator::Either, &instruction.operands()),
            Opcode::Select => (Operator::Either, &instruction.operands()[1..]),
            Opcode::SDiv => (Operator::Divide, &instruction.operands()),
            _ => return None,
        };
        // A header's phi takes its value from an earlier iteration, which no span here describes.
        let block = instruction.block();
        if instruction.opcode() == Opcode::Phi
            && self.host.forest(block.function()).headed_by(block).is_some()
        {
            return None;
        }
        let spans: Vec<NodeId> = operands
            .iter()
            .map(|&operand| self.span(&value.beside(operand)))
            .collect::<Option<_>>()?;
        spans.into_iter().reduce(|a, b| self.operation(operator, a, b))
    }
}
