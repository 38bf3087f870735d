//! The counter values for which each block and each edge runs.
//!
//! They come from the control flow alone, so a loop may be rotated or not. In a loop's body, a
//! block's condition follows from the branches before it. The loop then ends at the first counter
//! for which no back edge is taken. A branch on data restricts no domain: it becomes a guard.

mod flow;

pub use super::block_domain::{BlockDomain, Guard};

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::assumptions::Obligations;
use super::evolution::Evolution;
use super::obligation::Given;
use super::{LoopId, Risk};
use crate::isl::{Dim, Set};
use crate::llvm::{Block, Instruction, Loop, Opcode};
use crate::loops::detect::{Nest, Part, Region, Subregion};
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Result};

pub struct BlockDomains<'c> {
    pub loops: Vec<Loop>,
    pub blocks: HashMap<Block, BlockDomain<'c>>,
    pub edges: HashMap<(Block, Block), BlockDomain<'c>>,
    pub ends: Vec<LoopEnd<'c>>,
    /// Each with the place after it. All its instructions have one position.
    pub subregions: Vec<(Rc<Subregion>, BlockDomain<'c>)>,
    pub positions: HashMap<Instruction, usize>,
    pub before: BlockDomain<'c>,
    /// The blocks that run only as presumed. What comes before the checks must not count on them.
    pub presumed: HashSet<Block>,
}

/// How a loop is left. Indexed by `LoopId`.
pub struct LoopEnd<'c> {
    pub exit: Block,
    pub exiting: Vec<Block>,
    pub after: BlockDomain<'c>,
}

struct DomainBuilder<'a, 'c> {
    polyhedra: &'a Polyhedra<'c>,
    evolution: &'a Evolution<'a>,
    obligations: &'a mut Obligations<'c>,
    domains: BlockDomains<'c>,
    /// Counts block domains and instructions alike.
    clock: usize,
}

impl<'c> BlockDomains<'c> {
    pub fn build(
        polyhedra: &Polyhedra<'c>,
        evolution: &Evolution,
        region: &Region,
        obligations: &mut Obligations<'c>,
    ) -> Result<Self> {
        let always = polyhedra.space(0).universe();
        let before = BlockDomain {
            id: 0,
            loops: Vec::new(),
            domain: always.clone(),
            guard: None,
            position: 0,
            block: region.entry(),
            opening: always,
        };
        let domains = Self {
            loops: Vec::new(),
            blocks: HashMap::new(),
            edges: HashMap::new(),
            ends: Vec::new(),
            subregions: Vec::new(),
            positions: HashMap::new(),
            before: before.clone(),
            presumed: region.presumptions.iter().flat_map(|own| own.blocks.clone()).collect(),
        };
        let mut builder = DomainBuilder { polyhedra, evolution, obligations, domains, clock: 0 };
        for part in &region.parts {
            let like = BlockDomain { block: part.entry(), ..before.clone() };
            match part {
                Part::Nest(nest) => builder.nest(nest, like)?,
                _ => {
                    builder.blocks(part, &like);
                    let edge = builder.next(&like);
                    builder.domains.edges.insert((like.block, like.block.successors()[0]), edge);
                }
            }
        }
        Ok(builder.domains)
    }

    /// Whether an instruction runs at each point of its place's domain.
    pub fn is_unguarded(&self, instruction: Instruction) -> bool {
        let place = self.of(instruction);
        let repeats = |index: usize| self.subregions[index].0.starts_with_loop;
        place.guard.is_none()
            && !self.presumed.contains(&place.block)
            && instruction.block() == place.block
            && !self.subregion_of(instruction).is_some_and(repeats)
    }

    /// The index of the subregion that has an instruction.
    pub fn subregion_of(&self, instruction: Instruction) -> Option<usize> {
        self.subregions.iter().position(|(subregion, _)| subregion.contains(instruction))
    }

    pub fn of(&self, instruction: Instruction) -> &BlockDomain<'c> {
        &self.blocks[&instruction.block()]
    }
}

