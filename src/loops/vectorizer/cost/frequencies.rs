//! How often each block is taken to run, for one run of its innermost loop's header.

use crate::llvm::Instruction;
use crate::loops::vectorizer::analysis::Plan;
use crate::loops::vectorizer::tuning::{COHERENCE, EXIT, INNERMOST_COHERENCE, RARE};

#[derive(Clone)]
pub struct Frequencies {
    /// For one lane. A header has that of its loop's start, within the loop around it.
    pub scalar: Vec<f64>,
    /// For any of several lanes.
    pub group: Vec<f64>,
}

impl Frequencies {
    /// `guarded` is the weight of an edge into code that the other edge skips.
    pub fn of(plan: &Plan, guarded: f64) -> Self {
        let (flow, mut scalar, mut group) = (plan.flow, vec![1.0], vec![1.0]);
        let deciders =
            if flow.headers().next().is_some() { COHERENCE } else { INNERMOST_COHERENCE };
        for at in 1..flow.blocks.len() {
            let parent = flow.parents[at];
            let base = |all: &[f64], at: usize| if flow.is_header(at) { 1.0 } else { all[at] };
            let arrives = |&from: &usize| match flow.loops[from] {
                Some(inner) if !flow.subtree(inner).contains(&at) => {
                    base(&scalar, parent) / flow.exits(inner).count() as f64
                }
                _ => base(&scalar, from) * probability(plan, from, at, guarded),
            };
            let earlier = flow.predecessors[at].iter().filter(|&&from| from < at);
            let above = base(&scalar, parent);
            let own: f64 = if flow.is_certain[at] { above } else { earlier.map(arrives).sum() };
            let share = (own / above).min(1.0);
            // Where lanes disagree about a loop, the meters will tell.
            let is_mixed = plan.divergence.has_own_mask[at]
                && !flow.subtree(at).any(|each| flow.is_header(each));
            // The more cases a switch has, the more of them a group is likely to hold.
            let deciders = deciders.max(flow.successors[parent].len() as i32);
            let any = if is_mixed { 1.0 - (1.0 - share).powi(deciders) } else { share };
            scalar.push((above * share).max(f64::MIN_POSITIVE));
            group.push((base(&group, parent) * any).max(f64::MIN_POSITIVE));
        }
        Self { scalar, group }
    }
}

fn probability(plan: &Plan, from: usize, to: usize, guarded: f64) -> f64 {
    let flow = plan.flow;
    let weight = |to: usize| {
        let is_nan = |(test, outcome): (crate::llvm::Value, bool)| {
            outcome && test.as_instruction().and_then(Instruction::nan_tested).is_some()
        };
        if flow.test_for(from, to).is_some_and(is_nan)
            || plan.instructions(to).any(Instruction::is_complex_arithmetic)
        {
            RARE
        } else if flow.loops[from].is_some_and(|header| !flow.subtree(header).contains(&to)) {
            EXIT
        } else if flow.predecessors[to].len() > 1 {
            1.0 - guarded
        } else {
            guarded
        }
    };
    weight(to) / flow.successors[from].iter().map(|&each| weight(each)).sum::<f64>()
}
