//! Turns a plan into IR. Each original call stays, and runs wherever its transfer was not issued.

mod formula;
mod issue;
mod writer;

pub use formula::{Evaluator, LoadGuard};
pub use writer::{Writer, instructions_at};

use std::collections::{HashMap, HashSet};

use super::bounds::{Formula, InsertPoint};
use super::host::LibraryCall;
use super::libomptarget::OffloadKind;
use super::offload::Offload;
use super::plan::SplitPlan;
use super::report;
use super::runtime::{self, Runtime};
use super::split::Split;
use crate::llvm::{Arithmetic, Builder, Instruction, Value};
use crate::options::Options;

struct SplitEmitter<'e> {
    writer: &'e Writer,
    builder: &'e Builder,
    runtime: &'e Runtime,
    options: &'e Options,
    /// The function's one `Stream`.
    stream: Value,
    /// A launch may have two, of different kinds.
    sites: HashMap<(Instruction, OffloadKind), Site>,
    has_download: bool,
}

/// What is emitted once for each split.
struct Site {
    record: Value,
    types: Value,
    /// A flag on the stack, set from a passed attempt until the place of the call.
    is_issued: Value,
}

pub fn function(plan: &SplitPlan, runtime: &Runtime, options: &Options) {
    plan.splits.iter().for_each(report::split);
    let (analyses, splits) = (plan.analyses, &plan.splits);
    let tests = splits.iter().flat_map(|split| &split.window.tests);
    let waits =
        splits.iter().flat_map(|split| split.window.waits.iter().map(move |wait| (split, wait)));
    let points =
        tests.clone().map(|(point, _)| *point).chain(waits.clone().map(|(_, (point, _))| *point));
    let calls = splits.iter().flat_map(|split| &split.window.library_calls);
    let places = instructions_at(analyses, points.chain(calls.clone().map(|(point, _)| *point)));

    let mut writer = Writer::new(analyses);
    let attempts = splits.iter().flat_map(|split| &split.attempts).map(|attempt| &attempt.formula);
    writer.count_iterations(analyses, tests.clone().map(|(_, formula)| formula).chain(attempts));
    let emitter = SplitEmitter::start(plan, &writer, runtime, options);

    // At one place, waits come before tests, and those before attempts.
    let mut done = HashSet::new();
    for (split, (point, stop)) in waits {
        let is_own = !split.sinks || stop.cause.entry().is_some();
        let site = is_own.then(|| emitter.site(&split.offload).record);
        if done.insert((*point, site)) {
            writer.before(places[point], || emitter.wait(site));
        }
    }
    let mut emitted: Vec<&(InsertPoint, Formula)> = Vec::new();
    for test @ (point, formula) in tests {
        if !emitted.contains(&test) {
            writer.before(places[point], || emitter.test(formula));
            emitted.push(test);
        }
    }
    let mut passed = Vec::new();
    for each @ &(point, call) in calls {
        if !passed.contains(&each) {
            writer.before(places[&point], || emitter.test_library_call(call));
            passed.push(each);
        }
    }
    splits.iter().for_each(|split| emitter.attempts(split, splits));
    splits.iter().for_each(|split| emitter.replace_call(split));
    analyses.forget();
}

impl<'e> SplitEmitter<'e> {
    fn start(
        plan: &SplitPlan,
        writer: &'e Writer,
        runtime: &'e Runtime,
        options: &'e Options,
    ) -> Self {
        let (builder, module) = (&writer.builder, writer.builder.module);
        let word = module.integer_type(64);
        let stream = writer.slot_with(word.array(runtime::STREAM_WORDS), &[word.zero()]);
        let site = |split: &Split| {
            let offload = &split.offload;
            let mut attempts = plan.splits.iter().flat_map(|other| &other.attempts);
            let is_overtaken = attempts.any(|attempt| attempt.overtaken.contains(&offload.call));
            let site = Site {
                record: module.add_variable(
                    "ferrite.site",
                    runtime::site(builder, offload, options, is_overtaken),
                    0,
                ),
                types: runtime::type_array(module, offload.entries.iter().map(|entry| entry.ty)),
                is_issued: writer.slot_with(module.integer_type(1), &[builder.boolean(false)]),
            };
            ((offload.call, offload.kind), site)
        };
        let sites = plan.splits.iter().map(site).collect();
        let has_download = plan.splits.iter().any(|split| split.offload.has_download());
        Self { writer, builder, runtime, options, stream, sites, has_download }
    }

    fn site(&self, offload: &Offload) -> &Site {
        &self.sites[&(offload.call, offload.kind)]
    }

    fn is_active(&self) -> Value {
        self.writer.is_set(self.stream)
    }

    fn wait(&self, site: Option<Value>) {
        self.writer.when(self.is_active(), |_| self.runtime.wait(self.builder, self.stream, site));
    }

    fn test(&self, formula: &Formula) {
        self.writer.when(self.is_active(), |after| {
            let ranges = self.evaluator(formula).ranges();
            // A load for the ranges may have ended the stream.
            self.writer.require(self.is_active(), after);
            self.runtime.wait_for_ranges(self.builder, self.stream, &ranges);
        });
    }

    fn test_library_call(&self, call: LibraryCall) {
        self.writer.when(self.is_active(), |after| {
            let may_pass = self.runtime.may_pass(self.builder, self.stream, None, call);
            self.writer.require(self.builder.not(may_pass), after);
            self.runtime.wait(self.builder, self.stream, None);
        });
    }

    fn evaluator<'f>(&'f self, formula: &'f Formula) -> Evaluator<'f> {
        Evaluator::new(self.writer, self, formula)
    }
}

impl LoadGuard for SplitEmitter<'_> {
    fn any_word(&self) -> Value {
        self.stream
    }

    /// A transfer in flight may be about to write it.
    fn prepare_load(&self, address: Value) {
        if self.has_download {
            self.writer.when(self.is_active(), |_| {
                let begin = self.builder.address_of(address);
                let end = self.builder.arithmetic(Arithmetic::Add, begin, self.builder.index(8));
                let range = runtime::ByteRange {
                    begin,
                    end,
                    writes: false,
                    may_hold_pointer: true,
                    is_premise: false,
                };
                self.runtime.wait_for_ranges(self.builder, self.stream, &[range]);
            });
        }
    }
}
