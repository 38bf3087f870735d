//! Times the offload calls, and the helpers that stand in for them, for `-ferrite-profile`.

use super::libomptarget::{OffloadKind, entry_point};
use crate::generated::is_generated;
use crate::llvm::{Function, Instruction, Module};
use crate::profile::{Probe, Row};

/// The helpers that may copy or wait.
const HELPERS: [&str; 7] = [
    "ferrite.after_launch",
    "ferrite.before_directive",
    "ferrite.before_launch",
    "ferrite.issue",
    "ferrite.release",
    "ferrite.wait",
    "ferrite.wait_for_ranges",
];

pub fn row(call: Instruction) -> Row {
    Row::new(call.place(), "offloading")
}

pub fn module(module: Module) {
    let own = module.functions().into_iter().filter(|&each| !is_generated(each));
    for call in Vec::from_iter(own.flat_map(Function::instructions)) {
        if let Some((kind, _)) = entry_point(call) {
            let probe = if kind == OffloadKind::End { Probe::Part } else { Probe::Call };
            row(call).time_call(probe, call);
        } else if call.callee().is_some_and(|callee| HELPERS.contains(&&callee.name()[..])) {
            row(call).time_call(Probe::Part, call);
        }
    }
}
