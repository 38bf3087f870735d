//! Takes a running maximum or minimum to start as a number. The checks will show that it does.
//!
//! ```text
//! m = x > m || (isnan(m) && !isnan(x)) ? x : m;     becomes    m = x > m ? x : m;
//! ```
//!
//! That is Fortran's `maxval`. Only an ordered comparison then replaces `m`, so it stays a number.

use super::Iteration;
use crate::llvm::{Builder, Instruction, Opcode, Value};

/// Returns whether there was such a test.
pub fn assume_numbers(iteration: &Iteration) -> bool {
    let Some(outputs) = iteration.outputs() else { return false };
    let (builder, mut has_found) =
        (Builder::before(iteration.analyses.function.entry().terminator()), false);
    for (number, phi) in iteration.phis().into_iter().enumerate() {
        let mut tests = phi.users();
        tests.retain(|test| test.nan_tested() == Some(phi));
        let initial = outputs.initial[number];
        if !tests.is_empty()
            && initial.as_instruction().is_none()
            && stays_a_number(phi, outputs.next[number]).is_some()
        {
            let is_nan = builder.copy(tests[0], tests[0].ty(), &[initial, initial]);
            iteration.equate(&builder, [is_nan, builder.boolean(false)]);
            tests.into_iter().for_each(|test| test.replace(builder.boolean(false)));
            has_found = true;
        }
    }
    has_found
}

/// Whether this is such a test of a start value. It belongs in the entry block.
pub fn is_assumed(iteration: &Iteration, test: Instruction) -> bool {
    test.nan_tested().is_some_and(|tested| iteration.is_invariant(tested))
        && test.value().users().into_iter().any(|user| iteration.is_equality(user))
}

fn stays_a_number(phi: Value, next: Value) -> Option<()> {
    let choice = next.as_instruction().filter(|own| own.opcode() == Opcode::Select)?;
    let [test, new, old] = choice.operands()[..] else { return None };
    let either = parts(test, Opcode::Or)?;
    let is_ordered = |own: &Instruction| {
        own.float_predicate().is_some_and(|name| name.starts_with('o'))
            && own.operands().contains(&new)
    };
    let needs_nan = |own: &Instruction| {
        let both = parts(own.value(), Opcode::And).unwrap_or([*own; 2]);
        both.iter().any(|each| each.nan_tested() == Some(phi))
    };
    (old == phi && either.iter().all(|own| is_ordered(own) || needs_nan(own))).then_some(())
}

fn parts(test: Value, operator: Opcode) -> Option<[Instruction; 2]> {
    let test = test.as_instruction().filter(|own| own.opcode() == operator)?;
    Some([test.operand(0).as_instruction()?, test.operand(1).as_instruction()?])
}
