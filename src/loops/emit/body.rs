//! Fills the function that holds a SCoP's new version. Until all checks have passed it has no
//! effect, so the original can still run in its place.

use std::collections::HashMap;

use super::code::Emitter;
use super::frame::Frame;
use super::indices::Indices;
use super::interface::Interface;
use super::speculation::Speculation;
use super::{Job, Values, rows, scratch, threads, traps};
use crate::llvm::{Arithmetic, Builder, Function, Value};
use crate::loops::frontend::{ScalarKind, Storage};
use crate::loops::guards::Requirement;
use crate::loops::ir::ArrayId;
use crate::loops::ir::code::{Scratch, Team};
use crate::loops::ir::expr::{Interval, ParameterId};
use crate::loops::limits;

pub fn fill(job: &Job, interface: &Interface, function: Function) {
    let builder = Builder::at_end_of(function.append_block("entry"));
    let lines = job.capture.lines(function);
    builder.locate_at(lines.of(None));
    let frame = frame(job, interface, function, &builder);
    let answer = |ran| builder.with_field(function.result_type().poison(), 0, builder.boolean(ran));
    let require_of = |holds: Value, name: &str, values: &dyn Fn() -> Values| {
        let (passed, failed) = (builder.new_block("passed"), builder.new_block("failed"));
        builder.branch(holds, passed, failed);
        builder.move_to(failed);
        job.capture.witness.failed(&builder, name, values);
        builder.return_value(answer(false));
        builder.move_to(passed);
    };
    let require = |holds, name| require_of(holds, name, &Vec::new);

    let arguments = function.parameters();
    let bases: HashMap<Value, Value> =
        interface.pointers().zip(arguments[job.model.parameters.len()..].to_vec()).collect();
    if job.model.may_raise()
        && let Some(are_off) =
            traps::are_off(&builder, job.capture.analyses.target().architecture())
    {
        require(are_off, "traps");
    }
    // A check runs only if all before it have passed, so the ends that those computed are exact.
    let mut ends = HashMap::new();
    for check in &job.capture.guards.checks {
        let holds = match &check.requirement {
            Requirement::Holds(condition) => {
                frame.indices.checked(|| frame.indices.condition(condition))
            }
            Requirement::Apart(spans) => {
                let ends_of = |span| {
                    *ends
                        .entry(span)
                        .or_insert_with(|| frame.indices.ends(span, |base| bases[&base]))
                };
                frame.indices.checked(|| frame.indices.apart(spans.each_ref().map(ends_of)))
            }
            Requirement::RowsApart(sets) => {
                let work = frame.indices.value(&job.capture.selection.work);
                frame
                    .indices
                    .checked(|| rows::are_apart(&frame.indices, sets, work, |base| bases[&base]))
            }
            Requirement::RowsAlike { table, entries, gap, distance, is_doubtful } => {
                frame.indices.checked(|| {
                    rows::are_alike(
                        &frame.indices,
                        bases[table],
                        entries,
                        [gap, distance, &i128::from(*is_doubtful).into()],
                    )
                })
            }
            Requirement::Preloaded => arguments[arguments.len() - 1],
        };
        require_of(holds, &check.name, &|| match &check.requirement {
            Requirement::Holds(test) => job.capture.values(&frame.indices, test.parameters()),
            Requirement::Apart([a, b]) => overlap(&builder, [ends[a], ends[b]]),
            _ => Vec::new(),
        });
    }
    let threads = job.program.code.has_threads().then(|| threads::count(&builder));
    let mut emitter = Emitter::new(job, frame, lines, threads);
    if let Some(tests) = job.capture.tests {
        let [refuted, tested] = ["refuted", "tested"].map(|name| builder.new_block(name));
        emitter.refuted = Some(refuted);
        emitter.code(&tests.code);
        emitter.refuted = None;
        let passed = builder.block();
        for from in [passed, refuted] {
            builder.move_to(from);
            builder.jump(tested);
        }
        builder.move_to(tested);
        let outcomes = [(builder.boolean(true), passed), (builder.boolean(false), refuted)];
        require(builder.phi(outcomes[0].0.ty(), &outcomes).value(), "branch");
    }
    job.program.scratch.definitions().for_each(|size| emitter.code(&size));
    let frame = &mut emitter.frame;
    let mut claimed = None;
    if job.program.scratch.is_needed() {
        let is_small = job.program.scratch.bytes().at_most(i128::from(limits::SCRATCH));
        require(frame.indices.checked(|| frame.indices.condition(&is_small)), "allocation");
        let ends = scratch_ends(&job.program.scratch, &frame.indices, threads);
        let bytes = ends[ends.len() - 1];
        let block = match arguments[..arguments.len() - usize::from(interface.has_preload_flag)] {
            [.., rest, room] if interface.has_arena => {
                require(builder.at_most(bytes, room), "allocation");
                rest
            }
            _ => *claimed.insert(scratch::claim(&builder, bytes)),
        };
        require(builder.not(builder.is_null(block)), "allocation");
        frame.scratch = Some(block);
        for (&(array, _), start) in job.program.scratch.temporaries.iter().zip(ends) {
            frame.temporaries.insert(array, builder.offset(block, start));
        }
    }
    job.capture.witness.ran(&builder, job.name.as_deref());
    for array in job.model.scop.arrays_with_rows() {
        let pointers =
            job.model.array(array).cycle().map(|all| all.iter().map(|base| bases[base]).collect());
        frame.cycles.extend(pointers.map(|pointers| (array, pointers)));
    }
    for (array, Interval { first, last }) in &job.capture.guards.tables {
        frame.tables.insert(*array, [first, last].map(|end| frame.indices.value(end)));
    }

    emitter.code(&job.program.code);
    rows::keep_apart(&emitter.frame, &job.model.scop);
    claimed.inspect(|&block| scratch::release(&builder, block));
    let mut result = answer(true);
    for (field, (scalar, ty)) in (1..).zip(&interface.results) {
        result = builder.with_field(
            result,
            field,
            builder.load(*ty, emitter.frame.pointers[scalar], None),
        );
    }
    builder.return_value(result);
}

