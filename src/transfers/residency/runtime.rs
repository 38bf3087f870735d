//! Calls of the helpers in `runtime/residency.c`, whose header has the layouts that are built here.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use rustc_hash::FxBuildHasher;

use super::constructs::Construct;
use super::guards::AccessMode;
use crate::llvm::{Builder, Function, Instruction, Module, Type, Value};
use crate::options::Options;
use crate::transfers::host::LibraryCall;
use crate::transfers::offload::Offload;
use crate::transfers::runtime::{self as streams, Arguments, ByteRange, describe};

const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/residency.bc"));

const BEFORE: &str = "ferrite_before_launch";
const DIRECTIVE: &str = "ferrite_before_directive";
const LOOK: &str = "ferrite_may_look_ahead";
const AHEAD: &str = "ferrite_upload_ahead";
const AFTER: &str = "ferrite_after_launch";
const IS_PLAIN: &str = "ferrite_is_plain_call";
const EXPOSE: &str = "ferrite_expose";
const CONCEAL: &str = "ferrite_conceal";
const EXIT: &str = "ferrite_before_exit";
const PUBLISH: &str = "ferrite_publish_helpers";
const DIRECT: [&str; 10] =
    [BEFORE, DIRECTIVE, LOOK, AHEAD, AFTER, IS_PLAIN, EXPOSE, CONCEAL, EXIT, PUBLISH];

const USES: &str = "ferrite_host_uses";
const USES_RANGES: &str = "ferrite_host_uses_ranges";
const USES_DESCRIBED: &str = "ferrite_host_uses_described";
const PRINTS: &str = "ferrite_host_prints";
const CALLS: &str = "ferrite_host_calls";
const UNKNOWN: &str = "ferrite_host_calls_unknown";
const SCAN: &str = "ferrite_scan";
const WORTH: &str = "ferrite_guards_worth_while";
const RELEASE: &str = "ferrite_release";
/// In the order of `Helpers`, which is the second word of a `Residence`.
const TABLE: [&str; 9] =
    [USES, USES_RANGES, USES_DESCRIBED, PRINTS, CALLS, UNKNOWN, SCAN, WORTH, RELEASE];

const BLOCK_PARAMETER: usize = 4;
const ARRAY_PARAMETERS: [usize; 3] = [6, 7, 8];

/// Room for a `Residence` in 64-bit words, and how many of them start as zero.
pub const RESIDENCE_WORDS: usize = 128;
pub const CLEARED_WORDS: usize = 5;

const MAY_STAY: i64 = 1;
const IS_WRITTEN: i64 = 2;
const MAY_GROW: i64 = 4;
const IS_IDLE: i64 = 8;
const IS_NUMBER: i64 = 16;
const IS_PRIVATE: i64 = 32;
const IS_SHELTERED: i64 = 64;
const HAS_LENGTH: i64 = 128;
const IS_SEALED: i64 = 256;
const IS_UNREAD: i64 = 512;
const SECTION_SHIFT: u32 = 16;
const ELEMENT_SHIFT: u32 = 24;
const OFFSET_SHIFT: u32 = 32;

/// The size of a block that the C library can be asked about.
pub const FROM_MALLOC: i64 = -2;

/// The words after a `Construct`'s site that start as zero.
const COUNTERS: usize = 6;

fn helpers() -> impl Iterator<Item = &'static str> {
    DIRECT.into_iter().chain(TABLE)
}

/// Only files with the same helpers can share a residence.
pub fn version() -> u64 {
    static HASH: LazyLock<u64> = LazyLock::new(|| FxBuildHasher.hash_one(BITCODE));
    *HASH
}

pub fn is_free_in(module: Module) -> bool {
    !helpers().any(|name| module.function(name).is_some() || module.shadows(name))
}

pub fn is_called_in(module: Module) -> bool {
    helpers().any(|name| module.function(name).is_some_and(Function::is_declaration))
}

/// Links the helpers, and returns them. They call those of `runtime/transfers.c`.
pub fn link(module: Module) -> Vec<Function> {
    let all = module.link(BITCODE);
    helpers().for_each(|name| _ = streams::hide(module, name));
    all
}

