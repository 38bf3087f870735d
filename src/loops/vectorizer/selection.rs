//! Chooses among the loops of a nest, and between the lanes and a polyhedral version.

use super::choice::Choice;
use super::iteration::Iteration;
use super::obstacle::{Obstacle, Result};
use super::source::Source;
use super::{Vectorizer, cost, rivals, screen, tuning};
use crate::analysis::forecast::Outlook;
use crate::llvm::{Block, Instruction, Loop, VECTORIZED};
use crate::loops::detect::is_capture;
use crate::loops::emit::{gain_of, is_fallback};
use crate::loops::{limits, report, segments};

/// The best choice among a loop and those inside it.
#[derive(Default)]
pub struct Selection {
    /// Each before those inside it.
    pub chosen: Vec<Candidate>,
    pub refused: Vec<(Loop, Obstacle)>,
    /// The calls of the polyhedral versions that give way.
    pub superseded: Vec<Instruction>,
    /// Cycles for one run.
    saving: f64,
    /// The least gain that was modelled for each of its loops in lanes, or for those inside that, whether
    /// they were taken or not.
    gain: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub own: Loop,
    pub assumes_apart: bool,
    /// Whether LLVM has yet to choose how to round something in it.
    pub has_open_rounding: bool,
    /// Whether a polyhedral version gives way to it.
    pub supersedes: bool,
    is_spread: bool,
    /// Whether its checks may well fail: the lanes' footprints may meet, or a call may be needed.
    is_doubtful: bool,
    gain: f64,
    saving: f64,
    time: f64,
}

impl Candidate {
    /// Whether it is clearly better than the loops inside it, which save some of its time.
    fn beats(&self, saving: f64) -> bool {
        let leads = |by: f64| (self.time - self.saving) * by < self.time - saving;
        match self.is_spread && saving > 0.0 {
            true => leads(tuning::ACROSS_MARGIN),
            false => self.saving > saving * tuning::OUTER_MARGIN || leads(tuning::OUTER_LEAD),
        }
    }
}

impl Vectorizer<'_> {
    /// `is_contested` says that the parent is the original of a version that may give way.
    pub(super) fn among(&self, parent: Option<Loop>, is_contested: bool) -> Selection {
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
        let to_beat = superseded.first().map_or(f64::INFINITY, |&call| gain_of(call));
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
            tracing::debug!(place = report::place(self.analyses, own), "refused: {why}");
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
                if candidate.beats(inner.saving) || self.options.force =>
            {
                // Where its checks fail, the original has the inner ones.
                if inner.saving <= tuning::SECOND_CHOICE * saving && !candidate.is_doubtful {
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
        if inside.iter().any(|&each| analyses.loop_has_property(each, VECTORIZED.0)) {
            return Err(Obstacle::AlreadyDone);
        }
        // flang's copy of an argument with gaps has a pragma. The iteration must turn out to do without it.
        let is_copy = |each: Loop| {
            each != own
                && self.pragmas.steers_vectors(each)
                && analyses
                    .dominators(each.header())
                    .nth(1)
                    .is_some_and(|before| screen::is_optional(analyses, blocks, before))
        };
        let (copies, others): (Vec<Loop>, Vec<Loop>) =
            inside.iter().partition(|&&each| is_copy(each));
        self.pragmas.check(others)?;
        let source = Source::find(analyses, &self.forest, own)?;
        self.pragmas.check(copies.into_iter().filter(|_| source.avoided.is_none()))?;
        let by_llvm = self.by_llvm(own);
        if by_llvm == Some(Outlook::Good) {
            return Err(Obstacle::LeftToLlvm);
        }
        let is_taken = by_llvm.is_some();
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
                    let is_better = rival_gain == 1.0 || gain * rest > 1.0;
                    let candidate = Candidate {
                        own,
                        assumes_apart,
                        has_open_rounding,
                        supersedes: rival_gain > 1.0,
                        is_spread,
                        is_doubtful: is_inspected || source.avoided.is_some(),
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
        verdict.map_err(|why| match (why, source.avoided) {
            _ if is_taken => Obstacle::LeftToLlvm,
            (Obstacle::EarlyExit(_) | Obstacle::Uncountable, Some(call)) => {
                Obstacle::unsupported(call)
            }
            (why, _) => why,
        })
    }
}
