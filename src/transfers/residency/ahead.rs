//! Computes, before one launch, the arguments of the launch that is sure to follow it.
//!
//! It follows one path between the two, which may go round a loop, and copies the instructions on
//! it that the arguments and the branches need. So the early upload is one that the original makes.

use std::collections::HashMap;

use super::constructs::{Construct, Section};
use super::flow::{FlowStep, LaunchGraph, StepId};
use super::heuristics;
use crate::analysis::hoisting::{Derivation, Hoist, Hoisted, is_copyable_anywhere};
use crate::llvm::{Instruction, Opcode, Value};
use crate::transfers::bounds::{Formula, FormulaNode, InsertPoint, NodeId};
use crate::transfers::host::{
    AccessSize, ContextValue, Host, HostAccess, LibraryCall, Objects, ReachingValues, library_calls,
};
use crate::transfers::limits;
use crate::transfers::map_type as flag;
use crate::transfers::status::after_success;

pub struct UploadAhead {
    pub running: StepId,
    pub next: StepId,
    /// The known library calls between the two launches. Each must pass its run-time test.
    pub library_calls: Vec<LibraryCall>,
    pub formula: Formula,
    /// Outcomes of branches, from the first, without which the next launch would not follow.
    pub conditions: Vec<(NodeId, bool)>,
    /// The location, the device and the names.
    pub call: [NodeId; 3],
    /// The base, the pointer and the size of each entry that is no plain number.
    pub entries: Vec<Option<[NodeId; 3]>>,
}

/// A value, with the position at which the path defines it. Without a position, it is the value as
/// it was at the running launch.
type Instance = (Value, Option<usize>);

struct PathHoister<'f> {
    host: &'f Host,
    /// From the running launch to the next, both included.
    path: Vec<Instruction>,
    positions: HashMap<Value, usize>,
    /// What the running launch may download to, or reach by a pointer that both sides can follow.
    downloads: Objects,
    formula: Formula,
    known: Hoisted<Instance, NodeId, ()>,
    /// The branches so far, each with its position.
    conditions: Vec<(usize, (NodeId, bool))>,
}

impl UploadAhead {
    pub fn of(
        host: &Host,
        flow: &LaunchGraph,
        kernels: &[Construct],
        running: StepId,
    ) -> Option<Self> {
        let steps = nearest_launch(host, flow, running)?;
        let next = *steps.last()?;
        (kernels[running].is_launch() && kernels[next].is_launch()).then_some(())?;
        let path: Vec<Instruction> = steps.iter().map(|&id| flow.steps[id].point.next()).collect();
        let positions = positions(&path);
        let (from, to) = (&kernels[running].offload, &kernels[next].offload);
        let effects = || steps.iter().flat_map(|&id| flow.steps[id].effects());
        let is_clobbered = |objects: &Objects| {
            let mut writes =
                effects().flat_map(|effect| &effect.accesses).filter(|access| access.writes);
            writes.any(|write| !host.never_alias(&write.objects, objects))
        };
        let uploads = || {
            kernels[next].sections.iter().filter(|section| to.uploads(&to.entries[section.entry]))
        };
        // A section that the running launch also maps is on the device already.
        let is_new = |section: &Section| {
            let is_shared = |root| {
                !positions.contains_key(root)
                    && kernels[running]
                        .sections
                        .iter()
                        .any(|other| other.objects.roots.contains(root))
            };
            heuristics::moves(host, &to.entries[section.entry])
                || !section.objects.is_listed()
                || !section.objects.roots.iter().all(is_shared)
        };
        // A guard cannot distinguish the uploads from other sections that share their mask bits.
        let bits = uploads().fold(0_u64, |bits, section| bits | 1 << section.bit);
        let all = kernels.iter().flat_map(|kernel| &kernel.sections);
        let mut sharing_bits = all.filter(|section| bits & 1 << section.bit != 0);
        let is_worthwhile = uploads().any(is_new)
            && (host.is_forced || !to.is_surely_small())
            && !sharing_bits.any(|section| is_clobbered(&section.objects))
            && effects().all(|effect| effect.streams.is_empty())
            && effects()
                .all(|effect| effect.work.is_none() && !effect.may_not_end && !effect.may_unwind);
        (is_worthwhile && host.afford(limits::TEST_STEPS)).then_some(())?;

        let downloads = from.entries.iter().filter(|entry| match entry.ty.has(flag::LITERAL) {
            true => !entry.is_number() && !entry.ty.is_capture(),
            false => entry.is_section() && entry.ty.has(flag::FROM),
        });
        let mut hoister = PathHoister {
            host,
            positions,
            path,
            downloads: host.objects(
                downloads
                    .flat_map(|entry| entry.pointer.values.iter().copied().map(ContextValue::top)),
            ),
            formula: Formula::default(),
            known: HashMap::new(),
            conditions: Vec::new(),
        };
        hoister.follow_branches()?;
        let end = hoister.path.len() - 1;
        let mut at_end = |value: Value| hoister.value(value, end);
        let call = [at_end(to.location)?, at_end(to.device)?, at_end(to.names)?];
        let mut cell = |contents: &ReachingValues| at_end(contents.exactly()?);
        let entries = to.entries.iter().map(|entry| match entry.is_number() {
            true => Some(None),
            false => Some(Some([cell(&entry.base)?, cell(&entry.pointer)?, cell(&entry.size)?])),
        });
        let entries = entries.collect::<Option<_>>()?;
        let conditions = hoister.conditions.into_iter().map(|(_, condition)| condition).collect();
        let library_calls = library_calls(effects());
        Some(Self {
            running,
            next,
            library_calls,
            formula: hoister.formula,
            conditions,
            call,
            entries,
        })
    }
}

