//! The attribute by which a function keeps every pass away from its code.
//!
//! That code may move: into a caller by inlining, or into a function of its own by OpenMP. So `MARK`
//! runs before LLVM's passes, and marks each loop, call and stack slot.

use crate::llvm::pipeline::{Pass, Run};
use crate::llvm::{Analyses, Function, Instruction, Loop, Opcode};

/// The text of the source's annotation, and the name of the attribute in IR.
const NAME: &str = "ferrite-disable";
const ON_LOOP: &str = "ferrite.disable";

/// Parts of the names that clang and flang give to the body of an OpenMP construct.
const OUTLINED: [&str; 4] = ["omp_outlined", ".omp_task_entry", "..omp_par", "__omp_offloading_"];

/// The reason that a remark gives for code that opts out.
pub const REASON: &str = "its function has the attribute 'ferrite-disable'";

pub static MARK: Pass = Pass { name: "ferrite-opt-out", required: true, run: Run::Module(mark) };

/// This also works without `MARK`, which has not run if a pass is named alone.
pub fn covers(function: Function) -> bool {
    function.setting(NAME).is_some() || function.annotations().iter().any(|text| text == NAME)
}

/// Whether a call or a slot is in a function that opts out, or comes from one.
pub fn covers_instruction(instruction: Instruction) -> bool {
    instruction.has_annotation(NAME) || covers(instruction.block().function())
}

pub fn covers_loop(analyses: Analyses, source: Loop) -> bool {
    analyses.loop_has_property(source, ON_LOOP) || covers(analyses.function)
}

fn mark(functions: Vec<Analyses>) -> bool {
    let Some(&any) = functions.first() else { return false };
    let all = functions.iter().map(|analyses| analyses.function);
    all.clone().for_each(warn_of_misspelling);
    let mut pending: Vec<Function> = all.filter(|&function| covers(function)).collect();
    pending.iter().for_each(|function| function.set_setting(NAME, ""));
    let changes = !pending.is_empty();
    while let Some(function) = pending.pop() {
        for body in outlined_from(function) {
            if body.setting(NAME).is_none() {
                body.set_setting(NAME, "");
                pending.push(body);
            }
        }
        if !function.is_declaration() {
            mark_contents(any.of(function));
        }
    }
    changes
}

fn warn_of_misspelling(function: Function) {
    for text in function.annotations() {
        if text != NAME && text.split(['-', '_', '.', '=']).any(|word| word == "ferrite") {
            let warning =
                format!("ferrite: '{text}' on '{}' is ignored; write '{NAME}'", function.name());
            function.module().warn(&warning);
        }
    }
}

fn outlined_from(function: Function) -> impl Iterator<Item = Function> {
    let named = |call: Instruction| {
        call.operands().into_iter().filter_map(|value| value.as_function()).chain(call.callee())
    };
    let is_outlined = |body: &Function| OUTLINED.iter().any(|part| body.name().contains(part));
    function.instructions().filter(|each| each.is_call()).flat_map(named).filter(is_outlined)
}

fn mark_contents(analyses: Analyses) {
    analyses.loops().all().for_each(|source| analyses.set_loop_property(source, ON_LOOP, 1));
    let is_subject = |each: &Instruction| each.is_call() || each.opcode() == Opcode::Alloca;
    analyses.function.instructions().filter(is_subject).for_each(|each| each.annotate(NAME));
}
