//! The signature and the attributes of the function that holds a SCoP's new version.
//!
//! It takes the parameters, the arrays' bases and the statements' other inputs. It returns whether
//! it ran, and then the values that are used after the SCoP.

use itertools::Itertools;

use crate::generated;
use crate::llvm::{Function, Memory, Type, Value};
use crate::loops::frontend::{LiveOut, Model, Preload};
use crate::loops::guards::{Guards, Requirement};
use crate::loops::ir::{ArrayId, Rows, Shape};

pub struct Interface {
    pub arrays: Vec<(ArrayId, Value)>,
    /// The pointers that the checks compare. Those that a loop swaps are among them.
    pub compared: Vec<Value>,
    /// Whether an argument says that all preloads were made.
    pub has_preload_flag: bool,
    /// Whether the caller claims the scratch block, and passes what its temporaries leave of it.
    pub has_arena: bool,
    pub inputs: Vec<Value>,
    /// The scalars whose last values are returned, after the flag.
    pub results: Vec<(ArrayId, Type)>,
}

impl Interface {
    pub fn of(model: &Model, guards: &Guards) -> Self {
        let arrays = model
            .scop
            .array_ids()
            .filter_map(|array| Some((array, model.array(array).base()?)))
            .collect();
        let requirements = || guards.checks.iter().map(|check| &check.requirement);
        let compared = requirements().flat_map(Requirement::bases).unique().collect();
        let has_preload_flag = requirements().any(|each| matches!(each, Requirement::Preloaded));
        let inputs = model.inputs().unique().collect();
        let result = |live_out: &LiveOut| match *live_out {
            LiveOut::Value(instruction, scalar) | LiveOut::Phi(instruction, scalar) => {
                Some((scalar, instruction.ty()))
            }
            LiveOut::Hoisted(_) => None,
        };
        Self {
            arrays,
            compared,
            has_preload_flag,
            has_arena: model.preloads.iter().any(Preload::allocates),
            inputs,
            results: model.results.iter().filter_map(result).collect(),
        }
    }

    /// The arguments after the parameters.
    pub fn pointers(&self) -> impl Iterator<Item = Value> {
        self.arrays.iter().map(|&(_, base)| base).chain(self.compared.iter().copied())
    }

    /// Declares such a function. `uses_library` says whether it claims memory or traces.
    pub fn declare(
        &self,
        model: &Model,
        parent: Function,
        name: &str,
        uses_library: bool,
    ) -> Function {
        let (module, scop) = (parent.module(), &model.scop);
        let fields: Vec<Type> = [module.integer_type(1)]
            .into_iter()
            .chain(self.results.iter().map(|&(_, ty)| ty))
            .collect();
        let parameters = model.parameters.iter().map(|parameter| parameter.ty(module));
        let values = self.pointers().chain(self.inputs.iter().copied()).map(Value::ty);
        let arena = self.has_arena.then(|| [module.pointer_type(), module.integer_type(64)]);
        let types: Vec<Type> = parameters
            .chain(values)
            .chain(arena.into_iter().flatten())
            .chain(self.has_preload_flag.then(|| module.integer_type(1)))
            .collect();
        let function = module.add_function(name, generated::result_type(module, fields), &types);

        let ending = ["willreturn", "mustprogress"].into_iter().filter(|_| !model.may_stall);
        ending.chain(["nounwind", "noinline"]).for_each(|name| function.add_attribute(name));
        generated::inherit(function, parent);

        // Globals are passed as arguments too, so these effects cover every access.
        function.forbid_memory();
        function.allow_memory(Memory::Arguments);
        if uses_library {
            function.allow_memory(Memory::Hidden);
        }
        for array in scop.array_ids().filter(|&array| scop.has_opaque_access(array)) {
            match scop.array(array).shape {
                Shape::Errno { .. } => function.allow_memory(Memory::Errno),
                Shape::Elsewhere => function.allow_memory(Memory::All),
                _ => {}
            }
        }
        if scop.array_ids().any(|array| scop.array(array).rows() == Rows::Table) {
            function.allow_memory(Memory::All);
        }
        if self.has_arena {
            let rest = types.len() - 2 - usize::from(self.has_preload_flag);
            function.add_parameter_attribute(rest, "noalias");
        }
        let arrays = (model.parameters.len()..).zip(&self.arrays);
        for (index, &(array, _)) in arrays.filter(|(_, (array, _))| {
            !scop.has_opaque_access(*array) && scop.array(*array).rows() != Rows::Cycle
        }) {
            // No element is touched until the checks have shown the arrays to be apart.
            function.add_parameter_attribute(index, "noalias");
            function.forbid_capture(index);
            if !scop.is_written(array) || scop.array(array).rows() == Rows::Table {
                function.add_parameter_attribute(index, "readonly");
            }
        }
        function
    }
}
