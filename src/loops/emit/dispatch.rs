//! Fills the function that picks one of a SCoP's versions. They all take its arguments.

use super::indices::Indices;
use super::{Capture, processor};
use crate::llvm::{Builder, Function};
use crate::loops::guards::Selection;
use crate::loops::ir::expr::{Condition, ParameterId};

/// There may be fewer functions than versions.
pub fn fill(capture: &Capture, function: Function, versions: &[Function]) {
    let builder = Builder::at_end_of(function.append_block("entry"));
    builder.locate_at(capture.lines(function).of(None));
    let (arguments, word) = (function.parameters(), builder.module.integer_type(64));
    let parameter = |at| (ParameterId(at), builder.resize(arguments[at], word));
    let indices =
        Indices::new(&builder, (0..capture.model.parameters.len()).map(parameter).collect());
    // A traced version makes the test of the shape itself, to report it.
    if capture.witness.traces() {
        let [large, small] = ["large", "small"].map(|name| builder.new_block(name));
        let Selection { work, least_work, .. } = capture.selection;
        let tests =
            [work.clone().at_least(*least_work), capture.selection.is_large(versions.len())];
        indices.branch(&Condition::all(tests), large, small);
        builder.move_to(small);
        refuse(capture, &builder, "size");
        builder.move_to(large);
    }
    let extension = |version: usize| capture.versions[version].machine.extension;
    let asks = (0..versions.len()).any(|version| extension(version).is_some());
    let answer = asks.then(|| processor::ask(&builder));
    let calls = Vec::from_iter(versions.iter().map(|_| builder.new_block("version")));
    for (condition, version) in capture.selection.rules_among(versions.len()) {
        let next = builder.new_block("next");
        if let Some((extension, answer)) = extension(*version).zip(answer) {
            let is_able = builder.new_block("able");
            builder.branch(processor::has(&builder, answer, extension), is_able, next);
            builder.move_to(is_able);
        }
        indices.branch(condition, calls[*version], next);
        builder.move_to(next);
    }
    refuse(capture, &builder, "processor");
    for (&version, call) in versions.iter().zip(calls) {
        builder.move_to(call);
        builder.return_value(builder.call(version, version.result_type(), &arguments));
    }
}

fn refuse(capture: &Capture, builder: &Builder, check: &str) {
    capture.witness.failed(builder, check, Vec::new);
    let nothing = builder.block().function().result_type().poison();
    builder.return_value(builder.with_field(nothing, 0, builder.boolean(false)));
}
