//! Values that are the same throughout a region.
//!
//! A load counts if its whole address does, even if the region may write there or may never run it.
//! Operands come before their users, so one pass reaches the fixpoint for chains of any length.
//! `preloads` then finds out under which conditions that was right, and names the loads to doubt.

use std::collections::{HashMap, HashSet};

use crate::analysis::hoisting::relies_on_operands;
use crate::exceptions::{Raises, raises};
use crate::llvm::{Analyses, Block, Instruction, Module, Opcode, Value};
use crate::loops::detect::{Region, is_hint, temporaries};
use crate::loops::rejection::{Reason, Result};
use crate::loops::{descriptors, limits};

/// How an invariant instruction gets its value before the region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hoisting {
    /// It can always run there, and gives what it would give inside.
    Settled,
    /// It can always run there, but has an operand that is not settled.
    Derived,
    /// It can always run there, but the region may overwrite what it loads.
    Checked,
    /// It may run there only if it would run inside. Its value may be overwritten too.
    Conditional,
}

pub struct Invariants {
    analyses: Analyses,
    pub entry: Block,
    /// What may keep the rest of the region from running.
    pub stalls: Vec<Instruction>,
    blocks: HashSet<Block>,
    writers: Vec<Instruction>,
    doubted: Vec<Instruction>,
    hoistable: HashMap<Instruction, Hoisting>,
    /// For each invariant load, what alias analysis cannot keep from its bytes.
    overwriters: HashMap<Instruction, Vec<Instruction>>,
}

impl Invariants {
    pub fn new(analyses: Analyses, region: &Region, doubted: &[Instruction]) -> Result<Self> {
        let may_write = |instruction: &Instruction| match instruction.opcode() {
            Opcode::Call => {
                !instruction.is_pure()
                    && !is_hint(*instruction)
                    && !temporaries::is_allocation(*instruction)
            }
            opcode => opcode == Opcode::Store,
        };
        let writers: Vec<Instruction> = region.instructions().filter(may_write).collect();
        if writers.len() > limits::WRITERS {
            return Err(Reason::TooLarge("statements").into());
        }
        let mut invariants = Self {
            analyses,
            entry: region.entry(),
            stalls: region.stalls(analyses),
            blocks: region.blocks().into_iter().collect(),
            writers,
            doubted: doubted.to_vec(),
            hoistable: HashMap::new(),
            overwriters: HashMap::new(),
        };
        for instruction in region.instructions().filter(|each| !doubted.contains(each)) {
            if let Some(hoisting) = invariants.decide(instruction) {
                invariants.hoistable.insert(instruction, hoisting);
            }
        }
        region.instructions().try_for_each(|each| invariants.check_temporary(each))?;
        Ok(invariants)
    }

    /// One block can serve a temporary if its size is invariant, and only the region uses it.
    fn check_temporary(&self, call: Instruction) -> Result<()> {
        let allocation = temporaries::released(call).unwrap_or(call);
        let is_inside =
            |users: Vec<Instruction>| users.iter().all(|user| self.contains(user.block()));
        if !temporaries::is_allocation(allocation)
            || self.hoistable.contains_key(&allocation)
                && temporaries::users(self.analyses, allocation).is_some_and(is_inside)
        {
            return Ok(());
        }
        Err(Reason::Call(call.callee_description()).at(call))
    }

