//! Scalarizes the gathers and scatters of LLVM's vector loops, for processors on which those are slow.
//!
//! ```text
//! %v = masked.gather(<4 x ptr> %p)      becomes    %v0 = load %p0
//!                                                  %v1 = load (%p0 + 40) ...
//!                                                  %v = <%v0, %v1, %v2, %v3>
//! ```
//!
//! It runs after LLVM's vectorizers, and adds no branch. So the loop's arithmetic stays as it is, and
//! a trial shows that the back end rounds it alike. An access under a mask stays: without branches, its lanes measured slower.

mod lanes;

use itertools::Itertools;

use super::rejection::Reason;
use super::{is_subject, limits, report, sanitizers};
use crate::generated::is_generated;
use crate::llvm::pipeline::{Pass, Run};
use crate::llvm::{Analyses, Builder, Instruction, Place, Value};
use crate::options::{Feature, Options};
use crate::panics::{self, Checkpoint};
use crate::{contraction, opt_out};
use lanes::Lanes;

pub static SCALARIZE: Pass =
    Pass { name: "ferrite-gathers", required: false, run: Run::Module(module) };

/// The processors that run them as microcode.
const SLOW: [&str; 2] = ["znver4", "znver5"];

/// The most subscripts from data in one loop. With 256, a sparse product ran at 0.8 of its speed.
const EXTRACTED_LANES: usize = 96;

/// The start of a loop, and why its gathers stay, if they do.
type Verdict = (Place, Result<(), Reason>);

fn are_scalarized(analyses: Analyses, options: &Options) -> bool {
    let function = analyses.function;
    let processor = function.setting("tune-cpu").or_else(|| function.setting("target-cpu"));
    processor.is_some_and(|own| SLOW.contains(&&*own))
        && options.allows(Feature::Loops)
        && options.allows(Feature::Gathers)
        && !sanitizers::tests_accesses(function)
}

fn module(mut functions: Vec<Analyses>) -> bool {
    let options = Options::from_command_line();
    // The link step would optimize the new code, and might then round otherwise.
    functions.retain(|&each| {
        (is_subject(each.function) || is_generated(each.function))
            && !each.is_linked_later()
            && are_scalarized(each, &options)
            && each.function.instructions().any(|own| Access::of(own).is_some())
    });
    let failures = contraction::trials::failures(&functions, |copy| drop(function(copy)));
    for &analyses in &functions {
        if failures.contains(&analyses.function) {
            let first = analyses.function.instructions().find(|&own| Access::of(own).is_some());
            first.inspect(|own| report::gathers_stay(own.place(), &Reason::Contraction));
            continue;
        }
        for (start, outcome) in function(analyses) {
            let start = start.moved_to(analyses.function);
            match outcome {
                Ok(()) => report::scalarized(start),
                Err(why) => report::gathers_stay(start, &why),
            }
        }
    }
    !functions.is_empty()
}

fn function(analyses: Analyses) -> Vec<Verdict> {
    let done =
        panics::transact(analyses, SCALARIZE.name, |own| loops(analyses, own)).unwrap_or_default();
    if done.iter().any(|own| own.1.is_ok()) {
        analyses.forget();
        analyses.run_passes("dce");
    }
    // A loop of the source may have several vector loops.
    done.into_iter().unique_by(|own| own.0.position()).collect()
}

fn loops(analyses: Analyses, checkpoint: &Checkpoint) -> Vec<Verdict> {
    let (forest, mut done) = (analyses.loops(), Vec::new());
    for own in forest.all().filter(|&own| !opt_out::covers_loop(analyses, own)) {
        let blocks = forest.blocks(own).iter().filter(|&&at| forest.innermost(at) == Some(own));
        let accesses = blocks.flat_map(|at| at.instructions()).filter_map(Access::of).collect_vec();
        let lanes: u32 = accesses.iter().map(|each| each.lanes).sum();
        if lanes as usize > limits::SCALARIZED_LANES {
            done.push((report::start(analyses, own), Err(Reason::TooLarge("lanes"))));
        } else if lanes > 0 {
            checkpoint.save();
            let outcome = scalarize(&accesses, Lanes::new(analyses, &forest, own));
            done.push((report::start(analyses, own), outcome));
        }
    }
    if !done.iter().any(|own| own.1.is_ok()) {
        checkpoint.undo();
    }
    done
}

fn scalarize(accesses: &[Access], mut lanes: Lanes) -> Result<(), Reason> {
    let all = accesses
        .iter()
        .filter_map(|each| Some((each, lanes.addresses(each.call, each.pointers())?)));
    let all = all.collect_vec();
    if lanes.extracted > EXTRACTED_LANES {
        return Err(Reason::TooLarge("subscripts that depend on data"));
    } else if all.is_empty() {
        return Err(Reason::ConflictingStride);
    }
    all.iter().for_each(|(access, addresses)| access.scalarize(addresses));
    all.iter().for_each(|(access, _)| access.call.erase());
    Ok(())
}

/// A gather or a scatter of all its lanes.
struct Access {
    call: Instruction,
    lanes: u32,
    is_scatter: bool,
}

impl Access {
    fn of(call: Instruction) -> Option<Self> {
        let is_scatter = call.calls_intrinsic("llvm.masked.scatter");
        let operands =
            (is_scatter || call.calls_intrinsic("llvm.masked.gather")).then(|| call.operands())?;
        // Before LLVM 22, an alignment follows the pointers.
        let (pointers, mask, data) = match operands[..] {
            [data, pointers, .., mask] if is_scatter => (pointers, mask, data),
            [pointers, .., mask, data] => (pointers, mask, data),
            _ => return None,
        };
        let lanes = pointers.ty().lanes()?;
        let is_on =
            |lane| mask.known_lane(lane).and_then(Value::as_integer).is_some_and(|bit| bit != 0);
        let is_plain = (0..lanes).all(is_on)
            && pointers.ty().scalar().address_space() == Some(0)
            && data.ty().scalar().is_element();
        is_plain.then_some(Self { call, lanes, is_scatter })
    }

    fn pointers(&self) -> Value {
        self.call.operand(self.is_scatter.into())
    }

    fn scalarize(&self, addresses: &[Value]) {
        let (builder, ty) = (Builder::before(self.call), self.call.ty());
        builder.locate_at(self.call.place());
        if self.is_scatter {
            // Of lanes with one address, the last wins.
            for (lane, &address) in (0..).zip(addresses) {
                builder.store(builder.lane(self.call.operand(0), lane), address, Some(1));
            }
            return;
        }
        let loads = addresses.iter().map(|&address| builder.load(ty.scalar(), address, Some(1)));
        self.call.value().replace_all_uses_with(builder.vector(&loads.collect_vec()));
    }
}
