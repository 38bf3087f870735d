//! Edits of the control-flow graph.

use std::ffi::c_char;

use rustc_hash::FxHashSet;

use super::{Analyses, Block, Builder, Function, Instruction, Opcode, Value, c_string};

unsafe extern "C" {
    fn ferrite_split_predecessors(
        of: Analyses,
        block: Block,
        predecessors: *const Block,
        count: usize,
        suffix: *const c_char,
    ) -> Block;
    fn ferrite_split_before(first: Instruction) -> Block;
    fn ferrite_add_cleanup(
        function: Function,
        calls: *const Instruction,
        count: usize,
    ) -> Instruction;
    fn ferrite_change_to_call(invoke: Instruction);
    fn ferrite_fold_branches(function: Function);
    fn ferrite_add_definition(original: Instruction, block: Block, other: Value);
}

impl Block {
    /// Some blocks, and those that lead to them. The paths pass through no `barrier`, which is left out.
    pub fn reaching(mut pending: Vec<Self>, barrier: Option<Self>) -> FxHashSet<Self> {
        let mut found = FxHashSet::default();
        while let Some(block) = pending.pop() {
            if Some(block) != barrier && found.insert(block) {
                pending.extend(block.predecessors());
            }
        }
        found
    }

    /// Whether a block can be put on the edges that leave this one, other than to a landing pad.
    pub fn has_splittable_edges(self) -> bool {
        matches!(self.terminator().opcode(), Opcode::Br | Opcode::Switch | Opcode::Invoke)
    }

    pub fn is_landing_pad(self) -> bool {
        let first = self.instructions().find(|instruction| instruction.opcode() != Opcode::Phi);
        first.is_some_and(|instruction| instruction.opcode() == Opcode::LandingPad)
    }
}

impl Function {
    /// The blocks from which it can still return.
    pub fn returning_blocks(self) -> FxHashSet<Block> {
        let mut ends = self.blocks();
        ends.retain(|block| block.terminator().opcode() == Opcode::Return);
        Block::reaching(ends, None)
    }
}

impl Analyses {
    /// Makes branches on constants unconditional, and deletes what is then unreachable. No handle
    /// into the function may be used again.
    pub fn fold_branches(self) {
        // SAFETY: the function has a body.
        unsafe { ferrite_fold_branches(self.function) };
        self.forget();
    }

    /// Has the exceptions of some calls pass through a new block, and returns the `resume` that ends
    /// it. The calls are replaced, so their handles may not be used again.
    pub fn add_cleanup(self, calls: &[Instruction]) -> Instruction {
        assert!(calls.iter().all(|call| call.opcode() == Opcode::Call));
        // SAFETY: just checked, and `Instruction` is transparent.
        unsafe { ferrite_add_cleanup(self.function, calls.as_ptr(), calls.len()) }
    }

    /// Routes the edges from `predecessors` to `block` through a new block, which is returned.
    pub fn split_predecessors(self, block: Block, predecessors: &[Block], suffix: &str) -> Block {
        assert!(!block.is_landing_pad() && predecessors.iter().all(|b| b.has_splittable_edges()));
        let suffix = c_string(suffix);
        let (data, count) = (predecessors.as_ptr(), predecessors.len());
        // SAFETY: the edges can be split, and `Block` is transparent.
        let new = unsafe { ferrite_split_predecessors(self, block, data, count, suffix.as_ptr()) };
        assert!(!new.0.is_null());
        new
    }
}

impl Instruction {
    /// Moves this and all after it into a new block, and returns the old one without a terminator.
    pub fn cut_before(self) -> Block {
        assert!(!matches!(self.opcode(), Opcode::Phi | Opcode::LandingPad));
        let head = self.block();
        // SAFETY: the instruction may start a block.
        unsafe { ferrite_split_before(self) };
        head.terminator().erase();
        head
    }

    /// Replaces an `invoke` by a call. The handle must not be used again.
    pub fn change_to_call(self) {
        assert_eq!(self.opcode(), Opcode::Invoke);
        // SAFETY: just checked.
        unsafe { ferrite_change_to_call(self) }
    }

    /// Makes `other` the instruction's value on paths through `block`, adding phis as needed.
    pub fn add_definition(self, block: Block, other: Value) {
        assert_eq!(self.ty(), other.ty());
        // SAFETY: the types are equal.
        unsafe { ferrite_add_definition(self, block, other) }
    }
}

impl Block {
    /// Keeps LLVM from turning the branch to it into a selection or a mask.
    pub fn keep_behind_branch(self) {
        if !self.is_kept_behind_branch() {
            Builder::before(self.start()).side_effect();
        }
    }

    pub fn is_kept_behind_branch(self) -> bool {
        self.instructions().any(|each| each.calls_intrinsic("llvm.sideeffect"))
    }
}
