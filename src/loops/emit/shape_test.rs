//! The test of whether a shape is worth a call. It is inline in the end, and a call until then.
//!
//! LLVM would share its instructions with the original, and thread its branches into that. It would
//! then simplify the original otherwise than without the plugin, and often worse.

use std::collections::HashMap;

use itertools::Itertools;

use super::indices::Indices;
use super::preloads::Hoister;
use super::{Capture, bind};
use crate::generated;
use crate::llvm::{Analyses, Builder, Function, Instruction, Memory, Value};
use crate::loops::detect::{HIDDEN, SHAPE_TEST};
use crate::loops::ir::expr::ParameterId;
use crate::loops::search::MIN_WORK;

/// On its declaration: how many of its first arguments the work depends on.
const EXTENTS: &str = "ferrite-extents";

pub struct ShapeTest {
    declaration: Function,
    parameters: Vec<ParameterId>,
}

impl ShapeTest {
    /// For the first `count` versions. Its last argument says that the extents are constants.
    pub fn define(capture: &Capture, count: usize) -> Option<Self> {
        let (parent, selection) = (capture.analyses.function, capture.selection);
        let (module, is_large) = (parent.module(), selection.is_large(count));
        if is_large == true.into() && selection.work.as_constant().is_some() {
            return None;
        }
        let extents = selection.work.parameters();
        let parameters =
            Vec::from_iter(extents.iter().copied().chain(is_large.parameters()).unique());
        let flag = module.integer_type(1);
        let types = parameters.iter().map(|id| capture.model.parameters[id.0].ty(module));
        let types = Vec::from_iter(types.chain([flag]));
        let [declaration, body] = ["ferrite.suits", "ferrite.suits.body"].map(|suffix| {
            let function =
                module.add_function(&format!("{}.{suffix}", parent.name()), flag, &types);
            ["nounwind", "willreturn"].into_iter().for_each(|name| function.add_attribute(name));
            function.forbid_memory();
            // So that it stays in its loops, and each failure counts.
            capture.witness.row().inspect(|_| function.allow_memory(Memory::Hidden));
            function
        });
        declaration.set_setting(SHAPE_TEST, &body.name());
        declaration.set_setting(EXTENTS, &extents.len().to_string());
        generated::mark(body);
        bind::keep_waiting(body);

        let (builder, arguments) =
            (Builder::at_end_of(body.append_block("entry")), body.parameters());
        let widened = arguments.iter().map(|&own| builder.resize(own, module.integer_type(64)));
        let values: HashMap<_, _> = parameters.iter().copied().zip(widened).collect();
        let indices = Indices::new(&builder, values);
        let [some, yes, no] = ["some", "yes", "no"].map(|name| builder.new_block(name));
        // LLVM unrolls a small original whose extents it knows.
        let least = [MIN_WORK.max(selection.least_work), selection.least_work]
            .map(|own| builder.index(own as i64));
        let least = builder.select(arguments[parameters.len()], least[0], least[1]);
        let has_work = builder.at_most(least, indices.value(&selection.work));
        builder.weigh(builder.branch(has_work, some, no), [1, 15]);
        builder.move_to(some);
        indices.branch(&is_large, yes, no);
        builder.move_to(yes);
        builder.return_value(builder.boolean(true));
        builder.move_to(no);
        // With constant extents it is inlined early, where a probe would keep outer nests as they are.
        if capture.witness.row().is_some() {
            let [counted, end] = ["counted", "end"].map(|name| builder.new_block(name));
            builder.branch(arguments[parameters.len()], end, counted);
            builder.move_to(counted);
            capture
                .witness
                .failed(&builder, "size", || capture.values(&indices, parameters.clone()));
            builder.jump(end);
            builder.move_to(end);
        }
        builder.return_value(builder.boolean(false));
        Some(Self { declaration, parameters })
    }

    pub fn call(&self, capture: &Capture, builder: &Builder, hoister: &mut Hoister) -> Value {
        let values =
            self.parameters.iter().map(|id| hoister.parameter(&capture.model.parameters[id.0]));
        let arguments = Vec::from_iter(values.chain([builder.boolean(false)]));
        builder.call(self.declaration, self.declaration.result_type(), &arguments)
    }
}

/// The flag, which LLVM knows nothing of until the test that gave `suits` is inlined. So the original
/// keeps a single way in, and with that what the tests before its loops say of their lengths.
pub fn hide(builder: &Builder, flag: Value, suits: Value) -> Value {
    let hidden = builder.call_library(HIDDEN, flag.ty(), &[flag, suits]);
    let identity = builder.module.function(HIDDEN).expect("it has just been called");
    ["nounwind", "willreturn"].into_iter().for_each(|name| identity.add_attribute(name));
    identity.forbid_memory();
    hidden
}

fn is_hidden(call: &Instruction) -> bool {
    call.callee().is_some_and(|callee| callee.name() == HIDDEN)
}

pub fn is_declaration(function: Function) -> bool {
    function.setting(SHAPE_TEST).is_some() || function.name() == HIDDEN
}

/// Inlines a function's tests: all, or those whose extents have become constants, so that they fold
/// away. Returns whether there were any.
pub fn inline(analyses: Analyses, wants_all: bool) -> bool {
    let module = analyses.function.module();
    let due = |call: Instruction| {
        let declaration = call.callee()?;
        let extents: usize = declaration.setting(EXTENTS)?.parse().ok()?;
        let is_known = (0..extents).all(|at| call.operand(at).is_constant());
        (wants_all || is_known).then_some((
            call,
            module.function(&declaration.setting(SHAPE_TEST)?)?,
            is_known,
        ))
    };
    let calls = Vec::from_iter(analyses.function.instructions().filter_map(due));
    let hidden: Vec<Instruction> = match wants_all {
        true => analyses.function.instructions().filter(is_hidden).collect(),
        false => calls
            .iter()
            .flat_map(|(call, ..)| call.value().users())
            .filter(is_hidden)
            .unique()
            .collect(),
    };
    hidden.iter().for_each(|call| call.replace(call.operand(0)));
    for &(call, body, is_known) in &calls {
        let mut arguments = call.operands();
        arguments.pop();
        arguments.push(call.ty().constant(is_known.into()));
        let builder = Builder::before(call);
        builder.locate_at(call.place());
        let direct = builder.call(body, call.ty(), &arguments);
        call.replace(direct);
        analyses.paste(direct.as_instruction().expect("a call is an instruction"));
    }
    !calls.is_empty() || !hidden.is_empty()
}
