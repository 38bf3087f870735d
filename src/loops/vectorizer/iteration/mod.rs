//! One iteration of a loop, as a function that exists only while it is looked at.
//!
//! ```text
//! for (i = 0; i < n; i++)      becomes    void iteration(i, sum, n, a) {
//!   sum += f(a[i]);                         /* the body of f */
//!                                           marker(i + 1 < n, i + 1, sum + ..., 0, sum0);
//!                                         }
//! ```
//!
//! LLVM's passes may work on it, and the user's function stays as it is. Its first parameters stand
//! for the loop's phis. Its entry block has the integers and pointers that no iteration changes.

mod aliases;
mod assignments;
mod expansion;
mod guards;
mod inlining;
mod inputs;
mod joins;
mod nans;
mod narrowing;
mod preloads;
mod reloads;
mod selections;
mod stores;
mod strides;
mod sums;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Flow;
use super::obstacle::Result;
use super::rivals;
use super::screen::is_unknown;
use super::source::Source;
use crate::analysis::pointer_uses;
use crate::llvm::{
    Analyses, Block, Builder, End, Function, Instruction, Lines, Memory, Opcode, Value,
};
use crate::loops::detect::is_capture;
use crate::loops::emit::gain_of;
use crate::loops::pragmas::{Pragmas, Stage};
use crate::options::{Feature, Options};
use crate::panics::Checkpoint;
use crate::{contraction, generated};
use inputs::{Import, Inputs};
pub use preloads::PAGE;

const SIMPLIFY: &str = "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,\
    simplifycfg,loop-mssa(licm<no-allowspeculation>),loop(indvars,loop-deletion,loop-unroll-full),\
    sroa<modify-cfg>,gvn,instcombine<no-verify-fixpoint>,dse,simplifycfg";

pub struct Iteration<'s> {
    pub source: &'s Source,
    pub analyses: Analyses,
    /// What each parameter is in the user's function.
    pub arguments: Vec<Value>,
    parameters: FxHashMap<Value, usize>,
    /// Whether LLVM has yet to choose how to round some of its operations.
    pub has_open_rounding: bool,
    /// Whether it was simplified as if no two of its arrays overlapped.
    pub assumes_apart: bool,
    /// The greatest gain that the polyhedral optimizer expects of a nest inside it.
    pub rival_gain: f64,
    /// A declaration, whose calls keep values in sight.
    marker: Function,
    /// A constant that a preload reads if the loop would not make it.
    zeros: Value,
    /// Without it, what the module has gained since stays.
    end: Option<End>,
}

/// What an iteration hands on.
pub struct Outputs {
    pub call: Instruction,
    /// The test of the latch.
    pub test: Value,
    pub goes_on_if: bool,
    /// For each phi.
    pub next: Vec<Value>,
    pub initial: Vec<Value>,
    pub results: Vec<Value>,
}

impl<'s> Iteration<'s> {
    /// With a checkpoint, it pins the multiply-adds of its callees, which costs a rehearsal.
    pub fn of(
        source: &'s Source,
        may_assume_apart: bool,
        pinning: Option<&Checkpoint>,
    ) -> Result<Self> {
        let (parent, inputs) = (source.analyses.function, Inputs::of(source));
        let (module, arguments) = (parent.module(), inputs.arguments(source));
        let (end, types) = (module.end(), Vec::from_iter(arguments.iter().map(|each| each.ty())));
        let function = module.add_function("ferrite.iteration", module.void_type(), &types);
        generated::inherit(function, parent);
        generated::mark(function);
        let marker = module.add_function("ferrite.marker", module.void_type(), &[]);
        marker.forbid_memory();
        marker.allow_memory(Memory::Hidden);
        ["nounwind", "willreturn"].into_iter().for_each(|name| marker.add_attribute(name));
        let mut iteration = Self {
            source,
            analyses: source.analyses.of(function),
            parameters: function.parameters().into_iter().zip(0..).collect(),
            arguments,
            has_open_rounding: false,
            assumes_apart: may_assume_apart,
            rival_gain: 1.0,
            marker,
            zeros: module.add_constant("ferrite.zeros", module.integer_type(64).zero(), 0, 8),
            end: Some(end),
        };
        iteration.fill(&inputs);
        inputs::mark_unaliased(&iteration);
        iteration.prepare(pinning)?;
        Ok(iteration)
    }