/// Describes two spans, given the first and the last byte of each.
fn overlap(builder: &Builder, [a, b]: [[Value; 2]; 2]) -> Values {
    let difference = |to, from| builder.arithmetic(Arithmetic::Sub, to, from);
    let bytes = |[first, last]: [Value; 2]| difference(difference(last, first), builder.index(-1));
    let names = ["bytes of the first", "of the second", "their distance"].map(String::from);
    names.into_iter().zip([bytes(a), bytes(b), difference(b[0], a[0])]).collect()
}

/// One block has the buffers of all threads, and then each temporary array.
fn scratch_ends(scratch: &Scratch, indices: &Indices, threads: Option<Value>) -> Vec<Value> {
    let (builder, each) = (indices.builder, indices.value(&scratch.buffers()));
    let mut ends =
        vec![threads.map_or(each, |count| builder.arithmetic(Arithmetic::Mul, each, count))];
    for (_, bytes) in &scratch.temporaries {
        ends.push(builder.arithmetic(Arithmetic::Add, ends[ends.len() - 1], indices.value(bytes)));
    }
    ends
}

/// Fills a access summary for the new version, from each array's first and last byte.
pub fn fill_access_summary(
    job: &Job,
    interface: &Interface,
    function: Function,
    extents: &[(ArrayId, Interval)],
) {
    let builder = Builder::at_end_of(function.append_block("entry"));
    let (frame, byte) = (frame(job, interface, function, &builder), builder.module.integer_type(8));
    for (array, Interval { first, last }) in extents {
        let start = builder.offset(frame.pointers[array], frame.indices.value(first));
        let length = frame.indices.value(&(last.clone() - first.clone() + 1).greater(0.into()));
        let (name, [to, from]) = match job.model.scop.is_written(*array) {
            true => ("llvm.memset", [start, byte.zero()]),
            false => ("llvm.memcpy", [builder.slot(byte), start]),
        };
        builder.intrinsic(
            name,
            builder.module.void_type(),
            &[to, from, length, builder.boolean(false)],
        );
    }
    builder.return_value(function.result_type().poison());
}

fn frame<'b>(
    job: &Job,
    interface: &Interface,
    function: Function,
    builder: &'b Builder,
) -> Frame<'b> {
    let mut arguments = function.parameters().into_iter();
    let widen = |argument| builder.resize(argument, builder.module.integer_type(64));
    let parameters = (0..job.model.parameters.len())
        .map(ParameterId)
        .zip(arguments.by_ref().map(widen))
        .collect();
    let mut pointers: HashMap<ArrayId, Value> =
        interface.arrays.iter().map(|&(array, _)| array).zip(arguments.by_ref()).collect();
    let inputs: HashMap<Value, Value> =
        interface.inputs.iter().copied().zip(arguments.skip(interface.compared.len())).collect();
    for (array, own) in (0..).map(ArrayId).zip(&job.model.arrays) {
        if let Storage::Scalar { ty, kind, .. } = own.storage {
            pointers.insert(array, builder.slot(ty));
            match kind {
                ScalarKind::ReadOnly(value) => {
                    builder.store(inputs[&value], pointers[&array], None)
                }
                // What a register happens to hold could raise an exception.
                _ if ty.is_floating_point() => builder.store(ty.float(1.0), pointers[&array], None),
                _ => {}
            }
        }
    }
    let mut indices = Indices::new(builder, parameters);
    // A shared loop of one iteration has no team, and uses the first thread's buffers.
    indices.variables.insert(Team::BUFFERS, builder.index(0));
    Frame {
        indices,
        pointers,
        inputs,
        scratch: None,
        temporaries: HashMap::new(),
        speculation: Speculation::default(),
        may_read_gaps: !job.machine.is_sanitized,
        masked_bytes: job.machine.masked_bytes,
        tables: HashMap::new(),
        rows: Default::default(),
        cycles: HashMap::new(),
        run: None,
        held: Vec::new(),
    }
}
