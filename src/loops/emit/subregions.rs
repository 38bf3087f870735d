//! Copies a subregion's blocks into the new version.

use std::collections::{HashMap, HashSet};

use super::frame::Frame;
use crate::contraction;
use crate::exceptions::{Raises, is_float, raises};
use crate::llvm::{Block, Builder, Instruction, NOT_UNROLLED, Opcode, Type, Value};
use crate::loops::arms;
use crate::loops::frontend::Enclosed;

/// Continues after the copy, and returns the struct of its outputs.
pub fn copy(frame: &Frame, enclosed: &Enclosed, inputs: &[Value], fuses: bool) -> Value {
    let builder = frame.builder();
    let may_raise = enclosed.copied.iter().any(|&each| raises(each) != Raises::Never);
    let inputs = if may_raise { anchored(frame, inputs, is_float) } else { inputs.to_vec() };
    let (subregion, before) = (&enclosed.subregion, builder.block());
    let blocks: HashMap<Block, Block> =
        subregion.blocks.iter().map(|&block| (block, builder.new_block("copy"))).collect();
    let (after, error) = (builder.new_block("copied"), builder.new_block("error"));
    builder.jump(blocks[&subregion.blocks[0]]);
    builder.move_to(error);
    builder.unreachable();

    let mut copies: HashMap<Value, Value> = enclosed.inputs.iter().copied().zip(inputs).collect();
    for target in subregion.blocks.iter().flat_map(|block| block.successors()) {
        let copy =
            if target == subregion.exit { after } else { *blocks.get(&target).unwrap_or(&error) };
        copies.insert(target.value(), copy.value());
    }
    let (mut anchors, mut started) = (HashSet::new(), HashSet::new());
    let mut phis: Vec<(Instruction, Instruction)> = Vec::new();
    for instruction in enclosed.copied.iter().copied().chain(enclosed.merged_phis()) {
        let is_merged = !subregion.contains(instruction);
        builder.move_to(if is_merged { after } else { blocks[&instruction.block()] });
        let copy = if instruction.opcode() == Opcode::Phi {
            phis.push((instruction, builder.phi(instruction.ty(), &[])));
            phis[phis.len() - 1].1.value()
        } else {
            let mut operands: Vec<Value> = instruction
                .operands()
                .into_iter()
                .map(|each| *copies.get(&each).unwrap_or(&each))
                .collect();
            if instruction.block() != subregion.blocks[0]
                && raises(instruction) != Raises::Never
                && anchors.insert(instruction.block())
            {
                // Its branch must stay one.
                builder.side_effect();
            }
            if enclosed.hoistable.contains(&instruction) {
                operands = anchored(frame, &operands, |_| true);
            }
            copy_instruction(builder, instruction, instruction.ty(), &operands, fuses)
        };
        // Unrolled, its guarded steps could be hoisted out of a loop around it.
        let block = instruction.block();
        started.insert(block);
        let repeats = |to: &Block| enclosed.rolled.contains(to) && started.contains(to);
        if instruction == block.terminator() && block.successors().iter().any(repeats) {
            builder.describe_loop(copy.as_instruction().expect("it is a branch"), &[NOT_UNROLLED]);
        }
        // A phi of the exit may be an input too, if the exit is the header of the loop around.
        if !is_merged {
            copies.insert(instruction.value(), copy);
        }
    }

    for &(phi, copy) in &phis {
        let mut needs_start = subregion.contains(phi) && phi.block() == subregion.blocks[0];
        for (value, from) in phi.incoming() {
            let from = blocks
                .get(&from)
                .copied()
                .or_else(|| std::mem::take(&mut needs_start).then_some(before));
            from.into_iter()
                .for_each(|from| copy.add_incoming(*copies.get(&value).unwrap_or(&value), from));
        }
    }
    builder.move_to(after);
    let copy_of = |output: Instruction| match phis.iter().find(|(phi, _)| *phi == output) {
        Some((_, copy)) => copy.value(),
        None => copies[&output.value()],
    };
    let outputs = enclosed.outputs.iter().map(|&output| copy_of(output)).enumerate();
    let all = outputs.fold(enclosed.ty.zero(), |all, (at, own)| builder.with_field(all, at, own));
    subregion.blocks.iter().for_each(|block| confine_arms(frame, blocks[block]));
    all
}

/// Keeps silent what LLVM has already taken out of a test.
fn confine_arms(frame: &Frame, block: Block) {
    let (condition, targets) = (block.terminator().branch_condition(), block.successors());
    let test_for =
        |to| condition.filter(|_| targets[0] != targets[1]).map(|test| (test, to == targets[0]));
    let in_later = |_, later: Block, _| {
        let test = (later.predecessors() == [block]).then(|| test_for(later)).flatten();
        test.map(arms::implied).unwrap_or_default()
    };
    let tests = arms::sink(block, test_for, in_later);
    frame.speculation.confine(block, &tests);
}

/// Makes the numbers depend on a volatile load. Otherwise LLVM could hoist or vectorize operations
/// that the subregion performs only under a test, and they would raise exceptions of their own.
fn anchored(frame: &Frame, inputs: &[Value], is_number: fn(Type) -> bool) -> Vec<Value> {
    let builder = frame.builder();
    let always = builder.pinned(builder.boolean(true));
    let anchor = |&input: &Value| match is_number(input.ty()) && !input.is_constant() {
        // With a constant, LLVM would move an operation into the arms.
        true => builder.select(always, input, frame.speculation.opaque(builder, input.ty().zero())),
        false => input,
    };
    inputs.iter().map(anchor).collect()
}

/// A copy of an instruction that gives the same bits. `fuses` says that the target has a fused
/// multiply-add.
pub fn copy_instruction(
    builder: &Builder,
    instruction: Instruction,
    ty: Type,
    operands: &[Value],
    fuses: bool,
) -> Value {
    // LLVM folds `fmuladd` of two constants unfused, and new loops can make operands constant.
    if fuses && contraction::is_multiply_add(instruction) {
        builder.intrinsic("llvm.fma", ty, operands)
    } else {
        builder.copy(instruction, ty, operands)
    }
}