    fn fill(&self, inputs: &Inputs) {
        let (source, function) = (self.source, self.analyses.function);
        let lines = Lines::start(function, source.analyses.loop_range(source.own)[0], "");
        let builder = Builder::at_end_of(function.append_block("invariants"));
        builder.locate_at(lines.of(None));
        let mut values: FxHashMap<Value, Value> =
            self.arguments.iter().copied().zip(function.parameters()).collect();
        for (&value, import) in &inputs.0 {
            if let (Import::Copy, Some(original)) = (import, value.as_instruction()) {
                let operands = original.operands().into_iter();
                let operands =
                    Vec::from_iter(operands.map(|each| *values.get(&each).unwrap_or(&each)));
                values.insert(value, builder.copy(original, original.ty(), &operands));
            }
        }
        let blocks = function.append_copies(&source.blocks);
        builder.jump(blocks[0]);
        let copies = Vec::from_iter(blocks.iter().flat_map(|block| block.instructions()));
        for (original, &copy) in source.instructions().zip(&copies) {
            values.entry(original.value()).or_insert(copy.value());
            copy.set_place(lines.of(Some(original.place())));
        }
        let own = |value: Value| *values.get(&value).unwrap_or(&value);
        for (phi, copy) in source.phis.iter().zip(&copies) {
            copy.value().replace_all_uses_with(own(phi.value()));
        }
        copies[..source.phis.len()].iter().for_each(|phi| phi.erase());
        for copy in &copies[source.phis.len()..] {
            for (index, operand) in copy.operands().into_iter().enumerate() {
                values.get(&operand).inspect(|&&own| copy.set_operand(index, own));
            }
        }

        let latch = source.blocks.iter().position(|&block| block == source.latch);
        let latch = blocks[latch.expect("the loop has its latch")];
        latch.terminator().erase();
        builder.move_to(latch);
        let incoming = |from| source.phis.iter().filter_map(move |phi| phi.incoming_from(from));
        let outputs = source.latch.terminator().branch_condition().into_iter();
        let outputs = outputs.chain(incoming(source.latch)).chain(incoming(source.entering));
        let outputs = outputs.chain(source.results.iter().map(|each| each.value()));
        self.mark(&builder, &Vec::from_iter(outputs.map(own)));
        builder.return_nothing();
        self.cut_off_errors(&blocks, &blocks.iter().copied().collect());
        rivals::mark_copies(source, self.analyses, &blocks);
        self.analyses.fold_branches();
    }

    /// Leads the edges that leave some blocks to a trap. The new version runs only if none is taken.
    fn cut_off_errors(&self, blocks: &[Block], live: &FxHashSet<Block>) {
        let function = self.analyses.function;
        let [trap, nowhere] = ["error", "nowhere"].map(|name| function.append_block(name));
        Builder::at_end_of(trap).trap();
        Builder::at_end_of(nowhere).unreachable();
        for block in blocks.iter().filter(|block| live.contains(block)) {
            for to in block.successors().into_iter().filter(|to| !live.contains(to)) {
                let is_impossible = to.start().opcode() == Opcode::Unreachable;
                block.terminator().redirect(to, if is_impossible { nowhere } else { trap });
            }
            if block.terminator().opcode() == Opcode::Invoke {
                block.terminator().change_to_call();
            }
        }
    }

    /// Inlining and simplification may leave blocks from which the iteration never ends.
    fn drop_dead_ends(&self) {
        let function = self.analyses.function;
        self.cut_off_errors(&function.blocks(), &function.returning_blocks());
        self.analyses.fold_branches();
    }

    /// Takes each call with unknown effects for an error.
    fn cut_off_calls(&self) {
        let (analyses, blocks) = (self.analyses, self.analyses.function.blocks());
        let is_cut =
            |each: Instruction| each.is_call() && !self.is_mark(each) && is_unknown(analyses, each);
        let live = blocks.iter().copied().filter(|block| !block.instructions().any(is_cut));
        self.cut_off_errors(&blocks, &live.collect());
        analyses.fold_branches();
        self.drop_dead_ends();
    }

    /// Those that only a call could have changed. Returns whether there were any.
    fn replace_steady_phis(&self) -> bool {
        let Some(outputs) = self.outputs() else { return false };
        let all = self.phis().into_iter().zip(outputs.next).zip(outputs.initial);
        let steady = Vec::from_iter(all.filter(|((phi, next), _)| phi == next));
        steady.iter().for_each(|&((phi, _), initial)| phi.replace_all_uses_with(initial));
        !steady.is_empty()
    }