    /// Whether a load, a store or a block operation names a temporary as its first or only address.
    fn is_in_temporary(&self, access: Instruction) -> bool {
        let pointer = access.accessed().map(|(pointer, _)| pointer);
        let pointer = pointer.or_else(|| access.block_length().map(|_| access.operand(0)));
        let root = pointer.and_then(|pointer| self.definition(self.root(pointer)?));
        root.is_some_and(temporaries::is_allocation)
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

    pub fn hoisting(&self, value: Value) -> Option<Hoisting> {
        let inside = self.definition(value);
        inside.map_or(Some(Hoisting::Settled), |inside| self.hoistable.get(&inside).copied())
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.hoisting(value).is_some()
    }

    /// Whether an instruction is an invariant load, or an invariant that may not always run.
    pub fn is_preloaded(&self, instruction: Instruction) -> bool {
        self.hoistable.get(&instruction).is_some_and(|&hoisting| {
            hoisting == Hoisting::Conditional || instruction.opcode() == Opcode::Load
        })
    }

    /// Whether it runs whenever the region is entered.
    fn always_runs(&self, instruction: Instruction) -> bool {
        instruction.block() == self.entry && self.stalls.is_empty()
    }

    /// Whether, before the region, it may raise a floating-point exception that the source does not.
    /// Statements compute such an invariant themselves, but a parameter cannot.
    pub fn may_raise_falsely(&self, instruction: Instruction) -> bool {
        raises(instruction) != Raises::Never && !self.always_runs(instruction)
    }

    pub fn overwriters(&self, load: Instruction) -> &[Instruction] {
        self.overwriters.get(&load).map_or(&[], Vec::as_slice)
    }

    /// Whether alias analysis keeps all writes from all that a load may read, and it is not doubted.
    pub fn is_never_overwritten(&self, load: Instruction) -> bool {
        !self.doubted.contains(&load)
            && !self
                .writers
                .iter()
                .any(|&writer| self.analyses.touch_of_access(writer, load).writes())
    }

    /// Whether alias analysis keeps the writes of all other blocks from a load.
    pub fn is_only_overwritten_in(&self, load: Instruction, block: Block) -> bool {
        let mut others = self.writers.iter().filter(|writer| writer.block() != block);
        !others.any(|&writer| self.analyses.touch_of_access(writer, load).writes())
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

    fn decide(&mut self, instruction: Instruction) -> Option<Hoisting> {
        use Opcode::*;
        let opcode = instruction.opcode();
        if temporaries::is_allocation(instruction) {
            return self.hoisting(instruction.operand(0)).and(Some(Hoisting::Conditional));
        }
        if opcode == Phi
            || self.is_in_temporary(instruction)
            || instruction.ty().is_void()
            || opcode != Load && !instruction.is_pure()
        {
            return None;
        }
        let operands = instruction.operands().into_iter().map(|operand| self.hoisting(operand));
        let is_settled =
            operands.collect::<Option<Vec<_>>>()?.iter().all(|&o| o == Hoisting::Settled);
        let is_overwritten = opcode == Load && !self.find_overwriters(instruction)?.is_empty();
        let runs_first = is_settled && self.always_runs(instruction);
        let is_harmless = instruction.is_speculatable()
            && (is_settled || !relies_on_operands(instruction))
            || descriptors::is_readable_at(self.analyses, instruction, self.entry);
        Some(match (runs_first || is_harmless, is_overwritten, is_settled) {
            (false, ..) => Hoisting::Conditional,
            (true, true, _) => Hoisting::Checked,
            (true, false, true) => Hoisting::Settled,
            (true, false, false) => Hoisting::Derived,
        })
    }

    /// `None` for an element of an array that the region updates. Dependences describe that better.
    fn find_overwriters(&mut self, load: Instruction) -> Option<&[Instruction]> {
        let (pointer, ty) = load.accessed()?;
        let overwrites = |writer: &Instruction| {
            !self.is_in_temporary(*writer) && self.analyses.touch_of_access(*writer, load).writes()
        };
        let found: Vec<Instruction> = self.writers.iter().copied().filter(overwrites).collect();
        let may_steer = ty.integer_bits().or(ty.address_space()).is_some();
        let updates = |(written, _): (Value, _)| {
            written == pointer || !may_steer && self.root(written) == self.root(pointer)
        };
        let is_foreign = pointer.ty().address_space() != Some(0);
        if is_foreign || found.iter().filter_map(|writer| writer.accessed()).any(updates) {
            return None;
        }
        Some(self.overwriters.entry(load).or_insert(found))
    }

    fn root(&self, pointer: Value) -> Option<Value> {
        let inner = |pointer: &Value| Some(pointer.as_offset(self.module())?.pointer);
        std::iter::successors(Some(pointer), inner).take(limits::EXPRESSION_DEPTH).last()
    }
}
