//! What one instruction does, with all that it calls.

use std::rc::Rc;

use super::frames::{Framed, body_of};
use super::services::{LibraryCall, Service, doubtful_stream, replaces_stream, service};
use super::{Host, Objects, openmp};
use crate::analysis::calls::{CallKind, CallSummary, PointerArgument};
use crate::llvm::{Function, Instruction, Loop, Opcode, Type, Value};
use crate::transfers::libomptarget::Kind;
use crate::transfers::limits;
use crate::transfers::rejection::{Cause, Stop};

/// The size of a `timespec` and of a `timeval`.
const TIME_BYTES: i64 = 16;

/// Something that may take long enough to hide a copy.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Loop,
    Call,
    ParallelRegion,
}

#[derive(Clone, Copy)]
pub enum Extent {
    Bytes(i64),
    /// A number of bytes, in the pointer's function.
    Length(Value),
    /// Anywhere in the objects.
    Unbounded,
}

#[derive(Clone)]
pub struct Access {
    /// The load, store or call, with the calls that lead to it.
    pub instruction: Framed,
    pub pointer: Framed,
    pub objects: Objects,
    pub extent: Extent,
    pub writes: bool,
    pub may_hold_pointer: bool,
}

#[derive(Default)]
pub struct Effect {
    /// Set if no transfer may be in flight during the instruction. The rest is then incomplete.
    pub barrier: Option<Stop>,
    pub accesses: Vec<Access>,
    pub work: Option<Work>,
    pub may_not_end: bool,
    /// Whether a service in it may throw.
    pub may_unwind: bool,
    /// Those that it surely prints to, and that may be on memory. They are values of the function itself.
    pub streams: Vec<Value>,
    /// The services that it may call.
    pub library_calls: Vec<LibraryCall>,
}

impl Access {
    pub fn origin(&self) -> Instruction {
        self.instruction.value.as_instruction().expect("an access is an instruction")
    }
}

/// Gathers the effect of an instruction that `calls` lead to.
struct Survey<'s> {
    host: &'s Host,
    calls: Vec<Instruction>,
    effect: Effect,
}

impl Host {
    pub fn effect(&self, instruction: Instruction) -> Rc<Effect> {
        if let Some(known) = self.effects.borrow().get(&instruction) {
            return known.clone();
        }
        let mut survey = Survey { host: self, calls: Vec::new(), effect: Effect::default() };
        survey.effect.barrier = survey.instruction(instruction).err();
        self.effects.borrow_mut().entry(instruction).or_insert(Rc::new(survey.effect)).clone()
    }

    /// Whether a loop may run long enough to count as work.
    pub fn is_long(&self, of: Loop) -> bool {
        self.is_forced || self.most_instructions(of).is_none_or(|count| count >= limits::LEAST_WORK)
    }

    fn most_instructions(&self, of: Loop) -> Option<i64> {
        let function = of.header().function();
        let forest = self.forest(function);
        let own = forest.blocks(of).iter().filter(|&&block| forest.innermost(block) == Some(of));
        let own: usize = own.map(|block| block.instructions().count()).sum();
        let mut inner =
            forest.children(Some(of)).iter().map(|&inner| self.most_instructions(inner));
        let once = inner.try_fold(own as i64, |sum, count| sum.checked_add(count?))?;
        once.checked_mul(self.analyses.of(function).most_repeats_ever(of)?.checked_add(1)?)
    }

    /// Of a loop without a barrier, which the language then forbids to run for ever.
    pub fn surely_ends(&self, of: Loop) -> bool {
        let analyses = self.analyses.of(of.header().function());
        analyses.function.has_attribute("mustprogress")
            || analyses.loop_has_property(of, c"llvm.loop.mustprogress")
            || analyses.most_repeats(of).is_some()
    }
}

