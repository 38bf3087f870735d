//! The signature and the attributes of the function that holds a SCoP's new version.
//!
//! It takes the parameters, the arrays' bases and the statements' other inputs. It returns whether
//! it ran, and then the values that are used after the SCoP.

use crate::generated;
use crate::llvm::{Function, Memory, Type, Value};
use crate::loops::model::{ArrayId, LiveOut, Preload, Scop, Storage};
use crate::loops::plan::{Plan, Requirement};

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
    pub fn of(scop: &Scop, plan: &Plan) -> Self {
        let is_used = |&array: &ArrayId| scop.accesses_to(array).next().is_some();
        let used = scop.array_ids().filter(is_used);
        let arrays: Vec<(ArrayId, Value)> =
            used.filter_map(|array| Some((array, scop.array(array).base()?))).collect();
        let (mut compared, mut inputs, mut has_preload_flag) = (Vec::new(), Vec::new(), false);
        for check in &plan.checks {
            has_preload_flag |= matches!(check.requirement, Requirement::Preloaded);
            for base in check.requirement.bases() {
                if !compared.contains(&base) {
                    compared.push(base);
                }
            }
        }
        for input in scop.inputs() {
            if !inputs.contains(&input) {
                inputs.push(input);
            }
        }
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
            has_arena: scop.preloads.iter().any(Preload::allocates),
            inputs,
            results: scop.results.iter().filter_map(result).collect(),
        }
    }

    /// The arguments after the parameters.
    pub fn pointers(&self) -> impl Iterator<Item = Value> {
        self.arrays.iter().map(|&(_, base)| base).chain(self.compared.iter().copied())
    }

    /// Declares such a function. `uses_library` says whether it claims memory or traces.
    pub fn declare(
        &self,
        scop: &Scop,
        parent: Function,
        name: &str,
        uses_library: bool,
    ) -> Function {
        let module = parent.module();
        let fields: Vec<Type> = [module.integer_type(1)]
            .into_iter()
            .chain(self.results.iter().map(|&(_, ty)| ty))
            .collect();
        let parameters = scop.parameters.iter().map(|parameter| parameter.ty(module));
        let values = self.pointers().chain(self.inputs.iter().copied()).map(Value::ty);
        let arena = self.has_arena.then(|| [module.pointer_type(), module.integer_type(64)]);
        let types: Vec<Type> = parameters
            .chain(values)
            .chain(arena.into_iter().flatten())
            .chain(self.has_preload_flag.then(|| module.integer_type(1)))
            .collect();
        let function = module.add_function(name, module.struct_type(&fields), &types);

        let ending = ["willreturn", "mustprogress"].into_iter().filter(|_| !scop.may_stall);
        ending.chain(["nounwind", "noinline"]).for_each(|name| function.add_attribute(name));
        generated::inherit(function, parent);

        // Globals are passed as arguments too, so these effects cover every access.
        function.forbid_memory();
        function.allow_memory(Memory::Arguments);
        if uses_library {
            function.allow_memory(Memory::Allocator);
        }
        for array in scop.array_ids().filter(|&array| scop.is_touched(array)) {
            match scop.array(array).storage {
                Storage::Errno { .. } => function.allow_memory(Memory::Errno),
                Storage::Elsewhere => function.allow_memory(Memory::All),
                _ => {}
            }
        }
        if scop.array_ids().any(|array| scop.array(array).has_table()) {
            function.allow_memory(Memory::All);
        }
        if self.has_arena {
            let rest = types.len() - 2 - usize::from(self.has_preload_flag);
            function.add_parameter_attribute(rest, "noalias");
        }
        let arrays = (scop.parameters.len()..).zip(&self.arrays);
        for (index, &(array, _)) in arrays.filter(|(_, (array, _))| {
            !scop.is_touched(*array) && scop.array(*array).cycle().is_none()
        }) {
            // No element is touched until the checks have shown the arrays to be apart.
            function.add_parameter_attribute(index, "noalias");
            function.forbid_capture(index);
            if !scop.is_written(array) || scop.array(array).has_table() {
                function.add_parameter_attribute(index, "readonly");
            }
        }
        function
    }
}
