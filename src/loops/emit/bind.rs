//! Joins each captured nest's call to its body.
//!
//! A function pass must not call a function that it has just defined: the inliner's call graph does
//! not know it. So the call names a declaration, and the body waits as an external function, where
//! no pass deletes it. It has missed the simplification pipeline, and gets a short one here.

use super::rows;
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
    let module = promises.first().map(|(declaration, _)| declaration.function.module());
    for &(declaration, body) in &promises {
        let name = declaration.function.name();
        if let Some(stand_in) = stand_ins::of(declaration.function) {
            declaration.of(stand_in).erase_function();
        }
        declaration.function.value().replace_all_uses_with(body.function.value());
        declaration.erase_function();
        if body.function.value().users().is_empty() {
            body.erase_function();
            continue;
        }
        body.function.rename(&name);
        body.function.make_internal();
        body.forget();
        body.run_passes(SIMPLIFY);
    }
    module.into_iter().for_each(rows::link);
    !promises.is_empty()
}
