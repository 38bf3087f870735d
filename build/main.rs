//! Finds LLVM, and compiles what is not Rust: the runtime, the C++ shim and isl.

mod isl;
mod llvm;
mod runtime;
mod shim;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use llvm::Llvm;

fn cargo(variable: &str) -> String {
    std::env::var(variable).expect("cargo sets it")
}

fn output(name: &str) -> PathBuf {
    Path::new(&cargo("OUT_DIR")).join(name)
}

fn write(file: &Path, text: &str) -> Result<(), String> {
    std::fs::create_dir_all(file.parent().expect("it is in a folder"))
        .and_then(|()| std::fs::write(file, text))
        .map_err(|error| format!("cannot write {}: {error}", file.display()))
}

fn build() -> Result<(), String> {
    let llvm = Llvm::find().map_err(|problem| llvm::advice(&problem))?;
    println!("cargo::rustc-env=FERRITE_LLVM={}", llvm.major);
    if llvm.major >= 22 {
        println!("cargo::rustc-cfg=since_llvm_22");
    }
    // Only the unit tests link libLLVM.
    println!("cargo::rustc-link-search=native={}", llvm.ask("--libdir")?.trim());
    runtime::compile(&llvm)?;
    // Clippy links nothing.
    if cfg!(clippy) {
        return write(&output("weak-symbols"), "");
    }
    std::thread::scope(|scope| {
        let isl = scope.spawn(isl::link);
        shim::compile(&llvm).and(isl.join().expect("it has not panicked"))
    })
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=cpp-shim");
    println!("cargo::rerun-if-changed=runtime");
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    println!("cargo::rustc-check-cfg=cfg(since_llvm_22)");
    let Err(problem) = build() else { return ExitCode::SUCCESS };
    problem.lines().for_each(|line| println!("cargo::error={line}"));
    ExitCode::FAILURE
}
