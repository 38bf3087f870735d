//! Visits every SCoP of a function, profitable or not, for the passes that only show them.

use super::budget::Budget;
use super::detect::Region;
use super::frontend::{Model, Purpose, Task};
use super::rejection::{Rejection, Result};
use super::target;
use super::walk::{Visitor, Walker};
use crate::llvm::{Analyses, Loop};
use crate::options::Options;

pub enum Finding<'f> {
    Scop(&'f Region, &'f Model<'f>),
    Rejected(Loop, &'f Rejection),
}

struct Surveyor<'s, F> {
    task: Task<'s>,
    found: F,
}

pub fn survey(analyses: Analyses, options: &Options, purpose: Purpose, found: impl FnMut(Finding)) {
    let forest = &analyses.loops();
    let mut surveyor = Surveyor { task: Task { analyses, forest, options, purpose }, found };
    Walker { analyses, forest }.walk(None, &mut surveyor);
}

impl<F: FnMut(Finding)> Visitor for Surveyor<'_, F> {
    fn wants(&mut self, _: Loop) -> bool {
        true
    }

    fn visit(&mut self, region: &Region) -> Result<()> {
        target::machine(self.task.analyses)?;
        let context = Budget::new(self.task.forest).context_for(region);
        let model = self.task.model(&context, region)?;
        if let Purpose::Optimize = self.task.purpose {
            model.check_feasible()?;
        }
        (self.found)(Finding::Scop(region, &model));
        Ok(())
    }

    fn rejected(&mut self, source: Loop, why: &Rejection) {
        (self.found)(Finding::Rejected(source, why));
    }
}
