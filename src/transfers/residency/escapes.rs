//! Interprocedural escape analysis for variables and allocations.

use std::collections::HashSet;

use crate::analysis::allocators;
use crate::analysis::pointer_uses::{PointerUse, PointerUses, UseKind};
use crate::llvm::{Opcode, Value};
use crate::transfers::host::{Host, body_of, forked};
use crate::transfers::limits;

/// Whether only this run of the function can reach some memory. Then no other thread can map it.
pub fn is_private(host: &Host, root: Value) -> bool {
    root.is_null()
        || allocators::size_factors(host.analyses, root).is_some()
            && stays_inside(host, root, |_| true).is_some()
}

/// Whether nothing frees an allocation, or can reach it after the return.
pub fn is_never_freed(host: &Host, root: Value) -> bool {
    let cannot_free = |kind| match kind {
        UseKind::Argument { touch, .. } => !touch.writes(),
        kind => kind != UseKind::Free,
    };
    stays_inside(host, root, cannot_free).is_some()
}

/// Follows an address into callees and through local pointer variables. Fails if another use may
/// capture it, or is one that `allows` rejects.
fn stays_inside(host: &Host, root: Value, allows: impl Fn(UseKind) -> bool) -> Option<()> {
    let (mut pending, mut seen, mut count) = (vec![root], HashSet::new(), 0);
    while let Some(pointer) = pending.pop() {
        if !seen.insert(pointer) {
            continue;
        }
        (count <= limits::ACCESSES).then_some(())?;
        let all = PointerUses::within_budget(host.analyses, pointer, || host.afford(1))?;
        count += all.uses.len() + all.derived.len();
        for each @ PointerUse { user, kind, .. } in all.uses {
            match kind {
                UseKind::StoredValue if host.is_offload_store(user) => {}
                UseKind::StoredValue => pending.extend(loads_of_variable(host, user.operand(1))?),
                UseKind::Argument { .. } | UseKind::Free if body_of(user).is_some() => {
                    pending.push(parameter_for(each)?)
                }
                UseKind::AtomicUpdate => return None,
                _ => (!kind.may_capture() && allows(kind)).then_some(())?,
            }
        }
    }
    Some(())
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
