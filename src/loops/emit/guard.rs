//! Puts the call of the new version before the original region.
//!
//! ```text
//! if (suits(extents) && new_version(inputs, &results)) skip; else the original region
//! ```

use super::interface::Interface;
use super::lifetimes::Lifetimes;
use super::preloads::Hoister;
use super::scratch::{self, Arena};
use super::shape_test::{self, ShapeTest};
use super::{Capture, threads};
use crate::llvm::{Block, Builder, Function, Value};
use crate::loops::frontend::LiveOut;

/// Returns the number of instructions and arguments that it adds.
pub fn insert(
    job: &Capture,
    interface: &Interface,
    callee: Function,
    lifetimes: Lifetimes,
    test: Option<ShapeTest>,
) -> usize {
    let Capture { analyses, region, model, .. } = *job;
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
    let refusal = test.map(|test| {
        let suits = test.call(job, &builder, &mut hoister);
        let [larger, merged] =
            ["ferrite.large", "ferrite.merged"].map(|name| builder.new_block(name));
        let refused = builder.block();
        builder.weigh(builder.branch(suits, larger, merged), [1, 15]);
        builder.move_to(larger);
        (suits, refused, merged)
    });

    if interface.has_arena {
        let has_threads = job.versions.iter().any(|own| own.program.code.has_threads());
        let threads = has_threads.then(|| threads::count(&builder));
        hoister.arena = Some(Arena::claim(&builder, threads.unwrap_or(builder.index(1))));
    }
    // The checks branch on values that the original may never look at, and that can then be poison.
    let mut arguments: Vec<Value> =
        model.parameters.iter().map(|parameter| hoister.parameter(parameter)).collect();
    arguments.extend(interface.pointers().map(|pointer| builder.freeze(hoister.value(pointer))));
    arguments.extend(interface.inputs.iter().map(|&input| hoister.value(input)));
    arguments.extend(hoister.arena.iter().flat_map(|arena| [arena.rest, arena.room]));
    arguments.extend(interface.has_preload_flag.then_some(hoister.is_complete));
    let mut answer = builder.call(callee, callee.result_type(), &arguments);
    hoister.arena.inspect(|arena| scratch::release(&builder, arena.block));
    let mut has_run = builder.field(answer, 0);
    if let Some((suits, refused, merged)) = refusal {
        let incoming = [(answer.ty().zero(), refused), (answer, builder.block())];
        builder.jump(merged);
        builder.move_to(merged);
        answer = builder.phi(answer.ty(), &incoming).value();
        has_run = shape_test::hide(&builder, builder.field(answer, 0), suits);
    }
    let call = builder.block();
    let results: Vec<Value> =
        (1..=interface.results.len()).map(|field| builder.field(answer, field)).collect();
    builder.weigh(builder.branch(has_run, join, original), [1, 15]);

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
    appended.iter().chain([&guard]).for_each(|&block| hoister.confine_arms(block));
    appended.into_iter().chain([guard, join]).flat_map(Block::instructions).count()
        + arguments.len()
}
