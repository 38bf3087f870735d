//! Finds the loops that divide their counter by something that they do not change.

use rustc_hash::FxHashSet;

use crate::analysis::hoisting::is_copyable_anywhere;
use crate::llvm::{Analyses, Block, Instruction, Loop, LoopForest, Opcode, Predicate, Value};
use crate::loops::detect::may_change_its_bits;
use crate::loops::emit::is_fallback;
use crate::loops::limits;

/// Shorter rows do not pay. So small a constant divisor costs little, and LLVM may unroll so short a loop.
const LEAST_ROW: i64 = 16;

/// Operands from a dividend or a divisor to the farthest leaf.
const DEPTH: usize = 8;

/// A loop that tests its counter in its header, and leaves nowhere else.
pub struct Divided {
    pub analyses: Analyses,
    pub own: Loop,
    pub blocks: FxHashSet<Block>,
    /// Where the header goes on, and what comes back to it.
    pub body: Block,
    pub latch: Block,
    /// The phis that grow by one, each with its addition.
    pub counters: Vec<[Instruction; 2]>,
    /// The loop runs while the first is below the second, or also equal to it.
    pub test: ([Value; 2], bool),
    pub divisions: Vec<Instruction>,
    /// The extensions between the counter and the test or a dividend.
    pub extensions: Vec<Instruction>,
}

fn is_word(instruction: Instruction) -> bool {
    instruction.ty().integer_bits().is_some_and(|bits| (32..=64).contains(&bits))
}

pub fn is_division(instruction: Instruction) -> bool {
    use Opcode::*;
    matches!(instruction.opcode(), SDiv | UDiv | SRem | URem)
        && is_word(instruction)
        && instruction.operand(1).as_integer().is_none_or(|by| by >= LEAST_ROW)
}

impl Divided {
    pub fn find(analyses: Analyses, forest: &LoopForest, own: Loop) -> Option<Self> {
        let (header, blocks) = (own.header(), forest.blocks(own));
        let instructions = || blocks.iter().flat_map(|block| block.instructions());
        let inside = |block: &Block| forest.contains(own, *block);
        let [yes, no] = header.successors()[..] else { return None };
        let [latch] = Vec::from_iter(header.predecessors().into_iter().filter(inside))[..] else {
            return None;
        };
        let test = header.terminator().branch_condition()?.as_instruction()?.comparison()?;
        let test = match (test, inside(&yes), inside(&no)) {
            ((a, Predicate::Less { or_equal, .. }, b), true, false) => ([a, b], or_equal),
            ((a, Predicate::Less { or_equal, .. }, b), false, true) => ([b, a], !or_equal),
            ((a, Predicate::NotEqual, b), true, false)
            | ((a, Predicate::Equal, b), false, true) => ([a, b], false),
            _ => return None,
        };
        if latch == header
            || is_fallback(analyses, own)
            || !header.predecessors().into_iter().all(Block::has_splittable_edges)
            || forest.exits(own).any(|(from, to)| from != header && !ends_the_program(to))
            || forest.around(header).count() + 2 > limits::DEPTH
            || instructions().nth(limits::INSTRUCTIONS).is_some()
            || !instructions().any(is_division)
            || analyses.constant_max_backedge_taken_count(own).is_some_and(|most| most < LEAST_ROW)
            || !instructions().all(|each| is_harmless(analyses, each))
        {
            return None;
        }
        let counter = |phi: Instruction| {
            let step = phi.incoming_from(latch)?.as_instruction()?;
            let is_one = step.opcode() == Opcode::Add
                && step.operand(0) == phi.value()
                && step.operand(1).as_integer() == Some(1);
            (is_one && is_word(phi)).then_some([phi, step])
        };
        let mut found = Self {
            analyses,
            own,
            blocks: blocks.iter().copied().collect(),
            body: if inside(&yes) { yes } else { no },
            latch,
            counters: header.phis().filter_map(counter).collect(),
            test,
            divisions: Vec::new(),
            extensions: Vec::new(),
        };
        found.complete(instructions()).then_some(found)
    }

