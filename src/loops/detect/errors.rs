//! Error blocks: the ways out of a nest that end in `abort`, a `throw` or a panic.
//!
//! The model assumes that none is taken, and the program checks that. So a wrong guess here costs
//! speed, and never correctness.

use crate::llvm::{Block, Loop, LoopForest, Opcode};
use crate::loops::limits;

pub fn error_blocks(forest: &LoopForest, source: Loop) -> Vec<Block> {
    let exits: Vec<(Block, Block)> = forest.exits(source).collect();
    let mut errors: Vec<Block> = Vec::new();
    for &(_, to) in &exits {
        if !errors.contains(&to) && is_doomed(to) {
            errors.push(to);
        }
    }
    // A program may well call `exit` after its last loop.
    if exits.iter().all(|(_, to)| errors.contains(to)) {
        let is_latch = |from: Block| from.successors().contains(&source.header());
        let own = exits.iter().filter(|(from, _)| forest.innermost(*from) == Some(source));
        let usual = own.min_by_key(|(from, _)| (!is_latch(*from), *from != source.header()));
        errors.retain(|error| usual.is_none_or(|(_, to)| to != error));
    }
    errors
}

/// Whether every path from a block ends in `unreachable`, unless it unwinds.
fn is_doomed(start: Block) -> bool {
    let (mut reached, mut next) = (vec![start], 0);
    while let Some(&block) = reached.get(next) {
        next += 1;
        let successors = match block.terminator().opcode() {
            _ if next > limits::ERROR_BLOCKS => return false,
            Opcode::Unreachable => Vec::new(),
            Opcode::Br | Opcode::Switch => block.successors(),
            Opcode::Invoke => block.successors()[..1].to_vec(),
            _ => return false,
        };
        for successor in successors {
            if !reached.contains(&successor) {
                reached.push(successor);
            }
        }
    }
    reached.iter().any(|block| block.terminator().opcode() == Opcode::Unreachable)
}
