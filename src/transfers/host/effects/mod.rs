//! The memory accesses and other effects of one instruction, including those of its callees.

mod calls;

use std::rc::Rc;

use super::contexts::ContextValue;
use super::library_calls::{LibraryCall, replaces_stream};
use super::{DataUse, Host, Objects, openmp};
use crate::llvm::{Block, Instruction, Loop, Opcode, Type, Value};
use crate::transfers::limits;
use crate::transfers::rejection::{Cause, Stop};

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
        let mut collector = EffectCollector::new(self, false);
        collector.effect.barrier = collector.instruction(instruction).err();
        self.effects.borrow_mut().entry(instruction).or_insert(Rc::new(collector.effect)).clone()
    }

    /// The same for an instruction of a loop that is announced as a whole.
    pub fn effect_in_loop(&self, instruction: Instruction) -> Rc<Effect> {
        let alone = self.effect(instruction);
        if alone.described.is_empty() {
            return alone;
        }
        let mut collector = EffectCollector::new(self, true);
        collector.effect.barrier = collector.instruction(instruction).err();
        Rc::new(collector.effect)
    }

    /// The effect of a call whose callee announces its own accesses.
    pub fn effect_of_arguments(&self, call: Instruction) -> Rc<Effect> {
        let mut collector = EffectCollector::new(self, false);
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
            || analyses.loop_has_property(of, "llvm.loop.mustprogress")
            || analyses.max_backedge_taken_count(of).is_some()
    }
}

impl<'s> EffectCollector<'s> {
    fn new(host: &'s Host, is_in_loop: bool) -> Self {
        Self { host, calls: Vec::new(), is_in_loop, effect: Effect::default() }
    }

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
}

/// Whether a value of this type may be part of a pointer or of an array descriptor. After a
/// download, the runtime restores only those.
pub fn may_hold_pointer(ty: Type) -> bool {
    !ty.scalar().is_float_or_double() && !matches!(ty.scalar().integer_bits(), Some(16 | 32))
}
