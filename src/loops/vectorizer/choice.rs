//! Chooses the number of lanes, and with it the checks and the buffers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::forms::LANES;
use super::analysis::{Mode, Pattern, Plan};
use super::cost::Prices;
use super::obstacle::{Obstacle, Result};
use super::tuning::*;
use crate::loops::ir::expr::{Atom, Condition, Expr};
use crate::loops::limits;
use crate::loops::rejection::Reason;

/// The bytes after those of each entry of the undo log.
pub const LOG_TRAILER: i64 = 24;

pub enum Buffer {
    /// With its bytes. LLVM keeps what it can in registers.
    Stack(i64),
    /// With its offset.
    Scratch(Expr),
}

pub struct Choice {
    pub lanes: u32,
    /// Of each lane of a mask.
    pub mask_bits: u32,
    /// The fewest iterations that are worth a group under a mask, if any are.
    pub least_lanes: Option<u32>,
    /// Whether that group always runs, since it shows that scratch is written before it is read.
    pub verifies_first: bool,
    /// The tests that decide only speed, so that their arithmetic may wrap.
    pub pays_off: Condition,
    /// By their names in a trace.
    pub checks: Vec<(&'static str, Vec<Condition>)>,
    /// For each private array its values and any marks, then the list of each sum, and then any log.
    pub buffers: Vec<Buffer>,
    pub scratch_bytes: Expr,
    pub log_bytes: i64,
    /// The stores that are logged: in whole groups, and in the first.
    pub logged: [FxHashSet<usize>; 2],
    /// See [`Prices::meters`].
    pub times: FxHashMap<Option<usize>, [i64; 2]>,
    /// See [`Prices::overlaps`].
    pub overlaps: FxHashMap<usize, [i64; 2]>,
    /// See [`Prices::quorums`].
    pub quorums: FxHashMap<usize, i64>,
    /// Cycles that those do not count: before the first group, and more for that one under its mask.
    pub entries: [f64; 2],
    /// See [`Prices::is_gathering`].
    pub is_gathering: bool,
    /// Whether each lane has a line of its own for some access.
    pub is_spread: bool,
    /// See [`Prices::rival_share`].
    pub rival_share: f64,
    /// Over the original.
    pub gain: f64,
    /// The cycles that one run of the loop is likely to save, and those that the original takes for it.
    pub saving: f64,
    pub time: f64,
}

impl Choice {
    /// Leaves shorter runs to the original.
    pub fn require_iterations(&mut self, plan: &Plan, least: i128) -> Result<()> {
        let is_long = plan.iterations.clone().at_least(least);
        self.pays_off = Condition::all([self.pays_off.clone(), is_long]);
        if self.pays_off == false.into() { Err(Reason::TooSmall.into()) } else { Ok(()) }
    }
}

/// `is_forced` takes any loop that is legal.
pub fn choose(prices: &Prices, is_forced: bool) -> Result<Choice> {
    let (plan, original) = (prices.plan, prices.original());
    let known = plan.iterations.as_constant().map(|count| count as f64);
    let source = plan.iteration.source;
    let bound = source.analyses.constant_max_backedge_taken_count(source.own);
    let usual = if source.is_nested { NESTED_TRIPS } else { OUTERMOST_TRIPS };
    let trips = known.or(bound.map(|most| most as f64 / 2.0 + 1.0)).unwrap_or(usual).min(usual);
    let fewest = (prices.machine.vector_bytes / prices.element_bytes() as u32).max(4);
    let is_scalar = |&each: &usize| {
        plan.is_made(each)
            && plan.patterns[each] != Pattern::Uniform
            && plan.patterns[each].direction(plan.accesses.all[each].bytes).is_none()
    };
    // Each such access takes several instructions for each lane, in two kinds of groups.
    let affordable =
        limits::EMITTED / (24 * (0..plan.accesses.all.len()).filter(is_scalar).count()).max(1);
    let most =
        if plan.needed.len() > limits::WIDENED { fewest } else { (4 * fewest).min(limits::LANES) };
    let most = most.min(affordable as u32).max((fewest / 2).max(4));
    if !is_forced && prices.private_bytes() * f64::from(fewest) > PRIVATE_BYTES as f64 {
        return Err(Reason::TooLarge("private bytes").into());
    }
    let masked = prices.of_first_group();
    let (mut best, mut obstacle) = (None::<(f64, Choice)>, Obstacle::Unprofitable(0.0));
    for lanes in (2..=6).map(|power| 1 << power).filter(|lanes| (fewest / 2..=most).contains(lanes))
    {
        let each = prices.in_lanes(lanes);
        let rest =
            known.map_or(trips.min(f64::from(lanes) / 2.0), |count| count % f64::from(lanes));
        let group = masked.in_lanes(lanes) * f64::from(lanes);
        let first = if plan.verifies_first() { group } else { group.min(rest * original) };
        let total = (trips - rest) * each + first;
        tracing::debug!(lanes, original, each, "priced");
        match with_lanes(prices, lanes, (group / original).ceil() as u32, is_forced) {
            Ok(_) if best.as_ref().is_some_and(|(least, _)| total * WIDER > *least) => {}
            Ok(choice) => best = Some((total, choice)),
            Err(why) => obstacle = why,
        }
    }
    let (total, choice) = best.ok_or(obstacle)?;

    let (gain, time) = (trips * original / total, trips.min(TRIPS) * original);
    let metered = prices.metered_block(choice.lanes).filter(|_| !is_forced);
    if !is_forced && !prices.is_clear_gain(gain, choice.lanes, metered.is_some()) {
        return Err(Obstacle::Unprofitable(gain));
    }
    // A gain that depends on the data gives way to that of a loop around it.
    let gain = if metered.is_none() { gain } else { gain.min(REFUSED_GAIN) };
    let saving = time - time / gain;
    // The terms of one result have less in common than neighbouring results do.
    let is_total = source.is_nested && plan.sums().next().is_some();
    let may_be_short = prices.is_innermost() && known.is_none() && original < SHORT_BODY;
    let saving = if may_be_short || is_total { saving * INNERMOST_GAIN } else { saving };
    let times = if is_forced { FxHashMap::default() } else { prices.meters(choice.lanes, metered) };
    let overlaps = if times.is_empty() { FxHashMap::default() } else { prices.overlaps() };
    let quorums =
        if times.is_empty() { FxHashMap::default() } else { prices.quorums(choice.lanes) };
    Ok(Choice {
        quorums,
        gain,
        saving,
        time,
        times,
        overlaps,
        is_gathering: prices.is_gathering(),
        is_spread: prices.has_far_accesses(),
        rival_share: prices.rival_share(),
        ..choice
    })
}

/// `least` iterations of the original take as long as the first group.
fn with_lanes(prices: &Prices, lanes: u32, least: u32, is_forced: bool) -> Result<Choice> {
    let (plan, machine) = (prices.plan, prices.machine);
    let verifies_first = plan.verifies_first();
    let least = least.clamp(lanes / 4, lanes);
    let is_worth = 4 * least <= 3 * lanes && plan.needed.len() <= limits::WIDENED;
    let least_lanes = (verifies_first || is_worth).then_some(least);
    let logged = [false, true].map(|is_first| plan.logged_stores(is_first));
    let is_in_loop = |&store: &usize| plan.flow.loops[plan.accesses.all[store].at].is_some();
    let log_bytes = match logged[1].iter().any(is_in_loop) {
        true => limits::LOG,
        false => logged[1].len() as i64 * i64::from(lanes) * (16 + LOG_TRAILER),
    };

    let sizes = plan.privates.iter().flat_map(|private| {
        let marks = private.scratch.as_ref().map(|_| private.bytes.clone().floor(private.granule));
        [private.bytes.clone()].into_iter().chain(marks).map(|bytes| bytes * i128::from(lanes))
    });
    let sizes = sizes.chain(plan.sums().map(|(phi, sum)| {
        let bytes = plan.iteration.analyses.function.module().size_of(plan.outputs.next[phi].ty());
        sum.room() * (i128::from(bytes) * sum.factors() as i128 * i128::from(lanes))
    }));
    let (mut stack, mut scratch_bytes) = (0, Expr::default());
    let place =
        |bytes: Expr| match bytes.as_constant().filter(|&own| stack + own <= limits::LANE_STACK) {
            Some(own) => {
                stack += own;
                Buffer::Stack(own as i64)
            }
            None => {
                // An odd number of lines keeps the buffers in different sets of the cache.
                let end = scratch_bytes.clone() + bytes.round_up(128) + 64;
                Buffer::Scratch(std::mem::replace(&mut scratch_bytes, end))
            }
        };
    let buffers =
        sizes.chain((log_bytes > 0).then(|| i128::from(log_bytes).into())).map(place).collect();
    if !scratch_bytes.is_zero() && !machine.has_scratch {
        return Err(Reason::TooLarge("private bytes for a target without scratch memory").into());
    }

    let at_once = plan.banded.map_or(i128::from(lanes).into(), |_| plan.iterations.clone());
    let set = |atom: &Atom| (*atom == Atom::Parameter(LANES)).then(|| at_once.clone());
    let overlap = Vec::from_iter(plan.overlap_checks().map(|test| test.replace(&set)));
    let ranges =
        plan.watches.values().flat_map(|watch| watch.allowed.iter().chain(&watch.forbidden));
    // Any test of a number also shows that it does not overflow.
    let ends = ranges
        .flat_map(|range| [&range.first, &range.last])
        .map(|end| end.clone().at_least(-(1 << 62)));
    let positions = plan.extrema().map(|_| plan.iterations.clone().below(1 << 31));
    let overflow = Vec::from_iter(
        plan.forms
            .assumptions
            .iter()
            .cloned()
            .chain(positions)
            .chain(itertools::Itertools::sorted(ends)),
    );
    let entry = ENTRY
        + TRAP_TEST
        + LAST_EXTREMUM * plan.extrema().count() as f64
        + if prices.is_innermost() && plan.phases.has(Mode::Serial) { DRAIN } else { 0.0 }
        + CHECK * (overlap.len() + overflow.len()) as f64
        + if scratch_bytes.is_zero() { 0.0 } else { CLAIM };
    let least = match least_lanes {
        Some(_) if is_forced => 2,
        Some(least) if !prices.is_innermost() && !prices.has_tiny_steps() => least.max(2),
        _ => lanes,
    };
    let size = vec![plan.iterations.clone().at_least(i128::from(least))];
    let pays_off = (!is_forced).then(|| {
        let is_long = prices.pays_off(lanes, entry, verifies_first || least < lanes);
        Condition::all(size.iter().cloned().chain([is_long]).chain(prices.avoids_conflicts(lanes)))
    });
    let pays_off = pays_off.unwrap_or_else(|| size[0].clone());
    tracing::trace!("pays off if {pays_off}");
    if pays_off == false.into() {
        return Err(Reason::TooSmall.into());
    }
    let most_bytes =
        if is_forced { limits::SCRATCH.into() } else { PRIVATE_BYTES + i128::from(log_bytes) };
    let mut checks = vec![
        ("size", size),
        ("overflow", overflow),
        ("overlap", overlap),
        ("allocation", vec![scratch_bytes.clone().at_most(most_bytes)]),
    ];
    for (_, tests) in &mut checks {
        if tests.iter().any(|test| test.as_constant() == Some(false)) {
            return Err(Reason::Infeasible.into());
        }
        tests.retain(|test| test.as_constant().is_none());
    }
    checks.retain(|(_, tests)| !tests.is_empty());
    tracing::trace!(
        "checks\n{}",
        checks
            .iter()
            .flat_map(|(name, tests)| tests.iter().map(move |test| format!("{name}: {test}\n")))
            .collect::<String>()
    );
    let mask_bits = if prices.target.has_x86_feature("avx512vl") {
        1
    } else {
        8 * prices.element_bytes() as u32
    };
    Ok(Choice {
        lanes,
        mask_bits,
        least_lanes,
        verifies_first,
        pays_off,
        checks,
        buffers,
        scratch_bytes,
        log_bytes,
        logged,
        times: FxHashMap::default(),
        overlaps: FxHashMap::default(),
        quorums: FxHashMap::default(),
        entries: [
            entry,
            (prices.of_first_group().own_time(lanes) - prices.own_time(lanes)).max(0.0),
        ],
        is_gathering: false,
        is_spread: false,
        rival_share: 0.0,
        gain: 1.0,
        saving: 0.0,
        time: 0.0,
    })
}
