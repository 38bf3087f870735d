//! Turns lowered code and its guards into IR. The new function is built and verified first; only
//! then does the parent change.

mod bind;
mod body;
mod clamps;
mod code;
mod dispatch;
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
pub mod processor;
mod rows;
mod runtime;
mod scratch;
pub mod shape_test;
mod sharing;
mod short_circuits;
pub mod shuffles;
mod size;
mod speculation;
mod subregions;
mod threads;
mod transposes;
mod traps;
mod unswitching;
mod witness;

pub use bind::{bind, link_runtime};
pub use indices::Indices;
pub use runtime::errno;
pub use scratch::{claim, release};
pub use sharing::share;
pub use size::of as size_of;
pub use traps::are_off as traps_are_off;
pub use witness::{ROW, Values, Witness};

use itertools::Itertools;

use super::detect::Region;
use super::frontend::Model;
use super::guards::{Guards, Selection};
use super::ir::Machine;
use super::ir::code::Program;
use super::ir::expr::ParameterId;
use super::limits;
use super::rejection::{Result, TOO_MUCH_CODE};
use crate::llvm::{Analyses, Function, Instruction, Lines, Loop, Memory, Module};
use crate::{access_summaries, contraction, generated};
use shape_test::ShapeTest;

/// On an original loop that has a new version.
pub const FALLBACK: &str = "llvm.loop.ferrite.fallback";

/// On that loop too, before the name of the version, if it is the only nest of its region.
pub const VERSION: &str = "llvm.loop.ferrite.version.";

/// On the declaration of a new version: how much faster it was modelled.
const GAIN: &str = "ferrite-gain";

/// There too, if it expands scalars, and has no register kernel.
pub const EXPANDS: &str = "ferrite-expands";

/// What LLVM's inliner charges for an instruction or an argument, and for a call.
const INLINE_COST: usize = 5;
const CALL_COST: usize = 25;

pub struct Version {
    pub machine: Machine,
    pub program: Program,
}

/// A SCoP with its versions.
pub struct Capture<'j> {
    pub analyses: Analyses,
    pub region: &'j Region,
    pub model: &'j Model<'j>,
    /// The first is needed. The others are dropped from the end, while they are too much code.
    pub versions: &'j [Version],
    pub selection: &'j Selection,
    pub guards: &'j Guards,
    /// Those of the presumptions.
    pub tests: Option<&'j Program>,
    pub gain: f64,
    pub expands: bool,
    pub witness: Witness,
}

/// One of those versions.
pub struct Job<'j> {
    capture: &'j Capture<'j>,
    model: &'j Model<'j>,
    machine: Machine,
    program: &'j Program,
    /// Unless it is the only one.
    name: Option<String>,
}

impl Capture<'_> {
    /// Gives a new function the nest's lines.
    fn lines(&self, function: Function) -> Lines {
        let [start, _] = self.analyses.loop_range(self.region.first().source);
        Lines::start(function, start, ".ferrite")
    }

    fn job(&self, version: usize) -> Job<'_> {
        let Version { machine, program } = &self.versions[version];
        let has_name = self.versions.len() > 1 || machine.extension.is_some();
        let name = has_name.then(|| version_name(version, *machine));
        Job { capture: self, model: self.model, machine: *machine, program, name }
    }

    fn values(&self, indices: &Indices, ids: impl IntoIterator<Item = ParameterId>) -> Values {
        let name = |id: ParameterId| self.model.parameter_name(id).unwrap_or(id.to_string());
        ids.into_iter().unique().map(|id| (name(id), indices.parameters[&id])).collect()
    }
}

pub fn version_name(number: usize, machine: Machine) -> String {
    let extension = machine.extension.map(|own| format!(", for {}", own.name()));
    format!("version {}{}", number + 1, extension.unwrap_or_default())
}

