//! Turns a plan into IR. Each original call stays, and runs wherever its transfer was not issued.

mod formula;
mod issue;
mod runtime;

pub use runtime::Runtime;

use std::collections::{HashMap, HashSet};

use super::bounds::{Formula, Node, Point};
use super::plan::{Plan, Split};

use super::report;
use crate::llvm::{Analyses, Arithmetic, Block, Builder, Instruction, Loop, Value};
use crate::options::Options;
use formula::Evaluator;

struct Emitter<'e> {
    builder: Builder,
    runtime: &'e Runtime,
    options: &'e Options,
    /// The function's one `Stream`.
    stream: Value,
    sites: HashMap<Instruction, Site>,
    /// For some loops, how often they have repeated.
    iterations: HashMap<Loop, Value>,
    has_download: bool,
}

/// What is emitted once for each split.
struct Site {
    record: Value,
    types: Value,
    /// A flag on the stack, set from a passed attempt until the place of the call.
    is_issued: Value,
}

pub fn function(plan: &Plan, runtime: &Runtime, options: &Options) {
    plan.splits.iter().for_each(report::split);
    let (analyses, splits) = (plan.analyses, &plan.splits);
    let tests = splits.iter().flat_map(|split| &split.window.tests);
    let waits =
        splits.iter().flat_map(|split| split.window.waits.iter().map(move |wait| (split, wait)));
    let points =
        tests.clone().map(|(point, _)| *point).chain(waits.clone().map(|(_, (point, _))| *point));
    let places = instructions_at(analyses, points);

    let mut emitter = Emitter::start(plan, runtime, options);
    let attempts = splits.iter().flat_map(|split| &split.attempts).map(|attempt| &attempt.formula);
    emitter.count_iterations(analyses, tests.clone().map(|(_, formula)| formula).chain(attempts));

    // At one place, waits come before tests, and those before attempts.
    let mut done = HashSet::new();
    for (split, (point, stop)) in waits {
        let is_own = !split.sinks || stop.cause.entry().is_some();
        let site = is_own.then(|| emitter.sites[&split.offload.call].record);
        if done.insert((*point, site)) {
            emitter.before(places[point], || emitter.wait(site));
        }
    }
    let mut emitted: Vec<&(Point, Formula)> = Vec::new();
    for test @ (point, formula) in tests {
        if !emitted.contains(&test) {
            emitter.before(places[point], || emitter.test(formula));
            emitted.push(test);
        }
    }
    splits.iter().for_each(|split| emitter.attempts(split, splits));
    splits.iter().for_each(|split| emitter.replace_call(split));
    analyses.forget();
}

/// The instruction that code for each point goes before. A loop gets a new block for it.
fn instructions_at(
    analyses: Analyses,
    points: impl Iterator<Item = Point>,
) -> HashMap<Point, Instruction> {
    let mut places = HashMap::new();
    for point in points {
        places.entry(point).or_insert_with(|| match point {
            Point::Before(instruction) => instruction,
            Point::Entering(entered) => {
                let (_, outside) = edges_into(analyses, entered);
                analyses.split_predecessors(entered.header(), &outside, ".ferrite").terminator()
            }
        });
    }
    places
}

/// The blocks that jump to a loop's header: from inside it, and from outside.
fn edges_into(analyses: Analyses, of: Loop) -> (Vec<Block>, Vec<Block>) {
    of.header()
        .predecessors()
        .into_iter()
        .partition(|&from| analyses.dominators(from).any(|block| block == of.header()))
}

