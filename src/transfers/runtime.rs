//! Calls of the helpers in `runtime/transfers.c`, whose header has the layouts that are built here.

use super::host::LibraryCall;
use super::libomptarget::{self, OffloadKind};
use super::map_type::MapType;
use super::offload::Offload;
use crate::generated;
use crate::llvm::{Analyses, Builder, Function, Module, Value};
use crate::options::Options;

const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/transfers.bc"));

const HELPERS: [&str; 5] = [
    "ferrite_issue",
    "ferrite_may_pass",
    "ferrite_wait_for_ranges",
    "ferrite_wait",
    "ferrite_tell",
];

/// Room for a `Stream`, in 64-bit words.
pub const STREAM_WORDS: usize = 32;

pub struct Runtime {
    issue: Function,
    may_pass: Function,
    wait_for_ranges: Function,
    wait: Function,
    all: Vec<Function>,
}

/// The bytes from `begin` up to `end`, as 64-bit integers.
pub struct ByteRange {
    pub begin: Value,
    pub end: Value,
    pub writes: bool,
    pub may_hold_pointer: bool,
    pub is_premise: bool,
}

/// The values of an `Arguments`.
pub struct Arguments {
    pub location: Value,
    pub device: Value,
    pub count: usize,
    /// The bases, the pointers, the sizes, the types and the names.
    pub arrays: [Value; 5],
}

impl Arguments {
    pub fn on_stack(&self, builder: &Builder) -> Value {
        let fields = [self.location, self.device, builder.index(self.count as i64)];
        words(builder, &[&fields[..], &self.arrays].concat())
    }
}

impl Runtime {
    /// The helpers are compiled with the headers of one system, and call its C library by name.
    pub fn suits(analyses: Analyses) -> bool {
        let module = analyses.function.module();
        // A freestanding program has no library functions, and so no threads.
        module.suits_runtime()
            && analyses.has_library_function("malloc")
            && !HELPERS.iter().any(|name| module.function(name).is_some() || module.shadows(name))
    }

    /// `users` are other helpers, which may call these.
    pub fn link(module: Module, users: Vec<Function>) -> Self {
        let all = [users, module.link(BITCODE)].concat();
        let [issue, may_pass, wait_for_ranges, wait, _] = HELPERS.map(|name| hide(module, name));
        Self { issue, may_pass, wait_for_ranges, wait, all }
    }

    /// Comes after the last call is made.
    pub fn finish(self) {
        generated::adapt(&self.all);
        self.all.into_iter().for_each(generated::mark);
    }

    /// Returns whether the transfer was issued.
    pub fn issue(
        &self,
        builder: &Builder,
        [stream, site]: [Value; 2],
        call: &Arguments,
        is_large: Value,
        ranges: &[ByteRange],
    ) -> Value {
        let word = builder.module.integer_type(64);
        let arguments = call.on_stack(builder);
        let [ranges, count] = range_array(builder, ranges);
        let is_large = builder.zero_extend(is_large, word);
        let issued =
            builder.call(self.issue, word, &[stream, site, arguments, is_large, ranges, count]);
        builder.not(builder.equal(issued, word.zero()))
    }

    /// `site` is the one that is about to be issued.
    pub fn may_pass(
        &self,
        builder: &Builder,
        stream: Value,
        site: Option<Value>,
        call: LibraryCall,
    ) -> Value {
        let (site, word) =
            (site.unwrap_or(builder.module.pointer_type().zero()), builder.module.integer_type(64));
        let arguments = [&[stream, site][..], &describe(builder, call)].concat();
        builder.not(builder.equal(builder.call(self.may_pass, word, &arguments), word.zero()))
    }

    pub fn wait_for_ranges(&self, builder: &Builder, stream: Value, ranges: &[ByteRange]) {
        let [ranges, count] = range_array(builder, ranges);
        builder.call(self.wait_for_ranges, builder.module.void_type(), &[stream, ranges, count]);
    }

    pub fn wait(&self, builder: &Builder, stream: Value, site: Option<Value>) {
        let site = site.unwrap_or(builder.module.pointer_type().zero());
        builder.call(self.wait, builder.module.void_type(), &[stream, site]);
    }
}

/// The function, its kind and its streams.
pub fn describe(builder: &Builder, call: LibraryCall) -> [Value; 3] {
    // Code that is not position-independent would get the address of a stub in the executable.
    call.function.allow_other_object();
    [call.function.value(), builder.index(call.kind as i64), builder.index(call.streams.into())]
}

/// Makes a linked helper internal and `noinline`.
pub fn hide(module: Module, name: &str) -> Function {
    let helper = module.function(name).expect("the runtime defines it");
    helper.make_internal();
    helper.add_attribute("noinline");
    helper.rename(&name.replace("ferrite_", "ferrite."));
    helper
}

/// The initializer of a `Site`.
pub fn site(builder: &Builder, offload: &Offload, options: &Options, is_overtaken: bool) -> Value {
    let module = builder.module;
    let name = match options.trace {
        _ if options.profile => builder.text(&super::timing::row(offload.call).0),
        true => builder.text(&offload.call.place().label()),
        false => module.pointer_type().zero(),
    };
    let (entry, kind) = match offload.kind {
        OffloadKind::Launch => (data_entry_point(module, libomptarget::BEGIN), 0),
        kind if offload.is_download_of_launch() => {
            (data_entry_point(module, libomptarget::END), kind as i64)
        }
        kind => (offload.call.callee().expect("the call is direct"), kind as i64),
    };
    let [kind, is_forced, is_overtaken, zero] =
        [kind, options.force.into(), is_overtaken.into(), 0]
            .map(|n| module.integer_type(64).constant(n));
    module.constant_struct(&[entry.value(), kind, name, is_forced, is_overtaken, zero, zero])
}

pub fn data_entry_point(module: Module, name: &str) -> Function {
    module.function(name).unwrap_or_else(|| {
        let mut types = [module.pointer_type(); 9];
        (types[1], types[2]) = (module.integer_type(64), module.integer_type(32));
        let declared = module.add_function(name, module.void_type(), &types);
        declared.add_attribute("nounwind");
        declared
    })
}

pub fn type_array(module: Module, types: impl Iterator<Item = MapType>) -> Value {
    let words: Vec<Value> = types.map(|ty| module.integer_type(64).constant(ty.0)).collect();
    module.add_constant("ferrite.map_types", module.constant_struct(&words), 0, 8)
}

/// A stack slot that is filled with these pointers and 64-bit integers.
pub fn words(builder: &Builder, values: &[Value]) -> Value {
    let slot = builder.slot(builder.module.integer_type(64).array(values.len()));
    for (index, &value) in (0..).zip(values) {
        builder.store(value, builder.offset(slot, builder.index(8 * index)), None);
    }
    slot
}

/// The address and the number of some `Range`s.
pub fn range_array(builder: &Builder, ranges: &[ByteRange]) -> [Value; 2] {
    let fields = |range: &ByteRange| {
        let flags = [range.writes, range.may_hold_pointer, range.is_premise];
        [
            range.begin,
            range.end,
            builder.index(flags.into_iter().rfold(0, |bits, flag| bits << 1 | i64::from(flag))),
        ]
    };
    let all: Vec<Value> = ranges.iter().flat_map(fields).collect();
    [words(builder, &all), builder.index(ranges.len() as i64)]
}