    fn prepare(&mut self, pinning: Option<&Checkpoint>) -> Result<()> {
        let (analyses, function) = (self.analyses, self.analyses.function);
        let mut has_changed = inlining::inline_calls(analyses)?;
        if has_changed {
            self.drop_dead_ends();
        }
        for call in Vec::from_iter(function.instructions().filter(|&each| is_capture(each))) {
            self.rival_gain = self.rival_gain.max(gain_of(call));
            call.replace(call.ty().zero());
            has_changed = true;
        }
        let avoids_calls = self.source.avoided.is_some();
        if avoids_calls {
            assignments::expand(self);
            self.cut_off_calls();
            has_changed = true;
        }
        self.has_open_rounding = contraction::is_open(analyses);
        inlining::keep_bits(analyses, pinning, has_changed)?;
        has_changed |= expansion::replace_allocations(analyses);
        let simplify_if = |has_changed: bool| {
            analyses.forget();
            has_changed.then(|| analyses.run_passes_quietly(SIMPLIFY))
        };
        simplify_if(has_changed);
        simplify_if(avoids_calls && self.replace_steady_phis());
        reloads::across_errno(self, &Flow::of(analyses)?);
        selections::form(analyses);
        simplify_if(expansion::expand_block_operations(analyses)?);
        expansion::split_vectors(analyses);
        preloads::hoist(self)?;
        let has_numbers = nans::assume_numbers(self);
        let doubtful = preloads::Known::of(self).doubtful;
        let is_entered = guards::assume_entered(self, &Flow::of(analyses)?, &doubtful);
        let finds_descriptors = Options::from_command_line().allows(Feature::Descriptors);
        if has_numbers
            | (avoids_calls && guards::assume_no_error(self, &Flow::of(analyses)?, &doubtful))
            | is_entered
            | (finds_descriptors && strides::assume_contiguous(self, &doubtful))
        {
            simplify_if(true);
            preloads::hoist(self)?;
        }
        self.assumes_apart =
            self.assumes_apart && aliases::assume_apart(self, &Flow::of(analyses)?);
        if self.assumes_apart {
            preloads::hoist(self)?;
        }
        expansion::split_odd_integers(analyses);
        self.drop_dead_ends();
        stores::split(self);
        let flow = Flow::of(analyses)?;
        joins::merge_copies(&flow);
        sums::make_unconditional(self, &flow);
        narrowing::narrow(self, &flow);
        analyses.forget();
        analyses.run_passes_quietly("early-cse,dce,loop-simplify,lcssa");
        let forest = analyses.loops();
        let pragmas = Pragmas::of(analyses, &forest, Stage::Unknown);
        Ok(pragmas.check(forest.all().filter(|&own| pragmas.steers_vectors(own)))?)
    }

    fn mark(&self, builder: &Builder, values: &[Value]) {
        builder.call(self.marker, builder.module.void_type(), values);
    }

    fn marks(&self) -> impl Iterator<Item = Instruction> {
        self.marker.value().users().into_iter()
    }

    pub fn is_mark(&self, instruction: Instruction) -> bool {
        instruction.callee() == Some(self.marker)
    }

    /// `None` if every iteration turns out to end in an error.
    pub fn outputs(&self) -> Option<Outputs> {
        let call = self.marks().filter(|call| call.operand(0) != self.zeros).exactly_one().ok()?;
        let (values, phis) = (call.operands(), self.source.phis.len());
        Some(Outputs {
            call,
            test: values[0],
            goes_on_if: self.source.latch.successors()[1] == self.source.exit,
            next: values[1..][..phis].to_vec(),
            initial: values[1 + phis..][..phis].to_vec(),
            results: values[1 + 2 * phis..].to_vec(),
        })
    }

    /// Notes two invariant values that are taken to be equal.
    fn equate(&self, builder: &Builder, values: [Value; 2]) {
        self.mark(builder, &[self.zeros, values[0], values[1]]);
    }

