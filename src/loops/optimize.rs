//! Takes each region through the phases: model, verdict, emit.

use std::collections::HashSet;

use itertools::Itertools;

use super::budget::Budget;
use super::detect::{Presumption, Region, is_capture};
use super::frontend::{Model, Purpose, Task};
use super::ir::Schedule;
use super::ledger::{Subject, Weight};
use super::pragmas::{Pragmas, Stage};
use super::rejection::{Reason, Rejection, Result, TOO_MUCH_CODE};
use super::search::Change;
use super::verdict::{self, Kernels, Plan, Verdict, changes_of, expect_legal};
use super::walk::{Visitor, Walker};
use super::{check, emit, report, sanitizers, stats, target, timing};
use crate::contraction;
use crate::isl::Context;
use crate::llvm::{Analyses, Block, Instruction, Loop};
use crate::options::{Feature, Options};
use crate::panics::Checkpoint;

struct Optimizer<'o> {
    task: Task<'o>,
    checkpoint: &'o Checkpoint,
    budget: Budget<'o>,
    pragmas: Pragmas,
    /// The loops that a remark has placed in a SCoP.
    announced: HashSet<Loop>,
    /// An operation whose rounding rules out a new version of any nest in the function.
    fragile: Option<Instruction>,
    changed: bool,
}

/// How an attempt on a region has ended.
enum Progress {
    Done,
    /// Nothing has changed, since these of its nests gain nothing.
    Narrowed(Vec<(Loop, Reason)>),
    /// It would gain, and its multiply-adds have been pinned for that. So its model is out of date.
    Pinned,
}

/// Returns whether the function changed.
pub fn function(
    analyses: Analyses,
    options: &Options,
    stage: Stage,
    checkpoint: &Checkpoint,
) -> bool {
    let forest = &analyses.loops();
    let task = Task { analyses, forest, options, purpose: Purpose::Optimize };
    let (budget, announced) = (Budget::new(forest), HashSet::new());
    let pragmas = Pragmas::of(analyses, forest, stage);
    let mut optimizer =
        Optimizer { task, checkpoint, budget, pragmas, announced, fragile: None, changed: false };
    Walker { analyses, forest }.walk(None, &mut optimizer);
    let is_touched = checkpoint.is_saved();
    if !optimizer.changed {
        checkpoint.undo();
    }
    is_touched
}

/// Pins the multiply-adds of a function that a nest's guard was inlined into. Returns whether it
/// changed.
pub fn keep_rounding(analyses: Analyses, checkpoint: &Checkpoint) -> bool {
    contraction::are_recorded(analyses.function)
        && analyses.function.instructions().any(is_capture)
        && contraction::pin(analyses, checkpoint, |_| false) == Ok(true)
}

impl Visitor for Optimizer<'_> {
    fn wants(&mut self, source: Loop) -> bool {
        let Task { analyses, forest, options, .. } = self.task;
        !emit::is_fallback(analyses, source)
            && (options.force || !forest.children(Some(source)).is_empty())
    }

    /// Single loops gain only if they are fused.
    fn visit_unwanted(&mut self, walker: Walker, loops: &[Loop]) {
        let Task { analyses, forest, options, .. } = self.task;
        let mut rest = loops.to_vec();
        rest.retain(|&source| !emit::is_fallback(analyses, source));
        while let Some(&first) = rest.first() {
            let may_fuse = rest.len() > 1 && options.allows(Feature::Fusion);
            let region = may_fuse.then(|| walker.longest_region(&rest).ok()).flatten();
            let count = region.as_ref().map_or(1, |region| region.nests().count());
            let is_judged = count > 1 && region.is_some_and(|region| self.visit(&region).is_ok());
            for source in
                rest.drain(..count).filter(|_| !is_judged && forest.parent(first).is_none())
            {
                self.rejected(source, &Reason::SingleLoop.into());
            }
        }
    }

    fn visit(&mut self, region: &Region) -> Result<()> {
        let place = || report::place(self.task.analyses, region.first().source);
        let _span = tracing::debug_span!("scop", place = place()).entered();
        self.optimize(region)
    }

    fn rejected(&mut self, source: Loop, why: &Rejection) {
        let analyses = self.task.analyses;
        tracing::debug!(place = report::place(analyses, source), reason = %why.reason, "rejected");
        stats::count_rejection(&why.reason);
        report::missed(analyses, source, why);
    }
}

