//! Values of type `i1` as affine conditions.

use itertools::Itertools;

use super::integers::TRUSTED_BITS;
use super::{Evolution, Given, Integer};
use crate::exceptions::{Raises, raises};
use crate::llvm::{Block, Instruction, Opcode, Predicate, Value};
use crate::loops::detect::is_capture_flag;
use crate::loops::frontend::obligation::{Obligation, Risk};
use crate::loops::ir::expr::{Atom, Condition, Expr};
use crate::loops::limits;

struct TestSearch {
    /// Those that are left. A shared operand is described once for each use.
    visits: usize,
    /// What may be compared.
    accepts: fn(&Expr) -> bool,
}

impl Evolution<'_> {
    /// Describes a condition that `user` uses.
    pub fn condition(&self, value: Value, user: Block) -> Option<Given<Condition>> {
        self.logic(
            value,
            user,
            &mut TestSearch { visits: limits::EXPRESSION_SIZE, accepts: Expr::is_affine },
        )
    }

    /// The same where a counter may have an invariant factor, as in `x * stride < width`.
    pub fn scaled_condition(&self, value: Value, user: Block) -> Option<Given<Condition>> {
        self.logic(
            value,
            user,
            &mut TestSearch { visits: limits::EXPRESSION_SIZE, accepts: Expr::has_affine_parts },
        )
    }

    /// The obligations under which a block never branches to an error block, where it tests a
    /// subscript such as `i * n + j` against a length. isl cannot describe when that fails.
    pub fn avoidance(&self, block: Block, is_error: impl Fn(&Block) -> bool) -> Option<Given<()>> {
        let test = self.scaled_condition(block.terminator().branch_condition()?, block)?;
        let passes = match block.successors().iter().map(is_error).collect::<Vec<_>>()[..] {
            [false, true] => test.value,
            [true, false] => test.value.negated(),
            _ => return None,
        };
        let mut obligations = test.obligations;
        for part in if let Condition::All(parts) = passes { parts } else { vec![passes] } {
            let Condition::NonNegative(expr) = part else { return None };
            obligations.insert(Obligation { expr, min: Some(0), max: None, risk: Risk::Error });
        }
        Some(Given { value: (), obligations })
    }

    /// For each distinct target of a block's branch, the condition under which it is taken.
    pub fn branches(&self, block: Block) -> Option<Given<Vec<(Block, Condition)>>> {
        let (branch, targets) = (block.terminator(), block.successors());
        if targets.iter().all(|&target| target == targets[0]) {
            return Some(Given::plainly(vec![(targets[0], true.into())]));
        }
        if let Some(value) = branch.branch_condition() {
            let presumed = self.presumed.get(&branch).map(|&own| Given::plainly(own.into()));
            let test = presumed.or_else(|| self.condition(value, block));
            let test = test.or_else(|| self.stepped_exit(block))?;
            return Some(
                test.map(|test| vec![(targets[0], test.clone()), (targets[1], test.negated())]),
            );
        }
        let tested =
            self.integer(branch.operand(0), block).filter(|_| targets.len() <= limits::PIECES)?;
        let mut edges = Given::plainly(Vec::new());
        for (constant, target) in branch.cases() {
            let test = equal(tested.clone(), self.integer(constant, block)?);
            edges = edges.zip(test, |edges, test| [edges, vec![(target, test)]].concat());
        }
        edges
            .value
            .push((targets[0], Condition::all(edges.value.iter().map(|(_, test)| test.negated()))));
        let is_affine =
            edges.is_checkable() && edges.value.iter().all(|(_, test)| test.is_affine());
        is_affine.then(|| edges.map(by_target))
    }

    /// The test of a loop with a run-time step: `i * step < n` is `i <= (n - 1) / step`.
    fn stepped_exit(&self, block: Block) -> Option<Given<Condition>> {
        let own = self.forest.innermost(block)?;
        let stays = block.successors().into_iter().map(|to| self.forest.contains(own, to));
        let stays_if = match Vec::from_iter(stays)[..] {
            [yes, no] if yes != no => yes,
            _ => return None,
        };
        let oriented = |test: Condition| if stays_if { test } else { test.negated() };
        let test = self.scaled_condition(block.terminator().branch_condition()?, block)?;
        let counter = Expr::counter(self.common_depth(block, block).checked_sub(1)?);
        let mut steps = Vec::new();
        let solve = |part: &Condition| match part {
            Condition::NonNegative(margin) if !margin.is_affine() => {
                let step = -margin.slope(&Atom::Counter(counter.depth() - 1))?;
                let room = margin.clone() + step.clone() * counter.clone();
                let is_upwards = step.terms().exactly_one().is_ok_and(|(_, factor)| factor > 0);
                (is_upwards && step.depth() == 0 && room.depth() == 0).then(|| {
                    steps.push(step.clone());
                    counter.clone().at_most(self.quotient(room, step))
                })
            }
            _ => part.is_affine().then(|| part.clone()),
        };
        let parts = match oriented(test.value.clone()) {
            Condition::All(parts) => parts,
            only => vec![only],
        };
        let solved = Condition::all(parts.iter().map(solve).collect::<Option<Vec<_>>>()?);
        let is_positive = |step| Given::plainly(step).within(Some(1), None);
        let test =
            steps.into_iter().fold(test, |all, step| all.zip(is_positive(step), |own, _| own));
        Some(test.map(|_| oriented(solved)))
    }

    fn logic(
        &self,
        value: Value,
        user: Block,
        search: &mut TestSearch,
    ) -> Option<Given<Condition>> {
        search.visits = search.visits.checked_sub(1)?;
        if let Some(constant) = value.as_integer() {
            return Some(Given::plainly((constant != 0).into()));
        }
        if is_capture_flag(value) || self.is_exhaustion_flag(value) {
            return Some(Given::plainly(false.into()));
        }
        let is_invariant = self.invariants.is_invariant(value);
        let is_whole = |own| is_invariant && (may_short_circuit(own) || tests_an_option(own));
        let parts = value.as_instruction().filter(|&own| !is_whole(own));
        let described = parts.and_then(|own| self.describe_condition(own, user, search));
        // Any other invariant flag is a parameter. As a signed integer, true is -1.
        described
            .filter(|condition| {
                condition.value.operands().into_iter().all(search.accepts)
                    && condition.is_checkable()
            })
            .or_else(|| is_invariant.then(|| Given::plainly(self.parameter(value).below(0))))
    }

    fn describe_condition(
        &self,
        instruction: Instruction,
        user: Block,
        search: &mut TestSearch,
    ) -> Option<Given<Condition>> {
        let mut operand = |index| self.logic(instruction.operand(index), user, search);
        let both = |a, b| Condition::all([a, b]);
        let either = |a, b| Condition::any([a, b]);
        let constant = |index| instruction.operand(index).as_integer();
        match instruction.opcode() {
            Opcode::ICmp => self.comparison(instruction, user),
            Opcode::And => Some(operand(0)?.zip(operand(1)?, both)),
            Opcode::Or => Some(operand(0)?.zip(operand(1)?, either)),
            Opcode::Xor if constant(1) == Some(-1) => Some(operand(0)?.map(|a| a.negated())),
            Opcode::Select if constant(2) == Some(0) => Some(operand(0)?.zip(operand(1)?, both)),
            Opcode::Select if constant(1) == Some(-1) => Some(operand(0)?.zip(operand(2)?, either)),
            Opcode::Phi => self.first_iteration_flag(instruction, user),
            Opcode::Trunc => {
                let number = self.integer(instruction.operand(0), user)?;
                Some(number.expr.map(|number| number.modulo(2).equals(1)))
            }
            _ => None,
        }
    }

    fn comparison(&self, instruction: Instruction, user: Block) -> Option<Given<Condition>> {
        let (left, predicate, right) = instruction.comparison()?;
        if left.ty().address_space().is_some() {
            return self.pointer_comparison(left, predicate, right, user);
        }
        let (a, b) = (self.integer(left, user)?, self.integer(right, user)?);
        Some(match predicate {
            Predicate::Equal => equal(a, b),
            Predicate::NotEqual => equal(a, b).map(|equal| equal.negated()),
            Predicate::Less { signed: true, or_equal } => {
                a.signed().zip(b.signed(), less(or_equal))
            }
            Predicate::Less { signed: false, or_equal } => unsigned_less(a, b, or_equal),
        })
    }

    /// Pointers compare as their distance does with zero, unless one has wrapped around memory.
    fn pointer_comparison(
        &self,
        left: Value,
        predicate: Predicate,
        right: Value,
        user: Block,
    ) -> Option<Given<Condition>> {
        let (a, b) = (self.address(left, user).ok()?, self.address(right, user).ok()?);
        let (is_in_bounds, unit) = (a.is_in_bounds && b.is_in_bounds, self.unit_of([&a, &b]));
        // Two pointers that do not move may be any distance apart.
        if a.origin() != b.origin()
            && a.row.is_none()
            && a.offset.value.depth().max(b.offset.value.depth()) == 0
        {
            return None;
        }
        let distance = in_steps(
            Integer { expr: self.distance(a, b, unit)?, bits: 64, is_exact: false }.signed(),
        );
        match predicate {
            Predicate::Equal => Some(distance.map(|bytes| bytes.equals(0))),
            Predicate::NotEqual => Some(distance.map(|bytes| bytes.equals(0).negated())),
            Predicate::Less { signed: false, or_equal } if is_in_bounds => {
                Some(distance.map(|bytes| less(or_equal)(bytes, 0.into())))
            }
            Predicate::Less { .. } => None,
        }
    }
}

