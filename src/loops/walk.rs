//! Offers a function's regions to a visitor, from the largest to the smallest that it can use.

use super::detect::{Nest, Region};
use super::rejection::{Reason, Rejection, Result};
use super::segments;
use crate::llvm::{Analyses, Loop, LoopForest};

pub trait Visitor {
    /// Whether a loop is worth a look. If not, neither are the loops inside it.
    fn wants(&mut self, source: Loop) -> bool;

    /// Takes the adjacent loops that it does not want one by one.
    fn visit_unwanted(&mut self, _: Walker, _: &[Loop]) {}

    /// A rejected sequence is offered again nest by nest, and a rejected nest by its inner loops.
    fn visit(&mut self, region: &Region) -> Result<()>;

    fn rejected(&mut self, source: Loop, why: &Rejection);
}

#[derive(Clone, Copy)]
pub struct Walker<'w> {
    pub analyses: Analyses,
    pub forest: &'w LoopForest,
}

impl Walker<'_> {
    pub fn walk(self, parent: Option<Loop>, visitor: &mut impl Visitor) {
        let children = self.forest.children(parent).iter();
        let all: Vec<(Loop, bool)> =
            children.map(|&source| (source, visitor.wants(source))).collect();
        for run in all.chunk_by(|a, b| a.1 == b.1) {
            let loops: Vec<Loop> = run.iter().map(|(source, _)| *source).collect();
            if run[0].1 {
                self.offer(&loops, visitor)
            } else {
                visitor.visit_unwanted(self, &loops)
            }
        }
    }

    fn offer(self, mut rest: &[Loop], visitor: &mut impl Visitor) {
        while !rest.is_empty() {
            let longest =
                self.longest_region(rest).ok().filter(|region| region.nests().count() > 1);
            let (taken, later) =
                rest.split_at(longest.as_ref().map_or(1, |region| region.nests().count()));
            if longest.is_none_or(|region| visitor.visit(&region).is_err()) {
                taken.iter().for_each(|&source| self.alone(source, visitor));
            }
            rest = later;
        }
    }

    fn alone(self, source: Loop, visitor: &mut impl Visitor) {
        if segments::is_wrapper(self.analyses, source) {
            self.walk(Some(source), visitor);
        } else if let Err(why) =
            self.longest_region(&[source]).and_then(|region| visitor.visit(&region))
        {
            visitor.rejected(source, &why);
            // A lone inner loop would get a quota of its own, and would be likely to use it up.
            if why.reason != Reason::QuotaExhausted || self.forest.children(Some(source)).len() > 1
            {
                self.walk(Some(source), visitor);
            }
        }
    }

    /// The region of the first loop, and of as many of the next as follow it directly. A capture
    /// changes the edges around a region, so none is kept across one.
    pub fn longest_region(self, loops: &[Loop]) -> Result<Region> {
        let Self { analyses, forest } = self;
        let mut region = Region::of(Nest::find(analyses, forest, loops[0])?);
        region.check_entry(analyses)?;
        for &next in &loops[1..] {
            if !Nest::find(analyses, forest, next)
                .is_ok_and(|nest| region.extend(analyses, forest, &nest))
            {
                break;
            }
        }
        Ok(region)
    }
}
