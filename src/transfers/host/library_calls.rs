//! Known library calls: those that print, allocate, or read a clock, a setting or a random number.
//! They cannot observe whether an array is on the host or on a device.
//!
//! That holds unless the program has replaced the function, or given it a handler or a stream of its
//! own, which any file may do. So `runtime/hooks.h` tests each call.

use std::cell::Cell;

use super::openmp;
use crate::analysis::allocators;
use crate::analysis::pointer_uses::{PointerUses, UseKind};
use crate::llvm::{Analyses, Function, Instruction, Opcode, Value};
use crate::transfers::limits;

/// What a known library call does with the memory that its arguments point to.
#[derive(Clone, Copy, PartialEq)]
pub enum KnownCall {
    /// It reads from all but the stream, which is the argument at this position.
    Prints(Option<usize>),
    /// It writes through the first argument, and reads through the others. If `is_limited`, the
    /// second is the most bytes that it writes.
    Formats { is_limited: bool },
    /// It fills a small struct, if it takes one.
    Queries { is_clock: bool },
    /// A part of one of Fortran's output statements. It reads from its arguments but the first, and
    /// through a descriptor among them.
    Outputs { has_descriptor: bool },
    /// It accesses nothing. It is a form of `new`, which differs from `malloc` only in that it
    /// throws.
    Allocates,
}

/// The inputs of the run-time test of a call.
#[derive(Clone, Copy, PartialEq)]
pub struct LibraryCall {
    pub function: Function,
    pub kind: LibraryKind,
    /// A mask of the `STANDARD_STREAMS` that it may print to.
    pub streams: u8,
}

/// In the order of `LibraryKind` in `runtime/hooks.h`.
#[derive(Clone, Copy, PartialEq)]
pub enum LibraryKind {
    Computes,
    Prints,
    Inserts,
    Allocates,
    IsFortrans,
}

impl LibraryCall {
    pub fn of(analyses: Analyses, call: Instruction, known_call: KnownCall) -> Self {
        let kind = match known_call {
            _ if is_fortrans(call) => LibraryKind::IsFortrans,
            KnownCall::Formats { .. } | KnownCall::Queries { .. } => LibraryKind::Computes,
            KnownCall::Prints(_) if is_inserter(call) => LibraryKind::Inserts,
            KnownCall::Prints(_) | KnownCall::Outputs { .. } => LibraryKind::Prints,
            KnownCall::Allocates => LibraryKind::Allocates,
        };
        let streams = match known_call {
            KnownCall::Prints(None) => standard_stream_bit("stdout"),
            KnownCall::Prints(Some(position)) => standard_streams(analyses, call, position),
            _ => None,
        };
        let function = call.callee().expect("the call is direct");
        Self { function, kind, streams: streams.unwrap_or(0) }
    }
}

/// Whether a store gives `stdout` or `stderr` another stream, which an earlier test has not seen.
pub fn replaces_stream(store: Instruction) -> bool {
    store.opcode() == Opcode::Store && standard_stream(store.operand(1)).is_some()
}

/// In the order of their bits in `runtime/hooks.h`.
const STANDARD_STREAMS: [&str; 5] = ["stdout", "stderr", "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"];

/// Each with its number of arguments. A program may have its own `random`, which fills an array.
const QUERIES: [(&str, usize); 7] = [
    ("drand48", 0),
    ("lrand48", 0),
    ("omp_get_default_device", 0),
    ("omp_get_initial_device", 0),
    ("omp_get_num_devices", 0),
    ("rand", 0),
    ("random", 0),
];

const CLOCKS: [(&str, usize); 13] = [
    ("MPI_Wtime", 0),
    ("_FortranACpuTime", 0),
    ("_FortranASystemClockCount", 1),
    ("_FortranASystemClockCountMax", 1),
    ("_FortranASystemClockCountRate", 1),
    ("_ZNSt6chrono3_V212steady_clock3nowEv", 0),
    ("_ZNSt6chrono3_V212system_clock3nowEv", 0),
    ("clock", 0),
    ("clock_gettime", 2),
    ("gettimeofday", 2),
    ("omp_get_wtick", 0),
    ("omp_get_wtime", 0),
    ("time", 1),
];

/// What follows `_FortranAio` in the calls that begin an output statement on an external unit.
const STATEMENTS: [&str; 4] = [
    "BeginExternalFormattedOutput",
    "BeginExternalListOutput",
    "BeginFlush",
    "BeginUnformattedOutput",
];

