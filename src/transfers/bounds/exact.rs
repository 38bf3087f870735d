//! Copies the instructions that compute a value, so that it can be had earlier.
//!
//! A load is copied only if it cannot fault. If the work may write what it reads, those bytes become
//! a premise of the run-time test. Until that test, the value may be stale, so no address or
//! condition of another load is made from it.

use super::{Builder, Node, NodeId, Point, Range, Unavailable};
use crate::analysis::hoisting::{Derivation, Hoist, Hoisted, is_copyable_anywhere};
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::transfers::host::{Access, Extent, Framed};
use crate::transfers::limits;

#[derive(Clone, Copy)]
pub struct Exact {
    pub id: NodeId,
    has_premise: bool,
}

impl Hoist for Builder<'_> {
    type Key = Framed;
    type Output = Exact;
    type Error = Unavailable;

    fn hoisted(&mut self) -> &mut Hoisted<Framed, Exact, Unavailable> {
        &mut self.exact
    }

    fn derive(
        &mut self,
        value: &Framed,
        depth: usize,
    ) -> Result<Derivation<Framed, Exact>, Unavailable> {
        let blamed =
            value.value.as_instruction().or(value.calls.last().copied()).unwrap_or(self.sure);
        // A cycle finds this entry, and ends there.
        self.exact.insert(value.clone(), Err(blamed));
        self.depth += depth;
        let derivation = self.deeper(|builder| builder.derivation(value, blamed));
        self.depth -= depth;
        derivation.unwrap_or(Err(blamed))
    }

    fn copy(&mut self, _: &Framed, original: Instruction, operands: &[Exact]) -> Exact {
        let id = self.node(Node::Copy(original, operands.iter().map(|each| each.id).collect()));
        Exact { id, has_premise: operands.iter().any(|each| each.has_premise) }
    }
}

impl<'b> Builder<'b> {
    /// A value of the function itself.
    pub fn value(&mut self, value: Value) -> Result<NodeId, Unavailable> {
        Ok(self.hoist(Framed::top(value))?.id)
    }

    /// The same for the condition of `branch`. It is right without a test, and safe to compute
    /// wherever the branch is sure to run.
    pub fn condition(&mut self, value: Value, branch: Instruction) -> Result<NodeId, Unavailable> {
        let sure = std::mem::replace(&mut self.sure, branch);
        let exact = self.hoist(Framed::top(value));
        self.sure = sure;
        exact.and_then(|exact| if exact.has_premise { Err(branch) } else { Ok(exact.id) })
    }

    fn is_available(&self, value: &Framed) -> bool {
        let precedes = |definition: Instruction| {
            let is_inside = matches!(self.point, Point::Entering(entered) if entered.header() == definition.block());
            !is_inside && self.host.analyses.dominates(definition, self.point.next())
        };
        value.value.is_constant()
            || value.calls.is_empty() && value.value.as_instruction().is_none_or(precedes)
    }

    fn derivation(
        &mut self,
        value: &Framed,
        blamed: Instruction,
    ) -> Result<Derivation<Framed, Exact>, Unavailable> {
        if self.is_available(value) {
            let id = self.node(Node::Value(value.value));
            return Ok(Derivation::Ready(Exact { id, has_premise: false }));
        }
        if let Some(same) = self.same_as(value) {
            return Ok(Derivation::SameAs(same));
        }
        let instruction = value.value.as_instruction().ok_or(blamed)?;
        if instruction.opcode() == Opcode::Load {
            return self.load(value, instruction).map(Derivation::Ready);
        }
        is_copyable_anywhere(instruction).then_some(()).ok_or(instruction)?;
        let operands = instruction.operands().into_iter().map(|operand| value.beside(operand));
        Ok(Derivation::Copy(instruction, operands.collect()))
    }

    /// An earlier value that this one only passes on.
    pub(super) fn same_as(&self, value: &Framed) -> Option<Framed> {
        let Some(instruction) = value.value.as_instruction() else { return value.argument() };
        let operands = instruction.operands();
        match instruction.opcode() {
            Opcode::Phi | Opcode::Freeze if operands.iter().all(|&each| each == operands[0]) => {
                operands.first().map(|&only| value.beside(only))
            }
            Opcode::Load => self.host.forwarded(value),
            _ => None,
        }
    }

