//! Runs the iterations of any loop in the lanes of vectors, with all that they contain, as ISPC and the
//! Region Vectorizer do. It takes the loops that neither the polyhedral optimizer nor LLVM will.
//!
//! A `source` loop is copied as one `iteration`. `analysis` makes a plan of that, `choice` prices it for
//! each number of lanes, `selection` picks the loop, and `emit` alone changes the user's function.

mod analysis;
mod choice;
mod cost;
mod emit;
mod flow;

mod iteration;
mod obstacle;
mod report;
mod rivals;
mod screen;
mod selection;
mod source;
mod tuning;
mod unswitching;
mod vector_forms;

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::emit::Witness;
use super::ir::{Extension, Machine};
use super::ledger::Subject;
use super::pragmas::{Pragmas, Stage};
use super::rejection::Reason;
use super::{sanitizers, segments, target};
use crate::analysis::forecast::{self, Outlook};
use crate::contraction;
use crate::llvm::{Analyses, Block, Instruction, Loop, LoopForest, Target};
use crate::options::Options;
use crate::panics::Checkpoint;
use analysis::Plan;
use choice::Choice;
use cost::Prices;
use flow::Flow;
use iteration::Iteration;
use obstacle::{Obstacle, Result};
use selection::{Candidate, Selection};
use source::Source;

struct Vectorizer<'v> {
    analyses: Analyses,
    options: &'v Options,
    machine: Machine,
    forest: LoopForest,
    pragmas: Pragmas,
    /// See [`forecast::vectorized_loops`].
    taken: OnceCell<FxHashMap<Block, Outlook>>,
}

/// Returns whether the function changed.
pub fn function(analyses: Analyses, options: &Options, checkpoint: &Checkpoint) -> bool {
    let forest = analyses.loops();
    let is_known = || ["x86_64", "aarch64"].contains(&analyses.target().architecture());
    if forest.children(None).is_empty() || !is_known() || !analyses.host_vectorizes() {
        return false;
    }
    let Some(machine) = target::machine(analyses).ok().filter(|machine| machine.vector_bytes > 0)
    else {
        return false;
    };
    if !options.force && sanitizers::check(analyses.function).is_err() {
        return false;
    }
    let pragmas = Pragmas::of(analyses, &forest, Stage::Unknown);
    let vectorizer =
        Vectorizer { analyses, options, machine, forest, pragmas, taken: OnceCell::new() };
    let Selection { chosen, refused, superseded, .. } = vectorizer.among(None, false);
    refused.iter().for_each(|(own, why)| report::missed(analyses, *own, why, false));
    let mut size_tests = Vec::new();
    for candidate in chosen {
        match vectorizer.apply(candidate, checkpoint) {
            Ok(test) => size_tests.push(test),
            Err(why) => report::missed(analyses, candidate.own, &why, true),
        }
    }
    superseded.into_iter().unique().for_each(|call| call.replace(call.ty().zero()));
    let is_touched = checkpoint.is_saved();
    if size_tests.is_empty() {
        checkpoint.undo();
    } else {
        unswitching::hoist(analyses, &Vec::from_iter(size_tests.into_iter().flatten()));
    }
    is_touched
}

