//! The polyhedral loop optimizer.
//!
//! `detect` finds regions, `model` describes one as a SCoP, `schedule` chooses a new order from its
//! `dependences`, `verify` checks that order, `plan` lowers it, and `emit` alone changes the IR.
//! `optimize` runs them in turn.

mod dependences;
mod detect;
mod emit;
mod expr;
mod limits;
mod machine;
mod model;
mod optimize;
mod plan;
mod polyhedra;
mod print;
mod rejection;
mod report;
mod schedule;
mod verify;
mod walk;

use crate::llvm::Analyses;
use crate::llvm::pipeline::{Pass, Run};
use crate::options::{Feature, Options};

/// Runs just after inlining, where the IR still mirrors the source.
pub static CAPTURE: Pass =
    Pass { name: "ferrite-loops-capture", required: false, run: Run::Function(capture) };

/// Must follow `CAPTURE`, which leaves calls of undefined functions behind.
pub static BIND: Pass = Pass {
    name: "ferrite-loops-bind",
    required: true,
    run: Run::Module(|functions| emit::bind(&functions)),
};

/// Both steps at once.
pub static OPTIMIZE: Pass =
    Pass { name: "ferrite-loops", required: false, run: Run::Module(capture_and_bind) };

pub static PRINT: Pass =
    Pass { name: "print<ferrite-scops>", required: true, run: Run::Function(print_scops) };

fn capture(analyses: Analyses) -> bool {
    let (function, options) = (analyses.function, Options::from_command_line());
    let is_exempt =
        ["optnone", "optsize", "minsize"].iter().any(|name| function.has_attribute(name));
    options.allows(Feature::Loops)
        && !is_exempt
        && !emit::is_generated(function)
        && optimize::function(analyses, &options)
}

fn capture_and_bind(functions: Vec<Analyses>) -> bool {
    let defined = functions.iter().filter(|analyses| !analyses.function.is_declaration());
    let captured: Vec<&Analyses> = defined.filter(|&&analyses| capture(analyses)).collect();
    captured.first().is_some_and(|any| {
        let all: Vec<Analyses> = any
            .function
            .module()
            .functions()
            .into_iter()
            .map(|function| any.of(function))
            .collect();
        emit::bind(&all);
        true
    })
}

fn print_scops(analyses: Analyses) -> bool {
    print!("{}", print::scops(analyses));
    false
}
