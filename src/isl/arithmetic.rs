//! Counts isl's arithmetic on large numbers.
//!
//! isl's own quota counts a pivot as one operation, however long its numbers have grown. A subscript
//! such as `(17 * i + 100 * n) % 251` then takes minutes within the quota. Nearly all of that time
//! follows the greatest common divisors, so the linker routes those through here.

use std::cell::Cell;
use std::ffi::c_int;

use super::Raw;

unsafe extern "C" {
    fn __real_isl_mp_int_gcd(a: Raw, b: Raw, result: Raw) -> c_int;
    fn isl_mp_int_count_bits(number: Raw) -> c_int;
    fn isl_ctx_abort(context: Raw);
}

thread_local! {
    /// This thread's newest context, and the work that it has left.
    static METERED: Cell<Option<(Raw, u64)>> = const { Cell::new(None) };
}

/// While it lives, this thread's arithmetic is charged to one context. Meters nest.
pub struct Meter {
    outer: Option<(Raw, u64)>,
}

impl Meter {
    /// # Safety
    /// The context is not freed before the meter is dropped, unless isl is not used in between.
    pub unsafe fn start(context: Raw, quota: u64) -> Self {
        Self { outer: METERED.replace(Some((context, quota))) }
    }

    /// For the newest meter.
    pub fn left(&self) -> u64 {
        METERED.get().map_or(0, |(_, left)| left)
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        METERED.set(self.outer);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_mp_int_gcd(a: Raw, b: Raw, result: Raw) -> c_int {
    // SAFETY: isl passes valid numbers, and a metered context is alive.
    unsafe {
        if let Some((context, left)) = METERED.get() {
            let [a, b] = [a, b].map(|number| isl_mp_int_count_bits(number) as u64 / 32 + 1);
            METERED.set(Some((context, left.saturating_sub(a.max(b).pow(2)))));
            if left == 0 {
                isl_ctx_abort(context);
            }
        }
        __real_isl_mp_int_gcd(a, b, result)
    }
}
