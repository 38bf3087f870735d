//! Chooses the loops that `-ferrite-profile` times, once all have their verdicts.
//!
//! A verdict is a property of its loop, and so follows it through inlining. An inner loop has a row of
//! its own only if it has more to say than the loop around it.

use itertools::Itertools;

use super::emit::ROW;
use super::ledger::Weight;
use crate::generated::is_generated;
use crate::llvm::{Analyses, Block, Instruction, Loop, LoopForest};
use crate::profile::{Probe, Row};

/// Before a verdict's weight, which is one digit, and the name of its row.
const PROPERTY: &str = "llvm.loop.ferrite.row.";

/// An inner loop with fewer iterations is too short for a probe.
const LEAST_TRIPS: i64 = 32;

pub fn label(analyses: Analyses, own: Loop, weight: Weight, row: &Row) {
    analyses.set_loop_property(own, &format!("{PROPERTY}{}{}", weight as u8, row.0), 1);
}

pub fn is_label(property: &str) -> bool {
    property.starts_with(PROPERTY)
}

/// The weightiest, and of those the first.
fn label_of(analyses: Analyses, own: Loop) -> Option<(u8, Row)> {
    let parse = |property: String| {
        let (weight, name) = property.strip_prefix(PROPERTY)?.split_at_checked(1)?;
        Some((weight.parse().ok()?, Row(name.into())))
    };
    analyses.loop_properties(own).into_iter().filter_map(parse).rev().max_by_key(|own| own.0)
}

pub fn function(analyses: Analyses) {
    if analyses.function.is_declaration() || is_generated(analyses.function) {
        return;
    }
    let (forest, mut chosen) = (analyses.loops(), Vec::new());
    choose(analyses, &forest, None, false, &mut chosen);
    // Each split makes blocks that the forest does not know, so the outer loops come first.
    for (own, kind, row) in chosen {
        time(analyses, own, kind, &row);
    }
    let row_of = |call: Instruction| Some((call, Row(call.callee()?.setting(ROW)?)));
    let calls = Vec::from_iter(analyses.function.instructions().filter_map(row_of));
    calls.into_iter().for_each(|(call, row)| row.time_call(Probe::Part, call));
}

/// `is_covered` says that the row of a loop around these speaks for them too.
fn choose(
    analyses: Analyses,
    forest: &LoopForest,
    parent: Option<Loop>,
    is_covered: bool,
    chosen: &mut Vec<(Loop, Probe, Row)>,
) {
    for &own in forest.children(parent) {
        let inner = forest.children(Some(own));
        let is_short = parent.is_some()
            && inner.is_empty()
            && analyses
                .constant_max_backedge_taken_count(own)
                .is_some_and(|most| most < LEAST_TRIPS);
        let (mut covers, label) = (is_covered, label_of(analyses, own));
        match label {
            Some((weight, row)) if weight >= Weight::Optimized as u8 => {
                chosen.push((own, Probe::Part, row));
                covers = true;
            }
            Some((weight, row)) if !is_covered && !is_short => {
                let is_good = weight == Weight::InGoodOrder as u8;
                let inside = forest.blocks(own).iter().filter_map(|&block| forest.headed_by(block));
                let mut labels = inside.filter_map(|each| label_of(analyses, each));
                let says_more = |(weight, _): &(u8, Row)| {
                    *weight == Weight::Thwarted as u8 || is_good && *weight == Weight::Scalar as u8
                };
                let is_whole = weight != Weight::Rejected as u8;
                let better = labels.find(|own| is_whole && says_more(own));
                chosen.push((own, Probe::Call, better.map_or(row, |own| own.1)));
                covers =
                    weight != Weight::Rejected as u8 || inner.len() == 1 && !calls(forest, own);
            }
            _ => {}
        }
        choose(analyses, forest, Some(own), covers, chosen);
    }
}

/// Whether a loop calls a function, outside its inner loops.
fn calls(forest: &LoopForest, own: Loop) -> bool {
    let blocks = forest.blocks(own).iter().filter(|&&block| forest.innermost(block) == Some(own));
    blocks
        .flat_map(|block| block.instructions())
        .any(|each| each.is_call() && each.callee().is_none_or(|callee| !callee.is_intrinsic()))
}

fn time(analyses: Analyses, own: Loop, kind: Probe, row: &Row) {
    let forest = analyses.loops();
    let entering = own.header().predecessors().into_iter().unique();
    let entering = Vec::from_iter(entering.filter(|&from| !forest.contains(own, from)));
    let mut exits = Vec::from_iter(forest.exits(own).unique());
    exits.retain(|(from, to)| from.has_splittable_edges() && !to.is_landing_pad());
    if !entering.iter().copied().all(Block::has_splittable_edges) {
        return;
    }
    let start = analyses.split_predecessors(own.header(), &entering, ".timed").terminator();
    let end = |(from, to)| analyses.split_predecessors(to, &[from], ".timed").terminator();
    row.time(kind, start, &Vec::from_iter(exits.into_iter().map(end)));
    analyses.forget();
}
