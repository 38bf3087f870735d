//! Takes each region through the phases: model, search, check, lower, guard, emit.

use std::collections::HashSet;

use super::budget::Budget;
use super::dependences::Dependences;
use super::detect::{Region, is_capture};
use super::frontend::{Model, Purpose, Task};
use super::guards::{self, Guards};
use super::ir::code::Program;
use super::ir::text::{Listing, ScheduleText};
use super::ir::{Machine, Mapping, Ranges};
use super::pragmas::{Pragmas, Stage};
use super::rejection::{Reason, Rejection, Result, TOO_MUCH_CODE};
use super::search::{self, Change, Choice, Setting};
use super::walk::{Visitor, Walker};
use super::{check, emit, limits, lower, report, sanitizers, stats, target};
use crate::isl::Context;
use crate::llvm::{Analyses, Block, Instruction, Loop};
use crate::options::{Feature, Options};
use crate::panics::Checkpoint;
use crate::{access_summaries, contraction};

struct Optimizer<'o> {
    task: Task<'o>,
    checkpoint: &'o Checkpoint,
    budget: Budget<'o>,
    pragmas: Pragmas,
    /// The loops that a remark has placed in a SCoP.
    announced: HashSet<Loop>,
    changed: bool,
}

/// The new version of a SCoP.
struct Version {
    choice: Choice,
    program: Program,
    guards: Guards,
}

/// What to do with a SCoP.
enum Verdict {
    Capture(Box<Version>),
    /// Only these of its nests gain.
    Narrow(Vec<Loop>),
    /// Nothing in it is worth another look.
    Dismiss(Rejection),
}

/// How an attempt on a region has ended.
enum Progress {
    Done,
    /// Nothing has changed, since only these of its nests gain.
    Narrowed(Vec<Loop>),
    /// It would gain, and its multiply-adds have been pinned for that. So its model is out of date.
    Pinned,
}

/// The register kernels that an attempt may build. They are most of the new code.
#[derive(Clone, Copy)]
enum Kernels {
    Any,
    Small,
    None,
}

impl Kernels {
    fn restrict(self, machine: Machine, options: &Options) -> (Machine, Options) {
        match self {
            Self::Any => (machine, options.clone()),
            Self::Small => {
                let vector_registers = machine.vector_registers.min(limits::FEW_REGISTERS);
                (Machine { vector_registers, ..machine }, options.clone())
            }
            Self::None => (machine, options.without(Feature::Kernels)),
        }
    }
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
    let mut optimizer = Optimizer { task, checkpoint, budget, pragmas, announced, changed: false };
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
        // Forced, the sanitizers can test Ferrite's own code.
        if !self.task.options.force {
            sanitizers::check(self.task.analyses.function)?;
        }
        let mut progress = self.attempt(region, Kernels::Any);
        for smaller in [Kernels::Small, Kernels::None] {
            if progress.as_ref().is_err_and(|why| why.reason == TOO_MUCH_CODE) {
                progress = self.attempt(region, smaller);
            }
        }
        if let Progress::Narrowed(gainers) = progress? {
            let nests: Vec<Loop> = region.nests().map(|nest| nest.source).collect();
            self.retry_gainers(&nests, &gainers);
        }
        Ok(())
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
        let (machine, options) = kernels.restrict(target::machine(analyses)?, self.task.options);
        let model = self.task.model(context, region)?;
        tracing::debug!("modelled\n{}", model.scop);

