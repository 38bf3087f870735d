//! Chooses a schedule for a SCoP.
//!
//! A *recipe* applies transformations to the source's schedule, and gives a *base*: other loops for
//! the same work. `orders` searches the ways to permute, tile, distribute and jam the loops of a
//! base. `cost` prices them all, and `nests` keeps the cheapest. `versions` repeats that for other shapes
//! and processors.

mod changes;
mod components;
mod cost;
pub mod diagnosis;
mod kernels;
mod nests;
mod orders;
mod recipes;
mod setting;
mod summary;
#[cfg(test)]
mod tests;
pub mod versions;

pub use changes::Change;
pub use cost::tuning::{
    LINE_BYTES, MIN_SHARED_WORK, MIN_WORK, NOMINAL_SIZE, PACK_AHEAD, ROW_STRIP, SHUFFLED, TIE,
    UNROLLED, transposed_steps,
};
pub use nests::{Choice, Nests};
pub use setting::Setting;
