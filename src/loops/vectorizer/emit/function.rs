//! Fills the function that holds the vector loop.
//!
//! A first group may take the iterations that do not fill all lanes, under a mask. Whole groups follow.
//! Between groups, memory and the phis are as the original would have them, so it can go on from there.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use super::Job;
use super::balance::Balance;
use super::bands::Bands;
use super::group::Group;
use super::invariants::Invariants;
use super::meters::Meters;
use super::private::Copies;
use super::sums::List;
use super::totals;
use super::undo::Log;
use crate::exceptions::{Raises, raises};
use crate::llvm::{Arithmetic, Block, Builder, Function, Lines, NOT_UNROLLED, Type, Value};
use crate::loops::emit::{self, Indices};
use crate::loops::ir::expr::{Condition, Expr, ParameterId};
use crate::loops::vectorizer::analysis::Plan;
use crate::loops::vectorizer::analysis::forms::Parameter;
use crate::loops::vectorizer::choice::Buffer;

/// What all groups share.
pub struct Frame<'f> {
    pub job: &'f Job<'f>,
    pub plan: &'f Plan<'f>,
    pub builder: &'f Builder,
    pub lanes: u32,
    pub lines: Lines,
    pub invariants: RefCell<Invariants>,
    pub indices: RefCell<Indices<'f>>,
    /// For each phi, a slot with its value before the group. A reduction's has one for each lane.
    pub phis: Vec<Value>,
    /// The same for each forwarded load, and each result.
    pub forwarded: Vec<Value>,
    pub results: Vec<Value>,
    /// For the phi of each extremum, a slot with the iteration in which each lane has found its own.
    pub positions: HashMap<usize, Value>,
    pub copies: Vec<Copies>,
    pub lists: Vec<List<'f>>,
    pub log: Option<Log>,
    pub meters: Option<Meters>,
    pub bands: Option<Bands>,
    /// Where a group gives up: if a watch fails, if it reads scratch that it has not written, if the
    /// log or a list is full, and if too few lanes enter a loop.
    pub exits: [Block; 4],
    /// Slots for each lane's `errno`, and for the real one before the group.
    pub errno: Option<[Value; 2]>,
    /// Zeros that inactive lanes read, and bytes that they write.
    pub sink: Value,
}

/// The names of [`Frame::exits`] in a trace.
const EXITS: [&str; 4] = ["overlap", "scratch", "allocation", "divergence"];

pub const SINK_BYTES: i64 = 128;

