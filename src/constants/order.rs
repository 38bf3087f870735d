//! An order of blocks in which a loop settles before anything after it is looked at.

use rustc_hash::FxHashSet;

use crate::llvm::{Analyses, Block};

/// A reverse post-order of the reachable blocks that keeps each loop together.
pub fn blocks(analyses: Analyses) -> Vec<Block> {
    let forest = analyses.loops();
    // What is visited first ends up last, so a header's list ends with the exits of its loop.
    let to_visit = |block: Block| {
        let mut next = block.successors();
        if let Some(own) = forest.headed_by(block) {
            next.extend(forest.exits(own).map(|(_, to)| to));
        }
        (block, next)
    };
    let entry = analyses.function.entry();
    let (mut order, mut seen, mut stack) =
        (Vec::new(), FxHashSet::from_iter([entry]), vec![to_visit(entry)]);
    while let Some((block, next)) = stack.last_mut() {
        match next.pop() {
            Some(to) if seen.insert(to) => stack.push(to_visit(to)),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
