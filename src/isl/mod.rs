//! A safe layer over isl, the integer set library.
//!
//! Objects own their pointers: `self` takes, `&self` keeps, and a lifetime ties each to its
//! [`Context`]. isl passes a failure on as a null object, so operations do not fail; the query
//! that ends a chain of them does, with [`Exhausted`].

mod affine;
mod arithmetic;
mod ast;
mod binding;
mod coalescing;
mod points;
mod sets;

pub use affine::{Aff, Constraint, Id, PwAff, Val};
pub use ast::{AstExpr, AstExprKind, AstNode, AstNodeKind, Build, Operator, Schedule};
pub use sets::{Dim, Map, Set, Space};

use std::cell::OnceCell;
use std::ffi::{c_int, c_ulong, c_void};

type Raw = *mut c_void;

unsafe extern "C" {
    safe fn isl_ctx_alloc() -> Raw;
    fn isl_ctx_free(context: Raw);
    fn isl_ctx_last_error(context: Raw) -> c_int;
    fn isl_ctx_reset_error(context: Raw);
    fn isl_ctx_next_operation(context: Raw) -> c_int;
    fn isl_ctx_set_max_operations(context: Raw, limit: c_ulong);
    fn isl_options_set_on_error(context: Raw, action: c_int) -> c_int;
    fn isl_options_set_ast_build_atomic_upper_bound(context: Raw, on: c_int) -> c_int;
}

const ERROR_NONE: c_int = 0;
const ERROR_ABORT: c_int = 1;
const ERROR_QUOTA: c_int = 6;
const ON_ERROR_CONTINUE: c_int = 1;

/// The operations that take about as long as one step of arithmetic on large numbers.
const LARGE_STEP: u64 = 8;

/// The context's quota ran out, or a number outgrew 64 bits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Exhausted;

pub type Result<T> = std::result::Result<T, Exhausted>;

pub struct Context(Raw, Quota);

struct Quota {
    operations: u64,
    meter: arithmetic::Meter,
    used: OnceCell<u64>,
}

impl Context {
    /// A context that gives up after a number of isl's counted operations, or after as much
    /// arithmetic on large numbers.
    pub fn with_quota(operations: u64) -> Self {
        let context = isl_ctx_alloc();
        assert!(!context.is_null(), "out of memory");
        // SAFETY: the context is valid.
        unsafe {
            isl_options_set_on_error(context, ON_ERROR_CONTINUE);
            isl_options_set_ast_build_atomic_upper_bound(context, 1);
            isl_ctx_set_max_operations(context, operations as c_ulong);
        }
        // SAFETY: the meter is dropped with the context.
        let meter = unsafe { arithmetic::Meter::start(context, operations / LARGE_STEP) };
        Self(context, Quota { operations, meter, used: OnceCell::new() })
    }

    /// Returns how much of its quota was used, by the more used of its counts. What follows is not
    /// counted.
    pub fn end_quota(&self) -> u64 {
        let work = *self.1.used.get_or_init(|| self.work());
        // SAFETY: the context is valid. To isl, zero means no limit.
        unsafe {
            isl_ctx_set_max_operations(self.0, 0);
            isl_ctx_reset_error(self.0);
        }
        work
    }

    /// Whether more than half of its quota is left.
    pub fn has_most_left(&self) -> bool {
        if self.check().is_err() || self.is_spent() {
            return false;
        }
        let work = self.work();
        // SAFETY: the context is valid. Measuring has moved its limit, and run into that.
        unsafe {
            isl_ctx_set_max_operations(self.0, self.1.operations as c_ulong);
            isl_ctx_reset_error(self.0);
        }
        2 * work < self.1.operations
    }

    fn work(&self) -> u64 {
        let Self(context, Quota { operations: quota, ref meter, .. }) = *self;
        if self.is_spent() {
            return quota;
        }
        // isl keeps its count to itself. It tells whether one more operation is within a limit.
        let (mut least, mut most, mut added) = (0, quota, 1);
        while least < most {
            let middle = (least + most) / 2;
            // SAFETY: the context is valid.
            let is_within = unsafe {
                isl_ctx_set_max_operations(context, (middle + added + 1) as c_ulong);
                isl_ctx_next_operation(context) == 0
            };
            (least, most) = if is_within { (least, middle) } else { (middle + 1, most) };
            added += u64::from(is_within);
        }
        least.max((quota / LARGE_STEP - meter.left()) * LARGE_STEP)
    }

    /// Fails once any operation has failed: after that, no answer is trusted.
    fn check(&self) -> Result<()> {
        // SAFETY: the context is valid.
        match unsafe { isl_ctx_last_error(self.0) } {
            ERROR_NONE => Ok(()),
            ERROR_ABORT | ERROR_QUOTA => Err(Exhausted),
            // An exhausted quota can surface as another error, once nulls are passed around.
            error if self.is_spent() => {
                tracing::trace!(error, "isl failed after its quota");
                Err(Exhausted)
            }
            error => panic!("isl failed with error {error}"),
        }
    }

    fn is_spent(&self) -> bool {
        Val::integer(self, 0).is_null()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: every object borrows the context, so none is left.
        unsafe { isl_ctx_free(self.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_answer_within_the_quota() {
        let context = Context::with_quota(100_000);
        let triangle = Set::parse(&context, "[n] -> { [i, j] : 0 <= j < i < n }");
        let first_row = Set::parse(&context, "{ [0, j] }");
        assert_eq!(triangle.is_empty(), Ok(false));
        assert_eq!(triangle.intersect(first_row).is_empty(), Ok(true));
    }

    #[test]
    fn work_is_counted_exactly() {
        let work = |values| {
            let context = Context::with_quota(1_000);
            (0..values).for_each(|value| drop(Val::integer(&context, value)));
            context.end_quota()
        };
        assert_eq!([work(137) - work(0), work(5_000)], [137, 1_000]);
    }

    #[test]
    fn an_exhausted_quota_is_an_error_from_then_on() {
        let context = Context::with_quota(2_000);
        let early = Set::parse(&context, "{ [i] : i > 0 }");
        let mut set = early.clone();
        for _ in 0..1_000 {
            set = set.space().universe().subtract(set);
        }
        assert_eq!(set.is_empty(), Err(Exhausted));
        assert_eq!(early.is_empty(), Err(Exhausted));
    }
}
