//! Keeps a panic from reaching the host, which would abort the user's compiler, and from leaving a
//! function half changed.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::llvm::{self, Analyses, Module, Snapshot};

thread_local! {
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// The state that a function returns to if a pass fails.
pub struct Checkpoint {
    analyses: Analyses,
    snapshot: RefCell<Option<Snapshot>>,
}

impl Checkpoint {
    /// Comes before each change. Most functions have none, and are never copied.
    pub fn save(&self) {
        self.snapshot.borrow_mut().get_or_insert_with(|| Snapshot::take(self.analyses));
    }

    pub fn is_saved(&self) -> bool {
        self.snapshot.borrow().is_some()
    }

    /// Takes all changes back. No handle into the function may be used again.
    pub fn undo(&self) {
        self.snapshot.take().into_iter().for_each(Snapshot::restore);
    }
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

fn warn(module: Module, what: &str, message: &str) {
    module.warn(&format!(
        "ferrite: internal error in {what}. Please report it to Ferrite's issue tracker, with the \
         command line, the preprocessed source (-E), and this: version {}, {message}",
        env!("CARGO_PKG_VERSION")
    ));
}

/// Runs `work`, and turns a panic into a compiler warning.
pub fn contain<T>(module: Module, pass: &str, work: impl FnOnce() -> T) -> Option<T> {
    catch(work).map_err(|message| warn(module, pass, &message)).ok()
}

/// The same for work on one function, which a panic leaves as it was.
pub fn transact<T>(
    analyses: Analyses,
    pass: &str,
    work: impl FnOnce(&Checkpoint) -> T,
) -> Option<T> {
    let checkpoint = Checkpoint { analyses, snapshot: RefCell::default() };
    let outcome = catch(|| {
        let result = work(&checkpoint);
        let has_changed = checkpoint.is_saved();
        assert!(!(has_changed && llvm::options::test_panic()), "-ferrite-test-panic was given");
        result
    });
    let recover = |message: String| {
        checkpoint.undo();
        let what = format!("{pass}, so function '{}' stays as it was", analyses.function.name());
        warn(analyses.function.module(), &what, &message);
    };
    outcome.map_err(recover).ok()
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