/// Prefixes of the same for its other calls. Derived types may have the program's own routines.
const STATEMENT_PARTS: [&str; 8] = [
    "EndIoStatement",
    "OutputAscii",
    "OutputComplex",
    "OutputDescriptor",
    "OutputInteger",
    "OutputLogical",
    "OutputReal",
    "SetAdvance",
];

/// Prefixes of the names of the libraries that come with the compilers.
const RESERVED: [&str; 8] = ["_Fortran", "_ZNKS", "_ZNS", "_ZSt", "_Zd", "_Zn", "__cxa_", "llvm."];

/// Each with the positions of its stream and of its format.
const PRINTERS: [(&str, Option<usize>, Option<usize>); 14] = [
    ("__fprintf_chk", Some(0), Some(2)),
    ("__printf_chk", None, Some(1)),
    ("fclose", Some(0), None),
    ("fflush", Some(0), None),
    ("fopen", None, None),
    ("fopen64", None, None),
    ("fprintf", Some(0), Some(1)),
    ("fputc", Some(1), None),
    ("fputs", Some(1), None),
    ("fwrite", Some(3), None),
    ("printf", None, Some(0)),
    ("putc", Some(1), None),
    ("putchar", None, None),
    ("puts", None, None),
];

/// Each with whether it has a limit, and with the position of its format.
const FORMATTERS: [(&str, bool, usize); 4] = [
    ("__snprintf_chk", true, 4),
    ("__sprintf_chk", false, 3),
    ("snprintf", true, 2),
    ("sprintf", false, 1),
];

/// Prefixes of what C++ calls for `<<` with numbers and text. Each takes the stream and returns it.
const INSERTERS: [&str; 7] = [
    "_ZNSo3putEc",
    "_ZNSo5flushEv",
    "_ZNSo9_M_insertI",
    "_ZNSolsEi",
    "_ZNSolsEs",
    "_ZSt16__ostream_insertIcSt11char_traitsIcEE",
    "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_",
];

pub fn known_call(analyses: Analyses, call: Instruction) -> Option<KnownCall> {
    let (name, arguments) = (declared_name(call)?, call.operands());
    let is_clock = CLOCKS.contains(&(&name, arguments.len()));
    if is_clock || QUERIES.contains(&(&name, arguments.len())) {
        return Some(KnownCall::Queries { is_clock });
    }
    if let Some(part) = name.strip_prefix("_FortranAio") {
        let is_known = begins_statement(call)
            || STATEMENT_PARTS.iter().any(|known| part.starts_with(known))
                && all_origins(*arguments.first()?, |cookie| {
                    cookie.as_instruction().is_some_and(begins_statement).then(Vec::new)
                });
        return is_known
            .then_some(KnownCall::Outputs { has_descriptor: part == "OutputDescriptor" });
    }
    if let Some(&(_, is_limited, format)) = FORMATTERS.iter().find(|(known, ..)| *known == name) {
        return only_reads(*arguments.get(format)?).then_some(KnownCall::Formats { is_limited });
    }
    if may_skip_cleanups(call) {
        return None;
    }
    if allocators::is_operator_new(call) {
        return analyses.allocates(call).then_some(KnownCall::Allocates);
    }
    if is_inserter(call) {
        return standard_streams(analyses, call, 0).map(|_| KnownCall::Prints(Some(0)));
    }
    let &(_, stream, format) = PRINTERS.iter().find(|(known, ..)| *known == name)?;
    let holds = |position: Option<usize>, test: fn(Value) -> bool| {
        position
            .is_none_or(|position| arguments.get(position).is_some_and(|&argument| test(argument)))
    };
    let is_pointer = |stream: Value| stream.ty().address_space() == Some(0);
    (holds(stream, is_pointer) && holds(format, only_reads)).then_some(KnownCall::Prints(stream))
}

/// A format that is no constant may have a descriptor.
fn begins_statement(call: Instruction) -> bool {
    let name = declared_name(call).unwrap_or_default();
    name.strip_prefix("_FortranAio").is_some_and(|part| STATEMENTS.contains(&part))
        && call
            .operands()
            .iter()
            .all(|each| each.is_constant() || each.ty().address_space().is_none())
}

fn is_fortrans(call: Instruction) -> bool {
    declared_name(call).is_some_and(|name| name.starts_with("_Fortran"))
}

/// Whether the callee is part of C's, C++'s, Fortran's or OpenMP's library.
pub fn is_of_library(analyses: Analyses, call: Instruction) -> bool {
    analyses.call_effects(call).is_library
        || openmp::is_runtime_call(call)
        || known_call(analyses, call).is_some()
        || declared_name(call)
            .is_some_and(|name| RESERVED.iter().any(|prefix| name.starts_with(prefix)))
}

