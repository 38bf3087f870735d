//! Turns a plan into IR. Each construct and each access stays as it was.

use std::collections::{HashMap, HashSet};

use super::ahead::UploadAhead;
use super::constructs::{Construct, objects_of};
use super::entries::Entries;
use super::flow::StepId;
use super::frees::Free;
use super::guards::{AccessMode, AnnouncedAccess, Guard};
use super::guests::SETTLED;
use super::plan::ResidencyPlan;
use super::rows::Rows;
use super::runtime::{self, Calls};
use super::twins::{RESIDES, Twins};
use crate::llvm::{Analyses, Arithmetic, Function, Instruction, Opcode, Value};
use crate::options::Options;
use crate::transfers::bounds::InsertPoint;
use crate::transfers::eligibility::MANAGED;
use crate::transfers::emit::{Evaluator, LoadGuard, Writer, instructions_at};
use crate::transfers::host::DataUse;
use crate::transfers::libomptarget::launches;
use crate::transfers::offload::Offload;
use crate::transfers::runtime::{Arguments, type_array, words};

struct ResidencyEmitter<'e> {
    writer: &'e Writer,
    calls: Calls<'e>,
}

/// A flag on the stack, which is set from an allocation up to the first construct that maps it.
struct Blank {
    allocation: Instruction,
    users: Vec<Instruction>,
}

fn given_residence(twin: Function) -> Value {
    *twin.parameters().last().expect("a twin takes a residence")
}

pub fn release_at_entry(analyses: Analyses) {
    let (twin, writer) = (analyses.function, Writer::new(analyses));
    let calls =
        Calls { builder: &writer.builder, residence: given_residence(twin), is_direct: false };
    let (emitter, call) = (ResidencyEmitter { writer: &writer, calls }, twin.entry().start());
    call.annotate(SETTLED);
    writer.before(call, || emitter.if_any_stays(|| emitter.calls.release()));
    twin.set_setting(RESIDES, "");
    analyses.forget();
}

pub fn function(plan: &ResidencyPlan, twins: &Twins, options: &Options) {
    let (analyses, function) = (plan.host.analyses, plan.host.analyses.function);
    let effects = plan.guards.iter().flat_map(|&(id, _)| plan.flow.steps[id].effects());
    effects.flat_map(|effect| &effect.ways_to_exits).for_each(|call| call.annotate(SETTLED));
    let blanks = blanks(plan);
    let managed =
        HashSet::<Instruction>::from_iter(plan.managed().map(|id| plan.all[id].offload.call));
    let others = Vec::from_iter(launches(function).filter(|launch| !managed.contains(launch)));
    let point = |id: StepId| plan.flow.steps[id].point;
    let exposed = plan.guards.iter().filter(|(_, guard)| !guard.exits.is_empty());
    let mut concealing =
        Vec::from_iter(exposed.flat_map(|&(id, _)| plan.flow.steps[id].forwards()));
    concealing.sort_unstable();
    concealing.dedup();
    let steps = plan.guards.iter().map(|(id, _)| id).chain(&plan.releases).chain(&concealing);
    let rows = plan.guards.iter().flat_map(|(_, guard)| &guard.rows).flat_map(|rows| &rows.guards);
    let places =
        instructions_at(analyses, steps.map(|&id| point(id)).chain(rows.map(|&(point, _)| point)));
    let mut writer = Writer::new(analyses);
    let formulas = plan
        .guards
        .iter()
        .flat_map(|(_, guard)| guard.parts())
        .filter_map(|guard| guard.ranges.as_ref());
    writer.count_iterations(analyses, formulas.map(|(formula, _)| formula));

    let (builder, zero) = (&writer.builder, writer.builder.index(0));
    let residence = match plan.scope.is_guest {
        true => given_residence(function),
        false => writer
            .slot_with(zero.ty().array(runtime::RESIDENCE_WORDS), &[zero; runtime::CLEARED_WORDS]),
    };
    let is_direct = !plan.all.is_empty() || !plan.rejected.is_empty() || !concealing.is_empty();
    let emitter =
        ResidencyEmitter { writer: &writer, calls: Calls { builder, residence, is_direct } };
    for &id in &concealing {
        writer.before(places[&point(id)], || emitter.calls.conceal());
    }
    emitter.constructs(plan, &blanks, options);
    for (id, guard) in &plan.guards {
        writer.before(places[&point(*id)], || emitter.if_any_stays(|| emitter.guard(guard)));
    }
    for (id, guard) in &plan.guards {
        guard.rows.iter().for_each(|rows| emitter.rows(rows, places[&point(*id)], &places));
    }
    let inner = plan.guards.iter().flat_map(|(_, guard)| &guard.releases).copied();
    for place in plan.releases.iter().map(|&id| places[&point(id)]).chain(inner) {
        writer.before(place, || emitter.if_any_stays(|| emitter.calls.release()));
    }
    // The analysis has ignored what follows the failure of any launch.
    for launch in others {
        builder.move_before(launch.next().expect("a call is no terminator"));
        emitter.calls.turn_off_unless(builder.equal(launch.value(), launch.ty().zero()));
    }
    let throwers = emitter.guests(plan, twins);
    if let Some(place) = throwers.first().map(|call| call.place()) {
        let resume = analyses.add_cleanup(&throwers);
        resume.set_place(place);
        writer.before(resume, || {
            if !concealing.is_empty() {
                emitter.calls.conceal();
            }
            emitter.if_any_stays(|| emitter.calls.release());
        });
    }
    for &exit in plan.guards.iter().flat_map(|(_, guard)| &guard.exits) {
        runtime::before_exit(exit.start());
        analyses.of(exit.function()).forget();
    }
    function.set_setting(RESIDES, "");
    if plan.guests().next().is_some() {
        analyses.fold_branches();
    }
    analyses.forget();
}

