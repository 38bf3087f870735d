//! Runs lowered code and the source on symbolic values, at a few small sizes.
//!
//! Each element that is live afterwards must end as the same expression, and the code may touch no
//! byte that the source does not. That covers its bounds, its masks and its offsets into buffers.

mod lowered;
mod memory;
mod sizes;
mod source;
mod terms;

use crate::loops::ir::code::Program;
use crate::loops::ir::{Schedule, Scop};
use crate::loops::rejection::{Reason, Result};

/// Returns the number of sizes that it ran at. There are none if all loops are long by construction.
pub fn code(
    scop: &Scop,
    parameters: usize,
    schedule: &Schedule,
    program: &Program,
) -> Result<usize> {
    let mut count = 0;
    for sizes in &sizes::choose(scop, parameters)? {
        let Some(found) = lowered::run(scop, program, sizes) else { continue };
        let expected = source::run(scop, schedule, sizes)?;
        count += 1;
        if let Err(fault) = found.and_then(|found| found.compare(scop, &expected)) {
            return Err(Reason::IllegalSchedule(format!(
                "its code {fault}, with the parameters {sizes:?}"
            ))
            .into());
        }
    }
    Ok(count)
}
