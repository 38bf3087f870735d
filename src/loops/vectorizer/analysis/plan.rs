//! All that is known of a loop before its lanes are chosen.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::Accesses;
use super::covers;
use super::dependences::{self, Dependences};
use super::divergence::Divergence;
use super::footprints::{self, Footprints};
use super::forms::{Forms, Reading, variables};
use super::mirrors::{self, Mirror};
use super::patterns::{self, Pattern, Run};
use super::phases::{self, Phases};
use super::privates::{self, Private};
use super::ramps::{self, Ramp};
use super::recurrences::{self, Recurrence};
use super::sinking;
use super::sums::Sum;
use super::watches::{self, Watch};
use crate::analysis::calls::{CallSummary, is_hint};
use crate::exceptions::{Raises, raises};
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::arms::Tests;
use crate::loops::ir::Machine;
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::rejection::Reason;
use crate::loops::vectorizer::flow::Flow;
use crate::loops::vectorizer::iteration::{Iteration, Outputs};
use crate::loops::vectorizer::obstacle::{Obstacle, Result};
use crate::loops::vectorizer::screen::is_arithmetic_call;
use crate::loops::vectorizer::vector_forms::extremum_test;

pub struct Plan<'i> {
    pub iteration: &'i Iteration<'i>,
    pub flow: &'i Flow,
    pub outputs: &'i Outputs,
    pub forms: Forms<'i>,
    pub iterations: Expr,
    pub arms: FxHashMap<Instruction, Tests>,
    pub recurrences: Vec<Recurrence>,
    pub mirrors: Vec<Mirror>,
    /// The loads that get what the iteration before has stored, each with that value.
    pub forwarded: IndexMap<Value, Value>,
    pub accesses: Accesses,
    pub privates: Vec<Private>,
    steady: Vec<bool>,
    pub dependences: Dependences,
    pub footprints: Footprints,
    pub divergence: Divergence,
    pub errno_calls: Vec<Instruction>,
    /// Whether the order of those calls matters, so that each lane needs an `errno` of its own.
    pub tracks_errno: bool,
    /// The values that the new code computes, and the stores and calls that it makes. Addresses come
    /// from their forms.
    pub needed: FxHashSet<Value>,
    pub phases: Phases,
    pub ramps: FxHashMap<Value, Ramp>,
    /// For each access.
    pub patterns: Vec<Pattern>,
    /// For one of the accesses to each array that walk down its columns: see [`patterns::column_walk`].
    pub walks: FxHashMap<usize, (i64, Expr)>,
    /// The header of an inner loop of which all groups take a few steps, before any takes the next.
    pub banded: Option<usize>,
    /// See [`covers::find`].
    pub covers: FxHashMap<usize, usize>,
    /// By their leaders.
    pub runs: BTreeMap<usize, Run>,
    pub watches: FxHashMap<usize, Watch>,
}

impl<'i> Plan<'i> {
    pub fn of(
        iteration: &'i Iteration,
        flow: &'i Flow,
        outputs: &'i Outputs,
        machine: Machine,
    ) -> Result<Self> {
        check_form(flow)?;
        let arms = sinking::sink(flow);
        let mut forms = Forms::new(iteration, flow, outputs);
        let iterations = forms.last_iteration().ok_or(Obstacle::Uncountable)? + 1;
        rule_out_errors(&mut forms)?;
        let mirrors = mirrors::detach(&forms);
        let recurrences = recurrences::classify(&mut forms);
        let mut accesses = Accesses::of(&mut forms)?;
        let privates =
            privates::find(&mut forms, &mut accesses, &Divergence::of(flow, iteration.phis()))?;
        let errno_calls = errno_calls(iteration, flow)?;
        let mut dependences = dependences::find(&mut forms, &accesses, &privates, &errno_calls)?;
        let footprints = footprints::find(&mut forms, &accesses, &dependences)?;
        let forwarded = recurrences::forward(flow, &accesses, &mut dependences);

        let private = (0..accesses.all.len()).filter(|&each| accesses.all[each].private.is_some());
        let changing = private.chain(dependences.orders.iter().flatten().copied());
        let changing = changing.map(|each| accesses.all[each].instruction.value());
        let divergence =
            Divergence::of(flow, changing.chain(iteration.phis()).chain(forwarded.keys().copied()));
        let codes = errno_calls
            .iter()
            .map(|&call| CallSummary::of(iteration.analyses, call).single_errno());
        let is_in_order =
            matches!(errno_calls[..], [only] if flow.loops[flow.position(only.block())].is_none());
        let mut plan = Self {
            patterns: accesses
                .all
                .iter()
                .map(|each| {
                    Pattern::of(
                        &mut forms,
                        &divergence,
                        each,
                        machine.masked_bytes.unwrap_or(i64::MAX),
                        &accesses.all,
                    )
                })
                .collect(),
            tracks_errno: !is_in_order
                && !errno_calls.is_empty()
                && !matches!({ codes }.all_equal_value(), Ok(Some(_))),
            iteration,
            flow,
            outputs,
            forms,
            iterations,
            arms,
            recurrences,
            mirrors,
            forwarded,
            accesses,
            privates,
            steady: Vec::new(),
            dependences,
            footprints,
            divergence,
            errno_calls,
            needed: FxHashSet::default(),
            phases: Phases::default(),
            walks: FxHashMap::default(),
            ramps: FxHashMap::default(),
            banded: None,
            covers: FxHashMap::default(),
            runs: BTreeMap::new(),
            watches: FxHashMap::default(),
        };
        mirrors::check(&plan)?;
        // The test of the size needs the lengths of those too in which no address moves.
        for header in flow.headers().filter(|&own| flow.exits(own).count() == 1) {
            plan.forms.find_trips(header);
        }
        plan.steady = (0..plan.privates.len()).map(|each| plan.find_steady(each)).collect();
        plan.find_needed()?;
        plan.phases = phases::schedule(&plan)?;
        plan.ramps = ramps::find(&plan);
        plan.runs = patterns::runs(&plan).into_iter().map(|run| (run.leader, run)).collect();
        plan.covers = covers::find(&plan);
        plan.watches = watches::find(&mut plan);
        let made = Vec::from_iter((0..plan.accesses.all.len()).filter(|&each| plan.is_made(each)));
        let (all, forms) = (&plan.accesses.all, &mut plan.forms);
        let walks = made.into_iter().filter_map(|each| {
            Some((each, patterns::column_walk(forms, &plan.divergence, &all[each])?))
        });
        plan.walks =
            walks.unique_by(|&(each, _)| (all[each].root, flow.loops[all[each].at])).collect();
        plan.banded =
            plan.flow.headers().exactly_one().ok().filter(|&header| plan.may_band(header));
        if plan.banded.is_some() {
            plan.walks.clear();
        }
        Ok(plan)
    }

