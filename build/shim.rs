//! Compiles the C++ shim.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::PathBuf;

use crate::llvm::Llvm;
use crate::{output, write};

fn sources() -> Vec<PathBuf> {
    let entries = std::fs::read_dir("cpp-shim").expect("cpp-shim is part of the crate");
    let mut sources: Vec<PathBuf> = entries
        .filter_map(|entry| Some(entry.ok()?.path()))
        .filter(|path| path.extension().is_some_and(|extension| extension == "cpp"))
        .collect();
    sources.sort();
    sources
}

pub fn compile(llvm: &Llvm) -> Result<(), String> {
    // As one unit, since LLVM's headers are most of the work.
    let include = |source: &PathBuf| format!("#include \"{}\"\n", source.display());
    write(&output("shim.cpp"), &sources().iter().map(include).collect::<String>())?;
    let mut shim = cc::Build::new();
    shim.cpp(true)
        .file(output("shim.cpp"))
        .flag("-iquote.")
        .flag("-isystem")
        .flag(llvm.ask("--includedir")?);
    for flag in llvm.ask("--cxxflags")?.split_whitespace().filter(|flag| !flag.starts_with("-I")) {
        shim.flag(flag);
    }
    // Some hosts, rustc among them, have an LLVM without type information to link against.
    shim.flag("-fno-rtti").compile("ferrite-shim");
    weaken_references(llvm)
}

/// Lets a host that lacks some of the shim's symbols load the plugin. See src/llvm/host.rs.
fn weaken_references(llvm: &Llvm) -> Result<(), String> {
    let (archive, list) = (output("libferrite-shim.a"), output("weak-symbols"));
    let options = ["--undefined-only", "--format=just-symbols"].map(OsStr::new);
    let undefined = llvm.run("llvm-nm", &[options[0], options[1], archive.as_os_str()])?;
    let is_llvms = |name: &&str| name.starts_with("LLVM") || name.contains("4llvm");
    let symbols: BTreeSet<&str> = undefined.lines().filter(is_llvms).collect();
    write(&list, &symbols.into_iter().map(|symbol| format!("{symbol}\n")).collect::<String>())?;
    llvm.run("llvm-objcopy", &["--weaken-symbols".as_ref(), list.as_ref(), archive.as_ref()])?;
    Ok(())
}
