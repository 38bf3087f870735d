//! Telling that two functions are the same, and having the linker keep one.

use super::{Function, TextSink};

unsafe extern "C" {
    fn ferrite_fingerprint(function: Function, sink: TextSink) -> bool;
    fn ferrite_has_copies(function: Function) -> bool;
    fn ferrite_link_once(function: Function);
}

pub struct Fingerprint {
    /// Of all but the function's names and its debug information, in hexadecimal digits.
    pub hash: String,
    /// Whether it means the same in any module.
    pub is_portable: bool,
}

impl Function {
    pub fn fingerprint(self) -> Fingerprint {
        assert!(!self.is_declaration());
        let mut is_portable = false;
        let hash = TextSink::collect(|sink| {
            // SAFETY: the function has a body.
            is_portable = unsafe { ferrite_fingerprint(self, sink) };
        });
        Fingerprint { hash: hash.concat(), is_portable }
    }

    /// Whether other objects may have it too, as with an inline function or a template.
    pub fn has_copies(self) -> bool {
        // SAFETY: the handle is a function.
        unsafe { ferrite_has_copies(self) }
    }

    /// Has the linker keep one of the functions with its name. The object format must have comdats.
    pub fn link_once(self) {
        assert!(!self.is_declaration());
        // SAFETY: the function has a body.
        unsafe { ferrite_link_once(self) }
    }
}
