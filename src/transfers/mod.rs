//! Splits blocking OpenMP transfers into an early issue and a late wait.
//!
//! ```text
//! work(b);                       becomes    issue(upload a);
//! upload(a);                                work(b);
//! work(c);                                  work(c);
//! launch();                                 wait(); launch();
//! ```
//!
//! The issue hands the same blocking call to another thread, which makes such calls in program
//! order. So the device sees the same sequence of calls. Between issue and wait the host neither
//! writes what the transfer reads, nor accesses what it writes, nor synchronizes with anything. So
//! the overlap is not observable.
//!
//! Before that, `residency` keeps the arrays of consecutive kernels on the device. In a module for a
//! device, the pass only adds the `records` that this needs.
//!
//! `offload` recovers the calls, `host` describes the code around them, `rise` and `sink` find each
//! window with the help of `hazards`, `plan` chooses, and `emit` alone changes the IR.

mod bounds;
mod deferral;
mod eligibility;
mod emit;
mod hazards;
mod host;
mod libomptarget;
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
mod runtime;
mod sink;
mod split;
mod status;
pub mod timing;

use crate::llvm::Analyses;
use crate::llvm::pipeline::{Pass, Run};
use crate::options::{Feature, Options};
use crate::panics;
use eligibility::{DONE, is_subject};
use report::PASS_NAME;

pub static SPLIT: Pass = Pass { name: PASS_NAME, required: false, run: Run::Module(run) };

pub static PRINT: Pass =
    Pass { name: "print<ferrite-transfers>", required: true, run: Run::Function(print) };

fn run(functions: Vec<Analyses>) -> bool {
    let options = Options::from_command_line();
    let Some(&any) = functions.first().filter(|_| options.allows(Feature::Transfers)) else {
        return false;
    };
    let (module, keeps) = (any.function.module(), options.allows(Feature::Residency));
    if module.has_flag("openmp-device") {
        return keeps && records::write(&functions);
    }
    if deferral::is_too_early(module) {
        return deferral::hold_stores(any);
    }
    let has_released = module.is_from_flang() && deferral::release_stores(any);
    let has_kept = keeps && residency::keep_arrays(any, &options);
    let mut functions = module.functions();
    functions.retain(|function| !function.is_declaration());
    let plans =
        plan_splits(functions.into_iter().map(|function| any.of(function)).collect(), &options);
    let needs_helpers = has_kept && residency::is_called_in(module);
    if plans.is_empty() && !needs_helpers {
        return has_kept || has_released;
    }
    let runtime = runtime::Runtime::link(
        module,
        if needs_helpers { residency::link(module) } else { Vec::new() },
    );
    for plan in &plans {
        panics::transact(plan.analyses, PASS_NAME, |checkpoint| {
            checkpoint.save();
            emit::function(plan, &runtime, &options);
            plan.analyses.function.set_setting(DONE, "");
        });
    }
    runtime.finish();
    true
}

/// A window looks into the functions that it calls, so all are planned before any changes.
fn plan_splits(functions: Vec<Analyses>, options: &Options) -> Vec<plan::SplitPlan> {
    let Some(any) = functions.first() else { return Vec::new() };
    let callers = libomptarget::callers(any.function.module());
    let plan = |analyses| {
        panics::transact(analyses, PASS_NAME, |_| plan::SplitPlan::of(analyses, options))
    };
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
