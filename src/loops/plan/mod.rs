//! Lowers a schedule to all that the emitter needs: plain code, and the tests that guard it.

mod bounds;
mod checks;
mod code;
mod kernel;
mod magnitude;
mod ranges;
mod scan;
mod storage;

pub use checks::{Check, Requirement};
pub use code::{
    Address, Code, Coverage, Extent, Instance, Loop, Pack, Phase, RegisterTile, Role, Span,
};
pub use storage::ALIGNMENT;

use super::expr::{Condition, Interval};
use super::model::{ArrayId, Scop};
use super::rejection::{Reason, Result};
use super::schedule::Schedule;
use crate::llvm::Module;
use crate::stand_ins;

pub struct Plan {
    /// Whether the sizes are worth a call. Its arithmetic may wrap, since it decides only speed.
    pub is_large: Condition,
    /// In the order in which they run.
    pub checks: Vec<Check>,
    pub code: Code,
    pub heap_bytes: i64,
    /// Each array's first and last byte, if another pass wants to know.
    pub extents: Option<Vec<(ArrayId, Interval)>>,
}

impl Plan {
    /// Whether a check compares the address of `errno`.
    pub fn needs_errno(&self, scop: &Scop) -> bool {
        let checked = self.checks.iter().filter_map(|check| match &check.requirement {
            Requirement::Apart(spans) => Some(spans),
            _ => None,
        });
        let hazards =
            scop.preloads.iter().flat_map(|preload| &preload.hazards).map(|(_, spans)| spans);
        checked.chain(hazards).flatten().any(|span| span.base.is_none())
    }
    pub fn lower(scop: &Scop, module: Module, schedule: &Schedule, any_size: bool) -> Result<Self> {
        let mut ranges = ranges::Ranges::new(scop);
        let is_large = if any_size { true.into() } else { checks::size(&mut ranges, schedule)? };
        if is_large.as_constant() == Some(false) {
            return Err(Reason::TooSmall.into());
        }
        let (code, heap_bytes) = scan::lower(scop, module, &schedule.tree)?;
        let checks = checks::all(&mut ranges, magnitude::bounded_parameters(&code)?)?;
        let extents =
            if stand_ins::are_wanted(module) { checks::extents(&mut ranges)? } else { None };
        Ok(Self { is_large, checks, code, heap_bytes, extents })
    }
}
