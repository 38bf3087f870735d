//! Lowers a schedule to plain code: `scan` generates its loops, and some passes over the code follow.

mod borders;
mod bounds;
mod clamps;
mod dead_points;
mod kernel;
mod lanes;
mod last_strips;
mod placed;
mod prefetches;
mod runs;
mod scan;
mod storage;
mod strips;
mod teams;
#[cfg(test)]
mod tests;

pub use storage::ALIGNMENT;

use super::ir::code::{Code, Program};
use super::ir::text::Listing;
use super::ir::{Machine, Ranges, Schedule};
use super::rejection::Result;
use placed::Placed;

/// The schedule must have passed `check::schedule`. With `any_size`, threads take part however
/// little work there is.
pub fn lower(
    ranges: &mut Ranges,
    machine: Machine,
    schedule: &Schedule,
    any_size: bool,
) -> Result<Program> {
    let scop = ranges.scop;
    let leaves: Vec<Placed> =
        schedule.leaves().into_iter().map(|leaf| Placed::of(scop, leaf)).collect();
    let mut program = scan::scan(ranges, machine, &leaves, any_size)?;
    let passes: [(&str, &dyn Fn(Code) -> Code); 4] = [
        ("last strips overlapped", &|code| last_strips::overlap(scop, code)),
        ("full strips separated", &strips::separate_full),
        ("borders skipped in the interior", &borders::skip_interiors),
        ("strips vectorized", &|code| lanes::vectorize(scop, &leaves, code)),
    ];
    tracing::trace!("scanned\n{}", Listing { scop, program: &program });
    for (name, pass) in passes {
        program.code = pass(program.code);
        tracing::trace!("{name}\n{}", Listing { scop, program: &program });
    }
    Ok(program)
}
