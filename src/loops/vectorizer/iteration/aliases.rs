//! Lets LLVM work on an iteration as if its arrays were `restrict`. The checks will show that they are
//! apart.
//!
//! ```text
//! h[i] = a[i];                   becomes    h[i] = max(a[i], b[i]);
//! h[i] = max(h[i], b[i]);
//! ```

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Iteration, reloads};
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::vectorizer::flow::Flow;

/// The most arrays. LLVM's lists of scopes grow with their square.
const ARRAYS: usize = 64;

/// Does nothing, and returns false, unless some store could then be dropped or forwarded.
pub fn assume_apart(iteration: &Iteration, flow: &Flow) -> bool {
    let accesses = Vec::from_iter(flow.instructions().filter(|each| each.accessed().is_some()));
    let pointer = |access: &Instruction| access.accessed().expect("it is an access").0;
    let Some(outputs) = iteration.outputs() else { return false };
    let objects = |access: &Instruction| {
        iteration.objects(&outputs, iteration.pointer_of(*access).expect("it is an access"))
    };
    let is_chosen = |access: &Instruction| objects(access).len() > 1;
    let object = |access: &Instruction| {
        Some(objects(access)[0])
            .filter(|&each| iteration.is_invariant(each))
            .map(|each| iteration.identity(each))
    };
    let is_repeated = |(index, store): (usize, &Instruction)| {
        let header = flow.loops[flow.position(store.block())];
        let stays = |header: usize| {
            let definition = pointer(store).as_instruction();
            definition
                .is_none_or(|each| !flow.subtree(header).contains(&flow.position(each.block())))
        };
        store.opcode() == Opcode::Store
            && (header.is_some_and(stays)
                || accesses[index + 1..].iter().any(|later| pointer(later) == pointer(store)))
    };
    let (known, objects): (Vec<Instruction>, Vec<Value>) =
        accesses.iter().filter_map(|each| Some((*each, object(each)?))).unzip();
    let arrays = IndexSet::<Value>::from_iter(objects.iter().copied());
    // The arrays among which a pointer is chosen are checked as one.
    let is_worth = !accesses.iter().any(is_chosen)
        && (2..=ARRAYS).contains(&arrays.len())
        && accesses.iter().enumerate().any(is_repeated);
    if is_worth {
        let classes = objects.iter().filter_map(|object| arrays.get_index_of(object)).collect_vec();
        Instruction::keep_apart(&known, &classes);
        reloads::forward(iteration, "gvn,loop-mssa(licm<no-allowspeculation>),gvn,dse");
    }
    is_worth
}