    /// Replaces an invariant value by a constant. A preload that depends on it then runs only if that holds.
    fn assume(&self, value: Value, constant: Value) {
        let (entry, mut dependents) =
            (self.analyses.function.entry(), FxHashSet::from_iter([value]));
        let is_dependent = |each: &Instruction| {
            each.operands().iter().any(|own| dependents.contains(own))
                && dependents.insert(each.value())
        };
        let loads = Vec::from_iter(
            entry.instructions().filter(is_dependent).filter(|each| each.opcode() == Opcode::Load),
        );
        value.replace_all_uses_with(constant);
        for load in loads {
            let builder = Builder::before(load);
            load.set_operand(
                0,
                builder.select(
                    builder.equal(builder.freeze(value), constant),
                    load.operand(0),
                    self.zeros,
                ),
            );
        }
        self.equate(&Builder::before(entry.terminator()), [value, constant]);
    }

    fn is_equality(&self, instruction: Instruction) -> bool {
        self.is_mark(instruction)
            && matches!(instruction.operands()[..], [first, _, _] if first == self.zeros)
    }

    /// Keeps a load, although nothing may use its value.
    fn keep(&self, load: Instruction) {
        self.mark(
            &Builder::before(load.next().expect("a load ends no block")),
            &[self.zeros, load.value()],
        );
    }

    /// The calls that do that, each with its value.
    pub fn kept(&self) -> Vec<(Instruction, Value)> {
        let own = |call: Instruction| match call.operands()[..] {
            [first, value] if self.is_mark(call) && first == self.zeros => Some((call, value)),
            _ => None,
        };
        self.analyses.function.instructions().filter_map(own).collect()
    }

    pub fn equalities(&self) -> Vec<[Value; 2]> {
        let calls = self.analyses.function.instructions().filter(|&each| self.is_equality(each));
        calls.map(|call| [call.operand(1), call.operand(2)]).collect()
    }

    /// The parameters that stand for the loop's phis.
    pub fn phis(&self) -> Vec<Value> {
        self.analyses.function.parameters()[..self.source.phis.len()].to_vec()
    }

    pub fn phi_number(&self, value: Value) -> Option<usize> {
        self.parameters.get(&value).copied().filter(|&number| number < self.source.phis.len())
    }

    /// The user's own value for a parameter or a constant.
    pub fn in_source(&self, value: Value) -> Option<Value> {
        let argument = self.parameters.get(&value).map(|&number| self.arguments[number]);
        argument.or(value.is_constant().then_some(value))
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        match value.as_instruction() {
            Some(instruction) => instruction.block() == self.analyses.function.entry(),
            None => self.phi_number(value).is_none(),
        }
    }

    /// The address of a load or a store, without the guard of a preload.
    pub fn pointer_of(&self, access: Instruction) -> Option<Value> {
        let (pointer, _) = access.accessed()?;
        let unguarded = |pointer: &Value| {
            let guard = pointer.as_instruction().filter(|each| each.opcode() == Opcode::Select)?;
            (guard.operand(2) == self.zeros).then(|| guard.operand(1))
        };
        std::iter::successors(Some(pointer), unguarded).last()
    }

    /// What a pointer is derived from, through offsets, phis and selections. There is at least one.
    pub fn objects(&self, outputs: &Outputs, pointer: Value) -> Vec<Value> {
        let (mut pending, mut seen, mut found) = (vec![pointer], FxHashSet::default(), Vec::new());
        while let Some(object) = pending.pop().map(Value::underlying_object) {
            let choice = object
                .as_instruction()
                .filter(|each| matches!(each.opcode(), Opcode::Phi | Opcode::Select));
            match (self.phi_number(object), choice) {
                _ if !seen.insert(object) || object.is_null() || object.is_undefined() => {}
                (Some(number), _) => {
                    pending.extend([outputs.initial[number], outputs.next[number]])
                }
                (_, Some(choice)) => pending.extend(pointer_uses::sources(choice)),
                _ => found.push(object),
            }
        }
        if found.is_empty() { vec![pointer] } else { found }
    }

    /// Two parameters may come from one object of the user's function.
    pub fn identity(&self, object: Value) -> Value {
        self.in_source(object).map_or(object, Value::underlying_object)
    }

    /// Comes before new code is made from it.
    pub fn keep_additions(&mut self) {
        self.end = None;
    }
}

impl Drop for Iteration<'_> {
    fn drop(&mut self) {
        self.analyses.erase_function();
        self.analyses.of(self.marker).erase_function();
        self.end.take().into_iter().for_each(End::erase_since);
    }
}
