//! Finds which of its pointers a kernel writes through, and which it reads through.
//!
//! This is a points-to analysis of all that the kernel calls, with no regard to the order of
//! instructions. It needs no notion of escape: a write through a pointer of unknown origin, or a
//! call of unknown code, leaves the kernel without a record.

use std::collections::{BTreeSet, HashMap};

use super::KernelPointer;
use super::entry_points::{self, EntryPoint};
use crate::analysis::calls::{CallKind, CallSummary};
use crate::generated;
use crate::llvm::{Analyses, Function, Instruction, Opcode, Value};
use crate::transfers::host::{THREAD_PARAMETERS, forked, may_hold_pointer};
use crate::transfers::limits;

/// A GPU's memory for one team, which holds nothing when a kernel starts. Shared variables go there.
const TEAM_SPACE: u32 = 3;

const WORD: i64 = 8;

/// A longer copy is taken to mix up the pointers in it.
const LONGEST_COPY: i64 = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Object {
    KernelPointer(KernelPointer),
    /// A variable or an allocation of the kernel's own.
    Own(Value),
    /// A variable of the device. It is always present, so no launch maps it.
    Global,
    /// What the runtime passes as the first parameter: a reduction's counters, and a pointer to its
    /// buffer. A kernel touches it where the device's runtime has been inlined.
    LaunchEnvironment,
    Unknown,
}

/// Where a pointer may point, each with the offset if there is just one.
type Targets = HashMap<Object, Option<i64>>;

struct Analysis {
    analyses: Analyses,
    functions: Vec<Function>,
    targets: HashMap<Value, Targets>,
    /// The pointers in each of the kernel's own objects, by their offset if that is known.
    contents: HashMap<Value, HashMap<Option<i64>, Targets>>,
    written: BTreeSet<KernelPointer>,
    /// What it reads through, unless it may read through any other pointer to mapped data.
    read: Option<BTreeSet<KernelPointer>>,
    /// The writes to other memory that could change a pointer there.
    clobbers: Vec<Instruction>,
    is_fortran: bool,
    has_grown: bool,
    steps: usize,
}

/// The written pointers, and those among them that are not read through. `None` if the
/// kernel may write anything.
pub fn of(analyses: Analyses) -> Option<(BTreeSet<KernelPointer>, BTreeSet<KernelPointer>)> {
    let parameters = analyses.function.parameters().into_iter().enumerate();
    let given = |(index, parameter)| match index {
        0 => (parameter, only(Object::LaunchEnvironment)),
        _ => (parameter, only(Object::KernelPointer(KernelPointer::Parameter(index)))),
    };
    let mut analysis = Analysis {
        analyses,
        functions: vec![analyses.function],
        targets: parameters.map(given).collect(),
        contents: HashMap::new(),
        written: BTreeSet::new(),
        read: Some(BTreeSet::new()),
        clobbers: Vec::new(),
        is_fortran: analyses.function.module().is_from_flang(),
        has_grown: true,
        steps: 0,
    };
    while std::mem::take(&mut analysis.has_grown) {
        let mut next = 0;
        while let Some(&function) = analysis.functions.get(next) {
            function.instructions().try_for_each(|each| analysis.instruction(each))?;
            next += 1;
        }
    }
    let unread = analysis.read.map(|read| &analysis.written - &read).unwrap_or_default();
    Some((analysis.written, unread))
}

fn only(object: Object) -> Targets {
    [(object, Some(0))].into()
}

/// Returns whether that changed anything.
fn merge(known: &mut Targets, more: Targets) -> bool {
    more.into_iter().fold(false, |has_grown, (object, offset)| {
        let merged = known.get(&object).map_or(offset, |&old| old.filter(|_| old == offset));
        has_grown | (known.insert(object, merged) != Some(merged))
    })
}

fn is_pointer(value: Value) -> bool {
    value.ty().scalar().address_space().is_some()
}