impl Vectorizer<'_> {
    /// `None` unless a vector loop of LLVM's will run.
    fn by_llvm(&self, own: Loop) -> Option<Outlook> {
        let is_open = self.forest.children(Some(own)).is_empty()
            && !self.options.force
            && !segments::is_too_delicate(self.analyses, own);
        is_open
            .then(|| self.taken().get(&own.header()).copied())?
            .filter(|&it| it != Outlook::Unused)
    }

    fn taken(&self) -> &FxHashMap<Block, Outlook> {
        self.taken.get_or_init(|| forecast::vectorized_loops(self.analyses))
    }

    /// One version is enough: a processor without AVX2 runs the original.
    fn machine_for(&self, iteration: &Iteration) -> (Machine, Target) {
        let instructions = iteration.analyses.function.instructions();
        let extensions = target::extensions(self.analyses, self.options, instructions);
        let (mut machine, mut target) = (self.machine, self.analyses.target());
        if extensions.contains(&Extension::Avx2) {
            let loop_vector_bytes = machine.loop_vector_bytes;
            machine = Machine { loop_vector_bytes, ..machine.with(Extension::Avx2) };
            target.added_features = Extension::Avx2.features();
        }
        (machine, target)
    }

    fn with_plan<T>(
        &self,
        iteration: &Iteration,
        then: impl FnOnce(&Plan, &Choice) -> Result<T>,
    ) -> Result<T> {
        let place = || super::report::place(self.analyses, iteration.source.own);
        let _span = tracing::debug_span!("lanes", place = place()).entered();
        tracing::trace!("iteration\n{}", iteration.analyses.function.value());
        let (flow, outputs) =
            (Flow::of(iteration.analyses)?, iteration.outputs().ok_or(Obstacle::Uncountable)?);
        let (machine, target) = self.machine_for(iteration);
        let plan = Plan::of(iteration, &flow, &outputs, machine)?;
        if !plan.errno_calls.is_empty() && !machine.knows_errno {
            return Err(Reason::Call("a function that sets errno".into()).into());
        }
        iteration.analyses.forget();
        let is_asked = flow.headers().next().is_some() && !self.options.force;
        let taken = if is_asked {
            forecast::vectorized_loops(iteration.analyses)
        } else {
            FxHashMap::default()
        };
        let is_slow = |at: usize| match taken.get(&flow.blocks[at])? {
            Outlook::Unused => None,
            outlook => Some((at, *outlook == Outlook::Slow)),
        };
        let vectorized = flow.headers().filter_map(is_slow).collect();
        let prices = Prices::new(&plan, machine, &target, vectorized);
        then(&plan, &self.choose(&prices)?)
    }

    /// Against what LLVM's own vectorizers will make of the loop.
    fn choose(&self, prices: &Prices) -> Result<Choice> {
        let (plan, iteration) = (prices.plan, prices.plan.iteration);
        if self.by_llvm(iteration.source.own).is_some() {
            let share = prices.masked_share().max(tuning::LLVM_SLOW);
            if share == tuning::LLVM_SLOW && plan.goes_one_by_one() {
                return Err(Obstacle::LeftToLlvm);
            }
            let mut choice = choice::choose(&prices.against_llvm(share), false)?;
            choice.require_iterations(plan, tuning::LLVM_SHORT)?;
            return Ok(choice);
        }
        let choice = choice::choose(prices, self.options.force)?;
        let packed = (!self.options.force).then(|| forecast::packed_shares(iteration.analyses));
        match packed.filter(|all| all.values().any(|&share| share < 1.0)) {
            Some(packed) => choice::choose(&prices.with_packed(packed), false),
            None => Ok(choice),
        }
    }

    /// Returns the test of the loop's size, unless that is a constant.
    fn apply(&self, candidate: Candidate, checkpoint: &Checkpoint) -> Result<Option<Instruction>> {
        let Candidate { own, assumes_apart, has_open_rounding, .. } = candidate;
        let (analyses, forest) = (self.analyses, self.analyses.loops());
        let is_left_scalar =
            forest.children(Some(own)).is_empty() && !self.taken().contains_key(&own.header());
        contraction::check_sharers(analyses).map_err(|at| Reason::Contraction.at(at))?;
        if has_open_rounding || contraction::is_open(analyses) {
            contraction::record(analyses);
            contraction::pin(analyses, checkpoint, |each| forest.contains(own, each.block()))
                .map_err(|at| Reason::Contraction.at(at))?;
        }
        checkpoint.save();
        let source = Source::find(analyses, &forest, own)?;
        let mut iteration = Iteration::of(&source, assumes_apart, Some(checkpoint))?;
        iteration.keep_additions();
        self.with_plan(&iteration, |plan, choice| {
            let witness =
                Witness::new(self.options, super::report::start(analyses, own), "vectorized");
            let subject = Subject::of(analyses, own);
            let is_second = super::is_fallback(analyses, own) && !candidate.supersedes;
            let (machine, target) = self.machine_for(&iteration);
            let test =
                emit::emit(&emit::Job { plan, choice, machine, target, is_left_scalar, witness })?;
            report::vectorized(plan, choice, subject, candidate.supersedes, is_second);
            Ok(test.as_instruction())
        })
    }
}
