//! The polyhedral loop optimizer.
//!
//! `detect` finds regions, and `frontend` describes one as a SCoP. `search` applies `transform`s to
//! its schedule, by its `dependences`. `lower` turns the best into code, `check` checks both,
//! `guards` says what the program must test, and `emit` alone changes the IR. `verdict` and
//! `optimize` run them in turn.

mod arms;
mod budget;
mod check;
mod culprit;
mod deferral;
mod dependences;
mod descriptors;
mod detect;
mod dot;
mod emit;
mod frontend;
mod gathers;
mod guards;
mod ir;
mod ledger;
mod limits;
mod lower;
mod optimize;
mod pragmas;
mod print;
mod rejection;
mod report;
mod sanitizers;
mod search;
mod segments;
mod static_pointers;
mod stats;
mod survey;
mod target;
#[cfg(test)]
mod testing;
mod timing;
mod transform;
mod vectorizer;
mod verdict;
mod walk;

pub use emit::is_fallback;
pub use frontend::is_context;
pub use gathers::SCALARIZE;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::generated::is_generated;
use crate::guarded_divisions;
use crate::llvm::pipeline::{Pass, Run};
use crate::llvm::{Analyses, Function, Module};
use crate::options::{Feature, Options};
use crate::{contraction, panics, profile, transfers};
use emit::shape_test;
use frontend::Purpose;
use pragmas::Stage;
use static_pointers::StaticPointers;

/// Runs just after inlining, where the IR still mirrors the source.
pub static CAPTURE: Pass =
    Pass { name: "ferrite-loops-capture", required: false, run: Run::Function(capture_or_defer) };

/// Must follow `CAPTURE`, which leaves calls of undefined functions behind.
pub static BIND: Pass = Pass {
    name: "ferrite-loops-bind",
    required: true,
    run: Run::Module(|functions| {
        capture_and_bind(&functions, Stage::BeforeUnrolling, deferral::resume)
    }),
};

/// Both steps at once.
pub static OPTIMIZE: Pass = Pass {
    name: "ferrite-loops",
    required: false,
    run: Run::Module(|functions| {
        capture_and_bind(&functions, Stage::Unknown, |function| !function.is_declaration())
    }),
};

pub static PRINT: Pass = Pass {
    name: "print<ferrite-scops>",
    required: true,
    run: Run::Function(|analyses| print_scops(analyses, Purpose::Optimize)),
};

pub static PRINT_FORWARDING: Pass = Pass {
    name: "print<ferrite-forwarding>",
    required: true,
    run: Run::Function(|analyses| print_scops(analyses, Purpose::ShowForwarding)),
};

pub static DRAW: Pass = Pass {
    name: "dot-ferrite-scops",
    required: true,
    run: Run::Function(|analyses| {
        dot::write(analyses, &Options::from_command_line());
        false
    }),
};

/// The host's version of an offloaded kernel runs only if its launch fails, and is not worth the time.
fn is_subject(function: Function) -> bool {
    let is_fallback = || {
        function.name().starts_with("__omp_offloading_")
            && function.module().function("__tgt_target_kernel").is_some()
            && !function.module().has_flag("openmp-device")
    };
    function.wants_speed() && !is_generated(function) && !is_fallback()
}

fn capture(analyses: Analyses, stage: Stage) -> bool {
    let (function, options) = (analyses.function, Options::from_command_line());
    let optimize = |checkpoint: &_| optimize::function(analyses, &options, stage, checkpoint);
    let keep_rounding = |checkpoint: &_| optimize::keep_rounding(analyses, checkpoint);
    if !options.allows(Feature::Loops) || !is_subject(function) {
        return false;
    }
    let is_cut =
        options.allows(Feature::Divisions) && segments::function(analyses, stage, OPTIMIZE.name);
    is_cut
        | (options.allows(Feature::Scops)
            && (panics::transact(analyses, OPTIMIZE.name, optimize).unwrap_or(true)
                | panics::transact(analyses, OPTIMIZE.name, keep_rounding).unwrap_or(true)))
}

fn capture_or_defer(analyses: Analyses) -> bool {
    shape_test::inline(analyses, false)
        | (!deferral::defer(analyses) && capture(analyses, Stage::BeforeUnrolling))
}

fn capture_and_bind(functions: &[Analyses], stage: Stage, is_due: fn(Function) -> bool) -> bool {
    let _verdicts = functions.first().map(|any| ledger::Closing(any.function.module()));
    let due = functions.iter().filter(|analyses| is_due(analyses.function));
    let captured = due.filter(|&&analyses| capture(analyses, stage)).count();
    let stats = stats::take();
    if Options::from_command_line().stats {
        eprint!("{stats}");
    }
    let Some(any) = functions.first() else { return false };
    let (any, module) = (*any, any.function.module());
    let all = || Vec::from_iter(module.functions().into_iter().map(|function| any.of(function)));
    contraction::forget(module);
    if module.functions().into_iter().any(shape_test::is_declaration) {
        all().into_iter().for_each(|each| _ = shape_test::inline(each, true));
    }
    let pointers = StaticPointers::find(any);
    let vectorized = callers_first(module).filter(|&each| vectorize(any.of(each))).count();
    contraction::forget(module);
    let defined = all().into_iter().filter(|each| !each.function.is_declaration());
    let protected = defined.filter(|&each| segments::protect(each)).count();
    let has_changed = emit::bind(&all()) || captured + vectorized + protected > 0;
    if has_changed {
        all().into_iter().filter(|&each| is_touched(each)).for_each(guarded_divisions::protect);
        module.functions().into_iter().for_each(|function| pointers.annotate(function));
        emit::share(&Vec::from_iter(callers_first(module).rev().map(|each| any.of(each))));
        emit::link_runtime(module);
    }
    if !profile::is_on(module, &Options::from_command_line()) {
        return has_changed;
    }
    all().into_iter().for_each(timing::function);
    transfers::timing::module(module);
    profile::link(module, any) || has_changed
}

fn is_touched(analyses: Analyses) -> bool {
    let is_marked = |own| is_fallback(analyses, own) || segments::is_wrapper(analyses, own);
    !analyses.function.is_declaration()
        && (is_generated(analyses.function) || analyses.loops().all().any(is_marked))
}

/// A loop is vectorized with its callees, unless they have vector loops of their own by then.
fn callers_first(module: Module) -> impl DoubleEndedIterator<Item = Function> {
    let functions = IndexSet::<_>::from_iter(
        module.functions().into_iter().filter(|each| !each.is_declaration()),
    );
    let mut calls = DiGraph::<Function, ()>::new();
    let nodes = Vec::from_iter(functions.iter().map(|&each| calls.add_node(each)));
    for (function, &callee) in functions.iter().zip(&nodes) {
        for call in function.value().users() {
            let caller = functions.get_index_of(&call.block().function());
            caller.inspect(|&caller| _ = calls.add_edge(nodes[caller], callee, ()));
        }
    }
    kosaraju_scc(&calls).into_iter().rev().flatten().map(move |node| calls[node])
}

fn vectorize(analyses: Analyses) -> bool {
    let (function, options) = (analyses.function, Options::from_command_line());
    let vectorize = |checkpoint: &_| vectorizer::function(analyses, &options, checkpoint);
    options.allows(Feature::Loops)
        && options.allows(Feature::Vectorizer)
        && is_subject(function)
        && panics::transact(analyses, OPTIMIZE.name, vectorize).unwrap_or(true)
}

fn print_scops(analyses: Analyses, purpose: Purpose) -> bool {
    print!("{}", print::scops(analyses, &Options::from_command_line(), purpose));
    false
}
