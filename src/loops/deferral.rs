//! Puts off the capture in a function that may yet be inlined into one that is compiled otherwise.
//!
//! A new version keeps the target of the function that it was made in. Captured early, a helper of
//! a `target("fma")` function would neither use that target's vectors, nor fuse as `-O3` does. It
//! would also leave its caller's section.

use crate::llvm::{Analyses, Function};

const DEFERRED: &str = "ferrite-deferred";

/// Returns whether the function's nests are left until inlining is over.
pub fn defer(analyses: Analyses) -> bool {
    let function = analyses.function;
    let defers = !analyses.loops().children(None).is_empty() && has_foreign_caller(function);
    if defers {
        function.set_setting(DEFERRED, "");
    }
    defers
}

/// Returns whether the function was deferred, and forgets that.
pub fn resume(function: Function) -> bool {
    let was_deferred = function.setting(DEFERRED).is_some();
    if was_deferred {
        function.remove_setting(DEFERRED);
    }
    was_deferred && !function.is_declaration()
}

fn has_foreign_caller(function: Function) -> bool {
    let manner = |function: Function| (function.setting("target-features"), function.section());
    let own = manner(function);
    function.inliners().into_iter().any(|caller| manner(caller) != own)
}
