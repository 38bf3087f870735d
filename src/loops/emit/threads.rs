//! Moves a shared loop into a function of its own, and hands that to `runtime/threads.c`.
//!
//! The worker takes all values of the frame as arguments, so that its arrays stay `noalias`. The
//! runtime calls it through a relay, which reads them from a struct. Each thread has its own copy of
//! every scalar.

use std::collections::HashMap;

use super::code::Emitter;
use super::frame::Frame;
use super::indices::Indices;
use super::speculation::Speculation;
use super::{bind, helpers, rows};
use crate::generated;
use crate::llvm::{Arithmetic, Builder, Function, Module, Type, Value};
use crate::loops::frontend::Storage;
use crate::loops::ir::code::{Code, Team};
use crate::loops::ir::{ArrayId, Rows};

/// The most threads that a team may have.
pub fn count(builder: &Builder) -> Value {
    builder.call_library(helpers::THREADS.names[0], builder.module.integer_type(64), &[])
}

impl Emitter<'_> {
    pub fn share(&self, team: &Team, body: &Code) {
        let (indices, builder) = (&self.frame.indices, self.frame.builder());
        let (mut values, mut unshared) = (Vec::new(), Vec::new());
        self.carry_over(builder, &mut |value, is_unshared| {
            unshared.push(is_unshared);
            values.push(value);
            value
        });
        let types: Vec<Type> = values.iter().map(|value| value.ty()).collect();
        let worker = self.worker(body, &types, &unshared);
        let fields = [
            relay(worker, &types).value(),
            spill(builder, &values),
            indices.value(&team.range.first),
            indices.value(&team.range.last),
            builder.index(team.step),
            builder.index(if team.is_uneven { 2 } else { 1 }),
        ];
        let most = self.threads.expect("the plan has threads");
        let threads = builder.select(indices.condition(&team.is_worth), most, builder.index(1));
        let arguments = [spill(builder, &fields), threads];
        builder.call_library(helpers::THREADS.names[1], builder.module.void_type(), &arguments);
    }

    fn scalar_type(&self, array: ArrayId) -> Option<Type> {
        match self.job.model.array(array).storage {
            Storage::Scalar { ty, .. } => Some(ty),
            _ => None,
        }
    }

    /// Passes each value of the frame through `pass`, always in the same order, and says whether it
    /// is the only pointer to its memory. In the result, a scalar has its value in place of its
    /// slot.
    fn carry_over<'b>(
        &self,
        builder: &'b Builder,
        pass: &mut impl FnMut(Value, bool) -> Value,
    ) -> Frame<'b> {
        let (own, scop) = (&self.frame, &self.job.model.scop);
        let is_here = builder.block() == own.builder().block();
        let parameters = sorted(&own.indices.parameters).map(|(id, &each)| (id, pass(each, false)));
        let mut indices = Indices::new(builder, parameters.collect());
        indices.variables =
            sorted(&own.indices.variables).map(|(id, &each)| (id, pass(each, false))).collect();
        let pointers = sorted(&own.pointers).map(|(id, &pointer)| match self.scalar_type(id) {
            Some(ty) if is_here => (id, pass(builder.load(ty, pointer, None), false)),
            Some(_) => (id, pass(pointer, false)),
            None => (
                id,
                pass(pointer, !scop.has_opaque_access(id) && scop.array(id).rows() != Rows::Cycle),
            ),
        });
        Frame {
            pointers: pointers.collect(),
            indices,
            inputs: self
                .job
                .model
                .inputs()
                .map(|each| (each, pass(own.inputs[&each], false)))
                .collect(),
            scratch: own.scratch.map(|block| pass(block, true)),
            temporaries: sorted(&own.temporaries)
                .map(|(id, &buffer)| (id, pass(buffer, true)))
                .collect(),
            speculation: Speculation::default(),
            cycles: sorted(&own.cycles)
                .map(|(id, all)| (id, all.iter().map(|&each| pass(each, false)).collect()))
                .collect(),
            tables: sorted(&own.tables)
                .map(|(id, ends)| (id, ends.map(|end| pass(end, false))))
                .collect(),
            rows: Default::default(),
            may_read_gaps: false,
            masked_bytes: own.masked_bytes,
            run: None,
            held: Vec::new(),
        }
    }

    fn worker(&self, body: &Code, types: &[Type], unshared: &[bool]) -> Function {
        let model = self.frame.builder().block().function();
        let worker = declare(model, "worker", &with_share(model.module(), types));
        for index in (0..types.len()).filter(|&index| unshared[index]) {
            worker.add_parameter_attribute(index, "noalias");
        }
        let builder = Builder::at_end_of(worker.append_block("entry"));
        let lines = self.job.capture.lines(worker);
        builder.locate_at(lines.of(None));
        let mut arguments = worker.parameters().into_iter();
        let mut next = || arguments.next().expect("an argument for each value");
        let mut frame = self.carry_over(&builder, &mut |_, _| next());
        for array in (0..self.job.model.arrays.len())
            .map(ArrayId)
            .filter(|&array| self.scalar_type(array).is_some())
        {
            let (value, slot) = (frame.pointers[&array], builder.slot(frame.pointers[&array].ty()));
            builder.store(value, slot, None);
            frame.pointers.insert(array, slot);
        }
        let [first, last, thread] = [(); 3].map(|()| next());
        let each = frame.indices.value(&self.job.program.scratch.buffers());
        let buffers = builder.arithmetic(Arithmetic::Mul, thread, each);
        frame.indices.variables.extend([
            (Team::FIRST, first),
            (Team::LAST, last),
            (Team::BUFFERS, buffers),
        ]);
        let mut emitter = Emitter::new(self.job, frame, lines, None);
        emitter.code(body);
        rows::keep_apart(&emitter.frame, &self.job.model.scop);
        builder.return_nothing();
        assert!(worker.is_valid(), "the worker is valid IR");
        worker
    }
}

