//! A copy of a function, from which it can be put back as it was.

use std::ffi::c_void;

use super::{Analyses, Function};

unsafe extern "C" {
    fn ferrite_take_snapshot(function: Function) -> *mut c_void;
    fn ferrite_restore_snapshot(of: Analyses, snapshot: *mut c_void);
    fn ferrite_drop_snapshot(snapshot: *mut c_void);
}

/// While it lives, the pass may erase no function or global that is older than it.
pub struct Snapshot {
    of: Analyses,
    raw: *mut c_void,
}

impl Snapshot {
    pub fn take(of: Analyses) -> Self {
        assert!(!of.function.is_declaration());
        // SAFETY: the function has a body.
        Self { of, raw: unsafe { ferrite_take_snapshot(of.function) } }
    }

    /// Also erases what the module has gained since. No handle into the function may be used again.
    pub fn restore(self) {
        // SAFETY: the snapshot is of this function, and is used once.
        unsafe { ferrite_restore_snapshot(self.of, self.raw) }
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        // SAFETY: this is its only owner.
        unsafe { ferrite_drop_snapshot(self.raw) }
    }
}
