//! The conditions under which the parts of one loop's body run, within one iteration.

use std::rc::Rc;

use super::Guard;
use crate::isl::Set;
use crate::llvm::Block;
use crate::loops::detect::{Nest, Part};
use crate::loops::frontend::evolution::Evolution;
use crate::loops::frontend::interiors::Bounds;
use crate::loops::frontend::obligation::Given;
use crate::loops::ir::expr::Condition;
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::limits;
use crate::loops::rejection::{Reason, Rejection, Result};

#[derive(Clone)]
pub struct Reach<'c> {
    pub domain: Set<'c>,
    pub guard: Option<Rc<Guard>>,
}

/// One part of the body.
pub struct PartFlow<'c> {
    pub reach: Reach<'c>,
    /// Whether it runs in every iteration that begins, even if an assumption fails.
    pub always_runs: bool,
    /// What the description of its branch relies on.
    pub reliance: Given<()>,
    /// One for each distinct successor.
    pub edges: Vec<(Block, Reach<'c>)>,
}

pub struct Flow<'c> {
    /// In the order of the nest's body.
    pub steps: Vec<PartFlow<'c>>,
    /// The counters for which an exit is taken.
    pub leaving: Set<'c>,
}

impl<'c> Flow<'c> {
    pub fn of(
        polyhedra: &Polyhedra<'c>,
        evolution: &Evolution,
        nest: &Nest,
        begun: &Reach<'c>,
        dims: usize,
    ) -> Result<Self> {
        let graph = nest.graph();
        let mut flow = Self { steps: Vec::new(), leaving: polyhedra.space(dims).empty() };
        let (mut guarded_latch, mut is_sure) = (None, evolution.invariants.stalls.is_empty());
        for (index, part) in nest.body.iter().enumerate() {
            let reach = match graph.equivalent(index) {
                _ if index == 0 => begun.clone(),
                Some(earlier) => flow.steps[earlier].reach.clone(),
                None => flow.merge(part.entry())?,
            };
            let mut step = match (part, &reach.guard) {
                // A test on the counters can be repeated by each statement in the loop.
                (Part::Nest(_), Some(guard)) if Bounds::of_guard(evolution, guard).is_none() => {
                    return Err(guard.rejection());
                }
                (Part::Nest(inner), _) => PartFlow::straight(reach, inner.exit),
                (Part::Subregion(subregion), _) => PartFlow::straight(reach, subregion.exit),
                (Part::Block(block), _) => {
                    PartFlow::branching(polyhedra, evolution, nest, *block, reach, dims)?
                }
            };
            step.always_runs = is_sure
                && (index == 0
                    || graph
                        .equivalent(index)
                        .is_some_and(|earlier| flow.steps[earlier].always_runs));
            is_sure &= matches!(part, Part::Block(block) if !block.successors().iter().any(|to| nest.errors.contains(to)));
            for (target, edge) in &step.edges {
                let is_own = |guard: &&Rc<Guard>| {
                    !begun.guard.as_ref().is_some_and(|outer| Rc::ptr_eq(outer, guard))
                };
                match edge.guard.as_ref().filter(is_own) {
                    Some(_) if *target == nest.exit => {
                        return Err(Reason::NonAffineBound.at(part.entry().terminator()));
                    }
                    Some(guard) if guard.tests() > limits::GUARD_TESTS => {
                        return Err(guard.rejection());
                    }
                    // The guard of one back edge would see the phis that another has just set.
                    Some(guard) if *target == nest.source.header() => {
                        guarded_latch = Some(guard.rejection())
                    }
                    None if *target == nest.exit => {
                        flow.leaving = tidy(flow.leaving.union(edge.domain.clone()))?
                    }
                    _ => {}
                }
            }
            flow.steps.push(step);
        }
        guarded_latch.map_or(Ok(flow), Err)
    }

    /// Joins the edges into a block.
    fn merge(&self, block: Block) -> Result<Reach<'c>> {
        let edges = self.steps.iter().flat_map(|step| &step.edges);
        let mut incoming =
            edges.filter(|(target, _)| *target == block).map(|(_, reach)| reach.clone());
        let first = incoming.next().expect("only the header has no forward edge");
        incoming.try_fold(first, |a, b| match (&a.guard, &b.guard) {
            (x, y) if x.as_ref().map(Rc::as_ptr) == y.as_ref().map(Rc::as_ptr) => {
                Ok(Reach { domain: tidy(a.domain.union(b.domain))?, guard: a.guard })
            }
            (Some(x), Some(y))
                if a.domain.is_subset(&b.domain)? && b.domain.is_subset(&a.domain)? =>
            {
                Ok(Reach {
                    domain: a.domain,
                    guard: Some(Rc::new(Guard::Or(x.clone(), y.clone()))),
                })
            }
            (x, y) => Err(x.as_ref().or(y.as_ref()).expect("the guards differ").rejection()),
        })
    }
}

impl<'c> PartFlow<'c> {
    fn straight(reach: Reach<'c>, target: Block) -> Self {
        Self {
            edges: vec![(target, reach.clone())],
            reach,
            always_runs: false,
            reliance: Given::plainly(()),
        }
    }

    /// Edges to error blocks are left out, as if their tests always failed.
    fn branching(
        polyhedra: &Polyhedra<'c>,
        evolution: &Evolution,
        nest: &Nest,
        block: Block,
        reach: Reach<'c>,
        dims: usize,
    ) -> Result<Self> {
        let (branch, mut targets) = (block.terminator(), block.successors());
        targets.retain(|target| !nest.errors.contains(target));
        if targets.iter().all(|&target| target == targets[0]) {
            return Ok(Self::straight(reach, targets[0]));
        }
        if let Some(Given { value: tests, obligations }) = evolution.branches(block) {
            let edge = |(target, test): (Block, Condition)| {
                let domain = reach.domain.clone().intersect(polyhedra.set(&test, dims));
                (target, Reach { domain, guard: reach.guard.clone() })
            };
            let edges = tests
                .into_iter()
                .filter(|(target, _)| targets.contains(target))
                .map(edge)
                .collect();
            return Ok(Self {
                reach,
                edges,
                always_runs: false,
                reliance: Given { value: (), obligations },
            });
        }
        if branch.branch_condition().is_none() {
            return Err(Reason::NonAffineBranch.at(branch));
        }
        let edge = |expected: bool| {
            let test = Rc::new(Guard::Test { branch, expected });
            let guard =
                reach.guard.clone().map_or(test.clone(), |outer| Rc::new(Guard::And(outer, test)));
            Reach { domain: reach.domain.clone(), guard: Some(guard) }
        };
        let edges = vec![(targets[0], edge(true)), (targets[1], edge(false))];
        Ok(Self { edges, ..Self::straight(reach, targets[0]) })
    }
}

impl Guard {
    fn tests(&self) -> usize {
        match self {
            Self::Test { .. } => 1,
            Self::And(a, b) | Self::Or(a, b) => a.tests() + b.tests(),
        }
    }

    /// Names its first branch, which the next model then encloses in a subregion.
    fn rejection(&self) -> Rejection {
        match self {
            Self::Test { branch, .. } => Reason::NonAffineBranch.at(*branch),
            Self::And(first, _) | Self::Or(first, _) => first.rejection(),
        }
    }
}

/// Simplifies a domain, and refuses one that stays in many pieces.
pub fn tidy(set: Set) -> Result<Set> {
    let set = set.simplify()?;
    if set.pieces()? > limits::PIECES {
        return Err(Reason::TooLarge("cases in its conditions").into());
    }
    Ok(set)
}