impl Analysis {
    fn targets_of(&self, value: Value) -> Targets {
        match value {
            _ if value.ty().address_space().is_none() => only(Object::Unknown),
            _ if value.is_null() || value.is_undefined() => Targets::new(),
            _ if value.is_constant() => self.targets_of_constant(value),
            _ => self.targets.get(&value).cloned().unwrap_or_default(),
        }
    }

    fn targets_of_constant(&self, value: Value) -> Targets {
        match (value.cast_constant(), value.as_offset(self.analyses.function.module())) {
            (Some(operand), _) => self.targets_of(operand),
            (_, Some(gep)) => {
                self.moved(gep.pointer, gep.indices.is_empty().then_some(gep.constant))
            }
            _ if value.ty().address_space() == Some(TEAM_SPACE) => only(Object::Own(value)),
            _ => only(Object::Global),
        }
    }

    fn moved(&self, pointer: Value, by: Option<i64>) -> Targets {
        let mut targets = self.targets_of(pointer);
        targets
            .values_mut()
            .for_each(|offset| *offset = offset.zip(by).and_then(|(at, by)| at.checked_add(by)));
        targets
    }

    fn add(&mut self, pointer: Value, more: Targets) {
        if pointer.ty().address_space().is_some() {
            self.steps += more.len();
            self.has_grown |= merge(self.targets.entry(pointer).or_default(), more);
        }
    }

    fn instruction(&mut self, instruction: Instruction) -> Option<()> {
        self.steps += 1;
        (self.steps <= limits::STEPS).then_some(())?;
        let (value, module) = (instruction.value(), self.analyses.function.module());
        if matches!(instruction.opcode(), Opcode::Load | Opcode::AtomicRmw | Opcode::CmpXchg) {
            self.read(self.targets_of(instruction.operand(0)));
        }
        match instruction.opcode() {
            Opcode::Call | Opcode::Invoke => self.call(instruction)?,
            Opcode::Store => {
                self.store(instruction, instruction.operand(1), instruction.operand(0))?
            }
            Opcode::AtomicRmw | Opcode::CmpXchg => {
                self.store(instruction, instruction.operand(0), *instruction.operands().last()?)?;
                self.add(value, only(Object::Unknown));
            }
            Opcode::Load if value.ty().address_space().is_some() => {
                let loaded = self.loaded(instruction, self.targets_of(instruction.operand(0)));
                self.add(value, loaded);
            }
            Opcode::Alloca => self.add(value, only(Object::Own(value))),
            Opcode::GetElementPtr => {
                let by = value
                    .as_offset(module)
                    .filter(|gep| gep.indices.is_empty())
                    .map(|gep| gep.constant);
                self.add(value, self.moved(instruction.operand(0), by));
            }
            Opcode::Phi | Opcode::Select | Opcode::Freeze | Opcode::AddrSpaceCast => {
                for operand in instruction.operands().into_iter().filter(|&each| is_pointer(each)) {
                    self.add(value, self.targets_of(operand));
                }
            }
            Opcode::Br
            | Opcode::Switch
            | Opcode::Return
            | Opcode::Unreachable
            | Opcode::Fence
            | Opcode::Load => {}
            _ if instruction.is_pure() => self.add(value, only(Object::Unknown)),
            _ => return None,
        }
        Some(())
    }

    fn read(&mut self, places: Targets) {
        for object in places.into_keys() {
            match object {
                // In C, such a pointer may be attached to the section of a parameter.
                Object::KernelPointer(KernelPointer::Field(..)) if !self.is_fortran => {
                    self.read = None
                }
                Object::KernelPointer(given) => {
                    self.read.iter_mut().for_each(|read| _ = read.insert(given))
                }
                Object::Unknown => self.read = None,
                Object::Own(_) | Object::Global | Object::LaunchEnvironment => {}
            }
        }
    }

