//! Joins each captured nest's call to its body.
//!
//! A function pass must not call a function that it has just defined: the inliner's call graph does
//! not know it. So the call names a declaration, and the body waits as an external function, where
//! no pass deletes it. It has missed the simplification pipeline, and gets a short one here.

use super::{rows, threads};
use crate::llvm::{Analyses, Function};
use crate::loops::detect::BODY;
use crate::stand_ins;

const SIMPLIFY: &str = "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(licm),loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),\
    early-cse<memssa>,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg";

pub fn promise(declaration: Function, body: Function) {
    declaration.set_setting(BODY, &body.name());
}

pub fn bind(functions: &[Analyses]) -> bool {
    let promised = |analyses: &Analyses| {
        let body = analyses.function.module().function(&analyses.function.setting(BODY)?)?;
        Some((*analyses, analyses.of(body)))
    };
    let promises: Vec<(Analyses, Analyses)> = functions.iter().filter_map(promised).collect();
    let is_worker = |each: &&Analyses| each.function.setting(threads::WORKER).is_some();
    let workers: Vec<Analyses> = functions.iter().filter(is_worker).copied().collect();
    let module = promises.first().map(|(declaration, _)| declaration.function.module());
    for &(declaration, body) in &promises {
        let name = declaration.function.name();
        if let Some(stand_in) = stand_ins::of(declaration.function) {
            declaration.of(stand_in).erase_function();
        }
        declaration.function.value().replace_all_uses_with(body.function.value());
        declaration.erase_function();
        body.function.rename(&name);
        finish(body);
    }
    // Each relay comes after its worker, and is its only user.
    for &worker in workers.iter().rev() {
        worker.function.remove_setting(threads::WORKER);
        finish(worker);
    }
    if let Some(module) = module {
        [rows::HELPERS, threads::HELPERS].iter().for_each(|library| library.link(module));
    }
    !promises.is_empty() || !workers.is_empty()
}

fn finish(generated: Analyses) {
    if generated.function.value().users().is_empty() {
        return generated.erase_function();
    }
    generated.function.make_internal();
    generated.forget();
    generated.run_passes(SIMPLIFY);
}
