//! The effects of a call: from the callee's body, from what is known of a library, or from attributes.

use std::collections::HashSet;

use super::{AccessSize, EffectCollector, Work};
use crate::analysis::calls::{CallKind, CallSummary, PointerArgument};
use crate::llvm::{Block, Function, Instruction, Value};
use crate::transfers::host::contexts::{ContextValue, body_of};
use crate::transfers::host::library_calls::{
    KnownCall, LibraryCall, known_call, unverified_stream,
};
use crate::transfers::host::{DataUse, Objects, exits, fortran_calls, openmp};
use crate::transfers::libomptarget::OffloadKind;
use crate::transfers::limits;
use crate::transfers::rejection::{Cause, Stop};

/// The size of a `timespec` and of a `timeval`.
const TIME_BYTES: i64 = 16;

/// A Fortran descriptor of the highest rank is no larger.
const DESCRIPTOR_BYTES: i64 = 512;

impl EffectCollector<'_> {
    fn note_work(&mut self, work: Work) {
        self.effect.work = self.effect.work.max(Some(work));
    }

    pub(super) fn call(&mut self, call: Instruction) -> Result<(), Stop> {
        let analyses = self.host.around(call);
        let summary = CallSummary::of(analyses, call);
        match OffloadKind::of(call) {
            Some(OffloadKind::Launch) => return Err(Cause::Launch.at(call)),
            Some(_) => return Err(Cause::Transfer.at(call)),
            None if !summary.effects.is_plain => return Err(Cause::UnknownCall.at(call)),
            None => {}
        }
        if let Some(body) = body_of(call) {
            return self.body(call, body);
        }
        // A program that times a copy must get a true figure, and no wait is made for an exception.
        let passes = |known_call: &KnownCall| {
            self.host.keeps_arrays
                || !matches!(
                    known_call,
                    KnownCall::Queries { is_clock: true } | KnownCall::Allocates
                )
        };
        if let Some(known_call) = known_call(analyses, call).filter(passes) {
            if let Some(value) = unverified_stream(analyses, call, known_call) {
                let stream = self.sure_operand(call, value).filter(|_| self.host.keeps_arrays);
                let Some(stream) = stream else { return self.unknown_call(call) };
                self.effect.streams.push(stream);
            }
            self.known_call(call, known_call);
            return Ok(());
        }
        if self.described(call) {
            return Ok(());
        }
        if openmp::is_runtime_call(call) {
            if openmp::is_thread_local_call(call) {
                // The first argument is a constant source location. The other pointers are to loop
                // bounds.
                let slots = call
                    .operands()
                    .into_iter()
                    .skip(1)
                    .filter(|slot| slot.ty().address_space().is_some());
                slots.for_each(|slot| self.access(call, slot, AccessSize::Unbounded, true, false));
                return Ok(());
            }
            let is_teams = openmp::is_collective(call)
                || self.host.keeps_arrays && openmp::orders_threads(call);
            return if is_teams && self.is_in_team() { Ok(()) } else { self.unknown_call(call) };
        }
        match summary.kind {
            CallKind::Hint | CallKind::StackSave => {}
            // Only the function's own variables can be mapped, and `frees` knows which of them end.
            CallKind::StackRestore
                if self.host.keeps_arrays
                    && (!self.calls.is_empty() || self.host.matching_save(call).is_some()) => {}
            CallKind::MemIntrinsic { target, source, length } => {
                self.access(call, target, AccessSize::Length(length), true, true);
                if let Some(source) = source {
                    self.access(call, source, AccessSize::Length(length), false, true);
                }
                if length.as_integer().is_none_or(|bytes| bytes / 8 >= limits::MIN_WORK) {
                    self.note_work(Work::Call);
                }
            }
            CallKind::Free(pointer) => {
                self.access(call, pointer, AccessSize::Unbounded, true, true)
            }
            _ if self.declared_effects(&summary) => {}
            _ => return self.unknown_call(call),
        }
        Ok(())
    }

    /// Maps an operand to a value of the outermost function. Its user and the calls that lead there
    /// must be in their functions' entry blocks, so that they are sure to run.
    fn sure_operand(&self, user: Instruction, value: Value) -> Option<Value> {
        let mut inner = self.calls.iter().copied().chain([user]).skip(1);
        inner.all(|each| each.block() == each.block().function().entry()).then_some(())?;
        let operand = self.in_context(value);
        let outermost = std::iter::successors(Some(operand), ContextValue::argument).last()?;
        outermost.calls.is_empty().then_some(outermost.value)
    }

    fn known_call(&mut self, call: Instruction, known_call: KnownCall) {
        for (index, pointer) in call.operands().into_iter().enumerate() {
            if pointer.ty().address_space().is_some()
                && known_call != KnownCall::Prints(Some(index))
            {
                let (extent, writes) = match known_call {
                    KnownCall::Formats { is_limited: true } if index == 0 => {
                        (AccessSize::Length(call.operand(1)), true)
                    }
                    KnownCall::Formats { .. } => (AccessSize::Unbounded, index == 0),
                    KnownCall::Allocates => continue,
                    KnownCall::Prints(Some(3)) => {
                        (AccessSize::Elements([1, 2].map(|index| call.operand(index))), false)
                    }
                    KnownCall::Prints(_) => (AccessSize::Unbounded, false),
                    KnownCall::Queries { .. } => (AccessSize::Bytes(TIME_BYTES), true),
                    KnownCall::Outputs { has_descriptor }
                        if index == 0 || has_descriptor && self.host.keeps_arrays =>
                    {
                        continue;
                    }
                    KnownCall::Outputs { .. } => (AccessSize::Unbounded, false),
                };
                self.access(call, pointer, extent, writes, true);
            }
        }
        if known_call == (KnownCall::Outputs { has_descriptor: true }) && !self.described(call) {
            self.access_anywhere(call, Objects::of_unknown_code(), false);
        }
        let around = self.host.around(call);
        self.effect.library_calls.push(LibraryCall::of(around, call, known_call));
        self.effect.may_unwind |=
            !matches!(known_call, KnownCall::Queries { .. } | KnownCall::Outputs { .. })
                && around.call_effects(call).may_unwind;
    }

    /// Records a call's effects from its attributes. Returns false if they do not bound them.
    fn declared_effects(&mut self, summary: &CallSummary) -> bool {
        let &CallSummary { call, kind, effects } = summary;
        // Inaccessible memory may stand for a clock, a stream or the device.
        let is_hidden = effects.hidden.any() && (effects.hidden.writes() || !effects.others.any());
        // A function that is declared `pure` may still launch a kernel, or take a lock.
        let acts_unseen = (effects.arguments.writes() || effects.others.any())
            && effects.may_synchronize
            && !effects.is_library;
        if !effects.always_returns
            || effects.others.writes()
            || acts_unseen
            || is_hidden && kind != CallKind::Allocation
        {
            return false;
        }
        for PointerArgument { pointer, touch } in summary.accessed_arguments() {
            self.access(call, pointer, AccessSize::Unbounded, touch.writes(), true);
        }
        if effects.others.any() {
            self.access_anywhere(call, Objects::anything(), false);
        }
        if !effects.is_library {
            self.note_work(Work::Call);
        }
        true
    }

    /// Notes a callee's paths to an exit, and returns their blocks, if they run unknown code. The
    /// linker must keep the very bodies that lead there.
    fn exits(&mut self, body: Function) -> HashSet<Block> {
        let is_kept = |&call: &Instruction| {
            let run = openmp::forked(call).or(call.callee());
            run == body_of(call)
                && run.is_some_and(|run| run.has_exact_body() && run.binds_locally())
        };
        if !self.host.catches_exits || !self.calls.iter().all(is_kept) {
            return HashSet::new();
        }
        let doomed = exits::doomed_blocks(body);
        let mut trial = Self { calls: self.calls.clone(), ..Self::new(self.host, true) };
        let mut instructions = body.instructions().filter(|each| doomed.contains(&each.block()));
        if instructions.all(|each| {
            trial.instruction(each).is_ok()
                && trial.effect.unknown.is_none()
                && trial.effect.exits.is_empty()
        }) {
            return HashSet::new();
        }
        self.effect.ways_to_exits.extend(&self.calls);
        self.effect.exits.extend(exits::first_of(body, &doomed));
        self.effect.may_not_end = true;
        doomed
    }

    fn body(&mut self, call: Instruction, body: Function) -> Result<(), Stop> {
        if self.calls.len() == limits::CALL_DEPTH || self.calls.contains(&call) {
            return Err(Cause::Limit.at(call));
        }
        if self.host.takes_from_pool(call) {
            return Err(Cause::Pool.at(call));
        }
        self.copied_arguments(call);
        let known_work = self.effect.work;
        self.calls.push(call);
        let skipped = self.exits(body);
        let mut instructions = body
            .blocks()
            .into_iter()
            .filter(|block| !skipped.contains(block))
            .flat_map(Block::instructions);
        instructions.try_for_each(|instruction| self.instruction(instruction))?;
        self.calls.pop();

        let forest = self.host.forest(body);
        if openmp::forked(call).is_some() {
            self.note_work(Work::ParallelRegion);
        } else if call.callee() != Some(body) {
            // This is an access summary. The work is counted at the original loops.
            self.effect.work = known_work;
        } else if forest.children(None).iter().any(|&outermost| self.host.is_long(outermost)) {
            self.note_work(Work::Call);
        }
        let mut loops = body.blocks().into_iter().filter_map(|block| forest.headed_by(block));
        self.effect.may_not_end |= !body.instructions().any(openmp::assigns_chunk)
            && !loops.all(|each| self.host.surely_ends(each));
        Ok(())
    }

    /// It reaches other memory only through the pointers that it does not keep. It may map even what it
    /// only reads, so that must leave the device.
    fn unknown_call(&mut self, call: Instruction) -> Result<(), Stop> {
        self.unknown(Cause::UnknownCall.at(call))?;
        for PointerArgument { pointer, .. } in
            CallSummary::of(self.host.around(call), call).accessed_arguments()
        {
            let objects = self.host.objects([self.in_context(call.value()).sibling(pointer)]);
            if objects.roots.iter().any(|&root| self.host.reach(root).is_some())
                || !objects.is_listed()
            {
                self.access(call, pointer, AccessSize::Unbounded, true, true);
            }
        }
        self.effect.may_unwind |= self.host.around(call).call_effects(call).may_unwind;
        Ok(())
    }

    /// Returns whether that is all that a call does. A descriptor is read just before the call, so in a
    /// callee only those that are merely read can be described, by all that has escaped.
    fn described(&mut self, call: Instruction) -> bool {
        let Some(all) = fortran_calls::descriptors(call).filter(|_| self.host.keeps_arrays) else {
            return false;
        };
        let only_reads = all.iter().all(|&(_, data)| data == Some(DataUse::Read));
        let is_alone = self.calls.is_empty() && !self.is_in_loop;
        if !is_alone && all.iter().any(|&(_, data)| data.is_some_and(|data| data != DataUse::Read))
        {
            return false;
        }
        for (descriptor, data) in all {
            self.access(call, descriptor, AccessSize::Bytes(DESCRIPTOR_BYTES), !only_reads, true);
            match data {
                Some(data) if is_alone => self.effect.described.push((descriptor, data)),
                Some(_) => self.access_anywhere(call, Objects::of_unknown_code(), false),
                None => {}
            }
        }
        true
    }

    pub(super) fn copied_arguments(&mut self, call: Instruction) {
        for (index, argument) in call.operands().into_iter().enumerate() {
            if call.copies_argument(index) {
                self.access(call, argument, AccessSize::Unbounded, false, true);
            }
        }
    }
}
