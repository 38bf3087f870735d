//! The loops that their author has steered: with a pragma, or by opting their function out.
//!
//! A new version has other loops, so no pragma could carry over. Some also change the bits: a loop
//! that must be vectorized may have its sums reordered.

use std::collections::HashMap;

use super::detect::Region;
use super::rejection::{Reason, Result};
use crate::llvm::{Analyses, Loop, LoopForest};
use crate::opt_out;

/// What follows `llvm.loop.` in the properties that pragmas give.
const KINDS: [&str; 6] =
    ["distribute", "interleave", "pipeline", "unroll", "unroll_and_jam", "vectorize"];

/// `-fno-unroll-loops` and `-O1` give this one to every loop of the source.
const NO_UNROLL: &str = "llvm.loop.unroll.disable";
/// Only LLVM's vectorizer gives this one.
const NO_REMAINDER: &str = "llvm.loop.unroll.runtime.disable";
/// Tells the source's loops from those that the compiler makes, in languages that have it.
const PROGRESS: &str = "llvm.loop.mustprogress";

/// When a function is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    BeforeUnrolling,
    /// LLVM's unroller may have left remainder loops, which have `NO_UNROLL` and nothing else.
    Unknown,
}

pub struct Pragmas(HashMap<Loop, Reason>);

impl Pragmas {
    pub fn of(analyses: Analyses, forest: &LoopForest, stage: Stage) -> Self {
        let loops: Vec<(Loop, Vec<String>)> =
            forest.all().map(|source| (source, analyses.loop_properties(source))).collect();
        let has = |names: &[String], wanted: &str| names.iter().any(|name| name == wanted);
        let is_silent = |names: &[String]| !names.iter().any(|name| kind(name) == Some("unroll"));
        let some_may_unroll = [false, true].map(|progress| {
            loops.iter().any(|(_, names)| has(names, PROGRESS) == progress && is_silent(names))
        });
        let is_pragma = |name: &str, names: &[String]| match name {
            NO_REMAINDER => false,
            NO_UNROLL if stage == Stage::Unknown && names.len() == 1 => false,
            NO_UNROLL => some_may_unroll[usize::from(has(names, PROGRESS))],
            _ => true,
        };
        let steered = |(source, names): &(Loop, Vec<String>)| {
            if opt_out::covers_loop(analyses, *source) {
                return Some((*source, Reason::OptedOut));
            }
            let mut pragmas = names.iter().filter(|name| is_pragma(name, names));
            Some((*source, Reason::Pragma(pragmas.find_map(|name| kind(name))?)))
        };
        Self(loops.iter().filter_map(steered).collect())
    }

    pub fn check(&self, region: &Region) -> Result<()> {
        let steered = |source: Loop| Some((source, self.0.get(&source)?));
        match region.loops().into_iter().find_map(steered) {
            Some((_, Reason::OptedOut)) => Err(Reason::OptedOut.into()),
            Some((source, reason)) => Err(reason.clone().at(source.header().terminator())),
            None => Ok(()),
        }
    }
}

fn kind(property: &str) -> Option<&'static str> {
    let (first, _) = property.strip_prefix("llvm.loop.")?.split_once('.')?;
    KINDS.into_iter().find(|&kind| kind == first)
}
