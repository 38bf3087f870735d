//! Groups the constructs that follow each other with no barrier between.

use std::collections::{HashMap, HashSet};

use super::flow::{FlowStep, LaunchGraph, StepId};
use crate::llvm::Loop;
use crate::transfers::bounds::InsertPoint;
use crate::transfers::host::Host;

pub struct LaunchGroup {
    pub constructs: Vec<StepId>,
    /// Its calls of guests, and in a guest the entry and the returns.
    pub boundaries: Vec<StepId>,
    /// All those, and the steps on the paths between them.
    pub steps: Vec<StepId>,
    /// For each construct or call that a path leads back to, the outermost loop of such a path.
    pub loops: HashMap<StepId, Loop>,
}

/// The groups of some constructs and boundaries, by the paths through the steps that `admits` takes.
pub fn all(
    host: &Host,
    flow: &LaunchGraph,
    members: &[StepId],
    admits: impl Fn(StepId) -> bool,
) -> Vec<LaunchGroup> {
    let is_member: HashSet<StepId> = members.iter().copied().collect();
    let admits = |id| admits(id) || is_member.contains(&id);
    let later: HashSet<StepId> =
        flow.reach(members.to_vec(), FlowStep::forwards, admits).into_iter().collect();
    let between: HashSet<StepId> = flow
        .reach(members.to_vec(), FlowStep::backwards, |id| later.contains(&id))
        .into_iter()
        .collect();
    let (mut regions, mut placed) = (Vec::new(), HashSet::new());
    for &first in members {
        if !placed.contains(&first) {
            let neighbours = |step: &FlowStep| [step.forwards(), step.backwards()].concat();
            let mut steps = flow.reach([first], neighbours, |id| between.contains(&id));
            steps.sort_unstable();
            let own = Vec::from_iter(steps.iter().copied().filter(|id| is_member.contains(id)));
            placed.extend(own.iter().copied());
            let loops = loops(host, flow, &own, admits);
            let (constructs, boundaries) = own.into_iter().partition(|&id| flow.is_construct(id));
            regions.push(LaunchGroup { constructs, boundaries, steps, loops });
        }
    }
    regions
}

fn loops(
    host: &Host,
    flow: &LaunchGraph,
    members: &[StepId],
    admits: impl Fn(StepId) -> bool,
) -> HashMap<StepId, Loop> {
    let (forest, mut loops) = (host.forest(host.analyses.function), HashMap::new());
    let block = |id: StepId| flow.steps[id].point.next().block();
    for &own in members {
        let Some(outermost) = forest.around(block(own)).last() else { continue };
        if loops.contains_key(&own) {
            continue;
        }
        let is_inside = |id| forest.contains(outermost, block(id)) && admits(id) && host.afford(1);
        let later: HashSet<StepId> = flow
            .reach(flow.steps[own].forwards(), FlowStep::forwards, is_inside)
            .into_iter()
            .collect();
        let cycle: HashSet<StepId> =
            flow.reach([own], FlowStep::backwards, |id| later.contains(&id)).into_iter().collect();
        let is_passed = |around: &Loop| {
            flow.at(InsertPoint::Before(around.header().start()))
                .is_some_and(|id| cycle.contains(&id))
        };
        for &member in cycle.iter().filter(|&&id| flow.is_construct(id) || flow.is_boundary(id)) {
            loops.extend(
                forest
                    .around(block(member))
                    .filter(is_passed)
                    .last()
                    .map(|around| (member, around)),
            );
        }
    }
    loops
}
