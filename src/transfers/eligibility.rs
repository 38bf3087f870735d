//! Which functions and calls the pass may change, and the marks on those that it has changed.

use super::host::Host;
use super::offload::Offload;
use super::rejection::TransferRejection;
use super::runtime::Runtime;
use crate::llvm::{Function, Instruction};
use crate::{generated, opt_out};

/// On a function whose transfers are split, so that a link step leaves them alone.
pub const DONE: &str = "ferrite-split";

/// On a launch whose arrays `residency` manages.
pub const MANAGED: &str = "ferrite-resident";

pub fn manages(launch: Instruction) -> bool {
    launch.has_annotation(MANAGED)
}

/// Whether the pass has yet to work on a function, and is meant to.
pub fn is_subject(function: Function) -> bool {
    // An internal one without a use has been inlined everywhere.
    let is_dead = function.is_internal() && !function.is_used();
    function.wants_speed()
        && function.setting(DONE).is_none()
        && !generated::is_generated(function)
        && !is_dead
}

/// Whether a call may be changed at all, and what it touches is known.
pub fn check(host: &Host, offload: &Offload) -> Result<(), TransferRejection> {
    if opt_out::covers_instruction(offload.call) {
        return Err(TransferRejection::OptedOut);
    }
    offload.check()?;
    Runtime::suits(host.analyses).then_some(()).ok_or(TransferRejection::UnsupportedTarget)
}
