//! Keeps one copy of the new functions that are the same: in a module, and in a link.
//!
//! Those of an inline function cannot join its comdat, since it may have been inlined elsewhere, and
//! another object may have optimized it otherwise. Each gets a comdat of its own, under a name that
//! holds the hash of its code.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use itertools::Itertools;

use crate::fences;
use crate::generated::{self, is_generated};
use crate::llvm::{Analyses, Function};

/// The digits of the hash that a name holds.
const DIGITS: usize = 24;

/// Callees come before their callers, which can be the same only once those are shared.
pub fn share(functions: &[Analyses]) {
    // The helpers from `runtime/` have other names.
    let is_new = |each: &&Analyses| {
        let own = each.function;
        is_generated(own)
            && own.is_internal()
            && !own.is_declaration()
            && own.name().contains(".ferrite")
    };
    let new = Vec::from_iter(functions.iter().filter(is_new));
    let size = |function: Function| function.instructions().count();
    let alike = new.iter().map(|each| size(each.function)).counts();
    let mut firsts = HashMap::<String, Function>::new();
    for analyses in new {
        let function = analyses.function;
        let may_link =
            generated::take_has_copies(function) && analyses.target().triple.system == "linux";
        // A sanitizer's report would cite the lines of another nest.
        let may_merge = alike[&size(function)] > 1 && !generated::is_sanitized(function);
        if may_link {
            fences::save_registers(*analyses);
        } else if !may_merge {
            continue;
        }
        let fingerprint = function.fingerprint();
        let name = format!("{}.{}", function.name(), &fingerprint.hash[..DIGITS]);
        match firsts.entry(fingerprint.hash) {
            Entry::Occupied(first) if may_merge => {
                function.value().replace_all_uses_with(first.get().value());
                analyses.erase_function();
            }
            entry => {
                entry.or_insert(function);
                if may_link && fingerprint.is_portable {
                    function.rename(&name);
                    function.link_once();
                }
            }
        }
    }
}
