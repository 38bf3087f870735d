//! Keeps the back end from adding floating-point operations to new code, or from merging some. This
//! runs after the vectorizers, which a fence would stop.

use crate::contraction::has_exact_result;
use crate::exceptions::{Raises, raises};
use crate::generated::is_generated;
use crate::llvm::pipeline::{Pass, Run};
use crate::llvm::{Analyses, Builder, Instruction, Opcode, Value};

/// The narrowest vector register of x86-64.
const REGISTER_BYTES: i64 = 16;

pub static FENCE: Pass = Pass {
    name: "ferrite-fence",
    required: true,
    run: Run::Module(|functions| functions.into_iter().filter(|&each| fence(each)).count() > 0),
};

fn fence(analyses: Analyses) -> bool {
    if !is_generated(analyses.function) {
        return false;
    }
    let (is_x86, mut changed) = (analyses.target().architecture() == "x86_64", false);
    for operation in analyses.function.instructions().collect::<Vec<_>>() {
        let builder = Builder::before(operation);
        // Under clang's `-ffp-contract=fast`, even a product without `contract` would be fused.
        let would_fuse = operation.opcode() == Opcode::FMul
            && analyses.fuses_unflagged()
            && has_exact_result(operation);
        let fenced = match lanes_of_register(operation).filter(|_| is_x86) {
            Some(lanes) => in_whole_register(&builder, operation, lanes),
            None if would_fuse => behind_fence(
                &builder,
                builder.copy(operation, operation.ty(), &operation.operands()),
            ),
            None => continue,
        };
        operation.value().replace_all_uses_with(fenced);
        operation.erase();
        changed = true;
    }
    changed
}

fn behind_fence(builder: &Builder, value: Value) -> Value {
    builder.intrinsic("llvm.arithmetic.fence", value.ty(), &[value])
}

/// For arithmetic on a vector that fills only part of a register. The back end would compute the other
/// lanes too, on whatever they hold.
fn lanes_of_register(operation: Instruction) -> Option<u32> {
    let (ty, module) = (operation.ty(), operation.block().function().module());
    let is_short = ty.lanes().is_some()
        && ty.scalar().is_float_or_double()
        && module.store_size_of(ty) < REGISTER_BYTES
        && raises(operation) != Raises::Never
        && operation.operands().iter().all(|operand| operand.ty() == ty)
        && (!operation.is_call()
            || operation.is_multiply_add()
            || operation.calls_intrinsic("llvm.sqrt"))
        && operation.opcode() != Opcode::FRem;
    is_short.then(|| (REGISTER_BYTES / module.size_of(ty.scalar())) as u32)
}

/// The other lanes repeat the operation's own.
fn in_whole_register(builder: &Builder, operation: Instruction, lanes: u32) -> Value {
    let own = i64::from(operation.ty().lanes().expect("it is a vector"));
    let repeated: Vec<i64> = (0..lanes.into()).map(|lane| lane % own).collect();
    let widen = |operand: &Value| builder.shuffle(*operand, *operand, &repeated);
    let operands: Vec<Value> = operation.operands().iter().map(widen).collect();
    let whole = behind_fence(builder, builder.copy(operation, operands[0].ty(), &operands));
    builder.shuffle(whole, whole, &Vec::from_iter(0..own))
}
