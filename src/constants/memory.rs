//! What all slots hold at one point of the program.
//!
//! It is a binary tree over their addresses, whose unchanged parts are shared between points. So a
//! write costs the tree's depth, and a merge costs what differs, however large the slots are.

use std::ops::Range;
use std::rc::Rc;

use super::contents::{Contents, Piece};
use super::limits::{self, Budget};
use crate::llvm::Module;

#[derive(Clone)]
pub struct SlotMemory {
    root: TreeNode,
    bytes: i64,
}

#[derive(Clone)]
struct TreeNode {
    /// These apply to all nodes below as well.
    typed_clobbers: u64,
    shape: Shape,
}

#[derive(Clone)]
enum Shape {
    Whole(Contents),
    Halves(Rc<[TreeNode; 2]>),
}

fn halves_of(span: &Range<i64>) -> [Range<i64>; 2] {
    let middle = span.start.midpoint(span.end);
    [span.start..middle, middle..span.end]
}

fn meets(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start < b.end && b.start < a.end
}

impl SlotMemory {
    pub fn undefined(bytes: i64) -> Self {
        Self {
            root: TreeNode::whole(Contents::Undefined),
            bytes: (bytes as u64).next_power_of_two() as i64,
        }
    }

    pub fn write(&mut self, bytes: Range<i64>, contents: Contents) {
        self.root.update(0..self.bytes, &bytes, &|node| *node = TreeNode::whole(contents));
    }

    pub fn add_typed_clobber(&mut self, bytes: Range<i64>, typed_clobbers: u64) {
        self.root.update(0..self.bytes, &bytes, &|node| node.typed_clobbers |= typed_clobbers);
    }

    /// The same, with all other bytes undefined.
    pub fn only(&self, bytes: Range<i64>) -> Self {
        let mut part = self.clone();
        part.write(0..bytes.start, Contents::Undefined);
        part.write(bytes.end..self.bytes, Contents::Undefined);
        part
    }

    /// In the order of their addresses. `None` if there are more than `most`.
    pub fn pieces(&self, bytes: Range<i64>, most: usize) -> Option<Vec<Piece>> {
        let (mut pieces, mut pending) = (Vec::new(), vec![(&self.root, 0..self.bytes, 0)]);
        while let Some((node, span, above)) = pending.pop() {
            let typed_clobbers = above | node.typed_clobbers;
            match &node.shape {
                &Shape::Whole(contents) => {
                    let (start, end) = (span.start.max(bytes.start), span.end.min(bytes.end));
                    (pieces.len() < most)
                        .then(|| pieces.push(Piece { start, end, contents, typed_clobbers }))?;
                }
                Shape::Halves(halves) => {
                    let wanted =
                        halves.iter().zip(halves_of(&span)).filter(|(_, half)| meets(half, &bytes));
                    pending.extend(wanted.rev().map(|(node, half)| (node, half, typed_clobbers)));
                }
            }
        }
        Some(pieces)
    }

    /// Keeps what `other` agrees with. Returns whether anything was lost, or newly defined.
    pub fn merge(&mut self, other: &Self, module: Module, budget: &Budget) -> bool {
        let merged = Merger { module, budget }.merge(&self.root, &other.root, 0..self.bytes);
        merged.map(|root| self.root = root).is_some()
    }

    /// Merges neighbours first, since they differ least.
    pub fn merged(all: &[Self], module: Module, budget: &Budget) -> Self {
        let [only] = all else {
            let (left, right) = all.split_at(all.len() / 2);
            let mut merged = Self::merged(left, module, budget);
            merged.merge(&Self::merged(right, module, budget), module, budget);
            return merged;
        };
        only.clone()
    }
}

impl TreeNode {
    fn whole(contents: Contents) -> Self {
        Self { typed_clobbers: 0, shape: Shape::Whole(contents) }
    }

    /// Its two halves, with its own typed clobbers pushed down.
    fn halves(&self) -> [Self; 2] {
        let halves = match &self.shape {
            Shape::Whole(contents) => [Self::whole(*contents), Self::whole(*contents)],
            Shape::Halves(halves) => (**halves).clone(),
        };
        halves
            .map(|half| Self { typed_clobbers: half.typed_clobbers | self.typed_clobbers, ..half })
    }

    /// Changes the largest nodes that lie inside `bytes`.
    fn update(&mut self, span: Range<i64>, bytes: &Range<i64>, change: &impl Fn(&mut Self)) {
        if bytes.is_empty() || !meets(&span, bytes) {
            return;
        }
        if bytes.start <= span.start && span.end <= bytes.end {
            return change(self);
        }
        if self.typed_clobbers != 0 || matches!(self.shape, Shape::Whole(_)) {
            *self = Self { typed_clobbers: 0, shape: Shape::Halves(Rc::new(self.halves())) };
        }
        if let Shape::Halves(halves) = &mut self.shape {
            let halves = Rc::make_mut(halves).iter_mut().zip(halves_of(&span));
            halves.for_each(|(half, span)| half.update(span, bytes, change));
        }
    }
}

struct Merger<'m> {
    module: Module,
    budget: &'m Budget,
}