/// Has the sign of `p * (i - n)`, without the product, if the stride `p` is positive.
fn in_steps(distance: Given<Expr>) -> Given<Expr> {
    let (invariant, mut parts) = distance.value.split();
    let Some((factor, varying)) =
        parts.pop_first().filter(|(factor, _)| parts.is_empty() && !factor.is_empty())
    else {
        return distance;
    };
    let Some(rest) = invariant.without_factor(&factor) else { return distance };
    distance.zip(Given::plainly(Expr::term(factor, 1)).within(Some(1), None), |_, _| varying + rest)
}

fn by_target(edges: Vec<(Block, Condition)>) -> Vec<(Block, Condition)> {
    let mut joined: Vec<(Block, Condition)> = Vec::new();
    for (target, test) in edges {
        match joined.iter_mut().find(|(known, _)| *known == target) {
            Some((_, any)) => *any = Condition::any([any.clone(), test]),
            None => joined.push((target, test)),
        }
    }
    joined
}

fn less(or_equal: bool) -> impl Fn(Expr, Expr) -> Condition {
    move |a, b| if or_equal { a.at_most(b) } else { a.below(b) }
}

/// Congruent numbers are equal if they are less than the modulus apart.
fn equal(a: Integer, b: Integer) -> Given<Condition> {
    let (are_exact, reach) = (a.is_exact && b.is_exact, (1 << a.bits.min(63)) - 1);
    let difference = a.expr.zip(b.expr, |a, b| a - b);
    let difference =
        if are_exact { difference } else { difference.within(Some(-reach), Some(reach)) };
    difference.map(|difference| difference.equals(0))
}

