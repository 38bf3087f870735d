//! Ferrite, an LLVM pass plugin: its entry point, and where its passes run.

mod access_summaries;
mod analysis;
mod constants;
mod contraction;
mod exceptions;
mod fences;
mod generated;
mod guarded_divisions;
mod isl;
mod llvm;
mod logging;
mod loops;
mod opt_out;
mod options;
mod panics;
mod profile;
mod transfers;

use std::ffi::c_char;

use llvm::host;
use llvm::pipeline::{self, Level, Pass, PassBuilder, Plugin, Point};

struct Ferrite;

impl Plugin for Ferrite {
    fn passes_at(point: Point, level: Level) -> Vec<&'static Pass> {
        if level.speed < 2 || level.size > 0 {
            return Vec::new();
        }
        match point {
            Point::Start => vec![&opt_out::MARK],
            Point::AfterInlining => vec![&constants::EARLY, &loops::CAPTURE],
            Point::OptimizerEarly => vec![&constants::LATE, &transfers::SPLIT, &loops::BIND],
            Point::FullLink => vec![&constants::LATE, &transfers::SPLIT, &loops::OPTIMIZE],
            Point::Last => vec![&loops::SCALARIZE, &fences::FENCE],
        }
    }

    fn named_passes() -> Vec<&'static Pass> {
        vec![
            &opt_out::MARK,
            &loops::OPTIMIZE,
            &loops::PRINT,
            &loops::PRINT_FORWARDING,
            &loops::DRAW,
            &loops::CAPTURE,
            &loops::BIND,
            &loops::SCALARIZE,
            &transfers::SPLIT,
            &transfers::PRINT,
            &constants::FORWARD,
            &fences::FENCE,
        ]
    }
}

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(&mut PassBuilder),
    #[cfg(since_llvm_22)]
    before_code_generation: Option<extern "C" fn()>,
}

#[unsafe(export_name = "llvmGetPassPluginInfo")]
extern "C" fn plugin_info() -> PluginInfo {
    host::require_fit();
    host::register_assemblers();
    logging::start();
    PluginInfo {
        api_version: host::PLUGIN_API,
        name: c"ferrite".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        register: pipeline::register::<Ferrite>,
        #[cfg(since_llvm_22)]
        before_code_generation: None,
    }
}

/// Called by the shim, when the library is loaded.
#[unsafe(no_mangle)]
extern "C" fn ferrite_host_fits() -> bool {
    host::mismatch().is_none()
}

/// Called by the shim's parser of `-ferrite-disable`.
#[unsafe(no_mangle)]
extern "C" fn ferrite_feature_names() -> llvm::Text<'static> {
    llvm::Text::new(&options::FEATURE_NAMES)
}

/// Called by the shim's parser of `-ferrite-context`.
#[unsafe(no_mangle)]
extern "C" fn ferrite_is_context(constraints: llvm::Text) -> bool {
    loops::is_context(&constraints.to_owned())
}
