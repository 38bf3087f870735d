//! Target triples, as LLVM reads them.

use std::ffi::CStr;

use llvm_sys::core::LLVMGetTarget;

use super::{Module, Text, TextSink};

unsafe extern "C" {
    fn ferrite_parse_triple(triple: Text, sink: TextSink);
}

/// One value for all spellings of a target: `arm64-amazon-linux` equals `aarch64-linux-gnu`.
///
/// The parts have LLVM's canonical names, without versions. A part that is left out is empty.
#[derive(PartialEq, Eq)]
pub struct Triple {
    pub architecture: String,
    pub system: String,
    pub environment: String,
}

impl Triple {
    pub(super) fn parse(triple: &str) -> Self {
        // SAFETY: the string is only read.
        let parts =
            TextSink::collect(|sink| unsafe { ferrite_parse_triple(Text::new(triple), sink) });
        let [architecture, system, mut environment] = parts.try_into().expect("it has three parts");
        // Red Hat, SUSE and Amazon name none, and clang then takes glibc. MIPS64 and LoongArch have
        // a second name for their default ABI.
        if system == "linux" && matches!(&*environment, "" | "unknown" | "gnuabi64" | "gnuf64") {
            environment = "gnu".into();
        }
        Self { architecture, system, environment }
    }
}

impl Module {
    pub fn triple(self) -> Triple {
        // SAFETY: the module owns the string, which is only read.
        Triple::parse(&unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy())
    }
}
