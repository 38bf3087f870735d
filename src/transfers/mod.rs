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
mod rejection;
mod report;
mod rise;
mod sink;

use crate::llvm::Analyses;
use crate::llvm::pipeline::{Pass, Run};
use crate::options::{Feature, Options};
use crate::panics;

/// On a function whose transfers are split, so that a link step leaves them alone.
const DONE: &str = "ferrite-split";

pub static SPLIT: Pass =
    Pass { name: "ferrite-transfers", required: false, run: Run::Module(split) };

pub static PRINT: Pass =
    Pass { name: "print<ferrite-transfers>", required: true, run: Run::Function(print) };

fn split(functions: Vec<Analyses>) -> bool {
    let options = Options::from_command_line();
    let Some(module) = functions.first().map(|any| any.function.module()) else { return false };
    if !options.allows(Feature::Transfers) {
        return false;
    }
    // A window looks into the functions that it calls, so all are planned before any changes.
    let callers = offload::callers(module);
    let plan = |analyses: Analyses| {
        panics::transact(analyses, SPLIT.name, |_| plan::Plan::of(analyses, &options))
    };
    let plans: Vec<plan::Plan> = functions
        .into_iter()
        .filter(|analyses| callers.contains(&analyses.function) && analyses.function.wants_speed())
        .filter(|analyses| analyses.function.setting(DONE).is_none())
        .filter_map(plan)
        .filter(|plan| !plan.splits.is_empty())
        .collect();
    if plans.is_empty() {
        return false;
    }
    let runtime = emit::Runtime::link(module);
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

fn print(analyses: Analyses) -> bool {
    print!("{}", print::offloads(analyses));
    false
}
