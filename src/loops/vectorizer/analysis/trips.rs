//! How often loops run, and tests that have the same outcome in all iterations.

use super::forms::{Forms, ITERATION, Reading, Variable, is_invariant, variables};
use super::ranges::End;
use crate::llvm::{Predicate, Value};
use crate::loops::arms::conjuncts;
use crate::loops::ir::expr::{Atom, Condition, Expr, VariableId};

/// An outcome of a comparison of integers or pointers.
struct Comparison {
    /// It is not negative, or else not zero.
    margin: Expr,
    is_inequality: bool,
    bits: u32,
    is_of_pointers: bool,
    /// The sides of an unsigned comparison of 64 bits. The margin is right if they are not negative.
    unsigned: Vec<Expr>,
}

impl Forms<'_> {
    /// The number of the last iteration of the loop itself. It is exact if it is positive.
    pub fn last_iteration(&mut self) -> Option<Expr> {
        let (test, goes_on_if) = (self.outputs.test, self.outputs.goes_on_if);
        self.bounding(ITERATION, |forms| {
            let comparison = forms.comparison(test, goes_on_if)?;
            let (start, step) =
                approach(&comparison, ITERATION).filter(|(start, _)| is_invariant(start))?;
            let (start, is_inequality) = (forms.name(start), comparison.is_inequality);
            let last = start.clone().floor(step) + i128::from(is_inequality);
            forms.ranges.insert(ITERATION, [Some(0.into()), Some(last.clone())]);
            let hits = Condition::all([
                start.clone().modulo(step).equals(0),
                start.below(1_i128 << comparison.bits.min(62)),
            ]);
            let is_exact = comparison.unsigned.iter().all(|side| forms.assume_at_least(side, 0));
            (is_exact && (is_inequality || forms.assume(hits))).then_some(last)
        })
    }

    /// A bound on the counter of an inner loop, in terms of what is outside that loop.
    pub(super) fn last_count(&mut self, counter: VariableId, header: usize) -> Option<Expr> {
        let (flow, exits) = (self.flow, Vec::from_iter(self.flow.exits(header)));
        let mut tests = Vec::new();
        for &(from, to) in exits.iter().filter(|(from, _)| flow.dominates_latch(header, *from)) {
            tests.extend(
                flow.test_for(from, to)
                    .into_iter()
                    .flat_map(|(test, leaves)| conjuncts(test, !leaves)),
            );
        }
        let is_only_exit = exits.len() == 1 && tests.len() == 1;
        tests.into_iter().find_map(|(test, outcome)| {
            self.bounding(counter, |forms| {
                let comparison = forms.comparison(test, outcome)?;
                let (start, step) = approach(&comparison, counter)?;
                if variables(&start).any(|id| forms.changes_in(id, header)) {
                    return None;
                }
                // With one exit, a loop that passed its bound would go on for centuries.
                let must_end = is_only_exit && comparison.bits == 64;
                let last = start.clone().floor(step);
                if comparison.is_inequality {
                    let last = (last + 1).greater(0.into());
                    forms.ranges.insert(counter, [Some(0.into()), Some(last.clone())]);
                    let is_exact = must_end
                        || comparison.unsigned.iter().all(|side| forms.assume_at_least(side, 0));
                    return is_exact.then_some(last);
                }
                let hits = comparison.is_of_pointers || start.divided(step.into()).is_some();
                let is_reached = must_end
                    || hits
                        && (forms.is_guarded(header, &start) || forms.assume_at_least(&start, 0));
                is_reached.then_some(last)
            })
        })
    }

    /// Whether a loop always reaches the bound on its counter, and then leaves from its latch.
    pub(super) fn is_counted(&mut self, header: usize) -> bool {
        let (flow, latch) = (self.flow, self.flow.predecessors[header][1]);
        let counter = self.variable(Variable::Counter(header));
        self.own_range(counter)[1].as_ref().is_some_and(is_invariant)
            && matches!(Vec::from_iter(flow.exits(header))[..], [(from, to)] if from == latch
            && flow.test_for(from, to).is_some_and(|(test, leaves)| conjuncts(test, !leaves).len() == 1))
    }

    pub(super) fn find_trips(&mut self, header: usize) {
        let counter = self.variable(Variable::Counter(header));
        self.own_range(counter);
    }

    /// The steps of an inner loop, if they have been found to be invariant.
    pub fn known_trips(&self, header: usize) -> Option<Expr> {
        let counter = VariableId(self.variables.get_index_of(&Variable::Counter(header))?);
        let last = self.ranges.get(&counter)?[1].clone().filter(is_invariant)?;
        (self.flow.exits(header).count() == 1).then(|| last + 1)
    }

    /// Has `find` bound a counter, with forms that are taken not to wrap up to that bound. If that
    /// cannot be checked, all that was learnt on the way is forgotten.
    fn bounding(
        &mut self,
        counter: VariableId,
        find: impl FnOnce(&mut Self) -> Option<Expr>,
    ) -> Option<Expr> {
        let lengths =
            [self.known.len(), self.ranges.len(), self.assumptions.len(), self.joins.len()];
        self.unbounded.push((counter, Vec::new()));
        let last = find(self);
        let (_, waiting) = self.unbounded.pop().expect("it was pushed");
        self.ranges.insert(counter, [Some(0.into()), last.clone()]);
        if last.is_some()
            && waiting.iter().all(|(form, bits, reading)| self.fits(form, *bits, *reading))
        {
            return last;
        }
        self.known.truncate(lengths[0]);
        self.ranges.truncate(lengths[1]);
        self.assumptions.truncate(lengths[2]);
        self.joins.truncate(lengths[3]);
        self.ranges.insert(counter, [None, None]);
        None
    }

    fn changes_in(&self, id: VariableId, header: usize) -> bool {
        let position = match self.variables[id.0] {
            Variable::Iteration => None,
            Variable::Counter(own) => Some(own),
            Variable::Value(value, _) => {
                value.as_instruction().map(|each| self.flow.position(each.block()))
            }
        };
        position.is_some_and(|at| self.flow.subtree(header).contains(&at))
    }

    /// Whether a branch before a block shows that a form is not negative there.
    fn is_guarded(&mut self, at: usize, form: &Expr) -> bool {
        let flow = self.flow;
        let mut above = std::iter::successors(Some(at), |&at| (at > 0).then(|| flow.parents[at]));
        above.any(|at| {
            let [from] = flow.predecessors[at][..] else { return false };
            let tests = flow
                .test_for(from, at)
                .into_iter()
                .flat_map(|(test, outcome)| conjuncts(test, outcome));
            Vec::from_iter(tests).into_iter().any(|(test, outcome)| {
                let known = self
                    .comparison(test, outcome)
                    .filter(|each| each.is_inequality && each.unsigned.is_empty());
                known.is_some_and(|known| (form.clone() - known.margin).as_constant() >= Some(0))
            })
        })
    }

    /// Assumes that a test always has an outcome, if that can be checked.
    pub fn assume_always(&mut self, test: Value, outcome: bool) -> bool {
        conjuncts(test, outcome).into_iter().all(|(test, outcome)| {
            if self.iteration.is_invariant(test) {
                let value = self.number(test, Reading::Unsigned);
                return self.assume(value.equals(i128::from(outcome)));
            }
            let Some(Comparison { margin, is_inequality, bits, unsigned, .. }) =
                self.comparison(test, outcome)
            else {
                return false;
            };
            if is_inequality {
                return unsigned.iter().chain([&margin]).all(|each| self.assume_at_least(each, 0));
            }
            let [Some(least), Some(most)] =
                [End::Least, End::Greatest].map(|end| self.bound(&margin, end))
            else {
                return false;
            };
            let period = 1_i128 << bits.min(62);
            let sides = [[1, period - 1], [1 - period, -1]];
            let within = |[from, to]: [i128; 2]| {
                Condition::all([least.clone().at_least(from), most.clone().at_most(to)])
            };
            self.assume(Condition::any(sides.map(within)))
        })
    }

    fn comparison(&mut self, test: Value, outcome: bool) -> Option<Comparison> {
        let (a, predicate, b) = test.as_instruction()?.comparison()?;
        let bits = Some(a.ty().integer_bits().unwrap_or(64)).filter(|&bits| bits <= 64)?;
        let (reading, gap) = match predicate {
            Predicate::Less { signed, or_equal } => (
                if signed { Reading::Signed } else { Reading::Unsigned },
                i128::from(or_equal != outcome),
            ),
            _ if (predicate == Predicate::NotEqual) == outcome => (Reading::Wrapping, 0),
            _ => return None,
        };
        let is_of_pointers = a.ty().address_space().is_some();
        let [low, high] =
            if outcome { [a, b] } else { [b, a] }.map(|side| self.number(side, reading));
        let is_unsigned = reading == Reading::Unsigned && bits == 64 && !is_of_pointers;
        Some(Comparison {
            margin: high.clone() - low.clone() - gap,
            is_inequality: reading != Reading::Wrapping,
            bits,
            is_of_pointers,
            unsigned: if is_unsigned { vec![low, high] } else { Vec::new() },
        })
    }
}

/// The margin in a loop's first iteration, and what it loses in each.
fn approach(comparison: &Comparison, counter: VariableId) -> Option<(Expr, i64)> {
    let slope = comparison.margin.slope(&Atom::Variable(counter))?.as_constant()?;
    let start = comparison.margin.clone() - Expr::from(counter) * slope;
    let step = i64::try_from(slope.abs()).ok().filter(|&step| step > 0)?;
    (slope < 0 || !comparison.is_inequality).then(|| (start * -slope.signum(), step))
}