/// A `Construct`.
pub fn record(builder: &Builder, construct: &Construct, options: &Options) -> Value {
    let module = builder.module;
    let set = |flags: &[(i64, bool)]| {
        flags.iter().map(|&(flag, is_set)| flag * i64::from(is_set)).sum::<i64>()
    };
    let facts = construct.offload.entries.iter().enumerate().map(|(index, entry)| {
        let section = construct.sections.iter().find(|section| section.entry == index);
        let stays = section.map_or(0, |section| {
            (i64::from(section.bit) << SECTION_SHIFT)
                | set(&[
                    (MAY_STAY, true),
                    (MAY_GROW, section.may_grow),
                    (IS_PRIVATE, section.is_private),
                    (IS_SHELTERED, section.is_sheltered),
                    (IS_SEALED, section.is_sealed),
                    (IS_UNREAD, construct.is_unread(section)),
                ])
        });
        let elements = construct.usage.as_ref().and_then(|usage| usage.overwritten.get(&index));
        let has_length =
            entry.is_section() && entry.size.values.iter().all(|size| size.as_integer().is_none());
        stays
            | elements.map_or(0, |own| {
                i64::from(own.bytes) << ELEMENT_SHIFT | i64::from(own.offset) << OFFSET_SHIFT
            })
            | set(&[
                (IS_IDLE, construct.idle_attachments.contains(&index)),
                (IS_NUMBER, entry.is_number()),
                (IS_WRITTEN, construct.writes_through(index)),
                (HAS_LENGTH, has_length),
            ])
    });
    let numbers = [0; COUNTERS].into_iter().chain([construct.usage.is_none().into()]).chain(facts);
    let site = streams::site(builder, &construct.offload, options, false);
    let fields: Vec<Value> =
        [site].into_iter().chain(numbers.map(|number| builder.index(number))).collect();
    module.add_variable("ferrite.construct", module.constant_struct(&fields), 0)
}

/// Has the residence that is exposed released before an instruction.
pub fn before_exit(first: Instruction) {
    if first.callee().is_none_or(|callee| callee.name() != EXIT) {
        let builder = Builder::before(first);
        helper_of(builder.call_library(EXIT, builder.module.void_type(), &[]));
    }
}

/// Calls on one `Residence`.
pub struct Calls<'c> {
    pub builder: &'c Builder,
    pub residence: Value,
    /// Whether the module gets helpers of its own. If not, only those of the table can be called,
    /// and only while an array stays.
    pub is_direct: bool,
}

/// Returns a new call's callee, and marks it `nounwind`.
fn helper_of(call: Value) -> Function {
    let helper = call.as_instruction().and_then(Instruction::callee).expect("the call is direct");
    helper.add_attribute("nounwind");
    helper
}

/// The splitting of other transfers needs to know that their arrays stay as they are.
fn only_reads(call: Value, parameter: usize) {
    helper_of(call).forbid_capture(parameter);
    helper_of(call).add_parameter_attribute(parameter, "readonly");
}

