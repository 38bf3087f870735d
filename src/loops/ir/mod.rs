//! The values that the phases pass along: a `Scop`, a `Schedule` for it, and the `Code` of that.
//!
//! None of them holds anything of LLVM's. A `Handle` stands for each type, value and instruction,
//! and only the front end and the emitter look behind one.

mod access;
mod body;
pub mod code;
pub mod expr;
mod kernel;
mod machine;
mod operations;
mod piece;
pub mod polyhedra;
mod ranges;
mod schedule;
mod scop;
pub mod text;
mod widening;

pub use access::{Access, AccessKind, ArrayId, Extent, Location};
pub use body::{Body, Node, NodeId, Reduction, Store, Use};
pub use kernel::{Axis, Kernel, Level};
pub use machine::{Extension, Machine};
pub use operations::{Class, Handle, Input, Operation, OperationKind, Operator, Type};
pub use piece::{Piece, invert};
pub use ranges::Ranges;
pub use schedule::{Band, Index, Leaf, LoopKind, Mapping, Schedule, Slice, Turn};
pub use scop::{Array, LoopId, Rows, Scop, Shape, Statement, StatementId, common_depth};
