//! The calls of the host's OpenMP runtime that a transfer may overlap.

use crate::llvm::{Analyses, Function, Instruction, Opcode, Value};

/// An outlined body first takes pointers to its global and its bound thread ID.
pub const THREAD_PARAMETERS: usize = 2;

/// These touch only the runtime's state and the caller's own bookkeeping, and wait for no one.
const THREAD_LOCAL: [&str; 16] = [
    "__kmpc_dispatch_deinit",
    "__kmpc_dispatch_init_",
    "__kmpc_dispatch_next_",
    "__kmpc_end_master",
    "__kmpc_end_serialized_parallel",
    "__kmpc_end_single",
    "__kmpc_for_static_fini",
    "__kmpc_for_static_init_",
    "__kmpc_global_thread_num",
    "__kmpc_master",
    "__kmpc_push_num_threads",
    "__kmpc_serialized_parallel",
    "__kmpc_single",
    "omp_get_max_threads",
    "omp_get_num_threads",
    "omp_get_thread_num",
];

/// These wait for the team, which is harmless if the whole team runs inside the window.
const COLLECTIVE: [&str; 3] = ["__kmpc_barrier", "__kmpc_end_reduce", "__kmpc_reduce"];

/// These order the threads of a team, and any other that takes the same lock.
const ORDERING: [&str; 7] = [
    "__kmpc_critical",
    "__kmpc_end_critical",
    "__kmpc_end_masked",
    "__kmpc_end_ordered",
    "__kmpc_flush",
    "__kmpc_masked",
    "__kmpc_ordered",
];

fn runtime_name(call: Instruction) -> Option<String> {
    let name = call.callee().filter(|callee| callee.is_declaration())?.name();
    ["__kmpc_", "__tgt_", "omp_"].iter().any(|prefix| name.starts_with(prefix)).then_some(name)
}

fn calls_one_of(call: Instruction, prefixes: &[&str]) -> bool {
    runtime_name(call).is_some_and(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
}

pub fn is_runtime_call(call: Instruction) -> bool {
    runtime_name(call).is_some()
}

pub fn is_thread_local_call(call: Instruction) -> bool {
    calls_one_of(call, &THREAD_LOCAL)
}

pub fn is_collective(call: Instruction) -> bool {
    calls_one_of(call, &COLLECTIVE)
}

pub fn orders_threads(call: Instruction) -> bool {
    calls_one_of(call, &ORDERING)
}

/// Whether the call gives a thread its chunk of a worksharing loop. Such a loop terminates.
pub fn assigns_chunk(call: Instruction) -> bool {
    calls_one_of(call, &["__kmpc_for_static_init_", "__kmpc_dispatch_next_"])
}

/// The body of a parallel region.
pub fn forked(call: Instruction) -> Option<Function> {
    let is_fork = matches!(runtime_name(call)?.as_str(), "__kmpc_fork_call" | "__kmpc_fork_teams");
    call.operands().get(2).filter(|_| is_fork)?.as_function()
}

/// Whether an atomic access adds a thread's partial result to a reduction.
pub fn ends_reduction(analyses: Analyses, access: Instruction) -> bool {
    access.is_relaxed_atomic()
        && analyses.dominators(access.block()).any(|block| {
            let switch = block.terminator();
            let answer = (switch.opcode() == Opcode::Switch).then(|| switch.operand(0));
            answer
                .and_then(Value::as_instruction)
                .is_some_and(|call| calls_one_of(call, &["__kmpc_reduce"]))
        })
}

/// The first or the last iteration of one thread's chunk of a loop.
pub struct ChunkBound {
    pub is_last: bool,
    /// The first and the last iteration of the whole loop.
    pub whole: [Value; 2],
}

/// The chunk bound that a load reads, if it reads one.
pub fn chunk_bound(analyses: Analyses, load: Instruction) -> Option<ChunkBound> {
    let slot = (load.opcode() == Opcode::Load).then(|| load.operand(0))?;
    slot.as_instruction().filter(|slot| slot.opcode() == Opcode::Alloca)?;
    let assigners: Vec<Instruction> =
        slot.users().into_iter().filter(|&user| assigns_chunk(user)).collect();
    let position = assigners.first()?.operands().iter().position(|&operand| operand == slot)?;
    let (first, whole) = if calls_one_of(assigners[0], &["__kmpc_for_static_init_"]) {
        let mut dominating = assigners.iter().filter(|&&call| analyses.dominates(call, load));
        let (&call, None) = (dominating.next()?, dominating.next()) else { return None };
        let stored = |argument: usize| {
            let slot = *call.operands().get(argument)?;
            let mut before = std::iter::successors(call.previous(), |earlier| earlier.previous());
            let store = before.find(|earlier| earlier.operands().contains(&slot))?;
            (store.opcode() == Opcode::Store).then(|| store.operand(0))
        };
        (4, [stored(4)?, stored(5)?])
    } else {
        // `dispatch_next` has the slots where `dispatch_init` has the bounds.
        let mut dominators = analyses.dominators(load.block());
        let starts = |call: &Instruction| {
            calls_one_of(*call, &["__kmpc_dispatch_init_"]) && analyses.dominates(*call, load)
        };
        let call = dominators.find_map(|block| block.instructions().filter(starts).last())?;
        (3, call.operands().get(3..5)?.try_into().ok()?)
    };
    let fits = (first..=first + 1).contains(&position)
        && whole.iter().all(|bound| bound.ty() == load.ty());
    fits.then_some(ChunkBound { is_last: position > first, whole })
}
