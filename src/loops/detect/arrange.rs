//! Orders a loop's body, and encloses the control flow that the model cannot describe.
//!
//! An inner loop with several exits, or a block that the model has given up on, goes into the
//! smallest subregion with one entry and one exit. If there is none, its whole loop goes into one.

use std::rc::Rc;

use super::graph::Graph;
use super::{Nest, Part, Subregion};
use crate::llvm::{Block, Instruction, Loop, LoopForest};
use crate::loops::limits;
use crate::loops::rejection::{Reason, Rejection, Result};

pub struct Arranger<'a> {
    pub forest: &'a LoopForest,
    pub errors: Rc<[Block]>,
    /// Each names a branch that must be in a subregion.
    pub opaque: &'a [Rejection],
}

/// A block or an inner loop, which may yet have to be enclosed.
struct Vertex {
    /// The entry comes first.
    blocks: Vec<Block>,
    successors: Vec<Block>,
    part: Result<Part>,
}

impl Arranger<'_> {
    pub fn nest(&self, source: Loop, depth: usize) -> Result<Nest> {
        if depth > limits::DEPTH {
            return Err(Reason::TooLarge("nested loops").into());
        }
        let exits: Vec<(Block, Block)> = self.exits(source).collect();
        let &(_, exit) = exits.first().ok_or(Reason::SeveralExits)?;
        let leaves_inner_loop = |from| self.forest.innermost(from) != Some(source);
        if let Some((from, _)) =
            exits.iter().find(|&&(from, to)| to != exit || leaves_inner_loop(from))
        {
            return Err(Reason::SeveralExits.at(from.terminator()));
        }

        let mut vertices = Vec::new();
        self.visit(source, source.header(), depth, &mut Vec::new(), &mut vertices)?;
        vertices.reverse();
        while let Some((at, why)) = first_problem(&vertices) {
            self.enclose(&mut vertices, at, why, exit)?;
        }
        let body = vertices.into_iter().map(|vertex| vertex.part).collect::<Result<_>>()?;
        let exiting = distinct(exits.into_iter().map(|(from, _)| from));
        Ok(Nest { source, body, exit, exiting, errors: self.errors.clone() })
    }

    fn exits(&self, source: Loop) -> impl Iterator<Item = (Block, Block)> {
        self.forest.exits(source).filter(|(_, to)| !self.errors.contains(to))
    }

    fn successors(&self, block: Block) -> Vec<Block> {
        distinct(block.successors().into_iter().filter(|to| !self.errors.contains(to)))
    }

    /// Appends the vertices that `block` reaches, in post-order.
    fn visit(
        &self,
        source: Loop,
        block: Block,
        depth: usize,
        path: &mut Vec<Block>,
        done: &mut Vec<Vertex>,
    ) -> Result<()> {
        let vertex = match self.forest.innermost(block) {
            Some(inner) if inner != source => Vertex {
                blocks: distinct([block].iter().chain(self.forest.blocks(inner)).copied()),
                successors: distinct(self.exits(inner).map(|(_, to)| to)),
                part: self.nest(inner, depth + 1).map(Part::Nest),
            },
            _ => {
                let why = self.opaque.iter().find(|why| why.at == Some(block.terminator()));
                let part = why.cloned().map_or(Ok(Part::Block(block)), Err);
                Vertex { blocks: vec![block], successors: self.successors(block), part }
            }
        };
        path.push(block);
        if path.len() > limits::EXPRESSION_DEPTH {
            return Err(Reason::TooLarge("branches").into());
        }
        for &next in vertex.successors.iter().rev() {
            let is_done = done.iter().any(|vertex| vertex.blocks[0] == next);
            if next == source.header() || !self.forest.contains(source, next) || is_done {
                continue;
            }
            if path.contains(&next) {
                return Err(Reason::Irreducible.at(block.terminator()));
            }
            self.visit(source, next, depth, path, done)?;
        }
        path.pop();
        done.push(vertex);
        Ok(())
    }

    /// Replaces the vertex `at`, and as few others as will do, by a subregion.
    fn enclose(
        &self,
        vertices: &mut Vec<Vertex>,
        at: usize,
        why: Rejection,
        loop_exit: Block,
    ) -> Result<()> {
        if matches!(why.reason, Reason::TooLarge(_) | Reason::Irreducible) {
            return Err(why);
        }
        let edges = |vertex: &Vertex| (vertex.blocks[0], vertex.successors.clone());
        let graph = Graph::of(&vertices.iter().map(edges).collect::<Vec<_>>());
        let mut entries =
            std::iter::successors(Some(at), |&entry| (entry != 0).then(|| graph.dominator[entry]));
        let found = entries.find_map(|entry| {
            let members = graph.diamond(entry).filter(|members| members.contains(&at))?;
            let subregion = self.subregion(vertices, &members, &why)?;
            (subregion.exit != loop_exit).then_some((members, subregion))
        });
        let (members, subregion) = found.ok_or(why)?;
        members[1..].iter().rev().for_each(|&member| drop(vertices.remove(member)));
        vertices[members[0]] = Vertex {
            blocks: subregion.blocks.clone(),
            successors: vec![subregion.exit],
            part: Ok(Part::Subregion(Rc::new(subregion))),
        };
        Ok(())
    }

    fn subregion(
        &self,
        vertices: &[Vertex],
        members: &[usize],
        why: &Rejection,
    ) -> Option<Subregion> {
        let inside: Vec<Block> =
            members.iter().flat_map(|&member| vertices[member].blocks.clone()).collect();
        let (entry, first) = (inside[0], &vertices[members[0]]);
        let starts_with_loop = match &first.part {
            Ok(Part::Subregion(inner)) => inner.starts_with_loop,
            _ => members[0] != 0 && self.forest.headed_by(entry).is_some(),
        };
        let leaves = |to: &Block| !inside.contains(to) || *to == entry && !starts_with_loop;
        let targets = inside.iter().flat_map(|&block| self.successors(block)).filter(leaves);
        let [exit] = distinct(targets)[..] else { return None };

        let has_one_start = |phi: Instruction| {
            let starts = phi.incoming().into_iter().filter(|(_, from)| !inside.contains(from));
            distinct(starts.map(|(value, _)| value)).len() == 1
        };
        if starts_with_loop && !entry.phis().all(has_one_start) {
            return None;
        }
        let blocks = in_order(entry, |block| {
            self.successors(block).into_iter().filter(|to| !leaves(to)).collect()
        });
        let headers = blocks.iter().filter(|&&block| block != entry || starts_with_loop);
        Some(Subregion {
            exiting: blocks
                .iter()
                .copied()
                .filter(|from| from.successors().contains(&exit))
                .collect(),
            loops: headers.filter_map(|&block| self.forest.headed_by(block)).collect(),
            cause: why.clone(),
            blocks,
            exit,
            starts_with_loop,
        })
    }
}

fn first_problem(vertices: &[Vertex]) -> Option<(usize, Rejection)> {
    vertices.iter().enumerate().find_map(|(at, vertex)| Some((at, vertex.part.clone().err()?)))
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

/// Reverse post-order, in which a definition comes before its uses.
fn in_order(entry: Block, successors: impl Fn(Block) -> Vec<Block>) -> Vec<Block> {
    let (mut seen, mut order) = (vec![entry], Vec::new());
    let mut path = vec![(entry, successors(entry))];
    while let Some((block, pending)) = path.last_mut() {
        match pending.pop() {
            Some(next) if seen.contains(&next) => {}
            Some(next) => {
                seen.push(next);
                path.push((next, successors(next)));
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
