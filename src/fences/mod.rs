//! Keeps the back end from harming new code. This runs after the vectorizers, which a fence would stop.

mod arithmetic;
mod counters;
mod lanes;

use crate::generated::is_generated;
use crate::llvm::pipeline::{Pass, Run};
use crate::llvm::{Analyses, Builder, Value};

pub static FENCE: Pass = Pass {
    name: "ferrite-fence",
    required: true,
    run: Run::Module(|functions| functions.into_iter().filter(|&each| fence(each)).count() > 0),
};

fn fence(analyses: Analyses) -> bool {
    is_generated(analyses.function)
        && lanes::fence(analyses) | arithmetic::fence(analyses) | counters::fence(analyses)
}

fn behind_fence(builder: &Builder, value: Value) -> Value {
    builder.intrinsic("llvm.arithmetic.fence", value.ty(), &[value])
}
