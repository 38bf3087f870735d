//! The pass manager: where passes go, and how the host calls them.

use std::ffi::c_void;

use super::{Analyses, Function, Module, Text, options};
use crate::panics;

unsafe extern "C" {
    fn ferrite_register(builder: &mut PassBuilder, hooks: Hooks);
    fn ferrite_announce_pass(builder: &mut PassBuilder, name: Text<'static>);
    fn ferrite_add_module_pass(pipeline: &mut Pipeline, pass: Description) -> bool;
    fn ferrite_add_function_pass(pipeline: &mut Pipeline, pass: Description) -> bool;
}

/// The host's `PassBuilder`.
#[repr(C)]
pub struct PassBuilder([u8; 0]);

/// A pass manager under construction.
#[repr(C)]
pub struct Pipeline([u8; 0]);

/// A place in the default pipelines.
#[repr(u32)]
#[derive(Clone, Copy)]
#[expect(dead_code, reason = "the shim constructs these")]
pub enum Point {
    /// Before LLVM's own passes, in a compile step. It takes module passes.
    Start,
    /// The first peephole point after inlining. It takes function passes.
    AfterInlining,
    /// Between simplification and vectorization. It takes module passes.
    OptimizerEarly,
    /// The start of a link with full LTO, which has none of the others. It takes module passes.
    FullLink,
    /// After vectorization, in a compile step or in a link. It takes module passes.
    Last,
}

/// `-O2` is speed 2 and size 0; `-Os` is speed 2 and size 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Level {
    pub speed: u32,
    pub size: u32,
}

/// A pass returns whether it changed the IR.
pub enum Run {
    Function(fn(Analyses) -> bool),
    /// Gets every function of the module, declarations too.
    Module(fn(Vec<Analyses>) -> bool),
}

pub struct Pass {
    pub name: &'static str,
    /// A required pass runs under `optnone` and past `-opt-bisect-limit`.
    pub required: bool,
    pub run: Run,
}

/// What a plugin tells the host about its passes.
pub trait Plugin {
    /// The passes to run at a point of the default pipeline.
    fn passes_at(point: Point, level: Level) -> Vec<&'static Pass>;
    /// Those that `-passes` can name.
    fn named_passes() -> Vec<&'static Pass>;
}

#[repr(C)]
struct Hooks {
    extend: extern "C" fn(&mut Pipeline, Point, Level),
    parse: extern "C" fn(&mut Pipeline, Text) -> bool,
}

#[repr(C)]
struct Description {
    name: Text<'static>,
    required: bool,
    state: *const c_void,
    run: extern "C" fn(*const c_void, *mut c_void, *mut c_void) -> bool,
}

pub extern "C" fn register<P: Plugin>(builder: &mut PassBuilder) {
    extern "C" fn extend<P: Plugin>(pipeline: &mut Pipeline, point: Point, level: Level) {
        for pass in P::passes_at(point, level) {
            pipeline.add(pass);
        }
    }
    extern "C" fn parse<P: Plugin>(pipeline: &mut Pipeline, name: Text) -> bool {
        let name = name.to_owned();
        P::named_passes().into_iter().any(|pass| pass.name == name && pipeline.add(pass))
    }
    if !options::are_registered() {
        return;
    }
    for pass in P::named_passes() {
        // SAFETY: the name is static.
        unsafe { ferrite_announce_pass(builder, Text::new(pass.name)) }
    }
    // SAFETY: the hooks are plain functions, which live as long as the library.
    unsafe { ferrite_register(builder, Hooks { extend: extend::<P>, parse: parse::<P> }) }
}

impl Pipeline {
    /// Appends the pass, if it is of the kind that this pipeline takes.
    fn add(&mut self, pass: &'static Pass) -> bool {
        let description = Description {
            name: Text::new(pass.name),
            required: pass.required,
            state: std::ptr::from_ref(pass).cast(),
            run,
        };
        // SAFETY: all that the description points to is static.
        unsafe {
            match pass.run {
                Run::Function(_) => ferrite_add_function_pass(self, description),
                Run::Module(_) => ferrite_add_module_pass(self, description),
            }
        }
    }
}

extern "C" fn run(state: *const c_void, unit: *mut c_void, manager: *mut c_void) -> bool {
    // SAFETY: `state` is the static pass that `Pipeline::add` described.
    let pass = unsafe { &*state.cast::<Pass>() };
    let analyses = |function| Analyses { function, manager };
    let changed = match pass.run {
        Run::Function(run) => {
            let function = Function(unit.cast());
            panics::contain(function.module(), pass.name, || run(analyses(function)))
        }
        Run::Module(run) => {
            let module = Module(unit.cast());
            let functions = module.functions().into_iter().map(analyses).collect();
            panics::contain(module, pass.name, || run(functions))
        }
    };
    changed.unwrap_or(true)
}
