//! The LLVM that the plugin is built for, as its `llvm-config` describes it.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const SERVED: RangeInclusive<u32> = 19..=22;

pub struct Llvm {
    config: String,
    pub major: u32,
}

impl Llvm {
    pub fn find() -> Result<Self, String> {
        if let Ok(chosen) = std::env::var("LLVM_CONFIG") {
            return Self::of(chosen);
        }
        Self::of(format!("llvm-config-{}", SERVED.end())).or_else(|first| {
            Self::of("llvm-config".into()).map_err(|second| format!("{first}; {second}"))
        })
    }

    fn of(config: String) -> Result<Self, String> {
        let mut llvm = Self { config, major: 0 };
        let version = llvm.ask("--version")?;
        let major = version.split('.').next().and_then(|major| major.parse().ok());
        llvm.major = major
            .filter(|major| SERVED.contains(major))
            .ok_or(format!("`{}` is LLVM {version}", llvm.config))?;
        llvm.file("--includedir", "llvm/Passes/PassBuilder.h")?;
        llvm.file("--bindir", "clang")?;
        Ok(llvm)
    }

    pub fn ask(&self, flag: &str) -> Result<String, String> {
        match Command::new(&self.config).arg(flag).output() {
            Ok(output) if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
            }
            Ok(_) => Err(format!("`{} {flag}` failed", self.config)),
            Err(error) => Err(format!("cannot run `{}`: {error}", self.config)),
        }
    }

    fn file(&self, folder: &str, name: &str) -> Result<PathBuf, String> {
        let file = Path::new(&self.ask(folder)?).join(name);
        if file.exists() { Ok(file) } else { Err(format!("{} is missing", file.display())) }
    }

    /// Runs one of its programs, and returns what that prints.
    pub fn run(&self, tool: &str, arguments: &[&OsStr]) -> Result<String, String> {
        let path = self.file("--bindir", tool)?;
        match Command::new(&path).args(arguments).stderr(Stdio::inherit()).output() {
            Ok(output) if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).into())
            }
            _ => Err(format!("{} failed", path.display())),
        }
    }
}

/// The lines of the error, if there is no such LLVM.
pub fn advice(problem: &str) -> String {
    format!(
        "Ferrite needs LLVM {} to {}, with its headers and its clang, but {problem}.\n\
         `make` says what to install on this system. For an LLVM elsewhere, set LLVM_CONFIG to its \
         llvm-config.",
        SERVED.start(),
        SERVED.end()
    )
}