fn blanks(plan: &ResidencyPlan) -> Vec<Blank> {
    let mut all: Vec<Blank> = Vec::new();
    for &(_, _, allocation) in &plan.scratch {
        let maps = |construct: &&Construct| {
            let mut objects = construct
                .offload
                .entries
                .iter()
                .filter(|each| !each.is_number())
                .map(|each| objects_of(&plan.host, each));
            objects.any(|each| each.roots.contains(&allocation.value()) || !each.is_listed())
        };
        let mapping = plan.all.iter().filter(maps).map(|construct| construct.offload.call);
        if all.iter().all(|known| known.allocation != allocation) {
            all.push(Blank {
                allocation,
                users: mapping.chain(plan.rejected.iter().map(|&(call, _)| call)).collect(),
            });
        }
    }
    all
}

impl ResidencyEmitter<'_> {
    fn if_any_stays(&self, code: impl FnOnce()) {
        self.writer.when(self.writer.is_set(self.calls.residence), |_| code());
    }

    fn constructs(&self, plan: &ResidencyPlan, blanks: &[Blank], options: &Options) {
        let (writer, builder) = (self.writer, &self.writer.builder);
        let flags = HashMap::<_, _>::from_iter(
            blanks.iter().map(|blank| (blank.allocation, self.flag(blank))),
        );
        let records: HashMap<StepId, Value> = plan
            .managed()
            .map(|id| (id, runtime::record(builder, &plan.all[id], options)))
            .collect();
        let aheads: HashMap<StepId, &UploadAhead> =
            plan.aheads.iter().map(|ahead| (ahead.running, ahead)).collect();
        let is_shared = plan.boundaries().next().is_some();
        for id in plan.managed() {
            let (construct, call) = (&plan.all[id], plan.all[id].offload.call);
            call.annotate(MANAGED);
            builder.move_before(call);
            builder.locate_at(call.place());
            if is_shared {
                self.calls.publish_helpers();
            }
            if !construct.is_launch() {
                self.calls.before_directive(Some(records[&id]), &construct.offload);
                continue;
            }
            let scratch = plan.scratch.iter().filter(|&&(own, entry, _)| own == id && entry < 64);
            let blank = scratch.fold(builder.index(0), |mask, (_, entry, allocation)| {
                let bit = builder.select(
                    writer.is_set(flags[allocation]),
                    builder.index(1 << entry),
                    builder.index(0),
                );
                builder.arithmetic(Arithmetic::Or, mask, bit)
            });
            self.calls.before(records[&id], call, self.iterations(construct), blank);
            builder.move_before(call.next().expect("a call is no terminator"));
            builder.locate_at(call.place());
            self.calls.after(call);
            if let Some(ahead) = aheads.get(&id) {
                writer.before(call, || {
                    self.upload_ahead(ahead, &plan.all[ahead.next].offload, records[&ahead.next])
                });
            }
        }
        for Construct { offload, .. } in plan.passed.iter().map(|&id| &plan.all[id]) {
            writer.before(offload.call, || {
                self.if_any_stays(|| self.calls.before_directive(None, offload))
            });
        }
    }

    fn flag(&self, blank: &Blank) -> Value {
        let builder = &self.writer.builder;
        let is_slot = blank.allocation.opcode() == Opcode::Alloca;
        let flag = self.writer.slot_with(builder.index(0).ty(), &[builder.index(is_slot.into())]);
        if !is_slot {
            builder.move_before(blank.allocation);
            builder.store(builder.index(1), flag, None);
        }
        for user in &blank.users {
            builder.move_before(user.next().unwrap_or(*user));
            builder.store(builder.index(0), flag, None);
        }
        flag
    }

    /// Those of a kernel that overwrites something, or zero.
    fn iterations(&self, launch: &Construct) -> Value {
        let builder = &self.writer.builder;
        let (mut sum, mut fits) = (builder.index(0), builder.boolean(true));
        for (times, factors) in launch.usage.iter().flat_map(|usage| &usage.iterations) {
            let mut product = builder.index(*times);
            for factor in factors.iter().map(|&factor| builder.freeze(factor)) {
                let high = builder.arithmetic(Arithmetic::And, factor, builder.index(-1 << 31));
                fits = builder.arithmetic(
                    Arithmetic::And,
                    fits,
                    builder.equal(high, builder.index(0)),
                );
                product = builder.arithmetic(Arithmetic::Mul, product, factor);
            }
            sum = builder.arithmetic(Arithmetic::Add, sum, product);
        }
        builder.select(fits, sum, builder.index(0))
    }

    /// Returns all calls that need a cleanup.
    fn guests(&self, plan: &ResidencyPlan, twins: &Twins) -> Vec<Instruction> {
        let (builder, mut throwers) = (&self.writer.builder, plan.throwers.clone());
        let (guests, mut entries) = (Vec::from_iter(plan.guests()), Entries::new(builder));
        for (branch, calls) in plan
            .scope
            .choices
            .iter()
            .filter(|(_, calls)| calls.iter().any(|call| guests.contains(call)))
        {
            let tests = Vec::from_iter(calls.iter().map(|&call| entries.may_launch(call)));
            builder.move_before(*branch);
            branch.set_condition(
                tests
                    .into_iter()
                    .fold(builder.boolean(false), |a, b| builder.arithmetic(Arithmetic::Or, a, b)),
            );
        }
        for call in guests {
            call.annotate(SETTLED);
            let own = call.callee().filter(|&callee| Twins::is_sure(callee));
            let (twin, may_launch) =
                match own.and_then(|callee| Some((callee.twin()?, twins.may_start(callee)))) {
                    Some((twin, may_start)) => (twin.value(), builder.boolean(may_start)),
                    None => entries.of(call),
                };
            builder.move_before(call);
            builder.locate_at(call.place());
            let is_needed = match may_launch.as_integer() {
                Some(0) | None => builder.arithmetic(
                    Arithmetic::Or,
                    may_launch,
                    self.writer.is_set(self.calls.residence),
                ),
                Some(_) => may_launch,
            };
            let test =
                builder.arithmetic(Arithmetic::And, builder.not(builder.is_null(twin)), is_needed);
            let diverted = call.divert(
                if twin.is_constant() { is_needed } else { test },
                twin,
                self.calls.residence,
            );
            let may_throw = throwers.contains(&call);
            // A handler cannot be made a cleanup. A twin has one of its own.
            let has_handler = may_throw && call.opcode() == Opcode::Invoke;
            self.writer.before(call, || {
                self.if_any_stays(|| {
                    if has_handler { self.calls.release() } else { self.calls.host_calls_unknown() }
                })
            });
            throwers.extend(may_throw.then_some(diverted));
        }
        throwers.retain(|call| call.opcode() == Opcode::Call);
        throwers
    }

    fn guard(&self, guard: &Guard) {
        guard.streams.iter().for_each(|&stream| self.calls.host_prints(stream));
        guard.library_calls.iter().for_each(|&call| self.calls.host_calls(call));
        if guard.calls_unknown {
            self.calls.host_calls_unknown();
        }
        if let Some((formula, sections)) = &guard.ranges {
            self.calls
                .host_uses_ranges(&Evaluator::new(self.writer, self, formula).ranges(), *sections);
        }
        guard.accesses.iter().for_each(|access| self.announce(access));
        guard.frees.iter().for_each(|free| self.free(free));
        for &(descriptor, data) in &guard.described {
            match data {
                DataUse::Read => self.calls.host_uses_described(AccessMode::Read, descriptor, None),
                DataUse::Assign(source) => {
                    self.calls.host_uses_described(AccessMode::Write, descriptor, Some(source))
                }
                DataUse::Free => self.calls.host_uses_described(AccessMode::Free, descriptor, None),
                DataUse::Replace => {
                    self.writer.when(self.writer.is_set(descriptor), |_| self.calls.release())
                }
            }
        }
        if !guard.exits.is_empty() {
            self.calls.expose();
        }
    }

    fn announce(&self, access: &AnnouncedAccess) {
        let (pointer, size) = access.bytes.unzip();
        self.calls.host_uses(access.how, pointer, size, access.sections);
    }

    fn rows(&self, rows: &Rows, entry: Instruction, places: &HashMap<InsertPoint, Instruction>) {
        let (writer, builder) = (self.writer, &self.writer.builder);
        let (zero, one) = (builder.index(0), builder.index(1));
        let left = writer.slot_with(zero.ty(), &[]);
        writer.before(entry, || {
            builder.store(zero, left, None);
            self.if_any_stays(|| builder.store(self.calls.guards_worth_while(), left, None));
        });
        writer.before(rows.outer.header().start(), || {
            writer.when(writer.is_set(left), |_| {
                let fewer =
                    builder.arithmetic(Arithmetic::Sub, builder.load(zero.ty(), left, None), one);
                builder.store(fewer, left, None);
                writer.when(builder.equal(fewer, zero), |_| {
                    rows.rest.iter().for_each(|access| self.announce(access))
                });
            })
        });
        for (point, guard) in &rows.guards {
            writer
                .before(places[point], || writer.when(writer.is_set(left), |_| self.guard(guard)));
        }
    }

    fn free(&self, free: &Free) {
        let builder = &self.writer.builder;
        let size = free.candidates.iter().fold(
            builder.index(if free.is_block { runtime::FROM_MALLOC } else { -1 }),
            |otherwise, (start, factors)| {
                let size = factors
                    .iter()
                    .copied()
                    .reduce(|a, b| builder.arithmetic(Arithmetic::Mul, a, b));
                builder.select(
                    builder.equal(free.pointer, *start),
                    size.expect("there is a factor"),
                    otherwise,
                )
            },
        );
        self.calls.host_uses(AccessMode::Free, Some(free.pointer), Some(size), free.sections);
    }

    fn upload_ahead(&self, ahead: &UploadAhead, next: &Offload, record: Value) {
        let (writer, builder) = (self.writer, &self.writer.builder);
        writer.when(self.calls.may_look_ahead(), |skip| {
            for &call in &ahead.library_calls {
                writer.require(self.calls.is_plain_call(call), skip);
            }
            let mut evaluator = Evaluator::new(writer, self, &ahead.formula);
            for &condition in &ahead.conditions {
                writer.require(evaluator.outcome(condition), skip);
            }
            let [bases, pointers, sizes] = [0, 1, 2].map(|array| {
                let cell = |entry: &Option<[_; 3]>| {
                    entry.map_or(builder.index(0), |cells| evaluator.frozen(cells[array]))
                };
                words(builder, &ahead.entries.iter().map(cell).collect::<Vec<_>>())
            });
            let [location, device, names] = ahead.call.map(|id| evaluator.frozen(id));
            let types = type_array(builder.module, next.entries.iter().map(|entry| entry.ty));
            let arguments = Arguments {
                location,
                device,
                count: next.entries.len(),
                arrays: [bases, pointers, sizes, types, names],
            };
            self.calls.upload_ahead(record, &arguments);
        });
    }
}

impl LoadGuard for ResidencyEmitter<'_> {
    fn any_word(&self) -> Value {
        self.calls.residence
    }

    fn scan(&self, addresses: [Value; 2], size: i64, extremes: Value) -> Value {
        self.calls.scan(addresses, size, extremes)
    }

    /// The current value may be on the device.
    fn prepare_load(&self, address: Value) {
        self.calls.host_uses(
            AccessMode::Read,
            Some(address),
            Some(self.writer.builder.index(8)),
            u64::MAX,
        );
    }
}
