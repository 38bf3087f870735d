//! Shares out isl's work, so that a nest costs no more for being tried within larger regions.
//!
//! Each nest has an allowance. An attempt may use half of what is left, and at most one quota. What
//! it uses on a sequence, or on a loop around several nests, is charged evenly to those.

use std::collections::HashMap;

use super::detect::Region;
use super::limits::{ALLOWANCE, QUOTA};
use crate::isl::Context;
use crate::llvm::{Loop, LoopForest};

pub struct Budget<'f> {
    forest: &'f LoopForest,
    spent: HashMap<Loop, u64>,
}

impl<'f> Budget<'f> {
    pub fn new(forest: &'f LoopForest) -> Self {
        Self { forest, spent: HashMap::new() }
    }

    pub fn context_for(&self, region: &Region) -> Context {
        let quota = |source| QUOTA.min(ALLOWANCE.saturating_sub(self.charged(source)) / 2);
        // To isl, zero means no limit.
        Context::with_quota(region.nests().map(|nest| quota(nest.source)).sum::<u64>().max(1))
    }

    pub fn charge(&mut self, region: &Region, work: u64) {
        let share = work / region.nests().count() as u64;
        region.nests().for_each(|nest| *self.spent.entry(nest.source).or_default() += share);
    }

    fn charged(&self, source: Loop) -> u64 {
        let inherited = self.forest.parent(source).map_or(0, |parent| {
            let is_nest = |&&child: &&Loop| !self.forest.children(Some(child)).is_empty();
            let nests = self.forest.children(Some(parent)).iter().filter(is_nest).count();
            self.charged(parent) / nests.max(1) as u64
        });
        inherited + self.spent.get(&source).unwrap_or(&0)
    }
}
