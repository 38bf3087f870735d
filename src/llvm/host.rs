//! Whether the process that has loaded the plugin has the LLVM that it was built for.
//!
//! `build/shim.rs` makes the shim's references to LLVM weak. So the plugin loads into a host of any
//! version, and can say what is wrong. Nothing may call the shim until `mismatch` has found nothing.

use std::ffi::{CStr, c_void};
use std::sync::{LazyLock, Once};

use super::c_string;

/// The major version that the shim was compiled against.
const BUILT_FOR: &str = env!("FERRITE_LLVM");
const WEAK_SYMBOLS: &str = include_str!(concat!(env!("OUT_DIR"), "/weak-symbols"));
/// The first version that can tell its own.
const FIRST_TO_TELL: u32 = 16;

/// Of the `PassPluginLibraryInfo` that such a host expects.
pub const PLUGIN_API: u32 = if cfg!(since_llvm_22) { 2 } else { 1 };

fn lookup(symbol: &CStr) -> Option<*mut c_void> {
    // SAFETY: the name is a C string, and the search is the one that bound the references.
    Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr()) }).filter(|at| !at.is_null())
}

fn major_version() -> Option<u32> {
    type GetVersion = extern "C" fn(&mut u32, &mut u32, &mut u32);
    // SAFETY: that is the function's type in every version that has it.
    let get = unsafe { std::mem::transmute::<*mut c_void, GetVersion>(lookup(c"LLVMGetVersion")?) };
    let mut major = 0;
    get(&mut major, &mut 0, &mut 0);
    Some(major)
}

/// Lets the host compile inline assembly, which flang does not prepare for.
pub fn register_assemblers() {
    static ONCE: Once = Once::new();
    let names = [c"LLVMInitializeX86AsmParser", c"LLVMInitializeAArch64AsmParser"];
    ONCE.call_once(|| {
        for register in names.into_iter().filter_map(lookup) {
            // SAFETY: that is their type. They may be called more than once.
            let register = unsafe { std::mem::transmute::<*mut c_void, extern "C" fn()>(register) };
            register();
        }
    });
}

pub fn mismatch() -> Option<&'static str> {
    static FOUND: LazyLock<Option<String>> = LazyLock::new(|| {
        let host = major_version()
            .map_or(format!("older than {FIRST_TO_TELL}"), |major| major.to_string());
        if host != BUILT_FOR {
            return Some(format!(
                "this plugin was built for LLVM {BUILT_FOR}, but the host's LLVM is {host}. Use a \
                 compiler of LLVM {BUILT_FOR}, or a build of Ferrite for the host's (19 to 22)"
            ));
        }
        let missing = WEAK_SYMBOLS.lines().find(|symbol| lookup(&c_string(symbol)).is_none())?;
        Some(format!(
            "the host's LLVM {BUILT_FOR} does not export {missing}. Build Ferrite against that \
             LLVM, by setting LLVM_CONFIG"
        ))
    });
    FOUND.as_deref()
}

/// Ends a host that does not fit. Returning would not do: even the size of the entry point's result
/// differs between versions.
pub fn require_fit() {
    let Some(problem) = mismatch() else { return };
    eprintln!("ferrite: error: {problem}.");
    // As after any fatal error, `llvm::sys::RunInterruptHandlers` removes unfinished output files.
    if let Some(clean_up) = lookup(c"_ZN4llvm3sys20RunInterruptHandlersEv") {
        // SAFETY: its name gives its type.
        let clean_up = unsafe { std::mem::transmute::<*mut c_void, extern "C" fn()>(clean_up) };
        clean_up();
    }
    // SAFETY: it runs no destructor, so the host's other threads see nothing half destroyed.
    unsafe { libc::_exit(1) }
}
