//! What the entry points of a device's OpenMP runtime do to a kernel's memory.
//!
//! Each is listed by its exact name. Names with a common prefix differ: `__kmpc_for_static_init_4`
//! sets a loop's bounds, and `__kmpc_for_static_loop_4` runs its body.

#[derive(Clone, Copy)]
pub enum EntryPoint {
    /// It writes only the runtime's own memory, and any pointer that it returns is into that.
    Inert,
    Allocates,
    /// It may write a number through each of its pointers.
    WritesNumbers,
    /// A parallel region on a GPU, with the positions of its body and of an array of its arguments.
    Forks {
        body: usize,
        array: usize,
    },
    Calls(&'static [Callback]),
}

/// The position of a function, and for each of its parameters the position of the argument that it
/// gets. `None` stands for a number.
type Callback = (usize, &'static [Option<usize>]);

const INERT: [&str; 32] = [
    "__kmpc_barrier",
    "__kmpc_barrier_simple_generic",
    "__kmpc_barrier_simple_spmd",
    "__kmpc_dispatch_deinit",
    "__kmpc_distribute_static_fini",
    "__kmpc_end_masked",
    "__kmpc_end_master",
    "__kmpc_end_ordered",
    "__kmpc_end_serialized_parallel",
    "__kmpc_end_single",
    "__kmpc_flush",
    "__kmpc_for_static_fini",
    "__kmpc_free_shared",
    "__kmpc_get_hardware_num_blocks",
    "__kmpc_get_hardware_num_threads_in_block",
    "__kmpc_get_hardware_thread_id_in_block",
    "__kmpc_get_warp_size",
    "__kmpc_global_thread_num",
    "__kmpc_masked",
    "__kmpc_master",
    "__kmpc_ordered",
    "__kmpc_push_num_teams",
    "__kmpc_push_num_teams_51",
    "__kmpc_push_num_threads",
    "__kmpc_push_num_threads_strict",
    "__kmpc_push_proc_bind",
    "__kmpc_reduction_get_fixed_buffer",
    "__kmpc_serialized_parallel",
    "__kmpc_shuffle_int32",
    "__kmpc_shuffle_int64",
    "__kmpc_single",
    "__kmpc_target_deinit",
];

/// Those that take a lock.
const LOCKING: [&str; 5] = [
    "__kmpc_critical",
    "__kmpc_critical_with_hint",
    "__kmpc_end_critical",
    "__kmpc_end_reduce",
    "__kmpc_end_reduce_nowait",
];

/// An entry point for loops comes in one form for each type of counter.
const COUNTER_TYPES: [&str; 4] = ["_4", "_4u", "_8", "_8u"];

/// It gets the number of an iteration, and the caller's variables.
const LOOP_BODY: [Callback; 1] = [(1, &[None, Some(2)])];

/// A reduction's callbacks get lists of its private copies, and on a GPU a buffer for all teams.
const HOST_REDUCTION: [Callback; 1] = [(5, &[Some(4), Some(4)])];
const TEAM_REDUCTION: [Callback; 2] = [(3, &[Some(2), None, None, None]), (4, &[Some(2), None])];
const LEAGUE_REDUCTION: [Callback; 6] = [
    (5, &[Some(4), None, None, None]),
    (6, &[Some(4), None]),
    (7, &[Some(1), None, Some(4)]),
    (8, &[Some(1), None, Some(4)]),
    (9, &[Some(1), None, Some(4)]),
    (10, &[Some(1), None, Some(4)]),
];

pub fn named(name: &str) -> Option<EntryPoint> {
    // OpenMPOpt makes a private copy of each function that the device's library defines.
    let name = name.strip_suffix(".internalized").unwrap_or(name);
    if let Some(stem) = COUNTER_TYPES.iter().find_map(|suffix| name.strip_suffix(suffix)) {
        return for_loops(stem);
    }
    Some(match name {
        _ if INERT.contains(&name) => EntryPoint::Inert,
        _ if LOCKING.contains(&name) => EntryPoint::WritesNumbers,
        // A team's workers wait in it, and run only the bodies that its main thread forks.
        "__kmpc_target_init" => EntryPoint::Inert,
        "__kmpc_alloc_shared" => EntryPoint::Allocates,
        "__kmpc_parallel_51" | "__kmpc_parallel_60" => EntryPoint::Forks { body: 5, array: 7 },
        "__kmpc_reduce" | "__kmpc_reduce_nowait" => EntryPoint::Calls(&HOST_REDUCTION),
        "__kmpc_nvptx_parallel_reduce_nowait_v2" => EntryPoint::Calls(&TEAM_REDUCTION),
        "__kmpc_nvptx_teams_reduce_nowait_v2" => EntryPoint::Calls(&LEAGUE_REDUCTION),
        _ => return None,
    })
}

fn for_loops(stem: &str) -> Option<EntryPoint> {
    match stem {
        "__kmpc_dispatch_fini" | "__kmpc_dispatch_init" => Some(EntryPoint::Inert),
        "__kmpc_dispatch_next" | "__kmpc_distribute_static_init" | "__kmpc_for_static_init" => {
            Some(EntryPoint::WritesNumbers)
        }
        "__kmpc_distribute_for_static_loop"
        | "__kmpc_distribute_static_loop"
        | "__kmpc_for_static_loop" => Some(EntryPoint::Calls(&LOOP_BODY)),
        _ => None,
    }
}
