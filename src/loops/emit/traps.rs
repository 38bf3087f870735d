//! Tests whether the program has floating-point traps on. Then the original runs: which operation
//! traps first, and what has been stored by then, depends on the order.

use crate::llvm::{Arithmetic, Builder, Value};

/// `None` where the test is not known, or the processor has no such traps.
pub fn are_off(builder: &Builder, architecture: &str) -> Option<Value> {
    let module = builder.module;
    let (register, bits, expected) = match architecture {
        // MXCSR has a bit that masks each exception.
        "x86_64" => {
            let slot = builder.slot(module.integer_type(32));
            builder.intrinsic("llvm.x86.sse.stmxcsr", module.void_type(), &[slot]);
            (builder.load(module.integer_type(32), slot, None), 0x1f80, 0x1f80)
        }
        // FPCR has one that enables each trap.
        "aarch64" => {
            (builder.intrinsic("llvm.aarch64.get.fpcr", module.integer_type(64), &[]), 0x9f00, 0)
        }
        _ => return None,
    };
    let found = builder.arithmetic(Arithmetic::And, register, register.ty().constant(bits));
    Some(builder.equal(found, register.ty().constant(expected)))
}
