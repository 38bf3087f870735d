//! Joins each captured nest's call to its body.
//!
//! A function pass must not call a function that it has just defined: the inliner's call graph does
//! not know it. So the call names a declaration, and the body waits as an external function, where
//! no pass deletes it. It has missed the simplification pipeline, and gets a short one here.

use std::collections::HashSet;

use super::{rows, threads};
use crate::generated::is_generated;
use crate::llvm::{Analyses, Function, Memory, Module};
use crate::loops::detect::BODY;

const SIMPLIFY: &str = "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(licm),loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),\
    early-cse<memssa>,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg";

/// On each body, stand-in, worker and relay, until it is made internal or erased.
const WAITING: &str = "ferrite-waiting";

pub fn keep_waiting(function: Function) {
    function.set_setting(WAITING, "");
}

pub fn promise(declaration: Function, body: Function) {
    declaration.set_setting(BODY, &body.name());
}

pub fn bind(functions: &[Analyses]) -> bool {
    let is_waiting = |each: &&Analyses| each.function.setting(WAITING).is_some();
    let mut waiting: Vec<Analyses> = functions.iter().filter(is_waiting).copied().collect();
    let Some(module) = waiting.first().map(|any| any.function.module()) else { return false };
    let promised = |analyses: &Analyses| {
        Some((*analyses, module.function(&analyses.function.setting(BODY)?)?))
    };
    for (declaration, body) in functions.iter().filter_map(promised).collect::<Vec<_>>() {
        let name = declaration.function.name();
        declaration.function.value().replace_all_uses_with(body.value());
        declaration.erase_function();
        body.rename(&name);
    }
    // A body has no caller if its size test has folded away. Its relays and workers then have none.
    while erase_unused(&mut waiting) {}
    for generated in waiting {
        generated.function.remove_setting(WAITING);
        generated.function.make_internal();
        generated.forget();
        generated.run_passes(SIMPLIFY);
    }
    reveal_allocation(module);
    [rows::HELPERS, threads::HELPERS].iter().for_each(|library| library.link(module));
    true
}

fn erase_unused(functions: &mut Vec<Analyses>) -> bool {
    let is_unused = |each: &mut Analyses| !each.function.is_used();
    let unused: Vec<Analyses> = functions.extract_if(.., is_unused).collect();
    unused.iter().for_each(|each| each.erase_function());
    !unused.is_empty()
}

/// So far, `malloc` has changed only memory that the module cannot see. LTO may bring in the program's
/// own allocator, and then no caller of new code may claim to leave its variables alone.
fn reveal_allocation(module: Module) {
    let callers =
        |callee: Function| callee.value().users().into_iter().map(|call| call.block().function());
    let allocators =
        ["malloc"].iter().chain(rows::HELPERS.names).filter_map(|name| module.function(name));
    let mut pending: Vec<Function> =
        allocators.flat_map(callers).filter(|&each| is_generated(each)).collect();
    let mut seen = HashSet::new();
    while let Some(function) = pending.pop() {
        if seen.insert(function) {
            function.allow_memory(Memory::All);
            pending.extend(callers(function));
        }
    }
}
