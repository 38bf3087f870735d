//! A snapshot of LoopInfo, which stays usable while the function's analyses are dropped.

use std::collections::HashMap;

use indexmap::IndexMap;
use llvm_sys::prelude::LLVMMetadataRef;

use super::{Analyses, Block, Instruction, Place, Text, TextSink, Value};

unsafe extern "C" {
    fn ferrite_loop_header(of: Analyses, block: Block) -> Block;
    fn ferrite_parent_loop_header(of: Analyses, header: Block) -> Block;
    fn ferrite_loop_range(of: Analyses, header: Block, ends: &mut [LLVMMetadataRef; 2]);
    fn ferrite_form_lcssa(of: Analyses, header: Block);
    fn ferrite_make_invariant(of: Analyses, header: Block, value: Value) -> bool;
    fn ferrite_unswitch(of: Analyses, header: Block, tests: *const Value, count: usize);
    fn ferrite_mark_parallel(latch: Instruction, header: Block);
    fn ferrite_loop_has_property(of: Analyses, header: Block, name: Text) -> bool;
    fn ferrite_loop_flag(of: Analyses, header: Block, name: Text) -> bool;
    fn ferrite_loop_is_parallel(of: Analyses, header: Block) -> bool;
    fn ferrite_loop_properties(of: Analyses, header: Block, sink: TextSink);
    fn ferrite_set_loop_property(of: Analyses, header: Block, name: Text, value: u32);
}

/// A natural loop, known by its header.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Loop {
    header: Block,
}

impl Loop {
    pub(super) fn at(header: Block) -> Option<Self> {
        (!header.0.is_null()).then_some(Self { header })
    }

    pub fn header(self) -> Block {
        self.header
    }
}

impl Instruction {
    /// On the back edge of a loop that was built last: its iterations are independent.
    pub fn mark_parallel(self, header: Block) {
        assert!(self.block().successors().contains(&header));
        // SAFETY: both are in one function.
        unsafe { ferrite_mark_parallel(self, header) }
    }
}

#[derive(Default)]
pub struct LoopForest {
    innermost: HashMap<Block, Loop>,
    parents: HashMap<Loop, Loop>,
    children: HashMap<Option<Loop>, Vec<Loop>>,
    blocks: IndexMap<Loop, Vec<Block>>,
}

impl LoopForest {
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost.get(&block).copied()
    }

    /// In the order of their first blocks.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Loop> {
        self.blocks.keys().copied()
    }

    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|innermost| innermost.header == block)
    }

    pub fn parent(&self, inner: Loop) -> Option<Loop> {
        self.parents.get(&inner).copied()
    }

    /// The loops directly inside a loop, or the outermost ones, in the function's block order.
    pub fn children(&self, parent: Option<Loop>) -> &[Loop] {
        self.children.get(&parent).map_or(&[], Vec::as_slice)
    }

    /// All blocks of a loop, those of inner loops included.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        &self.blocks[&of]
    }

    /// The edges that leave a loop.
    pub fn exits(&self, of: Loop) -> impl Iterator<Item = (Block, Block)> {
        let edges = |&from: &Block| from.successors().into_iter().map(move |to| (from, to));
        self.blocks(of).iter().flat_map(edges).filter(move |&(_, to)| !self.contains(of, to))
    }

    /// The loops around a block, from the innermost outwards.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost(block), |&inner| self.parent(inner))
    }

    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        self.around(block).any(|candidate| candidate == outer)
    }

    /// Whether one of two loops is the other, or lies in it.
    pub fn are_nested(&self, a: Loop, b: Loop) -> bool {
        self.contains(a, b.header()) || self.contains(b, a.header())
    }
}

