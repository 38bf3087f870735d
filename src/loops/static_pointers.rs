//! Keeps for LLVM what it knew of the blocks behind static pointers.
//!
//! ```text
//! static double *a, *b;   ...   a = malloc(...), b = malloc(...);   ...   a[i] = b[j];
//! ```
//!
//! `GlobalsAA` tells those apart, but only while no such pointer is passed to a function of the module.
//! New code takes them as arguments, and every other loop over them would suffer. So alias scopes say the
//! same: for the same pointers as `GlobalsAA`, and no others.

use indexmap::IndexSet;

use super::detect::is_capture;
use super::limits;
use crate::analysis::pointer_uses::{PointerUse, PointerUses, UseKind};
use crate::llvm::{Analyses, Function, Instruction, Opcode, Value};

/// The variables that only ever hold blocks of their own.
pub struct StaticPointers(IndexSet<Value>);

impl StaticPointers {
    /// `analyses` may be those of any function.
    pub fn find(analyses: Analyses) -> Self {
        let functions = analyses.function.module().functions();
        let loads = functions.into_iter().flat_map(Function::instructions).filter_map(variable_of);
        let mut variables = IndexSet::from_iter(loads);
        variables.retain(|&variable| owns_its_blocks(analyses, variable));
        Self(variables)
    }

    pub fn annotate(&self, function: Function) {
        let (mut used, mut accesses, mut classes) = (IndexSet::new(), Vec::new(), Vec::new());
        for access in function.instructions() {
            let object =
                access.accessed().and_then(|(at, _)| at.underlying_object().as_instruction());
            let variable = object.and_then(variable_of).filter(|own| self.0.contains(own));
            let class = variable.map(|own| used.insert_full(own).0);
            if let Some(class) = class.filter(|&own| own < limits::STATIC_POINTERS) {
                accesses.push(access);
                classes.push(class);
            }
        }
        if used.len() > 1 {
            Instruction::also_keep_apart(&accesses, &classes);
        }
    }
}

fn variable_of(load: Instruction) -> Option<Value> {
    let is_pointer = load.opcode() == Opcode::Load && load.ty().address_space().is_some();
    is_pointer.then(|| load.operand(0)).filter(|own| own.starts_as_null_pointer())
}

fn owns_its_blocks(analyses: Analyses, variable: Value) -> bool {
    let stays_here = |pointer: Value| {
        let is_harmless = |own: &PointerUse| match own.kind {
            UseKind::Load | UseKind::Store | UseKind::MemSource | UseKind::MemTarget => true,
            UseKind::Free | UseKind::LifetimeMarker => true,
            UseKind::Compare => own.user.operand(1).is_null(),
            UseKind::StoredValue => own.user.operand(1) == variable && own.offset == Some(0),
            _ if own.user.opcode() == Opcode::Freeze => {
                own.user.value().users().into_iter().all(is_capture)
            }
            _ => is_capture(own.user),
        };
        PointerUses::of(analyses, pointer).is_some_and(|all| {
            all.derives_only_by(Opcode::GetElementPtr) && all.uses.iter().all(is_harmless)
        })
    };
    let is_own = |(user, operand): (Instruction, usize)| match (user.opcode(), operand) {
        (Opcode::Load, _) => user.ty().address_space().is_some() && stays_here(user.value()),
        (Opcode::Store, 1) if user.operand(0).is_null() => true,
        (Opcode::Store, 1) => {
            let block = user.operand(0).as_instruction();
            block.is_some_and(|own| own.returns_unaliased() && stays_here(own.value()))
        }
        _ => false,
    };
    variable.constant_users().is_empty() && variable.uses().into_iter().all(is_own)
}
