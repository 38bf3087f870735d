//! Line tables for new functions, so that debuggers, profilers and sanitizers can name the source.

use llvm_sys::prelude::LLVMMetadataRef;

use super::{Function, Place, Text};

unsafe extern "C" {
    fn ferrite_describe_function(function: Function, at: LLVMMetadataRef, suffix: Text);
    fn ferrite_inlined_at(at: LLVMMetadataRef) -> LLVMMetadataRef;
    fn ferrite_location_in(function: Function, at: LLVMMetadataRef) -> LLVMMetadataRef;
}

/// A new function, whose code comes from that at one place of another.
#[derive(Clone, Copy)]
pub struct Lines {
    function: Function,
    origin: Place,
}

impl Lines {
    /// Names the function as the origin's, with a suffix. Without debug information it does nothing.
    pub fn start(function: Function, origin: Place, suffix: &str) -> Self {
        if !origin.location.is_null() {
            // SAFETY: the metadata is a location, and the suffix outlives the call.
            unsafe { ferrite_describe_function(function, origin.location, Text::new(suffix)) }
        }
        Self { function, origin }
    }

    /// Where in the new function a place of the old one is. Code that was inlined into the origin's
    /// function takes the line of its call, and code without a line takes that of the origin.
    pub fn of(self, place: Option<Place>) -> Place {
        let present = |at: LLVMMetadataRef| (!at.is_null()).then_some(at);
        // SAFETY: it is only given locations.
        let caller = |&at: &LLVMMetadataRef| present(unsafe { ferrite_inlined_at(at) });
        let location = present(self.origin.location).map_or(std::ptr::null_mut(), |origin| {
            let first = place.filter(|place| place.line().is_some()).map(|place| place.location);
            let own = std::iter::successors(first, caller).find(|at| caller(at) == caller(&origin));
            // SAFETY: `start` has described the function.
            unsafe { ferrite_location_in(self.function, own.unwrap_or(origin)) }
        });
        Place { block: self.function.entry(), location }
    }
}
