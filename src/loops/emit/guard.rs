//! Puts the call of the new version before the original region.
//!
//! ```text
//! if (is_large && new_version(inputs, &results)) skip; else the original region
//! ```
//!
//! The size test is inline, so that a small call pays one comparison, and so that it folds away when
//! later inlining supplies constants.

use super::interface::Interface;
use super::lifetimes::Lifetimes;
use super::preloads::Hoister;
use super::scratch::{self, Arena};
use super::{Job, threads};
use crate::llvm::{Block, Builder, Function, Value};
use crate::loops::frontend::LiveOut;
use crate::loops::ir::expr::Condition;

/// Returns the number of instructions and arguments that it adds.
pub fn insert(job: &Job, interface: &Interface, callee: Function, lifetimes: Lifetimes) -> usize {
    let Job { analyses, region, model, .. } = *job;
    let (entering, last) = (region.entering(), region.last());
    let [start, _] = analyses.loop_range(region.first().source);
    let original = analyses.split_predecessors(region.entry(), &entering, ".original");
    let guard = analyses.split_predecessors(original, &entering, ".guard");
    let join = analyses.split_predecessors(last.exit, &last.exiting, ".join");
    guard.terminator().erase();

    let (builder, old_blocks) = (Builder::at_end_of(guard), analyses.function.blocks().len());
    builder.locate_at(start);
    let mut hoister = Hoister::new(&builder, region, model);
    let hoisted = |live_out: &LiveOut| match *live_out {
        LiveOut::Hoisted(instruction) => {
            Some((instruction.value(), hoister.value(instruction.value())))
        }
        _ => None,
    };
    let hoisted: Vec<(Value, Value)> = model.results.iter().filter_map(hoisted).collect();
    // A traced version makes the size test itself, to report it.
    let is_large = if job.trace.is_some() { &true.into() } else { &job.guards.is_large };
    for test in cheapest_first(is_large) {
        let (holds, larger) = (hoister.estimate(test), builder.new_block("ferrite.large"));
        builder.weigh(builder.branch(holds, larger, original), [1, 7]);
        builder.move_to(larger);
    }

    if interface.has_arena {
        let threads = job.program.code.has_threads().then(|| threads::count(&builder));
        hoister.arena = Some(Arena::claim(&builder, threads.unwrap_or(builder.index(1))));
    }
    // The checks branch on values that the original may never look at, and that can then be poison.
    let mut arguments: Vec<Value> =
        model.parameters.iter().map(|parameter| hoister.parameter(parameter)).collect();
    arguments.extend(interface.pointers().map(|pointer| builder.freeze(hoister.value(pointer))));
    arguments.extend(interface.inputs.iter().map(|&input| hoister.value(input)));
    arguments.extend(hoister.arena.iter().flat_map(|arena| [arena.rest, arena.room]));
    arguments.extend(interface.has_preload_flag.then_some(hoister.is_complete));
    let call = builder.block();
    let answer = builder.call(callee, callee.result_type(), &arguments);
    let results: Vec<Value> =
        (1..=interface.results.len()).map(|field| builder.field(answer, field)).collect();
    hoister.arena.inspect(|arena| scratch::release(&builder, arena.block));
    builder.branch(builder.field(answer, 0), join, original);

    let returned = || {
        model
            .results
            .iter()
            .filter(|live_out| !matches!(live_out, LiveOut::Hoisted(_)))
            .zip(&results)
    };
    for (live_out, &result) in returned() {
        if let LiveOut::Phi(phi, _) = live_out {
            let merged = phi.incoming_from(join).and_then(Value::as_instruction);
            merged.expect("the split merges the exiting edges").add_incoming(result, call);
        }
    }
    for (live_out, &result) in returned() {
        if let LiveOut::Value(instruction, _) = live_out {
            instruction.add_definition(call, result);
        }
    }
    hoisted.into_iter().for_each(|(inside, before)| inside.replace_all_uses_with(before));
    lifetimes.mark(guard, original, join);
    let appended = analyses.function.blocks().split_off(old_blocks);
    appended.into_iter().chain([guard, join]).flat_map(Block::instructions).count()
        + arguments.len()
}

/// A small call fails the first of these, and so loads and computes nothing for the others.
fn cheapest_first(condition: &Condition) -> Vec<&Condition> {
    let mut parts = match condition {
        Condition::All(parts) => parts.iter().collect(),
        _ => vec![condition],
    };
    parts.sort_by_key(|part| (part.parameters().len(), part.parameters().last().copied()));
    parts
}
