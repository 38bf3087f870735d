//! The loops of other functions whose rounding a change could reach, by making an array escape.
//!
//! New code takes the addresses of a nest's arrays. LLVM then no longer knows that a local or static one is
//! apart from a pointer of unknown origin, and gives every loop over both a run-time check. That raises the
//! trip count from which such a loop runs in vectors, or keeps it scalar. Either matters if its scalar version rounds otherwise.

use indexmap::IndexSet;
use itertools::Itertools;

use crate::llvm::{Analyses, Function, Instruction, Loop, Opcode, Value};

/// The other functions whose code may come to use an array of this one.
pub fn sharers(analyses: Analyses) -> Vec<Function> {
    let (function, is_late) = (analyses.function, analyses.is_past_inlining());
    let mut all = IndexSet::from([function]);
    // A callee that takes an address tells its callers so, even if it is not inlined.
    extend(&mut all, |own| {
        let calls = own.value().users().into_iter().filter(|_| !is_late);
        calls.map(|call| call.block().function()).collect()
    });
    let operands = all.iter().flat_map(|own| own.instructions()).flat_map(Instruction::operands);
    let pointers = operands.filter(|own| own.is_constant() && own.ty().address_space().is_some());
    let variables = pointers.map(Value::underlying_object).unique();
    let is_shared = |own: &Value| own.is_private_variable() && !own.is_constant_memory();
    for variable in Vec::from_iter(variables.filter(is_shared)) {
        let users = variable.constant_users().into_iter().chain([variable]).flat_map(Value::users);
        all.extend(users.map(|user| user.block().function()));
    }
    extend(&mut all, |own| {
        let callees = own.instructions().filter(|_| !is_late).filter_map(Instruction::callee);
        callees.filter(|own| !own.is_declaration() && !own.has_attribute("noinline")).collect()
    });
    all.into_iter().skip(1).collect()
}

fn extend(all: &mut IndexSet<Function>, next: impl Fn(Function) -> Vec<Function>) {
    let mut at = 0;
    while let Some(&own) = all.get_index(at) {
        all.extend(next(own));
        at += 1;
    }
}

/// Whether a loop has two accesses that LLVM may tell apart only because an array does not escape.
pub fn matter_to(analyses: Analyses, own: Loop) -> bool {
    let forest = analyses.loops();
    let is_write = |access: Instruction| access.opcode() == Opcode::Store;
    let instructions = forest.blocks(own).iter().flat_map(|block| block.instructions());
    let accesses =
        instructions.filter_map(|each| Some((each, each.accessed()?.0.underlying_object())));
    let accesses = Vec::from_iter(accesses.unique_by(|&(each, object)| (is_write(each), object)));
    let is_local = |object: Value| {
        object
            .as_instruction()
            .is_some_and(|own| own.opcode() == Opcode::Alloca || own.returns_unaliased())
    };
    let may_escape = |object: Value| {
        is_local(object) || object.is_private_variable() || object.as_parameter().is_some()
    };
    let is_unknown = |object: Value| !is_local(object) && !object.is_constant();
    accesses.iter().cartesian_product(&accesses).any(|(&(a, first), &(b, second))| {
        first != second
            && (is_write(a) || is_write(b))
            && may_escape(first)
            && is_unknown(second)
            && !analyses.types_disjoint(a, b)
    })
}
