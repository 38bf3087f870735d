//! What the host's own code does around the transfers of one function.

mod contexts;
mod effects;
mod library_calls;
mod objects;
mod openmp;
mod slots;

pub use contexts::{ContextValue, body_of};
pub use effects::{AccessSize, Effect, HostAccess, Work, may_hold_pointer};
pub use library_calls::LibraryCall;
pub use objects::Objects;
pub use openmp::{ChunkBound, THREAD_PARAMETERS, assigns_chunk, chunk_bound, forked};
pub use slots::ReachingValues;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::limits;
use crate::llvm::{Analyses, Function, Instruction, LoopForest, Module};

/// Answers are cached, so the function must not change while this lives.
pub struct Host {
    pub analyses: Analyses,
    pub slots: slots::SlotCache,
    /// Whether every loop counts as work.
    pub is_forced: bool,
    /// Whether the answers are for residency. Known library calls are then not barriers.
    keeps_arrays: bool,
    forests: RefCell<HashMap<Function, Rc<LoopForest>>>,
    effects: RefCell<HashMap<Instruction, Rc<Effect>>>,
    steps: Cell<usize>,
}

impl Host {
    pub fn new(analyses: Analyses, is_forced: bool) -> Self {
        Self {
            analyses,
            slots: slots::SlotCache::default(),
            is_forced,
            keeps_arrays: false,
            forests: RefCell::default(),
            effects: RefCell::default(),
            steps: Cell::new(0),
        }
    }

    pub fn keeping_arrays(self) -> Self {
        Self { keeps_arrays: true, ..self }
    }

    pub fn module(&self) -> Module {
        self.analyses.function.module()
    }

    /// The analyses of the function that holds an instruction.
    pub fn around(&self, instruction: Instruction) -> Analyses {
        self.analyses.of(instruction.block().function())
    }

    pub fn forest(&self, function: Function) -> Rc<LoopForest> {
        let mut forests = self.forests.borrow_mut();
        forests
            .entry(function)
            .or_insert_with(|| Rc::new(self.analyses.of(function).loops()))
            .clone()
    }

    /// Charges some steps to the budget. Once this is false, every analysis gives its conservative
    /// answer.
    pub fn afford(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        self.steps.get() <= limits::STEPS
    }
}