impl<'c> DomainBuilder<'_, 'c> {
    /// A new place with the same instances as another.
    fn next(&mut self, like: &BlockDomain<'c>) -> BlockDomain<'c> {
        self.clock += 1;
        BlockDomain { id: self.clock, position: self.clock, ..like.clone() }
    }

    fn blocks(&mut self, part: &Part, like: &BlockDomain<'c>) {
        let (place, is_whole) = (self.next(like), matches!(part, Part::Subregion(_)));
        self.clock += 1;
        for &block in part.own_blocks() {
            self.domains.blocks.insert(block, place.clone());
            for instruction in block.instructions() {
                self.clock += usize::from(!is_whole);
                self.domains.positions.insert(instruction, self.clock);
            }
        }
    }

    /// Places a loop that is entered at the instances of `entered`, and all that is inside it.
    fn nest(&mut self, nest: &Nest, entered: BlockDomain<'c>) -> Result<()> {
        let (id, depth) = (LoopId(self.domains.loops.len()), entered.loops.len());
        let loops = [&entered.loops[..], &[id]].concat();
        let after = BlockDomain { block: nest.exiting[0], ..self.next(&entered) };
        self.domains.loops.push(nest.source);
        self.domains.ends.push(LoopEnd { exit: nest.exit, exiting: nest.exiting.clone(), after });

        let has_begun = Expr::counter(depth).at_least(self.evolution.first_counter(nest.source));
        let begun = entered
            .domain
            .clone()
            .add_dims(Dim::Out, 1)
            .intersect(self.polyhedra.set(&has_begun, depth + 1));
        let header = flow::Reach { domain: begun.clone(), guard: entered.guard.clone() };
        let flow = flow::Flow::of(self.polyhedra, self.evolution, nest, &header, depth + 1)?;
        let ending = flow.leaving.clone().project_out(Dim::Out, depth, 1).coalesce();
        let iterations = self.until_first(flow.leaving.clone(), begun, ending.clone(), depth)?;

        let place = |reach: flow::Reach<'c>, block| {
            let domain = flow::tidy(reach.domain.intersect(iterations.clone()))?;
            let (loops, opening) = (loops.clone(), domain.clone());
            Result::Ok(BlockDomain {
                loops,
                domain,
                guard: reach.guard,
                block,
                opening,
                ..entered.clone()
            })
        };
        for (part, step) in nest.body.iter().zip(flow.steps) {
            let mut like = place(step.reach, part.entry())?;
            if step.always_runs {
                like.opening = entered.opening.clone();
            }
            if let Part::Nest(inner) = part {
                self.nest(inner, like)?;
                continue;
            }
            self.blocks(part, &like);
            part.own_blocks().iter().try_for_each(|&block| self.exclude_errors(nest, block))?;
            if let Part::Subregion(subregion) = part {
                let after = self.next(&like);
                self.domains.subregions.push((subregion.clone(), after));
                continue;
            }
            self.steer(step.reliance, like.block);
            for (target, reach) in step.edges {
                let edge = self.next(&place(reach, like.block)?);
                self.domains.edges.insert((like.block, target), edge);
            }
        }
        self.clock += 1;
        self.domains.ends[id.0].after.position = self.clock;
        let endless = BlockDomain {
            domain: entered.domain.clone().subtract(ending),
            position: self.clock,
            ..entered
        };
        self.obligations.exclude(Risk::NeverEnds, endless, nest.exiting[0].terminator());
        Ok(())
    }

    fn branch_place(&self, block: Block) -> BlockDomain<'c> {
        BlockDomain {
            position: self.domains.positions[&block.terminator()],
            ..self.domains.blocks[&block].clone()
        }
    }

    fn steer<T>(&mut self, given: Given<T>, block: Block) -> T {
        self.obligations.steer_by(given, &self.branch_place(block), block.terminator())
    }

    /// Assumes that a block never leaves for an error block. An empty one cannot be reached anyway.
    fn exclude_errors(&mut self, nest: &Nest, block: Block) -> Result<()> {
        let is_error = |target: &Block| {
            nest.errors.contains(target) && target.start().opcode() != Opcode::Unreachable
        };
        let (place, branch) = (self.branch_place(block), block.terminator());
        if !block.successors().iter().any(is_error) || place.domain.is_empty()? {
            return Ok(());
        }
        let (dims, on_data) = (place.loops.len(), Reason::ErrorOnData.at(branch));
        let tests = self.evolution.branches(block).filter(|tests| tests.obliged_depth() <= dims);
        let Some(tests) = tests else {
            let avoided = self.evolution.avoidance(block, is_error);
            self.steer(avoided.filter(|each| each.obliged_depth() <= dims).ok_or(on_data)?, block);
            return Ok(());
        };
        let tests = self.steer(tests, block);
        let fails = Condition::any(
            tests.into_iter().filter(|(target, _)| is_error(target)).map(|(_, test)| test),
        );
        if fails.operands().iter().any(|operand| operand.depth() > dims) {
            return Err(on_data);
        }
        let domain = place.domain.clone().intersect(self.polyhedra.set(&fails, dims));
        self.obligations.exclude(Risk::Error, BlockDomain { domain, ..place }, branch);
        Ok(())
    }

    /// The iterations of `begun` up to the first one in `leaving`, where `ending` says there is one.
    fn until_first(
        &self,
        leaving: Set<'c>,
        begun: Set<'c>,
        ending: Set<'c>,
        depth: usize,
    ) -> Result<Set<'c>> {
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
