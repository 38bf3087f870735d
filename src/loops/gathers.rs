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

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::rejection::Reason;
use super::{is_subject, limits, report, sanitizers};
use crate::generated::is_generated;
use crate::llvm::pipeline::{Pass, Run};
use crate::llvm::{
    Analyses, Arithmetic, Block, Builder, Instruction, Loop, LoopForest, Opcode, Place, Value,
};
use crate::options::{Feature, Options};
use crate::panics::{self, Checkpoint};
use crate::{contraction, opt_out};

pub static SCALARIZE: Pass =
    Pass { name: "ferrite-gathers", required: false, run: Run::Module(module) };

/// The processors that run them as microcode.
const SLOW: [&str; 2] = ["znver4", "znver5"];

/// The most subscripts from data in one loop. With 256, a sparse product ran at 0.8 of its speed.
const EXTRACTED_LANES: usize = 96;

/// Lanes that are a multiple of this apart use few sets of the cache. Their loads took up to 1.8 times
/// as long as a gather.
const CONFLICTING_STRIDE: i64 = 256;

/// Operations from an address back to its counters.
const DEPTH: usize = 8;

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
        for (start, is_scalarized) in function(analyses) {
            let start = start.moved_to(analyses.function);
            match is_scalarized {
                true => report::scalarized(start),
                false => report::gathers_stay(start, &Reason::TooLarge("lanes")),
            }
        }
    }
    !functions.is_empty()
}

/// Returns the starts of its loops, each with whether it was scalarized or is too large.
fn function(analyses: Analyses) -> Vec<(Place, bool)> {
    let done =
        panics::transact(analyses, SCALARIZE.name, |own| loops(analyses, own)).unwrap_or_default();
    if done.iter().any(|own| own.1) {
        analyses.forget();
        analyses.run_passes("dce");
    }
    // A loop of the source may have several vector loops.
    done.into_iter().unique_by(|own| own.0.position()).collect()
}

fn loops(analyses: Analyses, checkpoint: &Checkpoint) -> Vec<(Place, bool)> {
    let (forest, mut done) = (analyses.loops(), Vec::new());
    for own in forest.all().filter(|&own| !opt_out::covers_loop(analyses, own)) {
        let blocks = forest.blocks(own).iter().filter(|&&at| forest.innermost(at) == Some(own));
        let accesses = blocks.flat_map(|at| at.instructions()).filter_map(Access::of).collect_vec();
        let lanes: u32 = accesses.iter().map(|each| each.lanes).sum();
        if lanes as usize > limits::SCALARIZED_LANES {
            done.push((report::start(analyses, own), false));
        } else if lanes > 0 {
            checkpoint.save();
            let (known, counters) = Default::default();
            let mut lanes = Lanes { analyses, forest: &forest, own, known, counters, extracted: 0 };
            let mut all = Vec::from_iter(
                accesses.iter().filter_map(|each| Some((each, lanes.addresses(each)?))),
            );
            all.retain(|_| lanes.extracted <= EXTRACTED_LANES);
            all.iter().for_each(|(access, addresses)| access.scalarize(addresses));
            all.iter().for_each(|(access, _)| access.call.erase());
            done.extend((!all.is_empty()).then(|| (report::start(analyses, own), true)));
        }
    }
    if !done.iter().any(|own| own.1) {
        checkpoint.undo();
    }
    done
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

/// The lanes of one loop's vectors, as scalars.
struct Lanes<'f> {
    analyses: Analyses,
    forest: &'f LoopForest,
    own: Loop,
    known: FxHashMap<(Block, Value, u32), Value>,
    /// How far each vector induction variable is from its start.
    counters: FxHashMap<Instruction, Value>,
    /// Those that could not be computed.
    extracted: usize,
}

