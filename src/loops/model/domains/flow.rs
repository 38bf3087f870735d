//! The conditions under which the parts of one loop's body run, within one iteration.

use std::rc::Rc;

use super::Guard;
use crate::isl::Set;
use crate::llvm::Block;
use crate::loops::detect::{Nest, Part};
use crate::loops::expr::Condition;
use crate::loops::limits;
use crate::loops::model::evolution::{Evolution, Given};
use crate::loops::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Result};

#[derive(Clone)]
pub struct Reach<'c> {
    pub domain: Set<'c>,
    pub guard: Option<Rc<Guard>>,
}

/// One part of the body.
pub struct Step<'c> {
    pub reach: Reach<'c>,
    /// The affine condition of its branch.
    pub condition: Option<Given<Condition>>,
    /// One for each distinct successor.
    pub edges: Vec<(Block, Reach<'c>)>,
}

pub struct Flow<'c> {
    /// In the order of the nest's body.
    pub steps: Vec<Step<'c>>,
    /// The counters for which an exit is taken.
    pub leaving: Set<'c>,
}

impl<'c> Flow<'c> {
    pub fn of(
        polyhedra: &Polyhedra<'c>,
        evolution: &Evolution,
        nest: &Nest,
        begun: &Set<'c>,
        dims: usize,
    ) -> Result<Self> {
        let equivalent = equivalent_parts(nest);
        let mut flow = Self { steps: Vec::new(), leaving: polyhedra.space(dims).empty() };
        let mut guarded_latch = None;
        for (index, part) in nest.body.iter().enumerate() {
            let reach = match equivalent[index] {
                _ if index == 0 => Reach { domain: begun.clone(), guard: None },
                Some(earlier) => flow.steps[earlier].reach.clone(),
                None => flow.merge(part.entry())?,
            };
            let step = match part {
                Part::Nest(inner) if reach.guard.is_some() => {
                    return Err(Reason::NonAffineBranch.at(inner.source.header().terminator()));
                }
                Part::Nest(inner) => Step::straight(reach, inner.exit),
                Part::Block(block) => Step::branching(polyhedra, evolution, *block, reach, dims),
            };
            for (target, edge) in &step.edges {
                if *target == nest.exit && edge.guard.is_some() {
                    return Err(Reason::NonAffineBound.at(part.entry().terminator()));
                }
                if edge.guard.as_ref().is_some_and(|guard| guard.tests() > limits::GUARD_TESTS) {
                    return Err(Reason::TooLarge("branches on data").at(part.entry().terminator()));
                }
                // The guard of one back edge would see the phis that another has just set.
                if *target == nest.source.header() && edge.guard.is_some() {
                    guarded_latch = Some(part.entry().terminator());
                }
                if *target == nest.exit {
                    flow.leaving = tidy(flow.leaving.union(edge.domain.clone()))?;
                }
            }
            flow.steps.push(step);
        }
        guarded_latch.map_or(Ok(flow), |latch| Err(Reason::NonAffineBranch.at(latch)))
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
            _ => Err(Reason::NonAffineBranch.at(block.terminator())),
        })
    }
}

impl<'c> Step<'c> {
    fn straight(reach: Reach<'c>, target: Block) -> Self {
        Self { edges: vec![(target, reach.clone())], reach, condition: None }
    }

    fn branching(
        polyhedra: &Polyhedra<'c>,
        evolution: &Evolution,
        block: Block,
        reach: Reach<'c>,
        dims: usize,
    ) -> Self {
        let targets = block.successors();
        let Some(value) =
            block.terminator().branch_condition().filter(|_| targets[0] != targets[1])
        else {
            return Self::straight(reach, targets[0]);
        };
        let condition = evolution.condition(value, block);
        let edge = |expected: bool| match &condition {
            Some(Given { value: test, .. }) => {
                let test = if expected { test.clone() } else { test.negated() };
                Reach {
                    domain: reach.domain.clone().intersect(polyhedra.set(&test, dims)),
                    guard: reach.guard.clone(),
                }
            }
            None => {
                let test = Rc::new(Guard::Test { value, expected });
                let guard = reach
                    .guard
                    .clone()
                    .map_or(test.clone(), |outer| Rc::new(Guard::And(outer, test)));
                Reach { domain: reach.domain.clone(), guard: Some(guard) }
            }
        };
        let edges = vec![(targets[0], edge(true)), (targets[1], edge(false))];
        Self { reach, condition, edges }
    }
}

impl Guard {
    fn tests(&self) -> usize {
        match self {
            Self::Test { .. } => 1,
            Self::And(a, b) | Self::Or(a, b) => a.tests() + b.tests(),
        }
    }
}

/// Simplifies a domain, and refuses one that stays in many pieces.
pub fn tidy(set: Set) -> Result<Set> {
    let set = set.coalesce();
    if set.pieces()? > limits::PIECES {
        return Err(Reason::TooLarge("cases in its conditions").into());
    }
    Ok(set)
}

/// For each part, an earlier one that runs exactly when it does: its immediate dominator, if the
/// part is on every path from there to the end of the iteration.
fn equivalent_parts(nest: &Nest) -> Vec<Option<usize>> {
    let end = nest.body.len();
    let index_of =
        |block| nest.body.iter().position(|part| part.entry() == block).filter(|&index| index != 0);
    let successors: Vec<Vec<usize>> = nest
        .body
        .iter()
        .map(|part| part.successors().into_iter().map(|to| index_of(to).unwrap_or(end)).collect())
        .collect();

    // In topological order, the nearest common ancestor is found by moving the node that is behind.
    let meet =
        |tree: &[usize], mut a: usize, mut b: usize, is_behind: fn(&usize, &usize) -> bool| {
            while a != b {
                if is_behind(&a, &b) { a = tree[a] } else { b = tree[b] }
            }
            a
        };
    let mut dominator = vec![0; end];
    for part in 1..end {
        let predecessors = (0..part).filter(|&from| successors[from].contains(&part));
        dominator[part] =
            predecessors.reduce(|a, b| meet(&dominator, a, b, usize::gt)).unwrap_or(0);
    }
    let mut post_dominator = vec![end; end + 1];
    for part in (0..end).rev() {
        let next = successors[part].iter().copied();
        post_dominator[part] =
            next.reduce(|a, b| meet(&post_dominator, a, b, usize::lt)).unwrap_or(end);
    }
    (0..end)
        .map(|part| (post_dominator[dominator[part]] == part).then_some(dominator[part]))
        .collect()
}
