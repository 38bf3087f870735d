//! Splits blocking OpenMP transfers into an early issue and a late wait.
//!
//! ```text
//! work(b);                       becomes    issue(upload a);
//! upload(a);                                work(b);
//! work(c);                                  work(c);
//! launch();                                 wait(); launch();
//! ```
//!
//! The issue hands the same blocking call to another thread, which makes such calls in their order.
//! So the device sees what it saw before. Between issue and wait the host neither writes what the
//! transfer reads, nor touches what it writes, nor synchronizes with anything. So no one can tell.
//!
//! Before that, `residency` keeps the arrays of consecutive kernels on the device. In a module for a
//! device, the pass only adds the `records` that this needs.
//!
//! `offload` recovers the calls, `host` describes the code around them, `rise` and `sink` find each
//! window with the help of `hazards`, `plan` chooses, and `emit` alone changes the IR.

mod bounds;
mod emit;
mod hazards;
mod host;
mod limits;
mod map_type;
mod offload;
mod plan;
mod print;
mod records;
mod rejection;
mod report;
mod residency;
mod rise;
mod sink;

use crate::llvm::pipeline::{Pass, Run};
use crate::llvm::{Analyses, Function};
use crate::options::{Feature, Options};
use crate::{generated, panics};

/// On a function whose transfers are split, so that a link step leaves them alone.
const DONE: &str = "ferrite-split";

pub static SPLIT: Pass = Pass { name: "ferrite-transfers", required: false, run: Run::Module(run) };

pub static PRINT: Pass =
    Pass { name: "print<ferrite-transfers>", required: true, run: Run::Function(print) };

/// Whether the pass has yet to work on a function, and is meant to.
fn is_subject(function: Function) -> bool {
    // An internal one without a use has been inlined everywhere.
    let is_dead = function.is_internal() && !function.is_used();
    function.wants_speed()
        && function.setting(DONE).is_none()
        && !generated::is_generated(function)
        && !is_dead
}

fn run(functions: Vec<Analyses>) -> bool {
    let options = Options::from_command_line();
    let Some(&any) = functions.first().filter(|_| options.allows(Feature::Transfers)) else {
        return false;
    };
    let (module, keeps) = (any.function.module(), options.allows(Feature::Residency));
    if module.has_flag("openmp-device") {
        return keeps && records::write(&functions);
    }
    let has_kept = keeps && residency::keep_arrays(any, &options);
    let plans = plan_splits(functions, &options);
    if plans.is_empty() && !has_kept {
        return false;
    }
    let runtime =
        emit::Runtime::link(module, if has_kept { residency::link(module) } else { Vec::new() });
    for plan in &plans {
        panics::transact(plan.analyses, SPLIT.name, |checkpoint| {
            checkpoint.save();
            emit::function(plan, &runtime, &options);
            plan.analyses.function.set_setting(DONE, "");
        });
    }
    runtime.finish();
    true
}

/// A window looks into the functions that it calls, so all are planned before any changes.
fn plan_splits(functions: Vec<Analyses>, options: &Options) -> Vec<plan::Plan> {
    let callers = offload::callers(functions[0].function.module());
    let plan =
        |analyses| panics::transact(analyses, SPLIT.name, |_| plan::Plan::of(analyses, options));
    functions
        .into_iter()
        .filter(|analyses| callers.contains(&analyses.function) && is_subject(analyses.function))
        .filter_map(plan)
        .filter(|plan| !plan.splits.is_empty())
        .collect()
}

fn print(analyses: Analyses) -> bool {
    print!("{}", print::offloads(analyses));
    false
}
