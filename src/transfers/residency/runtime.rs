//! Calls of the helpers in `runtime/residency.c`, whose header has the layouts that are built here.

use super::guards::AccessMode;
use super::kernels::Kernel;
use crate::llvm::{Builder, Function, Instruction, Module, Value};
use crate::options::Options;
use crate::transfers::host::LibraryCall;
use crate::transfers::runtime::{self as streams, Arguments, ByteRange};

const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/residency.bc"));

const BEFORE: &str = "ferrite_before_launch";
const LOOK: &str = "ferrite_may_look_ahead";
const AHEAD: &str = "ferrite_upload_ahead";
const AFTER: &str = "ferrite_after_launch";
const USES: &str = "ferrite_host_uses";
const USES_RANGES: &str = "ferrite_host_uses_ranges";
const PRINTS: &str = "ferrite_host_prints";
const IS_PLAIN: &str = "ferrite_is_plain_call";
const CALLS: &str = "ferrite_host_calls";
const RELEASE: &str = "ferrite_release";
const HELPERS: [&str; 10] =
    [BEFORE, LOOK, AHEAD, AFTER, USES, USES_RANGES, PRINTS, IS_PLAIN, CALLS, RELEASE];

const BLOCK_PARAMETER: usize = 4;

/// Room for a `Residence` in 64-bit words, and how many of them start as zero.
pub const RESIDENCE_WORDS: usize = 112;
pub const CLEARED_WORDS: usize = 3;

const MAY_STAY: i64 = 1;
const IS_WRITTEN: i64 = 2;
const MAY_GROW: i64 = 4;
const IS_IDLE: i64 = 8;
const IS_NUMBER: i64 = 16;
const IS_PRIVATE: i64 = 32;
const SECTION_SHIFT: u32 = 8;

/// The words between a `Kernel`'s site and its facts, which start as zero.
const COUNTERS: usize = 6;

pub fn is_free_in(module: Module) -> bool {
    !HELPERS.iter().any(|name| module.function(name).is_some() || module.shadows(name))
}

/// Links the helpers, and returns them. They call those of `runtime/transfers.c`.
pub fn link(module: Module) -> Vec<Function> {
    let all = module.link(BITCODE);
    HELPERS.into_iter().for_each(|name| _ = streams::hide(module, name));
    all
}

/// A `Kernel`.
pub fn record(builder: &Builder, kernel: &Kernel, options: &Options) -> Value {
    let module = builder.module;
    let facts = (0..kernel.offload.entries.len()).map(|entry| {
        let section = kernel.sections.iter().find(|section| section.entry == entry);
        let stays = section.map_or(0, |section| {
            MAY_STAY
                | (MAY_GROW * i64::from(section.may_grow))
                | (IS_PRIVATE * i64::from(section.is_private))
                | (i64::from(section.bit) << SECTION_SHIFT)
        });
        stays
            | (IS_IDLE * i64::from(kernel.idle_attachments.contains(&entry)))
            | (IS_NUMBER * i64::from(kernel.offload.entries[entry].is_number()))
            | (IS_WRITTEN * i64::from(kernel.writes_through(entry)))
    });
    let numbers = [0; COUNTERS].into_iter().chain(facts);
    let site = streams::site(builder, &kernel.offload, options, false);
    let fields: Vec<Value> =
        [site].into_iter().chain(numbers.map(|number| builder.index(number))).collect();
    module.add_variable("ferrite.kernel", module.constant_struct(&fields), 0)
}

/// Calls on one `Residence`.
pub struct Calls<'c> {
    pub builder: &'c Builder,
    pub residence: Value,
}

/// Returns a new call's callee, and marks it `nounwind`.
fn helper_of(call: Value) -> Function {
    let helper = call.as_instruction().and_then(Instruction::callee).expect("the call is direct");
    helper.add_attribute("nounwind");
    helper
}

impl Calls<'_> {
    fn call(&self, name: &str, arguments: &[Value]) -> Function {
        let arguments = [&[self.residence], arguments].concat();
        helper_of(self.builder.call_library(name, self.builder.module.void_type(), &arguments))
    }

    pub fn before(&self, record: Value, launch: Instruction) {
        let helper =
            self.call(BEFORE, &[record, launch.operand(0), launch.operand(1), launch.operand(5)]);
        // The splitting of other transfers needs to know that the argument block stays as it is.
        helper.forbid_capture(BLOCK_PARAMETER);
        helper.add_parameter_attribute(BLOCK_PARAMETER, "readonly");
    }

    fn ask(&self, name: &str, arguments: &[Value]) -> Value {
        let (builder, word) = (self.builder, self.builder.module.integer_type(64));
        let answer = builder.call_library(name, word, &[&[self.residence], arguments].concat());
        helper_of(answer);
        builder.not(builder.equal(answer, word.zero()))
    }

    pub fn may_look_ahead(&self) -> Value {
        self.ask(LOOK, &[])
    }

    pub fn is_plain_call(&self, call: LibraryCall) -> Value {
        self.ask(IS_PLAIN, &self.describe(call))
    }

    pub fn host_calls(&self, call: LibraryCall) {
        self.call(CALLS, &self.describe(call));
    }

    fn describe(&self, call: LibraryCall) -> [Value; 3] {
        // Code that is not position-independent would get the address of a stub in the executable.
        call.function.allow_other_object();
        let [kind, streams] =
            [call.kind as i64, call.streams.into()].map(|n| self.builder.index(n));
        [call.function.value(), kind, streams]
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

    pub fn host_prints(&self, stream: Value) {
        self.call(PRINTS, &[stream]);
    }

    pub fn release(&self) {
        self.call(RELEASE, &[]);
    }
}
