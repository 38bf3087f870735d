//! The counts that `-ferrite-stats` prints. Debian's LLVM is built without statistics of its own.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::frontend::Model;
use super::ir::{Access, Slice};
use super::rejection::Reason;

#[derive(Default)]
pub struct Stats {
    scops: usize,
    loops: usize,
    statements: usize,
    accesses: usize,
    invariant_loads: usize,
    assumptions: usize,
    optimized: usize,
    work: usize,
    emitted: usize,
    rejections: BTreeMap<&'static str, usize>,
}

thread_local! {
    /// One thread runs all passes of a module, and the last of ours takes the counts.
    static STATS: RefCell<Stats> = RefCell::default();
}

pub fn count_scop(model: &Model) {
    STATS.with_borrow_mut(|stats| {
        stats.scops += 1;
        stats.loops += model.loops.len();
        let scop = &model.scop;
        stats.statements += scop.statements.len();
        let bodies = scop.statement_ids().map(|id| Slice::whole(scop, id).body(scop));
        let is_counted = |access: &&Access| !model.array(access.array).is_dummy();
        stats.accesses +=
            bodies.map(|body| body.all_accesses().filter(is_counted).count()).sum::<usize>();
        stats.invariant_loads += model.preloads.iter().filter(|each| each.span.is_some()).count();
        stats.assumptions += model.listed_assumptions().len();
    });
}

pub fn count_optimized() {
    STATS.with_borrow_mut(|stats| stats.optimized += 1);
}

pub fn count_work(operations: u64) {
    STATS.with_borrow_mut(|stats| stats.work += operations as usize);
}

pub fn count_emitted(instructions: usize) {
    STATS.with_borrow_mut(|stats| stats.emitted += instructions);
}

pub fn count_rejection(reason: &Reason) {
    STATS.with_borrow_mut(|stats| *stats.rejections.entry(reason.name()).or_default() += 1);
}

pub fn take() -> Stats {
    STATS.take()
}

impl Display for Stats {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "ferrite-loops statistics")?;
        let counts = [
            (self.scops, "SCoPs"),
            (self.loops, "loops in SCoPs"),
            (self.statements, "statements"),
            (self.accesses, "accesses"),
            (self.invariant_loads, "invariant loads"),
            (self.assumptions, "assumptions"),
            (self.optimized, "nests optimized"),
            (self.work, "isl operations"),
            (self.emitted, "instructions emitted"),
            (self.rejections.values().sum(), "rejections"),
        ];
        counts.iter().try_for_each(|(count, what)| writeln!(f, "{count:7} {what}"))?;
        self.rejections.iter().try_for_each(|(name, count)| writeln!(f, "{count:7}   {name}"))
    }
}
