//! The cost model, and what it knows of a base: plain numbers, so that a price takes no work in isl.

mod chains;
mod price;
pub mod profile;
pub mod registers;
pub mod scope;
pub mod shape;
mod traffic;
mod trips;
pub mod tuning;
pub mod work;

pub use price::price;