    /// Returns whether the loop has such a division.
    fn complete(&mut self, instructions: impl Iterator<Item = Instruction>) -> bool {
        let ([counted, end], _) = self.test;
        let is_repeatable = |each: Instruction| {
            each.opcode() == Opcode::Phi
                || each == each.block().terminator()
                || each.is_pure() && !is_division(each)
                || self.is_invariant(each.value(), DEPTH)
        };
        let Some(mut extensions) = self.path(counted, DEPTH) else { return false };
        if !self.is_invariant(end, DEPTH) || !self.own.header().instructions().all(is_repeatable) {
            return false;
        }
        let mut divisions = Vec::new();
        for division in instructions.filter(|&each| is_division(each)) {
            if let Some(path) = self.path(division.operand(0), DEPTH)
                && self.is_invariant(division.operand(1), DEPTH)
            {
                extensions.extend(path);
                divisions.push(division);
            }
        }
        (self.divisions, self.extensions) = (divisions, extensions);
        self.divisions.len() <= limits::DIVISIONS
            && self.divisions.iter().any(|each| leads_to_address(each.value(), DEPTH))
    }

    pub fn inside(&self, value: Value) -> Option<Instruction> {
        value.as_instruction().filter(|own| self.blocks.contains(&own.block()))
    }

    /// For the counter plus something invariant, the extensions on the way.
    fn path(&self, value: Value, depth: usize) -> Option<Vec<Instruction>> {
        let (own, depth) = (self.inside(value)?, depth.checked_sub(1)?);
        let plus = |at: usize| {
            self.path(own.operand(at), depth)
                .filter(|_| self.is_invariant(own.operand(1 - at), depth))
        };
        match own.opcode() {
            _ if !is_word(own) => None,
            _ if self.counters.iter().any(|[phi, _]| *phi == own) => Some(Vec::new()),
            Opcode::Add => plus(0).or_else(|| plus(1)),
            Opcode::Sub => plus(0),
            Opcode::Trunc => self.path(own.operand(0), depth),
            Opcode::SExt | Opcode::ZExt => {
                Some([self.path(own.operand(0), depth)?, vec![own]].concat())
            }
            _ => None,
        }
    }

    /// Whether it is the same in all iterations, and may be computed once the first is sure to start.
    pub fn is_invariant(&self, value: Value, depth: usize) -> bool {
        let Some(own) = self.inside(value) else { return true };
        let is_ready = || own.operands().iter().all(|&each| self.is_invariant(each, depth - 1));
        depth > 0 && (is_copyable_anywhere(own) || self.is_steady_load(own)) && is_ready()
    }

    fn is_steady_load(&self, load: Instruction) -> bool {
        let is_reached =
            load.block() == self.own.header()
                || load.block() == self.body
                    && self.body.instructions().take_while(|&each| each != load).all(|each| {
                        !each.is_call() || self.analyses.call_effects(each).always_returns
                    });
        let mut all = self.blocks.iter().flat_map(|block| block.instructions());
        let writes = |each: Instruction| {
            (each.is_call() || each.opcode() == Opcode::Store)
                && self.analyses.touch_of_access(each, load).writes()
        };
        load.opcode() == Opcode::Load && is_reached && !all.any(writes)
    }
}

fn ends_the_program(block: Block) -> bool {
    block.terminator().opcode() == Opcode::Unreachable && block.predecessors().len() == 1
}

/// A loop that calls unknown code would gain little.
fn is_harmless(analyses: Analyses, instruction: Instruction) -> bool {
    let is_known = |callee: crate::llvm::Function| {
        let effects = analyses.call_effects(instruction);
        !callee.is_declaration() || effects.always_returns && effects.is_plain
    };
    !instruction.is_volatile_or_atomic()
        && instruction.opcode() != Opcode::Alloca
        && (!instruction.is_call()
            || instruction.opcode() == Opcode::Call
                && instruction.callee().is_some_and(is_known)
                && !may_change_its_bits(analyses, instruction)
                && !crate::contraction::may_fold(instruction))
}

fn leads_to_address(value: Value, depth: usize) -> bool {
    value.users().into_iter().any(|user| match user.opcode() {
        Opcode::GetElementPtr | Opcode::Call => true,
        Opcode::Phi => false,
        _ => {
            depth > 0
                && user.ty().integer_bits() > Some(1)
                && leads_to_address(user.value(), depth - 1)
        }
    })
}
