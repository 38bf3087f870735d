//! The dependences of a SCoP.
//!
//! `conflicts` finds the pairs of instances that touch one element, once for the whole SCoP.
//! `directions` looks at those through the bands of a schedule. `dataflow` says which values an
//! array carries.

mod conflicts;
pub mod dataflow;
mod directions;
#[cfg(test)]
mod tests;

pub use conflicts::{Conflict, Conflicts, RelationId};
pub use directions::{Dependence, Dependences, Kind, PieceId, Sign};