pub fn fill(job: &Job, function: Function) {
    let (plan, lanes) = (job.plan, job.choice.lanes);
    let builder = &Builder::at_end_of(function.append_block("entry"));
    let lines = Lines::start(function, plan.outputs.call.place(), ".ferrite");
    builder.locate_at(lines.of(None));
    let arguments = function.parameters();
    let require = |holds: Value, name: &str, values: &dyn Fn() -> emit::Values| {
        let [passed, failed] = ["passed", "failed"].map(|name| builder.new_block(name));
        builder.branch(holds, passed, failed);
        builder.move_to(failed);
        job.witness.failed(builder, name, values);
        answer(job, builder, builder.boolean(false), &arguments[..plan.recurrences.len()]);
        builder.move_to(passed);
    };
    let (mut invariants, mut parameters) =
        (Invariants::new(plan, &arguments, builder), HashMap::new());
    for (name, tests) in &job.choice.checks {
        let wanted = tests.iter().flat_map(Condition::parameters).collect();
        let is_exact = invariants.define_parameters(plan, lanes, wanted, &mut parameters);
        let indices = Indices::new(builder, parameters.clone());
        let each = tests.iter().map(|test| indices.checked(|| indices.condition(test)));
        let holds = each.chain([is_exact]).reduce(|a, b| builder.arithmetic(Arithmetic::And, a, b));
        require(holds.expect("there is one"), name, &|| job.values(&indices, tests));
        invariants.catch_up(builder);
    }
    if plan.flow.instructions().any(|each| raises(each) != Raises::Never)
        || !plan.errno_calls.is_empty()
    {
        emit::traps_are_off(builder, job.target.architecture())
            .inspect(|&are_off| require(are_off, "traps", &Vec::new));
    }

    invariants.catch_up(builder);
    let bytes = &job.choice.scratch_bytes;
    invariants.define_parameters(plan, lanes, bytes.parameters(), &mut parameters);
    let indices = Indices::new(builder, parameters);
    let block = (!bytes.is_zero()).then(|| emit::claim(builder, indices.value(bytes)));
    block.inspect(|&block| require(builder.not(builder.is_null(block)), "allocation", &Vec::new));
    let buffer = |buffer: &Buffer| match buffer {
        Buffer::Stack(bytes) => builder.buffer(*bytes),
        Buffer::Scratch(start) => {
            builder.offset(block.expect("it was claimed"), indices.value(start))
        }
    };
    let buffers = Vec::from_iter(job.choice.buffers.iter().map(buffer));
    let mut parameters = indices.parameters;
    let mut buffers = buffers.into_iter();
    let copies =
        Vec::from_iter(plan.privates.iter().map(|private| Copies::new(private, &mut buffers)));
    let offsets = plan
        .privates
        .iter()
        .flat_map(|private| &private.slots)
        .flat_map(|(_, offset)| offset.parameters());
    invariants.define_parameters(plan, lanes, offsets.collect(), &mut parameters);
    for (private, copies) in plan.privates.iter().zip(&copies) {
        let indices = Indices::new(builder, parameters.clone());
        private.slots.iter().for_each(|(slot, offset)| {
            invariants.define(*slot, builder.offset(copies.values, indices.value(offset)))
        });
    }
    invariants.catch_up(builder);
    let is_defined = |id: &ParameterId| {
        plan.forms.parameters[id.0] != Parameter::Errno || job.machine.knows_errno
    };
    let all: BTreeSet<ParameterId> =
        (0..plan.forms.parameters.len()).map(ParameterId).filter(is_defined).collect();
    for slot in plan.flow.blocks[0]
        .instructions()
        .filter(|each| each.opcode() == crate::llvm::Opcode::Alloca)
    {
        if !plan.privates.iter().flat_map(|each| &each.slots).any(|(own, _)| *own == slot.value()) {
            invariants.define(slot.value(), builder.buffer(1));
        }
    }
    invariants.define_parameters(plan, lanes, all, &mut parameters);

    let word = builder.module.integer_type(32);
    let frame = Frame {
        job,
        plan,
        builder,
        lanes,
        lines,
        invariants: RefCell::new(invariants),
        indices: RefCell::new(Indices::new(builder, parameters)),
        phis: plan
            .recurrences
            .iter()
            .zip(&arguments)
            .map(|(kind, &initial)| totals::start(builder, kind, initial, lanes))
            .collect(),
        results: plan
            .outputs
            .results
            .iter()
            .map(|result| variable(builder, result.ty().zero()))
            .collect(),
        forwarded: plan.forwarded.keys().map(|load| builder.slot(load.ty())).collect(),
        positions: plan
            .extrema()
            .map(|key| {
                (
                    key,
                    variable(
                        builder,
                        totals::position_type(builder, arguments[key].ty(), lanes).zero(),
                    ),
                )
            })
            .collect(),
        copies,
        lists: plan
            .sums()
            .zip(&mut buffers)
            .map(|((phi, sum), start)| List::new(builder, phi, sum, start))
            .collect(),
        log: buffers.next().map(|start| Log::new(builder, start, job.choice.log_bytes)),
        meters: job.has_balance().then(|| Meters::new(builder, job.choice.entries[0])),
        bands: plan.banded.map(|header| Bands::new(builder, plan, header)),
        exits: EXITS.map(|name| builder.new_block(name)),
        errno: plan.tracks_errno.then(|| [word.vector(lanes), word].map(|ty| builder.slot(ty))),
        sink: builder.buffer(SINK_BYTES),
    };
    job.witness.ran(builder, None);
    let (is_done, end) = (variable(builder, builder.boolean(false)), builder.new_block("end"));
    let done = variable(builder, builder.index(0));
    frame.in_bands(|| frame.run_groups(done, is_done));
    builder.jump(end);
    let undo = builder.new_block("undo");
    for (exit, name) in frame.exits.into_iter().zip(EXITS) {
        builder.move_to(exit);
        job.witness.stopped(builder, name);
        builder.jump(undo);
    }
    builder.move_to(undo);
    frame.log.as_ref().inspect(|log| log.undo(builder));
    frame.errno.inspect(|&[_, before]| {
        builder.store(builder.load(word, before, None), emit::errno(builder), None)
    });
    builder.jump(end);

    builder.move_to(end);
    if let Some(meters) = &frame.meters {
        let balance = Balance(*arguments.last().expect("the balance comes last"));
        let iterations = [builder.load(frame.word(), done, None), frame.index(&plan.iterations)];
        balance.settle(builder, meters.totals(builder), iterations, job.choice.times[&None][0]);
    }
    block.inspect(|&block| emit::release(builder, block));
    let phis = Vec::from_iter((0..plan.recurrences.len()).map(|number| frame.total(number)));
    frame.store_mirrors(&arguments, &phis);
    let result = |(result, &slot): (&Value, &Value)| match plan
        .outputs
        .next
        .iter()
        .position(|next| next == result)
    {
        Some(number) => phis[number],
        None => builder.load(result.ty(), slot, None),
    };
    let results = Vec::from_iter(plan.outputs.results.iter().zip(&frame.results).map(result));
    answer(
        job,
        builder,
        builder.load(builder.module.integer_type(1), is_done, None),
        &[phis, results].concat(),
    );
}

fn answer(job: &Job, builder: &Builder, is_done: Value, values: &[Value]) {
    let fields = [is_done].into_iter().chain(values.iter().copied()).enumerate();
    builder.return_value(
        fields
            .fold(job.result_type().zero(), |all, (at, field)| builder.with_field(all, at, field)),
    );
}

