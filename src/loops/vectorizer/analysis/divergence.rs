//! Which values differ between lanes, and which blocks only some lanes run.
//!
//! A branch on a varying value labels each of its edges. Labels flow forwards until only one block
//! waits for any: the blocks on the way are partial, and where two labels meet, phis vary. If a label
//! leaves a loop before that, the loop is divergent, and its exits are labelled in their turn. See
//! Rosemann, Moll and Hack, "An abstract interpretation for SPMD divergence on reducible control flow
//! graphs", 2021.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::vectorizer::flow::Flow;

pub struct Divergence {
    varying: FxHashSet<Value>,
    /// Whether a block may run for other lanes than its parent does. For a header, whether lanes may
    /// leave its loop at different times.
    pub has_own_mask: Vec<bool>,
    /// Whether lanes may reach a block on different edges, or at different times.
    pub is_join: Vec<bool>,
}

impl Divergence {
    pub fn of(flow: &Flow, seeds: impl IntoIterator<Item = Value>) -> Self {
        let unset = vec![false; flow.blocks.len()];
        let mut divergence =
            Self { varying: FxHashSet::default(), has_own_mask: unset.clone(), is_join: unset };
        let mut pending = Vec::from_iter(seeds);
        while let Some(value) = pending.pop() {
            if !divergence.varying.insert(value) {
                continue;
            }
            pending.extend(value.users().into_iter().map(Instruction::value));
            let branch = value
                .as_instruction()
                .filter(|each| matches!(each.opcode(), Opcode::Br | Opcode::Switch));
            if let Some(at) = branch.map(|each| flow.position(each.block())) {
                divergence.split(flow, at, &mut pending);
            }
        }
        divergence
    }

    pub fn varies(&self, value: Value) -> bool {
        self.varying.contains(&value)
    }

    /// Whether all lanes run a block, or none.
    pub fn has_all_lanes(&self, flow: &Flow, at: usize) -> bool {
        at == 0 || !self.has_own_mask[at] && self.has_all_lanes(flow, flow.parents[at])
    }

    fn split(&mut self, flow: &Flow, branch: usize, pending: &mut Vec<Value>) {
        let (mut targets, mut around) = (flow.successors[branch].clone(), flow.loops[branch]);
        while self.follow(flow, branch, &targets, around, pending) {
            let header = around.expect("a label has left it");
            self.has_own_mask[header] = true;
            targets = flow.exits(header).map(|(_, to)| to).collect();
            targets.iter().for_each(|&exit| self.join(flow, exit, pending));
            around = flow.loops[flow.parents[header]];
        }
    }

    /// Returns whether some lanes leave the loop `around` while others stay, or leave it elsewhere.
    fn follow(
        &mut self,
        flow: &Flow,
        branch: usize,
        targets: &[usize],
        around: Option<usize>,
        pending: &mut Vec<Value>,
    ) -> bool {
        let inside =
            around.map_or(0..flow.blocks.len(), |header| header + 1..flow.subtree(header).end);
        let mut waiting: BTreeMap<usize, usize> = targets.iter().map(|&to| (to, to)).collect();
        while waiting.len() > 1 {
            let Some((&at, &label)) = waiting.range(inside.clone()).next() else { return true };
            waiting.remove(&at);
            self.has_own_mask[at] |= !flow.is_certain[at] && flow.parents[at] <= branch;
            for &to in flow.successors[at].iter().filter(|&&to| to > at || Some(to) == around) {
                if *waiting.entry(to).or_insert(label) != label {
                    waiting.insert(to, to);
                    self.join(flow, to, pending);
                }
            }
        }
        false
    }

    fn join(&mut self, flow: &Flow, at: usize, pending: &mut Vec<Value>) {
        self.is_join[at] = true;
        pending.extend(flow.blocks[at].phis().map(Instruction::value));
    }
}
