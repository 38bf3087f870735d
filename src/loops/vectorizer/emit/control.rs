//! One pass over an iteration's blocks.
//!
//! Each edge notes in a slot that its target is reached: by which lanes, or in scalar code, whether at
//! all. It also stores the values for the target's phis. A block then runs, with its subtree, if its slot
//! says so. So uniform branches stay branches, and divergent ones are skipped where no lane takes them.

use super::function::variable;
use super::group::Group;
use super::masks::Mask;
use super::meters;
use crate::exceptions::{Raises, is_comparison, raises};
use crate::llvm::{Arithmetic, Instruction, NOT_UNROLLED, Opcode, Value};
use crate::loops::vectorizer::cost::payoff::SIXTEENTHS;
use crate::loops::vectorizer::tuning::SHORT_BODY;

/// The most operations that cost less than a test whether any lane needs them.
const UNSKIPPED: usize = 6;

impl Group<'_> {
    pub fn pass(&mut self, mask: Mask) {
        self.block(0, mask);
    }

    fn has_own_mask(&self, at: usize) -> bool {
        self.lane.is_none() && self.plan.divergence.has_own_mask[at]
    }

    /// Whether the edges into a block must note anything in this pass.
    fn has_arrivals(&self, at: usize) -> bool {
        let (flow, entry) = (self.plan.flow, self.plan.phases.of_entry(at));
        if flow.is_header(at) {
            entry == self.phase
        } else {
            entry <= self.phase && !flow.is_certain[at]
        }
    }

    fn own_instructions(&self, at: usize) -> Vec<Instruction> {
        self.plan
            .instructions(at)
            .filter(|each| self.plan.phases.of(each.value()) == self.phase)
            .collect()
    }

    fn own_phis(&self, at: usize) -> Vec<Instruction> {
        let is_own = |phi: &Instruction| {
            self.plan.needed.contains(&phi.value())
                && self.plan.phases.of(phi.value()) == self.phase
        };
        self.plan.flow.blocks[at].phis().filter(is_own).collect()
    }

    fn nobody(&self, at: usize) -> Value {
        if self.has_own_mask(at) { self.mask_type().zero() } else { self.builder.boolean(false) }
    }

    fn arrival(&self, at: usize) -> Value {
        self.builder.load(self.nobody(at).ty(), self.arrivals[&at], None)
    }

    /// Keeps LLVM from doing a block's floating-point operations where the block does not run.
    pub fn forbid_speculation(&self, may_raise: bool) {
        if may_raise {
            self.builder.side_effect();
        }
    }

    fn block(&mut self, at: usize, mask: Mask) {
        let (builder, flow) = (self.builder, self.plan.flow);
        let children = flow.children(at);
        self.masks.insert(at, mask);
        self.addresses.clear();
        self.meter_block(at, mask);
        for &child in &children {
            if self.has_arrivals(child) {
                self.arrivals.insert(child, variable(builder, self.nobody(child)));
            }
            for phi in self.own_phis(child) {
                let ty = if self.lane.is_some() { phi.ty() } else { self.type_of(phi.value()) };
                self.incoming.insert(phi.value(), variable(builder, ty.zero()));
            }
        }
        let own = self.own_instructions(at);
        // A branch compares quietly, and the back end's selection would not.
        let test = flow.tested(flow.parents[at]).and_then(Value::as_instruction);
        let is_fragile = own.iter().any(may_raise) && flow.is_conditional(at)
            || test.is_some_and(is_comparison) && !flow.is_certain[at];
        self.forbid_speculation(self.lane.is_some() && is_fragile);
        for instruction in own {
            builder.locate_at(self.frame.lines.of(Some(instruction.place())));
            self.instruction(instruction, mask);
        }
        flow.successors[at].iter().for_each(|&to| self.edge(at, to, mask));
        for child in children {
            match self.plan.phases.of_entry(child) {
                entry if entry > self.phase => {}
                entry if flow.is_header(child) && entry < self.phase => self.recall_exits(child),
                _ if flow.is_header(child) => self.repeat(child, mask),
                _ if flow.is_certain[child] => self.block(child, mask),
                _ => self.branch(child, mask),
            }
        }
    }

    fn branch(&mut self, at: usize, outer: Mask) {
        let (builder, arrival) = (self.builder, self.arrival(at));
        let (mask, runs) = if self.has_own_mask(at) {
            (Some(arrival), self.any(arrival))
        } else {
            (outer, arrival)
        };
        if self.has_own_mask(at) && self.is_harmless(at) {
            return self.block(at, mask);
        }
        super::function::when(builder, runs, || {
            self.forbid_speculation(self.lane.is_none() && self.relies_on_branch(at));
            self.block(at, mask);
        });
    }

    /// Whether a subtree has an operation that may raise an exception, and that its mask does not silence.
    fn relies_on_branch(&self, root: usize) -> bool {
        let mut operations = self.plan.flow.subtree(root).flat_map(|at| self.own_instructions(at));
        let is_masked = |each: Instruction| self.has_own_mask(root) && self.is_wide(each.value());
        operations.any(|each| may_raise(&each) && !is_masked(each))
    }

    /// Whether a subtree is cheap, and may run with no lane.
    fn is_harmless(&self, root: usize) -> bool {
        use Opcode::*;
        let (plan, flow) = (self.plan, self.plan.flow);
        let is_uniform =
            |at: usize| flow.tested(at).is_some_and(|test| !plan.divergence.varies(test));
        let is_cheap = |each: &Instruction| {
            plan.divergence.varies(each.value())
                && !matches!(each.opcode(), Load | Store | FDiv | FRem | SDiv | UDiv | SRem | URem)
                && (!each.is_call()
                    || each.is_multiply_add()
                    || each.is_lanewise_intrinsic() && raises(*each) == Raises::Never)
        };
        let end = flow.subtree(root).end;
        let operations =
            Vec::from_iter(flow.subtree(root).flat_map(|at| self.own_instructions(at)));
        !(flow.parents[root]..end).any(is_uniform)
            && !flow.subtree(root).any(|at| flow.is_header(at))
            && operations.len() <= UNSKIPPED
            && operations.iter().all(is_cheap)
    }

    fn repeat(&mut self, header: usize, outer: Mask) {
        let (builder, flow) = (self.builder, self.plan.flow);
        let entering = if self.has_own_mask(header) { Some(self.arrival(header)) } else { outer };
        self.require_quorum(header, entering);
        let (lane_steps, first) = (variable(builder, builder.index(0)), self.enter_band());
        let (before, [start, after]) =
            (builder.block(), ["loop", "after"].map(|name| builder.new_block(name)));
        builder.jump(start);
        builder.move_to(start);
        let counter = builder.phi(self.frame.word(), &[(first, before)]);
        self.counters.insert(header, counter.value());
        let mask = if self.has_own_mask(header) { Some(self.arrival(header)) } else { outer };
        builder.store(self.nobody(header), self.arrivals[&header], None);
        self.block(header, mask);
        let steps = builder.add_exact(counter.value(), builder.index(1));
        counter.add_incoming(steps, builder.block());
        let again = self.arrival(header);
        if self.has_own_mask(header) {
            meters::add(builder, lane_steps, self.count_lanes(Some(again)));
        }
        let again = if self.has_own_mask(header) {
            self.any(again)
        } else {
            self.stays_in_band(steps, again)
        };
        builder.describe_loop(builder.branch(again, start, after), &[NOT_UNROLLED]);
        builder.move_to(after);
        // In a short body, much of a lane's last step is skipped.
        let times = self.frame.job.choice.times.get(&Some(header));
        let ends_early =
            times.is_some_and(|&[original, _]| (original as f64) < SIXTEENTHS * SHORT_BODY);
        let lane_steps = match self.has_own_mask(header) {
            true => builder.arithmetic(
                Arithmetic::Add,
                builder.arithmetic(
                    Arithmetic::ShiftRight,
                    self.count_lanes(outer),
                    builder.index(ends_early.into()),
                ),
                builder.load(steps.ty(), lane_steps, None),
            ),
            false => builder.arithmetic(Arithmetic::Mul, self.count_lanes(outer), steps),
        };
        self.frame.meter(Some(header), [lane_steps, steps]);
        self.frame.discount(header, self.count_lanes(outer), lane_steps);
        for (_, exit) in flow.exits(header).filter(|_| flow.loops[flow.parents[header]].is_none()) {
            let Some(&slot) = self.departures.get(&exit).filter(|_| !flow.is_certain[exit]) else {
                continue;
            };
            let arrival = self.arrival(exit);
            let lanes =
                if self.has_own_mask(exit) { arrival } else { self.narrowed(outer, arrival) };
            builder.store(lanes, slot, None);
        }
    }

    /// For a loop that an earlier phase has run.
    fn recall_exits(&mut self, header: usize) {
        let builder = self.builder;
        for (_, exit) in self.plan.flow.exits(header).filter(|&(_, exit)| self.has_arrivals(exit)) {
            let lanes = builder.load(self.mask_type(), self.departures[&exit], None);
            let arrival = match self.lane {
                Some(lane) => builder.lane(self.bits(lanes), lane),
                None if self.has_own_mask(exit) => lanes,
                None => self.any(lanes),
            };
            builder.store(arrival, self.arrivals[&exit], None);
        }
    }

    /// A scalar, or a vector if lanes may disagree.
    fn takes(&self, from: usize, to: usize) -> Value {
        let (builder, flow) = (self.builder, self.plan.flow);
        let Some(tested) = flow.tested(from) else { return builder.boolean(true) };
        let tested = builder.freeze(self.get(tested));
        if let Some((_, outcome)) = flow.test_for(from, to) {
            return if outcome { tested } else { builder.not(tested) };
        }
        let tested = if tested.ty().lanes().is_some() {
            self.plain(tested, flow.blocks[from].terminator().operand(0).ty())
        } else {
            tested
        };
        let (end, target) = (flow.blocks[from].terminator(), flow.blocks[to]);
        let is_default = flow.blocks[from].successors()[0] == target;
        let cases = end.cases().into_iter().filter(|&(_, own)| (own == target) != is_default);
        let matches = cases.map(|(value, _)| builder.equal(tested, self.shaped(value, tested)));
        let any = matches
            .reduce(|a, b| builder.arithmetic(Arithmetic::Or, a, b))
            .expect("it has two targets");
        let any = if any.ty().lanes().is_some() { self.mask_of(any) } else { any };
        if is_default { builder.not(any) } else { any }
    }

    fn edge(&mut self, from: usize, to: usize, mask: Mask) {
        let (builder, flow, phis) = (self.builder, self.plan.flow, self.own_phis(to));
        if phis.is_empty() && !self.has_arrivals(to) {
            return;
        }
        let is_taken = self.takes(from, to);
        let is_blended = self.lane.is_none()
            && self.plan.divergence.is_join[to]
            && !flow.is_header(to)
            && (flow.predecessors[to][0] != from || flow.loops[from] != flow.loops[to]);
        let lanes = (is_blended || self.has_own_mask(to)).then(|| self.narrowed(mask, is_taken));
        if self.has_arrivals(to) {
            // Lanes that disagree all come here in the end.
            let scalar =
                if is_taken.ty().lanes().is_some() { builder.boolean(true) } else { is_taken };
            let new = lanes.filter(|_| self.has_own_mask(to)).unwrap_or(scalar);
            builder.store(
                builder.arithmetic(Arithmetic::Or, self.arrival(to), new),
                self.arrivals[&to],
                None,
            );
        }
        for phi in phis {
            let (slot, value) = (
                self.incoming[&phi.value()],
                phi.incoming_from(flow.blocks[from]).expect("it has this edge"),
            );
            let mut value =
                if self.is_wide(phi.value()) { self.wide(value) } else { self.get(value) };
            if is_blended {
                value = self.blend(lanes, value, builder.load(value.ty(), slot, None));
            }
            builder.store(value, slot, None);
        }
    }
}

fn may_raise(operation: &Instruction) -> bool {
    raises(*operation) != Raises::Never && operation.opcode() != Opcode::FCmp
}
