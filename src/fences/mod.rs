//! Keeps the back end from harming new code, and the originals beside it. This runs after the vectorizers, which a fence would stop.

mod arithmetic;
mod branches;
mod calls;
mod counters;
mod lanes;
mod registers;
mod roots;
mod sums;

pub use calls::fence as save_registers;

use crate::generated::is_generated;
use crate::llvm::pipeline::{Pass, Run};
use crate::llvm::{Analyses, Builder, Value};

pub static FENCE: Pass = Pass {
    name: "ferrite-fence",
    required: true,
    run: Run::Module(|functions| functions.into_iter().filter(|&each| fence(each)).count() > 0),
};

fn fence(analyses: Analyses) -> bool {
    let fences: &[fn(Analyses) -> bool] = match is_generated(analyses.function) {
        true => &[
            roots::fence,
            branches::fence,
            lanes::fence,
            arithmetic::fence,
            counters::fence,
            registers::fence,
            calls::fence,
        ],
        false => &[roots::fence, sums::fence],
    };
    fences.iter().filter(|fence| fence(analyses)).count() > 0
}

fn behind_fence(builder: &Builder, value: Value) -> Value {
    builder.intrinsic("llvm.arithmetic.fence", value.ty(), &[value])
}
