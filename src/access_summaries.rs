//! Access summaries: how one pass tells another which bytes a generated function accesses.
//!
//! A summary is a function with the same parameters, which never runs. Its `memset` and `memcpy`
//! calls cover those bytes. The pass that creates a summary also deletes it.

use crate::llvm::{Function, Module};

const SUMMARY: &str = "ferrite-access-summary";

/// Only a module that offloads needs summaries.
pub fn are_wanted(module: Module) -> bool {
    let entry_points = ["kernel", "data_begin_mapper", "data_end_mapper", "data_update_mapper"];
    has_device_images(module)
        || entry_points
            .iter()
            .any(|name| module.function(&format!("__tgt_target_{name}")).is_some())
}

/// Whether it is the host's module of an OpenMP program, and its devices' have been compiled.
pub fn has_device_images(module: Module) -> bool {
    module.has_flag("openmp") && !module.constants_in(c".llvm.offloading").is_empty()
}

pub fn name(function: Function, summary: Function) {
    function.set_setting(SUMMARY, &summary.name());
}

pub fn of(function: Function) -> Option<Function> {
    function.module().function(&function.setting(SUMMARY)?).filter(|found| !found.is_declaration())
}
