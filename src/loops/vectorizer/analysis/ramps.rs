//! Recurrences that amount to `x = min(t, x + c)` or to `x = max(t, x + c)`, with an invariant `c`. A row of
//! an edit distance has one. They take a prefix scan.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::phases::{Mode, mode};
use super::plan::Plan;
use crate::llvm::{Opcode, Value};

pub struct Ramp {
    pub is_minimum: bool,
    /// The terms of `c`, each with whether it is subtracted.
    pub step: Vec<(Value, bool)>,
}

/// The most operations from `x` to its next value.
const LENGTH: usize = 8;

/// By the value that each is carried in.
pub fn find(plan: &Plan) -> FxHashMap<Value, Ramp> {
    let delayed = plan.delayed();
    let ramp = |&[own, next]: &[Value; 2]| {
        let phase = plan.phases.of(own);
        let is_alone =
            delayed.iter().filter(|[other, _]| plan.phases.of(*other) == phase).count() == 1;
        let is_suited = mode(phase) == Mode::Speculative
            && is_alone
            && matches!(own.ty().integer_bits(), Some(32 | 64));
        Some((own, is_suited.then(|| trace(plan, own, next))??))
    };
    delayed.iter().filter_map(ramp).collect()
}

fn trace(plan: &Plan, own: Value, mut next: Value) -> Option<Ramp> {
    let (mut kinds, mut step) = (Vec::new(), Vec::new());
    for _ in 0..LENGTH {
        if next == own {
            return Some(Ramp { is_minimum: kinds.into_iter().all_equal_value().ok()?, step });
        }
        let (operation, is_on_cycle) =
            (next.as_instruction()?, |each: &Value| plan.phases.of(*each) == plan.phases.of(own));
        let operands = <[Value; 2]>::try_from(operation.operands()).ok()?;
        let at = operands.iter().positions(is_on_cycle).exactly_one().ok()?;
        match (operation.opcode(), at) {
            (Opcode::Add, _) | (Opcode::Sub, 0)
                if plan.iteration.is_invariant(operands[1 - at]) =>
            {
                step.push((operands[1 - at], operation.opcode() == Opcode::Sub));
            }
            _ => kinds.push(
                ["llvm.smax", "llvm.smin"]
                    .iter()
                    .position(|name| operation.calls_intrinsic(name))?
                    == 1,
            ),
        }
        next = operands[at];
    }
    None
}
