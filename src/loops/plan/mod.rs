//! Lowers a schedule to all that the emitter needs: plain code, and the tests that guard it.

mod borders;
mod bounds;
mod checks;
mod clamps;
mod code;
mod dead_points;
mod kernel;
mod lanes;
mod listing;
mod magnitude;
mod prefetches;
mod ranges;
mod rows;
mod runs;
mod scan;
mod scratch;
mod storage;
mod strips;
mod teams;

pub use checks::{Check, Requirement};
pub use code::{
    Address, Code, Coverage, Extent, Instance, Loop, Pack, Phase, RegisterTile, Role, Span, Team,
};
pub use dead_points::Filler;
pub use listing::Listing;
pub use rows::{Entries, RowSet};
pub use scratch::Scratch;
pub use storage::ALIGNMENT;

use super::expr::{Condition, Interval};
use super::machine::Machine;
use super::model::{ArrayId, Scop, Storage};
use super::rejection::{Reason, Result};
use super::schedule::Schedule;
use super::verify::Carried;
use crate::access_summaries;
use crate::llvm::Module;

pub struct Plan {
    /// Whether the sizes are worth a call. Its arithmetic may wrap, since it decides only speed.
    pub is_large: Condition,
    /// In the order in which they run.
    pub checks: Vec<Check>,
    pub code: Code,
    pub scratch: Scratch,
    /// For each array with rows, the part of its table that may be read.
    pub tables: Vec<(ArrayId, Interval)>,
    /// Each array's first and last byte, if another pass wants to know.
    pub extents: Option<Vec<(ArrayId, Interval)>>,
}

impl Plan {
    /// Whether a check compares the address of `errno`.
    pub fn needs_errno(&self, scop: &Scop) -> bool {
        let checked = self.checks.iter().flat_map(|check| check.requirement.spans());
        let hazards = scop
            .preloads
            .iter()
            .flat_map(|preload| &preload.hazards)
            .flat_map(|hazard| &hazard.spans);
        checked.chain(hazards).any(|span| span.base.is_none())
    }

    pub fn lower(
        scop: &Scop,
        module: Module,
        machine: Machine,
        schedule: &Schedule,
        carried: &Carried,
        any_size: bool,
    ) -> Result<Self> {
        let mut ranges = ranges::Ranges::new(scop);
        let is_large = if any_size { true.into() } else { checks::size(&mut ranges, schedule)? };
        if is_large.as_constant() == Some(false) {
            return Err(Reason::TooSmall.into());
        }
        let (code, mut scratch) =
            scan::lower(&mut ranges, module, machine, &schedule.tree, carried)?;
        let code = borders::skip_interiors(scop, code);
        let code = if machine.vector_bytes > 0 {
            lanes::Vectorizer { leaves: schedule.tree.leaves(), scop, module }.code(code)
        } else {
            code
        };
        let temporary = |array| match &scop.array(array).storage {
            Storage::Temporary { bytes, .. } => Some((array, scratch::padded(bytes.clone()))),
            _ => None,
        };
        scratch.temporaries = scop.array_ids().filter_map(temporary).collect();
        let bounded = magnitude::bounded_parameters(&scratch, &code)?;
        let checks = checks::all(&mut ranges, bounded)?;
        let extents =
            if access_summaries::are_wanted(module) { checks::extents(&mut ranges)? } else { None };
        let mut tables = Vec::new();
        for array in
            scop.arrays_with_rows().into_iter().filter(|&array| scop.array(array).has_table())
        {
            tables.extend(rows::entries(&mut ranges, array)?.map(|entries| (array, entries.range)));
        }
        Ok(Self { is_large, checks, code, scratch, tables, extents })
    }
}
