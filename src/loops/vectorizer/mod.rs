//! Runs the iterations of any loop in the lanes of vectors, with all that they contain, as ISPC and the
//! Region Vectorizer do. It takes the loops that neither the polyhedral optimizer nor LLVM will.
//!
//! A `source` loop is copied as one `iteration`. `analysis` makes a plan of that, `choice` prices it for
//! each number of lanes, and `emit` alone changes the user's function.

mod analysis;
mod choice;
mod cost;
mod emit;
mod flow;
mod forecast;
mod iteration;
mod obstacle;
mod report;
mod rivals;
mod source;
mod tuning;
mod vector_forms;

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::detect::is_capture;
use super::emit::is_fallback;
use super::ir::{Extension, Machine};
use super::pragmas::{Pragmas, Stage};
use super::rejection::Reason;
use super::{limits, sanitizers, segments, target};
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
use source::Source;

struct Vectorizer<'v> {
    analyses: Analyses,
    options: &'v Options,
    machine: Machine,
    forest: LoopForest,
    pragmas: Pragmas,
    /// See [`forecast::vectorized_loops`].
    taken: OnceCell<FxHashMap<Block, bool>>,
}

/// The best choice among a loop and those inside it.
#[derive(Default)]
struct Selection {
    /// Each before those inside it.
    chosen: Vec<Candidate>,
    refused: Vec<(Loop, Obstacle)>,
    /// The calls of the polyhedral versions that give way.
    superseded: Vec<Instruction>,
    /// Cycles for one run.
    saving: f64,
    /// The least gain that was modelled for each of its loops in lanes, or for those inside that, whether
    /// they were taken or not.
    gain: Option<f64>,
}

#[derive(Clone, Copy)]
struct Candidate {
    own: Loop,
    assumes_apart: bool,
    /// Whether LLVM has yet to choose how to round something in it.
    has_open_rounding: bool,
    /// Whether a polyhedral version gives way to it.
    supersedes: bool,
    is_spread: bool,
    /// Whether its lanes compare their footprints, which may well meet.
    is_inspected: bool,
    gain: f64,
    saving: f64,
    time: f64,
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
    refused.iter().for_each(|(own, why)| report::missed(analyses, *own, why));
    let mut has_changed = false;
    for candidate in chosen {
        match vectorizer.apply(candidate, checkpoint) {
            Ok(()) => has_changed = true,
            Err(why) => report::missed(analyses, candidate.own, &why),
        }
    }
    superseded.into_iter().unique().for_each(|call| call.replace(call.ty().zero()));
    let is_touched = checkpoint.is_saved();
    if !has_changed {
        checkpoint.undo();
    }
    is_touched
}