    /// The values that the new code needs for an instruction.
    pub fn inputs(&self, instruction: Instruction) -> Vec<Value> {
        let Some(&number) = self.accesses.numbers.get(&instruction) else {
            if let Some(&(_, sum)) = self.additions().find(|(own, _)| *own == instruction) {
                let mut terms = instruction.operands();
                terms.remove(sum);
                return terms;
            }
            let tests = self.tests_of(instruction).iter().map(|&(test, _)| test);
            return instruction.operands().into_iter().chain(tests).collect();
        };
        let access = &self.accesses.all[number];
        variables(&access.whole)
            .filter_map(|id| self.forms.value_of(id))
            .chain(access.is_write.then(|| instruction.operand(0)))
            .collect()
    }

    /// Those that an operation must not run without.
    pub fn tests_of(&self, operation: Instruction) -> &[(Value, bool)] {
        let may_matter = match operation.opcode() {
            Opcode::FCmp => false,
            Opcode::Select => extremum_test(operation).is_some(),
            _ => {
                operation.is_call() && !operation.is_lanewise_intrinsic()
                    || raises(operation) != Raises::Never
            }
        };
        self.arms
            .get(&operation)
            .filter(|_| {
                may_matter
                    && (self.divergence.varies(operation.value())
                        || !operation.is_call()
                        || operation.is_pure())
            })
            .map_or(&[], Vec::as_slice)
    }

    /// Whether the new loop makes an access.
    pub fn is_made(&self, access: usize) -> bool {
        let access = &self.accesses.all[access];
        self.has(access.at, access.instruction)
    }

    /// Whether each lane moves a single element for some access, as a gather or a scatter does, or waits for another lane.
    pub fn goes_one_by_one(&self) -> bool {
        let is_scattered = |each: usize| {
            self.accesses.all[each].private.is_some() && self.patterns[each] != Pattern::Uniform
        };
        self.runs.values().any(|run| run.elements.len() == 1)
            || !self.phases.all.iter().all(|&phase| phase == 0)
            || (0..self.patterns.len()).any(is_scattered)
    }

    /// Those of a block that the new loop has, phis included.
    pub fn instructions(&self, at: usize) -> impl Iterator<Item = Instruction> {
        self.flow.blocks[at].instructions().filter(move |&each| self.has(at, each))
    }

    fn has(&self, at: usize, instruction: Instruction) -> bool {
        at > 0
            && self.needed.contains(&instruction.value())
            && !self.forwarded.contains_key(&instruction.value())
    }

    /// The phis and the loads that need a value from the iteration before, each with that value.
    pub fn delayed(&self) -> Vec<[Value; 2]> {
        let phis = self.iteration.phis().into_iter().zip(&self.outputs.next).zip(&self.recurrences);
        let carried = phis
            .filter(|(_, kind)| **kind == Recurrence::Carried)
            .map(|((phi, &next), _)| [phi, next]);
        let forwarded = self.forwarded.iter().map(|(&load, &stored)| [load, stored]);
        carried.chain(forwarded).filter(|[own, _]| self.needed.contains(own)).collect()
    }

