//! The front end: it describes a region as a SCoP, and says under which assumptions that is exact.
//!
//! Each store becomes an assignment, with the whole tree of operations that computes its value.
//! Scalars that cannot be part of such a tree, phis above all, become arrays of their own. `export`
//! then merges the assignments into statements, and leaves LLVM behind.

mod arrays;
mod assignment;
mod assumptions;
mod bindings;
mod block_domain;
mod blocks;
mod borders;
mod build;
mod coalescing;
mod demotion;
mod domains;
mod evolution;
mod export;
mod facts;
mod forward;
mod interiors;
mod invariants;
mod listing;
mod liveness;
mod memory;
mod model;
mod obligation;
mod operations;
mod parameters;
mod pending;
mod preloads;
mod print;
mod results;
mod scalars;
mod statements;
mod subregions;
mod swaps;
mod task;
mod uses;
mod verify;
mod windows;

use crate::llvm::Value;
pub use arrays::{Array, ByteSpan, Rows, ScalarKind, Storage};
pub use assumptions::is_small;
pub use bindings::Bindings;
pub use evolution::Uniform;
pub use facts::is_context;
pub use invariants::Invariants;
pub use model::Model;
use obligation::Given;
pub use obligation::{Obligation, Risk};
pub use parameters::{Parameter, Part};
pub use preloads::{Hazard, Preload};
pub use results::LiveOut;
pub use subregions::Enclosed;
pub use task::{Purpose, Task};
pub use uses::{Forwarded, OperandKind, OperandUse};

use super::ir::{AccessKind, ArrayId, Extent, Location, LoopId, NodeId, common_depth};
use assignment::{Access, Assignment, Node, value_type};

/// Whether an invariant is of the kind that parameters and bases are.
fn is_index(value: Value) -> bool {
    value.ty().integer_bits().or(value.ty().address_space()).is_some()
}
