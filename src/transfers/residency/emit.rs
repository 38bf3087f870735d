//! Turns a plan into IR. It only adds code: each launch and each access stays as it was.

use std::collections::HashMap;

use super::ahead::UploadAhead;
use super::frees::Free;
use super::guards::{AccessMode, Guard};
use super::plan::ResidencyPlan;
use super::runtime::{self, Calls};
use crate::llvm::{Arithmetic, Value};
use crate::options::Options;
use crate::transfers::eligibility::MANAGED;
use crate::transfers::emit::{Evaluator, LoadGuard, Writer, instructions_at};
use crate::transfers::offload::Offload;
use crate::transfers::runtime::{Arguments, type_array, words};

struct ResidencyEmitter<'e> {
    writer: &'e Writer,
    calls: Calls<'e>,
}

pub fn function(plan: &ResidencyPlan, options: &Options) {
    let analyses = plan.host.analyses;
    let point = |id: usize| plan.flow.steps[id].point;
    let steps = plan.guards.iter().map(|&(id, _)| id).chain(plan.releases.iter().copied());
    let places = instructions_at(analyses, steps.map(point));
    let mut writer = Writer::new(analyses);
    let formulas = plan.guards.iter().filter_map(|(_, guard)| guard.ranges.as_ref());
    writer.count_iterations(analyses, formulas.map(|(formula, _)| formula));

    let (builder, zero) = (&writer.builder, writer.builder.index(0));
    let residence = writer
        .slot_with(zero.ty().array(runtime::RESIDENCE_WORDS), &[zero; runtime::CLEARED_WORDS]);
    let emitter = ResidencyEmitter { writer: &writer, calls: Calls { builder, residence } };
    let records: HashMap<usize, Value> =
        plan.managed().map(|id| (id, runtime::record(builder, &plan.all[id], options))).collect();
    let aheads: HashMap<usize, &UploadAhead> =
        plan.aheads.iter().map(|ahead| (ahead.running, ahead)).collect();
    for id in plan.managed() {
        let launch = plan.all[id].offload.call;
        launch.annotate(MANAGED);
        builder.move_before(launch.next().expect("a call is no terminator"));
        builder.locate_at(launch.place());
        emitter.calls.after(launch);
        builder.move_before(launch);
        emitter.calls.before(records[&id], launch);
        if let Some(ahead) = aheads.get(&id) {
            writer.before(launch, || {
                emitter.upload_ahead(ahead, &plan.all[ahead.next].offload, records[&ahead.next])
            });
        }
    }
    for (id, guard) in &plan.guards {
        writer.before(places[&point(*id)], || emitter.if_any_stays(|| emitter.guard(guard)));
    }
    for &id in &plan.releases {
        writer.before(places[&point(id)], || emitter.if_any_stays(|| emitter.calls.release()));
    }
    if let Some(place) = plan.throwers.first().map(|call| call.place()) {
        builder.move_before(analyses.add_cleanup(&plan.throwers));
        builder.locate_at(place);
        emitter.calls.release();
    }
    analyses.forget();
}

impl ResidencyEmitter<'_> {
    fn if_any_stays(&self, code: impl FnOnce()) {
        self.writer.when(self.writer.is_set(self.calls.residence), |_| code());
    }

    fn guard(&self, guard: &Guard) {
        guard.streams.iter().for_each(|&stream| self.calls.host_prints(stream));
        guard.library_calls.iter().for_each(|&call| self.calls.host_calls(call));
        if let Some((formula, sections)) = &guard.ranges {
            self.calls
                .host_uses_ranges(&Evaluator::new(self.writer, self, formula).ranges(), *sections);
        }
        for touch in &guard.accesses {
            let (pointer, size) = touch.bytes.unzip();
            self.calls.host_uses(touch.how, pointer, size, touch.sections);
        }
        guard.frees.iter().for_each(|free| self.free(free));
    }

    fn free(&self, free: &Free) {
        let builder = &self.writer.builder;
        let size = free.candidates.iter().fold(builder.index(-1), |otherwise, (start, factors)| {
            let size =
                factors.iter().copied().reduce(|a, b| builder.arithmetic(Arithmetic::Mul, a, b));
            builder.select(
                builder.equal(free.pointer, *start),
                size.expect("there is a factor"),
                otherwise,
            )
        });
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
