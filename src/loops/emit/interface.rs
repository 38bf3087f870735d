//! The signature and the attributes of the function that holds a SCoP's new version.
//!
//! It takes the parameters, the arrays' bases and the statements' other inputs. It returns whether
//! it ran, and then the values that are used after the SCoP.

use crate::llvm::{Function, Memory, Type, Value};
use crate::loops::model::{ArrayId, LiveOut, Node, Scop, Statement, Storage};

/// LLVM's attributes that say how to compile a function, and not what it does.
const INHERITED: [&str; 21] = [
    "disable_sanitizer_instrumentation",
    "fn_ret_thunk_extern",
    "nocf_check",
    "noimplicitfloat",
    "noprofile",
    "noredzone",
    "nosanitize_coverage",
    "null_pointer_is_valid",
    "safestack",
    "sanitize_address",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_memtag",
    "sanitize_thread",
    "shadowcallstack",
    "speculative_load_hardening",
    "ssp",
    "sspreq",
    "sspstrong",
    "uwtable",
    "vscale_range",
];

/// Prefixes of the settings that are about the parent's own calls and identity.
const NOT_INHERITED: [&str; 10] = [
    "aarch64_",
    "alloc-",
    "dontcall-",
    "function-instrument",
    "instrument-function-",
    "interrupt",
    "kernel",
    "modular-format",
    "no_caller_saved_registers",
    "_ZGV",
];

pub struct Interface {
    pub arrays: Vec<(ArrayId, Value)>,
    pub inputs: Vec<Value>,
    /// The scalars whose last values are returned, after the flag.
    pub results: Vec<(ArrayId, Type)>,
}

impl Interface {
    pub fn of(scop: &Scop) -> Self {
        let (mut arrays, mut inputs) = (Vec::new(), Vec::new());
        for access in scop.statements.iter().flat_map(Statement::accesses) {
            match scop.array(access.array).storage {
                Storage::Memory { base, .. } if !arrays.contains(&(access.array, base)) => {
                    arrays.push((access.array, base))
                }
                _ => {}
            }
        }
        for node in scop.statements.iter().flat_map(|statement| &statement.nodes) {
            match node {
                Node::Invariant(value) if !value.is_literal() && !inputs.contains(value) => {
                    inputs.push(*value)
                }
                _ => {}
            }
        }
        let result = |live_out: &LiveOut| match *live_out {
            LiveOut::Value(instruction, scalar) | LiveOut::Phi(instruction, scalar) => {
                Some((scalar, instruction.ty()))
            }
            LiveOut::Hoisted(_) => None,
        };
        Self { arrays, inputs, results: scop.results.iter().filter_map(result).collect() }
    }

    /// The parent's values, in the order of the arguments.
    pub fn arguments(&self, scop: &Scop) -> Vec<Value> {
        let bases = self.arrays.iter().map(|&(_, base)| base);
        scop.parameters.iter().copied().chain(bases).chain(self.inputs.iter().copied()).collect()
    }

    /// The number of leading arguments that the run-time checks look at.
    pub fn checked_arguments(&self, scop: &Scop) -> usize {
        scop.parameters.len() + self.arrays.len()
    }

    /// Declares such a function. `uses_library` says whether it allocates or traces.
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
        let types: Vec<Type> = self.arguments(scop).into_iter().map(Value::ty).collect();
        let function = module.add_function(name, module.struct_type(&fields), &types);

        ["nounwind", "willreturn", "mustprogress", "noinline"]
            .into_iter()
            .for_each(|name| function.add_attribute(name));
        INHERITED.into_iter().for_each(|name| function.inherit_attribute(parent, name));
        for (key, value) in parent.settings() {
            if !NOT_INHERITED.iter().any(|prefix| key.starts_with(prefix)) {
                function.set_setting(&key, &value);
            }
        }

        // Globals are passed as arguments too, so these effects cover every access.
        function.forbid_memory();
        function.allow_memory(Memory::Arguments);
        if uses_library {
            function.allow_memory(Memory::Allocator);
        }
        for (index, &(array, _)) in (scop.parameters.len()..).zip(&self.arrays) {
            // No element is touched until the checks have shown the arrays to be apart.
            function.add_parameter_attribute(index, "noalias");
            function.add_parameter_attribute(index, "captures");
            if !scop.is_written(array) {
                function.add_parameter_attribute(index, "readonly");
            }
        }
        function
    }
}
