//! Ferrite, an LLVM pass plugin: its entry point, and where its passes run.

mod constants;
mod generated;
mod isl;
mod llvm;
mod logging;
mod loops;
mod options;
mod panics;
mod stand_ins;
mod transfers;

use std::ffi::c_char;

use llvm::pipeline::{self, Level, Pass, PassBuilder, Plugin, Point};

struct Ferrite;

impl Plugin for Ferrite {
    fn passes_at(point: Point, level: Level) -> Vec<&'static Pass> {
        if level.speed < 2 || level.size > 0 {
            return Vec::new();
        }
        match point {
            Point::AfterInlining => vec![&constants::EARLY, &loops::CAPTURE],
            Point::OptimizerEarly => vec![&constants::LATE, &transfers::SPLIT, &loops::BIND],
        }
    }

    fn pass_named(name: &str) -> Option<&'static Pass> {
        let all = [
            &loops::OPTIMIZE,
            &loops::PRINT,
            &loops::PRINT_FORWARDING,
            &loops::CAPTURE,
            &loops::BIND,
            &transfers::SPLIT,
            &transfers::PRINT,
            &constants::FORWARD,
        ];
        all.into_iter().find(|pass| pass.name == name)
    }
}

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(&mut PassBuilder),
    before_code_generation: Option<extern "C" fn()>,
}

#[unsafe(export_name = "llvmGetPassPluginInfo")]
extern "C" fn plugin_info() -> PluginInfo {
    logging::start();
    PluginInfo {
        api_version: 2,
        name: c"ferrite".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        register: pipeline::register::<Ferrite>,
        before_code_generation: None,
    }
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
