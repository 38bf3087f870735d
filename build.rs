//! Finds LLVM, compiles the C++ shim and the runtime with it, and links isl.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

const LLVM_MAJOR: &str = if cfg!(feature = "llvm19") { "19" } else { "22" };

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

/// Runs one of LLVM's programs, and returns what it prints.
fn run(llvm: &LlvmConfig, tool: &str, arguments: &[&OsStr]) -> Result<String, String> {
    let path = Path::new(&llvm.ask("--bindir")?).join(tool);
    require(&path)?;
    match Command::new(&path).args(arguments).stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        _ => Err(format!("{} failed", path.display())),
    }
}

fn cargo(variable: &str) -> String {
    std::env::var(variable).expect("cargo sets it")
}

fn output(name: &str) -> PathBuf {
    Path::new(&cargo("OUT_DIR")).join(name)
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

/// The plugin's own target. Rust adds extensions to RISC-V's name, as in `riscv64gc`, and LLVM does not.
fn llvm_triple() -> String {
    let (target, architecture) = (cargo("TARGET"), cargo("CARGO_CFG_TARGET_ARCH"));
    match target.split_once('-') {
        Some((_, rest)) if architecture.starts_with("riscv") => format!("{architecture}-{rest}"),
        _ => target,
    }
}

/// Compiles the helpers that the plugin links into the user's modules.
fn compile_runtime(llvm: &LlvmConfig) -> Result<(), String> {
    let target = llvm_triple();
    println!("cargo::rustc-env=FERRITE_TARGET={target}");
    let own = ["residency", "rows", "scratch", "threads", "transfers"]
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
        run(llvm, "clang", &arguments)?;
    }
    Ok(())
}

fn compile_shim(llvm: &LlvmConfig) -> Result<(), String> {
    // As one unit, since LLVM's headers are most of the work.
    let include = |source: &PathBuf| format!("#include \"{}\"\n", source.display());
    write(&output("shim.cpp"), &shim_sources().iter().map(include).collect::<String>())?;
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
    Ok(())
}

/// Lets a host that lacks some of the shim's symbols load the plugin. See src/llvm/host.rs.
fn weaken_references(llvm: &LlvmConfig) -> Result<(), String> {
    let (archive, list) = (output("libferrite-shim.a"), output("weak-symbols"));
    let options = ["--undefined-only", "--format=just-symbols"].map(OsStr::new);
    let undefined = run(llvm, "llvm-nm", &[options[0], options[1], archive.as_os_str()])?;
    let is_llvms = |name: &&str| name.starts_with("LLVM") || name.contains("4llvm");
    let symbols: BTreeSet<&str> = undefined.lines().filter(is_llvms).collect();
    write(&list, &symbols.into_iter().map(|symbol| format!("{symbol}\n")).collect::<String>())?;
    run(llvm, "llvm-objcopy", &["--weaken-symbols".as_ref(), list.as_ref(), archive.as_ref()])?;
    Ok(())
}

fn write(file: &Path, text: &str) -> Result<(), String> {
    std::fs::write(file, text).map_err(|error| format!("cannot write {}: {error}", file.display()))
}

fn build() -> Result<(), String> {
    let llvm = LlvmConfig::find()?;
    let libraries = llvm.ask("--libdir")?;
    require(&Path::new(&llvm.ask("--includedir")?).join("llvm/Passes/PassBuilder.h"))?;
    require(&Path::new(&libraries).join("libPollyISL.a"))?;
    println!("cargo::rustc-env=FERRITE_LLVM={LLVM_MAJOR}");

    compile_runtime(&llvm)?;
    // Clippy links nothing, so it needs no shim.
    if cfg!(clippy) {
        return write(&output("weak-symbols"), "");
    }
    compile_shim(&llvm)?;
    weaken_references(&llvm)?;

    // libLLVM exports `isl_*` symbols of its own, which would interpose those of a shared libisl.
    println!("cargo::rustc-link-search=native={libraries}");
    println!("cargo::rustc-link-lib=static=PollyISL");
    // See arithmetic.rs and coalescing.rs in src/isl.
    for wrapped in ["mp_int_gcd", "isl_map_coalesce", "isl_set_coalesce"] {
        println!("cargo::rustc-link-arg=-Wl,--wrap={wrapped}");
    }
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
