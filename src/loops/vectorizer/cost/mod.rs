//! The cycles for one iteration: in the original, and in some number of lanes.
//!
//! Each loop takes the longer of two times: that for issuing its work, and that of its chains. Several
//! registers for each value hide the chains, until they spill.

mod accesses;
mod body;
mod chains;
mod formulas;
mod frequencies;
mod operations;
pub mod payoff;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Block, Instruction, Target, Type, Value};
use crate::loops::ir::Machine;
use crate::loops::ir::expr::{Atom, Expr};
use crate::loops::vectorizer::analysis::forms::{ITERATION, Variable, partition, variables};
use crate::loops::vectorizer::analysis::{Access, Plan, varies};
use crate::loops::vectorizer::tuning::*;
use frequencies::Frequencies;

#[derive(Clone)]
pub struct Prices<'p> {
    pub plan: &'p Plan<'p>,
    pub machine: Machine,
    pub target: &'p Target,
    /// The headers of the inner loops that LLVM vectorizes in the original.
    vectorized: FxHashSet<usize>,
    /// The share of a block's operations that is left once LLVM has packed some into vectors.
    packed: FxHashMap<Block, f64>,
    /// Whether the original is a vector loop of LLVM's.
    is_taken: bool,
    frequencies: Frequencies,
    /// Whether the original mispredicts some branches on data.
    mispredicts: bool,
    /// Whether a loop's chains hold it up.
    waits: bool,
    /// Whether rows are so far apart that those of the lanes evict each other.
    conflicts: bool,
    /// Whether the group is the first, in which all is under a mask.
    is_first: bool,
    logged: FxHashSet<usize>,
    /// For each access, whether each step of its innermost loop takes it to another row.
    walks: Vec<bool>,
    /// The headers of the loops with an access that skips elements.
    interleaved: FxHashSet<usize>,
    /// The accesses whose lanes have the addresses of an earlier one, but for a uniform distance.
    followers: FxHashSet<usize>,
    /// The loads that get what the step before has stored, and those stores.
    chained: FxHashSet<Instruction>,
    /// See [`chains::cycles`].
    cycles: FxHashMap<Value, usize>,
    known: Known,
}

/// The results of [`Prices::times`]. A copy is made to be changed, so it starts without any.
#[derive(Default)]
struct Known(RefCell<FxHashMap<Question, [f64; 2]>>);

/// A loop's header, and the lanes.
type Question = (Option<usize>, Option<u32>);

impl Clone for Known {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<'p> Prices<'p> {
    /// `vectorized` has the inner loops that LLVM takes, each with whether its version is slow.
    pub fn new(
        plan: &'p Plan<'p>,
        machine: Machine,
        target: &'p Target,
        mut vectorized: FxHashMap<usize, bool>,
    ) -> Self {
        let (all, loops) = (&plan.accesses.all, &plan.flow.loops);
        let steps = Vec::from_iter(all.iter().map(|access| step(plan, access)));
        let stores = all.iter().filter(|each| each.is_write && loops[each.at].is_some());
        let stores = FxHashMap::from_iter(
            stores.map(|each| ((loops[each.at], each.family, each.offset), each.instruction)),
        );
        let loads =
            all.iter().zip(&steps).filter(|(each, _)| !each.is_write && !wanders(plan, each));
        let chained = loads.filter_map(|(load, step)| {
            let key = (loops[load.at], load.family, load.offset + step.as_ref()?.as_constant()?);
            Some([*stores.get(&key)?, load.instruction])
        });
        let is_far = |step: &Expr| step.as_constant().is_none_or(|bytes| bytes.abs() > 256);
        let mut lines = FxHashSet::default();
        let walks = all.iter().zip(&steps).map(|(access, step)| {
            let line = (loops[access.at], access.family, access.offset.div_euclid(LINE.into()));
            access.private.is_none() && step.as_ref().is_some_and(is_far) && lines.insert(line)
        });
        let (walks, links) = (Vec::from_iter(walks), Vec::from_iter(chained));
        // Gathers down a column miss the cache as often as scalar loads.
        let walking = all.iter().zip(&walks).filter(|own| *own.1);
        let walking = FxHashSet::from_iter(walking.filter_map(|(access, _)| loops[access.at]));
        vectorized.retain(|own, &mut is_slow| !is_slow || !walking.contains(own));
        let (cycles, chained) =
            (chains::cycles(plan, &links), links.into_iter().flatten().collect());
        let skips = |(access, step): &(&Access, &Option<Expr>)| {
            step.as_ref()
                .and_then(Expr::as_constant)
                .is_none_or(|bytes| bytes.abs() > access.bytes.into())
        };
        let interleaved = all
            .iter()
            .zip(&steps)
            .filter(skips)
            .filter_map(|(access, _)| loops[access.at])
            .collect();
        let mut seen = FxHashSet::default();
        let follows = |&each: &usize| {
            let is_own = |id| id == ITERATION || varies(&plan.forms, &plan.divergence, id);
            let [own, _] = partition(&all[each].whole, is_own);
            let is_indexed = !all[each].is_write && !own.mentions(&Atom::Variable(ITERATION));
            !seen.insert((all[each].at, own, (!is_indexed).then_some(all[each].family)))
        };
        let followers = (0..all.len()).filter(follows).collect();
        let (packed, frequencies) = (FxHashMap::default(), Frequencies::of(plan, GUARDED));
        Self {
            plan,
            machine,
            target,
            vectorized: vectorized.into_keys().collect(),
            packed,
            is_taken: false,
            frequencies,
            mispredicts: true,
            waits: true,
            conflicts: false,
            is_first: false,
            logged: plan.logged_stores(false),
            walks,
            interleaved,
            followers,
            chained,
            cycles,
            known: Known::default(),
        }
    }

