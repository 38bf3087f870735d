//! What the emitter knows of the new function, and how it names an element.

use super::indices::Indices;
use super::speculation::Speculation;
use crate::llvm::{Type, Value};
use crate::loops::ir::ArrayId;
use crate::loops::ir::code::{Address, Filler};
use crate::loops::ir::expr::{Condition, VariableId};
use std::cell::RefCell;
use std::collections::HashMap;

/// Where the new function keeps its values.
pub struct Frame<'b> {
    pub indices: Indices<'b>,
    /// The base of each array in memory, and the slot of each scalar.
    pub pointers: HashMap<ArrayId, Value>,
    /// The argument for each value of the parent function that a statement uses.
    pub inputs: HashMap<Value, Value>,
    pub scratch: Option<Value>,
    /// The buffer of each array that has one.
    pub temporaries: HashMap<ArrayId, Value>,
    pub speculation: Speculation,
    /// A sanitizer would report the bytes between two fields.
    pub may_read_gaps: bool,
    /// The smallest element that the target loads under a mask.
    pub masked_bytes: Option<i64>,
    /// The pointers that a loop swaps.
    pub cycles: HashMap<ArrayId, Vec<Value>>,
    /// For each array with rows, the offsets of the first and the last entry that may be read.
    pub tables: HashMap<ArrayId, [Value; 2]>,
    /// The pointers that have been loaded from those tables.
    pub rows: RefCell<HashMap<Value, ArrayId>>,
    pub run: Option<Run>,
    pub held: Vec<Held>,
}

/// A place in a register tile: numbers for the variables of its spans.
#[derive(Clone, Default)]
pub struct Position {
    pub offsets: Vec<(VariableId, i64)>,
    /// The variable that rises from lane to lane, and the number of lanes.
    pub lanes: Option<(VariableId, u32)>,
}

/// An element, or one for each lane.
#[derive(Clone, Copy)]
pub struct Element<'e> {
    pub address: &'e Address,
    pub ty: Type,
    /// `None` in Ferrite's own buffers and slots.
    pub alignment: Option<u32>,
    /// `None` if it may be touched everywhere.
    pub mask: Option<Mask<'e>>,
}

#[derive(Clone, Copy)]
pub struct Mask<'e> {
    pub touched: &'e Condition,
    /// What is read elsewhere.
    pub filler: Filler,
}

/// Elements whose stores wait in a register.
pub struct Held {
    pub address: Address,
    pub wide: Type,
    /// The slots of the vector, and of the mask of the lanes that were written.
    pub values: Value,
    pub written: Value,
}

/// Consecutive steps of a loop, which are emitted one after another.
pub struct Run {
    pub variable: VariableId,
    /// The step that is being emitted, from zero.
    pub step: i64,
    pub recent: Vec<Address>,
    pub vectors: RefCell<HashMap<(Address, Type), Value>>,
}

impl Run {
    pub fn new(variable: VariableId, recent: &[Address]) -> Self {
        Self { variable, step: 0, recent: recent.to_vec(), vectors: RefCell::default() }
    }
}
