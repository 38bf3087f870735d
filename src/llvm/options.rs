//! The values of the `-mllvm` options.

use super::Text;

unsafe extern "C" {
    safe fn ferrite_has_options() -> bool;
    safe fn ferrite_option_force() -> bool;
    safe fn ferrite_option_trace() -> bool;
    safe fn ferrite_option_profile() -> bool;
    safe fn ferrite_option_threads() -> bool;
    safe fn ferrite_option_constants_limit() -> u64;
    safe fn ferrite_option_disables(name: Text) -> bool;
    safe fn ferrite_option_context() -> Text<'static>;
    safe fn ferrite_option_dump() -> bool;
    safe fn ferrite_option_stats() -> bool;
    safe fn ferrite_option_read_only_scalars() -> bool;
    safe fn ferrite_option_unprofitable_scalars() -> bool;
    safe fn ferrite_option_test_panic() -> bool;
}

/// False if another copy of the plugin was loaded first. No value may then be asked for.
pub fn are_registered() -> bool {
    ferrite_has_options()
}

pub fn force() -> bool {
    ferrite_option_force()
}

pub fn trace() -> bool {
    ferrite_option_trace()
}

pub fn profile() -> bool {
    ferrite_option_profile()
}

pub fn threads() -> bool {
    ferrite_option_threads()
}

/// Whether `-ferrite-disable` lists the name.
pub fn disables(name: &str) -> bool {
    ferrite_option_disables(Text::new(name))
}

pub fn constants_limit() -> u64 {
    ferrite_option_constants_limit()
}

pub fn context() -> String {
    ferrite_option_context().to_owned()
}

pub fn dump() -> bool {
    ferrite_option_dump()
}

pub fn stats() -> bool {
    ferrite_option_stats()
}

pub fn read_only_scalars() -> bool {
    ferrite_option_read_only_scalars()
}

pub fn unprofitable_scalars() -> bool {
    ferrite_option_unprofitable_scalars()
}

pub fn test_panic() -> bool {
    ferrite_option_test_panic()
}
