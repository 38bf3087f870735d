//! Limits on the work spent on one function. All are counts, so the output is deterministic.

use std::cell::Cell;

/// A larger slot is left alone.
pub const SLOT_BYTES: i64 = 1 << 32;

/// A larger load is left alone.
pub const LOAD_BYTES: i64 = 256;

/// A larger table would cost more in the file than it saves in stores.
pub const TABLE_BYTES: i64 = 256 << 10;

/// Two different initializers that are longer than this are not searched for equal fields.
pub const COMPARED_BYTES: i64 = 1 << 20;

/// Pointers that one address is traced through.
pub const POINTERS: usize = 64;

/// Addresses of a strided store that are tracked one by one. With more, it clobbers the gaps too.
pub const STRIDES: i64 = 256;

/// A slot is split if that leaves LLVM this much to keep in registers, or to drop.
pub const SPLIT_BYTES: i64 = 64;

/// Parts that one slot is split into.
pub const PARTS: usize = 64;

/// LLVM forwards the constants in a slot of this size, such as a `std::string`, unless it is indexed.
pub const SMALL_BYTES: i64 = 32;

/// A smaller slot gets no remark when nothing is done.
pub const REPORTED_BYTES: i64 = 64;

pub struct OverBudget;

/// Counts instructions, and pieces of slots, as they are visited.
pub struct Budget(Cell<u64>);

impl Budget {
    pub fn new(steps: u64) -> Self {
        Self(Cell::new(steps))
    }

    pub fn spend(&self, steps: usize) {
        self.0.set(self.0.get().saturating_sub(steps as u64));
    }

    pub fn check(&self) -> Result<(), OverBudget> {
        if self.0.get() > 0 { Ok(()) } else { Err(OverBudget) }
    }
}
