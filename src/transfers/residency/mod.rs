//! Keeps arrays on the device from one kernel to the next.
//!
//! ```text
//! for (...) {                      becomes    for (...) {
//!   launch(to: a, from: b);                     before(); launch(to: a, from: b); after();
//!   if (c) print(b[0]);                         if (c) { host_uses(b, 8); print(b[0]); }
//! }                                           }
//!                                             release();
//! ```
//!
//! `before` maps each section and keeps the reference, so the launch copies nothing. The helpers in
//! `runtime/` track which side has the value that the original would have on the host, byte by
//! byte, and copy when the other side needs it. They identify arrays by address, so the analysis
//! need not tell which is which. It must only ensure two things. Each access of the host that may
//! reach an array is announced first. And all arrays are released before anything that could
//! observe them: an unknown call, a synchronization, another transfer, or the function's end. That
//! no other thread or process can observe them is tested at run time, unless `escapes` proves it.
//!
//! `kernels` describes the launches, `flow` the paths between them, `regions` chooses, `guards` and
//! `ahead` find what to announce and what to upload early, and `emit` alone changes the IR. Only
//! `helpers` goes first, to inline; that is taken back if it gains nothing.

mod ahead;
mod emit;
mod escapes;
mod flow;
mod frees;
mod guards;
mod helpers;
mod heuristics;
mod kept;
mod kernels;
mod plan;
mod regions;
mod report;
mod runtime;

pub use runtime::link;

use std::collections::HashSet;

use super::eligibility::is_subject;
use super::records::Records;
use super::report::PASS_NAME;
use crate::llvm::{Analyses, Function, Instruction};
use crate::options::Options;
use crate::panics::{self, Checkpoint};
use plan::ResidencyPlan;

/// Returns whether it changed anything. The calls that it adds need `link`.
pub fn keep_arrays(any: Analyses, options: &Options) -> bool {
    let module = any.function.module();
    let launchers = helpers::launchers(module);
    if launchers.is_empty() || !runtime::is_free_in(module) {
        return false;
    }
    let (records, known) = (Records::of(module), launchers.iter().copied().collect());
    let mut has_changed = false;
    for function in launchers.into_iter().filter(|&function| is_subject(function)) {
        let analyses = any.of(function);
        let work = |checkpoint: &Checkpoint| {
            function_with(checkpoint, analyses, &known, &records, options)
        };
        has_changed |= panics::transact(analyses, PASS_NAME, work) == Some(true);
    }
    has_changed
}

fn function_with(
    checkpoint: &Checkpoint,
    analyses: Analyses,
    launchers: &HashSet<Function>,
    records: &Records,
    options: &Options,
) -> bool {
    let own: HashSet<Instruction> = kernels::launches(analyses.function).collect();
    let has_inlined = helpers::inline(analyses, launchers, checkpoint);
    let mut plan = ResidencyPlan::of(analyses, records, options);
    if has_inlined && plan.kernels().all(|kernel| own.contains(&kernel.offload.call)) {
        report::misses(&plan, |launch| !own.contains(&launch));
        checkpoint.undo();
        plan = ResidencyPlan::of(analyses, records, options);
    }
    report::misses(&plan, |_| true);
    let is_worthwhile = plan.kernels().next().is_some();
    if is_worthwhile {
        report::gains(&plan);
        checkpoint.save();
        emit::function(&plan, options);
    }
    is_worthwhile
}