    /// Copies a small struct word by word, as flang does a descriptor.
    fn copy(&mut self, call: Instruction, [target, source]: [Value; 2], bytes: i64) -> Option<()> {
        self.read(self.targets_of(source));
        (0..bytes).step_by(WORD as usize).try_for_each(|offset| {
            let held = self.loaded(call, self.moved(source, Some(offset)));
            self.write(call, self.moved(target, Some(offset)), held, true)
        })
    }

    fn loaded(&mut self, load: Instruction, places: Targets) -> Targets {
        let mut loaded = Targets::new();
        for (object, offset) in places {
            let field = offset.and_then(|offset| u32::try_from(offset).ok());
            match (object, field) {
                (Object::Own(own), _) => {
                    for (&at, held) in self.contents.get(&own).into_iter().flatten() {
                        self.steps += 1;
                        if at
                            .zip(offset)
                            .is_none_or(|(at, offset)| at.abs_diff(offset) < WORD as u64)
                        {
                            merge(&mut loaded, held.clone());
                        }
                    }
                }
                (Object::KernelPointer(KernelPointer::Parameter(index)), Some(field))
                    if self.is_intact(load) =>
                {
                    merge(
                        &mut loaded,
                        only(Object::KernelPointer(KernelPointer::Field(index, field))),
                    );
                }
                (Object::LaunchEnvironment, _) => _ = merge(&mut loaded, only(Object::Global)),
                _ => _ = merge(&mut loaded, only(Object::Unknown)),
            }
        }
        loaded
    }

    /// Whether a load of mapped data gives what was there at the launch.
    fn is_intact(&mut self, load: Instruction) -> bool {
        self.steps += self.clobbers.len();
        self.clobbers.iter().all(|&write| self.analyses.types_disjoint(load, write))
    }

    fn store(&mut self, by: Instruction, pointer: Value, value: Value) -> Option<()> {
        let (ty, module) = (value.ty(), self.analyses.function.module());
        let is_word = ty.is_plain_data() && module.size_of(ty) <= WORD;
        let mut places = self.moved(pointer, is_word.then_some(0));
        // A narrow number within one word leaves a pointer in the next alone.
        let size = if is_word { module.size_of(ty) } else { WORD };
        for offset in places.values_mut().flatten().filter(|at| at.rem_euclid(WORD) + size <= WORD)
        {
            *offset -= offset.rem_euclid(WORD);
        }
        self.write(by, places, self.targets_of(value), may_hold_pointer(ty))
    }

    /// `clobbers` says whether the write could change a pointer in mapped data.
    fn write(
        &mut self,
        by: Instruction,
        places: Targets,
        held: Targets,
        clobbers: bool,
    ) -> Option<()> {
        for (object, offset) in places {
            match object {
                Object::Unknown => return None,
                Object::Own(own) => {
                    let cell = self.contents.entry(own).or_default().entry(offset).or_default();
                    self.has_grown |= merge(cell, held.clone());
                }
                Object::KernelPointer(given) => {
                    self.written.insert(given);
                    self.steps += self.clobbers.len();
                    // The elements of a Fortran array are not its descriptor.
                    let is_element = matches!(given, KernelPointer::Field(..)) && self.is_fortran;
                    if clobbers && !is_element && !self.clobbers.contains(&by) {
                        self.clobbers.push(by);
                        self.has_grown = true;
                    }
                }
                Object::Global | Object::LaunchEnvironment => {}
            }
        }
        Some(())
    }

