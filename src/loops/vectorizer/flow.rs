//! The control flow of an iteration, as a tree in which each block is known by its position.
//!
//! A block's parent is its nearest dominator that is in no other loop. Blocks are in the tree's
//! preorder, and only back edges lead to an earlier one. So a loop is its header's subtree, and all
//! of a subtree can be skipped if its root does not run. Paths to errors are left out.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::obstacle::{Obstacle, Result};
use crate::llvm::{Analyses, Block, Instruction, Opcode, Value};
use crate::loops::limits;
use crate::loops::rejection::Reason;

pub struct Flow {
    pub blocks: Vec<Block>,
    positions: FxHashMap<Block, usize>,
    pub parents: Vec<usize>,
    ends: Vec<usize>,
    /// Each once.
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// The header of the innermost loop around each block.
    pub loops: Vec<Option<usize>>,
    /// Whether a block runs whenever its parent does.
    pub is_certain: Vec<bool>,
}

impl Flow {
    pub fn of(analyses: Analyses) -> Result<Self> {
        let (function, forest) = (analyses.function, analyses.loops());
        let live = function.returning_blocks();
        if !live.contains(&function.entry()) {
            return Err(Obstacle::Uncountable);
        } else if live.len() > limits::BLOCKS {
            return Err(Reason::TooLarge("branches").into());
        }
        let mut children = FxHashMap::<Block, Vec<Block>>::default();
        for block in postorder(function.entry(), &live) {
            let is_around = |above: &Block| {
                forest.innermost(*above).is_none_or(|own| forest.contains(own, block))
            };
            if let Some(parent) = analyses.dominators(block).skip(1).find(is_around) {
                children.entry(parent).or_default().push(block);
            }
        }
        let (mut blocks, mut parents, mut pending) =
            (Vec::new(), Vec::new(), vec![(function.entry(), 0)]);
        while let Some((block, parent)) = pending.pop() {
            pending.extend(
                children.remove(&block).into_iter().flatten().map(|each| (each, blocks.len())),
            );
            blocks.push(block);
            parents.push(parent);
        }
        let positions: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let placed = |all: Vec<Block>| -> Vec<usize> {
            all.iter().filter_map(|each| positions.get(each).copied()).sorted().dedup().collect()
        };
        let mut ends = Vec::from_iter(1..=blocks.len());
        (1..blocks.len()).rev().for_each(|at| ends[parents[at]] = ends[parents[at]].max(ends[at]));
        let header = |block: &Block| forest.innermost(*block).map(|own| positions[&own.header()]);
        let mut flow = Self {
            successors: blocks.iter().map(|block| placed(block.successors())).collect(),
            predecessors: blocks.iter().map(|block| placed(block.predecessors())).collect(),
            loops: blocks.iter().map(header).collect(),
            is_certain: Vec::new(),
            blocks,
            positions,
            parents,
            ends,
        };
        flow.is_certain = (0..flow.blocks.len()).map(|at| flow.is_never_passed(at)).collect();
        let is_back_edge =
            |from: usize, to: usize| flow.is_header(to) && flow.subtree(to).contains(&from);
        let is_reducible =
            flow.edges(0..flow.blocks.len()).all(|(from, to)| to > from || is_back_edge(from, to));
        if is_reducible { Ok(flow) } else { Err(Reason::Irreducible.into()) }
    }

    fn is_never_passed(&self, at: usize) -> bool {
        let parent = self.parents[at];
        self.edges(parent..at).all(|(_, to)| (parent + 1..=at).contains(&to))
    }

    pub fn edges(&self, from: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        from.flat_map(|from| self.successors[from].iter().map(move |&to| (from, to)))
    }

    pub fn position(&self, block: Block) -> usize {
        self.positions[&block]
    }

    pub fn find(&self, block: Block) -> Option<usize> {
        self.positions.get(&block).copied()
    }

    pub fn subtree(&self, root: usize) -> Range<usize> {
        root..self.ends[root]
    }

    pub fn children(&self, parent: usize) -> Vec<usize> {
        let below = |at: usize| Some(at).filter(|&at| at < self.ends[parent]);
        std::iter::successors(below(parent + 1), |&at| below(self.ends[at])).collect()
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }

    /// Whether a block, or one that dominates it, may be skipped.
    pub fn is_conditional(&self, at: usize) -> bool {
        std::iter::successors(Some(at), |&own| (own > 0).then(|| self.parents[own]))
            .any(|own| !self.is_certain[own])
    }

    pub fn is_header(&self, at: usize) -> bool {
        self.loops[at] == Some(at)
    }

    pub fn headers(&self) -> impl Iterator<Item = usize> {
        (0..self.blocks.len()).filter(|&at| self.is_header(at))
    }

    /// Whether a loop has none inside.
    pub fn is_leaf(&self, header: usize) -> bool {
        !self.subtree(header).skip(1).any(|at| self.is_header(at))
    }

    /// The headers of the loops around a block, from the innermost.
    pub fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.loops[at], |&header| self.loops[self.parents[header]])
    }

    /// The edges that leave a loop.
    pub fn exits(&self, header: usize) -> impl Iterator<Item = (usize, usize)> {
        self.edges(self.subtree(header)).filter(move |&(_, to)| to >= self.ends[header])
    }

    /// Whether a block is in no inner loop, and no such loop leads to it.
    pub fn is_outermost(&self, at: usize) -> bool {
        self.loops[at].is_none()
            && self.predecessors[at].iter().all(|&from| self.loops[from].is_none())
    }

    /// Whether each iteration runs a block once.
    pub fn is_always_run(&self, at: usize) -> bool {
        at == 0
            || self.is_certain[at]
                && self.loops[at].is_none()
                && self.is_always_run(self.parents[at])
    }

    /// Whether a block runs in each iteration of a loop that is not left before it.
    pub fn dominates_latch(&self, header: usize, at: usize) -> bool {
        let latch = self.predecessors[header].last().expect("a loop has a latch");
        self.loops[at] == Some(header) && self.subtree(at).contains(latch)
    }

    /// What a block branches on, if it has a choice.
    pub fn tested(&self, at: usize) -> Option<Value> {
        let end = self.blocks[at].terminator();
        (self.successors[at].len() > 1).then(|| end.branch_condition().unwrap_or(end.operand(0)))
    }

    /// The test of a conditional branch, with the outcome that takes an edge.
    pub fn test_for(&self, from: usize, to: usize) -> Option<(Value, bool)> {
        let test = self.blocks[from].terminator().branch_condition()?;
        Some((test, self.blocks[from].successors()[0] == self.blocks[to]))
    }

    pub fn has_error_edge(&self, at: usize) -> bool {
        let is_error = |to: &Block| {
            !self.positions.contains_key(to) && to.start().opcode() != Opcode::Unreachable
        };
        self.blocks[at].successors().iter().any(is_error)
    }

    /// The test that leads to an error, with the outcome that avoids it.
    pub fn error_test(&self, at: usize) -> Option<(Value, bool)> {
        self.has_error_edge(at).then(|| self.test_for(at, self.successors[at][0]))?
    }
}

fn postorder(entry: Block, live: &FxHashSet<Block>) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([entry]));
    let mut stack = vec![(entry, entry.successors())];
    while let Some((block, successors)) = stack.last_mut() {
        match successors.pop() {
            Some(next) if live.contains(&next) && seen.insert(next) => {
                stack.push((next, next.successors()))
            }
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order
}
