//! A maximum or a minimum, with what was noted where it was found.
//!
//! ```text
//! if (a[i] > best) best = a[i], where = i;
//! ```
//!
//! Each lane finds its own. The best of those, and the earliest among equals, is the source's result,
//! also for zeros of either sign and for NaNs.

use rustc_hash::FxHashSet;

use super::forms::Forms;
use crate::llvm::{Instruction, Opcode, Predicate, Value};

#[derive(Clone, PartialEq)]
pub struct Extremum {
    /// The numbers of its phis. The first has the extremum itself.
    pub phis: Vec<usize>,
    pub order: Order,
}

/// A strict order, as a comparison in the source states it.
#[derive(Clone, Copy, PartialEq)]
pub struct Order {
    pub test: Instruction,
    /// The operand that is better if the test has the `outcome`.
    pub better: usize,
    pub outcome: bool,
    /// The intrinsic that picks the better one of two integers.
    name: &'static str,
}

/// The most updates and joins.
const STATES: usize = 64;

#[derive(Default)]
struct Search {
    /// Each has a value for each phi.
    states: FxHashSet<Vec<Value>>,
    members: FxHashSet<Value>,
    /// What must not follow from the phis.
    inputs: Vec<Value>,
    order: Option<Order>,
}

/// `candidates` are the numbers of the phis that are nothing else so far.
pub fn find(forms: &Forms, key: usize, candidates: &[usize]) -> Option<Extremum> {
    let (all, outputs) = (forms.iteration.phis(), forms.outputs);
    let reached = super::recurrences::dependents(forms, all[key]);
    let others =
        candidates.iter().filter(|&&each| each != key && reached.contains(&outputs.next[each]));
    let phis = Vec::from_iter([key].into_iter().chain(others.copied()));
    let [first, last] =
        [&all, &outputs.next].map(|values| Vec::from_iter(phis.iter().map(|&each| values[each])));
    let mut search = Search { members: first.iter().copied().collect(), ..Search::default() };
    search.states.insert(first);
    search.explain(last.clone())?;
    let Search { members, inputs, order, .. } = search;
    let is_own = |user: &Instruction| *user == outputs.call || members.contains(&user.value());
    let next = (0..all.len()).filter(|each| !phis.contains(each)).map(|each| &outputs.next[each]);
    let mut outside = next
        .chain(outputs.results.iter().filter(|each| !last.contains(each)))
        .chain([&outputs.test])
        .chain(&inputs);
    let is_closed = members.iter().all(|each| each.users().iter().all(is_own))
        && !outside.any(|each| members.contains(each));
    is_closed.then_some(Extremum { order: order?, phis: phis.clone() })
}

impl Search {
    /// Shows that a state follows from the first by updates and joins.
    fn explain(&mut self, state: Vec<Value>) -> Option<()> {
        if !self.states.insert(state.clone()) {
            return Some(());
        }
        let all: Vec<Instruction> =
            state.iter().map(|each| each.as_instruction()).collect::<Option<_>>()?;
        self.members.extend(&state);
        (self.states.len() <= STATES).then_some(())?;
        if all[0].opcode() == Opcode::Phi {
            all.iter()
                .all(|each| each.opcode() == Opcode::Phi && each.block() == all[0].block())
                .then_some(())?;
            let before =
                |(_, from)| all.iter().map(|phi| phi.incoming_from(from)).collect::<Option<_>>();
            return all[0].incoming().into_iter().try_for_each(|edge| self.explain(before(edge)?));
        }
        let condition = all.iter().find(|each| each.opcode() == Opcode::Select)?.operand(0);
        // The arm with the old values is not known yet.
        [true, false].into_iter().find_map(|outcome| {
            let mut own = Self {
                states: self.states.clone(),
                members: self.members.clone(),
                inputs: self.inputs.clone(),
                order: self.order,
            };
            own.update(&all, condition, outcome)?;
            *self = own;
            Some(())
        })
    }

    fn update(&mut self, all: &[Instruction], condition: Value, outcome: bool) -> Option<()> {
        let arms = |each: Instruction| {
            let is_own = each.opcode() == Opcode::Select && each.operand(0) == condition;
            is_own.then(|| if outcome { [1, 2] } else { [2, 1] }.map(|at| each.operand(at)))
        };
        let operation = condition.as_instruction()?;
        let is_conjunction = outcome
            && (operation.opcode() == Opcode::And
                || operation.opcode() == Opcode::Select
                    && operation.operand(2).as_integer() == Some(0));
        let parts =
            if is_conjunction { operation.operands()[..2].to_vec() } else { vec![condition] };
        let (order, old) = parts.iter().find_map(|part| {
            let mut orders =
                (0..2).filter_map(|better| Order::of(part.as_instruction()?, better, outcome));
            orders.find_map(|order| {
                let [new, old] = [order.better, 1 - order.better].map(|at| order.test.operand(at));
                let picks = !is_conjunction
                    && all[0].calls_intrinsic(order.name)
                    && [new, old].iter().all(|each| all[0].operands().contains(each));
                (arms(all[0]) == Some([new, old]) || picks).then_some((order, old))
            })
        })?;
        (self.order.get_or_insert(order).name == order.name).then_some(())?;
        let noted: Vec<[Value; 2]> =
            all[1..].iter().map(|&each| arms(each)).collect::<Option<_>>()?;
        self.members.extend([condition, order.test.value()]);
        self.inputs.extend(parts.into_iter().filter(|&each| each != order.test.value()));
        self.inputs
            .extend(noted.iter().map(|[new, _]| *new).chain([order.test.operand(order.better)]));
        self.explain([old].into_iter().chain(noted.iter().map(|[_, old]| *old)).collect())
    }
}

impl Order {
    fn of(test: Instruction, better: usize, outcome: bool) -> Option<Self> {
        let (names, first_is_less) =
            match (test.comparison(), test.float_predicate().as_deref(), outcome) {
                (Some((low, Predicate::Less { signed, or_equal }, _)), ..)
                    if or_equal != outcome =>
                {
                    let names = if signed {
                        ["llvm.smin", "llvm.smax"]
                    } else {
                        ["llvm.umin", "llvm.umax"]
                    };
                    (names, (low == test.operand(0)) == outcome)
                }
                (_, Some("olt"), true) | (_, Some("uge"), false) => (["<", ">"], true),
                (_, Some("ogt"), true) | (_, Some("ule"), false) => (["<", ">"], false),
                _ => return None,
            };
        let is_number = test.operand(0).ty().address_space().is_none()
            && test.operand(0).ty().integer_bits() != Some(1);
        is_number.then_some(Self {
            test,
            better,
            outcome,
            name: names[usize::from(first_is_less != (better == 0))],
        })
    }
}
