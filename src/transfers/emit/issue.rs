//! Emits the issues of a transfer: each early attempt, and the last one, where the call was.

use super::SplitEmitter;
use super::formula::Evaluator;
use crate::llvm::{Arithmetic, Block, Value};
use crate::transfers::bounds::FormulaNode;
use crate::transfers::libomptarget::{self, OffloadKind};
use crate::transfers::limits;
use crate::transfers::map_type as flag;
use crate::transfers::offload::Offload;
use crate::transfers::rise::Attempt;
use crate::transfers::runtime::{self, Arguments, ByteRange};
use crate::transfers::split::Split;

impl SplitEmitter<'_> {
    /// Transfers must come in their order, since attempts at one place are emitted in this one.
    pub(super) fn attempts(&self, split: &Split, all: &[Split]) {
        for attempt in &split.attempts {
            self.writer.before(attempt.before, || {
                let is_pending = self.builder.not(self.is_issued(&split.offload));
                self.writer
                    .when(is_pending, |skip| self.attempt(&split.offload, attempt, all, skip));
            });
        }
    }

    fn is_issued(&self, offload: &Offload) -> Value {
        self.builder.load(self.builder.module.integer_type(1), self.site(offload).is_issued, None)
    }

    fn attempt(&self, offload: &Offload, attempt: &Attempt, all: &[Split], skip: Block) {
        let (builder, mut evaluator) = (self.builder, self.evaluator(&attempt.formula));
        builder.locate_at(offload.call.place());
        for other in all.iter().filter(|other| attempt.overtaken.contains(&other.offload.call)) {
            self.writer.require(self.is_issued(&other.offload), skip);
        }
        for &condition in &attempt.conditions {
            self.writer.require(evaluator.outcome(condition), skip);
        }
        let mut sizes = copied_sizes(offload, attempt, &mut evaluator);
        // A small transfer is worth issuing if a large one can then follow it.
        for (other, later) in dependents(offload, attempt, all) {
            sizes.extend(copied_sizes(other, later, &mut self.evaluator(&later.formula)));
        }
        let is_large = self.pass_size_check(sizes, skip);

        for &call in &attempt.library_calls {
            let site = Some(self.site(offload).record);
            self.writer.require(self.runtime.may_pass(builder, self.stream, site, call), skip);
        }

        let nothing = builder.index(0);
        let arrays = [0, 1, 2].map(|array| {
            let cell = |entry: &Option<[_; 3]>| {
                entry.map_or(nothing, |cells| evaluator.frozen(cells[array]))
            };
            runtime::words(builder, &attempt.entries.iter().map(cell).collect::<Vec<_>>())
        });
        let [location, device, names] =
            [attempt.location, attempt.device, attempt.names].map(|id| evaluator.frozen(id));
        let issued =
            self.issue(offload, [location, device, names], arrays, is_large, &evaluator.ranges());
        builder.store(issued, self.site(offload).is_issued, None);
    }

    /// Small transfers leave here at once. A program that traces goes on, to report them.
    fn pass_size_check(&self, sizes: Vec<Value>, skip: Block) -> Value {
        let builder = self.builder;
        if self.options.force {
            return builder.boolean(true);
        }
        let bytes = sizes
            .into_iter()
            .fold(builder.index(0), |sum, size| builder.arithmetic(Arithmetic::Add, sum, size));
        let is_large = builder.at_most(builder.index(limits::MIN_BYTES), bytes);
        if !self.options.trace {
            self.writer
                .require(builder.arithmetic(Arithmetic::Or, is_large, self.is_active()), skip);
        }
        is_large
    }

    fn issue(
        &self,
        offload: &Offload,
        [location, device, names]: [Value; 3],
        [bases, pointers, sizes]: [Value; 3],
        is_large: Value,
        ranges: &[ByteRange],
    ) -> Value {
        let site = self.site(offload);
        let arguments = Arguments {
            location,
            device,
            count: offload.entries.len(),
            arrays: [bases, pointers, sizes, site.types, names],
        };
        self.runtime.issue(self.builder, [self.stream, site.record], &arguments, is_large, ranges)
    }

    pub(super) fn replace_call(&self, split: &Split) {
        let (builder, offload) = (self.builder, &split.offload);
        let after = offload.call.next().expect("a call is no terminator");
        let take_flag = || {
            let was_issued = self.is_issued(offload);
            builder.store(builder.boolean(false), self.site(offload).is_issued, None);
            was_issued
        };
        if offload.is_download_of_launch() {
            return self.sink_download(offload);
        }
        if offload.kind == OffloadKind::Launch {
            self.writer.before(offload.call, || self.wait(None));
            return self
                .writer
                .before(after, || self.writer.when(take_flag(), |_| self.end_launch(offload)));
        }

        builder.move_to(after.cut_before());
        builder.jump(after.block());
        self.writer.before(offload.call, || {
            self.writer.require(builder.not(take_flag()), after.block());
            if split.sinks {
                self.writer.when(builder.boolean(true), |in_place| {
                    let is_large = self.pass_size_check(self.sizes_in_place(offload), in_place);
                    let issued = self.issue_in_place(offload, is_large);
                    self.writer.require(builder.not(issued), after.block());
                });
            }
            self.wait(None);
        });
    }

    fn sizes_in_place(&self, offload: &Offload) -> Vec<Value> {
        let (builder, word) = (self.builder, self.builder.module.integer_type(64));
        let size = |(index, _)| {
            builder.load(word, builder.offset(offload.sizes, builder.index(8 * index as i64)), None)
        };
        offload.copies().map(size).collect()
    }

    fn issue_in_place(&self, offload: &Offload, is_large: Value) -> Value {
        let arrays = [offload.bases, offload.pointers, offload.sizes];
        self.issue(
            offload,
            [offload.location, offload.device, offload.names],
            arrays,
            is_large,
            &[],
        )
    }

    /// Puts a region around a large launch, and issues its end.
    fn sink_download(&self, end: &Offload) {
        let (builder, is_open) = (self.builder, self.site(end).is_issued);
        let after = end.call.next().expect("a call is no terminator");
        self.writer.before(end.call, || {
            self.wait(None);
            builder.store(builder.boolean(false), is_open, None);
            self.writer.when(builder.boolean(true), |skip| {
                self.writer.require(self.pass_size_check(self.sizes_in_place(end), skip), skip);
                self.call_in_place(libomptarget::BEGIN, end, self.site(end).types);
                builder.store(builder.boolean(true), is_open, None);
            });
        });
        self.writer.before(after, || {
            self.writer.when(self.is_issued(end), |done| {
                let status = end.call.value();
                self.writer.when(builder.equal(status, status.ty().zero()), |_| {
                    self.writer.require(
                        builder.not(self.issue_in_place(end, builder.boolean(true))),
                        done,
                    );
                });
                self.end_launch(end);
            });
        });
    }

    /// Gives back the references that the early upload took. After a failed launch the host runs
    /// the kernel, and its data is the current one.
    fn end_launch(&self, offload: &Offload) {
        let (builder, module) = (self.builder, self.builder.module);
        let status = offload.call.value();
        let discarding = runtime::type_array(
            module,
            offload.entries.iter().map(|entry| entry.ty.without(flag::FROM)),
        );
        let types = builder.select(
            builder.equal(status, status.ty().zero()),
            self.site(offload).types,
            discarding,
        );
        self.call_in_place(libomptarget::END, offload, types);
    }

    fn call_in_place(&self, entry_point: &str, offload: &Offload, types: Value) {
        let (builder, module) = (self.builder, self.builder.module);
        let count = module.integer_type(32).constant(offload.entries.len() as i64);
        let Offload { location, device, bases, pointers, sizes, names, .. } = *offload;
        let arguments = [
            location,
            device,
            count,
            bases,
            pointers,
            sizes,
            types,
            names,
            module.pointer_type().zero(),
        ];
        builder.locate_at(offload.call.place());
        builder.call(
            runtime::data_entry_point(module, entry_point),
            module.void_type(),
            &arguments,
        );
    }
}

fn copied_sizes(offload: &Offload, attempt: &Attempt, evaluator: &mut Evaluator) -> Vec<Value> {
    let sizes = offload.copies().filter_map(|(index, _)| attempt.entries[index]);
    sizes.map(|[_, _, size]| evaluator.frozen(size)).collect()
}

/// The attempts at the same place that need this one, and whose sizes can be had before it.
fn dependents<'a>(
    offload: &'a Offload,
    attempt: &'a Attempt,
    all: &'a [Split],
) -> impl Iterator<Item = (&'a Offload, &'a Attempt)> {
    let is_safe = move |later: &Attempt| {
        let downloads = |split: &Split| {
            later.overtaken.contains(&split.offload.call) && split.offload.has_download()
        };
        let loads = later.formula.nodes.iter().any(|node| matches!(node, FormulaNode::Load { .. }));
        later.branches == attempt.branches && !(loads && all.iter().any(downloads))
    };
    let attempts = all
        .iter()
        .flat_map(|split| split.attempts.iter().map(move |later| (&split.offload, later)));
    attempts.filter(move |(_, later)| {
        later.before == attempt.before && later.overtaken.contains(&offload.call) && is_safe(later)
    })
}
