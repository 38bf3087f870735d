//! ScalarEvolution.

use super::{Analyses, Value};

unsafe extern "C" {
    fn ferrite_signed_range(of: Analyses, value: Value, min: &mut i64, max: &mut i64);
}

impl Analyses {
    /// The least and the greatest signed value of an integer of at most 64 bits.
    pub fn signed_range(self, value: Value) -> (i64, i64) {
        assert!(value.ty().integer_bits().is_some_and(|bits| bits <= 64));
        let (mut min, mut max) = (0, 0);
        // SAFETY: just checked.
        unsafe { ferrite_signed_range(self, value, &mut min, &mut max) };
        (min, max)
    }
}