/// LLVM folds `0 <= i && i < n` into one unsigned test, so one side may well be negative. Only the
/// side that varies less is assumed not to be.
fn unsigned_less(a: Integer, b: Integer, or_equal: bool) -> Given<Condition> {
    let less = less(or_equal);
    let is_high = |side: &Integer| side.expr.value.as_constant().is_some_and(|value| value < 0);
    let rank = |side: &Integer| (side.expr.value.depth(), side.expr.value.as_constant().is_none());
    if a.bits < TRUSTED_BITS {
        a.unsigned().zip(b.unsigned(), less)
    } else if is_high(&a) {
        a.signed().zip(b.signed(), |a, b| Condition::all([b.clone().below(0), less(a, b)]))
    } else if is_high(&b) {
        a.signed().zip(b.signed(), |a, b| Condition::any([a.clone().at_least(0), less(a, b)]))
    } else if rank(&b) <= rank(&a) {
        let b = b.signed().within(Some(0), None);
        a.signed().zip(b, |a, b| Condition::all([a.clone().at_least(0), less(a, b)]))
    } else {
        let a = a.signed().within(Some(0), None);
        a.zip(b.signed(), |a, b| Condition::any([b.clone().below(0), less(a, b)]))
    }
}

/// Whether an integer is compared with a constant, and serves for nothing else. To isl, `option != 0` is two
/// ranges, and each would get its own copy of the loops.
fn tests_an_option(test: Instruction) -> bool {
    let is_alike = |own: &Instruction| {
        matches!(own.comparison(), Some((_, Predicate::Equal | Predicate::NotEqual, right))
            if right == test.operand(1) && right.as_integer().is_some())
    };
    is_alike(&test)
        && !test.operand(0).is_constant()
        && test.operand(0).users().iter().all(is_alike)
}

/// Whether the back end may skip an operation that raises exceptions, as in `d != 0 && x / d > 1`. It would
/// not, once either side had another user.
fn may_short_circuit(test: Instruction) -> bool {
    let mut pending = vec![test];
    for _ in 0..limits::EXPRESSION_SIZE {
        let Some(each) = pending.pop() else { break };
        let mut operands = each.operands().into_iter().filter_map(Value::as_instruction);
        match each.opcode() {
            Opcode::And | Opcode::Or | Opcode::Select => pending.extend(operands),
            Opcode::FCmp if operands.any(|own| raises(own) != Raises::Never) => return true,
            _ => {}
        }
    }
    false
}