impl Optimizer<'_> {
    /// An error means that smaller regions are worth a try.
    fn optimize(&mut self, region: &Region) -> Result<()> {
        self.pragmas.check(region.loops())?;
        if let Some(operation) = self.fragile {
            return Err(Reason::Contraction.at(operation));
        }
        // Forced, the sanitizers can test Ferrite's own code.
        if !self.task.options.force {
            sanitizers::check(self.task.analyses.function)?;
        }
        let sizes: &[Kernels] = match self.is_frugal() {
            true => &[Kernels::None],
            false => &[Kernels::Any, Kernels::Small, Kernels::None],
        };
        let mut progress = self.attempt(region, sizes[0]);
        for &smaller in &sizes[1..] {
            if progress.as_ref().is_err_and(|why| why.reason == TOO_MUCH_CODE) {
                progress = self.attempt(region, smaller);
            }
        }
        if let Progress::Narrowed(dismissed) = progress? {
            let nests: Vec<Loop> = region.nests().map(|nest| nest.source).collect();
            self.retry_gainers(&nests, &dismissed);
        }
        Ok(())
    }

    /// A sanitizer makes each new access many instructions. So its builds get one small version.
    fn is_frugal(&self) -> bool {
        !self.task.options.force && sanitizers::tests_accesses(self.task.analyses.function)
    }

    fn attempt(&mut self, region: &Region, kernels: Kernels) -> Result<Progress> {
        let context = self.budget.context_for(region);
        let outcome = self.attempt_in(&context, region, kernels);
        let work = context.end_quota();
        stats::count_work(work);
        if let Ok(Progress::Pinned) = outcome {
            return self.attempt(region, kernels);
        }
        self.budget.charge(region, work);
        outcome
    }

    fn attempt_in(
        &mut self,
        context: &Context,
        region: &Region,
        kernels: Kernels,
    ) -> Result<Progress> {
        let analyses = self.task.analyses;
        let nests: Vec<Loop> = region.nests().map(|nest| nest.source).collect();
        let machine = target::machine(analyses)?;
        let options = match self.is_frugal() {
            true => self.task.options.without(Feature::Dispatch).without(Feature::Versions),
            false => self.task.options.clone(),
        };
        let extensions = target::extensions(analyses, &options, region.instructions());
        let (machines, options) = kernels.restrict(machine, &extensions, &options);
        let (module, masking) = (analyses.function.module(), machines.with_masks());
        let judged = |purpose| {
            let model = Task { purpose, ..self.task }.model(context, region)?;
            tracing::debug!("modelled\n{}", model.scop);
            let judge = |machines| verdict::judge(module, &model, &nests, machines, &options);
            let mut verdict = judge(&machines);
            if matches!(&verdict, Ok(Verdict::Dismiss(all)) if all.len() == nests.len() && all[0].1 != Reason::TooSmall)
                && let Some(widest) = masking.as_ref().filter(|_| model.scop.has_guarded_store())
                && let better @ Ok(Verdict::Capture(_)) = judge(widest)
            {
                verdict = better;
            }
            Result::Ok((model, verdict))
        };
        let may_presume = options.allows(Feature::Presumptions)
            && region.blocks().iter().any(|block| {
                Presumption::of(analyses, self.task.forest, block.terminator()).is_some()
            });
        let presumed = may_presume.then(|| judged(Purpose::Presume).ok()).flatten();
        let is_final = |(model, verdict): &(Model, Result<Verdict>)| {
            matches!(verdict, Ok(Verdict::Capture(_))) || Schedule::of_tests(&model.scop).is_none()
        };
        let (model, mut verdict) =
            presumed.filter(is_final).map_or_else(|| judged(Purpose::Optimize), Ok)?;
        if matches!(&verdict, Ok(Verdict::Capture(plan)) if !options.force && plan.is_outdone(self.task, region))
        {
            verdict = Err(Reason::Unprofitable.into());
        }
        if let Ok(Verdict::Capture(..)) = verdict {
            let blocks: HashSet<Block> = region.blocks().into_iter().collect();
            let is_inside = |operation: Instruction| blocks.contains(&operation.block());
            let pin = |()| contraction::pin(analyses, self.checkpoint, is_inside);
            match contraction::check_sharers(analyses).and_then(pin) {
                Ok(true) => return Ok(Progress::Pinned),
                Ok(false) => {}
                Err(operation) => {
                    let is_in_loop = self.task.forest.innermost(operation.block()).is_some();
                    self.fragile = is_in_loop.then_some(operation);
                    verdict = Err(Reason::Contraction.at(operation));
                }
            }
        }
        if !self.announced.contains(&nests[0]) {
            let dismissal = match &verdict {
                Err(why) => Some(&why.reason),
                Ok(Verdict::Dismiss(all)) if all.len() == nests.len() => Some(&all[0].1),
                _ => None,
            };
            report::scop(analyses, region, &model, dismissal);
            if options.threads && verdict.is_ok() && !verdict::can_share(module, machine) {
                report::no_threads(analyses, nests[0]);
            }
            stats::count_scop(&model);
            self.announced.extend(if verdict.is_ok() { region.loops() } else { vec![nests[0]] });
        }
        match verdict? {
            Verdict::Dismiss(dismissed) => return Ok(Progress::Narrowed(dismissed)),
            Verdict::Capture(plan) => {
                for (choice, version) in
                    plan.choices.iter().zip(&plan.versions).filter(|_| options.check)
                {
                    context.end_quota();
                    let parameters = model.parameters.len();
                    let runs =
                        check::code(&model.scop, parameters, &choice.schedule, &version.program);
                    // Not in the macro, which skips its arguments unless it logs.
                    let runs = expect_legal(runs).unwrap_or(0);
                    tracing::debug!(runs, "code checked");
                }
                self.emit(region, &model, &plan)?;
            }
        }
        Ok(Progress::Done)
    }

    fn emit(&mut self, region: &Region, model: &Model, plan: &Plan) -> Result<()> {
        let (Task { analyses, options, .. }, Plan { choices, versions, selection, guards, tests }) =
            (self.task, plan);
        let (choice, program) = (&choices[0], &versions[0].program);
        let start = report::start(analyses, region.first().source);
        let has = |test: fn(&Change) -> bool| {
            choice.changed.iter().flat_map(|nest| &nest.changes).any(test)
        };
        self.checkpoint.save();
        let job = emit::Capture {
            analyses,
            region,
            model,
            versions,
            selection,
            guards,
            tests: tests.as_ref(),
            // Threads, and what the user forces, are not for the vectorizer to take away.
            gain: if options.force || program.code.has_threads() {
                f64::INFINITY
            } else {
                choice.gain
            },
            expands: has(|own| *own == Change::ScalarsExpanded)
                && !has(|own| matches!(own, Change::Kernel { .. })),
            witness: emit::Witness::new(options, start, "optimized"),
        };
        let subjects = Vec::from_iter(region.nests().map(|own| Subject::of(analyses, own.source)));
        let sizes = emit::capture(&job)?;
        stats::count_emitted(sizes.iter().sum());
        self.changed = true;
        if options.dump {
            let listing = model.with_names(&plan.listing(model, sizes.len()));
            // In one piece, since other back ends may print too.
            let text = format!("// The new nest in {}\n{listing}\n", start.label());
            eprint!("{text}");
        }
        let served = selection.describe_all(sizes.len()).map(|sizes| model.with_names(&sizes));
        for (nest, subject) in region.nests().zip(subjects) {
            stats::count_optimized();
            report::optimized(subject, changes_of(model, choice, nest.source), served.as_deref());
            job.witness
                .row()
                .inspect(|row| timing::label(analyses, nest.source, Weight::Optimized, row));
        }
        for (number, choice) in choices.iter().enumerate().take(sizes.len()) {
            let changes = choice.changed.iter().flat_map(|nest| nest.changes.clone()).unique();
            report::version(
                analyses,
                region.first().source,
                &emit::version_name(number, versions[number].machine),
                selection.describe(|own| own == number).map(|sizes| model.with_names(&sizes)),
                &Vec::from_iter(changes),
            );
        }
        Ok(())
    }

    /// Leaves the nests that gain nothing, so that they add no check to the others.
    fn retry_gainers(&mut self, nests: &[Loop], dismissed: &[(Loop, Reason)]) {
        let walker = Walker { analyses: self.task.analyses, forest: self.task.forest };
        let reason = |nest: &Loop| dismissed.iter().find(|own| own.0 == *nest).map(|own| &own.1);
        for run in nests.chunk_by(|a, b| reason(a) == reason(b)) {
            let outcome = match reason(&run[0]) {
                None => walker.longest_region(run).and_then(|region| self.optimize(&region)),
                Some(reason) => Err(reason.clone().into()),
            };
            if let Err(why) = outcome {
                run.iter().for_each(|&source| self.rejected(source, &why));
            }
        }
    }
}