/// The shortest path from a launch to one, past single instructions.
fn nearest_launch(host: &Host, flow: &LaunchGraph, running: StepId) -> Option<Vec<StepId>> {
    let onwards =
        |step: &FlowStep| if step.is_transparent() { step.forwards() } else { Vec::new() };
    let is_single =
        |id: StepId| matches!(flow.steps[id].point, InsertPoint::Before(_)) && host.afford(1);
    let reached = flow.reach(flow.steps[running].forwards(), onwards, is_single);
    let order: HashMap<StepId, usize> = reached
        .iter()
        .copied()
        .zip(0..)
        .filter(|&(id, _)| flow.steps[id].is_transparent())
        .collect();
    let mut path = vec![*reached.iter().find(|&&id| flow.is_construct(id))?];
    loop {
        let previous = &flow.steps[*path.last()?].previous;
        if previous.contains(&running) {
            path.push(running);
            path.reverse();
            return Some(path);
        }
        path.push(*previous.iter().filter(|id| order.contains_key(id)).min_by_key(|id| order[id])?);
    }
}

/// Where the path defines each value. A phi is defined by the branch into its block.
fn positions(path: &[Instruction]) -> HashMap<Value, usize> {
    let mut positions = HashMap::new();
    for (position, pair) in path.windows(2).enumerate() {
        positions.insert(pair[0].value(), position);
        if pair[0].next().is_none() {
            positions.extend(pair[1].block().phis().map(|phi| (phi.value(), position)));
        }
    }
    positions
}

