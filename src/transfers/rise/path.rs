//! The paths into a block from earlier blocks that are sure to reach it exactly once.

use std::collections::HashSet;

use crate::llvm::{Block, Instruction, Loop, Opcode, Predicate};
use crate::transfers::host::Host;
use crate::transfers::libomptarget::OffloadKind;
use crate::transfers::limits;
use crate::transfers::rejection::{Cause, Stop};

pub struct Path {
    /// The earlier block's terminator.
    pub branch: Instruction,
    /// The outcome that the branch must have, if only one of its two is sure to reach the block.
    pub outcome: Option<bool>,
    /// All that may run in between, and the outermost loops there.
    pub blocks: Vec<Block>,
    pub loops: Vec<Loop>,
}

/// The best comes first: all that lies between the block and its dominator. The others cover only
/// some runs. In the rest, the transfer is issued later.
pub fn all_into(host: &Host, goal: Block) -> Vec<Result<Path, Stop>> {
    let forest = host.forest(goal.function());
    if forest.headed_by(goal).is_some() {
        return vec![Err(Cause::TopOfLoop.at(goal.terminator()))];
    }
    let own = forest.innermost(goal);
    let dominators = |block| host.analyses.dominators(block);
    let beside = |block| dominators(block).find(|&block| forest.innermost(block) == own);
    let Some(dominator) = host.analyses.immediate_dominator(goal).and_then(beside) else {
        return vec![Err(Cause::Start.at(goal.start()))];
    };
    let is_fallback = |block: Block| {
        dominators(block).take_while(|&above| above != dominator).any(starts_fallback)
    };
    let follows_loop =
        |&from: &Block| dominators(from).take(2).any(|block| forest.innermost(block) != own);
    let after_loops = goal.predecessors().into_iter().filter(follows_loop).filter_map(beside);
    let others = after_loops.filter(|&from| from != dominator && !is_fallback(from));

    let branch = dominator.terminator();
    if let Some(launch) = [true, false].into_iter().find_map(|way| failed_launch(branch, way)) {
        // This branch guards the launch's host fallback, which rarely runs and so does not count as
        // work.
        let partial = others.flat_map(|from| ways(host, from, goal));
        return [Err(Cause::Launch.at(launch))].into_iter().chain(partial.map(Ok)).collect();
    }
    let whole = path(host, dominator, None, goal).ok_or(Cause::MayNotReach.at(branch));
    let partial = others
        .flat_map(|from| ways(host, from, goal))
        .chain([true, false].into_iter().filter_map(|way| path(host, dominator, Some(way), goal)));
    // A block that only one side of a branch leads to has nothing to avoid.
    let is_guarded = whole.is_err() && goal.predecessors().len() == 1;
    let mut all: Vec<_> = [whole].into_iter().chain(partial.map(Ok)).collect();
    all.rotate_left(usize::from(is_guarded));
    all
}

fn ways(host: &Host, from: Block, goal: Block) -> impl Iterator<Item = Path> {
    [None, Some(true), Some(false)]
        .into_iter()
        .filter_map(move |outcome| path(host, from, outcome, goal))
}

/// The launch that must have failed, for a branch to go one way.
fn failed_launch(branch: Instruction, way: bool) -> Option<Instruction> {
    let mut pending = vec![branch.branch_condition()?];
    for _ in 0..limits::ORIGINS {
        let Some(test) = pending.pop()?.as_instruction() else { continue };
        let operands = test.operands();
        let is_constant = |index: usize, truth: bool| {
            operands[index].as_integer().is_some_and(|n| (n != 0) == truth)
        };
        match (test.opcode(), way) {
            (Opcode::And, true) | (Opcode::Or, false) => pending.extend(operands),
            (Opcode::Select, true) if is_constant(2, false) => pending.extend(&operands[..2]),
            (Opcode::Select, false) if is_constant(1, true) => {
                pending.extend([operands[0], operands[2]])
            }
            _ => {
                let status = test
                    .comparison()
                    .filter(|&(_, predicate, _)| (predicate == Predicate::Equal) != way);
                let launch = status.and_then(|(status, ..)| status.as_instruction());
                if launch.is_some_and(|call| OffloadKind::of(call) == Some(OffloadKind::Launch)) {
                    return launch;
                }
            }
        }
    }
    None
}

/// Whether a block runs only after a launch has failed.
fn starts_fallback(block: Block) -> bool {
    let [from] = block.predecessors()[..] else { return false };
    failed_launch(from.terminator(), from.successors()[0] == block).is_some()
}

fn path(host: &Host, from: Block, outcome: Option<bool>, goal: Block) -> Option<Path> {
    let (forest, branch) = (host.forest(goal.function()), from.terminator());
    let own = forest.innermost(goal);
    let mut pending = match outcome {
        None => {
            matches!(branch.opcode(), Opcode::Br | Opcode::Switch).then(|| from.successors())?
        }
        Some(way) => {
            branch.branch_condition().map(|_| vec![from.successors()[usize::from(!way)]])?
        }
    };
    let (mut seen, mut blocks) = (HashSet::from([goal]), Vec::new());
    while let Some(block) = pending.pop() {
        if !seen.insert(block) {
            continue;
        }
        let onwards = block.successors();
        let strays = block == from
            || own.is_some_and(|own| own.header() == block || !forest.contains(own, block));
        let may_spin = forest.headed_by(block).is_some_and(|each| !host.surely_ends(each));
        if strays || may_spin || onwards.is_empty() || block.is_landing_pad() || !host.afford(1) {
            return None;
        }
        blocks.push(block);
        pending.extend(onwards);
    }
    let loops = blocks.iter().filter_map(|&block| forest.headed_by(block));
    let loops = loops.filter(|&each| forest.parent(each) == own).collect();
    Some(Path { branch, outcome, blocks, loops })
}
