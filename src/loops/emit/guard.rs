//! Puts the call of the new version before the original region.
//!
//! ```text
//! if (is_large && new_version(inputs, &results)) skip; else the original region
//! ```
//!
//! The size test is inline, so that a small call pays one comparison, and so that it folds away when
//! later inlining supplies constants.

use std::collections::HashMap;

use super::Job;
use super::indices::Indices;
use super::interface::Interface;
use crate::llvm::{Block, Builder, Function, Value};

use crate::loops::expr::{Atom, Condition, ParameterId};
use crate::loops::model::LiveOut;

/// Copies the region's invariant instructions to before it.
struct Hoister<'b> {
    builder: &'b Builder,
    region: Vec<Block>,
    copies: HashMap<Value, Value>,
}

impl Hoister<'_> {
    fn value(&mut self, root: Value) -> Value {
        let mut pending = vec![root];
        while let Some(&value) = pending.last() {
            let inside = value
                .as_instruction()
                .filter(|instruction| self.region.contains(&instruction.block()));
            let (Some(instruction), false) = (inside, self.copies.contains_key(&value)) else {
                self.copies.entry(value).or_insert(value);
                pending.pop();
                continue;
            };
            let operands = instruction.operands();
            match operands.iter().find(|operand| !self.copies.contains_key(operand)) {
                Some(&missing) => pending.push(missing),
                None => {
                    let operands: Vec<Value> =
                        operands.iter().map(|operand| self.copies[operand]).collect();
                    let copy = self.builder.copy(instruction, instruction.ty(), &operands);
                    copy.as_instruction().expect("a copy is not folded").drop_undefined_behaviour();
                    self.copies.insert(value, copy);
                }
            }
        }
        self.copies[&root]
    }

    fn condition(&mut self, condition: &Condition, parameters: &[Value]) -> Value {
        let builder = self.builder;
        let is_used = |id: &ParameterId| {
            condition.operands().iter().any(|operand| operand.mentions(&Atom::Parameter(*id)))
        };
        let used = (0..parameters.len()).map(ParameterId).filter(is_used);
        let widened = used.map(|id| {
            (id, builder.resize(self.value(parameters[id.0]), builder.module.integer_type(64)))
        });
        let holds = Indices::new(builder, widened.collect()).condition(condition);
        if condition.as_constant().is_some() { holds } else { builder.freeze(holds) }
    }
}

pub fn insert(job: &Job, interface: &Interface, callee: Function) {
    let Job { analyses, region, scop, .. } = *job;
    let (entering, last) = (region.entering(), region.last());
    let [start, _] = analyses.loop_range(region.first().source);
    let original = analyses.split_predecessors(region.entry(), &entering, ".original");
    let guard = analyses.split_predecessors(original, &entering, ".guard");
    let join = analyses.split_predecessors(last.exit, &last.exiting, ".join");
    guard.terminator().erase();

    let builder = Builder::at_end_of(guard);
    builder.locate_at(start);
    let mut hoister =
        Hoister { builder: &builder, region: region.blocks(), copies: HashMap::new() };
    let hoisted = |live_out: &LiveOut| match *live_out {
        LiveOut::Hoisted(instruction) => {
            Some((instruction.value(), hoister.value(instruction.value())))
        }
        _ => None,
    };
    let hoisted: Vec<(Value, Value)> = scop.results.iter().filter_map(hoisted).collect();
    // A traced version makes the size test itself, to report it.
    let is_large = if job.trace.is_some() { &true.into() } else { &job.plan.is_large };
    let call = builder.new_block("ferrite.call");
    builder.branch(hoister.condition(is_large, &scop.parameters), call, original);

    builder.move_to(call);
    let mut arguments: Vec<Value> =
        interface.arguments(scop).into_iter().map(|value| hoister.value(value)).collect();
    // The checks branch on values that the original may never look at, and that can then be poison.
    for argument in &mut arguments[..interface.checked_arguments(scop)] {
        *argument = builder.freeze(*argument);
    }
    let answer = builder.call(callee, callee.result_type(), &arguments);
    let results: Vec<Value> =
        (1..=interface.results.len()).map(|field| builder.field(answer, field)).collect();
    builder.branch(builder.field(answer, 0), join, original);

    let returned = || {
        scop.results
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
}
