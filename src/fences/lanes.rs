//! Gives each lane of a register a defined operand.
//!
//! The back end computes whole registers. A vector with undefined lanes, with six, or on x86-64 with less
//! than 16 bytes leaves lanes that hold anything, and those could raise an exception.

use super::behind_fence;
use crate::exceptions::{Raises, is_comparison, is_float, raises};
use crate::llvm::{Analyses, Builder, Instruction, Opcode, Value};

/// The narrowest vector register of x86-64.
const REGISTER_BYTES: i64 = 16;

/// The intrinsics that become vector instructions. Others become one call for each defined lane.
const NATIVE: [&str; 10] =
    ["sqrt", "fma", "fmuladd", "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint"];

/// Returns whether the function changed.
pub fn fence(analyses: Analyses) -> bool {
    let (is_x86, mut changed) = (analyses.target().architecture() == "x86_64", false);
    for operation in analyses.function.instructions().collect::<Vec<_>>() {
        if let Some(lanes) = lanes_to_compute(operation, is_x86) {
            operation.replace(with_all_lanes(operation, &lanes));
            changed = true;
        }
    }
    changed
}

/// For each lane of the registers, the defined one that it is to compute. `None` if that is its own.
fn lanes_to_compute(operation: Instruction, is_x86: bool) -> Option<Vec<i64>> {
    let (ty, module) = (operation.ty(), operation.block().function().module());
    let is_native = match operation.opcode() {
        Opcode::Call => {
            is_comparison(operation)
                || NATIVE.iter().any(|name| operation.calls_intrinsic_named(name))
        }
        opcode => opcode != Opcode::FRem,
    };
    let own = ty.lanes().filter(|_| is_native && raises(operation) != Raises::Never)?;
    let sizes = [ty, operation.operand(0).ty()].map(|each| module.size_of(each.scalar()));
    if ![4, 8].contains(&sizes[1]) {
        return None;
    }
    let is_defined = |&lane: &u32| {
        lane < own && !operation.operands().iter().any(|each| each.is_lane_undefined(lane))
    };
    let least = if is_x86 { REGISTER_BYTES / sizes[0].max(sizes[1]) } else { 1 };
    let all = own.next_power_of_two().max(least as u32);
    let defined: Vec<u32> = (0..own).filter(is_defined).collect();
    let source =
        |lane: u32| if is_defined(&lane) { lane } else { defined[lane as usize % defined.len()] };
    (1..all as usize)
        .contains(&defined.len())
        .then(|| (0..all).map(|lane| source(lane).into()).collect())
}

/// A floating-point result is undefined in the same lanes as before, so the operations that follow see that.
fn with_all_lanes(operation: Instruction, lanes: &[i64]) -> Value {
    let (builder, ty) = (Builder::before(operation), operation.ty());
    // Without its fence, the shuffle could be moved after the operation.
    let fill = |operand: &Value| {
        let filled = builder.shuffle(*operand, *operand, lanes);
        let bytes = builder.module.size_of(filled.ty().scalar());
        let number = builder.module.float_type(bytes).shaped_like(filled.ty());
        builder
            .reinterpret(behind_fence(&builder, builder.reinterpret(filled, number)), filled.ty())
    };
    let operands: Vec<Value> = operation.operands().iter().map(fill).collect();
    let whole = builder.copy(operation, ty.scalar().shaped_like(operands[0].ty()), &operands);
    let whole = if is_float(ty) { behind_fence(&builder, whole) } else { whole };
    let own = 0..i64::from(ty.lanes().expect("it is a vector"));
    let kept = own.zip(lanes).map(|(lane, &source)| match lane == source || !is_float(ty) {
        true => lane,
        false => lanes.len() as i64,
    });
    builder.shuffle(whole, whole.ty().poison(), &kept.collect::<Vec<_>>())
}