pub fn can_dispatch(module: Module) -> bool {
    processor::HELPER.has_free_names(module)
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

/// Over the original, for the call of a new version.
pub fn gain_of(capture: Instruction) -> f64 {
    let gain = capture.callee().and_then(|callee| callee.setting(GAIN)?.parse().ok());
    gain.unwrap_or(f64::INFINITY)
}

pub fn is_fallback(analyses: Analyses, source: Loop) -> bool {
    analyses.loop_has_property(source, FALLBACK)
}

/// Returns the size of each version that it keeps, in instructions. After an error, the module is as
/// it was.
pub fn capture(job: &Capture) -> Result<Vec<usize>> {
    let (parent, interface) =
        (job.analyses.function, interface::Interface::of(job.model, job.guards));
    let calls_runtime = |Version { machine, program }: &Version| {
        program.scratch.is_needed() || program.code.has_threads() || machine.extension.is_some()
    };
    let uses_library = job.versions.iter().any(calls_runtime)
        || interface.has_arena
        || job.witness.is_present()
        || !job.model.scop.arrays_with_rows().is_empty();
    let declare = |suffix: &str| {
        interface.declare(job.model, parent, &format!("{}.{suffix}", parent.name()), uses_library)
    };

    let define = |suffix: &str| {
        let function = declare(suffix);
        generated::mark(function);
        bind::keep_waiting(function);
        function
    };

    let lifetimes = lifetimes::Lifetimes::of(job.region)?;
    let source = job.model.scop.statements.iter().map(|statement| statement.body.nodes.len());
    let room = limits::EMITTED * job.region.nests().count();
    let room_for_one = room.max(limits::GROWTH * source.sum::<usize>());
    let (mut bodies, mut sizes) = (Vec::new(), Vec::new());
    for (number, version) in (0..job.versions.len()).map(|number| (number + 1, job.job(number))) {
        let (end, body) = (parent.module().end(), define(&format!("ferrite.v{number}")));
        tune(body, job.analyses, version.machine);
        body::fill(&version, &interface, body);
        let size = size::of(&end.functions_since(), version.machine);
        if sizes.iter().sum::<usize>() + size > if bodies.is_empty() { room_for_one } else { room }
        {
            end.erase_since();
            break;
        }
        end.functions_since()
            .into_iter()
            .for_each(|own| processor::keep_apart(own, version.machine));
        assert!(body.is_valid(), "the new version is valid IR");
        bodies.push(body);
        sizes.push(size);
    }
    let body = match bodies[..] {
        [] => return Err(TOO_MUCH_CODE.into()),
        [only] if job.versions[0].machine.extension.is_none() && !job.witness.traces() => only,
        _ => {
            let dispatcher = define("ferrite.dispatch");
            dispatch::fill(job, dispatcher, &bodies);
            dispatcher
        }
    };
    let test = (!job.witness.traces()).then(|| ShapeTest::define(job, bodies.len())).flatten();
    job.witness.watch(body);
    let declaration = declare("ferrite");
    generated::mark(declaration);
    bind::promise(declaration, body);
    if let Some(extents) = &job.guards.extents {
        let summary = define("ferrite.accesses");
        body::fill_access_summary(&job.job(0), &interface, summary, extents);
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
        let name = format!("{VERSION}{}", declaration.name());
        job.analyses.set_loop_property(nest.source, &name, 1);
    }
    let added = guard::insert(job, &interface, declaration, lifetimes, test);
    // The guard must not keep its function from being inlined where it would have been.
    declaration
        .set_setting("call-threshold-bonus", &(added * INLINE_COST + 3 * CALL_COST).to_string());
    if uses_library {
        parent.allow_memory(Memory::Hidden);
        parent.remove_attribute("nosync");
    }
    job.analyses.forget();
    // The vectorizer would split some of the original's, and the bits would depend on which version
    // runs.
    if job.versions[0].machine.fuses && job.analyses.target().architecture() != "x86_64" {
        let instructions: Vec<Instruction> = job.region.instructions().collect();
        let multiply_adds =
            instructions.into_iter().filter(|&each| contraction::is_multiply_add(each));
        multiply_adds.for_each(contraction::keep_fused);
    }
    Ok(sizes)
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
    machine.extension.inspect(|&extension| processor::enable(body, extension));
    // Without this, vectors that are wider than the CPU prefers are split, and spill.
    if let Some(bits) = body.setting("min-legal-vector-width").and_then(|bits| bits.parse().ok()) {
        let bits = (machine.vector_bytes * 8).max(bits);
        body.set_setting("min-legal-vector-width", &bits.to_string());
    }
    // The new version runs only at sizes where the widest vectors pay, in its plain loops too.
    if machine.vector_bytes > machine.loop_vector_bytes || machine.extension.is_some() {
        body.set_setting("prefer-vector-width", &(machine.vector_bytes * 8).to_string());
    }
    // Microcode makes gathers several times slower than LLVM thinks, from Skylake to Tiger Lake.
    // An affine access never needs one.
    if let Some(features) = body.setting("target-features").filter(|list| !list.is_empty()) {
        body.set_setting("target-features", &(features + ",+prefer-no-gather,+prefer-no-scatter"));
    }
}