fn sorted<K: Copy + Ord, V>(map: &HashMap<K, V>) -> impl Iterator<Item = (K, &V)> {
    let mut entries: Vec<(K, &V)> = map.iter().map(|(&key, value)| (key, value)).collect();
    entries.sort_by_key(|(key, _)| *key);
    entries.into_iter()
}

/// Some parameters, and then the first iteration, the last one and the thread's number.
fn with_share(module: Module, types: &[Type]) -> Vec<Type> {
    [types, &[module.integer_type(64); 3]].concat()
}

fn declare(model: Function, role: &str, parameters: &[Type]) -> Function {
    let (module, name) = (model.module(), format!("{}.{role}", model.name()));
    let function = module.add_function(&name, module.void_type(), parameters);
    ["nounwind", "noinline"].into_iter().for_each(|name| function.add_attribute(name));
    generated::inherit(function, model);
    bind::keep_waiting(function);
    function
}

fn relay(worker: Function, types: &[Type]) -> Function {
    let module = worker.module();
    let relay = declare(worker, "relay", &with_share(module, &[module.pointer_type()]));
    let (builder, own) = (Builder::at_end_of(relay.append_block("entry")), relay.parameters());
    let all = builder.load(module.struct_type(types), own[0], None);
    let fields = (0..types.len()).map(|index| builder.field(all, index));
    builder.call(worker, module.void_type(), &fields.chain(own[1..].to_vec()).collect::<Vec<_>>());
    builder.return_nothing();
    relay
}

/// A stack slot with a struct of some values.
fn spill(builder: &Builder, values: &[Value]) -> Value {
    let ty = builder.module.struct_type(&values.iter().map(|value| value.ty()).collect::<Vec<_>>());
    let fill = |all, (index, &value)| builder.with_field(all, index, value);
    let slot = builder.slot(ty);
    builder.store(values.iter().enumerate().fold(ty.poison(), fill), slot, None);
    slot
}
