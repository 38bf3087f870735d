//! The time of one step of a loop, from its instructions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Prices, chains};
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::vectorizer::analysis::{Mode, Pattern, Recurrence, mode, term_choice};
use crate::loops::vectorizer::tuning::*;

/// The work of a loop's own blocks, for one of its iterations.
#[derive(Default)]
struct Work {
    issue: f64,
    /// Operations that wait in the processor's window.
    size: f64,
    /// The longest chain through one iteration, and the longest that leads into the next.
    path: f64,
    cycle: f64,
    /// See [`chains::operands_ready`].
    ready: FxHashMap<Value, [f64; 2]>,
}

/// What one iteration hands to the next. An inner loop has none of this.
#[derive(Default)]
struct Carried {
    /// Each value with its next one: those that the lanes shift, and the reductions and extrema.
    delayed: Vec<[Value; 2]>,
    totals: Vec<[Value; 2]>,
    /// Whether all that is guessed comes from a scan.
    is_scanned: bool,
    /// Whether guesses go through additions, and so may take long to settle.
    has_arithmetic: bool,
}

impl Carried {
    /// Of a speculative phase.
    fn passes(&self) -> f64 {
        if self.has_arithmetic { USUAL_PASSES } else { 1.0 + f64::from(self.is_scanned) }
    }
}