    fn load(&mut self, value: &Framed, load: Instruction) -> Result<Exact, Unavailable> {
        let (ty, pointer) = (load.ty(), value.beside(load.operand(0)));
        let bytes =
            Some(ty).filter(|ty| ty.is_plain_data()).map(|ty| self.host.module().size_of(ty));
        let is_plain =
            !load.is_volatile_or_atomic() && pointer.value.ty().address_space() == Some(0);
        let bytes = bytes.filter(|&bytes| bytes <= 8 && is_plain).ok_or(load)?;
        let address = self.hoist(pointer.clone())?;
        let tests = match self.is_readable(&pointer, bytes) {
            true => Vec::new(),
            false => self.tests_before(value).ok_or(load)?,
        };
        let threats =
            self.threats_to(load, &pointer, bytes).filter(|_| !address.has_premise).ok_or(load)?;
        let has_premise = !threats.is_empty();
        if has_premise {
            let (start, length) =
                (self.node(Node::Only(address.id)), self.node(Node::Between(bytes, bytes)));
            self.add_range(Range {
                start,
                length,
                writes: false,
                may_hold_pointer: true,
                is_premise: true,
            });
            self.threats.extend(threats);
        }
        Ok(Exact {
            id: self.node(Node::Load { original: load, address: address.id, tests }),
            has_premise,
        })
    }

    /// The writes that may change what a load reads. `None` if one is all but sure to.
    fn threats_to(
        &self,
        load: Instruction,
        pointer: &Framed,
        bytes: i64,
    ) -> Option<Vec<&'b Access>> {
        let (host, module) = (self.host, self.host.module());
        let (objects, (anchor, offset)) = (host.objects([pointer.clone()]), pointer.anchor(module));
        let mut threats = Vec::new();
        for &write in self.work.iter().filter(|access| access.writes) {
            if host.analyses.types_disjoint(load, write.origin())
                || host.are_apart(&objects, &write.objects)
            {
                continue;
            }
            match (write.pointer.anchor(module), write.extent) {
                ((other, _), _) if other != anchor => threats.push(write),
                ((_, at), Extent::Bytes(size))
                    if at.saturating_add(size) <= offset || offset.saturating_add(bytes) <= at => {}
                _ => return None,
            }
        }
        Some(threats)
    }

    /// Whether the bytes can be read at the point, whatever happens after it.
    fn is_readable(&mut self, pointer: &Framed, bytes: i64) -> bool {
        let (mut pointer, mut offset, module) = (pointer.clone(), 0_i64, self.host.module());
        for _ in 0..limits::ORIGINS {
            let is_within = (0..=module.readable_bytes(pointer.value) - bytes).contains(&offset);
            // What a callee says of its parameter holds only if it is called.
            let is_promised = match pointer.calls.split_last() {
                None => self.is_available(&pointer),
                Some((call, outer)) => {
                    let call = Framed { value: call.value(), calls: outer.to_vec() };
                    is_within && self.tests_before(&call).is_some_and(|tests| tests.is_empty())
                }
            };
            if is_within && is_promised {
                return true;
            }
            let nearer =
                pointer.nearer(module).or_else(|| Some((self.host.forwarded(&pointer)?, 0)));
            let Some((nearer, step)) = nearer else { break };
            (pointer, offset) = (nearer, offset.wrapping_add(step));
        }
        false
    }

    /// Outcomes of branches that, all together, make an instruction sure to run.
    fn tests_before(&mut self, instruction: &Framed) -> Option<Vec<(NodeId, bool)>> {
        let (mut tests, mut calls) = (Vec::new(), instruction.calls.clone());
        let mut at = instruction.value.as_instruction()?;
        loop {
            let mut block = at.block();
            while !self.is_sure(block, at, &calls) {
                let from = self.only_way_into(block).filter(|_| self.host.afford(1))?;
                let branch =
                    Some(from.terminator()).filter(|branch| branch.opcode() == Opcode::Br)?;
                // Some thread of the team has a share, so the test of that is no obstacle.
                let is_open = |&condition: &Value| calls.is_empty() || !self.tests_share(condition);
                if let Some(condition) = branch.branch_condition().filter(is_open) {
                    let condition =
                        Framed { value: branch.value(), calls: calls.clone() }.beside(condition);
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
