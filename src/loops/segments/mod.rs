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

mod ahead;
mod analysis;
mod rewrite;
mod whole;

use super::emit::FALLBACK;
use super::pragmas::{self, Pragmas, Stage};
use super::{report, sanitizers, target};
use crate::contraction;
use crate::exceptions::{Raises, is_float, raises};
use crate::llvm::{Analyses, Instruction, Loop, VECTORIZED};
use crate::panics::{self, Checkpoint};
use analysis::Divided;

/// On the loop over the columns.
const RECOVERED: &str = "llvm.loop.ferrite.recovered";

/// On the loop over the rectangles.
const RECTANGLES: &str = "llvm.loop.ferrite.rectangles";

/// Whether a loop only hands out rectangles, so that there is nothing to say of it.
pub fn is_wrapper(analyses: Analyses, own: Loop) -> bool {
    analyses.loop_has_property(own, RECTANGLES)
}

/// Returns whether the function changed.
pub fn function(analyses: Analyses, stage: Stage, pass: &str) -> bool {
    let mut has_changed = false;
    // The rows of one division may be divided in their turn.
    while analyses.function.instructions().any(analysis::is_division) {
        match panics::transact(analyses, pass, |checkpoint| cut(analyses, stage, checkpoint)) {
            Some(true) => analyses.run_passes_quietly("early-cse,instcombine<no-verify-fixpoint>"),
            Some(false) => break,
            None => return true,
        };
        has_changed = true;
    }
    has_changed
}

fn cut(analyses: Analyses, stage: Stage, checkpoint: &Checkpoint) -> bool {
    let forest = analyses.loops();
    let find = |own: Loop| Divided::find(analyses, &forest, own);
    // Later loops come first: the copy of an earlier one may turn their bound into a phi.
    let found = Vec::from_iter(forest.all().rev().filter(|&own| find(own).is_some()));
    if found.is_empty()
        || target::machine(analyses).is_err()
        || sanitizers::check(analyses.function).is_err()
    {
        return false;
    }
    let (pragmas, mut rewritten) = (Pragmas::of(analyses, &forest, stage), Vec::<Loop>::new());
    for own in found {
        let is_inside = |each: Instruction| forest.contains(own, each.block());
        // A loop's blocks are out of date once one around it or inside it has changed. Any other may
        // have replaced its bound.
        let is_intact = !rewritten.iter().any(|&other| forest.are_nested(own, other));
        let Some(divided) = is_intact.then(|| find(own)).flatten() else { continue };
        let start = report::start(analyses, own);
        if !pragmas.allows(own)
            || pragmas.has_steered_sum(&forest, own)
            || contraction::pin(analyses, checkpoint, is_inside).is_err()
        {
            continue;
        }
        checkpoint.save();
        rewritten.push(own);
        let is_innermost = forest.children(Some(own)).is_empty();
        let whole = is_innermost.then(|| whole::keep_for_short_runs(&divided));
        let columns = rewrite::rewrite(&divided);
        analyses.forget();
        let whole = whole.map(|header| (header, FALLBACK));
        for (header, name) in
            [(columns, RECOVERED), (own.header(), RECTANGLES)].into_iter().chain(whole)
        {
            let headed = analyses.innermost_loop(header).expect("it heads a loop");
            analyses.set_loop_property(headed, name, 1);
        }
        report::recovered(start);
    }
    !rewritten.is_empty()
}

/// Whether LLVM's vectorizer must stay away from a loop that it could not have taken before. It would
/// compute under a mask what raises exceptions, reorder a sum along a row, or round one in two ways.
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
        || pragmas::reorders_sums(analyses, &forest, own)
        || header
            .phis()
            .any(|phi| is_float(phi.ty()) && analyses.target().architecture() != "x86_64")
}

/// Tells LLVM so. Ferrite's own vectorizer has had its turn.
pub fn protect(analyses: Analyses) -> bool {
    let delicate =
        Vec::from_iter(analyses.loops().all().filter(|&own| is_too_delicate(analyses, own)));
    delicate.iter().for_each(|&own| analyses.set_loop_property(own, VECTORIZED.0, 1));
    !delicate.is_empty()
}