impl Prices<'_> {
    /// The time of a loop's own blocks, and that of the loops inside.
    pub(super) fn add_up(&self, header: Option<usize>, lanes: Option<u32>) -> [f64; 2] {
        let (plan, flow) = (self.plan, self.plan.flow);
        let (blocks, mut work, mut inner) =
            (flow.subtree(header.unwrap_or(0)), Work::default(), 0.0);
        let carried = if header.is_none() { self.carried(lanes) } else { Carried::default() };
        work.ready
            .extend(carried.delayed.iter().chain(&carried.totals).map(|&[own, _]| (own, [0.0; 2])));
        if let (Some(lanes), None) = (lanes, header) {
            work.issue = self.upkeep(&carried, lanes);
        }
        let shares =
            if lanes.is_some() { &self.frequencies.group } else { &self.frequencies.scalar };
        let spills = lanes.map_or(0.0, |lanes| self.spilled_share(header, lanes));
        for at in blocks.clone() {
            let share = if at == blocks.start { 1.0 } else { shares[at] };
            if flow.loops[at] != header {
                let is_child = flow.is_header(at) && flow.loops[flow.parents[at]] == header;
                inner += if is_child { share * self.loop_time(at, lanes) } else { 0.0 };
                continue;
            }
            work.issue += share * self.branch(at, lanes);
            for each in plan.instructions(at) {
                let (issue, latency) = self.instruction(each, lanes, spills);
                let passes = if self.runs(Mode::Speculative, each.value(), lanes) {
                    carried.passes()
                } else {
                    1.0
                };
                let issue = passes * issue;
                tracing::trace!(lanes, "{:.2} {}", share * issue, each.value());
                work.issue += share * issue;
                work.size += share * (issue / ISSUE).min(self.most_instructions(each, lanes));
                self.extend_chains(&mut work, each, share * latency, header == Some(at), lanes);
            }
        }
        let cycle = self.longest_cycle(&work, &carried, header, lanes);
        let overlapped = work.path * work.size / (work.size + WINDOW);
        let own = (work.issue + LOOP_STEP).max(cycle).max(overlapped)
            + OVERLAP * work.issue.min(cycle.max(overlapped));
        tracing::trace!(lanes, header, work.issue, cycle, overlapped, inner, "body");
        [own, inner]
    }

    /// The throughput of one block.
    pub(super) fn issue(&self, at: usize, lanes: Option<u32>) -> f64 {
        self.plan.instructions(at).map(|each| self.instruction(each, lanes, 0.0).0).sum()
    }

    /// Whether the lanes compute a value in such a phase.
    fn runs(&self, wanted: Mode, value: Value, lanes: Option<u32>) -> bool {
        lanes.is_some() && mode(self.plan.phases.of(value)) == wanted
    }

    fn carried(&self, lanes: Option<u32>) -> Carried {
        let (plan, delayed) = (self.plan, self.plan.delayed());
        let phis = plan.iteration.phis().into_iter().zip(&plan.outputs.next).zip(&plan.recurrences);
        let totals = phis
            .filter(|(_, kind)| matches!(kind, Recurrence::Reduction(_) | Recurrence::Extremum(_)));
        let is_guessed = |value: Value| self.runs(Mode::Speculative, value, lanes);
        let computes = |each: Instruction| {
            is_guessed(each.value()) && matches!(each.opcode(), Opcode::Add | Opcode::Sub)
        };
        let guessed =
            Vec::from_iter(delayed.iter().map(|&[own, _]| own).filter(|&own| is_guessed(own)));
        let is_scanned =
            !guessed.is_empty() && guessed.iter().all(|own| plan.ramps.contains_key(own));
        let mut instructions = plan.flow.subtree(0).flat_map(|at| plan.instructions(at));
        Carried {
            delayed,
            totals: totals.map(|((phi, &next), _)| [phi, next]).collect(),
            is_scanned,
            has_arithmetic: !is_scanned && instructions.any(computes),
        }
    }

    /// What a group issues beyond the source's instructions: for what it carries, and for its inspector.
    fn upkeep(&self, carried: &Carried, lanes: u32) -> f64 {
        let (plan, count) = (self.plan, f64::from(lanes));
        let registers = |value: Value| self.registers(value.ty(), lanes);
        let moves = |&[own, _]: &[Value; 2]| {
            let phase = mode(plan.phases.of(own));
            let is_scan = phase == Mode::Scan || plan.ramps.contains_key(&own);
            let shifts = match phase {
                Mode::Speculative => 2.0 * carried.passes(),
                _ => f64::from(phase == Mode::Vector),
            };
            registers(own) * (shifts + if is_scan { f64::from(lanes.ilog2() + 2) } else { 0.0 })
        };
        let extrema: f64 = plan.extrema().map(|key| registers(plan.outputs.next[key])).sum();
        (1.0 + self.blend()) * extrema
            + carried.delayed.iter().map(moves).sum::<f64>()
            + if carried.has_arithmetic { UNSETTLED * count.powi(2) } else { 0.0 }
            + count * plan.footprints.size() as f64 * (INSPECTION + self.registers_of(8, lanes))
    }

    /// Its throughput and its latency, if a share of the vectors spills.
    fn instruction(&self, each: Instruction, lanes: Option<u32>, spills: f64) -> (f64, f64) {
        match lanes {
            Some(count) if self.runs(Mode::Serial, each.value(), lanes) => {
                let (issue, latency) = self.scalar(each);
                (f64::from(count) * (issue + SERIAL_MOVE), latency)
            }
            Some(lanes) if let Some(time) = self.listed_term(each, lanes) => (time, 0.0),
            Some(lanes) if self.plan.divergence.varies(each.value()) => {
                let (issue, latency) = self.vector(each, lanes);
                (issue + spills * SPILL * self.registers(each.ty(), lanes), latency)
            }
            Some(_) => self.scalar(each),
            None => {
                let (issue, latency) = self.scalar(each);
                let selection = if was_selected(each) { SELECTED_SUM } else { 0.0 };
                (issue * self.packed.get(&each.block()).unwrap_or(&1.0), latency + selection)
            }
        }
    }

    fn extend_chains(
        &self,
        work: &mut Work,
        each: Instruction,
        latency: f64,
        is_in_header: bool,
        lanes: Option<u32>,
    ) {
        let [path, mut chain] = chains::operands_ready(self.plan, &self.cycles, &work.ready, each);
        match each.opcode() {
            Opcode::Phi if is_in_header => chain = chain.max(0.0),
            Opcode::Load if self.chained.contains(&each) => chain = chain.max(1.0),
            Opcode::Store if self.chained.contains(&each) => work.cycle = work.cycle.max(chain),
            _ => {}
        }
        let repeats = lanes.filter(|_| self.runs(Mode::Serial, each.value(), lanes)).unwrap_or(1);
        work.ready.insert(each.value(), [path + latency, chain + latency * f64::from(repeats)]);
        work.path = work.path.max(path + latency);
    }

    /// The longest chain that holds up the next step.
    fn longest_cycle(
        &self,
        work: &Work,
        carried: &Carried,
        header: Option<usize>,
        lanes: Option<u32>,
    ) -> f64 {
        let (plan, flow, ready) = (self.plan, self.plan.flow, &work.ready);
        // LLVM interleaves a loop that it vectorizes.
        let is_interleaved = header.is_some_and(|own| self.vectorized.contains(&own));
        if lanes.is_none() && (is_interleaved || !self.waits) {
            return 0.0;
        }
        let next: Vec<Value> = match header {
            Some(header) => flow.blocks[header].phis().flat_map(Instruction::operands).collect(),
            None => carried.delayed.iter().map(|&[_, next]| next).collect(),
        };
        let is_step = |own: Instruction| {
            let is_fixed = |&each: &Value| {
                each.as_instruction().is_none() || plan.iteration.is_invariant(each)
            };
            own.operands().iter().all(is_fixed) && flow.is_always_run(flow.position(own.block()))
        };
        let is_on_cycle = |value: &&Value| match (header, lanes) {
            (Some(_), _) => true,
            // The original skips the additions that the iteration has taken out of their branches.
            (None, None) => {
                self.mispredicts
                    || flow.successors.iter().all(|own| own.len() < 2)
                    || value.as_instruction().is_some_and(is_step)
            }
            (None, Some(_)) => self.runs(Mode::Serial, **value, lanes),
        };
        let totals = carried
            .totals
            .iter()
            .map(|[_, next]| next)
            .filter(|_| lanes.is_some() || plan.extrema().next().is_none());
        let plain = next
            .iter()
            .filter(is_on_cycle)
            .chain(totals)
            .filter_map(|each| Some(ready.get(each)?[1]));
        let handover = if carried.is_scanned { SCAN_LATENCY } else { HANDOVER };
        let guessed = next
            .iter()
            .filter(|&&each| header.is_none() && self.runs(Mode::Speculative, each, lanes))
            .filter_map(|each| Some(carried.passes() * ready.get(each)?[1] + handover));
        // Scalar code predicts the end of a loop. The lanes wait for their next mask.
        let divergent = header.filter(|&own| lanes.is_some() && plan.divergence.has_own_mask[own]);
        let exits = divergent.into_iter().flat_map(|own| flow.exits(own));
        let masks =
            exits.filter_map(|(from, _)| Some(ready.get(&flow.tested(from)?)?[0] + MASK_LATENCY));
        plain.chain(guessed).chain(masks).fold(work.cycle, f64::max)
    }

    /// That an operation may take in the processor's window.
    fn most_instructions(&self, operation: Instruction, lanes: Option<u32>) -> f64 {
        let pattern =
            self.plan.accesses.numbers.get(&operation).map(|&own| &self.plan.patterns[own]);
        match lanes {
            Some(_) if pattern == Some(&Pattern::Scattered) => f64::INFINITY,
            Some(lanes) => self.registers(operation.ty(), lanes),
            None => 1.0,
        }
    }

    fn branch(&self, at: usize, lanes: Option<u32>) -> f64 {
        let Some(test) = self.plan.flow.tested(at) else { return 0.0 };
        let is_exit = self.plan.flow.successors[at]
            .iter()
            .any(|&to| self.plan.flow.loops[to] != self.plan.flow.loops[at] || to <= at);
        let edges = self.plan.flow.successors[at].len() as f64;
        match lanes.filter(|_| self.plan.divergence.varies(test)) {
            Some(lanes) => {
                edges * MASKED_EDGE * (1.0 + self.registers_of(self.element_bytes(), lanes))
            }
            // LLVM makes conditional moves of those in a small recurrence.
            None if self.plan.divergence.varies(test)
                && self.mispredicts
                && !is_exit
                && mode(self.plan.phases.of(test)) != Mode::Speculative =>
            {
                edges * DATA_BRANCH
            }
            None => 0.5,
        }
    }

    /// Of the vectors that are live at once in a loop's own blocks, the share that has no register.
    fn spilled_share(&self, header: Option<usize>, lanes: u32) -> f64 {
        let (plan, flow) = (self.plan, self.plan.flow);
        let own = flow.subtree(header.unwrap_or(0)).filter(|&at| flow.loops[at] == header);
        let (mut live, mut now, mut sum, mut count) = (FxHashSet::default(), 0.0, 0.0, 0.0_f64);
        let registers = |value: Value| self.registers(value.ty(), lanes);
        for each in Vec::from_iter(own.flat_map(|at| plan.instructions(at))).into_iter().rev() {
            now -= if live.remove(&each.value()) { registers(each.value()) } else { 0.0 };
            let inputs =
                plan.inputs(each).into_iter().filter(|&input| plan.divergence.varies(input));
            now += inputs.filter(|&input| live.insert(input)).map(registers).sum::<f64>();
            sum += (1.0 - f64::from(self.machine.vector_registers - 2) / now.max(1.0)).max(0.0);
            count += 1.0;
        }
        sum / count.max(1.0)
    }
}

/// Whether an addition stands for `c ? sum + x : sum`. The iteration selects the term instead.
fn was_selected(addition: Instruction) -> bool {
    let is_selected =
        |at| term_choice(addition, at).is_some_and(|own| own.opcode() == Opcode::Select);
    addition.opcode() == Opcode::FAdd && (0..2).any(is_selected)
}
