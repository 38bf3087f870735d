//! The loops that their author has steered: with a pragma, or by opting their function out.
//!
//! A new version has other loops, so no pragma could carry over. One that only permits vectors, such as
//! `omp simd`, steers nothing. But it lets LLVM reorder the loop's sums, so a loop with one stays too.

use std::collections::{HashMap, HashSet};

use super::rejection::{Reason, Result};
use super::timing;
use crate::exceptions::is_float;
use crate::llvm::{
    Analyses, Function, Instruction, Loop, LoopForest, NOT_UNROLLED, Opcode, Type, Value,
};
use crate::opt_out;

/// What follows `llvm.loop.` in the properties that pragmas give.
const KINDS: [&str; 6] =
    ["distribute", "interleave", "pipeline", "unroll", "unroll_and_jam", "vectorize"];

/// `-fno-unroll-loops` and `-O1` give this one to every loop of the source.
const NO_UNROLL: &str = NOT_UNROLLED.0;
/// Only LLVM's vectorizer gives this one.
const NO_REMAINDER: &str = "llvm.loop.unroll.runtime.disable";
const PERMISSION: &str = "llvm.loop.vectorize.enable";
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
        let properties = |source| {
            let all = analyses.loop_properties(source).into_iter();
            (source, Vec::from_iter(all.filter(|name| !timing::is_label(name))))
        };
        let loops = Vec::from_iter(forest.all().map(properties));
        let names = || loops.iter().map(|(_, names)| names);
        let may_be_flag = names().flatten().any(|name| name == NO_UNROLL)
            && all_have_unroll_property(analyses.function, names());
        let is_pragma = |source: Loop, name: &str, names: &[String]| match name {
            NO_REMAINDER => false,
            NO_UNROLL => {
                let has_sibling = forest.children(forest.parent(source)).len() > 1;
                !(may_be_flag || stage == Stage::Unknown && names.len() == 1 && has_sibling)
            }
            _ if PERMISSION == name => {
                !analyses.loop_flag(source, PERMISSION) || has_exact_sum(forest, source)
            }
            _ => true,
        };
        let steered = |(source, names): &(Loop, Vec<String>)| {
            if opt_out::covers_loop(analyses, *source) {
                return Some((*source, Reason::OptedOut));
            }
            let pragmas = names.iter().filter(|name| is_pragma(*source, name, names));
            let kinds = pragmas.filter_map(|name| kind(name));
            Some((*source, Reason::Pragma(kinds.min_by_key(|&own| own != "vectorize")?)))
        };
        Self(loops.iter().filter_map(steered).collect())
    }

    pub fn allows(&self, source: Loop) -> bool {
        !self.0.contains_key(&source)
    }

    pub fn steers_vectors(&self, source: Loop) -> bool {
        matches!(self.0.get(&source), Some(Reason::Pragma("vectorize")))
    }

    /// Whether a steered loop inside or around one has a sum. How LLVM reorders it depends on the whole nest.
    pub fn has_steered_sum(&self, forest: &LoopForest, nest: Loop) -> bool {
        self.0.keys().any(|&other| forest.are_nested(nest, other) && has_exact_sum(forest, other))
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

/// Whether a pragma lets LLVM change the bits of a loop's sums.
pub fn reorders_sums(analyses: Analyses, forest: &LoopForest, source: Loop) -> bool {
    analyses.loop_flag(source, PERMISSION) && has_exact_sum(forest, source)
}

/// Whether a loop may carry a floating-point number, in a phi or in one place in memory, through
/// operations that must keep their order.
fn has_exact_sum(forest: &LoopForest, source: Loop) -> bool {
    let phis = || source.header().phis();
    let mut varying: HashSet<Instruction> = phis().collect();
    let mut pending = Vec::from_iter(phis());
    while let Some(each) = pending.pop() {
        let users = each.value().users().into_iter();
        pending.extend(
            users.filter(|&own| forest.contains(source, own.block()) && varying.insert(own)),
        );
    }
    let instructions = || forest.blocks(source).iter().flat_map(|block| block.instructions());
    let stays = |(address, ty): (Value, Type)| {
        is_float(ty) && address.as_instruction().is_none_or(|own| !varying.contains(&own))
    };
    let is_sum =
        |each: Instruction| each.opcode() == Opcode::Store && each.accessed().is_some_and(stays);
    let has_float = |ty: Type| is_float(ty) || ty.is_aggregate();
    // LLVM's vectorizer takes only an innermost loop, but unrolling may make one.
    (phis().any(|phi| has_float(phi.ty())) || instructions().any(is_sum))
        && instructions().any(|each| {
            let is_arithmetic = matches!(each.opcode(), Opcode::FAdd | Opcode::FSub | Opcode::FMul);
            (is_arithmetic || each.is_multiply_add()) && !each.allows_reassociation()
        })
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
