//! Bounds the addresses of an access, over all iterations of the loops between it and the point.

use super::{Builder, Node, NodeId, Operator, Point};
use crate::analysis::allocators;
use crate::analysis::hoisting::Hoist;
use crate::llvm::{
    Evolution, EvolutionKind as Kind, EvolutionParts, Instruction, Loop, Opcode, Value,
};
use crate::transfers::host::{Access, Extent, Framed};
use crate::transfers::limits;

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
        length.and_then(|length| Some((self.span(&access.pointer)?, length)))
    }

    pub(super) fn whole_object(&mut self, access: &Access) -> Option<(NodeId, NodeId)> {
        let (&[object], true) = (&access.objects.roots[..], access.objects.is_listed()) else {
            return None;
        };
        let is_repeated =
            |maker: Instruction| self.host.analyses.innermost_loop(maker.block()).is_some();
        if access.objects.may_be_stale && object.as_instruction().is_some_and(is_repeated) {
            return None;
        }
        let length = match self.host.analyses.object_bytes(object) {
            Some(bytes) => self.number(bytes),
            None => {
                let [size] = allocators::size_factors(self.host.analyses, object)?[..] else {
                    return None;
                };
                self.only(&Framed::top(size))?
            }
        };
        Some((self.only(&Framed::top(object))?, length))
    }

    pub(super) fn number(&mut self, number: i64) -> NodeId {
        self.node(Node::Between(number, number))
    }

    fn only(&mut self, value: &Framed) -> Option<NodeId> {
        let exact = self.hoist(value.clone()).ok()?;
        Some(self.node(Node::Only(exact.id)))
    }

    pub(super) fn operation(&mut self, operator: Operator, a: NodeId, b: NodeId) -> NodeId {
        self.node(Node::Operation(operator, [a, b]))
    }

    pub(super) fn span(&mut self, value: &Framed) -> Option<NodeId> {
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
    pub(super) fn evolution(
        &mut self,
        evolution: Evolution,
        calls: &[Instruction],
    ) -> Option<NodeId> {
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
        let parts = Some(self.host.analyses.parts(evolution)).filter(|parts| parts.bits <= 64)?;
        if let Some(value) = parts.leaf {
            return self.leaf(&Framed { value, calls: calls.to_vec() }.beside(value));
        }
        let operands = match (parts.recurs_in, &parts.operands[..]) {
            (Some(of), &[start, step]) => vec![self.recurrence(of, [start, step], calls)?],
            (Some(_), _) => return None,
            (None, operands) => operands
                .iter()
                .map(|&operand| self.evolution(operand, calls))
                .collect::<Option<_>>()?,
        };
        self.combined(&parts, operands)
    }

    /// Applies an operation to the spans of its operands.
    pub(super) fn combined(
        &mut self,
        parts: &EvolutionParts,
        mut operands: Vec<NodeId>,
    ) -> Option<NodeId> {
        if matches!(
            parts.kind,
            Kind::ZeroExtend | Kind::UnsignedQuotient | Kind::UnsignedMin | Kind::UnsignedMax
        ) {
            for (span, &operand) in operands.iter_mut().zip(&parts.operands) {
                *span = self.node(Node::Unsigned(self.host.analyses.parts(operand).bits, *span));
            }
        }
        let mut fold =
            |operator| operands.iter().copied().reduce(|a, b| self.operation(operator, a, b));
        let span = match parts.kind {
            Kind::Unknown | Kind::Leaf => return None,
            Kind::SameValue | Kind::SignExtend | Kind::ZeroExtend => return Some(operands[0]),
            Kind::Truncate | Kind::Recurrence => operands[0],
            Kind::Sum => fold(Operator::Add)?,
            Kind::Product => fold(Operator::Multiply)?,
            Kind::UnsignedQuotient => fold(Operator::Divide)?,
            Kind::SignedMin | Kind::UnsignedMin => fold(Operator::Min)?,
            Kind::SignedMax | Kind::UnsignedMax => fold(Operator::Max)?,
        };
        Some(if parts.bits < 64 { self.node(Node::Wrap(parts.bits, span)) } else { span })
    }

    fn recurrence(
        &mut self,
        of: Loop,
        [start, step]: [Evolution; 2],
        calls: &[Instruction],
    ) -> Option<NodeId> {
        let repeats = self.host.analyses.of(of.header().function()).most_repeats(of);
        repeats.and_then(|repeats| self.over_all_shares([start, step], repeats, calls)).or_else(
            || {
                let (start, step, iterations) = (
                    self.evolution(start, calls)?,
                    self.evolution(step, calls)?,
                    self.iterations(of, calls)?,
                );
                let moved = self.operation(Operator::Multiply, step, iterations);
                Some(self.operation(Operator::Add, start, moved))
            },
        )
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
        Some(self.up_to((span, analyses.parts(repeats).bits), ever.is_some()))
    }

    /// From zero to a count of some width. `may_be_negative` if that can only mean no iteration.
    pub(super) fn up_to(&mut self, (count, bits): (NodeId, u32), may_be_negative: bool) -> NodeId {
        let count = if may_be_negative { count } else { self.node(Node::Unsigned(bits, count)) };
        let zero = self.number(0);
        let most = self.operation(Operator::Max, zero, count);
        self.operation(Operator::Either, zero, most)
    }

    /// A value that ScalarEvolution does not look into.
    fn leaf(&mut self, value: &Framed) -> Option<NodeId> {
        if let Some(number) = value.value.as_integer() {
            return Some(self.number(number));
        }
        value.value.ty().address_space().is_none_or(|space| space == 0).then_some(())?;
        self.only(value).or_else(|| self.any_share(value)).or_else(|| self.varying(value)).or_else(
            || {
                let instruction =
                    value.value.as_instruction().filter(|it| it.ty().integer_bits().is_some())?;
                let (min, max) = self.host.around(instruction).signed_range(value.value);
                (max.checked_sub(min)? <= limits::INDEX_SPAN)
                    .then(|| self.node(Node::Between(min, max)))
            },
        )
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
