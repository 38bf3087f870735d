//! The counter values for which each block and each edge runs.
//!
//! They come from the control flow alone, so a loop may be rotated or not. In a loop's body, a
//! block's condition follows from the branches before it. The loop then ends at the first counter
//! for which no back edge is taken. A branch on data restricts no domain: it becomes a guard.

mod flow;

use std::collections::HashMap;
use std::rc::Rc;

use super::LoopId;
use super::assumptions::Obligations;
use super::evolution::Evolution;
use crate::isl::{Dim, Set};
use crate::llvm::{Block, Instruction, Loop, Value};
use crate::loops::detect::{Nest, Part, Region};
use crate::loops::expr::Expr;
use crate::loops::polyhedra::Polyhedra;
use crate::loops::rejection::Result;

/// The tests on data that lead to a place.
pub enum Guard {
    Test { value: Value, expected: bool },
    And(Rc<Guard>, Rc<Guard>),
    Or(Rc<Guard>, Rc<Guard>),
}

/// A block, an edge, or the point just after a loop.
#[derive(Clone)]
pub struct Place<'c> {
    pub id: usize,
    pub loops: Vec<LoopId>,
    pub domain: Set<'c>,
    pub guard: Option<Rc<Guard>>,
    /// Source order. The instructions of a block follow its position.
    pub position: usize,
}

pub struct Places<'c> {
    pub loops: Vec<Loop>,
    pub blocks: HashMap<Block, Place<'c>>,
    pub edges: HashMap<(Block, Block), Place<'c>>,
    pub ends: Vec<LoopEnd<'c>>,
    pub positions: HashMap<Instruction, usize>,
    pub before: Place<'c>,
}

/// How a loop is left. Indexed by `LoopId`.
pub struct LoopEnd<'c> {
    pub exit: Block,
    pub exiting: Vec<Block>,
    pub after: Place<'c>,
}

struct Builder<'a, 'c> {
    polyhedra: &'a Polyhedra<'c>,
    evolution: &'a Evolution<'a>,
    obligations: &'a mut Obligations<'c>,
    places: Places<'c>,
    /// Counts places and instructions alike.
    clock: usize,
}

impl<'c> Places<'c> {
    pub fn build(
        polyhedra: &Polyhedra<'c>,
        evolution: &Evolution,
        region: &Region,
        obligations: &mut Obligations<'c>,
    ) -> Result<Self> {
        let always = polyhedra.space(0).universe();
        let places = Self {
            loops: Vec::new(),
            blocks: HashMap::new(),
            edges: HashMap::new(),
            ends: Vec::new(),
            positions: HashMap::new(),
            before: Place {
                id: 0,
                loops: Vec::new(),
                domain: always.clone(),
                guard: None,
                position: 0,
            },
        };
        let mut builder = Builder { polyhedra, evolution, obligations, places, clock: 0 };
        for part in &region.parts {
            match part {
                Part::Nest(nest) => builder.nest(nest, &[], always.clone())?,
                Part::Block(block) => {
                    builder.block(*block, &[], always.clone(), None);
                    let edge = builder.place(&[], always.clone(), None);
                    builder.places.edges.insert((*block, block.successors()[0]), edge);
                }
            }
        }
        Ok(builder.places)
    }

    pub fn of(&self, instruction: Instruction) -> &Place<'c> {
        &self.blocks[&instruction.block()]
    }
}

impl<'c> Builder<'_, 'c> {
    fn place(&mut self, loops: &[LoopId], domain: Set<'c>, guard: Option<Rc<Guard>>) -> Place<'c> {
        self.clock += 1;
        Place { id: self.clock, loops: loops.to_vec(), domain, guard, position: self.clock }
    }

    fn block(&mut self, block: Block, loops: &[LoopId], domain: Set<'c>, guard: Option<Rc<Guard>>) {
        let place = self.place(loops, domain, guard);
        self.places.blocks.insert(block, place);
        for instruction in block.instructions() {
            self.clock += 1;
            self.places.positions.insert(instruction, self.clock);
        }
    }

    /// Places a loop that is entered for the points of `entered`, and all that is inside it.
    fn nest(&mut self, nest: &Nest, outer: &[LoopId], entered: Set<'c>) -> Result<()> {
        let (id, depth) = (LoopId(self.places.loops.len()), outer.len());
        let loops = [outer, &[id]].concat();
        let after = self.place(outer, entered.clone(), None);
        self.places.loops.push(nest.source);
        self.places.ends.push(LoopEnd { exit: nest.exit, exiting: nest.exiting.clone(), after });

        let has_begun = Expr::counter(depth).at_least(self.evolution.first_counter(nest.source));
        let begun = entered
            .clone()
            .add_dims(Dim::Out, 1)
            .intersect(self.polyhedra.set(&has_begun, depth + 1));
        let flow = flow::Flow::of(self.polyhedra, self.evolution, nest, &begun, depth + 1)?;
        let iterations = self.until_first(flow.leaving.clone(), begun, entered, depth)?;

        let restricted = |set: &Set<'c>| flow::tidy(set.clone().intersect(iterations.clone()));
        for (part, step) in nest.body.iter().zip(flow.steps) {
            let domain = restricted(&step.reach.domain)?;
            let block = match part {
                Part::Block(block) => *block,
                Part::Nest(inner) => {
                    self.nest(inner, &loops, domain)?;
                    continue;
                }
            };
            self.block(block, &loops, domain, step.reach.guard);
            if let Some(condition) = step.condition {
                self.obligations.rely_on(condition, &self.places.blocks[&block]);
            }
            for (target, reach) in step.edges {
                let edge = self.place(&loops, restricted(&reach.domain)?, reach.guard);
                self.places.edges.insert((block, target), edge);
            }
        }
        self.clock += 1;
        self.places.ends[id.0].after.position = self.clock;
        Ok(())
    }

    /// The iterations of `begun` up to the first one in `leaving`. It assumes that there is one.
    fn until_first(
        &mut self,
        leaving: Set<'c>,
        begun: Set<'c>,
        entered: Set<'c>,
        depth: usize,
    ) -> Result<Set<'c>> {
        let ending = leaving.clone().project_out(Dim::Out, depth, 1).coalesce();
        self.obligations.exclude(entered.subtract(ending.clone()).parameters());
        let all = self.polyhedra.space(depth + 1).universe();
        let later = all.clone().pair_with(all).with_equal_prefix(depth).order_less(
            Dim::In,
            depth,
            Dim::Out,
            depth,
        );
        flow::tidy(
            begun.subtract(leaving.apply(later).coalesce()).intersect(ending.add_dims(Dim::Out, 1)),
        )
    }
}
