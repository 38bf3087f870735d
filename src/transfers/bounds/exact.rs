//! Hoists the operand tree of a value to the point.
//!
//! A load is copied only if it cannot fault. If the work may write what it reads, those bytes become
//! a premise of the run-time test. Until that test, the value may be stale, so no address or
//! condition of another load is made from it.

use super::{FormulaBuilder, FormulaNode, InsertPoint, NodeId, SymbolicRange, Unavailable};
use crate::analysis::hoisting::{Derivation, Hoist, Hoisted, is_copyable_anywhere};
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::transfers::host::{AccessSize, ContextValue, HostAccess};
use crate::transfers::limits;

#[derive(Clone, Copy)]
pub struct HoistedValue {
    pub id: NodeId,
    has_premise: bool,
}

impl Hoist for FormulaBuilder<'_> {
    type Key = ContextValue;
    type Output = HoistedValue;
    type Error = Unavailable;

    fn hoisted(&mut self) -> &mut Hoisted<ContextValue, HoistedValue, Unavailable> {
        &mut self.exact
    }

    fn derive(
        &mut self,
        value: &ContextValue,
        depth: usize,
    ) -> Result<Derivation<ContextValue, HoistedValue>, Unavailable> {
        let blamed =
            value.value.as_instruction().or(value.calls.last().copied()).unwrap_or(self.sure);
        // A cycle finds this entry, and ends there.
        self.exact.insert(value.clone(), Err(blamed));
        self.depth += depth;
        let derivation = self.deeper(|builder| builder.derivation(value, blamed));
        self.depth -= depth;
        derivation.unwrap_or(Err(blamed))
    }

    fn copy(
        &mut self,
        _: &ContextValue,
        original: Instruction,
        operands: &[HoistedValue],
    ) -> HoistedValue {
        let id =
            self.node(FormulaNode::Copy(original, operands.iter().map(|each| each.id).collect()));
        HoistedValue { id, has_premise: operands.iter().any(|each| each.has_premise) }
    }
}

impl<'b> FormulaBuilder<'b> {
    /// Hoists a value of the function that has the transfer.
    pub fn value(&mut self, value: Value) -> Result<NodeId, Unavailable> {
        Ok(self.hoist(ContextValue::top(value))?.id)
    }

    /// The same for the condition of `branch`. It is right without a test, and safe to compute
    /// wherever the branch is sure to run.
    pub fn condition(&mut self, value: Value, branch: Instruction) -> Result<NodeId, Unavailable> {
        let sure = std::mem::replace(&mut self.sure, branch);
        let exact = self.hoist(ContextValue::top(value));
        self.sure = sure;
        exact.and_then(|exact| if exact.has_premise { Err(branch) } else { Ok(exact.id) })
    }

    fn is_available(&self, value: &ContextValue) -> bool {
        let precedes = |definition: Instruction| {
            let is_inside = matches!(self.point, InsertPoint::Entering(entered) if entered.header() == definition.block());
            !is_inside && self.host.analyses.dominates(definition, self.point.next())
        };
        value.value.is_constant()
            || value.calls.is_empty() && value.value.as_instruction().is_none_or(precedes)
    }

    fn derivation(
        &mut self,
        value: &ContextValue,
        blamed: Instruction,
    ) -> Result<Derivation<ContextValue, HoistedValue>, Unavailable> {
        if self.is_available(value) {
            let id = self.node(FormulaNode::Value(value.value));
            return Ok(Derivation::Ready(HoistedValue { id, has_premise: false }));
        }
        if let Some(same) = self.same_as(value) {
            return Ok(Derivation::SameAs(same));
        }
        let instruction = value.value.as_instruction().ok_or(blamed)?;
        if instruction.opcode() == Opcode::Load {
            return self.load(value, instruction).map(Derivation::Ready);
        }
        is_copyable_anywhere(instruction).then_some(()).ok_or(instruction)?;
        let operands = instruction.operands().into_iter().map(|operand| value.sibling(operand));
        Ok(Derivation::Copy(instruction, operands.collect()))
    }

    /// An earlier value that this one is equal to.
    pub(super) fn same_as(&self, value: &ContextValue) -> Option<ContextValue> {
        let Some(instruction) = value.value.as_instruction() else { return value.argument() };
        let operands = instruction.operands();
        match instruction.opcode() {
            Opcode::Phi | Opcode::Freeze if operands.iter().all(|&each| each == operands[0]) => {
                operands.first().map(|&only| value.sibling(only))
            }
            Opcode::Load => self.host.forwarded(value),
            _ => None,
        }
    }