impl Merger<'_> {
    /// `None` if the result is `own`.
    fn merge(&self, own: &TreeNode, other: &TreeNode, span: Range<i64>) -> Option<TreeNode> {
        use Contents::{Undefined, Unknown};
        self.budget.spend(1);
        let typed_clobbers = own.typed_clobbers | other.typed_clobbers;
        let keep = || {
            (typed_clobbers != own.typed_clobbers)
                .then(|| TreeNode { typed_clobbers, ..own.clone() })
        };
        let unknown = || Some(TreeNode::whole(Unknown(None)));
        match (&own.shape, &other.shape) {
            (Shape::Whole(Unknown(_)), _) => return None,
            (_, Shape::Whole(Unknown(_))) => return Some(other.clone()),
            (Shape::Halves(a), Shape::Halves(b)) if Rc::ptr_eq(a, b) => return keep(),
            (_, Shape::Whole(Undefined)) => return keep(),
            (Shape::Whole(Undefined), _) => {
                return Some(TreeNode { typed_clobbers, ..other.clone() });
            }
            (&Shape::Whole(a), &Shape::Whole(b)) => match self.agree(a, b, &span) {
                Some(true) => return keep(),
                Some(false) => return unknown(),
                None => {}
            },
            _ if self.budget.check().is_err() => return unknown(),
            _ => {}
        }
        let (mut halves, mut changed) = (own.halves(), false);
        for ((half, other), span) in halves.iter_mut().zip(other.halves()).zip(halves_of(&span)) {
            changed |= self.merge(half, &other, span).map(|merged| *half = merged).is_some();
        }
        changed.then(|| TreeNode { typed_clobbers: 0, shape: Shape::Halves(Rc::new(halves)) })
    }

    /// Whether two constants have the same bytes in a span. `None` if its halves must tell.
    fn agree(&self, a: Contents, b: Contents, span: &Range<i64>) -> Option<bool> {
        let (module, bytes) = (self.module, span.end - span.start);
        let are_equal = |ty| {
            a.load(module, span.start, ty)
                .is_some_and(|value| Some(value) == b.load(module, span.start, ty))
        };
        match (a, b) {
            _ if a == b => Some(true),
            (Contents::Filled(_), Contents::Filled(_)) => Some(false),
            _ if bytes > limits::COMPARED_BYTES || self.budget.check().is_err() => Some(false),
            _ if bytes == 1 => Some(
                a.byte(module, span.start)
                    .is_some_and(|byte| Some(byte) == b.byte(module, span.start)),
            ),
            _ if bytes <= 8 && are_equal(module.integer_type(8 * bytes as u32)) => Some(true),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BYTES: usize = 100;

    /// Each byte's contents and typed clobbers.
    type Flat = Vec<(Contents, u64)>;

    fn flattened(memory: &SlotMemory) -> Flat {
        let pieces = memory.pieces(0..BYTES as i64, usize::MAX).unwrap();
        let seen = |piece: &Piece| {
            if matches!(piece.contents, Contents::Unknown(_)) { 0 } else { piece.typed_clobbers }
        };
        pieces
            .iter()
            .flat_map(|piece| (piece.start..piece.end).map(|_| (piece.contents, seen(piece))))
            .collect()
    }

    #[test]
    fn the_tree_behaves_like_an_array_of_bytes() {
        let (module, budget, mut seed) = (Module::for_tests(), Budget::new(u64::MAX), 1_u64);
        let mut below = |limit: usize| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 33) as usize % limit
        };
        let start: (SlotMemory, Flat) =
            (SlotMemory::undefined(BYTES as i64), vec![(Contents::Undefined, 0); BYTES]);
        let mut states = vec![start; 4];
        for step in 0..20_000 {
            let (own, (other, other_flat)) = (below(4), states[below(4)].clone());
            let (memory, flat) = &mut states[own];
            let first = below(BYTES);
            let bytes = first..first + below(BYTES - first + 1);
            let range = bytes.start as i64..bytes.end as i64;
            match below(8) {
                0 => (*memory, *flat) = (other, other_flat),
                1 => {
                    let clobber_bit = 1 << below(3);
                    memory.add_typed_clobber(range, clobber_bit);
                    flat[bytes].iter_mut().for_each(|byte| byte.1 |= clobber_bit);
                }
                2 | 3 => {
                    let (before, changed) =
                        (flattened(memory), memory.merge(&other, module, &budget));
                    for (a, b) in flat.iter_mut().zip(other_flat) {
                        let agreed = [a.0, b.0].into_iter().filter(|&c| c != Contents::Undefined);
                        let agreed =
                            agreed.reduce(|a, b| if a == b { a } else { Contents::Unknown(None) });
                        *a = (agreed.unwrap_or(Contents::Undefined), a.1 | b.1);
                    }
                    assert!(changed || before == flattened(memory), "step {step}");
                    assert!(!memory.merge(&other, module, &budget), "step {step}");
                }
                _ => {
                    let contents = [
                        Contents::Undefined,
                        Contents::Unknown(None),
                        Contents::Filled(1),
                        Contents::Filled(2),
                    ][below(4)];
                    memory.write(range, contents);
                    flat[bytes].fill((contents, 0));
                }
            }
            flat.iter_mut()
                .filter(|byte| byte.0 == Contents::Unknown(None))
                .for_each(|byte| byte.1 = 0);
            assert!(flattened(memory) == *flat, "step {step}");
        }
    }
}
