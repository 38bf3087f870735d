//! The loops that their author has steered: with a pragma, or by opting their function out.
//!
//! A new version has other loops, so no pragma could carry over. Some also change the bits: a loop
//! that must be vectorized may have its sums reordered.

use std::collections::HashMap;

use super::rejection::{Reason, Result};
use crate::llvm::{Analyses, Function, Instruction, Loop, LoopForest};
use crate::opt_out;

/// What follows `llvm.loop.` in the properties that pragmas give.
const KINDS: [&str; 6] =
    ["distribute", "interleave", "pipeline", "unroll", "unroll_and_jam", "vectorize"];

/// `-fno-unroll-loops` and `-O1` give this one to every loop of the source.
const NO_UNROLL: &str = "llvm.loop.unroll.disable";
/// Only LLVM's vectorizer gives this one.
const NO_REMAINDER: &str = "llvm.loop.unroll.runtime.disable";
/// Only a loop of the source has this one, though not each does.
const PROGRESS: &str = "llvm.loop.mustprogress";

/// When a function is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    BeforeUnrolling,
    /// LLVM's unroller may have left remainders: a second loop, with `NO_UNROLL` and nothing else.
    Unknown,
}

pub struct Pragmas(HashMap<Loop, Reason>);

impl Pragmas {
    pub fn of(analyses: Analyses, forest: &LoopForest, stage: Stage) -> Self {
        let loops: Vec<(Loop, Vec<String>)> =
            forest.all().map(|source| (source, analyses.loop_properties(source))).collect();
        let names = || loops.iter().map(|(_, names)| names);
        let may_be_flag = names().flatten().any(|name| name == NO_UNROLL)
            && all_have_unroll_property(analyses.function, names());
        let is_pragma = |source: Loop, name: &str, names: &[String]| match name {
            NO_REMAINDER => false,
            NO_UNROLL => {
                let has_sibling = forest.children(forest.parent(source)).len() > 1;
                !(may_be_flag || stage == Stage::Unknown && names.len() == 1 && has_sibling)
            }
            _ => true,
        };
        let steered = |(source, names): &(Loop, Vec<String>)| {
            if opt_out::covers_loop(analyses, *source) {
                return Some((*source, Reason::OptedOut));
            }
            let mut pragmas = names.iter().filter(|name| is_pragma(*source, name, names));
            Some((*source, Reason::Pragma(pragmas.find_map(|name| kind(name))?)))
        };
        Self(loops.iter().filter_map(steered).collect())
    }

    pub fn check(&self, loops: impl IntoIterator<Item = Loop>) -> Result<()> {
        let steered = |source: Loop| Some((source, self.0.get(&source)?));
        match loops.into_iter().find_map(steered) {
            Some((_, Reason::OptedOut)) => Err(Reason::OptedOut.into()),
            Some((source, reason)) => Err(reason.clone().at(source.header().terminator())),
            None => Ok(()),
        }
    }
}

/// The loops that OpenMP makes never have one, and do not count.
fn all_have_unroll_property<'l>(
    function: Function,
    mut loops: impl Iterator<Item = &'l Vec<String>>,
) -> bool {
    let mut callees = function.instructions().filter_map(Instruction::callee);
    let has_openmp = callees.any(|callee| callee.name().starts_with("__kmpc_"));
    loops.all(|names| {
        names.iter().any(|name| kind(name) == Some("unroll"))
            || has_openmp && !names.iter().any(|name| name == PROGRESS)
    })
}

fn kind(property: &str) -> Option<&'static str> {
    let (first, _) = property.strip_prefix("llvm.loop.")?.split_once('.')?;
    KINDS.into_iter().find(|&kind| kind == first)
}