impl Lanes<'_> {
    /// `None` if they are better left to the hardware.
    fn addresses(&mut self, access: &Access) -> Option<Vec<Value>> {
        let builder = &Builder::before(access.call);
        builder.locate_at(access.call.place());
        let all =
            (0..access.lanes).map(|lane| self.lane(builder, access.pointers(), lane)).collect_vec();
        let distance = |address: Value| {
            self.analyses
                .distance_range(all[0], address)
                .filter(|own| own.0 == own.1)
                .map(|own| own.0)
        };
        let from_first = |&address: &Value| {
            distance(address).map_or(address, |bytes| builder.offset(all[0], builder.index(bytes)))
        };
        let conflicts = distance(*all.get(1)?)
            .is_some_and(|bytes| bytes != 0 && bytes % CONFLICTING_STRIDE == 0);
        (!conflicts).then(|| all.iter().map(from_first).collect())
    }

    fn lane(&mut self, builder: &Builder, vector: Value, lane: u32) -> Value {
        let key = (builder.block(), vector, lane);
        let known = if vector.ty().is_vector() { vector.known_lane(lane) } else { Some(vector) };
        if let Some(known) = known.or_else(|| self.known.get(&key).copied()) {
            return known;
        }
        let is_cheap = |own: &Instruction| {
            let mut vectors = own.operands().into_iter().filter(|each| each.ty().is_vector());
            let is_free =
                matches!(own.opcode(), Opcode::GetElementPtr | Opcode::SExt | Opcode::ZExt);
            is_free && vectors.all(|each| each.ty().scalar().integer_bits() != Some(1))
                || self.is_counted(*own, DEPTH)
        };
        let scalar = match vector.as_instruction().filter(is_cheap) {
            Some(phi) if let Some(induction) = self.induction(phi) => {
                let start = self.lane(builder, induction.start, lane);
                builder.arithmetic(Arithmetic::Add, start, self.counter(phi, &induction))
            }
            Some(own) => {
                let operands =
                    own.operands().into_iter().map(|each| self.lane(builder, each, lane));
                builder.copy(own, vector.ty().scalar(), &operands.collect_vec())
            }
            None => {
                self.extracted += 1;
                builder.lane(vector, lane)
            }
        };
        self.known.insert(key, scalar);
        scalar
    }

    /// Whether it is simple arithmetic on induction variables and scalars.
    fn is_counted(&self, operation: Instruction, depth: usize) -> bool {
        use Opcode::*;
        let is_simple = |value: Value| {
            !value.ty().is_vector()
                || value.known_lane(0).is_some()
                || depth > 0
                    && value.as_instruction().is_some_and(|own| self.is_counted(own, depth - 1))
        };
        match operation.opcode() {
            Phi => self.induction(operation).is_some(),
            Add | Sub | Mul | Shl | Or | SExt | ZExt | Trunc | GetElementPtr => {
                operation.operands().into_iter().all(is_simple)
            }
            _ => false,
        }
    }

    fn induction(&self, phi: Instruction) -> Option<Induction> {
        if phi.opcode() != Opcode::Phi || phi.block() != self.own.header() {
            return None;
        }
        let mut incoming = <[_; 2]>::try_from(phi.incoming()).ok()?;
        incoming.sort_by_key(|&(_, from)| self.forest.contains(self.own, from));
        let ([(start, entry), (mut next, latch)], mut steps) = (incoming, Vec::new());
        while next != phi.value() {
            let addition = next.as_instruction().filter(|own| own.opcode() == Opcode::Add)?;
            let lanes = (0..next.ty().lanes()?).map(|lane| addition.operand(1).known_lane(lane));
            steps.push(lanes.into_iter().all_equal_value().ok()??);
            next = addition.operand(0);
        }
        (!self.forest.contains(self.own, entry)).then_some(Induction { start, entry, latch, steps })
    }

    fn counter(&mut self, phi: Instruction, induction: &Induction) -> Value {
        *self.counters.entry(phi).or_insert_with(|| {
            let ty = phi.ty().scalar();
            let counter = Builder::before(phi).phi(ty, &[(ty.zero(), induction.entry)]);
            let builder = Builder::before(induction.latch.terminator());
            let add = |sum, &step| builder.arithmetic(Arithmetic::Add, sum, step);
            counter
                .add_incoming(induction.steps.iter().fold(counter.value(), add), induction.latch);
            counter.value()
        })
    }
}

/// A vector phi whose lanes all gain the same in each iteration.
struct Induction {
    start: Value,
    entry: Block,
    latch: Block,
    /// They add up to that gain.
    steps: Vec<Value>,
}
