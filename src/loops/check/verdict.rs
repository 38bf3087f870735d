//! How a check of a schedule fails.

use crate::loops::rejection::{Reason, Result};

pub fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Reason::IllegalSchedule(problem()).into()) }
}
