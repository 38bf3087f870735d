//! The tests that a program makes before it runs the new version of a nest.

mod checks;
mod magnitude;
mod requirements;
mod rows;
mod selection;
mod spans;

pub use requirements::{Check, Entries, Requirement, RowSet};

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use super::frontend::Model;
use super::ir::code::Program;
use super::ir::expr::Interval;
use super::ir::{ArrayId, Ranges, Rows};
use super::rejection::Result;
pub use selection::Selection;

pub struct Guards {
    /// In the order in which they run.
    pub checks: Vec<Check>,
    /// For each array with rows, the part of its table that may be read.
    pub tables: Vec<(ArrayId, Interval)>,
    /// Each array's first and last byte, if another pass wants to know.
    pub extents: Option<Vec<(ArrayId, Interval)>>,
}

impl Guards {
    pub fn of<'c>(
        model: &Model<'c>,
        ranges: &mut Ranges<'_, 'c>,
        programs: &[&Program],
        with_extents: bool,
    ) -> Result<Self> {
        let mut bounded = BTreeSet::new();
        for Program { scratch, code } in programs {
            bounded.extend(magnitude::bounded_parameters(scratch, code)?);
        }
        let checks = checks::all(model, ranges, bounded)?;
        let extents = if with_extents { spans::extents(model, ranges)? } else { None };
        let mut tables = Vec::new();
        for array in model
            .scop
            .arrays_with_rows()
            .into_iter()
            .filter(|&array| model.scop.array(array).rows() == Rows::Table)
        {
            tables.extend(rows::entries(ranges, array)?.map(|entries| (array, entries.range)));
        }
        Ok(Self { checks, tables, extents })
    }

    /// Whether a check compares the address of `errno`.
    pub fn needs_errno(&self, model: &Model) -> bool {
        let checked = self.checks.iter().flat_map(|check| check.requirement.spans());
        let hazards = model
            .preloads
            .iter()
            .flat_map(|preload| &preload.hazards)
            .flat_map(|hazard| &hazard.spans);
        checked.chain(hazards).any(|span| span.base.is_none())
    }
}

impl Display for Guards {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.checks
            .iter()
            .try_for_each(|check| writeln!(f, "if (!check(\"{}\")) goto original;", check.name))
    }
}