/// The stream of a print, if only a test at run time can show that it is on a file.
pub fn unverified_stream(
    analyses: Analyses,
    call: Instruction,
    known_call: KnownCall,
) -> Option<Value> {
    let KnownCall::Prints(Some(position)) = known_call else { return None };
    standard_streams(analyses, call, position).is_none().then(|| call.operand(position))
}

/// Whether the program may still read its arrays after a print or a `new` that has ended with no
/// cleanup: in a thread that was cancelled, or for an exception that nothing catches.
fn may_skip_cleanups(call: Instruction) -> bool {
    let module = call.block().function().module();
    ["pthread_cancel", "_ZSt13set_terminatePFvvE"]
        .iter()
        .any(|name| module.function(name).is_some())
}

fn declared_name(call: Instruction) -> Option<String> {
    Some(call.callee().filter(|callee| callee.is_declaration())?.name())
}

fn is_inserter(call: Instruction) -> bool {
    declared_name(call).is_some_and(|name| INSERTERS.iter().any(|prefix| name.starts_with(prefix)))
}

/// The standard streams that an argument of a print may be, if it is one of those or from `fopen`.
/// One from `fmemopen` or the like could reach an array.
fn standard_streams(analyses: Analyses, print: Instruction, position: usize) -> Option<u8> {
    let (streams, is_cxx) = (Cell::new(0), is_inserter(print));
    let note = |global: Value| {
        streams.set(streams.get() | standard_stream(global)?);
        Some(Vec::new())
    };
    let accept = |origin: Value| match origin.as_instruction() {
        None if is_cxx => note(origin),
        Some(call) if is_cxx => {
            is_inserter(call).then(|| call.operands().into_iter().take(1).collect())
        }
        Some(load) if load.opcode() == Opcode::Load => note(load.operand(0)),
        definition => {
            let is_file = matches!(&*declared_name(definition?)?, "fopen" | "fopen64");
            (is_file && is_only_printed_to(analyses, origin)).then(Vec::new)
        }
    };
    all_origins(*print.operands().get(position)?, accept).then(|| streams.get())
}

/// Any other use of a stream may give it a buffer in the program's memory.
fn is_only_printed_to(analyses: Analyses, stream: Value) -> bool {
    let prints = |call| {
        declared_name(call).is_some_and(|name| PRINTERS.iter().any(|(known, ..)| *known == name))
    };
    PointerUses::of(analyses, stream).is_some_and(|all| {
        all.derives_only_by(Opcode::Phi)
            && all.uses.iter().all(|each| each.kind == UseKind::Compare || prints(each.user))
    })
}

fn standard_stream(global: Value) -> Option<u8> {
    global.is_constant().then(|| standard_stream_bit(&global.name()))?
}

fn standard_stream_bit(name: &str) -> Option<u8> {
    Some(1 << STANDARD_STREAMS.iter().position(|known| *known == name)?)
}

/// Whether `accept` holds for every origin of a value, looking through phis. `accept` returns
/// further values to check, or `None` to reject.
pub fn all_origins(value: Value, accept: impl Fn(Value) -> Option<Vec<Value>>) -> bool {
    let mut pending = vec![value];
    for _ in 0..limits::ORIGINS {
        let Some(value) = pending.pop() else { return true };
        let phi = value.as_instruction().filter(|phi| phi.opcode() == Opcode::Phi);
        let Some(more) = phi.map(Instruction::operands).or_else(|| accept(value)) else {
            return false;
        };
        pending.extend(more);
    }
    false
}

fn only_reads(format: Value) -> bool {
    format.read_bytes(|text| !has_count(text)) == Some(true)
}

/// Whether a format may have `%n`, which writes.
fn has_count(format: &[u8]) -> bool {
    let is_modifier = |byte: &&u8| !byte.is_ascii_alphabetic() || b"IhlLqjzZtw".contains(byte);
    format
        .split(|&byte| byte == b'%')
        .skip(1)
        .any(|rest| rest.iter().find(|byte| !is_modifier(byte)) == Some(&b'n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_found_behind_its_modifiers() {
        assert!([&b"%n"[..], b"a%d%lln", b"%2$hhn"].into_iter().all(has_count));
        assert!(![&b"n"[..], b"%d n", b"%.3f norm", b"%lf\n"].into_iter().any(has_count));
    }
}
