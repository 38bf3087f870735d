//! Presumes that a branch on data always leads to the inner loops that it may skip.
//!
//! ```text
//! for (j...) for (k...)                 becomes    for (j...) for (k...) if (b[j][k] == 0) goto original;
//!   if (b[j][k] != 0)                              for (j...) for (k...)
//!     for (i...) c[j][i] += ...;                     for (i...) c[j][i] += ...;
//! ```
//!
//! The model has the test as a statement of its own, which no schedule runs. If it reads nothing that
//! the nest has written by then, all its instances can run first, as a check.

use crate::llvm::{Analyses, Block, Instruction, LoopForest};

#[derive(Clone)]
pub struct Presumption {
    pub branch: Instruction,
    pub outcome: bool,
    /// Those that the source runs only then.
    pub blocks: Vec<Block>,
}

impl Presumption {
    /// `None` unless one arm has loops, those are innermost, and both arms meet again.
    pub fn of(analyses: Analyses, forest: &LoopForest, branch: Instruction) -> Option<Self> {
        let (from, around) = (branch.block(), forest.innermost(branch.block())?);
        let [yes, no] = from.successors()[..] else { return None };
        branch.branch_condition()?;
        let arm = |start: Block| {
            let is_own = |block: Block| analyses.block_dominates(start, block);
            let is_private = start.predecessors().into_iter().all(|own| own == from || is_own(own));
            let blocks = forest.blocks(around).iter().copied();
            Vec::from_iter(
                blocks.filter(|&own| is_private && start != around.header() && is_own(own)),
            )
        };
        let (arms, mut ends) = ([yes, no].map(arm), Vec::new());
        for (start, blocks) in [yes, no].into_iter().zip(&arms) {
            let next = blocks.iter().flat_map(|own| own.successors()).chain([start]);
            ends.extend(next.filter(|own| !blocks.contains(own)));
        }
        let loops = arms
            .each_ref()
            .map(|own| Vec::from_iter(own.iter().filter_map(|&at| forest.headed_by(at))));
        let outcome = !loops[0].is_empty();
        let is_flat = loops.iter().flatten().all(|&own| forest.children(Some(own)).is_empty());
        let meet = ends.iter().all(|&end| end == ends[0] && forest.contains(around, end));
        (outcome == loops[1].is_empty() && is_flat && meet).then(|| Self {
            branch,
            outcome,
            blocks: arms[usize::from(!outcome)].clone(),
        })
    }
}
