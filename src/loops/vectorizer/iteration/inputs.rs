//! What an iteration takes from outside its loop.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Iteration;
use crate::analysis::pointer_uses::{PointerUse, PointerUses, UseKind};
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::loops::arms::late_user;
use crate::loops::descriptors::takes_descriptors;
use crate::loops::vectorizer::source::Source;

/// Operations before the loop that are looked through, to find how its addresses are related.
const DEPTH: usize = 8;

#[derive(PartialEq)]
pub enum Import {
    Argument,
    /// The iteration computes it again, or has a stack slot of its own.
    Copy,
}

/// Each value comes after its operands.
pub struct Inputs(pub IndexMap<Value, Import>);

impl Inputs {
    pub fn of(source: &Source) -> Self {
        let mut inputs = Self(IndexMap::new());
        for operand in source.instructions().flat_map(Instruction::operands) {
            inputs.add(source, operand, 0);
        }
        inputs
    }

    fn add(&mut self, source: &Source, value: Value, depth: usize) {
        use Opcode::*;
        let definition = value.as_instruction();
        let is_outside = definition.is_some_and(|each| !source.contains(each.block()));
        if !is_outside && value.as_parameter().is_none() || self.0.contains_key(&value) {
            return;
        }
        let is_copied = |each: &Instruction| match each.opcode() {
            Alloca => {
                is_scoped(source, *each) || source.avoided.is_some() && is_refilled(source, *each)
            }
            GetElementPtr => depth < DEPTH || is_on_stack(value),
            Add | Sub | Mul | Shl | ICmp | SExt | ZExt | Trunc => depth < DEPTH,
            _ if late_user(*each).is_some() => true,
            _ => depth < DEPTH && each.is_disjoint_or(),
        };
        let copied = definition.filter(|each| each.ty().is_element()).filter(is_copied);
        for operand in copied.iter().flat_map(|each| each.operands()) {
            self.add(source, operand, depth + 1);
        }
        self.0.insert(value, copied.map_or(Import::Argument, |_| Import::Copy));
    }

    pub fn arguments(&self, source: &Source) -> Vec<Value> {
        let passed = self.0.iter().filter(|(_, import)| **import == Import::Argument);
        source.phis.iter().map(|phi| phi.value()).chain(passed.map(|(&value, _)| value)).collect()
    }
}

fn is_on_stack(pointer: Value) -> bool {
    pointer.underlying_object().as_instruction().is_some_and(|each| each.opcode() == Opcode::Alloca)
}

/// Whether a stack slot's lifetime starts and ends within each iteration.
fn is_scoped(source: &Source, slot: Instruction) -> bool {
    let Some(all) = slot.slot_bytes().and(PointerUses::of(source.analyses, slot.value())) else {
        return false;
    };
    let header = source.blocks[0];
    let is_before = |each: Instruction| {
        !source.contains(each.block()) && source.analyses.block_dominates(each.block(), header)
    };
    // The iteration would then reach the user's slot, and not its own.
    let is_hidden = all.uses.iter().any(|each| each.kind.may_capture() && is_before(each.user))
        || all.derived.iter().any(|&each| {
            let is_carried = each.block() == header && each.opcode() == Opcode::Phi;
            is_carried || each.opcode() != Opcode::GetElementPtr && is_before(each)
        });
    let is_use = |kind| !matches!(kind, UseKind::LifetimeMarker | UseKind::Hint);
    let users: FxHashSet<Instruction> =
        all.uses.iter().filter(|each| is_use(each.kind)).map(|each| each.user).collect();

    let (mut pending, mut seen) = (vec![(header, false)], FxHashSet::<(Block, bool)>::default());
    while let Some((block, mut is_alive)) = pending.pop() {
        if !source.contains(block) || !seen.insert((block, is_alive)) {
            continue;
        }
        for each in block.instructions() {
            if each.is_lifetime_marker() && each.marked_slot() == slot.value() {
                is_alive = each.calls_intrinsic("llvm.lifetime.start");
            } else if !is_alive && users.contains(&each) {
                return false;
            }
        }
        if block == source.latch && is_alive {
            return false;
        }
        pending.extend(block.successors().into_iter().map(|to| (to, is_alive)));
    }
    !is_hidden && users.iter().any(|user| source.contains(user.block()))
}

/// Whether each read of a slot, in the loop or after it, follows new stores to all its bytes. flang passes
/// descriptors in such slots, without marking their lifetimes. The iteration makes no call that changes one.
fn is_refilled(source: &Source, slot: Instruction) -> bool {
    let module = source.analyses.function.module();
    let bytes = slot.slot_bytes().filter(|own| (1..=i64::from(u128::BITS)).contains(own));
    let (Some(bytes), Some(all)) = (bytes, PointerUses::of(source.analyses, slot.value())) else {
        return false;
    };
    let bits =
        |from: i64, to: i64| (from.max(0)..to.min(bytes)).map(|byte| 1 << byte).sum::<u128>();
    // For each user, the bytes that it writes, or `None` if it reads.
    let mut users = FxHashMap::default();
    for each in &all.uses {
        let Some(offset) = each.offset else { return false };
        let length = match each.kind {
            UseKind::Store => each.user.accessed().map(|(_, ty)| module.store_size_of(ty)),
            UseKind::MemTarget => each.user.block_length().and_then(Value::as_integer),
            UseKind::Load | UseKind::MemSource => None,
            UseKind::Argument { .. } if takes_descriptors(each.user) => None,
            _ => return false,
        };
        if users
            .insert(each.user, length.map(|own| bits(offset, offset.saturating_add(own))))
            .is_some()
        {
            return false;
        }
    }
    let (mut pending, mut seen) = (vec![source.blocks[0], source.exit], FxHashSet::default());
    while let Some(block) = pending.pop() {
        if !seen.insert(block) {
            continue;
        }
        let own = Vec::from_iter(block.instructions().filter_map(|each| users.get(&each).copied()));
        let written = own.iter().map_while(|&each| each).fold(0, |a, b| a | b);
        if written != bits(0, bytes) {
            if own.contains(&None) {
                return false;
            }
            pending.extend(block.successors());
        }
    }
    true
}

/// Tells LLVM of the parameters whose objects nothing else reaches.
pub fn mark_unaliased(iteration: &Iteration) {
    let (parent, arguments) = (iteration.source.analyses, &iteration.arguments);
    let pointers = || arguments.iter().copied().filter(|each| each.ty().address_space().is_some());
    for (number, &argument) in arguments.iter().enumerate() {
        let is_own = parent.function.is_restrict_parameter(argument)
            || argument.as_instruction().is_some_and(|each| each.opcode() == Opcode::Alloca);
        let is_apart = |other| other == argument || parent.objects_always_disjoint(argument, other);
        let stays = |each: &PointerUse| !each.kind.may_capture() || takes_descriptors(each.user);
        let is_hidden = || {
            !argument.may_be_captured()
                || iteration.source.avoided.is_some()
                    && PointerUses::of(parent, argument)
                        .is_some_and(|all| all.uses.iter().all(stays))
        };
        if is_own && is_hidden() && pointers().all(is_apart) {
            iteration.analyses.function.add_parameter_attribute(number, "noalias");
        }
    }
}