impl Vectorizer<'_> {
    /// `is_contested` says that the parent is the original of a version that may give way.
    fn among(&self, parent: Option<Loop>, is_contested: bool) -> Selection {
        let mut all = Selection::default();
        for &own in self.forest.children(parent) {
            let Selection { chosen, refused, superseded, saving, gain } =
                match is_fallback(self.analyses, own) {
                    true if !is_contested => self.contest(own),
                    _ => self.select(own, is_contested),
                };
            all.chosen.extend(chosen);
            all.refused.extend(refused);
            all.superseded.extend(superseded);
            all.saving += saving;
            all.gain = all.gain.into_iter().chain([gain.unwrap_or(0.0)]).reduce(f64::min);
        }
        all
    }

    fn contest(&self, own: Loop) -> Selection {
        let superseded = rivals::captures(self.analyses, own);
        let to_beat = superseded.first().map_or(f64::INFINITY, |&call| rivals::gain_of(call));
        // A third copy of a large body would take too long to compile.
        let size = self.forest.blocks(own).iter().flat_map(|block| block.instructions()).count();
        let is_open = to_beat < tuning::UNRIVALLED && size <= limits::CONTESTED;
        let selection = is_open.then(|| self.select(own, true));
        let Some(mut selection) = selection else { return Selection::default() };
        let best = selection.chosen.iter().max_by(|a, b| a.saving.total_cmp(&b.saving));
        tracing::debug!(to_beat, gain = best.map(|best| best.gain), "contested");
        let wins = rivals::may_give_way(superseded[0])
            && best.is_some_and(|best| best.gain > to_beat * tuning::RIVAL_MARGIN);
        selection.chosen.iter_mut().take(1).for_each(|first| first.supersedes = wins);
        // The loser still runs where the version's checks fail, as on small arrays.
        Selection {
            superseded: if wins { superseded } else { Vec::new() },
            refused: Vec::new(),
            ..selection
        }
    }

    fn select(&self, own: Loop, is_contested: bool) -> Selection {
        let mut inner = self.among(Some(own), is_contested);
        let most = self.analyses.constant_max_backedge_taken_count(own);
        let leaves =
            |block: &&Block| block.successors().iter().any(|&to| !self.forest.contains(own, to));
        inner.saving *=
            cost::usual_trips(self.forest.blocks(own).iter().filter(leaves).count(), most);
        if segments::is_wrapper(self.analyses, own) {
            return inner;
        }
        let verdict = self.consider(own, is_contested).inspect_err(|why| {
            tracing::debug!(place = super::report::place(self.analyses, own), "refused: {why}");
        });
        let (within, own_gain) = (
            inner.gain.unwrap_or(0.0),
            match verdict {
                Ok(Candidate { gain, is_spread: false, .. }) => gain,
                Ok(Candidate { gain, .. }) | Err(Obstacle::Unprofitable(gain)) => {
                    gain.min(tuning::REFUSED_GAIN)
                }
                _ => 0.0,
            },
        );
        let gain = Some(within.max(own_gain));
        // Lanes along the rows serve the caches better than lanes across them.
        let verdict = verdict.and_then(|own| match own.is_spread && !self.options.force {
            true if own.gain < within * tuning::ACROSS_MARGIN => {
                Err(Obstacle::Unprofitable(own.gain))
            }
            _ => Ok(own),
        });
        // Inner loops may stand behind branches, so they save no more than their share of the whole.
        if let Ok(Candidate { time, .. }) = verdict {
            let shares = inner.chosen.iter().map(|own| own.saving / own.time);
            inner.saving = inner.saving.min(time * shares.fold(0.0, f64::max));
        }
        match verdict {
            Ok(candidate @ Candidate { saving, .. })
                if saving > inner.saving * tuning::OUTER_MARGIN || self.options.force =>
            {
                // Where its checks fail, the original has the inner ones.
                if inner.saving <= tuning::SECOND_CHOICE * saving && !candidate.is_inspected {
                    inner = Selection::default();
                }
                inner.chosen.insert(0, candidate);
                Selection { refused: Vec::new(), saving, gain, ..inner }
            }
            Err(why) if inner.chosen.is_empty() => {
                inner.refused.insert(0, (own, why));
                Selection { gain, ..inner }
            }
            _ => Selection { gain, ..inner },
        }
    }

    fn consider(&self, own: Loop, is_contested: bool) -> Result<Candidate> {
        let (analyses, blocks) = (self.analyses, self.forest.blocks(own));
        let inside =
            Vec::from_iter(blocks.iter().filter_map(|&block| self.forest.headed_by(block)));
        let has_capture = || blocks.iter().flat_map(|block| block.instructions()).any(is_capture);
        if !is_contested && inside.iter().any(|&each| is_fallback(analyses, each)) && !has_capture()
        {
            return Err(Obstacle::AlreadyDone);
        }
        if inside.iter().any(|&each| analyses.loop_has_property(each, c"llvm.loop.isvectorized")) {
            return Err(Obstacle::AlreadyDone);
        }
        self.pragmas.check(inside.iter().copied())?;
        let source = Source::find(analyses, &self.forest, own)?;
        let by_llvm = self.by_llvm(own);
        if by_llvm == Some(false) {
            return Err(Obstacle::AlreadyDone);
        }
        let has_gathers = by_llvm.is_some();
        let attempt = |may_assume_apart| {
            let iteration = Iteration::of(&source, may_assume_apart, None)?;
            let Iteration { assumes_apart, has_open_rounding, rival_gain, .. } = iteration;
            self.with_plan(
                &iteration,
                |plan, &Choice { gain, saving, time, is_gathering, is_spread, rival_share, .. }| {
                    let is_inspected = !plan.footprints.pairs.is_empty();
                    // The polyhedral optimizer has priced the first for each shape, and needs no such check.
                    if is_contested
                        && (is_gathering || is_inspected || plan.dependences.has_doubtful_check)
                    {
                        return Err(Obstacle::AlreadyDone);
                    }
                    let rest =
                        1.0 - rival_share + rival_share / rival_gain.powf(tuning::INNER_RIVAL);
                    tracing::debug!(gain, rival_gain, rival_share, "weighed");
                    let is_better = (rival_gain == 1.0 || gain * rest > 1.0)
                        && !(has_gathers && plan.goes_one_by_one());
                    let candidate = Candidate {
                        own,
                        assumes_apart,
                        has_open_rounding,
                        supersedes: rival_gain > 1.0,
                        is_spread,
                        is_inspected,
                        gain,
                        saving,
                        time,
                    };
                    is_better.then_some(candidate).ok_or(Obstacle::AlreadyDone)
                },
            )
        };
        let verdict = attempt(true).or_else(|why| {
            if matches!(why, Obstacle::MayOverlap) { attempt(false) } else { Err(why) }
        });
        verdict.map_err(|why| if has_gathers { Obstacle::AlreadyDone } else { why })
    }

    /// If LLVM will vectorize a loop, whether that takes gathers or scatters.
    fn by_llvm(&self, own: Loop) -> Option<bool> {
        let is_open = self.forest.children(Some(own)).is_empty()
            && !self.options.force
            && !segments::is_too_delicate(self.analyses, own);
        let taken = || self.taken.get_or_init(|| forecast::vectorized_loops(self.analyses));
        is_open.then(|| taken().get(&own.header()).copied())?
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
        let vectorized =
            flow.headers().filter(|&at| taken.contains_key(&flow.blocks[at])).collect();
        let prices = Prices::new(&plan, machine, &target, vectorized);
        let mut choice = choice::choose(&prices, self.options.force)?;
        if !self.options.force {
            let packed = match self.by_llvm(iteration.source.own) {
                Some(_) => {
                    flow.blocks.iter().map(|&block| (block, tuning::LLVM_GATHERING)).collect()
                }
                None => forecast::packed_shares(iteration.analyses),
            };
            if packed.values().any(|&share| share < 1.0) {
                choice = choice::choose(&prices.with_packed(packed), false)?;
            }
        }
        then(&plan, &choice)
    }

    fn apply(&self, candidate: Candidate, checkpoint: &Checkpoint) -> Result<()> {
        let Candidate { own, assumes_apart, has_open_rounding, .. } = candidate;
        let (analyses, forest) = (self.analyses, self.analyses.loops());
        checkpoint.save();
        if has_open_rounding || contraction::is_open(analyses) {
            contraction::record(analyses);
            contraction::pin(analyses, checkpoint, |each| forest.contains(own, each.block()))
                .map_err(|at| Reason::Contraction.at(at))?;
        }
        let source = Source::find(analyses, &forest, own)?;
        let mut iteration = Iteration::of(&source, assumes_apart, Some(checkpoint))?;
        iteration.keep_additions();
        self.with_plan(&iteration, |plan, choice| {
            let trace = self.options.trace.then(|| super::report::place(analyses, own));
            let (machine, target) = self.machine_for(&iteration);
            emit::emit(&emit::Job { plan, choice, machine, target, trace })?;
            report::vectorized(plan, choice, candidate.supersedes);
            Ok(())
        })
    }
}