impl PathHoister<'_> {
    fn follow_branches(&mut self) -> Option<()> {
        for position in 1..self.path.len() - 1 {
            let (branch, to) = (self.path[position], self.path[position + 1].block());
            match (branch.opcode(), branch.branch_condition()) {
                (Opcode::Br, Some(condition))
                    if after_success(branch, self.path[0]) != Some(to) =>
                {
                    let test = self.value(condition, position)?;
                    self.conditions.push((position, (test, branch.block().successors()[0] == to)));
                }
                (Opcode::Br, _) => {}
                _ => branch.next().map(|_| ())?,
            }
        }
        Some(())
    }

    fn node(&mut self, node: FormulaNode) -> NodeId {
        self.formula.nodes.push(node);
        NodeId(self.formula.nodes.len() - 1)
    }

    /// The instance of a value that the instruction at position `user` sees.
    fn instance(&self, value: Value, user: usize) -> Instance {
        (value, self.positions.get(&value).copied().filter(|&position| position < user))
    }

    fn value(&mut self, value: Value, user: usize) -> Option<NodeId> {
        self.hoist(self.instance(value, user)).ok()
    }

    fn derivation(&mut self, (value, position): Instance) -> Option<Derivation<Instance, NodeId>> {
        let (Some(position), Some(instruction)) = (position, value.as_instruction()) else {
            let precedes = |definition| self.host.analyses.dominates(definition, self.path[0]);
            let is_available = value.as_instruction().is_none_or(precedes);
            return is_available.then(|| Derivation::Ready(self.node(FormulaNode::Value(value))));
        };
        match instruction.opcode() {
            Opcode::Phi => {
                let incoming = instruction.incoming_from(self.path[position].block())?;
                Some(Derivation::SameAs(self.instance(incoming, position)))
            }
            Opcode::Load => self.load(instruction, position),
            _ => is_copyable_anywhere(instruction).then(|| self.copy_of(instruction, position)),
        }
    }

    fn copy_of(&self, instruction: Instruction, position: usize) -> Derivation<Instance, NodeId> {
        let operands = instruction.operands().into_iter().map(|each| self.instance(each, position));
        Derivation::Copy(instruction, operands.collect())
    }

    /// Forwards a store on the path to the load, or copies a load whose bytes nothing writes.
    fn load(&self, load: Instruction, position: usize) -> Option<Derivation<Instance, NodeId>> {
        let (host, module, pointer) =
            (self.host, self.host.module(), ContextValue::top(load.operand(0)));
        let is_word = load.ty().is_plain_data() && module.size_of(load.ty()) <= 8;
        (is_word && pointer.value.ty().address_space() == Some(0)).then_some(())?;
        let (objects, place) = (host.objects([pointer.clone()]), pointer.base_and_offset(module));
        // If the path computes the base, an earlier store may have used another value of it.
        let is_fixed = !self.positions.contains_key(&place.0.value);
        let is_disjoint =
            |write: &HostAccess| match (write.pointer.base_and_offset(module), write.extent) {
                ((anchor, at), AccessSize::Bytes(size)) if is_fixed && anchor == place.0 => {
                    at.saturating_add(size) <= place.1
                        || place.1.saturating_add(module.size_of(load.ty())) <= at
                }
                _ => {
                    host.analyses.types_disjoint(load, write.origin())
                        || host.never_alias(&objects, &write.objects)
                }
            };
        for earlier in (1..position).rev() {
            let writer = self.path[earlier];
            host.afford(1).then_some(())?;
            if !host.effect(writer).accesses.iter().filter(|access| access.writes).all(is_disjoint)
            {
                let (address, ty) = writer.accessed()?;
                (is_fixed
                    && ty == load.ty()
                    && ContextValue::top(address).base_and_offset(module) == place)
                    .then_some(())?;
                return Some(Derivation::SameAs(self.instance(writer.operand(0), earlier)));
            }
        }
        host.never_alias(&objects, &self.downloads).then(|| self.copy_of(load, position))
    }
}

impl Hoist for PathHoister<'_> {
    type Key = Instance;
    type Output = NodeId;
    type Error = ();

    fn hoisted(&mut self) -> &mut Hoisted<Instance, NodeId, ()> {
        &mut self.known
    }

    fn derive(&mut self, key: &Instance, depth: usize) -> Result<Derivation<Instance, NodeId>, ()> {
        let is_affordable = depth < limits::OPERAND_DEPTH && self.host.afford(1);
        is_affordable.then(|| self.derivation(*key)).flatten().ok_or(())
    }

    fn copy(
        &mut self,
        &(_, position): &Instance,
        original: Instruction,
        operands: &[NodeId],
    ) -> NodeId {
        if original.opcode() != Opcode::Load {
            return self.node(FormulaNode::Copy(original, operands.to_vec()));
        }
        let earlier = self.conditions.iter().filter(|&&(at, _)| Some(at) < position);
        let tests = earlier.map(|&(_, test)| test).collect();
        self.node(FormulaNode::Load { original, address: operands[0], tests })
    }
}
