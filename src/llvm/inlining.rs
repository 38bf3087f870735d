//! Inlining.

use llvm_sys::core::{LLVMGetCalledFunctionType, LLVMGlobalGetValueType};

use super::{Analyses, Function, Instruction};

unsafe extern "C" {
    fn ferrite_may_inline(of: Analyses, call: Instruction) -> bool;
    fn ferrite_is_no_inline(call: Instruction) -> bool;
    fn ferrite_inline(call: Instruction, merges_attributes: bool) -> bool;
}

impl Analyses {
    /// Whether attributes and the callee's code allow it, whatever its size.
    pub fn may_inline(self, call: Instruction) -> bool {
        // SAFETY: the instruction is then a call.
        self.can_inline(call) && !unsafe { ferrite_is_no_inline(call) }
    }

    /// The same, in spite of `noinline`.
    pub fn can_inline(self, call: Instruction) -> bool {
        let fits = |callee: Function| {
            callee.has_final_body() && callee != self.function && call.calls_with_type_of(callee)
        };
        // SAFETY: the call is a direct one, of a function with a body.
        call.callee().is_some_and(fits) && unsafe { ferrite_may_inline(self, call) }
    }

    /// Returns whether it did. The call's handle must not be used again then.
    pub fn inline(self, call: Instruction) -> bool {
        // SAFETY: just checked.
        let is_inlined = self.can_inline(call) && unsafe { ferrite_inline(call, true) };
        self.forget();
        is_inlined
    }

    /// For a generated callee, which suits any caller. The caller's attributes stay as they are.
    pub fn paste(self, call: Instruction) {
        assert!(
            call.callee().is_some_and(|own| call.calls_with_type_of(own) && !own.is_declaration())
        );
        // SAFETY: just checked.
        assert!(unsafe { ferrite_inline(call, false) }, "it is inlined");
        self.forget();
    }
}

impl Instruction {
    fn calls_with_type_of(self, callee: Function) -> bool {
        // SAFETY: the instruction is a call, and a function is a global.
        self.is_call()
            && unsafe { LLVMGetCalledFunctionType(self.0) == LLVMGlobalGetValueType(callee.0) }
    }
}

/// Direct and indirect callers that are searched.
const CALLERS: usize = 256;

impl Function {
    /// Itself, and the functions that it may be inlined into, directly or not.
    pub fn inliners(self) -> Vec<Self> {
        let (mut reached, mut next) = (vec![self], 0);
        while let Some(&callee) = reached.get(next).filter(|_| reached.len() < CALLERS) {
            next += 1;
            if callee.has_attribute("noinline") {
                continue;
            }
            for call in callee.value().users().into_iter().take(CALLERS) {
                let caller = call.block().function();
                if call.callee() == Some(callee) && !reached.contains(&caller) {
                    reached.push(caller);
                }
            }
        }
        reached
    }
}
