//! Puts the test of the size and the call before the original loop. The checks are in the callee, so
//! that they take no registers from the loops around it.

use std::collections::HashMap;

use super::Job;
use super::balance::Balance;
use super::invariants::Invariants;
use crate::contraction;
use crate::llvm::{Builder, Function, Instruction, Value};
use crate::loops::emit::{Indices, Values, processor};

/// Returns that test.
pub fn insert(job: &Job, vector_loop: Function) -> Value {
    let (plan, source) = (job.plan, job.plan.iteration.source);
    let (analyses, header) = (source.analyses, source.blocks[0]);
    let [start, _] = analyses.loop_range(source.own);
    let initial = source.phis.iter().filter_map(|phi| phi.incoming_from(source.entering));
    let arguments = Vec::from_iter(
        initial.chain(plan.iteration.arguments[source.phis.len()..].iter().copied()),
    );
    let resume = analyses.split_predecessors(header, &[source.entering], ".original");
    let guard = analyses.split_predecessors(resume, &[source.entering], ".guard");
    let join = analyses.split_predecessors(source.exit, &[source.latch], ".join");
    guard.terminator().erase();

    let builder = Builder::at_end_of(guard);
    builder.locate_at(start);
    let (refused, mut parameters) = (builder.new_block("ferrite.refused"), HashMap::new());
    let mut invariants = Invariants::new(plan, &arguments, &builder);
    let require = |holds: Value, name: &str, values: &dyn Fn() -> Values| {
        let [passed, failed] =
            ["ferrite.passed", "ferrite.failed"].map(|name| builder.new_block(name));
        builder.weigh(builder.branch(holds, passed, failed), [1, 1]);
        builder.move_to(failed);
        job.witness.failed(&builder, name, values);
        builder.jump(refused);
        builder.move_to(passed);
    };
    let pays_off = &job.choice.pays_off;
    let wanted = pays_off.parameters().into_iter().chain(plan.iterations.parameters()).collect();
    invariants.define_parameters(plan, job.choice.lanes, wanted, &mut parameters);
    let indices = Indices::new(&builder, parameters);
    let is_long = indices.condition(pays_off);
    require(is_long, "size", &|| job.values(&indices, std::slice::from_ref(pays_off)));
    if let Some(extension) = job.machine.extension {
        require(
            processor::has(&builder, processor::ask(&builder), extension),
            "processor",
            &Vec::new,
        );
    }
    let balance = job.has_balance().then(|| Balance::open(job, &builder));
    balance.inspect(|own| {
        require(own.admits(&builder, indices.value(&plan.iterations)), "divergence", &Vec::new)
    });
    let (call, done) = (builder.block(), builder.new_block("ferrite.done"));
    let answer = builder.call(
        vector_loop,
        job.result_type(),
        &Vec::from_iter(arguments.iter().copied().chain(balance.map(|own| own.0))),
    );
    let fields = Vec::from_iter(
        (0..=source.phis.len() + source.results.len()).map(|at| builder.field(answer, at)),
    );
    builder.branch(fields[0], done, resume);
    for (from, to) in [(done, join), (refused, resume)] {
        builder.move_to(from);
        builder.jump(to);
    }

    builder.move_before(resume.terminator());
    for ((phi, &initial), &reached) in source.phis.iter().zip(&arguments).zip(&fields[1..]) {
        let first = builder.phi(phi.ty(), &[(initial, refused), (reached, call)]);
        let edge = phi.incoming().iter().position(|&(_, from)| from == resume);
        phi.set_operand(edge.expect("the loop is entered there"), first.value());
    }
    let results = Vec::from_iter(
        source.results.iter().copied().zip(fields[1 + source.phis.len()..].iter().copied()),
    );
    let last = |value: Value| {
        results.iter().find(|(own, _)| own.value() == value).map_or(value, |&(_, last)| last)
    };
    join.phis().for_each(|phi| phi.add_incoming(last(phi.operand(0)), done));
    results.iter().for_each(|&(result, last)| result.add_definition(done, last));

    // LLVM's vectorizer would split some of the original's, and the bits would depend on what runs.
    if job.machine.fuses && job.target.architecture() != "x86_64" {
        let multiply_adds = Vec::<Instruction>::from_iter(
            source.instructions().filter(|&each| contraction::is_multiply_add(each)),
        );
        multiply_adds.into_iter().for_each(contraction::keep_fused);
    }
    is_long
}