    /// If all branches are predicted, and guarded code has this weight.
    fn predicted(&self, guarded: f64) -> Self {
        let frequencies = Frequencies::of(self.plan, guarded);
        let walks =
            if self.is_gathering() { vec![false; self.walks.len()] } else { self.walks.clone() };
        Self { frequencies, mispredicts: false, walks, ..self.clone() }
    }

    pub fn with_packed(&self, packed: FxHashMap<Block, f64>) -> Self {
        Self { packed, ..self.clone() }
    }

    /// Against a vector loop of LLVM's, which takes a share of the scalar time.
    pub fn against_llvm(&self, share: f64) -> Self {
        let packed = self.plan.flow.blocks.iter().map(|&block| (block, share)).collect();
        Self { packed, is_taken: true, ..self.clone() }
    }

    pub fn of_first_group(&self) -> Self {
        Self { is_first: true, ..self.clone() }
    }

    pub fn original(&self) -> f64 {
        self.time(None, None)
    }

    pub fn in_lanes(&self, lanes: u32) -> f64 {
        self.time(None, Some(lanes)) / f64::from(lanes)
    }

    /// Of a group, without the loops inside.
    pub fn own_time(&self, lanes: u32) -> f64 {
        self.times(None, Some(lanes))[0]
    }

    /// The size of most of the values that vary.
    pub fn element_bytes(&self) -> i64 {
        let mut counts = [0; 4];
        for each in (1..self.plan.flow.blocks.len()).flat_map(|at| self.plan.instructions(at)) {
            let ty = each.accessed().map_or(each.ty(), |(_, ty)| ty);
            if self.plan.divergence.varies(each.value())
                && ty.is_element()
                && ty.integer_bits() != Some(1)
            {
                counts[self.bytes(ty).ilog2().min(3) as usize] +=
                    if ty.is_floating_point() { 3 } else { 1 };
            }
        }
        1 << (0..4).max_by_key(|&size| counts[size]).expect("there are four")
    }

    fn bytes(&self, ty: Type) -> i64 {
        if ty.is_void() { 1 } else { self.plan.iteration.analyses.function.module().size_of(ty) }
    }

    /// For one step of each inner loop and of the whole, without the loops inside: of one iteration in
    /// the original, and of a group.
    pub fn steps(&self, lanes: u32) -> impl Iterator<Item = (Option<usize>, [f64; 2])> {
        let headers = self.plan.flow.headers().map(Some).chain([None]);
        headers.map(move |header| {
            let speedup = header.map_or(1.0, |own| self.speedup(own));
            // To enter a divergent loop takes masks, and to leave it a misprediction.
            let flow = self.plan.flow;
            let is_child = |&each: &usize| {
                flow.loops[flow.parents[each]] == header && self.plan.divergence.has_own_mask[each]
            };
            let entries: f64 =
                flow.headers().filter(is_child).map(|each| self.frequencies.group[each]).sum();
            (
                header,
                [
                    self.times(header, None)[0] / speedup,
                    self.times(header, Some(lanes))[0] + entries * MISPREDICTION,
                ],
            )
        })
    }

