//! How one pass tells another which bytes a function that it made will touch.
//!
//! The function names a *stand-in*: one with the same parameters, which never runs, and whose plain
//! `memset` and `memcpy` calls cover those bytes. Whoever made both deletes it again.

use crate::llvm::{Function, Module};

const STAND_IN: &str = "ferrite-stand-in";

/// Only a module that offloads has a use for them.
pub fn are_wanted(module: Module) -> bool {
    let entry_points = ["kernel", "data_begin_mapper", "data_end_mapper", "data_update_mapper"];
    entry_points.iter().any(|name| module.function(&format!("__tgt_target_{name}")).is_some())
}

pub fn name(function: Function, stand_in: Function) {
    function.set_setting(STAND_IN, &stand_in.name());
}

pub fn of(function: Function) -> Option<Function> {
    function.module().function(&function.setting(STAND_IN)?).filter(|found| !found.is_declaration())
}
