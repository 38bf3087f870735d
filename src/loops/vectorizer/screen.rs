//! A quick test of what a loop holds, with its callees.

use super::obstacle::{Obstacle, Result};
use crate::analysis::calls::CallKind;
use crate::exceptions::is_float;
use crate::generated::is_generated;
use crate::llvm::{Analyses, Block, Function, Instruction, Opcode, Value};
use crate::loops::descriptors::is_assignment;
use crate::loops::detect::{is_capture, may_change_its_bits};
use crate::loops::limits;
use crate::loops::rejection::Reason;
use crate::opt_out;

/// Operations in the test of an option.
const DEPTH: usize = 6;

struct Screen {
    callers: Vec<Function>,
    allowance: usize,
    avoided: Option<Instruction>,
}

/// Returns the first call with unknown effects, if the vector loop may get by without making any.
pub fn check(analyses: Analyses, blocks: &[Block]) -> Result<Option<Instruction>> {
    let mut screen = Screen { callers: Vec::new(), allowance: limits::INSTRUCTIONS, avoided: None };
    screen.blocks(analyses, blocks, false)?;
    Ok(screen.avoided)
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

/// Whether the lanes cannot make a call, if it has no body to inline.
pub fn is_unknown(analyses: Analyses, call: Instruction) -> bool {
    match CallKind::of(analyses, call) {
        CallKind::FreeWithResult => true,
        CallKind::Other => !is_capture(call) && !is_arithmetic_call(analyses, call),
        _ => false,
    }
}

/// Whether one of some blocks seems to run only under an option, such as `if (verbose)`.
pub fn is_optional(analyses: Analyses, blocks: &[Block], block: Block) -> bool {
    let home = analyses.innermost_loop(block);
    let is_switched = |own: Block| match own.predecessors()[..] {
        [from] if blocks.contains(&from) && analyses.innermost_loop(from) == home => from
            .terminator()
            .branch_condition()
            .is_some_and(|test| seems_fixed(blocks, test, DEPTH)),
        _ => false,
    };
    analyses.dominators(block).take_while(|own| *own != blocks[0]).any(is_switched)
}

fn seems_fixed(blocks: &[Block], value: Value, depth: usize) -> bool {
    value.as_instruction().filter(|each| blocks.contains(&each.block())).is_none_or(|each| {
        depth > 0
            && (each.opcode() == Opcode::Load || each.opcode() != Opcode::Phi && each.is_pure())
            && !is_float(each.ty())
            && each.operands().into_iter().all(|own| seems_fixed(blocks, own, depth - 1))
    })
}

impl Screen {
    /// Looks into callees too, but not at their paths that abort or throw.
    fn blocks(&mut self, analyses: Analyses, blocks: &[Block], are_optional: bool) -> Result<()> {
        use Opcode::*;
        for instruction in blocks.iter().flat_map(|block| block.instructions()) {
            self.allowance =
                self.allowance.checked_sub(1).ok_or(Reason::TooLarge("instructions"))?;
            if instruction.is_volatile_or_atomic() {
                return Err(Reason::VolatileOrAtomic.at(instruction).into());
            }
            if opt_out::covers_instruction(instruction) {
                return Err(Reason::OptedOut.into());
            }
            let is_known = match instruction.opcode() {
                Call | Invoke => {
                    let may_avoid =
                        || are_optional || is_optional(analyses, blocks, instruction.block());
                    self.call(analyses, instruction, may_avoid)?;
                    true
                }
                Br | Switch | Return | Load | Store | Alloca => true,
                _ => instruction.is_pure() && instruction != instruction.block().terminator(),
            };
            // Wider vectors are the author's own. Narrow ones are how small structs are passed.
            let is_wide = |value: Value| {
                value.ty().lanes().is_some() && analyses.function.module().size_of(value.ty()) > 8
            };
            if !is_known || is_wide(instruction.value()) {
                return Err(Obstacle::unsupported(instruction));
            }
        }
        Ok(())
    }

    fn call(
        &mut self,
        analyses: Analyses,
        call: Instruction,
        may_avoid: impl Fn() -> bool,
    ) -> Result<()> {
        let is_ours =
            |callee: Function| is_generated(callee) || callee.name().starts_with("ferrite_");
        if is_capture(call) {
            return Ok(());
        } else if call.callee().is_some_and(is_ours) {
            return Err(Obstacle::AlreadyDone);
        }
        let is_new = |callee: &Function| {
            !self.callers.contains(callee) && self.callers.len() < limits::CALL_DEPTH
        };
        if let Some(callee) = body_of(analyses, call).filter(is_new) {
            let (mut blocks, live) = (callee.blocks(), callee.returning_blocks());
            blocks.retain(|block| live.contains(block));
            self.callers.push(callee);
            self.blocks(analyses.of(callee), &blocks, may_avoid())?;
            self.callers.pop();
        } else if is_unknown(analyses, call) {
            if !is_assignment(call) && !may_avoid() {
                return Err(Obstacle::unsupported(call));
            }
            self.avoided.get_or_insert(call);
        } else if CallKind::of(analyses, call) == CallKind::Other
            && may_change_its_bits(analyses, call)
        {
            return Err(Reason::VectorLibrary(call.callee_description()).at(call).into());
        }
        Ok(())
    }
}