    fn load(
        &mut self,
        value: &ContextValue,
        load: Instruction,
    ) -> Result<HoistedValue, Unavailable> {
        let (ty, pointer) = (load.ty(), value.sibling(load.operand(0)));
        let bytes =
            Some(ty).filter(|ty| ty.is_plain_data()).map(|ty| self.host.module().size_of(ty));
        let is_plain =
            !load.is_volatile_or_atomic() && pointer.value.ty().address_space() == Some(0);
        let bytes = bytes.filter(|&bytes| bytes <= 8 && is_plain).ok_or(load)?;
        let address = self.hoist(pointer.clone())?;
        let tests = match self.is_readable(&pointer, bytes) {
            true => Vec::new(),
            // The work may end before the load.
            false if self.may_end_early => return Err(load),
            false => self.tests_before(value).ok_or(load)?,
        };
        let clobbers =
            self.clobbers_of(load, &pointer, bytes).filter(|_| !address.has_premise).ok_or(load)?;
        let has_premise = !clobbers.is_empty();
        if has_premise {
            let (start, length) = (
                self.node(FormulaNode::Only(address.id)),
                self.node(FormulaNode::Between(bytes, bytes)),
            );
            self.add_range(SymbolicRange {
                start,
                length,
                writes: false,
                may_hold_pointer: true,
                is_premise: true,
            });
            self.clobbers.extend(clobbers);
        }
        Ok(HoistedValue {
            id: self.node(FormulaNode::Load { original: load, address: address.id, tests }),
            has_premise,
        })
    }

    /// The writes that may change what a load reads. `None` if one almost certainly does.
    fn clobbers_of(
        &self,
        load: Instruction,
        pointer: &ContextValue,
        bytes: i64,
    ) -> Option<Vec<&'b HostAccess>> {
        let (host, module) = (self.host, self.host.module());
        let (objects, (anchor, offset)) =
            (host.objects([pointer.clone()]), pointer.base_and_offset(module));
        let mut clobbers = Vec::new();
        for &write in self.work.iter().filter(|access| access.writes) {
            if host.analyses.types_disjoint(load, write.origin())
                || host.never_alias(&objects, &write.objects)
            {
                continue;
            }
            match (write.pointer.base_and_offset(module), write.extent) {
                ((other, _), _) if other != anchor => clobbers.push(write),
                ((_, at), AccessSize::Bytes(size))
                    if at.saturating_add(size) <= offset || offset.saturating_add(bytes) <= at => {}
                _ => return None,
            }
        }
        Some(clobbers)
    }

    /// Whether the bytes can be read at the point, whatever happens after it.
    fn is_readable(&mut self, pointer: &ContextValue, bytes: i64) -> bool {
        let (mut pointer, mut offset, module) = (pointer.clone(), 0_i64, self.host.module());
        for _ in 0..limits::ORIGINS {
            let is_within = (0..=module.readable_bytes(pointer.value) - bytes).contains(&offset);
            // What a callee says of its parameter holds only if it is called.
            let is_promised = match pointer.calls.split_last() {
                None => self.is_available(&pointer),
                Some((call, outer)) => {
                    let call = ContextValue { value: call.value(), calls: outer.to_vec() };
                    is_within && self.tests_before(&call).is_some_and(|tests| tests.is_empty())
                }
            };
            if is_within && is_promised {
                return true;
            }
            let nearer =
                pointer.strip_offset(module).or_else(|| Some((self.host.forwarded(&pointer)?, 0)));
            let Some((nearer, step)) = nearer else { break };
            (pointer, offset) = (nearer, offset.wrapping_add(step));
        }
        false
    }

    /// Outcomes of branches that, all together, make an instruction sure to run.
    fn tests_before(&mut self, instruction: &ContextValue) -> Option<Vec<(NodeId, bool)>> {
        let (mut tests, mut calls) = (Vec::new(), instruction.calls.clone());
        let mut at = instruction.value.as_instruction()?;
        loop {
            let mut block = at.block();
            while !self.is_sure(block, at, &calls) {
                let from = self.only_way_into(block).filter(|_| self.host.afford(1))?;
                let branch =
                    Some(from.terminator()).filter(|branch| branch.opcode() == Opcode::Br)?;
                // Some thread of the team gets a chunk, so the test for one need not be copied.
                let is_open =
                    |&condition: &Value| calls.is_empty() || !self.tests_for_chunk(condition);
                if let Some(condition) = branch.branch_condition().filter(is_open) {
                    let condition = ContextValue { value: branch.value(), calls: calls.clone() }
                        .sibling(condition);
                    let test = self.hoist(condition).ok().filter(|test| !test.has_premise)?;
                    tests.push((test.id, from.successors()[0] == block));
                }
                (block, at) = (from, branch);
            }
            let Some(call) = calls.pop() else { return Some(tests) };
            at = call;
        }
    }

    fn is_sure(&self, block: Block, at: Instruction, calls: &[Instruction]) -> bool {
        match calls {
            [] => at == self.sure || self.host.analyses.dominates(at, self.sure),
            _ => block == block.function().entry(),
        }
    }

    fn only_way_into(&self, block: Block) -> Option<Block> {
        let forest = self.host.forest(block.function());
        let mut from = block.predecessors();
        from.retain(|&from| forest.headed_by(block).is_none_or(|own| !forest.contains(own, from)));
        (from.len() == 1).then(|| from[0])
    }
}
