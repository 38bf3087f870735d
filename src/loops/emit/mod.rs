//! Turns lowered code and its guards into IR. The new function is built and verified first; only
//! then does the parent change.

mod bind;
mod body;
mod code;
mod frame;
mod guard;
mod guarded;
mod helpers;
mod indices;
mod interface;
mod lifetimes;
mod memory;
mod operands;
mod preloads;
mod rows;
mod runtime;
mod scratch;
pub mod shuffles;
mod size;
mod speculation;
mod subregions;
mod threads;
mod transposes;
mod traps;

pub use bind::{bind, link_runtime};
pub use indices::Indices;
pub use runtime::{errno, trace};
pub use scratch::{claim, release};
pub use size::of as size_of;
pub use traps::are_off as traps_are_off;

use std::ffi::{CStr, CString};

use itertools::Itertools;

use super::detect::Region;
use super::frontend::Model;
use super::guards::Guards;
use super::ir::Machine;
use super::ir::code::Program;
use super::limits;
use super::rejection::{Result, TOO_MUCH_CODE};
use crate::llvm::{Analyses, Function, Instruction, Lines, Loop, Memory, Module};
use crate::{access_summaries, contraction, generated};

/// On an original loop that has a new version.
pub const FALLBACK: &CStr = c"llvm.loop.ferrite.fallback";

/// On that loop too, before the name of the version, if it is the only nest of its region.
pub const VERSION: &str = "llvm.loop.ferrite.version.";

/// On the declaration of a new version: how much faster it was modelled.
pub const GAIN: &str = "ferrite-gain";

/// There too, if it expands scalars, and has no register kernel.
pub const EXPANDS: &str = "ferrite-expands";

/// What LLVM's inliner charges for an instruction or an argument, and for a call.
const INLINE_COST: usize = 5;
const CALL_COST: usize = 25;

pub struct Job<'j> {
    pub analyses: Analyses,
    pub machine: Machine,
    pub region: &'j Region,
    pub model: &'j Model<'j>,
    pub program: &'j Program,
    pub guards: &'j Guards,
    pub gain: f64,
    pub expands: bool,
    /// What the program calls the nest when it traces it.
    pub trace: Option<String>,
}

impl Job<'_> {
    /// Gives a new function the nest's lines.
    fn lines(&self, function: Function) -> Lines {
        let [start, _] = self.analyses.loop_range(self.region.first().source);
        Lines::start(function, start, ".ferrite")
    }
}

pub fn can_claim(module: Module) -> bool {
    scratch::library(module).is_some_and(|library| library.has_free_names(module))
}

pub fn can_check_rows(module: Module) -> bool {
    rows::HELPERS.is_available(module)
}

pub fn can_share(module: Module) -> bool {
    helpers::THREADS.is_available(module)
}

pub fn is_fallback(analyses: Analyses, source: Loop) -> bool {
    analyses.loop_has_property(source, FALLBACK)
}

/// Returns the size of the new version, in instructions. After an error, the module is as it was.
pub fn capture(job: &Job) -> Result<usize> {
    let (parent, interface) =
        (job.analyses.function, interface::Interface::of(job.model, job.guards));
    let uses_library = job.program.scratch.is_needed()
        || interface.has_arena
        || job.program.code.has_threads()
        || job.trace.is_some()
        || !job.model.scop.arrays_with_rows().is_empty();
    let declare = |suffix| {
        interface.declare(job.model, parent, &format!("{}.{suffix}", parent.name()), uses_library)
    };

    let define = |suffix| {
        let function = declare(suffix);
        generated::mark(function);
        bind::keep_waiting(function);
        function
    };

    let lifetimes = lifetimes::Lifetimes::of(job.region)?;
    let end = parent.module().end();
    let body = define("ferrite.body");
    tune(body, job.analyses, job.machine);
    body::fill(job, &interface, body);
    let size = size::of(&end.functions_since(), job.machine);
    let source = job.model.scop.statements.iter().map(|statement| statement.body.nodes.len());
    if size
        > (limits::EMITTED * job.region.nests().count()).max(limits::GROWTH * source.sum::<usize>())
    {
        end.erase_since();
        return Err(TOO_MUCH_CODE.into());
    }
    assert!(body.is_valid(), "the new version is valid IR");
    let declaration = declare("ferrite");
    bind::promise(declaration, body);
    if let Some(extents) = &job.guards.extents {
        let summary = define("ferrite.accesses");
        body::fill_access_summary(job, &interface, summary, extents);
        access_summaries::name(declaration, summary);
    }

    job.region
        .loops()
        .into_iter()
        .for_each(|source| job.analyses.set_loop_property(source, FALLBACK, 1));
    declaration.set_setting(GAIN, &format!("{:.2}", job.gain));
    if job.expands {
        declaration.set_setting(EXPANDS, "");
    }
    if let Ok(nest) = job.region.nests().exactly_one() {
        let name = CString::new(format!("{VERSION}{}", declaration.name())).expect("it has no NUL");
        job.analyses.set_loop_property(nest.source, &name, 1);
    }
    let added = guard::insert(job, &interface, declaration, lifetimes);
    // The guard must not keep its function from being inlined where it would have been.
    declaration.set_setting("call-threshold-bonus", &(added * INLINE_COST + CALL_COST).to_string());
    if uses_library {
        parent.allow_memory(Memory::Allocator);
        parent.remove_attribute("nosync");
    }
    job.analyses.forget();
    // The vectorizer would split some of the original's, and the bits would depend on which version
    // runs.
    if job.machine.fuses && job.analyses.target().architecture() != "x86_64" {
        let instructions: Vec<Instruction> = job.region.instructions().collect();
        let multiply_adds =
            instructions.into_iter().filter(|&each| contraction::is_multiply_add(each));
        multiply_adds.for_each(contraction::keep_fused);
    }
    Ok(size)
}

/// Steers LLVM's later passes, and its back end.
pub fn tune(body: Function, parent: Analyses, machine: Machine) {
    // The program may be linked without them.
    for name in ["memcpy", "memmove", "memset"] {
        body.set_setting(&format!("no-builtin-{name}"), "");
    }
    // AArch64's generic model is an in-order core. Scheduled for that, a full register tile spills.
    let is_generic = |key| body.setting(key).is_none_or(|cpu| cpu == "generic");
    if parent.target().architecture() == "aarch64"
        && ["target-cpu", "tune-cpu"].into_iter().all(is_generic)
    {
        body.set_setting("tune-cpu", "neoverse-n1");
    }
    if parent.target().architecture() != "x86_64" {
        return;
    }
    // Without this, vectors that are wider than the CPU prefers are split, and spill.
    if let Some(bits) = body.setting("min-legal-vector-width").and_then(|bits| bits.parse().ok()) {
        let bits = (machine.vector_bytes * 8).max(bits);
        body.set_setting("min-legal-vector-width", &bits.to_string());
    }
    // The new version runs only at sizes where the widest vectors pay, in its plain loops too.
    if machine.vector_bytes > machine.loop_vector_bytes {
        body.set_setting("prefer-vector-width", &(machine.vector_bytes * 8).to_string());
    }
    // Microcode makes gathers several times slower than LLVM thinks, from Skylake to Tiger Lake.
    // An affine access never needs one.
    if let Some(features) = body.setting("target-features").filter(|list| !list.is_empty()) {
        body.set_setting("target-features", &(features + ",+prefer-no-gather,+prefer-no-scatter"));
    }
}
