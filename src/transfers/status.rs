//! The branch on a launch's status, which leads to the host's version of the kernel if it fails.

use crate::llvm::{Analyses, Block, Instruction, Opcode, Predicate, Value};

/// The operations between a launch's status and a branch that are looked through.
const DEEPEST_TEST: usize = 4;

/// The block that only the failure of a launch leads to.
pub fn fallback(analyses: Analyses, launch: Instruction) -> Option<Block> {
    let branch = launch.block().terminator();
    let onwards = after_success(branch, launch)?;
    let mut ways = branch.block().successors().into_iter();
    ways.find(|&way| {
        way != onwards
            && way
                .predecessors()
                .into_iter()
                .all(|from| from == launch.block() || analyses.block_dominates(way, from))
    })
}

/// Where a branch goes if the launch succeeds, if that decides it.
pub fn after_success(branch: Instruction, launch: Instruction) -> Option<Block> {
    let holds = on_success(branch.branch_condition()?, launch, 0)?;
    Some(branch.block().successors()[usize::from(!holds)])
}

/// LLVM merges the test of the status with the first test of the host's version.
fn on_success(condition: Value, launch: Instruction, depth: usize) -> Option<bool> {
    let Some(test) = condition.as_instruction() else { return Some(condition.as_integer()? != 0) };
    let operand = |index| {
        (depth < DEEPEST_TEST).then(|| on_success(test.operand(index), launch, depth + 1))?
    };
    match test.opcode() {
        Opcode::And => [operand(0), operand(1)].contains(&Some(false)).then_some(false),
        Opcode::Or => [operand(0), operand(1)].contains(&Some(true)).then_some(true),
        Opcode::Select => match operand(0) {
            Some(holds) => operand(if holds { 1 } else { 2 }),
            None => operand(1).filter(|&both| operand(2) == Some(both)),
        },
        _ => match test
            .comparison()
            .filter(|&(status, _, other)| {
                status == launch.value() && other.as_integer() == Some(0)
            })?
            .1
        {
            Predicate::Equal => Some(true),
            Predicate::NotEqual => Some(false),
            Predicate::Less { .. } => None,
        },
    }
}
