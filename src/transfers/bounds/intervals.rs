//! Bounds the addresses of an access, over all iterations of the loops between it and the point.

use super::{FormulaBuilder, FormulaNode, InsertPoint, IntervalOp, NodeId, SymbolicRange};
use crate::analysis::allocators;
use crate::analysis::hoisting::Hoist;
use crate::llvm::{Evolution, EvolutionKind, EvolutionParts, Instruction, Loop, Opcode, Value};
use crate::transfers::host::{AccessSize, ContextValue, HostAccess};
use crate::transfers::limits;

impl FormulaBuilder<'_> {
    /// The intervals of an access's address and of its length.
    pub(super) fn extent(&mut self, access: &HostAccess) -> Option<(NodeId, NodeId)> {
        let length = match access.extent {
            AccessSize::Bytes(bytes) => Some(self.number(bytes)),
            AccessSize::Length(length) => {
                self.interval(&access.instruction.sibling(length)).map(|interval| {
                    self.node(FormulaNode::Unsigned(
                        length.ty().integer_bits().unwrap_or(64),
                        interval,
                    ))
                })
            }
            AccessSize::Elements(factors) => {
                let [a, b] =
                    factors.map(|factor| self.interval(&access.instruction.sibling(factor)));
                a.zip(b).map(|(a, b)| self.operation(IntervalOp::Multiply, a, b))
            }
            AccessSize::Unbounded => None,
        };
        length.and_then(|length| Some((self.interval(&access.pointer)?, length)))
    }

    /// The same with the help of scans, for subscripts that come from memory. Only a copy of a whole
    /// array is worth that.
    pub(super) fn scanned_extent(&mut self, access: &HostAccess) -> Option<(NodeId, NodeId)> {
        self.host.keeps_arrays.then_some(())?;
        self.host.afford(self.intervals.len()).then_some(())?;
        self.intervals.retain(|_, known| known.is_some());
        self.scans = true;
        let extent = self.extent(access);
        self.scans = false;
        extent
    }

    /// Bounds a load by all that lies between its first address and its last.
    fn contents(&mut self, value: &ContextValue) -> Option<NodeId> {
        let load =
            value.value.as_instruction().filter(|it| self.scans && it.opcode() == Opcode::Load)?;
        let (pointer, bytes) =
            (value.sibling(load.operand(0)), self.host.module().size_of(load.ty()));
        let is_whole = load.ty().integer_bits().is_none_or(|bits| i64::from(bits) == 8 * bytes);
        (is_whole && i64::from(load.alignment()) >= bytes && !load.is_volatile_or_atomic())
            .then_some(())?;
        let addresses = self.interval(&pointer)?;
        let (objects, host) = (self.host.objects([pointer]), self.host);
        let mut clobbers = self.work.to_vec();
        clobbers.retain(|write| {
            write.writes
                && !host.analyses.types_disjoint(load, write.origin())
                && !host.never_alias(&objects, &write.objects)
        });
        if clobbers.iter().any(|write| matches!(write.extent, AccessSize::Unbounded)) {
            return None;
        }
        if !clobbers.is_empty() {
            let length = self.number(bytes);
            self.add_range(SymbolicRange {
                start: addresses,
                length,
                writes: false,
                may_hold_pointer: true,
                is_premise: true,
            });
            self.clobbers.extend(clobbers);
        }
        self.formula.scans_pointers |= load.ty().address_space().is_some();
        Some(self.node(FormulaNode::Contents(bytes, addresses)))
    }

    pub(super) fn whole_object(&mut self, access: &HostAccess) -> Option<(NodeId, NodeId)> {
        let (&[object], true) = (&access.objects.roots[..], access.objects.is_listed()) else {
            return None;
        };
        let is_repeated = |definition: Instruction| {
            self.host.analyses.innermost_loop(definition.block()).is_some()
        };
        if access.objects.may_be_stale && object.as_instruction().is_some_and(is_repeated) {
            return None;
        }
        let length = match self.host.analyses.object_bytes(object) {
            Some(bytes) => self.number(bytes),
            None => {
                let [size] = allocators::size_factors(self.host.analyses, object)?[..] else {
                    return None;
                };
                self.only(&ContextValue::top(size))?
            }
        };
        Some((self.only(&ContextValue::top(object))?, length))
    }

    pub(super) fn number(&mut self, number: i64) -> NodeId {
        self.node(FormulaNode::Between(number, number))
    }

    fn only(&mut self, value: &ContextValue) -> Option<NodeId> {
        let exact = self.hoist(value.clone()).ok()?;
        Some(self.node(FormulaNode::Only(exact.id)))
    }

    pub(super) fn operation(&mut self, operator: IntervalOp, a: NodeId, b: NodeId) -> NodeId {
        self.node(FormulaNode::Operation(operator, [a, b]))
    }

    pub(super) fn interval(&mut self, value: &ContextValue) -> Option<NodeId> {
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
        if let Some(&known) = self.intervals.get(&key) {
            return known;
        }
        // A cycle through phis finds this entry, and ends there.
        self.intervals.insert(key.clone(), None);
        let interval = self.deeper(|builder| builder.combine(evolution, calls)).flatten();
        self.intervals.insert(key, interval);
        interval
    }

    fn combine(&mut self, evolution: Evolution, calls: &[Instruction]) -> Option<NodeId> {
        let parts = Some(self.host.analyses.parts(evolution)).filter(|parts| parts.bits <= 64)?;
        if let Some(value) = parts.leaf {
            return self.leaf(&ContextValue { value, calls: calls.to_vec() }.sibling(value));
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

    /// Applies an operation to the intervals of its operands.
    pub(super) fn combined(
        &mut self,
        parts: &EvolutionParts,
        mut operands: Vec<NodeId>,
    ) -> Option<NodeId> {
        if matches!(
            parts.kind,
            EvolutionKind::ZeroExtend
                | EvolutionKind::UnsignedQuotient
                | EvolutionKind::UnsignedMin
                | EvolutionKind::UnsignedMax
        ) {
            for (interval, &operand) in operands.iter_mut().zip(&parts.operands) {
                *interval = self
                    .node(FormulaNode::Unsigned(self.host.analyses.parts(operand).bits, *interval));
            }
        }
        let mut fold =
            |operator| operands.iter().copied().reduce(|a, b| self.operation(operator, a, b));
        let interval = match parts.kind {
            EvolutionKind::Unknown | EvolutionKind::Leaf => return None,
            EvolutionKind::SameValue | EvolutionKind::SignExtend | EvolutionKind::ZeroExtend => {
                return Some(operands[0]);
            }
            EvolutionKind::Truncate | EvolutionKind::Recurrence => operands[0],
            EvolutionKind::Sum => fold(IntervalOp::Add)?,
            EvolutionKind::Product => fold(IntervalOp::Multiply)?,
            EvolutionKind::UnsignedQuotient => fold(IntervalOp::Divide)?,
            EvolutionKind::SignedMin | EvolutionKind::UnsignedMin => fold(IntervalOp::Min)?,
            EvolutionKind::SignedMax | EvolutionKind::UnsignedMax => fold(IntervalOp::Max)?,
        };
        Some(if parts.bits < 64 {
            self.node(FormulaNode::Wrap(parts.bits, interval))
        } else {
            interval
        })
    }

    fn recurrence(
        &mut self,
        of: Loop,
        [start, step]: [Evolution; 2],
        calls: &[Instruction],
    ) -> Option<NodeId> {
        let backedge_count =
            self.host.analyses.of(of.header().function()).max_backedge_taken_count(of);
        backedge_count
            .and_then(|backedge_count| self.over_all_chunks([start, step], backedge_count, calls))
            .or_else(|| {
                let (start, step, iterations) = (
                    self.evolution(start, calls)?,
                    self.evolution(step, calls)?,
                    self.iterations(of, calls)?,
                );
                let moved = self.operation(IntervalOp::Multiply, step, iterations);
                Some(self.operation(IntervalOp::Add, start, moved))
            })
    }

    /// The interval of a loop's iteration number, for any use inside the loop or after it.
    fn iterations(&mut self, of: Loop, calls: &[Instruction]) -> Option<NodeId> {
        let analyses = self.host.analyses.of(of.header().function());
        let is_around = calls.is_empty()
            && self.point != InsertPoint::Entering(of)
            && self.host.forest(analyses.function).contains(of, self.point.next().block());
        if is_around {
            return Some(self.node(FormulaNode::Iteration(of)));
        }
        let ever = analyses.constant_max_backedge_taken_count(of);
        let formula = analyses.max_backedge_taken_count(of).and_then(|backedge_count| {
            Some((backedge_count, self.evolution(backedge_count, calls)?))
        });
        let Some((backedge_count, interval)) = formula else {
            return ever
                .filter(|&max| max <= limits::INDEX_RANGE)
                .map(|max| self.node(FormulaNode::Between(0, max)));
        };
        // If the count has a constant maximum, its sign bit is set only when the loop is not
        // entered.
        Some(self.up_to((interval, analyses.parts(backedge_count).bits), ever.is_some()))
    }

    /// The interval from zero to a count of some width. `may_be_negative` says that a negative
    /// count means that the loop is not entered.
    pub(super) fn up_to(&mut self, (count, bits): (NodeId, u32), may_be_negative: bool) -> NodeId {
        let count =
            if may_be_negative { count } else { self.node(FormulaNode::Unsigned(bits, count)) };
        let zero = self.number(0);
        let max = self.operation(IntervalOp::Max, zero, count);
        self.operation(IntervalOp::Either, zero, max)
    }

    /// A value that ScalarEvolution does not look into.
    fn leaf(&mut self, value: &ContextValue) -> Option<NodeId> {
        if let Some(number) = value.value.as_integer() {
            return Some(self.number(number));
        }
        value.value.ty().address_space().is_none_or(|space| space == 0).then_some(())?;
        self.only(value)
            .or_else(|| self.any_chunk(value))
            .or_else(|| self.varying(value))
            .or_else(|| {
                let instruction =
                    value.value.as_instruction().filter(|it| it.ty().integer_bits().is_some())?;
                let (min, max) = self.host.around(instruction).signed_range(value.value);
                (max.checked_sub(min)? <= limits::INDEX_RANGE)
                    .then(|| self.node(FormulaNode::Between(min, max)))
            })
            .or_else(|| self.contents(value))
    }

    fn varying(&mut self, value: &ContextValue) -> Option<NodeId> {
        if let Some(same) = self.same_as(value) {
            return self.interval(&same);
        }
        let instruction = value.value.as_instruction()?;
        let (operator, operands): (_, &[Value]) = match instruction.opcode() {
            Opcode::Phi => (IntervalOp::Either, &instruction.operands()),
            Opcode::Select => (IntervalOp::Either, &instruction.operands()[1..]),
            Opcode::SDiv => (IntervalOp::Divide, &instruction.operands()),
            _ => return None,
        };
        // A header's phi takes its value from an earlier iteration, which no interval here describes.
        let block = instruction.block();
        if instruction.opcode() == Opcode::Phi
            && self.host.forest(block.function()).headed_by(block).is_some()
        {
            return None;
        }
        let intervals: Vec<NodeId> = operands
            .iter()
            .map(|&operand| self.interval(&value.sibling(operand)))
            .collect::<Option<_>>()?;
        intervals.into_iter().reduce(|a, b| self.operation(operator, a, b))
    }
}
