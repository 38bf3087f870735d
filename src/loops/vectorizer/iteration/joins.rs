//! Takes back what partial redundancy elimination has done to counters and subscripts.
//!
//! ```text
//! if (c) { p = i + 1; ... }      becomes    if (c) { ... } else { ... }
//! else   { q = i + 1; ... }                 next = i + 1;
//! next = phi(p, q);
//! ```

use itertools::Itertools;

use crate::llvm::{Builder, Instruction, Opcode, Value};
use crate::loops::vectorizer::flow::Flow;

pub fn merge_copies(flow: &Flow) {
    for at in (1..flow.blocks.len()).filter(|&at| !flow.is_header(at)) {
        for phi in Vec::from_iter(flow.blocks[at].phis()) {
            let Some(arms) = copies(phi) else { continue };
            let builder = Builder::before(flow.blocks[at].start());
            let merged = builder.copy(arms[0], phi.ty(), &arms[0].operands());
            let wraps =
                |each: &Instruction| (each.has_no_signed_wrap(), each.has_no_unsigned_wrap());
            if !arms.iter().map(wraps).all_equal() {
                merged.as_instruction().into_iter().for_each(Instruction::drop_poison_flags);
            }
            phi.replace(merged);
        }
    }
}

/// The operands of a phi, if several compute the same integer.
fn copies(phi: Instruction) -> Option<Vec<Instruction>> {
    let arms: Vec<_> =
        phi.operands().into_iter().map(Value::as_instruction).collect::<Option<_>>()?;
    let (opcode, _) =
        arms.iter().map(|each| (each.opcode(), each.operands())).all_equal_value().ok()?;
    let is_arithmetic = matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl);
    (is_arithmetic && !arms.iter().all_equal()).then_some(arms)
}
