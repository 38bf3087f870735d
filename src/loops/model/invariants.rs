//! Values that are the same throughout a region, and can be computed before it.

use std::collections::HashSet;

use crate::llvm::{Analyses, Block, Instruction, Module, Opcode, Value};
use crate::loops::detect::{Region, SCOPE_DECLARATION};

pub struct Invariants {
    analyses: Analyses,
    pub entry: Block,
    blocks: HashSet<Block>,
    /// Alias analysis then speaks of one iteration alone, and cannot show a load to be invariant.
    declares_scopes: bool,
    hoistable: HashSet<Instruction>,
}

impl Invariants {
    pub fn new(analyses: Analyses, region: &Region) -> Self {
        let blocks = region.blocks();
        let instructions = || blocks.iter().flat_map(|block| block.instructions());
        let mut invariants = Self {
            analyses,
            entry: region.entry(),
            blocks: blocks.iter().copied().collect(),
            declares_scopes: instructions().any(|i| i.calls_intrinsic(SCOPE_DECLARATION)),
            hoistable: HashSet::new(),
        };
        // In this order each operand has its verdict already, so no chain recurses.
        for instruction in instructions() {
            if invariants.decide(instruction) {
                invariants.hoistable.insert(instruction);
            }
        }
        invariants
    }

    pub fn module(&self) -> Module {
        self.analyses.function.module()
    }

    pub fn contains(&self, block: Block) -> bool {
        self.blocks.contains(&block)
    }

    /// The instruction of the region that defines a value.
    pub fn definition(&self, value: Value) -> Option<Instruction> {
        value.as_instruction().filter(|instruction| self.contains(instruction.block()))
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.definition(value).is_none_or(|inside| self.hoistable.contains(&inside))
    }

    /// The values that an invariant integer can have before the region. What LLVM knows of one
    /// inside may hold only under the branches that lead to it.
    pub fn signed_range(&self, value: Value) -> (i64, i64) {
        if self.definition(value).is_none() {
            return self.analyses.signed_range(value);
        }
        let unused = 64 - value.ty().integer_bits().expect("a parameter is an integer");
        (i64::MIN >> unused, i64::MAX >> unused)
    }

    fn decide(&self, instruction: Instruction) -> bool {
        // Two copies of a `freeze` may differ.
        if matches!(instruction.opcode(), Opcode::Phi | Opcode::Freeze)
            || instruction.ty().is_void()
            || !instruction.operands().into_iter().all(|operand| self.is_invariant(operand))
        {
            return false;
        }
        // Nothing in a region fails to return, so all of its entry block runs.
        let may_run_early = instruction.block() == self.entry || instruction.is_speculatable();
        may_run_early && (instruction.is_pure() || self.is_unchanged_load(instruction))
    }

    fn is_unchanged_load(&self, load: Instruction) -> bool {
        load.opcode() == Opcode::Load
            && !self.declares_scopes
            && self.analyses.clobbering_block(load).is_none_or(|block| !self.contains(block))
    }
}
