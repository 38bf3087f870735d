//! Finds LLVM, compiles the C++ shim and the runtime with it, and links isl.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const LLVM_MAJOR: &str = "22";

/// An `llvm-config` of the right version.
struct LlvmConfig(String);

impl LlvmConfig {
    fn find() -> Result<Self, String> {
        if let Ok(chosen) = std::env::var("LLVM_CONFIG") {
            return Self(chosen).checked();
        }
        Self(format!("llvm-config-{LLVM_MAJOR}")).checked().or_else(|first| {
            Self("llvm-config".into()).checked().map_err(|second| format!("{first}; {second}"))
        })
    }

    fn checked(self) -> Result<Self, String> {
        let version = self.ask("--version")?;
        if version.split('.').next() == Some(LLVM_MAJOR) {
            Ok(self)
        } else {
            Err(format!("`{}` is LLVM {version}", self.0))
        }
    }

    fn ask(&self, flag: &str) -> Result<String, String> {
        match Command::new(&self.0).arg(flag).output() {
            Ok(output) if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
            }
            Ok(_) => Err(format!("`{} {flag}` failed", self.0)),
            Err(error) => Err(format!("cannot run `{}`: {error}", self.0)),
        }
    }
}

fn require(file: &Path) -> Result<(), String> {
    if file.exists() { Ok(()) } else { Err(format!("{} is missing", file.display())) }
}

fn shim_sources() -> Vec<PathBuf> {
    let entries = std::fs::read_dir("cpp-shim").expect("cpp-shim is part of the crate");
    let mut sources: Vec<PathBuf> = entries
        .filter_map(|entry| Some(entry.ok()?.path()))
        .filter(|path| path.extension().is_some_and(|extension| extension == "cpp"))
        .collect();
    sources.sort();
    sources
}

/// Compiles the helpers that the plugin links into the user's modules.
fn compile_runtime(llvm: &LlvmConfig) -> Result<(), String> {
    let clang = Path::new(&llvm.ask("--bindir")?).join("clang");
    require(&clang)?;
    let cargo = |name| std::env::var(name).expect("cargo sets it");
    println!("cargo::rustc-env=FERRITE_TARGET={}", cargo("TARGET"));
    for name in ["rows", "threads", "transfers"] {
        let source = format!("runtime/{name}.c");
        let status = Command::new(&clang)
            .args(["-O2", "-fPIC", "-emit-llvm", "-c", &source, "-target", &cargo("TARGET")])
            // They are vectorized in the user's module, for its target.
            .args(["-fno-vectorize", "-fno-slp-vectorize", "-o"])
            .arg(Path::new(&cargo("OUT_DIR")).join(format!("{name}.bc")))
            .status();
        if !status.is_ok_and(|status| status.success()) {
            return Err(format!("{} cannot compile {source}", clang.display()));
        }
    }
    Ok(())
}

fn build() -> Result<(), String> {
    let llvm = LlvmConfig::find()?;
    let headers = llvm.ask("--includedir")?;
    let libraries = llvm.ask("--libdir")?;
    require(&Path::new(&headers).join("llvm/Plugins/PassPlugin.h"))?;
    require(&Path::new(&libraries).join("libPollyISL.a"))?;

    compile_runtime(&llvm)?;

    let mut shim = cc::Build::new();
    shim.cpp(true).files(shim_sources()).flag("-isystem").flag(&headers);
    for flag in llvm.ask("--cxxflags")?.split_whitespace().filter(|flag| !flag.starts_with("-I")) {
        shim.flag(flag);
    }
    // Some hosts, rustc among them, have an LLVM without type information to link against.
    shim.flag("-fno-rtti").compile("ferrite-shim");

    // libLLVM exports `isl_*` symbols of its own, which would interpose those of a shared libisl.
    println!("cargo::rustc-link-search=native={libraries}");
    println!("cargo::rustc-link-lib=static=PollyISL");
    // See src/isl/arithmetic.rs.
    println!("cargo::rustc-link-arg=-Wl,--wrap=mp_int_gcd");
    Ok(())
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=cpp-shim");
    println!("cargo::rerun-if-changed=runtime");
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    let Err(problem) = build() else { return ExitCode::SUCCESS };
    println!(
        "cargo::error=Ferrite needs LLVM {LLVM_MAJOR}, its clang, its headers and its copy of isl, but {problem}."
    );
    println!(
        "cargo::error=On Debian or Ubuntu: apt-get install clang-{LLVM_MAJOR} llvm-{LLVM_MAJOR}-dev libpolly-{LLVM_MAJOR}-dev"
    );
    println!("cargo::error=For an LLVM elsewhere, set LLVM_CONFIG to its llvm-config.");
    ExitCode::FAILURE
}
