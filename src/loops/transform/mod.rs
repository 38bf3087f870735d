//! Transformations: each takes a schedule, and returns another for the same instances.
//!
//! None of them asks whether it is legal or pays. `check` knows the first, and `search` the second.

mod bands;
mod structure;
#[cfg(test)]
mod tests;

pub use bands::{block, mark, permute, reindex, shift, skew, tile, untile, wavefront, within};
pub use structure::{
    distribute, fuse, join_bodies, keep, sink, spill, split_bodies, split_index_set,
};
