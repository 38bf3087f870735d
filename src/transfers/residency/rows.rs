//! Guards inside a loop whose accesses have bounds only for one iteration at a time, as with a table
//! of index lists.
//!
//! An iteration may be short. So only the first few are guarded, while that may save more than it
//! costs. After those, the loop counts as accessing all that it may reach.

use super::flow::{Action, FlowStep};
use super::guards::{AnnouncedAccess, Guard};
use super::kept::ResidentSections;
use crate::llvm::{Instruction, Loop};
use crate::transfers::bounds::{FormulaNode, InsertPoint};
use crate::transfers::host::Host;
use crate::transfers::sink::has_plain_entry;

pub struct Rows {
    pub outer: Loop,
    pub guards: Vec<(InsertPoint, Guard)>,
    /// What is announced for all later iterations.
    pub rest: Vec<AnnouncedAccess>,
}

fn is_vague(guard: &Guard) -> bool {
    let scans_lists = guard.ranges.as_ref().is_some_and(|(formula, _)| {
        let mut scans =
            formula.nodes.iter().filter(|node| matches!(node, FormulaNode::Contents(..)));
        formula.scans_pointers && scans.nth(1).is_some()
    });
    scans_lists || guard.accesses.iter().any(|access| access.bytes.is_none())
}

/// Replaces the accesses of a guard by `Rows`, if those tell more.
pub fn refine(host: &Host, kept: &ResidentSections, step: &FlowStep, whole: Guard) -> Guard {
    let InsertPoint::Entering(outer) = step.point else { return whole };
    let forest = host.forest(host.analyses.function);
    let children = forest.children(Some(outer));
    let is_simple =
        step.is_transparent() && children.iter().all(|&each| has_plain_entry(&forest, each));
    if !is_simple || children.is_empty() || !is_vague(&whole) {
        return whole;
    }
    let instructions = |of: Loop| forest.blocks(of).iter().flat_map(|block| block.instructions());
    let own = instructions(outer).filter(|each| forest.innermost(each.block()) == Some(outer));
    let parts = own.map(|each| (InsertPoint::Before(each), vec![each]));
    let parts = parts.chain(
        children.iter().map(|&each| (InsertPoint::Entering(each), instructions(each).collect())),
    );
    let guard = |(point, all): (InsertPoint, Vec<Instruction>)| {
        let action = Action::Work(all.into_iter().map(|each| host.effect_in_loop(each)).collect());
        let guard = Guard::of(host, kept, &FlowStep::alone(point, action))?;
        (!is_vague(&guard)).then_some((point, Guard { library_calls: Vec::new(), ..guard }))
    };
    let Some(mut guards) = parts.map(guard).collect::<Option<Vec<_>>>() else { return whole };
    guards.retain(|(_, guard)| !guard.is_empty());
    let rows = Rows { outer, guards, rest: Guard::anywhere(host, kept, step) };
    Guard { ranges: None, accesses: Vec::new(), rows: Some(rows), ..whole }
}
