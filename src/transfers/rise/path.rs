//! The way into a block from an earlier one that is sure to lead there, exactly once.

use std::collections::HashSet;

use crate::llvm::{Block, Instruction, Loop, Opcode, Value};
use crate::transfers::host::Host;
use crate::transfers::offload::Kind;
use crate::transfers::rejection::{Cause, Stop};

pub struct Path {
    /// The earlier block's terminator.
    pub branch: Instruction,
    /// The way that it has to go, if only one of its two is sure.
    pub outcome: Option<bool>,
    /// All that may run in between, and the outermost loops there.
    pub blocks: Vec<Block>,
    pub loops: Vec<Loop>,
}

pub fn into(host: &Host, goal: Block) -> Result<Path, Stop> {
    let (analyses, forest) = (host.analyses, host.forest(goal.function()));
    let own = forest.innermost(goal);
    if forest.headed_by(goal).is_some() {
        return Err(Cause::TopOfLoop.at(goal.terminator()));
    }
    let mut dominators = std::iter::successors(analyses.immediate_dominator(goal), |&block| {
        analyses.immediate_dominator(block)
    });
    let from = dominators
        .find(|&block| forest.innermost(block) == own)
        .ok_or(Cause::Start.at(goal.start()))?;
    let (branch, successors) = (from.terminator(), from.successors());

    // What follows a launch under a branch is its fallback, and no work to count on.
    let tested =
        branch.branch_condition().and_then(Value::as_instruction).map(Instruction::operands);
    let mut results = tested.into_iter().flatten().filter_map(Value::as_instruction);
    if let Some(launch) = results.find(|&call| Kind::of(call) == Some(Kind::Launch)) {
        return Err(Cause::Launch.at(launch));
    }

    let between = |starts: &[Block]| {
        let (mut seen, mut blocks, mut pending) =
            (HashSet::from([goal]), Vec::new(), starts.to_vec());
        while let Some(block) = pending.pop() {
            if !seen.insert(block) {
                continue;
            }
            let onwards = block.successors();
            let strays = block == from
                || own.is_some_and(|own| own.header() == block || !forest.contains(own, block));
            let may_spin = forest.headed_by(block).is_some_and(|each| !host.surely_ends(each));
            let ends = onwards.is_empty() || block.is_landing_pad() || !host.afford(1);
            if strays || may_spin || ends {
                return None;
            }
            blocks.push(block);
            pending.extend(onwards);
        }
        Some(blocks)
    };
    let one_way = |way: usize| {
        branch.branch_condition()?;
        Some((Some(way == 0), between(&successors[way..=way])?))
    };
    let (outcome, blocks) = between(&successors)
        .map(|blocks| (None, blocks))
        .or_else(|| one_way(0))
        .or_else(|| one_way(1))
        .filter(|_| matches!(branch.opcode(), Opcode::Br | Opcode::Switch))
        .ok_or(Cause::MayNotReach.at(branch))?;
    let loops = blocks.iter().filter_map(|&block| forest.headed_by(block));
    let loops = loops.filter(|&each| forest.parent(each) == own).collect();
    Ok(Path { branch, outcome, blocks, loops })
}
