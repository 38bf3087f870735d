//! The functions that a pass adds to a module: their mark, and how they are compiled.

use std::collections::{BTreeSet, HashSet};

use crate::llvm::{Function, Module, Type};

const GENERATED: &str = "ferrite-generated";

/// On one that other objects may have too, since it stems from an inline function or a template.
const HAS_COPIES: &str = "ferrite-has-copies";

/// LLVM's attributes that say how to compile a function, and not what it does.
const INHERITED: [&str; 26] = [
    "disable_sanitizer_instrumentation",
    "fn_ret_thunk_extern",
    "nocf_check",
    "noimplicitfloat",
    "noprofile",
    "noredzone",
    "nosanitize_bounds",
    "nosanitize_coverage",
    "null_pointer_is_valid",
    "safestack",
    "sanitize_address",
    "sanitize_alloc_token",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_memtag",
    "sanitize_numerical_stability",
    "sanitize_thread",
    "sanitize_type",
    "shadowcallstack",
    "skipprofile",
    "speculative_load_hardening",
    "ssp",
    "sspreq",
    "sspstrong",
    "uwtable",
    "vscale_range",
];

/// Those whose values may differ between callers. A helper keeps its own.
const WITH_ARGUMENT: [&str; 2] = ["uwtable", "vscale_range"];

const FEATURES: &str = "target-features";

/// On a function that has more features than the build: those of the build.
const OWN_FEATURES: &str = "ferrite-own-features";

/// Prefixes of the settings that are about the parent's own calls, frame and identity.
const NOT_INHERITED: [&str; 11] = [
    "aarch64_",
    "alloc-",
    "dontcall-",
    "function-instrument",
    "instrument-function-",
    "interrupt",
    "kernel",
    "modular-format",
    "no_caller_saved_registers",
    "warn-stack-size",
    "_ZGV",
];

/// No pass works on a marked function, or reports on it.
pub fn mark(function: Function) {
    function.set_setting(GENERATED, "");
}

pub fn is_generated(function: Function) -> bool {
    function.setting(GENERATED).is_some()
}

pub fn is_sanitized(function: Function) -> bool {
    INHERITED.into_iter().any(|name| name.starts_with("sanitize_") && function.has_attribute(name))
}

/// Copies the attributes that say how to compile a function.
pub fn inherit(function: Function, parent: Function) {
    INHERITED.into_iter().for_each(|name| function.inherit_attribute(parent, name));
    inherited_settings(parent).for_each(|(key, value)| function.set_setting(&key, &value));
    function.set_section(&parent.section());
    if parent.has_copies() {
        function.set_setting(HAS_COPIES, "");
    }
}

/// Returns whether other objects may have it too, and forgets that.
pub fn take_has_copies(function: Function) -> bool {
    function.setting(HAS_COPIES).inspect(|_| function.remove_setting(HAS_COPIES)).is_some()
}

/// The helpers that it calls do not get them.
pub fn add_features(function: Function, names: &[&str]) {
    let own = function.setting(FEATURES).unwrap_or_default();
    let added = names.iter().map(|name| format!("+{name}"));
    let all = own.split_terminator(',').map(str::to_owned).chain(added);
    function.set_setting(FEATURES, &all.collect::<Vec<_>>().join(","));
    function.set_setting(OWN_FEATURES, &own);
}

fn inherited_settings(parent: Function) -> impl Iterator<Item = (String, String)> {
    let is_inherited = |key: &str| !NOT_INHERITED.iter().any(|prefix| key.starts_with(prefix));
    parent.settings().into_iter().filter(move |(key, _)| is_inherited(key))
}

/// Gives helpers from `runtime/` what all their callers have: hardening, reserved registers and the
/// like. One caller's larger instruction set must not reach the others. No sanitizer looks at them.
pub fn adapt(helpers: &[Function]) {
    let calls = helpers.iter().flat_map(|helper| helper.value().users());
    let callers: HashSet<Function> =
        calls.map(|call| call.block().function()).filter(|each| !helpers.contains(each)).collect();
    let Some(&any) = callers.iter().next() else { return };
    let all_have = |name: &&str| callers.iter().all(|caller| caller.has_attribute(name));
    let attributes: Vec<&str> = INHERITED
        .into_iter()
        .filter(|name| !name.starts_with("sanitize_") && !WITH_ARGUMENT.contains(name))
        .filter(all_have)
        .collect();
    let mut settings: Vec<(String, String)> = inherited_settings(any).collect();
    settings.retain(|(key, value)| {
        !key.starts_with("ferrite-")
            && key != FEATURES
            && callers.iter().all(|caller| caller.setting(key).as_ref() == Some(value))
    });
    // Arm's outlined atomics are calls into libgcc, which the program may lack.
    let features = shared_features(&callers).map(|list| list.replace("+outline-", "-outline-"));
    settings.extend(features.map(|list| (FEATURES.to_owned(), list)));
    for helper in helpers {
        attributes.iter().for_each(|name| helper.add_attribute(name));
        settings.iter().for_each(|(key, value)| helper.set_setting(key, value));
    }
}

/// The features that all callers enable, followed by those that any caller disables.
fn shared_features(callers: &HashSet<Function>) -> Option<String> {
    let list = |caller: &Function| caller.setting(OWN_FEATURES).or(caller.setting(FEATURES));
    let lists: HashSet<String> = callers.iter().map(list).collect::<Option<_>>()?;
    let all_have = |feature| lists.iter().all(|list| list.split(',').any(|each| each == feature));
    let features: BTreeSet<&str> =
        lists.iter().flat_map(|list| list.split_terminator(',')).collect();
    let shared = features.into_iter().filter(|&each| each.starts_with('-') || all_have(each));
    Some(shared.collect::<Vec<_>>().join(","))
}

/// A struct that starts with these fields. x86-64 would return a third floating-point number on the x87
/// stack, which is slow and raises `invalid` for a signalling NaN. Padding sends all through memory.
pub fn result_type(module: Module, mut fields: Vec<Type>) -> Type {
    if fields.iter().filter(|each| each.is_floating_point()).count() > 2 {
        fields.push(module.integer_type(64).array(3));
    }
    module.struct_type(&fields)
}
