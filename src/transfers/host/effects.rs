//! The memory accesses and other effects of one instruction, including those of its callees.

use std::collections::HashSet;
use std::rc::Rc;

use super::contexts::{ContextValue, body_of};
use super::library_calls::{
    KnownCall, LibraryCall, known_call, replaces_stream, unverified_stream,
};
use super::{DataUse, Host, Objects, exits, fortran_calls, openmp};
use crate::analysis::calls::{CallKind, CallSummary, PointerArgument};
use crate::llvm::{Block, Function, Instruction, Loop, Opcode, Type, Value};
use crate::transfers::libomptarget::OffloadKind;
use crate::transfers::limits;
use crate::transfers::rejection::{Cause, Stop};

/// The size of a `timespec` and of a `timeval`.
const TIME_BYTES: i64 = 16;

/// A Fortran descriptor of the highest rank is no larger.
const DESCRIPTOR_BYTES: i64 = 512;

/// Something that may take long enough to hide a copy.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Loop,
    Call,
    ParallelRegion,
}

#[derive(Clone, Copy)]
pub enum AccessSize {
    Bytes(i64),
    /// A number of bytes, in the pointer's function.
    Length(Value),
    /// A number of elements and their size, as `fwrite` takes them.
    Elements([Value; 2]),
    /// Anywhere in the objects.
    Unbounded,
}

#[derive(Clone)]
pub struct HostAccess {
    /// The load, store or call, with the calls that lead to it.
    pub instruction: ContextValue,
    pub pointer: ContextValue,
    pub objects: Objects,
    pub extent: AccessSize,
    pub writes: bool,
    pub may_hold_pointer: bool,
}

#[derive(Default)]
pub struct Effect {
    /// Set if no transfer may be in flight during the instruction. The rest is then incomplete.
    pub barrier: Option<Stop>,
    /// For residency: the first unknown code or synchronization, which may use all that has escaped.
    pub unknown: Option<Stop>,
    /// For residency: the descriptors whose data the instruction itself uses.
    pub described: Vec<(Value, DataUse)>,
    /// For residency: the first blocks of callees' paths to an exit. Their effects are left out.
    pub exits: Vec<Block>,
    /// The calls that lead to them. They must go on calling those very bodies.
    pub ways_to_exits: Vec<Instruction>,
    pub accesses: Vec<HostAccess>,
    pub work: Option<Work>,
    pub may_not_end: bool,
    /// Whether a known library call in it may throw, or unknown code.
    pub may_unwind: bool,
    /// The streams that it is sure to print to, and that may be backed by memory. They are values
    /// of the outermost function.
    pub streams: Vec<Value>,
    /// The known library calls that it may make.
    pub library_calls: Vec<LibraryCall>,
}

impl HostAccess {
    /// Whether it stands for all that unknown code may do.
    pub fn is_unknown_code(&self) -> bool {
        self.writes && self.pointer.value.is_undefined()
    }

    pub fn origin(&self) -> Instruction {
        self.instruction.value.as_instruction().expect("an access is an instruction")
    }
}

/// The different library calls of some effects.
pub fn library_calls<'e>(effects: impl IntoIterator<Item = &'e Rc<Effect>>) -> Vec<LibraryCall> {
    let mut calls = Vec::new();
    for &call in effects.into_iter().flat_map(|each| &each.library_calls) {
        if !calls.contains(&call) {
            calls.push(call);
        }
    }
    calls
}

/// Gathers the effect of an instruction that `calls` lead to.
struct EffectCollector<'s> {
    host: &'s Host,
    calls: Vec<Instruction>,
    /// Whether it is announced before a loop around it.
    is_in_loop: bool,
    effect: Effect,
}

impl Host {
    pub fn effect(&self, instruction: Instruction) -> Rc<Effect> {
        if let Some(known) = self.effects.borrow().get(&instruction) {
            return known.clone();
        }
        let mut collector = EffectCollector {
            host: self,
            calls: Vec::new(),
            is_in_loop: false,
            effect: Effect::default(),
        };
        collector.effect.barrier = collector.instruction(instruction).err();
        self.effects.borrow_mut().entry(instruction).or_insert(Rc::new(collector.effect)).clone()
    }

    /// The same for an instruction of a loop that is announced as a whole.
    pub fn effect_in_loop(&self, instruction: Instruction) -> Rc<Effect> {
        let alone = self.effect(instruction);
        if alone.described.is_empty() {
            return alone;
        }
        let mut collector = EffectCollector {
            host: self,
            calls: Vec::new(),
            is_in_loop: true,
            effect: Effect::default(),
        };
        collector.effect.barrier = collector.instruction(instruction).err();
        Rc::new(collector.effect)
    }

    /// The effect of a call whose callee announces its own accesses.
    pub fn effect_of_arguments(&self, call: Instruction) -> Rc<Effect> {
        let mut collector = EffectCollector {
            host: self,
            calls: Vec::new(),
            is_in_loop: false,
            effect: Effect::default(),
        };
        collector.copied_arguments(call);
        Rc::new(collector.effect)
    }

    /// The `stacksave` that a `stackrestore` goes back to, if that is in the same iteration.
    pub fn matching_save(&self, restore: Instruction) -> Option<Instruction> {
        let save = restore
            .calls_intrinsic("llvm.stackrestore")
            .then(|| restore.operand(0).as_instruction())??;
        let around = |each: Instruction| self.analyses.innermost_loop(each.block());
        (save.calls_intrinsic("llvm.stacksave") && around(save) == around(restore)).then_some(save)
    }

