//! Takes the divisions out of a loop that divides its counter, as OpenMP's `collapse` makes it.
//!
//! ```text
//! for (i = first; i < end; i++)      becomes    for (i = first; i < end; i += rows * columns) {
//!   body(i / n, i % n);                           q = i / n, r = i % n;
//!                                                 rows, columns = the next rectangle;
//!                                                 for (y < rows) for (x < columns) body(q + y, r + x);
//!                                               }
//! ```
//!
//! A rectangle is all whole rows that are left, or else the rest of one row. With several divisions, as
//! for periodic neighbours, it is one row that ends where any quotient changes. Where an operand is
//! negative, it is one iteration. The iterations keep their order, and the body is not copied. So nothing
//! needs a check, and the nest inside is there for the other optimizations.

mod analysis;
mod rewrite;

use std::ffi::CStr;

use super::pragmas::{Pragmas, Stage};
use super::{report, sanitizers, target};
use crate::contraction;
use crate::exceptions::{Raises, is_float, raises};
use crate::llvm::{Analyses, Instruction, Loop};
use crate::panics::Checkpoint;
use analysis::Divided;

/// On the loop over the columns.
const RECOVERED: &CStr = c"llvm.loop.ferrite.recovered";

/// On the loop over the rectangles.
const RECTANGLES: &CStr = c"llvm.loop.ferrite.rectangles";

/// Whether a loop only hands out rectangles, so that there is nothing to say of it.
pub fn is_wrapper(analyses: Analyses, own: Loop) -> bool {
    analyses.loop_has_property(own, RECTANGLES)
}

/// Returns whether the function changed.
pub fn function(analyses: Analyses, stage: Stage, checkpoint: &Checkpoint) -> bool {
    let mut refused = Vec::new();
    while analyses.function.instructions().any(analysis::is_division) {
        let forest = analyses.loops();
        let open = forest.all().filter(|own| !refused.contains(&own.header()));
        let found = Vec::from_iter(open.filter_map(|own| Divided::find(analyses, &forest, own)));
        if found.is_empty()
            || target::machine(analyses).is_err()
            || sanitizers::check(analyses.function).is_err()
        {
            break;
        }
        let pragmas = Pragmas::of(analyses, &forest, stage);
        let mut rewritten = Vec::new();
        for divided in found {
            let (own, start) = (divided.own, report::start(analyses, divided.own));
            // What was found in a loop is out of date once one around it or inside it has changed.
            let meets = |&other| {
                forest.contains(own, other)
                    || forest.around(own.header()).any(|each| each.header() == other)
            };
            if rewritten.iter().any(meets) {
                continue;
            }
            let is_inside = |each: Instruction| forest.contains(own, each.block());
            if pragmas.allows(own) && contraction::pin(analyses, checkpoint, is_inside).is_ok() {
                checkpoint.save();
                rewritten.push(own.header());
                let columns = rewrite::rewrite(&divided);
                analyses.forget();
                let inner = analyses.innermost_loop(columns).expect("it heads a loop");
                analyses.set_loop_property(inner, RECOVERED, 1);
                let outer = analyses.innermost_loop(own.header()).expect("it still heads a loop");
                analyses.set_loop_property(outer, RECTANGLES, 1);
                report::recovered(start);
            } else {
                refused.push(own.header());
            }
        }
        if !rewritten.is_empty() {
            analyses.run_passes_quietly("early-cse,instcombine<no-verify-fixpoint>");
        }
    }
    checkpoint.is_saved()
}

/// Whether LLVM's vectorizer must stay away from a loop that it could not have taken before. It would
/// compute under a mask what raises exceptions, or round a sum in two ways.
pub fn is_too_delicate(analyses: Analyses, own: Loop) -> bool {
    if !analyses.loop_has_property(own, RECOVERED) {
        return false;
    }
    let (forest, header) = (analyses.loops(), own.header());
    let latch = header.predecessors().into_iter().find(|&from| forest.contains(own, from));
    let is_optional = |block: &&_| latch.is_none_or(|end| !analyses.block_dominates(**block, end));
    let mut optional =
        forest.blocks(own).iter().filter(is_optional).flat_map(|at| at.instructions());
    optional.any(|each| raises(each) != Raises::Never)
        || header
            .phis()
            .any(|phi| is_float(phi.ty()) && analyses.target().architecture() != "x86_64")
}

/// Tells LLVM so. Ferrite's own vectorizer has had its turn.
pub fn protect(analyses: Analyses) -> bool {
    let delicate =
        Vec::from_iter(analyses.loops().all().filter(|&own| is_too_delicate(analyses, own)));
    delicate.iter().for_each(|&own| analyses.set_loop_property(own, c"llvm.loop.isvectorized", 1));
    !delicate.is_empty()
}
