//! Keeps the calls of new code from taking the registers of the original beside them.
//!
//! What the original needs lives across such a call. It would be spilled, or held in registers that the
//! function must then save, also where the call is not made. So the callee saves them.

use crate::generated::is_generated;
use crate::llvm::{Analyses, Instruction};

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    let function = analyses.function;
    let is_entry = || {
        let calls = function.value().uses();
        let is_direct = |&(call, operand): &(Instruction, usize)| {
            call.callee() == Some(function) && operand == call.operands().len()
        };
        function.value().constant_users().is_empty()
            && calls.iter().all(is_direct)
            && calls.iter().any(|(call, _)| !is_generated(call.block().function()))
    };
    let is_due =
        function.is_internal() && analyses.target().architecture() == "x86_64" && is_entry();
    if is_due {
        function.preserve_registers();
    }
    is_due
}