    /// The numbers of the phis that have one.
    pub fn extrema(&self) -> impl Iterator<Item = usize> {
        let is_key = |&number: &usize| matches!(&self.recurrences[number], Recurrence::Extremum(own) if own.phis[0] == number);
        (0..self.recurrences.len()).filter(is_key)
    }

    /// Those with lists of terms, each with the number of its phi.
    pub fn sums(&self) -> impl Iterator<Item = (usize, &Sum)> {
        self.recurrences.iter().enumerate().filter_map(|(number, kind)| match kind {
            Recurrence::Sum(own) => Some((number, own)),
            _ => None,
        })
    }

    /// See [`Sum::additions`].
    pub fn additions(&self) -> impl Iterator<Item = &(Instruction, usize)> {
        self.sums().flat_map(|(_, own)| &own.additions)
    }

    pub fn has_all_lanes(&self, at: usize) -> bool {
        self.divergence.has_all_lanes(self.flow, at)
    }

    /// Whether each group writes the same elements of a scratch array before it reads them. Then only
    /// the first needs to track them.
    pub fn is_steady(&self, private: usize) -> bool {
        self.steady[private]
    }

    fn find_steady(&self, private: usize) -> bool {
        let (all, start) = (&self.accesses.all, &self.privates[private].start);
        let watched = self
            .dependences
            .watched
            .iter()
            .filter(|(_, ranges)| ranges.iter().any(|range| range.first == *start));
        let tracked = (0..all.len())
            .filter(|&each| all[each].private == Some(private) && all[each].is_tracked);
        watched.map(|(&load, _)| load).chain(tracked).all(|each| self.is_repeated(each))
    }

    /// Whether each lane of each group makes an access at the same addresses.
    pub fn is_repeated(&self, access: usize) -> bool {
        self.patterns[access] == Pattern::Uniform
            && self.has_all_lanes(self.accesses.all[access].at)
    }

    /// The checks that keep the arrays apart.
    pub fn overlap_checks(&self) -> impl Iterator<Item = &Condition> {
        let keeps_order = usize::from(
            self.phases.all.len() == 1
                && self.banded.is_none()
                && !self.iteration.assumes_apart
                && self.footprints.pairs.is_empty()
                && self.sums().all(|(_, own)| own.length.is_some())
                && !self.accesses.all.iter().any(|each| each.is_tracked),
        );
        self.dependences
            .checks
            .iter()
            .chain(self.dependences.in_place.iter().map(move |tests| &tests[keeps_order]))
    }
}

/// LLVM's passes give loops this form, unless `-opt-bisect-limit` keeps them from it.
fn check_form(flow: &Flow) -> Result<()> {
    let is_simple = |header: usize| {
        let (inside, from) = (flow.subtree(header), &flow.predecessors[header]);
        let is_closed = |each: Instruction| {
            each.value().uses().into_iter().all(|(user, operand)| {
                let from = if user.opcode() == Opcode::Phi {
                    user.incoming()[operand].1
                } else {
                    user.block()
                };
                inside.contains(&flow.position(from))
            })
        };
        from.len() == 2
            && flow.successors[from[0]].len() == 1
            && flow
                .exits(header)
                .all(|(_, to)| flow.predecessors[to].iter().all(|from| inside.contains(from)))
            && inside.clone().flat_map(|at| flow.blocks[at].instructions()).all(is_closed)
    };
    if flow.headers().all(is_simple) { Ok(()) } else { Err(Reason::Irreducible.into()) }
}

fn rule_out_errors(forms: &mut Forms) -> Result<()> {
    let flow = forms.flow;
    for at in (0..flow.blocks.len()).filter(|&at| flow.has_error_edge(at)) {
        if !flow.error_test(at).is_some_and(|(test, outcome)| forms.assume_always(test, outcome)) {
            return Err(Obstacle::EarlyExit(flow.blocks[at].terminator().place()));
        }
    }
    for values in forms.iteration.equalities() {
        let [a, b] = values.map(|each| forms.number(each, Reading::Signed));
        forms.assume(a.equals(b)).then_some(()).ok_or(Reason::Infeasible)?;
    }
    Ok(())
}

/// Fails for any other call that has an effect.
fn errno_calls(iteration: &Iteration, flow: &Flow) -> Result<Vec<Instruction>> {
    let has_effect = |call: &Instruction| {
        call.is_call()
            && !call.is_pure()
            && !is_hint(*call)
            && !call.is_lifetime_marker()
            && !iteration.is_mark(*call)
    };
    let check = |call| {
        is_arithmetic_call(iteration.analyses, call)
            .then_some(call)
            .ok_or_else(|| Obstacle::unsupported(call))
    };
    flow.instructions().filter(has_effect).map(check).collect()
}
