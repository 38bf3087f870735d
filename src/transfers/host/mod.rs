//! What the host's own code does around the transfers of one function.

mod contexts;
mod descriptors;
mod effects;
mod escapes;
mod exits;
mod fortran_calls;
mod library_calls;
mod objects;
mod openmp;
mod slots;

pub use contexts::{ContextValue, body_of};
pub use effects::{AccessSize, Effect, HostAccess, Work, library_calls, may_hold_pointer};
pub use escapes::{Reach, is_main};
pub use fortran_calls::DataUse;
pub use library_calls::{LibraryCall, is_of_library};
pub use objects::Objects;
pub use openmp::{ChunkBound, THREAD_PARAMETERS, assigns_chunk, chunk_bound, forked};
pub use slots::ReachingValues;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{libomptarget, limits, status};
use crate::llvm::{Analyses, Block, Function, Instruction, LoopForest, Module, Value};

/// Answers are cached, so the function must not change while this lives.
pub struct Host {
    pub analyses: Analyses,
    pub slots: slots::SlotCache,
    /// Whether every loop counts as work.
    pub is_forced: bool,
    /// Whether the answers are for residency. Clocks and unknown code are then not barriers.
    pub keeps_arrays: bool,
    /// Whether a callee's path to an exit can be made to release the arrays.
    catches_exits: bool,
    fallbacks: OnceCell<HashSet<Block>>,
    reaches: RefCell<HashMap<Value, Option<Rc<Reach>>>>,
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
            catches_exits: false,
            fallbacks: OnceCell::new(),
            reaches: RefCell::default(),
            forests: RefCell::default(),
            effects: RefCell::default(),
            steps: Cell::new(0),
        }
    }

    pub fn keeping_arrays(self, catches_exits: bool) -> Self {
        Self { keeps_arrays: true, catches_exits, ..self }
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

    /// Whether an instruction runs only in the host's version of a launch that has failed. No array
    /// stays from then on, so residency need not know what it does.
    pub fn is_after_failure(&self, instruction: Instruction) -> bool {
        let (analyses, block) = (self.analyses, instruction.block());
        let find = || {
            let launches = libomptarget::launches(analyses.function);
            let firsts = launches.filter_map(|launch| status::fallback(analyses, launch));
            let mut pending = Vec::from_iter(firsts.map(|block| (block, block)));
            let mut all = HashSet::new();
            while let Some((first, block)) = pending.pop() {
                if analyses.block_dominates(first, block) && all.insert(block) {
                    pending.extend(block.successors().into_iter().map(|next| (first, next)));
                }
            }
            all
        };
        self.fallbacks.get_or_init(find).contains(&block)
    }

    /// Charges some steps to the budget. Once this is false, every analysis gives its conservative
    /// answer.
    pub fn afford(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        self.steps.get() <= limits::STEPS
    }
}
