//! Alias analysis.

use super::{Analyses, Value};

unsafe extern "C" {
    fn ferrite_objects_disjoint(of: Analyses, a: Value, b: Value) -> bool;
}

impl Analyses {
    /// Whether no access through one pointer, at any offset, meets an access through the other.
    ///
    /// No metadata enters the query: a `noalias` scope speaks of one iteration only.
    pub fn objects_disjoint(self, a: Value, b: Value) -> bool {
        assert!(a.ty().address_space().is_some() && b.ty().address_space().is_some());
        // SAFETY: both values are pointers.
        unsafe { ferrite_objects_disjoint(self, a, b) }
    }
}