impl Analyses {
    pub fn loops(self) -> LoopForest {
        let mut forest = LoopForest::default();
        let blocks = self.function.blocks();
        for &block in &blocks {
            let Some(innermost) = self.innermost_loop(block) else { continue };
            forest.innermost.insert(block, innermost);
            if innermost.header == block {
                // SAFETY: the block is a loop's header.
                let parent = Loop::at(unsafe { ferrite_parent_loop_header(self, block) });
                forest.parents.extend(parent.map(|parent| (innermost, parent)));
                forest.children.entry(parent).or_default().push(innermost);
            }
        }
        for block in blocks {
            for outer in forest.around(block).collect::<Vec<_>>() {
                forest.blocks.entry(outer).or_default().push(block);
            }
        }
        forest
    }

    pub fn innermost_loop(self, block: Block) -> Option<Loop> {
        // SAFETY: LoopInfo answers for any block.
        Loop::at(unsafe { ferrite_loop_header(self, block) })
    }

    pub fn heads_loop(self, block: Block) -> bool {
        self.innermost_loop(block).is_some_and(|innermost| innermost.header == block)
    }

    pub fn form_lcssa(self, of: Loop) {
        assert_eq!(self.innermost_loop(of.header), Some(of));
        // SAFETY: the loop still exists.
        unsafe { ferrite_form_lcssa(self, of.header) }
    }

    /// Moves a value's computation before a loop, and returns whether that was safe.
    pub fn make_invariant(self, of: Loop, value: Value) -> bool {
        assert_eq!(self.innermost_loop(of.header), Some(of));
        // SAFETY: the loop still exists.
        unsafe { ferrite_make_invariant(self, of.header, value) }
    }

    /// Makes a copy of a loop, which runs where all the tests fail.
    pub fn unswitch(self, of: Loop, tests: &[Value]) {
        assert!(!tests.is_empty() && tests.iter().all(|&test| self.make_invariant(of, test)));
        // SAFETY: the loop now has a preheader, and `Value` is transparent.
        unsafe { ferrite_unswitch(self, of.header, tests.as_ptr(), tests.len()) };
        self.forget();
    }

    /// Where a loop starts and ends in the source.
    pub fn loop_range(self, of: Loop) -> [Place; 2] {
        assert_eq!(self.innermost_loop(of.header), Some(of));
        let mut ends = [std::ptr::null_mut(); 2];
        // SAFETY: the loop still exists.
        unsafe { ferrite_loop_range(self, of.header, &mut ends) };
        ends.map(|location| Place { block: of.header, location })
    }

    /// Whether the loop's `llvm.loop` metadata has an entry of this name.
    pub fn loop_has_property(self, of: Loop, name: &str) -> bool {
        assert_eq!(self.innermost_loop(of.header), Some(of));
        // SAFETY: the loop still exists.
        unsafe { ferrite_loop_has_property(self, of.header, Text::new(name)) }
    }

    /// Whether it has one that is true.
    pub fn loop_flag(self, of: Loop, name: &str) -> bool {
        assert_eq!(self.innermost_loop(of.header), Some(of));
        // SAFETY: the loop still exists.
        unsafe { ferrite_loop_flag(self, of.header, Text::new(name)) }
    }

    /// Whether a pragma says of all its accesses that they may run in vectors.
    pub fn is_annotated_parallel(self, of: Loop) -> bool {
        assert_eq!(self.innermost_loop(of.header), Some(of));
        // SAFETY: the loop still exists.
        unsafe { ferrite_loop_is_parallel(self, of.header) }
    }

    /// The names of all such entries.
    pub fn loop_properties(self, of: Loop) -> Vec<String> {
        assert_eq!(self.innermost_loop(of.header), Some(of));
        // SAFETY: the loop still exists.
        TextSink::collect(|sink| unsafe { ferrite_loop_properties(self, of.header, sink) })
    }

    pub fn set_loop_property(self, of: Loop, name: &str, value: u32) {
        assert_eq!(self.innermost_loop(of.header), Some(of));
        // SAFETY: the loop still exists.
        unsafe { ferrite_set_loop_property(self, of.header, Text::new(name), value) }
    }
}
