//! Which calls may take part in a function's residency.
//!
//! A *guest* is a function that is run through its twin, which takes its caller's residence. It keeps
//! arrays there, announces its own accesses, and leaves the arrays on the device when it returns.

use std::collections::HashSet;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::twins::Twins;
use crate::analysis::loop_copies::version_loop;
use crate::llvm::{Analyses, Block, Function, Instruction, Loop, Value};
use crate::opt_out;
use crate::panics::Checkpoint;
use crate::transfers::host::{Host, Reach, is_of_library};
use crate::transfers::libomptarget::OffloadKind;
use crate::transfers::limits;
use crate::transfers::sink::has_plain_entry;

/// On a call that is no guest's, or has been dealt with.
pub const SETTLED: &str = "ferrite-settled";

/// The functions that share a residence with the one at hand.
#[derive(Default)]
pub struct Scope {
    pub is_guest: bool,
    pub guests: IndexSet<Instruction>,
    /// Branches between two versions of a loop, each with the calls in the first. They take the
    /// second, until they are given a test.
    pub choices: Vec<(Instruction, Vec<Instruction>)>,
}

/// Whether a call is indirect, or of a function in another file, which might launch kernels or pass arrays on.
pub fn is_foreign(analyses: Analyses, call: Instruction) -> bool {
    let is_arithmetic = || {
        let arguments = call.operands();
        !call.ty().is_void()
            && !arguments.is_empty()
            && arguments.iter().all(|each| each.ty().address_space().is_none())
    };
    let is_elsewhere = match call.callee() {
        Some(callee) => {
            callee.is_declaration() && Twins::may_name(callee) && !callee.has_attribute("noreturn")
        }
        // Predicates and the facets of streams return such narrow values.
        None => {
            call.is_call()
                && !call.called().is_constant()
                && call.ty().integer_bits().is_none_or(|bits| bits > 8)
        }
    };
    is_elsewhere
        && analyses.call_effects(call).others.writes()
        && is_open(analyses, call)
        && !is_of_library(analyses, call)
        && !is_arithmetic()
}

fn is_open(analyses: Analyses, call: Instruction) -> bool {
    call.signature().is_some()
        && analyses.call_effects(call).is_plain
        && !call.has_annotation(SETTLED)
        && !opt_out::covers_instruction(call)
}

impl Scope {
    /// This may change the function.
    pub fn prepare(
        analyses: Analyses,
        is_guest: bool,
        twins: &Twins,
        checkpoint: &Checkpoint,
    ) -> Self {
        let function = analyses.function;
        let launches = |call: Instruction| {
            OffloadKind::of(call).is_some()
                || call.callee().is_some_and(|callee| twins.launches(callee))
        };
        let is_candidate = |&call: &Instruction| {
            call.callee().is_some_and(|callee| {
                twins.is_local_guest(callee)
                    && call.signature() == callee.signature()
                    && is_open(analyses, call)
            }) || twins.crosses_files && is_foreign(analyses, call)
        };
        let has_several = function.instructions().filter(|&call| launches(call)).nth(1).is_some();
        let mut guests = IndexSet::<_>::from_iter(function.instructions().filter(is_candidate));
        // LLVM may have unrolled a short loop.
        let is_unrolled = guests
            .iter()
            .filter(|call| analyses.innermost_loop(call.block()).is_none())
            .filter_map(|call| call.callee())
            .counts()
            .into_values()
            .any(|count| count > 3);
        // A callee that runs once may gain more from overlapping its transfers with its own loops.
        let has_no_work = |callee: Function| {
            let host = Host::new(analyses.of(callee), false);
            host.forest(callee)
                .all()
                .all(|own| host.is_after_failure(own.header().terminator()) || !host.is_long(own))
        };
        guests.retain(|&call| {
            let is_repeated = match call.callee().filter(|callee| !callee.is_declaration()) {
                Some(callee) => has_several && launches(call) && has_no_work(callee),
                None => is_unrolled && call.callee().is_some(),
            };
            analyses.is_reachable(call.block())
                && (is_guest || is_repeated || analyses.innermost_loop(call.block()).is_some())
        });
        let forest = analyses.loops();
        let is_doubtful = |&own: &Loop| {
            let instructions = || forest.blocks(own).iter().flat_map(|block| block.instructions());
            forest.children(Some(own)).is_empty()
                && !instructions().any(|call| {
                    launches(call)
                        || call.callee().is_some_and(|callee| twins.is_local_guest(callee))
                })
                && instructions().all(|each| !each.is_call() || each.is_copyable_call())
                && instructions().count() <= limits::PLAIN_TWIN_SIZE
                && has_plain_entry(&forest, own)
        };
        let mut seen = HashSet::new();
        let loops = guests
            .iter()
            .filter_map(|call| forest.innermost(call.block()))
            .filter(|&own| seen.insert(own));
        let loops = Vec::from_iter(
            loops
                .filter(is_doubtful)
                .map(|own| (own, HashSet::from_iter(forest.blocks(own).iter().copied()))),
        );
        let choice = |(own, blocks): (Loop, HashSet<Block>)| {
            checkpoint.save();
            let calls = guests.iter().copied().filter(|call| blocks.contains(&call.block()));
            (version(analyses, own, &blocks), calls.collect())
        };
        let choices = loops.into_iter().map(choice).collect();
        Self { is_guest, guests, choices }
    }

    pub fn has_guest(&self, call: Instruction) -> bool {
        self.guests.contains(&call)
    }

    /// Whether no other function that shares the residence can reach an object, nor unknown code.
    pub fn hides(&self, host: &Host, root: Value) -> bool {
        let is_kept = |reach: Rc<Reach>| !reach.uses.iter().any(|each| self.has_guest(each.user));
        root.is_null()
            || host.reach(root).is_some_and(is_kept)
            || host.is_never_mapped(root)
                && !self
                    .guests
                    .iter()
                    .any(|call| call.operands().iter().any(|each| each.underlying_object() == root))
    }
}

/// An innermost loop may make millions of short calls. So it keeps a copy, with no code added, for
/// programs in which none of its callees launches a kernel.
fn version(analyses: Analyses, own: Loop, blocks: &HashSet<Block>) -> Instruction {
    analyses.form_lcssa(own);
    let (copy, builder) = version_loop(analyses, own.header(), |block| blocks.contains(block));
    let branch = builder.branch(builder.freeze(builder.boolean(false)), own.header(), copy);
    analyses.forget();
    branch
}