    fn call(&mut self, call: Instruction) -> Option<()> {
        let (arguments, name) =
            (call.operands(), call.callee().map(Function::name).unwrap_or_default());
        let given =
            |arguments: &[Value]| arguments.iter().map(|&each| self.targets_of(each)).collect();
        if let Some(body) = forked(call) {
            return self.enter(body, THREAD_PARAMETERS, given(&arguments[3..]));
        }
        if let Some(entry_point) = entry_points::named(&name) {
            return self.runtime_call(call, entry_point);
        }
        let summary = CallSummary::of(self.analyses.of(call.block().function()), call);
        if matches!(summary.kind, CallKind::StackSave | CallKind::Allocation) {
            self.add(call.value(), only(Object::Own(call.value())));
            return Some(());
        }
        if let CallKind::MemIntrinsic { target, source: Some(source), length } = summary.kind
            && let Some(bytes) = length
                .as_integer()
                .filter(|bytes| (0..=LONGEST_COPY).contains(bytes) && bytes % WORD == 0)
        {
            return self.copy(call, [target, source], bytes);
        }
        match call.callee() {
            // An optimized nest writes what its original does, which is still beside it.
            Some(callee) if generated::is_generated(callee) && callee.is_declaration() => {
                return Some(());
            }
            Some(callee) if callee.has_final_body() => {
                self.enter(callee, 0, given(&arguments))?;
                callee.results().for_each(|result| self.add(call.value(), self.targets_of(result)));
                return Some(());
            }
            _ => self.add(call.value(), only(Object::Unknown)),
        }
        let has_no_pointer = !arguments.iter().any(|&each| is_pointer(each));
        let is_built_in =
            name.starts_with("omp_") || call.callee().is_some_and(Function::is_intrinsic);
        let is_marker = matches!(summary.kind, CallKind::Hint | CallKind::LifetimeMarker);
        if is_built_in && has_no_pointer || is_marker || name == "__assert_fail" {
            return Some(());
        }
        (!summary.effects.others.writes() || summary.kind == CallKind::StackRestore)
            .then_some(())?;
        if summary.effects.others.any() && summary.kind != CallKind::StackRestore {
            self.read = None;
        }
        for argument in summary.accessed_arguments().filter(|each| each.touch.reads()) {
            self.read(self.targets_of(argument.pointer));
        }
        for argument in summary.accessed_arguments().filter(|each| each.touch.writes()) {
            self.write(call, self.moved(argument.pointer, None), only(Object::Unknown), true)?;
        }
        Some(())
    }

    fn runtime_call(&mut self, call: Instruction, entry_point: EntryPoint) -> Option<()> {
        let arguments = call.operands();
        let argument = |position: usize| arguments.get(position).copied();
        match entry_point {
            EntryPoint::Inert => self.add(call.value(), only(Object::Global)),
            EntryPoint::Allocates => self.add(call.value(), only(Object::Own(call.value()))),
            EntryPoint::WritesNumbers => {
                for &pointer in arguments.iter().filter(|&&each| is_pointer(each)) {
                    self.read(self.targets_of(pointer));
                    self.write(call, self.targets_of(pointer), only(Object::Unknown), true)?;
                }
            }
            EntryPoint::Forks { body, array } => {
                let (body, array) = (argument(body)?.as_function()?, argument(array)?);
                let count = body.parameters().len().checked_sub(THREAD_PARAMETERS)? as i64;
                let given = (0..count)
                    .map(|index| self.loaded(call, self.moved(array, Some(WORD * index))))
                    .collect();
                self.enter(body, THREAD_PARAMETERS, given)?;
            }
            EntryPoint::Calls(callbacks) => {
                for &(callback, given) in callbacks {
                    let targets = |position: &Option<usize>| match position {
                        Some(position) => Some(self.targets_of(argument(*position)?)),
                        None => Some(only(Object::Unknown)),
                    };
                    let given = given.iter().map(targets).collect::<Option<_>>()?;
                    self.enter(argument(callback)?.as_function()?, 0, given)?;
                }
            }
        }
        Some(())
    }

    /// The runtime fills the first `skipped` parameters.
    fn enter(&mut self, body: Function, skipped: usize, given: Vec<Targets>) -> Option<()> {
        let parameters = body.parameters();
        (body.has_final_body() && parameters.len() <= skipped + given.len()).then_some(())?;
        let all = std::iter::repeat_n(only(Object::Global), skipped).chain(given);
        parameters
            .into_iter()
            .zip(all)
            .for_each(|(parameter, targets)| self.add(parameter, targets));
        self.steps += self.functions.len();
        if !self.functions.contains(&body) {
            self.functions.push(body);
        }
        Some(())
    }
}
