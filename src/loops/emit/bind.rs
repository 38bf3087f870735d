//! Joins each captured nest's call to its body.
//!
//! A function pass must not call a function that it has just defined: the inliner's call graph does
//! not know it. So the call names a declaration, and the body waits as an external function, where
//! no pass deletes it. It has missed the simplification pipeline, and gets a short one here.

use super::{helpers, processor, rows, scratch, shape_test, unswitching};
use crate::exceptions::{Raises, raises};
use crate::llvm::{Analyses, Function, Module, VECTORIZED};
use crate::loops::detect::BODY;

const SIMPLIFY: &str = "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(licm),loop(indvars,loop-deletion,loop-unroll-full),\
    early-cse<memssa>,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg";

/// LLVM's `vectorizer-min-trip-count`.
const TINY_TRIPS: i64 = 16;

/// On each body, access summary, worker and relay, until it is made internal or erased.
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
    let tests =
        Vec::from_iter(functions.iter().filter(|each| shape_test::is_declaration(each.function)));
    let promised = |analyses: &Analyses| {
        Some((*analyses, module.function(&analyses.function.setting(BODY)?)?))
    };
    for (declaration, body) in functions.iter().filter_map(promised).collect::<Vec<_>>() {
        let name = declaration.function.name();
        declaration.function.value().replace_all_uses_with(body.value());
        declaration.erase_function();
        body.rename(&name);
    }
    tests.into_iter().for_each(|test| test.erase_function());
    // A body has no caller if its size test has folded away. Its relays and workers then have none.
    while erase_unused(&mut waiting) {}
    for generated in waiting {
        generated.function.remove_setting(WAITING);
        generated.function.make_internal();
        generated.forget();
        generated.run_passes(SIMPLIFY);
        if generated.function.setting(unswitching::SKIPS).is_some() {
            unswitching::function(generated);
        }
        forbid_tail_folding(generated);
    }
    true
}

/// Defines the helpers that new code calls.
pub fn link_runtime(module: Module) {
    // The check of rows claims scratch memory too.
    let libraries = [rows::HELPERS, helpers::THREADS, processor::HELPER];
    let libraries = libraries.into_iter().chain(scratch::library(module));
    libraries.for_each(|library| library.link(module));
}

/// The vectorizer would compute the lanes beyond a loop's end on zeros, and so raise exceptions. It
/// does that where the target prefers it, and for any loop that it knows to be short.
fn forbid_tail_folding(analyses: Analyses) {
    let forest = analyses.loops();
    for innermost in forest.all().filter(|&each| forest.children(Some(each)).is_empty()) {
        let mut instructions = forest.blocks(innermost).iter().flat_map(|each| each.instructions());
        if instructions.any(|each| raises(each) != Raises::Never) {
            let is_short = analyses
                .constant_max_backedge_taken_count(innermost)
                .is_some_and(|most| most < TINY_TRIPS - 1);
            let (name, value) = match is_short {
                true => (VECTORIZED.0, 1),
                false => ("llvm.loop.vectorize.predicate.enable", 0),
            };
            analyses.set_loop_property(innermost, name, value);
        }
    }
}

fn erase_unused(functions: &mut Vec<Analyses>) -> bool {
    let is_unused = |each: &mut Analyses| !each.function.is_used();
    let unused: Vec<Analyses> = functions.extract_if(.., is_unused).collect();
    unused.iter().for_each(|each| each.erase_function());
    !unused.is_empty()
}
