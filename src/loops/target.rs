//! Describes a function's target for the loop optimizer.

use crate::llvm::{Analyses, Function, Instruction, Module, Target, Type};
use crate::loops::ir::{Extension, Machine};
use crate::loops::rejection::{Reason, Result};
use crate::loops::{emit, sanitizers};
use crate::options::{Feature, Options};

/// Prefixes of the architectures that can compile any new code.
const PROCESSORS: [&str; 7] =
    ["x86_64", "aarch64", "loongarch64", "mips64", "powerpc64", "riscv64", "s390x"];

pub fn machine(analyses: Analyses) -> Result<Machine> {
    let (function, target) = (analyses.function, analyses.target());
    check_target(function, &target)?;
    if function.has_attribute("strictfp") {
        return Err(Reason::StrictFloatingPoint.into());
    }
    let is_x86 = target.architecture() == "x86_64";
    let preferred = target.preferred_vector_bits / 8;
    // Intel's preference for 256 bits suits short loops, not kernels. The user's own holds.
    let widens =
        target.has_x86_feature("avx512f") && function.setting("prefer-vector-width").is_none();
    let has_vectors = preferred >= 16 && !function.has_attribute("noimplicitfloat");
    let is_linux = target.triple.system == "linux";
    let knows_errno = is_linux
        && target.triple.environment != "android"
        && !function.module().shadows("__errno_location");
    let module = function.module();
    Ok(Machine {
        extension: None,
        vector_bytes: if !has_vectors {
            0
        } else if widens {
            64
        } else {
            preferred.min(64)
        },
        loop_vector_bytes: preferred,
        vector_registers: target.vector_registers,
        masked_bytes: [("avx512bw", 1), ("avx", 4)]
            .into_iter()
            .find_map(|(feature, bytes)| target.has_x86_feature(feature).then_some(bytes)),
        fuses: target.fuses == Some(true),
        knows_errno,
        has_silent_addend: is_x86 && target.fuses == Some(true),
        has_scratch: is_linux
            && is_hosted(function)
            && !module.is_tiny()
            && emit::can_claim(module),
        is_sanitized: sanitizers::tests_accesses(function),
    })
}

fn is_hosted(function: Function) -> bool {
    function.setting("no-builtins").is_none() && !function.module().is_for_kernel()
}

/// Those that copies of some instructions may be compiled for, from the narrowest.
pub fn extensions(
    analyses: Analyses,
    options: &Options,
    instructions: impl Iterator<Item = Instruction>,
) -> Vec<Extension> {
    let (function, target) = (analyses.function, analyses.target());
    if !options.allows(Feature::Dispatch)
        || target.architecture() != "x86_64"
        || target.triple.system != "linux"
        || !is_hosted(function)
        || function.has_attribute("noimplicitfloat")
        || !emit::can_dispatch(function.module())
        || Extension::Avx512.features().iter().any(|name| target.overrides_x86_feature(name))
    {
        return Vec::new();
    }
    // The registers that carry a wide vector to another function depend on the target.
    let passes_vectors = instructions
        .flat_map(|each| each.operands().into_iter().chain([each.value()]))
        .any(|each| has_wide_vector(function.module(), each.ty()));
    let listed = function.setting("target-features").unwrap_or_default();
    let widest = function.setting("prefer-vector-width").and_then(|bits| bits.parse::<u32>().ok());
    let is_open = |&(extension, name, bits): &(Extension, &str, u32)| {
        let mut refused = listed.split(',').filter_map(|each| each.strip_prefix('-'));
        let would_fuse = extension == Extension::Avx512
            && target.fuses != Some(true)
            && analyses.fuses_unflagged();
        !target.has_x86_feature(name)
            && !refused.any(|each| extension.features().contains(&each))
            && widest.is_none_or(|widest| widest >= bits)
            && !would_fuse
            && !passes_vectors
    };
    let all = [(Extension::Avx2, "avx2", 256), (Extension::Avx512, "avx512f", 512)];
    all.into_iter().filter(is_open).map(|(extension, ..)| extension).collect()
}

/// Each lane is passed in a byte at least.
fn has_wide_vector(module: Module, ty: Type) -> bool {
    ty.lanes().is_some_and(|lanes| lanes > 16 || module.size_of(ty) > 16)
        || ty.fields().is_some_and(|all| all.into_iter().any(|own| has_wide_vector(module, own)))
}

fn check_target(function: Function, target: &Target) -> Result<()> {
    let is_one_of =
        |names: &[&str]| names.iter().any(|name| target.architecture().starts_with(name));
    // IR that names no target is for the host.
    let is_known = is_one_of(&PROCESSORS) || target.architecture().is_empty();
    if !is_known || function.module().pointer_bytes() != 8 {
        return Err(Reason::UnsupportedTarget.into());
    }
    // These always have vectors, except in such code as a kernel's, where calls follow other rules.
    let lacks_vectors = is_one_of(&PROCESSORS[..2]) && target.preferred_vector_bits < 128;
    let uses_sme = function.settings().iter().any(|(key, _)| key.starts_with("aarch64_"));
    // `__morestack` keeps neither vector arguments nor the registers that new code promises to.
    if lacks_vectors || uses_sme || function.setting("split-stack").is_some() {
        return Err(Reason::RestrictedRegisters.into());
    }
    Ok(())
}
