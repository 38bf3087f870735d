//! Emits the vector loop as a function of its own, and calls it before the original.
//!
//! ```text
//! if (it pays off) {
//!   phis = vector_loop(inputs);      whole groups of iterations, if the checks hold
//!   if (it has done all) goto exit;
//! }
//! the original loop, from those phis
//! ```

mod addresses;
mod balance;
mod bands;
mod calls;
mod choices;
mod control;
mod function;
mod group;
mod guard;
mod inspector;
mod invariants;
mod masks;
mod memory;
mod meters;
mod private;
mod recurrences;
mod scattered;
mod sums;
mod totals;
mod undo;
mod values;
mod watches;

use itertools::Itertools;

use super::analysis::Plan;
use super::analysis::forms::Parameter;
use super::choice::Choice;
use super::obstacle::Result;
use crate::exceptions::{Raises, raises};
use crate::generated;
use crate::llvm::{Memory, Target, Type, VECTORIZED, Value};
use crate::loops::ir::Machine;
use crate::loops::ir::expr::{Condition, ParameterId};
use crate::loops::ledger::Weight;
use crate::loops::rejection::TOO_MUCH_CODE;
use crate::loops::{emit, limits, timing};

const SIMPLIFY: &str = "early-cse,instcombine<no-verify-fixpoint>,sroa<modify-cfg>,early-cse<memssa>,\
    instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,gvn,adce,loop-mssa(licm<no-allowspeculation>),\
    simplifycfg";

/// The shim keeps the SLP vectorizer from such a function. It would put the lanes' addresses back into
/// vectors.
const UNPACKED: &str = "ferrite-unpacked";

pub struct Job<'j> {
    pub plan: &'j Plan<'j>,
    pub choice: &'j Choice,
    pub machine: Machine,
    pub target: Target,
    /// Whether it is an innermost loop that the plain build does not vectorize.
    pub is_left_scalar: bool,
    pub witness: emit::Witness,
}

impl Job<'_> {
    /// The number of iterations, and the source's variables among the parameters of some tests.
    fn values(&self, indices: &emit::Indices, tests: &[Condition]) -> emit::Values {
        let (Plan { iteration, iterations, forms, .. }, known) = (self.plan, &indices.parameters);
        let has_count = iterations.parameters().iter().all(|id| known.contains_key(id));
        let count = has_count.then(|| ("iterations".to_owned(), indices.value(iterations)));
        let named = |id: ParameterId| {
            let Parameter::Value(value, _) = forms.parameters[id.0] else { return None };
            let outer = iteration.arguments.get(value.as_parameter()?.1)?;
            let name = outer.source_path(iteration.source.latch.terminator())?;
            outer.ty().address_space().is_none().then_some((name, *known.get(&id)?))
        };
        let wanted = tests.iter().flat_map(Condition::parameters).unique();
        count.into_iter().chain(wanted.filter_map(named)).collect()
    }

    /// See [`balance`].
    fn has_balance(&self) -> bool {
        !self.choice.times.is_empty()
    }

    /// Whether it has done all iterations, the next value of each phi, and the loop's results.
    fn result_type(&self) -> Type {
        let (source, module) =
            (self.plan.iteration.source, self.plan.iteration.analyses.function.module());
        let values = source.phis.iter().chain(&source.results).map(|each| each.ty());
        generated::result_type(module, [module.integer_type(1)].into_iter().chain(values).collect())
    }
}

/// Returns the test of the loop's size. After an error, the user's function is as it was.
pub fn emit(job: &Job) -> Result<Value> {
    let (iteration, source) = (job.plan.iteration, job.plan.iteration.source);
    let (parent, types) =
        (source.analyses.function, iteration.arguments.iter().map(|each| each.ty()));
    let types = types.chain(job.has_balance().then(|| parent.module().pointer_type()));
    let name = format!("{}.ferrite.lanes", parent.name());
    let function = parent.module().add_function(&name, job.result_type(), &Vec::from_iter(types));
    generated::inherit(function, parent);
    generated::mark(function);
    ["nounwind", "noinline"].into_iter().for_each(|name| function.add_attribute(name));
    function.set_setting(UNPACKED, "");
    emit::tune(function, source.analyses, job.machine);
    function::fill(job, function);
    assert!(function.is_valid(), "the vector loop is valid IR");
    function.make_internal();
    let analyses = source.analyses.of(function);
    analyses.run_passes_quietly(SIMPLIFY);
    let size = emit::size_of(&[function], job.machine);
    let reward = (job.choice.gain - 1.0) * limits::REWARDED_GROWTH as f64;
    let growth = (reward as usize).clamp(limits::GROWTH, limits::REWARDED_GROWTH);
    tracing::debug!(size, source = job.plan.needed.len(), job.choice.gain, "emitted");
    if size > limits::EMITTED.max(growth * job.plan.needed.len()) {
        analyses.erase_function();
        return Err(TOO_MUCH_CODE.into());
    }
    analyses.loops().all().for_each(|each| analyses.set_loop_property(each, VECTORIZED.0, 1));
    source.analyses.set_loop_property(source.own, emit::FALLBACK, 1);
    // LLVM has refused the original, but may take it once it starts elsewhere. That would take long for a
    // large body, and raise exceptions in masked lanes.
    let may_raise = || source.instructions().any(|each| raises(each) != Raises::Never);
    if job.plan.needed.len() > limits::WIDENED || job.is_left_scalar && may_raise() {
        source.analyses.set_loop_property(source.own, VECTORIZED.0, 1);
    }
    job.witness.watch(function);
    job.witness
        .row()
        .inspect(|row| timing::label(source.analyses, source.own, Weight::Vectorized, row));
    let test = guard::insert(job, function);
    if job.witness.is_present()
        || job.has_balance()
        || job.machine.extension.is_some()
        || !job.plan.privates.is_empty()
        || !job.plan.watches.is_empty()
        || !job.choice.scratch_bytes.is_zero()
    {
        parent.allow_memory(Memory::Hidden);
        parent.remove_attribute("nosync");
    }
    source.analyses.forget();
    Ok(test)
}
