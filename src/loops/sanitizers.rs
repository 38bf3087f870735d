//! What each sanitizer needs from the loop optimizer.

use super::rejection::{Reason, Result};
use crate::llvm::Function;

/// These test only where an access goes, so they serve new code as well as the original.
const OF_ADDRESSES: [&str; 2] = ["sanitize_address", "sanitize_hwaddress"];

/// These would miss faults in new code, or invent some. They skip wide or masked vectors, or follow
/// the types and the undefined values that it drops.
const OF_CONTENTS: [(&str, &str); 4] = [
    ("sanitize_memory", "memory"),
    ("sanitize_numerical_stability", "numerical"),
    ("sanitize_thread", "thread"),
    ("sanitize_type", "type"),
];

pub fn tests_accesses(function: Function) -> bool {
    let mut all = OF_ADDRESSES.into_iter().chain(OF_CONTENTS.map(|(attribute, _)| attribute));
    all.any(|attribute| function.has_attribute(attribute))
}

pub fn check(function: Function) -> Result<()> {
    let found = OF_CONTENTS.into_iter().find(|(attribute, _)| function.has_attribute(attribute));
    found.map_or(Ok(()), |(_, name)| Err(Reason::Sanitizer(name).into()))
}