impl<'e> Emitter<'e> {
    fn start(plan: &Plan, runtime: &'e Runtime, options: &'e Options) -> Self {
        let entry = plan.analyses.function.entry();
        let (builder, module) = (Builder::at_end_of(entry), entry.function().module());
        let word = module.integer_type(64);
        let cleared = |ty, zero| {
            let slot = builder.slot(ty);
            builder.move_before(
                slot.as_instruction().and_then(Instruction::next).expect("the block goes on"),
            );
            builder.store(zero, slot, None);
            slot
        };
        let stream = cleared(word.array(runtime::STREAM_WORDS), word.zero());
        let site = |split: &Split| {
            let offload = &split.offload;
            let name = match options.trace {
                true => builder.text(&offload.call.place().label()),
                false => module.pointer_type().zero(),
            };
            let mut attempts = plan.splits.iter().flat_map(|other| &other.attempts);
            let is_overtaken = attempts.any(|attempt| attempt.overtaken.contains(&offload.call));
            let site = Site {
                record: runtime::site(module, offload, name, options.force, is_overtaken),
                types: runtime::type_array(module, offload.entries.iter().map(|entry| entry.ty)),
                is_issued: cleared(module.integer_type(1), builder.boolean(false)),
            };
            (offload.call, site)
        };
        let sites = plan.splits.iter().map(site).collect();
        let has_download = plan.splits.iter().any(|split| split.offload.has_download());
        Self { builder, runtime, options, stream, sites, iterations: HashMap::new(), has_download }
    }

    fn count_iterations<'f>(
        &mut self,
        analyses: Analyses,
        formulas: impl Iterator<Item = &'f Formula>,
    ) {
        let builder = &self.builder;
        for node in formulas.flat_map(|formula| &formula.nodes) {
            let &Node::Iteration(of) = node else { continue };
            self.iterations.entry(of).or_insert_with(|| {
                let (header, (inside, _)) = (of.header(), edges_into(analyses, of));
                builder.move_before(header.instructions().next().expect("the block is complete"));
                let count = builder.phi(builder.index(0).ty(), &[]);
                builder.move_before(header.start());
                let next = builder.arithmetic(Arithmetic::Add, count.value(), builder.index(1));
                for from in header.predecessors() {
                    let value = if inside.contains(&from) { next } else { builder.index(0) };
                    let edges = from.successors().into_iter().filter(|&to| to == header);
                    edges.for_each(|_| count.add_incoming(value, from));
                }
                count.value()
            });
        }
    }

    /// Puts what `code` emits, which may have blocks of its own, before an instruction.
    fn before(&self, instruction: Instruction, code: impl FnOnce()) {
        self.builder.move_to(instruction.cut_before());
        self.builder.locate_at(instruction.place());
        code();
        self.builder.jump(instruction.block());
    }

    /// `code` gets the block that follows, and may jump there itself.
    fn when(&self, condition: Value, code: impl FnOnce(Block)) {
        let (then, after) =
            (self.builder.new_block("ferrite.then"), self.builder.new_block("ferrite.after"));
        self.builder.branch(condition, then, after);
        self.builder.move_to(then);
        code(after);
        self.builder.jump(after);
        self.builder.move_to(after);
    }

    /// Goes on only if the condition holds.
    fn require(&self, condition: Value, otherwise: Block) {
        let onwards = self.builder.new_block("ferrite.passed");
        self.builder.branch(condition, onwards, otherwise);
        self.builder.move_to(onwards);
    }

    fn is_active(&self) -> Value {
        let zero = self.builder.index(0);
        self.builder.not(self.builder.equal(self.builder.load(zero.ty(), self.stream, None), zero))
    }

    fn wait(&self, site: Option<Value>) {
        self.when(self.is_active(), |_| self.runtime.wait(&self.builder, self.stream, site));
    }

    fn test(&self, formula: &Formula) {
        self.when(self.is_active(), |after| {
            let ranges = Evaluator::new(self, formula).ranges();
            // A load for the ranges may have ended the stream.
            self.require(self.is_active(), after);
            self.runtime.wait_for_ranges(&self.builder, self.stream, &ranges);
        });
    }

    /// Lets a formula load a word that a transfer in flight may be about to write.
    fn wait_for_download_to(&self, address: Value) {
        if self.has_download {
            self.when(self.is_active(), |_| {
                let begin = self.builder.address_of(address);
                let end = self.builder.arithmetic(Arithmetic::Add, begin, self.builder.index(8));
                let range = runtime::Range {
                    begin,
                    end,
                    writes: false,
                    may_hold_pointer: true,
                    is_premise: false,
                };
                self.runtime.wait_for_ranges(&self.builder, self.stream, &[range]);
            });
        }
    }
}