    /// For one run of an inner loop's body, or of the whole iteration.
    fn time(&self, header: Option<usize>, lanes: Option<u32>) -> f64 {
        self.times(header, lanes).iter().sum()
    }

    /// That of its own blocks, and that of the loops inside.
    fn times(&self, header: Option<usize>, lanes: Option<u32>) -> [f64; 2] {
        let known = self.known.0.borrow().get(&(header, lanes)).copied();
        let times = known.unwrap_or_else(|| self.add_up(header, lanes));
        self.known.0.borrow_mut().insert((header, lanes), times);
        times
    }

    fn loop_time(&self, header: usize, lanes: Option<u32>) -> f64 {
        let (plan, once) = (self.plan, self.time(Some(header), lanes));
        let (trips, is_divergent) = (self.trips(header), plan.divergence.has_own_mask[header]);
        let end = if is_divergent { MISPREDICTION } else { 0.0 };
        match lanes {
            Some(_) => once * trips * if is_divergent { DIVERGENT_TRIPS } else { 1.0 } + end,
            None if self.vectorized.contains(&header) => {
                once * trips / self.speedup(header) + LLVM_LOOP_ENTRY
            }
            None => once * trips + end,
        }
    }

    /// What LLVM gains on an inner loop of the original.
    fn speedup(&self, header: usize) -> f64 {
        let lanes = f64::from(self.machine.loop_vector_bytes) / self.element_bytes() as f64;
        let efficiency =
            if self.interleaved.contains(&header) { LLVM_INTERLEAVED } else { LLVM_EFFICIENCY };
        if self.vectorized.contains(&header) {
            (efficiency * lanes.min(self.trips(header))).max(1.0)
        } else {
            1.0
        }
    }

    fn trips(&self, header: usize) -> f64 {
        let (analyses, block) = (self.plan.iteration.analyses, self.plan.flow.blocks[header]);
        let most = analyses
            .innermost_loop(block)
            .and_then(|own| analyses.constant_max_backedge_taken_count(own));
        usual_trips(self.plan.flow.exits(header).count(), most)
    }

    /// Of the lanes of a block that is not skipped.
    pub(super) fn active_share(&self, at: usize) -> f64 {
        let (flow, Frequencies { scalar, group }) = (self.plan.flow, &self.frequencies);
        let waiting = |header: usize| {
            if self.plan.divergence.has_own_mask[header] { DIVERGENT_TRIPS } else { 1.0 }
        };
        let loops = flow.around(at).map(|header| scalar[header] / group[header] / waiting(header));
        loops.product::<f64>() * if flow.is_header(at) { 1.0 } else { scalar[at] / group[at] }
    }

    pub(super) fn registers(&self, ty: Type, lanes: u32) -> f64 {
        let is_mask = ty.integer_bits() == Some(1);
        self.registers_of(if is_mask { 4 } else { self.bytes(ty) }, lanes)
    }

    pub(super) fn registers_of(&self, bytes: i64, lanes: u32) -> f64 {
        (bytes as f64 * f64::from(lanes) / f64::from(self.machine.vector_bytes)).max(1.0)
    }
}

/// The bytes that an access moves in one step of its innermost loop, if it moves steadily.
fn step(plan: &Plan, access: &Access) -> Option<Expr> {
    let own = plan.flow.loops[access.at].map_or(Variable::Iteration, Variable::Counter);
    let counter = variables(&access.whole).find(|id| plan.forms.variables[id.0] == own);
    counter.map_or(Some(0.into()), |id| access.whole.slope(&Atom::Variable(id)))
}

/// Whether each step of its innermost loop computes a subscript anew, as for the bins of a histogram.
fn wanders(plan: &Plan, access: &Access) -> bool {
    let subscripts = variables(&access.whole).filter_map(|id| plan.forms.value_of(id));
    let mut places = subscripts.filter_map(|own| plan.flow.find(own.as_instruction()?.block()));
    places.any(|at| plan.flow.loops[at] == plan.flow.loops[access.at])
}

/// For a loop with some exits, and perhaps a bound on its back edges.
pub fn usual_trips(exits: usize, most: Option<i64>) -> f64 {
    let usual = if exits > 1 { TRIPS / 4.0 } else { TRIPS };
    most.map_or(usual, |most| usual.min(most as f64 + 1.0))
}
