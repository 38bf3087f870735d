//! Interprocedural escape analysis for variables and allocations.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Host, body_of, forked};
use crate::analysis::allocators;
use crate::analysis::pointer_uses::{PointerUse, PointerUses, UseKind};
use crate::llvm::{Function, Instruction, Opcode, Value};
use crate::transfers::limits;

/// All that becomes of an address which no other code can keep.
#[derive(Default)]
pub struct Reach {
    /// The parameters, loads and calls that may yield it.
    carriers: HashSet<Value>,
    /// Whether one of them is a load or a call in another function.
    pub is_loaded_elsewhere: bool,
    /// Its uses, in any function.
    pub uses: Vec<PointerUse>,
}

impl Reach {
    /// Whether a root of [`Objects`](super::Objects) may be based on the address.
    pub fn includes(&self, root: Value) -> bool {
        self.carriers.contains(&root)
    }
}

/// Whether it runs once, and its frame lasts until the program ends.
pub fn is_main(function: Function) -> bool {
    let is_from_main = |call: &Instruction| {
        call.block().function() != function && call.block().function().name() == "main"
    };
    matches!(&*function.name(), "main" | "_QQmain")
        && function.value().users().iter().all(is_from_main)
}

impl Host {
    /// `None` unless only this run of the function can reach some memory.
    pub fn reach(&self, root: Value) -> Option<Rc<Reach>> {
        if let Some(known) = self.reaches.borrow().get(&root) {
            return known.clone();
        }
        let is_static = root.is_private_variable() && is_main(self.analyses.function);
        let is_new = || {
            allocators::size_factors(self.analyses, root).is_some()
                && !root.as_instruction().is_some_and(|call| self.takes_from_pool(call))
        };
        let reach = (is_static || is_new()).then(|| self.follow(root)).flatten().map(Rc::new);
        self.reaches.borrow_mut().entry(root).or_insert(reach).clone()
    }

    /// No other thread can map private memory.
    pub fn is_private(&self, root: Value) -> bool {
        root.is_null() || self.reach(root).is_some()
    }

    /// Whether nothing frees an allocation, or can reach it after the return.
    pub fn is_never_freed(&self, root: Value) -> bool {
        let may_free = |each: &PointerUse| match each.kind {
            UseKind::Argument { touch, .. } => touch.writes() && body_of(each.user).is_none(),
            kind => kind == UseKind::Free,
        };
        self.reach(root).is_some_and(|reach| !reach.uses.iter().any(may_free))
    }

    /// Follows an address into callees and through local pointer variables. Fails if another use may
    /// capture it.
    fn follow(&self, root: Value) -> Option<Reach> {
        let (mut pending, mut reach, mut count) = (vec![root], Reach::default(), 0);
        while let Some(pointer) = pending.pop() {
            if !reach.carriers.insert(pointer) {
                continue;
            }
            (count <= limits::ACCESSES).then_some(())?;
            let all = PointerUses::within_budget(self.analyses, pointer, || self.afford(1))?;
            count += all.uses.len() + all.derived.len();
            for each @ PointerUse { user, kind, .. } in all.uses {
                if self.is_after_failure(user) {
                    continue;
                }
                (!pointer.is_constant() || self.is_part_of_function(user.block().function(), 0))
                    .then_some(())?;
                match kind {
                    UseKind::StoredValue if self.is_offload_store(user) => {}
                    UseKind::StoredValue => {
                        let described =
                            || self.descriptor_cell(user.operand(1)).filter(|cell| !cell.is_copied);
                        pending.extend(
                            loads_of_variable(self, user.operand(1))
                                .or_else(|| Some(described()?.loads))?,
                        )
                    }
                    UseKind::Argument { .. } | UseKind::Free if body_of(user).is_some() => {
                        pending.push(parameter_for(each)?)
                    }
                    UseKind::AtomicUpdate => return None,
                    _ if kind.may_capture() => return None,
                    // A call may return an argument without capturing it.
                    _ if user.is_call() && user.ty().address_space().is_some() => {
                        pending.push(user.value())
                    }
                    _ => {}
                }
                reach.uses.push(each);
            }
            reach.carriers.extend(
                all.derived
                    .into_iter()
                    .filter(|each| each.opcode() == Opcode::AddrSpaceCast)
                    .map(Instruction::value),
            );
        }
        let mut definitions = reach.carriers.iter().filter_map(|each| each.as_instruction());
        reach.is_loaded_elsewhere =
            definitions.any(|each| each.block().function() != self.analyses.function);
        Some(reach)
    }

    /// Whether it is the function, or the body of one of its parallel regions.
    fn is_part_of_function(&self, part: Function, depth: usize) -> bool {
        let is_forked = |call: &Instruction| {
            forked(*call) == Some(part)
                && self.is_part_of_function(call.block().function(), depth + 1)
        };
        part == self.analyses.function
            || depth < limits::CALL_DEPTH
                && part.is_internal()
                && part.value().constant_users().is_empty()
                && part.value().users().iter().all(is_forked)
    }
}

/// The parameter that receives an argument, in a callee or in the body of a parallel region.
fn parameter_for(PointerUse { user, operand, .. }: PointerUse) -> Option<Value> {
    let position = operand.checked_sub(usize::from(forked(user).is_some()))?;
    body_of(user)?.parameters().get(position).copied()
}

/// All loads from a local variable that holds a pointer. `None` if anything else may read it.
fn loads_of_variable(host: &Host, slot: Value) -> Option<Vec<Value>> {
    slot.as_instruction().filter(|slot| slot.opcode() == Opcode::Alloca)?;
    let (mut loads, mut pending) = (Vec::new(), vec![slot]);
    for _ in 0..limits::ORIGINS {
        let Some(address) = pending.pop() else { return Some(loads) };
        let all = PointerUses::of(host.analyses, address).filter(|all| all.derived.is_empty())?;
        for each @ PointerUse { user, kind, .. } in all.uses {
            match kind {
                _ if host.is_after_failure(user) => {}
                UseKind::Load if user.ty().address_space().is_some() => loads.push(user.value()),
                UseKind::Store | UseKind::LifetimeMarker => {}
                UseKind::StoredValue
                    if host.is_offload_store(user) && host.is_never_mapped(slot) => {}
                // A parallel region takes its shared variables by their addresses.
                UseKind::Argument { .. } if forked(user).is_some() => {
                    pending.push(parameter_for(each)?)
                }
                _ => return None,
            }
        }
    }
    None
}