impl Calls<'_> {
    fn call_with(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let (builder, arguments) = (self.builder, [&[self.residence], arguments].concat());
        if self.is_direct {
            let call = builder.call_library(name, result, &arguments);
            helper_of(call);
            return call;
        }
        let index = TABLE.iter().position(|known| *known == name).expect("the table has it");
        let pointer = builder.module.pointer_type();
        let table = word(builder, self.residence, 1, pointer);
        builder.call_pointer(word(builder, table, index as i64, pointer), result, &arguments)
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Value {
        self.call_with(name, self.builder.module.void_type(), arguments)
    }

    fn ask(&self, name: &str, arguments: &[Value]) -> Value {
        let (builder, word) = (self.builder, self.builder.module.integer_type(64));
        builder.not(builder.equal(self.call_with(name, word, arguments), word.zero()))
    }

    /// Sets `is_off`, where no array stays.
    pub fn turn_off_unless(&self, holds: Value) {
        let (builder, byte) = (self.builder, self.builder.module.integer_type(8));
        let flag = builder.offset(self.residence, builder.index(16));
        builder.store(
            builder.select(holds, builder.load(byte, flag, None), byte.constant(1)),
            flag,
            None,
        );
    }

    pub fn publish_helpers(&self) {
        self.call(PUBLISH, &[]);
    }

    pub fn before(&self, record: Value, launch: Instruction, iterations: Value, blank: Value) {
        let [location, device, block] = [0, 1, 5].map(|index| launch.operand(index));
        only_reads(
            self.call(BEFORE, &[record, location, device, block, iterations, blank]),
            BLOCK_PARAMETER,
        );
    }

    pub fn before_directive(&self, record: Option<Value>, directive: &Offload) {
        let builder = self.builder;
        let record = record.unwrap_or(builder.module.pointer_type().zero());
        let [kind, count] =
            [directive.kind as i64, directive.entries.len() as i64].map(|n| builder.index(n));
        let arrays = &directive.call.operands()[3..8];
        let call = self.call(
            DIRECTIVE,
            &[&[record, kind, directive.location, directive.device, count], arrays].concat(),
        );
        ARRAY_PARAMETERS.into_iter().for_each(|parameter| only_reads(call, parameter));
    }

    pub fn may_look_ahead(&self) -> Value {
        self.ask(LOOK, &[])
    }

    pub fn is_plain_call(&self, call: LibraryCall) -> Value {
        self.ask(IS_PLAIN, &describe(self.builder, call))
    }

    pub fn host_calls(&self, call: LibraryCall) {
        self.call(CALLS, &describe(self.builder, call));
    }

    pub fn host_calls_unknown(&self) {
        self.call(UNKNOWN, &[]);
    }

    pub fn scan(&self, [first, last]: [Value; 2], size: i64, extremes: Value) -> Value {
        self.ask(SCAN, &[first, last, self.builder.index(size), extremes])
    }

    pub fn guards_worth_while(&self) -> Value {
        self.call_with(WORTH, self.builder.module.integer_type(64), &[])
    }

    pub fn expose(&self) {
        self.call(EXPOSE, &[]);
    }

    pub fn conceal(&self) {
        self.call(CONCEAL, &[]);
    }

    pub fn upload_ahead(&self, next: Value, arguments: &Arguments) {
        self.call(AHEAD, &[next, arguments.on_stack(self.builder)]);
    }

    pub fn after(&self, launch: Instruction) {
        self.call(AFTER, &[launch.value()]);
    }

    /// Without an address and a size, see the header.
    pub fn host_uses(
        &self,
        how: AccessMode,
        pointer: Option<Value>,
        size: Option<Value>,
        sections: u64,
    ) {
        let builder = self.builder;
        let begin = pointer.map_or(builder.index(0), |pointer| builder.address_of(pointer));
        let size = size.map_or(builder.index(-1), |size| builder.zero_extend(size, begin.ty()));
        self.call(USES, &[builder.index(how as i64), begin, size, builder.index(sections as i64)]);
    }

    pub fn host_uses_ranges(&self, ranges: &[ByteRange], sections: u64) {
        let [ranges, count] = streams::range_array(self.builder, ranges);
        self.call(USES_RANGES, &[ranges, count, self.builder.index(sections as i64)]);
    }

    pub fn host_uses_described(&self, how: AccessMode, descriptor: Value, source: Option<Value>) {
        self.call(
            USES_DESCRIBED,
            &[self.builder.index(how as i64), descriptor, source.unwrap_or(descriptor)],
        );
    }

    pub fn host_prints(&self, stream: Value) {
        self.call(PRINTS, &[stream]);
    }

    pub fn release(&self) {
        self.call(RELEASE, &[]);
    }
}

/// Loads a field of a struct whose fields are all words.
pub fn word(builder: &Builder, of: Value, index: i64, ty: Type) -> Value {
    builder.load(ty, builder.offset(of, builder.index(8 * index)), None)
}
