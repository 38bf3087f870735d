//! Macros that turn a list of isl functions into safe methods.
//!
//! A binding is sound if its Rust signature mirrors isl's annotations: an owned object for
//! `__isl_take`, a reference for `__isl_keep`, and an owned result for `__isl_give`.

use std::ffi::{CStr, c_char, c_int};

use super::{Context, Raw, Result};

/// How a Rust value is passed to isl.
pub trait Argument {
    type C;
    fn pass(self) -> Self::C;
}

/// How isl's result becomes a Rust value.
pub trait Output<'c> {
    type C;
    /// # Safety
    /// `raw` is what an isl function of `context` just returned.
    unsafe fn receive(context: &'c Context, raw: Self::C) -> Self;
}

macro_rules! plain_arguments {
    ($($rust:ty => $c:ty, |$value:ident| $convert:expr;)*) => {$(
        impl Argument for $rust {
            type C = $c;
            fn pass(self) -> $c {
                let $value = self;
                $convert
            }
        }
    )*};
}

plain_arguments! {
    usize => c_int, |position| c_int::try_from(position).expect("a small position");
    i64 => libc::c_long, |number| number as libc::c_long;
    super::Dim => c_int, |kind| kind as c_int;
    &Context => Raw, |context| context.0;
    &CStr => *const c_char, |text| text.as_ptr();
    Option<&()> => Raw, |_user_data| std::ptr::null_mut();
}

/// `isl_bool`, `isl_size` and enums are all an `int` that is negative on failure.
fn counted(context: &Context, raw: c_int) -> Result<usize> {
    context.check()?;
    usize::try_from(raw).map_err(|_| super::Exhausted)
}

impl Output<'_> for Result<usize> {
    type C = c_int;
    unsafe fn receive(context: &Context, raw: c_int) -> Self {
        counted(context, raw)
    }
}

impl Output<'_> for Result<bool> {
    type C = c_int;
    unsafe fn receive(context: &Context, raw: c_int) -> Self {
        counted(context, raw).map(|answer| answer != 0)
    }
}

impl Output<'_> for Result<i64> {
    type C = libc::c_long;
    unsafe fn receive(context: &Context, raw: libc::c_long) -> Self {
        context.check().map(|()| raw)
    }
}

/// A string that isl keeps.
pub struct Kept(pub String);

/// A string that isl gives away.
pub struct Given(pub String);

impl Output<'_> for Result<Kept> {
    type C = *const c_char;
    unsafe fn receive(context: &Context, raw: *const c_char) -> Self {
        context.check()?;
        if raw.is_null() {
            return Err(super::Exhausted);
        }
        // SAFETY: isl returned a C string.
        Ok(Kept(unsafe { CStr::from_ptr(raw) }.to_string_lossy().into_owned()))
    }
}

impl Output<'_> for Result<Given> {
    type C = *mut c_char;
    unsafe fn receive(context: &Context, raw: *mut c_char) -> Self {
        // SAFETY: isl returned null or a string from `malloc`, which is now ours.
        unsafe {
            let text = Result::<Kept>::receive(context, raw);
            libc::free(raw.cast());
            text.map(|Kept(text)| Given(text))
        }
    }
}

/// Defines an owning wrapper from its `free` function and, if it can be cloned, its `copy`.
macro_rules! object {
    ($(#[$doc:meta])* $name:ident, $free:ident $(, $copy:ident)?) => {
        $(#[$doc])*
        pub struct $name<'c> {
            raw: $crate::isl::Raw,
            context: &'c $crate::isl::Context,
        }

        impl Drop for $name<'_> {
            fn drop(&mut self) {
                unsafe extern "C" {
                    fn $free(object: $crate::isl::Raw) -> $crate::isl::Raw;
                }
                // SAFETY: the wrapper owns the pointer, and isl accepts null.
                unsafe { $free(self.raw) };
            }
        }

        $(impl Clone for $name<'_> {
            fn clone(&self) -> Self {
                unsafe extern "C" {
                    fn $copy(object: $crate::isl::Raw) -> $crate::isl::Raw;
                }
                // SAFETY: `copy` adds a reference, and accepts null.
                Self { raw: unsafe { $copy(self.raw) }, context: self.context }
            }
        })?

        impl<'c> $crate::isl::binding::InContext<'c> for $name<'c> {
            fn context(&self) -> &'c $crate::isl::Context {
                self.context
            }
        }

        impl $crate::isl::binding::Argument for $name<'_> {
            type C = $crate::isl::Raw;
            fn pass(self) -> Self::C {
                std::mem::ManuallyDrop::new(self).raw
            }
        }

        impl $crate::isl::binding::Argument for &$name<'_> {
            type C = $crate::isl::Raw;
            fn pass(self) -> Self::C {
                self.raw
            }
        }

        impl<'c> $crate::isl::binding::Output<'c> for $name<'c> {
            type C = $crate::isl::Raw;
            unsafe fn receive(context: &'c $crate::isl::Context, raw: Self::C) -> Self {
                Self { raw, context }
            }
        }
    };
}

pub trait InContext<'c> {
    fn context(&self) -> &'c Context;
}

impl<'c> InContext<'c> for &'c Context {
    fn context(&self) -> &'c Context {
        self
    }
}

/// Binds functions inside an `impl<'c>`. The first argument supplies the context.
macro_rules! bind {
    () => {};
    ($(#[$doc:meta])* $vis:vis fn $name:ident(self $(, $arg:ident: $ty:ty)*) -> $out:ty = $c:ident; $($rest:tt)*) => {
        $(#[$doc])*
        $vis fn $name(self $(, $arg: $ty)*) -> $out {
            bind!(@call $c, self.context, $out, self: $crate::isl::Set<'c> $(, $arg: $ty)*)
        }
        bind!($($rest)*);
    };
    ($(#[$doc:meta])* $vis:vis fn $name:ident(&self $(, $arg:ident: $ty:ty)*) -> $out:ty = $c:ident; $($rest:tt)*) => {
        $(#[$doc])*
        $vis fn $name(&self $(, $arg: $ty)*) -> $out {
            bind!(@call $c, self.context, $out, self: $crate::isl::Set<'c> $(, $arg: $ty)*)
        }
        bind!($($rest)*);
    };
    ($(#[$doc:meta])* $vis:vis fn $name:ident($first:ident: $first_ty:ty $(, $arg:ident: $ty:ty)*) -> $out:ty = $c:ident; $($rest:tt)*) => {
        $(#[$doc])*
        $vis fn $name($first: $first_ty $(, $arg: $ty)*) -> $out {
            bind!(@call $c, $crate::isl::binding::InContext::context(&$first), $out, $first: $first_ty $(, $arg: $ty)*)
        }
        bind!($($rest)*);
    };
    // Every object is the same opaque pointer in C, so `Set` stands in for the type of `self`.
    (@call $c:ident, $context:expr, $out:ty, $($arg:tt: $ty:ty),*) => {{
        use $crate::isl::binding::{Argument, Output};
        unsafe extern "C" {
            fn $c<'c>($(_: <$ty as Argument>::C),*) -> <$out as Output<'c>>::C;
        }
        let context = $context;
        // SAFETY: the signature mirrors isl's, and isl accepts null for every object.
        unsafe { <$out as Output<'c>>::receive(context, $c($(Argument::pass($arg)),*)) }
    }};
}

pub(super) use {bind, object};
