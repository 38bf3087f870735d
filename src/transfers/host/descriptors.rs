//! The data pointers in a function's own Fortran descriptors.
//!
//! flang maps a descriptor only together with its data, so a kernel never sees the host's pointer,
//! and a download leaves that as it was.

use super::{ContextValue, Host, is_main};
use crate::analysis::pointer_uses::{PointerUse, PointerUses, UseKind};
use crate::llvm::{Opcode, Value};

const POINTER_BYTES: i64 = 8;

/// All that the function does with one such pointer.
#[derive(Default)]
pub struct Cell {
    pub stored: Vec<Value>,
    pub loads: Vec<Value>,
    /// Whether it is also read in some other way.
    pub is_copied: bool,
}

impl Host {
    pub(super) fn descriptor_cell(&self, address: Value) -> Option<Cell> {
        let (module, function) = (self.module(), self.analyses.function);
        (self.keeps_arrays && module.is_from_flang()).then_some(())?;
        let (ContextValue { value: slot, .. }, start) =
            ContextValue::top(address).base_and_offset(module);
        let is_own = match slot.as_instruction() {
            Some(slot) => slot.opcode() == Opcode::Alloca && slot.block().function() == function,
            None => is_main(function) && slot.is_private_variable(),
        };
        is_own.then_some(())?;
        let mut cell = Cell::default();
        for PointerUse { user, kind, offset, .. } in
            PointerUses::within_budget(self.analyses, slot, || self.afford(1))?.uses
        {
            let accessed = user.accessed().map(|(_, ty)| ty).filter(|ty| ty.is_plain_data());
            let bytes =
                accessed.map(|ty| module.size_of(ty)).or_else(|| user.block_length()?.as_integer());
            let is_beside = offset
                .zip(bytes)
                .is_some_and(|(at, bytes)| at + bytes <= start || start + POINTER_BYTES <= at);
            let is_exact = offset == Some(start) && accessed == Some(module.pointer_type());
            match kind {
                _ if self.is_after_failure(user) => {}
                _ if user.block().function() != function => return None,
                UseKind::StoredValue if self.is_offload_store(user) => {}
                UseKind::LifetimeMarker | UseKind::Compare => {}
                UseKind::Load | UseKind::Store | UseKind::MemSource | UseKind::MemTarget
                    if is_beside => {}
                UseKind::Load if is_exact => cell.loads.push(user.value()),
                UseKind::Store if is_exact => cell.stored.push(user.operand(0)),
                UseKind::Load | UseKind::MemSource => cell.is_copied = true,
                _ => return None,
            }
        }
        Some(cell)
    }
}
