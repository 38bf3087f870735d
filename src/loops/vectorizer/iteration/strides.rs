//! Takes the columns of Fortran's assumed-shape and pointer arrays to be contiguous. The checks will
//! show that they are.

use rustc_hash::FxHashSet;

use super::Iteration;
use crate::llvm::{Instruction, Value};
use crate::loops::descriptors::Descriptors;

/// Returns whether there was such a stride.
pub fn assume_contiguous(iteration: &Iteration, doubtful: &FxHashSet<Value>) -> bool {
    let (function, source) = (iteration.analyses.function, iteration.source);
    let outer = Descriptors::of(function.module(), source.instructions());
    let own = Descriptors::of(function.module(), function.instructions());
    let passed = function.parameters().into_iter().zip(&iteration.arguments);
    let passed = passed.filter_map(|(each, &argument)| Some((each, outer.stride(argument)?)));
    let loaded = function.entry().instructions().map(Instruction::value);
    let loaded = loaded.filter_map(|each| Some((each, own.stride(each)?)));
    let strides = Vec::from_iter(
        passed
            .chain(loaded)
            .filter(|(value, stride)| stride.dimension == 0 && !doubtful.contains(value)),
    );
    strides
        .iter()
        .for_each(|&(value, stride)| iteration.assume(value, value.ty().constant(stride.element)));
    !strides.is_empty()
}
