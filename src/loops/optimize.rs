//! Takes each region through the phases: model, schedule, verify, plan, emit.

use super::detect::Region;
use super::machine::Machine;
use super::model::Scop;
use super::plan::Plan;
use super::rejection::{Reason, Rejection, Result};
use super::schedule::Schedule;
use super::walk::{Visitor, longest_region, walk};
use super::{emit, limits, report, verify};
use crate::llvm::{Analyses, Loop, LoopForest};
use crate::options::Options;
use crate::panics;

struct Optimizer<'o> {
    analyses: Analyses,
    forest: &'o LoopForest,
    options: &'o Options,
    /// The loops that a remark has placed in a SCoP.
    announced: Vec<Loop>,
    changed: bool,
}

/// Returns whether the function changed.
pub fn function(analyses: Analyses, options: &Options) -> bool {
    let forest = analyses.loops();
    let mut optimizer =
        Optimizer { analyses, forest: &forest, options, announced: Vec::new(), changed: false };
    walk(&forest, None, &mut optimizer);
    optimizer.changed
}

impl Visitor for Optimizer<'_> {
    fn wants(&mut self, source: Loop) -> bool {
        if emit::is_fallback(self.analyses, source) {
            return false;
        }
        let is_nest = self.options.force || !self.forest.children(Some(source)).is_empty();
        if !is_nest && self.forest.parent(source).is_none() {
            report::missed(self.analyses, source, &Reason::SingleLoop.into());
        }
        is_nest
    }

    fn visit(&mut self, region: &Region) -> Result<()> {
        let place = report::place(self.analyses, region.first().source);
        let _span = tracing::debug_span!("scop", place).entered();
        panics::contain(self.analyses.function.module(), &place, || self.optimize(region))
            .unwrap_or(Ok(()))
    }

    fn rejected(&mut self, source: Loop, why: &Rejection) {
        tracing::debug!(place = report::place(self.analyses, source), reason = %why.reason, "rejected");
        report::missed(self.analyses, source, why);
    }
}

impl Optimizer<'_> {
    /// An error means that smaller regions are worth a try.
    fn optimize(&mut self, region: &Region) -> Result<()> {
        let (analyses, options, module) =
            (self.analyses, self.options, self.analyses.function.module());
        let nests: Vec<Loop> = region.nests().map(|nest| nest.source).collect();
        let machine = Machine::of(analyses)?;
        let context = limits::context_for(region);

        let scop = Scop::build(&context, analyses, self.forest, region)?;
        tracing::debug!("modelled\n{scop}");
        if !self.announced.contains(&nests[0]) {
            report::scop(self.analyses, region);
            self.announced.extend(region.loops());
        }

        let schedule = Schedule::choose(&scop, module, machine, options)?;
        let changes_of = |source: Loop| {
            let nest = schedule.changed.iter().find(|nest| scop.loops[nest.outermost.0] == source);
            nest.map_or(&[][..], |nest| &nest.changes)
        };
        if !options.force && schedule.changed.len() < nests.len() {
            self.retry_gainers(&nests, |source| !changes_of(source).is_empty());
            return Ok(());
        }

        match verify::verify(&scop, &schedule.tree) {
            Err(Rejection { reason: illegal @ Reason::IllegalSchedule(_), .. }) => {
                panic!("{illegal}")
            }
            verdict => verdict?,
        }
        tracing::debug!("verified");

        let plan = match Plan::lower(&scop, module, &schedule, options.force) {
            Err(why) if why.reason == Reason::TooSmall => {
                nests.iter().for_each(|&source| self.rejected(source, &why));
                return Ok(());
            }
            plan => plan?,
        };
        tracing::debug!(heap_bytes = plan.heap_bytes, "planned\n{}", plan.code);

        let trace = options.trace.then(|| report::place(self.analyses, nests[0]));
        self.changed = true;
        emit::capture(&emit::Job { analyses, machine, region, scop: &scop, plan: &plan, trace });
        nests
            .iter()
            .for_each(|&source| report::optimized(self.analyses, source, changes_of(source)));
        Ok(())
    }

    /// Leaves the nests that gain nothing, so that they add no check to the others.
    fn retry_gainers(&mut self, nests: &[Loop], gains: impl Fn(Loop) -> bool) {
        for run in nests.chunk_by(|&a, &b| gains(a) == gains(b)) {
            let outcome = match gains(run[0]) {
                true => longest_region(self.forest, run).and_then(|region| self.optimize(&region)),
                false => Err(Reason::Unprofitable.into()),
            };
            if let Err(why) = outcome {
                run.iter().for_each(|&source| self.rejected(source, &why));
            }
        }
    }
}