    /// Whether a loop may run long enough to count as work.
    pub fn is_long(&self, of: Loop) -> bool {
        self.is_forced || self.max_instructions(of).is_none_or(|count| count >= limits::MIN_WORK)
    }

    fn max_instructions(&self, of: Loop) -> Option<i64> {
        let function = of.header().function();
        let forest = self.forest(function);
        let own = forest.blocks(of).iter().filter(|&&block| forest.innermost(block) == Some(of));
        let own: usize = own.map(|block| block.instructions().count()).sum();
        let mut inner = forest.children(Some(of)).iter().map(|&inner| self.max_instructions(inner));
        let once = inner.try_fold(own as i64, |sum, count| sum.checked_add(count?))?;
        once.checked_mul(
            self.analyses.of(function).constant_max_backedge_taken_count(of)?.checked_add(1)?,
        )
    }

    /// Whether a loop that has no barrier must terminate, by its trip count or by forward progress.
    pub fn surely_ends(&self, of: Loop) -> bool {
        let analyses = self.analyses.of(of.header().function());
        analyses.function.has_attribute("mustprogress")
            || analyses.loop_has_property(of, c"llvm.loop.mustprogress")
            || analyses.max_backedge_taken_count(of).is_some()
    }
}

impl EffectCollector<'_> {
    fn instruction(&mut self, instruction: Instruction) -> Result<(), Stop> {
        if !self.host.afford(1) || self.effect.accesses.len() > limits::ACCESSES {
            return Err(Cause::Limit.at(self.calls.first().copied().unwrap_or(instruction)));
        }
        if instruction.is_call() {
            return self.call(instruction);
        }
        // An array that another thread could reach does not stay.
        let is_teams = || {
            self.is_in_team()
                && (self.host.keeps_arrays && instruction.is_relaxed_atomic()
                    || openmp::ends_reduction(self.host.around(instruction), instruction))
        };
        if instruction.is_volatile_or_atomic() && !is_teams() {
            self.unknown(Cause::Synchronization.at(instruction))?;
        }
        if replaces_stream(instruction) {
            self.unknown(Cause::UnknownCall.at(instruction))?;
        }
        let (pointer, ty) = match (instruction.accessed(), instruction.opcode()) {
            (Some(accessed), _) => accessed,
            (_, Opcode::AtomicRmw | Opcode::CmpXchg) => {
                (instruction.operand(0), instruction.operand(1).ty())
            }
            (_, Opcode::Br | Opcode::Switch | Opcode::Return | Opcode::Unreachable) => {
                return Ok(());
            }
            (_, Opcode::Alloca | Opcode::LandingPad) => return Ok(()),
            (_, Opcode::Fence) if self.effect.unknown.is_some() => return Ok(()),
            _ if instruction.is_pure() => return Ok(()),
            (_, Opcode::Resume) if self.calls.is_empty() || self.host.keeps_arrays => return Ok(()),
            _ => return Err(Cause::UnknownCall.at(instruction)),
        };
        let extent = match ty.is_plain_data() {
            true => AccessSize::Bytes(self.host.module().size_of(ty)),
            false => AccessSize::Unbounded,
        };
        self.access(
            instruction,
            pointer,
            extent,
            instruction.opcode() != Opcode::Load,
            may_hold_pointer(ty),
        );
        Ok(())
    }

    fn unknown(&mut self, stop: Stop) -> Result<(), Stop> {
        if !self.host.keeps_arrays {
            return Err(stop);
        }
        self.access_anywhere(stop.at, Objects::of_unknown_code(), true);
        self.effect.may_not_end = true;
        self.effect.unknown.get_or_insert(stop);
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

    fn in_context(&self, value: Value) -> ContextValue {
        ContextValue { value, calls: self.calls.clone() }
    }

    fn access_anywhere(&mut self, at: Instruction, objects: Objects, writes: bool) {
        self.effect.accesses.push(HostAccess {
            instruction: self.in_context(at.value()),
            pointer: ContextValue::top(self.host.module().pointer_type().poison()),
            objects,
            extent: AccessSize::Unbounded,
            writes,
            may_hold_pointer: true,
        });
    }

    fn copied_arguments(&mut self, call: Instruction) {
        for (index, argument) in call.operands().into_iter().enumerate() {
            if call.copies_argument(index) {
                self.access(call, argument, AccessSize::Unbounded, false, true);
            }
        }
    }

    fn is_in_team(&self) -> bool {
        self.calls.iter().any(|&call| openmp::forked(call).is_some())
    }

    fn access(
        &mut self,
        at: Instruction,
        pointer: Value,
        extent: AccessSize,
        writes: bool,
        may_hold_pointer: bool,
    ) {
        let instruction = self.in_context(at.value());
        let pointer = instruction.sibling(pointer);
        let objects = self.host.objects([pointer.clone()]);
        if !objects.is_empty() {
            self.effect.accesses.push(HostAccess {
                instruction,
                pointer,
                objects,
                extent,
                writes,
                may_hold_pointer,
            });
        }
    }

    fn note_work(&mut self, work: Work) {
        self.effect.work = self.effect.work.max(Some(work));
    }

    fn call(&mut self, call: Instruction) -> Result<(), Stop> {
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
        let mut trial = Self {
            host: self.host,
            calls: self.calls.clone(),
            is_in_loop: true,
            effect: Effect::default(),
        };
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
}

/// Whether a value of this type may be part of a pointer or of an array descriptor. After a
/// download, the runtime restores only those.
pub fn may_hold_pointer(ty: Type) -> bool {
    !ty.scalar().is_float_or_double() && !matches!(ty.scalar().integer_bits(), Some(16 | 32))
}
