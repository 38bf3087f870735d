//! Checks the optimizer's results against the untouched SCoP.
//!
//! `schedule` runs in every compile, on exact sets, and shares no reasoning with the search. `code`
//! runs the lowered code and the source on symbolic values at small sizes, and shares none with
//! lowering.

mod elements;
mod order;
mod schedule;
mod storage;
mod symbolic;
#[cfg(test)]
mod tests;
mod verdict;

pub use elements::may_hold;
pub use schedule::{is_legal, schedule};
pub use symbolic::code;