/// A stack slot with a first value. LLVM makes phis of these.
pub fn variable(builder: &Builder, initial: Value) -> Value {
    let slot = builder.slot(initial.ty());
    builder.store(initial, slot, None);
    slot
}

/// Emits a loop over `0..count`, which is positive.
pub fn count_to(builder: &Builder, count: Value, body: impl FnOnce(Value)) {
    let (before, [start, after]) =
        (builder.block(), ["each", "after"].map(|name| builder.new_block(name)));
    builder.jump(start);
    builder.move_to(start);
    let counter = builder.phi(count.ty(), &[(count.ty().zero(), before)]);
    body(counter.value());
    let next = builder.add_exact(counter.value(), count.ty().constant(1));
    counter.add_incoming(next, builder.block());
    builder
        .describe_loop(builder.branch(builder.equal(next, count), after, start), &[NOT_UNROLLED]);
    builder.move_to(after);
}

/// Emits what runs only if a test holds.
pub fn when(builder: &Builder, test: Value, body: impl FnOnce()) {
    let [start, after] = ["then", "after"].map(|name| builder.new_block(name));
    builder.branch(test, start, after);
    builder.move_to(start);
    body();
    builder.jump(after);
    builder.move_to(after);
}

impl<'f> Frame<'f> {
    pub fn index(&self, expr: &Expr) -> Value {
        self.indices.borrow().value(expr)
    }

    pub fn word(&self) -> Type {
        self.builder.module.integer_type(64)
    }

    /// An induction's value, some iterations after the group's first.
    pub fn advanced(&self, phi: usize, step: &Expr, iterations: Value) -> Value {
        let (builder, ty) = (self.builder, self.plan.outputs.next[phi].ty());
        let before = builder.load(ty, self.phis[phi], None);
        let gain = builder.arithmetic(Arithmetic::Mul, self.index(step), iterations);
        match ty.address_space() {
            Some(_) => builder.offset(before, gain),
            None => builder.arithmetic(Arithmetic::Add, before, builder.resize(gain, ty)),
        }
    }

    /// Leaves the group unless a test holds.
    pub fn require(&self, holds: Value, exit: usize) {
        let passed = self.builder.new_block("passed");
        self.builder.weigh(self.builder.branch(holds, passed, self.exits[exit]), [2000, 1]);
        self.builder.move_to(passed);
    }

    /// `done` is a slot for the number of iterations that they have done.
    fn run_groups(&'f self, done: Value, is_done: Value) {
        let (builder, lanes) = (self.builder, self.builder.index(self.lanes.into()));
        let count = self.index(&self.plan.iterations);
        builder.store(builder.index(0), done, None);
        let last_lane = variable(builder, builder.index(0));
        (0..SINK_BYTES / 8).for_each(|at| {
            builder.store(builder.index(0), builder.offset(self.sink, builder.index(8 * at)), None)
        });
        self.clear_marks();
        Group::preload(self);
        if let Some(least) = self.job.choice.least_lanes {
            let remainder =
                self.index(&((self.plan.iterations.clone() - 1).modulo(self.lanes.into()) + 1));
            let is_partial = builder.below(remainder, lanes);
            let is_wanted = match self.job.choice.verifies_first {
                true => builder.boolean(true),
                false => builder.arithmetic(
                    Arithmetic::And,
                    is_partial,
                    builder.at_most(builder.index(least.into()), remainder),
                ),
            };
            when(builder, is_wanted, || {
                Group::emit(self, builder.index(0), Some(remainder));
                self.meter(None, [remainder, builder.index(1)]);
                self.meters
                    .as_ref()
                    .inspect(|meters| meters.end_first_group(builder, self.job.choice.entries[1]));
                builder.store(remainder, done, None);
                builder.store(
                    builder.arithmetic(Arithmetic::Sub, remainder, builder.index(1)),
                    last_lane,
                    None,
                );
            });
        }
        let limit = builder.arithmetic(Arithmetic::Sub, count, lanes);
        let reached = || builder.load(self.word(), done, None);
        when(builder, builder.at_most(reached(), limit), || {
            let [start, after] = ["group", "after"].map(|name| builder.new_block(name));
            builder.jump(start);
            builder.move_to(start);
            let first = reached();
            Group::emit(self, first, None);
            let next = builder.add_exact(first, lanes);
            builder.store(next, done, None);
            self.meter(None, [lanes, builder.index(1)]);
            self.stop_if_behind(next, count, |is_behind| {
                let [stop, go_on] = ["behind", "ahead"].map(|name| builder.new_block(name));
                builder.branch(is_behind, stop, go_on);
                builder.move_to(stop);
                self.job.witness.stopped(builder, "divergence");
                builder.jump(after);
                builder.move_to(go_on);
            });
            builder.describe_loop(
                builder.branch(builder.at_most(next, limit), start, after),
                &[NOT_UNROLLED],
            );
            builder.move_to(after);
            builder.store(builder.index(i64::from(self.lanes) - 1), last_lane, None);
        });
        self.copy_back_steady(builder.load(self.word(), last_lane, None));
        builder.store(builder.equal(reached(), count), is_done, None);
    }
}
