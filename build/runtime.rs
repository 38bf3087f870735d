//! Compiles the helpers that the plugin links into the user's modules.

use std::ffi::OsStr;

use crate::llvm::Llvm;
use crate::{cargo, output};

/// The plugin's own target. Rust adds extensions to RISC-V's name, as in `riscv64gc`, and LLVM does not.
fn llvm_triple() -> String {
    let (target, architecture) = (cargo("TARGET"), cargo("CARGO_CFG_TARGET_ARCH"));
    match target.split_once('-') {
        Some((_, rest)) if architecture.starts_with("riscv") => format!("{architecture}-{rest}"),
        _ => target,
    }
}

pub fn compile(llvm: &Llvm) -> Result<(), String> {
    let target = llvm_triple();
    println!("cargo::rustc-env=FERRITE_TARGET={target}");
    let own = ["profile", "residency", "rows", "scratch", "threads", "transfers"]
        .map(|name| (name, name.to_owned(), target.clone()));
    // It needs no C library, and so serves cross-compilers too.
    let foreign = ["x86_64", "aarch64"]
        .map(|cpu| ("scratch", format!("scratch-{cpu}"), format!("{cpu}-linux-gnu")));
    let processor = ("processor", "processor-x86_64".into(), "x86_64-linux-gnu".into());
    for (name, result, target) in own.into_iter().chain(foreign).chain([processor]) {
        let (source, bitcode) = (format!("runtime/{name}.c"), output(&format!("{result}.bc")));
        // Each user's module compiles them again, and those for offloading are long and seldom hot.
        let level = if ["residency", "transfers"].contains(&name) { "-Oz" } else { "-O2" };
        let flags = [level, "-fPIC", "-emit-llvm", "-c", &source, "-target", &target];
        let freestanding = ["-ffreestanding", "-nostdlibinc"].into_iter();
        let flags = flags
            .into_iter()
            .chain(freestanding.filter(|_| ["processor", "rows", "scratch"].contains(&name)));
        // They are vectorized in the user's module, for its target.
        let flags = flags.chain(["-fno-vectorize", "-fno-slp-vectorize", "-o"]);
        let arguments: Vec<&OsStr> = flags.map(OsStr::new).chain([bitcode.as_os_str()]).collect();
        llvm.run("clang", &arguments)?;
    }
    Ok(())
}
