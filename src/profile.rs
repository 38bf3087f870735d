//! The probes of `-ferrite-profile`. `runtime/profile.c` counts and times them.
//!
//! A probe has a variable for each thread, and a text: a letter for its kind and the name of its row,
//! and then one line each for what has happened and for the names of its values.

use crate::generated;
use crate::llvm::{Analyses, Builder, Instruction, Memory, Module, Place, Value};
use crate::options::Options;

const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/profile.bc"));

const NOTE: &str = "ferrite_profile_note";
const SPAN: &str = "ferrite_profile_span";
const ENTER: &str = "ferrite_profile_enter";
const LEAVE: &str = "ferrite_profile_leave";
const TELL: &str = "ferrite_profile_tell";

/// What the helpers for transfers call, to say what has happened.
const TRANSFERS_TELL: &str = "ferrite.tell";

/// The most that a probe keeps.
const VALUES: usize = 4;

/// The characters of a function's name that a row shows.
const NAME_LENGTH: usize = 60;

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Probe {
    /// A span of time that counts as a call of its row.
    Call = b'C',
    /// One that does not.
    Part = b'P',
    /// A call in which a new version runs, and one in which a check fails.
    Ran = b'R',
    Failed = b'F',
    /// A check that fails once the new version has begun.
    Stopped = b'S',
}

/// A line of the table. Probes in all files add up by its name.
#[derive(Clone)]
pub struct Row(pub String);

pub fn is_on(module: Module, options: &Options) -> bool {
    options.profile && module.suits_runtime()
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}

impl Row {
    pub fn new(place: Place, verdict: &str) -> Self {
        let (place, module) = (place.outside_libraries(), place.module());
        let file = place.file().unwrap_or_else(|| module.source_name());
        let file = file.rsplit('/').next().unwrap_or_default();
        let line = place.line().map(|line| format!(":{line}")).unwrap_or_default();
        let mut function = place.function_in_source();
        if let Some((cut, _)) = function.char_indices().nth(NAME_LENGTH) {
            function.replace_range(cut.., "...");
        }
        Self(printable(&format!("{file}{line}, in {function}: {verdict}")))
    }

    fn probe(&self, builder: &Builder, kind: Probe, lines: &[&str]) -> [Value; 2] {
        let lines: String = lines.iter().map(|line| printable(line) + "\n").collect();
        let text = builder.text(&format!("{}{}\n{lines}", kind as u8 as char, self.0));
        [builder.module.add_thread_local("ferrite.counter", builder.module.pointer_type()), text]
    }

    /// `values` are 64-bit integers, with their names.
    pub fn note(&self, builder: &Builder, kind: Probe, what: &str, values: &[(String, Value)]) {
        let names = values.iter().take(VALUES).map(|(name, _)| &name[..]);
        let probe = self.probe(builder, kind, &Vec::from_iter([what].into_iter().chain(names)));
        let values = values.iter().map(|own| own.1).chain(std::iter::repeat(builder.index(0)));
        let arguments = Vec::from_iter(probe.into_iter().chain(values.take(VALUES)));
        builder.call_library(NOTE, builder.module.void_type(), &arguments);
    }

    /// Times the code from one instruction up to any of some others, which it dominates.
    pub fn time(&self, kind: Probe, start: Instruction, ends: &[Instruction]) {
        let builder = Builder::before(start);
        builder.locate_at(start.place());
        let [counter, text] = self.probe(&builder, kind, &[]);
        let outer = builder.call_library(SPAN, builder.module.pointer_type(), &[]);
        let time = builder.call_library(ENTER, builder.module.integer_type(64), &[counter, text]);
        for &end in ends {
            builder.move_before(end);
            builder.call_library(LEAVE, builder.module.void_type(), &[counter, time, outer]);
        }
    }

    pub fn time_call(&self, kind: Probe, call: Instruction) {
        if let Some(after) = call.next() {
            self.time(kind, call, &[after]);
        }
    }
}

/// Defines what the probes call, and inlines their usual paths. Returns whether there are any.
pub fn link(module: Module, any: Analyses) -> bool {
    let is_called = |name| module.function(name).is_some_and(|own| own.is_declaration());
    if ![NOTE, ENTER].into_iter().any(is_called) {
        return false;
    }
    let helpers = module.link(BITCODE);
    generated::adapt(&helpers);
    helpers.into_iter().for_each(generated::mark);
    let helper = |name| module.function(name).expect("the runtime defines it");
    if let Some(tell) = module.function(TRANSFERS_TELL) {
        tell.value().replace_all_uses_with(helper(TELL).value());
    }
    for name in [NOTE, SPAN, ENTER, LEAVE, TELL] {
        let helper = helper(name);
        helper.make_internal();
        helper.rename(&name.replace('_', "."));
        for call in helper.value().users() {
            let caller = any.of(call.block().function());
            caller.function.allow_memory(Memory::All);
            // A sanitizer would take the counters for the program's own memory.
            if name != TELL && !generated::is_sanitized(caller.function) {
                caller.paste(call);
            }
            caller.forget();
        }
    }
    true
}
