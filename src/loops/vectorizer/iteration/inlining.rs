//! Inlines an iteration's callees, whose results keep the bits that they have as calls.

use crate::contraction;
use crate::exceptions::is_float;
use crate::llvm::{Analyses, Builder, Instruction, Opcode, Value};
use crate::loops::limits;
use crate::loops::rejection::Reason;
use crate::loops::vectorizer::obstacle::Result;
use crate::loops::vectorizer::screen::body_of;
use crate::loops::vectorizer::vector_forms::is_exact_intrinsic;
use crate::panics::Checkpoint;

/// Returns whether there were any.
pub fn inline_calls(analyses: Analyses) -> Result<bool> {
    let (function, mut has_inlined) = (analyses.function, false);
    for _ in 0..limits::CALL_DEPTH {
        let live = function.returning_blocks();
        let has_body = |call: &Instruction| {
            call.is_call() && live.contains(&call.block()) && body_of(analyses, *call).is_some()
        };
        for call in function.instructions().filter(has_body).collect::<Vec<_>>() {
            // The inliner would fold the callee's arithmetic on constants, and round it otherwise.
            for (index, argument) in call.operands().into_iter().enumerate() {
                if argument.is_constant() && argument.ty().is_plain_data() {
                    call.set_operand(index, Builder::before(call).freeze(argument));
                } else if argument.as_instruction().is_some_and(is_choice_of_constant) {
                    call.set_operand(index, hidden(call, argument));
                }
            }
            if let [(user, operand)] = call.value().uses()[..]
                && user.block() != call.block()
                && user.opcode() != Opcode::Phi
                && call.ty().is_float_or_double()
            {
                user.set_operand(operand, hidden(user, call.value()));
            }
            has_inlined |= analyses.inline(call);
        }
    }
    match function.instructions().nth(limits::INSTRUCTIONS) {
        Some(_) => Err(Reason::TooLarge("instructions").into()),
        None => Ok(has_inlined),
    }
}

/// LLVM moves the one operation on such a phi to where its other value comes from, and so out of its own
/// tests. The plain build does not, if a call or a return lies between them.
fn is_choice_of_constant(phi: Instruction) -> bool {
    phi.opcode() == Opcode::Phi
        && phi.ty().is_float_or_double()
        && phi.operands().iter().any(|each| each.is_constant())
}

fn hidden(user: Instruction, number: Value) -> Value {
    Builder::before(user).intrinsic("llvm.arithmetic.fence", number.ty(), &[number])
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
                    call.set_operand(index, hidden(call, operand));
                }
            }
        }
    }
    Ok(())
}
