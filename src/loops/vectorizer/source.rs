//! A loop of the user's function, and a quick test of what it holds.

use rustc_hash::FxHashSet;

use super::obstacle::{Obstacle, Result};
use crate::analysis::calls::{CallKind, CallSummary};
use crate::generated::is_generated;
use crate::llvm::{Analyses, Block, Function, Instruction, Loop, LoopForest, Opcode};
use crate::loops::detect::{is_capture, may_change_its_bits};
use crate::loops::limits;
use crate::loops::rejection::Reason;
use crate::opt_out;

/// A rotated loop with one way in.
pub struct Source {
    pub analyses: Analyses,
    pub own: Loop,
    /// The header comes first.
    pub blocks: Vec<Block>,
    members: FxHashSet<Block>,
    pub entering: Block,
    pub latch: Block,
    /// Where the latch leaves to.
    pub exit: Block,
    pub phis: Vec<Instruction>,
    /// The values that are used after the last iteration.
    pub results: Vec<Instruction>,
    /// Whether a pragma promises that no access depends on one that follows it in the body.
    pub is_simd: bool,
    /// Whether it is inside another loop.
    pub is_nested: bool,
}

impl Source {
    pub fn find(analyses: Analyses, forest: &LoopForest, own: Loop) -> Result<Self> {
        let header = own.header();
        let others = forest.blocks(own).iter().copied().filter(|&block| block != header);
        let blocks: Vec<Block> = [header].into_iter().chain(others).collect();
        screen(analyses, &blocks, &mut Vec::new(), &mut { limits::INSTRUCTIONS })?;
        let members: FxHashSet<Block> = blocks.iter().copied().collect();
        let (latches, entering): (Vec<Block>, Vec<Block>) =
            header.predecessors().into_iter().partition(|from| members.contains(from));
        let (&[latch], &[entering]) = (&latches[..], &entering[..]) else {
            return Err(Obstacle::Uncountable);
        };
        let exit = latch.successors().into_iter().find(|to| !members.contains(to));
        let exit = exit.filter(|_| latch.terminator().branch_condition().is_some());
        if !entering.has_splittable_edges() {
            return Err(Reason::UnsplittableEdge.at(entering.terminator()).into());
        }
        let is_result = |each: &Instruction| {
            each.value().users().iter().any(|user| !members.contains(&user.block()))
                && analyses.block_dominates(each.block(), latch)
        };
        let results = blocks.iter().flat_map(|block| block.instructions()).filter(is_result);
        Ok(Self {
            analyses,
            own,
            entering,
            latch,
            exit: exit.ok_or(Obstacle::Uncountable)?,
            phis: header.phis().collect(),
            results: results.collect(),
            is_simd: analyses.is_annotated_parallel(own),
            is_nested: forest.parent(own).is_some(),
            blocks,
            members,
        })
    }

    pub fn contains(&self, block: Block) -> bool {
        self.members.contains(&block)
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }
}

/// Whether a call computes a number from numbers, and at most sets `errno`.
pub fn is_arithmetic_call(analyses: Analyses, call: Instruction) -> bool {
    let is_number = |ty: crate::llvm::Type| ty.is_element() && ty.address_space().is_none();
    let effects = analyses.call_effects(call);
    // `lgamma` sets a global too.
    let is_of_libm = |callee: Function| {
        callee.is_declaration() && !callee.is_intrinsic() && !callee.name().contains("lgamma")
    };
    let is_library_function = effects.is_library
        && call.callee().is_some_and(is_of_libm)
        && call.ty().is_float_or_double()
        && call.operands().iter().any(|operand| operand.ty().is_float_or_double());
    effects.is_plain
        && call.operands().iter().all(|operand| is_number(operand.ty()))
        && (call.is_pure() || is_library_function)
}

/// The function whose body is to stand for a call.
pub fn body_of(analyses: Analyses, call: Instruction) -> Option<Function> {
    call.callee().filter(|_| CallKind::of(analyses, call) == CallKind::Other).filter(|callee| {
        !callee.is_declaration() && callee.wants_speed() && analyses.can_inline(call)
    })
}

/// The blocks from which a function can still return.
pub fn returning_blocks(function: Function) -> FxHashSet<Block> {
    let (mut pending, mut found) = (function.blocks(), FxHashSet::default());
    pending.retain(|block| block.terminator().opcode() == Opcode::Return);
    while let Some(block) = pending.pop() {
        if found.insert(block) {
            pending.extend(block.predecessors());
        }
    }
    found
}

/// Looks into callees too, but not at their paths that abort or throw.
fn screen(
    analyses: Analyses,
    blocks: &[Block],
    callers: &mut Vec<Function>,
    allowance: &mut usize,
) -> Result<()> {
    use Opcode::*;
    for instruction in blocks.iter().flat_map(|block| block.instructions()) {
        *allowance = allowance.checked_sub(1).ok_or(Reason::TooLarge("instructions"))?;
        if instruction.is_volatile_or_atomic() {
            return Err(Reason::VolatileOrAtomic.at(instruction).into());
        }
        if opt_out::covers_instruction(instruction) {
            return Err(Reason::OptedOut.into());
        }
        let is_known = match instruction.opcode() {
            Call | Invoke => {
                screen_call(analyses, instruction, callers, allowance)?;
                true
            }
            Br | Switch | Return | Load | Store | Alloca => true,
            _ => instruction.is_pure() && instruction != instruction.block().terminator(),
        };
        // Wider vectors are the author's own. Narrow ones are how small structs are passed.
        let is_wide = |value: crate::llvm::Value| {
            value.ty().lanes().is_some() && analyses.function.module().size_of(value.ty()) > 8
        };
        if !is_known || is_wide(instruction.value()) {
            return Err(Obstacle::unsupported(instruction));
        }
    }
    Ok(())
}

fn screen_call(
    analyses: Analyses,
    call: Instruction,
    callers: &mut Vec<Function>,
    allowance: &mut usize,
) -> Result<()> {
    if is_capture(call) {
        return Ok(());
    } else if call
        .callee()
        .is_some_and(|callee| is_generated(callee) || callee.name().starts_with("ferrite_"))
    {
        return Err(Obstacle::AlreadyDone);
    }
    let is_new =
        |callee: &Function| !callers.contains(callee) && callers.len() < limits::CALL_DEPTH;
    if let Some(callee) = body_of(analyses, call).filter(is_new) {
        let (mut blocks, live) = (callee.blocks(), returning_blocks(callee));
        blocks.retain(|block| live.contains(block));
        callers.push(callee);
        screen(analyses.of(callee), &blocks, callers, allowance)?;
        callers.pop();
        return Ok(());
    }
    match CallSummary::of(analyses, call).kind {
        CallKind::FreeWithResult => Err(Obstacle::unsupported(call)),
        CallKind::Other if !is_arithmetic_call(analyses, call) => Err(Obstacle::unsupported(call)),
        CallKind::Other if may_change_its_bits(analyses, call) => {
            Err(Reason::VectorLibrary(call.callee_description()).at(call).into())
        }
        _ => Ok(()),
    }
}
