//! Inlines an iteration's callees, whose results keep the bits that they have as calls.

use crate::contraction;
use crate::exceptions::is_float;
use crate::llvm::{Analyses, Builder, Instruction};
use crate::loops::limits;
use crate::loops::rejection::Reason;
use crate::loops::vectorizer::obstacle::Result;
use crate::loops::vectorizer::source::{body_of, returning_blocks};
use crate::loops::vectorizer::vector_forms::is_exact_intrinsic;
use crate::panics::Checkpoint;

/// Returns whether there were any.
pub fn inline_calls(analyses: Analyses) -> Result<bool> {
    let (function, mut has_inlined) = (analyses.function, false);
    for _ in 0..limits::CALL_DEPTH {
        let live = returning_blocks(function);
        let has_body = |call: &Instruction| {
            call.is_call() && live.contains(&call.block()) && body_of(analyses, *call).is_some()
        };
        for call in function.instructions().filter(has_body).collect::<Vec<_>>() {
            // The inliner would fold the callee's arithmetic on constants, and round it otherwise.
            for (index, argument) in call.operands().into_iter().enumerate() {
                if argument.is_constant() && argument.ty().is_plain_data() {
                    call.set_operand(index, Builder::before(call).freeze(argument));
                }
            }
            has_inlined |= analyses.inline(call);
        }
    }
    match function.instructions().nth(limits::INSTRUCTIONS) {
        Some(_) => Err(Reason::TooLarge("instructions").into()),
        None => Ok(has_inlined),
    }
}

/// Leaves LLVM no choice of how to round, whatever it learns of the operands.
pub fn keep_bits(
    analyses: Analyses,
    pinning: Option<&Checkpoint>,
    has_inlined: bool,
) -> Result<()> {
    if let Some(checkpoint) = pinning.filter(|_| contraction::is_open(analyses)) {
        contraction::pin(analyses, checkpoint, |_| true)
            .map_err(|at| Reason::Contraction.at(at))?;
    }
    let fuses = analyses.target().fuses == Some(true);
    for call in analyses.function.instructions().filter(|each| each.is_call()).collect::<Vec<_>>() {
        let (builder, operands) = (Builder::before(call), call.operands());
        if contraction::is_multiply_add(call) {
            match fuses {
                true => contraction::keep_fused(call),
                false => {
                    call.replace(builder.multiply_then_add(operands[0], operands[1], operands[2]))
                }
            }
        } else if has_inlined && is_float(call.ty()) && !is_exact_intrinsic(call) {
            for (index, operand) in operands.into_iter().enumerate() {
                if is_float(operand.ty()) {
                    let hidden =
                        builder.intrinsic("llvm.arithmetic.fence", operand.ty(), &[operand]);
                    call.set_operand(index, hidden);
                }
            }
        }
    }
    Ok(())
}
