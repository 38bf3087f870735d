//! Marks the functions that a pass has made, so that no pass works on them or reports on them.

use crate::llvm::Function;

const GENERATED: &str = "ferrite-generated";

pub fn mark(function: Function) {
    function.set_setting(GENERATED, "");
}

pub fn is_generated(function: Function) -> bool {
    function.setting(GENERATED).is_some()
}
