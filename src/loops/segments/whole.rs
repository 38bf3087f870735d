//! A copy of a divided loop as it was. It runs where rows would be too short to pay.

use super::analysis::Divided;
use crate::analysis::hoisting::{Derivation, Hoist, Hoisted, speculative_copy};
use crate::analysis::loop_copies::version_loop;
use crate::llvm::{Arithmetic, Block, Builder, Instruction, Opcode, Value};

/// The fewest iterations, and the least divisor, for which a rectangle is worth its setup.
const ITERATIONS: i64 = 16;
const DIVISOR: i64 = 4;

/// Computes values as the first run of the header would.
struct First<'f> {
    divided: &'f Divided,
    builder: &'f Builder,
    values: Hoisted<Value, Value, ()>,
}

/// The loop must be innermost: LCSSA form would put phis between an inner loop and a division. Returns the copy's header.
pub fn keep_for_short_runs(divided: &Divided) -> Block {
    let (analyses, header) = (divided.analyses, divided.own.header());
    analyses.form_lcssa(divided.own);
    let (copy, builder) = &version_loop(analyses, header, |block| divided.blocks.contains(block));
    builder.locate_at(header.terminator().place());
    let mut first = First { divided, builder, values: Hoisted::default() };
    let mut get = |value| first.hoist(value).ok().map(|own| builder.freeze(own));
    let ([counted, end], _) = divided.test;
    let left = get(end).zip(get(counted)).map(|(a, b)| builder.arithmetic(Arithmetic::Sub, a, b));
    let divisors = divided.divisions.iter().filter_map(|own| Some((get(own.operand(1))?, DIVISOR)));
    let tests = divisors.chain(left.map(|own| (own, ITERATIONS)));
    let is_short = tests.fold(builder.boolean(false), |any, (value, least)| {
        builder.arithmetic(Arithmetic::Or, any, builder.below(value, value.ty().constant(least)))
    });
    builder.branch(is_short, *copy, header);
    analyses.forget();
    *copy
}

impl Hoist for First<'_> {
    type Key = Value;
    type Output = Value;
    type Error = ();

    fn hoisted(&mut self) -> &mut Hoisted<Value, Value, ()> {
        &mut self.values
    }

    fn derive(&mut self, &value: &Value, _: usize) -> Result<Derivation<Value, Value>, ()> {
        let Some(own) = self.divided.inside(value) else { return Ok(Derivation::Ready(value)) };
        match own.opcode() {
            Opcode::Phi => own.incoming_from(self.builder.block()).map(Derivation::Ready).ok_or(()),
            // The loop may not get so far.
            Opcode::Load if own.block() != self.divided.own.header() => Err(()),
            _ => Ok(Derivation::Copy(own, own.operands())),
        }
    }

    fn copy(&mut self, _: &Value, original: Instruction, operands: &[Value]) -> Value {
        speculative_copy(self.builder, original, operands)
    }
}
