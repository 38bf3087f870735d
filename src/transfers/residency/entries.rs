//! The constants by which a caller finds a twin: `{definition, twin, may_launch}`.
//!
//! A direct call names a weak symbol. An indirect one searches a section, which the linker gathers from
//! all files. Either name has a hash of the signature and of the runtime, and the definition must be what
//! the callee has turned out to be. So any other build of it is called as it was, and so is one that was
//! interposed.

use std::collections::HashMap;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::runtime::{self, word};
use crate::generated;
use crate::llvm::{Builder, Function, Instruction, Module, Value};

const DEFINITION: i64 = 0;
const TWIN: i64 = 1;
const MAY_LAUNCH: i64 = 2;
const WORDS: i64 = 3;

const SEARCH: &str = "ferrite.find_twin";

fn hash(signature: Option<String>) -> String {
    format!("ferrite{:08x}", FxBuildHasher.hash_one((signature, runtime::version())) as u32)
}

fn symbol(function: Function, signature: Option<String>) -> String {
    format!("{}.{}", function.name(), hash(signature))
}

fn contents(original: Function, twin: Function, may_launch: bool) -> Value {
    let module = original.module();
    let is_unique = original.has_exact_body() && !original.is_internal();
    let definition = if is_unique { original.own_address() } else { original.value() };
    module.constant_struct(&[
        definition,
        twin.value(),
        module.integer_type(64).constant(may_launch.into()),
    ])
}

pub fn is_named(function: Function) -> bool {
    function.module().shadows(&symbol(function, function.signature()))
}

pub fn add_named(original: Function, twin: Function, may_launch: bool) {
    original.define_beside(
        &symbol(original, original.signature()),
        contents(original, twin, may_launch),
    );
}

pub fn add_listed(original: Function, twin: Function, may_launch: bool) {
    original
        .module()
        .add_to_section(&hash(original.signature()), contents(original, twin, may_launch));
}

/// Emits what the calls of one function need of their entries.
pub struct Entries<'e> {
    builder: &'e Builder,
    /// It is read once, at the function's start.
    known: HashMap<Value, (Value, Value)>,
}

impl<'e> Entries<'e> {
    pub fn new(builder: &'e Builder) -> Self {
        Self { builder, known: HashMap::new() }
    }

    /// The twin or null, and whether it may launch a kernel. This moves the builder.
    pub fn of(&mut self, call: Instruction) -> (Value, Value) {
        let (builder, module) = (self.builder, self.builder.module);
        let Some(callee) = call.callee() else {
            let search = search(module);
            builder.move_before(call);
            builder.locate_at(call.place());
            let [first, end] = section(call);
            let entry = builder.call(search, module.pointer_type(), &[first, end, call.called()]);
            return read(builder, entry, call.called());
        };
        let entry = module.weak_reference(&symbol(callee, call.signature()));
        *self.known.entry(entry).or_insert_with(|| {
            if callee.is_declaration() {
                callee.allow_other_object();
            }
            builder.move_before(call.block().function().entry().start());
            read(builder, entry, callee.value())
        })
    }

    /// Whether a call may launch a kernel. It can be asked before the call's loop.
    pub fn may_launch(&mut self, call: Instruction) -> Value {
        if call.callee().is_some() {
            return self.of(call).1;
        }
        let (builder, [first, end]) = (self.builder, section(call));
        builder.move_before(call.block().function().entry().start());
        builder.not(builder.equal(first, end))
    }
}

/// Its start and its end, which are both null if it is empty.
fn section(call: Instruction) -> [Value; 2] {
    let module = call.block().function().module();
    ["start", "stop"]
        .map(|end| module.section_bound(&format!("__{end}_{}", hash(call.signature()))))
}

fn read(builder: &Builder, entry: Value, callee: Value) -> (Value, Value) {
    let (module, pointer, zero) = (builder.module, builder.module.pointer_type(), builder.index(0));
    let nothing = module.add_constant(
        "ferrite.no_entry",
        module.constant_struct(&[zero; WORDS as usize]),
        0,
        8,
    );
    nothing.allow_merging();
    let entry = builder.select(builder.is_null(entry), nothing, entry);
    let entry = builder.select(
        builder.equal(word(builder, entry, DEFINITION, pointer), callee),
        entry,
        nothing,
    );
    (
        word(builder, entry, TWIN, pointer),
        builder.not(builder.equal(word(builder, entry, MAY_LAUNCH, zero.ty()), zero)),
    )
}

/// The function that finds a definition's entry between two addresses, or returns null.
fn search(module: Module) -> Function {
    module.function(SEARCH).unwrap_or_else(|| {
        let pointer = module.pointer_type();
        let function = module.add_function(SEARCH, pointer, &[pointer; 3]);
        let [start, header, body, next, found, absent] =
            [""; 6].map(|name| function.append_block(name));
        let (builder, given) = (Builder::at_end_of(start), function.parameters());
        builder.jump(header);
        builder.move_to(header);
        let entry = builder.phi(pointer, &[(given[0], start)]);
        builder.branch(builder.equal(entry.value(), given[1]), absent, body);
        builder.move_to(body);
        builder.branch(
            builder.equal(word(&builder, entry.value(), DEFINITION, pointer), given[2]),
            found,
            next,
        );
        builder.move_to(next);
        entry.add_incoming(builder.offset(entry.value(), builder.index(8 * WORDS)), next);
        builder.jump(header);
        for (block, answer) in [(found, entry.value()), (absent, pointer.zero())] {
            builder.move_to(block);
            builder.return_value(answer);
        }
        function.make_internal();
        function.add_attribute("nounwind");
        generated::mark(function);
        function
    })
}
