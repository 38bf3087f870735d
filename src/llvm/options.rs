//! The values of the `-mllvm` options.

use super::Text;

unsafe extern "C" {
    safe fn ferrite_option_force() -> bool;
    safe fn ferrite_option_trace() -> bool;
    safe fn ferrite_option_constants_limit() -> u64;
    safe fn ferrite_option_disables(name: Text) -> bool;
}

pub fn force() -> bool {
    ferrite_option_force()
}

pub fn trace() -> bool {
    ferrite_option_trace()
}

/// Whether `-ferrite-disable` lists the name.
pub fn disables(name: &str) -> bool {
    ferrite_option_disables(Text::new(name))
}

pub fn constants_limit() -> u64 {
    ferrite_option_constants_limit()
}
