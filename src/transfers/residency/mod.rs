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
//! reach an array is announced first. And an array is released before anything that could observe
//! it: unknown code that may reach it, another transfer of it, or the function's end. That no other
//! thread or process can observe it is tested at run time, unless it is private.
//!
//! `constructs` describes the launches and directives, `guests` the calls that may take part, and
//! `flow` the paths between them. `regions` and `choice` choose, `guards` and `ahead` find what to
//! announce and what to upload early, and `emit` changes the IR. Only `helpers` and `guests` go first,
//! to inline and to copy loops; that is taken back if it gains nothing.

mod ahead;
mod choice;
mod constructs;
mod directives;
mod emit;
mod entries;
mod flow;
mod frees;
mod guards;
mod guests;
mod helpers;
mod heuristics;
mod kept;
mod plan;
mod regions;
mod report;
mod rows;
mod runtime;
mod scratch;
mod twins;
mod usage;

pub use runtime::{is_called_in, link};

use std::collections::HashSet;

use super::eligibility::is_subject;
use super::records::Records;
use super::report::PASS_NAME;
use super::runtime::Runtime;
use crate::llvm::{Analyses, Function, Instruction};
use crate::options::Options;
use crate::panics::{self, Checkpoint};
use guests::Scope;
use plan::ResidencyPlan;
use twins::{RESIDES, Twins};

struct Keeper<'k> {
    any: Analyses,
    twins: Twins,
    records: Records,
    options: &'k Options,
}

/// Returns whether it changed anything. The calls that it adds may need `link`.
pub fn keep_arrays(any: Analyses, options: &Options) -> bool {
    let module = any.function.module();
    let twins = Twins::of(any);
    if twins.order.is_empty() && !twins.crosses_files || !runtime::is_free_in(module) {
        return false;
    }
    let keeper = Keeper { any, twins, records: Records::of(module), options };
    let exported = keeper.twins.export(any);
    exported.iter().for_each(|&original| keeper.guest(original));
    let mut has_changed = !exported.is_empty();
    for &function in &keeper.twins.order {
        let is_due = is_subject(function) && function.setting(RESIDES).is_none();
        has_changed |= is_due && keeper.function(function, false);
    }
    has_changed
}

impl Keeper<'_> {
    /// Plans the twin of a function. One that cannot look after its caller's arrays releases them.
    fn guest(&self, original: Function) {
        let twin = original.twin().expect("it has been added");
        if !self.function(twin, true) {
            self.any.of(twin).forget();
            twin.define_as_twin_of(original, false);
            emit::release_at_entry(self.any.of(twin));
        }
    }

    fn function(&self, function: Function, is_guest: bool) -> bool {
        let analyses = self.any.of(function);
        let work = |checkpoint: &Checkpoint| self.plan_and_emit(checkpoint, analyses, is_guest);
        let Some(Some(new_guests)) = panics::transact(analyses, PASS_NAME, work) else {
            return false;
        };
        new_guests.into_iter().for_each(|original| self.guest(original));
        true
    }

    /// Returns the functions that have got a twin, unless nothing stays.
    fn plan_and_emit(
        &self,
        checkpoint: &Checkpoint,
        analyses: Analyses,
        is_guest: bool,
    ) -> Option<Vec<Function>> {
        let plan = || {
            let scope = Scope::prepare(analyses, is_guest, &self.twins, checkpoint);
            ResidencyPlan::of(analyses, scope, &self.records, self.options)
        };
        let own: HashSet<Instruction> =
            analyses.function.instructions().filter(|each| each.is_call()).collect();
        let has_inlined = helpers::inline(analyses, &self.twins, checkpoint);
        let mut chosen = plan();
        if has_inlined && chosen.managed().all(|id| own.contains(&chosen.all[id].offload.call)) {
            report::misses(&chosen, &self.twins, |call| !own.contains(&call));
            checkpoint.undo();
            chosen = plan();
        }
        report::misses(&chosen, &self.twins, |_| true);
        if !chosen.is_worthwhile() || !Runtime::suits(analyses) {
            checkpoint.undo();
            return None;
        }
        report::gains(&chosen);
        checkpoint.save();
        let mut new_guests = Vec::new();
        for callee in chosen.guests().filter_map(Instruction::callee) {
            if !callee.is_declaration() && callee.twin().is_none() {
                self.twins.add(analyses.of(callee));
                new_guests.push(callee);
            }
        }
        emit::function(&chosen, &self.twins, self.options);
        Some(new_guests)
    }
}