        let mut verdict = self.judge(&model, &nests, machine, &options);
        if let Ok(Verdict::Capture(..)) = verdict {
            let blocks: HashSet<Block> = region.blocks().into_iter().collect();
            let is_inside = |operation: Instruction| blocks.contains(&operation.block());
            match contraction::pin(analyses, self.checkpoint, is_inside) {
                Ok(true) => return Ok(Progress::Pinned),
                Ok(false) => {}
                Err(operation) => verdict = Err(Reason::Contraction.at(operation)),
            }
        }
        if !self.announced.contains(&nests[0]) {
            let dismissal = match &verdict {
                Err(why) | Ok(Verdict::Dismiss(why)) => Some(why),
                _ => None,
            };
            report::scop(analyses, region, &model, dismissal);
            if options.threads && verdict.is_ok() && !self.can_share(machine) {
                report::no_threads(analyses, nests[0]);
            }
            stats::count_scop(&model);
            self.announced.extend(if verdict.is_ok() { region.loops() } else { vec![nests[0]] });
        }
        match verdict? {
            Verdict::Dismiss(why) => nests.iter().for_each(|&source| self.rejected(source, &why)),
            Verdict::Narrow(gainers) => return Ok(Progress::Narrowed(gainers)),
            Verdict::Capture(version) => {
                if options.check {
                    context.end_quota();
                    let (Version { choice, program, .. }, parameters) =
                        (&*version, model.parameters.len());
                    let runs = expect_legal(check::code(
                        &model.scop,
                        parameters,
                        &choice.schedule,
                        program,
                    ));
                    tracing::debug!(runs = runs.unwrap_or(0), "code checked");
                }
                self.emit(region, &model, machine, &version)?;
            }
        }
        Ok(Progress::Done)
    }

    fn emit(
        &mut self,
        region: &Region,
        model: &Model,
        machine: Machine,
        version: &Version,
    ) -> Result<()> {
        let (Task { analyses, options, .. }, Version { choice, program, guards }) =
            (self.task, version);
        let place = || report::place(analyses, region.first().source);
        let has = |test: fn(&Change) -> bool| {
            choice.changed.iter().flat_map(|nest| &nest.changes).any(test)
        };
        self.checkpoint.save();
        let job = emit::Job {
            analyses,
            machine,
            region,
            model,
            program,
            guards,
            // Threads, and what the user forces, are not for the vectorizer to take away.
            gain: if options.force || program.code.has_threads() {
                f64::INFINITY
            } else {
                choice.gain
            },
            expands: has(|own| *own == Change::ScalarsExpanded)
                && !has(|own| matches!(own, Change::Kernel { .. })),
            trace: options.trace.then(place),
        };
        stats::count_emitted(emit::capture(&job)?);
        self.changed = true;
        if options.dump {
            let listing =
                model.with_names(&format!("{guards}{}", Listing { scop: &model.scop, program }));
            // In one piece, since other back ends may print too.
            let text = format!("// The new nest in {}\n{listing}\n", place());
            eprint!("{text}");
        }
        for nest in region.nests() {
            stats::count_optimized();
            report::optimized(analyses, nest.source, changes_of(model, choice, nest.source));
        }
        Ok(())
    }

    fn can_share(&self, machine: Machine) -> bool {
        machine.has_scratch && emit::can_share(self.task.analyses.function.module())
    }

    fn judge(
        &self,
        model: &Model,
        nests: &[Loop],
        machine: Machine,
        options: &Options,
    ) -> Result<Verdict> {
        let (module, scop) = (self.task.analyses.function.module(), &model.scop);
        model.check_feasible()?;
        let reads_tables = !scop.arrays_with_rows().is_empty() || !model.uniforms.is_empty();
        if reads_tables && !(machine.has_scratch && emit::can_check_rows(module)) {
            return Err(Reason::VariantBase.into());
        }
        let options =
            &Options { threads: options.threads && self.can_share(machine), ..options.clone() };
        let dependences = Dependences::new(scop);
        let choice =
            search::choose(&Setting::new(&dependences, machine, options), model.is_obstructed())?;
        tracing::debug!("scheduled\n{}", ScheduleText(scop, &choice.schedule));

        let mut gainers = nests.to_vec();
        gainers.retain(|&source| options.force || !changes_of(model, &choice, source).is_empty());
        // Where the model is vague, a smaller SCoP may see more, and needs fewer checks.
        if let Some(cause) = model.imprecision.as_ref().filter(|_| !options.force)
            && (gainers.len() < nests.len()
                || choice.changed.iter().all(|nest| nest.keeps_outermost))
        {
            return Err(cause.clone());
        }
        if gainers.is_empty() {
            return Ok(Verdict::Dismiss(Reason::Unprofitable.into()));
        }
        if gainers.len() < nests.len() {
            return Ok(Verdict::Narrow(gainers));
        }
        let kernels = choice
            .schedule
            .leaves()
            .iter()
            .filter(|leaf| leaf.mappings().any(|each| *each == Mapping::Promoted))
            .count();
        if kernels > limits::KERNELS * nests.len() {
            return Err(TOO_MUCH_CODE.into());
        }

        let mut ranges = Ranges::new(scop);
        let is_large =
            if options.force { true.into() } else { guards::size(&mut ranges, &choice.changed)? };
        if is_large.as_constant() == Some(false) {
            return Ok(Verdict::Dismiss(Reason::TooSmall.into()));
        }
        expect_legal(check::schedule(&dependences.conflicts, &choice.schedule))?;
        let program = lower::lower(&mut ranges, machine, &choice.schedule, options.force)?;
        let guards = Guards::of(
            model,
            &mut ranges,
            &program,
            is_large,
            access_summaries::are_wanted(module),
        )?;
        if guards.needs_errno(model) && !machine.knows_errno {
            return Err(Reason::Call("a function that sets errno".into()).into());
        }
        tracing::debug!("lowered\n{guards}{}", Listing { scop, program: &program });
        Ok(Verdict::Capture(Box::new(Version { choice, program, guards })))
    }

    /// Leaves the nests that gain nothing, so that they add no check to the others.
    fn retry_gainers(&mut self, nests: &[Loop], gainers: &[Loop]) {
        let walker = Walker { analyses: self.task.analyses, forest: self.task.forest };
        for run in nests.chunk_by(|a, b| gainers.contains(a) == gainers.contains(b)) {
            let outcome = match gainers.contains(&run[0]) {
                true => walker.longest_region(run).and_then(|region| self.optimize(&region)),
                false => Err(Reason::Unprofitable.into()),
            };
            if let Err(why) = outcome {
                run.iter().for_each(|&source| self.rejected(source, &why));
            }
        }
    }
}

/// What was done to an outermost loop.
fn changes_of<'c>(model: &Model, choice: &'c Choice, source: Loop) -> &'c [Change] {
    let nest = choice
        .changed
        .iter()
        .find(|nest| nest.outermost.iter().any(|id| model.loops[id.0] == source));
    nest.map_or(&[], |nest| &nest.changes)
}

/// An objection of a checker is an internal error.
fn expect_legal<T>(verdict: Result<T>) -> Result<T> {
    match verdict {
        Err(Rejection { reason: illegal @ Reason::IllegalSchedule(_), .. }) => panic!("{illegal}"),
        verdict => verdict,
    }
}