impl Survey<'_> {
    fn instruction(&mut self, instruction: Instruction) -> Result<(), Stop> {
        if !self.host.afford(1) || self.effect.accesses.len() > limits::ACCESSES {
            return Err(Cause::Limit.at(self.calls.first().copied().unwrap_or(instruction)));
        }
        if instruction.is_call() {
            return self.call(instruction);
        }
        if instruction.is_volatile_or_atomic()
            && !(self.is_in_team()
                && openmp::ends_reduction(self.host.around(instruction), instruction))
        {
            return Err(Cause::Synchronization.at(instruction));
        }
        if self.host.keeps_arrays && replaces_stream(instruction) {
            return Err(Cause::UnknownCall.at(instruction));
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
            _ if instruction.is_pure() => return Ok(()),
            (_, Opcode::Resume) if self.calls.is_empty() => return Ok(()),
            _ => return Err(Cause::UnknownCall.at(instruction)),
        };
        let extent = match ty.is_plain_data() {
            true => Extent::Bytes(self.host.module().size_of(ty)),
            false => Extent::Unbounded,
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

    fn is_in_team(&self) -> bool {
        self.calls.iter().any(|&call| openmp::forked(call).is_some())
    }

    fn access(
        &mut self,
        at: Instruction,
        pointer: Value,
        extent: Extent,
        writes: bool,
        may_hold_pointer: bool,
    ) {
        let instruction = Framed { value: at.value(), calls: self.calls.clone() };
        let pointer = instruction.beside(pointer);
        let objects = self.host.objects([pointer.clone()]);
        if !objects.is_empty() {
            self.effect.accesses.push(Access {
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
        let (summary, unknown) =
            (CallSummary::of(analyses, call), Err(Cause::UnknownCall.at(call)));
        match Kind::of(call) {
            Some(Kind::Launch) => return Err(Cause::Launch.at(call)),
            Some(_) => return Err(Cause::Transfer.at(call)),
            None if !summary.effects.is_plain => return unknown,
            None => {}
        }
        if let Some(body) = body_of(call) {
            return self.body(call, body);
        }
        if let Some(service) = self.host.keeps_arrays.then(|| service(analyses, call)).flatten() {
            if let Some(value) = doubtful_stream(analyses, call, service) {
                let Some(stream) = self.sure_operand(call, value) else { return unknown };
                self.effect.streams.push(stream);
            }
            self.service(call, service);
            return Ok(());
        }
        if openmp::is_runtime_call(call) {
            if openmp::is_solitary(call) {
                // The first is a constant place in the source, and the others are loop bounds.
                let slots = call
                    .operands()
                    .into_iter()
                    .skip(1)
                    .filter(|slot| slot.ty().address_space().is_some());
                slots.for_each(|slot| self.access(call, slot, Extent::Unbounded, true, false));
                return Ok(());
            }
            return if openmp::is_collective(call) && self.is_in_team() { Ok(()) } else { unknown };
        }
        match summary.kind {
            CallKind::Hint | CallKind::StackSave => {}
            CallKind::MemIntrinsic { target, source, length } => {
                self.access(call, target, Extent::Length(length), true, true);
                if let Some(source) = source {
                    self.access(call, source, Extent::Length(length), false, true);
                }
                if length.as_integer().is_none_or(|bytes| bytes / 8 >= limits::LEAST_WORK) {
                    self.note_work(Work::Call);
                }
            }
            CallKind::Free(pointer) => self.access(call, pointer, Extent::Unbounded, true, true),
            _ if self.declared_effects(&summary) => {}
            _ => return unknown,
        }
        Ok(())
    }

    /// An operand as a value of the outermost function, if each callee comes straight to its user.
    fn sure_operand(&self, user: Instruction, value: Value) -> Option<Value> {
        let mut inner = self.calls.iter().copied().chain([user]).skip(1);
        inner.all(|each| each.block() == each.block().function().entry()).then_some(())?;
        let operand = Framed { value, calls: self.calls.clone() };
        let outermost = std::iter::successors(Some(operand), Framed::argument).last()?;
        outermost.calls.is_empty().then_some(outermost.value)
    }

    fn service(&mut self, call: Instruction, service: Service) {
        for (index, pointer) in call.operands().into_iter().enumerate() {
            if pointer.ty().address_space().is_some() && service != Service::Prints(Some(index)) {
                let (extent, writes) = match service {
                    Service::Formats { is_limited: true } if index == 0 => {
                        (Extent::Length(call.operand(1)), true)
                    }
                    Service::Formats { .. } => (Extent::Unbounded, index == 0),
                    Service::Allocates => continue,
                    Service::Prints(_) => (Extent::Unbounded, false),
                    Service::Tells => (Extent::Bytes(TIME_BYTES), true),
                };
                self.access(call, pointer, extent, writes, true);
            }
        }
        let around = self.host.around(call);
        self.effect.library_calls.push(LibraryCall::of(around, call, service));
        self.effect.may_unwind |= service != Service::Tells && around.call_effects(call).may_unwind;
    }

    /// Returns whether the attributes of a call say enough.
    fn declared_effects(&mut self, summary: &CallSummary) -> bool {
        let &CallSummary { call, kind, effects } = summary;
        // Hidden state may be a clock, a stream or the device.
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
            self.access(call, pointer, Extent::Unbounded, touch.writes(), true);
        }
        if effects.others.any() {
            let instruction = Framed { value: call.value(), calls: self.calls.clone() };
            let pointer = Framed::top(self.host.module().pointer_type().poison());
            let (objects, extent) = (Objects::anything(), Extent::Unbounded);
            self.effect.accesses.push(Access {
                instruction,
                pointer,
                objects,
                extent,
                writes: false,
                may_hold_pointer: true,
            });
        }
        if !effects.is_library {
            self.note_work(Work::Call);
        }
        true
    }

    fn body(&mut self, call: Instruction, body: Function) -> Result<(), Stop> {
        if self.calls.len() == limits::CALL_DEPTH || self.calls.contains(&call) {
            return Err(Cause::Limit.at(call));
        }
        if self.host.takes_from_pool(call) {
            return Err(Cause::Pool.at(call));
        }
        for (index, argument) in call.operands().into_iter().enumerate() {
            if call.copies_argument(index) {
                self.access(call, argument, Extent::Unbounded, false, true);
            }
        }
        let known_work = self.effect.work;
        self.calls.push(call);
        body.instructions().try_for_each(|instruction| self.instruction(instruction))?;
        self.calls.pop();

        let forest = self.host.forest(body);
        if openmp::forked(call).is_some() {
            self.note_work(Work::ParallelRegion);
        } else if call.callee() != Some(body) {
            // A stand-in's work is counted where its original loops are.
            self.effect.work = known_work;
        } else if forest.children(None).iter().any(|&outermost| self.host.is_long(outermost)) {
            self.note_work(Work::Call);
        }
        let mut loops = body.blocks().into_iter().filter_map(|block| forest.headed_by(block));
        self.effect.may_not_end |= !body.instructions().any(openmp::shares_work)
            && !loops.all(|each| self.host.surely_ends(each));
        Ok(())
    }
}

/// Numbers that cannot be part of a pointer, or of an array descriptor, are never restored.
pub fn may_hold_pointer(ty: Type) -> bool {
    !ty.scalar().is_float_or_double() && !matches!(ty.scalar().integer_bits(), Some(16 | 32))
}
