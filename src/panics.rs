//! Keeps a panic from reaching the host, which would abort the user's compiler.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::llvm::Module;

thread_local! {
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// Runs `work`, and returns the message of its panic if it has one.
fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    // The library has its own copy of the standard library, so a Rust host keeps its own hook.
    HOOK.call_once(|| {
        panic::set_hook(Box::new(|info| LAST_PANIC.set(info.to_string().replace('\n', " "))));
    });
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| LAST_PANIC.take())
}

/// Runs `work`, and turns a panic into a compiler warning.
pub fn contain<T>(module: Module, place: &str, work: impl FnOnce() -> T) -> Option<T> {
    let warn = |message| {
        module.warn(&format!(
            "ferrite: internal error in {place}; the code stays as it was. \
             Please report this with the preprocessed source: {message}"
        ));
    };
    catch(work).map_err(warn).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_its_message_and_place() {
        let message = catch(|| panic!("broken {}", "invariant")).unwrap_err();
        assert!(message.contains("broken invariant") && message.contains("panics.rs"), "{message}");
        assert_eq!(catch(|| 7), Ok(7));
    }
}
